"""Seeded graphs, each of about as many nodes as are asked for.

A graph is a symmetric pattern with a full diagonal and sorted columns.
"""

import itertools
import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from bench.arrays import Array
from bench.inputs import Random

Graph = sparse.csr_matrix

_HOLES = 0.05
_POWER_LAW_DEGREE = 8


def from_edges(count: int, first: Array, second: Array) -> Graph:
    nodes = np.arange(count, dtype=np.int32)
    ends = np.concatenate([first, second, nodes]), np.concatenate([second, first, nodes])
    return Graph((np.ones(len(ends[0]), bool), ends), (count, count))


def mesh(rank: int, rng: Random, count: int) -> Graph:
    """A lattice in which each square, and each cube, is cut by a diagonal that is drawn at random.

    In two dimensions that is a triangulation. In three, a node has 14 neighbours on average, as
    among tetrahedra.
    """
    nodes = _lattice(rank, count)
    strides = np.array(nodes.strides, np.int32) // nodes.itemsize
    first, second = [], []
    for spanned in list(itertools.product((0, 1), repeat=rank))[1:]:
        origins = nodes[tuple(slice(-step or None) for step in spanned)].ravel()
        corners = np.array(list(itertools.product(*(range(1 + s) for s in spanned)))) @ strides
        start = rng.choice(corners.astype(np.int32), len(origins))
        first.append(origins + start)
        second.append(origins + int(corners[-1]) - start)
    return from_edges(nodes.size, np.concatenate(first), np.concatenate(second))


def triangles(rng: Random, count: int) -> Graph:
    """The cells of a triangulation with holes. Each has at most three neighbours."""
    north = 2 * _lattice(2, count // 2)
    south = north + 1
    is_rising = rng.random(north.shape) < 0.5
    west, east = np.where(is_rising, north, south), np.where(is_rising, south, north)
    first = np.concatenate([north.ravel(), south[:-1].ravel(), east[:, :-1].ravel()])
    second = np.concatenate([south.ravel(), north[1:].ravel(), west[:, 1:].ravel()])
    kept = np.flatnonzero(rng.random(2 * north.size) >= _HOLES)
    return _renumbered(from_edges(2 * north.size, first, second), kept)


def box27(_rng: Random, count: int) -> Graph:
    side = len(_lattice(3, count))
    line = from_edges(side, np.arange(side - 1), np.arange(1, side))
    return Graph(sparse.kron(sparse.kron(line, line, "csr"), line, "csr")).sorted_indices()


def power_law(rng: Random, count: int) -> Graph:
    """Chung and Lu's model, in which the share of nodes of degree d falls as d ** -2.5."""
    ranks = count * rng.random((2, count * _POWER_LAW_DEGREE // 2)) ** 3
    return from_edges(count, *rng.permutation(count)[ranks.astype(np.int32)])


def shuffled(rng: Random, graph: Graph) -> Graph:
    return _renumbered(graph, rng.permutation(graph.shape[0]))


def after_rcm(graph: Graph) -> Graph:
    return _renumbered(graph, reverse_cuthill_mckee(graph, symmetric_mode=True))


def row_of_each_entry(graph: Graph) -> Array:
    return np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))


def _lattice(rank: int, count: int) -> Array:
    side = math.ceil(count ** (1 / rank) - 1e-6)
    return np.arange(side**rank, dtype=np.int32).reshape((side,) * rank)


def _renumbered(graph: Graph, order: Array) -> Graph:
    return graph[order][:, order].sorted_indices()
