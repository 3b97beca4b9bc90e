"""The standard library, by orders of convergence, known values, SciPy, and what it costs."""

import itertools
import re

import numpy as np
import pytest
import scipy.linalg
import scipy.ndimage
import scipy.spatial
from conftest import TESTS
from kernels import Runner, order_of
from numpy.testing import assert_allclose, assert_array_equal

MODULES = sorted((TESTS.parent / "stdlib").glob("*.stn"))
USES = "".join(f"use std.{module.stem}\n" for module in MODULES)


@pytest.fixture
def write(tmp_path):
    """Writes a program that uses the whole library."""

    def write(text):
        (tmp_path / "program.stn").write_text(USES + text)
        return tmp_path / "program.stn"

    return write


@pytest.fixture
def run(stnc, tmp_path, write):
    def run(text, results="r", **inputs):
        return Runner(stnc, tmp_path)(write(text), results, "--target=ref", **inputs)

    return run


@pytest.fixture
def evaluate(run):
    """The value of a formula in the field `f` and other inputs, by default at the shape of `f`."""

    def evaluate(formula, f, rule="periodic", shape=None, **others):
        def type_of(shape):
            return f"f64{list(shape)}" if shape else "f64"

        parameters = "".join(f"{name}: {type_of(np.shape(v))}, " for name, v in others.items())
        text = f"""kernel k(f: {type_of(f.shape)} boundary {rule}, {parameters}
                            out r: {type_of(shape or f.shape)}) {{ r = {formula} }}"""
        return run(text, f=f, **others).r

    return evaluate


@pytest.fixture
def padded(evaluate):
    """A field with the `depth` values that a rule gives beyond the ends of its last axes."""

    def padded(f, rule, depth, axes=1, **others):
        formula = "f"
        for axis in range(-axes, 0):
            formula = f"shift({formula}, {axis}, -{depth})"
        shape = (*f.shape[:-axes], *(n + 2 * depth for n in f.shape[-axes:]))
        return evaluate(formula, f, rule, shape, **others)

    return padded


def noise(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape)


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.stem)
def test_each_public_name_has_a_comment_and_is_in_the_manual(module):
    manual = (TESTS.parent / "docs" / "standard-library.md").read_text()
    declarations = re.findall(r"(.*)\n(?=(?:fn|stencil|const) ([a-z]\w*))", module.read_text())
    assert declarations
    for line_above, name in declarations:
        assert line_above.startswith("##"), name
        assert re.search(rf"`{name}\b", manual), name


# std.fd

ORDERS = (2, 4, 6, 8)
# A formula, its order, the number of derivatives that it takes, and where its result lies.
DIFFERENCES = [
    *((f"derivative(f, 0, h, {order})", order, 1, 0) for order in ORDERS),
    *((f"second_derivative(f, 0, h, {order})", order, 2, 0) for order in ORDERS),
    *((f"forward_difference(f, 0, h, {order})", order, 1, 0.5) for order in ORDERS),
    *((f"backward_difference(f, 0, h, {order})", order, 1, -0.5) for order in ORDERS),
    *((f"forward_mean(f, 0, {order})", order, 0, 0.5) for order in ORDERS),
    *((f"backward_mean(f, 0, {order})", order, 0, -0.5) for order in ORDERS),
    *((f"upwind(f, {v}, 0, h, {order})", order, 1, 0) for order in (1, 3, 5) for v in (1, -1)),
    *((f"weno5_upwind(f, {v}, 0, h)", 5, 1, 0) for v in (1, -1)),
]


@pytest.mark.parametrize(("formula", "order", "derivatives", "offset"), DIFFERENCES)
def test_a_difference_has_its_order(evaluate, formula, order, derivatives, offset):
    def error(n):
        h = 2 * np.pi / n
        x = h * np.arange(n) + 0.3
        exact = np.sin(x + offset * h + derivatives * np.pi / 2)
        return np.abs(evaluate(formula, np.sin(x), h=h) - exact).mean()

    assert order_of(error(20), error(40)) == pytest.approx(order, abs=0.15)


