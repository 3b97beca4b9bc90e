"""The generated Python module."""

import builtins
import dis
import importlib.util
import inspect
import mmap
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any

import numpy as np
import pytest
import scipy.sparse
from conftest import TESTS, Tool
from numpy.typing import NDArray

Array = NDArray[Any]


def load(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module", params=["libraries", "cuda_libraries"])
def built(request: pytest.FixtureRequest) -> Any:
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def plate(built: Path) -> Any:
    return load(built / "plate.py")


@pytest.fixture(scope="module")
def mesh(built: Path) -> Any:
    return load(built / "mesh.py")


@pytest.fixture(scope="module")
def awkward(built: Path) -> Any:
    return load(built / "n2d_heat_e.py")


def noise(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape, np.float32)


def diffused(u: Array, alpha: float = 0.2, steps: int = 3) -> Array:
    for _ in range(steps):
        p = np.pad(u, 1)
        u = u + alpha * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u)
    return u


@pytest.mark.parametrize(
    "view",
    [lambda a: a, lambda a: a.T, lambda a: a[::-1, ::-2], lambda a: a[2:7, 1:5], lambda a: a[:0]],
    ids=["dense", "transposed", "reversed", "window", "empty"],
)
def test_inout_changes_in_place_with_any_strides(
    plate: Any, view: Callable[[Array], Array]
) -> None:
    whole, expected = noise(9, 12), noise(9, 12)
    view(expected)[...] = diffused(view(expected))
    assert plate.diffuse(view(whole)) is None
    np.testing.assert_allclose(whole, expected, atol=1e-6)


def test_outputs_are_returned_in_order_or_filled(plate: Any) -> None:
    r, total = plate.scale([[1, 2], [3, 4]], 2)
    assert (r.tolist(), r.dtype, total) == ([[2, 4], [6, 8]], np.float64, 10.0)
    assert plate.scale(np.ones((2, 2)), factor=3, r=r)[0] is r
    assert r.tolist() == [[3, 3], [3, 3]]


def test_inout_scalar_is_returned_and_arrays_outrank_a_sizes_default(plate: Any) -> None:
    assert plate.tally([1, 2, 3], total=10) == 16
    with pytest.raises(plate.ArgumentError, match="values"):
        plate.tally([1, 2, 3], total=10, n=2)


def test_size_keyword_holds_for_one_call(plate: Any) -> None:
    assert plate.ramp(length=3).tolist() == [0, 1, 2]
    with pytest.raises(plate.ArgumentError, match="length"):
        plate.ramp()
    context = plate.Context(length=2)
    assert [len(context.ramp(length=4)), len(context.ramp())] == [4, 2]


def test_broadcast_and_unaligned_inputs_are_read_rightly(plate: Any) -> None:
    records = np.zeros((2, 3), [("flag", "u1"), ("value", "f8")])
    records["value"] = 2
    for a in (np.broadcast_to(2.0, (2, 3)), records["value"], np.full((2, 3), 2, ">f8")):
        assert plate.scale(a, 1)[1] == 12


@pytest.mark.parametrize(
    ("values", "total", "error"),
    [
        ([256], 0, ValueError),
        ([-1], 0, ValueError),
        ([1.5], 0, ValueError),
        ([np.nan], 0, ValueError),
        ([[1]], 0, ValueError),
        ([1j], 0, TypeError),
        (None, 0, TypeError),
        ([1], 2**63, ValueError),
        ([1], 0.5, ValueError),
        ([1], "1", TypeError),
    ],
)
def test_lossy_inputs_are_refused(plate: Any, values: Any, total: Any, error: Any) -> None:
    with pytest.raises(error, match=r"'values'|'total'"):
        plate.tally(values, total)


def test_outputs_are_never_copied(plate: Any) -> None:
    with pytest.raises(TypeError, match=r"'u'.*float32.*float64"):
        plate.diffuse(np.zeros((2, 2)))
    with pytest.raises(TypeError, match="list"):
        plate.diffuse([[1.0]])
    frozen = noise(2, 2)
    frozen.flags.writeable = False
    with pytest.raises(plate.ArgumentError, match="read-only"):
        plate.diffuse(frozen)
    a = np.ones((2, 2))
    with pytest.raises(plate.ArgumentError, match="overlap"):
        plate.scale(a, 2, r=a)


@pytest.mark.parametrize("step", [1, 2], ids=["in place", "packed"])
def test_offsets_pass_32_bits(libraries: Path, step: int) -> None:
    plate = load(libraries / "plate.py")
    row = 4 * (2**31 + 16)
    # Pages that are never touched take no memory; the flag is Linux's MAP_NORESERVE.
    memory = mmap.mmap(-1, 3 * row, mmap.MAP_PRIVATE | 0x4000)
    far = np.ndarray((3, 40), "f4", memory, strides=(row, 4 * step))
    near = np.arange(120, dtype="f4").reshape(3, 40)
    far[:] = near
    for u in (far, near):
        plate.diffuse(u, steps=5)
    np.testing.assert_array_equal(far, near)


