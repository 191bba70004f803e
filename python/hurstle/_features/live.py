"""The live filter."""

from __future__ import annotations

import threading
from collections.abc import Collection, Hashable, Mapping
from numbers import Number
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.diagnostics import Diagnostic, tell
from hurstle._features.fit import WARMUPS, Fit, contents_of, options_of, orders_in, window_of
from hurstle._features.table import Table
from hurstle._interop.exchange import borrow
from hurstle._interop.labels import Choice, Labelled, decoded, each_encoded
from hurstle._runtime.keywords import CODES, F64, choice
from hurstle._runtime.pickles import opened, versioned

if TYPE_CHECKING:
    from numpy.typing import NDArray


KEY_NAMED = 1  # of hst_key_rule


class _Tick(Labelled):
    """A mapping, or a row of a pandas frame, of names and values. Dates and text pass through."""

    def __init__(self, given: Any, dtype: np.dtype[Any], by: Choice) -> None:
        self.given = given
        items = numbers = dict(given) if isinstance(given, Mapping) else given.to_dict()
        if by is not None and by is not False and by in items:
            raise TypeError(f"values is a row with its own {by!r}; give a frame of that row")
        if not all(issubclass(kind, Number) for kind in set(map(type, items.values()))):
            numbers = {name: each for name, each in items.items() if isinstance(each, Number)}
        self.items, self.labels = items, tuple(numbers)
        values = np.array(list(numbers.values()), dtype)
        self.parts = {"values": values[:, np.newaxis], "names": each_encoded(self.labels)}

    def like(
        self, results: NDArray[Any], rows: NDArray[np.bool_] | None, left_out: Collection[int]
    ) -> Any:
        items = self.items
        items.update(zip(self.labels or (), results[:, 0].tolist(), strict=True))
        if isinstance(self.given, Mapping):
            return items
        return type(self.given)(list(items.values()), self.given.index, name=self.given.name)


def _keyed(name: str, x: Any, axis: int | None, by: Choice, time: Choice, **how: Any) -> Table:
    """A frame with one ticker is split by it too, since others may follow."""
    table = Table(name, x, axis, by, time, **how)
    if table.source and not table.keys and table.source.parts.get("key_rule") == KEY_NAMED:
        return Table(name, x, axis, table.source.key_label, time, **how)
    return table


