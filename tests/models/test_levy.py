import numpy as np
import pytest
from command import refused
from laws import (
    assert_call_price,
    assert_characteristic,
    assert_covariance,
    assert_distribution,
    assert_mean,
)
from scipy import special, stats
from tempered import rapid_exponent, tempered_exponent, two_sided


def at_end(simulate, model, steps, horizon=1):
    paths = "--paths 200000" if steps == 1 else "--paths 40000"
    return simulate(paths, model, f"--horizon {horizon} --steps {steps} --at {horizon}")[:, 0]


def vg_cf(u, t, theta, sigma, nu):
    return (1 - 1j * u * theta * nu + sigma**2 * nu * u * u / 2) ** (-t / nu)


@pytest.mark.parametrize("steps", [1, 20])
def test_vg_has_its_characteristic_function(simulate, steps):
    x = at_end(simulate, "vg theta=-0.4 sigma=0.3 nu=1.5", steps, 2)
    assert_characteristic(x, lambda u: vg_cf(u, 2, -0.4, 0.3, 1.5))


def test_vg_meets_fang_and_oosterlee(simulate):
    x = at_end(simulate, "vg sigma=0.12 theta=-0.14 nu=0.2 --paths 1000000", 1)
    s = 100 * np.exp(0.1 + x) / vg_cf(-1j, 1, -0.14, 0.12, 0.2).real
    assert_call_price(s, 90, 0.1, 1, 19.099354724)


@pytest.mark.parametrize("steps", [1, 20])
def test_nig_has_its_characteristic_function(simulate, steps):
    x = at_end(simulate, "nig alpha=5 beta=-3 delta=0.2", steps, 2)
    assert_characteristic(x, lambda u: np.exp(0.4 * (4 - np.sqrt(25 - (1j * u - 3) ** 2))))


@pytest.mark.parametrize(
    ("delta", "gamma", "steps"), [(0.7, 3, 1), (0.7, 3, 20), (1e-4, 1e-3, 1), (500, 40, 1)]
)
def test_ig_is_inverse_gaussian(simulate, delta, gamma, steps):
    x = at_end(simulate, f"ig delta={delta} gamma={gamma}", steps, 2)
    level = 2 * delta
    assert_distribution(x, stats.invgauss(1 / (level * gamma), scale=level**2).cdf)


@pytest.mark.parametrize(
    ("y", "steps"),
    [(y, 1) for y in [0, 0.3, 0.7, 0.99999, 1, 1.00001, 1.5, 1.95]]
    + [(0, 6), (0.7, 6), (1, 6), (1.5, 6)],
)
def test_cgmy_has_its_characteristic_function(simulate, y, steps):
    x = at_end(simulate, f"cgmy c=0.4 g=1.5 m=6 y={y}", steps, 2)
    assert_characteristic(
        x, lambda u: np.exp(2 * two_sided(tempered_exponent, u, 0.4, 0.4, 6, 1.5, y))
    )
    assert_covariance(x, x, 0.8 * special.gamma(2 - y) * (6 ** (y - 2) + 1.5 ** (y - 2)))


@pytest.mark.parametrize(
    ("y", "strike", "price"), [(0.5, 100, 19.812948843), (1.5, 100, 49.790905469)]
)
def test_cgmy_meets_fang_and_oosterlee(simulate, y, strike, price):
    """The call is priced through the put, which is bounded."""
    x = at_end(simulate, f"cgmy c=1 g=5 m=5 y={y} --paths 1000000", 1)
    s = 100 * np.exp(0.1 + x - two_sided(tempered_exponent, -1j, 1, 1, 5, 5, y).real)
    assert_mean(100 - np.exp(-0.1) * np.minimum(s, strike), price)


def test_each_path_of_cgmy_may_be_on_its_own_side_of_one(simulate):
    indices = [0.4, 1, 1.6]
    np.save("y.npy", np.tile(indices, 70000))
    x = at_end(simulate, "cgmy c=0.5 g=2 m=7 y=@y.npy --paths 210000", 2)
    for i, y in enumerate(indices):
        assert_characteristic(
            x[i::3], lambda u, y=y: np.exp(two_sided(tempered_exponent, u, 0.5, 0.5, 7, 2, y))
        )


@pytest.mark.parametrize("mass", [0.01, 0.99, 1.01, 3, 40, 1e5])
def test_one_side_of_cts_at_index_one_half_is_inverse_gaussian(simulate, mass):
    """The mass picks the sampler and its proposal."""
    x = at_end(
        simulate, f"cts alpha=0.5 c_plus={mass / np.sqrt(16 * np.pi)} c_minus=0 lambda_plus=4", 1
    )
    assert_distribution(4 * x, stats.invgauss(1 / mass, scale=mass**2 / 2).cdf)


@pytest.mark.parametrize("mass", [0.5, 1.01, 10, 1e4])
@pytest.mark.parametrize("alpha", [0.05, 0.49, 0.8, 0.97])
def test_one_side_of_cts_is_exact_on_a_step_of_any_length(simulate, alpha, mass):
    c = -mass / special.gamma(-alpha)
    x = at_end(simulate, f"cts alpha={alpha} c_plus={c} c_minus=0 lambda_plus=1", 1)
    assert x.min() >= 0
    assert_characteristic(x, lambda u: np.exp(tempered_exponent(u, c, 1, alpha)))
    assert_mean(
        np.exp(-x / max(1, alpha * mass)),
        np.exp(-mass * ((1 + 1 / max(1, alpha * mass)) ** alpha - 1)),
    )


@pytest.mark.parametrize(
    ("alpha", "c", "steps"),
    [(0.6, 1, 6), (0.95, 1, 1), (1.3, 1e-4, 1), (1.3, 1, 6), (1.3, 12, 1), (1.3, 100, 1)],
)
def test_cts_has_its_characteristic_function(simulate, alpha, c, steps):
    model = f"cts alpha={alpha} c_plus={c} c_minus={3 * c} lambda_plus=3 lambda_minus=0.5"
    assert_characteristic(
        at_end(simulate, model, steps),
        lambda u: np.exp(two_sided(tempered_exponent, u, c, 3 * c, 3, 0.5, alpha)),
    )


def test_cts_has_the_stated_mean_at_its_pole(simulate):
    x = at_end(simulate, "cts alpha=1 c_plus=1 c_minus=3 lambda_plus=3 lambda_minus=0.5", 1)
    assert_mean(x, 3 * np.log(0.5) - np.log(3))


@pytest.mark.parametrize(
    ("alpha", "c", "steps"),
    [(0, 1, 1), (0.1, 0.3, 6), (0.6, 1, 1), (0.6, 100, 1), (0.95, 1, 1), (1, 1, 1), (1.7, 0.1, 6)],
)
def test_rdts_has_its_characteristic_function(simulate, alpha, c, steps):
    x = at_end(simulate, f"rdts alpha={alpha} c={c} lambda_plus=4 lambda_minus=1.5", steps)
    near = alpha + 1e-6
    assert_characteristic(x, lambda u: np.exp(two_sided(rapid_exponent, u, c, c, 4, 1.5, near)))
    size = c * 2 ** (-alpha / 2) * special.gamma(1 - alpha / 2)
    assert_covariance(x, x, size * (4 ** (alpha - 2) + 1.5 ** (alpha - 2)))


def test_nig_refuses_a_beta_that_reaches_alpha():
    refused("simulate nig alpha=2..5 beta=-2 --seed 1", saying=["|beta|", "alpha is 2"])
