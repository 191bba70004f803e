"""Price files for the tests of differencing's whole job."""

import csv
import datetime
from pathlib import Path

import numpy as np
from command import numbers_of, rows_of


def prices(count, length, seed=1):
    steps = np.random.default_rng(seed).normal(scale=0.01, size=(count, length))
    return 100 * np.exp(steps.cumsum(axis=1))


def days(length, spelling="%Y-%m-%d"):
    first = datetime.date(2001, 1, 1)
    return [(first + datetime.timedelta(day)).strftime(spelling) for day in range(length)]


def write(path, columns, dates=None, label="date"):
    """`columns` maps names to values, in which NaN is an empty cell."""
    cells = [["" if np.isnan(v) else repr(float(v)) for v in c] for c in columns.values()]
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([label, *columns] if dates else list(columns))
        writer.writerows(zip(*([dates] if dates else []), *cells, strict=True))


def read(source, dated=True):
    """The columns of a file, or of a run's output, by name."""
    rows = rows_of(Path(source).read_bytes() if isinstance(source, str) else source.stdout)
    return {name: numbers_of(rows, i) for i, name in enumerate(rows[0]) if i > 0 or not dated}
