"""Arrays on a GPU, given to the generated Python module. test_python_module.py has the rest."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse
from conftest import only_emulated
from numpy.testing import assert_allclose
from test_python_module import diffused, load, noise


@pytest.fixture(scope="module")
def plate(cuda_libraries):
    return load(cuda_libraries / "plate.py")


@pytest.fixture(scope="module")
def mesh(cuda_libraries):
    return load(cuda_libraries / "mesh.py")


def altered(array, **entries):
    return SimpleNamespace(
        base=array, __cuda_array_interface__=array.__cuda_array_interface__ | entries
    )


def view_of(array, view):
    """What `view` makes of a NumPy array, of one on the device."""
    whole = np.empty(array.shape, array.dtype)
    part = view(whole)
    address = array.address + part.ctypes.data - whole.ctypes.data
    return altered(array, shape=part.shape, strides=part.strides, data=(address, False))


VIEWS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-2],
    "upside down": lambda a: a[::-1],
    "window": lambda a: a[2:7, 1:10],
    "empty": lambda a: a[:0],
}


@pytest.mark.parametrize("name", VIEWS)
@pytest.mark.parametrize("steps", [1, 3])
def test_a_device_array_changes_in_place_with_any_strides(plate, device, name, steps):
    view, expected = VIEWS[name], noise(9, 12)
    whole = device.put(expected)
    view(expected)[...] = diffused(view(expected), steps=steps)
    plate.diffuse(view_of(whole, view), steps=steps)
    assert_allclose(whole.read(), expected, atol=1e-6)


@pytest.mark.parametrize("name", VIEWS)
def test_an_output_is_on_the_host_unless_it_is_given(plate, device, name):
    view, a = VIEWS[name], noise(9, 12).astype("f8")
    source, target = view_of(device.put(a), view), device.put(np.zeros_like(a))
    r, total = plate.scale(source, 2)
    assert isinstance(r, np.ndarray) and (r == 2 * view(a)).all()
    assert total == pytest.approx(view(a).sum())
    given = view_of(target, view)
    assert plate.scale(view(a), 3, r=given)[0] is given
    assert (view(target.read()) == 3 * view(a)).all()
    assert np.count_nonzero(target.read()) == r.size


@only_emulated
def test_device_arrays_are_not_copied(plate, device, monkeypatch):
    a, r = device.put(np.ones((300, 300))), device.put(np.zeros((300, 300)))
    context = plate.Context()
    context.scale(np.ones((1, 1)), 2)
    monkeypatch.setenv("STN_EMULATION_MEMORY", "0")
    assert context.scale(a, 2, r=r)[1] == 300 * 300
    assert (r.read() == 2).all()


def test_a_read_only_array_may_only_be_read(plate, device):
    a = device.put(np.ones((2, 2)))
    frozen = altered(a, data=(a.address, True))
    assert plate.scale(frozen, 2)[1] == 4
    with pytest.raises(plate.ArgumentError, match=r"'r'.*read-only"):
        plate.scale(np.ones((2, 2)), 2, r=frozen)


def test_unfit_device_arrays_are_refused(plate, device):
    a, on_host = device.put(np.ones((2, 2))), np.ones((2, 2))
    for array, error, words in [
        (altered(a, typestr="<f4"), TypeError, "float64, not float32"),
        (altered(a, typestr=">f8"), TypeError, "float64"),
        (altered(a, mask=a), TypeError, "mask"),
        (altered(a, shape=(4,)), plate.ArgumentError, "2 axes"),
        (altered(a, strides=(12, 4)), plate.ArgumentError, "aligned"),
        (altered(a, data=(0, False)), plate.ArgumentError, "not aligned memory of a GPU"),
        (altered(a, data=(on_host.ctypes.data, False)), plate.ArgumentError, "marked STN_DEVICE"),
    ]:
        with pytest.raises(error, match=f"'a'.*{words}"):
            plate.scale(array, 2)
    with pytest.raises(plate.ArgumentError, match="overlaps"):
        plate.scale(a, 2, r=a)
    assert plate.scale(a, 2)[1] == 4


@pytest.mark.parametrize("chosen", ["none", "default", "first", "another"])
def test_a_call_follows_the_work_on_its_arrays_streams(plate, device, chosen):
    streams = {name: device.new_stream() for name in ("first", "second", "another")}
    context = plate.Context()
    context.set_stream((streams | {"none": None, "default": 0})[chosen])
    ones, a, r = (device.put(np.full((3, 3), value)) for value in (1.0, 0.0, 0.0))
    a.start_copy(ones, streams["first"])
    r.start_copy(ones, streams["second"])
    context.scale(altered(a, stream=streams["first"]), 2, r=altered(r, stream=streams["second"]))
    device.wait(streams["second"])
    assert (r.read() == 2).all()


def test_a_call_runs_on_the_chosen_stream(plate, device):
    context, stream = plate.Context(), device.new_stream()
    ones, a = device.put(np.ones((3, 3))), device.put(np.zeros((3, 3)))
    context.set_stream(stream)
    a.start_copy(ones, stream)
    assert context.scale(a, 2)[1] == 9


@only_emulated
def test_a_context_keeps_to_one_device(plate, device, monkeypatch):
    monkeypatch.setenv("STN_EMULATION_DEVICES", "2")
    device.select(1)
    far = device.put(np.ones((2, 2)))
    device.select(0)
    near = device.put(np.ones((2, 2)))
    follower, chooser = plate.Context(), plate.Context()
    chooser.set_device(1)
    for context in (follower, chooser):
        assert context.scale(far, 2)[1] == 4
        with pytest.raises(plate.ArgumentError, match=r"'a' is on device 0.*runs on device 1"):
            context.scale(near, 2)
        with pytest.raises(plate.ArgumentError, match="already runs on device 1"):
            context.set_device(0)
    with pytest.raises(plate.ArgumentError, match="from 0 to 1, but got 2"):
        chooser.set_device(2)
    assert near.read().sum() == 4  # which shows that device 0 is current again


@only_emulated
def test_a_context_outlives_the_lack_of_a_device(plate, monkeypatch):
    context = plate.Context()
    monkeypatch.setenv("STN_EMULATION_DEVICES", "0")
    with pytest.raises(plate.DeviceError, match="cannot find a GPU: no CUDA-capable device"):
        context.ramp(length=2)
    monkeypatch.undo()
    assert context.ramp(length=2).tolist() == [0, 1]


@only_emulated
def test_a_context_outlives_the_failure_of_each_allocation(mesh, monkeypatch):
    for allowed in range(20):
        context = mesh.Context(ends=[[0, 1], [1, 2]], Nodes=3)
        monkeypatch.setenv("STN_EMULATION_ALLOCATIONS", str(allowed))
        try:
            degrees = context.degrees()
            break
        except mesh.AllocationError as error:
            assert "memory" in str(error)
        monkeypatch.undo()
        assert context.degrees().tolist() == [1, 2, 1]
    assert allowed >= 4 and degrees.tolist() == [1, 2, 1]


def test_a_space_on_the_device_follows_binds_and_updates(mesh, device):
    context = mesh.Context()
    for size, density in [(5, 0.5), (40, 0.3), (3, 1), (4, 0)]:
        matrix = scipy.sparse.random(size, size, density, random_state=size)
        x = np.arange(float(size))
        context.bind_A(matrix)
        assert_allclose(context.multiply(device.put(x)), matrix @ x)
        context.update_A(2 * matrix.data)
        assert_allclose(context.multiply(device.put(x)), 2 * matrix @ x)
    for ends, degrees, links in [([[0, 1]], [1, 1, 0, 0], 1), ([[3, 1], [1, 2]], [0, 2, 1, 1], 2)]:
        context.bind_ends(ends)
        assert (context.degrees(Nodes=4).tolist(), context.count_links(Nodes=4)) == (degrees, links)
