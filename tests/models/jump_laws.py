"""The laws of jumps and waits, from their definitions."""

import numpy as np
from scipy import special, stats

PRICE_JUMP_LAWS = ["normal", "laplace", "exponential", "uniform", "two_point"]


def jump_cf(law, mean, sd):
    """It takes complex frequencies too, so that cf(-i) is E e^Y."""
    if law == "lognormal":
        z = np.linspace(-8, 8, 4001)
        weights = stats.norm.pdf(z) * (z[1] - z[0])
        return lambda u: weights @ np.exp(1j * u * np.exp(mean + sd * z))
    side = -1 if mean < 0 else 1
    unit = {
        "normal": lambda v: np.exp(-v * v / 2),
        "laplace": lambda v: 1 / (1 + v * v / 2),
        "exponential": lambda v: np.exp(-1j * side * v) / (1 - 1j * side * v),
        "uniform": lambda v: np.sinc(np.sqrt(3) * v / np.pi),
        "two_point": np.cos,
    }[law]
    return lambda u: np.exp(1j * u * mean) * unit(u * sd)


def compensated_cf(cf, rate_time):
    """Of a compound Poisson sum less the drift that gives its exponential the mean 1."""
    return lambda u: np.exp(rate_time * (cf(u) - 1 - 1j * u * (cf(-1j) - 1)))


def wait_distribution(law, mean, shape):
    distribution = {
        "gamma": lambda scale: stats.gamma(shape, scale=scale),
        "exponential": lambda scale: stats.expon(scale=scale),
        "weibull": lambda scale: stats.weibull_min(shape, scale=scale),
        "lognormal": lambda scale: stats.lognorm(shape, scale=scale),
        "pareto": lambda scale: stats.lomax(shape, scale=scale),
        "uniform": lambda scale: stats.uniform(scale=scale),
    }[law]
    return distribution(mean / distribution(1).mean())


def gamma_renewal_cdf(mean, shape, t):
    """N(t) <= n if n + 1 waits add up to more than t."""
    return lambda n: special.gammaincc((n + 1) * shape, t * shape / mean)
