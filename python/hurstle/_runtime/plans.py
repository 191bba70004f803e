"""The plans of recent calls, so that a repeated call only runs."""

import contextlib
import operator
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any, TypeVar

from hurstle import _core
from hurstle._interop import array as _array
from hurstle._runtime import devices as _devices

T = TypeVar("T")

MAX_PLANS = 256
# A plan's tables grow with its steps or its window. The newest is kept whatever its size.
MAX_VALUES = 1 << 24

# Each operation on it is atomic, and no lock is held that a fork could leave locked.
_plans: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()


def find(key: Hashable) -> Any:
    """The plan, or None."""
    try:
        _plans.move_to_end(key)
        return _plans[key][0]
    except KeyError:
        return None


def keep(key: Hashable, plan: T, values: int) -> T:
    _plans[key] = (plan, values)
    total = sum(map(operator.itemgetter(1), tuple(dict.values(_plans))))
    with contextlib.suppress(KeyError):
        while len(_plans) > MAX_PLANS or (total > MAX_VALUES and len(_plans) > 1):
            total -= _plans.popitem(last=False)[1][1]
    return plan


def trim_memory() -> None:
    """Drops the cached plans, and gives back the device memory that no array is using."""
    _plans.clear()
    for device in tuple(_devices.opened):
        _array.reclaim(device)
        _core.memory_trim(device)
