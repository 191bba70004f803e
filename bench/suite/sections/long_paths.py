"""A few very long paths or series on the CPU, through Python: one thread beside all of them."""

import itertools
import sys
import time
from collections.abc import Callable
from functools import partial

import hurstle
import numpy as np
from numpy.typing import NDArray

from suite import report
from suite.jobs import count_label

STEPS = 1 << 24
RUNS = 3
# On 16 cores.
MIN_SPEED_UP = 6
# A job takes its H or its d.
Job = Callable[[float], NDArray[np.floating]]


def _paths(steps: int, paths: int, dtype: str, hurst: float) -> NDArray[np.floating]:
    return np.asarray(
        hurstle.simulate(
            "fbm", hurst=hurst, steps=steps, paths=paths, dtype=dtype, seed=1, device="cpu"
        )
    )


def _difference(series: NDArray[np.floating], order: float) -> NDArray[np.floating]:
    return np.asarray(hurstle.diff(series, order, expanding=True, device="cpu"))


def _seconds(job: Job, value: float) -> float:
    started = time.perf_counter()
    job(value)
    return time.perf_counter() - started


def _row(label: str, job: Job, cores: int) -> None:
    """Each count of threads has values of its own, so that it finds nothing planned."""
    fresh = (0.3 + 1e-3 * index for index in itertools.count(1))
    results = []
    times = []
    for threads in (1, cores):
        hurstle.set_threads(threads)
        results.append(job(0.3))
        values = list(itertools.islice(fresh, RUNS))
        times.append(min(_seconds(job, value) for value in values))
        times.append(min(_seconds(job, values[-1]) for _ in range(RUNS)))
    if not np.array_equal(results[0], results[1]):
        sys.exit(f"{label}: the threads changed the result")
    cells = [
        f"{report.figure(1e3 * one)} | {report.figure(1e3 * many)} | {report.figure(one / many)}"
        for one, many in zip(times[:2], times[2:], strict=True)
    ]
    report.say(f"| {label} | {' | '.join(cells)} |")


def main(scale: float) -> None:
    cores = hurstle.devices()[0].multiprocessors or 1
    steps = max(16, round(scale * STEPS))
    series = np.random.default_rng(1).normal(size=steps)
    jobs: dict[str, Job] = {
        "One fBm path, f32": partial(_paths, steps, 1, "f32"),
        "One fBm path, f64": partial(_paths, steps, 1, "f64"),
        "Six fBm paths a quarter as long, f32": partial(_paths, steps // 4, 6, "f32"),
        "An expanding difference, f64": partial(_difference, series),
    }
    shared = [f"{cores} threads", "Speed-up"]
    report.start_table(
        f"{count_label(steps)} steps on the CPU (ms); the bar on 16 cores is {MIN_SPEED_UP}x",
        ["Work", "A new H or d: 1 thread", *shared, "The same again: 1 thread", *shared],
    )
    for label, job in jobs.items():
        _row(label, job, cores)


if __name__ == "__main__":
    main(float(sys.argv[2]))
