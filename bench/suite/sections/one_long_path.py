"""One long path of a model on one CPU thread, through Python, beside NumPy, SciPy and Numba."""

import importlib
import math
import statistics
import sys
import timeit
from collections.abc import Callable
from functools import partial

import hurstle
import numpy as np
import scipy.signal

from suite import report
from suite.formulas import Values

STEPS = 1_000_000
RUNS = 15
RANDOM = np.random.Generator(np.random.SFC64(1))


def _gbm(steps: int) -> Values:
    path = RANDOM.normal(-0.02 / steps, 0.2 / math.sqrt(steps), steps)
    return np.exp(np.cumsum(path, out=path), out=path)


def _ou(steps: int) -> Values:
    gains = [1 / math.sqrt(steps)], [1, -math.exp(-1 / steps)]
    return np.asarray(scipy.signal.lfilter(*gains, RANDOM.standard_normal(steps)))


def _garch(random: np.random.Generator, steps: int) -> Values:
    path = np.empty(steps)
    variance = 1.0
    for step in range(steps):
        z = random.standard_normal()
        path[step] = math.sqrt(variance) * z
        variance = 0.05 + (0.1 * z * z + 0.85) * variance
    return path


def _ours(model: str, steps: int) -> Values:
    return hurstle.simulate(model, steps=steps, seed=1, device="cpu")


def _milliseconds(job: Callable[[], Values]) -> float:
    return 1e3 * statistics.median(timeit.repeat(job, number=1, repeat=RUNS))


def main(scale: float) -> None:
    steps = max(10_000, round(scale * STEPS))
    hurstle.set_threads(1)
    rivals: dict[str, tuple[str, Callable[[int], Values]]] = {
        "gbm": ("NumPy", _gbm),
        "ou": ("SciPy", _ou),
    }
    try:
        rivals["garch"] = "Numba", partial(importlib.import_module("numba").njit(_garch), RANDOM)
    except ImportError:
        report.say("\none-long-path: Numba is absent, so garch is left out")
    report.start_table(
        f"One f64 path of {steps:,} steps, one thread (ms)",
        ["Model", "hurstle", "Rival", "Its time", "Ratio"],
    )
    for model, (name, rival) in rivals.items():
        jobs: list[Callable[[], Values]] = [
            partial(_ours, model, steps),
            partial(rival, steps),
        ]
        paths = [job().ravel() for job in jobs]
        sizes = [np.diff(np.log(path) if model == "gbm" else path).std() for path in paths]
        if not math.isclose(*sizes, rel_tol=0.15):
            sys.exit(f"{model}: the steps' sizes differ: {sizes}")
        ours, theirs = map(_milliseconds, jobs)
        figures = [report.figure(value) for value in (ours, theirs, theirs / ours)]
        report.table_row([model, figures[0], name, *figures[1:]])


if __name__ == "__main__":
    main(float(sys.argv[2]))
