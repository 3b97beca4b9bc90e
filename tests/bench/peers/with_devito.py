"""Devito, with OpenMP and autotuned blocks.

Its zero halo serves as `constant(0)`. For the other rules, equations fill the halo.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import devito
import numpy as np
from devito import Eq

from bench import machine
from bench.arrays import Array, Values
from bench.cases import Problem
from bench.timing import Variant

# Devito has no type annotations.
Expr = Any
Function = Any

_LEAST_TUNING_STEPS = 8


class _Model:
    """A problem's fields, as Devito's functions on a grid of unit spacing."""

    def __init__(self, problem: Problem, arguments: Values) -> None:
        self.problem, self.arguments = problem, arguments
        extent = tuple(n - 1 for n in problem.shape)
        dtype = next(iter(arguments.values())).dtype.type
        self.grid = devito.Grid(problem.shape, extent, dtype=dtype)
        # For each result, its function and how many steps it lags the newest values.
        self.levels: dict[str, tuple[Function, int]] = {}
        self.records: dict[str, Function] = {}

    def scalar(self, name: str) -> float:
        return float(self.arguments[name])

    def constant(self, name: str, reach: int = 1) -> Function:
        function = devito.Function(name=name, grid=self.grid, space_order=reach)
        function.data[:] = self.arguments[name]
        return function

    def stepped(self, *names: str, reach: int = 1, **options: object) -> Function:
        """The names are those of the newest level and of any before it."""
        function = devito.TimeFunction(
            name=names[0], grid=self.grid, space_order=reach, time_order=len(names), **options
        )
        self.levels |= {name: (function, lag) for lag, name in enumerate(names)}
        return function

    def level(self, name: str, time: int, shape: tuple[int, ...]) -> Array:
        """A field's memory at that time. The last face of a staggered one lies in the halo."""
        function, lag = self.levels[name]
        levels = np.asarray(function.data_with_halo)
        first = function.space_order
        view: Array = levels[(time - lag) % len(levels)][
            tuple(slice(first, first + n) for n in shape)
        ]
        return view

    def load(self) -> None:
        for name, (function, lag) in self.levels.items():
            # A field that is no argument starts as zero.
            value = self.arguments.get(name, np.broadcast_to(0, self.problem.shape))
            # The first step does not write every point of its level.
            for time in (0,) if lag or function.time_order > 1 else (0, 1):
                self.level(name, time, value.shape)[...] = value

    def results(self) -> Values:
        fields = {
            name: self.level(name, self.problem.steps, self.arguments[name].shape)
            for name in self.levels.keys() & self.arguments.keys()
        }
        return fields | {name: np.asarray(record.data) for name, record in self.records.items()}


def _shifted(f: Function, *offsets: int) -> Expr:
    axes = zip(f.grid.dimensions, offsets, strict=True)
    return f.subs({axis: axis + offset * axis.spacing for axis, offset in axes})


def _pair(f: Function, axis: int) -> Expr:
    offsets = [int(other == axis) for other in range(f.grid.dim)]
    return _shifted(f, *offsets) + _shifted(f, *(-offset for offset in offsets))


def _around(f: Function) -> Expr:
    return sum(_pair(f, axis) for axis in range(f.grid.dim))


def _fill_halo(f: Function, periodic: bool) -> Iterator[Expr]:
    """Wraps or clamps the faces, which is all that a star of reach 1 reads."""
    time, axes = f.grid.stepping_dim, f.grid.dimensions
    for axis, n in zip(axes, f.grid.shape, strict=True):
        for ghost, shown in zip((-1, n), (n - 1, 0) if periodic else (0, n - 1), strict=True):
            to, source = ([index if a is axis else a for a in axes] for index in (ghost, shown))
            yield Eq(f[(time, *to)], f[(time, *source)])


def _heat2d(model: _Model) -> list[Expr]:
    u = model.stepped("u")
    return [Eq(u.forward, u + model.scalar("alpha") * (_around(u) - 4 * u))]


def _heat3d(model: _Model) -> list[Expr]:
    u = model.stepped("u")
    return [Eq(u.forward, 0.4 * u + 0.1 * _around(u))]


def _wave3d(model: _Model) -> list[Expr]:
    u = model.stepped("u", "previous", reach=8, save=devito.Buffer(2))
    return [Eq(u.forward, 2 * u - u.backward + model.constant("c") * u.laplace)]


def _points(model: _Model, name: str) -> Function:
    points = model.arguments[name]
    return devito.SparseTimeFunction(
        name=name,
        grid=model.grid,
        npoint=len(points),
        nt=model.problem.steps,
        coordinates=points.astype(np.float32),
    )


def _seismic(model: _Model) -> list[Expr]:
    u = model.stepped("u", "previous", save=devito.Buffer(2))
    c, damping = model.constant("c"), model.constant("damping")
    sources, receivers = _points(model, "sources"), _points(model, "receivers")
    sources.data[:] = model.arguments["wavelet"][:, None]
    model.records["traces"] = receivers
    damped = (2 * u - (1 - damping) * u.backward + c * (_around(u) - 4 * u)) / (1 + damping)
    return [
        Eq(u.forward, damped),
        sources.inject(u.forward, sources),
        receivers.interpolate(u.forward),
    ]


