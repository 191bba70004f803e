"""The columns: who runs, under what name, and on how much of a job."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from suite import ceilings, formulas, models, ours
from suite.jobs import DiffJob, Job, PathJob
from suite.rivals import (
    cufft,
    fftw,
    numpy_scipy,
    packages,
    with_cupy,
    with_jax,
    with_numba,
    with_torch,
)
from suite.timing import Contender

CUDA = "hurstle CUDA"
OPENCL = "hurstle OpenCL"
ONE_THREAD = "hurstle, 1 thread"
TWO_THREADS = "hurstle, 2 threads"
ALL_CORES = "hurstle, all cores"

# Each size has kernels of its own to compile, so past this only the closest contenders run.
LONG_STEPS = 1 << 20
# Products in one run of a direct sum: a tenth of a second or so of NumPy, or of conv1d.
CPU_PRODUCTS = 5e8
GPU_PRODUCTS = 4e10
# PyTorch's conv1d is some thirty times slower a product once its window is this long.
SLOW_CONV1D_WINDOW = 512
# stochastic-rs returns new memory from every call, and is fastest in batches of about this size.
STOCHASTIC_RS_SAMPLES_PER_CORE = 1 << 18


def _always(share: float, _job: Job) -> float:
    return share


def _short_paths(share: float, job: PathJob) -> float:
    return share if job.steps <= LONG_STEPS else 0


def _fixed_window(job: DiffJob) -> float:
    return 0 if job.expanding else 1


def _products(products: float, job: DiffJob) -> float:
    """A direct sum's time is in proportion to the length, so a slow one takes less of it."""
    return 0 if job.expanding else min(1, products / (job.count * job.window))


def _conv1d_share(job: DiffJob) -> float:
    return _products(GPU_PRODUCTS / (1 if job.window < SLOW_CONV1D_WINDOW else 8), job)


def _samples(samples: int, job: Job) -> float:
    return samples / job.count


def _of_models(names: tuple[str, ...], job: models.ModelJob) -> float:
    return job.model in names


def _on_cuda(prepare: Callable[..., Any], name: str = CUDA) -> Contender:
    return Contender(name, "ours-cuda", partial(prepare, "cuda"))


def _on_opencl(prepare: Callable[..., Any], share: Callable[..., float] | None = None) -> Contender:
    return Contender(OPENCL, "ours-opencl", partial(prepare, "opencl"), share)


RAW_TRANSFER = Contender("CUDA runtime", "ceiling", ceilings.raw_cuda)
CUDA_TRANSFER = _on_cuda(ceilings.runtime)
OPENCL_TRANSFER = _on_opencl(ceilings.runtime)
WRITE = Contender("write ceiling", "ceiling", partial(ceilings.raw_cuda_like, "write"))
COPY = Contender("device copy", "ceiling", partial(ceilings.raw_cuda_like, "copy"))
BUS = Contender("pinned transfer", "ceiling", partial(ceilings.raw_cuda_like, "to host"))
HOST_COPY = Contender("memory copy", "ceiling", ceilings.host_copy)

CUDA_PATHS = _on_cuda(ours.gpu_paths)
OPENCL_PATHS = _on_opencl(ours.gpu_paths, partial(_short_paths, 1))
PADDED_NOISE = _on_cuda(ours.gpu_padded_noise, "hurstle CUDA, fGn at the power of two")
PINNED_PATHS = _on_cuda(ours.pinned_paths)
TUNED_CUFFT = Contender("tuned cuFFT", "cufft-tuned", cufft.tuned_paths)
CACHED_CUFFT = Contender(
    "tuned cuFFT, L2 batches", "cufft-batches", cufft.cached_paths, partial(_short_paths, 1)
)
NAIVE_CUFFT = Contender(
    "naive cuRAND + cuFFT", "cufft-naive", cufft.naive_paths, partial(_short_paths, 1 / 16)
)
PINNED_CUFFT = Contender("tuned cuFFT, then a copy", "cufft-tuned", cufft.pinned_paths)
TORCH_PATHS = Contender("PyTorch", "torch", with_torch.paths, partial(_short_paths, 1))
CUPY_PATHS = Contender("CuPy", "cupy", with_cupy.paths, partial(_short_paths, 1))

