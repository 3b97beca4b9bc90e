"""The maps and sparse spaces that the kernels take."""

import math

import numpy as np
from scipy import fft, sparse

from bench.arrays import Array, Values
from bench.sparse.graphs import Graph, row_of_each_entry

Matrix = sparse.csr_matrix

_LAND = 0.3


def matrix(graph: Graph) -> Matrix:
    """Symmetric, with eigenvalues from 0.05 to 2.25, so that no solver magnifies rounding."""
    rng, rows = np.random.default_rng(0), row_of_each_entry(graph)
    count = graph.shape[0]
    scale = rng.uniform(0.7, 1, count) / np.sqrt(np.diff(graph.indptr))
    values = -scale[rows] * scale[graph.indices]
    values[rows == graph.indices] = rng.uniform(1.05, 1.25, count)
    return Matrix((values, graph.indices, graph.indptr), graph.shape)


def edges(graph: Graph) -> Array:
    """In the order of their lower ends."""
    rows = row_of_each_entry(graph)
    is_upper = rows < graph.indices
    return np.stack([rows[is_upper], graph.indices[is_upper]], 1)


def neighbours(graph: Graph) -> Array:
    """Three for each node, with -1 for those that it lacks."""
    rows = row_of_each_entry(graph)
    table = np.full((graph.shape[0], 3), -1, np.int32)
    table[np.arange(3) < np.diff(graph.indptr)[:, None] - 1] = graph.indices[rows != graph.indices]
    return table


def ocean(count: int) -> Array:
    """A mask of about that many points, wet or not, with continents, islands and ragged coasts."""
    side = math.isqrt(count // 12)
    shape = (3 * side, 4 * side)
    waves = np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1])) * side
    noise = np.random.default_rng(0).standard_normal(shape, np.float32)
    height = fft.irfft2(fft.rfft2(noise) / (1 + waves**2), shape)
    wet: Array = height < np.quantile(height, 1 - _LAND)
    return wet


def _spread(wet: Array, values: Array, on_land: float) -> Array:
    """The dense form of a field over the ocean."""
    dense = np.full(wet.shape, on_land, values.dtype)
    dense[wet] = values
    return dense


def dense_ocean_arguments(wet: Array, arguments: Values) -> Values:
    on_land = {"centre": 1, "b": 0, "x": 0}
    return arguments | {name: _spread(wet, arguments[name], on_land[name]) for name in on_land}


def ocean_matrix(wet: Array, centre: Array) -> Matrix:
    """ocean.stn's operator, assembled."""
    numbers = _spread(wet, np.arange(len(centre), dtype=np.int32), -1)
    padded = np.pad(np.pad(numbers, [(0, 0), (1, 1)], "wrap"), [(1, 1), (0, 0)], constant_values=-1)
    columns = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))[wet].reshape(-1, 9)
    values = np.full(columns.shape, -1.0)
    values[:, 4] = centre
    return _from_table(columns, values)


def smoothing_matrix(table: Array) -> Matrix:
    """One step of columns.stn, assembled."""
    columns = np.column_stack([np.arange(len(table), dtype=np.int32), table])
    values = np.full(columns.shape, 0.1, np.float32)
    values[:, 0] = 1 - 0.1 * (table >= 0).sum(1)
    return _from_table(columns, values)


def _from_table(columns: Array, values: Array) -> Matrix:
    is_present = columns >= 0
    starts = np.concatenate([[0], is_present.sum(1).cumsum()])
    shape = (len(columns),) * 2
    return Matrix((values[is_present], columns[is_present], starts), shape).sorted_indices()
