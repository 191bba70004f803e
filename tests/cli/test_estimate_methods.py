"""Each estimator against a plain version of it, published results, and series of known memory."""

import json

import estimators
import numpy as np
import pytest
from command import ROOT, run
from estimators import METHODS, arfima, difference, estimate, fgn, field
from scipy import optimize

SHARED = ROOT.parent / "shared"
PEERS = {
    "gph": ("gph_d", 0),
    "sperio": ("sperio_d", 0),
    "lw": ("lw_d", 0),
    "elw": ("elw_two_step_d", 0),
    "whittle": ("whittle_fgn_hurst", 0.5),
    "arfima": ("whittle_arfima_hurst", 0.5),
    "dfa": ("dfa", 0.5),
    "rs": ("rs", 0.5),
}


@pytest.mark.skipif(not SHARED.is_dir(), reason=f"there is no {SHARED}")
@pytest.mark.parametrize(
    ("name", "method"),
    [("nile_minima", m) for m in PEERS] + [("log_brent", m) for m in list(PEERS)[:4]],
)
def test_other_packages_results(name, method):
    known = json.loads((SHARED / "reference" / "peer_results.json").read_text())["series"][name]
    flags = f"--json --method {method} --column {known['column']}" + " --log" * known["log"]
    (result,) = json.loads(run("estimate", SHARED / "data" / known["file"], flags).stdout)
    key, offset = PEERS[method]
    assert result["n"] == known["n"]
    assert result["d"] + offset == pytest.approx(known[key], abs=1e-5)


@pytest.mark.parametrize("length", [32, 70, 257, 1000, 1024])
@pytest.mark.parametrize("method", [m for m in METHODS if m not in ("whittle-noise", "arfima")])
def test_the_plain_formula(method, length):
    series = np.vstack([fgn(hurst, length, seed=length) for hurst in (0.02, 0.3, 0.7, 0.98)]) + 5
    expected = [getattr(estimators, method)(values) for values in series]
    found = field(estimate(series, "--no-increments --method", method), "d")
    np.testing.assert_allclose(found, expected, rtol=0, atol=5e-6)


@pytest.mark.parametrize("method", ["lw", "elw", "gph", "sperio"])
def test_a_chosen_bandwidth(method):
    (values,) = fgn(0.7, 500)
    (result,) = estimate(values, "--bandwidth 120 --method", method)
    assert result["d"] == pytest.approx(getattr(estimators, method)(values, 120), abs=5e-6)


def test_whittle_on_a_series_too_long_to_keep_every_spectrum():
    (values,) = fgn(0.8, 100_003)
    for result in estimate([values, values], "--method whittle --threads 1"):
        assert result["d"] == pytest.approx(estimators.whittle(values), abs=1e-6)


@pytest.mark.parametrize("d", [-0.4, 0.45, 0.6, 0.7, 1, 1.6])
def test_exact_local_whittle_past_stationarity(d):
    series = 1000 + difference(np.random.default_rng(1).standard_normal((100, 1000)), -d)
    found = field(estimate(series, "--method elw"), "d")
    assert found.mean() == pytest.approx(d, abs=0.03)
    np.testing.assert_allclose(found[:3], [estimators.elw(x) for x in series[:3]], atol=5e-6)


# The bias that docs/estimation.md gives for 1,024 values of fGn, where it is not small.
BIAS = {
    ("whittle-noise", 0.7): 0.03,
    ("arfima", 0.3): -0.06,
    ("arfima", 0.7): 0.04,
    ("sperio", 0.3): -0.02,
    ("sperio", 0.7): -0.03,
    ("dfa", 0.3): 0.05,
    ("dfa", 0.7): 0.02,
    ("rs", 0.3): 0.06,
    ("rs", 0.7): -0.07,
}


@pytest.mark.parametrize("hurst", [0.3, 0.7])
@pytest.mark.parametrize("method", METHODS)
def test_simulated_noise_gives_its_hurst_and_its_error(method, hurst):
    series = fgn(hurst, 1024, 80 if method == "whittle-noise" else 600)
    results = estimate(series, "--no-increments --method", method)
    found = field(results, "d") + 0.5
    margin = 0.01 + 3 * found.std() / np.sqrt(len(found))
    assert found.mean() == pytest.approx(hurst + BIAS.get((method, hurst), 0), abs=margin)
    errors = field(results, "se")
    if method in ("dfa", "rs"):
        assert np.isnan(errors).all()
    elif method == "whittle-noise":
        assert np.mean(abs(found - hurst) < 1.96 * errors) > 0.9
    else:
        assert errors.mean() == pytest.approx(found.std(), rel=0.12)


