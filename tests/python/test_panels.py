"""Long frames, orders that walk forward, and the kinds of column that frames hold."""

import decimal
import json
import os
import pickle
import stat
import sys
import threading
import types
from pathlib import Path

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from series import differenced, walk

pd = pytest.importorskip("pandas")

DAYS = pd.bdate_range("2018-01-01", periods=900, name="date")
X = walk(3, 900)
WIDE = pd.DataFrame(X.T, DAYS, pd.Index(["AA", "BB", "CC"], name="ticker"))
LONG = WIDE.stack().rename("close").reset_index()
# BB is listed late, and CC is halted early.
UNEVEN = LONG[
    (LONG["ticker"] == "AA")
    | ((LONG["ticker"] == "BB") & (LONG["date"] >= DAYS[880]))
    | ((LONG["ticker"] == "CC") & (LONG["date"] < DAYS[400]))
]


def widened(frame):
    return frame.pivot(index="date", columns="ticker", values="close")


def same(found, expected):
    assert_allclose(found, expected, rtol=1e-11, atol=1e-11)


def test_a_long_frame_gives_a_long_frame_in_its_own_order(cpu_or_cuda):
    rows = LONG.sample(frac=1, random_state=1).assign(sector="oil")
    result = hurstle.diff(rows, 0.4, window=9, device=cpu_or_cuda)
    pd.testing.assert_frame_equal(result.drop(columns="close"), rows.drop(columns="close"))
    same(widened(result).T, differenced(X, 0.4, 9))
    indexed = hurstle.diff(rows.set_index(["ticker", "date"]), 0.4, window=9)
    same(indexed["close"], result["close"])


