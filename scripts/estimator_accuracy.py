#!/usr/bin/env python3
"""Prints the tables of docs/estimation.md: each estimator's bias and error on simulated series."""

import argparse
import io
import json
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

METHODS = (
    *("whittle", "whittle-noise", "arfima", "lw", "elw"),
    *("gph", "sperio", "dfa", "rs", "variogram"),
)
HURSTS = (0.1, 0.3, 0.5, 0.7, 0.9)
DAYS = 2500
# H, and the standard deviation of a day's change in log variance.
VOLATILITIES = ((0.1, 0.6), (0.3, 0.3), (0.5, 0.2))
# d, and the coefficients of AR(1) and MA(1).
ARFIMAS = ((0.3, 0, 0), (0.3, 0.5, 0), (0.2, 0, -0.5), (0.2, 0.6, 0.3))


class Command:
    def __init__(self, path: Path) -> None:
        self._path = path

    def _run(self, words: str, given: bytes = b"") -> bytes:
        arguments = [str(self._path), *words.split()]
        return subprocess.run(arguments, input=given, capture_output=True, check=True).stdout

    def simulate(self, model: str, hurst: float, steps: int, paths: int, seed: int = 1) -> Values:
        """With unit steps."""
        grid = f"--steps {steps} --horizon {steps} --paths {paths} --seed {seed}"
        made = self._run(f"simulate {model} hurst={hurst} {grid} --format npy --device cpu")
        values: Values = np.load(io.BytesIO(made))
        return values

    def estimate(self, series: Values, flags: str) -> list[dict[str, Any]]:
        file = io.BytesIO()
        np.save(file, series)
        return list(json.loads(self._run(f"estimate - --json {flags}", file.getvalue())))


def summary(found: Sequence[float], errors: Sequence[float | None], truth: float) -> str:
    misses = np.array(found) - truth
    bias = f"{misses.mean():+.3f}" if abs(misses.mean()) >= 0.0005 else "0.000"
    text = f"{bias} / {np.sqrt(np.mean(misses**2)):.3f}"
    if all(error is None for error in errors):
        return text
    return f"{text} / {np.mean(abs(misses) < 1.96 * np.array(errors, dtype=float)):.0%}"


def summary_of_d(results: list[dict[str, Any]], truth: float) -> str:
    return summary([each["d"] for each in results], [each["se"] for each in results], truth)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def start_table(title: str, headings: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    print_row(headings)
    print_row("---" for _ in headings)


def noise_table(command: Command, length: int, count: int) -> None:
    headings = ["Method", *(f"H = {hurst}" for hurst in HURSTS)]
    start_table(f"fGn, {count:,} series of {length:,} values", headings)
    series = {hurst: command.simulate("fgn", hurst, length, count) for hurst in HURSTS}
    for method in METHODS:
        results = (command.estimate(series[hurst], f"--method {method}") for hurst in HURSTS)
        cells = (summary_of_d(r, hurst - 0.5) for r, hurst in zip(results, HURSTS, strict=True))
        print_row([f"`{method}`", *cells])


def volatility_table(command: Command, count: int) -> None:
    title = f"Log volatility from squared returns, {count:,} series of {DAYS:,} days"
    start_table(title, ["H", "Daily change", "`whittle`", "`whittle-noise`"])
    shocks = command.simulate("fgn", 0.5, DAYS + 1, count, seed=2)
    for hurst, step in VOLATILITIES:
        squares = np.exp(step * command.simulate("fbm", hurst, DAYS, count)) * shocks**2
        flags = (f"--log --increments --method {method}" for method in METHODS[:2])
        cells = (summary_of_d(command.estimate(squares, each), hurst - 0.5) for each in flags)
        print_row([hurst, step, *cells])


def arfima(shocks: Values, d: float, ar: float, ma: float) -> Values:
    """The last quarter of the filtered shocks, which has all but forgotten their start."""
    length = shocks.shape[1]
    lags = np.arange(length - 1)
    memory = np.fft.rfft(np.cumprod([1, *((lags + d) / (lags + 1))]), 2 * length)
    delay = np.exp(-1j * np.pi * np.arange(length + 1) / length)
    response = memory * (1 + ma * delay) / (1 - ar * delay)
    return np.fft.irfft(np.fft.rfft(shocks, 2 * length) * response)[:, length * 3 // 4 : length]


def arfima_table(command: Command, length: int, count: int) -> None:
    title = f"`arfima` at the true orders, {count:,} series of {length:,} values"
    start_table(title, ["True d, AR, MA", "d", "AR", "MA"])
    shocks = command.simulate("fgn", 0.5, 4 * length, count)
    for d, ar, ma in ARFIMAS:
        flags = f"--method arfima --ar {int(ar != 0)} --ma {int(ma != 0)}"
        results = command.estimate(arfima(shocks, d, ar, ma), flags)
        cells = [
            summary([r[key][0] for r in results], [r[f"{key}_se"][0] for r in results], truth)
            if truth
            else ""
            for key, truth in (("ar", ar), ("ma", ma))
        ]
        print_row([f"{d}, {ar}, {ma}", summary_of_d(results, d), *cells])


def warning_table(command: Command, length: int, count: int) -> None:
    cases = [("fgn", 0.7), ("fgn", 0.8), ("fgn", 0.9), ("fbm", 0.05), ("fbm", 0.1), ("fbm", 0.2)]
    title = f"How often a series is warned of as a path, {count:,} series of {length:,} steps"
    start_table(title, ["Method", *(f"{model}, H = {hurst}" for model, hurst in cases)])
    for method in ("whittle", "lw"):
        samples = (command.simulate(*case, length, count) for case in cases)
        results = (command.estimate(sample, f"--method {method}") for sample in samples)
        shares = (f"{np.mean([r['path_warning'] for r in each]):.0%}" for each in results)
        print_row([f"`{method}`", *shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / "build" / "hurstle"
    parser.add_argument("--command", type=Path, default=default, help="the hurstle to run")
    command = Command(parser.parse_args().command)
    noise_table(command, 1024, 1000)
    noise_table(command, 16384, 100)
    volatility_table(command, 400)
    arfima_table(command, 4096, 400)
    warning_table(command, 1024, 1000)


if __name__ == "__main__":
    main()
