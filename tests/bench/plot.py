"""The results as a bar chart."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from bench.cases import Task
from bench.contest import STNC, Outcome
from bench.peers import TITLES


def _relative_rates(outcome: Outcome[Task]) -> dict[str, float]:
    """Rates differ a hundredfold between cases, so each is drawn against its best peer."""
    peers = [rate for contender, rate in outcome.rates.items() if contender != STNC]
    best = max(peers, default=outcome.rates[STNC])
    return {contender: rate / best for contender, rate in outcome.rates.items()}


def draw(outcomes: Sequence[Outcome[Task]], peers: Sequence[str], title: str, path: Path) -> None:
    titles = {STNC: STNC} | {peer: TITLES[peer] for peer in peers}
    thickness = 0.8 / len(titles)
    rates = [_relative_rates(outcome) for outcome in outcomes]
    figure = Figure((9, 1.5 + 0.14 * len(outcomes) * (len(titles) + 1)), layout="constrained")
    axes = figure.subplots()
    for place, (contender, label) in enumerate(titles.items()):
        rows = [row + (place + 0.5) * thickness - 0.4 for row in range(len(outcomes))]
        bars = axes.barh(rows, [rate.get(contender, 0) for rate in rates], thickness, label=label)
        axes.bar_label(bars, fmt=lambda x: f"{x:.2f}" if x else "", padding=2, fontsize=7)
    axes.axvline(1, color="grey", linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(outcomes)), [outcome.problem.name for outcome in outcomes])
    axes.set_ylim(len(outcomes) - 0.5, -0.5)
    axes.set_xlabel("Speed, relative to the best peer")
    figure.suptitle(title, fontsize=8, wrap=True)
    figure.legend(loc="outside lower center", ncols=len(titles), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150)
