"""The pieces of work that are timed. Each is a row of a table, and knows how to check a result."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, Protocol

import numpy as np

from suite import checks, formulas
from suite.checks import Reader
from suite.formulas import Values

LOWEST_INPUT = 100.0
LARGEST_INPUT = 200.0


def count_label(count: int) -> str:
    """4,096, 2^20 or 1e8."""
    if count >= 1 << 20 and count == formulas.next_power_of_two(count):
        return f"2^{count.bit_length() - 1}"
    digits = str(count)
    if count >= 100_000 and digits.rstrip("0") == "1":
        return f"1e{len(digits) - 1}"
    return f"{count:,}"


def type_label(dtype: str) -> str:
    return dtype.replace("float", "f")


@cache
def series(length: int, dtype: str) -> Values:
    """The input of differencing: a level, and noise so that a shifted result cannot pass."""
    values: Values = np.empty(length, dtype)
    np.random.Generator(np.random.SFC64(1)).random(out=values, dtype=values.dtype)
    values *= LARGEST_INPUT - LOWEST_INPUT
    values += LOWEST_INPUT
    return values


@cache
def _difference_samples(length: int, window: int, dtype: str) -> dict[int, np.longdouble]:
    return checks.difference_samples(series(length, dtype), window)


@dataclass(frozen=True)
class PathJob:
    """Paths with unit steps. `paths` is a power of two."""

    model: Literal["fgn", "fbm"]
    steps: int
    paths: int
    dtype: str = "float32"

    @property
    def summed(self) -> bool:
        return self.model == "fbm"

    @property
    def length(self) -> int:
        return self.steps + self.summed

    @property
    def count(self) -> int:
        return self.paths * self.length

    def resized(self, share: float) -> "PathJob":
        paths = formulas.next_power_of_two(max(2, int(self.paths * share)))
        return replace(self, paths=paths)

    def check(self, read: Reader) -> None:
        checks.check_paths(read, self.paths, self.steps, self.summed)


@dataclass(frozen=True)
class DiffJob:
    """One series. A window as long as the series is an expanding one."""

    count: int
    window: int
    dtype: str = "float64"

    @property
    def expanding(self) -> bool:
        return self.window == self.count

    @property
    def values(self) -> Values:
        return series(self.count, self.dtype)

    @property
    def weights(self) -> Values:
        return formulas.weights(self.window).astype(self.dtype, copy=False)

    def resized(self, share: float) -> "DiffJob":
        count = max(int(self.count * share), 2 * self.window)
        return replace(self, count=min(count, self.count))

    def check(self, read: Reader) -> float:
        samples = _difference_samples(self.count, self.window, self.dtype)
        return checks.check_differences(read, samples, LARGEST_INPUT, self.dtype)


Direction = Literal["write", "copy", "to host", "from host"]


@dataclass(frozen=True)
class TransferJob:
    """Moving `count` 32-bit words, a multiple of four, with no arithmetic."""

    direction: Direction
    count: int
    dtype: str = "float32"

    def resized(self, share: float) -> "TransferJob":
        return replace(self, count=int(self.count * share) // 4 * 4)

    def check(self, read: Reader) -> None:
        checks.check_pattern(read, self.count)


class Job(Protocol):
    @property
    def count(self) -> int: ...

    @property
    def dtype(self) -> str: ...

    def resized(self, share: float) -> "Job": ...

    def check(self, read: Reader) -> float | None: ...


def size_in_bytes(job: Job) -> int:
    return job.count * np.dtype(job.dtype).itemsize


def transfer_like(job: Job, direction: Direction) -> TransferJob:
    """The ceiling of a job: moving as many bytes as its result has."""
    return TransferJob(direction, size_in_bytes(job) // 16 * 4)
