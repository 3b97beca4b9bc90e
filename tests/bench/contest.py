"""Runs stnc and its peers on one problem, and holds their results against stnc's."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from bench import library
from bench.arrays import Values, has_denormals, relative_error, shared_like
from bench.cases import Problem
from bench.peers import PEERS
from bench.timing import ProcessError, Variant, best_seconds, in_own_process

STNC = "stnc"


@dataclass
class Outcome:
    problem: Problem
    # Points a second, for each contender that can express the problem and got it right.
    rates: dict[str, float] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def speedup(self, peers: Iterable[str]) -> float | None:
        """stnc's rate over that of the best of these peers."""
        rates = [self.rates[peer] for peer in peers if peer in self.rates]
        return self.rates[STNC] / max(rates) if rates else None


def solve(variant: Variant) -> Values:
    variant.load()
    variant.run()
    return variant.results()


def disagreements(problem: Problem, found: Values, expected: Values) -> list[str]:
    errors = {name: relative_error(found[name], expected[name]) for name in expected}
    return [
        f"'{name}' differs from stnc's by {error:.1e}"
        for name, error in errors.items()
        if not error <= problem.case.tolerance
    ]


# A contender's times, of which it has none if it cannot express the problem, and its faults.
_Report = tuple[list[float], list[str]]


def _run_stnc(problem: Problem, arguments: Values, expected: Values) -> _Report:
    variant = library.prepare(problem, arguments)
    for name, result in solve(variant).items():
        expected[name][...] = result
    faults = [f"'{name}' holds denormals" for name in expected if has_denormals(expected[name])]
    return [best_seconds(variant.run, variant.load)], faults


def _run_peer(peer: str, problem: Problem, arguments: Values, expected: Values) -> _Report:
    times = []
    for variant in importlib.import_module(PEERS[peer].module).prepare(problem, arguments):
        # The run that is checked is also the warm-up.
        if faults := disagreements(problem, solve(variant), expected):
            return [], faults
        times.append(best_seconds(variant.run, variant.load))
    return times, []


def _enter(outcome: Outcome, contender: str, run: Callable[[], _Report]) -> None:
    try:
        times, faults = in_own_process(run)
    except ProcessError as error:
        times, faults = [], [str(error)]
    if times:
        outcome.rates[contender] = outcome.problem.points / min(times)
    outcome.faults += [f"{outcome.problem.case.name}, {contender}: {fault}" for fault in faults]


def hold(problem: Problem, peers: Sequence[str]) -> Outcome:
    arguments = problem.make_arguments()
    expected = {name: shared_like(arguments[name]) for name in problem.case.results}
    outcome = Outcome(problem)
    _enter(outcome, STNC, partial(_run_stnc, problem, arguments, expected))
    if STNC in outcome.rates:
        for peer in peers:
            _enter(outcome, peer, partial(_run_peer, peer, problem, arguments, expected))
    return outcome
