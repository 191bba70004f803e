"""Each estimator and test, and the search for the least order."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import hurstle
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import optimize

from suite import whittle
from suite.formulas import Values
from suite.machine import package
from suite.sweep import in_c
from suite.sweep import plain_filters as plain
from suite.sweep.features.diff import with_gaps
from suite.sweep.row import Case, Row, Ways, covered

Plain = Callable[[Values], Any]
# A fraction of any estimator's standard error, since rivals differ in their windows and bounds.
ESTIMATE_TOLERANCE = 0.01
COMMANDS = {"estimate": " command:estimate", "adf": " command:unitroot"}


def _periodogram(x: Values, count: int) -> tuple[Values, Values]:
    frequencies = 2 * np.pi * np.arange(1, count + 1) / len(x)
    return frequencies, abs(np.fft.rfft(x)[1 : count + 1]) ** 2


def _profile(power: Values, log_shape: Values) -> float:
    def objective(d: float) -> float:
        return float(np.log(np.mean(power * np.exp(2 * d * log_shape))))

    return float(optimize.minimize_scalar(objective, bounds=(-1, 2)).x)


def _local_whittle(x: Values, bandwidth: int = 0) -> float:
    frequencies, power = _periodogram(x, bandwidth or int(len(x) ** 0.65))
    return _profile(power, np.log(frequencies) - np.log(frequencies).mean())


def _exact_local_whittle(x: Values) -> float:
    count, x = int(len(x) ** 0.65), x - x.mean()

    def objective(d: float) -> float:
        differences = plain.partial_sums(x[None], plain.weights(d, len(x)))[0]
        frequencies, power = _periodogram(differences, count)
        return float(np.log(power.mean()) - 2 * d * np.log(frequencies).mean())

    return float(optimize.minimize_scalar(objective, bounds=(-0.5, 0.5)).x)


def _arfima(x: Values) -> float:
    frequencies, power = _periodogram(x, (len(x) - 1) // 2)
    return _profile(power, np.log(2 * np.sin(frequencies / 2)))


def _log_periodogram(frequencies: Values, power: Values) -> float:
    return -float(np.polyfit(np.log(4 * np.sin(frequencies / 2) ** 2), np.log(power), 1)[0])


def gph(x: Values) -> float:
    return _log_periodogram(*_periodogram(x, int(len(x) ** 0.5)))


def _sperio(x: Values) -> float:
    count, lags = int(len(x) ** 0.5), int(len(x) ** 0.9)
    covariance = np.fft.irfft(abs(np.fft.rfft(x - x.mean(), 2 * len(x))) ** 2)[:lags]
    u = np.arange(lags) / lags
    smooth = covariance * np.where(u <= 0.5, 1 - 6 * u**2 + 6 * u**3, 2 * (1 - u) ** 3)
    power = 2 * np.fft.rfft(smooth, len(x)).real[1 : count + 1] - smooth[0]
    return _log_periodogram(2 * np.pi * np.arange(1, count + 1) / len(x), power)


def _dfa(x: Values) -> float:
    path, squares = (x - x.mean()).cumsum(), []
    widths = np.unique((4 * 1.2 ** np.arange(math.log(len(x) / 40, 1.2) + 1e-9)).astype(int))
    for width in widths:
        windows = sliding_window_view(path, width)[: len(x) - width : width // 2]
        time = np.arange(width) - (width - 1) / 2
        squares.append(np.mean(windows.var(1) - (windows @ time) ** 2 / (width * time @ time)))
    return float(np.polyfit(np.log(widths), np.log(squares) / 2, 1)[0]) - 0.5


def _variogram(x: Values) -> float:
    path, lags = np.concatenate([[0], x.cumsum()]), np.arange(1, 6)
    squares = [np.mean((path[2 * k :] - 2 * path[k:-k] + path[: -2 * k]) ** 2) for k in lags]
    return float(np.polyfit(np.log(lags), np.log(squares), 1)[0]) / 2 - 0.5


def _statistic(test: str, x: Values, **keywords: Any) -> float:
    function = getattr(package("statsmodels.tsa.stattools"), test)
    with warnings.catch_warnings(action="ignore"):  # of p-values past the ends of its table
        return float(function(x, **keywords)[0])


def _least_order(x: Values) -> float:
    """Bisection by ADF, which is the usual way, and need not find the least d that passes."""
    low, high, window = 0, 100, min(len(x) // 4, 500)
    adfuller = package("statsmodels.tsa.stattools").adfuller
    while low < high:
        d = (low + high) // 2
        passes = adfuller(np.convolve(x, plain.weights(d / 100, window), "valid"))[1] < 0.05
        low, high = (low, d) if passes else (d + 1, high)
    return low / 100


def _prepared(rival: Plain, keywords: dict[str, Any], x: Values) -> Any:
    x = x[~np.isnan(x)] if "missing" in keywords else x
    x = np.log(x) if "log" in keywords else x
    return rival(np.diff(x) if "increments" in keywords else x)


def _ways(function: str, rival: Plain | None, keywords: dict[str, Any], case: Case) -> Ways:
    is_noise = function == "estimate" and "log" not in keywords
    values = case.noise if is_noise else case.prices
    values = with_gaps(values) if "missing" in keywords else values
    x, file = case.put(values), case.saved(values)
    member = "statistic" if function in ("adf", "kpss") else "d"
    words: list[object] = ["estimate", file]
    if function == "estimate":
        in_library = in_c.estimate(case, values, keywords)
    elif function == "min_d":
        in_library, words = in_c.min_d(case, values, keywords), []
    else:
        in_library = in_c.unit_root(case, values, function, keywords)
        words = ["unitroot", file, "--test", function]
    has_command = words and case.kind == "cpu"
    return {
        "Python": lambda _: getattr(getattr(hurstle, function)(x, **keywords), member),
        "C": in_library,
        "command": case.command(lambda _: words, lambda _: keywords, member)
        if has_command
        else None,
        "statsmodels" if function != "estimate" else "SciPy": (
            case.by_series(partial(_prepared, rival, keywords), values) if rival else None
        ),
    }


def _row(function: str, rival: Plain | None, cost: float = 4, **keywords: Any) -> Row:
    details = [each if type(each) is str else name for name, each in keywords.items()]
    tolerance = {"estimate": ESTIMATE_TOLERANCE, "min_d": 0.25}.get(function, 1e-6)
    covers = covered(function, keywords) + COMMANDS.get(function, "")
    # statsmodels takes minutes and gigabytes for the lags of one long series.
    is_slow = rival and function in ("adf", "min_d")
    sizes = ["small", "usual", "large"] + ([] if is_slow else ["long"])
    ways = partial(_ways, function, rival, keywords)
    name = ", ".join([function, *details])
    return Row(name, ways, covers, tolerance=tolerance, sizes=sizes, cost=cost)


def _down_the_rows(function: str, member: str, case: Case) -> Ways:
    x = case.put(case.prices.T.copy())
    return {"Python": lambda _: getattr(getattr(hurstle, function)(x, axis=0), member)}


def _auto_order(case: Case) -> Ways:
    """Searching on the first half, and then differencing all of it."""
    x = case.put(case.prices)
    keywords: dict[str, Any] = {"fit_until": case.length // 2, "criterion": "adf"}
    words = ["diff", case.saved(case.prices), "--d", "auto", "-o", case.folder / "out.npy"]
    return {
        "Python": lambda _: hurstle.diff(x, "auto", **keywords),
        "command": case.command(lambda _: words, lambda _: keywords),
    }


def _walk_forward(case: Case) -> Ways:
    x = case.put(case.prices)
    return {"Python": lambda _: hurstle.diff(x, "auto", refit_every=case.length // 2 - 1)}


def _by_a_fit(case: Case) -> Ways:
    """There and back, with each series' own order."""
    fit, x = hurstle.min_d(case.prices), case.put(case.prices)
    return {"Python": lambda _: hurstle.undiff(hurstle.diff(x, fit=fit), fit=fit, history=x)}


