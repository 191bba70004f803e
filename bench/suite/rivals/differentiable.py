"""Differentiable fGn, rough Bergomi and differencing, from a framework's own operations.

Each is written once for PyTorch and JAX. There are several forms where the size decides.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

XI0 = 0.04
BLOCK = 64


class Library(NamedTuple):
    xp: Any  # torch or jax.numpy
    normal: Callable[..., Any]  # from a shape
    complex_normal: Callable[..., Any]  # each part has the variance 1/2
    arange: Callable[[int], Any]  # integers, on the device
    zeros: Callable[..., Any]
    correlate: Callable[[Any, Any], Any]  # each row with one kernel, where it fits


def fgn_by_embedding(lib: Library, shape: tuple[int, int], hurst: Any) -> Any:
    """Davies and Harte's method, with two paths from each complex transform."""
    xp, (paths, steps) = lib.xp, shape
    index = lib.arange(2 * steps)
    lags = xp.minimum(index, 2 * steps - index) * 1.0
    powers = [xp.clip(abs(lags + shift), 1e-30, None) ** (2 * hurst) for shift in (-1, 0, 1)]
    eigenvalues = xp.fft.fft(0.5 * (powers[0] + powers[2]) - powers[1]).real
    amplitudes = xp.sqrt(xp.clip(eigenvalues, 1e-12, None) / steps) * steps**-hurst
    both = xp.fft.fft(lib.complex_normal(paths // 2, 2 * steps) * amplitudes)[:, :steps]
    return xp.concatenate([both.real, both.imag])


def _by_fft(lib: Library, x: Any, weights: Any) -> Any:
    """The causal convolution of each row."""
    fft, length = lib.xp.fft, x.shape[1]
    size = 1 << (length + len(weights) - 2).bit_length()
    size = min(n for n in (size, size // 8 * 5, size // 4 * 3) if n >= length + len(weights) - 1)
    return fft.irfft(fft.rfft(x, size) * fft.rfft(weights, size), size)[:, :length]


def _toeplitz(lib: Library, weights: Any, rows: int, columns: int, shift: int) -> Any:
    """By reading copies of one row askew, since a gather's gradient would be a slow scatter."""
    size = rows + columns
    lags = (lib.arange(size) + rows) % size - rows + shift
    row = weights[lib.xp.clip(lags, 0, len(weights) - 1)] * ((lags >= 0) & (lags < len(weights)))
    copies = lib.xp.broadcast_to(row, (rows, size)).reshape(-1)
    return copies[:-rows].reshape(rows, size - 1)[:, :columns]


def _by_matrix(lib: Library, x: Any, weights: Any) -> Any:
    return x @ _toeplitz(lib, weights, x.shape[1], x.shape[1], 0)


def _by_blocks(lib: Library, x: Any, weights: Any) -> Any:
    """For a window of up to BLOCK, each block of results needs only two of values."""
    earlier = lib.xp.concatenate([lib.zeros(len(x), BLOCK), x[:, :-BLOCK]], axis=1)
    own = x.reshape(-1, BLOCK) @ _toeplitz(lib, weights, BLOCK, BLOCK, 0)
    carried = earlier.reshape(-1, BLOCK) @ _toeplitz(lib, weights, BLOCK, BLOCK, BLOCK)
    return (own + carried).reshape(x.shape)


def _by_convolution(lib: Library, x: Any, weights: Any) -> Any:
    padded = lib.xp.concatenate([lib.zeros(len(x), len(weights) - 1), x], axis=1)
    return lib.correlate(padded, lib.xp.flip(weights, (0,)))


def rbergomi(
    convolve: Callable[..., Any], lib: Library, shape: tuple[int, int], *parameters: Any
) -> Any:
    """The price, by the hybrid scheme with one exact term."""
    xp, (hurst, eta, rho), (paths, steps) = lib.xp, parameters, shape
    dt, power = 1 / steps, hurst + 0.5
    driver, rest, other = lib.normal(3, paths, steps)
    cells = lib.arange(steps) + 1.0
    weights = (cells**power - xp.clip(cells - 1, 1e-30, None) ** power) / power
    remainder = xp.sqrt(0.5 / hurst - 1 / power**2)
    volterra = xp.sqrt(2 * hurst) * dt**hurst * (convolve(lib, driver, weights) + remainder * rest)
    exponent = eta * volterra - 0.5 * eta**2 * (cells * dt) ** (2 * hurst)
    start = lib.zeros(paths, 1)
    root = math.sqrt(XI0 * dt) * xp.exp(0.5 * xp.concatenate([start, exponent[:, :-1]], axis=1))
    returns = root * (rho * driver + xp.sqrt(1 - rho**2) * other - 0.5 * root)
    return xp.exp(xp.concatenate([start, xp.cumsum(returns, 1)], axis=1))


def diff(convolve: Callable[..., Any], lib: Library, window: int, x: Any, d: Any) -> Any:
    """For 0 < d < 1, with partial sums. PyTorch's cumprod would wait in its backward pass."""
    xp, lags = lib.xp, lib.arange(window - 1) + 1.0
    later = -xp.exp(xp.cumsum(xp.log(abs(lags - 1 - d) / lags), 0))
    weights = xp.concatenate([lib.zeros(1) + 1, later])
    return convolve(lib, x, weights)


LONG_CONVOLUTIONS = {"FFT": _by_fft, "a matrix": _by_matrix}
SHORT_CONVOLUTIONS = {"FFT": _by_fft, "blocks": _by_blocks, "convolution": _by_convolution}
