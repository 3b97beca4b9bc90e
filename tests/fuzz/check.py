"""Runs a trial and judges what comes out."""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .compiler import Compiler
from .program import KERNEL, Program
from .topology import Array
from .trial import Round, Trial
from .workspace import ACTUAL, EXPECTED, SOURCE, Workspace

MISMATCH = "results differ"
WARNING = "warning"
# A random program may well be slow. This matches the warning, its excerpt and its help.
QUADRATIC = re.compile(r".*: warning: .* takes quadratic time\n(.*\n){3}")

# What `stnc explain` says of each, so that a run can show what it has covered.
SCHEDULES = {
    "tiled in time": ": tiled in time",
    "renumbered": "numbered breadth first",
    "sliced": "in slices",
    "coalesced": "by their coordinates",
    "transposed": "becomes a sum down each column",
    "in stretches": "runs as stretches",
    "scattered by owners": "computes the rows of",
    "swept by fronts": "front by front",
    "tiled on a mesh": "joins the loop's tiles",
    "with vectors across rows": "across the rows of each slice",
    "with vectors across edges": "across the rows of the scatter",
    "with vectors along an axis": "vectors run along",
}
RANK_SCHEDULES = {
    "with an exchange for a chain": "one exchange serves",
    "with halos": "fetches the halo of",
    "with ghosts": "fetches the ghosts of",
    "scattered across ranks": "sends its sums home",
    "assigned across ranks": "sends its values home",
    "with a field that ranks combine": "combines all ranks' copies",
    "with receivers that ranks merge": "merges all ranks' copies",
}


@dataclass(frozen=True)
class Fault:
    symptom: str  # the same for all programs that fail in the same way
    detail: str
    trial: Trial  # with only the run that failed
    suspect: int | None = None  # the number of the program, where it is known


def find_fault(compiler: Compiler, *trials: Trial) -> Fault | None:
    """The first fault. A warning counts last, so that it hides no wrong result."""
    warning = None
    for trial in trials:
        with _workspace(trial) as workspace:
            for fault in _check_rounds(compiler, workspace):
                if not fault.symptom.startswith(WARNING):
                    return fault
                warning = warning or fault
    return warning


def count_schedules(compiler: Compiler, trial: Trial) -> Counter[str]:
    """For each schedule above, the number of programs that get it."""
    with _workspace(trial) as workspace:
        arguments = ["explain", SOURCE, *trial.build.pass_options()]
        arguments += ["--mpi"] * trial.build.is_mpi
        sections = compiler.run(arguments, workspace.folder).stdout.split("\n\n")
    heading = f"kernel {KERNEL.removesuffix('@')}"
    kernels = [text for text in sections if text.startswith(heading)]
    remarks = SCHEDULES | RANK_SCHEDULES
    return Counter(name for name, remark in remarks.items() for text in kernels if remark in text)


def is_refused_on_ranks(compiler: Compiler, trial: Trial, program: Program) -> bool:
    with _workspace(replace(trial, programs=(program,))) as workspace:
        done = compiler.run(
            ["check", SOURCE, "--mpi", *trial.build.pass_options()], workspace.folder
        )
    return done.returncode == 1 and "error: ranks cannot share this" in done.stderr


def describe_difference(expected: Array, actual: Array, slack: Array | None = None) -> str | None:
    """None if all bits agree, except those within NaNs, or the values are within their slack."""
    if (expected.dtype, expected.shape) != (actual.dtype, actual.shape):
        return f"is {actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}"
    bits = f"u{expected.itemsize}"
    differs = expected.view(bits) != actual.view(bits)
    if expected.dtype.kind == "f":
        differs &= ~(np.isnan(expected) & np.isnan(actual))
    if slack is not None:
        with np.errstate(all="ignore"):
            differs &= ~((abs(expected - actual) <= slack) | np.isinf(slack))
    if not differs.any():
        return None
    first = tuple(np.argwhere(differs)[0].tolist())
    return (
        f"differs in {differs.sum()} elements of {list(expected.shape)}; "
        f"{list(first)} is {actual[first]}, not {expected[first]}"
    )


@contextmanager
def _workspace(trial: Trial) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="stnc-fuzz-") as folder:
        workspace = Workspace(trial, Path(folder))
        workspace.write_source()
        yield workspace


def _check_rounds(compiler: Compiler, workspace: Workspace) -> Iterator[Fault]:
    for round_ in workspace.trial.rounds:
        yield from _check_round(compiler, workspace, round_)


def _check_round(compiler: Compiler, workspace: Workspace, round_: Round) -> Iterator[Fault]:
    inputs = workspace.write_inputs(round_)
    trial = replace(workspace.trial, rounds=(replace(round_, schedules=()),))
    baselines = workspace.baseline_commands(inputs)
    for command in baselines.values():
        yield from _check_exit(compiler.run(command, workspace.folder), trial)
    for schedule in round_.schedules:
        trial = replace(trial, rounds=(replace(round_, schedules=(schedule,)),))
        command = workspace.command(inputs, schedule)
        done = compiler.run(command, workspace.folder, **schedule.environment())
        yield from _check_exit(done, trial)
        for baseline in baselines:
            yield from _check_results(workspace, baseline, trial)


def _check_results(workspace: Workspace, baseline: str, trial: Trial) -> Iterator[Fault]:
    """Only the interpreter may take a sum in another order."""
    for result in workspace.unequal_results(baseline):
        expected, actual = (workspace.load(result.name, role) for role in (baseline, ACTUAL))
        slack = None
        if result.slack and baseline == EXPECTED:
            slack = workspace.load(result.slack, EXPECTED)
        if difference := describe_difference(expected, actual, slack):
            detail = f"{result.name} {difference} as in the {baseline} run"
            yield Fault(MISMATCH, detail, trial, result.program.number)


def _check_exit(done: subprocess.CompletedProcess[str], trial: Trial) -> Iterator[Fault]:
    if done.returncode != 0:
        yield Fault(f"status {done.returncode}: {_gist(done.stderr, 'error')}", done.stderr, trial)
    elif QUADRATIC.sub("", done.stderr):
        yield Fault(f"{WARNING}: {_gist(done.stderr, WARNING)}", done.stderr, trial)


def _gist(messages: str, severity: str) -> str:
    """The message that matters, without the names and numbers that differ between programs."""
    found = re.findall(rf"{severity}: (?!the (?:C|CUDA) compiler)(.*)", messages)
    message = found[0] if found else messages.strip().rpartition("\n")[2]
    if option := re.search(r"\[(-W[^\]]*)\]", message):
        return option[1]
    return re.sub(r"`[^`]*`|'[^']*'|‘[^’]*’|\S*\d\S*", "_", message)