CUDA_DIFF = _on_cuda(ours.gpu_diff)
OPENCL_DIFF = _on_opencl(ours.gpu_diff, _fixed_window)
NUMBA = Contender("Numba, tiled", "numba", with_numba.diff, partial(_products, 2.5 * GPU_PRODUCTS))
CONV1D = Contender("PyTorch conv1d", "torch", with_torch.conv1d, _conv1d_share)
CUPY_OACONVOLVE = Contender("CuPy oaconvolve", "cupy", with_cupy.oaconvolve, _fixed_window)
CUPY_FFT = Contender("CuPy, one FFT", "cupy", with_cupy.whole_fft)

NUMPY_PATHS = Contender("NumPy + SciPy", "numpy", numpy_scipy.paths, partial(_always, 1 / 8))
FFTW_PATHS = Contender("FFTW", "fftw", fftw.paths, partial(_always, 1 / 4))
STOCHASTIC_RS = "stochastic-rs (f64, all cores)"

CONVOLVE = Contender(
    "numpy.convolve", "numpy", numpy_scipy.convolve, partial(_products, 2 * CPU_PRODUCTS)
)
OACONVOLVE = Contender("oaconvolve", "numpy", numpy_scipy.oaconvolve)
OACONVOLVE_PIECES = Contender("oaconvolve in pieces", "numpy", numpy_scipy.oaconvolve_pieces)
FFTW_DIFF = Contender("FFTW overlap-save", "fftw", fftw.diff)
FRACDIFF = Contender(
    "fracdiff", "fracdiff", packages.fracdiff_diff, partial(_products, CPU_PRODUCTS)
)

CUDA_MODEL = Contender(CUDA, "ours-cuda", partial(models.ours, "cuda", 0))
PLAIN_NOISE = Contender(
    "hurstle CUDA, fGn with one H",
    "ours-cuda",
    partial(models.plain_noise, "cuda"),
    partial(_of_models, ("fou", "fgn")),
)
MODEL_WRITE = replace(WRITE, share=partial(_of_models, ("gbm", "ou")))
JAX = Contender(
    "JAX", "jax", partial(with_jax.paths, False), partial(_of_models, ("heston", "rbergomi"))
)
JAX_FFT = Contender(
    "JAX, by FFT", "jax", partial(with_jax.paths, True), partial(_of_models, ("rbergomi",))
)
# Larger batches are slower, since each is new memory.
STOCHASTIC_RS_MODEL = Contender(
    "stochastic-rs", "stochastic-rs", packages.stochastic_rs_model, partial(_samples, 1 << 17)
)

COMMAND_TO_FILE = Contender("to an NPY file", "ours-cli", ours.command_to_file)
COMMAND_TO_PIPE = Contender("CSV to a pipe", "ours-cli", ours.command_to_pipe)


def cpu_paths(cores: int) -> list[Contender]:
    # More cores get more paths, so that a run stays long beside waking the threads.
    many = partial(_always, max(1, formulas.next_power_of_two(cores) // 4))
    batch = partial(_samples, cores * STOCHASTIC_RS_SAMPLES_PER_CORE)
    return [
        Contender(ONE_THREAD, "ours-threads", partial(ours.cpu_paths, 1)),
        Contender(TWO_THREADS, "ours-threads", partial(ours.cpu_paths, 2)),
        Contender(ALL_CORES, "ours-threads", partial(ours.cpu_paths, cores), many),
        NUMPY_PATHS,
        FFTW_PATHS,
        Contender(STOCHASTIC_RS, "stochastic-rs", packages.stochastic_rs_paths, batch),
    ]


def cpu_model(name: str, threads: int) -> Contender:
    return Contender(name, "ours-threads", partial(models.ours, "cpu", threads))


def cpu_diff(name: str, threads: int) -> Contender:
    return Contender(name, "ours-threads", partial(ours.cpu_diff, threads))
