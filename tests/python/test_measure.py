"""estimate, adf, kpss and min_d, beside the command, whose own tests have the oracles."""

import json
import pickle

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from series import noise, walk


def agree(result, text, names):
    rows = json.loads(text)
    for name in names:
        expected = np.array([row[name] for row in rows], float)
        assert_allclose(getattr(result, name), expected, rtol=1e-7, err_msg=name)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, ""),
        ({"method": "whittle-noise"}, "--method whittle-noise"),
        ({"method": "arfima", "ar": 2, "ma": 1}, "--method arfima --ar 2 --ma 1"),
        ({"method": "lw", "bandwidth": 40}, "--method lw --bandwidth 40"),
        ({"method": "variogram"}, "--method variogram"),
    ],
)
def test_estimate(command, keywords, flags):
    x = walk(3, 600)
    np.save("x.npy", x)
    result = hurstle.estimate(x, increments=True, **keywords)
    text = command("estimate", "x.npy", "--increments", "--json", *flags.split())
    agree(result, text, ["n", "d", "hurst", "se"])
    assert result.ar.shape == result.ar_se.shape == (3, keywords.get("ar", 0))
    assert result.ma.shape == (3, keywords.get("ma", 0))


@pytest.mark.parametrize(
    ("test", "keywords", "flags"),
    [
        ("adf", {}, ""),
        ("adf", {"regression": "n", "lags": "bic"}, "--regression n --lags bic"),
        ("adf", {"regression": "ct", "lags": "tstat"}, "--regression ct --lags tstat"),
        ("adf", {"lags": 0, "log": True}, "--lags 0 --log"),
        ("kpss", {}, ""),
        ("kpss", {"regression": "ct", "lags": 3}, "--regression ct --lags 3"),
    ],
)
def test_unit_roots(command, test, keywords, flags):
    x = walk(3, 300) + noise(3, 300)
    np.save("x.npy", x)
    result = getattr(hurstle, test)(x, **keywords)
    text = command("unitroot", "x.npy", "--test", test, "--json", *flags.split())
    agree(result, text, ["statistic", "p_value", "lags", "nobs"])
    assert result.test == test


def test_the_least_order_passes_and_the_one_below_does_not():
    x = walk(1000)
    order = hurstle.min_d(x, window=60, criterion="adf")
    passing, failing = (
        hurstle.adf(hurstle.diff(x, d, window=60, warmup="drop")) for d in (order.d, order.d - 0.01)
    )
    assert passing.p_value < 0.05 <= failing.p_value
    assert (order.adf, order.adf_p_value) == pytest.approx((passing.statistic, passing.p_value))
    assert (order.window, order.rows, order.whole_first) == (60, 941, False)
    stricter = hurstle.min_d(x, window=60)
    assert (stricter.criterion, stricter.d > order.d, stricter.memory < 0.5) == (
        "adf-memory",
        True,
        True,
    )
    np.testing.assert_array_equal(
        hurstle.diff(x, "auto", window=60)[59:], hurstle.diff(x, fit=stricter)[59:]
    )
    assert pickle.loads(pickle.dumps(order)).d == order.d


def test_results_have_the_shape_of_the_series():
    x = noise(2, 3, 200)
    result = hurstle.estimate(x)
    one = hurstle.estimate(x[1, 2].tolist())
    assert result.hurst.shape == result.status.shape == (2, 3)
    assert type(one.hurst) is float and one.hurst == result.hurst[1, 2]
    assert_array_equal(hurstle.estimate(x.T, axis=0).hurst, result.hurst.T)


def test_many_series_go_in_batches_and_keep_their_order():
    x = noise(1500, 100)
    assert_array_equal(hurstle.kpss(x).statistic[::100], hurstle.kpss(x[::100]).statistic)


