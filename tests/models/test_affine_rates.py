"""Rates whose transforms solve Riccati equations."""

import numpy as np
import pytest
from command import refused
from laws import assert_characteristic, assert_covariance, assert_distribution, assert_mean
from scipy import integrate, linalg, stats


def solved(slope, start, t):
    return integrate.solve_ivp(lambda _, y: slope(*y), (0, t), start, rtol=1e-9, atol=1e-12).y[
        :, -1
    ]


def cir_bond(kappa, theta, sigma, x0, t):
    h = np.sqrt(kappa**2 + 2 * sigma**2)
    below = 2 * h + (kappa + h) * np.expm1(h * t)
    level = (2 * h * np.exp((kappa + h) * t / 2) / below) ** (2 * kappa * theta / sigma**2)
    return level * np.exp(-2 * np.expm1(h * t) / below * x0)


FACTORS = [(1.5, 0.1, 0.4, 0.02), (0.2, 0.05, 0.5, 0.2)]
CIR_2F = "cir_2f shift=0:0.01,1:-0.02,3:0.02 --horizon 3 --at 3 " + " ".join(
    f"kappa{i}={kappa} theta{i}={theta} sigma{i}={sigma} x0{i}={x0}"
    for i, (kappa, theta, sigma, x0) in enumerate(FACTORS, 1)
)


def test_cir_2f_has_exact_factors_and_mean_integral_on_one_step(simulate):
    r, integral, *factors = simulate(CIR_2F, "--steps 1")[:, :, 0].T
    mean = -0.005
    for x, (kappa, theta, sigma, x0) in zip(factors, FACTORS, strict=True):
        span = -np.expm1(-3 * kappa) / kappa
        unit = sigma**2 * span / 4
        law = stats.ncx2(4 * kappa * theta / sigma**2, x0 * np.exp(-3 * kappa) / unit, scale=unit)
        assert_distribution(np.maximum(x, 1e-30), law.cdf)
        mean += 3 * theta + (x0 - theta) * span
    assert_covariance(*factors, 0)
    assert_mean(integral, mean)
    np.testing.assert_allclose(r, sum(factors) + 0.02, rtol=1e-6)


def test_cir_2f_has_the_product_of_two_bond_prices(simulate):
    integral = simulate(CIR_2F, "--steps 16 --component integral --paths 100000")[:, 0]
    assert_mean(np.exp(-integral), np.exp(0.005) * np.prod([cir_bond(*f, 3) for f in FACTORS]))


DUFFIE_KAN = (
    "duffie_kan a1=-1 b1=0.5 c1=0.1 a2=0.3 b2=-0.8 c2=0.15 sigma1=0.2 sigma2=0.15 rho=0.5 "
    "alpha=0.6 beta=1.2 gamma=0.05 r0=0.1 x0=0.4 --horizon 2 --at 2"
)


def duffie_kan_transform(on_r, on_integral, on_x):
    """E exp of that combination of the components."""

    def slope(r, x, _):
        variance = ((0.2 * r) ** 2 + (0.15 * x) ** 2 + 0.03 * r * x) / 2
        return [
            on_integral - r + 0.3 * x + 0.6 * variance,
            0.5 * r - 0.8 * x + 1.2 * variance,
            0.1 * r + 0.15 * x + 0.05 * variance,
        ]

    return np.exp(solved(slope, np.array([on_r, on_x, 0j]), 2) @ [0.1, 0.4, 1])


def test_duffie_kan_has_its_affine_transform(simulate):
    r, integral, x = simulate(DUFFIE_KAN, "--steps 128")[:, :, 0].T
    assert_characteristic(r, lambda u: duffie_kan_transform(1j * u, 0, 0))
    assert_characteristic(r - x, lambda u: duffie_kan_transform(1j * u, 0, -1j * u))
    assert_mean(np.exp(-integral), duffie_kan_transform(0, -1, 0).real)


@pytest.mark.parametrize("drift", [(-1, 0.5, 0.3, -0.8), (0, 3, -3, 0), (-60, 30, 0, -0.1)])
def test_duffie_kans_drift_is_exact_on_one_step(simulate, drift):
    a1, b1, a2, b2 = drift
    model = f"duffie_kan a1={a1} b1={b1} c1=0.1 a2={a2} b2={b2} c2=0.2 sigma1=0 sigma2=0"
    found = simulate(model, "r0=0.1 x0=0.4 --horizon 2 --steps 1 --paths 1")[0, :, 1]
    generator = np.array([[a1, 0, b1, 0.1], [1, 0, 0, 0], [a2, 0, b2, 0.2], [0, 0, 0, 0]])
    np.testing.assert_allclose(found, linalg.expm(2 * generator)[:3] @ [0.1, 0, 0.4, 1], atol=3e-6)


ADG = "adg kappa=0.5,2 theta=0.1,-0.2 sigma=0.3 x0=0.4,0 b=0.2,-0.1 c=1,0.5 phi=0:0,2:0.02"
ADG_FACTORS = [(0.5, 0.1, 0.3, 0.4, 0.2, 1), (2, -0.2, 0.3, 0, -0.1, 0.5)]


def quadratic_transform(on_r, on_integral, kappa, theta, sigma, x0, b, c):
    """One factor's share of E exp(on_r r + on_integral integral) at time 2."""

    def slope(square, linear, _):
        return [
            on_integral * c - 2 * kappa * square + 2 * (sigma * square) ** 2,
            on_integral * b + 2 * kappa * theta * square + (2 * sigma**2 * square - kappa) * linear,
            kappa * theta * linear + sigma**2 * (square + linear**2 / 2),
        ]

    return np.exp(solved(slope, np.array([on_r * c, on_r * b, 0j]), 2) @ [x0**2, x0, 1])


def test_adgs_rate_is_exact_on_one_step(simulate):
    paths = simulate(ADG, "--horizon 2 --steps 1")
    assert paths.shape[1] == 4
    assert_characteristic(
        paths[:, 0, 1] - 0.02,
        lambda u: np.prod([quadratic_transform(1j * u, 0, *f) for f in ADG_FACTORS]),
    )


def test_adg_has_its_quadratic_bond_price(simulate):
    integral = simulate(ADG, "--horizon 2 --steps 32 --at 2 --component integral")[:, 0]
    expected = np.prod([quadratic_transform(0, -1, *f) for f in ADG_FACTORS]).real
    assert_mean(np.exp(-integral), np.exp(-0.02) * expected)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("adg kappa=1,2 c=1,2,3", "kappa has 2 numbers"),
        ("adg kappa=1,2,3,4,5", "the most is 4"),
        ("duffie_kan gamma=-1", "cannot be negative"),
        ("duffie_kan a1=-1000 --steps 2", "take more steps"),
    ],
)
def test_inconsistent_parameters_are_refused(words, saying):
    refused("simulate", words, saying=saying)
