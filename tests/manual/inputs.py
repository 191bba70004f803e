"""The files that examples take a reader to have."""

import shutil
from pathlib import Path

import numpy as np
from pages import ROOT

DAYS = np.arange("2012-01-02", "2022-01-01", dtype="datetime64[D]")
DAYS = DAYS[np.is_busday(DAYS)]

FILTERS = """\
#include <hurstle/stage.h>

HST_STAGE void blur(int h, int w, const float in[h][w + 2], float out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[y][x] = (in[y][x] + in[y][x + 1] + in[y][x + 2]) / 3;
}
"""

SUM = """\
#include <hurstle/stage.h>

HST_STAGE void sum(int n, const float x[n], float y[n])
{
    float total = 0;
    HST_PARALLEL for (int i = 0; i < n; i++) {
        y[i] = x[i];
        total += x[i];
    }
}
"""


def write_series(path, dates, values):
    rows = (f"{date},{value:.4f}\n" for date, value in zip(dates, values, strict=True))
    path.write_text("Date,Price\n" + "".join(rows))


def shocks(seed):
    return np.random.default_rng(seed).standard_normal(len(DAYS))


def write_prices(path, seed):
    write_series(path, DAYS, 100 * np.exp(0.01 * shocks(seed).cumsum()))


def write_photo(path):
    from PIL import Image

    Image.fromarray(np.random.default_rng(1).integers(0, 256, (48, 64, 3), np.uint8)).save(path)


MAKERS = {
    "prices.csv": lambda path: write_prices(path, 1),
    "newer_prices.csv": lambda path: write_prices(path, 2),
    "forecasts.csv": lambda path: write_series(path, np.busday_offset(DAYS[-1], [1, 2]), [1, 1]),
    "river.csv": lambda path: write_series(path, DAYS, 1000 + 100 * shocks(3)),
    "kurse.csv": lambda path: path.write_text("Datum;Kurs\n30.01.2020;1.234\n31.01.2020;1.240\n"),
    "photo.png": write_photo,
    "filters.c": lambda path: path.write_text(FILTERS),
    "sum.c": lambda path: path.write_text(SUM),
    "main.c": lambda path: shutil.copy(ROOT / "examples" / "vector_add.c", path),
}


def provide(block):
    """Makes those that the block names. The README has none, so that it works in a new clone."""
    for name, make in MAKERS.items():
        if name in block.code and block.page != "README.md" and not Path(name).exists():
            make(Path(name))
