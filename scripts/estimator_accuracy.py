#!/usr/bin/env python3
"""Prints the tables of accuracy in docs/estimation.md and docs/stationarity.md."""

import argparse
import io
import json
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

METHODS = (
    *("auto", "whittle", "whittle-noise", "arfima", "lw", "elw"),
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

    def measure(self, name: str, series: Values, flags: str = "") -> list[dict[str, Any]]:
        file = io.BytesIO()
        np.save(file, series)
        return list(json.loads(self._run(f"{name} - --json {flags}", file.getvalue())))

    def estimate(self, series: Values, flags: str = "") -> list[dict[str, Any]]:
        return self.measure("estimate", series, flags)


def field(results: list[dict[str, Any]], key: str) -> Values:
    return np.array([each[key] for each in results], dtype=float)


def summary(found: Sequence[float], errors: Sequence[float | None], truth: float) -> str:
    """Of the series that have an estimate."""
    misses = np.array(found, dtype=float) - truth
    bias = f"{np.nanmean(misses):+.3f}" if abs(np.nanmean(misses)) >= 0.0005 else "0.000"
    text = f"{bias} / {np.sqrt(np.nanmean(misses**2)):.3f}"
    if all(error is None for error in errors):
        return text
    holds = abs(misses) < 1.96 * np.array(errors, dtype=float)
    return f"{text} / {np.mean(holds[np.isfinite(misses)]):.0%}"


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
        flags = f"--method {method} --no-increments"
        results = (command.estimate(series[hurst], flags) for hurst in HURSTS)
        cells = (summary_of_d(r, hurst - 0.5) for r, hurst in zip(results, HURSTS, strict=True))
        print_row([f"`{method}`", *cells])


def volatility_table(command: Command, count: int) -> None:
    title = f"Log volatility from squared returns, {count:,} series of {DAYS:,} days"
    start_table(title, ["H", "Daily change", "`whittle`", "`whittle-noise`"])
    shocks = command.simulate("fgn", 0.5, DAYS + 1, count, seed=2)
    for hurst, step in VOLATILITIES:
        squares = np.exp(step * command.simulate("fbm", hurst, DAYS, count)) * shocks**2
        flags = (f"--log --increments --method {method}" for method in METHODS[1:3])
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


def share_local(results: list[dict[str, Any]]) -> str:
    return f"{np.mean([each['method'] == 'lw' for each in results]):.1%}"


def share_refused(results: list[dict[str, Any]]) -> str:
    return f"{np.mean([each['status'] != 'ok' for each in results]):.1%}"


def default_table(command: Command, count: int) -> None:
    title = (
        f"The default's error over Whittle's, and its refusals, {count:,} series of {DAYS:,} values"
    )
    hursts = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
    start_table(title, ["H", *map(str, hursts)])
    for model, flag in (("fgn", "--no-increments"), ("fbm", "--increments")):
        cells = []
        for hurst in hursts:
            series = command.simulate(model, hurst, DAYS, count, seed=round(100 * hurst))
            found = command.estimate(series)
            misses = field(found, "d")
            whittle = field(command.estimate(series, f"--method whittle {flag}"), "d")
            ok = np.isfinite(misses)
            errors = [np.linalg.norm(each[ok] + 0.5 - hurst) for each in (misses, whittle)]
            cells.append(f"{errors[0] / errors[1]:.2f} / {share_refused(found)}")
        print_row([f"`{model}`", *cells])


def garch(shocks: Values, alpha: float, beta: float) -> Values:
    returns = np.empty_like(shocks)
    variance = np.ones(len(shocks))
    for t in range(shocks.shape[1]):
        returns[:, t] = np.sqrt(variance) * shocks[:, t]
        variance = 1 - alpha - beta + alpha * returns[:, t] ** 2 + beta * variance
    return returns[:, -DAYS:]


def other_series(count: int, prices: Path | None) -> Iterator[tuple[str, float, Values]]:
    """Each with its name and its true d."""
    random = np.random.default_rng(1)
    shocks = random.standard_normal((count, 4 * DAYS))
    for ar in (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9):
        yield f"AR(1), {ar}", 0, arfima(shocks, 0, ar, 0)
    for length in (100, 500):
        for ar in (0.3, 0.5, 0.7):
            yield f"AR(1), {ar}, {length} values", 0, arfima(shocks[:, : 4 * length], 0, ar, 0)
    seasonal = shocks[:, : 2 * DAYS].copy()
    for t in range(5, 2 * DAYS):
        seasonal[:, t] += 0.3 * seasonal[:, t - 5]
    yield "AR at lag 5, 0.3", 0, seasonal[:, DAYS:]
    for d in (0.2, 0.3, 0.4):
        yield f"ARFIMA(0, {d}, 0)", d, arfima(shocks, d, 0, 0)
    yield "GARCH(0.1, 0.88)", 0, garch(shocks[:, : 2 * DAYS], 0.1, 0.88)
    heavy = random.standard_t(5, (count, 2 * DAYS)) * np.sqrt(3 / 5)
    yield "GARCH(0.12, 0.87), Student's t(5)", 0, garch(heavy, 0.12, 0.87)
    angles = 2 * np.pi * (np.arange(DAYS) / 365.25 + random.random((count, 1)))
    yield "A yearly cycle and noise", 0, 3 * np.cos(angles) + shocks[:, :DAYS]
    yield "The same, 500 values", 0, 3 * np.cos(angles[:, :500]) + shocks[:, :500]
    yield "A trend of 2 deviations and noise", 0, np.linspace(0, 2, DAYS) + shocks[:, :DAYS]
    if prices:
        returns = np.diff(np.log(np.loadtxt(prices, delimiter=",", skiprows=1, usecols=1)))
        for name, part in (("first", returns[:DAYS]), ("last", returns[-DAYS:])):
            signs = random.choice([-1, 1], (count, DAYS))
            yield f"The {name} returns of {prices.name}, with random signs", 0, signs * part


def misfit_table(command: Command, count: int, prices: Path | None) -> None:
    title = f"Series that are not fGn, {count:,} of {DAYS:,} values"
    start_table(title, ["Series", "Default", "By `lw`", "Taken for a path", "Refused", "`whittle`"])
    for name, d, series in other_series(count, prices):
        found = command.estimate(series)
        paths = field(found, "increments")
        print_row(
            [
                name,
                summary(list(field(found, "d") + paths), [each["se"] for each in found], d),
                share_local(found),
                f"{paths.mean():.1%}",
                share_refused(found),
                summary_of_d(command.estimate(series, "--method whittle --no-increments"), d),
            ]
        )


def path_table(command: Command, count: int) -> None:
    cases = [("fgn", 0.7), ("fgn", 0.95), ("fbm", 0.05), ("fbm", 0.1), ("fbm", 0.3), ("fbm", 0.5)]
    title = f"How often the default is wrong about a path, and refuses, in {count:,} series"
    start_table(title, ["Values", *(f"`{model}`, H = {hurst}" for model, hurst in cases)])
    for length in (100, 250, 1000, DAYS):
        cells = []
        for model, hurst in cases:
            found = command.estimate(command.simulate(model, hurst, length, count))
            wrong = np.isfinite(field(found, "d")) & (
                field(found, "increments") != (model == "fbm")
            )
            cells.append(f"{wrong.mean():.1%} / {share_refused(found)}")
        print_row([f"{length:,}", *cells])


def adf_table(command: Command, count: int) -> None:
    lengths = (12, 16, 22, 30, 34, 46, 50, 100)
    start_table(
        f"Random walks that ADF rejects at 5%, of {count:,}", ["Values", *map(str, lengths)]
    )
    walks = np.random.default_rng(1).standard_normal((count, max(lengths))).cumsum(axis=1)
    for regression in ("c", "ct", "n"):
        flags = f"--regression {regression}"
        found = (command.measure("unitroot", walks[:, :length], flags) for length in lengths)
        shares = (f"{np.mean(field(each, 'p_value') < 0.05):.1%}" for each in found)
        print_row([f"`{regression}`", *shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / "build" / "hurstle"
    parser.add_argument("--command", type=Path, default=default, help="the hurstle to run")
    parser.add_argument("--prices", type=Path, help="a CSV file of dates and daily prices")
    arguments = parser.parse_args()
    command = Command(arguments.command)
    default_table(command, 10000)
    misfit_table(command, 1000, arguments.prices)
    path_table(command, 1000)
    noise_table(command, 1024, 1000)
    noise_table(command, 16384, 100)
    volatility_table(command, 400)
    arfima_table(command, 4096, 400)
    adf_table(command, 20000)


if __name__ == "__main__":
    main()
