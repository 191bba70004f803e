"""The operators on series, in both frameworks, beside the plain functions."""

import hurstle
import numpy as np
import pytest
from frameworks import GATHER, SCALE, prices
from numpy.testing import assert_allclose, assert_array_equal

X = prices(2, 3, 100)
ORDERS = np.array([0.2, 0.45, 0.8])
CUTS = [
    {"threshold": 1e-2},
    {"threshold": 1e-2, "whole_first": True, "warmup": "drop"},
    {"window": 7, "log": True},
    {"window": 150, "warmup": "partial"},
    {"expanding": True},
]


@pytest.mark.parametrize("keywords", CUTS, ids=str)
def test_diff_is_the_plain_functions(fw, keywords):
    for d in (0.4, 1.3):
        found = fw.get(fw.ops.diff(fw.put(X), d, **keywords))
        assert_allclose(found, hurstle.diff(X, d, **keywords), atol=1e-12)


@pytest.mark.parametrize("missing", ["propagate", "skip", "ffill"])
def test_missing_values_follow_their_rule(fw, missing):
    x = X[0].copy()
    x[1, 30:33] = np.nan
    found = fw.get(fw.ops.diff(fw.put(x), 0.4, window=5, missing=missing))
    assert_allclose(found, hurstle.diff(x, 0.4, window=5, missing=missing), atol=1e-12)


@pytest.mark.parametrize("d", [ORDERS[0], ORDERS[:1], ORDERS, ORDERS[:2, None]], ids=np.shape)
def test_orders_broadcast_to_the_series(fw, d):
    expected = hurstle.diff(X, np.broadcast_to(d, X.shape[:-1]), window=9)
    assert_allclose(fw.get(fw.ops.diff(fw.put(X), fw.put(d), window=9)), expected, atol=1e-12)


def test_one_series_and_none(fw):
    one = fw.get(fw.ops.diff(fw.put(X[0, 0].astype("f4")), 0.4, window=9))
    assert one.dtype == np.float32
    assert_allclose(one, hurstle.diff(X[0, 0], 0.4, window=9), atol=1e-5)
    assert fw.ops.diff(fw.put(X[0, :0]), 0.4, window=9, warmup="drop").shape == (0, 92)


def test_undiff_gives_the_levels_back(fw):
    x, d, cut = fw.put(X), fw.put(ORDERS), {"window": 9, "log": True}
    y = fw.ops.diff(x, d, **cut)
    assert_allclose(fw.get(fw.ops.undiff(y, d, history=x, start=0, **cut)), X)
    ahead = fw.ops.undiff(y[..., 80:], d, history=x[..., :80], start=80, **cut)
    assert_allclose(fw.get(ahead), X[..., 80:])
    sums = fw.ops.diff(x, 0.4, expanding=True)
    assert_allclose(fw.get(fw.ops.undiff(sums, 0.4, expanding=True)), X)


def weights_and_slopes(d, window):
    """A complex step gives the derivative to rounding."""
    lags = np.arange(1, window)
    weights = np.cumprod([1, *((lags - 1 - complex(d, 1e-30)) / lags)])
    return weights.real, weights.imag * 1e30


def test_each_element_of_a_batch_gets_its_own_gradients(fw):
    cotangent = np.random.default_rng(2).standard_normal((3, 96))
    weights, slopes = weights_and_slopes(0.4, 5)

    def loss(x, d):
        return (fw.ops.diff(x, d, window=5, warmup="drop") * fw.put(cotangent)).sum()

    in_x, in_d = fw.vmap(fw.grad(loss, (0, 1)), (0, None))(fw.put(X), fw.put(0.4))
    spread = [np.convolve(row, weights[::-1]) for row in cotangent]
    assert_allclose(fw.get(in_x), [spread, spread], atol=1e-12)
    moved = np.apply_along_axis(np.convolve, -1, X, slopes, "valid")
    assert_allclose(fw.get(in_d), (moved * cotangent).sum((1, 2)))


def test_vmap_takes_any_axis_of_either_argument(fw):
    def diff(x, d):
        return fw.ops.diff(x, d, window=9)

    expected = hurstle.diff(X, np.broadcast_to(ORDERS, (2, 3)), window=9)
    x, d = fw.put(X), fw.put(ORDERS)
    assert_allclose(fw.get(fw.vmap(diff, (1, 0), 1)(x, d)), expected, atol=1e-12)
    assert_allclose(fw.get(fw.vmap(fw.vmap(diff), (0, None))(x, d)), expected, atol=1e-12)
    each = [hurstle.diff(X[0], order, window=9) for order in ORDERS]
    assert_allclose(fw.get(fw.vmap(diff, (None, 0))(x[0], d)), each, atol=1e-12)


