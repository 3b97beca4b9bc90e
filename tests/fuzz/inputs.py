"""Awkward sizes, and the data that a program runs on."""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from .dice import Dice
from .program import (
    EXACT,
    GRAIN,
    LEVELS,
    POINT_COUNT,
    STEPS,
    Map,
    Parameter,
    Pattern,
    Program,
    Space,
)
from .topology import Array, Entries, Random, make_entries, make_map, make_mask

DTYPES = {
    "f32": "f4",
    "f64": "f8",
    "bool": "?",
    "u8": "u1",
    "i16": "i2",
    "u16": "u2",
    "i32": "i4",
    "i64": "i8",
}
ROW_LENGTHS = (1, 2, 3, 5, 8, 15, 16, 17, 23, 31, 32, 33, 47, 49, 63, 64, 65, 70, 127, 129, 200)
ROW_COUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 16, 17, 24, 33, 65)
SET_SIZES = (0, 1, 2, 3, 7, 8, 9, 16, 17, 31, 33, 64, 65, 100, 129, 200, 257, 300, 1000, 2049, 5000)
LEVEL_COUNTS = (1, 2, 3, 5, 8, 16, 17)
# An element of a set costs about as much as this many points of a grid.
POINTS_PER_ELEMENT = 4
STEP_COUNTS = {0: 0.5, 1: 2, 2: 3, 3: 4, 4: 2, 5: 1, 7: 2, 12: 0.5}
SPECIAL_FLOATS = (0.0, -0.0, math.inf, -math.inf, math.nan, 1e-40, 3e38)


@dataclass(frozen=True)
class Inputs:
    seed: int
    sizes: dict[str, int]
    is_exact: bool

    def generator(self, name: str) -> Random:
        """Each value has its own, so as not to depend on the others, which shrinking may drop."""
        return np.random.default_rng([self.seed, zlib.crc32(name.encode())])


def draw_inputs(dice: Dice, program: Program, most_points: int, is_exact: bool) -> Inputs:
    sizes = (_draw_mesh_sizes if program.sets else _draw_grid_sizes)(dice, program, most_points)
    return Inputs(dice.getrandbits(32), sizes | {STEPS: dice.weighted(STEP_COUNTS)}, is_exact)


def make_space(program: Program, space: Space, inputs: Inputs) -> Array | Entries:
    generator, sizes = inputs.generator(space.name), inputs.sizes
    if isinstance(space, Map):
        return make_map(generator, space, sizes[space.source], sizes[space.target])
    if isinstance(space, Pattern):
        shape = (sizes[space.rows], sizes[space.columns])
        points = make_entries(generator, shape)
        values = _floats(generator, (len(points),), inputs.is_exact)
        return Entries(shape, points, values)
    return make_mask(generator, tuple(extent.value(sizes) for extent in program.grid))


def make_value(program: Program, parameter: Parameter, inputs: Inputs) -> Array:
    if parameter.name == EXACT:
        return np.array(str(inputs.is_exact).lower())
    if parameter.name in inputs.sizes:
        return np.array(inputs.sizes[parameter.name])
    generator = inputs.generator(parameter.name)
    shape = _shape(program, parameter, inputs)
    if parameter.holds_points:
        grid = [extent.value(inputs.sizes) for extent in program.grid]
        return _distinct_points(generator, grid, shape[0])
    dtype = np.dtype(DTYPES[parameter.type])
    if dtype.kind == "f":
        return _floats(generator, shape, inputs.is_exact and bool(program.sets)).astype(dtype)
    if dtype.kind == "b":
        return np.asarray(generator.random(shape) < 0.5)
    limit = generator.choice([10, 300, 2**62])
    return generator.integers(-limit, limit, shape).astype(dtype)


def _shape(program: Program, parameter: Parameter, inputs: Inputs) -> tuple[int, ...]:
    sizes = dict(inputs.sizes)
    for space in program.spaces:
        if any(extent.size == space.name for extent in parameter.shape):
            made = make_space(program, space, inputs)
            sizes[space.name] = len(made.points) if isinstance(made, Entries) else made.sum()
    return tuple(extent.value(sizes) for extent in parameter.shape)


def _draw_mesh_sizes(dice: Dice, program: Program, most_points: int) -> dict[str, int]:
    choices = [size for size in SET_SIZES if size * POINTS_PER_ELEMENT <= most_points]
    sizes = {name: dice.choice(choices) for name in program.sets}
    for space in program.spaces:
        if isinstance(space, Map) and not space.has_gaps:
            sizes[space.target] = max(sizes[space.target], 1)
    return sizes | {LEVELS: dice.choice(LEVEL_COUNTS), POINT_COUNT: 0}


def _draw_grid_sizes(dice: Dice, program: Program, most_points: int) -> dict[str, int]:
    sizes = _draw_grid(dice, program)
    while math.prod(extent.value(sizes) for extent in program.grid) > most_points:
        sizes = _draw_grid(dice, program)
    shortest = min(extent.value(sizes) for extent in program.grid)
    row_length = program.grid[-1].value(sizes)
    sizes[POINT_COUNT] = min(dice.randint(0, 4), row_length) if shortest else 0
    return sizes


def _draw_grid(dice: Dice, program: Program) -> dict[str, int]:
    sizes = {}
    for extent in program.grid:
        choices = ROW_LENGTHS if extent is program.grid[-1] else ROW_COUNTS
        if extent.size:
            sizes[extent.size] = max(
                0 if dice.chance(0.04) else dice.choice(choices), program.least_extent
            )
    return sizes


def _floats(generator: Random, shape: tuple[int, ...], is_grainy: bool) -> Array:
    values = np.asarray(generator.uniform(-1, 1, shape))
    if shape and generator.random() < 0.1:
        special = generator.random(shape) < 0.02
        values[special] = generator.choice(SPECIAL_FLOATS, special.sum())
    if not is_grainy:
        return values
    # Adding zero takes the sign off a zero.
    grains = np.round(np.clip(values, -2, 2) * GRAIN) / GRAIN + 0.0
    return np.where(np.isinf(values), values, grains)


def _distinct_points(generator: Random, grid: list[int], count: int) -> Array:
    points = np.zeros((count, len(grid)), np.int32)
    if count:
        points[:] = generator.integers(0, grid, points.shape)
        points[:, -1] = generator.permutation(grid[-1])[:count]
    return points
