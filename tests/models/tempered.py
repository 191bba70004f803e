"""ln E exp(iuX) over a unit of time, for the jumps of one sign with no drift added."""

import numpy as np
from scipy import special


def tempered_exponent(u, c, rate, alpha):
    """For the density c x^(-1 - alpha) exp(-rate x)."""
    log_ratio = special.log1p(-1j * u / rate)
    if alpha == 0:
        return -c * log_ratio
    if alpha == 1:
        return c * ((rate - 1j * u) * log_ratio + 1j * u * (1 - np.log(rate)))
    return c * special.gamma(-alpha) * rate**alpha * special.expm1(alpha * log_ratio)


def rapid_exponent(u, c, rate, alpha):
    """For the density c x^(-1 - alpha) exp(-(rate x)^2 / 2), with alpha not 0 or 1."""
    v = u / rate
    even = special.gamma(-alpha / 2) * (special.hyp1f1(-alpha / 2, 0.5, -v * v / 2) - 1)
    odd = special.gamma((1 - alpha) / 2) * special.hyp1f1((1 - alpha) / 2, 1.5, -v * v / 2)
    return c * rate**alpha * 2 ** (-alpha / 2 - 1) * (even + 1j * np.sqrt(2) * v * odd)


def two_sided(exponent, u, c_plus, c_minus, lambda_plus, lambda_minus, alpha):
    return exponent(u, c_plus, lambda_plus, alpha) + exponent(-u, c_minus, lambda_minus, alpha)
