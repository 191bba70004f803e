"""hurstle diff --inverse, on what people bring to it."""

from pathlib import Path

import numpy as np
import pytest
from command import NAN, array_from, assert_close, npy_bytes, refused, run
from prices import days, prices, read, write

ORDER = "--d 0.4 --window 30 --log"
A, B = prices(2, 300)
A[::17] = B[:40] = B[5::23] = NAN
DATES = days(300)


@pytest.fixture
def features():
    write("prices.csv", {"a": A, "b": B}, DATES)
    run("diff prices.csv -o features.csv", ORDER)
    return read("features.csv")


def assert_prices(result, rows=slice(None), **options):
    found = read(result, **options)
    assert found
    for name, values in found.items():
        assert_close(values, {"a": A, "b": B}[name.lower()][rows], 1e-10)


def test_thirty_hundreds_come_back():
    flags = "--d 0.5 --window 10"
    partial = run("diff - --warmup partial", flags, input="x\n" + "100\n" * 30).stdout
    result = run("diff - --inverse --warmup partial", flags, input=partial)
    assert_close(read(result, dated=False)["x"], [100] * 30)
    refused("diff - --inverse", flags, input=partial, saying=["--history", "--warmup partial"])


def test_past_one_needs_whole_first(tmp_path):
    series = prices(1, 10000)
    for whole_first in ("", "--whole-first"):
        flags = ("--d 1.5 --log --warmup partial", whole_first)
        run("diff - -o y.npy", *flags, input=npy_bytes(series))
        if not whole_first:
            refused(
                "diff y.npy --inverse -o x.npy", *flags, saying=["1e-09", "whole differences first"]
            )
            assert not (tmp_path / "x.npy").exists()
    assert_close(np.log(array_from("diff y.npy --inverse", *flags)), np.log(series), 6e-14)


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "flags",
    [
        ORDER,
        ORDER + " --warmup partial",
        ORDER + " --warmup drop",
        "--d 0.7 --expanding",
        "--d 1.6 --window 20 --whole-first",
        "--d 0.3 --window 5 --missing propagate",
        "--d 0",
    ],
)
def test_our_own_output_comes_back_with_its_history(flags, dated):
    write("prices.csv", {"a": A, "b": B}, DATES if dated else None)
    run("diff prices.csv -o features.csv", flags)
    result = run("diff features.csv --inverse --history prices.csv", flags)
    assert_prices(result, slice(31 if "drop" in flags else 0, None), dated=dated)
    assert "warning" not in result.stderr


@pytest.mark.parametrize(
    "flags", ["--d 0.4 --window 30", "--d 0.45 --window 30 --log", "--d 0.4 --window 20 --log"]
)
def test_other_flags_than_made_the_features_are_warned_of(features, flags):
    result = run("diff features.csv --inverse --history prices.csv", flags)
    assert "2 series (a, b): the first level is not the history's" in result.stderr


def test_features_with_few_digits_are_not_warned_of(features):
    write("y.csv", {name: y.round(4) for name, y in features.items()}, DATES)
    assert "warning" not in run("diff y.csv --inverse --history prices.csv", ORDER).stderr


def test_the_history_need_only_cover_the_warm_up(features):
    write("start.csv", {"b": B[:80], "a": A[:80]}, DATES[:80])
    assert_prices(run("diff features.csv --inverse --history start.csv", ORDER))


def test_filled_gaps_come_back_filled():
    write("prices.csv", {"a": [NAN, 1, NAN, 4, NAN, 9]}, days(6))
    run("diff prices.csv --d 0.5 --window 3 --missing ffill -o y.csv")
    result = run("diff y.csv --d 0.5 --window 3 --missing ffill --inverse --history prices.csv")
    assert_close(read(result)["a"], [NAN, 1, 1, 4, 4, 9])


