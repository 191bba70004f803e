"""xarray's arrays, whose time is a named dimension."""

from __future__ import annotations

import itertools
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle._interop.exchange import borrow
from hurstle._interop.labels import (
    NUMBER,
    TEXT,
    TIME_PARTS,
    Choice,
    Column,
    Labelled,
    encoded,
    encoded_names,
    ticks,
)
from hurstle._runtime.keywords import F64, integer

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _time_dimension(name: str, x: Any, axis: int | None, time: Choice) -> Any:
    """None if it has no dimension of time, so that the last serves as in any array."""
    if axis is not None:
        return x.dims[integer("axis", axis, -x.ndim, x.ndim - 1)]
    if time is not None and time is not False:
        if time not in x.dims:
            raise ValueError(f"time is {time!r}, but {name} has the dimensions {x.dims}")
        return time
    named = [each for each in x.dims if str(each).lower() in ("time", "date")]
    dated = [each for each in x.dims if x[each].dtype.kind == "M"]
    return next(iter(named or dated), None)


def _column(times: NDArray[Any]) -> Column:
    if times.dtype.kind in "mM":
        return ticks(times)
    if times.dtype.kind in "iuf":
        dtype = np.float64 if times.dtype.kind == "f" else np.int64
        return {"type": NUMBER, "data": np.ascontiguousarray(times, dtype)}
    return {"type": TEXT, "texts": [encoded(each) for each in times.tolist()]}


def _labels(x: Any, dimensions: list[Any]) -> tuple[Any, ...]:
    """With several dimensions they are tuples, in an order that transposing does not change."""
    if len(dimensions) == 1:
        return tuple(x[dimensions[0]].values.tolist())
    order = sorted(range(len(dimensions)), key=lambda index: str(dimensions[index]))
    places = itertools.product(*(x[each].values.tolist() for each in dimensions))
    return tuple(tuple(place[index] for index in order) for place in places)


class DataArray(Labelled):
    def __init__(self, name: str, x: Any, axis: int | None, by: Choice, time: Choice) -> None:
        if not hasattr(x, "dtype"):
            raise TypeError(f"{name} is a Dataset; give one variable, or its to_dataarray()")
        if by is not None and by is not False:
            raise ValueError("by is for a long frame; an xarray's other dimensions are its series")
        if x.ndim == 0:
            raise ValueError(f"{name} is a single number, not a series")
        found = _time_dimension(name, x, axis, time)
        self.given = x
        self.dimension = x.dims[-1] if found is None else found
        self.axis = x.dims.index(self.dimension)
        values = np.asarray(borrow(name, x.values))
        others = [each for each in x.dims if each != self.dimension]
        self.labels = _labels(x, others) if any(each in x.coords for each in others) else None
        columns: list[Column | None] = [None] * (TIME_PARTS + 1)
        if found in x.coords and time is not False:
            columns[0] = _column(x[found].values) | {"name": encoded(found)}
        self.parts = {
            "values": np.moveaxis(
                values if values.dtype.kind == "f" else values.astype(F64), self.axis, -1
            ),
            "names": encoded_names(self.labels),
            "columns": columns,
            "is_array": found is None,
        }

    def like(
        self, results: NDArray[Any], rows: NDArray[np.bool_] | None, left_out: Collection[int]
    ) -> Any:
        result = self.given.copy(deep=False, data=np.moveaxis(results, -1, self.axis))
        return result if rows is None else result.isel({self.dimension: rows})
