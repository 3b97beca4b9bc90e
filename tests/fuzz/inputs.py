"""Awkward sizes, and the data that a program runs on."""

import math
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dice import Dice
from .program import POINT_COUNT, STEPS, Parameter, Program

Array = NDArray[Any]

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
STEP_COUNTS = {0: 0.5, 1: 2, 2: 3, 3: 4, 4: 2, 5: 1, 7: 2, 12: 0.5}
SPECIAL_FLOATS = (0.0, -0.0, math.inf, -math.inf, math.nan, 1e-40, 3e38)


@dataclass(frozen=True)
class Inputs:
    seed: int
    sizes: dict[str, int]


def draw_inputs(dice: Dice, program: Program, most_points: int) -> Inputs:
    sizes = _draw_grid(dice, program)
    while math.prod(extent.value(sizes) for extent in program.grid) > most_points:
        sizes = _draw_grid(dice, program)
    shortest = min(extent.value(sizes) for extent in program.grid)
    row_length = program.grid[-1].value(sizes)
    sizes[POINT_COUNT] = min(dice.randint(0, 4), row_length) if shortest else 0
    sizes[STEPS] = dice.weighted(STEP_COUNTS)
    return Inputs(dice.getrandbits(32), sizes)


def make_value(program: Program, parameter: Parameter, inputs: Inputs) -> Array:
    """It does not depend on the other parameters, which shrinking may drop."""
    if parameter.name in inputs.sizes:
        return np.array(inputs.sizes[parameter.name])
    generator = np.random.default_rng([inputs.seed, zlib.crc32(parameter.name.encode())])
    shape = tuple(extent.value(inputs.sizes) for extent in parameter.shape)
    if parameter.holds_points:
        grid = [extent.value(inputs.sizes) for extent in program.grid]
        return _distinct_points(generator, grid, shape[0])
    dtype = np.dtype(DTYPES[parameter.type])
    if dtype.kind == "f":
        return _floats(generator, shape).astype(dtype)
    if dtype.kind == "b":
        return np.asarray(generator.random(shape) < 0.5)
    limit = generator.choice([10, 300, 2**62])
    return generator.integers(-limit, limit, shape).astype(dtype)


def _draw_grid(dice: Dice, program: Program) -> dict[str, int]:
    sizes = {}
    for extent in program.grid:
        choices = ROW_LENGTHS if extent is program.grid[-1] else ROW_COUNTS
        if extent.size:
            sizes[extent.size] = max(
                0 if dice.chance(0.04) else dice.choice(choices), program.least_extent
            )
    return sizes


def _floats(generator: np.random.Generator, shape: tuple[int, ...]) -> Array:
    values = np.asarray(generator.uniform(-1, 1, shape))
    if shape and generator.random() < 0.1:
        special = generator.random(shape) < 0.02
        values[special] = generator.choice(SPECIAL_FLOATS, special.sum())
    return values


def _distinct_points(generator: np.random.Generator, grid: list[int], count: int) -> Array:
    points = np.zeros((count, len(grid)), np.int32)
    if count:
        points[:] = generator.integers(0, grid, points.shape)
        points[:, -1] = generator.permutation(grid[-1])[:count]
    return points
