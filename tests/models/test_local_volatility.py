"""The diffusions whose noise depends on their level, and regime_gbm."""

import numpy as np
import pytest
from command import refused
from laws import assert_characteristic, assert_covariance, assert_distribution, assert_mean
from scipy import integrate, linalg, special, stats


def cev_cdf(s, s0, gamma, clock):
    """Of a driftless process of unit scale at the time `clock` (Schroder, 1989)."""
    b = 1 - gamma
    start, end = (x ** (2 * b) / (b * b * clock) for x in (s0, s))
    return stats.ncx2.sf(start, 1 / b, end) if b > 0 else stats.ncx2.sf(end, 2 - 1 / b, start)


@pytest.mark.parametrize(
    ("gamma", "steps"), [(0, 1), (0.3, 1), (0.5, 8), (0.8, 1), (0.99, 1), (1.5, 1), (2, 4)]
)
def test_cev_has_its_distribution_with_the_atom_at_zero(simulate, gamma, steps):
    model = f"cev gamma={gamma} sigma=0.9 mu=0.2 s0=1.5 --horizon 2 --steps {steps} --at 2"
    forward = simulate(model)[:, 0] * np.exp(-0.4)
    clock = 0.81 * 2 * special.exprel(-0.8 * (1 - gamma))
    assert_distribution(forward, lambda s: cev_cdf(s, 1.5, gamma, clock))
    if gamma < 1:
        assert_mean(forward, 1.5)


@pytest.mark.parametrize("gamma", [0.9999999, 1, 1.0000001])
def test_cev_near_one_is_lognormal(simulate, gamma):
    s = simulate(f"cev gamma={gamma} sigma=0.6 mu=0.1 --steps 2 --at 1")[:, 0]
    assert_distribution(np.log(s), stats.norm(0.1 - 0.18, 0.6).cdf)


def test_ckls_at_one_half_converges_to_cir(simulate):
    x = simulate("ckls a=0.1 b=-2 sigma=0.4 gamma=0.5 x0=0.1 --steps 32 --at 1")[:, 0]
    unit = 0.16 * (1 - np.exp(-2)) / 8
    assert_distribution(x, stats.ncx2(2.5, 0.1 * np.exp(-2) / unit, scale=unit).cdf)


@pytest.mark.parametrize("gamma", [0.75, 1.5])
def test_ckls_reaches_its_stationary_law(simulate, gamma):
    model = f"ckls a=1 b=-2 sigma=1 gamma={gamma} x0=0.5 --horizon 3 --steps 60 --at 3"
    x = simulate(model, "--paths 50000")[:, 0]
    grid = np.geomspace(1e-3, 1e3, 20000)
    variance = grid ** (2 * gamma)
    exponent = integrate.cumulative_trapezoid(2 * (1 - 2 * grid) / variance, grid, initial=0)
    density = np.exp(exponent - exponent.max()) / variance
    cdf = integrate.cumulative_trapezoid(density, grid, initial=0)
    assert_distribution(x, lambda points: np.interp(points, grid, cdf / cdf[-1]))


def test_ckls_has_its_mean_on_one_coarse_step(simulate):
    x = simulate("ckls a=0.3 b=-2 sigma=1 gamma=0.6 x0=1 --steps 1")[:, 1]
    assert_mean(x, 0.15 + 0.85 * np.exp(-2))


def jacobi_moments(kappa, theta, sigma, x0, t):
    """E X^n for n from 0 to 4, whose equations close."""
    n = np.arange(5)
    noise = sigma**2 * n * (n - 1) / 2
    generator = np.diag(-kappa * n - noise) + np.diag((kappa * theta * n + noise)[1:], -1)
    return linalg.expm(generator * t) @ x0**n


@pytest.mark.parametrize(("steps", "known"), [(1, 3), (16, 5)])
@pytest.mark.parametrize("sigma", [0.3, 2])
def test_jacobi_has_its_moments(simulate, sigma, steps, known):
    x = simulate(f"jacobi kappa=1 theta=0.3 sigma={sigma} x0=0.9 --steps {steps} --at 1")
    assert 0 <= x.min() <= x.max() <= 1
    expected = jacobi_moments(1, 0.3, sigma, 0.9, 1)
    assert_mean(x ** np.arange(known), expected[:known])
    assert_covariance(x, x, expected[2] - expected[1] ** 2)


def test_jacobi_reaches_its_beta_law(simulate):
    x = simulate("jacobi kappa=2 theta=0.3 sigma=1.5 x0=1 --horizon 6 --steps 12 --at 6")[:, 0]
    assert_distribution(x, stats.beta(1.2 / 2.25, 2.8 / 2.25).cdf)


def test_three_halves_is_the_inverse_of_a_chi_square(simulate):
    x = simulate("three_halves kappa=4 theta=0.25 sigma=1.5 x0=0.5 --steps 1")[:, 1]
    unit = 2.25 * (1 - np.exp(-1)) / 4
    assert_distribution(1 / x, stats.ncx2(4 * 6.25 / 2.25, 2 * np.exp(-1) / unit, scale=unit).cdf)


def test_three_halves_reaches_the_stationary_law_of_its_equation(simulate):
    x = simulate("three_halves kappa=4 theta=0.25 sigma=1.5 --horizon 20 --steps 4")[:, -1]
    assert_distribution(x, stats.invgamma(2 + 8 / 2.25, scale=2 / 2.25).cdf)


@pytest.mark.parametrize("steps", [1, 5])
@pytest.mark.parametrize(
    ("text", "q"),
    [
        ("-3,1,2,0.5,-0.5,0,4,1,-5", [[-3, 1, 2], [0.5, -0.5, 0], [4, 1, -5]]),
        ("0,0,0,1,0,0,0,2,0", [[0, 0, 0], [1, -1, 0], [0, 2, -2]]),
        ("0.7", 0.7 - 2.1 * np.eye(3)),
    ],
)
def test_regime_gbm_has_its_joint_law(simulate, text, q, steps):
    model = f"regime_gbm sigma=0.1,0.4,0.9 q={text} state=2 mu=0.1 --steps {steps} --at 1"
    s, regime = simulate(model)[:, :, 0].T
    variances = np.diag([0.01, 0.16, 0.81])

    def joint(u):
        return linalg.expm(q - (u * u + 1j * u) / 2 * variances)[2]

    inside = regime[:, None] == np.arange(3)
    assert_mean(inside, joint(0).real)
    assert_mean(inside * np.cos(2 * (np.log(s[:, None]) - 0.1)), joint(2).real)
    assert_characteristic(np.log(s) - 0.1, lambda u: joint(u).sum())


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("sigma=0.1,0.2,0.3", "q has 4 numbers; 3 regimes need 1 or 9"),
        ("q=0,-1,2,0", "q is -1 from regime 0 to 1"),
        ("q=0.9,0.1,0.2,0.8", "it must be 0 or -0.1"),
        ("state=2", "the regimes are 0 to 1"),
        ("q=1e9", "take more steps"),
    ],
)
def test_regime_gbm_refuses_what_is_no_chain(words, saying):
    refused("simulate regime_gbm", words, saying=saying)
