"""hurstle diff: windows, warm-ups, missing values, and the cases that other libraries get wrong."""

import numpy as np
import pytest
from command import (
    NAN,
    array_from,
    assert_close,
    differenced,
    npy_bytes,
    numbers_of,
    refused,
    rows_of,
    run,
    skipping_gaps,
    weights,
)

WALKS = np.random.default_rng(1).normal(size=(3, 700)).cumsum(axis=1)
GAPS = (
    "date,a,b\n2020-01-01,,1\n2020-01-02,1,3\n2020-01-03,3,\n"
    "2020-01-06,NA,8\n2020-01-07,7,9\n2020-01-08,12,13\n"
)


def diff(values, *flags):
    return array_from("diff -", *flags, input=npy_bytes(np.asarray(values)))


@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
@pytest.mark.parametrize(
    ("flags", "kernel", "partial"),
    [
        ("--d 0.4", weights(0.4), False),
        ("--d 0.4 --threshold 0.01 --warmup partial", weights(0.4, threshold=0.01), True),
        ("--d -0.3 --window 50", weights(-0.3, 50), False),
        ("--d 0.4 --window 9999 --warmup partial", weights(0.4, 700), True),
        ("--d 0.4 --expanding", weights(0.4, 700), True),
        ("--d 1.5 --whole-first", np.convolve(weights(0.5), [1, -1]), False),
    ],
)
def test_results_match_a_direct_sum(device, method, flags, kernel, partial):
    found = diff(WALKS, flags, "--method", method, "--device", device)
    assert_close(found, differenced(WALKS, kernel, partial), 1e-10)


def test_single_precision_stays_single(device):
    prices = np.exp(WALKS / 50).astype(np.float32)
    found = diff(prices, "--d 0.4 --log --device", device)
    assert found.dtype == np.float32
    assert_close(found, differenced(np.log(prices.astype(np.float64)), weights(0.4)), 1e-5)


def test_a_whole_order_keeps_the_length(device):
    assert_close(diff([1, 2, 4, 7, 0], "--d 1 --device", device), [NAN, 1, 2, 3, -7])
    assert_close(diff([1, 2, 4, 7, 0], "--d 0 --device", device), [1, 2, 4, 7, 0])


def test_expanding_does_not_look_ahead(device):
    found = diff([1, 2, 3, 4, 5], "--d 0.5 --expanding --device", device)
    assert_close(found, [1, 1.5, 1.875, 2.1875, 2.4609375])


@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize("poison", [NAN, np.inf])
def test_one_bad_value_touches_exactly_its_windows(device, method, poison):
    series = WALKS[0].copy()
    series[300] = poison
    found = diff(series, "--d 0.5 --threshold 1e-3 --method", method, "--device", device)
    assert list(np.flatnonzero(~np.isfinite(found))) == [*range(43), *range(300, 344)]


def test_a_series_shorter_than_the_window_is_refused():
    five = "x\n1\n2\n3\n4\n5\n"
    refused("diff - --d 0.5 --window 10", input=five, saying=["is 10", "only 5", "--window"])
    refused("diff - --d 0.4", input=five, saying=["is 282", "only 5", "--threshold"])
    for warmup in ("nan", "drop"):
        refused("diff - --d 0.5 --window 6 --warmup", warmup, input=GAPS, saying="is 6")
    refused("diff - --d 0.5 --window 6", input=GAPS, saying="only 5")


def test_a_runaway_window_is_refused_at_its_cap():
    refused("diff - --d -0.5", input="x\n1\n2\n", saying="1048576")


