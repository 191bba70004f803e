import numpy as np
import pytest
from command import refused
from covariances import assert_stationary
from scipy import signal, special


def lag_polynomial(coefficients, sign, period=1):
    polynomial = np.zeros(period * len(coefficients) + 1)
    polynomial[::period] = np.r_[1, sign * np.array(coefficients)]
    return polynomial


def response_autocovariance(ar, ma):
    """Lags from 0 of the filter's response to one shock."""
    response = signal.lfilter(ma, ar, np.eye(1, 2000)[0])
    return np.correlate(response, response, "full")[1999:]


def listed(**lists):
    return " ".join(f"{name}={','.join(map(str, values))}" for name, values in lists.items())


@pytest.mark.parametrize(
    ("model", "lists"),
    [
        ("ar", {"ar": [-0.95]}),
        ("ar", {"ar": [1.5, -0.9, 0.1, 0.2, -0.1]}),
        ("ma", {"ma": [2]}),
        ("ma", {"ma": [0.5, 0, -0.7]}),
        ("arima d=0", {"ar": [0.6, -0.5], "ma": [0.4, 0.3, -0.8]}),
        ("arima d=0", {"ar": [0.2, 0.1, 0.6], "ma": [-0.5]}),
    ],
)
def test_arma_is_stationary_from_its_first_value(simulate, model, lists):
    x = simulate(model, listed(**lists), "sigma=2 --steps 8 --horizon 5 --paths 50000")
    ar, ma = lag_polynomial(lists.get("ar", []), -1), lag_polynomial(lists.get("ma", []), 1)
    assert_stationary(x, 4 * response_autocovariance(ar, ma))


@pytest.mark.parametrize(
    ("ar", "ma", "seasonal_ar", "seasonal_ma", "period"),
    [
        ([0], [0], [0], [0.6], 4),
        ([0.7], [-0.3], [0.8], [0.5], 7),
        ([0.3, 0, 0.4], [1, 2], [-0.5, 0.2], [0.3, 0.4], 2),
    ],
)
def test_sarima_multiplies_its_polynomials(simulate, ar, ma, seasonal_ar, seasonal_ma, period):
    lists = listed(ar=ar, ma=ma, seasonal_ar=seasonal_ar, seasonal_ma=seasonal_ma)
    x = simulate("sarima", lists, f"seasonal_d=0 period={period} --steps 18 --paths 30000")
    whole_ar = np.convolve(lag_polynomial(ar, -1), lag_polynomial(seasonal_ar, -1, period))
    whole_ma = np.convolve(lag_polynomial(ma, 1), lag_polynomial(seasonal_ma, 1, period))
    assert_stationary(x, response_autocovariance(whole_ar, whole_ma))


@pytest.mark.parametrize(
    ("d", "seasonal_d", "period"), [(1, 1, 12), (3, 0, 4), (0, 2, 3), (0, 1, 1)]
)
def test_differencing_gives_back_the_stationary_series(simulate, d, seasonal_d, period):
    model = f"sarima ar=0.5,0,0,-0.2 seasonal_ma=0.4 period={period} --steps 40 --paths 20"
    x = simulate(model, f"d={d} seasonal_d={seasonal_d}")
    rounding = 2e-6 * np.abs(x).max()
    for lag in [1] * d + [period] * seasonal_d:
        x = signal.lfilter(lag_polynomial([1], -1, lag), 1, x)
    np.testing.assert_allclose(x, simulate(model, "d=0 seasonal_d=0"), atol=rounding)


def test_arima_follows_its_equation_with_the_driving_noise(simulate):
    model = "arima ar=0.6,-0.5 ma=0.4 d=2 sigma=3 --steps 30 --paths 20 --noise"
    x, z = simulate(model).swapaxes(0, 1)
    left = signal.lfilter(np.convolve([1, -0.6, 0.5], [1, -2, 1]), 1, x)
    np.testing.assert_allclose(left[:, 2:], signal.lfilter([3, 1.2], 1, z)[:, 2:], atol=1e-3)


def test_each_path_starts_in_the_law_of_its_own_coefficient(simulate):
    x = simulate("ar ar=-0.99..0.99 --steps 1 --labels ar.npy")
    assert_stationary(x * np.sqrt(1 - np.load("ar.npy") ** 2), [1])


def fractional_autocovariance(d, lags):
    lags = np.abs(lags)
    size = np.exp(special.gammaln(lags + d) - special.gammaln(lags + 1 - d))
    return size * special.gammasgn(lags + d) * special.gamma(1 - 2 * d) * np.sin(np.pi * d) / np.pi


@pytest.mark.parametrize(
    ("d", "ar", "ma", "burn_in"),
    [
        (0.45, [0], [0], 0),
        (-0.45, [0], [0.5], 1),
        (0.3, [0.5, -0.3], [0.4], 50),
        (-0.2, [0.7], [0], 90),
    ],
)
def test_arfima_has_its_autocovariance(simulate, d, ar, ma, burn_in):
    model = f"arfima d={d} {listed(ar=ar, ma=ma)} sigma=2 burn_in={burn_in}"
    x = simulate(model, "--steps 16 --horizon 7 --paths 30000")
    short = response_autocovariance(lag_polynomial(ar, -1), lag_polynomial(ma, 1))
    lags = np.arange(-300, 301)
    assert_stationary(
        x, [4 * short[abs(lags)] @ fractional_autocovariance(d, k + lags) for k in range(16)]
    )


def test_arfimas_burn_in_grows_with_its_autoregression(simulate):
    """With d = 0 it is an AR(1), whose variance after 1,000 steps from 0 is still 37% low."""
    x = simulate("arfima d=0 ar=0.9995 --steps 1 --paths 1500")
    assert_stationary(x, [1 / (1 - 0.9995**2)])


def test_arfima_takes_an_order_for_each_path(simulate):
    orders = [-0.4999, -0.2, 0, 0.1, 0.4999]
    np.save("d.npy", orders)
    model = "arfima ar=0.5 --steps 3000 --paths 15"
    x = simulate(model, "d=@d.npy --paths-per-draw 3")
    for draw, d in enumerate(orders):
        own = slice(3 * draw, 3 * draw + 3)
        alone = simulate(model, f"d={d}")[own]
        np.testing.assert_allclose(x[own], alone, atol=2e-4 * np.abs(alone).max())


@pytest.mark.parametrize(
    ("model", "saying"),
    [
        ("ar ar=1", "not stationary"),
        ("ar ar=0.5,0.6", "not stationary"),
        ("ar ar=-0.1,0.2,-0.9,0.3", "not stationary"),
        ("ar ar=0.5..1.5", "ends of the ranges"),
        ("ar ar=0.9999999 --dtype f32", "digits of f32"),
        ("sarima seasonal_ar=-1.1", "seasonal_ar"),
        ("sarima seasonal_ma=0.1,0.1 period=52", "104 steps; the most is 96"),
        ("arima d=3 sigma=1e12 ma=1e6 --steps 9000000 --dtype f32", "too large for f32"),
        ("arfima ar=0.99 burn_in=999", "burn_in is 999, too short"),
        ("arfima ar=0.99999", "does not forget its start"),
        ("arfima ma=0.5,0.5 burn_in=1", "burn_in is 1, too short"),
    ],
)
def test_what_has_no_stationary_law_within_reach_is_refused(model, saying):
    refused("simulate --seed 1", model, saying=saying)