@pytest.mark.parametrize(
    ("d", "ar", "ma"),
    [(0.3, [], []), (0.3, [-0.5], []), (-0.2, [], [0.5]), (0.1, [0.5, -0.4], [0.4, 0.3])],
)
def test_arfima_gives_its_coefficients_and_their_errors(d, ar, ma):
    series = arfima(d, ar, ma, 2048, 120)
    results = estimate(series, f"--method arfima --ar {len(ar)} --ma {len(ma)}")
    found = np.array([[r["d"], *r["ar"], *r["ma"]] for r in results])
    errors = np.array([[r["se"], *r["ar_se"], *r["ma_se"]] for r in results])
    np.testing.assert_allclose(found.mean(0), [d, *ar, *ma], atol=0.025)
    np.testing.assert_allclose(errors.mean(0), found.std(0), rtol=0.2)
    best = optimize.minimize(estimators.arfima_objective, [d, *ar, *ma], (series[0], len(ar)))
    np.testing.assert_allclose(found[0], best.x, atol=1e-4)


def test_arfima_finds_the_lower_of_two_minima():
    series = arfima(0.3, [0.5], [], 256, 30)
    wins = set()
    for values, result in zip(series, estimate(series, "--method arfima --ar 1"), strict=True):
        options = {"args": (values, 1), "bounds": [(-0.5, 1), (-0.999, 0.999)]}
        starts = ([0.8, 0], [-0.3, 0.95])
        ends = [optimize.minimize(estimators.arfima_objective, x, **options).fun for x in starts]
        found = estimators.arfima_objective([result["d"], *result["ar"]], values, 1)
        assert found <= min(ends) + 1e-9
        if abs(ends[0] - ends[1]) > 1e-6:
            wins.add(np.argmin(ends))
    assert wins == {0, 1}


def test_whittle_with_noise_is_the_greatest_likelihood():
    path = np.cumsum(fgn(0.5, 121)) + 0.7 * np.random.default_rng(2).standard_normal(121)
    (result,) = estimate(path, "--method whittle-noise --increments")

    def profile(hurst):
        def at(log_ratio):
            return estimators.noise_deviance(np.diff(path), hurst, np.exp(log_ratio))

        return at(estimators.least(lambda log_ratio: at(log_ratio)[0], -20, 10))

    hurst = result["hurst"]
    deviance, noise = profile(hurst)
    assert result["noise"] == pytest.approx(noise, rel=1e-3)
    assert deviance < min(profile(hurst - 0.001)[0], profile(hurst + 0.001)[0])
    ends = [hurst - 1.96 * result["se"], hurst + 1.96 * result["se"]]
    rises = [profile(end)[0] - deviance for end in ends if 0 < end < 1]
    assert min(rises) == pytest.approx(1.96**2, abs=0.05)


def test_white_noise_is_a_half_with_no_noise_though_any_hurst_fits():
    results = estimate(fgn(0.5, 500, 21), "--method whittle-noise")
    assert np.median(abs(field(results, "d"))) < 0.04
    assert np.median(field(results, "noise")) == 0
    assert np.median(field(results, "se")) > 0.25


@pytest.mark.parametrize(("hurst", "step"), [(0.1, 0.6), (0.5, 0.2)])
def test_noise_in_a_volatility_proxy_is_not_taken_for_roughness(hurst, step):
    log_variance = step * np.cumsum(fgn(hurst, 2500, 40), axis=1)
    returns = np.exp(log_variance / 2) * np.random.default_rng(2).standard_normal((40, 2500))
    assert field(estimate(returns**2, "--log --increments --method whittle"), "hurst").mean() < 0.05
    results = estimate(returns**2, "--log --increments --method whittle-noise")
    found = field(results, "hurst")
    assert found.mean() == pytest.approx(hurst, abs=0.06)
    assert np.mean(abs(found - hurst) < 1.96 * field(results, "se")) >= 0.9


@pytest.mark.parametrize("method", METHODS)
def test_level_and_scale_do_not_matter(method):
    (values,) = fgn(0.7, 300)
    series = [values, values + 1e6, values * 1e-310, values * -4e307]
    found = field(estimate(series, "--method", method), "d")
    np.testing.assert_allclose(found, found[0], rtol=0, atol=2e-5)
    path = np.r_[0, np.cumsum(values + 3)]
    (result,) = estimate(path, "--increments --method", method)
    assert (result["n"], result["d"]) == (300, pytest.approx(found[0], abs=2e-5))
