"""`hurstle unitroot`, against statsmodels and against a regression in exact arithmetic."""

import json
import os
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from command import NAN, ROOT, npy_bytes, refused, rows_of, run
from scipy import signal
from statsmodels.tsa.stattools import adfuller, kpss

SHARED = ROOT.parent / "shared"
RULES = {"aic": "AIC", "bic": "BIC", "tstat": "t-stat"}
pytestmark = pytest.mark.filterwarnings("ignore")


def results_of(values, *flags, **options):
    return json.loads(run("unitroot - --json", *flags, input=npy_bytes(values), **options).stdout)


def noise(*shape, seed=1):
    return np.random.default_rng(seed).standard_normal(shape)


def assorted(length):
    """Between them their statistics fall in every piece of the p-value's formula."""
    shocks = noise(9, length, seed=length)
    time = np.arange(length)
    return np.array(
        [
            shocks[0],
            100 + shocks[1].cumsum(),
            signal.lfilter([1], [1, -0.9], shocks[2]),
            signal.lfilter([1, -0.7], [1, -1], shocks[3]),
            signal.lfilter([1], [1, -1.5, 0.7, -0.2], shocks[4]),
            0.05 * time + shocks[5],
            (0.3 + shocks[6]).cumsum(),
            signal.lfilter([1], [1, -1 - 5 / length], shocks[7]),
            np.round(shocks[8].cumsum() / 2),
        ]
    )


def assert_matches(found, statistic, p_value, lags, nobs):
    assert (found["lags"], found["nobs"], found["status"]) == (lags, nobs, "ok")
    assert found["statistic"] == pytest.approx(statistic, rel=1e-8, abs=1e-9)
    assert found["p_value"] == pytest.approx(p_value, rel=1e-6, abs=0)


@pytest.mark.parametrize("regression", ["n", "c", "ct"])
@pytest.mark.parametrize("lags", ["aic", "bic", "tstat", "0", "1", "9"])
def test_adf_is_that_of_statsmodels(regression, lags):
    rule = {"autolag": RULES[lags]} if lags in RULES else {"autolag": None, "maxlag": int(lags)}
    for length in (50 if lags in RULES else 31, 100, 521):
        values = assorted(length)
        found = results_of(values, "--regression", regression, "--lags", lags)
        for result, series in zip(found, values, strict=True):
            assert_matches(result, *adfuller(series, regression=regression, **rule)[:4])


@pytest.mark.parametrize("regression", ["c", "ct"])
@pytest.mark.parametrize("lags", [None, 0, 7, 30])
def test_kpss_is_that_of_statsmodels(regression, lags):
    flags = "" if lags is None else f"--lags {lags}"
    for length in (31, 100, 521, 4099):
        values = np.vstack([assorted(length), np.diff(noise(length + 1))])
        found = results_of(values, "--test kpss --regression", regression, flags)
        for result, series in zip(found, values, strict=True):
            expected = kpss(series, regression, "auto" if lags is None else lags)
            assert_matches(result, *expected[:3], length)


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_long_series_at_each_vector_level(level):
    values = assorted(4200)[3:5]
    found = results_of(values, env=os.environ | {"HURSTLE_ISA": level})
    for result, series in zip(found, values, strict=True):
        assert_matches(result, *adfuller(series)[:4])


