"""Times stnc against its peers, checks that their results agree, and prints Markdown."""

import argparse
import importlib.metadata
import sys
from collections.abc import Sequence
from pathlib import Path

from bench import contest, machine, overheads, plot, report, toolchain
from bench.cases import CASES, REGIMES, Case, Problem
from bench.peers import PEERS
from bench.timing import ProcessError


def _case(name: str) -> Case:
    for case in CASES:
        if case.name == name:
            return case
    raise argparse.ArgumentTypeError(f"no case is named '{name}'; --help lists them")


def _peers(names: str) -> list[str]:
    chosen = set(filter(None, names.split(",")))
    if unknown := chosen - PEERS.keys():
        raise argparse.ArgumentTypeError(f"'{min(unknown)}' is not one of {', '.join(PEERS)}")
    return [peer for peer in PEERS if peer in chosen]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__)
    add = parser.add_argument
    names = ", ".join(case.name for case in CASES)
    add("cases", nargs="*", type=_case, metavar="CASE", help=f"{names} (default: all)")
    add("--peers", type=_peers, default=",".join(PEERS), help="default: %(default)s")
    add("--regime", choices=REGIMES, default="large", help="default: %(default)s")
    add("--plot", type=Path, metavar="PATH", help="default: tests/bench/build/REGIME.png")
    add("--overheads", action="store_true", help="time a tiny call and the compiler instead")
    return parser.parse_intermixed_args()


def _install(peers: Sequence[str]) -> list[str]:
    """Returns the name and version of each peer that is a package."""
    packages = {PEERS[peer].title: package for peer in peers if (package := PEERS[peer].package)}
    for package in packages.values():
        toolchain.install(package)
    return [f"{title} {importlib.metadata.version(name)}" for title, name in packages.items()]


def _hold(problem: Problem, peers: Sequence[str]) -> contest.Outcome:
    outcome = contest.hold(problem, peers)
    rates = [f"{name} {rate / report.GIGA:.2f}" for name, rate in outcome.rates.items()]
    print(f"{problem.case.name}: {', '.join(rates)}", *outcome.faults, sep="\n", file=sys.stderr)
    return outcome


def _compare(cases: Sequence[Case], peers: Sequence[str], regime: str, picture: Path) -> int:
    setting = ", ".join([machine.describe(), *_install(peers)])
    limits = machine.measure()
    outcomes = [_hold(problem, peers) for case in cases if (problem := case.problem(regime))]
    timed = [outcome for outcome in outcomes if contest.STNC in outcome.rates]
    faults = [f"- Failed: {fault}" for outcome in outcomes for fault in outcome.faults]

    print(f"{setting}.\n{report.limits_line(limits)}\n")
    print(f"{report.rates_table(timed, peers, limits)}\n")
    print(*report.mean_lines(timed, peers), *faults, sep="\n")
    if timed:
        plot.draw(timed, peers, f"Regime: {regime}. {setting}", picture)
        print(f"Wrote {picture}", file=sys.stderr)
    return 1 if faults else 0


def _report_overheads(cases: Sequence[Case]) -> int:
    print(f"{machine.describe()}.\n")
    print(f"{overheads.call_table()}\n")
    print(overheads.compile_table(sorted({case.program for case in cases})))
    return 0


def main() -> int:
    options = _parse_options()
    cases = options.cases or CASES
    picture = options.plot or toolchain.BUILD / f"{options.regime}.png"
    try:
        toolchain.run_tool(toolchain.stnc(), "--version")
        if options.overheads:
            return _report_overheads(cases)
        return _compare(cases, options.peers, options.regime, picture)
    except (toolchain.ToolError, ProcessError) as error:
        print(f"tests/bench/run: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
