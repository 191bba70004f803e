"""cuRAND and cuFFT called from CUDA C++: the binding of bench/cufft/."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_int64, c_uint32, c_void_p
from functools import partial
from typing import Any

from suite import formulas
from suite.jobs import PathJob
from suite.machine import Machine
from suite.memory import DeviceArray
from suite.timing import Trial

SIGNATURES: dict[str, Sequence[Any]] = {
    "fill": [c_void_p, c_uint32, c_int64],
    "copy": [c_void_p, c_void_p, c_int64],
    "naive_run": [c_void_p, c_int64, c_int64, c_void_p, c_int64],
    "tuned_create": [c_void_p, c_int64, c_int64, c_int64, POINTER(c_void_p)],
    "tuned_run": [c_void_p, c_void_p, c_int64],
    "tuned_free": [c_void_p],
}

# Complex values in a batch that stays in the L2 cache of a data-centre card: 16 MiB.
CACHED_VALUES = 1 << 21


class Toolkit:
    def __init__(self, machine: Machine) -> None:
        machine.device("cuda")
        module = machine.rival_module("cufft", "the CUDA toolkit")
        self._functions = {name: module[f"rival_{name}"] for name in SIGNATURES}
        for name, function in self._functions.items():
            function.restype = c_char_p
            function.argtypes = SIGNATURES[name]

    def call(self, name: str, *arguments: object) -> None:
        if message := self._functions[name](*arguments):
            raise RuntimeError(message.decode())


def _amplitudes(job: PathJob, machine: Machine, stack: ExitStack) -> DeviceArray:
    return machine.upload("cuda", formulas.amplitudes(job.steps, job.dtype), stack)


def naive_paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    toolkit = Toolkit(machine)
    scales = _amplitudes(job, machine, stack)
    out = machine.output("cuda", job.count, job.dtype, stack)
    arguments = (scales.address, scales.count, job.steps, out.address, job.paths)
    return Trial(partial(toolkit.call, "naive_run", *arguments), out.read)


def _plan_tuned(
    job: PathJob, batch: int, machine: Machine, stack: ExitStack
) -> tuple[Callable[[], None], DeviceArray]:
    toolkit = Toolkit(machine)
    scales = _amplitudes(job, machine, stack)
    out = machine.output("cuda", job.count, job.dtype, stack)
    plan = c_void_p()
    stack.callback(toolkit.call, "tuned_free", plan)
    toolkit.call("tuned_create", scales.address, scales.count, job.steps, batch, byref(plan))
    return partial(toolkit.call, "tuned_run", plan, out.address, job.paths // 2 // batch), out


def tuned_paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    run, out = _plan_tuned(job, job.paths // 2, machine, stack)
    return Trial(run, out.read)


def cached_paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    """The tuned method in batches, which trades memory traffic for launches."""
    size = 2 * formulas.next_power_of_two(job.steps)
    batch = min(job.paths // 2, max(1, CACHED_VALUES // size))
    run, out = _plan_tuned(job, batch, machine, stack)
    return Trial(run, out.read)


def pinned_paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    toolkit = Toolkit(machine)
    make, made = _plan_tuned(job, job.paths // 2, machine, stack)
    out = machine.pinned("cuda", job.count, job.dtype, stack)

    def run() -> None:
        make()
        toolkit.call("copy", out.address, made.address, out.size)

    return Trial(run, out.read)
