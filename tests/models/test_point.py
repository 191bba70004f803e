import numpy as np
import pytest
from command import refused
from jump_laws import PRICE_JUMP_LAWS, gamma_renewal_cdf, jump_cf, wait_distribution
from laws import assert_characteristic, assert_covariance, assert_distribution, assert_mean
from scipy import integrate, stats


@pytest.mark.parametrize("rate", [0.01, 1.5, 20])
def test_poisson_counts_are_poisson_with_independent_steps(simulate, rate):
    n = simulate(f"poisson jump_rate={rate} --horizon 3 --steps 2")
    assert_distribution(n[:, 1], stats.poisson(1.5 * rate).cdf)
    assert_distribution(n[:, 2], stats.poisson(3 * rate).cdf)
    assert_covariance(n[:, 1], n[:, 2], 1.5 * rate)


@pytest.mark.parametrize("model", ["poisson jump_rate=0", "poisson jump_rate=-0", "hawkes mu=-0"])
def test_no_intensity_gives_no_events(simulate, model):
    assert not simulate(model, "--horizon 1e12 --steps 3 --paths 50").any()
    assert np.isnan(simulate(model, "--horizon 1e12 --events 3 --paths 50")).all()


@pytest.mark.parametrize(
    ("law", "mean"), [*((law, 0.3) for law in [*PRICE_JUMP_LAWS, "lognormal"]), ("exponential", -1)]
)
def test_compound_poisson_has_its_characteristic_function(simulate, law, mean):
    model = f"compound_poisson jump_rate=0.8 jump_law={law} jump_mean={mean} jump_sd=0.7"
    x = simulate(model, "--horizon 2 --steps 1")[:, 1]
    cf = jump_cf(law, mean, 0.7)
    assert_characteristic(x, lambda u: np.exp(1.6 * (cf(u) - 1)))


@pytest.mark.parametrize(
    ("law", "shape"),
    [
        ("gamma", 2.5),
        ("exponential", 3),
        ("weibull", 0.6),
        ("weibull", 4),
        ("lognormal", 0.8),
        ("pareto", 1.5),
        ("uniform", 3),
    ],
)
def test_waits_are_independent_and_of_their_law(simulate, law, shape):
    model = f"renewal wait_law={law} wait_mean=0.7 wait_shape={shape}"
    first, second = np.diff(simulate(model, "--horizon 1e12 --events 2"), prepend=0).T
    cdf = wait_distribution(law, 0.7, shape).cdf
    assert_distribution(first, cdf)
    assert_distribution(second, cdf)
    assert_covariance(cdf(first), cdf(second), 0)


@pytest.mark.parametrize("shape", [0.001, 0.05, 0.999, 1, 1.001, 30, 1e4, 1e7])
def test_the_gamma_sampler_holds_at_any_shape(simulate, shape):
    x = simulate(f"renewal wait_mean={shape} wait_shape={shape} --horizon 1e12 --events 1")[:, 0]
    # No wait is under 1e-30 in f32.
    assert_distribution(np.maximum(x, 2e-30), stats.gamma(shape).cdf)
    assert_mean(x - shape, 0)
    assert_covariance(x, x, shape)


@pytest.mark.parametrize("shape", [0.3, 5])
def test_renewal_counts_have_their_distribution(simulate, shape):
    n = simulate(f"renewal wait_mean=0.5 wait_shape={shape} --horizon 2 --steps 1")[:, 1]
    assert_distribution(n, gamma_renewal_cdf(0.5, shape, 2))


def test_compound_renewal_has_its_characteristic_function(simulate):
    jumps = "jump_law=laplace jump_mean=0.4 jump_sd=0.5"
    x = simulate("compound_renewal wait_mean=0.4 wait_shape=3", jumps, "--steps 1")[:, 1]
    counts = np.arange(40)
    chances = np.diff(gamma_renewal_cdf(0.4, 3, 1)(counts), prepend=0)
    assert_characteristic(x, lambda u: chances @ jump_cf("laplace", 0.4, 0.5)(u) ** counts)


@pytest.mark.parametrize("law", ["exponential", "lognormal", "gamma"])
def test_a_size_is_independent_of_its_wait(simulate, law):
    model = f"compound_renewal wait_law={law} wait_shape=0.5 --horizon 1e9 --events 1"
    time, size = simulate(model)[:, :, 0].T
    assert_covariance(time, size, 0)
    assert_covariance(time, size**2, 0)


