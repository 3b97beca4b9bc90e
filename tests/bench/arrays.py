"""The arrays that contenders work on, and the comparison of their results."""

import ctypes
import math
import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
# A kernel's arguments or results by name. A scalar is an array without axes.
Values = dict[str, Array]

CACHE_LINE = 64


def aligned_copy(array: Array) -> Array:
    """A copy that starts on a cache line, so that no contender depends on the allocator's luck."""
    memory = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def c_argument(array: Array, is_output: bool = False) -> object:
    """A scalar that is only read goes by value. A pointer keeps its array alive."""
    if array.ndim or is_output:
        return array.ctypes.data_as(ctypes.c_void_p)
    return np.ctypeslib.as_ctypes_type(array.dtype)(array.item())


def shared_like(array: Array) -> Array:
    """An array that a forked process can fill for its parent."""
    return np.frombuffer(mmap.mmap(-1, array.nbytes), array.dtype).reshape(array.shape)


def _pieces(array: Array) -> Iterator[Array]:
    """Slices along the first axis whose temporaries fit in cache."""
    array = np.atleast_1d(array)
    rows = max(1, 2**16 // math.prod(array.shape[1:]))
    return (array[first : first + rows] for first in range(0, len(array), rows))


def relative_error(found: Array, expected: Array) -> float:
    """The largest difference over the largest expected magnitude; NaN if either holds one."""
    real = np.promote_types(expected.dtype, np.float32)
    pairs = zip(_pieces(found), _pieces(expected), strict=True)
    peaks = [(abs(np.subtract(a, b, dtype=real)).max(), abs(b).max()) for a, b in pairs]
    difference, magnitude = np.max(peaks, axis=0)
    return float(difference / (magnitude or 1))


def has_denormals(array: Array) -> bool:
    if array.dtype.kind != "f":
        return False
    smallest = np.finfo(array.dtype).tiny
    return any(piece[abs(piece) < smallest].any() for piece in _pieces(array))