@pytest.mark.parametrize(("rank", "order"), itertools.product((1, 2, 3), ORDERS))
def test_the_laplacian_is_exact_up_to_its_degree(evaluate, rank, order):
    axes = np.indices((order + 2,) * rank) / 8
    degree, inside = order + 1, (slice(order // 2, -order // 2),) * rank
    f = sum((k + 1) * x**degree for k, x in enumerate(axes))
    exact = sum((k + 1) * degree * (degree - 1) * x ** (degree - 2) for k, x in enumerate(axes))
    assert_allclose(evaluate(f"laplace(f, 1 / 8, {order})", f)[inside], exact[inside], atol=1e-10)


@pytest.mark.parametrize("rank", [1, 2, 3, 4])
def test_an_axis_counts_from_either_end(evaluate, rank):
    f = noise(*range(3, 3 + rank))
    for axis in range(-rank, rank):
        assert_array_equal(evaluate(f"shift(f, {axis}, 2)", f), np.roll(f, -2, axis))


@pytest.mark.parametrize(("name", "axis"), [("ddx", 2), ("ddy", 1), ("ddz", 0)])
def test_the_named_derivatives_take_their_axes(evaluate, name, axis):
    f = noise(4, 5, 6)
    assert_allclose(evaluate(f"{name}(f, 0.5)", f), np.roll(f, -1, axis) - np.roll(f, 1, axis))


def test_upwinding_follows_the_velocity_at_each_point(evaluate):
    f, v = noise(12), noise(13)[1:]
    wanted = np.where(v > 0, f - np.roll(f, 1), np.roll(f, -1) - f)
    assert_allclose(evaluate("upwind(f, v, 0)", f, v=v), wanted)


def test_weno_reconstructs_each_side_of_a_jump_from_that_side(evaluate):
    f = np.repeat([0.0, 1.0], 6)
    assert_allclose(evaluate("weno5_left(f, 0)", f), f, atol=1e-9)
    assert_allclose(evaluate("weno5_right(f, 0)", f), np.roll(f, -1), atol=1e-9)


def test_weno_carries_a_square_wave_round_without_ringing(run):
    text = """kernel k(inout r: f64[n] boundary periodic, v: f64) {
      fn rate(u) = -v * weno5_upwind(u, v, 0)
      repeat 2 * n { r = rk3(rate, r, 0.5) }
    }"""
    start = np.repeat([0.0, 1.0], 20)
    for v in (1, -1):
        end = run(text, r=start, v=v).r
        assert np.abs(end - 0.5).max() < 0.51
        assert np.abs(end - start).mean() < 0.08


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("derivative(f, 0, order = 3)", "the order must be 2, 4, 6 or 8, not 3"),
        ("laplace(f, order = 10)", "the order must be 2, 4, 6 or 8, not 10"),
        ("upwind(f, 1, 0, order = 2)", "the order must be 1, 3 or 5, not 2"),
        ("ddy(f)", "a field of rank 1 has no axis -2"),
    ],
)
def test_a_wrong_order_or_axis_is_refused(stnc, write, formula, message):
    program = write(f"kernel k(inout f: f64[9] boundary clamp) {{ f = {formula} }}")
    assert message in stnc("run", program, "--target=ref", status=1).stderr


# std.boundary

CELLS = (np.arange(-3, 11) + 0.5) / 8


@pytest.mark.parametrize(
    "rule",
    [
        "(dirichlet(1), dirichlet(3))",
        "(neumann(-2, 1 / 8), neumann(2, 1 / 8))",
        "(robin(3, 0.5, 2, 1 / 8), robin(3, 0.5, 10, 1 / 8))",
        "antisymmetric",
        "extrapolate",
    ],
)
def test_a_rule_continues_the_line_that_obeys_it(padded, rule):
    line = 1 + 2 * CELLS
    assert_allclose(padded(line[3:-3], rule, 3), line)


@pytest.mark.parametrize(
    ("rule", "mode"),
    [
        ("neumann", {"mode": "symmetric"}),
        ("robin(0, 1)", {"mode": "symmetric"}),
        ("antisymmetric", {"mode": "reflect", "reflect_type": "odd"}),
        ("extrapolate(0)", {"mode": "edge"}),
    ],
)
def test_a_rule_pads_as_numpy_does(padded, rule, mode):
    assert_allclose(padded(noise(5, 6), rule, 3, axes=2), np.pad(noise(5, 6), 3, **mode))


