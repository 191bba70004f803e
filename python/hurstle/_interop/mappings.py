"""Finding arrays that are the same bytes of a file, or of shared memory, at different addresses."""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray


class _Extent(NamedTuple):
    file: tuple[bytes, bytes]  # its device and inode
    start: int
    end: int


def _owner(array: NDArray[Any]) -> object:
    owner: object = array
    while True:
        if isinstance(owner, np.ndarray) and owner.base is not None:
            owner = owner.base
        elif isinstance(owner, memoryview):
            owner = owner.obj
        else:
            return owner


def _extents(array: NDArray[Any], maps: list[list[bytes]]) -> Iterator[_Extent]:
    """The parts of files that lie between an array's lowest byte and its highest."""
    reaches = [(n - 1) * step for n, step in zip(array.shape, array.strides, strict=True)]
    low = array.ctypes.data + sum(each for each in reaches if each < 0)
    high = array.ctypes.data + sum(each for each in reaches if each > 0) + array.itemsize
    for addresses, _, offset, device, inode, *_ in maps:
        start, end = (int(each, 16) for each in addresses.split(b"-"))
        if inode != b"0" and start < high and low < end:
            shift = int(offset, 16) - start
            yield _Extent((device, inode), max(low, start) + shift, min(high, end) + shift)


def maps_same_bytes(written: NDArray[Any], other: NDArray[Any]) -> bool:
    """Whether writing one array may change the other through a second mapping."""
    # Reading the process's mappings takes up to a millisecond, so first rule out ordinary memory.
    owner = _owner(written)
    if not (isinstance(owner, mmap.mmap) or getattr(owner, "is_shared", False)):
        return False
    if (
        other is written
        or isinstance(_owner(other), np.ndarray)
        or not written.size
        or not other.size
    ):
        return False
    with open("/proc/self/maps", "rb") as file:
        maps = [line.split(maxsplit=5) for line in file]
    others = list(_extents(other, maps))
    return any(
        a.file == b.file and a.start < b.end and b.start < a.end
        for a in _extents(written, maps)
        for b in others
    )
