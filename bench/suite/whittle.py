"""Whittle's estimate of H for many series of fGn: the job, its check, and who does it."""

import ctypes
from contextlib import ExitStack
from ctypes import Structure, c_bool, c_double, c_int, c_int32, c_int64, c_size_t
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy import optimize, special

from suite import formulas
from suite.checks import Reader, WrongResult
from suite.formulas import Values
from suite.machine import Machine, package
from suite.memory import host_view
from suite.rivals.returned import returning
from suite.timing import Contender, Trial

SERIES = 10_000
LENGTH = 1024
CHECKED_SERIES = 8
RIVALS_SERIES = 200
# Half a standard error, which lets the rival's roughest spectrum pass.
TOLERANCE = 0.01


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("method", c_int),
        ("increments", c_bool),
        ("skip_missing", c_bool),
        ("log", c_bool),
        ("bandwidth", c_int64),
        ("ar_order", c_int32),
        ("ma_order", c_int32),
        ("no_increments", c_bool),
        ("reserved", c_bool * 7),
    )


class Result(Structure):
    _fields_ = (
        ("status", c_int),
        ("n", c_int64),
        ("d", c_double),
        ("hurst", c_double),
        ("others", c_double * 42),
    )


@cache
def _noise(series: int) -> Values:
    amplitudes = formulas.amplitudes(LENGTH, "float64")
    normals = np.random.default_rng(1).standard_normal((series, 2 * len(amplitudes)))
    return np.ascontiguousarray(np.fft.fft(normals.view(complex) * amplitudes).real[:, :LENGTH])


def exact_estimate(values: Values) -> float:
    power = abs(np.fft.rfft(values)[1:]) ** 2
    turns = np.fft.rfftfreq(len(values))[1:]

    def objective(hurst: float) -> float:
        aliases = special.zeta(2 * hurst + 1, turns) + special.zeta(2 * hurst + 1, 1 - turns)
        spectrum = np.sin(np.pi * turns) ** 2 * aliases
        return float(np.log(np.sum(power / spectrum)) + np.mean(np.log(spectrum)))

    return float(optimize.minimize_scalar(objective, bounds=(0, 1), options={"xatol": 1e-9}).x)


@dataclass(frozen=True)
class WhittleJob:
    """Its result is an H for each series."""

    series: int
    dtype: str = "float64"

    @property
    def count(self) -> int:
        return self.series * LENGTH

    @property
    def values(self) -> Values:
        return _noise(self.series)

    def resized(self, share: float) -> "WhittleJob":
        return replace(self, series=max(1, round(self.series * share)))

    def check(self, read: Reader) -> None:
        rows = np.linspace(0, self.series - 1, CHECKED_SERIES, dtype=int)
        worst = np.max([abs(read(row, 1)[0] - exact_estimate(self.values[row])) for row in rows])
        if not worst <= TOLERANCE:
            raise WrongResult(f"an estimate is {worst:.2g} from Whittle's")


def _ours(threads: int, job: WhittleJob, machine: Machine, _stack: ExitStack) -> Trial:
    library = machine.library
    options = ctypes.pointer(Options(size=ctypes.sizeof(Options), no_increments=True))
    results = (Result * job.series)()
    view = host_view(library, job.values, job.series)

    def read(start: int, count: int) -> Values:
        return np.array([result.hurst for result in results[start : start + count]])

    run = partial(library.call, "estimate_run", options, view, results, None)
    return Trial(run, read, partial(library.call, "cpu_set_threads", threads))


def _rival(terms: int, job: WhittleJob, _machine: Machine, _stack: ExitStack) -> Trial:
    """It takes one series a call, and sums `terms` aliases on each side for the spectrum."""
    whittle = package("whittlehurst").whittle
    values = job.values
    return returning(lambda: [whittle(series, K=terms) for series in values])


def _few_series(job: WhittleJob) -> float:
    return min(1, RIVALS_SERIES / job.series)


def ours(name: str, threads: int) -> Contender:
    return Contender(name, "ours-threads", partial(_ours, threads))


FASTEST = Contender("whittlehurst, K = 1", "whittlehurst", partial(_rival, 1), _few_series)
DEFAULT = Contender("whittlehurst, K = 10", "whittlehurst", partial(_rival, 10), _few_series)
