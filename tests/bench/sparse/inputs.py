"""The named inputs of the sparse cases. Large graphs are kept on disk."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from bench import toolchain
from bench.inputs import Random
from bench.sparse import graphs, spaces
from bench.sparse.graphs import Graph


class Kind(Enum):
    PLANE = auto()
    SOLID = auto()
    OTHER_GRAPH = auto()
    TRIANGLES = auto()
    OCEAN = auto()


@dataclass(frozen=True)
class Input:
    name: str
    kind: Kind
    # Gives a graph, or the ocean's mask, with about that many nodes.
    make: Callable[[int], Any]
    large: int


Generator = Callable[[Random, int], Graph]


def _kept(name: str, generate: Generator, count: int) -> Graph:
    stem = toolchain.cached(f"{name}-{count}", [Path(graphs.__file__), Path(__file__)])
    path, draft = stem.with_suffix(".npz"), stem.with_suffix(".part.npz")
    if not path.exists():
        sparse.save_npz(draft, generate(np.random.default_rng(0), count), compressed=False)
        draft.rename(path)
    return sparse.load_npz(path)


def _generated(name: str, kind: Kind, generate: Generator, large: int) -> Input:
    return Input(name, kind, partial(_kept, name, generate), large)


def _in_both_orders(name: str, kind: Kind, generate: Generator, large: int) -> list[Input]:
    random = _generated(
        f"{name}_random", kind, lambda rng, n: graphs.shuffled(rng, generate(rng, n)), large
    )
    rcm = _generated(f"{name}_rcm", kind, lambda _, n: graphs.after_rcm(random.make(n)), large)
    return [random, rcm]


INPUTS = {
    each.name: each
    for each in (
        *_in_both_orders("plane", Kind.PLANE, partial(graphs.mesh, 2), 1200**2),
        *_in_both_orders("solid", Kind.SOLID, partial(graphs.mesh, 3), 100**3),
        _generated("box27", Kind.OTHER_GRAPH, graphs.box27, 100**3),
        _generated("power_law", Kind.OTHER_GRAPH, graphs.power_law, 10**6),
        *_in_both_orders("triangles", Kind.TRIANGLES, graphs.triangles, 2 * 750**2),
        Input("globe", Kind.OCEAN, spaces.ocean, 1800 * 2400),
    )
}


def from_file(path: Path) -> Input:
    """The file's values are not used, since not every solver would work with them."""
    entries = sparse.coo_matrix(io.mmread(path))
    graph = graphs.from_edges(max(entries.shape), entries.row, entries.col)
    return Input(path.stem, Kind.OTHER_GRAPH, lambda _: graph, graph.shape[0])
