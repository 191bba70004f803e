"""Other libraries' arrays as NumPy's or ours, over the same memory."""

from __future__ import annotations

import functools
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle import _core
from hurstle._interop import array as _array
from hurstle._interop import cuda as _cuda
from hurstle._interop.array import Array, Memory, Shape, Values
from hurstle._interop.mappings import maps_same_bytes
from hurstle._runtime import devices as _devices
from hurstle._runtime.keywords import BF16, CODES, DTYPES, F32, F64, OUTPUT_CODES

if TYPE_CHECKING:
    from numpy.typing import NDArray

DLPACK_PINNED, DLPACK_MANAGED = 3, 13
ON_HOST = (_array.DLPACK_CPU, DLPACK_PINNED)
ON_CUDA = (_array.DLPACK_CUDA, DLPACK_MANAGED)
DLPACK_DTYPES = {(_array.DLPACK_KINDS[each.kind], 8 * each.itemsize, 1): each for each in DTYPES}


class _HostMemory:
    """What NumPy keeps as the base of an array over another's memory."""

    def __init__(self, owner: object, **interface: object) -> None:
        self.owner = owner
        self.is_shared = False  # it is a mapping of a file or of shared memory
        self.__array_interface__ = {"version": 3, **interface}


def host_array(
    owner: object, data: int, dtype: np.dtype[Any], shape: Shape, strides: Shape, read_only: bool
) -> NDArray[Any]:
    if 0 in shape:
        return np.empty(shape, dtype)
    steps = tuple(stride * dtype.itemsize for stride in strides)
    layout: dict[str, object] = {"typestr": dtype.str, "shape": shape, "strides": steps}
    if dtype is BF16:
        layout["descr"] = dtype.descr
    return np.asarray(_HostMemory(owner, data=(data, read_only), **layout))


def _capsule(x: Any, stream: int | None) -> object:
    try:
        return x.__dlpack__(stream=stream, max_version=_array.DLPACK_VERSION)
    except TypeError:
        return x.__dlpack__(stream=stream)


