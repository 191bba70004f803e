"""pandas and Polars keep their labels."""

import datetime
import io

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from series import differenced, walk

X = walk(2, 300)
DAYS = [datetime.date(2020, 1, 1) + datetime.timedelta(days) for days in range(300)]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


@pytest.fixture
def prices(pd):
    index = pd.DatetimeIndex(DAYS, name="day", tz="UTC")
    return pd.DataFrame({"oil": X[0], "gas": X[1]}, index).rename_axis(columns="fuel")


def test_pandas_keeps_its_index_and_names(pd, prices):
    expected = pd.DataFrame(differenced(X, 0.4, 9).T, prices.index, prices.columns)
    pd.testing.assert_frame_equal(hurstle.diff(prices, 0.4, window=9), expected)
    pd.testing.assert_series_equal(hurstle.diff(prices["gas"], 0.4, window=9), expected["gas"])
    dropped = hurstle.diff(prices.reset_index(), 0.4, window=9, warmup="drop")
    pd.testing.assert_frame_equal(dropped, expected.reset_index()[8:])
    assert hurstle.diff(prices.astype("f4"), 0.4).dtypes.tolist() == ["f4", "f4"]


@pytest.mark.parametrize("rule", [None, "ffill", "propagate"])
def test_gaps_are_treated_as_the_command_treats_csv(pd, prices, command, rule):
    prices.iloc[[0, 3, 100], 0] = prices.iloc[[1, 2, 5, 200], 1] = np.nan
    prices.tz_localize(None).to_csv("prices.csv")
    flags = ["--missing", rule] if rule else []
    text = command("diff", "prices.csv", "--d", 0.4, "--window", 9, "--warmup", "drop", *flags)
    expected = pd.read_csv(io.StringIO(text), index_col=0)
    result = hurstle.diff(prices, 0.4, window=9, warmup="drop", missing=rule)
    assert result.index.strftime("%Y-%m-%d").tolist() == expected.index.tolist()
    assert_allclose(result, expected, rtol=1e-12)


def test_pandas_nullable_integers_repeated_names_and_periods(pd):
    index = pd.period_range("2020-01", periods=4, freq="M")
    frame = pd.DataFrame([[1, 1], [3, None], [6, 5], [10, 6]], index, ["a", "a"], dtype="Int64")
    result = hurstle.diff(frame, 1)
    assert_array_equal(result.T, [[np.nan, 2, 3, 4], [np.nan, np.nan, 4, 1]])
    assert result.index.equals(index) and result.columns.tolist() == ["a", "a"]


def test_orders_and_histories_pair_by_name_and_date(pd, prices):
    order = hurstle.min_d(prices[:250], log=True)
    assert order.column == ("oil", "gas") and order.d[0] != order.d[1]
    features = hurstle.diff(prices, fit=order)
    swapped = ["gas", "oil"]
    pd.testing.assert_frame_equal(hurstle.diff(prices[swapped], fit=order), features[swapped])
    by_name = dict(zip(order.column, order.d, strict=True))
    for d in (by_name, pd.Series(by_name)[swapped]):
        result = hurstle.diff(prices, d, window=order.window[0], log=True)
        pd.testing.assert_frame_equal(result, features)
    for history in (prices[swapped], prices[:200], prices[100:220]):
        levels = hurstle.undiff(features[200:], fit=order, history=history)
        pd.testing.assert_frame_equal(levels, prices[200:])
    pd.testing.assert_frame_equal(hurstle.undiff(features, fit=order, history=prices[:99]), prices)
    with pytest.warns(RuntimeWarning, match="history's, which lacks some of their rows"):
        hurstle.undiff(features[200:], fit=order, history=prices[::2])
    with pytest.warns(RuntimeWarning, match="column 'coal': not in the fit"):
        assert list(hurstle.diff(prices.rename(columns={"gas": "coal"}), fit=order)) == ["oil"]


