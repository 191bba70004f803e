"""Checks of a sample against a law. Seeds are fixed, and a right model is within the limits for all
but about one seed in 10,000."""

import numpy as np
from scipy import optimize, special

ERRORS = 4


def assert_mean(samples, expected, bias=0.0):
    """Along the first axis, within four standard errors and the scheme's stated bias."""
    samples = np.asarray(samples)
    error = samples.std(axis=0) / np.sqrt(len(samples))
    found = samples.mean(axis=0)
    rounding = 2e-6 * np.abs(expected)
    assert np.all(np.abs(found - expected) <= ERRORS * error + bias + rounding), (
        f"found {found}, expected {expected}, standard error {error}"
    )


def assert_covariance(a, b, expected, bias=0.0):
    assert_mean((a - a.mean(axis=0)) * (b - b.mean(axis=0)), expected, bias)


def assert_distribution(samples, cdf, bias=0.0):
    """The Kolmogorov-Smirnov distance, on 500 of the sample's quantiles. Atoms are allowed."""
    ordered = np.sort(samples)
    points = np.unique(ordered[np.linspace(0, len(ordered) - 1, 500).astype(int)])
    found = np.searchsorted(ordered, points, side="right") / len(ordered)
    distance = np.abs(found - cdf(points)).max()
    assert distance <= 2.23 / np.sqrt(len(ordered)) + bias, f"the distance is {distance}"


def assert_characteristic(samples, cf, bias=0.0):
    """E exp(iuX), at frequencies set by the sample's spread."""
    low, high = np.quantile(samples, [0.05, 0.95])
    for u in np.array([0.5, 1, 2, 4, 8]) / ((high - low) or samples.std()):
        assert_mean(np.cos(u * samples), np.real(cf(u)), bias)
        assert_mean(np.sin(u * samples), np.imag(cf(u)), bias)


def assert_call_price(prices, strike, rate, maturity, expected, bias=0.0):
    assert_mean(np.exp(-rate * maturity) * np.maximum(prices - strike, 0), expected, bias)


def black_call(forward, strike, deviation):
    upper = np.log(forward / strike) / deviation + deviation / 2
    return forward * special.ndtr(upper) - strike * special.ndtr(upper - deviation)


def implied_volatility(price, forward, strike, maturity):
    deviation = optimize.brentq(lambda d: black_call(forward, strike, d) - price, 1e-6, 10)
    return deviation / np.sqrt(maturity)
