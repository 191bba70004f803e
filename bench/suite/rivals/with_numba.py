"""A direct sum in Numba's CUDA Python, with the history and the weights tiled in shared memory."""

from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np

from suite.jobs import DiffJob
from suite.machine import Machine, package
from suite.timing import Trial

THREADS = 256
TILE = 4 * THREADS
CHUNK = 1024
SPAN = TILE + CHUNK


def _cuda() -> Any:
    # numba-cuda names numpy.row_stack, which NumPy 2.5 no longer has.
    vars(np).setdefault("row_stack", np.vstack)
    return package("numba.cuda")


@cache
def _kernel(dtype: str) -> Any:
    cuda = _cuda()
    real = np.dtype(dtype).type

    def tiled(values: Any, oldest_first: Any, out: Any) -> None:
        history = cuda.shared.array(SPAN, real)
        factors = cuda.shared.array(CHUNK, real)
        thread = cuda.threadIdx.x
        first = cuda.blockIdx.x * TILE
        window = oldest_first.size
        sum0 = sum1 = sum2 = sum3 = real(0)
        for done in range(0, window, CHUNK):
            count = min(CHUNK, window - done)
            cuda.syncthreads()
            for slot in range(thread, TILE + count - 1, THREADS):
                source = first - (window - 1) + done + slot
                history[slot] = values[source] if 0 <= source < values.size else real(0)
            for slot in range(thread, count, THREADS):
                factors[slot] = oldest_first[done + slot]
            cuda.syncthreads()
            for lag in range(count):
                factor = factors[lag]
                # An unsigned index spares Numba's test for a negative one.
                at = thread + lag
                sum0 += factor * history[np.uint32(at)]
                sum1 += factor * history[np.uint32(at + THREADS)]
                sum2 += factor * history[np.uint32(at + 2 * THREADS)]
                sum3 += factor * history[np.uint32(at + 3 * THREADS)]
        position = first + thread
        for total in (sum0, sum1, sum2, sum3):
            if position < out.size:
                out[position] = total
            position += THREADS

    return cuda.jit(tiled)


def diff(job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    values = machine.input("cuda", job)
    cuda = _cuda()
    weights = machine.upload("cuda", job.weights[::-1].copy(), stack)
    out = machine.output("cuda", job.count, job.dtype, stack)
    arrays = [cuda.as_cuda_array(array) for array in (values, weights, out)]
    launch = _kernel(job.dtype)[(job.count + TILE - 1) // TILE, THREADS]

    def run() -> None:
        launch(*arrays)
        cuda.synchronize()

    return Trial(run, out.read)
