"""Paths of the catalogue's models: the job, its check, and hurstle's run of it."""

import ctypes
import math
import re
from contextlib import ExitStack
from ctypes import Structure, c_int64, c_size_t, c_void_p
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from suite.checks import Reader, WrongResult
from suite.formulas import Values
from suite.library import DTYPES, Parameter, SimulationOptions
from suite.machine import Machine
from suite.memory import host_output, host_reader, host_view
from suite.timing import Trial

STEPS = 1024
CHECKED_PATHS = 128
OWN_HURST = "0.05..0.45"
CATALOGUE = Path(__file__).resolve().parents[2] / "src" / "simulate" / "CMakeLists.txt"

# With the default parameters, which the rivals are given too, half the distance between the
# quartiles of the last value is 0.6745 times this. The volatility models' are from long runs.
SPREADS = {"gbm": 0.198, "ou": 0.658, "fou": 0.645, "heston": 0.163, "rbergomi": 0.15}


def catalogue() -> list[str]:
    rows = re.findall(r"^hurstle_add_models\(\w+([^)]*)\)", CATALOGUE.read_text(), re.MULTILINE)
    return " ".join(rows).split()


@dataclass(frozen=True)
class ModelJob:
    """Its count is of steps, and its result is each path's last value of the first component."""

    model: str
    paths: int
    hurst: str | None = None
    dtype: str = "float32"

    @property
    def count(self) -> int:
        return self.paths * STEPS

    def resized(self, share: float) -> "ModelJob":
        return replace(self, paths=max(CHECKED_PATHS, round(self.paths * share)))

    def check(self, read: Reader) -> None:
        """The tests check each model's law. This only catches a contender that skips work."""
        last = read(self.paths - CHECKED_PATHS, CHECKED_PATHS)
        if not np.isfinite(last).all() or np.ptp(last) == 0:
            raise WrongResult("the last values are not finite, or are all the same")
        spread = float(np.subtract(*np.quantile(last, [0.75, 0.25]))) / 1.349
        if self.model in SPREADS and not math.isclose(spread, SPREADS[self.model], rel_tol=0.3):
            raise WrongResult(f"the last values' spread is {spread:.3g}")


class Info(Structure):
    _fields_ = (("size", c_size_t), ("model", c_void_p), ("length", c_int64), ("parts", c_size_t))


def ours(kind: str, threads: int, job: ModelJob, machine: Machine, stack: ExitStack) -> Trial:
    library = machine.library
    hurst = Parameter(b"hurst", text=(job.hurst or "").encode())
    options = SimulationOptions(
        size=ctypes.sizeof(SimulationOptions),
        model=job.model.encode(),
        parameters=ctypes.pointer(hurst),
        parameter_count=job.hurst is not None,
        steps=STEPS,
        dtype=DTYPES[job.dtype],
    )
    plan = library.create("simulation_create", machine.device(kind), options)
    stack.callback(library.call, "simulation_free", plan)
    info = Info(size=ctypes.sizeof(Info))
    library.call("simulation_describe", plan, ctypes.byref(info))
    path_values = info.parts * info.length
    if kind == "cpu":
        values = host_output(job.paths * path_values, job.dtype)
        view, read = host_view(library, values, job.paths), host_reader(values)
    else:
        out = machine.output(kind, job.paths * path_values, job.dtype, stack)
        view, read = out.view(job.paths), out.read
    view.rank = 3
    view.shape[1:3] = (info.parts, info.length)
    view.strides[1:3] = (info.length, 1)

    def read_last(start: int, count: int) -> Values:
        # One step early, since a bridge's last value is fixed.
        return read(start * path_values, count * path_values)[info.length - 2 :: path_values]

    run = partial(library.call, "simulation_run", plan, 1, 0, view, None)
    return Trial(run, read_last, partial(library.call, "cpu_set_threads", threads))


def plain_noise(kind: str, job: ModelJob, machine: Machine, stack: ExitStack) -> Trial:
    """As many paths of fGn with one Hurst exponent."""
    noise = replace(job, model="fgn", hurst=None)
    return replace(ours(kind, 0, noise, machine, stack), job=noise)
