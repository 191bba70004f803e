"""The times in a pandas index of text, of numbers or of Python's own dates."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray

ISO_DATE = re.compile(r"\d{4}-\d\d")
FIELD_ORDERS = 3
# Other numbers are times only under such a name.
TIME_NAMES = ("date", "datetime", "timestamp", "time", "year")
COMPACT_DATES = (19000101, 20991231)


def _readings(index: Any) -> list[NDArray[Any]]:
    """The different times that the labels may be, since 01/02/03 can be read in three ways."""
    is_present = np.asarray(index.notna())
    labels = [str(each).strip() for each in index[is_present].tolist()]
    found = (_core.dates_read(labels, order) for order in range(FIELD_ORDERS) if labels)
    readings = []
    for counts, are_dates in dict.fromkeys(filter(None, found)):
        times = np.full(len(index), "NaT", "M8[us]" if are_dates else "m8[us]")
        times[is_present] = np.frombuffer(counts, times.dtype)
        readings.append(times)
    return readings


def _likeliest(index: Any) -> NDArray[Any] | None:
    """The reading that rises, or failing that one that shows where the labels do not."""
    readings = _readings(index)
    rising, falling = [], []
    for times in readings:
        steps = np.diff(times[~np.isnat(times)].view(np.int64))
        if (steps >= 0).all():
            rising.append(times)
        elif (steps <= 0).all():
            falling.append(times)
    if rising and falling:
        raise ValueError(
            f"the dates from {index[0]!r} to {index[-1]!r} rise or fall, depending on which field "
            "is the day; convert the index with pandas.to_datetime and a format"
        )
    return None if len(rising) > 1 else next(iter(rising or falling or readings), None)


def times_in(pandas: Any, index: Any) -> Any:
    """None if the index has no times, or if they rise in more than one reading."""
    kind = index.dtype.kind
    if kind not in "Ofiu" or not len(index):
        return None
    first = index[0]
    if kind == "O" and ISO_DATE.match(str(first)):
        # This keeps nanoseconds.
        with contextlib.suppress(TypeError, ValueError):
            return pandas.to_datetime(index, format="ISO8601", utc=True)
    is_compact = (
        kind in "iu" and not index.hasnans and COMPACT_DATES[0] <= first <= COMPACT_DATES[1]
    )
    if (kind == "O" or is_compact) and (times := _likeliest(index)) is not None:
        return times
    if str(index.name).lower() in TIME_NAMES:
        with contextlib.suppress(TypeError, ValueError):
            return pandas.to_numeric(index)
    return None
