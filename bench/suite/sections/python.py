"""What the Python package adds to the C library: to a small call, to importing, and on a GPU."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import hurstle

ROUNDS = 7
ROUND_SECONDS, FEWEST_CALLS, MAX_CALLS = 0.1, 9, 3000
SMALL_STEPS = 128
LARGE_PATHS, LARGE_STEPS = 2**20, 1024
MAX_MICROSECONDS, MAX_IMPORT_MILLISECONDS, MIN_SHARE = 20, 50, 0.95
IMPORT = (
    "import numpy, time; start = time.thread_time(); import hurstle; "
    "print(time.thread_time() - start)"
)


def _median(call: Callable[[], object], calls: int) -> float:
    seconds = []
    for _ in range(calls):
        start = perf_counter()
        call()
        seconds.append(perf_counter() - start)
    return statistics.median(seconds)


def _python_call(name: str, device: str, paths: int, steps: int) -> Callable[[], object]:
    """The work of bench/python/calls.c, as a user would write it. It allocates its result."""

    def simulate() -> Any:
        return hurstle.simulate(
            "fgn", hurst=0.1, steps=steps, paths=paths, seed=1, dtype="f32", device=device
        )

    x: Any = hurstle.Array(simulate(), device) if device.startswith("opencl") else simulate()
    if name == "diff":
        return lambda: hurstle.diff(x, d=0.4, window=16)
    if name == "Stage":
        scale = hurstle.Stage(Path(__file__).parents[2] / "python/scale.c", checks="all")
        return lambda: scale(x)
    if name == "adf":
        first = x[0]
        return lambda: hurstle.adf(first)
    if device.startswith("opencl"):
        return lambda: hurstle.simulate("fgn", hurst=0.1, steps=steps, seed=1, out=x)
    return simulate


def _both(build: Path, name: str, device: str, paths: int, steps: int) -> list[float]:
    """C and Python take turns, and each keeps its best round."""
    call = _python_call(name, device, paths, steps)
    calls = min(MAX_CALLS, max(FEWEST_CALLS, int(ROUND_SECONDS / _median(call, FEWEST_CALLS))))
    program = [str(build / "bench/python/bench_calls"), name, device]
    program += map(str, (paths, steps, calls))
    rounds = [
        (float(subprocess.check_output(program)), _median(call, calls)) for _ in range(ROUNDS)
    ]
    return [min(side) for side in zip(*rounds, strict=True)]


def _import_seconds() -> float:
    """CPU time, with its bytecode cached as an installed package has it."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        words = [sys.executable, "-c", IMPORT]
        return min(float(subprocess.check_output(words, env=environment)) for _ in range(ROUNDS))


def _row(work: str, times: list[float] | None, measured: str, bar: str, is_met: bool) -> None:
    cells = [f"{1e6 * each:,.1f}" for each in times] if times else ["", ""]
    verdict = "met" if is_met else "**missed**" if measured else "not measured"
    print("| " + " | ".join([work, *cells, measured, bar, verdict]) + " |", flush=True)


def main(build: Path, scale: float, gpu: str | None) -> None:
    gpu = gpu or next((each.name for each in hurstle.devices() if each.auto and each.is_gpu), None)
    print("\n## The Python package\n")
    print("| Work | C, µs | Python, µs | Measured | Bar | Verdict |\n" + "| --- " * 6 + "|")
    small = [(name, "cpu") for name in ("simulate", "diff", "adf", "Stage")]
    for name, device in small + [(name, gpu) for name in ("simulate", "diff") if gpu]:
        times = _both(build, name, device, 2, SMALL_STEPS)
        added = 1e6 * (times[1] - times[0])
        bar = f"under {MAX_MICROSECONDS} µs more"
        _row(f"A small `{name}`, {device}", times, f"{added:.1f} µs", bar, added < MAX_MICROSECONDS)
    added = 1e3 * _import_seconds()
    bar = f"under {MAX_IMPORT_MILLISECONDS} ms"
    _row(
        "Import after NumPy, CPU time",
        None,
        f"{added:.1f} ms",
        bar,
        added < MAX_IMPORT_MILLISECONDS,
    )
    paths = max(1, int(scale * LARGE_PATHS))
    for name in ("simulate", "diff"):
        work = f"`{name}`, {paths:,} x {LARGE_STEPS:,} f32, {gpu or 'no GPU'}"
        bar = f"at least {MIN_SHARE:.0%} of C's rate"
        if not gpu:
            _row(work, None, "", bar, False)
            continue
        times = _both(build, name, gpu, paths, LARGE_STEPS)
        share = times[0] / times[1]
        _row(work, times, f"{share:.1%}", bar, share >= MIN_SHARE)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else None)
