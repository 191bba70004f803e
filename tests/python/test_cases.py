"""One table of cases, which every front end must answer with the same numbers and diagnostics."""

import json
import warnings
from pathlib import Path
from typing import NamedTuple

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_allclose
from series import differenced, walk

for library in ("pandas", "polars", "pyarrow", "sklearn"):
    pytest.importorskip(library)

import pandas as pd  # noqa: E402
from front_ends import READERS, check_python, check_transformer, everywhere, through_c, write  # noqa: E402

NAN = np.nan
DAYS = (np.datetime64("2021-01-04") + np.arange(400)).astype(str).tolist()
A, B = walk(2, 400)
FEATURE = differenced(A, 0.4, 9)
EXPANDING = differenced(np.r_[np.zeros(39), A[:40]], 0.4, 40)[39:]
NINE = {"d": 0.4, "window": 9}
GAPS = np.where(np.isin(np.arange(40), [2, 5, 20]), NAN, A[:40])
SKIPPED = np.full(40, NAN)
SKIPPED[~np.isnan(GAPS)] = differenced(GAPS[~np.isnan(GAPS)], 0.4, 9)
NOISE = np.random.default_rng(3).standard_normal(400)


class Case(NamedTuple):
    table: dict
    keywords: dict
    results: dict | None  # of each series, oldest first; None if only their agreement is tested
    codes: tuple = ()  # of the warnings, and then the refusal
    action: str = "diff"
    history: dict | None = None
    fit: dict | None = None


def fit_of(*columns, **members):
    return {"format": "hurstle-fit", "version": 1, "columns": list(columns)} | members


def long(key, first, second):
    return {
        "date": np.repeat(DAYS[:3], 2),
        key: [first, second] * 3,
        "close": [11.18, 500.52, 10.81, 500.89, 9.68, 501.45],
    }


