"""Times stnc against its peers, checks that their results agree, and prints Markdown."""

import argparse
import importlib.metadata
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from bench import contest, machine, overheads, plot, report, toolchain
from bench.cases import CASES, REGIMES, UNUSUAL, Case, Kernel, Task
from bench.contest import Outcome, T
from bench.peers import PEERS, SPARSE_PEERS, TITLES, Peer
from bench.sparse import cases as sparse
from bench.sparse import report as sparse_report
from bench.sparse.inputs import INPUTS, Input, from_file
from bench.timing import ProcessError

_GROUPS: dict[str, Sequence[Kernel]] = {"grid": CASES, "unusual": UNUSUAL, "sparse": sparse.CASES}


def _cases(name: str) -> Sequence[Kernel]:
    single = [case for group in _GROUPS.values() for case in group if case.name == name]
    if found := _GROUPS.get(name, single):
        return found
    raise argparse.ArgumentTypeError(f"no case is named '{name}'; --help lists them")


def _some_of(known: Collection[str], names: str) -> list[str]:
    chosen = set(filter(None, names.split(",")))
    if unknown := chosen - set(known):
        raise argparse.ArgumentTypeError(f"'{min(unknown)}' is not one of {', '.join(known)}")
    return [name for name in known if name in chosen]


def _matrix(path: str) -> Input:
    try:
        return from_file(Path(path))
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path}: {error}") from error


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__)
    add = parser.add_argument
    groups = [f"{name} ({', '.join(c.name for c in cases)})" for name, cases in _GROUPS.items()]
    listing = f"a case, or a group: {'; '.join(groups)}. Default: grid"
    add("cases", nargs="*", type=_cases, metavar="CASE", help=listing)
    for option, known in (("--peers", TITLES), ("--inputs", INPUTS)):
        add(option, type=partial(_some_of, known), default=list(known), help=", ".join(known))
    add(
        "--matrix",
        type=_matrix,
        action="append",
        default=[],
        metavar="PATH",
        help="a further input: the pattern of this .mtx file, made square and symmetric",
    )
    add("--regime", choices=REGIMES, default="large", help="default: %(default)s")
    add("--plot", type=Path, metavar="PATH", help="default: tests/bench/build/REGIME.png")
    add("--overheads", action="store_true", help="time a tiny call and the compiler instead")
    return parser.parse_intermixed_args()


def _install(peers: Sequence[Peer]) -> list[str]:
    """Returns the name and version of each peer that is a package."""
    packages = {peer.title: peer.package for peer in peers if peer.package}
    for package in packages.values():
        toolchain.install(package)
    return [f"{title} {importlib.metadata.version(name)}" for title, name in packages.items()]


def _hold(problem: T, peers: Mapping[str, Peer]) -> Outcome[T]:
    outcome = contest.hold(problem, list(peers), peers)
    rates = [f"{name} {rate / report.GIGA:.3g}" for name, rate in outcome.rates.items()]
    print(f"{problem.name}: {', '.join(rates)}", *outcome.faults, sep="\n", file=sys.stderr)
    return outcome


def _timed(outcomes: Sequence[Outcome[T]]) -> list[Outcome[T]]:
    return [outcome for outcome in outcomes if contest.STNC in outcome.rates]


def _compare_grids(
    cases: Sequence[Case], peers: Mapping[str, Peer], regime: str, limits: machine.Limits
) -> Sequence[Outcome[Task]]:
    outcomes = [_hold(problem, peers) for case in cases if (problem := case.problem(regime))]
    print(f"{report.rates_table(_timed(outcomes), list(peers), limits)}\n")
    print(*report.mean_lines(_timed(outcomes), list(peers)), sep="\n")
    return outcomes


def _compare_sparse(
    problems: Sequence[sparse.Problem], peers: Mapping[str, Peer]
) -> Sequence[Outcome[Task]]:
    outcomes = [_hold(problem, peers) for problem in problems]
    print(f"{sparse_report.rates_table(_timed(outcomes), list(peers))}\n")
    print(*report.mean_lines(_timed(outcomes), list(peers), sparse.STEPPED), sep="\n")
    return outcomes


def _compare(cases: Sequence[Kernel], options: argparse.Namespace) -> int:
    grids = [case for case in cases if isinstance(case, Case)]
    inputs = [*(INPUTS[name] for name in options.inputs), *options.matrix]
    problems = [
        problem
        for case in cases
        if isinstance(case, sparse.Case)
        for problem in case.problems(inputs, options.regime)
    ]
    grid_peers, sparse_peers = (
        {name: peer for name, peer in known.items() if work and name in options.peers}
        for known, work in ((PEERS, grids), (SPARSE_PEERS, problems))
    )
    peers = grid_peers | sparse_peers
    setting = ", ".join([machine.describe(), *_install(list(peers.values()))])
    limits = machine.measure()
    print(f"{setting}.\n{report.limits_line(limits)}\n")
    outcomes = [
        *(_compare_grids(grids, grid_peers, options.regime, limits) if grids else []),
        *(_compare_sparse(problems, sparse_peers) if problems else []),
    ]
    faults = [fault for outcome in outcomes for fault in outcome.faults]
    for fault in faults:
        print(f"- Failed: {fault}")
    if timed := _timed(outcomes):
        picture = options.plot or toolchain.BUILD / f"{options.regime}.png"
        plot.draw(timed, list(peers), f"Regime: {options.regime}. {setting}", picture)
        print(f"Wrote {picture}", file=sys.stderr)
    return 1 if faults else 0


def _report_overheads(cases: Sequence[Kernel]) -> int:
    print(f"{machine.describe()}.\n")
    print(f"{overheads.call_table()}\n")
    print(overheads.compile_table(sorted({case.program for case in cases})))
    return 0


def main() -> int:
    options = _parse_options()
    cases = [case for named in options.cases or [CASES] for case in named]
    try:
        toolchain.run_tool(toolchain.stnc(), "--version")
        return _report_overheads(cases) if options.overheads else _compare(cases, options)
    except (toolchain.ToolError, ProcessError) as error:
        print(f"tests/bench/run: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
