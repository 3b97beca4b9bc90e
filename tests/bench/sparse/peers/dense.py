"""stnc itself, running the ocean on the whole grid under a mask."""

from collections.abc import Iterator
from dataclasses import replace

from bench import library
from bench.arrays import Values
from bench.sparse.cases import Problem
from bench.sparse.spaces import dense_ocean_arguments
from bench.timing import Variant


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    if problem.case.name != "ocean":
        return
    wet = problem.spaces["Ocean"]
    masked = replace(problem.case, target="masked_ocean:solve")
    variant = library.prepare_call(
        masked, {}, {"wet": wet, **dense_ocean_arguments(wet, arguments)}
    )
    yield replace(variant, results=lambda: {"x": variant.results()["x"][wet]})