def hawkes_cf(u, t, mu, alpha, beta):
    """A cluster of age s has the generating function F = z e^G, where G' = alpha (F - 1) - beta G,
    and clusters begin at the rate mu (Hawkes and Oakes, 1974)."""

    def slopes(_, y):
        excess = np.exp(1j * u + y[0]) - 1
        return [alpha * excess - beta * y[0], mu * excess]

    return np.exp(integrate.solve_ivp(slopes, (0, t), [0j, 0j], rtol=1e-8, atol=1e-10).y[1, -1])


@pytest.mark.parametrize(("alpha", "beta"), [(2, 3), (1.5, 1.5), (1.2, 0.5), (0.6, 0), (0, 1)])
def test_hawkes_has_its_characteristic_function(simulate, alpha, beta):
    n = simulate(f"hawkes mu=1.3 alpha={alpha} beta={beta} --horizon 2 --steps 1")[:, 1]
    assert_characteristic(n, lambda u: hawkes_cf(u, 2, 1.3, alpha, beta))
    if alpha != beta:
        level = 1.3 * beta / (beta - alpha)
        assert_mean(n, 2 * level - (1.3 - level) * np.expm1(2 * (alpha - beta)) / (beta - alpha))


def test_hawkes_times_are_poisson_on_the_clock_of_their_intensity(simulate):
    times = simulate("hawkes mu=0.5 alpha=3 beta=4 --horizon 1e6 --events 20 --paths 10000")
    ages = np.maximum(times[:, :, None] - times[:, None, :], 0)
    clock = 0.5 * times - 0.75 * np.expm1(-4 * ages).sum(axis=2)
    assert_distribution(np.diff(clock, prepend=0).ravel(), stats.expon.cdf)


@pytest.mark.parametrize("model", ["poisson", "compound_renewal", "hawkes"])
def test_events_do_not_depend_on_the_grid(simulate, model):
    ends = [simulate(model, f"--horizon 0.7 --at 0.7 --paths 999 --steps {n}") for n in (1, 7, 999)]
    np.testing.assert_array_equal(ends[0], ends[1])
    np.testing.assert_array_equal(ends[0], ends[2])


def test_a_million_events_lose_no_time_and_no_size(simulate):
    """In one f32, a million equal waits would add up to about 1% too much."""
    waits = "wait_mean=1e-6 wait_shape=1e12"
    x = simulate("compound_renewal", waits, "jump_mean=0.1 jump_sd=0 --steps 4 --paths 1")[0]
    np.testing.assert_allclose(x, np.linspace(0, 1e5, 5), rtol=0, atol=0.15)


def test_the_steps_of_a_fine_grid_are_equally_long(simulate):
    """Late steps are only a few units of an f32 time's last place."""
    model = "renewal wait_mean=1e-7 wait_shape=1e12 --horizon 0.2 --steps 2000000 --paths 1"
    assert np.mean(np.diff(simulate(model)[0]) != 1) < 1e-3


def test_each_path_has_its_own_rate(simulate):
    n = simulate("poisson jump_rate=0..6 --steps 1")[:, 1]
    assert_characteristic(n, lambda u: np.expm1(6 * np.expm1(1j * u)) / (6 * np.expm1(1j * u)))


@pytest.mark.parametrize(
    ("model", "saying"),
    [
        ("poisson jump_rate=1e6 --horizon 100", ["jump_rate", "1e+08 events"]),
        ("renewal wait_mean=1e-9", ["wait_mean", "events"]),
        ("renewal wait_law=lognormal wait_shape=30", ["wait_shape", "events"]),
        ("renewal wait_law=pareto wait_shape=1", ["wait_shape", "1.001"]),
        ("hawkes mu=1e-12 alpha=30 beta=1", ["alpha", "events"]),
        ("compound_poisson jump_law=lognormal jump_sd=20 --dtype f32", ["jump_sd", "too large"]),
    ],
)
def test_endless_or_meaningless_runs_are_refused(model, saying):
    refused("simulate", model, "--seed 1", saying=saying)


def test_a_list_may_stop_long_before_a_far_horizon(simulate):
    times = simulate("poisson jump_rate=1e6 --horizon 1e12 --events 5")
    assert_distribution(times[:, 4], stats.gamma(5, scale=1e-6).cdf)