MOVES = [[NAN, -0.37, -1.13], [NAN, 0.37, 0.56]]
ONE_DAY = {"name": "a", "d": 1, "window": 2}
THREE_DAYS = {"date": DAYS[:3], "a": [1.0, 3.0, 7.0]}
STEPS = {"a": [NAN, 2, 4]}
CASES = {
    "tickers as numbers": Case(long("permno", 1, 2), {"d": 1}, dict(zip("12", MOVES, strict=True))),
    "tickers as text": Case(
        long("ticker", "x", "y"), {"d": 1}, dict(zip("xy", MOVES, strict=True))
    ),
    "a key that is given": Case(
        long("desk", "x", "y"), {"d": 1, "by": "desk"}, dict(zip("xy", MOVES, strict=True))
    ),
    "a key that is not": Case(long("desk", "x", "y"), {"d": 1}, None, ("key_ambiguous",)),
    "two rows for one key and date": Case(
        long("ticker", "x", "y") | {"date": [DAYS[0]] * 4 + DAYS[1:3]},
        {"d": 1},
        None,
        ("duplicate_row",),
    ),
    "a young ticker": Case(
        {"date": [*DAYS[:3], DAYS[2]], "ticker": list("xxxy"), "close": [1.0, 3.0, 7.0, 5.0]},
        {"d": 1},
        {"x": [NAN, 2, 4], "y": [NAN]},
        ("shorter_than_window",),
    ),
    "years": Case({"year": [1999, 2000, 2001], "a": [1, 3, 7]}, {"d": 1}, STEPS),
    "years, newest first": Case({"year": [2001, 2000, 1999], "a": [7, 3, 1]}, {"d": 1}, STEPS),
    "dates as integers, newest first": Case(
        {"date": [20210106, 20210105, 20210104], "a": [7, 3, 1]}, {"d": 1}, STEPS
    ),
    "one permno": Case(THREE_DAYS | {"permno": [10001] * 3}, {"d": 1}, STEPS),
    "newest first": Case({"date": DAYS[2::-1], "a": [7, 3, 1]}, {"d": 1}, STEPS),
    "out of order": Case(
        {"date": [DAYS[0], DAYS[2], DAYS[1]], "a": [1, 7, 3]}, {"d": 1}, None, ("out_of_order",)
    ),
    "a null date": Case(
        {"date": [DAYS[0], None, DAYS[2]], "a": [1, 3, 7]}, {"d": 1}, STEPS, ("time_missing",)
    ),
    "a price of nothing": Case(
        {"date": DAYS[:3], "a": [1, 0, 7]}, {"d": 1, "log": True}, None, ("not_positive",)
    ),
    "going on from a history": Case(
        {"date": DAYS[30:40], "a": A[30:40]},
        NINE,
        {"a": FEATURE[30:40]},
        history={"date": DAYS[:30], "a": A[:30]},
    ),
    "a warm-up with gaps is dropped": Case(
        {"a": GAPS, "b": GAPS}, NINE | {"warmup": "drop"}, dict.fromkeys("ab", SKIPPED[10:])
    ),
    "and comes back, without dates": Case(
        dict.fromkeys("ab", SKIPPED[10:]),
        NINE | {"warmup": "drop"},
        dict.fromkeys("ab", GAPS[10:]),
        action="undiff",
        history=dict.fromkeys("ab", GAPS),
    ),
    "expanding differences with their own history": Case(
        {"a": EXPANDING},
        {"d": 0.4, "expanding": True},
        {"a": A[:40]},
        action="undiff",
        history={"a": A[:40]},
    ),
    "forecasts that start with a gap": Case(
        dict.fromkeys("ab", (NAN, *FEATURE[30:33])),
        NINE,
        dict.fromkeys("ab", (NAN, *A[30:33])),
        action="undiff",
        history=dict.fromkeys("ab", A[:30]),
    ),
    "a history that is lined up by date": Case(
        {"date": DAYS[20:30], "a": FEATURE[20:30]},
        NINE,
        {"a": A[20:30]},
        action="undiff",
        history={"date": DAYS[39::-1], "a": A[39::-1]},
    ),
    "differences that lack a dated row": Case(
        {"date": np.delete(DAYS[20:30], 4), "a": np.delete(FEATURE[20:30], 4)},
        NINE,
        {"a": np.delete(A[20:30], 4)},
        action="undiff",
        history={"date": DAYS[:40], "a": A[:40]},
    ),
    "differences without a history": Case(THREE_DAYS, NINE, None, ("needs_history",), "undiff"),
    "a column that the fit lacks": Case(
        THREE_DAYS | {"b": [1, 2, 3]},
        {},
        STEPS | {"b": [NAN] * 3},
        ("not_in_fit",),
        fit=fit_of(ONE_DAY),
    ),
    "a window of 2.0": Case(THREE_DAYS, {}, STEPS, fit=fit_of(ONE_DAY | {"window": 2.0})),
    "a name that was kept from being a formula": Case(
        {"date": DAYS[1:3], "'=x": [2, 4], "b": [1, 1]},
        {},
        {"'=x": [3, 7], "b": [6, 7]},
        action="undiff",
        history={"date": DAYS[:1], "b": [5], "=x": [1]},
        fit=fit_of(ONE_DAY | {"name": "=x"}, ONE_DAY | {"name": "b"}),
    ),
    "a search, whatever whole_first says": Case(
        {"date": DAYS, "a": NOISE}, {"d": "auto", "whole_first": True}, None
    ),
    "a search up to a date": Case(
        {"date": DAYS, "a": NOISE}, {"d": "auto", "fit_until": "2021-09"}, None
    ),
    "a walk forward": Case({"date": DAYS, "a": NOISE}, {"d": "auto", "refit_every": 150}, None),
    "ADF passes with memory over a half": Case(
        {"date": DAYS, "a": A}, {"d": "auto", "criterion": "adf"}, None, ("memory_remains",)
    ),
    "estimates of a long table": Case(
        {"date": np.repeat(DAYS, 2), "permno": [1, 2] * 400, "close": np.c_[A, B].ravel()},
        {"method": "whittle", "increments": True},
        None,
        action="estimate",
    ),
    "an estimate at its bound": Case(
        {"a": np.diff(np.r_[NOISE[-2:], NOISE], 2), "b": NOISE},
        {"method": "whittle", "increments": False},
        None,
        ("at_bound",),
        "estimate",
    ),
    "a hurst so low that it may be noise": Case(
        {"a": NOISE}, {"method": "whittle", "increments": True}, None, ("may_be_noise",), "estimate"
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_front_end_agrees(case):
    keywords = dict(case.keywords)
    if case.history:
        keywords["history"] = write("history.csv", case.history)
    if case.fit:
        Path("fit.json").write_text(json.dumps(case.fit))
        keywords["fit"] = "fit.json"
    found = everywhere(case.action, write("table.csv", case.table), keywords)
    assert tuple(found.codes) == case.codes
    assert bool(found.refusal) == any(item[1] == "refusal" for item in found.diagnostics)
    assert found.refusal or found.series or found.estimates
    if case.results:
        assert list(found.series) == list(case.results)
        for name, results in case.results.items():
            assert_allclose(found.series[name], results, atol=1e-10)


def test_the_tickers_of_a_long_table_are_estimated_apart():
    case = CASES["estimates of a long table"]
    found = everywhere("estimate", write("table.csv", case.table), case.keywords)
    assert_allclose(found.estimates, hurstle.estimate([A, B], **case.keywords).d, atol=1e-9)


@pytest.mark.parametrize(
    ("table", "place"),
    [
        (THREE_DAYS | {"b": [1.5, -99.99, 2.5]}, (1, 1, -99.99)),
        (long("ticker", "x", "y") | {"close": [1, 2, 3, 4, 1e20, 5]}, (None, 4, 1e20)),
    ],
)
def test_a_sentinel_that_the_command_refuses_is_a_warning_elsewhere(table, place):
    job = ("diff", write("table.csv", table), {"d": 1})
    found = through_c(*job)
    assert found.diagnostics[-1] == ("sentinel", "warning", *place)
    for read in READERS.values():
        check_python(*job, found, read)
    check_transformer(*job, found)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("row", [0, 16383, 16384, 70000])
def test_a_sentinel_is_found_in_any_row_of_a_frame_but_not_of_an_array(row, dtype):
    values = np.resize(np.r_[NOISE, NAN, np.inf], (2, 70001)).astype(dtype) / 100
    values[1, row] = dtype(-99.99) / 100
    with pytest.warns(hurstle.DataWarning, match="'b'.*mark of a missing value") as caught:
        hurstle.diff(pd.DataFrame(values.T, columns=["a", "b"]), d=0)
    assert [item.row for item in caught[0].message.diagnostics] == [row]
    with warnings.catch_warnings(action="error"):
        hurstle.diff(values, d=0)


def test_every_front_end_refuses_a_fit_whose_version_is_true():
    Path("fit.json").write_text(json.dumps(fit_of(ONE_DAY, version=True)))
    assert (
        "not a fit" in everywhere("diff", write("x.csv", THREE_DAYS), {"fit": "fit.json"}).refusal
    )
