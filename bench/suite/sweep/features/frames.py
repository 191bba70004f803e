"""Frames and panels of each library, the scikit-learn transformers, and files."""

import gzip
from collections.abc import Callable
from functools import partial
from typing import Any

import hurstle
import numpy as np

from suite.formulas import Values
from suite.machine import package
from suite.sweep import plain_filters as plain
from suite.sweep.features.diff import WINDOW, order
from suite.sweep.row import Case, Row, Unread, Ways

KEYS = {"by": "ticker", "time": "date"}


def _dates(case: Case) -> Any:
    return (np.datetime64("2010-01-01T00:00") + np.arange(case.length)).astype("datetime64[us]")


def _names(case: Case) -> list[str]:
    return [f"T{number}" for number in range(case.series)]


def wide_frame(case: Case) -> Any:
    pd = package("pandas")
    return pd.DataFrame(case.prices.T, pd.Index(_dates(case), name="date"), _names(case))


def long_frame(case: Case) -> Any:
    """Sorted by date."""
    dates, tickers = _dates(case).repeat(case.series), np.tile(_names(case), case.length)
    columns = {"date": dates, "ticker": tickers, "close": case.prices.T.ravel()}
    return package("pandas").DataFrame(columns)


def _converted(frame: Any, library: str) -> Any:
    if library == "polars":
        return package("polars").from_pandas(frame)
    return package("pyarrow").Table.from_pandas(frame) if library == "pyarrow" else frame


def _numbers(frame: Any, names: list[str]) -> Unread:
    return Unread(lambda: np.column_stack([np.asarray(frame[name]) for name in names]))


def _wide_rival(frame: Any, d: float) -> Any:
    values = plain.diff(frame.to_numpy().T, d, WINDOW).T
    return package("pandas").DataFrame(values, frame.index, frame.columns, copy=False)


def _long_rival(frame: Any, function: Callable[[Values], Values]) -> Any:
    codes = package("pandas").factorize(frame["ticker"])[0]
    places = frame.groupby(codes).cumcount().to_numpy()
    matrix = np.zeros((codes.max() + 1, places.max() + 1))
    matrix[codes, places] = frame["close"]
    return frame.assign(close=function(matrix)[codes, places])


def _wide(library: str, case: Case) -> Ways:
    frame, names = wide_frame(case), _names(case)
    ours = frame if library == "pandas" else _converted(frame.reset_index(), library)
    return {
        "Python": lambda call: _numbers(
            hurstle.diff(ours, order(case, call), window=WINDOW), names
        ),
        "pandas": lambda call: _numbers(_wide_rival(frame, order(case, call)), names),
    }


def _long(library: str, function: str, case: Case) -> Ways:
    frame = long_frame(case)
    ours = _converted(frame, library)
    keywords = {"window": WINDOW} | KEYS | ({"warmup": "partial"} if function == "undiff" else {})

    def python(call: int) -> Unread:
        return _numbers(getattr(hurstle, function)(ours, order(case, call), **keywords), ["close"])

    def rival(call: int) -> Unread:
        by_rows = partial(getattr(plain, function), d=order(case, call), window=WINDOW)
        return _numbers(_long_rival(frame, by_rows), ["close"])

    return {"Python": python, "pandas": rival}


def _series(case: Case) -> Ways:
    series = wide_frame(case).iloc[:, 0]

    def rival(call: int) -> Any:
        values = plain.diff(series.to_numpy()[None], order(case, call), WINDOW)[0]
        return package("pandas").Series(values, series.index, name=series.name, copy=False)

    return {
        "Python": lambda call: hurstle.diff(series, order(case, call), window=WINDOW),
        "pandas": rival,
    }


def _labelled(case: Case) -> Ways:
    coordinates = {"ticker": _names(case), "time": _dates(case)}
    array = package("xarray").DataArray(case.prices, coordinates)
    return {
        "Python": lambda call: hurstle.diff(array, order(case, call), window=WINDOW),
        "xarray": lambda call: array.copy(data=plain.diff(array.data, order(case, call), WINDOW)),
    }


