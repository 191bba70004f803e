import numpy as np
import pytest
from command import refused
from laws import assert_covariance, assert_distribution, assert_mean
from scipy import integrate, special, stats

CURVE = "0:0.02,0.7:0.05,1.3:0.01,4:0.04"
KNOTS = [0, 0.7, 1.3, 4]


def curve(t):
    return np.interp(t, KNOTS, [0.02, 0.05, 0.01, 0.04])


def area(function, end, start=0):
    return integrate.quad(function, start, end, points=KNOTS, limit=200)[0]


def loading(kappa, u):
    return u * special.exprel(-kappa * u)


def assert_responses(samples, responses, t, correlation=((1,),)):
    """Each sample is Gaussian: its response's integral against correlated Brownian motions."""
    for i, f in enumerate(responses):
        for j, g in enumerate(responses[i:], i):
            expected = area(lambda u, f=f, g=g: np.array(f(u)) @ correlation @ np.array(g(u)), t)
            assert_covariance(samples[i], samples[j], expected)


def one_factor(kappa, sigma):
    """The responses of r, its integral and W."""
    return [
        lambda u: [sigma * np.exp(-kappa * u)],
        lambda u: [sigma * loading(kappa, u)],
        lambda u: [1],
    ]


@pytest.mark.parametrize(("kappa", "steps"), [(0, 1), (1e-5, 1), (0.6, 1), (0.6, 7), (9, 1)])
def test_vasicek_is_jointly_gaussian_with_its_integral(simulate, kappa, steps):
    model = f"vasicek kappa={kappa} theta=0.06 sigma=0.1 r0=0.01 --horizon 3 --steps {steps}"
    r, integral, w = simulate(model, "--at 3 --noise")[:, :, 0].T
    assert_responses([r, integral, w], one_factor(kappa, 0.1), 3)
    law = stats.norm(0.06 - 0.05 * np.exp(-3 * kappa), 0.1 * np.sqrt(loading(2 * kappa, 3)))
    assert_distribution(r, law.cdf)
    convexity = 0.005 * area(lambda u: loading(kappa, u) ** 2, 3)
    assert_mean(np.exp(-integral), np.exp(-0.18 + 0.05 * loading(kappa, 3) + convexity))


def fractional_variance(response, hurst, t):
    """Of the integral of response(t - s) dB(s), as a sum over 2,000 steps."""
    lags = np.arange(-2000.0, 2001)
    covariance = np.diff(np.abs(lags) ** (2 * hurst), 2) / 2 * (t / 2000) ** (2 * hurst)
    weights = response((np.arange(2000) + 0.5) * t / 2000)
    return np.correlate(weights, weights, "full") @ covariance


@pytest.mark.parametrize("hurst", [0.2, 0.8])
def test_fvasicek_has_its_variance_and_bond_price(simulate, hurst):
    model = f"fvasicek hurst={hurst} kappa=0.6 theta=0.06 sigma=0.1 r0=0.01 --horizon 3"
    r, integral = simulate(model, "--steps 64 --at 3 --paths 100000")[:, :, 0].T
    assert_mean(r, 0.06 - 0.05 * np.exp(-1.8))
    assert_covariance(r, r, fractional_variance(lambda u: 0.1 * np.exp(-0.6 * u), hurst, 3))
    variance = fractional_variance(lambda u: 0.1 * loading(0.6, u), hurst, 3)
    assert_covariance(integral, integral, variance)
    assert_mean(np.exp(-integral), np.exp(-0.18 + 0.05 * loading(0.6, 3) + variance / 2))


ONE_FACTOR = [("ho_lee", 0), ("hull_white a=0.4", 0.4), ("hull_white a=5", 5)]


@pytest.mark.parametrize("steps", [1, 3, 30])
@pytest.mark.parametrize(("model", "a"), ONE_FACTOR)
def test_a_drift_curve_is_integrated_exactly(simulate, model, a, steps):
    words = f"theta={CURVE} r0=0.01 sigma=0 --horizon 3 --steps {steps} --at 3 --paths 1"
    expected = [
        0.01 * np.exp(-3 * a) + area(lambda s: curve(s) * np.exp(-a * (3 - s)), 3),
        0.01 * loading(a, 3) + area(lambda s: curve(s) * loading(a, 3 - s), 3),
    ]
    np.testing.assert_allclose(simulate(model, words)[0, :, 0], expected, rtol=3e-6)


@pytest.mark.parametrize(("model", "a"), ONE_FACTOR)
def test_a_forward_curve_is_repriced_on_coarse_steps(simulate, model, a):
    paths = simulate(model, f"forward={CURVE} sigma=0.1 --horizon 3 --steps 2 --noise")
    r, integral, _ = paths.swapaxes(0, 1)
    assert_responses(paths[:, :, 2].T, one_factor(a, 0.1), 3)
    for i, t in enumerate([0, 1.5, 3]):
        bond = np.exp(-area(curve, t))
        assert_mean(np.exp(-integral[:, i]), bond)
        assert_mean(r[:, i] * np.exp(-integral[:, i]), curve(t) * bond)


