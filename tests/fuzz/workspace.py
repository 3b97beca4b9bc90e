"""A trial as files in a folder and as command lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .inputs import Array, make_value
from .program import Parameter, Program, entry_kernel, source, suffix
from .trial import Round, Schedule, Trial

SOURCE = "program.stn"


@dataclass(frozen=True)
class Workspace:
    trial: Trial
    folder: Path

    def write_source(self) -> None:
        (self.folder / SOURCE).write_text(source(self.trial.programs))

    def write_inputs(self, round_: Round) -> list[str]:
        """Returns the arguments that give them to a run."""
        arguments = []
        for name, program, parameter in self._parameters():
            if parameter.intent == "out":
                continue
            value = make_value(program, parameter, round_.inputs[program.number])
            if parameter.shape:
                np.save(self.folder / f"{name}.npy", value)
            arguments.append(f"{name}={name}.npy" if parameter.shape else f"{name}={value}")
        return arguments

    def baseline_command(self, inputs: list[str]) -> list[str]:
        if self.trial.build.is_strict:
            return self._run_command(["--target=ref", "--strict-fp"], inputs, "expected")
        options = self.trial.build.options() + Schedule().options()
        return self._run_command(options, inputs, "expected")

    def command(self, inputs: list[str], schedule: Schedule) -> list[str]:
        options = self.trial.build.options() + schedule.options()
        return self._run_command(options, inputs, "actual")

    def unequal_results(self) -> Iterator[tuple[str, Program, Array, Array]]:
        """Each result whose two files differ: its name, program, expected and actual value."""
        for name, program in self._result_names():
            expected, actual = (self.folder / f"{name}.{r}.npy" for r in ("expected", "actual"))
            if expected.read_bytes() != actual.read_bytes():
                yield name, program, np.load(expected), np.load(actual)

    def _run_command(self, options: list[str], inputs: list[str], role: str) -> list[str]:
        saves = [f"--save={name}={name}.{role}.npy" for name, _ in self._result_names()]
        return ["run", SOURCE, entry_kernel(self.trial.programs), *options, *inputs, *saves]

    def _parameters(self) -> Iterator[tuple[str, Program, Parameter]]:
        for program in self.trial.programs:
            ending = suffix(program, self.trial.programs)
            for parameter in program.parameters:
                yield parameter.name.replace("@", ending), program, parameter

    def _result_names(self) -> list[tuple[str, Program]]:
        return [(name, program) for name, program, p in self._parameters() if p.intent != "in"]
