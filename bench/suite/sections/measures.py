"""The measures of series that lie on a GPU, through Python, beside a copy and the host's cores."""

import importlib
import importlib.util
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import hurstle
import numpy as np

from suite import report

SERIES = LENGTH = 5000
NOISE_SERIES, NOISE_LENGTHS = 1000, (1024, 5000)
RUNS = 5
COPIES_A_RUN = 20
# The host is timed on one series in this many, and scaled up.
HOST_SHARE = 5
TOLERANCE = 1e-8
MAX_NOISE_RATIO = 15


class Work(NamedTuple):
    label: str
    measure: Callable[..., Any]
    member: str  # the one that is checked
    kind: str  # of series
    bar: str = ""


WHITTLE = partial(hurstle.estimate, method="whittle")
WORK = (
    Work("`adf`", hurstle.adf, "statistic", "walks", "15 copies"),
    Work("`kpss`", hurstle.kpss, "statistic", "walks"),
    Work("`whittle`", WHITTLE, "d", "fGn", "30 copies"),
    Work("`whittle`", WHITTLE, "d", "walks", "30 copies"),
    Work("`whittle`", WHITTLE, "d", "rough paths"),
    Work("`auto`", hurstle.estimate, "d", "walks"),
    Work("`lw`", partial(hurstle.estimate, method="lw"), "d", "fGn"),
    Work("`min_d`", hurstle.min_d, "memory", "walks", "75 ms"),
)
MODELS = {"fGn": ("fgn", 0.7), "walks": ("fbm", 0.5), "rough paths": ("fbm", 0.1)}


def _seconds(call: Callable[[], object], runs: int = RUNS) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _series(kind: str, count: int, length: int, device: str) -> Any:
    model, hurst = MODELS[kind]
    steps = length - (model == "fbm")
    return hurstle.simulate(
        model, hurst=hurst, steps=steps, paths=count, dtype="f64", seed=1, device=device
    )


def _copy_seconds(torch: Any, x: Any) -> float:
    to = torch.empty_like(x)

    def copies() -> None:
        for _ in range(COPIES_A_RUN):
            to.copy_(x)
        torch.cuda.synchronize()

    return _seconds(copies) / COPIES_A_RUN


def on_the_gpu(torch: Any, count: int) -> None:
    data = {kind: torch.from_dlpack(_series(kind, count, LENGTH, "cuda")) for kind in MODELS}
    copy = _copy_seconds(torch, data["walks"])
    report.start_table(
        f"Measures of {count:,} x {LENGTH:,} f64 on the GPU; a copy takes {1e3 * copy:.3f} ms",
        ["Work", "Series", "GPU, ms", "Copies", "Bar", "All cores, ms"],
    )
    for work in WORK:
        x = data[work.kind]
        some = x[::HOST_SHARE].cpu().numpy()
        found = getattr(work.measure(x), work.member)[::HOST_SHARE]
        started = time.perf_counter()
        expected = getattr(work.measure(some), work.member)
        host = (time.perf_counter() - started) * count / len(some)
        np.testing.assert_allclose(found, expected, rtol=TOLERANCE, atol=TOLERANCE)
        ours = _seconds(partial(work.measure, x))
        figures = map(report.figure, (1e3 * ours, ours / copy))
        report.table_row([work.label, work.kind, *figures, work.bar, report.figure(1e3 * host)])


def with_noise(count: int) -> None:
    report.start_table(
        f"`whittle-noise` on {count:,} series of fGn, one thread (µs a series)",
        ["Length", "`whittle`", "`whittle-noise`", f"Ratio (bar {MAX_NOISE_RATIO})"],
    )
    hurstle.set_threads(1)
    for length in NOISE_LENGTHS:
        x = _series("fGn", count, length, "cpu")
        noisy = partial(hurstle.estimate, x, method="whittle-noise")
        if abs(np.median(noisy().hurst) - MODELS["fGn"][1]) > 0.1:
            sys.exit("whittle-noise did not find H")
        plain, ours = (1e6 * _seconds(call, 1) / count for call in (partial(WHITTLE, x), noisy))
        report.table_row([f"{length:,}", *map(report.figure, (plain, ours, ours / plain))])


def main(scale: float) -> None:
    warnings.simplefilter("ignore", hurstle.DataWarning)
    torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
    if torch and torch.cuda.is_available():
        on_the_gpu(torch, max(HOST_SHARE, round(scale * SERIES)))
    else:
        report.say("\nThe measures on a GPU are left out: no GPU, or no PyTorch.")
    with_noise(max(10, round(scale * NOISE_SERIES)))


if __name__ == "__main__":
    main(float(sys.argv[2]))
