"""With no flags, `estimate` is right on series that are not plain fGn, or names the cause."""

import json

import numpy as np
import pytest
from command import ROOT, npy_bytes, refused, run
from estimators import arfima, estimate, fgn, field

DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"there is no {DATA}")
LENGTH = 2500


def normals(*shape):
    return np.random.default_rng(3).standard_normal(shape)


def coverage(results, d=0):
    return np.mean(abs(field(results, "d") - d) < 1.96 * field(results, "se"))


def are_ok(results):
    return np.array([each["status"] == "ok" for each in results])


def coverage_where_ok(results, d=0):
    """Of the memory of the values, whichever side was taken."""
    misses = field(results, "d") + field(results, "increments") - d
    return np.mean((abs(misses) < 1.96 * field(results, "se"))[are_ok(results)])


def of_file(name, flags=""):
    (result,) = json.loads(run("estimate", DATA / name, "--json", flags).stdout)
    return result


def test_prices_are_taken_for_a_path():
    prices = 100 + normals(300).cumsum()
    (found,) = estimate(prices)
    assert found == estimate(prices, "--increments")[0]
    assert (found["increments"], found["method"], found["status"]) == (True, "whittle", "ok")
    assert found["hurst"] == pytest.approx(0.5, abs=0.08)
    assert "path" in run("estimate -", input=npy_bytes(prices)).stderr
    (level,) = estimate(prices, "--no-increments")
    assert (level["increments"], level["hurst"], level["path_warning"]) == (False, None, True)
    assert level["d"] == pytest.approx(1, abs=2 * level["se"])


@pytest.mark.parametrize("hurst", [0.05, 0.1, 0.3, 0.5, 0.7, 0.95])
@pytest.mark.parametrize("is_path", [False, True])
def test_on_fgn_and_fbm_little_of_whittles_precision_is_lost(hurst, is_path):
    noise = fgn(hurst, LENGTH, 400)
    found = estimate(noise.cumsum(axis=1) if is_path else noise)
    ok = are_ok(found)
    assert ok.mean() > 0.97
    assert set(field(found, "increments")[ok]) == {is_path}
    whittle = estimate(noise, "--method whittle --no-increments")
    errors = [np.linalg.norm(field(each, "hurst")[ok] - hurst) for each in (found, whittle)]
    assert errors[0] < 1.3 * errors[1]


@pytest.mark.parametrize("ar", [0.2, 0.35, 0.5])
def test_short_memory_is_not_taken_for_long(ar):
    series = arfima(0, [ar], [], LENGTH, 1000)
    found = estimate(series)
    assert coverage(found) >= 0.85
    assert np.mean([each["method"] == "lw" for each in found]) > 0.85
    assert field(estimate(series, "--method whittle"), "poor_fit").mean() > 0.85


@pytest.mark.parametrize("length", [100, 250, 500])
@pytest.mark.parametrize("ar", [0.3, 0.5, 0.7])
def test_a_short_series_has_an_interval_that_holds_short_memory(ar, length):
    found = estimate(arfima(0, [ar], [], length, 400))
    assert are_ok(found).mean() > 0.5
    assert coverage_where_ok(found) >= 0.85


def test_seasonal_short_memory_is_not_taken_for_long():
    assert coverage(estimate(arfima(0, [0, 0, 0, 0, 0.3], [], LENGTH, 300))) >= 0.9


@pytest.mark.parametrize(("d", "most"), [(0.2, 0), (0.3, 0.005), (0.4, 0.025)])
def test_long_memory_is_not_taken_for_a_rough_path(d, most):
    found = estimate(arfima(d, [], [], LENGTH, 400))
    assert field(found, "increments").mean() <= most
    assert are_ok(found).mean() > 1 - d
    assert coverage_where_ok(found, d) >= 0.85


def garch_returns(series):
    returns = normals(LENGTH, series)
    variance = np.ones(series)
    for day in returns:
        day *= np.sqrt(variance)
        variance = 0.02 + 0.1 * day**2 + 0.88 * variance
    return returns.T


@pytest.mark.parametrize("proxy", [np.abs, np.square, lambda x: np.log(abs(x))])
def test_stationary_volatility_is_not_a_rough_path(proxy):
    found = estimate(proxy(garch_returns(100)))
    assert are_ok(found).all()
    assert not field(found, "increments").any()
    assert 0.25 < np.median(field(found, "d")) < 0.5


@needs_data
def test_brents_absolute_returns_have_long_memory():
    prices = np.loadtxt(DATA / "eia_brent_daily.csv", delimiter=",", skiprows=1, usecols=1)
    sizes = abs(np.diff(np.log(prices)))
    assert estimate(sizes)[0]["d"] == pytest.approx(0.476, abs=0.05)
    assert not field(estimate(sizes[:9000].reshape(9, 1000)), "increments").any()


def test_log_realised_variance_is_a_rough_path():
    sampling = np.random.default_rng(3).chisquare(78, (100, LENGTH))
    found = estimate(0.6 * fgn(0.1, LENGTH, 100).cumsum(axis=1) + np.log(sampling))
    assert field(found, "increments").mean() > 0.95
    assert np.nanmedian(field(found, "hurst")) == pytest.approx(0.1, abs=0.015)


def test_what_could_be_either_is_refused_until_a_flag_settles_it():
    series = np.sqrt(abs(garch_returns(50)))
    found = estimate(series)
    ambiguous = series[[each["status"] == "ambiguous" for each in found]]
    assert len(ambiguous) > 35
    saying = ["ambiguous", "trend", "pass --increments", "--no-increments"]
    refused("estimate -", input=npy_bytes(ambiguous[0]), saying=saying)
    assert are_ok(estimate(ambiguous, "--no-increments")).all()
    paths = fgn(0.1, 250, 50).cumsum(axis=1)
    settled = estimate(paths[~are_ok(estimate(paths))], "--increments")
    assert are_ok(settled).mean() > 0.9
    assert coverage(settled, -0.4) >= 0.8


