"""What sharing a card with other libraries needs of CUDA, beyond the C library's API."""

import contextlib
import ctypes
import functools
import os
import sys
from collections import defaultdict

from hurstle import _core

DRIVER = "libcuda.so.1"
# Where NVIDIA's wheels put NVRTC, under site-packages.
WHEEL_COMPILERS = ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
POINTER_DEVICE_ORDINAL = 9
LEGACY_STREAM = 1
PER_THREAD_STREAM = 2

# For each device, buffers that nobody holds but that another library's stream may still be using.
returned: defaultdict[str, list[object]] = defaultdict(list)


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL(DRIVER)


@functools.cache
def load_compilers() -> None:
    """Loads NVRTC from wheels on Python's path. The library then finds it by its soname."""
    if os.environ.get("HURSTLE_NVRTC"):
        return
    try:
        _driver()
    except OSError:
        return
    for name in WHEEL_COMPILERS:
        for folder in sys.path:
            try:
                ctypes.CDLL(os.path.abspath(os.path.join(folder, name)))
                break
            except OSError:
                continue


def _call(name: str, *arguments: object) -> None:
    if result := getattr(_driver(), name)(*arguments):
        raise RuntimeError(f"{name} failed with CUDA error {result}")


def synchronize(device: str, stream: int | None = None) -> None:
    """Waits for one of the card's streams, or for all."""
    _call("cuCtxPushCurrent_v2", ctypes.c_void_p(_core.device_context(device)))
    try:
        if stream is None:
            _call("cuCtxSynchronize")
        else:
            _call("cuStreamSynchronize", ctypes.c_void_p(stream))
    finally:
        _call("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))


def reclaim(device: str) -> None:
    """Gives the returned buffers back to the allocator, once the card has finished with them."""
    if buffers := returned.get(device):
        taken = []
        with contextlib.suppress(IndexError):
            while True:
                taken.append(buffers.pop())
        synchronize(device)


def card_of(address: int) -> int:
    """The index of the card that holds an address; 0 for memory that is no one card's."""
    _core.device_count(1)  # starts the driver, or says why there is none
    card = ctypes.c_int(0)
    names = (ctypes.c_int * 1)(POINTER_DEVICE_ORDINAL)
    places = (ctypes.c_void_p * 1)(ctypes.addressof(card))
    if address:
        _call("cuPointerGetAttributes", 1, names, places, ctypes.c_uint64(address))
    return max(card.value, 0)
