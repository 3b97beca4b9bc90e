"""Halide, scheduled by hand."""

from collections.abc import Iterator

from bench.arrays import Values
from bench.cases import Problem
from bench.peers.with_halide import fusion, passes, steps
from bench.timing import Variant


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    target = problem.case.target
    if target in steps.SCHEMES:
        yield fusion.prepare(steps.SCHEMES[target], problem, arguments)
    elif target in passes.PIPELINES:
        yield passes.PIPELINES[target](problem, arguments)