@pytest.mark.parametrize("degree", [2, 3, 5])
def test_extrapolation_continues_a_polynomial(padded, degree):
    curve = np.polyval(noise(degree + 1), CELLS)
    assert_allclose(padded(curve[3:-3], f"extrapolate({degree})", 3), curve)


@pytest.mark.parametrize(
    "rule",
    [
        "(dirichlet(1), dirichlet(exp(1)))",
        "(neumann(-1, 1 / n), neumann(exp(1), 1 / n))",
        "(robin(2, 1, 1, 1 / n), robin(2, 1, 3 * exp(1), 1 / n))",
    ],
)
def test_a_wall_gives_a_solution_of_order_two(run, rule):
    text = f"""kernel k(out r: f64[n] boundary {rule}) {{
      repeat 50 * n * n {{ r += 0.4 * (laplace(r) - r / n ** 2) }}
    }}"""

    def error(n):
        return np.abs(run(text, n=n).r - np.exp((np.arange(n) + 0.5) / n)).max()

    assert order_of(error(6), error(12)) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_a_sponge_rises_towards_each_end(evaluate, rank):
    shape = (5, 6, 7)[:rank]
    profiles = [np.array([1, 0.25, *[0] * (n - 4), 0.25, 1]) for n in shape]
    assert_array_equal(evaluate("sponge(f, 2)", noise(*shape)), sum(np.ix_(*profiles)))


def test_a_sponge_can_leave_one_end_alone(run):
    r = run("kernel k(out r: f64[5]) { r[i] = sponge_profile(i, 5, 0, 2) }").r
    assert r.tolist() == [0, 0, 0, 0.25, 1]


# std.time

METHODS = [("euler", 1), ("rk2", 2), ("rk3", 3), ("rk4", 4)]


@pytest.mark.parametrize(("method", "order"), METHODS)
def test_a_method_has_its_order_on_a_nonlinear_equation(run, method, order):
    text = f"""fn rate(u, t) = u * u * cos(t)
    kernel k(inout r: f64, steps: i64) {{
      repeat steps as s {{ r = {method}_at(rate, r, s / steps, 1 / steps) }}
    }}"""
    errors = (abs(run(text, r=0.5, steps=steps).r - 1 / (2 - np.sin(1))) for steps in (40, 80))
    assert order_of(*errors) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize(("method", "order"), METHODS)
def test_each_stage_keeps_the_rule_of_the_field(evaluate, method, order):
    # On an affine system, a step is the Taylor polynomial of the solution.
    f = noise(7)
    term = 0.2 * np.diff(np.pad(f, 1, constant_values=3), 2)
    wanted = f + term
    for k in range(2, order + 1):
        term = 0.2 / k * np.diff(np.pad(term, 1), 2)
        wanted += term
    assert_allclose(evaluate(f"{method}(laplace, f, 0.2)", f, "constant(3)"), wanted)


def test_verlet_is_of_order_two_and_does_not_drift(run):
    text = """fn spring(x) = -x
    kernel k(inout x: f64[1], out v: f64[1], dt: f64, steps: i64) {
      repeat steps { let moved, kicked = verlet(spring, x, v, dt); x = moved; v = kicked }
    }"""
    errors = (abs(run(text, "x", x=1, dt=1 / n, steps=n).x[0] - np.cos(1)) for n in (10, 20))
    assert order_of(*errors) == pytest.approx(2, abs=0.05)
    late = run(text, "x v", x=1, dt=0.2, steps=10_000)
    assert late.x**2 + late.v**2 == pytest.approx(1, abs=0.011)


# std.solve


@pytest.fixture
def solve(run):
    def solve(solver, a, b, options=""):
        text = f"""kernel k(a: f64[n, n], b: f64[n], out x: f64[n],
                            out count: i64, out done: bool) {{
          stencil apply(v)[i] = sum(a[i, j] * v[j] for j in 0..n)
          stencil jacobi(v)[i] = v[i] / a[i, i]
          let solution, iterations, converged = {solver}(apply, b, 1e-11, {options})
          x = solution; count = iterations; done = converged
        }}"""
        return run(text, "x count done", a=a, b=b)

    return solve


