"""Moving bytes with no arithmetic, which nothing else on a device can beat."""

from contextlib import ExitStack
from functools import partial

import numpy as np

from suite.checks import PATTERN
from suite.jobs import Direction, Job, TransferJob, transfer_like
from suite.machine import Machine
from suite.memory import DeviceArray, PinnedArray, host_output, host_reader
from suite.rivals.cufft import Toolkit
from suite.timing import Trial

End = DeviceArray | PinnedArray


def _ends(kind: str, job: TransferJob, machine: Machine, stack: ExitStack) -> tuple[End, End]:
    """A source that holds the pattern, and a poisoned target."""
    make_source = machine.pinned if job.direction == "from host" else machine.output
    make_target = machine.pinned if job.direction == "to host" else machine.output
    source = make_source(kind, job.count, job.dtype, stack)
    source.fill(PATTERN)
    return source, make_target(kind, job.count, job.dtype, stack)


def raw_cuda(job: TransferJob, machine: Machine, stack: ExitStack) -> Trial:
    toolkit = Toolkit(machine)
    if job.direction == "write":
        out = machine.output("cuda", job.count, job.dtype, stack)
        return Trial(
            partial(toolkit.call, "fill", out.address, PATTERN, job.count), out.read, job=job
        )
    source, target = _ends("cuda", job, machine, stack)
    run = partial(toolkit.call, "copy", target.address, source.address, target.size)
    return Trial(run, target.read, job=job)


def raw_cuda_like(direction: Direction, job: Job, machine: Machine, stack: ExitStack) -> Trial:
    return raw_cuda(transfer_like(job, direction), machine, stack)


def runtime(kind: str, job: TransferJob, machine: Machine, stack: ExitStack) -> Trial:
    """The same moves through hurstle's buffers."""
    if job.direction == "write":
        out = machine.output(kind, job.count, job.dtype, stack)
        return Trial(partial(out.fill, PATTERN), out.read)
    source, target = _ends(kind, job, machine, stack)
    name, arguments = {
        "copy": ("buffer_copy", (target.handle, 0, source.handle, 0)),
        "to host": ("buffer_read", (source.handle, 0, target.address)),
        "from host": ("buffer_write", (target.handle, 0, source.address)),
    }[job.direction]
    return Trial(partial(machine.library.call, name, *arguments, target.size, None), target.read)


def host_copy(job: Job, _machine: Machine, _stack: ExitStack) -> Trial:
    copy = transfer_like(job, "copy")
    source = np.full(copy.count, PATTERN, np.uint32).view(copy.dtype)
    target = host_output(copy.count, copy.dtype)
    return Trial(partial(np.copyto, target, source), host_reader(target), job=copy)
