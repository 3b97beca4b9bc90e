"""Random maps, sparse patterns and masks, in the shapes that trouble an inspector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .program import Map

Array = NDArray[Any]
Random = np.random.Generator

# Loops over neighbours nest, so the longest rows set the cost of a run.
MOST_RAYS = 300


@dataclass(frozen=True)
class Entries:
    shape: tuple[int, int]
    points: Array  # distinct, in no order
    values: Array

    def matrix_market(self) -> str:
        entries = zip((self.points + 1).tolist(), self.values.tolist(), strict=True)
        return (
            "%%MatrixMarket matrix coordinate real general\n"
            f"{self.shape[0]} {self.shape[1]} {len(self.points)}\n"
        ) + "".join(f"{i} {j} {value!r}\n" for (i, j), value in entries)


# A linker gives each row of a table as many neighbours, out of `count`, as the table has columns.
# `home` holds the neighbour that lies as far along its set as the row does.
Linker = Callable[[Random, Array, int], Array]


def _anywhere(generator: Random, home: Array, count: int) -> Array:
    return generator.integers(0, count, home.shape)


def _nearby(generator: Random, home: Array, count: int) -> Array:
    reach = generator.choice([1, 3, 20])
    return np.clip(home + generator.integers(-reach, reach + 1, home.shape), 0, count - 1)


def _consecutive(generator: Random, home: Array, count: int) -> Array:
    """Runs of columns, as in the matrix of a stencil."""
    places = np.arange(home.shape[1])
    gap = generator.choice([0, 4, 13])
    return (home + places + places // 3 * gap - generator.integers(0, len(places) + 1)) % count


def _disconnected(generator: Random, home: Array, count: int) -> Array:
    part = generator.choice([2, 5, max(count // 2, 1)])
    return np.minimum(home // part * part + generator.integers(0, part, home.shape), count - 1)


def _star(generator: Random, home: Array, count: int) -> Array:
    table = _nearby(generator, home, count)
    table[generator.permutation(len(table))[:MOST_RAYS], 0] = generator.integers(count)
    return table


LINKERS: tuple[Linker, ...] = (_anywhere, _nearby, _consecutive, _disconnected, _star)


def make_map(generator: Random, space: Map, rows: int, count: int) -> Array:
    if space.is_permutation:
        columns = [generator.permutation(rows) for _ in range(space.arity)]
        table = np.stack([np.sort(c) if generator.random() < 0.2 else c for c in columns], 1)
    elif count == 0:
        table = np.full((rows, space.arity), -1)
    else:
        table = _link(generator, rows, space.arity, count)
        if generator.random() < 0.3:
            table = generator.permutation(count)[table]
        if generator.random() < 0.3:
            table = generator.permutation(table)
    if space.has_gaps:
        table[_gaps(generator, table)] = -1
    return table.astype(np.int32)


def make_entries(generator: Random, shape: tuple[int, int]) -> Array:
    """The row and the column of each."""
    if 0 in shape:
        return np.zeros((0, 2), np.int64)
    is_transposed = generator.random() < 0.5
    rows, count = shape[::-1] if is_transposed else shape
    table = _link(generator, rows, generator.choice([1, 2, 3, 5, 9, 12]), count)
    present = ~_gaps(generator, table)
    points = np.stack([np.nonzero(present)[0], table[present]], 1)
    if rows == count:
        points = _as_square(generator, points, rows)
    return generator.permutation(np.unique(points[:, ::-1] if is_transposed else points, axis=0))


def make_mask(generator: Random, shape: tuple[int, ...]) -> Array:
    """Specks or stretches, from none to all."""
    stretch = generator.choice([1, 1, 3, 8, 21])
    draws = generator.random(np.prod(shape) // stretch + 1).repeat(stretch)[: np.prod(shape)]
    return draws.reshape(shape) < generator.choice([0, 0.1, 0.5, 0.7, 0.7, 0.95, 1])


def _link(generator: Random, rows: int, width: int, count: int) -> Array:
    home = np.repeat(np.arange(rows)[:, None] * count // max(rows, 1), width, 1)
    return LINKERS[generator.integers(len(LINKERS))](generator, home, count)


def _gaps(generator: Random, table: Array) -> Array:
    """Single entries and whole rows."""
    single, whole = generator.choice([0, 0, 0.1, 0.5], 2)
    gaps: Array = generator.random(table.shape) < single
    gaps[generator.random(len(table)) < whole] = True
    return gaps | (generator.random() < 0.02)


def _as_square(generator: Random, points: Array, count: int) -> Array:
    """Perhaps symmetric, with a full diagonal, or renumbered."""
    if generator.random() < 0.5:
        points = np.concatenate([points, points[:, ::-1]])
    if generator.random() < 0.6:
        points = np.concatenate([points, np.repeat(np.arange(count)[:, None], 2, 1)])
    return generator.permutation(count)[points] if generator.random() < 0.3 else points
