"""The commands that read series treat rounding, gaps, logs and empty columns alike."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import npy_bytes, refused, run

MEASURES = ["estimate - --increments", "unitroot -"]
SEARCH = "diff - --d auto"
STEPS = np.arange(1000)
PRICES = 100 * np.exp(0.01 * np.random.default_rng(1).standard_normal(1000).cumsum())


def results_of(command, values, *flags):
    if command != SEARCH:
        return json.loads(run(command, "--json", *flags, input=npy_bytes(values)).stdout)
    run(command, "--save-fit fit.json", *flags, input=npy_bytes(values))
    return json.loads(Path("fit.json").read_text())["columns"]


@pytest.mark.parametrize("command", [*MEASURES, SEARCH])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_is_not_taken_for_noise(command, dtype):
    # The log of a value near 1 is far smaller than the value, but has all of its rounding.
    growths = [100 * 1.001**STEPS, 1.00001**STEPS, 1e-6 * 0.999**STEPS]
    for flags, lines in [("", [100 + 0.1 * STEPS]), ("--log", growths)]:
        prices, *others = results_of(command, np.array([PRICES, *lines], dtype), flags)
        assert prices["status"] == "ok"
        assert [each["status"] for each in others] == ["degenerate"] * len(lines)


@pytest.mark.parametrize("command", [*MEASURES, SEARCH])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_logs_are_taken_in_double_precision(command, dtype):
    prices = PRICES.astype(dtype)
    (expected,) = results_of(command, np.log(prices.astype(np.float64)))
    (found,) = results_of(command, prices, "--log")
    reals = [name for name in expected if isinstance(expected[name], float)]
    assert len(reals) >= 2
    assert [found[name] for name in reals] == pytest.approx([expected[n] for n in reals], rel=1e-9)


@pytest.mark.parametrize("command", [*MEASURES, SEARCH])
def test_a_nan_in_npy_is_skipped_only_on_request(command):
    gappy = np.insert(PRICES, 500, np.nan)
    refused(command, input=npy_bytes(gappy), saying=["series_1", "--missing skip"])
    assert results_of(command, gappy, "--missing skip") == results_of(command, PRICES)


@pytest.mark.parametrize("command", [*MEASURES, SEARCH])
def test_skipping_is_not_advised_for_an_infinity(command):
    text = "p\n" + "\n".join(map(str, [*PRICES, np.inf]))
    message = run(command, input=text, status=2).stderr
    assert "infinite" in message
    assert "--missing" not in message


@pytest.mark.parametrize("command", [*MEASURES, SEARCH, "diff - --d 1"])
def test_a_volume_of_zero_points_to_the_choice_of_columns(command):
    rows = [f"{t},{price},{int(t != 7)}" for t, price in enumerate(PRICES)]
    text = "\n".join(["t,close,volume", *rows])
    refused(command, "--log", input=text, saying=["line 9", "'volume'", "log of 0", "--column"])
    run(command, "--log --column close", input=text)


@pytest.mark.parametrize("command", [*MEASURES, "diff - --d 0.4", "diff - --d 1 --plot p.svg"])
def test_an_empty_series_is_called_empty(command):
    nothing = np.full(1000, np.nan)
    for rule in ("--missing skip", "--missing propagate"):
        done = run(command, rule, input=npy_bytes(np.array([PRICES, nothing])))
        assert done.stderr == "hurstle: warning: standard input, column 'series_2': no values\n"
        refused(command, rule, input=npy_bytes(nothing), saying="no values")