@pytest.mark.parametrize("regression", ["c", "ct"])
def test_short_series_try_fewer_lags(regression):
    shortest = 2 + 2 * len(regression)
    for length in (*range(shortest, 24), 33, 34, 44, 46, 49):
        values = noise(length, seed=length)
        (found,) = results_of(values, "--regression", regression)
        most = max(0, (length - 10 * len(regression)) // 12)
        assert_matches(found, *adfuller(values, most, regression)[:4])
    too_few = npy_bytes(noise(shortest - 1))
    refused("unitroot - --regression", regression, input=too_few, saying="too short")


@pytest.mark.parametrize("length", [12, 16, 22, 30, 34, 46])
def test_few_short_random_walks_are_rejected(length):
    found = results_of(noise(8000, length).cumsum(axis=1))
    assert 0.04 < np.mean([each["p_value"] < 0.05 for each in found]) < 0.1


@pytest.mark.skipif(not SHARED.is_dir(), reason=f"there is no {SHARED}")
@pytest.mark.parametrize("name", ["nile_minima", "log_brent"])
@pytest.mark.parametrize(
    ("key", "flags"),
    [
        ("adf_c_aic", ""),
        ("adf_c_bic", "--lags bic"),
        ("adf_ct_aic", "--regression ct"),
        ("adf_c_1", "--lags 1"),
        ("kpss_c", "--test kpss"),
    ],
)
def test_recorded_results_on_public_data(name, key, flags):
    peer = json.loads((SHARED / "reference" / "peer_results.json").read_text())["series"][name]
    path = SHARED / "data" / peer["file"]
    printed = run("unitroot", path, "--json --column", peer["column"], "--log" * peer["log"], flags)
    (found,) = json.loads(printed.stdout)
    assert (found["column"], found["test"]) == (peer["column"], key.split("_")[0])
    assert_matches(found, **{"nobs": peer["n"]} | peer[key])


def exact_statistic(values, terms, lags):
    """By elimination on the normal equations, in rational numbers."""
    x = np.array([Fraction(value) for value in values])
    x = np.array([int(value) for value in x * max(value.denominator for value in x)], object)
    step = np.diff(x)
    rows = len(step) - lags
    columns = [np.arange(rows).astype(object) ** power for power in range(terms)]
    columns += [step[lags - lag : -lag] for lag in range(1, lags + 1)]
    design = np.array([*columns, x[lags:-1], step[lags:]])
    gram = design @ design.T * Fraction(1)
    for i in range(len(gram) - 1):
        gram[i + 1 :] -= np.outer(gram[i + 1 :, i] / gram[i, i], gram[i])
    square = gram[-2, -1] ** 2 / gram[-2, -2] / gram[-1, -1] * (rows - len(gram) + 1)
    return float(square) ** 0.5 * (1 if gram[-2, -1] > 0 else -1)


def with_outlier(place):
    values = noise(1000).cumsum()
    values[place] = 1e8
    return values


ILL_CONDITIONED = {
    "twice summed": noise(1000).cumsum().cumsum(),
    "four times summed": noise(1000).cumsum().cumsum().cumsum().cumsum(),
    "smooth": signal.lfilter(*signal.butter(6, 0.1), noise(1000)),
    "a sine with little noise": np.sin(0.1 * np.arange(1000)) + 1e-7 * noise(1000),
    "a steep line with little noise": 1e4 * np.arange(1000) + 1e-2 * noise(1000),
    "a parabola": np.arange(1000) ** 2 + 1e-2 * noise(1000),
    "explosive": signal.lfilter([1], [1, -1.015], noise(1000)),
    "a large offset": 1e12 + noise(1000).cumsum(),
    "an outlier first": with_outlier(0),
    "an outlier among the first lags": with_outlier(4),
    "an outlier last": with_outlier(-1),
}


@pytest.mark.parametrize("name", ILL_CONDITIONED)
@pytest.mark.parametrize(("terms", "regression"), [(0, "n"), (1, "c"), (2, "ct")])
def test_ill_conditioned_series_keep_six_digits(name, terms, regression):
    values = ILL_CONDITIONED[name]
    for lags in ("10", "bic"):
        (found,) = results_of(values, "--regression", regression, "--lags", lags)
        expected = exact_statistic(values, terms, found["lags"])
        assert found["statistic"] == pytest.approx(expected, rel=1e-6, abs=1e-6)


def test_the_lag_search_on_an_ill_conditioned_series():
    values = ILL_CONDITIONED["smooth"]
    for lags, rule in RULES.items():
        assert results_of(values, "--lags", lags)[0]["lags"] == adfuller(values, autolag=rule)[2]


def test_lags_that_repeat_others_are_left_out():
    values = np.concatenate([np.tile([1.0, 3.0], 100), noise(4)]).cumsum()
    (found,) = results_of(values, "--lags 12")
    assert_matches(found, *adfuller(values, maxlag=12, autolag=None)[:4])


def test_a_rate_that_is_pegged_until_its_last_rows():
    values = np.concatenate([np.full(200, 1.25), 1.25 + noise(8).cumsum()])
    (found,) = results_of(values, "--lags 3")
    assert_matches(found, *adfuller(values, maxlag=3, autolag=None)[:4])
    # Eight lags add up to the level, whose coefficient is then anything.
    refused("unitroot - --lags 8", input=npy_bytes(values), saying="degenerate")


@pytest.mark.parametrize("flags", ["", "--regression ct", "--test kpss"])
def test_an_offset_or_a_unit_changes_nothing(flags):
    # On this grid, adding 1e9 is exact.
    walk = np.round(noise(2000).cumsum() * 2**20) / 2**20
    first, *others = results_of(np.array([walk, walk + 1e9, walk * 1e300, walk * 1e-300]), flags)
    for other in others:
        assert other["statistic"] == pytest.approx(first["statistic"], rel=1e-10)
        assert other["lags"] == first["lags"]


TIME = np.arange(200.0)
DEGENERATE = {
    "odd numbers": 1 + 2 * TIME,
    "a few odd numbers": 1 + 2 * TIME[:22],
    "a constant": np.full(200, 0.1),
    "zeros": np.zeros(200),
    "a rounded line": 1e9 + 0.1 * TIME,
    "a line in single precision": (0.1 * TIME).astype(np.float32),
    "a running sum": np.full(200, 0.1).cumsum(),
    "a parabola": TIME**2,
    "steady growth": 100 * 1.01**TIME,
    "a sine": np.sin(TIME),
    "a cycle": TIME % 2,
}


@pytest.mark.parametrize("name", DEGENERATE)
@pytest.mark.parametrize("flags", ["", "--regression n", "--regression ct", "--lags 3"])
def test_a_series_without_noise_is_degenerate(name, flags):
    given = npy_bytes(DEGENERATE[name])
    assert not refused("unitroot -", flags, input=given, saying="degenerate").stdout


@pytest.mark.parametrize(("name", "regression"), [("a constant", "c"), ("a rounded line", "ct")])
def test_kpss_with_no_residuals_is_degenerate(name, regression):
    given = npy_bytes(DEGENERATE[name])
    refused("unitroot - --test kpss --regression", regression, input=given, saying="degenerate")


def test_each_column_has_its_own_status():
    walk = noise(80).cumsum()
    gappy = np.where(np.arange(80) % 7 == 0, NAN, walk)
    columns = {
        "=walk": walk,
        "gappy": gappy,
        "pegged": np.full(80, 1.9558),
        "empty": np.full(80, NAN),
        "new": np.where(np.arange(80) < 77, NAN, walk),
        "wild": np.where(np.arange(80) == 5, np.inf, walk),
    }
    lines = [",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]]
    Path("in.csv").write_text("\n".join(lines))
    result = run("unitroot in.csv --json")
    found = json.loads(result.stdout)
    assert [each["column"] for each in found] == list(columns)
    assert_matches(found[0], *adfuller(walk)[:4])
    assert_matches(found[1], *adfuller(gappy[~np.isnan(gappy)])[:4])
    statuses = ["degenerate", "no values", "too short", "missing or infinite values"]
    for each, status in zip(found[2:], statuses, strict=True):
        assert list(each.values())[2:] == [None, None, None, None, status]
        assert result.stderr.count(each["column"]) == 1

    header, *rows = rows_of(run("unitroot in.csv").stdout)
    assert header == list(found[0])
    assert rows[0][:2] == ["'=walk", "adf"]
    assert [float(cell) for cell in rows[0][2:6]] == list(found[0].values())[2:6]
    assert rows[2] == ["pegged", "adf", "", "", "", "", "degenerate"]


def test_a_flood_of_notices_is_cut_short():
    result = run("unitroot -", input=npy_bytes(np.vstack([noise(50), np.ones((25, 50))])))
    assert result.stderr.count("degenerate") == 1
    assert "25 series (series_2, " in result.stderr


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ("--lags -1", "--lags is '-1'"),
        ("--lags 1.5", "--lags is '1.5'"),
        ("--lags hqic", "aic, bic or tstat"),
        ("--lags 49", ["too short", "100 values", "--lags"]),
        ("--lags 1e18", "too short"),
        ("--test kpss --lags 100", "too short"),
        ("--test kpss --lags aic", "only ADF"),
        ("--test kpss --regression n", "KPSS needs"),
        ("--test pp", "adf"),
        ("--log", "log of"),
        ("--device tpu", "tpu"),
    ],
)
def test_bad_flags_are_refused(flags, saying):
    refused("unitroot -", flags, input=npy_bytes(noise(100)), saying=saying)


def test_a_file_is_needed_and_a_gpu_is_refused():
    refused("unitroot", saying="give the file")
    refused("unitroot - --device cuda", saying="only on the CPU", status=1)
