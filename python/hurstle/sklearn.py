"""scikit-learn transformers that difference each column. docs/learning.md has the manual."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from typing import Any, Literal, Self

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hurstle import _core
from hurstle._features.diagnostics import tell
from hurstle._features.diff import apply, plan_for
from hurstle._features.fit import (
    Contents,
    given_contents,
    members_of,
    options_of,
    orders_in,
    records,
    window_of,
)
from hurstle._features.measure import search
from hurstle._features.table import Table
from hurstle._interop.frames import Frame, open_frame
from hurstle._interop.labels import Choice, Labelled
from hurstle._runtime.keywords import choice, real
from hurstle._runtime.pickles import opened, versioned

__all__ = ["FractionalDiff", "StationaryDiff"]

_Warmup = Literal["nan", "partial"]
_Missing = Literal["skip", "propagate", "ffill", "error"]

_FORMAT = 2
_ORDER_MEMBERS = ("d", "threshold", "window", "expanding", "whole_first")


class _Rows(Labelled):
    """The last training rows, from the plain parts that a pickle holds."""

    def __init__(self, kept: dict[str, Any]) -> None:
        self.parts = dict(kept["parts"])
        self.labels = kept["labels"]
        self.key_label = kept["key_label"]

    def like(self, *_: Any) -> Any:
        raise TypeError("the training rows are only a history")


class _Differencer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc, unused-ignore]
    log: bool
    warmup: _Warmup | None
    missing: _Missing
    by: Choice
    time: Choice
    # Once fitted: the keywords as they were, and with what the training frame showed.
    _shared: dict[str, Any]
    _layout: dict[str, Any]

    def _find_contents(self, table: Table, options: dict[str, Any]) -> Contents:
        raise NotImplementedError

    def _table(self, name: str, X: Any, *, reset: bool = False, **how: Any) -> Table:
        layout = self._layout
        if not reset and layout["passing"] and not hasattr(X, "columns"):
            # An array that `transform` gave holds the times and keys that passed through.
            X = nw.from_numpy(np.asarray(X), layout["names"], backend=layout["backend"]).to_native()
        frame = None
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = open_frame(
                name, X, layout["by"], layout["time"], chosen=layout["series"], **how
            )
        if frame:
            return Table(name, frame)
        finite = self._shared["missing"] == "error" or "allow-nan"
        values = validate_data(
            self, X, reset=reset, dtype=(np.float64, np.float32), ensure_all_finite=finite
        )
        return Table(name, values, 0, layout["by"], layout["time"] if reset else None)

    def _options(self) -> dict[str, Any]:
        return options_of(**self._shared) | {"allows_empty": True, "allows_short": True}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Settles each series' order and window, and keeps the last rows of a frame with dates."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit` and then `transform`, which read `X` only once."""
        return self._apply_to(_core.fit_transform, self._fit(X), None)

    def _fit(self, X: Any) -> Table:
        if self.warmup == "drop":  # type: ignore[comparison-overlap]
            raise ValueError('warmup="drop" would part the rows from y; use "nan" or "partial"')
        choice("warmup", self.warmup or "nan", ("nan", "partial"))
        # Or a fit that fails would leave the last one's orders under the new columns' names.
        self.__dict__.pop("_orders", None)
        self._shared = {"log": self.log, "warmup": self.warmup, "missing": self.missing}
        self._layout = {"by": self.by, "time": self.time, "series": (), "passing": False}
        table = self._table("X", X, reset=True)
        options = self._options()
        contents = self._find_contents(table, options)
        fit = _core.fit_create(contents)
        selected, reported = _core.fit_select(fit, table.panel, options | {"needs_all": True})
        tell(reported, table.namer())
        own = orders_in(_core.fit_describe(selected))
        self.d_ = own["d"].copy()
        self.window_ = np.where(
            own["expanding"], _core.panel_describe(table.panel)["steps"], own["span"]
        )
        self._last_rows: dict[str, Any] | None = None
        if isinstance(table.source, Frame):
            self._remember(table, table.source, fit)
        # An order that every series shares also serves a key that is new.
        saved = orders_in(contents) if not contents["series"] else own
        self._names = (
            _core.fit_describe(selected)["names"] if table.keys and contents["series"] else None
        )
        self._is_shared = not contents["series"]
        self._orders = {name: saved[name].copy() for name in _ORDER_MEMBERS}
        return table

    def _remember(self, table: Table, frame: Frame, fit: Any) -> None:
        """Later frames have this one's layout, and may follow its rows."""
        self._layout |= {
            "by": frame.key_label if table.keys else self.by,
            "series": [position - frame.levels for position in frame.positions],
            "passing": frame.levels + len(frame.positions) < len(frame.all_labels),
            "names": list(map(str, frame.all_labels[frame.levels :])),
            "backend": frame.backend,
        }
        rows = np.empty(frame.length, bool)
        _core.fit_mark_history(fit, table.panel, rows, {})
        if rows.any():
            layout = self._layout
            last = open_frame(
                "X",
                frame.filtered(rows),
                layout["by"],
                layout["time"],
                chosen=layout["series"],
                is_plain=True,
            )
            assert last
            self._last_rows = {
                "parts": last.parts,
                "labels": last.labels,
                "key_label": last.key_label,
                "start": np.asarray(table.values)[:, 0].copy(),
            }

    def _check_start(self, table: Table, levels: Any) -> None:
        """An array has no dates to show whether it went on from the training rows."""
        if self._shared["warmup"] != "partial" and not self._orders["expanding"].any():
            return
        with np.errstate(all="ignore"):
            first_sums = np.log(levels) if self._shared["log"] else levels
        if not np.allclose(np.asarray(table.values)[:, 0], first_sums, 1e-6, 0, equal_nan=True):
            raise ValueError(
                "X has no dates, so it may start with partial sums or go on from the training "
                'rows; give history, or keep the dates with set_output(transform="pandas")'
            )

    def _apply(self, operation: Callable[..., Any], X: Any, history: Any) -> Any:
        check_is_fitted(self)
        return self._apply_to(operation, self._table("X", X), history)

    def _apply_to(self, operation: Callable[..., Any], table: Table, history: Any) -> Any:
        follows: dict[str, Any] = {}
        if history is not None:
            past = self._table("history", history)
        elif self._last_rows and table.source:
            with warnings.catch_warnings(action="ignore"):
                past = Table("the training rows", _Rows(self._last_rows))
            follows = {"must_follow": True}
        else:
            past = None
            if self._last_rows and operation is _core.fit_invert:
                self._check_start(table, self._last_rows["start"])
        count = len(self._orders["d"])
        contents = {
            "series": 0 if self._is_shared else count,
            "names": self._names,
            "orders": records("order", self._orders, (count,)),
            "log": self._shared["log"],
        }
        plan = plan_for(contents, self._options(), table)
        result = apply(operation, plan, table, past, keeps_all=True, **follows)
        if isinstance(table.source, Frame) and all(table.source.numeric()[table.source.levels :]):
            values = np.asarray(
                result.to_numpy(na_value=np.nan)
                if hasattr(result, "iloc")
                else nw.from_native(result).to_numpy()
            )
            return values if values.dtype.kind == "f" else values.astype(np.float64)
        return result

    def transform(self, X: Any, *, history: Any = None) -> Any:
        """The differences, with the rows and columns of `X`.

        They go on from `history`, the rows just before `X`; or without it from the training rows,
        where dates show that `X` follows those. Otherwise the first `window_ - 1` are a warm-up.
        """
        return self._apply(_core.fit_transform, X, history)

    def inverse_transform(self, X: Any, *, history: Any = None) -> Any:
        """The levels whose differences are `X`.

        They start from `history`, or from the training rows as in `transform`. Partial sums need
        neither, but after dated training rows they need their own dates.
        """
        with warnings.catch_warnings():
            # An array is what `transform` gives, whatever it was fitted on.
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            return self._apply(_core.fit_invert, X, history)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_orders")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "error"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return versioned(self.__dict__, _FORMAT)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A parameter that is newer than the pickle takes its default.
        for name, parameter in inspect.signature(type(self)).parameters.items():
            if parameter.default is not parameter.empty:
                setattr(self, name, parameter.default)
        self.__dict__.update(opened(self, state, _FORMAT))
        # Format 1 has the keywords of each column, and every column is a series.
        if columns := self.__dict__.pop("_columns", None):
            self._orders = {
                name: np.array([each.get(name, 0) for each in columns]) for name in _ORDER_MEMBERS
            }
            self._layout = {
                "by": False,
                "time": None,
                "series": range(len(columns)),
                "passing": False,
            }
            self._names, self._is_shared, self._last_rows = None, False, None