def test_a_series_without_a_result_is_an_error_alone_and_a_warning_among_others():
    x = noise(3, 200)
    x[1, 5] = np.nan
    with pytest.raises(ValueError, match="x: a value is missing"):
        hurstle.adf(x[1])
    with pytest.warns(RuntimeWarning, match="series 1: a value is missing") as caught:
        result = hurstle.adf(x)
    assert caught[0].filename == __file__
    assert np.isnan(result.p_value).tolist() == [False, True, False]
    assert hurstle.adf(x[1], missing="skip").statistic == hurstle.adf(np.delete(x[1], 5)).statistic


def test_a_path_taken_for_a_noise_gets_a_warning():
    with pytest.warns(RuntimeWarning, match="increments=True"):
        hurstle.estimate(walk(500), increments=False)


def test_the_default_says_what_it_found_of_each_series():
    noise = np.random.default_rng(1).standard_normal(1001)
    cycle = 2 * np.sin(2 * np.pi * np.arange(1000) / 25)
    x = np.array([noise[1:], noise[1:].cumsum(), noise[1:] + 0.6 * noise[:-1], noise[1:] + cycle])
    found = hurstle.estimate(x)
    assert found.method == "auto"
    assert list(found.method_used) == ["whittle", "whittle", "lw", "whittle"]
    assert list(found.increments) == [False, True, False, False]
    assert list(found.bandwidth > 0) == [False, False, True, False]
    np.testing.assert_allclose(found.period, [np.nan, np.nan, np.nan, 25], rtol=1e-3)
    assert (abs(found.hurst - 0.5) < 2 * found.se).all()
    assert (hurstle.estimate(x[2]).method_used, found[1].increments) == ("lw", True)


@pytest.mark.parametrize(
    ("function", "x", "keywords", "message"),
    [
        (hurstle.estimate, noise(99), {"method": "best"}, "'whittle', 'whittle-noise'"),
        (hurstle.estimate, noise(9), {}, "too short"),
        (hurstle.estimate, noise(99), {"log": True}, "cannot take the log"),
        (hurstle.estimate, noise(99), {"method": "arfima", "ar": 9}, "ar is 9"),
        (hurstle.adf, noise(99), {"lags": -1}, "lags is -1"),
        (hurstle.adf, noise(0, 99), {}, "no series"),
        (hurstle.adf, [], {}, "no values"),
        (hurstle.kpss, noise(99), {"regression": "n"}, "regression is 'n'"),
        (hurstle.min_d, noise(99), {"missing": "error"}, "missing is 'error'"),
    ],
)
def test_bad_input(function, x, keywords, message):
    with pytest.raises(ValueError, match=message):
        function(x, **keywords)


@pytest.mark.parametrize("missing", ["skip", "propagate"])
def test_every_measure_has_the_same_words_for_a_bad_series(command, missing):
    x = np.stack([noise(200), np.full(200, np.nan), np.ones(200), noise(200)])
    x[3, 1:] = np.nan
    last = "too short" if missing == "skip" else "missing or infinite values"
    words = ["ok", "no values", "degenerate", last]
    for function in (hurstle.estimate, hurstle.adf, hurstle.kpss, hurstle.min_d):
        with pytest.warns(RuntimeWarning) as caught:
            result = function(x, missing=missing)
        assert [(each.series, each.code) for each in caught[0].message.diagnostics] == [
            (1, "no_values")
        ]
        assert result.status.tolist() == words
    assert result.window[1] == result.rows[1] == 0
    np.save("x.npy", x)
    for name in ("estimate", "unitroot"):
        found = json.loads(command(name, "x.npy", "--missing", missing, "--json"))
        assert [each["status"] for each in found] == words


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_rounding_of_steady_growth_is_not_taken_for_noise(dtype):
    prices = np.exp(1e-4 * np.arange(500)).astype(dtype)
    with pytest.raises(ValueError, match="degenerate"):
        hurstle.adf(prices, log=True)


def test_short_white_noise_needs_no_differencing():
    orders = hurstle.min_d(np.random.default_rng(1).standard_normal((200, 70))).d
    assert np.mean(orders == 0) > 0.95
    assert orders.max() < 0.25