SCALES = np.geomspace(1, 10, 30)
SKEWED = (noise(30, 30) + 12 * np.eye(30)) * np.outer(SCALES, SCALES)
SYSTEMS = pytest.mark.parametrize(
    ("solver", "a"), [("cg", SKEWED + SKEWED.T), ("bicgstab", SKEWED)], ids=["cg", "bicgstab"]
)


@SYSTEMS
def test_a_solver_agrees_with_lapack_and_gains_from_a_preconditioner(solve, solver, a):
    plain, scaled = (solve(solver, a, noise(30), text) for text in ("", "precondition = jacobi"))
    for result in (plain, scaled):
        assert result.done
        assert_allclose(result.x, np.linalg.solve(a, noise(30)), atol=1e-11)
    assert scaled.count < plain.count / 2


@SYSTEMS
def test_a_solver_says_when_it_has_not_converged(solve, solver, a):
    cut_short = solve(solver, a, noise(30), "limit = 3")
    assert (cut_short.count, cut_short.done) == (3, False)
    poisoned = solve(solver, a, np.full(30, np.nan))
    assert (poisoned.count, poisoned.done) == (0, False)


@SYSTEMS
def test_a_solver_stops_at_once_at_the_solution(solve, solver, a):
    for value in (0, 2):
        result = solve(solver, a, a @ np.full(30, value), f"guess = {value}")
        assert (result.count, result.done) == (0, True)
        assert_array_equal(result.x, value)
    result = solve(solver, 2 * np.eye(30), noise(30))
    assert (result.count, result.done) == (1, True)


def test_bicgstab_stops_at_a_breakdown(solve):
    result = solve("bicgstab", np.array([[0.0, 1], [-1, 0]]), np.array([1.0, 0]))
    assert not result.done
    assert np.isfinite(result.x).all()


@pytest.mark.parametrize("solver", ["cg", "bicgstab"])
def test_a_solver_gives_its_fields_the_rule_of_the_right_side(run, solver):
    text = f"""fn apply(v) = -laplace(v)
    kernel k(b: f32[m, n] boundary dirichlet, out r: f32[m, n], out rest: f32) {{
      let x, iterations, converged = {solver}(apply, b, 1e-6)
      r = x
      let walled = r boundary dirichlet
      rest = norm(b + laplace(walled))
    }}"""
    assert run(text, "rest", b=noise(6, 9)).rest < 1e-4


@pytest.mark.parametrize("n", [1, 2, 9])
def test_tridiagonal_solves_each_column(run, n):
    text = """kernel k(a: f64[3, n, m], b: f64[n, m], out r: f64[n, m]) {
      r[:, i] = tridiagonal(a[0, :, i], a[1, :, i], a[2, :, i], b[:, i])
    }"""
    a, b = noise(3, n, 4) + np.array([0, 3, 0])[:, None, None], noise(n, 4)
    a[0, 0] = a[2, -1] = np.nan
    for (lower, diagonal, upper), rhs, x in zip(
        a.transpose(2, 0, 1), b.T, run(text, a=a, b=b).r.T, strict=True
    ):
        matrix = np.diag(lower[1:], -1) + np.diag(diagonal) + np.diag(upper[:-1], 1)
        assert_allclose(x, scipy.linalg.solve(matrix, rhs))


def test_tridiagonal_takes_scalar_coefficients(evaluate):
    matrix = np.eye(6, k=-1) + 4 * np.eye(6) - 2 * np.eye(6, k=1)
    assert_allclose(matrix @ evaluate("tridiagonal(1, 4, -2, f)", noise(6)), noise(6))


def test_tridiagonal_runs_once_for_each_column(stnc, write):
    program = write("""kernel k(a: f64[n, m], inout x: f64[n, m]) {
      x[:, column] = tridiagonal(a[:, column], 3 + a[:, column], a[:, column], x[:, column])
    }""")
    outermost = re.search("forall .*", stnc("explain", program, "--ir=check").stdout)[0]
    assert re.fullmatch(r"forall column\S* in 0..m", outermost)


def along_each_axis(matrix, f):
    for axis in range(f.ndim):
        f = np.apply_along_axis(matrix.dot, axis, f)
    return f


