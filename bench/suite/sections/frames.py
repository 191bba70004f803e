"""Features from frames, beside the fastest ways with Polars or pandas and SciPy; and a tick."""

import importlib
import importlib.util
import statistics
import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import hurstle
import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

TICKERS, DAYS, WIDE_COLUMNS, WIDE_DAYS = 3000, 5000, 20_000, 500
D, WINDOW = 0.4, 282
TICK_SERIES, TICKS = 500, 5000
ROUNDS = 5
MIN_SPEED, MAX_GROWTH, MAX_TICK_MICROSECONDS = 5, 12, 30
LAGS = np.arange(1, WINDOW)
WEIGHTS = np.cumprod([1, *((LAGS - 1 - D) / LAGS)])

Values = NDArray[np.float64]
Call = Callable[[], Any]


def _prices(series: int, days: int) -> Values:
    returns = 0.01 * np.random.default_rng(1).standard_normal((series, days))
    return np.asarray(50 * np.exp(returns.cumsum(1)))


def long_frame(library: Any, tickers: int, first_key: str) -> Any:
    """Sorted by `first_key`. One ticker in ten is listed late, so it is no plain reshape."""
    ticker, day = np.indices((tickers, DAYS))
    is_listed = day >= np.where(ticker % 10 == 9, ticker * 7 % (DAYS // 2), 0)
    ticker, day = np.nonzero(is_listed.T)[::-1] if first_key == "date" else np.nonzero(is_listed)
    close = _prices(tickers, DAYS)[ticker, day]
    names = library.Series([f"T{number:04d}" for number in range(tickers)])
    keys = names.gather(ticker) if library.__name__ == "polars" else names.array.take(ticker)
    dates = np.datetime64("2000-01-01") + day
    return library.DataFrame({"date": dates, "ticker": keys, "close": close})


def _filtered(logs: Values) -> Values:
    """Every row's convolution, by overlap-add on all cores, which is SciPy's fastest here."""
    with fft.set_workers(-1):
        return np.asarray(signal.oaconvolve(logs, WEIGHTS[np.newaxis], axes=1))[:, : logs.shape[1]]


def _by_matrix(codes: Any, places: Any, close: Values) -> Values:
    """Sets the tickers side by side, filters them at once, and gathers the rows back."""
    width = int(places.max()) + 1
    matrix = np.zeros((int(codes.max()) + 1, width))
    matrix.ravel()[codes.astype(np.int64) * width + places] = np.log(close)
    result: Values = _filtered(matrix)[codes, places]
    result[places < WINDOW - 1] = np.nan
    return result


def polars_matrix(pl: Any, frame: Any) -> Any:
    code = pl.col("ticker").cast(pl.Categorical).to_physical()
    keys = frame.select(code=code).with_columns(place=pl.int_range(pl.len()).over("code"))
    close = _by_matrix(keys["code"].to_numpy(), keys["place"].to_numpy(), frame["close"].to_numpy())
    return frame.with_columns(close=pl.Series(close, nan_to_null=True))


def polars_rolling(pl: Any, frame: Any) -> Any:
    rolling = pl.col("close").log().rolling_sum(WINDOW, weights=WEIGHTS[::-1].tolist())
    return frame.with_columns(rolling.over("ticker"))


def _one_ticker(logs: Any) -> Values:
    result: Values = signal.oaconvolve(np.asarray(logs), WEIGHTS)[: len(logs)]
    result[: WINDOW - 1] = np.nan
    return result


def polars_groups(pl: Any, frame: Any) -> Any:
    each = pl.col("close").log().map_batches(lambda s: pl.Series(_one_ticker(s)), pl.Float64)
    return frame.with_columns(each.over("ticker"))


def pandas_matrix(pd: Any, frame: Any) -> Any:
    codes = pd.factorize(frame["ticker"])[0]
    places = frame.groupby(codes, sort=False).cumcount().to_numpy()
    return frame.assign(close=_by_matrix(codes, places, frame["close"].to_numpy()))


def pandas_groups(_pd: Any, frame: Any) -> Any:
    logs = np.log(frame["close"]).groupby(frame["ticker"], sort=False)
    return frame.assign(close=logs.transform(_one_ticker))


RIVALS = {
    "polars": (polars_matrix, polars_rolling, polars_groups),
    "pandas": (pandas_matrix, pandas_groups),
}


def _medians(calls: dict[str, Call]) -> dict[str, float]:
    """The calls take turns."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            start = perf_counter()
            result = call()
            seconds[name].append(perf_counter() - start)
            del result
    return {name: statistics.median(each) for name, each in seconds.items()}


def _row(work: str, ours: float, other: str, measured: str, bar: str, is_met: bool) -> None:
    cells = [work, f"{1e3 * ours:,.4g}", other, measured, bar, "met" if is_met else "**missed**"]
    print("| " + " | ".join(cells) + " |", flush=True)


def _ours(frame: Any) -> Any:
    return hurstle.diff(frame, D, log=True)


def _long_frames(libraries: list[Any], tickers: int, first_key: str) -> None:
    """Each of our frames is held to the best rival on any library's."""
    ours: dict[str, Call] = {}
    rivals: dict[str, Call] = {}
    for library in libraries:
        frame = long_frame(library, tickers, first_key)
        ours[library.__name__] = partial(_ours, frame)
        for rival in RIVALS[library.__name__]:
            rivals[rival.__name__.replace("_", ", ")] = partial(rival, library, frame)
    expected = next(iter(rivals.values()))()["close"].to_numpy()
    for call in (ours | rivals).values():
        np.testing.assert_allclose(call()["close"].to_numpy(), expected, atol=1e-10)
    times = _medians(ours | rivals)
    best = min(rivals, key=times.__getitem__)
    for name in ours:
        speed = times[best] / times[name]
        work = f"{tickers:,} tickers by {DAYS:,} days, {name}, sorted by {first_key}"
        other = f"{1e3 * times[best]:,.0f} ({best})"
        _row(work, times[name], other, f"{speed:.1f}x", f"{MIN_SPEED}x", speed >= MIN_SPEED)


def _growth(work: str, call_of: Callable[[int], Call], size: int) -> None:
    calls = {"whole": call_of(size), "tenth": call_of(max(2, size // 10))}
    for call in calls.values():
        call()
    times = _medians(calls)
    growth = times["whole"] / times["tenth"]
    other = f"{1e3 * times['tenth']:,.3g} (a tenth)"
    bar = f"at most {MAX_GROWTH}x"
    _row(work, times["whole"], other, f"{growth:.1f}x the time", bar, growth <= MAX_GROWTH)


def _wide_call(library: Any, columns: int) -> Call:
    """An order for each column by name, in another order than the frame's."""
    names = [f"T{number}" for number in range(columns)]
    frame = library.DataFrame(dict(zip(names, _prices(columns, WIDE_DAYS), strict=True)))
    orders = {name: 0.3 + 0.1 * (index % 5) for index, name in enumerate(reversed(names))}
    return lambda: hurstle.diff(frame, orders, window=50, log=True)


def _tick() -> None:
    prices = _prices(TICK_SERIES, WINDOW + TICKS)
    live = hurstle.Filter(D, log=True, history=prices[:, :WINDOW])
    seconds = []
    for tick in np.ascontiguousarray(prices[:, WINDOW:].T):
        start = perf_counter()
        result = live.push(tick)
        seconds.append(perf_counter() - start)
    np.testing.assert_allclose(result, np.log(prices[:, -WINDOW:]) @ WEIGHTS[::-1], atol=1e-10)
    median = statistics.median(seconds)
    work = f"A live tick of {TICK_SERIES} series, window {WINDOW}"
    bar = f"at most {MAX_TICK_MICROSECONDS} µs"
    _row(work, median, "", f"{1e6 * median:.1f} µs", bar, 1e6 * median <= MAX_TICK_MICROSECONDS)


def main(scale: float) -> None:
    libraries = [importlib.import_module(name) for name in RIVALS if importlib.util.find_spec(name)]
    tickers, columns = (max(2, round(scale * each)) for each in (TICKERS, WIDE_COLUMNS))
    print("\n## Frames and live ticks\n")
    print("| Work | hurstle, ms | Beside, ms | Measured | Bar | Verdict |\n" + "| --- " * 6 + "|")
    for first_key in ("date", "ticker") if libraries else ():
        _long_frames(libraries, tickers, first_key)
    for library in libraries:

        def long_call(count: int, library: Any = library) -> Call:
            return partial(_ours, long_frame(library, count, "date"))

        _growth(f"{tickers:,} tickers, {library.__name__}", long_call, tickers)
        work = f"{columns:,} columns by {WIDE_DAYS} days, {library.__name__}"
        _growth(work, partial(_wide_call, library), columns)
    _tick()


if __name__ == "__main__":
    main(float(sys.argv[2]))
