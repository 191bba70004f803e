import numpy as np
import pytest
from laws import assert_call_price, assert_characteristic, assert_covariance, assert_mean

ANDERSEN = "heston v0=0.04 theta=0.04 kappa=0.5 xi=1 rho=-0.9 s0=100"


def heston_cf(u, t, kappa, theta, xi, rho, v0):
    """Of ln(S / s0) with no drift, in the form that stays on one branch of the logarithm."""
    b = kappa - 1j * rho * xi * u
    d = np.sqrt(b * b + xi * xi * (u * u + 1j * u))
    g = (b - d) / (b + d)
    decay = np.exp(-d * t)
    constant = kappa * theta * ((b - d) * t - 2 * np.log((1 - g * decay) / (1 - g)))
    return np.exp((constant + v0 * (b - d) * (1 - decay) / (1 - g * decay)) / xi**2)


@pytest.mark.parametrize("rho", [-0.8, 0.5])
def test_heston_has_its_characteristic_function(simulate, rho):
    s = simulate(f"heston kappa=2 theta=0.09 xi=0.8 rho={rho} v0=0.03 mu=0.1 --steps 64 --at 1")
    assert_characteristic(
        np.log(s[:, 0, 0]) - 0.1, lambda u: heston_cf(u, 1, 2, 0.09, 0.8, rho, 0.03)
    )


def test_heston_meets_andersens_case_one(simulate):
    s = simulate(ANDERSEN, "--horizon 10 --steps 160 --at 10 --component s")[:, 0]
    for strike, price in [(70, 35.8497697), (100, 13.08467014), (140, 0.29577444)]:
        assert_call_price(s, strike, 0, 10, price)


def test_heston_meets_broadie_and_kaya(simulate):
    model = "heston v0=0.010201 theta=0.019 kappa=6.21 xi=0.61 rho=-0.7 s0=100 mu=0.0319"
    s = simulate(model, "--steps 32 --at 1 --component s")[:, 0]
    assert_call_price(s, 100, 0.0319, 1, 6.80611331)


@pytest.mark.parametrize("steps", [5, 40])
def test_variance_neither_sticks_nor_turns_nan(simulate, steps):
    paths = simulate(ANDERSEN, f"--horizon 10 --steps {steps} --at 2,4,6,8,10")
    decay = np.exp(-0.5 * np.array([2, 4, 6, 8, 10]))
    assert np.all(paths[:, 0] > 0)
    assert_mean(paths[:, 0], 100)
    assert_mean(paths[:, 1], 0.04)
    assert_covariance(paths[:, 1], paths[:, 1], 0.04 * (1 - decay**2))


def test_no_volatility_of_variance_is_lognormal_on_one_long_step(simulate):
    s = simulate("heston kappa=5 theta=0.09 v0=0.25 xi=0 rho=-0.9 --horizon 2 --steps 1")[:, 0, 1]
    variance = 0.09 * 2 + 0.16 * (1 - np.exp(-10)) / 5
    assert_characteristic(np.log(s), lambda u: np.exp(-(1j * u + u * u) * variance / 2))
