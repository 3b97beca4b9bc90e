"""What is timed: each kernel, on each input that suits it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from bench.arrays import Values
from bench.cases import Kernel
from bench.inputs import Random
from bench.sparse import setups
from bench.sparse.inputs import Input, Kind
from bench.sparse.setups import Setup

_NODES_IN_CACHE = 20_000


@dataclass(frozen=True)
class Case(Kernel):
    name: str
    target: str
    set_up: Callable[[Random, Any, int], Setup]
    kinds: tuple[Kind, ...]
    steps: int
    updated: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    tolerance: float = 1e-10

    def problems(self, inputs: Iterable[Input], regime: str) -> list["Problem"]:
        steps = 1 if regime == "one-step" else self.steps
        return [
            Problem(self, each, _NODES_IN_CACHE if regime == "cache" else each.large, steps)
            for each in inputs
            if each.kind in self.kinds
        ]


@dataclass(frozen=True)
class Problem:
    case: Case
    input: Input
    nodes: int
    steps: int

    @property
    def name(self) -> str:
        return f"{self.case.name} on {self.input.name}"

    @property
    def elements(self) -> int:
        return _sizes(self)[0]

    @property
    def points(self) -> int:
        return _sizes(self)[1] * self.steps

    @property
    def spaces(self) -> dict[str, Any]:
        return _set_up(self).spaces

    def make_arguments(self) -> Values:
        return _set_up(self).arguments


# All the set-ups together would not fit in memory, but the table needs only their sizes.
@lru_cache(maxsize=1)
def _set_up(problem: Problem) -> Setup:
    shape = problem.input.make(problem.nodes)
    return problem.case.set_up(np.random.default_rng(0), shape, problem.steps)


@cache
def _sizes(problem: Problem) -> tuple[int, int]:
    return _set_up(problem).elements, _set_up(problem).items


_MATRICES = (Kind.PLANE, Kind.SOLID, Kind.OTHER_GRAPH)
_CELLS = (Kind.TRIANGLES,)

# The cases whose ratios enter the geometric mean.
STEPPED = (
    Case("jacobi", "sparse:jacobi", setups.relaxation, _MATRICES, 16, ("x",)),
    Case("gauss_seidel", "sparse:gauss_seidel", setups.relaxation, _MATRICES, 4, ("x",)),
    Case("cg", "sparse:cg", setups.cg, _MATRICES, 16, (), ("x",), 1e-8),
    Case("euler_mesh", "euler_mesh:advance", setups.euler_mesh, _CELLS, 8, ("q",), ("rms",)),
    Case("moldyn", "moldyn:simulate", setups.moldyn, (Kind.SOLID,), 8, ("x", "v")),
    Case("columns", "columns:smooth", setups.columns, _CELLS, 8, ("t",), ("total",), 1e-4),
    Case("ocean", "ocean:solve", setups.ocean, (Kind.OCEAN,), 16, (), ("x",), 1e-8),
)

CASES = (
    Case("spmv", "sparse:spmv", setups.spmv, _MATRICES, 1, (), ("y",)),
    Case("forward", "sparse:forward", setups.forward, _MATRICES, 1, (), ("x",)),
    *STEPPED,
)
