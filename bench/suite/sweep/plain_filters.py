"""Differencing as a user would write it, in NumPy and SciPy or in PyTorch."""

from typing import Any

import numpy as np
from scipy import signal

from suite.formulas import Values

MAX_THRESHOLD_WINDOW = 2000


def weights(d: Any, window: int) -> Values:
    """`d` is a number, or a column with one for each series."""
    lags = np.arange(window)
    return np.cumprod(np.where(lags, (lags - 1 - d) / np.maximum(lags, 1), 1), -1)


def window_of(d: float, threshold: float) -> int:
    return int((abs(weights(d, MAX_THRESHOLD_WINDOW)) >= threshold).sum())


def partial_sums(x: Any, kernel: Values) -> Any:
    length = x.shape[-1]
    if isinstance(x, np.ndarray):
        kernel = np.atleast_2d(kernel).astype(x.dtype)
        return signal.oaconvolve(x, kernel, axes=1)[:, :length]
    import torch

    size = 1 << (length + kernel.shape[-1]).bit_length()
    spectrum = torch.fft.rfft(x, size) * torch.fft.rfft(x.new_tensor(kernel), size)
    return torch.fft.irfft(spectrum, size)[:, :length]


def diff(x: Any, d: Any, window: int) -> Any:
    y = partial_sums(x, weights(d, window))
    y[:, : window - 1] = np.nan
    return y


def undiff(y: Any, d: float, window: int) -> Any:
    """Of partial sums. PyTorch has no recursive filter, so it gets the impulse response."""
    if window >= y.shape[-1]:
        return partial_sums(y, weights(-d, window))
    if isinstance(y, np.ndarray):
        return signal.lfilter([1], weights(d, window), y)
    return partial_sums(y, signal.lfilter([1], weights(d, window), signal.unit_impulse(y.shape[1])))