class FractionalDiff(_Differencer):
    """Differences each series by a given order, as `hurstle.diff` does.

    Args:
        d: The order; a list with one for each column; or a dict by column or key.
        threshold, window, expanding, whole_first, log, by, time: As in `hurstle.diff`.
        warmup: Results without a full window are NaN by default, or "partial" sums, which can be
            inverted but still hold much of the level.
        missing: What NaN means, as in `hurstle.diff`.

    Attributes:
        d_: Each series' order.
        window_: How many rows each series' results depend on; if expanding, the rows fitted.
    """

    def __init__(
        self,
        d: Any = 1.0,
        *,
        threshold: float | None = None,
        window: int | None = None,
        expanding: bool = False,
        whole_first: bool = False,
        log: bool = False,
        warmup: _Warmup | None = None,
        missing: _Missing = "skip",
        by: Choice = None,
        time: Choice = None,
    ) -> None:
        self.d = d
        self.threshold = threshold
        self.window = window
        self.expanding = expanding
        self.whole_first = whole_first
        self.log = log
        self.warmup = warmup
        self.missing = missing
        self.by = by
        self.time = time

    def _find_contents(self, table: Table, options: dict[str, Any]) -> Contents:
        cut = window_of(self.threshold, self.window, self.expanding, self.whole_first)
        options_of(self.log, self.missing, self.warmup, self.expanding)
        return given_contents(table, self.d, cut, options["log"])


