"""scikit-learn transformers that difference each column. docs/learning.md has the manual."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hurstle import _core
from hurstle._features.diff import diff
from hurstle._features.fit import MISSING, Rule, rule_of
from hurstle._features.history import leap
from hurstle._features.measure import NAMES_LISTED, OK
from hurstle._features.order import fit_of, min_d
from hurstle._features.recipe import options_of
from hurstle._features.undiff import undiff
from hurstle._interop.frames import are_comparable, as_frame
from hurstle._runtime.keywords import choice, flag, real
from hurstle._runtime.pickles import opened, versioned

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["FractionalDiff", "StationaryDiff"]

_Warmup = Literal["partial", "nan"]
_Missing = Literal["skip", "propagate", "ffill", "error"]


def _keywords_of(rule: Rule) -> dict[str, Any]:
    """Those of `diff`, leaving out the ones at their defaults."""
    return {"d": rule.d} | {name: value for name, value in rule._asdict().items() if value}


def _window_of(rule: Rule, rows: int) -> int:
    return _core.diff_window(options_of(rule, "partial", 0, 0, rows, 0, False))


def _dates_of(X: Any) -> NDArray[Any] | None:
    """Those of a pandas index. scikit-learn takes no column of dates."""
    frame = as_frame("X", X.iloc[:, 0].astype(np.float64)) if hasattr(X, "iloc") else None
    return frame.labels() if frame else None


class _Differencer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc, unused-ignore]
    log: bool
    warmup: _Warmup
    missing: _Missing

    def _find_rules(self, values: NDArray[Any]) -> list[Rule]:
        raise NotImplementedError

    def _values(self, X: Any, *, reset: bool = False) -> NDArray[Any]:
        values: NDArray[Any] = validate_data(
            self, X, reset=reset, dtype=(np.float64, np.float32), ensure_all_finite="allow-nan"
        )
        # This refuses dates that go backwards, as they do after a shuffled split.
        _dates_of(X)
        return values

    def fit(self, X: Any, y: Any = None) -> Self:
        """Settles each column's order and window. `X` has time down its rows, oldest first."""
        if self.warmup == "drop":  # type: ignore[comparison-overlap]
            raise ValueError('warmup="drop" would part the rows from y; use "partial" or "nan"')
        choice("warmup", self.warmup, ("partial", "nan"))
        choice("missing", self.missing, MISSING)
        log = flag("log", self.log)
        # Or a fit that fails would leave the last one's orders under the new columns' names.
        self.__dict__.pop("_columns", None)
        values = self._values(X, reset=True)
        self._shared = {"log": log, "warmup": self.warmup, "missing": self.missing}
        self._check_levels("X", values)
        rules = self._find_rules(values)
        self.d_ = np.array([rule.d for rule in rules])
        windows = {rule: _window_of(rule, len(values)) for rule in set(rules)}
        self.window_ = np.array([windows[rule] for rule in rules])
        self._columns = [_keywords_of(rule) for rule in rules]
        return self

    def _by_rule(
        self, work: Callable[..., Any], values: NDArray[Any], history: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Calls `work` once for each set of columns that have the same keywords."""
        groups: dict[tuple[Any, ...], list[int]] = {}
        for index, keywords in enumerate(self._columns):
            groups.setdefault(tuple(keywords.items()), []).append(index)
        result = np.empty_like(values)
        for items, indices in groups.items():
            columns = indices if len(groups) > 1 else slice(None)
            keywords = dict(items) | self._shared
            if history is not None:
                keywords |= {"history": history[:, columns], "start": len(history)}
            result[:, columns] = work(values[:, columns], axis=0, **keywords)
        return result

    def _history(self, history: Any, X: Any, like: NDArray[Any]) -> NDArray[Any]:
        levels = self._values(history).astype(like.dtype, copy=False)
        before, dates = _dates_of(history), _dates_of(X)
        if before is None or dates is None or not are_comparable(before, dates):
            return levels
        if before[-1] >= dates[0]:
            raise ValueError(
                f"history runs to {before[-1]}; it must end before X begins, at {dates[0]}"
            )
        if doubt := leap("X", dates[0], before):
            warnings.warn(doubt, RuntimeWarning, stacklevel=3)
        return levels

    def _check_levels(self, name: str, levels: NDArray[Any]) -> None:
        """`diff` would name a value by its place among some columns, after the history."""
        wrong = np.isnan(levels) & (self._shared["missing"] == "error")
        if self._shared["log"]:
            wrong |= levels <= 0
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            value = levels[row, column]
            why = 'and missing is "error"' if np.isnan(value) else "which has no logarithm"
            place = f"column {self._name_of(column)}, row {row}"
            raise ValueError(f"{name} is {'NaN' if np.isnan(value) else value} in {place}, {why}")

    def _name_of(self, column: int) -> str:
        names = getattr(self, "feature_names_in_", None)
        return str(column) if names is None else repr(names[column])

    def transform(self, X: Any, *, history: Any = None) -> NDArray[Any]:
        """The differences, with the rows of `X`.

        `history` is the rows that come just before `X`. Without it, the first `window_ - 1` results
        are a warm-up.
        """
        check_is_fitted(self)
        values = self._values(X)
        self._check_levels("X", values)
        if history is None:
            return self._by_rule(diff, values)
        levels = self._history(history, X, values)
        self._check_levels("history", levels)
        return self._by_rule(diff, np.concatenate([levels, values]))[len(levels) :]

    def inverse_transform(self, X: Any, *, history: Any = None) -> NDArray[Any]:
        """The levels whose differences are `X`.

        `history` is the levels that come just before `X`, as known prices come before forecasts.
        Without it, `X` must start with its warm-up of partial sums.
        """
        check_is_fitted(self)
        with warnings.catch_warnings():
            # An array is what `transform` gives, whatever it was fitted on.
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            values = self._values(X)
        if history is None:
            return self._by_rule(undiff, values)
        levels = self._history(history, X, values)
        self._check_levels("history", levels)
        return self._by_rule(undiff, values, levels)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_columns")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "error"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return versioned(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A parameter that is newer than the pickle takes its default.
        for name, parameter in inspect.signature(type(self)).parameters.items():
            if parameter.default is not parameter.empty:
                setattr(self, name, parameter.default)
        self.__dict__.update(opened(self, state))


class FractionalDiff(_Differencer):
    """Differences each column by a given order, as `hurstle.diff` does.

    Args:
        d: The order; a list with one for each column; or a dict by name.
        threshold, window, expanding, whole_first, log: As in `hurstle.diff`.
        warmup: The first `window_ - 1` results are partial sums, which can be inverted but still
            hold much of the level, or "nan".
        missing: What NaN means, as in `hurstle.diff`.

    Attributes:
        d_: Each column's order.
        window_: How many rows each column's results depend on; if expanding, the rows fitted.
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
        warmup: _Warmup = "partial",
        missing: _Missing = "skip",
    ) -> None:
        self.d = d
        self.threshold = threshold
        self.window = window
        self.expanding = expanding
        self.whole_first = whole_first
        self.log = log
        self.warmup = warmup
        self.missing = missing

    def _orders_by_name(self, orders: dict[Any, Any]) -> list[Any]:
        if not hasattr(self, "feature_names_in_"):
            raise ValueError("d goes by name, but X has no names for its columns; give a list")
        if absent := [name for name in self.feature_names_in_ if name not in orders]:
            raise ValueError(f"d has no order for column {absent[0]!r}")
        return [orders[name] for name in self.feature_names_in_]

    def _find_rules(self, values: NDArray[Any]) -> list[Rule]:
        count = values.shape[1]
        if hasattr(self.d, "keys"):
            orders = self._orders_by_name(dict(self.d))
        else:
            orders = [self.d] * count if np.ndim(self.d) == 0 else list(self.d)
        if len(orders) != count:
            raise ValueError(f"d has {len(orders)} orders, but X has {count} columns")
        if flag("expanding", self.expanding) and self.warmup != "partial":
            raise ValueError("with an expanding window every result is a partial sum, never NaN")
        cut = (self.threshold, self.window, self.expanding, self.whole_first)
        return [rule_of(d, *cut) for d in orders]


