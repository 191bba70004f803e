"""The least order of differencing that makes a series stationary."""

import os
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features import fit as _fit
from hurstle._features.measure import OK, fields, measure
from hurstle._features.results import Order
from hurstle._interop.series import Series
from hurstle._runtime.keywords import choice, integer

if TYPE_CHECKING:
    from numpy.typing import NDArray

CRITERIA = ("adf", "kpss", "memory")
RECORDED = (
    *("status", "rows", "correlation", "adf", "adf_p_value", "kpss", "kpss_p_value"),
    *("memory", "memory_se", "memory_warning"),
)


def save(order: Order, file: str | os.PathLike[str]) -> None:
    members = {name: np.ravel(getattr(order, name)).tolist() for name in RECORDED}
    records = [dict(zip(members, row, strict=True)) for row in zip(*members.values(), strict=True)]
    _fit.write(file, fit_of(order), records, criterion=order.criterion)


def _filled(values: "NDArray[Any]") -> "NDArray[Any]":
    """Each missing value becomes the one before it, if there is any."""
    times = np.where(np.isnan(values), 0, np.arange(values.shape[-1]))
    return np.take_along_axis(values, np.maximum.accumulate(times, axis=-1), axis=-1)


def fit_of(order: Order) -> _fit.Fit:
    members = (order.status, order.d, order.window, order.whole_first)
    rules = [
        _fit.Rule(d, 0.0, window, False, whole_first) if status == OK else None
        for status, d, window, whole_first in zip(
            *(np.ravel(each).tolist() for each in members), strict=True
        )
    ]
    return _fit.Fit(_fit.own_names(order.column), rules, order.log, order.missing)


def min_d(
    x: Any,
    *,
    criterion: Literal["adf", "kpss", "memory"] = "adf",
    window: int | None = None,
    log: bool = False,
    missing: Literal["skip", "propagate", "ffill"] | None = None,
    axis: int | None = None,
) -> Order:
    """Finds each series' least `d`, to 0.01, from which every larger one up to 1 passes.

    If 1 fails it goes on to 2. Give it only the training rows, so that nothing looks ahead, and
    then `diff(x, fit=order)` all of them.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        criterion: ADF rejects a unit root, KPSS accepts stationarity, or the memory is under 1/2.
        window: The weights kept for every `d`; by default a quarter of the values, up to 500.
        log: Take natural logarithms first.
        missing: What NaN means: by default "skip" in a frame, and no result in an array.
            "ffill" takes the value before it.
    """
    options = (
        choice("criterion", criterion, CRITERIA),
        0 if window is None else integer("window", window),
    )
    series = Series("x", x, axis, on_host=True)
    series.refuse_column("x", axis)
    rule = series.default_missing() if missing is None else missing
    choice("missing", rule, ("skip", "propagate", "ffill"))
    if rule == "ffill":
        series.values = _filled(np.asarray(series.values))
    records = measure(series, log, _core.order, rule != "propagate", *options)
    return Order(criterion, bool(log), rule, series.names, *fields(series, records, "order"))
