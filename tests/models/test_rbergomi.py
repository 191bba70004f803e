import numpy as np
import pytest
from laws import assert_covariance, assert_mean, implied_volatility
from scipy import special


def volterra_covariance(hurst, s, t):
    """Of sqrt(2H) int (t - u)^(H - 1/2) dW, for s <= t."""
    a = hurst - 0.5
    return 2 * hurst / (a + 1) * s ** (a + 1) * t**a * special.hyp2f1(-a, 1, a + 2, s / t)


@pytest.mark.parametrize("hurst", [0.07, 0.5, 0.8])
def test_log_variance_has_the_volterra_covariance(simulate, hurst):
    times = [1 / 32, 0.5, 1.96875, 2]
    model = f"rbergomi hurst={hurst} eta=1.5 --horizon 2 --steps 64 --component v"
    x = np.log(simulate(model, "--at", ",".join(map(str, times))))
    for i, s in enumerate(times):
        for j, t in enumerate(times[i:], i):
            expected = 2.25 * volterra_covariance(hurst, s, t)
            assert_covariance(x[:, i], x[:, j], expected, bias=0.01 * expected * (i != j))


@pytest.mark.parametrize("horizon", [0.25, 2])
def test_mean_variance_is_the_forward_curve_at_any_horizon(simulate, horizon):
    model = f"rbergomi eta=1.2 xi0=0:0.04,{horizon}:0.09 mu=0.05 s0=10 --horizon {horizon}"
    paths = simulate(model, "--steps 64 --every 16")
    assert_mean(paths[:, 1], np.linspace(0.04, 0.09, 5))
    assert_mean(paths[:, 0], 10 * np.exp(0.05 * np.linspace(0, horizon, 5)))


def test_the_published_smile_is_met(simulate):
    """McCrickerd and Pakkanen (2018), Table 2, whose own error is 0.25 points."""
    model = f"rbergomi xi0={0.235**2} eta=1.9 hurst=0.07 rho=-0.9 --horizon 0.25 --steps 312"
    s = simulate(model, "--at 0.25 --component s")[:, 0]
    for log_strike, published in [(-0.1787, 0.2961), (0, 0.2061), (0.1041, 0.1576)]:
        strike = np.exp(log_strike)
        payoff = np.maximum(np.sign(log_strike + 1e-9) * (s - strike), 0)
        call = payoff.mean() + max(1 - strike, 0)
        assert implied_volatility(call, 1, strike, 0.25) == pytest.approx(published, abs=0.0025)


def test_the_driving_noise_rebuilds_the_price(simulate):
    s, v, w1, w2 = simulate("rbergomi rho=-0.6 --steps 50 --paths 20 --noise").swapaxes(0, 1)
    shocks = np.diff(-0.6 * w1 + 0.8 * w2)
    rebuilt = np.cumsum(np.sqrt(v[:, :-1]) * shocks - v[:, :-1] / 100, axis=1)
    np.testing.assert_allclose(np.log(s[:, 1:]), rebuilt, atol=1e-5)


def test_the_third_normal_rebuilds_the_variance(simulate):
    """The hybrid scheme: the newest step exactly, and the kernel's mean over each earlier one."""
    hurst, eta, steps = 0.1, 1.9, 50
    v, w1, rest = simulate("rbergomi --steps 50 --paths 20 --component v,w1,rest").swapaxes(0, 1)
    weights = np.diff(np.arange(steps + 1.0) ** (hurst + 0.5)) / (hurst + 0.5)
    noise = np.array([np.convolve(each, weights)[:steps] for each in np.diff(w1)])
    noise += np.sqrt(1 / (2 * hurst) - weights[0] ** 2) * np.diff(rest)
    times = np.arange(1, steps + 1) / steps
    exponent = eta * np.sqrt(2 * hurst) * steps ** (0.5 - hurst) * noise
    expected = np.log(0.04) + exponent - eta**2 * times ** (2 * hurst) / 2
    np.testing.assert_allclose(np.log(v[:, 1:]), expected, atol=3e-3)
