"""Heston and rough Bergomi in JAX, with hurstle's default parameters. XLA fuses each into few
kernels, which PyTorch's eager mode cannot. Results keep whichever layout is fastest."""

import math
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from suite.machine import Absent, Machine, package
from suite.models import STEPS, ModelJob
from suite.timing import Trial

DT = 1 / STEPS
KAPPA, THETA, XI, RHO = 1.5, 0.04, 0.5, -0.7
HURST, ETA = 0.1, 1.9
UNROLL = 16

# From JAX, a key and the number of paths to prices and variances.
Maker = Callable[[Any, Any, int], tuple[Any, Any]]


def heston(jax: Any, key: Any, paths: int) -> tuple[Any, Any]:
    """Andersen's QE scheme, without hurstle's martingale correction."""
    xp = jax.numpy
    decay = math.exp(-KAPPA * DT)
    weight = DT / 2 * (KAPPA * RHO / XI - 0.5)

    def step(state: Any, z: Any) -> tuple[Any, Any]:
        log_price, v = state
        mean = THETA + (v - THETA) * decay
        psi = XI**2 * (1 - decay) / KAPPA * (v * decay + THETA * (1 - decay) / 2) / mean**2
        q = xp.sqrt(xp.maximum(1 - psi / 2, 0))
        narrow = mean * (xp.sqrt(q) + xp.sqrt(1 - q) * z[0]) ** 2
        size = (psi + 1) / 2
        wide = mean * size * xp.maximum(-xp.log(size * jax.scipy.special.ndtr(-z[0])), 0)
        following = xp.where(psi > 1.5, wide, narrow)
        log_price += RHO / XI * (following - v - KAPPA * THETA * DT) + weight * (v + following)
        log_price += xp.sqrt((1 - RHO**2) * DT / 2 * (v + following)) * z[1]
        return (log_price, following), (xp.exp(log_price), following)

    normals = jax.random.normal(key, (STEPS, 2, paths))
    start = (xp.zeros(paths), xp.full(paths, THETA))
    prices, variances = jax.lax.scan(step, start, normals, unroll=UNROLL)[1]
    return prices, variances


def _rough_bergomi(jax: Any, key: Any, paths: int, by_fft: bool) -> tuple[Any, Any]:
    xp = jax.numpy
    a = HURST - 0.5
    kernel = (np.diff(np.arange(STEPS + 1.0) ** (a + 1)) / (a + 1)).astype(np.float32)
    z = jax.random.normal(key, (3, paths, STEPS))
    if by_fft:
        spectrum = np.fft.rfft(kernel, 2 * STEPS).astype(np.complex64)
        history = xp.fft.irfft(xp.fft.rfft(z[0], 2 * STEPS) * spectrum)[:, :STEPS]
    else:
        lags = np.arange(STEPS) - np.arange(STEPS)[:, None]
        history = z[0] @ np.triu(kernel[lags])
    noise = history - a / (a + 1) / math.sqrt(2 * HURST) * z[2]
    correction = (ETA**2 / 2 * (np.arange(1, STEPS + 1) * DT) ** (2 * HURST)).astype(np.float32)
    variances = THETA * xp.exp(ETA * math.sqrt(2 * HURST) * DT**HURST * noise - correction)
    before = xp.pad(variances[:, :-1], ((0, 0), (1, 0)), constant_values=THETA) * DT
    shocks = RHO * z[0] + math.sqrt(1 - RHO**2) * z[1]
    return xp.exp(xp.cumsum(xp.sqrt(before) * shocks - before / 2, axis=1)), variances


def _maker(model: str, by_fft: bool) -> tuple[Maker, int]:
    """The function, and its results' axis of time."""
    if model == "heston":
        return heston, 0
    return lambda jax, key, paths: _rough_bergomi(jax, key, paths, by_fft), 1


def trial(jax: Any, by_fft: bool, job: ModelJob) -> Trial:
    make, time_axis = _maker(job.model, by_fft)
    compiled = jax.jit(lambda key: make(jax, key, job.paths))
    # XLA's own generator, which is faster than the default.
    key = jax.random.key(1, impl="unsafe_rbg")
    result: Any = None

    def run() -> None:
        nonlocal result
        result = None
        result = jax.block_until_ready(compiled(key))

    def read(start: int, count: int) -> Any:
        return np.asarray(result[0].take(STEPS - 1, axis=time_axis)[start : start + count])

    return Trial(run, read)


def paths(by_fft: bool, job: ModelJob, machine: Machine, _stack: ExitStack) -> Trial:
    machine.device("cuda")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = package("jax")
    if jax.default_backend() != "gpu":
        raise Absent(f"JAX {jax.__version__} sees no GPU")
    return trial(jax, by_fft, job)
