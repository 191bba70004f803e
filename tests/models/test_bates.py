import numpy as np
import pytest
from command import refused
from jump_laws import PRICE_JUMP_LAWS, compensated_cf, jump_cf
from laws import assert_call_price, assert_characteristic, assert_mean
from test_heston import heston_cf

NO_VARIANCE = "bates v0=0 theta=0"


@pytest.mark.parametrize(
    ("law", "mean"), [*((law, -0.2) for law in PRICE_JUMP_LAWS), ("exponential", 0.1)]
)
def test_bates_is_heston_times_its_jumps(simulate, law, mean):
    model = "bates kappa=2 theta=0.04 xi=0.4 rho=-0.7 v0=0.03 mu=0.1 jump_rate=1.5 jump_sd=0.3"
    s = simulate(model, f"jump_law={law} jump_mean={mean} --steps 16 --at 1 --component s")[:, 0]
    jumps = compensated_cf(jump_cf(law, mean, 0.3), 1.5)
    assert_characteristic(
        np.log(s) - 0.1, lambda u: heston_cf(u, 1, 2, 0.04, 0.4, -0.7, 0.03) * jumps(u)
    )
    assert_mean(s, np.exp(0.1))


@pytest.mark.parametrize(
    ("law", "mean", "sd"),
    [
        *((law, 0, 1e-3) for law in PRICE_JUMP_LAWS),
        ("normal", -12, 5),
        ("laplace", -1, 1.4),
        ("exponential", 0.1, 0.9),
        ("exponential", -5, 5),
        ("uniform", -5, 5),
        ("two_point", -5, 5),
    ],
)
def test_the_compensator_keeps_its_digits(simulate, law, mean, sd):
    """With no variance, ln S is the listed jumps less the compensator."""
    compensator = np.real(jump_cf(law, mean, sd)(-1j)) - 1
    rate = 1 / abs(compensator)
    model = f"{NO_VARIANCE} jump_law={law} jump_mean={mean} jump_sd={sd} jump_rate={rate} --paths 1"
    times, sizes = simulate(model, f"--events {int(min(2 * rate, 2e4)) + 50} --horizon 0.005")[0]
    s = simulate(model, "--steps 1 --horizon 0.005 --component s")[0, 1]
    assert np.isnan(times[-1])
    assert np.nansum(sizes) - np.log(s) == pytest.approx(0.005 * rate * compensator, abs=5e-7)


def test_bates_meets_broadie_and_kaya(simulate):
    heston = "v0=0.008836 kappa=3.99 theta=0.014 xi=0.27 rho=-0.79 s0=100 mu=0.0319"
    jumps = f"jump_rate=0.11 jump_mean={np.log(0.88) - 0.15**2 / 2} jump_sd=0.15"
    s = simulate("bates", heston, jumps, "--horizon 5 --steps 40 --at 5 --component s")[:, 0]
    assert_call_price(s, 100, 0.0319, 5, 20.1642)


@pytest.mark.parametrize("law", ["laplace jump_sd=1.5", "exponential jump_mean=0.1 jump_sd=1"])
def test_jumps_that_leave_the_price_no_mean_are_refused(law):
    refused(f"simulate bates jump_law={law} --seed 1", saying=["jump_sd", "no mean"])