def _is_tensor(x: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(x, torch.Tensor)


@functools.cache
def _tensor_dtypes() -> dict[Any, np.dtype[Any]]:
    torch = sys.modules["torch"]
    return {torch.float32: F32, torch.float64: F64}


@functools.cache
def _card(index: int) -> str:
    return _devices.open_device(f"cuda:{index}")


def _from_plain_cuda_tensor(x: Any, writes: bool) -> Array | None:
    """DLPack takes ten times as long. None for anything that needs its checks, or for a current
    stream that ours must be made to follow."""
    torch = sys.modules.get("torch")
    if torch is None or type(x) is not torch.Tensor or not x.is_cuda:
        return None
    dtype = _tensor_dtypes().get(x.dtype)
    if dtype is None or x.requires_grad or x.is_neg() or x.layout is not torch.strided:
        return None
    index = x.get_device()
    if torch._C._cuda_getCurrentRawStream(index):
        return None
    if writes:
        torch.autograd.graph.increment_version(x)
    memory = Memory(_card(index), x.data_ptr(), None, x)
    return _array.over(memory, 0, dtype, tuple(x.shape), x.stride())


def _from_tensor(name: str, x: Any, writes: bool) -> Values:
    """PyTorch's DLPack leaves out a lazy negation, and serves only the current card."""
    if x.is_neg():
        if writes:
            raise ValueError(f"{name} is a negated view; give {name}.resolve_neg()")
        x = x.resolve_neg()
    if x.is_cuda:
        with sys.modules["torch"].cuda.device(x.device):
            return _from_dlpack(name, x, writes)
    values = _from_dlpack(name, x, writes)
    if writes and isinstance(memory := getattr(values, "base", None), _HostMemory):
        memory.is_shared = x.is_shared()
    return values


def mark_written(*arrays: object) -> None:
    """Tells autograd that tensors have changed, so that it refuses a graph that saved them."""
    for x in arrays:
        if _is_tensor(x):
            sys.modules["torch"].autograd.graph.increment_version(x)


def _from_dlpack(name: str, x: Any, writes: bool) -> Values:
    # PyTorch would ask CUDA whether the tensor is pinned, which fails in a forked worker.
    is_host_tensor = _is_tensor(x) and x.is_cpu
    device_type = ON_HOST[0] if is_host_tensor else int(x.__dlpack_device__()[0])
    if device_type not in ON_HOST + ON_CUDA:
        raise BufferError(
            f"{name} is on a DLPack device of type {device_type}, not CUDA or the CPU"
        )
    # Naming our stream makes the producer order it after its own.
    capsule = _capsule(x, _cuda.LEGACY_STREAM if device_type in ON_CUDA else None)
    tensor = _core.dlpack_import(capsule)
    if writes and tensor["flags"] & (_array.DLPACK_READ_ONLY | _array.DLPACK_COPIED):
        raise ValueError(f"{name} is read-only")
    dtype = DLPACK_DTYPES.get(tensor["dtype"])
    if dtype is None or not (writes or dtype in CODES):
        what = getattr(x, "dtype", f"DLPack's type {tensor['dtype']}")
        raise TypeError(f"{name} holds {what}; convert it to float32 or float64")
    owner, data, shape = tensor["owner"], tensor["data"], tensor["shape"]
    strides = tensor["strides"] or _array.packed_strides(shape)
    device_type, index = tensor["device"]
    if device_type in ON_HOST:
        return host_array(owner, data, dtype, shape, strides, not writes)
    card = _cuda.card_of(data) if device_type == DLPACK_MANAGED else index
    memory = Memory(_devices.open_device(f"cuda:{card}"), data, None, owner)
    return _array.over(memory, 0, dtype, shape, strides)


def _from_cuda_interface(name: str, x: object, interface: dict[str, Any], writes: bool) -> Array:
    data, read_only = interface["data"]
    dtype = np.dtype(interface["typestr"])
    shape = tuple(interface["shape"])
    steps = interface.get("strides")
    if writes and read_only:
        raise ValueError(f"{name} is read-only")
    if dtype not in (OUTPUT_CODES if writes else CODES):
        raise TypeError(f"{name} holds {dtype}; convert it to float32 or float64")
    if interface.get("mask") is not None:
        raise ValueError(f"{name} has a mask; fill its missing values with NaN")
    if steps and any(step % dtype.itemsize for step in steps):
        raise ValueError(f"{name} has strides of {steps} bytes, which are not whole elements")
    device = _devices.open_device(f"cuda:{_cuda.card_of(data)}")
    if (stream := interface.get("stream")) is not None:
        _cuda.synchronize(device, stream)
    strides = (
        tuple(step // dtype.itemsize for step in steps) if steps else _array.packed_strides(shape)
    )
    return _array.over(Memory(device, data, None, x), 0, dtype, shape, strides)


def _share(name: str, x: Any, writes: bool) -> Values | None:
    if isinstance(x, Array):
        x._memory.synchronize()
        return x
    if isinstance(x, np.ndarray):
        return x
    # JAX's arrays never change, which DLPack before its version 1 has no way to say.
    if writes and type(x).__module__.startswith(("jax.", "jaxlib.")):
        raise ValueError(f"{name} is a JAX array, which is read-only")
    if _is_tensor(x):
        return _from_tensor(name, x, writes)
    if hasattr(x, "__dlpack_device__"):
        return _from_dlpack(name, x, writes)
    interface = getattr(x, "__cuda_array_interface__", None)
    return None if interface is None else _from_cuda_interface(name, x, interface, writes)


def _readable(name: str, x: NDArray[Any]) -> NDArray[Any]:
    if x.dtype.kind not in "fiub":
        raise TypeError(f"{name} holds {x.dtype}, not real numbers")
    if hasattr(x, "mask") and np.ma.is_masked(x):
        x = np.ma.filled(x.astype(x.dtype if x.dtype.kind == "f" else F64), np.nan)
    dtype = x.dtype.newbyteorder("=")
    if dtype not in CODES:
        dtype = F32 if dtype.itemsize < F32.itemsize else F64
    return np.require(x, dtype, ["ALIGNED", "ENSUREARRAY"])


def borrow(name: str, x: Any) -> Values:
    """Anything like an array, to read. It is copied only if the library could not address it."""
    if type(x) is np.ndarray and x.dtype in CODES and x.flags.aligned:
        return x
    if (plain := _from_plain_cuda_tensor(x, False)) is not None:
        return plain
    values = _share(name, x, False)
    if isinstance(values, Array):
        return values
    return _readable(name, np.asanyarray(x) if values is None else values)


def borrow_output(name: str, x: Any) -> Values:
    """An array to write in place."""
    values: Values | None = x
    if type(x) is not np.ndarray:
        if (plain := _from_plain_cuda_tensor(x, True)) is not None:
            return plain
        values = _share(name, x, True)
        mark_written(x)
    if values is None:
        raise TypeError(f"{name} must be an array, not {type(x).__name__}")
    if values.dtype not in OUTPUT_CODES:
        raise TypeError(f"{name} holds {values.dtype}, which hurstle cannot write")
    if isinstance(values, Array):
        return values
    if not values.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if not values.flags.aligned:
        raise ValueError(f"{name} is not aligned to its elements")
    return np.asarray(values)


def snapshot(values: Values) -> Values:
    """A copy where it lies, for work that is done after the caller may have changed its array."""
    return Array(values, values.device) if isinstance(values, Array) else values.copy()


def check_output(name: str, values: Values, dtype: np.dtype[Any], shape: Shape) -> None:
    if values.dtype != dtype:
        raise TypeError(f"{name} holds {values.dtype}, but the result is {dtype}")
    if values.shape != shape:
        raise ValueError(f"{name} has the shape {values.shape}, but the result has {shape}")


def refuse_overlap(out: Values, x: Values) -> None:
    """The library checks each batch of rows, but one batch could write over another's input."""
    if isinstance(out, np.ndarray) and isinstance(x, np.ndarray) and np.may_share_memory(out, x):
        raise ValueError("out overlaps x")
    refuse_second_mapping("out", out, "x", x)


def refuse_second_mapping(name: str, out: object, other_name: str, other: object) -> None:
    """The library compares addresses, and so cannot see that two maps of a file overlap."""
    if (
        isinstance(out, np.ndarray)
        and isinstance(other, np.ndarray)
        and maps_same_bytes(out, other)
        and not np.may_share_memory(out, other)
    ):
        raise ValueError(f"{name} overlaps {other_name}: both map the same part of a file")


def common_home(arrays: list[Values | None]) -> str | None:
    """The one GPU that holds any of them, or None."""
    found = None
    for values in arrays:
        home = _array.home_of(values)
        if home and found and home != found:
            raise ValueError(f"one array is on {found} and another on {home}")
        found = home or found
    return found
