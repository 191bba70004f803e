"""The series that a function was given, whatever holds them, as one of the library's panels."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Callable, Collection, Hashable
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle import _core
from hurstle._features.diagnostics import Diagnostic, tell
from hurstle._interop.array import Array, Shape, Values, home_of, move_axis, view
from hurstle._interop.exchange import borrow
from hurstle._interop.labels import NUMBER, Choice, Labelled, decoded, labelled
from hurstle._runtime.keywords import F64, integer
from hurstle._runtime.plans import retrying
from hurstle._runtime.running import QUICK_SECONDS, Pace, acquire, interruptibly
from hurstle._stages.stage import Stage

if TYPE_CHECKING:
    from numpy.typing import NDArray

# So many rows are arranged in well under QUICK_SECONDS.
FEW_ROWS = 1 << 17


@functools.cache
def _widening(dtype: np.dtype[Any]) -> Stage:
    name = "bool" if dtype.kind == "b" else f"{dtype.name}_t"
    file = os.path.join(os.path.dirname(__file__), "widen.c")
    return Stage(file, defines={"INTEGER": name}, checks="all")


def as_reals(values: Values) -> Values:
    if values.dtype.kind == "f":
        return values
    if isinstance(values, Array):
        return _widening(values.dtype)(values)  # type: ignore[no-any-return]
    return values.astype(F64)


class Table:
    """`values` are f32 or f64, with the rows last. An array had them on `axis`, and was on the GPU
    `home` unless that is None. Anything with labels is kept as `source`.
    """

    __slots__ = ("axis", "home", "keys", "name", "panel", "source", "values")
    values: Values
    keys: list[Hashable]  # of a long frame, and otherwise empty

    def __init__(
        self,
        name: str,
        x: Any,
        axis: int | None = None,
        by: Choice = None,
        time: Choice = None,
        **how: Any,
    ) -> None:
        self.name = name
        self.axis = -1
        self.home: str | None = None
        self.keys = []
        if isinstance(x, Labelled):
            self.source: Labelled | None = x
        else:
            self.source = (
                None if type(x) in (np.ndarray, Array) else labelled(name, x, axis, by, time, **how)
            )
        if self.source:
            self._arrange(self.source.parts)
            return
        is_named = not (by is None or by is False) or not (time is None or time is False)
        if is_named and not how.get("is_lenient"):
            raise ValueError(f"by and time name the columns of a frame, but {name} is an array")
        values = as_reals(borrow(name, x))
        if values.ndim == 0:
            raise ValueError(f"{name} is a single number, not a series")
        if axis is not None:
            self.axis = integer("axis", axis, -values.ndim, values.ndim - 1)
        self.home = home_of(values)
        self.values = move_axis(values, self.axis, -1)
        self.panel = _core.panel_create({"values": view(self.values), "is_array": True})[0]

    def _arrange(self, parts: dict[str, Any]) -> None:
        self.values = parts["values"] = borrow(self.name, parts["values"])
        is_quick = self.values.shape[-1] <= FEW_ROWS
        create = functools.partial(retrying, _core.panel_create, parts)
        self.panel, reported = create() if is_quick else interruptibly(create)
        tell(reported, self.namer())
        if keys := _core.panel_describe(self.panel)["keys"]:
            column = parts["columns"][-1]
            # With several columns, a series' name starts with that of the first.
            prefix = len(parts["names"][0] if parts["names"] else b"series_1") + 1
            skipped = prefix if len(self.values) > 1 else 0
            if column["type"] == NUMBER:
                self.keys = column["data"][[row for _, row in keys]].tolist()
            else:
                self.keys = [decoded(name[skipped:]) for name, _ in keys]

    @property
    def labels(self) -> tuple[Hashable, ...] | None:
        """Of the series: a frame's columns, a long frame's keys, or pairs of both."""
        columns = self.source.labels if self.source else None
        if not self.keys or columns is None:
            return columns
        if len(columns) == 1:
            return tuple(self.keys)
        return tuple((column, key) for column in columns for key in self.keys)

    @property
    def outer_shape(self) -> Shape:
        """That of a result with a number for each series."""
        if self.keys:
            return (len(self.values) * len(self.keys),)
        if self.source and self.source.labels is not None:
            return () if self.source.is_series else (len(self.source.labels),)
        return self.values.shape[:-1]

    def _name_of(self, item: Diagnostic) -> str:
        if item.code == "until_not_found":
            return "fit_until"
        if item.series is None and item.name is not None:
            return f"column {item.name!r}"
        if item.series is None or not self.outer_shape:
            return self.name
        owner = f"{self.name}'s " if item.is_of_history else ""
        if self.source and self.source.labels is not None:
            column, key = divmod(item.series, len(self.keys) or 1)
            words = [f"{self.source.key_label} {self.keys[key]!r}"] if self.keys else []
            if len(self.source.labels) > 1 or not self.keys:
                words.insert(0, f"column {self.source.labels[column]!r}")
            return owner + " of ".join(words)
        place = tuple(map(int, np.unravel_index(item.series, self.outer_shape)))
        return f"{owner}series {place[0] if len(place) == 1 else place}"

    def namer(self, history: Table | None = None) -> Callable[[Diagnostic], str]:
        return lambda item: (history if history and item.is_of_history else self)._name_of(item)

    def refuse_column(self, axis: int | None) -> None:
        """As `frame.values` gives it, one series would be many of one value each."""
        shape = self.values.shape
        if axis is None and len(shape) == 2 and shape[0] > shape[1] == 1 and not self.source:
            raise ValueError(
                f"{self.name} has the shape {shape}, which with time last is {shape[0]} series of "
                "one value; give axis=0 if time runs down, or else axis=-1"
            )

    def given_shape(self, length: int) -> Shape:
        """The shape of a result whose series have this length."""
        shape = list(self.values.shape[:-1])
        shape.insert(self.axis % self.values.ndim, length)
        return tuple(shape)

    def like(
        self,
        results: NDArray[Any],
        rows: NDArray[np.bool_] | None = None,
        left_out: Collection[int] = (),
    ) -> Any:
        """The results in a container like the source. A column goes if all its series do."""
        assert self.source
        counts = np.bincount(np.array(list(left_out), int) // (len(self.keys) or 1))
        return self.source.like(
            results, rows, np.flatnonzero(counts == (len(self.keys) or 1)).tolist()
        )


def with_history(
    name: str, x: Any, history: Any, axis: int | None, by: Choice, time: Choice, **how: Any
) -> tuple[Table, Table | None]:
    """A table and its history. The table need not have the history's `by` and `time` columns.

    A key that splits the history splits the table, which may have too few rows to show that.
    """
    if history is None:
        return Table(name, x, axis, by, time, **how), None
    past = Table("history", history, axis, by, time, **how)
    key = past.source.key_label if past.source and past.keys else by
    return Table(name, x, axis, key, time, is_lenient=past.source is not None, **how), past


def run(
    pace: Pace,
    size: int,
    call: Callable[..., Any],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    fills_out: bool = False,
) -> tuple[Any, list[dict[str, Any]]]:
    """Gives `call(*arguments, options)`, which Ctrl-C cancels unless `size` is known to be quick.

    With `fills_out`, Ctrl-C waits for the block in progress, so that nothing writes to the caller's
    array afterwards. A second one does not.
    """
    if size <= pace.quick_rows:
        return retrying(call, *arguments, options)  # type: ignore[no-any-return]
    stop = bytearray(1)
    busy = threading.Lock()

    def work() -> Any:
        with busy:
            began = perf_counter()
            outcome = retrying(call, *arguments, options | {"stop": stop})
        pace.quick_rows = size * QUICK_SECONDS / (perf_counter() - began)
        return outcome

    def cancel() -> None:
        stop[0] = 1
        if fills_out:
            acquire(busy)
            busy.release()

    return interruptibly(work, cancel)  # type: ignore[no-any-return]
