"""Runs stnc and its peers on one problem, and holds their results against stnc's."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from bench import library
from bench.arrays import Values, has_denormals, relative_error, shared_like
from bench.cases import Task
from bench.peers import PEERS, Peer
from bench.timing import LEAST_SECONDS, ProcessError, Variant, best_seconds, in_own_process, seconds

STNC = "stnc"

T = TypeVar("T", bound=Task, covariant=True)


@dataclass
class Outcome(Generic[T]):
    problem: T
    # Points a second, for each contender that can express the problem and got it right.
    rates: dict[str, float] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    # stnc's bind, and what its first call takes beyond a later one.
    setup_seconds: float = 0

    def speedup(self, peers: Iterable[str]) -> float | None:
        """stnc's rate over that of the best of these peers."""
        rates = [self.rates[peer] for peer in peers if peer in self.rates]
        return self.rates[STNC] / max(rates) if rates else None


def solve(variant: Variant) -> Values:
    variant.load()
    variant.run()
    return variant.results()


def disagreements(problem: Task, found: Values, expected: Values) -> list[str]:
    errors = {name: relative_error(found[name], expected[name]) for name in expected}
    return [
        f"'{name}' differs from stnc's by {error:.1e}"
        for name, error in errors.items()
        if not error <= problem.case.tolerance
    ]


@dataclass
class _Report:
    # A contender has none if it cannot express the problem.
    times: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    setup_seconds: float = 0


def _first_run(variant: Variant) -> float:
    variant.load()
    return seconds(variant.run)


def _run_stnc(problem: Task, arguments: Values, expected: Values) -> _Report:
    variant = library.prepare(problem, arguments)
    first = _first_run(variant)
    for name, result in variant.results().items():
        expected[name][...] = result
    faults = [f"'{name}' holds denormals" for name in expected if has_denormals(expected[name])]
    best = best_seconds(variant.run, variant.load)
    return _Report([best], faults, variant.bind_seconds + max(first - best, 0))


def _run_peer(peer: Peer, problem: Task, arguments: Values, expected: Values) -> _Report:
    times = []
    for variant in importlib.import_module(peer.module).prepare(problem, arguments):
        # The run that is checked is also the warm-up.
        first = _first_run(variant)
        if faults := disagreements(problem, variant.results(), expected):
            return _Report(faults=faults)
        is_enough = peer.starts_warm and first > LEAST_SECONDS
        times.append(first if is_enough else best_seconds(variant.run, variant.load))
    return _Report(times)


def _enter(outcome: Outcome[T], contender: str, run: Callable[[], _Report]) -> _Report:
    try:
        report = in_own_process(run)
    except ProcessError as error:
        report = _Report(faults=[str(error)])
    if report.times:
        outcome.rates[contender] = outcome.problem.points / min(report.times)
    outcome.faults += [f"{outcome.problem.name}, {contender}: {fault}" for fault in report.faults]
    return report


def hold(problem: T, peers: Sequence[str], known: Mapping[str, Peer] = PEERS) -> Outcome[T]:
    arguments = problem.make_arguments()
    expected = {name: shared_like(arguments[name]) for name in problem.case.results}
    outcome = Outcome(problem)
    own = _enter(outcome, STNC, partial(_run_stnc, problem, arguments, expected))
    outcome.setup_seconds = own.setup_seconds
    if STNC in outcome.rates:
        for peer in peers:
            _enter(outcome, peer, partial(_run_peer, known[peer], problem, arguments, expected))
    return outcome
