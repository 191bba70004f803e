"""The mathematics that the checks and the rivals share. None of it comes from the library."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

Values = NDArray[Any]

# Below 3/4, so that a sample autocovariance has a bounded standard error.
HURST = 0.7
ORDER = 0.5

SERIES_FROM = 1024
PIECE = 1 << 12
LONG_DOUBLE_WEIGHTS = 1 << 16


def autocovariance(count: int, hurst: float = HURST) -> Values:
    """Of unit fGn at lags 0 to count - 1: (|k + 1|^2H - 2 |k|^2H + |k - 1|^2H) / 2."""
    power = 2 * hurst
    near = np.arange(min(count, SERIES_FROM), dtype=np.longdouble)
    result = np.arange(count, dtype=np.float64)
    result[:SERIES_FROM] = ((near + 1) ** power - 2 * near**power + abs(near - 1) ** power) / 2

    # The three powers cancel at long lags, where two terms of their binomial series are enough.
    for start in range(SERIES_FROM, count, PIECE):
        far = result[start : start + PIECE]
        correction = 1 + (power - 2) * (power - 3) / 12 / (far * far)
        far[:] = hurst * (power - 1) * far ** (power - 2) * correction
    return result


def next_power_of_two(count: int) -> int:
    return 1 << (count - 1).bit_length()


def _cosine_transform(values: Values) -> None:
    """Replaces 2^k + 1 values by their type-I transform, split into even and odd frequencies.

    SciPy's own doubles the length, and takes several times as long on the longest paths.
    """
    half = len(values) // 2
    if half < PIECE:
        values[:] = scipy.fft.dct(values, type=1)
        return
    mirrored = values[: half - 1 : -1]
    even = values[: half + 1] + mirrored
    odd = values[:half] - mirrored[:half]
    _cosine_transform(even)
    values[::2] = even
    values[1::2] = scipy.fft.dct(odd, type=3, overwrite_x=True)


@lru_cache(maxsize=2)
def amplitudes(steps: int, dtype: str) -> Values:
    """Davies and Harte's scales: times complex normals, their transform holds two fGn paths."""
    half = next_power_of_two(steps)
    eigenvalues = autocovariance(half + 1)
    _cosine_transform(eigenvalues)
    eigenvalues /= 2 * half
    roots = np.sqrt(eigenvalues, out=eigenvalues).astype(dtype)
    return np.concatenate([roots, roots[-2:0:-1]])


def _weights(window: int, dtype: type[np.floating[Any]]) -> Values:
    """w[0] = 1 and w[k] = w[k - 1] (1 - (d + 1) / k)."""
    ratios = np.arange(window, dtype=dtype)
    np.divide(-(ORDER + 1), ratios[1:], out=ratios[1:])
    ratios += 1
    return np.cumprod(ratios, out=ratios)


@cache
def weights(window: int) -> Values:
    return _weights(window, np.float64)


def direct_sum(values: Values, position: int, window: int) -> np.longdouble:
    """The difference at one position, summed in long double.

    Weights past LONG_DOUBLE_WEIGHTS are under 2e-8, and are themselves worked out in f64.
    """
    past = values[position::-1][:window]
    step = LONG_DOUBLE_WEIGHTS
    total = np.longdouble(0)
    for start in range(0, len(past), step):
        part = past[start : start + step]
        factors = weights(window)[start:] if start else _first_weights()
        total += np.einsum("i,i", factors[: len(part)], part, dtype=np.longdouble)
    return total


@cache
def _first_weights() -> Values:
    return _weights(LONG_DOUBLE_WEIGHTS, np.longdouble)