@pytest.mark.parametrize(
    ("rule", "a", "b"),
    [
        ("", [NAN, NAN, 2, NAN, 4, 5], [NAN, 2, NAN, 5, 1, 4]),
        ("--missing propagate", [NAN, NAN, 2, NAN, NAN, 5], [NAN, 2, NAN, NAN, 1, 4]),
        ("--missing ffill", [NAN, NAN, 2, 0, 4, 5], [NAN, 2, 0, 5, 1, 4]),
        ("--warmup partial", [NAN, 1, 2, NAN, 4, 5], [1, 2, NAN, 5, 1, 4]),
        ("--missing ffill --expanding", [NAN, 1, 2, 0, 4, 5], [1, 2, 0, 5, 1, 4]),
        ("--warmup drop", [NAN, 2, NAN, 4, 5], [2, NAN, 5, 1, 4]),
    ],
)
def test_missing_values_in_csv(device, rule, a, b):
    rows = rows_of(run("diff - --d 1", rule, "--device", device, input=GAPS).stdout)
    assert rows[0] == ["date", "a", "b"]
    assert [row[0] for row in rows[1:]] == [line[:10] for line in GAPS.splitlines()[-len(a) :]]
    assert_close(numbers_of(rows, 1), a)
    assert_close(numbers_of(rows, 2), b)


def test_dropping_takes_a_warm_up_that_gaps_lengthen():
    rows = rows_of(run("diff - --d 1 --warmup drop --column a", input=GAPS).stdout)
    assert rows[1:3] == [["2020-01-03", "2"], ["2020-01-06", ""]]
    assert_close(diff(WALKS, "--d 1 --warmup drop"), np.diff(WALKS))


def test_npy_propagates_unless_told_to_skip(device):
    holed = WALKS.copy()
    holed[0, ::50] = holed[2, 100:400] = NAN
    kernel = weights(0.4, 20)
    flags = ("--d 0.4 --window 20 --device", device)
    assert_close(diff(holed, *flags), differenced(holed, kernel), 1e-10)
    skipped = [skipping_gaps(series, kernel) for series in holed]
    assert_close(diff(holed, *flags, "--missing skip"), skipped, 1e-10)


def test_errors_in_the_values_name_their_place():
    saying = "line 2 (2020-01-01), column 'a'"
    refused("diff - --d 1 --missing error", input=GAPS, saying=saying)
    newest_first = "date,p\n2020-01-03,1\n\n2020-01-02,-2.5\n2020-01-01,3\n"
    result = run("diff - --d 1 --log", input=newest_first, status=2)
    assert "line 4 (2020-01-02), column 'p': cannot take the log of -2.5" in result.stderr
    assert result.stdout == b""
    cube = np.ones((2, 3, 5))
    cube[1, 0, 4] = 0
    for array in (cube, np.asfortranarray(cube)):
        refused("diff - --d 1 --log", input=npy_bytes(array), saying=["[1, 0, 4]", "log of 0"])


def test_series_without_results_are_named_and_do_not_stop_the_rest():
    result = run("diff - --d 1", input="t,full,none,one\n1,1,,\n2,3,,5\n")
    assert result.stdout == b"t,full,none,one\n1,,,\n2,2,,\n"
    assert "column 'none': no values" in result.stderr
    assert "column 'one': the window is 2 values and the series has only 1" in result.stderr
    result = run("diff - --d 1 --missing propagate", input="x,y\n1,1\nNA,2\n3,3\n")
    assert "--missing skip" in result.stderr


def test_either_format_goes_to_the_other():
    assert_close(array_from("diff - --d 1 --column b", input=GAPS), [[NAN, 2, NAN, 5, 1, 4]])
    result = run("diff - --d 1 --warmup drop", input=npy_bytes(np.array([[1, 2, 4], [9, 5, 0]])))
    assert result.stdout == b"index,series_1,series_2\n1,1,-4\n2,2,-5\n"


def test_simulated_csv_can_be_differenced(device):
    job = ("simulate fbm --steps 20 --paths 2 --seed 1 --device", device)
    result = run("diff - --d 1 --verbose -o out.npy --device", device, input=run(*job).stdout)
    assert result.stderr.startswith(f"hurstle: window 2: 42 f64 values on {device}")
    assert_close(np.load("out.npy")[:, 1:], np.diff(array_from(*job)))