@pytest.mark.parametrize("spelling", [None, "%Y-%m-%d", "%m/%d/%Y", "%d %b %y", "%Y%m%d"])
def test_forecasts_follow_the_history(features, spelling):
    history = {"other": A[:280], "B": B[:280], "A": A[:280]}
    backwards = {name: values[::-1] for name, values in history.items()}
    write("history.csv", backwards, days(280, spelling or "%Y-%m-%d")[::-1])
    write("y.csv", {name: y[280:] for name, y in features.items()}, spelling and DATES[280:])
    result = run("diff y.csv --inverse --history history.csv", ORDER)
    assert_prices(result, slice(280, None), dated=bool(spelling))
    assert ("taken to follow" in result.stderr) == (spelling is None)
    assert "warning" not in result.stderr


def test_later_levels_do_not_leak_into_forecasts(features):
    wrong = np.concatenate([A[:250], 2 * A[250:]])
    write("history.csv", {"a": wrong}, DATES)
    write("y.csv", {"a": features["a"][250:]}, DATES[250:])
    result = run("diff y.csv --inverse --history history.csv", ORDER)
    assert_prices(result, slice(250, None))
    assert "the history is used only in place of missing differences" in result.stderr


def test_rows_that_were_dropped_still_count_as_steps(features):
    kept = ~np.isnan(features["a"] + features["b"])
    write("y.csv", {name: y[kept] for name, y in features.items()}, list(np.array(DATES)[kept]))
    assert_prices(run("diff y.csv --inverse --history prices.csv", ORDER), kept)


def test_the_flags_that_read_the_prices_read_the_history():
    rows = [
        f"{day};{key};{i * size},5;1"
        for key, size in (("x", 1), ("y", 3))
        for i, day in enumerate(days(3))
    ]
    Path("long.csv").write_text("\n".join(["7;7;7;7", "date;fund;close;volume", *rows]) + "\n")
    flags = "--d 1 --skip-rows 1 --delimiter semicolon --decimal comma --by fund --column close"
    run("diff long.csv -o y.csv", flags)
    found = read(run("diff y.csv --inverse --history long.csv", flags))
    assert_close(np.array([found["x"], found["y"]]), [[0.5, 1.5, 2.5], [0.5, 3.5, 6.5]])


def test_columns_are_chosen_in_either_file(features):
    result = run("diff features.csv --inverse --history prices.csv --column b", ORDER)
    assert list(read(result)) == ["b"]
    assert_prices(result)
    write("history.csv", {"close": [1, 2]})
    forecasts = "low,mean\n-1,1\n"
    result = run("diff - --d 1 --inverse --history history.csv --column mean", input=forecasts)
    assert result.stdout == b"mean\n3\n"


def test_forecasts_find_their_history_by_the_fits_names(features):
    run("diff prices.csv --save-fit both.json", ORDER)
    run("diff prices.csv --save-fit one.json --column b", ORDER)
    write("history.csv", {"b": B[:280], "a": A[:280]}, DATES[:280])
    write("y.csv", {"yhat": features["b"][280:]}, DATES[280:], "ds")
    result = run("diff y.csv --fit one.json --inverse --history history.csv")
    assert_close(read(result)["yhat"], B[280:], 1e-9)
    array = npy_bytes(np.array([features["a"][280:], features["b"][280:]]))
    found = array_from("diff - --fit both.json --inverse --history history.csv", input=array)
    assert_close(found, [A[280:], B[280:]], 1e-9)


def test_forecasts_are_not_taken_for_partial_sums(features):
    run("diff prices.csv --save-fit fit.json", ORDER)
    write("y.csv", {name: y[280:] for name, y in features.items()}, DATES[280:])
    refused("diff y.csv --fit fit.json --inverse", saying=["--history", "--warmup partial"])
    run("diff y.csv --fit fit.json --inverse --warmup partial")


def test_a_date_order_settles_how_the_files_line_up():
    write("history.csv", {"x": [1, 2, 4]}, ["01/01/2020", "01/02/2020", "01/03/2020"])
    flags = "diff - --d 1 --inverse --history history.csv --date-order"
    assert_close(read(run(flags, "dmy", input="date,x\n2020-03-01,10\n"))["x"], [12])
    assert_close(read(run(flags, "mdy", input="date,x\n2020-03-01,10\n"))["x"], [14])


