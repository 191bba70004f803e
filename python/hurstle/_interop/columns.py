"""A frame's column of times or keys, as the binding takes an hst_column. Little is copied."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from hurstle._interop.labels import DURATION, MISSING, NUMBER, TEXT, TIME, Column, encoded, ticks

SECONDS_A_DAY = 86400
TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def _integers(series: nw.Series[Any]) -> Any:
    if series.null_count():
        series = series.cast(nw.Int64).fill_null(MISSING)
    elif series.dtype not in (nw.Int32, nw.Int64):
        series = series.cast(nw.Int64)
    dtype = np.int32 if series.dtype == nw.Int32 else np.int64
    return np.ascontiguousarray(series.to_numpy(), dtype)


def _texts(series: nw.Series[Any], is_plain: bool) -> Column:
    if not is_plain and series.dtype in (nw.String, nw.Categorical, nw.Enum):
        return {"type": TEXT, "arrow": series.__arrow_c_stream__()}
    return {"type": TEXT, "texts": [encoded(each) for each in series.to_list()]}


def from_arrow(series: nw.Series[Any], is_plain: bool = False) -> Column:
    """A column of Polars or PyArrow. A plain one holds only NumPy's arrays and Python's types."""
    dtype: Any = series.dtype
    if dtype.is_integer():
        return {"type": NUMBER, "data": _integers(series)}
    if dtype.is_numeric() or dtype == nw.Boolean:
        return {"type": NUMBER, "data": np.ascontiguousarray(series.cast(nw.Float64).to_numpy())}
    if dtype == nw.Date:
        is_date64 = str(getattr(series.to_native(), "type", "")).startswith("date64")
        days = series.cast(nw.Date) if is_date64 else series
        return {"type": TIME, "data": _integers(days.cast(nw.Int32)), "ticks_per_day": 1}
    if dtype not in (nw.Datetime, nw.Duration):
        return _texts(series, is_plain)
    return {
        "type": TIME if dtype == nw.Datetime else DURATION,
        "data": _integers(series.cast(nw.Int64)),
        "ticks_per_day": SECONDS_A_DAY * TICKS_A_SECOND[dtype.time_unit],
    }


def from_pandas(pandas: Any, values: Any, is_plain: bool = False) -> Column:
    """A Series or an Index, whatever holds its values."""
    dtype = values.dtype
    if isinstance(dtype, pandas.CategoricalDtype) and dtype.categories.dtype.kind not in "OU":
        return from_pandas(pandas, pandas.Series(np.asarray(values)), is_plain)
    if hasattr(values.array, "_pa_array"):
        chunks = nw.from_native(values.array.__arrow_array__(), series_only=True)
        return from_arrow(chunks, is_plain)
    if isinstance(dtype, pandas.PeriodDtype):
        values = values.array.to_timestamp()
    if values.dtype.kind in "mM":
        return ticks(values.to_numpy(getattr(values.dtype, "base", None)))
    if dtype.kind in "iu":
        fill = {"na_value": MISSING} if values.hasnans else {}
        return {"type": NUMBER, "data": np.ascontiguousarray(values.to_numpy(np.int64, **fill))}
    if dtype.kind in "fb":
        reals = values.to_numpy(np.float64, na_value=np.nan)
        return {"type": NUMBER, "data": np.ascontiguousarray(reals)}
    if isinstance(dtype, pandas.CategoricalDtype):
        codes, distinct = values.array.codes, dtype.categories
    else:
        codes, distinct = values.factorize()
    texts = [encoded(each) for each in distinct.tolist()]
    return {"type": TEXT, "codes": np.ascontiguousarray(codes, np.int32), "texts": texts}


def wall_clock(series: nw.Series[Any]) -> Any:
    """A zoned column's ticks on its own clock, or None."""
    if not getattr(series.dtype, "time_zone", None):
        return None
    local = series.dt.replace_time_zone(None)
    return np.ascontiguousarray(local.to_numpy(), f"M8[{series.dtype.time_unit}]").view(np.int64)  # type: ignore[attr-defined]


def named(column: Column, label: Hashable, is_index: bool = False) -> Column:
    return column | {"name": encoded(label) or b"", "is_index": is_index}
