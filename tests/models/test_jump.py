import numpy as np
import pytest
from jump_laws import PRICE_JUMP_LAWS, compensated_cf, jump_cf
from laws import assert_call_price, assert_characteristic, assert_covariance, assert_mean
from scipy import integrate, special


def gbm_cf(u, mu, sigma, t):
    return np.exp((1j * u * (mu - sigma**2 / 2) - (u * sigma) ** 2 / 2) * t)


@pytest.mark.parametrize("steps", [1, 30])
def test_merton_is_exact_with_large_jumps(simulate, steps):
    model = "merton mu=0.1 sigma=0.3 jump_rate=1.5 jump_mean=-0.4 jump_sd=0.5 s0=20"
    s = simulate(model, f"--horizon 2 --steps {steps} --at 2")[:, 0]
    jumps = compensated_cf(jump_cf("normal", -0.4, 0.5), 3)
    assert_characteristic(np.log(s / 20), lambda u: gbm_cf(u, 0.1, 0.3, 2) * jumps(u))
    assert_mean(s, 20 * np.exp(0.2))
    assert_covariance(np.log(s), np.log(s), 2 * (0.09 + 1.5 * (0.16 + 0.25)))


def test_merton_meets_surkov(simulate):
    model = "merton sigma=0.15 jump_rate=0.1 jump_mean=-0.9 jump_sd=0.45 s0=100 mu=0.05"
    s = simulate(model, "--horizon 0.25 --steps 1 --paths 1000000")[:, 1]
    assert_call_price(s, 100, 0.05, 0.25, 4.391243)


def test_kou_has_its_characteristic_function(simulate):
    s = simulate("kou mu=0.1 sigma=0.15 jump_rate=1.5 p=0.3 eta1=5 eta2=2 --horizon 2 --steps 1")
    jumps = compensated_cf(lambda u: 0.3 * 5 / (5 - 1j * u) + 0.7 * 2 / (2 + 1j * u), 3)
    assert_characteristic(np.log(s[:, 1]), lambda u: gbm_cf(u, 0.1, 0.15, 2) * jumps(u))
    assert_mean(s[:, 1], np.exp(0.2))


def test_kou_meets_his_published_price(simulate):
    model = "kou sigma=0.16 jump_rate=1 p=0.4 eta1=10 eta2=5 s0=100 mu=0.05"
    s = simulate(model, "--horizon 0.5 --steps 1 --paths 1000000")[:, 1]
    assert_call_price(s, 98, 0.05, 0.5, 9.14732)


@pytest.mark.parametrize("law", [*PRICE_JUMP_LAWS, "lognormal"])
def test_jump_diffusion_has_its_characteristic_function(simulate, law):
    model = f"jump_diffusion gamma=0.3 sigma=0.2 x0=2 jump_rate=0.5 jump_law={law} jump_mean=-0.2"
    x = simulate(model, "jump_sd=0.8 --horizon 3 --steps 1")[:, 1]
    cf = jump_cf(law, -0.2, 0.8)
    assert_characteristic(x, lambda u: np.exp(2.9j * u - 0.06 * u * u + 1.5 * (cf(u) - 1)))


def decayed_jumps_cf(u, cf, rate, kappa, t):
    exponent = integrate.quad(lambda age: cf(u * np.exp(-kappa * age)) - 1, 0, t, complex_func=True)
    return np.exp(rate * exponent[0])


@pytest.mark.parametrize(
    "model", ["jump_fou jump_rate=2", "renewal_fou wait_law=exponential wait_mean=0.5"]
)
def test_jumps_decay_exactly_within_one_coarse_step(simulate, model):
    jumps = "jump_law=exponential jump_mean=0.5 jump_sd=0.5"
    x = simulate(model, jumps, "sigma=0 kappa=1.5 theta=1 x0=3 --horizon 2 --steps 1")[:, 1]
    cf = jump_cf("exponential", 0.5, 0.5)
    assert_characteristic(x - 1 - 2 * np.exp(-3), lambda u: decayed_jumps_cf(u, cf, 2, 1.5, 2))


def test_renewal_fou_decays_its_jumps_at_the_renewal_density(simulate):
    """Two exponential stages of rate 4 have the renewal density 2 (1 - e^(-8t))."""
    model = "renewal_fou wait_mean=0.5 wait_shape=2 jump_mean=1 jump_sd=0 sigma=0 kappa=3"
    x = simulate(model, "--horizon 0.6 --steps 2")
    t = np.array([0, 0.3, 0.6])
    assert_mean(x, 2 * (-np.expm1(-3 * t) / 3 - (np.exp(-3 * t) - np.exp(-8 * t)) / 5))


@pytest.mark.parametrize("model", ["jump_fou jump_rate=5", "renewal_fou wait_law=weibull"])
def test_a_path_is_fou_plus_its_listed_jumps(simulate, model):
    shared = "hurst=0.3 kappa=4 theta=1 sigma=0.6 x0=-1 --steps 16 --paths 100"
    times, sizes = simulate(model, shared, "--events 40").swapaxes(0, 1)[..., None]
    ages = np.linspace(0, 1, 17) - times
    jumped = np.where(ages >= 0, sizes * np.exp(-4 * ages), 0).sum(axis=1)
    np.testing.assert_allclose(simulate(model, shared), simulate("fou", shared) + jumped, atol=2e-5)


@pytest.mark.parametrize("hurst", [0.3, 0.7])
def test_jump_fou_settles_to_its_stationary_law(simulate, hurst):
    model = f"jump_fou hurst={hurst} kappa=2 sigma=1 jump_rate=1 jump_mean=0.5 jump_sd=0.5"
    x = simulate(model, "--horizon 4 --steps 128 --at 4 --paths 50000")[:, 0]
    variance = 2 ** (-2 * hurst) * hurst * special.gamma(2 * hurst)
    cf = jump_cf("normal", 0.5, 0.5)
    assert_characteristic(
        x, lambda u: np.exp(-u * u * variance / 2) * decayed_jumps_cf(u, cf, 1, 2, 4)
    )
