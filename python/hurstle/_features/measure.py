"""The functions that measure series: estimates, unit-root tests and the least order."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.diagnostics import logger_of_notes, tell
from hurstle._features.fit import CRITERIA, Contents, labels_of, members_of, options_of, order_of
from hurstle._features.results import Estimate, Order, UnitRoot
from hurstle._features.table import Table, run
from hurstle._interop.labels import Choice
from hurstle._runtime.keywords import choice, flag, integer
from hurstle._runtime.running import pace_of

ESTIMATORS = tuple(_core.estimators())
ESTIMATOR_TEXTS = np.array(ESTIMATORS)
MAX_TERMS = 8
ADF, KPSS = range(2)
DEFAULT_LAGS, FIXED_LAGS, FIRST_RULE = range(3)
REGRESSIONS = ("c", "ct", "n")
LAG_RULES = ("aic", "bic", "tstat")


def estimate_options(
    method: str, increments: bool | None, bandwidth: int | None, ar: int = 0, ma: int = 0
) -> dict[str, Any]:
    return {
        "method": choice("method", method, ESTIMATORS),
        "increments": increments is not None and flag("increments", increments),
        "no_increments": increments is not None and not flag("increments", increments),
        "bandwidth": 0 if bandwidth is None else integer("bandwidth", bandwidth),
        "ar_order": integer("ar", ar, 0, MAX_TERMS),
        "ma_order": integer("ma", ma, 0, MAX_TERMS),
    }


def adf_options(regression: str, lags: int | str) -> dict[str, Any]:
    how = {"test": ADF, "regression": choice("regression", regression, REGRESSIONS)}
    if isinstance(lags, str):
        return how | {"lag_rule": FIRST_RULE + choice("lags", lags, LAG_RULES)}
    return how | {"lag_rule": FIXED_LAGS, "lags": integer("lags", lags, 0)}


def kpss_options(regression: str, lags: int | None) -> dict[str, Any]:
    how = {"test": KPSS, "regression": choice("regression", regression, REGRESSIONS[:2])}
    if lags is None:
        return how
    return how | {"lag_rule": FIXED_LAGS, "lags": integer("lags", lags, 0)}


def _measure(
    function: Callable[..., Any], how: dict[str, Any], table: Table, options: dict[str, Any]
) -> Any:
    shape = table.values.shape
    if not math.prod(shape[:-1]):
        raise ValueError(f"x has no series: its shape is {shape}, with time last")
    pace = pace_of(shape[-1], function, table.home, *how.values())
    # `table` keeps an array on a GPU alive while a call that was interrupted goes on.
    call = functools.partial(lambda held, *given: function(how, held.panel, *given), table)
    result, reported = run(pace, math.prod(shape[:-1]), call, (), options)
    if reported:
        tell(reported, table.namer())
    return result


def _open(
    x: Any,
    axis: int | None,
    by: Choice,
    time: Choice,
    log: bool,
    missing: str | None,
    rules: tuple[str, ...] = ("skip", "propagate"),
    **how: Any,
) -> tuple[Table, dict[str, Any]]:
    """A series that has no result is an error if it is alone, and otherwise a warning."""
    if missing is not None:
        choice("missing", missing, rules)
    options = options_of(log, missing)
    table = Table("x", x, axis, by, time, **how)
    table.refuse_column(axis)
    options["allows_empty"] = bool(table.outer_shape)
    return table, options


def estimate(
    x: Any,
    *,
    method: str = "auto",
    increments: bool | None = None,
    log: bool = False,
    bandwidth: int | None = None,
    ar: int = 0,
    ma: int = 0,
    missing: Literal["skip", "propagate"] | None = None,
    by: Choice = None,
    time: Choice = None,
    axis: int | None = None,
) -> Estimate:
    """Estimates each series' order of memory `d` and Hurst exponent, as `hurstle estimate` does.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        method: "auto" takes out cycles, and gives Whittle's estimate where fGn fits and otherwise
            local Whittle's. The others are "whittle", "whittle-noise", "arfima", "lw", "elw",
            "gph", "sperio", "dfa", "rs" and "variogram".
        increments: Whether to estimate from the differences, as paths and prices need. With None,
            the methods that measure only d under 1/2, "auto" among them, find that out.
        log: Take natural logarithms first.
        bandwidth: How many frequencies "lw", "elw", "gph" and "sperio" use.
        ar, ma: The autoregressive and moving-average terms of "arfima".
        missing: What NaN means: by default "skip" in a frame, and no result in an array.
        by, time: The columns of a frame's keys and dates, as in `diff`.
    """
    how = estimate_options(method, increments, bandwidth, ar, ma)
    table, options = _open(x, axis, by, time, log, missing)
    options["omits_notes"] = logger_of_notes() is None
    records = _measure(_core.estimate, how, table, options)
    members = members_of("estimate", records, table.outer_shape, ar=ar, ar_se=ar, ma=ma, ma_se=ma)
    used = members["method_used"]
    members["method_used"] = ESTIMATOR_TEXTS.take(used) if table.outer_shape else ESTIMATORS[used]
    return Estimate(method, **labels_of(table), **members)


def _test(how: dict[str, Any], table: Table, options: dict[str, Any]) -> UnitRoot:
    members = members_of(
        "unitroot", _measure(_core.unitroot, how, table, options), table.outer_shape
    )
    return UnitRoot("adf" if how["test"] == ADF else "kpss", **labels_of(table), **members)


def adf(
    x: Any,
    *,
    regression: Literal["n", "c", "ct"] = "c",
    lags: int | Literal["aic", "bic", "tstat"] = "aic",
    log: bool = False,
    missing: Literal["skip", "propagate"] | None = None,
    by: Choice = None,
    time: Choice = None,
    axis: int | None = None,
) -> UnitRoot:
    """The augmented Dickey-Fuller test of each series: a small p-value speaks against a unit root.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        regression: No terms, a constant, or a constant and a trend.
        lags: Their number, or the rule that picks it.
        log: Take natural logarithms first.
        missing: What NaN means: by default "skip" in a frame, and no result in an array.
        by, time: The columns of a frame's keys and dates, as in `diff`.
    """
    how = adf_options(regression, lags)
    return _test(how, *_open(x, axis, by, time, log, missing))


def kpss(
    x: Any,
    *,
    regression: Literal["c", "ct"] = "c",
    lags: int | None = None,
    log: bool = False,
    missing: Literal["skip", "propagate"] | None = None,
    by: Choice = None,
    time: Choice = None,
    axis: int | None = None,
) -> UnitRoot:
    """The KPSS test of each series: a small p-value speaks against stationarity.

    The p-value is cut off at 0.01 and 0.1. By default the lags follow the rule of Hobijn, Franses
    and Ooms. The rest is as for `adf`.
    """
    how = kpss_options(regression, lags)
    return _test(how, *_open(x, axis, by, time, log, missing))


def search(
    table: Table,
    criterion: str | None,
    window: int | None,
    fit_until: Any,
    refit_every: int | None,
    options: dict[str, Any],
    fallback: float | None = None,
) -> Contents:
    how = {
        "has_criterion": criterion is not None,
        "criterion": None if criterion is None else choice("criterion", criterion, CRITERIA),
        "window": None if window is None else integer("window", window),
        "until": None if fit_until is None else str(fit_until),
        "refit_every": None if refit_every is None else integer("refit_every", refit_every),
        "fallback": fallback,
    }
    return _core.fit_describe(_measure(_core.fit_search, how, table, options))


def min_d(
    x: Any,
    *,
    criterion: Literal["adf-memory", "adf", "kpss", "memory"] = "adf-memory",
    window: int | None = None,
    log: bool = False,
    missing: Literal["skip", "propagate", "ffill"] | None = None,
    fit_until: Any = None,
    refit_every: int | None = None,
    by: Choice = None,
    time: Choice = None,
    axis: int | None = None,
) -> Order:
    """Finds each series' least `d`, to 0.01, from which every larger one up to 1 passes.

    If 1 fails it goes on to 2. So that nothing looks ahead, give it only the training rows, or
    `fit_until` or `refit_every`; and then `diff(x, fit=order)` all of them.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        criterion: ADF rejects a unit root, KPSS accepts stationarity, or the memory is under 1/2;
            by default both the first and the last.
        window: The weights kept for every `d`; by default a quarter of the values, up to 500.
        log: Take natural logarithms first.
        missing: What NaN means: by default "skip" in a frame, and no result in an array.
            "ffill" takes the value before it.
        fit_until: The search sees no later row: a date, text such as "2019-12" or "2019Q4", or a
            count of rows.
        refit_every: Walk forward. It searches again after each so many rows, from `fit_until` or
            else from that many, and each order then holds for the rows that follow. The window is
            the same throughout: by default a quarter of the first search's rows, from 50 to 500.
        by, time: The columns of a frame's keys and dates, as in `diff`.
    """
    how = {} if fit_until is None else {"needs_wall_clock": True}
    table, options = _open(x, axis, by, time, log, missing, ("skip", "propagate", "ffill"), **how)
    return order_of(search(table, criterion, window, fit_until, refit_every, options), table)
