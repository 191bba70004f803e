import numpy as np
import pytest
from laws import (
    assert_call_price,
    assert_characteristic,
    assert_covariance,
    assert_distribution,
    assert_mean,
    black_call,
)
from scipy import stats
from test_heston import heston_cf
from test_local_volatility import cev_cdf


def test_double_heston_has_the_product_of_two_characteristic_functions(simulate):
    first = "kappa1=4 theta1=0.05 xi1=0.9 rho1=-0.9 v01=0.02"
    second = "kappa2=0.5 theta2=0.02 xi2=0.4 rho2=0.4 v02=0.06"
    s, v1, v2 = simulate("double_heston mu=0.1", first, second, "--steps 32 --at 1")[:, :, 0].T
    assert_characteristic(
        np.log(s) - 0.1,
        lambda u: (
            heston_cf(u, 1, 4, 0.05, 0.9, -0.9, 0.02) * heston_cf(u, 1, 0.5, 0.02, 0.4, 0.4, 0.06)
        ),
    )
    assert_mean(v1, 0.05 - 0.03 * np.exp(-4))
    assert_mean(v2, 0.02 + 0.04 * np.exp(-0.5))
    assert_covariance(v1, v2, 0)


def test_sabr_meets_the_published_price(simulate):
    model = "sabr f0=0.5 alpha0=0.5 nu=0.4 rho=0 beta=0.5 --horizon 2 --steps 8 --at 2"
    assert_call_price(simulate(model, "--paths 500000")[:, 0, 0], 0.5, 0, 2, 0.193836689)


@pytest.mark.parametrize(
    ("model", "strike", "price"),
    [
        ("f0=1000 alpha0=0.2 beta=1 nu=1 rho=-0.75 --horizon 1 --steps 4", 1250, 4.8787),
        ("f0=0.03 alpha0=0.01 beta=0 nu=0.3 rho=-0.9 --horizon 10 --steps 20", 0.06, 0.000461),
    ],
)
def test_sabr_prices_a_far_call_on_few_steps_with_a_strong_correlation(
    simulate, model, strike, price
):
    """The first price is Lewis's (2016), and the second is from finite differences."""
    last = model.split()[-1]
    f = simulate("sabr", model, "--every", last, "--component f --paths 1000000")
    assert_call_price(f[:, 1], strike, 0, 1, price, bias=0.02 * price)
    assert_mean(f[:, 1], f[0, 0])


def test_sabr_has_an_exact_volatility_and_mean_on_one_coarse_step(simulate):
    f, alpha = simulate("sabr f0=0.3 alpha0=0.4 nu=0.7 rho=-0.6 --steps 1")[:, :, 1].T
    assert_distribution(np.log(alpha / 0.4), stats.norm(-0.245, 0.7).cdf)
    assert_mean(f, 0.3)


@pytest.mark.parametrize(("rho", "steps"), [(0, 1), (-0.5, 1), (-0.5, 32)])
def test_sabr_with_a_constant_volatility_is_cev(simulate, rho, steps):
    model = f"sabr f0=0.5 alpha0=0.5 nu=0 rho={rho} beta=0.3 --steps {steps} --at 1"
    f = simulate(model, "--paths 50000")[:, 0, 0]
    assert_distribution(f, lambda x: cev_cdf(x, 0.5, 0.3, 0.25))


@pytest.mark.parametrize("steps", [2, 64])
def test_normal_sabr_has_its_variance_and_skew(simulate, steps):
    """With beta = 0, far from 0, the moments of F and alpha close."""
    model = f"sabr f0=10 alpha0=0.5 nu=0.5 rho=-0.6 beta=0 --steps {steps} --at 1 --paths 100000"
    f, alpha = simulate(model)[:, :, 0].T
    variance = np.expm1(0.25)
    assert_mean((f - 10) ** 2, variance)
    assert_covariance(f, alpha, -0.6 * 0.5 * variance)
    assert_mean((f - 10) ** 3, -0.6 * (np.exp(0.75) - 3 * np.exp(0.25) + 2))


@pytest.mark.parametrize("kappa", [0, 0.3, 8])
def test_bergomis_variance_is_exact_with_its_noise_on_coarse_steps(simulate, kappa):
    model = f"bergomi eta=1.2 kappa={kappa} xi0=0:0.04,2:0.1 --horizon 2 --steps 2 --noise"
    _, v, w, _ = simulate(model).swapaxes(0, 1)

    def decayed(rate, t):
        return -np.expm1(-rate * t) / rate if rate else t

    x = np.log(v[:, 1:] / [0.07, 0.1]).T
    variance = 1.44 * decayed(2 * kappa, 2)
    assert_distribution(x[1], stats.norm(-variance / 2, np.sqrt(variance)).cdf)
    assert_covariance(x[0], x[1], 1.44 * decayed(2 * kappa, 1) * np.exp(-kappa))
    assert_covariance(x[1], w[:, 2], 1.2 * decayed(kappa, 2))


def test_bergomis_price_is_lognormal_given_its_variances_noise(simulate):
    model = "bergomi rho=-0.6 mu=0.1 --steps 16 --paths 40000 --noise"
    s, v, w, _ = simulate(model).swapaxes(0, 1)
    total = v[:, :-1].sum(axis=1) / 16
    forward = np.exp(0.1 - 0.6 * (np.sqrt(v[:, :-1]) * np.diff(w)).sum(axis=1) - 0.18 * total)
    for strike in [0.8, 1.1, 1.3]:
        given = black_call(forward, strike, 0.8 * np.sqrt(total))
        assert_mean(np.maximum(s[:, -1] - strike, 0) - given, 0)
    assert_mean(s[:, -1], np.exp(0.1))
