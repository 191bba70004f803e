"""CuPy."""

from contextlib import ExitStack
from typing import Any

from suite import formulas
from suite.jobs import DiffJob, PathJob
from suite.machine import Machine, package
from suite.rivals.returned import returning
from suite.timing import Trial


def _cupy(machine: Machine, stack: ExitStack) -> Any:
    machine.device("cuda")
    cupy = package("cupy")
    stack.callback(cupy.get_default_memory_pool().free_all_blocks)
    stack.callback(cupy.fft.config.get_plan_cache().clear)
    return cupy


def paths(job: PathJob, machine: Machine, stack: ExitStack) -> Trial:
    cupy = _cupy(machine, stack)
    fft = package("cupyx.scipy.fft")
    out = machine.output("cuda", job.count, job.dtype, stack)
    pairs = cupy.asarray(out).reshape(-1, 2, job.length)
    scales = cupy.asarray(formulas.amplitudes(job.steps, job.dtype))
    complex_type = "complex64" if job.dtype == "float32" else "complex128"
    # The transform works in place only on an array that owns its memory.
    noise = cupy.empty((len(pairs), len(scales)), complex_type)
    generator = cupy.random.RandomState(1)

    def run() -> None:
        normals = generator.standard_normal((len(pairs), 2 * len(scales)), dtype=job.dtype)
        cupy.multiply(normals.view(complex_type), scales, out=noise)
        both = fft.fft(noise, overwrite_x=True).view(job.dtype).reshape(len(pairs), -1, 2)
        cupy.copyto(pairs, both[:, : job.steps].transpose(0, 2, 1))
        cupy.cuda.runtime.deviceSynchronize()

    return Trial(run, out.read)


def oaconvolve(job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    cupy = _cupy(machine, stack)
    signal = package("cupyx.scipy.signal")
    values = cupy.asarray(machine.input("cuda", job))
    weights = cupy.asarray(job.weights)
    return returning(
        lambda: signal.oaconvolve(values, weights),
        cupy.cuda.runtime.deviceSynchronize,
        cupy.asnumpy,
    )


def whole_fft(job: DiffJob, machine: Machine, stack: ExitStack) -> Trial:
    """fftconvolve, but with the weights' transform and the padded input's memory kept."""
    cupy = _cupy(machine, stack)
    fft = package("cupyx.scipy.fft")
    values = cupy.asarray(machine.input("cuda", job))
    size = 2 * package("scipy.fft").next_fast_len((job.count + job.window) // 2, real=True)
    response = fft.rfft(cupy.asarray(job.weights), size, norm="forward")
    padded = cupy.zeros(size, job.dtype)

    def make() -> Any:
        padded[: job.count] = values
        spectrum = fft.rfft(padded)
        spectrum *= response
        return fft.irfft(spectrum, size, norm="forward", overwrite_x=True)

    return returning(make, cupy.cuda.runtime.deviceSynchronize, cupy.asnumpy)
