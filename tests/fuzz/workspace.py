"""A trial as files in a folder and as command lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .inputs import Inputs, make_space, make_value
from .program import Parameter, Program, entry_kernel, source, suffix
from .topology import Array, Entries
from .trial import Round, Schedule, Trial

SOURCE = "program.stn"
# The runs: the interpreter's, the default schedule's on one thread, and that which is on trial.
EXPECTED, SERIAL, ACTUAL = "expected", "serial", "actual"


@dataclass(frozen=True)
class Result:
    name: str
    program: Program
    slack: str | None


@dataclass(frozen=True)
class Workspace:
    trial: Trial
    folder: Path

    def write_source(self) -> None:
        (self.folder / SOURCE).write_text(source(self.trial.programs))

    def write_inputs(self, round_: Round) -> list[str]:
        """Returns the arguments that give them to a run."""
        arguments = [
            argument
            for program in self.trial.programs
            for argument in self._write_spaces(program, round_.inputs[program.number])
        ]
        for name, program, parameter in self._parameters():
            if parameter.intent == "out":
                continue
            value = make_value(program, parameter, round_.inputs[program.number])
            if parameter.shape:
                np.save(self.folder / f"{name}.npy", value)
            arguments.append(f"{name}={name}.npy" if parameter.shape else f"{name}={value}")
        return arguments

    def baseline_commands(self, inputs: list[str]) -> dict[str, list[str]]:
        options = {EXPECTED: ["--target=ref", "--strict-fp"]} if self.trial.build.is_strict else {}
        if not self.trial.build.is_mpi:  # ranks may change a sum's last bits
            options[SERIAL] = self.trial.build.options() + Schedule().options()
        return {role: self._run_command(options[role], inputs, role) for role in options}

    def command(self, inputs: list[str], schedule: Schedule) -> list[str]:
        options = self.trial.build.options() + schedule.options()
        return self._run_command(options, inputs, ACTUAL)

    def unequal_results(self, baseline: str) -> Iterator[Result]:
        """Those whose file differs from the baseline's."""
        for result in self._results():
            files = (self.folder / _file(result.name, role) for role in (baseline, ACTUAL))
            if len({file.read_bytes() for file in files}) > 1:
                yield result

    def load(self, name: str, role: str) -> Array:
        value: Array = np.load(self.folder / _file(name, role))
        return value

    def _write_spaces(self, program: Program, inputs: Inputs) -> Iterator[str]:
        for name in filter(program.declares, program.sets):
            yield f"{self._named(name, program)}={inputs.sizes[name]}"
        for space in program.spaces:
            if program.declares(space.name):
                name, value = self._named(space.name, program), make_space(program, space, inputs)
                if isinstance(value, Entries):
                    (self.folder / f"{name}.mtx").write_text(value.matrix_market())
                    yield f"{name}={name}.mtx"
                else:
                    np.save(self.folder / f"{name}.npy", value)
                    yield f"{name}={name}.npy"

    def _run_command(self, options: list[str], inputs: list[str], role: str) -> list[str]:
        saves = [f"--save={result.name}={_file(result.name, role)}" for result in self._results()]
        return ["run", SOURCE, entry_kernel(self.trial.programs), *options, *inputs, *saves]

    def _named(self, name: str, program: Program) -> str:
        return name.replace("@", suffix(program, self.trial.programs))

    def _parameters(self) -> Iterator[tuple[str, Program, Parameter]]:
        for program in self.trial.programs:
            for parameter in program.parameters:
                yield self._named(parameter.name, program), program, parameter

    def _results(self) -> Iterator[Result]:
        for name, program, parameter in self._parameters():
            if parameter.intent != "in":
                slack = parameter.slack and self._named(parameter.slack, program)
                yield Result(name, program, slack)


def _file(name: str, role: str) -> str:
    return f"{name}.{role}.npy"
