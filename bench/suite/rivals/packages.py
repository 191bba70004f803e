"""The packages on PyPI that people use for this work."""

import warnings
from contextlib import ExitStack

from suite import formulas
from suite.jobs import DiffJob, PathJob
from suite.machine import Machine, package
from suite.rivals.returned import returning
from suite.timing import Trial


def stochastic_rs_paths(job: PathJob, _machine: Machine, _stack: ExitStack) -> Trial:
    """Its Python package makes fGn in f64 only, on every core."""
    noise = package("stochastic_rs").PyFgn(formulas.HURST, job.steps, t=float(job.steps), seed=1)
    return returning(lambda: noise.sample_par(job.paths).reshape(-1))


def fracdiff_diff(job: DiffJob, _machine: Machine, _stack: ExitStack) -> Trial:
    fdiff = package("fracdiff").fdiff
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="fracdiff")
    values = job.values
    return returning(
        lambda: fdiff(values, formulas.ORDER, window=job.window, mode="valid"),
        left_out=job.window - 1,
    )