def test_by_and_time_name_columns_that_would_not_be_found():
    rows = LONG.rename(columns={"ticker": "k", "date": "when"}).assign(when=LONG.index // 3 * 0.5)
    result = hurstle.diff(rows[::-1], 1, by="k", time="when")
    same(result["close"][::-1], LONG.groupby("ticker")["close"].diff())
    with pytest.raises(ValueError, match="by is 'key', but x has the columns 'when', 'k', 'close'"):
        hurstle.diff(rows, 1, by="key")


def test_a_young_ticker_gets_a_status_and_stops_no_other():
    with pytest.warns(hurstle.DataWarning, match="ticker 'BB': no order: too short, with 20"):
        order = hurstle.min_d(UNEVEN, log=True)
    assert dict(zip(order.column, order.status, strict=True)) == {
        "AA": "ok",
        "CC": "ok",
        "BB": "too short",
    }
    assert order["CC"].d == hurstle.min_d(X[2, :400], log=True).d
    with pytest.warns(hurstle.DataWarning, match="ticker 'BB': left empty"):
        features = widened(hurstle.diff(UNEVEN, fit=order))
    assert features["BB"].isna().all()
    same(features["CC"][:400], hurstle.diff(X[2, :400], fit=hurstle.min_d(X[2, :400], log=True)))


def test_a_fit_of_a_long_frame_serves_a_wide_one_and_the_command(command):
    order = hurstle.min_d(LONG, log=True)
    expected = hurstle.diff(WIDE, fit=hurstle.min_d(WIDE, log=True))
    same(hurstle.diff(WIDE, fit=order), expected)
    order.save("fit.json")
    LONG.to_csv("long.csv", index=False)
    command("diff", "long.csv", "--fit", "fit.json", "-o", "features.csv")
    same(pd.read_csv("features.csv", index_col=0), expected)


def test_todays_rows_go_on_from_a_long_history_and_come_back():
    features = hurstle.diff(LONG, 0.4, log=True)
    for count in (1, 3):
        today = hurstle.diff(LONG[-count:], 0.4, log=True, history=LONG[:-3])
        same(today["close"], features["close"][-count:])
        levels = hurstle.undiff(today, 0.4, log=True, history=LONG[:-3])
        pd.testing.assert_frame_equal(levels, LONG[-count:])


def test_each_refit_sees_only_earlier_rows_and_has_one_window():
    order = hurstle.min_d(WIDE, log=True, fit_until="2019-03", refit_every=200)
    ends = order.fitted_rows
    assert ends == (325, 525, 725) and order.d.shape == (3, 3)
    (window,) = np.unique(order.window)
    features = hurstle.diff(WIDE, fit=order)
    assert features[:325].isna().all(axis=None)
    for search, (first, last) in enumerate(zip(ends, [*ends[1:], 900], strict=True)):
        alone = hurstle.min_d(WIDE[:first], log=True, window=window)
        assert_array_equal(order.d[:, search], alone.d)
        same(features[first:last], hurstle.diff(WIDE, fit=alone)[first:last])
    same(hurstle.undiff(features, fit=order, history=WIDE[:325]), WIDE)


@pytest.mark.parametrize("rows", [250, 449, 450, 451, 700])
def test_later_rows_change_no_feature_of_a_walk_forward(rows):
    keywords = {"d": "auto", "log": True, "refit_every": 225, "method": "direct"}
    whole = hurstle.diff(LONG, **keywords)
    pd.testing.assert_frame_equal(
        hurstle.diff(LONG[: 3 * rows], **keywords), whole[: 3 * rows], check_exact=True
    )


def test_a_walk_forward_is_saved_and_placed_by_date(command):
    order = hurstle.min_d(WIDE[:800], refit_every=250)
    expected = hurstle.diff(WIDE, fit=order)
    order.save("fit.json")
    assert json.loads(Path("fit.json").read_text())["version"] == 2
    for fit in ("fit.json", pickle.loads(pickle.dumps(order))):
        same(hurstle.diff(WIDE[100:], fit=fit)[200:], expected[300:])
    WIDE.to_csv("prices.csv")
    command("diff", "prices.csv", "--fit", "fit.json", "-o", "features.csv")
    same(pd.read_csv("features.csv", index_col=0), expected)
    with pytest.raises(hurstle.DataError, match="the rows need such times too"):
        hurstle.diff(X, fit=order)


def test_a_year_that_could_be_a_row_is_refused():
    prices = pd.Series(walk(2500), pd.date_range("2015-01-01", periods=2500))
    with pytest.raises(hurstle.DataError, match="fit_until: 2019 may be a row, or a date"):
        hurstle.min_d(prices, fit_until=2019)
    assert hurstle.min_d(prices, fit_until="date:2019").fitted_until == ("2019-12-31",)


def test_a_transformer_goes_on_only_from_rows_that_the_dates_show_it_follows():
    transformer = pytest.importorskip("hurstle.sklearn").FractionalDiff(0.4, log=True)
    expected = hurstle.diff(WIDE, 0.4, log=True)
    fitted = pickle.loads(pickle.dumps(transformer.fit(WIDE[:600])))
    same(fitted.transform(WIDE[600:601]), expected[600:601])
    same(fitted.inverse_transform(expected[600:]), WIDE[600:])
    for rows in (WIDE[610:], WIDE[300:], WIDE[:600], WIDE[600:].reset_index(drop=True)):
        same(fitted.transform(rows), hurstle.diff(rows, 0.4, log=True))
    transformer.set_output(transform="pandas").fit(LONG[:1800])
    later = transformer.transform(LONG[1800:1806])
    assert later["ticker"].tolist() == ["AA", "BB", "CC"] * 2
    same(widened(later), expected[600:602])


def test_sparse_decimal_and_arrow_columns():
    pa = pytest.importorskip("pyarrow")
    cents = [decimal.Decimal(text) for text in ("1.10", "3.30", "7.70")]
    expected = [np.nan, 2.2, 4.4]
    frame = pd.DataFrame(
        {
            "sparse": pd.arrays.SparseArray([1.1, 3.3, 7.7]),
            "decimal": pd.array(cents, pd.ArrowDtype(pa.decimal128(9, 2))),
            "objects": cents,
        }
    )
    same(hurstle.diff(frame, 1).T, [expected] * 3)
    same(hurstle.diff(pa.table({"p": cents}), 1)["p"].to_numpy(), expected)
    result = hurstle.diff(pa.array([1, 3, None, 7]), 1)
    assert isinstance(result, pa.Array) and result.to_pylist() == [None, 2, None, 4]


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "dictionary"])
def test_arrow_keys_of_any_layout_in_many_chunks(kind):
    pa = pytest.importorskip("pyarrow")
    keys = pa.array(
        [
            f"{key} is a name of more than sixteen bytes"[: 2 + 19 * (key != "AA")]
            for key in LONG["ticker"]
        ]
    )
    keys = keys.dictionary_encode() if kind == "dictionary" else keys.cast(getattr(pa, kind)())
    chunks = pa.chunked_array([keys[:5], keys[5:5], keys[5:]])
    result = hurstle.diff(
        pa.table({"date": LONG["date"], "ticker": chunks, "close": LONG["close"]}), 1
    )
    same(result["close"].to_numpy(), LONG.groupby("ticker")["close"].diff())


