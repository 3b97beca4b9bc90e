"""The results as Markdown."""

import statistics
from collections.abc import Sequence

from bench.cases import Problem
from bench.contest import STNC, Outcome
from bench.gpu.cases import GOALS, PEER_GOAL
from bench.report import GIGA, number, table

TUNED = "stnc, tuned"


def report(outcomes: Sequence[Outcome[Problem]], peers: Sequence[str], bandwidth: float) -> str:
    contenders = [STNC, TUNED, *peers]
    goals = {goal.case.name: goal.of_bound for goal in GOALS}

    def row(outcome: Outcome[Problem]) -> list[str]:
        problem = outcome.problem
        return [
            problem.name,
            " x ".join(map(str, problem.shape)),
            str(problem.steps),
            *(number(outcome.rates.get(contender), GIGA) for contender in contenders),
            number(outcome.speedup(peers)),
            f"{outcome.rates[STNC] * problem.case.bytes_per_point / bandwidth:.0%}",
            f"{goals[problem.name]:.0%}",
        ]

    header = ["Case", "Grid", "Steps", *contenders, "÷ best peer", "Of bound", "Goal"]
    parts = [
        table(header, map(row, outcomes)),
        f"Rates are in Gpoint/s, with the data on the device. Ratios are those of the default "
        f"schedule. The bound is the rate of a step that moves each field once at the speed of a "
        f"copy: {bandwidth / GIGA:.0f} GB/s, read and written together.",
    ]
    stepped = [outcome for outcome in outcomes if outcome.problem.steps > 1]
    if ratios := [ratio for outcome in stepped if (ratio := outcome.speedup(peers))]:
        parts.append(
            f"Over {len(ratios)} cases with steps, the geometric mean is "
            f"{statistics.geometric_mean(ratios):.2f} times the best peer; the goal is {PEER_GOAL}."
        )
    return "\n\n".join(parts)