class Filter:
    """Differences series as their values arrive, giving what `diff` gives for the same steps.

    Its series are those of `history`, or else of `fit`, or else of the first push. It keeps each
    one's last `window` values, and pickles with them.

    Args:
        d, fit, threshold, window, whole_first, log, missing: As in `diff`. With a fit that walks
            forward, each series has its latest order.
        warmup: Until a series has a full window, its results are NaN or partial sums.
        history: The levels so far: an array with time on `axis`, or a frame, wide or long.
        by, time: The columns of a frame's keys and dates, as in `diff`.
    """

    def __init__(
        self,
        d: Any = None,
        *,
        fit: Fit | None = None,
        threshold: float | None = None,
        window: int | None = None,
        whole_first: bool = False,
        log: bool = False,
        warmup: Literal["nan", "partial"] = "nan",
        missing: Literal["skip", "propagate", "ffill", "error"] | None = None,
        history: Any = None,
        by: Choice = None,
        time: Choice = None,
        axis: int | None = None,
    ) -> None:
        choice("warmup", warmup, WARMUPS[:2])
        self._options = options_of(log, missing, warmup)
        self._by, self._time = by, time
        self._dtype = F64
        self._shape: tuple[int, ...] | None = None  # of one step; None until that is known
        self._column: tuple[Hashable, ...] | None = None
        self._lock = threading.Lock()
        cut = window_of(threshold, window, False, whole_first)
        table = None if history is None else _keyed("history", history, axis, by, time)
        names = None
        if table is None and hasattr(d, "keys"):
            self._column = tuple(dict(d))
            d, names = list(dict(d).values()), each_encoded(self._column)
        contents = contents_of(table, d, fit, cut, self._options["log"])
        self._fit = _core.fit_create(contents | {"names": names} if names else contents)
        if table:
            table.refuse_column(axis)
            self._adopt(table)
            self._push_table(table, None)
        elif contents["series"]:
            labels = getattr(fit, "column", self._column)
            self._column = labels or (
                tuple(map(decoded, contents["names"])) if contents["names"] else None
            )
            self._by = getattr(fit, "by", None) if by is None else by
            if self._column and not contents.get("has_missing") and missing is None:
                self._options = options_of(log, "skip", warmup)
            self._start((contents["series"],))

    def _start(self, shape: tuple[int, ...]) -> None:
        self._filter = _core.filter_create(self._fit, CODES[self._dtype], self._options)
        self._count = int(np.prod(shape))
        self._shape = shape

    def _adopt(self, table: Table) -> None:
        """Takes a table's series for its own, in their order."""
        fit, reported = _core.fit_select(self._fit, table.panel, self._options)
        tell([each for each in reported if fit is None], table.namer())
        self._fit, self._dtype, self._column = fit, table.values.dtype, table.labels
        if table.source and table.keys:
            self._by = table.source.key_label
        self._start(table.outer_shape)

    @property
    def column(self) -> tuple[Hashable, ...] | None:
        """The series' names, in the order that an array must have them."""
        return self._column

    def _push_table(self, table: Table, results: NDArray[Any] | None) -> None:
        with self._lock:
            reported = _core.filter_push(self._filter, table.panel, results)
        tell(reported, table.namer())

    def _name_of(self, item: Diagnostic) -> str:
        index = item.series or 0
        return f"column {self._column[index]!r}" if self._column else f"series {index}"

    def push(self, values: Any) -> Any:
        """Takes the next step of each series, and gives its results in a container like it.

        Args:
            values: A number for one series. An array with a value for each, in the order of
                `column`; one more axis, the last, holds several steps. A dict, or a row of a pandas
                frame, by name. Or a frame of the next rows. A series that is left out, or NaN, has
                a missing value. Values that are refused leave the filter as it was.
        """
        if (
            type(values) is not np.ndarray
            or values.dtype != self._dtype
            or not values.flags.aligned
        ):
            if not isinstance(values, np.ndarray | np.generic | float | int | list | tuple):
                return self._push_labelled(values)
            if (
                self._shape is None
                and isinstance(values, np.ndarray)
                and values.dtype == np.float32
            ):
                self._dtype = values.dtype
            values = np.array(borrow("values", values), self._dtype)
        shape = values.shape
        if self._shape is None:
            self._adopt(Table("values", values[..., np.newaxis]))
        if self._shape not in (shape, shape[:-1]) and not (self._count == 1 and len(shape) < 2):
            raise ValueError(
                f"values has the shape {shape}, but a step of the filter has {self._shape}"
            )
        results = np.empty(shape, self._dtype)
        rows = (self._count, values.size // self._count)
        with self._lock:
            reported = _core.filter_push(self._filter, values.reshape(rows), results.reshape(rows))
        if reported:
            tell(reported, self._name_of)
        return results if shape else float(results)

    def _push_labelled(self, values: Any) -> Any:
        is_row = hasattr(values, "iloc") and values.ndim == 1 and values.index.nlevels == 1
        if isinstance(values, Mapping) or (is_row and self._is_row(values)):
            table = Table("values", _Tick(values, self._dtype, self._by))
        else:
            is_lenient = self._shape is not None
            table = _keyed("values", values, None, self._by, self._time, is_lenient=is_lenient)
        if not table.source:
            return self.push(np.asarray(table.values))
        if self._shape is None:
            self._adopt(table)
        results = np.empty(table.values.shape, table.values.dtype)
        self._push_table(table, results)
        return table.like(results)

    def _is_row(self, series: Any) -> bool:
        """Whether a pandas series runs across the names, and not down the rows."""
        if self._shape is None:
            return bool(series.index.dtype.kind in "OU")
        if self._count > 1:
            return True
        return self._column is not None and self._column[0] in series.index.tolist()

    def __repr__(self) -> str:
        count = "no series yet" if self._shape is None else f"{self._count:,} series"
        return f"<hurstle.Filter of {count}>"

    def __getstate__(self) -> dict[str, Any]:
        contents = _core.fit_describe(self._fit)
        orders = orders_in(contents)
        state = {"options": self._options, "by": self._by, "time": self._time, "shape": self._shape}
        state |= {"column": self._column, "dtype": self._dtype.name}
        if self._shape is None:
            order = {name: orders[name].item() for name in ("d", "window", "whole_first")}
            return versioned(state | {"order": order})
        recent = np.zeros((self._count, max(1, orders["span"].max())), self._dtype)
        steps = np.zeros(self._count, np.int64)
        with self._lock:
            _core.filter_state(self._filter, recent, steps, False)
        return versioned(
            state | {"fit": _core.fit_save(self._fit), "recent": recent, "steps": steps}
        )

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        state = opened(self, pickled)
        if state["shape"] is None:
            Filter.__init__(self, **state["order"], log=state["options"]["log"])
        self._options, self._by, self._time = state["options"], state["by"], state["time"]
        self._column, self._dtype = state["column"], np.dtype(state["dtype"])
        self._lock = threading.Lock()
        if state["shape"] is not None:
            self._fit = _core.fit_load(state["fit"], "the pickle's fit")
            self._start(state["shape"])
            steps = np.array(np.broadcast_to(state["steps"], self._count), np.int64)
            _core.filter_state(self._filter, np.array(state["recent"]), steps, True)
