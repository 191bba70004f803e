"""As much of libhurstle's public API as the benchmark calls, through ctypes."""

import ctypes
from collections.abc import Sequence
from ctypes import (
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from functools import cache
from pathlib import Path
from typing import Any

DTYPES = {"float64": 0, "float32": 1}
DEVICE_KINDS = {"cpu": 0, "cuda": 1, "opencl": 2}


class Error(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 4096))


class Array(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("offset", c_int64),
        ("device", c_void_p),
        ("buffer", c_void_p),
        ("dtype", c_int),
        ("rank", c_int32),
        ("shape", c_int64 * 8),
        ("strides", c_int64 * 8),
    )


class DeviceInfo(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("kind", c_int),
        ("is_gpu", c_bool),
        ("has_f64", c_bool),
        ("has_compiler", c_bool),
        ("compute_major", c_int32),
        ("compute_minor", c_int32),
        ("multiprocessors", c_int32),
        ("max_threads", c_int32),
        ("max_shared_bytes", c_int64),
        ("max_buffer_bytes", c_int64),
        ("total_bytes", c_int64),
        ("free_bytes", c_int64),
        ("model", c_char * 256),
        ("driver", c_char * 256),
        ("compiler", c_char * 512),
    )


class Parameter(Structure):
    _fields_ = (("name", c_char_p), ("value", c_double), ("text", c_char_p), ("array", c_void_p))


class SimulationOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("model", c_char_p),
        ("parameters", POINTER(Parameter)),
        ("parameter_count", c_size_t),
        ("steps", c_int64),
        ("horizon", c_double),
        ("dtype", c_int),
        ("paths_per_draw", c_int64),
        ("antithetic", c_bool),
        ("every", c_int64),
        ("times", POINTER(c_double)),
        ("time_count", c_size_t),
        ("events", c_int64),
        ("components", c_char_p),
        ("noise", c_bool),
        ("model_file", c_char_p),
        ("model_source", c_char_p),
        ("model_options", c_void_p),
    )


class SimulationInputs(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("seed", c_uint64),
        ("first_path", c_uint64),
        ("parameters", POINTER(Parameter)),
        ("parameter_count", c_size_t),
    )


class DiffInputs(Structure):
    _fields_ = (("size", c_size_t), ("d", c_double))


class DiffOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("d", c_double),
        ("threshold", c_double),
        ("window", c_int64),
        ("expanding", c_bool),
        ("whole_first", c_bool),
        ("warmup", c_int),
        ("method", c_int),
        ("missing", c_int),
        ("log", c_bool),
        ("dtype", c_int),
        ("length", c_int64),
    )


HANDLE = c_void_p
OUT = POINTER(c_void_p)
VIEW = POINTER(Array)

# The result and the arguments of hst_<name>. A result of Error is a status, with the hst_error
# that goes with it left off the arguments.
SIGNATURES: dict[str, tuple[Any, Sequence[Any]]] = {
    "version": (c_char_p, []),
    "array_matrix": (Array, [c_void_p, HANDLE, c_int, c_int64, c_int64]),
    "device_count": (Error, [c_int, POINTER(c_int)]),
    "device_open": (Error, [c_char_p, OUT]),
    "device_name": (c_char_p, [HANDLE]),
    "device_describe": (Error, [HANDLE, POINTER(DeviceInfo)]),
    "cpu_set_threads": (Error, [c_int]),
    "buffer_create": (Error, [HANDLE, c_int64, HANDLE, OUT]),
    "buffer_create_pinned": (Error, [HANDLE, c_int64, OUT]),
    "buffer_free": (None, [HANDLE]),
    "buffer_data": (c_void_p, [HANDLE]),
    "buffer_matrix": (Array, [HANDLE, c_int, c_int64, c_int64]),
    "buffer_write": (Error, [HANDLE, c_int64, c_void_p, c_int64, HANDLE]),
    "buffer_read": (Error, [HANDLE, c_int64, c_void_p, c_int64, HANDLE]),
    "buffer_copy": (Error, [HANDLE, c_int64, HANDLE, c_int64, c_int64, HANDLE]),
    "buffer_fill": (Error, [HANDLE, c_int64, c_int64, c_void_p, c_size_t, HANDLE]),
    "simulation_create": (Error, [HANDLE, POINTER(SimulationOptions), OUT]),
    "simulation_describe": (Error, [HANDLE, c_void_p]),
    "simulation_run": (Error, [HANDLE, c_uint64, c_uint64, VIEW, HANDLE]),
    "simulation_run_with": (Error, [HANDLE, POINTER(SimulationInputs), VIEW, HANDLE]),
    "simulation_free": (None, [HANDLE]),
    "diff_create": (Error, [HANDLE, POINTER(DiffOptions), OUT]),
    "diff_method_name": (c_char_p, [HANDLE]),
    "diff_run": (Error, [HANDLE, VIEW, VIEW, HANDLE]),
    "diff_run_with": (Error, [HANDLE, POINTER(DiffInputs), VIEW, VIEW, HANDLE]),
    "diff_free": (None, [HANDLE]),
    "inverse_create": (Error, [HANDLE, POINTER(DiffOptions), OUT]),
    "inverse_run_with": (Error, [HANDLE, POINTER(DiffInputs), VIEW, VIEW, c_int64, VIEW, HANDLE]),
    "inverse_free": (None, [HANDLE]),
    "diff_filter_create": (Error, [HANDLE, c_int64, OUT]),
    "diff_filter_push": (Error, [HANDLE, VIEW, VIEW]),
    "diff_filter_free": (None, [HANDLE]),
    "unitroot_run": (Error, [c_void_p, VIEW, c_void_p]),
    "estimate_run": (Error, [c_void_p, VIEW, c_void_p, c_void_p]),
    "order_find": (Error, [c_void_p, VIEW, c_void_p, c_void_p]),
}


class LibraryError(Exception):
    """A call returned a status other than HST_OK."""


@cache
def _function(shared: ctypes.CDLL, name: str) -> Any:
    result, arguments = SIGNATURES[name]
    function = shared[f"hst_{name}"]
    function.restype = c_int if result is Error else result
    function.argtypes = [*arguments, POINTER(Error)] if result is Error else arguments
    return function


class Library:
    def __init__(self, path: Path) -> None:
        self._shared = ctypes.CDLL(str(path))
        self._error = Error()

    def call(self, name: str, *arguments: object) -> Any:
        """Calls hst_<name>, and raises LibraryError for a status that is not HST_OK."""
        function = _function(self._shared, name)
        if SIGNATURES[name][0] is not Error:
            return function(*arguments)
        if function(*arguments, self._error) != 0:
            raise LibraryError(self._error.message.decode(errors="replace"))
        return None

    def create(self, name: str, *arguments: object) -> c_void_p:
        """Calls a function whose last argument receives a handle, and gives that."""
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def count_devices(self, kind: str) -> int:
        count = c_int()
        self.call("device_count", DEVICE_KINDS[kind], byref(count))
        return count.value

    def describe(self, device: c_void_p) -> DeviceInfo:
        info = DeviceInfo(size=ctypes.sizeof(DeviceInfo))
        self.call("device_describe", device, info)
        return info
