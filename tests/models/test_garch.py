import numpy as np
import pytest
from command import refused
from laws import assert_covariance, assert_mean

# Each has a model, its stationary variance, and V[t] from X and V at lags 1, 2 and 3.
RECURSIONS = [
    ("arch omega=2 alpha=0.2,0,0.1", 2 / 0.7, lambda x, v: 2 + 0.2 * x[0] ** 2 + 0.1 * x[2] ** 2),
    (
        "garch omega=2 alpha=0.1,0.05 beta=0.3,0.2,0.1",
        8,
        lambda x, v: 2 + 0.1 * x[0] ** 2 + 0.05 * x[1] ** 2 + 0.3 * v[0] + 0.2 * v[1] + 0.1 * v[2],
    ),
    (
        "gjr_garch omega=2 alpha=0.1 gamma=-0.1,0.2 beta=0.6",
        8,
        lambda x, v: 2 + 0.1 * (x[0] > 0) * x[0] ** 2 + 0.2 * (x[1] < 0) * x[1] ** 2 + 0.6 * v[0],
    ),
    (
        "agarch omega=2 alpha=0.1,0.05 delta=3 beta=0.6",
        (2 + 0.15 * 9) / 0.25,
        lambda x, v: 2 + 0.1 * (x[0] - 3) ** 2 + 0.05 * (x[1] - 3) ** 2 + 0.6 * v[0],
    ),
]


def values_and_variances(simulate, *words):
    x, z = simulate(*words, "--noise").swapaxes(0, 1)
    return x, (x / z) ** 2


def lagged(series):
    return [series[:, 3 - lag : -lag] for lag in (1, 2, 3)]


@pytest.mark.parametrize(("model", "variance", "recursion"), RECURSIONS)
def test_the_variance_follows_its_recursion_and_starts_at_its_mean(
    simulate, model, variance, recursion
):
    x, v = values_and_variances(simulate, model, "burn_in=0 --steps 8 --paths 50000")
    np.testing.assert_allclose(v[:, 3:], recursion(lagged(x), lagged(v)), rtol=1e-5)
    assert_mean(x**2, variance)
    assert_mean(v[:, 1:], variance)


def test_garch_has_its_kurtosis_and_clustering_after_the_burn_in(simulate):
    alpha, beta = 0.15, 0.6
    x = simulate(f"garch omega=0.25 alpha={alpha} beta={beta} burn_in=50 --steps 3")
    kurtosis = 3 * (1 - (alpha + beta) ** 2) / (1 - (alpha + beta) ** 2 - 2 * alpha**2)
    first = alpha * (1 - alpha * beta - beta**2) / (1 - 2 * alpha * beta - beta**2)
    assert_mean(x**4, kurtosis)
    assert_covariance(
        x[:, :1] ** 2, x[:, 1:] ** 2, (kurtosis - 1) * first * np.array([1, alpha + beta])
    )


def test_a_burn_in_drops_the_first_values(simulate):
    whole = simulate("garch burn_in=0 --steps 100 --paths 9 --noise")
    assert np.array_equal(
        simulate("garch burn_in=37 --steps 63 --paths 9 --noise"), whole[..., 37:]
    )


def test_each_path_has_the_variance_of_its_own_weights(simulate):
    x = simulate("garch omega=1 alpha=0.05..0.1 beta=0.2..0.8 burn_in=10 --steps 1 --labels w.npy")
    assert_mean(x[:, 0] ** 2 * (1 - np.load("w.npy").sum(axis=1)), 1)


def test_egarch_follows_its_recursion(simulate):
    model = "egarch omega=0.3 alpha=0.2,0.1 gamma=-0.3 beta=1.1,-0.3 burn_in=0 --steps 8"
    x, variances = values_and_variances(simulate, model, "--paths 50000")
    z, h = lagged(x / np.sqrt(variances)), lagged(np.log(variances))
    sizes = np.abs(z) - np.sqrt(2 / np.pi)
    expected = 0.3 + 0.2 * sizes[0] + 0.1 * sizes[1] - 0.3 * z[0] + 1.1 * h[0] - 0.3 * h[1]
    np.testing.assert_allclose(np.log(variances[:, 3:]), expected, atol=1e-5)
    assert_mean(np.log(variances[:, 1:]), 1.5)


def test_egarch_has_its_stationary_log_variance_and_leverage(simulate):
    x = simulate("egarch omega=-0.4 alpha=0.5 gamma=-0.3 beta=0.8 burn_in=50 --steps 2")
    logs = np.log(x**2)
    shock_variance = 0.25 * (1 - 2 / np.pi) + 0.09
    assert_mean(logs, -2 - np.euler_gamma - np.log(2))
    assert_covariance(logs, logs, shock_variance / 0.36 + np.pi**2 / 2)
    assert_covariance(np.sign(x[:, 0]), logs[:, 1], -0.3 * np.sqrt(2 / np.pi))


@pytest.mark.parametrize(
    ("model", "saying"),
    [
        ("arch alpha=0.5,0.5", "must be below 1"),
        ("garch alpha=0.05..0.2", "ends of the ranges"),
        ("gjr_garch gamma=0.3", "gamma / 2 and beta is 1.05"),
        ("gjr_garch gamma=0,-0.1", "alpha + gamma is -0.1 at lag 2"),
        ("agarch beta=0.8999999 --dtype f32", "digits of f32"),
        ("egarch beta=0.5,-1.1", "not stationary"),
        ("egarch omega=10 --dtype f32", "too large for f32"),
        ("arch alpha=" + ",".join(["0.001"] * 97), "the most is 96"),
    ],
)
def test_what_is_not_stationary_is_refused(model, saying):
    refused("simulate --seed 1", model, saying=saying)


@pytest.mark.parametrize(
    "model",
    [
        "garch omega=1e-6 alpha=0.02 beta=0.9798",
        "garch omega=1e-6 alpha=0.02 beta=0.9795..0.9798",
        "gjr_garch omega=1e-6 alpha=0.01 gamma=0.02 beta=0.9798",
        "agarch omega=1e-6 alpha=0.02 delta=0.001 beta=0.9798",
        "egarch alpha=0.02 gamma=0 beta=0.9997",
    ],
)
def test_near_a_unit_root_the_default_burn_in_forgets_the_start(simulate, model):
    """Then the first variance has the law of one that comes much later."""
    grid = "--steps 20000 --at 0.00005,1 --paths 3000"
    _, v = values_and_variances(simulate, model, grid)
    first, last = np.log(v).T
    assert_mean(first - last, 0)
    assert_mean((first - last.mean()) ** 2 - (last - last.mean()) ** 2, 0)


def test_a_burn_in_is_doubled_only_as_far_as_needed(simulate):
    for weights, steps in [("alpha=0.05 beta=0.94", 1000), ("alpha=0.01 beta=0.987", 2000)]:
        unburnt = simulate("garch burn_in=0 --paths 5 --steps", steps + 3, weights)
        np.testing.assert_array_equal(
            simulate("garch --paths 5 --steps 3", weights), unburnt[:, steps:]
        )


def test_a_start_that_no_burn_in_forgets_is_refused():
    refused("simulate garch alpha=0.0001 beta=0.9998999", saying="does not forget its start")