def test_a_frame_is_measured_by_column(prices):
    prices.iloc[7, 0] = np.nan
    result = hurstle.adf(prices)
    assert result.column == ("oil", "gas")
    assert result.statistic[0] == hurstle.adf(np.delete(X[0], 7)).statistic
    assert hurstle.adf(prices["gas"]).statistic == result.statistic[1]


def test_bad_pandas_input(prices):
    for index in (prices.index, DAYS, list(map(str, DAYS))):
        with pytest.raises(ValueError, match=r"x, row 2: .*; sort the rows"):
            hurstle.diff(prices.set_axis(index).iloc[[0, 2, 1, 3]], 1)
    with pytest.raises(ValueError, match="column 'gas': the inverse needs 2 levels"):
        hurstle.undiff(prices[1:], {"oil": 1, "gas": 2}, history=prices[:1])
    with pytest.raises(ValueError, match="the history has 0"):
        hurstle.undiff(prices, 1, history=prices[:0])
    with pytest.raises(TypeError, match="column 'note' holds String; convert"):
        hurstle.diff(prices.assign(note="1.5"), 0.4)
    with pytest.raises(ValueError, match="no column of numbers"):
        hurstle.diff(prices[[]], 0.4)
    with pytest.raises(ValueError, match="down the rows"):
        hurstle.diff(prices, 0.4, axis=1)
    with pytest.raises(ValueError, match="column 'gas', row 0: cannot take the log of -1"):
        hurstle.diff(prices.assign(gas=-1.0), 0.4, log=True)
    with pytest.raises(ValueError, match="no order for column 'gas'"):
        hurstle.diff(prices, {"oil": 0.4})
    with pytest.warns(RuntimeWarning, match="column 'gas': no values"):
        hurstle.diff(prices.assign(gas=np.nan), 0.4)


def test_no_table_is_differenced_across_its_columns(prices):
    class Table:
        columns = ("oil", "gas")

        def __array__(self, dtype=None, copy=None):
            return X.T

    with pytest.raises(TypeError, match="x is a Table, whose time runs down"):
        hurstle.diff(Table(), 1)
    with pytest.raises(TypeError, match="item 0 is a DataFrame"):
        list(hurstle.Pipeline([prices], device="cpu").diff(1))


def test_polars_keeps_its_dates_and_names(pl):
    frame = pl.DataFrame({"oil": X[0], "day": DAYS, "gas": X[1]})
    result = hurstle.diff(frame, 0.4, window=9, warmup="drop")
    assert result.schema == frame.schema and result["day"].to_list() == DAYS[8:]
    assert_allclose(result.drop("day").to_numpy().T, differenced(X, 0.4, 9)[:, 8:])
    levels = hurstle.undiff(result[100:], 0.4, window=9, history=frame)
    assert_allclose(levels["gas"], X[1, 108:])
    assert hurstle.kpss(frame).column == ("oil", "gas")


def test_polars_names_that_look_like_patterns_and_mixed_types(pl):
    frame = pl.DataFrame({"^a.*$": [1, 3], "note": ["x", "x"], "*": [2.0, None], "a": [5.0, 9.0]})
    result = hurstle.diff(frame, 1, warmup="partial")
    assert result.columns == frame.columns
    assert result.rows() == [(1, "x", 2, 5), (2, "x", None, 4)]


def test_polars_has_nulls_for_missing_values(pl):
    result = hurstle.diff(pl.Series("count", [1, 3, None, 7]), 1)
    assert (result.name, result.to_list()) == ("count", [None, 2, None, 4])
    assert hurstle.diff(pl.Series([1, 2], dtype=pl.Float32), 1).dtype == pl.Float32


