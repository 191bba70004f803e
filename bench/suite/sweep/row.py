"""What a row of the sweep is, and what it is given to work on."""

import math
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import hurstle
import numpy as np

from suite.checks import WrongResult
from suite.formulas import Values
from suite.machine import Absent, Machine, package

OURS = ("C", "Python", "command")
SIZES = ("small", "usual", "long", "large")
GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
RIVALS_SERIES = 2

# It is given the number of the call, from 0, and gives what `np.asarray` makes the result of.
Call = Callable[[int], Any]
Keywords = Callable[[int], dict[str, Any]]


@dataclass(frozen=True)
class Partly:
    """A slow rival's work on the first series alone. Its time is scaled up."""

    call: Call
    share: float


# By front end, as in OURS, or by the name of a rival. None is a way that this case lacks.
Ways = Mapping[str, Call | Partly | None]


@dataclass(frozen=True)
class Unread:
    """A result that is fetched only to be checked, which is not timed."""

    read: Callable[[], Any]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Values:
        return np.asarray(self.read(), dtype)


def on_host(result: Any) -> Values:
    return np.asarray(result.detach().cpu().double() if hasattr(result, "detach") else result)


def same_values(ours: Values, theirs: Values, tolerance: float) -> None:
    """The tolerance is relative to the largest value, or absolute where that is under 1."""
    if ours.size != theirs.size:
        raise WrongResult(f"it has the shape {theirs.shape}, and Python's {ours.shape}")
    ours, theirs = ours.ravel(), theirs.ravel()
    known = np.isfinite(ours)
    if not known.any() or (known != np.isfinite(theirs)).any():
        raise WrongResult("its missing values are not Python's, or are all that there is")
    worst = abs(ours - theirs)[known].max() / max(1, abs(ours[known]).max())
    if worst > tolerance:
        raise WrongResult(f"it is {worst:.2g} from Python's result; {tolerance:g} is allowed")


def same_shape(ours: Values, theirs: Values, _tolerance: float) -> None:
    """For a rival with random numbers of its own, whose law the row has checked."""
    if ours.shape != theirs.shape:
        raise WrongResult(f"it has the shape {theirs.shape}, and Python's {ours.shape}")


def _words(keywords: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in keywords.items():
        flag = "--" + name.replace("_", "-")
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        words += [flag] if value is True else [flag, text]
    return words


@dataclass(frozen=True)
class Case:
    """One row's job on one device. What is put on `stack` is released after it."""

    series: int
    length: int
    size: str
    kind: str
    dtype: str
    seed: int
    threads: int
    machine: Machine
    stack: ExitStack

    @cached_property
    def device(self) -> str:
        return self.machine.device_name(self.kind)

    @cached_property
    def xp(self) -> Any:
        """The rivals' array library: NumPy, PyTorch on CUDA, or None."""
        if self.kind != "cuda":
            return np if self.kind == "cpu" else None
        try:
            torch = package("torch")
        except Absent:
            return None
        return torch if torch.cuda.is_available() else None

    @cached_property
    def folder(self) -> Path:
        return Path(self.stack.enter_context(tempfile.TemporaryDirectory()))

    @cached_property
    def noise(self) -> Values:
        shape = (self.series, self.length)
        return np.asarray(np.random.default_rng(self.seed).standard_normal(shape), self.dtype)

    @cached_property
    def prices(self) -> Values:
        return np.asarray(50 * np.exp(self.noise.cumsum(1) / (2 * math.sqrt(self.length))))

    @property
    def on_device(self) -> dict[str, str]:
        """The keyword with which `xp` makes an array there."""
        return {} if self.kind == "cpu" else {"device": self.device}

    def with_length(self, length: int) -> "Case":
        return replace(self, length=length)

    def value(self, call: int, low: float, high: float) -> float:
        """Another at each call, so that no cache has seen it."""
        return low + (high - low) * ((self.seed % 1000 + call + 1) * GOLDEN_RATIO % 1)

    def put(self, values: Values) -> Any:
        if self.kind == "cpu":
            return values
        if self.xp:
            return self.xp.as_tensor(values, device=self.device)
        return hurstle.Array(values, self.device)

    def rival(self, call: Call) -> Ways:
        """One that is written with `xp`."""
        return {"NumPy" if self.xp is np else "PyTorch": call} if self.xp else {}

    def by_series(self, function: Callable[[Values], Any], values: Values) -> Partly:
        """A rival that takes one series at a time."""
        few = values[:RIVALS_SERIES]
        return Partly(lambda _: [function(each) for each in few], len(few) / len(values))

    def saved(self, values: Values, name: str = "in.npy") -> Path:
        np.save(self.folder / name, values)
        return self.folder / name

    def command(
        self,
        words: Callable[[int], Sequence[object]],
        keywords: Keywords = lambda _: {},
        column: str | None = None,
    ) -> Call | None:
        """Its result is the NPY file out.npy of `folder`, or a `column` of what it prints.

        A GPU takes so long to start that only large jobs are given to the command there.
        """
        if self.kind != "cpu" and self.size != "large":
            return None
        where = {"device": self.device} | ({"threads": self.threads} if self.threads else {})

        def run(call: int) -> Unread:
            line = [self.machine.build / "hurstle", *words(call), *_words(keywords(call) | where)]
            done = subprocess.run(list(map(str, line)), capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise RuntimeError(done.stderr)
            if column is None:
                return Unread(lambda: np.load(self.folder / "out.npy"))
            return Unread(lambda: _printed(done.stdout, column))

        return run


def _printed(text: str, column: str) -> list[float]:
    names, *rows = (line.split(",") for line in text.splitlines())
    return [float(row[names.index(column)] or "nan") for row in rows]


@dataclass(frozen=True)
class Row:
    """A feature, and the ways to get its result, which must agree at the first call."""

    name: str
    ways: Callable[[Case], Ways]
    covers: str  # the public names that it times, such as "diff diff(log)", with spaces between
    dtype: str = "float64"
    tolerance: float = 1e-8
    agree: Callable[[Values, Values, float], None] = same_values  # Python's and a rival's
    kinds: Sequence[str] = ("cpu", "cuda", "opencl")
    sizes: Sequence[str] = SIZES
    cost: float = 1  # it gets so many times fewer values


def covered(function: str, keywords: Mapping[str, Any]) -> str:
    """The names that a call with these keywords times."""
    names = [f"{function}({name})" for name in keywords]
    choices = [f"{function}({key}={each})" for key, each in keywords.items() if type(each) is str]
    return " ".join([function, *names, *choices])