ADF, KPSS = partial(_statistic, "adfuller"), partial(_statistic, "kpss")
ROWS = [
    _row("estimate", None, method="auto"),
    _row("estimate", None, log=True, missing="skip"),
    _row(
        "estimate",
        lambda x: whittle.exact_estimate(x) - 0.5,
        method="whittle",
        increments=True,
        log=True,
    ),
    _row("estimate", None, 64, method="whittle-noise"),
    _row("estimate", _arfima, method="arfima"),
    _row("estimate", None, 32, method="arfima", ar=1, ma=1),
    _row("estimate", _local_whittle, method="lw"),
    _row("estimate", partial(_local_whittle, bandwidth=20), method="lw", bandwidth=20),
    _row("estimate", _exact_local_whittle, 16, method="elw"),
    _row("estimate", gph, method="gph"),
    _row("estimate", _sperio, method="sperio"),
    _row("estimate", _dfa, method="dfa"),
    _row("estimate", None, method="rs"),
    _row("estimate", _variogram, method="variogram", increments=True, log=True),
    _row("adf", ADF, lags="aic"),
    _row("adf", partial(ADF, autolag="BIC", regression="ct"), lags="bic", regression="ct"),
    _row("adf", partial(ADF, autolag="t-stat", regression="n"), lags="tstat", regression="n"),
    _row("adf", partial(ADF, autolag=None, maxlag=4), lags=4, regression="c"),
    _row("adf", None, log=True, missing="skip"),
    _row("kpss", KPSS),
    _row("kpss", partial(KPSS, nlags=8, regression="ct"), lags=8, regression="ct"),
    _row("kpss", KPSS, log=True, missing="skip"),
    _row("min_d", _least_order, 64, criterion="adf"),
    _row("min_d", None, 64, criterion="kpss", window=50),
    _row("min_d", None, 64, criterion="memory", log=True),
    _row("min_d", None, 64, criterion="adf-memory", missing="skip"),
    *(
        Row(f"{name}, axis 0", partial(_down_the_rows, name, member), f"{name}(axis)", cost=cost)
        for name, member, cost in [
            ("estimate", "d", 4),
            ("adf", "statistic", 4),
            ("kpss", "statistic", 4),
            ("min_d", "d", 64),
        ]
    ),
    Row("diff, auto", _auto_order, "diff(criterion) diff(fit_until) min_d(fit_until)", cost=64),
    Row("diff, walking forward", _walk_forward, "diff(refit_every) min_d(refit_every)", cost=64),
    Row("diff and undiff, a fit", _by_a_fit, "diff(fit) undiff(fit)", cost=32),
]
