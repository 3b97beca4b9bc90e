"""Runs each sample compiled, and checks it against theory or an independent computation.

A run with no steps gives a sample's starting state, from which NumPy takes the same steps.
"""

import itertools
import re
import shlex

import numpy as np
import pytest
import scipy.fft
import scipy.integrate
import scipy.linalg
import scipy.ndimage
import scipy.sparse
import scipy.sparse.csgraph
import scipy.sparse.linalg
import scipy.special
from conftest import TESTS, Tool
from kernels import Runner, order_of
from numpy.testing import assert_allclose, assert_array_equal

SAMPLES = TESTS.parent / "samples"
LESSONS = sorted(SAMPLES.glob("lessons/[0-9]*.stn"))
APPLICATIONS = sorted(SAMPLES.glob("applications/*.stn"))
INDEX = (SAMPLES / "README.md").read_text()


def name_of(path):
    return path.stem.lstrip("0123456789_")


@pytest.fixture
def run(stnc, tmp_path, request):
    """Runs the sample that the test is named after."""
    (path,) = (p for p in LESSONS + APPLICATIONS if request.node.name == f"test_{name_of(p)}")
    runner = Runner(stnc, tmp_path)
    return lambda results, *words, **inputs: runner(path, results, "--threads=1", *words, **inputs)


def laplace(f, mode, axes=None, **options):
    return sum(
        scipy.ndimage.correlate1d(f, [1, -2, 1], axis, mode=mode, **options)
        for axis in axes or range(f.ndim)
    )


@pytest.mark.parametrize("path", LESSONS + APPLICATIONS, ids=name_of)
def test_a_sample_has_a_test_and_is_in_the_index(path):
    assert f"test_{name_of(path)}" in globals()
    assert f"({path.relative_to(SAMPLES)})" in INDEX


@pytest.mark.parametrize("path", LESSONS, ids=name_of)
def test_a_lesson_quotes_what_explain_says(stnc, path):
    quotes = re.findall(r"(?m)^#   > (.*)", path.read_text())
    target = {"gpu": "--target=cuda", "ranks": "--mpi"}.get(name_of(path), "--target=cpu")
    remarks = stnc("explain", path, target).stdout.replace("not tiled in time", "NOT TILED")
    assert quotes
    for quote in quotes:
        assert quote.replace("not tiled in time", "NOT TILED") in remarks


def commands_in(path):
    return [shlex.split(line) for line in re.findall(r"(?m)^#   stnc (.*)", path.read_text())]


@pytest.mark.parametrize("path", LESSONS + APPLICATIONS, ids=name_of)
def test_the_commands_in_a_sample_work(stnc, tmp_path, path):
    (tmp_path / "samples").symlink_to(SAMPLES)
    assert commands_in(path)
    for command in commands_in(path):
        assert (tmp_path / command[1]).resolve() == path
        stnc(*command, cwd=tmp_path, OMP_NUM_THREADS="1")


def test_the_script_draws_the_pictures_of_the_index(stnc, tmp_path):
    Tool(SAMPLES / "draw-pictures")(tmp_path, STNC=str(stnc.path), OMP_NUM_THREADS="1")
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn == {path.name for path in (SAMPLES / "pictures").iterdir()}
    assert drawn == set(re.findall(r"pictures/(\w+\.png)", INDEX))


# The lessons


def heated_bar():
    """The solution of the heat equation for the bar of lessons 1 and 11."""
    return 100 * scipy.special.erfc(np.arange(100)[::-1] / (2 * np.sqrt(0.25 * 1000)))


def test_heat_bar(run):
    assert_allclose(run("u").u, heated_bar(), atol=0.02)


def test_boundaries(run):
    ring, insulated, held = run("u", steps=0).u
    for _ in range(600):
        ring = ring + laplace(ring, "wrap") / 4
        insulated = insulated + laplace(insulated, "nearest") / 4
        held = held + np.diff(np.pad(held, 1, constant_values=(0, 0.5)), 2) / 4
    assert_allclose(run("u").u, [ring, insulated, held])


