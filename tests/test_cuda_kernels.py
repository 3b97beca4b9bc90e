"""Each kind of CUDA kernel, against NumPy. On a GPU, compute-sanitizer runs these too."""

import numpy as np
import pytest
from conftest import CUDA, TESTS
from numpy.testing import assert_array_equal
from test_programs import iterate, noise, shifted
from test_python_module import load

KERNELS = TESTS / "cuda" / "kernels.stn"


@pytest.fixture(scope="module")
def kernels(stnc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    assert stnc("build", KERNELS, *CUDA, "-o", folder).stderr == ""
    return load(folder / "kernels.py")


def wave_step(fields):
    u, previous = fields
    north, south, west, east = (
        shifted(u, offsets, "constant") for offsets in [(-1, 0), (1, 0), (0, -1), (0, 1)]
    )
    return north + south - west - east - previous, u


def stir_step(u):
    def at(*offsets):
        return shifted(u, offsets, "wrap")

    return at(-1, 0, 0) - at(1, 0, 0) + at(0, -1, 0) - at(0, 1, 1) + at(0, 0, -1)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (37, 70), (9, 1101)])
@pytest.mark.parametrize("calls", [[0], [1], [2], [3], [7], [3, 4], [9]], ids=str)
def test_steps_end_in_the_right_arrays(kernels, device, shape, calls):
    start = noise(2, *shape).astype("f4")
    u, previous = map(device.put, start)
    for steps in calls:
        kernels.wave(u, previous, steps)
    assert_array_equal([u.read(), previous.read()], iterate(wave_step, start, sum(calls)))


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 1, 3), (5, 41, 75)])
def test_periodic_tiles_wrap_round(kernels, shape):
    u = noise(*shape).astype("f8")
    expected = iterate(stir_step, u, 7)
    kernels.stir(u, 7)
    assert_array_equal(u, expected)


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0)])
def test_an_empty_domain_is_no_error(kernels, device, shape):
    for put in (np.array, device.put):
        u, v, w, x = (put(np.zeros(shape, dtype)) for dtype in ("f4", "f4", "f8", "f8"))
        kernels.wave(u, v, 5)
        kernels.accumulate(w, x)
        kernels.stir(put(np.zeros((3, *shape))), 5)
        assert kernels.increment(put(np.zeros(shape, "u1"))) == 0
    assert kernels.scatter([], [], n=2).tolist() == [0, 0]


def test_sweeps_keep_their_order(kernels):
    start = noise(23, 300).astype("f8")
    columns, corners = start.copy(), start.copy()
    kernels.accumulate(columns, corners)
    assert_array_equal(columns, start.cumsum(0))
    assert_array_equal(corners, start.cumsum(0).cumsum(1))


def test_a_scatter_adds_in_the_order_of_its_iterations(kernels):
    random = np.random.default_rng(0)
    values, at = random.normal(size=3000), random.integers(0, 7, 3000)
    assert_array_equal(kernels.scatter(values, at, n=9), np.bincount(at, values, 9))
    with pytest.raises(kernels.BoundsError, match=r"kernels\.stn:"):
        kernels.scatter(values, at, n=6)
    assert_array_equal(kernels.scatter(values, at, n=7), np.bincount(at, values))


def test_names_of_cuda_are_free_to_use(kernels):
    stream = np.zeros((1, 2))
    assert kernels.template(stream, 1, 2, 3, 4, 5, 6, 7, 8) == 108


@pytest.mark.parametrize("shape", [(66_000, 129), (1, 66_000 * 256)])
def test_a_nest_covers_more_than_65535_blocks(kernels, shape):
    u = np.ones(shape, "u1")
    assert kernels.increment(u) == 2 * u.size
    assert (u == 2).all()


def test_a_chain_covers_more_than_65535_blocks(stnc, tmp_path):
    start = noise(2, 66_000, 3).astype("f4")
    u, previous = files = tmp_path / "u.npy", tmp_path / "previous.npy"
    for file, field in zip(files, start, strict=True):
        np.save(file, field)
    words = [f"u={u}", f"previous={previous}"]
    saves = [f"--save={word}" for word in words]
    stnc("run", KERNELS, "wave", *CUDA, "--tile=4x1", "steps=1", *words, *saves)
    assert_array_equal([np.load(file) for file in files], wave_step(start))


@pytest.mark.parametrize("step", [1, 2], ids=["in place", "packed"])
def test_offsets_pass_32_bits(kernels, device, step):
    far = 2**32 + 16
    memory = device.empty((far + 8,), "u1")
    memory.write(np.arange(8))
    memory.write(10 + np.arange(8), far)
    memory.__cuda_array_interface__ |= {"shape": (2, 2), "strides": (far, step)}
    assert kernels.increment(memory) == 24 + 2 * step
    assert memory.read((8,), far)[[0, step, 3]].tolist() == [11, 11 + step, 13]
