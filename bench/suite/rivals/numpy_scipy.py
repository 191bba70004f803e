"""NumPy and SciPy on one thread."""

from contextlib import ExitStack

import numpy as np
import scipy.fft

from suite import formulas
from suite.jobs import DiffJob, PathJob
from suite.machine import Machine, package
from suite.memory import host_output, host_reader
from suite.rivals.returned import returning
from suite.timing import Trial

# Complex values in a batch of transforms, and values in a piece of a series: both fit the cache.
BATCH_VALUES = 1 << 15
PIECE = 1 << 17
# SciPy's FFT puts a transform in each vector lane, so a batch has enough to fill them.
MIN_BATCH = 4


def paths(job: PathJob, _machine: Machine, _stack: ExitStack) -> Trial:
    scales = formulas.amplitudes(job.steps, job.dtype)
    batch = min(job.paths // 2, max(MIN_BATCH, BATCH_VALUES // scales.size))
    paired_scales = np.repeat(scales, 2)
    normals = np.empty((batch, paired_scales.size), job.dtype)
    noise = normals.view(np.result_type(job.dtype, np.complex64))
    generator = np.random.Generator(np.random.SFC64(1))
    out = host_output(job.count, job.dtype)

    def run() -> None:
        for pairs in out.reshape(-1, batch, 2, job.steps):
            generator.standard_normal(out=normals, dtype=normals.dtype)
            np.multiply(normals, paired_scales, out=normals)
            both = scipy.fft.fft(noise, overwrite_x=True)[:, : job.steps]
            pairs[:, 0] = both.real
            pairs[:, 1] = both.imag

    return Trial(run, host_reader(out))


def convolve(job: DiffJob, _machine: Machine, _stack: ExitStack) -> Trial:
    values, weights = job.values, job.weights
    return returning(lambda: np.convolve(values, weights, "valid"), left_out=job.window - 1)


def oaconvolve(job: DiffJob, _machine: Machine, _stack: ExitStack) -> Trial:
    signal = package("scipy.signal")
    values, weights = job.values, job.weights
    return returning(lambda: signal.oaconvolve(values, weights))


def oaconvolve_pieces(job: DiffJob, _machine: Machine, _stack: ExitStack) -> Trial:
    signal = package("scipy.signal")
    values, weights = job.values, job.weights
    history = job.window - 1
    out = host_output(job.count, job.dtype)

    def run() -> None:
        for start in range(history, job.count, PIECE):
            piece = values[start - history : start + PIECE]
            out[start : start + PIECE] = signal.oaconvolve(piece, weights, "valid")

    return Trial(run, host_reader(out))