def test_a_library_for_the_cpu_refuses_what_is_for_a_gpu(libraries: Path) -> None:
    plate, u = load(libraries / "plate.py"), noise(2, 2)
    on_device = SimpleNamespace(__cuda_array_interface__=u.__array_interface__)
    with pytest.raises(plate.ArgumentError, match=r"'u' is not in host memory.*runs on the CPU"):
        plate.diffuse(on_device)
    for setter in (plate.Context().set_device, plate.Context().set_stream):
        with pytest.raises(plate.DeviceError, match="--target cuda"):
            setter(0)
    assert plate.diffuse(u) is None


def test_each_status_has_its_exception(plate: Any) -> None:
    with pytest.raises(ZeroDivisionError):
        plate.divide(1, 0)
    with pytest.raises(plate.RequireError, match="100%n of 13"):
        plate.divide(13, 1)
    with pytest.raises(IndexError):
        plate.gather([1.0], [1])
    assert plate.gather([5.0, 6.0], [1, 1, 0]).tolist() == [6, 6, 5]


def test_progress_callback_may_cancel_or_raise(plate: Any) -> None:
    context, u = plate.Context(), noise(64, 64)
    cases: list[tuple[Callable[[int, int], object], Any]] = [
        (lambda *_: True, plate.CancelledError),
        (lambda done, _: done / 0, ZeroDivisionError),
        (lambda *_: context.ramp(length=1), plate.Error),
    ]
    for callback, error in cases:
        context.set_progress(callback)
        with pytest.raises(error):
            context.diffuse(u, steps=100_000)
    context.set_progress(None)
    assert context.divide(7, 2) == 3


@pytest.mark.parametrize("shared_context", [False, True])
def test_threads_may_call_at_once(plate: Any, shared_context: bool) -> None:
    diffuse = plate.Context().diffuse if shared_context else plate.diffuse
    fields = [noise(20 + n, 30) for n in range(32)]
    expected = [diffused(u, steps=20) for u in fields]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda u: diffuse(u, steps=20), fields))
    np.testing.assert_allclose(np.vstack(fields), np.vstack(expected), atol=1e-5)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "array"])
def test_matrix_binds_in_any_form(mesh: Any, form: str) -> None:
    matrix = scipy.sparse.random(7, 7, 0.4, random_state=1)
    x = np.arange(7.0)
    np.testing.assert_allclose(mesh.Context(A=matrix.asformat(form)).multiply(x), matrix @ x)


def test_duplicates_are_summed_and_updated_in_order(mesh: Any) -> None:
    matrix = scipy.sparse.coo_matrix(([1, 2, 3], ([1, 0, 1], [0, 1, 0])), shape=(2, 2))
    context = mesh.Context(A=matrix)
    assert context.multiply([1, 10]).tolist() == [20, 4]
    assert (context.count_A(), context.points_A().tolist()) == (2, [[1, 0], [0, 1]])
    context.update_A([5, 6, 7])
    assert context.multiply([1, 10]).tolist() == [60, 12]
    with pytest.raises(mesh.ArgumentError):
        context.update_A([5, 6])


def test_maps_masks_and_set_sizes_bind(mesh: Any) -> None:
    mask = np.array([[False, True], [True, False], [False, False]]).T
    context = mesh.Context(ends=np.array([[0, 1], [1, 2], [0, 1]], "i2"), Nodes=4, Ocean=mask)
    assert context.degrees().tolist() == [2, 3, 1, 0]
    assert context.count_links() == context.count_Links() == 2
    assert context.spread([7, 8]).tolist() == [[0, 7, 0], [8, 0, 0]]
    with pytest.raises(mesh.UnboundError, match="'A'"):
        context.multiply(np.ones(4))
    with pytest.raises(mesh.ArgumentError, match="ends"):
        context.bind_ends([[0, 4]])


def test_awkward_names_and_comments_survive(awkward: Any) -> None:
    zeros = dict.fromkeys(["I", "errno", "linux", "ctx", "self_", "Alpha", "size"], 0)
    assert awkward.context_new(lambda_=100, α=1, alpha=10, **zeros) == 187
    assert '*/ "quotes" """ \'more\' %n %s @NAME@ é ??/' in awkward.context_new.__doc__
    assert "ends in a backslash \\\n" in awkward.context_new.__doc__
    assert str(inspect.signature(awkward.len_)) == "(y0, present=inf, stn_status=-2, *, int=None)"
    assert awkward.Δt() is None


def global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from global_names(constant)


def test_no_kernel_hides_a_name_that_the_module_uses(stnc: Tool, tmp_path: Path) -> None:
    support = (TESTS.parent / "targets" / "bindings" / "support.py").read_text()
    used = {name for name in global_names(compile(support, "", "exec")) if name[0] != "_"}
    assert used & set(dir(builtins))
    (tmp_path / "names.stn").write_text("".join(f"kernel {name}() {{}}\n" for name in sorted(used)))
    stnc("emit", "names.stn", cwd=tmp_path)
    generated = (tmp_path / "names.py").read_text()
    assert [name for name in used if f"\ndef {name}_(" not in generated] == []