class StationaryDiff(_Differencer):
    """Differences each column by the least order that makes it stationary in the rows fitted.

    Args:
        criterion, window, log: As in `hurstle.min_d`.
        fallback: The order, with a warning, of a column for which the search finds none: one that
            is too short, constant or never stationary. With None that is an error.
        warmup, missing: As in `FractionalDiff`.

    Attributes:
        d_: Each column's order.
        window_: How many rows each column's results depend on.
        status_: For each column "ok", or why it has the fallback.
    """

    def __init__(
        self,
        *,
        criterion: Literal["adf", "kpss", "memory"] = "adf",
        window: int | None = None,
        fallback: float | None = 1.0,
        log: bool = False,
        warmup: _Warmup = "partial",
        missing: _Missing = "skip",
    ) -> None:
        self.criterion = criterion
        self.window = window
        self.fallback = fallback
        self.log = log
        self.warmup = warmup
        self.missing = missing

    def _find_rules(self, values: NDArray[Any]) -> list[Rule]:
        fallback = None if self.fallback is None else real("fallback", self.fallback)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "no order for", RuntimeWarning)
            order = min_d(
                values,
                criterion=self.criterion,
                window=self.window,
                log=self.log,
                missing="skip" if self.missing == "error" else self.missing,
                axis=0,
            )
        self.status_ = order.status
        found = fit_of(order).rules
        if all(found):
            return [rule for rule in found if rule]
        failed = [
            f"{self._name_of(column)} ({status})"
            for column, status in enumerate(order.status)
            if status != OK
        ]
        more = f" and {len(failed) - NAMES_LISTED} more" * (len(failed) > NAMES_LISTED)
        message = f"no order for column {', '.join(failed[:NAMES_LISTED])}{more}"
        if fallback is None:
            raise ValueError(f"{message}, from {len(values)} samples")
        warnings.warn(f"{message}; using the fallback, d={fallback}", UserWarning, stacklevel=3)
        # A whole order needs no more weights than its own, and so no long warm-up.
        window = None if fallback.is_integer() else self.window
        return [rule or rule_of(fallback, None, window, False, fallback > 1) for rule in found]
