"""What `estimate` prints, warns of and refuses."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import ROOT, npy_bytes, refused, rows_of, run
from estimators import METHODS, estimate, fgn, field

DATA = ROOT.parent / "shared" / "data"
(NOISE,) = fgn(0.7, 200)


def csv_of(**columns):
    cells = (
        ["" if np.isnan(x) else str(x) for x in row] for row in zip(*columns.values(), strict=True)
    )
    return "\n".join(",".join(row) for row in (columns, *cells)) + "\n"


def warnings_on(values, *flags):
    return run("estimate -", *flags, input=npy_bytes(values)).stderr


def texts_in(path):
    return [element.text for element in ElementTree.parse(path).iter() if element.text]


@pytest.mark.parametrize(
    ("flags", "more"),
    [
        *((f"--method {method}", []) for method in METHODS if method != "whittle-noise"),
        ("--method whittle-noise", ["noise"]),
        ("--method arfima --ar 2 --ma 1", ["ar1", "ar1_se", "ar2", "ar2_se", "ma1", "ma1_se"]),
    ],
)
def test_csv_and_json_say_the_same(flags, more):
    header, row = rows_of(run("estimate -", flags, input=npy_bytes(NOISE)).stdout)
    (result,) = estimate(NOISE, flags)
    found = ["increments", "bandwidth", "period", "poor_fit", "at_bound", "path_warning"]
    assert header == ["column", "method", "n", "d", "hurst", "se", *more, "status", *found]
    assert row[:3] == ["series_1", flags.split()[1], "200"]
    for name, cell in zip(header[2:], row[2:], strict=True):
        expected = result[name] if name in result else result[name[:2] + name[3:]][int(name[2]) - 1]
        assert (cell if name == "status" else json.loads(cell or "null")) == expected


def test_hurst_is_null_outside_its_range():
    inside, above, below = estimate(
        [NOISE, NOISE.cumsum(), np.diff(NOISE, 2, prepend=[0, 0])], "--method elw"
    )
    assert inside["hurst"] == inside["d"] + 0.5
    assert (above["hurst"], above["d"] > 0.5) == (None, True)
    assert (below["hurst"], below["d"] < -0.5) == (None, True)


def test_whittle_finds_a_rough_path_though_it_would_hit_no_bound():
    path = fgn(0.1, 1024).cumsum()
    (result,) = estimate(path, "--method whittle --no-increments")
    assert 0.7 < result["hurst"] < 0.95
    assert (result["at_bound"], result["path_warning"]) == (False, True)
    assert "pass --increments" in warnings_on(path, "--no-increments")
    assert warnings_on(path, "--increments") == ""
    assert estimate(path, "--method whittle")[0]["hurst"] == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("method", ["auto", "whittle"])
def test_nearly_every_rough_path_is_found_or_warned_of_and_little_noise_is(method):
    def share(series):
        results = estimate(series, "--method", method)
        doubts = [each["path_warning"] or each["status"] == "ambiguous" for each in results]
        return np.mean(np.logical_or(field(results, "increments"), doubts))

    assert share(fgn(0.1, 1024, 400).cumsum(axis=1)) > 0.97
    for hurst, most in [(0.1, 0), (0.5, 0), (0.7, 0.005), (0.8, 0.02), (0.9, 0.06)]:
        assert share(fgn(hurst, 1024, 400)) <= most


@pytest.mark.parametrize("method", ["whittle", "gph", "variogram"])
def test_the_warning_is_local_whittle_over_a_half(method):
    series = fgn(0.98, 300, 100)
    expected = field(estimate(series, "--method lw"), "d") > 0.5
    assert 10 < expected.sum() < 90
    flags = f"--no-increments --method {method}"
    assert [r["path_warning"] for r in estimate(series, flags)] == list(expected)
    (line,) = [x for x in warnings_on(series, flags).splitlines() if "path" in x]
    assert f"{expected.sum()} series (series_{expected.argmax() + 1}, " in line


def test_other_warnings():
    white = np.random.default_rng(1).standard_normal(1000)
    assert "--method whittle-noise" in warnings_on(white, "--increments --method whittle")
    assert "--method elw" in warnings_on(white.cumsum().cumsum(), "--increments")
    assert "an end of the method's range" in warnings_on(np.diff(white, 2), "--method whittle")
    assert estimate(np.diff(white, 2), "--method whittle")[0]["at_bound"]
    assert "--method auto" in warnings_on(white[1:] + white[:-1], "--method whittle")


def test_a_missing_value_follows_the_rule():
    gap = np.insert(NOISE, 50, np.nan)
    (expected,) = estimate(NOISE)
    refused("estimate -", input=npy_bytes(gap), saying=["series_1", "NaN", "--missing skip"])
    assert estimate(gap, "--missing skip") == [expected]
    text = csv_of(a=gap, b=gap[::-1])
    found = json.loads(run("estimate - --json", input=text).stdout)
    assert found[0] == expected | {"column": "a"}
    assert "no other" in run("estimate - --missing propagate", input=text, status=2).stderr


def test_a_bad_column_does_not_stop_the_others():
    empty = np.full(200, np.nan)
    columns = {"good": NOISE, "flat": np.ones(200), "short": np.r_[NOISE[:5], empty[5:]]}
    columns |= {"empty": empty, "huge": np.r_[NOISE[1:], np.inf]}
    done = run("estimate - --json", input=csv_of(**columns))
    good, *bad = json.loads(done.stdout)
    assert good["d"] == estimate(NOISE)[0]["d"]
    assert all(r["d"] is None and r["status"] != "ok" for r in bad)
    for words in (
        "'flat': degenerate",
        "'short': too short",
        "'empty': no",
        "'huge': a value is inf",
    ):
        assert words in done.stderr


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ("--method hurst", "whittle-noise"),
        ("--ar 1", "for arfima"),
        ("--method arfima --ma 9", ["--ma", "0 to 8"]),
        ("--method arfima --ar 8", "lower --ar"),
        ("--bandwidth 10", "not for auto"),
        ("--increments --no-increments", "only one of"),
        ("--method lw --bandwidth 2", "at least 3"),
        ("--method lw --bandwidth 25", "lower --bandwidth"),
        ("--log", "cannot take the log"),
        ("--plot -", "standard output"),
        ("--plot in.npy", "replace the input"),
    ],
)
def test_refusals(flags, saying):
    np.save("in.npy", NOISE[:50])
    assert refused("estimate in.npy", flags, saying=saying).stdout == b""
    np.testing.assert_array_equal(np.load("in.npy"), NOISE[:50])


def test_too_little_input():
    refused("estimate", saying="give the file")
    refused(
        "estimate - --increments",
        input=npy_bytes(NOISE[:32]),
        saying=["32 increments", "32 values"],
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_plot_shows_each_estimate(method):
    text = csv_of(**{"a<b": NOISE, "flat": np.ones(200)})
    done = run("estimate - --json --plot fit.svg --method", method, input=text)
    texts = texts_in("fit.svg")
    assert any(t.startswith(f"a<b: H = {json.loads(done.stdout)[0]['hurst']:.3f}") for t in texts)
    assert {"observed", "fitted", f"The fit of {method}"} <= set(texts)
    assert not any("flat" in t for t in texts)


def test_a_plot_has_one_of_h_and_d_throughout():
    run("estimate - --method elw --plot fit.svg", input=csv_of(a=NOISE, b=np.cumsum(NOISE)))
    titles = [text[:4] for text in texts_in("fit.svg") if " = " in text]
    assert titles in (["a: d", "b: d"], ["a: H", "b: H"])


def test_a_plot_of_many_series_says_what_it_leaves_out():
    assert "first 12" in warnings_on(fgn(0.5, 100, 13), "--plot fit.svg")
    assert sum(text.startswith("series_") for text in texts_in("fit.svg")) == 12


def test_no_estimate_leaves_no_plot():
    refused("estimate - --plot fit.svg", input=npy_bytes(np.ones(100)), saying="do not vary")
    assert not Path("fit.svg").exists()


@pytest.mark.skipif(not DATA.is_dir(), reason=f"there is no {DATA}")
def test_every_public_file():
    for path in sorted(DATA.glob("*.csv")):
        results = json.loads(run("estimate", path, "--increments --json").stdout)
        assert any(result["status"] == "ok" for result in results)
    (brent,) = json.loads(
        run("estimate", DATA / "eia_brent_daily.csv", "--log --increments --json").stdout
    )
    assert run("estimate", DATA / "nile_minima.csv").stderr == ""
    assert brent["hurst"] == pytest.approx(0.5, abs=0.02)
    refused("estimate", DATA / "eia_wti_daily.csv", "--log", saying=["2020-04-20", "-36.98"])