def test_a_frame_that_is_split_among_threads():
    x = walk(700, 500)
    days, tickers = np.indices(x.T.shape).reshape(2, -1)
    is_listed = days >= tickers % 7 * 50
    rows = pd.DataFrame({"date": DAYS[days], "permno": tickers, "close": x.T.ravel()})[is_listed]
    for each in (rows, rows.sort_values(["permno", "date"]), rows.sample(frac=1, random_state=1)):
        same(hurstle.diff(each, 1)["close"].sort_index(), rows.groupby("permno")["close"].diff())


def test_an_xarray_is_differenced_along_its_time():
    xarray = pytest.importorskip("xarray")
    prices = xarray.DataArray(X.T, {"time": DAYS.values, "asset": list(WIDE)}, attrs={"unit": "$"})
    result = hurstle.diff(prices[::-1], 0.4, window=9)[::-1]
    assert result.dims == prices.dims and result.attrs == prices.attrs
    same(result.T, differenced(X, 0.4, 9))
    assert hurstle.adf(prices).column == ("AA", "BB", "CC")
    same(hurstle.undiff(result[500:], 0.4, window=9, history=prices), prices[500:])


def test_a_frame_of_cudf_goes_by_way_of_pandas(monkeypatch):
    """A stand-in, with what Narwhals asks of cuDF."""

    class DataFrame:
        __module__ = "cudf.core.dataframe"

        def __init__(self, host):
            self.host, self.columns = host, host.columns

        def to_pandas(self):
            return self.host

    cudf = types.ModuleType("cudf")
    vars(cudf).update(DataFrame=DataFrame, Series=type("Series", (), {}), __version__="26.2.0")
    monkeypatch.setitem(sys.modules, "cudf", cudf)
    result = hurstle.diff(DataFrame(LONG), 1)
    assert type(result) is DataFrame
    same(result.host["close"], LONG.groupby("ticker")["close"].diff())


