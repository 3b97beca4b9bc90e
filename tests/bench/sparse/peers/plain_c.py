"""Hand-written OpenMP C, on plain CSR and on the maps as they come."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from bench import machine, toolchain
from bench.arrays import Values
from bench.sparse import spaces
from bench.sparse.cases import Problem
from bench.sparse.peers import calls
from bench.timing import Variant


def _function(problem: Problem, *flags: str) -> Callable[..., object]:
    source = calls.SOURCES / f"{problem.case.program}.c"
    return toolchain.load_c(source, *flags)[problem.case.kernel]


def _on_matrix(problem: Problem, arguments: Values) -> Iterator[Variant]:
    a = calls.Csr(problem.spaces["A"])
    yield calls.variant(_function(problem), problem, [a], arguments, calls.SOLVER_VECTORS)


def _on_edges(problem: Problem, arguments: Values) -> Iterator[Variant]:
    """One thread scatters, or each does into a copy of its own."""
    (ends,) = problem.spaces.values()
    for copies in sorted({1, machine.threads()}):
        leading = [problem.elements, len(ends), ends, copies]
        # Without errno, square roots vectorise.
        function = _function(problem, "-fno-math-errno")
        yield calls.variant(function, problem, leading, arguments, copies + 1)


def _columns(problem: Problem, arguments: Values) -> Iterator[Variant]:
    leading = [*arguments["t"].shape, problem.spaces["neighbours"]]
    for flags in toolchain.VECTOR_WIDTHS:
        yield calls.variant(_function(problem, *flags), problem, leading, arguments, 1)


def _ocean(problem: Problem, arguments: Values) -> Iterator[Variant]:
    """With an assembled matrix, or on the whole grid with a mask and ghost cells."""
    wet = problem.spaces["Ocean"]
    a = calls.Csr(spaces.ocean_matrix(wet, arguments["centre"]))
    yield calls.variant(_function(problem), problem, [a], arguments, calls.SOLVER_VECTORS)
    mask = np.pad(wet, 1)
    library = toolchain.load_c(calls.SOURCES / "ocean.c")
    dense = spaces.dense_ocean_arguments(mask, arguments)
    masked = calls.variant(
        library.solve_masked, problem, [*wet.shape, mask], dense, calls.SOLVER_VECTORS
    )
    yield replace(masked, results=lambda: {"x": masked.results()["x"][mask]})


_BY_PROGRAM = {
    "sparse": _on_matrix,
    "euler_mesh": _on_edges,
    "moldyn": _on_edges,
    "columns": _columns,
    "ocean": _ocean,
}


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    return _BY_PROGRAM[problem.case.program](problem, arguments)
