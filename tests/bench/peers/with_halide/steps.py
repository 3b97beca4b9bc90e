"""One time step of each program, with the depth and tile that ran fastest."""

import itertools
import math

import halide as hl
import numpy as np

from bench.arrays import Values
from bench.peers.with_halide.common import Expr
from bench.peers.with_halide.fusion import Field, Grid, Scheme


def _pair(f: Field, axis: int, distance: int = 1) -> Expr:
    offsets = [distance * (other == axis) for other in range(f.func.dimensions())]
    return f(*offsets) + f(*(-offset for offset in offsets))


def _around(f: Field, distance: int = 1) -> Expr:
    return _total(*(_pair(f, axis, distance) for axis in range(f.func.dimensions())))


def _total(first: Expr, *rest: Expr) -> Expr:
    return sum(rest, first)


def _heat2d(grid: Grid, u: Field, alpha: float) -> list[Field]:
    return grid.stage(grid.inside(u() + hl.f32(alpha) * (_around(u) - 4 * u())))


def _heat3d(grid: Grid, u: Field) -> list[Field]:
    return grid.stage(grid.inside(hl.f32(0.4) * u() + hl.f32(0.1) * _around(u)))


def _wave3d(grid: Grid, u: Field, previous: Field, c: Field) -> list[Field]:
    centre, *weights = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
    rings = (hl.f32(weight) * _around(u, d) for d, weight in enumerate(weights, 1))
    laplace = _total(hl.f32(3 * centre) * u(), *rings)
    return [*grid.stage(grid.inside(2 * u() - previous() + c() * laplace)), u]


def _shoc(grid: Grid, u: Field) -> list[Field]:
    corners = u(-1, -1) + u(-1, 1) + u(1, -1) + u(1, 1)
    smoothed = hl.f32(0.25) * u() + hl.f32(0.15) * _around(u) + hl.f32(0.05) * corners
    return grid.stage(grid.inside(smoothed, u(), margin=1))


def _hotspot(
    grid: Grid, t: Field, power: Field, cx: float, cy: float, cz: float, heating: float
) -> list[Field]:
    rates = (cz, cy, cx)[-len(grid.shape) :]
    conducted = (hl.f32(rate) * _pair(t, axis) for axis, rate in enumerate(rates))
    kept = hl.f32(1 - cz - 2 * sum(rates)) * t()
    return grid.stage(_total(kept, hl.f32(heating) * power(), hl.f32(80 * cz), *conducted))


def _acoustic(grid: Grid, u: Field, previous: Field) -> list[Field]:
    walls = _total(
        *(
            hl.select((index > 0) & (index < extent - 1), hl.likely(hl.f32(0)), hl.f32(1))
            for index, extent in zip(grid.indices, grid.shape, strict=True)
        )
    )
    loss = hl.f32(0.005 / math.sqrt(3))
    spread = (walls * u() + _around(u)) * hl.f32(1 / 3)
    lossy = (spread - (1 - loss) * previous()) * (1 / (1 + loss))
    return [*grid.stage(grid.inside(hl.select(walls > 0, lossy, spread - previous()))), u]


def _gray_scott(grid: Grid, u: Field, v: Field, feed: float, kill: float) -> list[Field]:
    rate = u() * v() * v()
    return grid.stage(
        u() + hl.f32(0.16) * (_around(u) - 4 * u()) - rate + hl.f32(feed) * (1 - u()),
        v() + hl.f32(0.08) * (_around(v) - 4 * v()) + rate - hl.f32(feed + kill) * v(),
    )


def _maxwell(grid: Grid, hz: Field, ex: Field, ey: Field) -> list[Field]:
    """One stage, which recomputes two faces: with three, compiling takes exponential time."""
    (j, i), (ny, nx) = grid.indices, grid.shape

    def new_ex(dj: int) -> Expr:
        rate = hl.select((j + dj > 0) & (j + dj < ny), hl.f64(0.5), hl.f64(0))
        return ex(dj, 0) + rate * (hz(dj, 0) - hz(dj - 1, 0))

    def new_ey(di: int) -> Expr:
        rate = hl.select(i + di < nx, hl.f64(0.5), hl.f64(0))
        free = ey(0, di) - rate * (hz(0, di) - hz(0, di - 1))
        return hl.select(i + di == 0, hl.sin(hl.f64(0.1) * grid.time), free)

    curl = new_ex(1) - new_ex(0) - new_ey(1) + new_ey(0)
    return grid.stage(hz() + hl.f64(0.7) * curl, new_ex(0), new_ey(0))


def _lattice_boltzmann(grid: Grid, *f: Field, solid: Field, omega: float) -> list[Field]:
    speeds = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]
    arrived = {(cy, cx): part(-cy, -cx) for part, (cy, cx) in zip(f, speeds, strict=True)}

    def signed_sum(terms: list[tuple[int, Expr]]) -> Expr:
        return _total(hl.f32(0), *(term if sign > 0 else -term for sign, term in terms if sign))

    density = _total(*arrived.values())
    uy, ux = (
        signed_sum([(c[axis], arrived[c]) for c in speeds]) * (1 / density) for axis in (0, 1)
    )
    rest = 1 - hl.f32(1.5) * (ux * ux + uy * uy)

    def collide(cy: int, cx: int) -> Expr:
        along, weight = signed_sum([(cy, uy), (cx, ux)]), 4 / 9 / 4 ** (abs(cy) + abs(cx))
        equilibrium = hl.f32(weight) * density * (rest + along * (3 + hl.f32(4.5) * along))
        relaxed = arrived[cy, cx] + hl.f32(omega) * (equilibrium - arrived[cy, cx])
        return hl.select(solid() != 0, arrived[-cy, -cx], relaxed)

    return grid.stage(*itertools.starmap(collide, speeds))


def _life(grid: Grid, cells: Field) -> list[Field]:
    around = _around(cells) + cells(-1, -1) + cells(-1, 1) + cells(1, -1) + cells(1, 1)
    return grid.stage(hl.u8((around == 3) | ((around == 2) & (cells() == 1))))


def _population(fields: Values) -> Values:
    return {"population": np.array(np.count_nonzero(fields["cells"]))}


# A symmetric stencil keeps a mirror image, and at a reach of 1 that is the same as clamping.
SCHEMES = {
    "heat2d:diffuse": Scheme(_heat2d, 16, (1024, 2048)),
    "heat3d:diffuse": Scheme(_heat3d, 4, (256, 64, 512)),
    "wave3d:propagate": Scheme(_wave3d, 1, (192, 32, 512), reach=4),
    "shoc:smooth": Scheme(_shoc, 16, (1024, 1024)),
    "hotspot:flat": Scheme(_hotspot, 16, (1024, 1024), "symmetric"),
    "hotspot:stacked": Scheme(_hotspot, 8, (160, 64, 512), "symmetric"),
    "acoustic:ring": Scheme(_acoustic, 8, (160, 64, 512)),
    "gray_scott:react": Scheme(_gray_scott, 16, (1024, 1024), "wrap"),
    "maxwell:fdtd": Scheme(_maxwell, 8, (512, 1024)),
    "lattice_boltzmann:flow": Scheme(_lattice_boltzmann, 8, (600, 800), "wrap"),
    "life:evolve": Scheme(_life, 8, (1024, 16000), "wrap", summarise=_population),
}
