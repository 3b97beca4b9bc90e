"""MKL's inspector-executor interface, told what it will be asked for and how often.

It has no loop over edges. Updates of vectors are the plain C peer's, which fuses them.
"""

import ctypes
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import machine, toolchain
from bench.arrays import Values
from bench.sparse import spaces
from bench.sparse.cases import Problem
from bench.sparse.peers import calls
from bench.timing import Variant

# MKL threads these even where one thread is faster, so both are tried.
_SWEEPS = ("forward", "gauss_seidel")


def _library() -> ctypes.CDLL:
    prefix = Path(sys.prefix)
    runtime = max((prefix / "lib").glob("libmkl_rt.so*"))
    flags = [f"-I{prefix / 'include'}", f"-Wl,--no-as-needed,{runtime},-rpath,{runtime.parent}"]
    return toolchain.load_c(calls.SOURCES / "mkl.c", *flags)


def _matrix(problem: Problem, arguments: Values) -> spaces.Matrix | None:
    if problem.case.name == "ocean":
        return spaces.ocean_matrix(problem.spaces["Ocean"], arguments["centre"])
    if problem.case.name == "columns":
        return spaces.smoothing_matrix(problem.spaces["neighbours"])
    return problem.spaces.get("A")


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    if (matrix := _matrix(problem, arguments)) is None:
        return
    library, name, a = _library(), problem.case.name, calls.Csr(matrix)
    levels = arguments["t"].shape[1:] if name == "columns" else ()
    inspect = library[f"inspect_{name}"]
    inspect.restype = ctypes.c_void_p
    scratch = 1 if levels else calls.SOLVER_VECTORS
    for threads in {1, machine.threads()} if name in _SWEEPS else {machine.threads()}:
        library.use_threads(threads)
        handle = ctypes.c_void_p(inspect(a, *map(ctypes.c_long, levels)))
        yield calls.variant(library[name], problem, [a, handle, *levels], arguments, scratch)
