import itertools

import numpy as np
import pytest
from command import refused
from laws import assert_characteristic, assert_covariance, assert_distribution
from scipy import integrate, stats


def kernel_integrals(alpha, hurst, weights):
    """Of |f|^alpha and of sign(f) |f|^alpha, for the kernel f of the sum of weight X(time)."""
    d = hurst - 1 / alpha
    weights = {0: -sum(weights.values()), **weights}

    def integrand(log_lag, end):
        lag = np.exp(log_lag)
        later = {t - end: w for t, w in weights.items() if t >= end}
        f = lag**d * sum(
            w * (np.expm1(d * np.log1p(gap / lag)) + (end > 0)) for gap, w in later.items()
        )
        return lag * abs(f) ** alpha * np.array([1, np.sign(f)])

    return sum(
        integrate.quad_vec(
            integrand, -200, min(300, np.log(end - start)), epsrel=1e-6, args=(end,)
        )[0]
        for start, end in itertools.pairwise([-np.inf, *sorted(weights)])
    )


def assert_stable(x, times, alpha, skew, hurst, weights):
    """The stated 0.2% in the scale moves a characteristic function by under 0.002."""
    size, signed = kernel_integrals(alpha, hurst, weights)
    exponent = size - 1j * skew * signed * np.tan(np.pi * alpha / 2)
    combined = sum(w * x[:, times.index(t)] for t, w in weights.items())
    assert_characteristic(combined, lambda u: np.exp(-exponent * u**alpha), bias=0.002)


@pytest.mark.parametrize(
    ("alpha", "skew", "hurst"), [(1.6, 0.7, 0.85), (1.5, -1, 0.3), (1, 0, 0.6), (1.8, 0, 0.97)]
)
def test_lfsm_has_its_joint_law(simulate, alpha, skew, hurst):
    """The increment and the sum would both be wrong for independent steps, or without the past."""
    times = [1, 2]
    model = f"lfsm alpha={alpha} skew={skew} hurst={hurst} scale=3 --paths 60000"
    x = simulate(model, "--horizon 2 --steps 32 --at 1,2") / 3
    for weights in [{1: 1}, {2: 1}, {1: -1, 2: 1}, {1: -2, 2: 1}]:
        assert_stable(x, times, alpha, skew, hurst, weights)


@pytest.mark.parametrize("hurst", [0.1, 0.75])
def test_lfsm_of_index_two_is_fractional_brownian_motion(simulate, hurst):
    times = np.array([1 / 16, 0.5, 15 / 16, 1])
    x = simulate(f"lfsm alpha=2 hurst={hurst} --steps 16 --at", ",".join(map(str, times)))
    variance = 2 * kernel_integrals(2, hurst, {1: 1})[0]
    for i, j in itertools.combinations_with_replacement(range(4), 2):
        s, t = times[i], times[j]
        expected = variance * (s ** (2 * hurst) + t ** (2 * hurst) - (t - s) ** (2 * hurst)) / 2
        assert_covariance(x[:, i], x[:, j], expected, bias=(0.02 if i == 0 else 0.005) * expected)


@pytest.mark.parametrize("skew", [-0.5, 1])
def test_lfsm_without_memory_is_stable_on_one_step(simulate, skew):
    x = simulate(f"lfsm alpha=1.25 skew={skew} hurst=0.8 --horizon 3 --steps 1")[:, 1]
    assert_distribution(x, stats.levy_stable(1.25, skew, scale=3**0.8).cdf)


def test_a_skew_is_refused_at_an_index_of_one():
    refused("simulate lfsm alpha=1 skew=0.5 --seed 1", saying="skew is 0.5")
