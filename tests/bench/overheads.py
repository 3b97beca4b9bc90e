"""What stnc costs apart from the work: a call on a tiny grid, and compiling."""

import shutil
import statistics
import tempfile
import timeit
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from bench import library, report, toolchain
from bench.timing import seconds
from bench.toolchain import run_tool

_HOSTS = toolchain.BENCH / "hosts"
_PYTHON_CALLS = 2000


def _host_call(built: Path, scratch: Path, *compile_command: object) -> float:
    host = scratch / "host"
    run_tool(*compile_command, built / "libheat2d.a", "-O2", "-fopenmp", "-lm", "-o", host)
    return float(run_tool(host))


def _python_call(built: Path) -> float:
    diffuse = library.import_built(built, "heat2d").diffuse
    u = np.zeros((8, 8), np.float32)
    batches = timeit.repeat(partial(diffuse, u, alpha=0.2, steps=1), number=_PYTHON_CALLS)
    return min(batches) / _PYTHON_CALLS


def _call_costs(scratch: Path) -> Iterator[tuple[str, float]]:
    built = toolchain.build_program("heat2d")
    yield "C", _host_call(built, scratch, *toolchain.CC, "-I", built, _HOSTS / "call.c")
    yield "Python", _python_call(built)
    if shutil.which("gfortran"):
        sources = (built / "heat2d.f90", _HOSTS / "call.f90")
        yield "Fortran", _host_call(built, scratch, "gfortran", "-J", scratch, *sources)


def call_table() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [[host, f"{cost * 1e6:.2f}"] for host, cost in _call_costs(Path(scratch))]
    return report.table(["One step of heat2d on 8 x 8, from", "µs"], rows)


def _compile_seconds(command: str, program: str) -> float:
    source = toolchain.program_path(program)
    with tempfile.TemporaryDirectory() as scratch:
        return seconds(partial(run_tool, toolchain.stnc(), command, source, "-o", scratch))


def _compile_row(command: str, programs: Sequence[str]) -> list[str]:
    times = {program: _compile_seconds(command, program) for program in programs}
    worst = max(times, key=times.__getitem__)
    median = statistics.median(times.values())
    return [f"`stnc {command}`", f"{median:.3f}", f"{times[worst]:.3f}", worst]


def compile_table(programs: Sequence[str]) -> str:
    header = [f"Over {len(programs)} programs", "Median, s", "Worst, s", "Worst program"]
    return report.table(header, [_compile_row(command, programs) for command in ("emit", "build")])