class StationaryDiff(_Differencer):
    """Differences each series by the least order that makes it stationary in the rows fitted.

    Args:
        criterion, window, log, by, time: As in `hurstle.min_d`.
        fallback: The order, with a warning, of a series for which the search finds none: one that
            is too short, constant or never stationary. With None that is an error.
        warmup, missing: As in `FractionalDiff`.

    Attributes:
        d_: Each series' order.
        window_: How many rows each series' results depend on.
        status_: For each series "ok", or why it has the fallback.
    """

    def __init__(
        self,
        *,
        criterion: Literal["adf-memory", "adf", "kpss", "memory"] = "adf-memory",
        window: int | None = None,
        fallback: float | None = 1.0,
        log: bool = False,
        warmup: _Warmup | None = None,
        missing: _Missing = "skip",
        by: Choice = None,
        time: Choice = None,
    ) -> None:
        self.criterion = criterion
        self.window = window
        self.fallback = fallback
        self.log = log
        self.warmup = warmup
        self.missing = missing
        self.by = by
        self.time = time

    def _find_contents(self, table: Table, options: dict[str, Any]) -> Contents:
        fallback = None if self.fallback is None else real("fallback", self.fallback)
        needs = {"needs_all": fallback is None}
        contents = search(table, self.criterion, self.window, None, None, options | needs, fallback)
        self.status_ = members_of("finding", contents["findings"], (contents["series"],))["status"]
        return contents
