"""Finds the rows, draws their sizes, and checks and times one case."""

import importlib
import math
import pkgutil
import random
import resource
import subprocess
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import hurstle
import numpy as np

from suite.checks import WrongResult
from suite.formulas import Values
from suite.machine import Absent, Machine
from suite.sweep import features
from suite.sweep.row import OURS, SIZES, Call, Case, Partly, Row, on_host, same_values
from suite.timing import ROUNDS, Failure, Result, Runner, Trial, first_line

COPY = "copy"
FILE_COPY = "cp"
# The least and the most series, and values in each.
SHAPES = {
    "small": ((1, 4), (200, 400)),
    "usual": ((30, 300), (500, 3000)),
    "long": ((1, 1), (200_000, 1_000_000)),
    "large": ((2000, 4000), (1000, 3000)),
}
GPU_GROWTH = 4


@cache
def all_rows() -> dict[str, Row]:
    names = [each.name for each in pkgutil.iter_modules(features.__path__)]
    modules = [importlib.import_module(f"{features.__name__}.{name}") for name in names]
    return {row.name: row for module in modules for row in module.ROWS}


@dataclass(frozen=True)
class Draw:
    """All that the worker needs to make a case."""

    name: str
    size: str
    kind: str
    series: int
    length: int
    seed: int


def _draw(row: Row, size: str, kind: str, seed: int, scale: float) -> Draw:
    generator = random.Random(f"{seed} {row.name} {size}")
    series, length = (
        math.exp(generator.uniform(math.log(low), math.log(high))) for low, high in SHAPES[size]
    )
    if size == "long":
        length = max(SHAPES["usual"][1][1], length * scale / row.cost)
    elif size == "large":
        series *= scale / row.cost * (1 if kind == "cpu" else GPU_GROWTH)
    elif size == "usual":
        series /= math.sqrt(row.cost)
    return Draw(row.name, size, kind, math.ceil(series), round(length), generator.getrandbits(32))


def draws(kinds: Sequence[str], seed: int, scale: float) -> list[Draw]:
    """Smaller sizes come first, and rows in the seed's order, so that a short run is a sample."""
    rows = list(all_rows().values())
    random.Random(seed).shuffle(rows)
    return [
        _draw(row, size, kind, seed, scale)
        for size in SIZES
        for row in rows
        for kind in kinds
        if size in row.sizes and kind in row.kinds
    ]


def cpu_clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _copy(case: Case, size: int) -> Call:
    if case.kind == "cpu":
        values = np.ones(size, np.uint8)
        return lambda _: values.copy()
    to, source = (
        case.machine.output(case.kind, -(-size // 4), "float32", case.stack) for _ in "ab"
    )
    call = case.machine.library.call
    return lambda _: call("buffer_copy", to.handle, 0, source.handle, 0, source.size, None)


def _file_copy(case: Case, size: int) -> Call:
    words: list[str | Path] = [
        "cp",
        case.saved(np.ones(size, np.uint8), "ones.npy"),
        case.folder / "copy.npy",
    ]
    return lambda _: subprocess.run(words, capture_output=True, check=True)


def _runner(case: Case, way: Call | Partly, clock: Callable[[], float]) -> Runner:
    call, share = (way.call, way.share) if isinstance(way, Partly) else (way, 1)
    numbers = count(1)

    def run() -> None:
        call(next(numbers))
        if case.xp not in (np, None):
            case.xp.cuda.synchronize()

    return Runner(Trial(run, lambda *_: np.empty(0)), share, None, clock)


def _check(row: Row, name: str, way: Call | Partly, expected: Values) -> None:
    if isinstance(way, Partly):
        found = on_host(way.call(0))
        row.agree(expected[: len(found)], found, row.tolerance)
    else:
        (same_values if name in OURS else row.agree)(expected, on_host(way(0)), row.tolerance)


def _failure(error: Exception) -> Failure:
    if isinstance(error, Absent | WrongResult):
        return Failure("absent" if isinstance(error, Absent) else "wrong", first_line(error))
    return Failure("failed", f"{type(error).__name__}: {first_line(error)}")


def measure_case(row: Row, case: Case, seconds: float, cpu_time: bool) -> dict[str, Result]:
    """Holds each way to Python's first result, and gives each that passes about `seconds`."""
    try:
        ways = {name: way for name, way in row.ways(case).items() if way}
        first = ways["Python"]
        assert not isinstance(first, Partly)
        expected = np.array(on_host(first(0)))
    except Exception as error:
        return {"Python": _failure(error)}
    results: dict[str, Result] = {}
    for name in [name for name in ways if name != "Python"]:
        try:
            _check(row, name, ways[name], expected)
        except Exception as error:
            results[name] = _failure(error)
            del ways[name]
    size = max(expected.size, case.series * case.length) * np.dtype(case.dtype).itemsize
    ways[COPY] = _copy(case, size)
    if "command" in ways:
        ways[FILE_COPY] = _file_copy(case, size)
    clock = cpu_clock if cpu_time else time.perf_counter
    runners = {name: _runner(case, way, clock) for name, way in ways.items()}
    for _ in range(ROUNDS):
        for runner in runners.values():
            if not runner.times or runner.wants_turn(seconds):
                runner.take_turn()
    return results | {name: runner.timing() for name, runner in runners.items()}


def measure(
    draw: Draw, threads: int, seconds: float, cpu_time: bool, machine: Machine, _announce: object
) -> dict[str, Result]:
    row = all_rows()[draw.name]
    hurstle.set_threads(threads or None)
    machine.library.call("cpu_set_threads", threads)
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        shape = (draw.series, draw.length, draw.size)
        case = Case(*shape, draw.kind, row.dtype, draw.seed, threads, machine, stack)
        return measure_case(row, case, seconds, cpu_time)
