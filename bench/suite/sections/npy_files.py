"""`hurstle diff` from one NPY file to another, start to exit, beside NumPy with SciPy."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.signal import oaconvolve

from suite import report
from suite.formulas import ORDER, weights
from suite.jobs import count_label

VALUES = 10**7
WINDOW = 200
RUNS = 7
MIN_SPEED_UP = 4


def _ours(build: Path, source: Path, target: Path) -> None:
    words = [build / "hurstle", "diff", source, "-o", target, "--d", ORDER, "--window", WINDOW]
    subprocess.run([*map(str, words), "--device", "cpu", "--threads", "1"], check=True)


def _rival(source: Path, target: Path) -> None:
    values = np.load(source)
    results = oaconvolve(values, weights(WINDOW))[: len(values)]
    results[: WINDOW - 1] = np.nan
    np.save(target, results)


def _row(label: str, ways: dict[Path, Callable[[Path], None]], replaces: bool) -> None:
    times: dict[Path, list[float]] = {target: [] for target in ways}
    for _ in range(RUNS):
        for target, way in ways.items():
            if not replaces:
                target.unlink()
            started = time.perf_counter()
            way(target)
            times[target].append(1e3 * (time.perf_counter() - started))
    ours, rival = (statistics.median(each) for each in times.values())
    report.table_row([label, *map(report.figure, (ours, rival, rival / ours))])


def main(build: Path, scale: float) -> None:
    count = max(2 * WINDOW, round(scale * VALUES))
    with tempfile.TemporaryDirectory(dir=build) as folder:
        source = Path(folder, "prices.npy")
        np.save(source, np.random.default_rng(1).uniform(100, 200, count))
        ways: dict[Path, Callable[[Path], None]] = {
            Path(folder, "ours.npy"): partial(_ours, build, source),
            Path(folder, "rival.npy"): partial(_rival, source),
        }
        for target, way in ways.items():
            way(target)
        found, expected = map(np.load, ways)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
        report.start_table(
            f"Differencing {count_label(count)} f64 values from NPY to NPY, one thread (ms)",
            ["The output", "hurstle", "NumPy + SciPy", f"Speed-up (bar {MIN_SPEED_UP})"],
        )
        _row("A new file", ways, replaces=False)
        _row("Replaces a file; only hurstle waits for the disk", ways, replaces=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
