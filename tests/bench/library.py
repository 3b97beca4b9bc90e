"""stnc as a contender: a call of the built library on the caller's plain arrays."""

import importlib.util
from pathlib import Path
from types import ModuleType

import numpy as np

from bench import toolchain
from bench.arrays import Values, aligned_copy
from bench.cases import Problem
from bench.timing import Variant


def import_built(folder: Path, program: str) -> ModuleType:
    specification = importlib.util.spec_from_file_location(program, folder / f"{program}.py")
    assert specification and specification.loader
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def prepare(problem: Problem, arguments: Values) -> Variant:
    case = problem.case
    module = import_built(toolchain.build_program(case.program), case.program)
    kernel = getattr(module.Context(), case.kernel)
    fields = {name: aligned_copy(value) for name, value in arguments.items() if value.ndim}
    scalars = {
        name: value.item()
        for name, value in arguments.items()
        if not value.ndim and name not in case.outputs
    }
    keywords = fields | scalars
    returned = None

    def load() -> None:
        for name in case.updated:
            fields[name][...] = arguments[name]

    def run() -> None:
        nonlocal returned
        returned = kernel(**keywords)

    def results() -> Values:
        values = returned if isinstance(returned, tuple) else (returned,)
        outputs = {name: np.asarray(values[place]) for place, name in enumerate(case.outputs)}
        return {name: fields[name] for name in case.updated} | outputs

    return Variant(load, run, results)
