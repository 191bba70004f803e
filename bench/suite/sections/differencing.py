"""diff and undiff of arrays on a GPU, in device copies; and undiff beside diff on the CPU."""

import importlib
import importlib.util
import itertools
import statistics
import sys
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple

import hurstle
import numpy as np

SIDE = 5000
CHECKED_SERIES = 3
D = 0.4
SECONDS_A_ROW = 0.01

Call = Callable[[], Any]
Function = Callable[..., Any]


class Shape(NamedTuple):
    name: str
    series: int
    length: int
    dtype: str = "float64"
    is_transposed: bool = False
    window: tuple[tuple[str, Any], ...] = ()


def shapes(side: int) -> list[Shape]:
    return [
        Shape("`f64`", side, side),
        Shape("`f32`", side, side, "float32"),
        Shape("Window 20", side, side, window=(("window", 20),)),
        Shape("Expanding", side, side, window=(("expanding", True),)),
        Shape("Time down the rows", side, side, is_transposed=True),
        Shape("Series of 100, window 20", side * side // 100, 100, window=(("window", 20),)),
        Shape("One series", 1, side * side),
    ]


def seconds(call: Call, wait: Call = lambda: None) -> float:
    """The median after a first call, unless that is slow enough to stand alone."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < SECONDS_A_ROW:
        began = perf_counter()
        call()
        wait()
        times.append(perf_counter() - began)
    return statistics.median(times[1:])


def calls(
    torch: Any, shape: Shape
) -> Iterator[tuple[str, Callable[..., Any], Any, dict[str, Any]]]:
    """Each column's function, input and keywords."""
    size = (shape.series, shape.length)
    steps = torch.randn(size, device="cuda", dtype=torch.float64) / shape.length**0.5
    x = (100 * steps.cumsum(1).exp()).to(getattr(torch, shape.dtype))
    gappy = x.masked_fill(torch.rand(size, device="cuda") < 0.01, torch.nan)
    if shape.is_transposed:
        x, gappy = x.T.contiguous().T, gappy.T.contiguous().T
    cut = {"d": D, **dict(shape.window)}
    each = np.random.default_rng(1).uniform(0.1, 0.9, shape.series)
    yield "Plain", hurstle.diff, x, cut
    yield "`log`", hurstle.diff, x, cut | {"log": True}
    yield "`skip`", hurstle.diff, gappy, cut | {"missing": "skip"}
    yield "`ffill`", hurstle.diff, gappy, cut | {"missing": "ffill"}
    yield "A d each", hurstle.diff, x, cut | {"d": each}
    # One warp would take seconds over the one series.
    if shape.series > 1:
        y = torch.from_dlpack(hurstle.diff(x, **cut))
        yield "`undiff`", hurstle.undiff, y, cut | {"history": x}


def agrees(torch: Any, function: Function, x: Any, keywords: dict[str, Any]) -> bool:
    """Whether the start of the first few series is as on the CPU."""

    def start(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value[:CHECKED_SERIES, :SIDE].cpu().numpy()
        return value[:CHECKED_SERIES] if isinstance(value, np.ndarray) else value

    found = start(torch.from_dlpack(function(x, **keywords)))
    expected = function(start(x), **{name: start(value) for name, value in keywords.items()})
    tolerance = 1e5 * float(np.finfo(found.dtype).eps) ** 1.2 * 300
    return bool(np.allclose(found, expected, rtol=0, atol=tolerance, equal_nan=True))


def gpu_row(torch: Any, shape: Shape) -> dict[str, float]:
    row = {}
    for name, function, x, keywords in calls(torch, shape):
        if not agrees(torch, function, x, keywords):
            sys.exit(f"{shape.name}, {name}: the GPU and the CPU disagree")
        if name == "Plain":
            orders = (D + 1e-5 * i for i in itertools.count())
            copy = seconds(x.clone, torch.cuda.synchronize)
            row["Copy (ms)"] = 1e3 * copy
            row["A new d"] = (
                seconds(lambda: hurstle.diff(x, next(orders), **dict(shape.window))) / copy  # noqa: B023
            )
        row[name] = seconds(lambda: function(x, **keywords)) / copy  # noqa: B023
    return row


def cpu_table(side: int) -> None:
    x = 100 + np.random.default_rng(1).standard_normal((side // 5, SIDE)).cumsum(1)
    y = hurstle.diff(x, D, device="cpu")
    if not np.allclose(hurstle.undiff(y, D, history=x), x, rtol=0, atol=1e-8):
        sys.exit("undiff does not give the levels back")
    print(f"## The inverse of {len(x):,} x {SIDE:,} `f64` on the CPU, window 282\n")
    print("| Threads | `diff` (ms) | `undiff` (ms) | Ratio |\n| --- | --- | --- | --- |")
    for threads in (1, None):
        hurstle.set_threads(threads)
        there = seconds(lambda: hurstle.diff(x, D, device="cpu"))
        back = seconds(lambda: hurstle.undiff(y, D, history=x))
        print(f"| {threads or 'All'} | {1e3 * there:.3g} | {1e3 * back:.3g} | {back / there:.1f} |")


def main() -> None:
    side = max(600, int(SIDE * float(sys.argv[2]) ** 0.5))
    cpu_table(side)
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    if not torch or not torch.cuda.is_available():
        print("\nThere is no GPU with PyTorch, so the table of device copies is left out.")
        return
    rows = {shape.name: gpu_row(torch, shape) for shape in shapes(side)}
    columns = list(next(iter(rows.values())))
    print(f"\n## Differencing {side:,} x {side:,} values on the GPU, in device copies\n")
    print("| | " + " | ".join(columns) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for name, row in rows.items():
        print(f"| {name} | " + " | ".join(f"{each:.3g}" for each in row.values()) + " |")


if __name__ == "__main__":
    main()
