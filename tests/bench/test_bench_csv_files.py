"""The check on a differenced file passes a right result and no other."""

import numpy as np
import pytest
from suite import csv_files
from suite.formulas import ORDER


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines[:-1],
        lambda lines: [*lines, lines[-1]],
        lambda lines: [*lines[:-1], lines[-1].split(",")[0] + ",1.5\n"],
        lambda lines: [*lines[:-1], lines[-1].split(",")[0] + ",\n"],
        lambda lines: [*lines[:-1], "x" + lines[-1]],
    ],
)
def test_a_spoilt_result_is_caught(tmp_path, spoil):
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    prices = csv_files.write_prices(source, 1000, dated=True)
    lags = np.arange(1, csv_files.WINDOW)
    results = np.convolve(prices, [1, *np.cumprod((lags - 1 - ORDER) / lags)])
    header, *rows = source.read_text().splitlines(keepends=True)
    lines = [header, *(f"{row.split(',')[0]},{results[i]}\n" for i, row in enumerate(rows))]
    target.write_text("".join(lines))
    csv_files.check(source, target, prices)
    target.write_text("".join(spoil(lines)))
    with pytest.raises(csv_files.WrongResult):
        csv_files.check(source, target, prices)
