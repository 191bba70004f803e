"""The scikit-learn transformers, and the move to them from the fracdiff package."""

import pickle
import pickletools

import hurstle
import numpy as np
import pandas as pd
import pytest
import sklearn
from hurstle.sklearn import FractionalDiff, StationaryDiff
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

ROW_ORDER = dict.fromkeys(
    ("check_methods_sample_order_invariance", "check_methods_subset_invariance"),
    "a result depends on the rows before it",
)
PRICES = 100 * np.exp(0.01 * np.random.default_rng(1).normal(size=(900, 3)).cumsum(axis=0))
FRAME = pd.DataFrame(PRICES, pd.date_range("2020-01-01", periods=900), ["a", "b", "c"])


def by_formula(x, d, window):
    lags = np.arange(1, window)
    weights = np.cumprod([1, *((lags - 1 - d) / lags)])
    return np.convolve(x, weights)[: len(x)]


@pytest.mark.filterwarnings("ignore::hurstle.DataWarning")
@pytest.mark.parametrize(
    "transformer",
    [
        FractionalDiff(),
        FractionalDiff(0.4, window=3),
        FractionalDiff(0.4, warmup="partial", missing="error"),
        StationaryDiff(),
    ],
    ids=repr,
)
def test_check_estimator_fails_only_on_row_order(transformer):
    results = estimator_checks.check_estimator(
        transformer, expected_failed_checks=ROW_ORDER, on_skip=None
    )
    assert {each["check_name"] for each in results if each["status"] == "xfail"} == set(ROW_ORDER)
    assert sum(each["status"] == "passed" for each in results) > 35


