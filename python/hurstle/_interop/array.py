"""Arrays in a GPU's memory, and lending them to other libraries.

Our work is done when a call returns, so a consumer's stream has nothing to wait for. The danger is
the other way: its work may still be queued when we next touch or reuse the memory. Ours runs on
CUDA's legacy stream, which orders it after the default streams. Any other stream may be destroyed
by then, so for memory that was lent to one we wait for the whole card, as cudaFree does.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from hurstle import _core
from hurstle._interop import cuda as _cuda
from hurstle._runtime import devices as _devices
from hurstle._runtime.keywords import CODES, MAX_INTEGER, OUTPUT_CODES, flag
from hurstle._runtime.plans import retrying

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

Shape: TypeAlias = tuple[int, ...]

DLPACK_CPU, DLPACK_CUDA, DLPACK_OPENCL = 1, 2, 4
DLPACK_KINDS = {"i": 0, "u": 1, "f": 2, "V": 4, "b": 6}  # the only record is bfloat16
DLPACK_VERSION = (1, 0)
DLPACK_READ_ONLY, DLPACK_COPIED = 1, 2


class Memory:
    """A block on a device: our own `buffer`, or what `owner` keeps alive."""

    __slots__ = ("buffer", "data", "device", "owner", "returns_to")

    def __init__(self, device: str, data: int, buffer: _core._Handle | None, owner: object) -> None:
        self.device = device
        self.data = data
        self.buffer = buffer
        self.owner = owner
        self.returns_to: list[object] | None = None

    def lend(self) -> None:
        """Notes that a stream which is not ordered with ours may use it."""
        self.returns_to = _cuda.returned[self.device]

    def synchronize(self) -> None:
        """Waits for the work of any other stream that it was lent to."""
        if self.returns_to is not None:
            _cuda.synchronize(self.device)

    def __del__(self) -> None:
        # This may run on a consumer's thread, where waiting for the card could deadlock.
        if self.returns_to is not None:
            self.returns_to.append(self.buffer)


def packed_strides(shape: Shape) -> Shape:
    strides = []
    stride = 1
    for length in reversed(shape):
        strides.append(stride)
        stride *= max(length, 1)
    return tuple(reversed(strides))


class Array:
    """An array in a GPU's memory, which other libraries take without a copy.

    `torch.from_dlpack(a)`, `jax.dlpack.from_dlpack(a)` and `cupy.from_dlpack(a)` share it, as do
    Numba and cuDF through `__cuda_array_interface__`. `numpy.asarray(a)` copies it to the host, and
    `Array(values, device)` copies an array to a device.
    """

    __slots__ = ("__weakref__", "_dtype", "_memory", "_offset", "_shape", "_strides")
    _memory: Memory
    _offset: int
    _dtype: np.dtype[Any]
    _shape: Shape
    _strides: Shape  # in elements

    def __new__(cls, values: Any, device: str = "cuda") -> Array:
        from hurstle._interop.exchange import borrow

        return copy_to(borrow("values", values), device)

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def device(self) -> str:
        """Its name, such as "cuda:0"."""
        return self._memory.device

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no axes has no length")
        return self._shape[0]

    def __repr__(self) -> str:
        return f"<hurstle.Array {self._shape} of {self._dtype} on {self.device}>"

    def __reduce__(self) -> tuple[Any, tuple[NDArray[Any], str]]:
        # The class would widen 16-bit values, as every input is.
        return Array if self._dtype in CODES else copy_to, (self.__array__(), self.device)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is not None and not flag("copy", copy):
            raise ValueError(f"an array on {self.device} cannot reach NumPy without a copy")
        self._memory.synchronize()
        host = retrying(np.empty, self._shape, self._dtype)
        _core.copy(host, view(self))
        return host if dtype is None else host.astype(dtype, copy=False)

    # Callers get only arrays that `allocate` made, so what is exported is packed and has no offset.
    def __dlpack_device__(self) -> tuple[int, int]:
        kind, _, index = self.device.partition(":")
        return DLPACK_CUDA if kind == "cuda" else DLPACK_OPENCL, int(index)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A DLPack capsule, as the array API standard has it. `dl_device` may ask for the host."""
        copy = None if copy is None else flag("copy", copy)
        own = self.__dlpack_device__()
        target = own if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
        if target not in (own, (DLPACK_CPU, 0)):
            raise BufferError(f"an array on {self.device} cannot go to the DLPack device {target}")
        if target != own and copy is False:
            raise BufferError(f"an array on {self.device} cannot reach the host without a copy")
        _check_stream(stream, target[0])
        owner: object
        if target != own:
            owner = host = self.__array__()
            data = host.ctypes.data
        else:
            if stream != -1:
                self._memory.synchronize()
            owner = array = Array(self, self.device) if copy else self
            data = array._memory.data
            if stream not in (None, _cuda.LEGACY_STREAM, _cuda.PER_THREAD_STREAM):
                array._memory.lend()
        return _core.dlpack_export(
            owner=owner,
            data=data if self.size else 0,
            device=target,
            dtype=(DLPACK_KINDS[self._dtype.kind], 8 * self._dtype.itemsize),
            shape=self._shape,
            strides=self._strides,
            flags=0 if owner is self else DLPACK_COPIED,
            is_versioned=max_version is not None and max_version[0] >= DLPACK_VERSION[0],
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.device.startswith("cuda"):
            raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
        self._memory.synchronize()
        # This protocol does not say which stream the consumer will use.
        self._memory.lend()
        return {
            "version": 3,
            "shape": self._shape,
            "typestr": self._dtype.str,
            "data": (self._memory.data if self.size else 0, False),
            "strides": None,
            "stream": None,
        }


Values: TypeAlias = "NDArray[Any] | Array"


def _check_stream(stream: object, device_type: int) -> None:
    if stream is None:
        return
    if device_type != DLPACK_CUDA:
        raise ValueError(f"stream is {stream!r}; off CUDA it must be None")
    if not isinstance(stream, int):
        raise TypeError(f"stream must be an integer or None, not {stream!r}")
    if stream == 0 or stream < -1:
        raise ValueError(f"stream is {stream}; the default stream is 1, and -1 is none")


def over(memory: Memory, offset: int, dtype: np.dtype[Any], shape: Shape, strides: Shape) -> Array:
    array = object.__new__(Array)
    array._memory = memory
    array._offset = offset
    array._dtype = dtype
    array._shape = shape
    array._strides = strides
    return array


def allocate(shape: Shape, dtype: np.dtype[Any], device: str) -> Array:
    size = math.prod(shape) * dtype.itemsize
    if size > MAX_INTEGER:
        raise MemoryError(f"an array of shape {shape} would have {size} bytes")
    _cuda.reclaim(device)
    buffer, data = retrying(_core.buffer_create, device, size)
    return over(Memory(device, data, buffer, None), 0, dtype, shape, packed_strides(shape))


def copy_to(source: Values, device: str) -> Array:
    """Pickles of 16-bit arrays name this function."""
    device = _devices.open_device(device)
    if device == "cpu":
        raise ValueError("an Array is for a GPU; on the CPU, use NumPy")
    array = allocate(source.shape, source.dtype, device)
    _core.copy(view(array), view(source))
    return array


def empty(shape: Shape, dtype: np.dtype[Any], home: str | None) -> Values:
    """On the GPU `home`, or else on the host."""
    return allocate(shape, dtype, home) if home else retrying(np.empty, shape, dtype)


def home_of(values: Values | None) -> str | None:
    return values._memory.device if type(values) is Array else None


def move_axis(values: Values, source: int, destination: int) -> Values:
    if source == destination:
        return values
    order = list(range(values.ndim))
    order.insert(destination % values.ndim, order.pop(source))
    if not isinstance(values, Array):
        return values.transpose(order)
    shape, strides = (tuple(each[i] for i in order) for each in (values.shape, values._strides))
    return over(values._memory, values._offset, values.dtype, shape, strides)


def columns_of(matrix: Values) -> list[Values]:
    """Each is packed, and on a GPU has memory of its own."""
    if not isinstance(matrix, Array):
        return list(np.ascontiguousarray(matrix.T))
    layout = (matrix.dtype, matrix.shape[:1], matrix._strides[:1])
    step = matrix._strides[1] * matrix.dtype.itemsize
    return [
        copy_to(over(matrix._memory, matrix._offset + i * step, *layout), matrix.device)
        for i in range(matrix.shape[1])
    ]


def part(values: Values, start: int, stop: int) -> Values:
    """`values[start:stop]`."""
    if not isinstance(values, Array):
        return values[start:stop]
    offset = values._offset + start * values._strides[0] * values.dtype.itemsize
    shape = (stop - start, *values.shape[1:])
    return over(values._memory, offset, values.dtype, shape, values._strides)


def view(values: Values) -> _core._View:
    """As the binding takes it."""
    if not isinstance(values, Array):
        return values
    block = values._memory
    layout = (OUTPUT_CODES[values._dtype], values._shape, values._strides)
    return (block.data, values._offset, block.device, block.buffer, *layout)