NODE_PROLONGATION = np.array([[1, 0], [2, 0], [1, 1], [0, 2], [0, 1]]) / 2
TRANSFERS = {
    "prolong_nodes": NODE_PROLONGATION,
    "restrict_nodes": NODE_PROLONGATION.T / 2,
    "prolong_cells": np.array([[3, 0], [3, 1], [1, 3], [0, 3]]) / 4,
    "restrict_cells": np.array([[1, 1, 0, 0], [0, 0, 1, 1]]) / 2,
}


@pytest.mark.parametrize(("name", "rank"), itertools.product(TRANSFERS, (1, 2, 3)))
def test_a_transfer_is_its_matrix_along_each_axis(evaluate, name, rank):
    f = noise(*[TRANSFERS[name].shape[1]] * rank)
    wanted = along_each_axis(TRANSFERS[name], f)
    assert_allclose(evaluate(f"{name}(f)", f, "constant(0)", wanted.shape), wanted)


# std.image

IMAGE, WEIGHTS = noise(12, 15), noise(3, 4)
FILTERS = {
    "correlate(f, w)": lambda f: scipy.ndimage.correlate(f, WEIGHTS),
    "convolve(f, w)": lambda f: scipy.ndimage.convolve(f, WEIGHTS),
    "box_blur(f, 2)": lambda f: scipy.ndimage.uniform_filter(f, 5),
    "gaussian_blur(f, 1.2)": lambda f: scipy.ndimage.gaussian_filter(f, 1.2, truncate=4 / 1.2),
    "gaussian_blur(f, 2, 2)": lambda f: scipy.ndimage.gaussian_filter(f, 2, truncate=1),
    "sharpen(f, 1, 2)": lambda f: 3 * f - 2 * scipy.ndimage.gaussian_filter(f, 1, truncate=3),
    "sobel_x(f)": lambda f: scipy.ndimage.sobel(f, 1),
    "sobel_y(f)": lambda f: scipy.ndimage.sobel(f, 0),
    "sobel(f)": lambda f: scipy.ndimage.generic_gradient_magnitude(f, scipy.ndimage.sobel),
    "erode(f)": lambda f: scipy.ndimage.minimum_filter(f, 3),
    "dilate(f, 2)": lambda f: scipy.ndimage.maximum_filter(f, 5),
    "median3(f)": lambda f: scipy.ndimage.median_filter(f, 3),
    "mean_pool(f, 3)": lambda f: f.reshape(4, 3, 5, 3).mean((1, 3)),
    "max_pool(f, 3)": lambda f: f.reshape(4, 3, 5, 3).max((1, 3)),
}


@pytest.mark.parametrize("formula", FILTERS)
def test_a_filter_agrees_with_scipy(evaluate, formula):
    wanted = FILTERS[formula](IMAGE)
    assert_allclose(evaluate(formula, IMAGE, "symmetric", wanted.shape, w=WEIGHTS), wanted)


def test_bilinear_sampling_agrees_with_scipy(run):
    text = """kernel k(f: u8[m, n] boundary clamp, at: f64[2, s], out r: f64[s]) {
      r[p] = bilinear(f, at[0, p], at[1, p])
    }"""
    f, at = np.round(100 * IMAGE + 100), 7 + 9 * noise(2, 50)
    wanted = scipy.ndimage.map_coordinates(f, at, order=1, mode="nearest")
    assert_allclose(run(text, f=f, at=at).r, wanted)


def test_luminance_of_the_primaries_and_of_white(evaluate):
    colours = np.array([[[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]]])
    assert_allclose(evaluate("luminance(f)", colours, shape=(1, 4)), [[0.2126, 0.7152, 0.0722, 1]])


# std.sphere

POLES = np.array([[0.0, 0], [0, 0], [1, -1]])


@pytest.fixture
def points(run):
    def points(function, panels, n, extent=None):
        shape = f"3, {panels}, {extent or n}, {extent or n}"
        return run(
            f"kernel k(out r: f64[{shape}]) {{ r[:, p, j, i] = {function}(p, j, i, {n}) }}"
        ).r

    return points