def test_stencils(run):
    start = run("u v", steps=0)
    u, v = start.u, start.v
    for _ in range(50):
        u, v = (
            u + 0.2 * laplace(u, "wrap") - u * v * v + 0.037 * (1 - u),
            v + 0.1 * laplace(v, "wrap") + u * v * v - 0.097 * v,
        )
    assert_allclose(run("v", steps=50).v, v, atol=1e-5)
    assert run("v").v.std() > 0.05


def test_stages(run):
    got = run("image edges")
    smooth = scipy.ndimage.correlate(
        np.pad(got.image, 2, "edge"), np.outer([1, 2, 1], [1, 2, 1]) / 16
    )
    assert_allclose(got.edges, 2 * np.hypot(*np.gradient(smooth))[2:-2, 2:-2], atol=1e-5)


def ring_modes(start, courant, steps):
    """The leapfrog wave between rigid walls, exactly, from two equal steps."""
    sines = np.ix_(*(np.sin(np.pi * np.arange(n) / (2 * n)) ** 2 for n in start.shape))
    half_turn = np.arcsin(courant * np.sqrt(sum(sines)))
    gain = np.cos((2 * steps + 1) * half_turn) / np.cos(half_turn)
    return scipy.fft.idctn(gain * scipy.fft.dctn(start.astype(float)))


def test_staggered(run):
    assert_allclose(run("p").p, ring_modes(run("p", steps=0).p, 0.5, 220), atol=1e-12)


def potential():
    y, x = np.pi * np.indices((49, 49)) / 48
    return np.sin(x) * np.sinh(np.pi - y) / np.sinh(np.pi)


def test_reductions(run):
    got = run("u iterations")
    assert_allclose(got.u, potential(), atol=2e-4)
    assert got.iterations > 6000


def test_sweeps(run):
    got = run("u iterations")
    assert_allclose(got.u, potential(), atol=2e-4)
    assert got.iterations < 160


def test_library(run):
    start = run("u", turns=0).u
    for turns, wanted in [(0.25, np.rot90(start, -1)), (1, start)]:
        u = run("u", turns=turns).u
        assert np.abs(u - wanted).sum() < 0.3 * start.sum()
        assert u.sum() == pytest.approx(start.sum(), rel=1e-4)


def test_multigrid(run):
    for n in (31, 127):
        got = run("u charge residual", n=n)
        assert_allclose(-laplace(got.u, "constant"), got.charge, atol=1e-7)
        assert (got.residual[1:] < 0.2 * got.residual[:-1]).all()


def test_optimisations(stnc, run, tmp_path):
    start = run("u", ny=40, nx=50, steps=0).u
    half_turn = np.arcsin(0.5 * np.hypot(np.sin(1.5 * np.pi / 41), np.sin(np.pi / 51)))
    wanted = start * np.cos(129 * half_turn) / np.cos(half_turn)
    assert_allclose(run("u", ny=40, nx=50).u, wanted, atol=1e-4)

    (lesson,) = SAMPLES.glob("lessons/*optimisations.stn")
    table = re.findall(r"(?m)^\| (?:Nothing|\+).*?\| (\d+) \| ([\d,]+) \| (\d+) \|$", INDEX)
    for command, row in zip(commands_in(lesson), table, strict=True):
        # The index's last row fixes the tiles, which otherwise depend on the machine.
        tiles = [] if "--no-tile" in command else ["--tile=512x512", "--depth=16"]
        report = stnc(*command, *tiles, "--threads=1", cwd=SAMPLES.parent).stderr
        counts = {name: int(value) for name, value in re.findall(r"(?m)^(\w+): (\d+)$", report)}
        moved, held = (round(counts[name] / 1e6) for name in ("moved_bytes", "field_bytes"))
        assert row == (str(counts["passes"]), f"{moved:,}", str(held))


def test_bar_as_matrix(run):
    got = run("u difference")
    assert_allclose(got.u, [heated_bar()] * 2, atol=0.02)
    assert got.difference < 1e-12


