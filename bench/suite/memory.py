"""Inputs and outputs. Every output starts as NaN, so that an unwritten value fails its check."""

import ctypes
from contextlib import ExitStack
from ctypes import c_void_p

import numpy as np

from suite.checks import Reader
from suite.formulas import Values
from suite.library import DTYPES, Array, Library

# A NaN as one f32, and twice over as an f64.
POISON = 0xFFFFFFFF


def host_output(count: int, dtype: str) -> Values:
    return np.full(count, np.nan, dtype)


def host_reader(values: Values) -> Reader:
    flat = values.reshape(-1)
    return lambda start, count: flat[start : start + count]


def host_view(library: Library, values: Values, rows: int) -> Array:
    dtype = DTYPES[values.dtype.name]
    view: Array = library.call(
        "array_matrix", values.ctypes.data, None, dtype, rows, values.size // rows
    )
    return view


class Buffer:
    """Values in one of the library's buffers, which `stack` frees."""

    def __init__(
        self, library: Library, handle: c_void_p, count: int, dtype: str, stack: ExitStack
    ) -> None:
        stack.callback(library.call, "buffer_free", handle)
        self.library = library
        self.handle = handle
        self.count = count
        self.dtype = dtype
        self.item_size = np.dtype(dtype).itemsize
        self.size = count * self.item_size
        self.address: int = library.call("buffer_data", handle)

    def view(self, rows: int) -> Array:
        view: Array = self.library.call(
            "buffer_matrix", self.handle, DTYPES[self.dtype], rows, self.count // rows
        )
        return view


class DeviceArray(Buffer):
    """On CUDA the rivals work in these too, so all have the same memory and the same checks."""

    def __init__(
        self, library: Library, device: c_void_p, count: int, dtype: str, stack: ExitStack
    ) -> None:
        size = count * np.dtype(dtype).itemsize
        handle = library.create("buffer_create", device, size, None)
        super().__init__(library, handle, count, dtype, stack)
        self.fill(POISON)

    def fill(self, word: int) -> None:
        pattern = ctypes.byref(ctypes.c_uint32(word))
        self.library.call("buffer_fill", self.handle, 0, self.size, pattern, 4, None)

    def write(self, values: Values) -> None:
        self.library.call("buffer_write", self.handle, 0, values.ctypes.data, values.nbytes, None)

    def read(self, start: int, count: int) -> Values:
        values = host_output(count, self.dtype)
        offset = start * self.item_size
        address = values.ctypes.data
        self.library.call("buffer_read", self.handle, offset, address, values.nbytes, None)
        return values

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return {
            "shape": (self.count,),
            "typestr": np.dtype(self.dtype).str,
            "data": (self.address, False),
            "strides": None,
            "version": 2,
        }


class PinnedArray(Buffer):
    def __init__(
        self, library: Library, device: c_void_p, count: int, dtype: str, stack: ExitStack
    ) -> None:
        size = count * np.dtype(dtype).itemsize
        handle = library.create("buffer_create_pinned", device, size)
        super().__init__(library, handle, count, dtype, stack)
        memory = memoryview((ctypes.c_char * size).from_address(self.address))
        self._values: Values = np.frombuffer(memory, dtype)
        self.fill(POISON)

    def fill(self, word: int) -> None:
        self._values.view(np.uint32).fill(word)

    def read(self, start: int, count: int) -> Values:
        return self._values[start : start + count].copy()