def _shoc(model: _Model) -> list[Expr]:
    u = model.stepped("u")
    corners = sum(_shifted(u, a, b) for a in (-1, 1) for b in (-1, 1))
    smoothed = 0.25 * u + 0.15 * _around(u) + 0.05 * corners
    return [Eq(u.forward, smoothed, subdomain=model.grid.interior)]


def _hotspot(model: _Model) -> list[Expr]:
    t, cz = model.stepped("temperature"), model.scalar("cz")
    model.levels = {"t": model.levels["temperature"]}
    rates = [model.scalar(name) for name in ("cz", "cy", "cx")[-model.grid.dim :]]
    conducted = sum(rate * _pair(t, axis) for axis, rate in enumerate(rates))
    heated = model.scalar("heating") * model.constant("power") + 80 * cz
    update = Eq(t.forward, (1 - cz - 2 * sum(rates)) * t + conducted + heated)
    return [*_fill_halo(t, periodic=False), update]


def _acoustic(model: _Model) -> list[Expr]:
    u = model.stepped("u", "previous", save=devito.Buffer(2))
    walls = 0
    # One short array for each axis says where its walls are.
    for axis, n in zip(model.grid.dimensions, model.grid.shape, strict=True):
        ends = devito.Function(name=f"ends_{axis}", dimensions=(axis,), shape=(n,))
        ends.data[0] = ends.data[-1] = 1
        walls += ends
    loss = 0.005 / math.sqrt(3) * devito.Min(walls, 1)
    return [Eq(u.forward, ((walls * u + _around(u)) / 3 - (1 - loss) * u.backward) / (1 + loss))]


def _gray_scott(model: _Model) -> list[Expr]:
    u, v = model.stepped("u"), model.stepped("v")
    feed, kill, rate = model.scalar("feed"), model.scalar("kill"), u * v * v
    return [
        *_fill_halo(u, periodic=True),
        *_fill_halo(v, periodic=True),
        Eq(u.forward, u + 0.16 * (_around(u) - 4 * u) - rate + feed * (1 - u)),
        Eq(v.forward, v + 0.08 * (_around(v) - 4 * v) + rate - (feed + kill) * v),
    ]


def _maxwell(model: _Model) -> list[Expr]:
    hz, ex, ey = (model.stepped(name, save=devito.Buffer(1)) for name in ("hz", "ex", "ey"))
    j, i = model.grid.dimensions
    later_j, later_i = (devito.SubDimension.middle(f"{a}_later", a, 1, 0) for a in (j, i))
    curl = _shifted(ex.forward, 1, 0) - ex.forward - _shifted(ey.forward, 0, 1) + ey.forward
    return [
        Eq(ex.forward, ex + 0.5 * (hz - _shifted(hz, -1, 0))).subs(j, later_j),
        Eq(ey.forward, ey - 0.5 * (hz - _shifted(hz, 0, -1))).subs(i, later_i),
        Eq(ey[model.grid.stepping_dim + 1, j, 0], devito.sin(0.1 * model.grid.time_dim)),
        Eq(hz.forward, hz + 0.7 * curl),
    ]


_EQUATIONS: dict[str, Callable[[_Model], list[Expr]]] = {
    "heat2d:diffuse": _heat2d,
    "heat3d:diffuse": _heat3d,
    "wave3d:propagate": _wave3d,
    "seismic:shoot": _seismic,
    "shoc:smooth": _shoc,
    "hotspot:flat": _hotspot,
    "hotspot:stacked": _hotspot,
    "acoustic:ring": _acoustic,
    "gray_scott:react": _gray_scott,
    "maxwell:fdtd": _maxwell,
}


def _tuned_arguments(operator: Any, model: _Model) -> list[Any]:
    steps = model.problem.steps
    # The tuner gives up on a short run. A record of the steps cannot be outrun, though.
    horizon = steps if model.records else max(steps, _LEAST_TUNING_STEPS)
    model.load()
    tuned = operator.arguments(
        time_m=0,
        time_M=horizon - 1,
        nthreads=machine.threads(),
        autotune=("aggressive", "destructive"),
    )
    tuned["time_M"] = steps - 1
    return [tuned[parameter.name] for parameter in operator.parameters]


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    if problem.case.target not in _EQUATIONS:
        return
    devito.configuration["log-level"] = "ERROR"
    devito.configuration["language"] = "openmp"
    model = _Model(problem, arguments)
    operator = devito.Operator(_EQUATIONS[problem.case.target](model), subs=model.grid.spacing_map)
    # `apply` would spend milliseconds on its arguments at every call.
    run = partial(operator.cfunction, *_tuned_arguments(operator, model))
    yield Variant(model.load, run, model.results)
