"""The contenders that work on DeviceArrays: stnc, and the hand-written kernels."""

import ctypes
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench import toolchain
from bench.arrays import Values, c_argument
from bench.cases import Problem, Task
from bench.gpu.device import NATIVE, Device, call
from bench.library import import_built
from bench.timing import Variant

CUDA = ("--target=cuda", f"--cflags={NATIVE}")


class Resident:
    """A problem's fields on the device."""

    def __init__(self, device: Device, problem: Task, arguments: Values) -> None:
        self.device, self.results = device, problem.case.results
        self.fields = {name: device.put(value) for name, value in arguments.items() if value.ndim}
        self.starts = {name: device.put(arguments[name]) for name in problem.case.updated}

    def load(self) -> None:
        for name, start in self.starts.items():
            self.fields[name].start_copy(start)
        self.device.wait()

    def variant(self, run: Callable[[], object]) -> Variant:
        return Variant(
            self.load, run, lambda: {name: self.fields[name].read() for name in self.results}
        )


def build(source: Path, folder: Path) -> Path:
    toolchain.run_tool(toolchain.stnc(), "build", source, *CUDA, "-o", folder)
    return folder


def build_tuned(problem: Problem, seconds: float, folder: Path) -> Path:
    arguments = problem.make_arguments()
    folder.mkdir()
    source = Path(shutil.copy(toolchain.program_path(problem.case.program), folder))
    with tempfile.TemporaryDirectory() as scratch:
        for name, value in arguments.items():
            np.save(f"{scratch}/{name}.npy", value)
        words = [f"{name}={scratch}/{name}.npy" for name in arguments]
        toolchain.run_tool(toolchain.stnc(), "tune", source, *CUDA, f"--budget={seconds}", *words)
    return build(source, folder)


def with_stnc(device: Device, folder: Path, problem: Task, arguments: Values) -> Variant:
    context = import_built(folder, problem.case.program).Context(**problem.spaces)
    kernel, resident = getattr(context, problem.case.kernel), Resident(device, problem, arguments)
    scalars = {name: value.item() for name, value in arguments.items() if not value.ndim}
    return resident.variant(lambda: kernel(**resident.fields, **scalars))


def by_hand(device: Device, kernels: ctypes.CDLL, problem: Problem, arguments: Values) -> Variant:
    """Its function takes the shape, a spare array, the fields, and then the scalars by name."""
    first = next(iter(arguments.values()))
    spare = device.empty(first.shape, first.dtype)
    scalars = [c_argument(value) for _, value in sorted(arguments.items()) if not value.ndim]
    resident = Resident(device, problem, arguments)

    def run() -> None:
        addresses = [field.address for field in (spare, *resident.fields.values())]
        call(kernels[problem.name], *problem.shape, *addresses, *scalars)

    return resident.variant(run)