def test_bad_polars_input(pl):
    frame = pl.DataFrame({"day": DAYS, "oil": X[0]})
    assert hurstle.diff(frame.reverse(), 1).equals(hurstle.diff(frame, 1).reverse())
    times = [datetime.time(2), datetime.time(1), datetime.time(3)]
    with pytest.raises(ValueError, match="sort the rows"):
        hurstle.diff(pl.DataFrame({"time": times, "oil": X[0, :3]}), 1)
    with pytest.raises(TypeError, match="column 'oil' holds String"):
        hurstle.diff(frame.cast({"oil": pl.String}), 0.4)
    with pytest.raises(TypeError, match="collect"):
        hurstle.diff(frame.lazy(), 0.4)


@pytest.mark.parametrize("form", ["%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y %H:%M", "%b %d, %Y", None])
def test_dates_as_text_or_numbers_order_the_rows_and_line_a_history_up(pd, prices, form):
    index = prices.index.strftime(form) if form else pd.Index(range(1700, 2000), name="Year")
    levels = prices.set_axis(index)
    for rows in (levels, levels[:9]):
        pd.testing.assert_frame_equal(hurstle.diff(rows[::-1], 1), rows.diff()[::-1])
    features = hurstle.diff(levels, 0.4, window=9).dropna()
    pd.testing.assert_frame_equal(
        hurstle.undiff(features, 0.4, window=9, history=levels), levels[8:]
    )
    pd.testing.assert_frame_equal(
        hurstle.undiff(features[92:], 0.4, window=9, history=prices[:100]), levels[100:]
    )