def _measured(function: str, member: str, case: Case) -> Ways:
    """The rival pivots the frame, and then has hurstle measure an array."""
    frame, names, measure = long_frame(case), _names(case), getattr(hurstle, function)

    def rival(_call: int) -> Any:
        wide = frame.pivot(index="date", columns="ticker", values="close")[names]
        return package("pandas").DataFrame(measure(wide.to_numpy().T).to_frame())[member]

    return {"Python": lambda _: measure(frame, **KEYS).to_frame()[member], "pivot": rival}


def _transformer(as_frame: bool, case: Case) -> Ways:
    transformer = package("hurstle.sklearn").FractionalDiff
    x = wide_frame(case) if as_frame else case.prices.T.copy()

    def python(call: int) -> Any:
        return transformer(order(case, call), window=WINDOW, warmup="nan").fit_transform(x)

    def rival(call: int) -> Any:
        def function(values: Any) -> Any:
            return plain.diff(np.asarray(values).T, order(case, call), WINDOW).T

        return package("sklearn.preprocessing").FunctionTransformer(function).fit_transform(x)

    return {"Python": python, "scikit-learn": rival}


def _fitted_transformer(case: Case) -> Ways:
    """To features and back, for rows that follow those fitted."""
    train, test = np.split(case.prices.T.copy(), [case.length // 2])
    fitted = package("hurstle.sklearn").StationaryDiff().fit(train)
    return {
        "Python": lambda _: fitted.inverse_transform(
            fitted.transform(test, history=train), history=train
        )
    }


def _file(is_long: bool, ending: str, case: Case) -> Ways:
    """Python's way is pandas' reader and writer around `hurstle.diff`."""
    pd = package("pandas")
    frame = long_frame(case) if is_long else wide_frame(case).reset_index()
    text = frame.round(dict.fromkeys(frame.columns[1:], 4)).to_csv(index=False).encode()
    source, target = case.folder / f"in.{ending}", case.folder / "out.csv"
    source.write_bytes(gzip.compress(text, 1) if ending.endswith("gz") else text)
    written = Unread(lambda: pd.read_csv(target).select_dtypes("number").to_numpy())

    def through_pandas(function: Callable[[Any, float], Any], call: int) -> Unread:
        function(pd.read_csv(source, index_col=0), order(case, call)).to_csv(target)
        return written

    def rival(given: Any, d: float) -> Any:
        if is_long:
            return _long_rival(given, partial(plain.diff, d=d, window=WINDOW))
        return _wide_rival(given, d)

    command = case.command(
        lambda call: ["diff", source, "-o", target, "--d", order(case, call), "--window", WINDOW]
    )
    assert command
    return {
        "Python": partial(through_pandas, partial(hurstle.diff, window=WINDOW)),
        "command": lambda call: command(call) and written,
        "pandas": partial(through_pandas, rival),
    }


def _row(name: str, ways: Callable[[Case], Ways], covers: str = "", cost: float = 4) -> Row:
    return Row(name, ways, covers, kinds=["cpu"], cost=cost)


def _keyed(function: str) -> str:
    return f"{function}(by) {function}(time)"


LIBRARIES = ("pandas", "polars", "pyarrow")
MEASURES = [("estimate", "d", 8), ("adf", "lags", 8), ("kpss", "lags", 8), ("min_d", "d", 64)]
ROWS = [
    *(_row(f"diff, a wide frame of {each}", partial(_wide, each)) for each in LIBRARIES),
    *(
        _row(f"diff, a long frame of {each}", partial(_long, each, "diff"), _keyed("diff"))
        for each in LIBRARIES
    ),
    _row("undiff, a long frame", partial(_long, "pandas", "undiff"), _keyed("undiff"), 8),
    Row("diff, a series of pandas", _series, "", kinds=["cpu"], sizes=["small", "long"]),
    _row("diff, an xarray", _labelled),
    *(
        _row(f"{name}, a long frame", partial(_measured, name, member), _keyed(name), cost)
        for name, member, cost in MEASURES
    ),
    _row("FractionalDiff", partial(_transformer, False), "sklearn.FractionalDiff"),
    _row("FractionalDiff, a frame", partial(_transformer, True)),
    _row("StationaryDiff", _fitted_transformer, "sklearn.StationaryDiff", 32),
    _row("diff, a wide CSV file", partial(_file, False, "csv"), cost=100),
    _row("diff, a long CSV file", partial(_file, True, "csv"), cost=100),
    _row("diff, a CSV file in gzip", partial(_file, False, "csv.gz"), cost=100),
]
