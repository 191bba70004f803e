"""pandas and Polars: a frame's numbers as rows, and results back in a frame like it.

Time runs down a frame. Columns of dates or times are labels, and pass through as the index does.
Neither library is imported here: whoever has a frame has done that.
"""

from __future__ import annotations

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle._interop.dates import times_in
from hurstle._runtime.keywords import F32, F64

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Frame(ABC):
    """`rows` has a row for each of `names`, and is a view where the frame's layout allows."""

    names: tuple[Hashable, ...]
    rows: NDArray[Any]
    is_series: bool

    @abstractmethod
    def labels(self) -> NDArray[Any] | None:
        """The dates or times of the rows, if there are any."""

    def index(self) -> NDArray[Any] | None:
        """The rows' labels as they are, unless some are missing or of a type of time."""
        return None

    @abstractmethod
    def like(self, rows: NDArray[Any]) -> Any:
        """A frame that has `rows` for its numbers. If they are shorter, it has the last labels."""


def _refuse(name: Hashable, dtype: object) -> TypeError:
    return TypeError(f"column {name!r} holds {dtype}, not numbers or dates; leave it out")


class _Pandas(Frame):
    def __init__(self, pandas: Any, given: Any) -> None:
        self.pandas = pandas
        self.given = given
        self.is_series = given.ndim == 1
        names = [given.name] if self.is_series else list(given.columns)
        dtypes = [given.dtype] if self.is_series else list(given.dtypes)
        self.dated = [i for i, dtype in enumerate(dtypes) if self._is_time(dtype)]
        kept = [i for i in range(len(names)) if self.is_series or i not in self.dated]
        for i in kept:
            if dtypes[i].kind not in "fiub":
                raise _refuse(names[i], dtypes[i])
        self.names = tuple(names[i] for i in kept)
        self.numbers = given.iloc[:, kept] if self.dated else given
        dtype = F32 if all(dtypes[i].kind == "f" and dtypes[i].itemsize <= 4 for i in kept) else F64
        is_plain = all(isinstance(dtypes[i], np.dtype) for i in kept)
        values = self.numbers.to_numpy(dtype, **({} if is_plain else {"na_value": np.nan}))
        self.rows = values[np.newaxis] if self.is_series else values.T

    def _is_time(self, dtype: Any) -> bool:
        return dtype.kind in "mM" or isinstance(dtype, self.pandas.PeriodDtype)

    def _dated_level(self, index: Any) -> Any:
        levels = [index.get_level_values(i) for i in range(index.nlevels)]
        dated = [level for level in levels if self._is_time(level.dtype)]
        if not dated:
            texts = (times_in(self.pandas, level) for level in levels if level.dtype.kind == "O")
            dated = [self.pandas.Index(times) for times in texts if times is not None]
        if len(dated) != 1:
            return None
        times = dated[0]
        if not times.is_unique:
            raise ValueError(
                "dates repeat in the MultiIndex, so a column may hold several series; unstack() "
                "them into columns of their own, or give one index of times"
            )
        return times

    @functools.cached_property
    def _parsed_index(self) -> Any:
        index = self.given.index
        return self._dated_level(index) if index.nlevels > 1 else times_in(self.pandas, index)

    def labels(self) -> NDArray[Any] | None:
        if self._is_time(self.given.index.dtype):
            times = self.given.index
        elif self.dated:
            times = self.given.iloc[:, self.dated[0]].array
        elif (times := self._parsed_index) is None:
            return None
        # With its zone, a time would come as a slow Python object.
        if getattr(times, "tz", None):
            times = times.tz_convert(None)
        return np.asarray(times.to_timestamp() if hasattr(times, "to_timestamp") else times)

    def index(self) -> NDArray[Any] | None:
        index = self.given.index
        if index.dtype.kind not in "Ofiu" or (index.nlevels == 1 and index.hasnans):
            return None
        return np.asarray(index)

    def like(self, rows: NDArray[Any]) -> Any:
        dropped = self.rows.shape[1] - rows.shape[1]
        index = self.given.index[dropped:]
        if self.is_series:
            return self.pandas.Series(rows[0], index, name=self.given.name, copy=False)
        frame = self.pandas.DataFrame(rows.T, index, self.numbers.columns, copy=False)
        for i in self.dated:
            times = self.given.iloc[dropped:, i]
            frame.insert(i, times.name, times.array, allow_duplicates=True)
        return frame


class _Polars(Frame):
    def __init__(self, polars: Any, given: Any) -> None:
        self.polars = polars
        self.is_series = isinstance(given, polars.Series)
        self.given = given.to_frame() if self.is_series else given
        schema = self.given.schema
        self.dated = [name for name in schema if schema[name].is_temporal() and not self.is_series]
        self.names = tuple(name for name in schema if name not in self.dated)
        for name in self.names:
            if not (schema[name].is_numeric() or schema[name] == polars.Boolean):
                raise _refuse(name, schema[name])
        is_single = all(schema[name] == polars.Float32 for name in self.names)
        numbers = self.given.drop(self.dated).cast(polars.Float32 if is_single else polars.Float64)
        self.rows = numbers.to_numpy().T

    def labels(self) -> NDArray[Any] | None:
        if not self.dated:
            return None
        times = self.given[self.dated[0]]
        if times.dtype == self.polars.Time:
            times = times.cast(self.polars.Duration("ns"))
        return np.asarray(times.to_numpy())

    def like(self, rows: NDArray[Any]) -> Any:
        columns = [
            self.polars.Series(name, row, nan_to_null=True)
            for name, row in zip(self.names, rows, strict=True)
        ]
        if self.is_series:
            return columns[0]
        return self.given.slice(self.rows.shape[1] - rows.shape[1]).with_columns(columns)


def are_comparable(ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
    """Whether two frames' labels are both dates, both spans of time or both numbers."""
    kinds = {ours.dtype.kind, theirs.dtype.kind}
    return len(kinds) == 1 or kinds <= set("fiu")


def refuse_table(name: str, x: object) -> None:
    """As an array, a table would have its columns taken for the steps of time."""
    if hasattr(type(x), "columns"):
        raise TypeError(
            f"{name} is a {type(x).__name__}, whose time runs down; give its numbers as an array "
            "with time last"
        )


def as_frame(name: str, x: object) -> Frame | None:
    """None unless `x` is a DataFrame or a Series."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    frame: Frame
    if pandas and isinstance(x, pandas.DataFrame | pandas.Series):
        frame = _Pandas(pandas, x)
    elif polars and isinstance(x, polars.DataFrame | polars.Series):
        frame = _Polars(polars, x)
    elif polars and isinstance(x, polars.LazyFrame):
        raise TypeError(f"{name} is a LazyFrame; collect() it first")
    else:
        refuse_table(name, x)
        return None
    if not frame.names:
        raise ValueError(f"{name} has no column of numbers")
    # Differencing the newest rows first would put the future into every result.
    times = frame.labels()
    if times is not None and (back := np.flatnonzero(times[1:] < times[:-1])).size:
        row = back[0] + 1
        raise ValueError(
            f"{name} goes back in time at row {row}, from {times[row - 1]} to {times[row]}; "
            "sort it, oldest first"
        )
    return frame
