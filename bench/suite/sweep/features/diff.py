"""Differencing arrays with each option, its inverse, and live filters."""

from collections.abc import Callable
from functools import partial
from typing import Any

import hurstle
import numpy as np

from suite.formulas import Values
from suite.machine import package
from suite.sweep import in_c
from suite.sweep import plain_filters as plain
from suite.sweep.row import Case, Row, Unread, Ways, covered

WINDOW = 100
# Given the case, its series on the device, and the order.
Plain = Callable[[Case, Any, float], Any]


def order(case: Case, call: int) -> float:
    return case.value(call, 0.3, 0.6)


def with_gaps(values: Values) -> Values:
    gaps = np.random.default_rng(1).random(values.shape) < 0.001
    gaps[:, 0], gaps[:, -1] = False, True
    return np.where(gaps, np.nan, values)


def _fixed(_case: Case, x: Any, d: float) -> Any:
    return plain.diff(x, d, WINDOW)


def _skipping(case: Case, x: Any, d: float) -> Any:
    xp = case.xp
    known = ~xp.isnan(x)
    first = xp.arange(case.length, **case.on_device) < known.sum(1)[:, None]
    packed, y = xp.zeros_like(x), xp.full_like(x, np.nan)
    packed[first] = x[known]
    y[known] = plain.diff(packed, d, WINDOW)[first]
    return y


def _filling(case: Case, x: Any, d: float) -> Any:
    if case.xp is np:
        return plain.diff(package("pandas").DataFrame(x.T).ffill().to_numpy().T, d, WINDOW)
    last = (~x.isnan() * case.xp.arange(case.length, **case.on_device)).cummax(1).values
    return plain.diff(x.gather(1, last), d, WINDOW)


def _propagating(case: Case, x: Any, d: float) -> Any:
    gaps = case.xp.isnan(x)
    y = plain.diff(case.xp.where(gaps, 0, x), d, WINDOW)
    counts = gaps.cumsum(1)
    y[:, WINDOW - 1][counts[:, WINDOW - 1] > 0] = np.nan
    y[:, WINDOW:][counts[:, WINDOW:] > counts[:, :-WINDOW]] = np.nan
    return y


def _whole_first(_case: Case, x: Any, d: float) -> Any:
    y = plain.partial_sums(x, np.convolve([1, -1], plain.weights(d, WINDOW)))
    y[:, :WINDOW] = np.nan
    return y


def _ways(rival: Plain, options: dict[str, Any], case: Case) -> Ways:
    values = case.prices if options.get("missing", "error") == "error" else with_gaps(case.prices)
    x = case.put(values)

    def keywords(call: int) -> dict[str, Any]:
        return {"d": order(case, call) + ("whole_first" in options)} | options

    words = ["diff", case.saved(values), "-o", case.folder / "out.npy"]
    return {
        "Python": lambda call: hurstle.diff(x, device=case.device, **keywords(call)),
        "C": None if options.get("warmup") == "drop" else in_c.diff(case, values, keywords),
        "command": case.command(lambda _: words, keywords),
        **case.rival(lambda call: rival(case, x, order(case, call))),
    }


def _row(name: str, rival: Plain = _fixed, dtype: str = "float64", **options: Any) -> Row:
    if not options.keys() & {"threshold", "expanding"}:
        options["window"] = WINDOW
    covers = "command:diff " + covered("diff", options | {"d": 0})
    tolerance = 1e-8 if dtype == "float64" else 1e-4
    return Row(f"diff, {name}", partial(_ways, rival, options), covers, dtype, tolerance)


def _same_order(case: Case) -> Ways:
    x, out = case.put(case.prices), case.put(np.zeros_like(case.prices))
    return {
        "Python": lambda _: hurstle.diff(x, 0.4, window=WINDOW, out=out),
        **case.rival(lambda _: plain.diff(x, 0.4, WINDOW)),
    }


