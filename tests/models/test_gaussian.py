"""The noise and gaussian families."""

import numpy as np
import pytest
from command import refused
from covariances import (
    assert_gaussian,
    assert_stationary,
    fbm_covariance,
    fgn_autocovariance,
)
from laws import assert_covariance
from scipy import linalg, special

GRID = "--horizon 2 --steps 4 --paths 50000"
TIMES = np.array([0.5, 1, 1.5, 2])
PAIR = 9 * np.array([[1, -0.6], [-0.6, 1]])


def test_gn_scales_with_the_step_and_wn_does_not(simulate):
    assert_gaussian(simulate("gn sigma=3", GRID), 4.5 * np.eye(4))
    assert_gaussian(simulate("wn mu=-2 sigma=3", GRID), 9 * np.eye(4), -2)


def test_bm_has_the_covariance_of_the_earlier_time(simulate):
    x = simulate("bm sigma=3", GRID)
    assert not x[:, 0].any()
    assert_gaussian(x[:, 1:], 9 * np.minimum.outer(TIMES, TIMES))


@pytest.mark.parametrize(
    ("noise", "process", "hurst"),
    [
        ("cgn", "cbm", 0.5),
        ("cfgn hurst=0.2", "cfbm hurst=0.2", 0.2),
        ("cfgn hurst=0.85", "cfbm hurst=0.85", 0.85),
    ],
)
def test_a_pair_is_correlated_at_every_lag(simulate, noise, process, hurst):
    steps = simulate(noise, "rho=-0.6 sigma=3", GRID)
    own = 0.5 ** (2 * hurst) * linalg.toeplitz(fgn_autocovariance(hurst, 4))
    assert_gaussian(steps, np.kron(PAIR, own))
    sums = simulate(process, "rho=-0.6 sigma=3", GRID)
    assert_gaussian(sums[..., 1:], np.kron(PAIR, fbm_covariance(hurst, TIMES)))
    np.testing.assert_allclose(np.diff(sums), steps, atol=1e-4)


def test_the_bridge_is_pinned_at_both_ends(simulate):
    x = simulate("bridge sigma=3 start=-1 end=0.25", GRID)
    assert np.all(x[:, [0, 4]] == [-1, 0.25])
    t = TIMES[:3]
    assert_gaussian(x[:, 1:4], 9 * (np.minimum.outer(t, t) - np.outer(t, t) / 2), 0.625 * t - 1)


@pytest.mark.parametrize("options", ["--steps 1", "--steps 17", "--steps 5 --antithetic"])
@pytest.mark.parametrize("given", [[2, -0.8, 0.1], [1, 0.5], 0.7 ** np.arange(60.0)])
def test_stationary_has_the_given_autocovariance(simulate, given, options):
    listed = "autocovariance=" + ",".join(map(str, given))
    x = simulate("stationary", listed, "sigma=2 --paths 40000", options)[::2]
    assert_stationary(x, 4 * np.pad(given, (0, 20)))


def test_stationary_refuses_what_is_no_autocovariance():
    refused("simulate stationary --seed 1 autocovariance=1,0.6", saying="cannot be embedded")
    refused("simulate stationary --seed 1 autocovariance=1,0,-2", saying="-2 at lag 2")
    refused("simulate stationary --seed 1 autocovariance=", saying="empty")


def multifractional_covariance(s, t, hurst_at_s, hurst_at_t):
    """For s <= t."""
    a, b = hurst_at_s - 0.5, hurst_at_t - 0.5
    integral = s ** (a + 1) * t**b / (a + 1) * special.hyp2f1(-b, 1, a + 2, s / t)
    return integral / (special.gamma(a + 1) * special.gamma(b + 1))


@pytest.mark.parametrize(
    ("given", "exponents"), [("0.1", [0.1, 0.1, 0.1]), ("0:0.1,1:0.9,2:0.2", [0.2, 0.9, 0.2])]
)
def test_mbm_has_the_covariance_of_each_times_exponent(simulate, given, exponents):
    times = [0.125, 1, 2]
    x = simulate(f"mbm hurst={given} sigma=2 --horizon 2 --steps 32 --at 0.125,1,2")
    for i in range(3):
        for j in range(i, 3):
            law = 4 * multifractional_covariance(times[i], times[j], exponents[i], exponents[j])
            assert_covariance(x[:, i], x[:, j], law, bias=0.002 * law)


@pytest.mark.parametrize("hurst", [0.02, 0.3, 0.5, 0.75, 1])
def test_mbm_weighs_each_earlier_step_by_the_kernels_mean(simulate, hurst):
    """What is left of X after its regression on W is the newest step's own noise."""
    steps, a = 3000, hurst - 0.5
    curve = f"hurst=0:0.4,{steps}:{hurst}"
    x, w = simulate(
        "mbm", curve, f"--horizon {steps} --steps {steps} --paths 200 --noise"
    ).swapaxes(0, 1)
    weights = np.diff(np.arange(steps + 1.0) ** (a + 1))[::-1] / special.gamma(a + 2)
    own = abs(a) / np.sqrt(2 * hurst) / special.gamma(a + 2)
    rest = np.sqrt(np.mean((x[:, -1] - np.diff(w) @ weights) ** 2))
    assert rest == pytest.approx(own, abs=0.2 * own + 3e-4 * np.linalg.norm(weights))
