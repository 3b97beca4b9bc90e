"""Saves a fault as a folder that shows it without the fuzzer."""

import shlex
from pathlib import Path

from .check import Fault
from .workspace import SOURCE, Workspace

MOST_LINES = 40


def save_fault(fault: Fault, folder: Path) -> str:
    """Returns the text of the report, which is saved too."""
    folder.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(fault.trial, folder)
    workspace.write_source()
    (round_,) = fault.trial.rounds
    inputs = workspace.write_inputs(round_)
    commands = list(workspace.baseline_commands(inputs).values())
    commands += [workspace.command(inputs, schedule) for schedule in round_.schedules]
    script = "".join(f'"${{STNC:-stnc}}" {shlex.join(command)}\n' for command in commands)
    (folder / "run.sh").write_text(script)
    parts = [fault.symptom, _head(fault.detail), _head((folder / SOURCE).read_text())]
    if len(fault.trial.programs) == 1:
        parts.append(f"cd {shlex.quote(str(folder))}\n{script}")
    text = "\n\n".join(parts)
    (folder / "report.txt").write_text(text)
    return text


def _head(text: str) -> str:
    return "\n".join(text.splitlines()[:MOST_LINES])
