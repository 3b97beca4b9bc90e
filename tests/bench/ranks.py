"""Times N ranks of one thread against one rank, and one plain process, of N threads.

From tests/: python3 -m bench.ranks [CASE]...
Each is the fastest of several calls of a library, after one that is not timed.
"""

import argparse
import ctypes
import importlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from bench.sparse import graphs

PROGRAMS = Path(__file__).resolve().parent / "programs"
STNC = os.environ.get("STNC", PROGRAMS.parents[2] / "build" / "stnc")
# By case: the program, its kernel, and the points along each axis.
CASES = {
    "heat3d": ("heat3d", "diffuse", 512),
    "wave3d": ("wave3d", "propagate", 384),
    "cg": ("sparse", "cg", 1000),
}
STEPS, ITERATIONS = 32, 100


def laplacian(nodes: int) -> Any:
    """Of a triangulation, after reverse Cuthill-McKee."""
    graph = graphs.after_rcm(graphs.mesh(2, np.random.default_rng(0), nodes)).astype(float)
    return sparse.csr_matrix(sparse.diags(np.diff(graph.indptr) + 1e-6) - graph)


def block_shape(context: Any, kernel: str, field: str, whole: tuple[int, ...]) -> tuple[int, ...]:
    """The Python module has no such function, so this calls the library's, if it is for MPI."""
    function = getattr(context._library.code, "timed_context_block", None)
    shape = (ctypes.c_int64 * len(whole))(*whole)
    if function and function(context._handle, kernel.encode(), field.encode(), None, shape):
        raise SystemExit(f"no block of {field}")
    return tuple(shape)


def prepare_call(module: Any, case: str, scale: float) -> Callable[[], object]:
    _, kernel, side = CASES[case]
    side = round(side * scale)
    if case == "cg":
        context = module.Context(A=laplacian(side**2))
        b = np.random.default_rng(0).random(block_shape(context, kernel, "b", (side**2,)))
        x = np.empty_like(b)
        return lambda: context.cg(b=b, x=x, tolerance=0, limit=ITERATIONS)
    context = module.Context(nz=side, ny=side, nx=side)
    u = np.ones(block_shape(context, kernel, "u", (side,) * 3), np.float32)
    fields = [u] if case == "heat3d" else [u, u.copy(), u / 10]
    return lambda: getattr(context, kernel)(*fields, steps=STEPS)


def time_calls(folder: Path, case: str, options: argparse.Namespace) -> None:
    """One rank's part. A call ends on all ranks together, so all print the same but for noise."""
    sys.path.insert(0, str(folder))
    library = ctypes.CDLL(str(folder / "libtimed.so"))
    is_mpi = hasattr(library, "timed_context_block")
    if is_mpi:
        library.MPI_Init(None, None)
    call, seconds = prepare_call(importlib.import_module("timed"), case, options.scale), []
    for _ in range(1 + options.repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    os.write(1, f"{min(seconds[1:])} ".encode())
    if is_mpi:
        library.MPI_Finalize()


def build(case: str, folder: Path, *flags: str) -> Path:
    """Only the case's kernel, since ranks refuse the sweeps beside it."""
    program, kernel, _ = CASES[case]
    head, *kernels = re.split(r"(?m)^(?=kernel )", (PROGRAMS / f"{program}.stn").read_text())
    folder.mkdir()
    source = folder / "timed.stn"
    source.write_text(head + next(k for k in kernels if k.startswith(f"kernel {kernel}(")))
    subprocess.run([STNC, "build", source, "-o", folder, *flags], check=True)
    return folder


def measure(case: str, folder: Path, ranks: int, threads: int) -> float:
    """With no ranks it is a plain process."""
    command = [sys.executable, "-m", "bench.ranks", *sys.argv[1:], f"--time={folder}:{case}"]
    launcher = ["mpiexec", "--bind-to", "none", "-n", str(ranks)] if ranks else []
    settings = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
    times = subprocess.check_output(launcher + command, env=os.environ | settings, text=True)
    return max(map(float, times.split()))


def compare(case: str, many: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for_mpi = build(case, Path(folder, "mpi"), "--mpi")
        spread, one = measure(case, for_mpi, many, 1), measure(case, for_mpi, 1, many)
        plain = measure(case, build(case, Path(folder, "plain")), 0, many)
    shares = f"{one / spread:.0%} | {plain / spread:.0%}"
    return f"| {case} | {spread:.3f} | {one:.3f} | {plain:.3f} | {shares} |"


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m bench.ranks", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="of each axis")
    parser.add_argument("--time", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not set(options.cases) <= set(CASES):
        parser.error(f"the cases are {', '.join(CASES)}")
    if options.time:
        folder, _, case = options.time.rpartition(":")
        time_calls(Path(folder), case, options)
        return
    print(f"| Case | {options.ranks} ranks, s | 1 rank, s | No MPI, s | Of 1 rank | Of no MPI |")
    for case in options.cases or CASES:
        print(compare(case, options.ranks), flush=True)


if __name__ == "__main__":
    main()
