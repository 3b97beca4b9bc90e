"""Calls the kernels of a compiled stencil program on NumPy arrays.

Each kernel is a function of this module, which any thread may call, and a method of `Context`,
which also holds bound maps and sparse spaces. `inout` arrays change in place. `out` parameters
and `inout` scalars are returned, in order. A library for CUDA also takes, in place, any array
with `__cuda_array_interface__`.
"""

# zip's `strict` would rule out Python 3.9.
# ruff: noqa: B905
from __future__ import annotations

import ctypes
import os
import struct
import threading
import weakref
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from numpy.typing import NDArray


class Error(Exception):
    """A call to the library failed. The context is still usable."""


class ArgumentError(Error, ValueError):
    """A shape, size or entry is wrong, or arguments overlap."""


class UnboundError(Error):
    """A map or sparse space that the kernel needs is not bound."""


class RequireError(Error):
    """A `require` of the program did not hold."""


class BoundsError(Error, IndexError):
    """An index left its field."""


class DivisionError(Error, ZeroDivisionError):
    """An integer was divided by zero."""


class ConflictError(Error):
    """Two iterations wrote to one element."""


class DepthError(Error, RecursionError):
    """Kernel calls went too deep."""


class AllocationError(Error, MemoryError):
    """Memory ran out."""


class CancelledError(Error):
    """The progress callback asked to stop."""


class DeviceError(Error, RuntimeError):
    """There is no GPU, or a call of CUDA failed."""


# The rest of this part mirrors the C header. The errors are in the order of their statuses.
_ERRORS = (
    Error,
    ArgumentError,
    UnboundError,
    RequireError,
    BoundsError,
    DivisionError,
    ConflictError,
    DepthError,
    AllocationError,
    CancelledError,
    DeviceError,
)
_MAX_RANK = 6
_UNSET = -1
_CSR, _COO, _MASK = 0, 1, 2
_HOST, _DEVICE = 0, 1
_Extents = ctypes.c_int64 * _MAX_RANK
_NOTHING = ctypes.c_int64()
_PYTHON_API = (
    ctypes.pythonapi.PyEval_SaveThread,
    ctypes.pythonapi.PyEval_RestoreThread,
    ctypes.pythonapi.PyErr_CheckSignals,
    ctypes.pythonapi.PyObject_CallFunction,
    ctypes.pythonapi.PyObject_IsTrue,
    ctypes.pythonapi.Py_DecRef,
)


class _Python(ctypes.Structure):
    _fields_ = (
        ("functions", ctypes.c_void_p * len(_PYTHON_API)),
        ("callback", ctypes.py_object),
        ("thread_state", ctypes.c_void_p),
        ("next_check", ctypes.c_double),
    )


class _Argument(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("shape", ctypes.c_void_p),
        ("stride", ctypes.c_void_p),
        ("memory", ctypes.c_int),
    )


class _Map(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("shape", _Extents),
        ("stride", _Extents),
        ("index_bits", ctypes.c_int),
        ("base", ctypes.c_int),
    )


class _Sparse(ctypes.Structure):
    _fields_ = (
        ("format", ctypes.c_int),
        ("shape", _Extents),
        ("count", ctypes.c_int64),
        ("start", ctypes.c_void_p),
        ("index", ctypes.c_void_p * _MAX_RANK),
        ("mask", ctypes.c_void_p),
        ("values", ctypes.c_void_p),
        ("index_bits", ctypes.c_int),
        ("base", ctypes.c_int),
    )


def _check_rank(name: str, shape: Sequence[int], rank: int) -> None:
    if len(shape) != rank:
        raise ArgumentError(f"'{name}' must have {rank} axes, but has shape {shape}")


def _matrix_entries(name: str, matrix: Any) -> tuple[_Sparse, list[NDArray[Any]], Any]:
    """Also gives the arrays that the entries point into, and the values. Rows need no copy."""
    is_compressed = matrix.ndim == 2 and hasattr(matrix, "format") and matrix.format == "csr"
    if is_compressed:
        arrays = (matrix.indptr, matrix.indices)
    else:
        matrix = matrix.tocoo()
        arrays = matrix.coords if hasattr(matrix, "coords") else (matrix.row, matrix.col)
    bits = 32 if {array.dtype for array in arrays} == {np.dtype(np.int32)} else 64
    held = [_convert(name, array, f"int{bits}", 1) for array in arrays]
    addresses = [array.ctypes.data for array in held]
    fits = 0 <= matrix.nnz <= len(held[-1]) and matrix.nnz <= len(matrix.data)
    if is_compressed and (len(held[0]) != matrix.shape[0] + 1 or not fits):
        raise ArgumentError(f"the arrays of '{name}' do not fit its shape {matrix.shape}")
    entries = _Sparse(_CSR if is_compressed else _COO, matrix.shape, matrix.nnz, index_bits=bits)
    entries.start = addresses.pop(0) if is_compressed else None
    entries.index[: len(addresses)] = addresses
    return entries, held, matrix.data[: matrix.nnz]


