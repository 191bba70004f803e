"""The plans of recent calls, so that a repeated call only runs."""

import contextlib
import functools
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from hurstle import _core
from hurstle._interop import cuda as _cuda
from hurstle._runtime import devices as _devices

T = TypeVar("T")

MAX_PLANS = 256
MAX_BYTES = 128 << 20


class _Entry(NamedTuple):
    plan: Any
    size: int  # in bytes, on the host and on devices


# Each operation on it is atomic, and no lock is held that a fork could leave locked.
_plans: OrderedDict[Hashable, _Entry] = OrderedDict()


def find(key: Hashable) -> Any:
    """The plan, or None."""
    try:
        _plans.move_to_end(key)
        return _plans[key].plan
    except KeyError:
        return None


def measured(create: Callable[[], T]) -> tuple[T, int]:
    """What `create` gives, and the bytes that the library holds for it afterwards."""

    def attempt() -> tuple[T, int]:
        before = _core.thread_footprint()
        plan = create()
        return plan, max(0, _core.thread_footprint() - before)

    return retrying(attempt)


@functools.cache
def _ceiling() -> int:
    """As many bytes as the CPU's allocator may cache, which follows a control group's limit."""
    return _core.memory_describe("cpu")["cap_bytes"]


def keep(key: Hashable, plan: T, size: int) -> T:
    """Caches a plan of `size` bytes, and drops the least recently used ones to make room.

    A plan of over MAX_BYTES is kept alone, since it is the slowest to make again.
    """
    if size > _ceiling():
        return plan
    _plans[key] = _Entry(plan, size)
    room = max(size, min(MAX_BYTES, _ceiling()))
    total = sum([entry.size for entry in tuple(dict.values(_plans))])
    with contextlib.suppress(KeyError):
        while len(_plans) > MAX_PLANS or total > room:
            total -= _plans.popitem(last=False)[1].size
    return plan


def retrying(work: Callable[..., T], *arguments: Any) -> T:
    """Gives `work(*arguments)`. If that lacks memory, it empties the caches and tries once more."""
    try:
        return work(*arguments)
    except MemoryError:
        trim_memory()
    return work(*arguments)


def trim_memory() -> None:
    """Drops the cached plans, and gives back the memory that no array is using, on every device."""
    _plans.clear()
    for device in tuple(_devices.opened):
        _cuda.reclaim(device)
        _core.memory_trim(device)
