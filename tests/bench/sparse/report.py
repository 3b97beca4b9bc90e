"""The results of the sparse cases as Markdown."""

from collections.abc import Sequence

from bench.contest import STNC, Outcome
from bench.peers import TITLES
from bench.report import number, table
from bench.sparse.cases import Problem

_MEGA, _MILLI = 1e6, 1e-3
_LEGEND = (
    "Rates are in millions a second: of the matrix's entries, of edges for euler_mesh and moldyn, "
    "and of points for columns and ocean. The step and the set-up are stnc's. The set-up is the "
    "bind, and what the first call takes beyond a later one."
)


def _row(outcome: Outcome[Problem], peers: Sequence[str]) -> list[str]:
    problem, rates = outcome.problem, outcome.rates
    step_seconds = problem.points / problem.steps / rates[STNC]
    return [
        problem.case.name,
        problem.input.name,
        f"{problem.elements:,}",
        str(problem.steps),
        *(f"{rates[name] / _MEGA:.0f}" if name in rates else "-" for name in (STNC, *peers)),
        number(outcome.speedup(["c"])),
        number(outcome.speedup(peers)),
        number(step_seconds, _MILLI),
        f"{outcome.setup_seconds / _MILLI:.1f}",
        f"{outcome.setup_seconds / step_seconds:.1f}",
    ]


def rates_table(outcomes: Sequence[Outcome[Problem]], peers: Sequence[str]) -> str:
    header = ["Case", "Input", "Elements", "Steps", STNC, *(TITLES[peer] for peer in peers)]
    header += ["÷ plain C", "÷ best peer", "Step, ms", "Set-up, ms", "Set-up, steps"]
    return f"{table(header, (_row(outcome, peers) for outcome in outcomes))}\n\n{_LEGEND}"
