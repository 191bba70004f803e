import mpmath
import numpy as np
import pytest
from command import refused
from covariances import assert_gaussian, assert_stationary, assert_white, fbm_covariance
from laws import assert_covariance, assert_distribution, assert_mean
from scipy import linalg, special, stats


def fou_autocovariance(hurst, kappa, lags):
    """For sigma = 1: the cosine transform of the spectrum, in closed form."""
    with mpmath.workdps(30 + int(kappa * max(lags))):
        h = mpmath.mpf(hurst)
        values = [
            mpmath.gamma(2 * h + 1) * mpmath.cosh(t)
            - t ** (2 * h) * mpmath.hyp1f2(1, h + 0.5, h + 1, t * t / 4)
            for t in (mpmath.mpf(kappa) * mpmath.mpf(lag) for lag in lags)
        ]
    return np.array(values, dtype=float) / (2 * kappa ** (2 * hurst))


def fou_covariance(hurst, kappa, times):
    """From a fixed start. That is the stationary process less its own start, decayed."""
    r = fou_autocovariance(hurst, kappa, times)
    decay = np.exp(-kappa * times)
    tied = np.outer(decay, r)
    return (linalg.toeplitz(r) - tied - tied.T + r[0] * np.outer(decay, decay))[1:, 1:]


@pytest.mark.parametrize("hurst", [0.1, 0.5, 0.9])
@pytest.mark.parametrize(("kappa", "steps"), [(0.5, 1), (0.25, 16), (3, 7), (30, 15)])
def test_stationary_fou_is_exact(simulate, hurst, kappa, steps):
    model = f"fou start=stationary hurst={hurst} kappa={kappa} theta=1 sigma=2 x0=9"
    x = simulate(model, f"--horizon 2 --steps {steps} --paths 20000")
    r = 4 * fou_autocovariance(hurst, kappa, np.linspace(0, 2, steps + 1))
    assert_stationary(x, r, 1)
    variance = 4 * kappa ** (-2 * hurst) * hurst * special.gamma(2 * hurst)
    assert_covariance(x[:, 0], x[:, 0], variance)


def test_stationary_fou_takes_an_exponent_for_each_path(simulate):
    exponents = [0.03, 0.45, 0.97]
    np.save("h.npy", exponents)
    model = "fou start=stationary kappa=4 --steps 20 --paths 300"
    x = simulate(model, "hurst=@h.npy --paths-per-draw 100")
    for draw, hurst in enumerate(exponents):
        own = slice(100 * draw, 100 * draw + 100)
        np.testing.assert_allclose(x[own], simulate(model, f"hurst={hurst}")[own], atol=1e-5)


@pytest.mark.parametrize("hurst", [0.1, 0.9])
def test_a_long_stationary_fou_is_as_rough_as_its_noise(simulate, hurst):
    x = simulate(f"fou start=stationary hurst={hurst} kappa=2 --steps 20000 --paths 20")
    second = np.diff(x, 2) * 20000**hurst
    assert_mean((second**2).mean(axis=1), 4 - 4**hurst)


def test_stationary_fou_refuses_what_it_cannot_make():
    command = "simulate fou start=stationary --seed 1"
    refused(command, "kappa=0", saying="larger kappa")
    refused(command, "kappa=1..2", saying="one kappa")
    refused(command, "hurst=0.3..0.99 kappa=0.001 --steps 1000", saying="too smooth")
    refused(command, "--noise", saying="without its driving noise")


@pytest.mark.parametrize("hurst", [0.1, 0.8])
def test_fou_from_a_fixed_start_nears_its_law(simulate, hurst):
    model = f"fou hurst={hurst} kappa=1.5 theta=1 sigma=2 x0=-3 --horizon 2"
    times = np.linspace(0, 2, 5)
    mean = 1 - 4 * np.exp(-1.5 * times)
    x = simulate(model, "--steps 256 --every 64 --paths 30000")
    assert_gaussian(x[:, 1:], 4 * fou_covariance(hurst, 1.5, times), mean[1:])
    assert_mean(simulate(model, "--steps 1")[:, 1], mean[-1])


@pytest.mark.parametrize("hurst", [0.2, 0.8])
def test_fgbm_has_no_ito_term(simulate, hurst):
    s = simulate(f"fgbm hurst={hurst} mu=0.1 sigma=0.4 s0=50 --horizon 3 --steps 3 --paths 50000")
    t = np.arange(4.0)
    assert_gaussian(np.log(s[:, 1:] / 50), 0.16 * fbm_covariance(hurst, t[1:]), 0.1 * t[1:])
    assert_mean(s, 50 * np.exp(0.1 * t + 0.08 * t ** (2 * hurst)))


@pytest.mark.parametrize("model", ["fcir", "fjacobi"])
def test_with_no_noise_one_step_gives_the_mean_curve(simulate, model):
    x = simulate(model, "kappa=2 theta=0.2 sigma=0 x0=0.9 --steps 1 --paths 3")
    np.testing.assert_allclose(x[:, 1], 0.2 + 0.7 * np.exp(-2), rtol=1e-6)


