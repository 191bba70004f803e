"""Estimates of memory and roughness."""

import warnings
from typing import Any, Literal

from hurstle import _core
from hurstle._features.measure import fields, listed, measure, skips
from hurstle._features.results import Estimate
from hurstle._interop.series import Series
from hurstle._runtime.keywords import choice, flag, integer

METHODS = tuple(_core.estimators())
MAX_TERMS = 8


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
        0 if bandwidth is None else integer("bandwidth", bandwidth),
        integer("ar", ar, 0, MAX_TERMS),
        integer("ma", ma, 0, MAX_TERMS),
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
