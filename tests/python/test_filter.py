"""The live filter gives what diff gives."""

import copy
import pickle

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_allclose
from series import walk

X = walk(3, 400)
GAPS = np.where(np.random.default_rng(2).random(X.shape) < 0.05, np.nan, X)


def same(found, expected):
    assert_allclose(found, expected, rtol=1e-11, atol=1e-11)


@pytest.fixture
def prices():
    pd = pytest.importorskip("pandas")
    return pd.DataFrame(GAPS.T, pd.date_range("2020-01-01", periods=400, name="date"), list("abc"))


@pytest.mark.parametrize("missing", ["skip", "propagate", "ffill"])
@pytest.mark.parametrize("warmup", ["nan", "partial"])
def test_ticks_and_blocks_with_a_pickle_between_each(missing, warmup):
    keywords = {"window": 7, "log": True, "missing": missing, "warmup": warmup}
    live = hurstle.Filter(0.4, **keywords)
    results = []
    for step in range(30):
        live = pickle.loads(pickle.dumps(live))
        results.append(live.push(GAPS[:, step]))
    results = np.column_stack([*results, live.push(GAPS[:, 30:])])
    same(results, hurstle.diff(GAPS, 0.4, **keywords))


def test_one_series_takes_and_gives_numbers():
    live = hurstle.Filter(1)
    assert np.isnan(live.push(5))
    assert live.push(7.5) == 2.5 and type(live.push(8)) is float
    same(live.push([9, 11]), [1, 2])


def test_a_fit_and_a_history_with_time_down():
    order = hurstle.min_d(X[:, :300], log=True)
    live = hurstle.Filter(fit=order, history=X.T[:300], axis=0)
    twin = copy.deepcopy(live)
    expected = hurstle.diff(X, fit=order)
    same(live.push(X[:, 300:]), expected[:, 300:])
    same(twin.push(X[:, 300]), expected[:, 300])


def test_single_precision_stays_single():
    live = hurstle.Filter(0.4, history=X.astype("f4")[:, :-1])
    result = live.push(X[:, -1])
    assert result.dtype == "f4"
    assert_allclose(result, hurstle.diff(X, 0.4)[:, -1], atol=1e-4)


def test_values_go_by_name_in_a_dict_a_row_or_a_frame(prices):
    order = hurstle.min_d(prices[:300], log=True)
    order.save("fit.json")
    expected = hurstle.diff(prices, fit=order)
    for fit in (order, "fit.json"):
        live = hurstle.Filter(fit=fit, history=prices[:300])
        assert live.column == ("a", "b", "c")
        tick = live.push(prices.iloc[300][::-1].to_dict())
        same([tick[name] for name in "abc"], expected.iloc[300])
        live = pickle.loads(pickle.dumps(live))
        same(live.push(prices.iloc[301][::-1])[::-1], expected.iloc[301])
        same(live.push(prices[302:][["c", "a", "b"]])[["a", "b", "c"]], expected[302:])


def test_a_long_frame_of_the_tickers_that_traded(prices):
    rows = prices.rename_axis(columns="ticker").stack().dropna().rename("close").reset_index()
    is_new = rows["date"] >= prices.index[380]
    live = hurstle.Filter({"a": 0.3, "b": 0.4, "c": 0.5}, window=50, history=rows[~is_new])
    expected = hurstle.diff(rows, {"a": 0.3, "b": 0.4, "c": 0.5}, window=50)["close"]
    for _, day in rows[is_new].groupby("date"):
        same(live.push(day)["close"], expected[day.index])


def test_a_walk_forward_goes_on_with_its_latest_orders(prices):
    order = hurstle.min_d(prices[:390], refit_every=180)
    live = hurstle.Filter(fit=order, history=prices[:390])
    same(live.push(prices[390:]), hurstle.diff(prices, fit=order)[390:])


def test_what_is_refused_leaves_it_as_it_was():
    live = hurstle.Filter([0.4, 1, 0.4], window=5, log=True, history=X[:, :-1])
    with pytest.raises(hurstle.DataError, match=r"series 1.*cannot take the log of -1"):
        live.push([1.0, -1.0, 1.0])
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        live.push([1.0, 1.0])
    same(live.push(X[:, -1]), hurstle.diff(X, [0.4, 1, 0.4], window=5, log=True)[:, -1])


def test_orders_without_a_history_say_what_the_series_are():
    assert hurstle.Filter({"b": 0, "a": 1}).column == ("b", "a")
    live = hurstle.Filter([0, 1])
    same(live.push([[1, 3], [1, 3]]), [[1, 3], [np.nan, 2]])


def test_a_value_never_goes_to_a_series_of_another_name(prices):
    rows = prices.rename_axis(columns="ticker").ffill().stack().rename("close").reset_index()
    live = hurstle.Filter(1, history=rows[:900].query("ticker == 'a'"))
    with pytest.raises(hurstle.DataError, match="no column for b"):
        live.push(rows[901:902])
    with pytest.raises(hurstle.DataError, match="no column for b"):
        live.push({"b": 1.0})
    with pytest.warns(hurstle.DataWarning, match="not in the fit"):
        same(
            live.push(rows[900:903])["close"],
            [rows["close"][900] - rows["close"][897], np.nan, np.nan],
        )
    live = hurstle.Filter(1, history=prices["a"][:300])
    with pytest.warns(hurstle.DataWarning, match="not in the fit"):
        same(live.push(prices.iloc[300]), [hurstle.diff(prices["a"], 1).iloc[300], np.nan, np.nan])


def test_the_date_in_a_row_passes_through(prices):
    pd = pytest.importorskip("pandas")
    live = hurstle.Filter(1, history=prices[:300])
    row = live.push(prices.reset_index().iloc[300])
    assert row["date"] == prices.index[300]
    same(row[1:].astype(float), hurstle.diff(prices, 1).iloc[300])
    assert live.push({"a": 1.0, "b": pd.NA})["b"] is pd.NA


def test_a_walk_forward_is_not_replayed_with_its_last_orders(prices):
    with pytest.raises(hurstle.DataError, match="would look ahead"):
        hurstle.Filter(fit=hurstle.min_d(prices, refit_every=180), history=prices[:300])
