"""Times stnc's CUDA code against its peers, and holds their results against stnc's."""

import argparse
import importlib
import os
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from bench import toolchain
from bench.arrays import Values
from bench.cases import Problem, Task
from bench.contest import STNC, Outcome, T, disagreements, solve
from bench.gpu import array_peers, on_device, sparse
from bench.gpu.cases import GOALS
from bench.gpu.device import HERE, Device, load_cuda
from bench.gpu.report import TUNED, report
from bench.report import GIGA, number
from bench.timing import Variant, best_seconds

Contender = Callable[[Problem, Values], Variant]

ARRAY_PEERS = {"jax": array_peers.with_jax, "cupy": array_peers.with_cupy}
GRID_PEERS = ["cuda", *ARRAY_PEERS]
PEERS = [*GRID_PEERS, sparse.PEER]
COPY_BYTES, TINY_COPY_BYTES = 2**31, 2**16
# `stnc tune` also times the copies to and from the host, so its calls must be long beside them.
TUNING_STEP_FACTOR = 16


def parse_arguments() -> argparse.Namespace:
    names = [goal.case.name for goal in GOALS]
    parser = argparse.ArgumentParser("python3 -m bench.gpu", description=__doc__)
    add = parser.add_argument
    all_names = [*names, *(case.name for case in sparse.CASES)]
    add("--cases", nargs="+", choices=all_names, default=all_names)
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--tune", nargs="+", choices=names, default=[], help="cases to time after a search too")
    add("--budget", type=float, default=20, help="the seconds of each search")
    add("--tiny", action="store_true", help="sizes that only show whether all works")
    return parser.parse_args()


def find_peers(options: argparse.Namespace, device: Device, folder: Path) -> dict[str, Contender]:
    # JAX would otherwise take most of the GPU's memory at once.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    peers: dict[str, Contender] = {}
    for name in (name for name in options.peers if name in GRID_PEERS):
        if name == "cuda":
            peers[name] = partial(on_device.by_hand, device, load_cuda(HERE / "by_hand.cu", folder))
            continue
        try:
            peers[name] = partial(ARRAY_PEERS[name], importlib.import_module(name))
        except ImportError as error:
            print(f"Skipped the peer {name}: {error}", flush=True)
    if "jax" in peers and sys.modules["jax"].default_backend() == "cpu" and not options.tiny:
        print("Skipped the peer jax: it sees no GPU", flush=True)
        del peers["jax"]
    return peers


def copy_bandwidth(device: Device, size: int) -> float:
    source, target = (device.empty((size,), np.uint8) for _ in range(2))

    def copy() -> None:
        target.start_copy(source)
        device.wait()

    return 2 * size / best_seconds(copy)


def hold(problem: T, contenders: Mapping[str, Callable[..., Variant]]) -> Outcome[T]:
    """stnc comes first. A contender's first run is checked, and is its warm-up."""
    arguments, outcome = problem.make_arguments(), Outcome(problem)
    expected: Values = {}
    for name, contender in contenders.items():
        variant = contender(problem, arguments)
        found = solve(variant)
        expected = expected or found
        if faults := disagreements(problem, found, expected):
            outcome.faults += [f"{problem.name}, {name}: {fault}" for fault in faults]
        else:
            outcome.rates[name] = problem.points / best_seconds(variant.run, variant.load)
    # These lines are what is left of a run that is cut short.
    rates = [f"{name} {number(rate, GIGA)}" for name, rate in outcome.rates.items()]
    print(f"{problem.name}: {'; '.join(rates)} G/s", *outcome.faults, sep="\n", flush=True)
    return outcome


def compare_grids(
    options: argparse.Namespace, problems: list[Problem], device: Device, folder: Path
) -> Sequence[Outcome[Task]]:
    bandwidth = copy_bandwidth(device, TINY_COPY_BYTES if options.tiny else COPY_BYTES)
    print(f"Copy: {bandwidth / GIGA:.0f} GB/s", flush=True)
    peers = find_peers(options, device, folder)
    outcomes = []
    for problem in problems:
        own: dict[str, Contender] = {STNC: partial(on_device.with_stnc, device, folder)}
        if problem.name in options.tune:
            factor = 1 if options.tiny else TUNING_STEP_FACTOR
            longer = replace(problem, steps=problem.steps * factor)
            tuned = on_device.build_tuned(longer, options.budget, folder / problem.name)
            own[TUNED] = partial(on_device.with_stnc, device, tuned)
        outcomes.append(hold(problem, own | peers))
    print(report([each for each in outcomes if STNC in each.rates], list(peers), bandwidth))
    return outcomes


def compare_sparse(
    options: argparse.Namespace, problems: list[sparse.Problem], device: Device, folder: Path
) -> Sequence[Outcome[Task]]:
    contenders = {STNC: partial(on_device.with_stnc, device, folder)}
    if sparse.PEER in options.peers:
        code = load_cuda(HERE / "cusparse.cu", folder, libraries=["-lcusparse"])
        contenders[sparse.PEER] = partial(sparse.with_cusparse, device, code)
    outcomes = [hold(problem, contenders) for problem in problems]
    print(sparse.report([each for each in outcomes if STNC in each.rates]))
    return outcomes


def run(options: argparse.Namespace, folder: Path) -> int:
    grids = [goal.problem(options.tiny) for goal in GOALS if goal.case.name in options.cases]
    matrices = sparse.problems(options.cases, options.tiny)
    sources = {toolchain.program_path(problem.case.program) for problem in (*grids, *matrices)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(on_device.build, folder=folder), sources))
    device = Device(folder)
    outcomes = [
        *(compare_grids(options, grids, device, folder) if grids else []),
        *(compare_sparse(options, matrices, device, folder) if matrices else []),
    ]
    return any(outcome.faults for outcome in outcomes)


def main() -> int:
    options = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="stnc-bench-") as folder:
            return run(options, Path(folder))
    except toolchain.ToolError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