def test_a_walk_with_too_few_increments_is_not_advised_to_take_them():
    walk = npy_bytes(np.arange(32) + normals(32).cumsum())
    refused("estimate -", input=walk, saying="path needs 33")
    warning = run("estimate - --method lw", input=walk).stderr
    assert "too few increments" in warning
    assert "--increments" not in warning


def test_the_band_narrows_as_short_memory_grows():
    bands = [
        np.median(field(estimate(arfima(0, [ar], [], LENGTH, 50)), "bandwidth"))
        for ar in (0.3, 0.5, 0.8)
    ]
    assert int(LENGTH**0.65) == bands[0] > bands[1] > bands[2]


@pytest.mark.parametrize("method", ["auto", "whittle", "lw", "gph", "arfima", "variogram"])
def test_errors_hold_under_changing_volatility(method):
    returns = np.random.default_rng(4).standard_t(5, (LENGTH, 400)) * np.sqrt(3 / 5)
    variance = np.ones(400)
    for day in returns:
        day *= np.sqrt(variance)
        variance = 0.01 + 0.12 * day**2 + 0.87 * variance
    assert 0.9 <= coverage(estimate(returns.T, "--method", method)) <= 0.99


@needs_data
@pytest.mark.parametrize("part", [slice(LENGTH), slice(-LENGTH, None), slice(None)])
def test_errors_hold_on_brents_returns_with_random_signs(part):
    prices = np.loadtxt(DATA / "eia_brent_daily.csv", delimiter=",", skiprows=1, usecols=1)
    returns = np.diff(np.log(prices))[part]
    assert 0.9 <= coverage(estimate(returns * np.sign(normals(400, len(returns))))) <= 0.99


@pytest.mark.parametrize(("period", "size"), [(365.25, 3), (200, 50), (30.4, 0.5), (7, 1)])
@pytest.mark.parametrize("is_path", [False, True])
def test_a_cycle_is_taken_out_and_named(period, size, is_path):
    angles = 2 * np.pi * np.arange(1460) / period + np.arange(40)[:, None]
    series = size * np.sin(angles) + normals(40, 1460)
    found = estimate(series.cumsum(axis=1) if is_path else series)
    assert np.median(field(found, "hurst")) == pytest.approx(0.5, abs=0.015)
    assert coverage(found) >= 0.85
    np.testing.assert_allclose(field(found, "period"), period, rtol=0.02)


@pytest.mark.parametrize("length", [365, 500, 730])
@pytest.mark.parametrize("size", [2, 50])
def test_a_cycle_that_turns_once_or_twice_is_taken_out(length, size):
    angles = 2 * np.pi * np.arange(length) / 365 + np.arange(100)[:, None]
    found = estimate(size * np.sin(angles) + normals(100, length))
    assert np.nanmedian(field(found, "hurst")) == pytest.approx(0.5, abs=0.03)
    assert coverage(found) >= 0.85
    assert np.nanmedian(field(found, "period")) == pytest.approx(365, rel=0.02)


@pytest.mark.parametrize("rise", [2, 20, 2000])
def test_a_trend_is_taken_out_and_named(rise):
    series = normals(100, 1000) + np.linspace(0, rise, 1000)
    assert coverage(estimate(series)) >= 0.85
    assert "a trend was taken out" in run("estimate -", input=npy_bytes(series[0])).stderr


def test_a_long_cause_is_not_cut_off():
    season = 3 * np.sin(2 * np.pi * np.arange(LENGTH) / 365.25) + normals(LENGTH)
    saying = ["without its cycle", "has been differenced"]
    refused("estimate - --increments", input=npy_bytes(season), saying=saying)


def test_a_cycle_of_any_shape_is_taken_out():
    months = 4 * normals(12)[np.arange(600) % 12]
    (noise,) = fgn(0.7, 600)
    found, clean = estimate([months + noise, noise])
    assert found["hurst"] == pytest.approx(clean["hurst"], abs=0.01)


def test_what_is_only_cycles_is_refused_by_its_period():
    sine = np.sin(2 * np.pi * np.arange(1000) / 73)
    refused("estimate -", input=npy_bytes(sine), saying=["cycl", "73 steps"])
    pulses = 100.0 * (np.arange(5000) % 100 == 0) + normals(5000)
    refused("estimate -", input=npy_bytes(pulses), saying="cycl")


def test_a_result_at_a_bound_is_never_ok():
    walk = normals(1000).cumsum()
    (found,) = estimate(walk, "--method whittle --no-increments")
    assert (found["hurst"], found["status"]) == (pytest.approx(0.999), "at a bound")
    refused("estimate -", input=npy_bytes(np.diff(normals(3000), 2)), saying="differenced")


def test_arfima_with_a_unit_root_is_never_ok():
    walks = arfima(0, [0.999], [], 3000, 20)
    found = estimate(walks, "--method arfima --ar 1")
    near_one = [each for each in found if each["ar"][0] > 0.997]
    assert near_one
    assert {each["status"] for each in near_one} == {"at a bound"}
    plain = estimate(arfima(0.2, [0.5], [], 3000, 20), "--method arfima --ar 1")
    assert {each["status"] for each in plain} == {"ok"}


@needs_data
def test_exact_local_whittle_stops_at_the_nearer_minimum():
    assert of_file("nile_flow.csv", "--method elw")["d"] == pytest.approx(0.446, abs=5e-4)
