"""The packages on PyPI that people use for this work."""

import warnings
from contextlib import ExitStack

from suite import formulas
from suite.jobs import DiffJob, PathJob
from suite.machine import Machine, package
from suite.models import STEPS, ModelJob
from suite.rivals.returned import returning
from suite.timing import Trial


def stochastic_rs_paths(job: PathJob, _machine: Machine, _stack: ExitStack) -> Trial:
    """Its Python package makes fGn in f64 only, on every core."""
    noise = package("stochastic_rs").PyFgn(formulas.HURST, job.steps, t=float(job.steps), seed=1)
    return returning(lambda: noise.sample_par(job.paths).reshape(-1))


def stochastic_rs_model(job: ModelJob, _machine: Machine, _stack: ExitStack) -> Trial:
    """With hurstle's default parameters, in f32. It makes these models on one thread."""
    classes = package("stochastic_rs")
    grid = {"n": STEPS + 1, "t": 1.0, "seed": 1, "dtype": "f32"}
    model = {
        "gbm": lambda: classes.PyGbm(0.0, 0.2, x0=1.0, **grid),
        "ou": lambda: classes.PyOu(1.0, 0.0, 1.0, x0=0.0, **grid),
        "fou": lambda: classes.PyFou(0.7, 1.0, 0.0, 1.0, x0=0.0, **grid),
        "heston": lambda: classes.PyHeston(1.5, 0.04, 0.5, -0.7, 0.0, s0=1.0, v0=0.04, **grid),
        "rbergomi": lambda: classes.PyRoughBergomi(0.1, 1.9, 0.0, -0.7, v0=0.2, s0=1.0, **grid),
    }[job.model]()

    def last_values() -> object:
        paths = model.sample_par(job.paths)
        return (paths[0] if isinstance(paths, tuple) else paths)[:, -1]

    return returning(last_values)


def fracdiff_diff(job: DiffJob, _machine: Machine, _stack: ExitStack) -> Trial:
    fdiff = package("fracdiff").fdiff
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="fracdiff")
    values = job.values
    return returning(
        lambda: fdiff(values, formulas.ORDER, window=job.window, mode="valid"),
        left_out=job.window - 1,
    )
