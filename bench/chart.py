#!/usr/bin/env python3
"""Draws docs/performance.svg from the tables of docs/performance.md."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance.md"
OURS = "#c2410c"
RIVALS = ("#1d4ed8", "#0f766e", "#7e22ce")
LIMIT = "#6b7280"


@dataclass(frozen=True)
class Panel:
    heading: str  # how its table's heading begins
    title: str
    unit: str
    ours: str
    rivals: tuple[str, ...]
    limit: str | None = None


PANELS = (
    Panel(
        "fGn f32 on the GPU",
        "fGn in f32, H100",
        "G samples/s",
        "hurstle CUDA",
        ("tuned cuFFT", "PyTorch", "CuPy"),
        "write ceiling",
    ),
    Panel(
        "Differencing 1e8 f64 values on the GPU",
        "Differencing 1e8 f64, H100",
        "ms",
        "hurstle CUDA",
        ("CuPy, one FFT", "Numba, tiled"),
        "device copy",
    ),
    Panel(
        "fGn f32 on the CPU",
        "fGn in f32, one CPU thread",
        "M samples/s",
        "hurstle, 1 thread",
        ("FFTW", "NumPy + SciPy"),
    ),
    Panel(
        "Differencing 1e7 f64 values on the CPU",
        "Differencing 1e7 f64, one CPU thread",
        "ms",
        "hurstle, 1 thread",
        ("FFTW overlap-save", "oaconvolve in pieces", "numpy.convolve"),
        "memory copy",
    ),
)


def read_table(page: str, heading: str) -> list[list[str]]:
    """The header and the rows of the first table under a heading."""
    _, found, rest = page.partition(f"### {heading}")
    if not found:
        raise SystemExit(f"chart.py: {PAGE.name} has no heading that begins {heading!r}")
    lines = rest.split("\n\n")[1].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "---" not in line]


def number(cell: str) -> float | None:
    base, _, power = cell.replace(",", "").removesuffix("†").partition("^")
    try:
        return float(float(base) ** int(power or 1))
    except ValueError:
        return None


def draw(axes: Axes, panel: Panel, table: list[list[str]]) -> None:
    header, *rows = table
    colours = {panel.ours: OURS, **dict(zip(panel.rivals, RIVALS, strict=False))}
    if panel.limit:
        colours[panel.limit] = LIMIT
    for name, colour in colours.items():
        cells = [(number(row[0]), number(row[header.index(name)])) for row in rows]
        sizes, figures = zip(*((x, y) for x, y in cells if x and y), strict=True)
        axes.loglog(sizes, figures, "--" if name == panel.limit else ".-", color=colour, label=name)
    better = "less" if panel.unit == "ms" else "more"
    axes.set(title=panel.title, xlabel=header[0], ylabel=f"{panel.unit} ({better} is better)")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(color="#e5e7eb")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, frameon=False)


def main() -> None:
    page = PAGE.read_text(encoding="utf-8")
    # Text stays text, and the file is the same on each run.
    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "hurstle", "font.size": 8})
    figure = Figure(figsize=(9, 6), layout="constrained")
    for index, panel in enumerate(PANELS, 1):
        draw(figure.add_subplot(2, 2, index), panel, read_table(page, panel.heading))
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
