"""Calls of the C functions in c/. c/csr.h says what they take."""

import ctypes
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from bench.arrays import Values, aligned_copy, c_argument
from bench.sparse.cases import Problem
from bench.sparse.spaces import Matrix
from bench.timing import Variant

SOURCES = Path(__file__).parent / "c"
# The work buffer of a solver holds this many.
SOLVER_VECTORS = 3


class Csr(ctypes.Structure):
    _fields_ = (
        ("rows", ctypes.c_long),
        ("starts", ctypes.c_void_p),
        ("columns", ctypes.c_void_p),
        ("values", ctypes.c_void_p),
        ("diagonal", ctypes.c_void_p),
    )

    def __init__(self, matrix: Matrix) -> None:
        members = (matrix.indptr, matrix.indices, matrix.data, matrix.diagonal())
        self.arrays = [aligned_copy(member) for member in members]
        super().__init__(matrix.shape[0], *(array.ctypes.data for array in self.arrays))


def variant(
    function: Callable[..., object],
    problem: Problem,
    leading: Iterable[object],
    arguments: Values,
    scratch: int,
) -> Variant:
    """The work buffer is `scratch` times as large as the first argument, and starts as zero."""
    case = problem.case
    buffers = {name: aligned_copy(value) for name, value in arguments.items()}
    first = next(iter(arguments.values()))
    work = aligned_copy(np.zeros(scratch * first.size, first.dtype))
    words = [
        *map(_leading_word, leading),
        *(c_argument(buffer, name in case.outputs) for name, buffer in buffers.items()),
        c_argument(work),
    ]

    def load() -> None:
        for name in case.updated:
            buffers[name][...] = arguments[name]

    return Variant(load, lambda: function(*words), lambda: {n: buffers[n] for n in case.results})


def _leading_word(value: object) -> object:
    if isinstance(value, int):
        return ctypes.c_long(value)
    return c_argument(aligned_copy(value)) if isinstance(value, np.ndarray) else value
