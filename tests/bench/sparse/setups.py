"""For each kernel, the spaces and the arguments that it gets on a graph or a mask."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.arrays import Array, Values
from bench.inputs import Random, scalars, uniform
from bench.sparse import spaces
from bench.sparse.graphs import Graph

_LEVELS = 32


@dataclass(frozen=True)
class Setup:
    spaces: dict[str, Any]
    # In the order of the parameters, with zeros for the outputs.
    arguments: Values
    elements: int
    # The entries, edges or points of one step.
    items: int


def _on_matrix(graph: Graph, arguments: Values) -> Setup:
    return Setup({"A": spaces.matrix(graph)}, arguments, graph.shape[0], graph.nnz)


def _vector(rng: Random, graph: Graph) -> Array:
    return uniform(rng, graph.shape[:1], "f8")


def spmv(rng: Random, graph: Graph, _steps: int) -> Setup:
    return _on_matrix(graph, {"x": _vector(rng, graph), "y": np.zeros(graph.shape[0])})


def forward(rng: Random, graph: Graph, _steps: int) -> Setup:
    return _on_matrix(graph, {"b": _vector(rng, graph), "x": np.zeros(graph.shape[0])})


def relaxation(rng: Random, graph: Graph, steps: int) -> Setup:
    vectors = {"x": _vector(rng, graph), "b": _vector(rng, graph)}
    return _on_matrix(graph, vectors | scalars("i8", steps=steps))


def cg(rng: Random, graph: Graph, steps: int) -> Setup:
    """It has no tolerance, so that all contenders take the same steps."""
    vectors = {"b": _vector(rng, graph), "x": np.zeros(graph.shape[0])}
    return _on_matrix(graph, vectors | scalars("f8", tolerance=0) | scalars("i8", limit=steps))


def euler_mesh(rng: Random, graph: Graph, steps: int) -> Setup:
    cells, sides = graph.shape[0], spaces.edges(graph)
    arguments = {
        "q": uniform(rng, (cells, 4), "f8", 0, 0.2) + np.array([1, 0, 0, 2.5]),
        "normal": uniform(rng, sides.shape, "f8", -1, 1),
        **scalars("f8", dt=1e-3),
        **scalars("i8", steps=steps),
        **scalars("f8", rms=0),
    }
    return Setup({"sides": sides}, arguments, cells, len(sides))


def moldyn(rng: Random, graph: Graph, steps: int) -> Setup:
    """About 70% of the pairs are within the cutoff."""
    atoms, pairs = graph.shape[0], spaces.edges(graph)
    arguments = {
        "x": uniform(rng, (atoms, 3), "f8"),
        "v": uniform(rng, (atoms, 3), "f8", -1, 1),
        **scalars("f8", dt=1e-3, cutoff=0.8),
        **scalars("i8", steps=steps),
    }
    return Setup({"pair": pairs}, arguments, atoms, len(pairs))


def columns(rng: Random, graph: Graph, steps: int) -> Setup:
    cells = graph.shape[0]
    arguments = {
        "t": uniform(rng, (cells, _LEVELS), "f4"),
        **scalars("i8", steps=steps),
        "total": np.zeros(cells, np.float32),
    }
    return Setup({"neighbours": spaces.neighbours(graph)}, arguments, cells, cells * _LEVELS)


def ocean(rng: Random, wet: Array, steps: int) -> Setup:
    points = int(wet.sum())
    arguments = {
        "centre": uniform(rng, (points,), "f8", 8.1, 9),
        "b": uniform(rng, (points,), "f8"),
        "x": np.zeros(points),
        **scalars("i8", steps=steps),
    }
    return Setup({"Ocean": wet}, arguments, points, points)
