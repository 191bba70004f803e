"""Estimates of memory and roughness."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

from hurstle import _core
from hurstle._features.measure import fields, listed, measure, skips
from hurstle._interop.series import Series
from hurstle._runtime.keywords import choice, flag, whole
from hurstle._runtime.pickles import Pickled

METHODS = tuple(_core.estimators())
MOST_TERMS = 8


@dataclass(frozen=True, eq=False)
class Estimate(Pickled):
    """From `status` on, each is a scalar for one series, or an array over the series.

    What the method does not give is NaN.
    """

    method: str
    column: tuple[Hashable, ...] | None  # a frame's names
    status: Any  # "ok", or why there is no result
    n: Any  # values used
    d: Any
    hurst: Any  # d + 1/2, or NaN outside (0, 1)
    se: Any  # the standard error of both
    noise: Any  # the standard deviation of the noise, for "whittle-noise"
    ar: Any  # these four are for "arfima", with the terms along the last axis
    ar_se: Any
    ma: Any
    ma_se: Any
    at_bound: Any  # d is at an end of the range that the method searches
    path_warning: Any  # the series looks like a path, which needs `increments`


def estimate(
    x: Any,
    *,
    method: str = "whittle",
    increments: bool = False,
    log: bool = False,
    bandwidth: int | None = None,
    ar: int = 0,
    ma: int = 0,
    missing: Literal["skip", "propagate"] | None = None,
    axis: int | None = None,
) -> Estimate:
    """Estimates each series' order of memory `d` and Hurst exponent, as `hurstle estimate` does.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        method: "whittle", "whittle-noise", "arfima", "lw", "elw", "gph", "sperio", "dfa", "rs" or
            "variogram".
        increments: Estimate from the differences, as paths and prices need. There is a warning when
            a series seems to lack this.
        log: Take natural logarithms first.
        bandwidth: How many frequencies "lw", "elw", "gph" and "sperio" use.
        ar, ma: The autoregressive and moving-average terms of "arfima".
        missing: What NaN means: by default "skip" in a frame, and no result in an array.
    """
    options = (
        choice("method", method, METHODS),
        flag("increments", increments),
        0 if bandwidth is None else whole("bandwidth", bandwidth),
        whole("ar", ar, 0, MOST_TERMS),
        whole("ma", ma, 0, MOST_TERMS),
    )
    series = Series("x", x, axis, on_host=True)
    series.refuse_column("x", axis)
    records = measure(series, log, _core.estimate, skips(series, missing), *options)
    if paths := [index for index, record in enumerate(records) if record[-1]]:
        advice = "paths and prices need increments=True"
        if increments:
            advice = 'even the increments are not; method="elw" allows for that'
        message = f"{listed(series, paths)} may not be stationary: {advice}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return Estimate(method, series.names, *fields(series, records, "estimate"))
