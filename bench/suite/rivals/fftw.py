"""FFTW called from C on one thread: the binding of bench/fftw/."""

from contextlib import ExitStack
from ctypes import CDLL, c_int64, c_void_p
from functools import partial
from typing import Any

from suite import formulas
from suite.formulas import Values
from suite.jobs import DiffJob, PathJob
from suite.machine import Machine
from suite.memory import host_output, host_reader
from suite.timing import Trial


def _module(machine: Machine) -> CDLL:
    return machine.rival_module("fftw", "libfftw3-dev")


def _pointer(values: Values) -> c_void_p:
    return values.ctypes.data_as(c_void_p)


def _plan(module: CDLL, noun: str, stack: ExitStack, *arguments: object) -> Any:
    """Gives rival_<noun>_run, bound to a new plan."""
    create, run, free = (module[f"rival_{noun}_{verb}"] for verb in ("create", "run", "free"))
    create.restype = c_void_p
    run.restype = None
    free.restype = None
    plan = c_void_p(create(*arguments))
    if not plan:
        raise MemoryError("FFTW made no plan")
    stack.callback(free, plan)
    return partial(run, plan)


def paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    module = _module(machine)
    scales = formulas.amplitudes(job.steps, job.dtype)
    run = _plan(module, "fgn", stack, _pointer(scales), c_int64(scales.size), c_int64(job.steps))
    out = host_output(job.count, job.dtype)
    return Trial(partial(run, _pointer(out), c_int64(job.paths // 2)), host_reader(out))


def diff(job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    run = _plan(_module(machine), "diff", stack, _pointer(job.weights), c_int64(job.window))
    out = host_output(job.count, job.dtype)
    arguments = (_pointer(job.values), _pointer(out), c_int64(job.count))
    return Trial(partial(run, *arguments), host_reader(out))