def _an_order_each(case: Case) -> Ways:
    x = case.put(case.prices)

    def orders(call: int) -> Values:
        return order(case, call) + np.linspace(0, 0.3, case.series)

    return {
        "Python": lambda call: hurstle.diff(x, orders(call), window=WINDOW),
        **case.rival(lambda call: plain.diff(x, orders(call)[:, None], WINDOW)),
    }


def _down_the_rows(case: Case) -> Ways:
    x = case.put(np.ascontiguousarray(case.prices.T))
    return {
        "Python": lambda call: hurstle.diff(x, order(case, call), window=WINDOW, axis=0),
        **case.rival(lambda call: plain.diff(x.T, order(case, call), WINDOW).T),
    }


def _integers(case: Case) -> Ways:
    x = case.put((100 * case.prices).astype(np.int64))

    def rival(call: int) -> Any:
        return plain.diff(case.xp.asarray(x, dtype=case.xp.float64), order(case, call), WINDOW)

    return {
        "Python": lambda call: hurstle.diff(x, order(case, call), window=WINDOW),
        **case.rival(rival),
    }


def _after_history(case: Case) -> Ways:
    half = case.length // 2
    past, x = (case.put(part.copy()) for part in np.split(case.prices, [half], 1))

    def rival(call: int) -> Any:
        joined = case.xp.concatenate([past[:, 1 - WINDOW :], x], 1)
        return plain.diff(joined, order(case, call), WINDOW)[:, WINDOW - 1 :]

    return {
        "Python": lambda call: hurstle.diff(x, order(case, call), window=WINDOW, history=past),
        **case.rival(rival),
    }


def _inverse(options: dict[str, Any], case: Case) -> Ways:
    values = case.noise / case.length
    if "missing" in options:
        values = with_gaps(values)
    y = case.put(values)

    def keywords(call: int) -> dict[str, Any]:
        return {"d": order(case, call) + ("whole_first" in options), "warmup": "partial"} | options

    def rival(call: int) -> Any:
        d = order(case, call)
        window = options.get("window", case.length)
        x = plain.undiff(y, d, plain.window_of(d, 1e-3) if "threshold" in options else window)
        return case.xp.exp(x) if "log" in options else x

    words = ["diff", case.saved(values), "--inverse", "-o", case.folder / "out.npy"]
    return {
        "Python": lambda call: hurstle.undiff(y, **keywords(call)),
        "C": in_c.undiff(case, values, keywords),
        "command": case.command(lambda _: words, keywords) if case.kind == "cpu" else None,
        **({} if options.keys() & {"missing", "whole_first"} else case.rival(rival)),
    }


def _inverse_row(**options: Any) -> Row:
    covers = covered("undiff", options | {"d": 0, "warmup": 0})
    return Row(f"undiff, {', '.join(options)}", partial(_inverse, options), covers, cost=4)


def _forecasts(case: Case) -> Ways:
    """Twenty steps past a history, with time down the rows."""
    past, y = case.put(case.prices.T.copy()), case.put(case.noise.T[:20].copy())
    out = case.put(np.zeros((20, case.series)))
    keywords = {"window": WINDOW, "history": past, "start": case.length, "axis": 0, "out": out}

    def rival(call: int) -> Any:
        kernel = case.put(plain.weights(order(case, call), WINDOW)[:0:-1].copy())
        x = case.xp.concatenate([past[1 - WINDOW :], y])
        for step in range(len(y)):
            x[step + WINDOW - 1] -= kernel @ x[step : step + WINDOW - 1]
        return x[WINDOW - 1 :]

    return {
        "Python": lambda call: hurstle.undiff(y, order(case, call), **keywords),
        **case.rival(rival),
    }


