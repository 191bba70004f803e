import numpy as np
import pytest
from laws import assert_characteristic, assert_covariance, assert_mean
from scipy import integrate, special
from tempered import tempered_exponent, two_sided

MODEL = "sv_cgmy lambda_plus=9 lambda_minus=3 kappa=2 theta=0.09 v0=0.03 rho=-1.5"


def standard_exponent(u, alpha):
    """Of the CGMY process of mean 0 and variance t."""
    c = 1 / (special.gamma(2 - alpha) * (9 ** (alpha - 2) + 3 ** (alpha - 2)))
    mean = c * special.gamma(1 - alpha) * (9 ** (alpha - 1) - 3 ** (alpha - 1))
    return two_sided(tempered_exponent, u, c, c, 9, 3, alpha) - 1j * u * mean


def sv_cgmy_cf(u, alpha, zeta):
    """E exp(psi int V + iu rho V) is exp(a + b v0), and these are the Riccati equations."""
    psi = standard_exponent(u, alpha)

    def slopes(_, state):
        b = state[1]
        return [2 * 0.09 * b, psi - 2 * b + zeta**2 * b * b / 2]

    a, b = integrate.solve_ivp(slopes, (0, 1), [0, -1.5j * u], rtol=1e-8, atol=1e-10).y[:, -1]
    return np.exp(a + 0.03 * b)


@pytest.mark.parametrize("alpha", [0.5, 1.4])
def test_sv_cgmy_has_its_characteristic_function(simulate, alpha):
    x = simulate(MODEL, f"alpha={alpha} zeta=0.8 --steps 16 --at 1 --component x --paths 40000")[
        :, 0
    ]
    assert_characteristic(x, lambda u: sv_cgmy_cf(u, alpha, 0.8))


@pytest.mark.parametrize("alpha", [0.5, 1.4])
def test_a_known_clock_is_exact_on_one_step(simulate, alpha):
    x = simulate(MODEL, f"alpha={alpha} zeta=0 --steps 1 --component x")[:, 1]
    assert_characteristic(x, lambda u: sv_cgmy_cf(u, alpha, 0))


def test_the_mean_and_variance_are_right_on_one_step(simulate):
    x, v = simulate(MODEL, "zeta=0.8 --steps 1").swapaxes(0, 1)
    assert_mean(x, -1.5 * (0.09 - 0.06 * np.exp([0, -2])))
    z = x[:, 1] + 1.5 * v[:, 1]
    assert_covariance(z, z, 0.09 - 0.03 * (1 - np.exp(-2)))
    assert_covariance(z, v[:, 1], 0)