def test_sparse_storage(run):
    exact = np.pi / 8 * (1 - 0.3**4 - (1 - 0.3**2) ** 2 / np.log(1 / 0.3))
    coarse, fine = run("discharge", n=80).discharge, run("discharge").discharge
    # The walls are staircases, so the error is of order 1.
    assert fine == pytest.approx(exact, rel=0.05)
    assert 2 * fine - coarse == pytest.approx(exact, rel=0.01)


def test_mesh(run):
    coarse, fine = run("u error picture"), run("u error", rings=12)
    assert fine.u.max() == pytest.approx(0.25, rel=0.005)
    assert order_of(coarse.error, fine.error) > 1.6
    assert (coarse.picture > 0).mean() == pytest.approx(np.pi / 4, rel=0.01)


def test_gpu(run):
    ink = np.zeros((48, 64))
    ink[:24, :16] = 1
    rounds = 0
    while np.ptp(ink) >= 0.01:
        rounds += 1
        for _ in range(200):
            ink += laplace(ink, "nearest") / 5
    found = run("ink rounds")
    assert found.rounds == rounds
    assert_allclose(found.ink, ink, atol=1e-4)


def test_ranks(run):
    j, i = np.indices((192, 256))
    height = np.exp(-((j - 48) ** 2 + (i - 64) ** 2) / 32)
    speed = np.zeros_like(height)
    for _ in range(160):
        speed += laplace(height, "wrap") / 2
        height += speed / 2
    found = run("height volume", "--ranks=4")
    assert_allclose(found.height, height, atol=1e-12)
    assert found.volume == pytest.approx(32 * np.pi)


# The applications


def test_shallow_water(run):
    coarse, fine = run("error", n=12), run("error volume_change")
    assert order_of(coarse.error, fine.error) == pytest.approx(2, abs=0.2)
    assert fine.error < 1.5
    assert abs(fine.volume_change) < 1e-13

    # On a still planet, the part of a hill that is the first harmonic swings at a known frequency.
    period = 2 * np.pi * 6.37122e6 / np.sqrt(2 * 9.80616 * 3000) / 86400
    latitude = np.pi * (0.5 - (np.arange(45) + 0.5) / 45)

    def tilt(days):
        return np.sin(2 * latitude) @ run(
            "chart", n=12, wind=0, spin=0, hill=1, days=days
        ).chart.mean(1)

    assert_allclose([tilt(period / 4) / tilt(0), tilt(period / 2) / tilt(0)], [0, -1], atol=0.01)


def test_ocean(run):
    got = run("height depth sea_share difference")
    number = np.arange(got.depth.size).reshape(got.depth.shape)
    first = np.concatenate([number[:-1], number], axis=None)
    second = np.concatenate([number[1:], np.roll(number, -1, 1)], axis=None)
    weights = 20 * np.minimum(got.depth.flat[first], got.depth.flat[second])
    links = scipy.sparse.coo_matrix((weights, (first, second)), (number.size,) * 2)
    matrix = scipy.sparse.identity(number.size) + scipy.sparse.csgraph.laplacian(links + links.T)
    j, i = np.indices(number.shape)
    tide = (got.depth > 0) * np.sin(np.pi * (j + 0.5) / 96) ** 2 * np.cos(4 * np.pi * i / 192)
    assert_allclose(
        got.height.flat, scipy.sparse.linalg.spsolve(matrix.tocsc(), tide.ravel()), atol=1e-8
    )
    assert got.difference < 1e-9
    assert 0.5 < got.sea_share == (got.depth > 0).mean() < 0.7


def test_horizontal_diffusion(run):
    u = run("u", nk=2, steps=0).u
    for _ in range(40):
        curvature, change = laplace(u, "wrap", (1, 2)), 0
        for axis in (1, 2):
            flux = np.roll(curvature, -1, axis) - curvature
            flux[flux * (np.roll(u, -1, axis) - u) > 0] = 0
            change = change + flux - np.roll(flux, 1, axis)
        u = u - 0.025 * change
    assert_allclose(run("u", nk=2).u, u, atol=1e-10)
    assert run("noise").noise < 0.02


