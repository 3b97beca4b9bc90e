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
    lines = [_line(command, {}) for command in workspace.baseline_commands(inputs).values()]
    lines += [_line(workspace.command(inputs, s), s.environment()) for s in round_.schedules]
    script = "".join(lines)
    (folder / "run.sh").write_text(script)
    parts = [fault.symptom, _head(fault.detail), _head((folder / SOURCE).read_text())]
    if len(fault.trial.programs) == 1:
        parts.append(f"cd {shlex.quote(str(folder))}\n{script}")
    text = "\n\n".join(parts)
    (folder / "report.txt").write_text(text)
    return text


def _line(command: list[str], environment: dict[str, str]) -> str:
    settings = "".join(f"{name}={value} " for name, value in environment.items())
    return f'{settings}"${{STNC:-stnc}}" {shlex.join(command)}\n'


def _head(text: str) -> str:
    return "\n".join(text.splitlines()[:MOST_LINES])
