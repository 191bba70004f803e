"""Public price files, which are kept beside the project in ../shared/data and not in it."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, assert_close, numbers_of, refused, rows_of, run, skipping_gaps, weights

DATA = ROOT.parent / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"there is no {DATA}")


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("eia_brent_daily", True),
        ("eia_wti_daily", False),
        ("fred_wti_dots", True),
        ("fred_dgs10_blanks", False),
        ("ecb_eurofxref_1000", True),
        ("nile_minima", False),
    ],
)
def test_files_as_they_are_downloaded(device, name, log):
    path = DATA / f"{name}.csv"
    run("diff", path, "--d 0.4", "--log" * log, "-o features.csv --device", device)
    found = rows_of(Path("features.csv").read_bytes())
    given = rows_of(path.read_bytes())
    if name.startswith("ecb"):
        given = [row[:-1] for row in (given[0], *reversed(given[1:]))]
    given = [["" if cell in (".", "N/A") else cell for cell in row] for row in given]
    assert found[0] == given[0]
    assert [row[0] for row in found] == [row[0] for row in given]
    for column in range(1, len(given[0])):
        values = numbers_of(given, column)
        expected = skipping_gaps(np.log(values) if log else values, weights(0.4))
        assert_close(numbers_of(found, column), expected, 1e-10)


def test_the_negative_oil_price_is_named():
    saying = ["line 8645", "2020-04-20", "-36.98"]
    refused("diff", DATA / "eia_wti_daily.csv", "--d 0.4 --log", saying=saying)


def test_short_files_say_that_they_are():
    refused("diff", DATA / "nile_flow.csv", "--d 0.4", saying=["282", "only 100"])
    rows = rows_of(run("diff", DATA / "us_macro.csv", "--d 1 --column realgdp").stdout)
    assert rows[0] == ["year quarter", "realgdp"]
    assert rows[2][0] == "1959Q2"
    assert float(rows[2][1]) == 2778.801 - 2710.349


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("eia_brent_daily", True),
        ("eia_wti_daily", False),
        ("fred_wti_dots", True),
        ("fred_dgs10_blanks", False),
        ("ecb_eurofxref_1000", True),
        ("nile_flow", False),
        ("nile_minima", False),
        ("us_macro", False),
    ],
)
def test_from_a_file_to_features_and_back(name, log):
    path = DATA / f"{name}.csv"
    run("diff", path, "--d auto --save-fit fit.json -o features.csv", "--log" * log)
    found = rows_of(run("diff features.csv --fit fit.json --inverse --history", path).stdout)
    given = rows_of(run("diff", path, "--d 0").stdout)
    orders = [column["d"] for column in json.loads(Path("fit.json").read_text())["columns"]]
    assert sum(order is not None for order in orders) > 0.75 * len(orders)
    assert [row[0] for row in found] == [row[0] for row in given]
    for column, order in enumerate(orders, start=1):
        if order is not None:
            assert_close(numbers_of(found, column), numbers_of(given, column), 1e-9)


@pytest.mark.parametrize("words", ["unitroot --lags 2", "estimate --increments --method lw"])
@pytest.mark.parametrize("name", sorted(path.name for path in DATA.glob("*.csv")))
def test_each_file_gives_the_statistics_of_its_bare_values(name, words):
    header, *rows = rows_of((DATA / name).read_bytes())
    rows = [["" if cell in (".", "N/A") else cell for cell in row] for row in [header, *rows]]
    if name.startswith("ecb"):
        rows[1:] = reversed(rows[1:])
    first = 2 if name == "us_macro.csv" else 1
    found = json.loads(run(words, DATA / name, "--json").stdout)
    assert [item["column"] for item in found] == [cell for cell in header[first:] if cell]
    values = numbers_of(rows, first)
    np.save("bare.npy", values[~np.isnan(values)])
    expected = json.loads(run(words, "bare.npy --json").stdout)[0]
    assert found[0] == expected | {"column": header[first]}