def test_saving_a_fit_keeps_a_files_mode_and_writes_into_a_pipe():
    order = hurstle.min_d(X)
    Path("fit.json").touch(0o600)
    order.save("fit.json")
    assert stat.S_IMODE(os.stat("fit.json").st_mode) == 0o600
    os.mkfifo("pipe")
    read = []
    reader = threading.Thread(target=lambda: read.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    order.save("pipe")
    reader.join(60)
    assert read == [Path("fit.json").read_text()] and Path("pipe").is_fifo()


def test_many_columns_pair_with_their_orders_by_name():
    names = [f"c{number}" for number in range(20_000)]
    frame = pd.DataFrame(np.full((3, len(names)), 5.0), columns=names)
    orders = {name: number % 2 for number, name in reversed(list(enumerate(names)))}
    assert_array_equal(hurstle.diff(frame, orders).iloc[-1], [5, 0] * 10_000)


def test_a_ticker_never_goes_on_from_the_prices_of_another():
    alone = LONG[:1800].query("ticker == 'AA'")
    expected = hurstle.diff(LONG, 1)["close"]
    with pytest.warns(hurstle.DataWarning, match="'BB', ticker 'CC': the window is 2"):
        same(
            hurstle.diff(LONG[1800:1803], 1, history=alone)["close"],
            [expected[1800], np.nan, np.nan],
        )
    with pytest.raises(hurstle.DataError, match="the window is 2"):
        hurstle.diff(LONG[1801:1802], 1, history=alone)
    with pytest.raises(hurstle.DataError, match="the history has no column"):
        hurstle.undiff(LONG[1801:1802], 1, history=alone)
    with pytest.raises(hurstle.DataError, match="the history has no column for BB"):
        hurstle.diff(WIDE["BB"][600:], 1, history=WIDE["AA"][:600])


def test_one_ticker_finds_its_order_in_a_fit_of_many():
    order = hurstle.min_d(LONG)
    same(
        hurstle.diff(LONG.query("ticker == 'BB'"), fit=order)["close"],
        hurstle.diff(X[1], fit=order["BB"]),
    )


def test_columns_that_are_numbered_pair_by_number():
    numbered = WIDE.set_axis(range(3), axis=1)
    expected = numbered.diff()[600:]
    same(hurstle.diff(numbered[600:][[2, 0, 1]], 1, history=numbered[:600]), expected[[2, 0, 1]])
    same(hurstle.diff(numbered[600:], 1, history=numbered[:600][[2, 0, 1]]), expected)


def test_a_fit_serves_each_spelling_of_its_names(command):
    levels = pd.concat({"Close": WIDE, "Open": WIDE[::-1].set_axis(DAYS)}, axis=1, names=["Price"])
    hurstle.min_d(levels).save("fit.json")
    expected = hurstle.diff(levels, fit="fit.json")
    same(hurstle.diff(levels.stack(), fit="fit.json").unstack(), expected)
    levels.to_csv("prices.csv")
    command("diff", "prices.csv", "--fit", "fit.json", "-o", "features.csv")
    same(pd.read_csv("features.csv", index_col=0), expected)
    numbered = LONG.assign(ticker=LONG["ticker"].map({"AA": 7.0, "BB": 8.0, "CC": 9.0}))
    hurstle.min_d(numbered).save("fit.json")
    numbered.to_csv("prices.csv", index=False)
    command("diff", "prices.csv", "--fit", "fit.json", "-o", "features.csv")
    same(pd.read_csv("features.csv", index_col=0), expected["Close"])


def test_an_xarray_of_three_dimensions_pairs_by_its_coordinates():
    xarray = pytest.importorskip("xarray")
    prices = xarray.DataArray(WIDE)
    cube = xarray.concat([prices, 2 * prices], pd.Index(["bid", "ask"], name="side"))
    later = cube[:, 600:, ::-1].transpose("ticker", "date", "side")
    for keywords in ({"d": 1}, {"fit": hurstle.min_d(cube)}):
        result = hurstle.diff(later, history=cube[:, :600], **keywords)
        xarray.testing.assert_allclose(
            result.transpose(*cube.dims)[..., ::-1], hurstle.diff(cube, **keywords)[:, 600:]
        )


@pytest.mark.parametrize("first", [0, 100])
def test_a_walk_without_dates_goes_by_the_index(first):
    levels = WIDE.reset_index(drop=True)[first:]
    order = hurstle.min_d(levels.loc[:699], refit_every=200)
    later = hurstle.diff(levels.loc[700:], fit=order, history=levels.loc[600:699])
    same(later, hurstle.diff(levels, fit=order).loc[700:])


def test_a_transformer_does_not_bridge_rows_that_were_left_out():
    transformer = pytest.importorskip("hurstle.sklearn").FractionalDiff()
    for days in (
        DAYS,
        pd.date_range("2020-01-01", periods=900, freq="min"),
        pd.date_range("1950-01-01", periods=900, freq="MS"),
    ):
        levels = WIDE.set_axis(days)
        for end in range(600, 605):
            transformer.fit(levels[:end])
            same(transformer.transform(levels[end:])[0], levels.diff().iloc[end])
            assert np.isnan(transformer.transform(levels[end + 1 :])[0]).all()
    holidays = WIDE.drop(DAYS[[500, 601]])
    with pytest.warns(hurstle.DataWarning, match="taken for a holiday"):
        same(transformer.fit(holidays[:600]).transform(holidays[600:]), holidays.diff()[600:])


@pytest.mark.parametrize("keywords", [{"warmup": "partial"}, {"expanding": True}], ids=str)
def test_a_transformer_does_not_take_later_features_for_partial_sums(keywords):
    transformer = pytest.importorskip("hurstle.sklearn").FractionalDiff(0.4, log=True, **keywords)
    same(transformer.inverse_transform(transformer.fit_transform(WIDE[:600])), WIDE[:600])
    features = transformer.transform(WIDE[600:])
    with pytest.raises(ValueError, match="X has no dates"):
        transformer.inverse_transform(features)
    assert_allclose(transformer.inverse_transform(features, history=WIDE[:600]), WIDE[600:])


def test_a_column_that_has_ended_is_said_to_have_no_values():
    with pytest.warns(hurstle.DataWarning, match="column 'CC': no values in the rows"):
        hurstle.diff(WIDE[600:].assign(CC=np.nan), 0.4, history=WIDE[:600])