def _convert(name: str, value: Any, dtype: Any, rank: int) -> NDArray[Any]:
    """Gives a dense array of the type. Floats are rounded; nothing else may lose information."""
    array = np.asarray(value)
    dtype = np.dtype(dtype)
    if array.dtype.kind not in ("b" if dtype.kind == "b" else "biuf"):
        raise TypeError(f"'{name}' must hold {dtype}, and {array.dtype} does not convert to that")
    _check_rank(name, array.shape, rank)
    with np.errstate(all="ignore"):
        result = np.require(array, dtype, ["C", "A"])
    if dtype.kind in "iu" and array.dtype != dtype:
        changed = (result != array) | ((result < 0) != (array < 0))
        if changed.any():
            raise ArgumentError(f"'{name}' holds {array[changed][0]}, which is no {dtype}")
    return result


class _DeviceView:
    """Shows NumPy the layout of an array on a GPU. Its elements must never be read."""

    def __init__(self, name: str, interface: dict[str, Any]) -> None:
        if interface.get("mask") is not None:
            raise TypeError(f"'{name}' has a mask, which the library cannot honour")
        address, read_only = interface["data"]
        self.__array_interface__ = {
            "version": 3,
            "shape": (*interface["shape"],),
            "strides": (*interface["strides"],) if interface.get("strides") else None,
            "typestr": interface["typestr"],
            # An empty array has the address 0, which NumPy refuses.
            "data": (address or ctypes.addressof(_NOTHING), read_only),
        }


class _Scalar:
    """The place of a scalar parameter in a call."""

    def __init__(self, argument: _Argument, name: str, dtype: str, intent: str) -> None:
        self.argument, self.name, self.dtype, self.intent = argument, name, np.dtype(dtype), intent
        self.returned = intent != "in"
        self.cell = np.ctypeslib.as_ctypes_type(self.dtype)()
        self.address = ctypes.addressof(self.cell)
        self.plain_type = {"f": float, "b": bool}.get(self.dtype.kind, int)

    def fill(self, value: Any) -> Any:
        if value is None:
            # The library knows the defaults, and says so if there is none.
            self.argument.data = self.address if self.intent == "out" else None
            return self.cell
        self.argument.data = self.address
        if type(value) is self.plain_type:
            self.cell.value = value
            if self.plain_type is float or self.cell.value == value:
                return self.cell
        self.cell.value = _convert(self.name, value, self.dtype, 0).item()
        return self.cell