@pytest.mark.filterwarnings(
    "ignore::hurstle.DataWarning", "ignore:X (has|does not have valid) feature"
)
@pytest.mark.parametrize("transformer", [FractionalDiff(0.4), StationaryDiff()], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
def test_the_checks_on_names_that_check_estimator_leaves_out(transformer, check):
    getattr(estimator_checks, check)(type(transformer).__name__, transformer)


def test_each_column_gets_its_own_order():
    orders = [0.3, 0.7, 0.3]
    transformer = FractionalDiff(orders, window=50, log=True, warmup="partial").fit(PRICES)
    expected = [by_formula(np.log(x), d, 50) for x, d in zip(PRICES.T, orders, strict=True)]
    assert_allclose(transformer.transform(PRICES), np.transpose(expected), atol=1e-12, rtol=0)
    assert transformer.d_.tolist() == orders
    assert transformer.window_.tolist() == [50] * 3


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_orders_by_name_find_their_columns(kind):
    transformer = FractionalDiff(kind({"c": 0.3, "a": 0.1, "b": 0.2})).fit(FRAME)
    assert transformer.d_.tolist() == [0.1, 0.2, 0.3]


@pytest.mark.parametrize("criterion", ["adf", "kpss", "memory"])
def test_the_fitted_order_is_min_d_of_the_training_rows(criterion):
    x = np.column_stack([PRICES, PRICES[:, 0].cumsum()])
    order = hurstle.min_d(x[:600], criterion=criterion, axis=0)
    assert order.whole_first.any()
    transformer = StationaryDiff(criterion=criterion, warmup="nan").fit(x[:600])
    assert_array_equal(transformer.d_, order.d)
    result = transformer.transform(x)
    assert_array_equal(result, hurstle.diff(x, fit=order, axis=0))
    assert_array_equal(np.isnan(result).sum(axis=0), transformer.window_ - 1)


def test_a_column_without_an_order_falls_back_aloud_or_is_refused():
    pegged = FRAME.assign(b=7.8)
    with pytest.warns(RuntimeWarning, match="'b': no order, so d is the fallback, 1: degenerate"):
        transformer = StationaryDiff().fit(pegged)
    assert transformer.status_.tolist() == ["ok", "degenerate", "ok"]
    assert_array_equal(transformer.transform(pegged)[1:, 1], 0)

    with pytest.raises(ValueError, match="column 'b': no order: degenerate"):
        transformer.set_params(fallback=None).fit(pegged)
    with pytest.raises(NotFittedError):
        transformer.transform(pegged)


TRANSFORMERS = [
    FractionalDiff(0.4),
    FractionalDiff([0.2, 1.3, 1], window=40, whole_first=True, log=True),
    FractionalDiff(0.4, expanding=True),
    StationaryDiff(log=True),
]


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
def test_the_inverse_gives_the_prices_back_around_holidays(transformer):
    prices = FRAME.copy()
    prices.iloc[[0, 100, 101, 500], 1] = np.nan
    features = transformer.fit_transform(prices)
    assert_allclose(transformer.inverse_transform(features, history=prices[:400]), prices, 1e-10)
    partial = sklearn.clone(transformer).set_params(warmup="partial")
    assert_allclose(partial.inverse_transform(partial.fit_transform(prices)), prices, 1e-10)


@pytest.mark.parametrize("transformer", [*TRANSFORMERS, StationaryDiff(warmup="nan")], ids=repr)
def test_a_history_continues_the_series_both_ways(transformer):
    train, test = FRAME[:700], FRAME[700:]
    features = transformer.fit(train).transform(test, history=train)
    assert_allclose(features, transformer.transform(FRAME)[700:], atol=1e-10, rtol=0)
    assert_allclose(transformer.inverse_transform(features, history=train), test, 1e-10)


def test_a_pipeline_keeps_labels_and_routes_the_history():
    with sklearn.config_context(enable_metadata_routing=True, transform_output="pandas"):
        step = FractionalDiff(0.4).set_transform_request(history=True)
        pipeline = pickle.loads(pickle.dumps(make_pipeline(step, StandardScaler()).fit(FRAME)))
        later = pipeline.transform(FRAME[700:], history=FRAME[:700])
        pd.testing.assert_frame_equal(later, pipeline.transform(FRAME)[700:])
    assert later.index.equals(FRAME.index[700:])
    assert list(later.columns) == ["a", "b", "c"]


def test_a_search_finds_the_order_that_made_the_target():
    target = by_formula(PRICES[:, 0] - 100, 0.6, 5)
    pipeline = make_pipeline(FractionalDiff(window=5, warmup="partial"), Ridge(1e-9))
    grid = {"fractionaldiff__d": [0.2, 0.6, 1.0]}
    search = GridSearchCV(
        pipeline, grid, cv=TimeSeriesSplit(3), scoring="neg_median_absolute_error"
    )
    assert search.fit(PRICES - 100, target).best_params_ == {"fractionaldiff__d": 0.6}


@pytest.mark.parametrize(
    ("call", "saying"),
    [
        (lambda: FractionalDiff([0.1, 0.2]).fit(FRAME), r"shape \(2,\), but the series \(3,\)"),
        (lambda: FractionalDiff({"a": 1, "b": 1, "z": 1}).fit(FRAME), "no order for column 'c'"),
        (lambda: FractionalDiff({"a": 1, "b": 1, "c": 1}).fit(PRICES), "X has no names"),
        (lambda: FractionalDiff(warmup="drop").fit(FRAME), "part the rows from y"),
        (lambda: FractionalDiff(window=3, threshold=0.1).fit(FRAME), "only one of"),
        (lambda: FractionalDiff(-0.5).fit(FRAME), "threshold"),
        (lambda: FractionalDiff(expanding=True, warmup="nan").fit(FRAME), "expanding"),
        (lambda: FractionalDiff().fit(FRAME.iloc[[0, 2, 1]]), "sort the rows"),
        (
            lambda: FractionalDiff().fit(FRAME).transform(FRAME[9:], history=FRAME),
            "must end before",
        ),
        (
            lambda: FractionalDiff().fit(FRAME).transform(FRAME[9:], history=FRAME[:10]),
            "must end before",
        ),
        (lambda: FractionalDiff(log=True).fit_transform(FRAME.assign(c=0)), "'c', row 0: cannot"),
        (lambda: FractionalDiff(warmup="nan").fit(PRICES).inverse_transform(PRICES), "history"),
        (lambda: StationaryDiff(criterion="ADF").fit(FRAME), "criterion is 'ADF'"),
    ],
)
def test_bad_input_is_refused(call, saying):
    with pytest.raises(ValueError, match=saying):
        call()


# What format 1 holds. Users have such pickles, so these stay as they are.
SHARED = {"log": True, "warmup": "partial", "missing": "skip"}
FITTED = SHARED | {
    "n_features_in_": 2,
    "d_": np.array([0.25, 1.5]),
    "window_": np.array([4, 5]),
    "_shared": SHARED,
    "_columns": [{"d": 0.25, "window": 4}, {"d": 1.5, "window": 4, "whole_first": True}],
    "_hurstle_format": 1,
}
FORMAT_1 = {
    "FractionalDiff": FITTED
    | {"d": [0.25, 1.5], "threshold": None, "window": 4, "expanding": False, "whole_first": True},
    "StationaryDiff": FITTED
    | {"criterion": "adf", "window": 4, "fallback": 1.0, "status_": np.array(["ok", "ok"])},
}


def unpickled(name, state):
    """Protocol 2, by hand: make an instance of the class of this name, and give it the state."""
    body = pickle.dumps(state, 2)[2:-1]
    return pickle.loads(b"\x80\x02churstle.sklearn\n" + name.encode() + b"\n)\x81" + body + b"b.")


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_pickle_of_format_1_opens(name):
    transformer = unpickled(name, FORMAT_1[name])
    logs = np.log(PRICES)
    second = by_formula(np.diff(logs[:, 1], prepend=0), 0.5, 4)
    expected = np.column_stack([by_formula(logs[:, 0], 0.25, 4), second])
    assert_allclose(transformer.transform(PRICES[:, :2]), expected, atol=1e-13, rtol=0)
    refitted = sklearn.clone(transformer).fit(PRICES[:, :2])
    assert refitted.get_params() == transformer.get_params()
    assert_array_equal(
        pickle.loads(pickle.dumps(transformer)).transform(PRICES[:, :2]),
        transformer.transform(PRICES[:, :2]),
    )


def test_a_pickle_names_no_private_class_and_a_newer_one_is_refused():
    data = pickle.dumps(StationaryDiff().fit(FRAME), 2)
    classes = {name for code, name, _ in pickletools.genops(data) if code.name == "GLOBAL"}
    assert {name for name in classes if "hurstle" in name} == {"hurstle.sklearn StationaryDiff"}
    with pytest.raises(ValueError, match=r"format 3.*upgrade"):
        unpickled("FractionalDiff", FORMAT_1["FractionalDiff"] | {"_hurstle_format": 3})


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_the_manuals_table_for_fracdiff_holds():
    fracdiff = pytest.importorskip("fracdiff")
    old = pytest.importorskip("fracdiff.sklearn")

    def same(ours, theirs):
        assert_allclose(ours, theirs, atol=1e-12, rtol=0)

    x = PRICES.T
    same(hurstle.diff(x, 0.4, window=10, warmup="partial"), fracdiff.fdiff(x, 0.4))
    same(hurstle.diff(x, 0.4, window=10, warmup="drop"), fracdiff.fdiff(x, 0.4, mode="valid"))
    same(hurstle.diff(x, 2, warmup="drop"), fracdiff.fdiff(x, 2.0))
    impulse = np.eye(10)[0]
    weights = pytest.importorskip("fracdiff.fdiff").fdiff_coef(0.4, 10)
    same(hurstle.diff(impulse, 0.4, window=10, warmup="partial"), weights)
    ours = FractionalDiff(0.4, window=10, warmup="partial").fit_transform(PRICES)
    same(ours, old.Fracdiff(0.4).fit_transform(PRICES))
    same(ours[9:], old.Fracdiff(0.4, mode="valid").fit_transform(PRICES))
    fitted = old.FracdiffStat().fit(PRICES)
    ours = FractionalDiff(fitted.d_, window=10, warmup="partial").fit_transform(PRICES)
    same(ours, fitted.transform(PRICES))
    assert FractionalDiff(0.4).fit(PRICES).window_[0] == 282


def test_the_search_sees_filled_gaps():
    holed = FRAME.copy()
    holed.iloc[1::2] = np.nan
    found, expected = StationaryDiff(missing="ffill").fit(holed), hurstle.min_d(holed.ffill())
    assert_array_equal(found.d_, expected.d)
    assert found.window_.tolist() == [900 // 4] * 3
