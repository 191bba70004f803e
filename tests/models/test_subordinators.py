import numpy as np
import pytest
from command import array_from, refused
from laws import assert_distribution, assert_mean
from scipy import stats


@pytest.mark.parametrize("steps", [1, 20])
@pytest.mark.parametrize("alpha", [0.3, 0.8, 0.999])
def test_stable_sub_has_its_laplace_transform(simulate, alpha, steps):
    x = simulate(f"stable_sub alpha={alpha} c=0.7 --horizon 2 --steps {steps} --at 2")
    u = np.array([0.01, 0.2, 1, 3]) ** (1 / alpha)
    assert_mean(np.exp(-u * x), np.exp(-1.4 * u**alpha))


def test_stable_sub_of_index_one_half_has_levys_law(simulate):
    x = simulate("stable_sub alpha=0.5 c=3 --steps 1")[:, 1]
    assert_distribution(x, stats.levy(scale=4.5).cdf)


@pytest.mark.parametrize(("nu", "steps"), [(3, 1), (3, 20), (0.05, 20), (1e5, 1)])
def test_gamma_sub_is_gamma(simulate, nu, steps):
    x = simulate(f"gamma_sub nu={nu} b=4 --horizon 2 --steps {steps} --at 2")[:, 0]
    # Below 1e-30 an f32 may be 0.
    assert_distribution(np.maximum(x, 1e-30), stats.gamma(2 * nu, scale=0.25).cdf)


@pytest.mark.parametrize("model", ["stable_sub", "gamma_sub", "ig", "cts c_minus=0"])
def test_a_subordinator_never_falls(simulate, model):
    x = simulate(model, "--steps 1000 --paths 200")
    assert np.all(x[:, 0] == 0)
    assert np.all(np.diff(x) >= 0)


def test_steps_under_the_rounding_of_the_sum_still_count(device):
    """A plain sum in f32 loses the many steps that are under 1e-8 here."""
    words = (
        f"simulate stable_sub --steps 500000 --at 1 --paths 2 --seed 1 --device {device} --dtype"
    )
    np.testing.assert_allclose(array_from(words, "f32"), array_from(words, "f64"), rtol=1e-4)


def test_a_tail_that_would_overflow_is_refused_in_f32_only():
    words = "simulate stable_sub alpha=0.1 --steps 4 --seed 1 --dtype"
    refused(words, "f32", saying=["alpha", "too large for f32"])
    assert np.all(np.isfinite(array_from(words, "f64")))