def test_spherical_geometry(run):
    text = """kernel k(out r: f64[5]) {
      let a = sphere_point(0.3, -2)
      let x = [1, 0, 0]
      let y = unit([0, 2, 0])
      r = [latitude(a), longitude(a), arc(a, [0, 0, 1]), triangle_area(x, y, cross(x, y)),
           triangle_area(y, x, cross(x, y))]
    }"""
    assert_allclose(run(text).r, [0.3, -2, np.pi / 2 - 0.3, np.pi / 2, -np.pi / 2])


@pytest.mark.parametrize("n", [1, 2, 5])
def test_geodesic_neighbours_are_those_of_the_convex_hull(run, n):
    text = """kernel k(out x: f64[3, 10, n, n], out ring: f64[3, 6, 10, n, n],
                       out caps: f64[3, 6, 2], poles: f64[3, 2]) {
      x[:, p, j, i] = geodesic_point(p, j, i, n)
      let joined = x boundary geodesic(poles)
      ring[c, d, p, j, i] = joined[c, p, j + geodesic_dj[d], i + geodesic_di[d]]
      caps[c, d, pole] = around_pole(x[c, :, :, :], poles[c, :], pole, d)
    }"""
    got = run(text, "x ring caps", n=n, poles=POLES)
    cells = np.hstack([got.x.reshape(3, -1), POLES]).T
    number = scipy.spatial.cKDTree(cells).query
    rings = [*number(got.ring.reshape(3, 6, -1).T)[1], *number(got.caps.T)[1]]
    triangles = set()
    for cell, ring in enumerate(rings):
        is_pentagon = cell % n**2 == 0 or cell >= 10 * n**2
        assert np.flatnonzero(ring == cell).tolist() == ([4] if is_pentagon else [])
        ring = ring[ring != cell]
        for a, b in zip(ring, np.roll(ring, -1), strict=True):
            assert np.linalg.det(cells[[cell, a, b]]) > 0
            triangles.add(frozenset((cell, a, b)))
    assert_allclose(np.linalg.norm(cells, axis=1), 1)
    assert triangles == set(map(frozenset, scipy.spatial.ConvexHull(cells).simplices))


def test_the_geodesic_rule_gives_the_points_on_a_panels_far_edges(points, padded):
    x, closed = points("geodesic_point", 10, 4), points("geodesic_point", 10, 4, extent=5)
    joined = padded(x[2], "geodesic(poles)", 1, axes=2, poles=POLES[2])
    assert_allclose(joined[:, 1:, 1:], closed[2], atol=1e-14)


def test_the_geodesic_rule_refuses_a_deeper_read(stnc, write):
    program = write(
        "kernel k(inout f: f64[10, 4, 4] boundary geodesic([0, 0])) { f = ddx(f, 1, 4) }"
    )
    assert "one cell beyond a panel" in stnc("run", program, "--target=ref", status=1).stderr


def test_a_cubed_sphere_seam_mirrors_the_cells_in_its_edge(points, padded):
    n, depth = 4, 3
    x = points("cubed_sphere_point", 6, n)
    assert len(np.unique(x.reshape(3, -1).round(9), axis=1).T) == 6 * n * n
    joined = padded(x, "cubed_sphere", depth, axes=2)
    assert_array_equal(padded(x[0], "cubed_sphere", depth, axes=2), joined[0])
    assert_array_equal(joined[:, :, 0, 0], joined[:, :, depth, 0])
    for panel, turns in itertools.product(range(6), range(4)):
        rows = np.rot90(joined[:, panel], turns, (1, 2))[:, :, depth:-depth]
        inside, outside = rows[:, depth : 2 * depth], rows[:, depth - 1 :: -1]
        # The edge lies in the plane halfway between this panel's centre and the next one's.
        centre = x[:, panel].sum((1, 2))
        centre /= np.linalg.norm(centre)
        towards = inside[:, 0].sum(1) - centre * (centre @ inside[:, 0].sum(1))
        normal = (centre - towards / np.linalg.norm(towards)) / np.sqrt(2)
        mirrored = inside - 2 * np.multiply.outer(normal, np.tensordot(normal, inside, 1))
        assert_allclose(outside, mirrored, atol=1e-14)


