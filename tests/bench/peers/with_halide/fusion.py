"""Fuses several time steps into one Halide pipeline.

Tiles overlap. Inside one, each step slides along the slowest axis through folded storage.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import halide as hl
import numpy as np

from bench import machine
from bench.arrays import Array, Shape, Values
from bench.cases import Problem
from bench.peers.with_halide import common
from bench.peers.with_halide.common import AXES, Expr, Func
from bench.peers.with_halide.padded import Padded, Rule
from bench.timing import Variant


@dataclass(frozen=True)
class Field:
    func: Func
    component: int = 0

    def __call__(self, *offsets: int) -> Expr:
        """The value at these offsets, given in the program's order of axes."""
        rank = self.func.dimensions()
        shifts = reversed(offsets or (0,) * rank)
        point = tuple(axis + shift for axis, shift in zip(AXES, shifts, strict=False))
        value = self.func[point]
        return value[self.component] if self.func.outputs() > 1 else hl.Expr(value)


class Grid:
    """Collects the stages of the steps."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.indices = AXES[: len(shape)][::-1]
        self.stages: list[Func] = []
        self.time: Expr = None

    def stage(self, *values: Expr) -> list[Field]:
        self.stages.append(common.define(len(self.shape), *values))
        return [Field(self.stages[-1], component) for component in range(len(values))]

    def inside(self, value: Expr, otherwise: Expr = 0, margin: int = 0) -> Expr:
        """The value at points that are at least so far from the edge."""
        chosen = hl.likely(value)
        for index, extent in zip(self.indices, self.shape, strict=True):
            chosen = hl.select((index >= margin) & (index < extent - margin), chosen, otherwise)
        return chosen


@dataclass(frozen=True)
class Scheme:
    # Takes the grid, the stepped fields and, by name, the other arguments. Returns the new fields.
    step: Callable[..., Sequence[Field]]
    depth: int
    tile: Shape
    # Extends the inputs. A step must carry the extension on, or mask it with `Grid.inside`.
    rule: Rule = "constant"
    reach: int = 1
    # Computes the results that follow from the final fields.
    summarise: Callable[[Values], Values] = lambda fields: {}


def _fitted(tile: Shape, shape: Shape) -> Shape:
    """Shrinks a tile until tiles divide the grid evenly, and the threads share them evenly."""
    counts = [math.ceil(extent / size) for extent, size in zip(shape, tile, strict=True)]
    while math.prod(counts) % machine.threads() and counts[0] < shape[0]:
        counts[0] += 1
    return tuple(math.ceil(extent / count) for extent, count in zip(shape, counts, strict=True))


def _schedule(output: Func, stages: Sequence[Func], scheme: Scheme, shape: Shape) -> None:
    axes, lanes = list(AXES[: len(shape)]), common.lanes(output)
    width, *others = reversed(_fitted(scheme.tile, shape))
    sizes = [min(math.ceil(width / lanes) * lanes, shape[-1]), *others]
    outer, inner = ([hl.Var() for _ in axes] for _ in range(2))
    output.tile(axes, outer, inner, sizes).vectorize(inner[0], lanes)
    for axis in outer:
        output.parallel(axis).partition(axis, hl.Partition.Never)
    for stage in stages:
        stage.store_at(output, outer[0]).compute_at(output, inner[-1])
        stage.fold_storage(axes[-1], 4 * scheme.reach)
        stage.align_storage(axes[0], lanes).vectorize(axes[0], lanes, hl.TailStrategy.RoundUp)


def _compile(
    scheme: Scheme, shape: Shape, depth: int, stepped: Sequence[Padded], others: dict[str, Any]
) -> Callable[..., None]:
    """Gives a function of the time, the stepped fields, the constant fields and the new fields."""
    grid, start = Grid(shape), hl.Param(hl.Int(32))
    parameters = []

    def read(field: Padded) -> Field:
        parameters.append(common.parameter_like(field.buffer()))
        return Field(common.define(len(shape), parameters[-1][AXES[: len(shape)]]))

    fields: Sequence[Field] = [read(field) for field in stepped]
    named = {name: read(v) if isinstance(v, Padded) else v for name, v in others.items()}
    for step in range(depth):
        grid.time = start + step
        fields = scheme.step(grid, *fields, **named)

    # The last stage is inlined into the output.
    output = common.define(len(shape), *(field() for field in fields))
    _schedule(output, grid.stages[:-1], scheme, shape)
    return common.compile_for(output, shape, start, *parameters)


class _Stepper:
    """Two copies of the stepped fields, and the pipeline that runs from one to the other."""

    def __init__(self, scheme: Scheme, problem: Problem, arguments: Values) -> None:
        self.scheme, self.problem, self.arguments = scheme, problem, arguments
        self.depth = math.gcd(scheme.depth, problem.steps)
        self.old, self.new = ([self._pad(plane) for plane in self._planes()] for _ in range(2))
        # The only integer scalar that a kernel reads is its count of steps.
        others = {
            name: self._pad(value) if value.ndim else value.item()
            for name, value in arguments.items()
            if name not in problem.case.results and value.dtype != np.int64
        }
        self.constants = [value for value in others.values() if isinstance(value, Padded)]
        self.pipeline = _compile(scheme, problem.shape, self.depth, self.old, others)
        self.forth, self.back = self._buffers(self.old, self.new), self._buffers(self.new, self.old)

    def _pad(self, field: Array) -> Padded:
        numbers = field.view(np.uint8) if field.dtype == bool else field
        return Padded(numbers, self.depth * self.scheme.reach, self.scheme.rule)

    def _planes_of(self, name: str) -> list[Array]:
        """A field, with any component axis taken apart."""
        field = self.arguments[name]
        return list(field) if field.ndim > len(self.problem.shape) else [field]

    def _planes(self) -> list[Array]:
        return [plane for name in self.problem.case.updated for plane in self._planes_of(name)]

    def _buffers(self, old: list[Padded], new: list[Padded]) -> list[Any]:
        # The last faces of a staggered field never change.
        written = [hl.Buffer(field.corner(self.problem.shape)) for field in new]
        return [field.buffer() for field in old + self.constants] + written

    def load(self) -> None:
        for field, plane in zip(self.old, self._planes(), strict=True):
            field.interior[...] = plane

    def run(self) -> None:
        for time in range(0, self.problem.steps, self.depth):
            for field in self.old:
                field.fill_ghosts()
            self.pipeline(time, *self.forth)
            self.old, self.new, self.forth, self.back = self.new, self.old, self.back, self.forth

    def results(self) -> Values:
        planes, fields = iter(self.old), {}
        for name in self.problem.case.updated:
            parts = [next(planes).interior for _ in self._planes_of(name)]
            fields[name] = parts[0] if len(parts) == 1 else np.stack(parts)
        return fields | self.scheme.summarise(fields)


def prepare(scheme: Scheme, problem: Problem, arguments: Values) -> Variant:
    stepper = _Stepper(scheme, problem, arguments)
    return Variant(stepper.load, stepper.run, stepper.results)
