"""diff and undiff of an array on a GPU give the CPU's results, warnings and refusals."""

import warnings

import hurstle
import numpy as np
import pytest

SERIES, LENGTH = 5, 1500
PRICES = 100 * np.exp(0.01 * np.random.default_rng(1).standard_normal((SERIES, LENGTH)).cumsum(1))
GAPPY = np.where(np.random.default_rng(2).random(PRICES.shape) < 0.05, np.nan, PRICES)
GAPPY[1, :400] = np.nan
ORDERS = np.array([0.1, 0.9, 0.4, 0.4, 1.0])
SHORT = {"d": 0.4, "window": 20}


def changed(values, place, value):
    values = values.copy()
    values[place] = value
    return values


def outcome(function, place, x, keywords):
    keywords = {key: place(each) if key == "history" else each for key, each in keywords.items()}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(place(x), **keywords)
        except ValueError as failure:
            return None, [str(failure)]
    return result, [str(each.message) for each in caught]


def compare(gpu, function, x, keywords, words=None):
    found, told = outcome(function, lambda each: hurstle.Array(each, gpu), x, keywords)
    expected, expected_told = outcome(function, np.asarray, x, keywords)
    assert told == expected_told
    assert words in told[0] if words else not told
    assert (found is None) == (expected is None)
    if found is not None:
        assert found.device.startswith(gpu)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("x", "keywords", "words"),
    [
        (PRICES, {"d": ORDERS}, None),
        (PRICES, {"d": ORDERS + 0.5, "whole_first": True}, None),
        (GAPPY, {**SHORT, "missing": "skip", "warmup": "drop"}, None),
        (PRICES[:, 700:], {**SHORT, "history": PRICES[:, :700], "log": True}, None),
        (changed(PRICES, (3, 0), -1), {**SHORT, "log": True}, "cannot take the log of -1"),
        (changed(PRICES, (2, 9), np.nan), {**SHORT, "missing": "error"}, "missing"),
    ],
)
def test_diff(gpu, x, keywords, words):
    compare(gpu, hurstle.diff, x, keywords, words)


def test_a_series_that_is_shorter_than_its_window_has_no_results(gpu):
    with pytest.warns(hurstle.DataWarning, match="the series has only 400"):
        expected = hurstle.diff(PRICES[:, :400], ORDERS)
    found = hurstle.diff(hurstle.Array(PRICES[:, :400], gpu), ORDERS)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)


def test_the_orders_may_lie_on_the_device(gpu):
    found = hurstle.diff(hurstle.Array(PRICES, gpu), hurstle.Array(ORDERS, gpu))
    np.testing.assert_allclose(found, hurstle.diff(PRICES, ORDERS), rtol=0, atol=1e-10)


def differences(x, **keywords):
    return hurstle.diff(x, device="cpu", **SHORT, **keywords)


@pytest.mark.parametrize(
    ("y", "keywords", "words"),
    [
        (differences(PRICES), {"history": PRICES}, None),
        (differences(PRICES, warmup="partial"), {"history": PRICES}, None),
        (differences(PRICES, warmup="partial"), {"warmup": "partial"}, None),
        (differences(PRICES, warmup="drop"), {"history": PRICES, "warmup": "drop"}, None),
        (differences(PRICES)[:, 700:720], {"history": PRICES[:, :700]}, None),
        (differences(GAPPY, missing="ffill"), {"history": GAPPY, "missing": "ffill"}, None),
        (differences(PRICES, log=True), {"history": PRICES}, "the first level is not"),
        (
            changed(differences(PRICES), (2, 900), np.nan),
            {"history": PRICES[:, :19]},
            "levels are lost",
        ),
        (changed(differences(PRICES), 2, np.nan), {"history": PRICES}, "no values"),
        (differences(PRICES)[:, 10:], {"history": PRICES[:, :5], "start": 5}, "needs 19 levels"),
        (differences(PRICES), {"history": -PRICES, "log": True}, "cannot take the log"),
        (differences(PRICES), {"history": PRICES, "d": 1.5}, "rounding error"),
    ],
)
def test_undiff(gpu, y, keywords, words):
    compare(gpu, hurstle.undiff, y, SHORT | keywords, words)


def test_each_series_is_inverted_by_its_own_order(gpu):
    keywords = {"d": ORDERS, "threshold": 2e-3}
    y = hurstle.diff(PRICES, device="cpu", **keywords)
    compare(gpu, hurstle.undiff, y, keywords | {"history": PRICES})
