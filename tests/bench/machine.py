"""Names the hardware, and measures its limits."""

import ctypes
import os
import platform
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from bench import toolchain
from bench.arrays import aligned_copy
from bench.timing import best_seconds, in_own_process

_COPIED_FLOATS = 2**27
_MULTIPLY_ADD_ROUNDS = 5_000_000


@dataclass(frozen=True)
class Limits:
    # Read and written, together.
    bytes_per_second: float
    f32_operations_per_second: float


def _bandwidth(library: ctypes.CDLL) -> float:
    source = aligned_copy(np.broadcast_to(np.float32(1), _COPIED_FLOATS))
    target = aligned_copy(source)
    arguments = (ctypes.c_long(source.size), source.ctypes, target.ctypes)
    copies = (library.copy_by_library, library.copy_by_loop)
    return 2 * source.nbytes / min(best_seconds(partial(copy, *arguments)) for copy in copies)


def _arithmetic_rate(library: ctypes.CDLL) -> float:
    library.multiply_add.restype = ctypes.c_long
    rounds, factor = ctypes.c_long(_MULTIPLY_ADD_ROUNDS), ctypes.c_float(0.5)
    run = partial(library.multiply_add, rounds, factor, ctypes.byref(ctypes.c_float()))
    return int(run()) / best_seconds(run)


def _measure_here() -> Limits:
    library = toolchain.load_c(toolchain.BENCH / "machine.c")
    return Limits(_bandwidth(library), _arithmetic_rate(library))


def measure() -> Limits:
    return in_own_process(_measure_here)


def _processor() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "model name" not in facts or "cpu family" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"


def _caches() -> list[str]:
    def fact(cache: Path, name: str) -> str:
        return (cache / name).read_text().strip()

    caches = sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"))
    return [
        f"L{fact(cache, 'level')} {fact(cache, 'size')}"
        for cache in caches
        if (cache / "size").exists() and fact(cache, "type") != "Instruction"
    ]


def threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))


def describe() -> str:
    compiler = toolchain.run_tool(*toolchain.CC, "--version").splitlines()[0]
    return ", ".join([_processor(), *_caches(), f"{threads()} threads", compiler])
