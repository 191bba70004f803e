"""What the functions that measure series share: input, batches, and results as arrays."""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from hurstle import _core
from hurstle._interop import rows as _rows
from hurstle._interop.series import Series
from hurstle._runtime.keywords import choice, flag
from hurstle._runtime.running import Pace, run_rows

OK = "ok"
NAMES_LISTED = 5


@functools.lru_cache(maxsize=256)
def _pace(*kind_of_work: Hashable) -> Pace:
    return Pace()


def skips(series: Series, missing: str | None) -> bool:
    rule = series.default_missing() if missing is None else missing
    return choice("missing", rule, ("skip", "propagate")) == 0


def measure(
    series: Series, log: bool, function: Callable[..., list[_core._Record]], *options: Hashable
) -> list[_core._Record]:
    """A record for each series, which starts with its status."""
    log = flag("log", log)
    if not math.prod(series.outer_shape):
        raise ValueError(f"x has no series: its shape is {series.values.shape}, with time last")
    records: list[_core._Record] = []
    length = series.values.shape[-1]
    pace = _pace(function, length, *options)
    if log:
        series.check_values(are_positive=True, are_present=False)
    for (matrix,) in _rows.matrices(series.values):

        def work(start: int, stop: int, matrix: Any = matrix) -> None:
            records.extend(function(matrix[start:stop], log, *options))

        run_rows(pace, len(matrix), work, row_values=64 * length)
    return records


def listed(series: Series, indices: list[int], notes: list[str] | None = None) -> str:
    names = [
        series.name_of(index) + (f" ({notes[index]})" if notes else "")
        for index in indices[:NAMES_LISTED]
    ]
    more = len(indices) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")


def fields(series: Series, records: list[_core._Record], what: str) -> tuple[Any, ...]:
    """The records' members: as they are for one series, and otherwise as arrays over the series.

    A series with no result is an error if it is alone, and otherwise a warning.
    """
    shape = series.outer_shape
    if not shape:
        if records[0][0] != OK:
            length = series.values.shape[-1]
            raise ValueError(f"no {what} for this series of {length} values: {records[0][0]}")
        return records[0]
    statuses = [record[0] for record in records]
    if failed := [index for index, status in enumerate(statuses) if status != OK]:
        message = f"no {what} for {listed(series, failed, statuses)}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    columns = map(np.array, zip(*records, strict=True))
    return tuple(column.reshape(shape + column.shape[1:]) for column in columns)
