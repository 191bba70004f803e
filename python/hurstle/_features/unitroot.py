"""The ADF and KPSS tests."""

from typing import Any, Literal

from hurstle import _core
from hurstle._features.measure import fields, measure, skips
from hurstle._features.results import UnitRoot
from hurstle._interop.series import Series
from hurstle._runtime.keywords import choice, integer

ADF, KPSS = range(2)
DEFAULT_LAGS, FIXED_LAGS, FIRST_RULE = range(3)
REGRESSIONS = ("c", "ct", "n")
LAG_RULES = ("aic", "bic", "tstat")


def adf(
    x: Any,
    *,
    regression: Literal["n", "c", "ct"] = "c",
    lags: int | Literal["aic", "bic", "tstat"] = "aic",
    log: bool = False,
    missing: Literal["skip", "propagate"] | None = None,
    axis: int | None = None,
) -> UnitRoot:
    """The augmented Dickey-Fuller test of each series: a small p-value speaks against a unit root.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        regression: No terms, a constant, or a constant and a trend.
        lags: Their number, or the rule that picks it.
        log: Take natural logarithms first.
        missing: What NaN means: by default "skip" in a frame, and no result in an array.
    """
    terms = choice("regression", regression, REGRESSIONS)
    if isinstance(lags, str):
        rule = (FIRST_RULE + choice("lags", lags, LAG_RULES), 0)
    else:
        rule = (FIXED_LAGS, integer("lags", lags, 0))
    series = Series("x", x, axis, on_host=True)
    series.refuse_column("x", axis)
    records = measure(series, log, _core.unitroot, skips(series, missing), ADF, terms, *rule)
    return UnitRoot("adf", series.names, *fields(series, records, "ADF test"))


def kpss(
    x: Any,
    *,
    regression: Literal["c", "ct"] = "c",
    lags: int | None = None,
    log: bool = False,
    missing: Literal["skip", "propagate"] | None = None,
    axis: int | None = None,
) -> UnitRoot:
    """The KPSS test of each series: a small p-value speaks against stationarity.

    The p-value is cut off at 0.01 and 0.1. By default the lags follow the rule of Hobijn, Franses
    and Ooms. The rest is as for `adf`.
    """
    terms = choice("regression", regression, REGRESSIONS[:2])
    rule = (DEFAULT_LAGS, 0) if lags is None else (FIXED_LAGS, integer("lags", lags, 0))
    series = Series("x", x, axis, on_host=True)
    series.refuse_column("x", axis)
    records = measure(series, log, _core.unitroot, skips(series, missing), KPSS, terms, *rule)
    return UnitRoot("kpss", series.names, *fields(series, records, "KPSS test"))
