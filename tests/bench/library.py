"""stnc as a contender: a call of the built library on the caller's plain arrays."""

import importlib.util
import time
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

import numpy as np

from bench import toolchain
from bench.arrays import Values, aligned_copy
from bench.cases import Kernel, Task
from bench.timing import Variant


def import_built(folder: Path, program: str) -> ModuleType:
    specification = importlib.util.spec_from_file_location(program, folder / f"{program}.py")
    assert specification and specification.loader
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def prepare(problem: Task, arguments: Values) -> Variant:
    return prepare_call(problem.case, problem.spaces, arguments)


def prepare_call(case: Kernel, spaces: Mapping[str, object], arguments: Values) -> Variant:
    module = import_built(toolchain.build_program(case.program), case.program)
    start = time.perf_counter()
    kernel = getattr(module.Context(**spaces), case.kernel)
    bind_seconds = time.perf_counter() - start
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

    return Variant(load, run, results, bind_seconds)