@pytest.mark.parametrize(("rule", "sign"), [("tripole", 1), ("tripole(-1)", -1)])
def test_the_tripole_fold_turns_the_last_rows_round(padded, rule, sign):
    f = noise(2, 4, 6)
    rows = np.concatenate([np.zeros((2, 2, 6)), f, sign * f[:, :1:-1, ::-1]], axis=1)
    wanted = np.pad(rows, [(0, 0), (0, 0), (2, 2)], "wrap")
    rules = f"(constant(0), {rule}), periodic"
    assert_array_equal(padded(f, f"[none, {rules}]", 2, axes=2), wanted)
    assert_array_equal(padded(f[0], f"[{rules}]", 2, axes=2), wanted[0])


# What a call costs

WRITTEN_OUT = {
    "u += h * laplace(u)": """
        u[j, i] += h * (u[j-1, i] + u[j+1, i] + u[j, i-1] + u[j, i+1] - 4 * u[j, i])""",
    "u += laplace(u, h, 4)": """
        u[j, i] += (4/3 * (u[j-1, i] + u[j+1, i] + u[j, i-1] + u[j, i+1]) - 5 * u[j, i]
                    - 1/12 * (u[j-2, i] + u[j+2, i] + u[j, i-2] + u[j, i+2])) / (h * h)""",
    "u = ddy(u, h, 6)": """
        u[j, i] = (3/4 * (u[j+1, i] - u[j-1, i]) - 3/20 * (u[j+2, i] - u[j-2, i])
                   + 1/60 * (u[j+3, i] - u[j-3, i])) / h""",
    "u += backward_difference(v * forward_difference(u, 1), 1)": """
        u[j, i] += v[j, i] * (u[j, i+1] - u[j, i]) - v[j, i-1] * (u[j, i] - u[j, i-1])""",
    "u -= v * upwind(u, v, 1)": """
        u[j, i] -= v[j, i] * (if v[j, i] > 0 then u[j, i] - u[j, i-1] else u[j, i+1] - u[j, i])""",
    "u = rk2(ddx, u, h)": """
        var w = u
        w[j, i] += h * (0.5 * (u[j, i+1] - u[j, i-1]))
        u[j, i] = 0.5 * (u[j, i] + (w[j, i] + h * (0.5 * (w[j, i+1] - w[j, i-1]))))""",
    "u = sobel_y(u)": """
        u[j, i] = u[j+1, i-1] - u[j-1, i-1] + 2 * (u[j+1, i] - u[j-1, i])
                + (u[j+1, i+1] - u[j-1, i+1])""",
    "u = correlate(u, [[1, 2, 3], [4, 5, 6]])": """
        u[j, i] = u[j-1, i-1] + 2 * u[j-1, i] + 3 * u[j-1, i+1]
                + 4 * u[j, i-1] + 5 * u[j, i] + 6 * u[j, i+1]""",
    "u = prolong_nodes(v)": """
        u[j, i] = 0.5 * (0.5 * (v[(j-1) // 2, (i-1) // 2] + v[(j-1) // 2, i // 2])
                       + 0.5 * (v[j // 2, (i-1) // 2] + v[j // 2, i // 2]))""",
}


@pytest.mark.parametrize("call", WRITTEN_OUT)
def test_a_call_costs_what_its_formula_does(stnc, write, run, call):
    def program(step):
        return f"""grid Torus[ny, nx] boundary periodic
        kernel k(inout u: f32[Torus], v: f32[Torus], h: f32 = 0.5, steps: i64 = 1) {{
          repeat steps {{ {step} }}
        }}"""

    def plan(step):
        remarks = stnc("explain", write(program(step))).stdout
        without_places = re.sub(r"(line |\w+\.stn:)\d+", "", remarks)
        return re.findall(r"(?m)^ +(cost|time-tile|tile|vectorize) +(.*)", without_places)

    assert any("flops" in remark for _, remark in plan(call))
    assert plan(call) == plan(WRITTEN_OUT[call])
    fields = {"u": noise(7, 9), "v": noise(9, 7).T}
    called, written = (run(program(step), "u", **fields).u for step in (call, WRITTEN_OUT[call]))
    assert_allclose(called, written, atol=1e-5)