def test_vertical_advection(run):
    start, got = run("tracer", steps=0).tracer, run("tracer leak")
    assert got.leak < 1e-13
    for j, i in [(0, 0), (5, 40), (63, 21)]:
        w = (
            1.5
            * np.sin(np.pi * np.arange(1, 60) / 60)
            * np.cos(np.pi * j / 32)
            * np.cos(np.pi * i / 32)
        )
        jumps = np.diff(np.eye(60), axis=0)
        half_step = jumps.T @ (w[:, None] * np.abs(jumps)) / 4
        step = scipy.linalg.solve(np.eye(60) - half_step, np.eye(60) + half_step)
        assert_allclose(
            got.tracer[:, j, i], np.linalg.matrix_power(step, 10) @ start[:, j, i], atol=1e-12
        )


def test_airfoil(run):
    got = run("lift lift_in_theory drag change picture")
    theory = 8 * np.pi * 1.1 * np.sin(np.radians(3)) / (3.2 + 1 / 1.2) / np.sqrt(1 - 0.4**2)
    assert got.lift_in_theory == pytest.approx(theory)
    assert got.lift == pytest.approx(theory, rel=0.03)
    assert abs(got.drag) < 1e-3
    assert got.change < 1e-4
    assert got.picture[:60].max() > got.picture[60:].max() > 0.4
    assert abs(run("lift", degrees=0, iterations=100).lift) < 1e-10


def test_molecular_dynamics(run):
    side = 4 * np.cbrt(4 / 0.8442)

    def acceleration(x):
        apart = x[:, None] - x
        apart -= side * np.round(apart / side)
        r = np.linalg.norm(apart, axis=2) + np.diag(np.full(len(x), np.inf))
        force = 24 * (2 / r**13 - 1 / r**7 - 2 / 2.5**13 + 1 / 2.5**7)
        return np.einsum("ab,abc->ac", np.where(r < 2.5, force / r, 0), apart)

    start = run("x v", side=4, steps=0)
    x, v = start.x, start.v
    for _ in range(60):
        kicked = v + 0.004 * acceleration(x + 0.002 * v)
        x, v = x + 0.002 * (v + kicked), kicked
    assert_allclose(run("x", side=4, steps=60).x, x, atol=1e-9)

    got = run("v energy")
    assert got.energy[1] == pytest.approx(got.energy[0], rel=5e-4)
    assert_allclose(got.v.sum(0), 0, atol=1e-10)


def test_incomplete_cholesky(run):
    got = run("pressure a l plain_iterations preconditioned_iterations")
    line = scipy.sparse.diags([1, 1, 1], [-1, 0, 1], (96, 96))
    pattern = scipy.sparse.kronsum(line, line, "csr").sorted_indices()
    a, factor = (
        scipy.sparse.csr_matrix((v, pattern.indices, pattern.indptr)) for v in (got.a, got.l)
    )
    assert abs(scipy.sparse.triu(factor, 1)).max() == 0
    assert abs((factor @ factor.T - a).multiply(pattern)).max() < 1e-11
    assert_allclose(got.pressure.flat, scipy.sparse.linalg.spsolve(a, np.ones(96 * 96)), rtol=1e-6)
    assert got.preconditioned_iterations < got.plain_iterations / 5


def test_shoc(run):
    u = run("u", ny=40, nx=70, steps=0).u
    weights = [[0.05, 0.15, 0.05], [0.15, 0.2, 0.15], [0.05, 0.15, 0.05]]
    for _ in range(30):
        u[1:-1, 1:-1] = scipy.ndimage.correlate(u, weights)[1:-1, 1:-1]
    assert_allclose(run("u", ny=40, nx=70, steps=30).u, u, rtol=1e-5)


def test_srad(run):
    image = run("image", ny=48, nx=64, steps=0).image.astype(float)
    for _ in range(10):
        speckle = image[:6, :8].var() / image[:6, :8].mean() ** 2
        frame = np.pad(image, 1, "edge")
        north, south, west, east = rises = [
            frame[:-2, 1:-1],
            frame[2:, 1:-1],
            frame[1:-1, :-2],
            frame[1:-1, 2:],
        ] - image
        curvature = rises.sum(0) / image
        q = ((rises**2).sum(0) / image**2 / 2 - curvature**2 / 16) / (1 + curvature / 4) ** 2
        c = np.pad(np.clip(speckle * (1 + speckle) / (speckle**2 + q), 0, 1), (0, 1), "edge")
        image += (c[:-1, :-1] * (north + west) + c[1:, :-1] * south + c[:-1, 1:] * east) / 8
    assert_allclose(run("image", ny=48, nx=64, steps=10).image, image, rtol=1e-3)
    assert run("error").error < run("error", steps=0).error / 4