MEASURES = [
    ("estimate", {"log": True}, "d hurst se n increments"),
    ("estimate", {"method": "lw", "increments": True, "bandwidth": 30}, "d se bandwidth"),
    ("adf", {"regression": "ct", "lags": "bic"}, "statistic p_value lags nobs"),
    ("kpss", {"lags": 4}, "statistic p_value lags nobs"),
    ("min_d", {"window": 20, "log": True}, "d window rows correlation memory memory_se"),
]


@pytest.mark.filterwarnings("ignore::hurstle.DataWarning")
@pytest.mark.parametrize(("name", "keywords", "members"), MEASURES)
def test_measures_are_the_plain_functions(fw, name, keywords, members):
    x = prices(2, 2, 400)
    x[1, 1, 7] = np.nan
    expected = getattr(hurstle, name)(x, **keywords)

    def measure(values):
        return getattr(fw.ops, name)(values, **keywords)

    for found in (measure(fw.put(x)), fw.compile(fw.vmap(measure))(fw.put(x))):
        assert_array_equal(fw.get(found.status) == 0, [[True, True], [True, False]])
        for member in members.split():
            assert_allclose(fw.get(getattr(found, member)), getattr(expected, member), atol=1e-8)
        if name == "min_d":
            assert_allclose(fw.get(found.adf.p_value), expected.adf_p_value, atol=1e-8)
            assert_allclose(fw.get(found.kpss.statistic), expected.kpss, atol=1e-8)


def test_a_stage_takes_arrays_and_every_kind_of_scalar(fw):
    x = X.astype(np.float32)

    def scale(values):
        return fw.ops.run_stage(SCALE, in_=values, by=2.0, shift=-5, seed=2**64 - 1)

    for out, first in (scale(fw.put(x[1])), [y[1] for y in fw.compile(fw.vmap(scale))(fw.put(x))]):
        assert_allclose(fw.get(out), 2 * x[1] - 2, atol=1e-6)
        assert_array_equal(fw.get(first), x[1, :, 0])


def test_a_stages_failed_check_is_an_error(fw):
    x = fw.put(np.float32([5, 6, 7]))
    assert_array_equal(fw.get(fw.ops.run_stage(GATHER, x, fw.put(np.int32([2, 0, 0])))), [7, 5, 5])
    with pytest.raises(fw.refusal, match="source:4"):
        fw.get(fw.ops.run_stage(GATHER, x, fw.put(np.int32([2, 3, 0]))))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda ops, x: ops.diff(x, x[:, 0]), ValueError, "give window"),
        (lambda ops, x: ops.diff(x, x[:2, 0], window=3), ValueError, "does not broadcast"),
        (lambda ops, x: ops.diff(x, "auto"), TypeError, "d must be"),
        (lambda ops, x: ops.diff(x, 0.4, window=0), ValueError, "window is 0"),
        (lambda ops, x: ops.diff(x, 0.4, window=True), TypeError, "window must be"),
        (lambda ops, x: ops.diff(x, 0.4, missing="error"), ValueError, "missing is"),
        (lambda ops, x: ops.diff(x, 0.4, warmup="drop"), ValueError, "needs 282"),
        (lambda ops, x: ops.diff(x > 1, 0.4), TypeError, "floating-point"),
        (lambda ops, x: ops.diff(x[0, 0], 0.4), ValueError, "no values"),
        (lambda ops, x: ops.diff([1.0, 2.0], 0.4), TypeError, "not list"),
        (lambda ops, x: ops.undiff(x, 0.4, window=3), ValueError, "give the history"),
        (lambda ops, x: ops.undiff(x, 0.4, history=x), ValueError, "start together"),
        (lambda ops, x: ops.undiff(x, 0.4, history=x[:2], start=0), ValueError, "series of y"),
        (lambda ops, x: ops.estimate(x, method="dfa"), ValueError, "method is"),
        (lambda ops, x: ops.run_stage(GATHER, x), TypeError, "each of the input arrays"),
        (lambda ops, x: ops.run_stage(SCALE, x, out=x), TypeError, "no input array"),
        (lambda ops, x: ops.run_stage(SCALE, x, size=1), TypeError, "no scalar"),
    ],
)
def test_mistakes_are_named(fw, call, kind, message):
    with pytest.raises(kind, match=message):
        call(fw.ops, fw.put(X[0]))


def test_a_gradient_is_never_left_out_in_silence(fw):
    x = fw.put(prices(200))
    with pytest.raises(TypeError, match="estimate has no gradient"):
        fw.grad(lambda x: fw.ops.estimate(x).d + x.sum())(x)
    slope = fw.grad(lambda d: (fw.ops.diff(x, d, expanding=True) ** 2).sum())
    with pytest.raises(NotImplementedError, match="diff has no second derivatives"):
        fw.grad(slope)(fw.put(0.4))
