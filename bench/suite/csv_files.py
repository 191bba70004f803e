"""`hurstle diff` from one CSV file to another, beside pandas with SciPy: time and peak memory."""

import importlib.util
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from suite import report
from suite.cost import Cost, cost_of, summary
from suite.formulas import ORDER, Values, weights

ROWS = 5_000_000
WINDOW = 200
RUNS = 3
CHECKED_ROWS = 200
MIN_SPEED_UP = 3
MAX_GROWTH = 12
PIECE = 100_000
RIVAL = Path(__file__).parent / "rivals" / "pandas_file.py"


class WrongResult(Exception):
    pass


def write_prices(path: Path, rows: int, dated: bool) -> Values:
    """A price a minute, to four decimals."""
    returns = np.random.default_rng(1).normal(0, 2e-4, rows)
    prices: Values = np.round(100 * np.exp(returns.cumsum()), 4)
    with path.open("w") as file:
        file.write("time,price\n" if dated else "price\n")
        for start in range(0, rows, PIECE):
            lines = [f"{price}\n" for price in prices[start : start + PIECE].tolist()]
            if dated:
                minutes = np.datetime64("2010-01-01T00:00") + start + np.arange(len(lines))
                times = np.datetime_as_string(minutes, unit="s").tolist()
                lines = [f"{time},{line}" for time, line in zip(times, lines, strict=True)]
            file.writelines(lines)
    return prices


def check(source: Path, target: Path, prices: Values) -> None:
    """Compares rows from all over the result, the last among them, with direct sums."""
    kernel = weights(WINDOW)[::-1]
    rows = set(np.linspace(WINDOW - 1, len(prices) - 1, CHECKED_ROWS, dtype=int).tolist())
    with source.open() as given, target.open() as found:
        pairs = itertools.zip_longest(given, found, fillvalue="")
        for row, (before, after) in enumerate(pairs, start=-1):
            if row not in rows and before and after:
                continue
            label, _, value = after.rpartition(",")
            is_right = bool(before and value.strip()) and label == before.rpartition(",")[0]
            expected = kernel @ prices[row + 1 - WINDOW : row + 1] if is_right else 0
            if not (is_right and abs(float(value) - expected) <= 1e-9):
                raise WrongResult(f"line {row + 2} of the result is {after.strip()!r}")


def _measure(build: Path, rows: int, dated: bool, has_rival: bool) -> list[Cost]:
    """Ours, then the rival's, from runs that take turns."""
    with tempfile.TemporaryDirectory(dir=build) as folder:
        source, target = Path(folder, "prices.csv"), Path(folder, "features.csv")
        prices = write_prices(source, rows, dated)
        ours = [build / "hurstle", "diff", source, "-o", target, "--d", ORDER, "--window", WINDOW]
        commands = [
            [*ours, "--device", "cpu", "--threads", 1],
            [sys.executable, RIVAL, source, target, ORDER, WINDOW],
        ][: 1 + has_rival]
        costs: list[list[Cost]] = [[] for _ in commands]
        for run in range(RUNS):
            for command, runs in zip(commands, costs, strict=True):
                runs.append(cost_of([str(word) for word in command]))
                if run == 0:
                    check(source, target, prices)
                target.unlink()
    return [summary(runs) for runs in costs]


def _cell(cost: Cost) -> str:
    times = f"{report.figure(cost.seconds)} ({report.figure(cost.cpu_seconds)})"
    return f"{times} | {cost.mebibytes:,.0f}"


def _verdict(work: str, figure: float, bar: str, is_met: bool) -> str:
    verdict = "met" if is_met else "**missed**"
    return f"- {work}: {report.figure(figure)}, for a bar of {bar}: {verdict}"


def _verdicts(columns: str, tenth: Sequence[Cost], whole: Sequence[Cost]) -> list[str]:
    growth = whole[0].cpu_seconds / tenth[0].cpu_seconds
    work = f"{columns}, CPU time over that of a tenth of the rows"
    lines = [_verdict(work, growth, f"at most {MAX_GROWTH}", growth <= MAX_GROWTH)]
    for rival in whole[1:]:
        speed = rival.cpu_seconds / whole[0].cpu_seconds
        memory = whole[0].mebibytes / rival.mebibytes
        bar = f"at least {MIN_SPEED_UP}"
        lines.append(_verdict(f"{columns}, speed-up", speed, bar, speed >= MIN_SPEED_UP))
        lines.append(_verdict(f"{columns}, share of the memory", memory, "at most 1", memory <= 1))
    return lines


def run(build: Path, scale: float, with_rival: bool, left_out: list[str]) -> bool:
    """Prints the table and its bars. Gives whether something went wrong."""
    has_rival = with_rival and importlib.util.find_spec("pandas") is not None
    if with_rival and not has_rival:
        left_out.append("pandas + SciPy on CSV files: pandas is not installed.")
    report.say(f"\n## Differencing a CSV file into another, window {WINDOW}, one thread\n")
    headings = ["Columns | Rows | hurstle, s (CPU) | MiB", "pandas + SciPy, s (CPU) | MiB"]
    report.say("| " + " | ".join(headings[: 1 + has_rival]) + " |")
    report.say("|" + " --- |" * (4 + 2 * has_rival))
    tenth = max(2 * WINDOW, round(ROWS * scale / 10))
    verdicts = []
    try:
        for columns in ("time, price", "price"):
            costs = []
            for rows in (tenth, 10 * tenth):
                costs.append(_measure(build, rows, "time" in columns, has_rival))
                report.say(f"| {columns} | {rows:,} | {' | '.join(map(_cell, costs[-1]))} |")
            verdicts += _verdicts(columns, *costs)
    except (subprocess.CalledProcessError, WrongResult) as fault:
        left_out.append(f"The table of CSV files: {str(fault).splitlines()[-1]}")
        return True
    report.say("\n" + "\n".join(verdicts) + ("\n\nThe bars are for the full size." * (scale != 1)))
    return False