def _ticks(case: Case) -> Ways:
    tick, kernel = case.prices[:, -1].copy(), plain.weights(0.4, WINDOW)[::-1].copy()
    keywords: dict[str, Any] = {"d": 0.4, "window": WINDOW, "log": True}
    live = hurstle.Filter(history=case.prices, **keywords)
    recent = np.log(case.prices.T[-WINDOW:], order="C")

    def rival(_call: int) -> Any:
        recent[:-1] = recent[1:]
        recent[-1] = np.log(tick)
        return kernel @ recent

    in_library = in_c.ticks(case, case.prices, tick, keywords)
    return {"Python": lambda _: live.push(tick), "C": in_library, "NumPy": rival}


def _ticks_by_name(case: Case) -> Ways:
    frame = package("pandas").DataFrame(case.prices.T).add_prefix("T")
    live = hurstle.Filter(0.4, window=WINDOW, history=frame)
    tick, kernel = frame.iloc[-1].to_dict(), plain.weights(0.4, WINDOW)[::-1].copy()
    recent, names = case.prices.T[-WINDOW:].copy(), list(frame)

    def rival(_call: int) -> Any:
        recent[:-1] = recent[1:]
        recent[-1] = [tick[name] for name in names]
        return dict(zip(names, (kernel @ recent).tolist(), strict=True))

    def values(result: Any) -> Unread:
        return Unread(lambda: list(result.values()))

    return {"Python": lambda _: values(live.push(tick)), "NumPy": lambda call: values(rival(call))}


def _new_filter(case: Case) -> Ways:
    """Started from a history, for one block."""
    past, block = np.split(case.prices, [case.length // 2], 1)

    def rival(call: int) -> Any:
        joined = np.concatenate([past[:, 1 - WINDOW :], block], 1)
        return plain.diff(joined, order(case, call), WINDOW)[:, WINDOW - 1 :]

    def python(call: int) -> Any:
        return hurstle.Filter(order(case, call), window=WINDOW, history=past).push(block)

    return {"Python": python, "NumPy": rival}


ON_HOST: dict[str, Any] = {"kinds": ["cpu"]}
TICKS: dict[str, Any] = ON_HOST | {"sizes": ["small", "usual", "large"]}
ROWS = [
    _row("a window", method="auto"),
    _row("f32", dtype="float32"),
    _row("threshold", lambda _, x, d: plain.diff(x, d, plain.window_of(d, 1e-3)), threshold=1e-3),
    _row(
        "expanding",
        lambda case, x, d: plain.partial_sums(x, plain.weights(d, case.length)),
        expanding=True,
    ),
    _row("whole first", _whole_first, whole_first=True),
    _row("log", lambda case, x, d: _fixed(case, case.xp.log(x), d), log=True),
    _row(
        "partial", lambda _, x, d: plain.partial_sums(x, plain.weights(d, WINDOW)), warmup="partial"
    ),
    _row("drop", lambda *job: _fixed(*job)[:, WINDOW - 1 :], warmup="drop"),
    _row("direct", method="direct", warmup="nan"),
    _row("fft", method="fft", missing="error"),
    _row("skip", _skipping, missing="skip"),
    _row("ffill", _filling, missing="ffill"),
    _row("propagate", _propagating, missing="propagate"),
    Row("diff, one order", _same_order, "diff(out)"),
    Row("diff, an order each", _an_order_each, "", cost=2),
    Row("diff, axis 0", _down_the_rows, "diff(axis) Array"),
    Row("diff, integers", _integers, ""),
    Row("diff, history", _after_history, "diff(history)"),
    _inverse_row(window=WINDOW),
    _inverse_row(threshold=1e-3, log=True),
    _inverse_row(expanding=True),
    _inverse_row(window=WINDOW, whole_first=True),
    _inverse_row(window=WINDOW, missing="skip"),
    Row("undiff, forecasts", _forecasts, "undiff(history) undiff(start) undiff(axis) undiff(out)"),
    Row("Filter, a tick", _ticks, "Filter", **TICKS),
    Row("Filter, a tick by name", _ticks_by_name, "", **TICKS),
    Row("Filter, a block", _new_filter, "", **ON_HOST),
]