GERMAN = ("Jan", "Feb", "Mrz", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt")
SPELLINGS = [
    *("{:%m/%d/%y}", "{:%d.%m.%y}", "{:%d-%b-%y}", "{:%y-%m-%d}", "{:%Y%m%d}", "{:%Y%m%d} 000000"),
    *("{:%B %d}th, 2020", "{0.year}年{0.month}月{0.day}日", "{0.day}. {1} 2020"),
    *("{:%m/%d/%Y} 12:00 AM", "{:%a %b %d} 01:00:00 CET 2020", "{:%Y/%m/%d}T02:00+02:00"),
]


@pytest.mark.parametrize("form", [*SPELLINGS, int])
def test_an_index_has_the_dates_that_the_command_reads(pd, prices, command, form):
    text = "{:%Y%m%d}" if form is int else form
    index = pd.Index([text.format(day, GERMAN[day.month - 1]) for day in DAYS])
    levels = prices.set_axis(index.astype(int) if form is int else index)
    pd.testing.assert_frame_equal(hurstle.diff(levels[::-1], 1), levels.diff()[::-1])
    levels[::-1].to_csv("prices.csv")
    theirs = pd.read_csv(io.StringIO(command("diff", "prices.csv", "--d", 1)), index_col=0)
    features = hurstle.diff(levels, 1)
    assert_allclose(features, theirs, atol=1e-12)
    assert_allclose(hurstle.undiff(features[200:], 1, history=prices), prices[200:])


@pytest.mark.parametrize(
    "labels",
    [
        ["2019Q4", "2020Q1", "2020Q2"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["Dec 2019", "Jan 2020", "Feb 2020"],
        ["2019M12", "2020M01", None, "2020M02"],
        ["12/30/68", "12/31/68", "1/13/69"],
        ["9:30 AM", "12:00 PM", "1:15 PM"],
        ["999", "1000", "1001"],
    ],
)
@pytest.mark.filterwarnings("ignore:.*the time is missing")
def test_periods_centuries_and_times_of_day(pd, labels):
    levels = pd.Series(np.arange(len(labels)) ** 2, pd.Index(labels, name="time"))
    assert_array_equal(hurstle.diff(levels, 1)[1:], np.diff(levels))
    assert_array_equal(hurstle.diff(levels[::-1], 1)[::-1][1:], np.diff(levels))


def test_labels_in_doubt_and_labels_that_are_no_dates(pd):
    with pytest.raises(ValueError, match="which field is the day"):
        hurstle.diff(pd.Series([1, 3], ["02/01/20", "31/12/19"]), 1)
    for labels in (["b", "a"], ["2020.5", "2020.4"], [20200132, 20200131], [(2, 1), "\ud800"]):
        assert hurstle.diff(pd.Series([1, 3], pd.Index(labels, dtype=object)), 1).iloc[1] == 2
    long = pd.MultiIndex.from_product([["1/30/20", "1/31/20"], ["oil", "gas"]])
    assert_array_equal(hurstle.diff(pd.Series([1, 2, 4, 8], long), 1), [np.nan, np.nan, 3, 6])


def test_no_long_frame_is_differenced_across_its_series(pd, prices):
    long = prices.stack()
    for rows in (long, long.swaplevel().sort_index()):
        pd.testing.assert_series_equal(hurstle.diff(rows, 1), rows.groupby("fuel").diff())
    one = long.loc[:, ["gas"]]
    assert_allclose(hurstle.diff(one, 1)[1:], np.diff(X[1]))
    assert_allclose(hurstle.diff(one[::-1], 1)[::-1][1:], np.diff(X[1]))


@pytest.mark.parametrize("index", [range(300), range(5, 605, 2), [f"r{i}" for i in range(300)]])
def test_an_index_without_dates_lines_a_history_up(pd, prices, index):
    levels = prices.set_axis(index)
    features = hurstle.diff(levels, 0.4, window=9).dropna()
    for y, history in [(features, levels), (features, levels[:8]), (features[92:], levels[50:])]:
        result = hurstle.undiff(y, 0.4, window=9, history=history)
        pd.testing.assert_frame_equal(result, levels[-len(y) :])
    forecasts = features[192:].reset_index(drop=True)
    assert_allclose(hurstle.undiff(forecasts, 0.4, window=9, history=levels[:200]), levels[200:])
    if isinstance(index, range):
        assert_allclose(hurstle.undiff(features[::2], 0.4, window=9, history=levels), levels[8::2])
    else:
        with pytest.raises(ValueError, match="give both the same labels"):
            hurstle.undiff(features[::2], 0.4, window=9, history=levels)


def test_forecasts_numbered_by_horizon_are_not_silently_features(prices):
    levels = prices.reset_index(drop=True)
    forecasts = hurstle.diff(levels, 1)[200:].set_axis(range(1, 101))
    with pytest.warns(RuntimeWarning, match="or their index misplaces them"):
        hurstle.undiff(forecasts, 1, history=levels[:200])
    assert_allclose(hurstle.undiff(forecasts, 1, history=levels[:200], start=200), levels[200:])


def test_a_history_that_ends_long_before_is_reported(prices):
    for levels, last in [(prices, "2020-04-09"), (prices.reset_index(drop=True), "99")]:
        features = hurstle.diff(levels, 1)
        with pytest.warns(RuntimeWarning, match=f"the history ends at {last}.* one step"):
            result = hurstle.undiff(features[101:], 1, history=levels[:100])
        assert_allclose(result, levels.iloc[99] + features[101:].cumsum())
    weekdays = prices[prices.index.day_of_week < 5]
    assert weekdays.index[13].day_name() == "Monday"
    result = hurstle.undiff(hurstle.diff(weekdays, 1)[13:], 1, history=weekdays[:13])
    assert_allclose(result, weekdays[13:])


def test_a_transformer_reports_such_a_history_too(prices):
    transformer = pytest.importorskip("hurstle.sklearn").FractionalDiff().fit(prices)
    for method in (transformer.transform, transformer.inverse_transform):
        with pytest.warns(RuntimeWarning, match="the first row is at 2020-04-11"):
            method(prices[101:], history=prices[:100])


def test_features_without_their_warmup_show_a_forgotten_log(prices):
    features = hurstle.diff(prices, 0.4, window=9, log=True).dropna()
    with pytest.warns(RuntimeWarning, match="'oil', column 'gas': the first level is not"):
        hurstle.undiff(features, 0.4, window=9, history=prices)
    # Later values may well be forecasts, which miss the history too.
    assert (hurstle.undiff(features[1:], 0.4, window=9, history=prices) != prices[9:]).all(
        axis=None
    )