def test_row_numbers_are_not_taken_for_years():
    write("history.csv", {"x": [1, 2, 4]}, ["2001", "2002", "2003"], "year")
    result = run("diff - --d 1 --inverse --history history.csv", input="index,x\n0,1\n1,2\n")
    assert result.stdout == b"index,x\n0,5\n1,7\n"
    result = run("diff - --d 1 --inverse --history history.csv", input="year,x\n2003,1\n2004,2\n")
    assert result.stdout == b"year,x\n2003,3\n2004,5\n"


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 2e-3)])
def test_arrays_keep_their_shape_and_type(dtype, tolerance):
    cube = prices(6, 200).reshape(2, 3, 200).astype(dtype)
    np.save("cube.npy", cube)
    np.save("past.npy", cube[..., :150])
    y = array_from("diff cube.npy", ORDER)
    for given, history in [(y, "cube.npy"), (y, "past.npy"), (y[..., 150:], "past.npy")]:
        found = array_from("diff - --inverse --history", history, ORDER, input=npy_bytes(given))
        assert found.dtype == dtype
        assert_close(found, cube[..., -given.shape[-1] :], tolerance)


def test_arrays_of_unlike_memory_order_pair_by_index():
    cube = prices(6, 50).reshape(2, 3, 50)
    np.save("past.npy", np.asfortranarray(cube[..., :40]))
    steps = npy_bytes(np.diff(cube)[..., 39:])
    found = array_from("diff - --d 1 --inverse --history past.npy", input=steps)
    assert_close(found, cube[..., 40:])


def test_a_missing_warm_up_needs_the_history(features):
    refused("diff features.csv --inverse", ORDER, saying=["29 before", "--history"])
    refused("diff features.csv --inverse --warmup drop", ORDER, saying="--history")
    write("short.csv", {"a": A[:60], "b": B[:60]}, DATES[:60])
    saying = ["column 'b'", "needs 29 levels", "has 19"]
    refused("diff features.csv --inverse --history short.csv", ORDER, saying=saying)


@pytest.mark.parametrize(
    ("history", "flags", "saying"),
    [
        ("date,p,q\n2020-01-01,1,1\n", "", ["no column for x", "it has p, q"]),
        ("date,x\n2020-01-01,-1\n", "--log", ["history.csv, line 2", "log of -1"]),
        ("date,x\n2019-12-31,1\n2020-01-01,\n", "--missing error", ["history.csv, line 3"]),
        ("date,x\n2020-02-01,1\n", "", ["needs 1 levels", "has 0"]),
        ("date,x\n2020-01-01,1\n2020-01-02,1\n2020-01-02,2\n", "", ["2020-01-02", "its own date"]),
        ("date,x\n2020-01-01 16:00,1\n2020-01-02 16:00,1\n", "", ["share no date"]),
        ("date,x\n01/02/2019,1\n01/03/2019,1\n", "", ["01/02/2019", "more than one order"]),
    ],
)
def test_a_history_that_does_not_fit_is_refused(history, flags, saying):
    Path("history.csv").write_text(history)
    forecasts = "date,x\n2020-01-02,1\n2020-01-03,1\n"
    result = run("diff - --d 1 --inverse --history history.csv", flags, input=forecasts, status=2)
    assert result.stdout == b""
    for phrase in saying:
        assert phrase in result.stderr.splitlines()[-1]


def test_nothing_is_lost_or_guessed_without_a_word():
    write("history.csv", {"close": [1, 2]}, days(2))
    flags = "diff - --d 1 --inverse --history history.csv"
    result = run(flags, input="date,forecast\n2005-01-01,1\n")
    assert result.stdout == b"date,forecast\n2005-01-01,3\n"
    assert "'forecast': it is taken for the history's 'close'" in result.stderr
    assert "the history ends at 2001-01-02" in result.stderr
    result = run(flags, "--missing propagate", input="close\n1\nNA\n1\n")
    assert_close(read(result, dated=False)["close"], [3, NAN, NAN])
    assert "'close': levels are lost" in result.stderr
    refused("diff - --d 1 --inverse --history -", saying="both be standard input")
    refused(flags, "-o history.csv", saying="its own file")
    refused("diff - --d auto --inverse", saying="--save-fit")
