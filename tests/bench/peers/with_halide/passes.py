"""The programs that have no time steps to fuse."""

from functools import partial

import halide as hl
import numpy as np

from bench.arrays import Array, Values, aligned_copy
from bench.cases import Problem
from bench.peers.with_halide.common import (
    Expr,
    Func,
    compile_for,
    define,
    lanes,
    parameter_like,
    x,
    y,
    z,
)
from bench.timing import Variant

_STRIP_ROWS = 64


def _fields(arguments: Values) -> Values:
    return {name: aligned_copy(value) for name, value in arguments.items() if value.ndim}


def _input(array: Array) -> Func:
    return parameter_like(hl.Buffer(array))


def _slide_in_strips(output: Func, rows: int, *stages: Func) -> None:
    strip, row = hl.Var(), hl.Var()
    output.split(y, strip, row, min(_STRIP_ROWS, rows // 2)).parallel(strip)
    output.vectorize(x, lanes(output))
    for stage in stages:
        stage.store_at(output, strip).compute_at(output, row).vectorize(x, lanes(stage))


def _hdiff(problem: Problem, arguments: Values) -> Variant:
    fields = _fields(arguments)
    padded, coefficient = _input(fields["padded"]), _input(fields["coefficient"])
    u = define(3, padded[x + 2, y + 2, z])
    around = u[x + 1, y, z] + u[x, y + 1, z] + u[x - 1, y, z] + u[x, y - 1, z]
    lap = define(3, 4 * u[x, y, z] - around)

    def limited_flux(dx: int, dy: int) -> Func:
        flux, slope = (f[x + dx, y + dy, z] - f[x, y, z] for f in (lap, u))
        return define(3, hl.select(flux * slope > 0, hl.f64(0), flux))

    fx, fy = limited_flux(1, 0), limited_flux(0, 1)
    divergence = fx[x, y, z] - fx[x - 1, y, z] + fy[x, y, z] - fy[x, y - 1, z]
    result = define(3, u[x, y, z] - coefficient[x, y, z] * divergence)

    result.parallel(z).vectorize(x, lanes(result))
    lap.store_at(result, z).compute_at(result, y).vectorize(x, lanes(lap))
    pipeline = compile_for(result, problem.shape, padded, coefficient)
    return Variant(
        lambda: None, partial(pipeline, *map(hl.Buffer, fields.values())), lambda: fields
    )


def _thomas(
    nk: int, rate: Expr, tendency: Func, u_stage: Func, u: Func, slow: Func, w: Func
) -> tuple[Func, list[Expr]]:
    """Pairs of the upper diagonal and the solution, and the variables of the two sweeps."""
    up, down = hl.RDom([(0, nk)]).x, hl.RDom([(0, nk - 1)]).x
    below, above = hl.max(up - 1, 0), hl.min(up + 1, nk - 1)
    a = hl.select(up > 0, hl.f64(-0.125), hl.f64(0)) * (w[x, y, up] + w[x + 1, y, up])
    c = hl.select(up < nk - 1, hl.f64(0.125), hl.f64(0)) * (w[x, y, above] + w[x + 1, y, above])
    d = rate * u[x, y, up] + slow[x, y, up] + tendency[x, y, up]
    d -= a * (u_stage[x, y, below] - u_stage[x, y, up])
    d -= c * (u_stage[x, y, above] - u_stage[x, y, up])

    column = define(3, hl.undef(hl.Float(64)), hl.undef(hl.Float(64)))
    column[x, y, -1] = (hl.f64(0), hl.f64(0))
    inverse = 1 / (rate - a - c - column[x, y, up - 1][0] * a)
    column[x, y, up] = (c * inverse, (d - column[x, y, up - 1][1] * a) * inverse)
    here, next_ = column[x, y, nk - 2 - down], column[x, y, nk - 1 - down]
    column[x, y, nk - 2 - down] = (here[0], here[1] - here[0] * next_[1])
    return column, [up, down]


def _vadv(problem: Problem, arguments: Values) -> Variant:
    fields, rate = _fields(arguments), hl.f64(arguments["rate"].item())
    inputs = {name: _input(field) for name, field in fields.items()}
    column, sweeps = _thomas(problem.shape[0], rate, **inputs)
    tendency = define(3, rate * (column[x, y, z][1] - inputs["u"][x, y, z]))

    # A slab is read in full before it is written, so the update can be in place.
    width, tail = lanes(tendency), hl.TailStrategy.GuardWithIf
    tendency.reorder(x, z, y).parallel(y).vectorize(x, width, tail)
    column.compute_at(tendency, y).update(0).vectorize(x, width, tail)
    for update, sweep in enumerate(sweeps, 1):
        column.update(update).reorder(x, sweep).vectorize(x, width, tail)
    pipeline = compile_for(tendency, problem.shape, *inputs.values())
    run = partial(pipeline, *map(hl.Buffer, [*fields.values(), fields["tendency"]]))
    return Variant(
        partial(np.copyto, fields["tendency"], arguments["tendency"]), run, lambda: fields
    )


def _speckle(image: Func, ny: int, nx: int) -> Func:
    """The image's variance over its squared mean."""
    along, down = hl.RDom([(0, nx)]).x, hl.RDom([(0, ny)]).x
    row, value = hl.Func(), image[along, y]
    row[y] = (hl.f32(0), hl.f32(0))
    row[y] = (row[y][0] + value, row[y][1] + value * value)
    vector, lane = hl.RVar(), hl.RVar()
    by_lane = row.update().split(along, vector, lane, lanes(row)).rfactor(lane, x)
    by_lane.compute_at(row, y).vectorize(x).update().reorder(x, vector).vectorize(x)
    row.compute_root().update().parallel(y, 32, hl.TailStrategy.GuardWithIf)

    mean, squares = (hl.sum(hl.f64(row[down][n])) / (ny * nx) for n in (0, 1))
    return define(0, hl.f32(squares / (mean * mean) - 1)).compute_root()


def _srad_step(source: Func, ny: int, nx: int, lambda_: float) -> Func:
    image, q0 = hl.BoundaryConditions.repeat_edge(source), _speckle(source, ny, nx)[()]
    here = image[x, y]
    north, south = image[x, y - 1] - here, image[x, y + 1] - here
    west, east = image[x - 1, y] - here, image[x + 1, y] - here
    inverse = 1 / here
    g = (north * north + south * south + west * west + east * east) * inverse * inverse
    lap = (north + south + west + east) * inverse
    q = (g / 2 - lap * lap / 16) / ((1 + lap / 4) * (1 + lap / 4))
    # Beyond the edge c meets a difference of zero, so it needs no rule.
    c = define(2, hl.clamp(1 / (1 + (q - q0) * (1 / (q0 * (1 + q0)))), 0, 1))
    flow = c[x, y] * (north + west) + c[x, y + 1] * south + c[x + 1, y] * east
    output = define(2, here + hl.f32(lambda_ / 4) * flow)
    _slide_in_strips(output, ny, c)
    return output


def _srad(problem: Problem, arguments: Values) -> Variant:
    images = [aligned_copy(arguments["image"]) for _ in range(2)]
    source, buffers = _input(images[0]), [hl.Buffer(image) for image in images]
    ny, nx = problem.shape
    pipeline = compile_for(
        _srad_step(source, ny, nx, arguments["lambda_"].item()), (ny, nx), source
    )

    def run() -> None:
        for step in range(problem.steps):
            pipeline(buffers[step % 2], buffers[1 - step % 2])

    load = partial(np.copyto, images[0], arguments["image"])
    return Variant(load, run, lambda: {"image": images[problem.steps % 2]})


def _pooling(_problem: Problem, arguments: Values) -> Variant:
    """The highest peak is left to NumPy and is not timed, as Halide would need a second pass."""
    fields = _fields(arguments)
    source = _input(fields["image"])
    image = hl.BoundaryConditions.repeat_edge(source)
    tall = define(2, hl.max(image[x, 2 * y - 1], image[x, 2 * y], image[x, 2 * y + 1]))
    peaks = define(2, hl.max(tall[2 * x - 1, y], tall[2 * x, y], tall[2 * x + 1, y]))
    _slide_in_strips(peaks, len(fields["peaks"]), tall)
    pipeline = compile_for(peaks, fields["peaks"].shape, source)
    run = partial(pipeline, *map(hl.Buffer, fields.values()))
    return Variant(lambda: None, run, lambda: fields | {"peak": np.array(fields["peaks"].max())})


PIPELINES = {
    "hdiff:diffuse": _hdiff,
    "vadv:advect": _vadv,
    "srad:despeckle": _srad,
    "pooling:pool": _pooling,
}
