import numpy as np
import pytest
from command import refused
from laws import assert_call_price, assert_characteristic, assert_covariance, assert_mean
from scipy import integrate, signal, special
from test_heston import heston_cf
from test_rbergomi import volterra_covariance


def hybrid_weights(hurst, steps):
    """On steps of length 1: the kernel's mean over each, and the deviation of the newest's rest."""
    means = np.diff(np.arange(steps + 1) ** (hurst + 0.5)) / special.gamma(hurst + 1.5)
    return means, np.sqrt(max(1 / (2 * hurst * special.gamma(hurst + 0.5) ** 2) - means[0] ** 2, 0))


def without_rest(simulate, hurst, steps, paths):
    model = f"rl_fbm hurst={hurst} --steps {steps} --horizon {steps} --paths {paths} --noise"
    x, w, rest = simulate(model).swapaxes(0, 1)
    means, deviation = hybrid_weights(hurst, steps)
    return x[:, 1:] - np.sign(0.5 - hurst) * deviation * np.diff(rest), np.diff(w), means


@pytest.mark.parametrize("hurst", [0.01, 0.1, 0.3, 0.5, 0.7, 1])
def test_the_kernel_has_its_stated_accuracy_at_every_lag(simulate, hurst):
    """153 steps is the most that ten factors serve."""
    x, shocks, means = without_rest(simulate, hurst, 153, 600)
    found = np.linalg.lstsq(shocks[:, ::-1], x[:, -1])[0]
    np.testing.assert_allclose(found, means, rtol=3e-4)


@pytest.mark.parametrize("hurst", [0.05, 0.8])
def test_a_long_path_is_the_convolution_of_its_noise(simulate, hurst):
    x, shocks, means = without_rest(simulate, hurst, 50000, 4)
    error = x - signal.fftconvolve(shocks, means[None])[:, :50000]
    assert np.all(np.abs(error) < 5 * 3e-4 * np.sqrt(np.cumsum(means**2)))


@pytest.mark.parametrize("hurst", [0.1, 0.7])
def test_rl_fbm_has_its_covariance(simulate, hurst):
    times = [1 / 16, 0.5, 2]
    x = simulate(f"rl_fbm hurst={hurst} sigma=3 --horizon 2 --steps 32 --at 0.0625,0.5,2")
    scale = 9 / (2 * hurst * special.gamma(hurst + 0.5) ** 2)
    for i, s in enumerate(times):
        for j, t in enumerate(times[i:], i):
            assert_covariance(x[:, i], x[:, j], scale * volterra_covariance(hurst, s, t))


def rl_fou_variance(hurst, kappa, t):
    def response(u):
        kernel = u ** (hurst - 0.5) / special.gamma(hurst + 0.5)
        return kernel * special.hyp1f1(1, hurst + 0.5, -kappa * u)

    return integrate.quad(lambda u: response(u) ** 2, 0, t)[0]


@pytest.mark.parametrize("hurst", [0.1, 0.7])
def test_rl_fou_has_its_gaussian_law(simulate, hurst):
    x = simulate(f"rl_fou hurst={hurst} kappa=2 theta=1 nu=0.5 x0=-1 --steps 128 --at 1")[:, 0]
    mean, variance = 1 - 2 * np.exp(-2), 0.25 * rl_fou_variance(hurst, 2, 1)
    assert_mean(x, mean)
    assert_covariance(x, x, variance)
    assert_characteristic(x, lambda u: np.exp(1j * u * mean - u * u * variance / 2))


def rough_heston_cf(u, t, hurst, kappa, theta, xi, rho, v0, steps=500):
    """Of ln(S / s0), from the fractional Riccati equation by an implicit trapezoid rule."""
    order = hurst + 0.5
    scale = (t / steps) ** order / special.gamma(order + 2)
    k = np.arange(steps + 1.0)
    inner = scale * np.diff(k ** (order + 1), 2)
    first = scale * (k[:-1] ** (order + 1) - (k[:-1] - order) * k[1:] ** order)
    free, linear, square = -(u * u + 1j * u) / 2, 1j * u * rho * xi - kappa, xi * xi / 2
    h = np.zeros(steps + 1, complex)
    slope = np.full(steps + 1, free)
    for n in range(1, steps + 1):
        known = (first[n - 1] + scale) * free + inner[: n - 1] @ slope[n - 1 : 0 : -1]
        b = 1 - scale * linear
        h[n] = 2 * known / (b + np.sqrt(b * b - 4 * scale * square * known))
        slope[n] = free + linear * h[n] + square * h[n] ** 2
    return np.exp(np.trapezoid(v0 * slope + kappa * theta * h, dx=t / steps))


def test_rough_heston_has_its_characteristic_function(simulate):
    model = "rough_heston hurst=0.15 kappa=1 theta=0.06 xi=0.5 rho=-0.6 v0=0.03 mu=0.1"
    s = simulate(model, "--steps 128 --at 1 --component s")[:, 0]
    assert_characteristic(
        np.log(s) - 0.1, lambda u: rough_heston_cf(u, 1, 0.15, 1, 0.06, 0.5, -0.6, 0.03)
    )


def test_rough_heston_at_one_half_is_heston(simulate):
    model = "rough_heston hurst=0.5 kappa=1 theta=0.06 xi=0.6 rho=0.5 v0=0.05"
    s = simulate(model, "--steps 64 --at 1 --component s")[:, 0]
    assert_characteristic(np.log(s), lambda u: heston_cf(u, 1, 1, 0.06, 0.6, 0.5, 0.05))


def test_rough_hestons_variance_has_its_mean_and_variance(simulate):
    def mittag_leffler(x, second):
        return sum(x**k / special.gamma(0.6 * k + second) for k in range(60))

    def mean(t):
        return 0.04 + 0.05 * mittag_leffler(-(t**0.6), 1)

    def squared_response(u):
        return (0.2 * u**-0.4 * mittag_leffler(-(u**0.6), 0.6)) ** 2 * mean(1 - u)

    model = "rough_heston hurst=0.1 kappa=1 theta=0.04 xi=0.2 v0=0.09"
    v = simulate(model, "--steps 128 --at 0.25,1 --component v --paths 100000")
    assert v.min() >= 0
    assert_mean(v, mean(np.array([0.25, 1])))
    assert_covariance(v[:, 1], v[:, 1], integrate.quad(squared_response, 0, 1)[0])


def test_rough_heston_meets_the_published_prices(simulate):
    model = "rough_heston v0=0.04 theta=0.04 kappa=0.3 xi=0.4 rho=-0.7 hurst=0.1 s0=100 mu=0.03"
    s = simulate(model, "--steps 128 --at 1 --component s")[:, 0]
    for strike, price in [(75, 28.394103), (100, 8.336634), (130, 0.202295)]:
        assert_call_price(s, strike, 0.03, 1, price)


def test_rough_hestons_price_keeps_its_mean_on_long_steps(simulate):
    assert_mean(simulate("rough_heston xi=1 mu=0.1 --steps 2")[:, 0], np.exp([0, 0.05, 0.1]))
    refused("simulate rough_heston rho=1 xi=3 kappa=0 --steps 1", saying="take more steps")


def test_rough_hestons_variance_is_often_zero_and_keeps_its_mean(simulate):
    v = simulate("rough_heston --component v --every 256 --paths 10000")[:, 1:]
    assert 0.6 < np.mean(v == 0) < 0.75
    assert_mean(v, 0.04)