def test_a_forward_curve_and_a_drift_are_not_both_taken():
    refused("simulate hull_white forward=0.02 r0=0.05", saying="forward sets theta and r0")
    refused("simulate ho_lee forward=0:0 theta=0.01", saying="forward sets theta and r0")


@pytest.mark.parametrize(
    ("a", "b", "rho", "steps"), [(9, 0.05, -0.8, 1), (0.5, 0, 1, 1), (0.5, 2, 0.6, 4)]
)
def test_hull_white_2f_has_its_covariances_and_reprices_the_curve(simulate, a, b, rho, steps):
    model = f"hull_white_2f a={a} b={b} sigma1=0.3 sigma2=0.05 rho={rho} forward={CURVE}"
    paths = simulate(model, f"--horizon 3 --steps {steps} --at 3")[:, :, 0].T
    responses = [
        lambda u: [0.3 * np.exp(-a * u), 0.05 * np.exp(-b * u)],
        lambda u: [0.3 * loading(a, u), 0.05 * loading(b, u)],
        lambda u: [0.3 * np.exp(-a * u), 0],
        lambda u: [0, 0.05 * np.exp(-b * u)],
    ]
    assert_responses(paths, responses, 3, [[1, rho], [rho, 1]])
    bond = np.exp(-area(curve, 3))
    assert_mean(np.exp(-paths[1]), bond)
    assert_mean(paths[0] * np.exp(-paths[1]), curve(3) * bond)


def test_two_factors_convexity_is_exact(simulate):
    """The mean of an antithetic pair has no noise."""
    model = "hull_white_2f a=4 b=0.1 sigma1=0.5 sigma2=0.1 rho=-0.7 forward=0 --horizon 3"
    r, integral = simulate(model, "--steps 2 --at 3 --paths 2 --antithetic").mean(axis=0)[:2, 0]

    def convexity(u):
        first, second = 0.5 * loading(4, u), 0.1 * loading(0.1, u)
        return (first**2 + second**2 - 1.4 * first * second) / 2

    np.testing.assert_allclose([r, integral], [convexity(3), area(convexity, 3)], rtol=1e-5)


HJM = f"hjm sigma=0:0.05,1:0.12,4:0.02 forward={CURVE} maturities=0.5,1,2.2,3,5 --horizon 2"


def hjm_volatility(term):
    return np.interp(term, [0, 1, 4], [0.05, 0.12, 0.02])


@pytest.mark.parametrize("steps", [1, 3, 20])
def test_hjms_discounted_bonds_are_martingales(simulate, steps):
    paths = simulate(HJM, f"--steps {steps} --at 2 --antithetic")[:, :, 0]
    bonds = np.exp(-paths[:, [1]] - np.cumsum(paths[:, 4:] * [0.2, 0.8, 2], axis=1))
    pairs = (bonds[::2] + bonds[1::2]) / 2
    assert_mean(pairs, [np.exp(-area(curve, date)) for date in [2.2, 3, 5]])


@pytest.mark.parametrize("steps", [3, 18])
def test_hjm_prices_todays_bonds_between_its_maturities(simulate, steps):
    """The integral is Gaussian, so its mean and its responses to the noise give the exact price."""
    model = HJM.replace("--horizon 2", "--horizon 4.5")
    paths = simulate(model, f"--steps {steps} --paths 200 --noise")
    shocks = np.column_stack([np.ones(200), np.diff(paths[:, -1]) / np.sqrt(4.5 / steps)])
    mean, *responses = np.linalg.lstsq(shocks, paths[:, 1], rcond=None)[0]
    log_prices = np.square(responses).sum(axis=0) / 2 - mean
    expected = [-area(curve, date) for date in np.linspace(0, 4.5, steps + 1)]
    np.testing.assert_allclose(log_prices, expected, rtol=0, atol=1e-6)


def test_hjms_short_rate_is_what_its_integral_earns(simulate):
    r, integral = simulate(HJM, "--steps 2000 --paths 4")[:, :2].swapaxes(0, 1)
    np.testing.assert_allclose(r[:, 0], curve(0), rtol=1e-6)
    np.testing.assert_allclose(np.diff(integral) * 1000, r[:, :-1], rtol=0, atol=2e-4)


def test_hjms_forwards_have_their_covariance(simulate):
    forwards = simulate(HJM, "--steps 20 --at 2")[:, 5:, 0].T
    responses = [
        lambda u, start=start, end=end: [
            hjm_volatility(u - 2 + start + (end - start) * (np.arange(200) + 0.5) / 200).mean()
        ]
        for start, end in [(2.2, 3), (3, 5)]
    ]
    assert_responses(forwards, responses, 2)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("maturities=1,3,2", "2 follows 3"),
        ("--horizon 11", "maturities end at 10"),
        ("maturities=" + ",".join(map(str, range(1, 22))), "from 1 to 20"),
    ],
)
def test_hjm_refuses_bad_maturities(words, saying):
    refused("simulate hjm", words, saying=saying)
