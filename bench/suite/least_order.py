"""The least order of many random walks: the job, its check, and who does it."""

import ctypes
import math
import warnings
from contextlib import ExitStack
from ctypes import Structure, c_bool, c_double, c_int, c_int64, c_size_t
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from suite.checks import Reader, WrongResult
from suite.formulas import Values
from suite.machine import Machine, package
from suite.memory import host_view
from suite.rivals.returned import returning
from suite.timing import Contender, Trial

SERIES = 100
ROWS = 5000
WINDOW = 500
CHECKED_SERIES = 4
# The statistic whose asymptotic p-value is 5%, with a constant.
CRITICAL = -2.86159
# hurstle's step, and that at which the rival's bisection stops.
STEPS = (0.01, 1 / 128)


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("criterion", c_int),
        ("skip_missing", c_bool),
        ("log", c_bool),
        ("window", c_int64),
    )


class Result(Structure):
    _fields_ = (
        ("status", c_int),
        ("whole_first", c_bool),
        ("memory_warning", c_bool),
        ("d", c_double),
        ("report", c_double * 37),
    )


def _regression(values: Values, lags: int) -> Values:
    """The triangular factor of ADF's columns: a constant, the level, the lags and the target."""
    steps = sliding_window_view(np.diff(values), lags + 1)
    columns = [np.ones(len(steps)), values[lags:-1], steps[:, -2::-1], steps[:, -1]]
    return np.asarray(np.linalg.qr(np.column_stack(columns), mode="r"))


def _adf(values: Values) -> float:
    most = math.ceil(12 * (len(values) / 100) ** 0.25)
    residuals = np.cumsum(_regression(values, most)[::-1, -1] ** 2)[::-1][2:]
    lags = int(np.argmin((len(values) - 1 - most) * np.log(residuals) + 2 * np.arange(most + 1)))
    factor = _regression(values, lags)
    of_level = np.linalg.inv(factor[:-1, :-1])[1]
    deviation = abs(factor[-1, -1]) / math.sqrt(len(values) - 3 - 2 * lags)
    return float(of_level @ factor[:-1, -1] / (deviation * np.linalg.norm(of_level)))


def _passes(values: Values, order: float) -> bool:
    lags = np.arange(WINDOW - 1)
    weights = np.cumprod([1, *((lags - order) / (lags + 1))])
    return _adf(np.convolve(values, weights, "valid")) < CRITICAL


@dataclass(frozen=True)
class OrderJob:
    """Its result is a d for each series."""

    series: int
    dtype: str = "float64"

    @property
    def count(self) -> int:
        return self.series * ROWS

    @property
    def values(self) -> Values:
        return np.random.default_rng(1).standard_normal((self.series, ROWS)).cumsum(axis=1)

    def resized(self, share: float) -> "OrderJob":
        return replace(self, series=max(1, round(self.series * share)))

    def check(self, read: Reader) -> None:
        count = min(self.series, CHECKED_SERIES)
        for values, order in zip(self.values[:count], read(0, count), strict=True):
            if not (0 <= order <= 1 and _passes(values, order)):
                raise WrongResult(f"d = {order:g} does not pass ADF")
            if order > 0 and all(_passes(values, order - step) for step in STEPS):
                raise WrongResult(f"a d just under {order:g} passes ADF too")


def _ours(threads: int, job: OrderJob, machine: Machine, _stack: ExitStack) -> Trial:
    library = machine.library
    values = job.values
    options = Options(size=ctypes.sizeof(Options), window=WINDOW)
    results = (Result * job.series)()

    def run() -> None:
        view = host_view(library, values, job.series)
        library.call("order_find", ctypes.byref(options), view, results, None)

    def read(start: int, count: int) -> Values:
        return np.array([result.d for result in results[start : start + count]])

    return Trial(run, read, partial(library.call, "cpu_set_threads", threads))


def _fracdiff(job: OrderJob, _machine: Machine, _stack: ExitStack) -> Trial:
    """Its faster mode, which leaves out the warm-up as hurstle does."""
    search = package("fracdiff.sklearn").FracdiffStat(window=WINDOW, mode="valid")
    warnings.filterwarnings("ignore", module="fracdiff")
    columns = job.values.T
    return returning(lambda: search.fit(columns).d_)


def ours(name: str, threads: int) -> Contender:
    return Contender(name, "ours-threads", partial(_ours, threads))


def _few_series(job: OrderJob) -> float:
    return min(1, CHECKED_SERIES / job.series)


FRACDIFF = Contender("fracdiff", "fracdiff", _fracdiff, _few_series)
