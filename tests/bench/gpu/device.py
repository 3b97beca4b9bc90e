"""Arrays on a GPU, with no package but NumPy. CUDACXX may name the emulation's nvcc."""

import ctypes
import os
import shlex
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench.arrays import Array
from bench.toolchain import ToolError, run_tool

HERE = Path(__file__).resolve().parent
NATIVE = "-arch=native"
NVCC = shlex.split(os.environ.get("CUDACXX") or "nvcc")


def load_cuda(
    source: Path, folder: Path, nvcc: Sequence[object] = NVCC, libraries: Sequence[str] = ()
) -> ctypes.CDLL:
    library = folder / f"{source.stem}.so"
    flags = ["-O2", "-std=c++20", NATIVE, "-shared", "-Xcompiler=-fPIC"]
    run_tool(*nvcc, *flags, source, "-o", library, *libraries)
    return ctypes.CDLL(str(library))


def call(function: Any, *arguments: object) -> None:
    """Calls a function that gives NULL or a message. Plain integers go as 64 bits."""
    function.restype = ctypes.c_char_p
    words = [ctypes.c_int64(word) if isinstance(word, int) else word for word in arguments]
    if message := function(*words):
        raise ToolError(f"{function.__name__} failed: {message.decode()}")


class Device:
    def __init__(self, folder: Path, nvcc: Sequence[object] = NVCC) -> None:
        self.code = load_cuda(HERE / "device.cu", folder, nvcc)

    def select(self, number: int) -> None:
        call(self.code.device_select, ctypes.c_int(number))

    def new_stream(self) -> int:
        """It does not wait for the default stream, nor that for it."""
        stream = ctypes.c_int64()
        call(self.code.device_new_stream, ctypes.byref(stream))
        return stream.value

    def wait(self, stream: int = 0) -> None:
        call(self.code.device_wait, stream)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> "DeviceArray":
        return DeviceArray(self, shape, dtype)

    def put(self, array: Array) -> "DeviceArray":
        copy = self.empty(array.shape, array.dtype)
        copy.write(array)
        return copy


class DeviceArray:
    """A dense array. Its elements are undefined at first."""

    def __init__(self, device: Device, shape: tuple[int, ...], dtype: Any) -> None:
        self.code, self.shape, self.dtype = device.code, shape, np.dtype(dtype)
        self.nbytes = int(np.prod(shape)) * self.dtype.itemsize
        address = ctypes.c_int64()
        if self.nbytes:
            call(self.code.device_allocate, ctypes.byref(address), self.nbytes)
            weakref.finalize(self, call, self.code.device_free, address).atexit = False
        self.address = address.value
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": shape,
            "typestr": self.dtype.str,
            "data": (self.address, False),
        }

    def write(self, array: Array, offset: int = 0) -> None:
        """The offset is in bytes."""
        if array.size:
            dense = np.ascontiguousarray(array, self.dtype)
            call(self.code.device_write, self.address + offset, dense.ctypes, dense.nbytes)

    def read(self, shape: tuple[int, ...] | None = None, offset: int = 0) -> Array:
        array = np.empty(shape or self.shape, self.dtype)
        if array.size:
            call(self.code.device_read, array.ctypes, self.address + offset, array.nbytes)
        return array

    def start_copy(self, source: "DeviceArray", stream: int = 0) -> None:
        call(self.code.device_copy, self.address, source.address, self.nbytes, stream)