def test_hotspot2d(run):
    got = run("temperature power")
    # Each cosine mode warms up by a geometric series.
    sines = np.sin(np.pi * np.arange(256) / 512) ** 2
    loss = 0.002 + 0.2 * 4 * np.add.outer(sines, sines)
    rise = scipy.fft.idctn(scipy.fft.dctn(got.power) * (1 - (1 - loss) ** 2000) / loss)
    assert_allclose(got.temperature, 45 + rise, atol=0.01)


def test_hotspot3d(run):
    got = run("temperature power", nz=4, ny=20, nx=30, steps=40)
    rise = np.zeros(got.power.shape)
    for _ in range(40):
        column = np.concatenate([0 * rise[:1], rise, rise[-1:]])
        rise += got.power + 0.1 * np.diff(column, 2, 0) + 0.15 * laplace(rise, "nearest", (1, 2))
    assert_allclose(got.temperature, 45 + rise, rtol=1e-5)
    assert run("balance").balance == pytest.approx(1, abs=0.002)


def test_room_acoustics(run):
    start, rigid = run("u", steps=0).u, run("u heard energy_left", admittance=0, steps=200)
    assert_allclose(rigid.u, ring_modes(start, np.sqrt(1 / 3), 200), atol=1e-5)
    assert rigid.heard[-1] == rigid.u[13, 28, 54]
    assert rigid.energy_left == pytest.approx(1, abs=1e-4)
    # In a diffuse field, a nearly rigid wall absorbs 8 times its admittance of what strikes it.
    surface_per_volume = 2 * (1 / 40 + 1 / 56 + 1 / 72)
    decay = 8 * 0.01 * surface_per_volume / 4 * np.sqrt(1 / 3) * 1000
    assert -np.log(run("energy_left").energy_left) == pytest.approx(decay, rel=0.15)


def test_seismic(run):
    def wave(distance):
        """The wavelet convolved with the Green's function of the plane."""
        stretch = np.linspace(0, 4, 2001)
        t = np.arange(1000)[:, None] / 1000 - distance / 2000 * np.cosh(stretch)
        phase = (np.pi * (12 * t - 1.2)) ** 2
        return scipy.integrate.trapezoid((1 - 2 * phase) * np.exp(-phase), stretch) / (2 * np.pi)

    uniform, layered = run("traces", lower_speed=2000).traces, run("traces").traces
    assert_allclose(uniform[:, 230], wave(300), atol=0.03 * wave(300).max())
    # The echo comes from the shot's mirror image, with the strength of normal incidence.
    echo = (3000 - 2000) / (3000 + 2000) * wave(2 * 595)
    assert_allclose((layered - uniform)[:, 200], echo, atol=0.1 * echo.max())


def test_lattice_boltzmann(run):
    speed = run("speed", ny=18, nx=4, radius=0, viscosity=0.1).speed
    y = np.arange(16) + 0.5
    assert_allclose(speed[1:-1, 0], 1e-5 / (2 * 0.1) * y * (16 - y), atol=2e-5)
    got = run("speed mass_change")
    assert abs(got.mass_change) < 1e-11
    assert got.speed[30, 62] < 0.5 * got.speed[30, 20]


def test_life(run):
    assert run("population").population == 116
    cells = run("cells", ny=20, nx=24, generations=0).cells
    for _ in range(60):
        block = sum(np.roll(cells, by, (0, 1)) for by in itertools.product((-1, 0, 1), repeat=2))
        cells = ((block == 3) | (block - cells == 3)).astype("u1")
    assert cells.any()
    assert_array_equal(run("cells", ny=20, nx=24, generations=60).cells, cells)
