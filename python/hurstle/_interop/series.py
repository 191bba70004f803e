"""The series that a function was given, whatever holds them."""

from __future__ import annotations

import functools
import os
from collections.abc import Hashable
from typing import Any

import numpy as np

from hurstle._interop import rows as _rows
from hurstle._interop.array import Array, Values, home_of
from hurstle._interop.exchange import borrow
from hurstle._interop.frames import Frame, as_frame
from hurstle._runtime.keywords import F64, integer
from hurstle._stages.stage import Stage


@functools.cache
def _widening(dtype: np.dtype[Any]) -> Stage:
    name = "bool" if dtype.kind == "b" else f"{dtype.name}_t"
    file = os.path.join(os.path.dirname(__file__), "widen.c")
    return Stage(file, defines={"INTEGER": name}, checks="all")


def _as_reals(values: Values) -> Values:
    if values.dtype.kind == "f":
        return values
    if isinstance(values, Array):
        return _widening(values.dtype)(values)  # type: ignore[no-any-return]
    return values.astype(F64)


class Series:
    """`values` are f32 or f64, with time last. What was given had it on `axis`, and was on the GPU
    `home` unless that is None.
    """

    __slots__ = ("axis", "frame", "home", "values")
    values: Values
    frame: Frame | None

    def __init__(self, name: str, x: Any, axis: int | None, *, on_host: bool = False) -> None:
        self.frame = None if type(x) is np.ndarray else as_frame(name, x)
        self.axis = -1
        self.home: str | None = None
        if self.frame:
            if axis not in (None, 0):
                raise ValueError(f"axis is {axis}, but time runs down the rows of a frame")
            self.values = borrow(name, self.frame.rows)
            return
        values = borrow(name, x)
        if values.ndim == 0:
            raise ValueError(f"{name} is a single number, not a series")
        self.home = home_of(values)
        values = _as_reals(np.asarray(values) if on_host else values)
        if axis is not None:
            self.axis = integer("axis", axis, -values.ndim, values.ndim - 1)
        self.values = _rows.move_axis(values, self.axis, -1)

    @property
    def names(self) -> tuple[Hashable, ...] | None:
        return self.frame.names if self.frame else None

    @property
    def outer_shape(self) -> tuple[int, ...]:
        """That of a result with a number for each series."""
        return () if self.frame and self.frame.is_series else self.values.shape[:-1]

    def name_of(self, index: int) -> str:
        """For messages."""
        if not self.outer_shape:
            return "the series"
        if self.frame:
            return f"column {self.frame.names[index]!r}"
        place = tuple(map(int, np.unravel_index(index, self.outer_shape)))
        return f"series {place[0] if len(place) == 1 else place}"

    def check_values(self, are_positive: bool, are_present: bool) -> None:
        """Raises ValueError for the first value that is not as asked, naming its series."""
        values = np.asarray(self.values)
        wrong = (are_positive & (values <= 0)) | (are_present & np.isnan(values))
        if not wrong.any():
            return
        index, time = divmod(int(wrong.argmax()), values.shape[-1])
        value = values[wrong][0]
        why = 'and missing is "error"' if np.isnan(value) else "which has no logarithm"
        raise ValueError(f"{self.name_of(index)} is {value} at index {time}, {why}") from None

    def refuse_column(self, name: str, axis: int | None) -> None:
        """As `frame.values` gives it, one series would be many of one value each."""
        shape = self.values.shape
        if axis is None and len(shape) == 2 and shape[0] > shape[1] == 1 and not self.frame:
            raise ValueError(
                f"{name} has the shape {shape}, which with time last is {shape[0]} series of one "
                "value; give axis=0 if time runs down, or else axis=-1"
            )

    def default_missing(self) -> str:
        """As the command has it for CSV and NPY: a frame's holidays are not gaps."""
        return "skip" if self.frame else "propagate"

    def given_shape(self, length: int) -> tuple[int, ...]:
        """The shape of a result whose series have this length."""
        shape = list(self.values.shape[:-1])
        shape.insert(self.axis % self.values.ndim, length)
        return tuple(shape)