def test_fcir_at_one_half_is_stratonovichs_cir(simulate):
    """Ito's form of it has sigma^2 / 4 more inflow."""
    x = simulate(
        "fcir hurst=0.5 kappa=2 theta=0.1 sigma=0.8 x0=0.3 --steps 64 --at 1 --paths 50000"
    )
    unit = 0.64 * (1 - np.exp(-2)) / 8
    law = stats.ncx2(4 * 0.2 / 0.64 + 1, 0.3 * np.exp(-2) / unit, scale=unit)
    assert_distribution(x[:, 0], law.cdf)


def test_fjacobi_at_one_half_settles_in_stratonovichs_beta(simulate):
    model = "fjacobi hurst=0.5 kappa=2 theta=0.3 sigma=1 x0=0.9"
    x = simulate(model, "--horizon 3 --steps 128 --at 3 --paths 40000")
    assert_distribution(x[:, 0], stats.beta(1.2 + 0.5, 2.8 + 0.5).cdf)


@pytest.mark.parametrize("hurst", [0.2, 0.8])
def test_far_from_zero_the_root_of_fcir_is_fou(simulate, hurst):
    model = f"fcir hurst={hurst} kappa=2 theta=0 sigma=0.5 x0=36"
    root = np.sqrt(simulate(model, "--steps 128 --every 32 --paths 30000")[:, 1:])
    times = np.linspace(0, 1, 5)
    assert_gaussian(root, fou_covariance(hurst, 1, times) / 16, 6 * np.exp(-times[1:]))


@pytest.mark.parametrize("hurst", [0.2, 0.8])
def test_with_no_drift_the_angle_of_fjacobi_is_fbm(simulate, hurst):
    x = simulate(f"fjacobi hurst={hurst} kappa=0 sigma=0.2 x0=0.4 --steps 1 --paths 50000")
    assert_white((np.arcsin(np.sqrt(x[:, 1:])) - np.arcsin(np.sqrt(0.4))) / 0.1)


@pytest.mark.parametrize(("hurst", "most"), [(0.3, 0.01), (0.7, 0.0005)])
@pytest.mark.parametrize("model", ["fcir", "fjacobi"])
def test_paths_solve_their_equation_for_the_driving_noise(simulate, model, hurst, most):
    """The reference is Heun's method on X itself, eight times finer, on straight noise."""
    given = f"hurst={hurst} kappa=3 theta=0.6 sigma=0.3 x0=0.3 --steps 100 --paths 50 --noise"
    x, w = simulate(model, given).swapaxes(0, 1)

    def change(value, noise):
        squared = value if model == "fcir" else value * (1 - value)
        return 3 * (0.6 - value) / 800 + 0.3 * np.sqrt(squared) * noise / 8

    value = x[:, 0]
    for noise in np.repeat(np.diff(w).T, 8, axis=0):
        first = change(value, noise)
        value = value + (first + change(value + first, noise)) / 2
    assert np.abs(x[:, -1] - value).max() < most * value.std()


@pytest.mark.parametrize(("model", "top"), [("fcir", np.inf), ("fjacobi", 1)])
def test_rough_paths_are_reflected_and_do_not_stick(simulate, model, top):
    x = simulate(model, "hurst=0.1 theta=0.05 sigma=2 x0=0 scheme=plain --steps 200 --paths 500")[
        :, 1:
    ]
    assert np.all((x > 0) & (x < top))


@pytest.mark.parametrize(
    "model",
    [
        "fcir hurst=0.1",
        "fcir hurst=0.05..0.45",
        "fcir hurst=0.2 sigma=0.5 x0=0",
        "fjacobi hurst=0.1 theta=0.1 x0=0.1",
        "fjacobi hurst=0.1 theta=0.9 x0=0.9",
    ],
)
def test_a_grid_that_misses_the_reflections_is_refused(model):
    refused("simulate --seed 1", model, saying=["between the steps", "scheme=plain"])


def test_the_advised_steps_are_accepted_and_close_to_a_finer_grid(simulate):
    """Both grids have the same noise, so the difference of their means is sharp."""
    model = "fcir hurst=0.35 sigma=1"
    advice = refused("simulate --seed 1 --steps 16", model, saying="take ").stderr
    steps = int(advice.split("take ")[1].split()[0])
    assert simulate(model, f"--steps {steps} --paths 2").shape == (2, steps + 1)
    fine, w = simulate(model, f"--steps {64 * steps} --every 64 --paths 2000 --noise").swapaxes(
        0, 1
    )
    pull = -np.expm1(-0.5 / steps)
    x = fine[:, 0]
    for shock in np.diff(w).T:
        x = (np.sqrt(x + pull * (0.04 - x)) + shock / 2) ** 2
        x += pull * (0.04 - x)
    assert 0.95 < x.mean() / fine[:, -1].mean() < 0.99
