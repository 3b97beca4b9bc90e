"""The results as Markdown."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bench.cases import STEPPED, Kernel, Problem, Task
from bench.contest import STNC, Outcome
from bench.machine import Limits
from bench.peers import PEERS

GIGA = 1e9


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is set left, and the others right."""
    body = list(rows)
    widths = [max(4, *map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *body]))


def limits_line(limits: Limits) -> str:
    return (
        f"Copy: {limits.bytes_per_second / GIGA:.1f} GB/s, read and written together. "
        f"Multiply-add: {limits.f32_operations_per_second / GIGA:.0f} GFLOP/s in f32."
    )


def number(value: float | None, unit: float = 1) -> str:
    return "-" if value is None else f"{value / unit:.2f}"


def _row(outcome: Outcome[Problem], peers: Sequence[str], limits: Limits) -> list[str]:
    problem = outcome.problem
    bound = limits.bytes_per_second / problem.case.bytes_per_point
    return [
        problem.case.name,
        " x ".join(map(str, problem.shape)),
        str(problem.steps),
        *(number(outcome.rates.get(contender), GIGA) for contender in (STNC, *peers)),
        number(outcome.speedup(["c"])),
        number(outcome.speedup(peers)),
        f"{outcome.rates[STNC] / bound:.0%}",
    ]


def rates_table(outcomes: Sequence[Outcome[Problem]], peers: Sequence[str], limits: Limits) -> str:
    titles = [PEERS[peer].title for peer in peers]
    header = ["Case", "Grid", "Steps", STNC, *titles, "÷ plain C", "÷ best peer", "Of bound"]
    legend = (
        "Rates are in Gpoint/s. The bound is the rate of a step that moves each field once at the "
        "speed of the copy."
    )
    return f"{table(header, (_row(outcome, peers, limits) for outcome in outcomes))}\n\n{legend}"


def mean_lines(
    outcomes: Sequence[Outcome[Task]], peers: Sequence[str], cases: Sequence[Kernel] = STEPPED
) -> Iterable[str]:
    """A case counts once, however many inputs it has."""
    for title, rivals in (("plain C", ["c"]), ("the best peer", peers)):
        ratios = defaultdict(list)
        for outcome in outcomes:
            if outcome.problem.case in cases and (ratio := outcome.speedup(rivals)):
                ratios[outcome.problem.case.name].append(ratio)
        if len(ratios) > 1:
            mean = statistics.geometric_mean(map(statistics.geometric_mean, ratios.values()))
            yield (
                f"- Over {len(ratios)} of the {len(cases)} cases from {cases[0].name} to "
                f"{cases[-1].name}, the geometric mean is {mean:.2f} times {title}, and the least "
                f"{min(map(min, ratios.values())):.2f}."
            )