class _Field:
    """The place of a field parameter in a call."""

    def __init__(self, argument: _Argument, name: str, dtype: str, intent: str, rank: int) -> None:
        self.argument, self.name, self.dtype, self.intent = argument, name, np.dtype(dtype), intent
        self.returned = intent == "out"
        self.rank = rank
        self.stream: int | None = None  # on which the latest array's producer may still work
        self.layout = (ctypes.c_int64 * (2 * rank))()
        self.pack = struct.Struct(f"{2 * rank}q").pack_into
        self.address = ctypes.addressof(self.layout)
        argument.stride = self.address + ctypes.sizeof(self.layout) // 2

    def fill(self, value: Any) -> Any:
        """Returns the array that the call uses, or None for an output that has none yet."""
        self.stream, self.argument.memory = None, _HOST
        if value is None and self.intent == "out":
            self.argument.shape = None
            return None
        fault = self.find_fault(value)
        if fault and hasattr(value, "__cuda_array_interface__"):
            self.point_to_device(value.__cuda_array_interface__)
            return value
        if fault and self.intent != "in":
            raise fault
        array = _convert(self.name, value, self.dtype, self.rank) if fault else value
        self.point_to(array)
        return array

    def point_to_device(self, interface: dict[str, Any]) -> None:
        layout = np.asarray(_DeviceView(self.name, interface))
        fault = self.find_fault(layout)
        if fault:
            raise fault
        self.point_to(layout)
        self.stream, self.argument.memory = interface.get("stream"), _DEVICE

    def point_to(self, array: NDArray[Any]) -> None:
        _check_rank(self.name, array.shape, self.rank)
        width = array.itemsize
        self.pack(self.layout, 0, *array.shape, *[step // width for step in array.strides])
        self.argument.shape = self.address
        self.argument.data = array.ctypes.data

    def find_fault(self, value: Any) -> Exception | None:
        """Why the library cannot work on the value's own memory."""
        if not isinstance(value, np.ndarray) or value.dtype != self.dtype:
            found = value.dtype if isinstance(value, np.ndarray) else type(value).__name__
            return TypeError(f"'{self.name}' must be an array of {self.dtype}, not {found}")
        flags = value.flags
        if not flags.writeable and self.intent != "in":
            return ArgumentError(f"'{self.name}' is written, but the array is read-only")
        if not flags.aligned:
            return ArgumentError(f"the elements of '{self.name}' are not aligned")
        # To the library, strides that are all zero mean a dense array.
        if not flags.c_contiguous and value.strides.count(0) == value.ndim:
            return ArgumentError(f"the elements of '{self.name}' overlap")
        return None


class _Call:
    """The arguments of one kernel, laid out once so that a call only has to fill them in."""

    def __init__(self, parameters: Sequence[tuple[str, str, str, int]]) -> None:
        self.arguments = (_Argument * len(parameters))()
        self.places: list[_Scalar | _Field] = [
            _Field(argument, name, dtype, intent, rank)
            if rank
            else _Scalar(argument, name, dtype, intent)
            for argument, (name, dtype, intent, rank) in zip(self.arguments, parameters)
        ]

    def streams(self) -> list[int]:
        return [place.stream for place in self.places if isinstance(place, _Field) and place.stream]

    def results(self, held: Sequence[Any]) -> Any:
        results = [
            value.value if isinstance(place, _Scalar) else value
            for place, value in zip(self.places, held)
            if place.returned
        ]
        return (*results,) if len(results) > 1 else results[0] if results else None


class _Library:
    """The shared library: the one beside this file, or else the one that the system finds."""

    def __init__(self, name: str, kernels: Sequence[Sequence[tuple[str, str, str, int]]]) -> None:
        beside = os.path.join(os.path.dirname(os.path.abspath(__file__)), f"lib{name}.so")
        self.code = ctypes.CDLL(beside if os.path.exists(beside) else f"lib{name}.so")
        self.name, self.kernels = name, kernels
        self.new, self.error = self.find("new"), self.find("error")
        self.find_shapes = self.find("find_shapes")
        # This one is entered with the GIL, and may leave an exception to be raised.
        self.call = ctypes.PyDLL(self.code._name)[f"{name}_context_call_from_python"]
        self.functions = (*[ctypes.cast(entry, ctypes.c_void_p) for entry in _PYTHON_API],)
        self.new.restype = ctypes.c_void_p
        self.error.restype = ctypes.c_char_p
        self.threads = threading.local()
        self.is_cuda = hasattr(self.code, f"{name}_context_set_stream")

    def find(self, verb: str) -> Any:
        return self.code[f"{self.name}_context_{verb}"]

    def call_in_thread(self, kernel: int, values: Sequence[Any], sizes: dict[str, Any]) -> Any:
        """Calls a kernel in a context that belongs to the calling thread."""
        try:
            context = self.threads.context
        except AttributeError:
            context = self.threads.context = _Context(self, {})
        return context._call(kernel, values, sizes)


class _Turn:
    """Lets one call at a time use a context. Other threads wait; its own callback cannot."""

    def __init__(self) -> None:
        self.lock, self.taken = threading.RLock(), False

    def __enter__(self) -> None:
        self.lock.acquire()
        if self.taken:
            self.lock.release()
            raise Error("a progress callback must not use the context that runs it")
        self.taken = True

    def __exit__(self, *exception: object) -> None:
        self.taken = False
        self.lock.release()


class _Context:
    def __init__(self, library: _Library, sizes: dict[str, Any]) -> None:
        self._library, self._turn = library, _Turn()
        self._handle = ctypes.c_void_p(library.new())
        if not self._handle:
            raise AllocationError("no memory for a context")
        # At exit, another thread may still be inside a call.
        weakref.finalize(self, library.find("free"), self._handle).atexit = False
        self._calls = [_Call(parameters) for parameters in library.kernels]
        self._sizes: dict[str, int | None] = {}
        self._stream: int | None = None
        self._python = ctypes.pointer(_Python(library.functions))
        for name, value in sizes.items():
            self.set_size(name, value)

    def set_threads(self, threads: int) -> None:
        """Sets the number of threads. 0 leaves it to OpenMP."""
        self._use(self._library.find("set_threads"), _convert("threads", threads, "i4", 0).item())

    def set_device(self, device: int) -> None:
        """Chooses the GPU by its number, before the first call."""
        self._require_cuda()
        self._use(self._library.find("set_device"), _convert("device", device, "i4", 0).item())

    def set_stream(self, stream: int | None) -> None:
        """Runs the calls on the cudaStream_t with this address. None leaves it to the arrays."""
        self._require_cuda()
        with self._turn:
            self._stream = None if stream is None else _convert("stream", stream, "u8", 0).item()

    def set_size(self, name: str, value: int | None) -> None:
        """Fixes a size or a set's size, by its name in the program. None frees it."""
        with self._turn:
            self._set_size(name, value)
            self._sizes[name] = value

    def set_progress(self, callback: Callable[[int, int], object] | None) -> None:
        """Calls `callback(done, total)` between time blocks; `total` is -1 where it is unknown.

        A true result ends the call with CancelledError, and an exception ends it with itself.
        """
        with self._turn:
            given = () if callback is None else (callback,)
            self._python = ctypes.pointer(_Python(self._library.functions, *given))

    def _require_cuda(self) -> None:
        if not self._library.is_cuda:
            raise DeviceError("this library runs on the CPU; build it with --target cuda")

    def _follow(self, streams: Sequence[int]) -> None:
        """Puts the next call after the work of all these streams."""
        own = streams[0] if streams and self._stream is None else self._stream
        find = self._library.find
        self._check(find("set_stream")(self._handle, ctypes.c_void_p(own)))
        for stream in {*streams} - {own}:
            self._check(find("await_stream")(self._handle, ctypes.c_void_p(stream)))

    def _check(self, status: int) -> None:
        if status:
            raise _ERRORS[status](self._library.error(self._handle).decode(errors="replace"))

    def _use(self, function: Any, *arguments: Any) -> None:
        with self._turn:
            self._check(function(self._handle, *arguments))

    def _set_size(self, name: str, value: int | None) -> None:
        size = _UNSET if value is None else _convert(name, value, "i8", 0).item()
        if value is not None and size < 0:
            raise ArgumentError(f"the size '{name}' cannot be {size}")
        function = self._library.find("set_size")
        self._check(function(self._handle, name.encode(), ctypes.c_int64(size)))

    def _call(self, kernel: int, values: Sequence[Any], sizes: dict[str, Any]) -> Any:
        """Runs a kernel. The sizes that are not None hold for this call only."""
        given = [name for name, value in sizes.items() if value is not None]
        with self._turn:
            try:
                for name in given:
                    self._set_size(name, sizes[name])
                return self._run(kernel, values)
            finally:
                for name in given:
                    self._set_size(name, self._sizes.get(name))

    def _run(self, kernel: int, values: Sequence[Any]) -> Any:
        call = self._calls[kernel]
        # This list keeps converted arrays alive while the library reads them.
        held = [place.fill(value) for place, value in zip(call.places, values)]
        if [value for value in held if value is None]:
            held = self._allocate_outputs(kernel, held)
        if self._library.is_cuda:
            self._follow(call.streams())
        self._check(self._library.call(self._handle, kernel, call.arguments, self._python))
        return call.results(held)

    def _allocate_outputs(self, kernel: int, held: Sequence[Any]) -> list[Any]:
        call = self._calls[kernel]
        shapes = (_Extents * len(held))()
        self._check(self._library.find_shapes(self._handle, kernel, call.arguments, shapes))
        return [
            place.fill(np.empty(shape[: place.rank], place.dtype))
            if value is None and isinstance(place, _Field)
            else value
            for place, value, shape in zip(call.places, held, shapes)
        ]

    def _bind_map(self, symbol: str, name: str, rank: int, table: Any) -> None:
        array = _convert(name, table, "i8", rank)
        entries = _Map(array.ctypes.data, array.shape, index_bits=64)
        self._use(self._library.code[symbol], ctypes.byref(entries))

    def _bind_sparse(
        self, symbol: str, name: str, rank: int, dtype: str | None, given: Any
    ) -> None:
        if hasattr(given, "tocoo"):
            _check_rank(name, given.shape, rank)
            entries, held, values = _matrix_entries(name, given)
        else:
            given = np.asarray(given)
            held = [_convert(name, given != 0, bool, rank)]
            entries = _Sparse(_MASK, held[0].shape, mask=held[0].ctypes.data)
            values = given[held[0]]
        if dtype:
            values = _convert(name, values, dtype, 1)
            entries.values = values.ctypes.data
        self._use(self._library.code[symbol], ctypes.byref(entries))

    def _update(self, symbol: str, name: str, dtype: str, values: Any) -> None:
        array = _convert(name, values, dtype, 1)
        self._use(self._library.code[symbol], array.ctypes, ctypes.c_int64(array.size))

    def _count(self, symbol: str) -> int:
        count = ctypes.c_int64()
        self._use(self._library.code[symbol], ctypes.byref(count))
        return count.value

    def _points(self, symbol: str, count_symbol: str, rank: int) -> NDArray[np.int64]:
        # No other thread may bind more points between the two calls.
        with self._turn.lock:
            points = np.empty((self._count(count_symbol), rank), np.int64)
            self._use(self._library.code[symbol], points.ctypes, 0)
        return points
