import numpy as np
import pytest
from laws import assert_covariance, assert_distribution, assert_mean
from scipy import stats


@pytest.mark.parametrize("steps", [1, 50])
def test_gbm_is_lognormal(simulate, steps):
    s = simulate(f"gbm mu=0.1 sigma=0.6 s0=50 --horizon 3 --steps {steps} --at 3")[:, 0]
    assert_distribution(np.log(s / 50), stats.norm((0.1 - 0.18) * 3, 0.6 * np.sqrt(3)).cdf)
    assert_mean(s, 50 * np.exp(0.3))


def test_ou_is_exact_on_one_coarse_step(simulate):
    x = simulate("ou kappa=3 theta=1 sigma=0.5 x0=-2 --horizon 2 --steps 2")
    deviation = 0.5 * np.sqrt((1 - np.exp(-6)) / 6)
    assert_distribution(x[:, 1], stats.norm(1 - 3 * np.exp(-3), deviation).cdf)
    assert_covariance(x[:, 1], x[:, 2], deviation**2 * np.exp(-3))


@pytest.mark.parametrize(
    ("theta", "sigma", "x0", "steps"),
    [
        (0.04, 0.1, 0.09, 1),
        (0.04, 1, 0.09, 1),
        (0.04, 1, 4, 1),
        (0.04, 1, 9, 1),
        (0.01, 0.5, 300, 1),
        (0.5, 0.01, 1, 1),
        (0.04, 0.6, 0.04, 20),
    ],
)
def test_cir_is_noncentral_chi_square(simulate, theta, sigma, x0, steps):
    x = simulate(f"cir kappa=0.5 theta={theta} sigma={sigma} x0={x0} --steps {steps} --at 1")[:, 0]
    unit = sigma**2 * (1 - np.exp(-0.5)) / 2
    law = stats.ncx2(2 * theta / sigma**2, x0 * np.exp(-0.5) / unit, scale=unit)
    # Below 1e-30 an f32 may be 0.
    assert_distribution(np.maximum(x, 1e-30), law.cdf)
    assert_covariance(x, x, law.var())
