"""hurstle diff --d auto: each column's order, the report, and not looking ahead."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import NAN, array_from, assert_close, npy_bytes, refused, run, skipping_gaps, weights
from prices import days, prices, read, write

WALK = prices(1, 800, seed=3)[0]
NOISE = np.exp(np.random.default_rng(4).normal(size=800))
SMOOTH = np.exp(np.log(WALK / 100).cumsum().cumsum() / 1e4 + np.log(WALK / 100).cumsum() / 10)
DATES = days(800)


def search(*words, **options):
    result = run("diff", *words, "--d auto --save-fit fit.json", **options)
    columns = json.loads(Path("fit.json").read_text())["columns"]
    return result, {column["name"]: column for column in columns}


def adf_statistic(*words):
    return json.loads(run("unitroot", *words, "--json").stdout)[0]["statistic"]


def test_each_column_has_its_own_order_and_status():
    holed = WALK.copy()
    holed[::9] = NAN
    columns = {"walk": holed, "noise": NOISE, "smooth": SMOOTH, "flat": np.ones(800)}
    columns |= {"none": np.full(800, NAN), "new": np.where(np.arange(800) < 760, NAN, WALK)}
    write("prices.csv", columns, DATES)
    result, fit = search("prices.csv --log -o features.csv")
    statuses = ["ok", "ok", "ok", "degenerate", "no values", "too short"]
    assert [column["status"] for column in fit.values()] == statuses
    assert fit["noise"]["d"] == 0
    assert 0 < fit["walk"]["d"] < 1 < fit["smooth"]["d"]
    assert (fit["walk"]["window"], fit["noise"]["window"]) == (711 // 4, 200)

    features = read("features.csv")
    report = {line.split()[0]: line.split()[1:] for line in result.stderr.splitlines()}
    assert report["none"][:3] == ["-", "-", "0"] and fit["none"]["window"] is None
    for name, found in fit.items():
        assert " ".join(report[name][8:]) == found["status"]
        if found["d"] is None:
            assert np.isnan(features[name]).all()
            assert f"column '{name}': no order: {found['status']}" in result.stderr
            continue
        kernel = weights(found["d"] - found["whole_first"], found["window"])
        kernel = np.convolve(kernel, [1, -1]) if found["whole_first"] else kernel
        assert_close(features[name], skipping_gaps(np.log(columns[name]), kernel), 1e-10)
        tested = ~np.isnan(features[name])
        correlation = np.corrcoef(features[name][tested], np.log(columns[name])[tested])[0, 1]
        assert found["rows"] == tested.sum()
        assert found["correlation"] == pytest.approx(correlation, abs=1e-8)
        assert found["adf"] == pytest.approx(adf_statistic("features.csv --column", name), abs=1e-6)
        keys = ["d", "window", "rows", "correlation", "adf", "adf_p_value", "kpss", "memory"]
        assert_close(np.array(report[name][:8], float), [found[key] for key in keys], 0.0051)


def test_a_column_that_never_turns_stationary_is_named_and_stops_no_other():
    write("prices.csv", {"bubble": WALK + 1.02 ** np.arange(800), "walk": WALK}, DATES)
    result, fit = search("prices.csv")
    assert [column["status"] for column in fit.values()] == ["never stationary", "ok"]
    assert "'bubble': no order: never stationary" in result.stderr
    refused(
        "diff prices.csv --d auto --column bubble", saying="'bubble': no order: never stationary"
    )


def test_by_default_a_random_walk_is_left_stationary():
    write("prices.csv", dict(zip("abcdefghij", prices(10, 3000), strict=True)))
    result, found = search("prices.csv --log --fit-until 1500")
    assert "warning" not in result.stderr
    assert all(each["memory"] < 0.5 and each["adf_p_value"] < 0.05 for each in found.values())
    features = np.genfromtxt(result.stdout.splitlines()[1:], delimiter=",")[:, -10:]
    seen, later = features[:1500], features[1500:]
    assert np.mean((later < np.nanmin(seen, 0)) | (later > np.nanmax(seen, 0))) < 0.05


def test_passing_adf_with_long_memory_is_warned_of():
    write("prices.csv", {"walk": prices(1, 3000)[0], "noise": np.resize(NOISE[:797], 3000)})
    result, by_adf = search("prices.csv --log --criterion adf")
    assert by_adf["walk"]["memory"] > 0.5
    assert "'walk': ADF passes, but the estimated memory is still 1/2 or more" in result.stderr
    result, by_memory = search("prices.csv --log --criterion memory")
    assert by_memory["walk"]["d"] > by_adf["walk"]["d"]
    assert by_memory["walk"]["memory"] < 0.5
    assert "warning" not in result.stderr
    assert search("prices.csv --log --criterion kpss")[1]["walk"]["kpss"] < 0.463


def test_an_offset_does_not_move_the_order():
    write("prices.csv", {"walk": WALK, "raised": WALK + 1000})
    _, fit = search("prices.csv --warmup partial --window 60")
    assert fit["walk"]["window"] == 60
    assert 0 < fit["walk"]["d"] == fit["raised"]["d"]


@pytest.mark.parametrize(
    ("spelling", "until", "rows"),
    [
        ("%Y-%m-%d", "400", 400),
        ("%Y-%m-%d", "2002-02-04", 400),
        ("%Y-%m-%d 16:00", "2002-02-04", 400),
        ("%Y-%m-%d 16:00", "2002-02-04T15:00", 399),
        ("%m/%d/%Y", "2002-02-04", 400),
        ("%d.%m.%Y", "04.02.2002", 400),
        ("%Y%m%d", "20020204", 400),
        ("%Y-%m-%d", "2002-02", 424),
        ("%Y-%m-%d", "2002Q1", 455),
        ("%Y-%m-%d", "2001", 365),
    ],
)
def test_a_fit_sees_no_later_row(spelling, until, rows):
    write("early.csv", {"p": WALK[:rows]})
    _, expected = search("early.csv --log")
    spoilt = np.concatenate([WALK[:rows], NOISE[rows:]])
    write("prices.csv", {"p": spoilt}, days(800, spelling))
    result, fit = search("prices.csv --log --fit-until", until)
    assert fit == expected
    assert f"the first {rows} rows" in result.stderr
    kernel = weights(fit["p"]["d"], fit["p"]["window"])
    assert_close(read(result)["p"], skipping_gaps(np.log(spoilt), kernel), 1e-10)


def test_a_number_that_is_both_a_row_and_a_year_must_say_which():
    write("prices.csv", {"p": prices(1, 2500)[0]}, days(2500))
    refused(
        "diff prices.csv --d auto --fit-until 2001", saying=["row 365", "row:2001", "date:2001"]
    )
    assert "the first 2001 rows" in search("prices.csv --fit-until row:2001")[0].stderr
    assert "the first 365 rows" in search("prices.csv --fit-until date:2001")[0].stderr


def test_arrays_are_searched_too():
    series = np.array([WALK, NOISE, WALK], dtype=np.float32)
    series[2, 5] = NAN
    result, fit = search("- -o y.npy --warmup drop", input=npy_bytes(series))
    assert "--missing skip" in result.stderr
    assert fit["series_3"]["d"] is None
    expected = array_from("diff - --window 200 --d", fit["series_1"]["d"], input=npy_bytes(series))
    assert np.load("y.npy").dtype == np.float32
    assert_close(np.load("y.npy")[0], expected[0, 199:], 0)


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ("--fit-until 60", ["'p': no order: too short", "under 50 rows"]),
        ("--window 790", ["'p': no order: too short", "--window"]),
        ("--fit-until 0", "rows 1 to 800"),
        ("--fit-until 5000", "rows 1 to 800"),
        ("--fit-until 1999-01-01", "starts at 2001-01-01"),
        ("--fit-until 2002-02-30", "cannot find"),
        ("--fit-until soon", "cannot find"),
        ("--threshold 0.01", "same rows"),
        ("--expanding", "same rows"),
        ("--d 0.4 --criterion kpss", "need --d auto"),
        ("--d 0.4 --fit-until 100", "need --d auto"),
        ("--log --column q", ["line 702 (2002-12-02), column 'q'", "log of -1"]),
    ],
)
def test_what_cannot_be_searched_is_refused(flags, saying):
    write("prices.csv", {"p": WALK, "q": np.where(np.arange(800) == 700, -1, WALK)}, DATES)
    column = "" if "--column" in flags else "--column p"
    refused("diff prices.csv --d auto --save-fit fit.json -o y.csv", column, flags, saying=saying)
    assert [path.name for path in Path().iterdir()] == ["prices.csv"]
