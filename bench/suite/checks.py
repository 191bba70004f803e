"""Decides from samples whether a result is right. A result that is not is never timed."""

from collections.abc import Callable
from functools import cache

import numpy as np

from suite import formulas
from suite.formulas import Values

# read(start, count) gives that run of a result's values, row after row, in host memory.
Reader = Callable[[int, int], Values]

PLACES = 32
TILE = 1 << 15
LAGS = (0, 1, 2, 17, 100)
MIN_PRODUCTS = 1000
STANDARD_ERRORS = 6

RUN = 4096
SUMS_IN_RUN = 8
# In roundings of the largest input times the weights' absolute sum, which is under 2.
ROUNDINGS = 64

PATTERN = 0x3F9E0419


class WrongResult(Exception):
    """The message says what was found and what was expected."""


def _spread(first: int, last: int, count: int) -> list[int]:
    """Evenly spaced whole numbers. With two or more, both ends are among them."""
    return [first + (last - first) * index // max(count - 1, 1) for index in range(count)]


def _read_finite(read: Reader, start: int, count: int) -> Values:
    values = np.asarray(read(start, count))
    if values.shape != (count,):
        raise WrongResult(f"the result ends before value {start + count - 1}")
    finite = np.isfinite(values)
    if not finite.all():
        raise WrongResult(f"value {start + int(finite.argmin())} is unwritten or not finite")
    return values


def _sample_tiles(read: Reader, paths: int, length: int) -> tuple[Values, list[int]]:
    """Disjoint tiles (tile, path, step) from the first to the last, and their first columns."""
    width = min(length, TILE // 2)
    height = min(paths, TILE // width)
    rows = _spread(0, paths - height, paths // height)
    columns = _spread(0, length - width, length // width)
    count = len(rows) * len(columns)
    tiles = []
    starts = []
    for index in _spread(0, count - 1, min(count, PLACES)):
        row = rows[index // len(columns)]
        column = columns[index % len(columns)]
        if width == length:
            tile = _read_finite(read, row * length, height * length).reshape(height, length)
        else:
            firsts = range(row * length + column, (row + height) * length, length)
            tile = np.stack([_read_finite(read, first, width) for first in firsts])
        tiles.append(tile)
        starts.append(column)
    return np.array(tiles, dtype=np.float64), starts


@cache
def _product_variance() -> float:
    """A mean of n lagged products of unit fGn has a variance of at most this over n."""
    count = 1 << 12
    squares = formulas.autocovariance(count) ** 2
    tail = squares[-1] * count / (3 - 4 * formulas.HURST)
    return float(2 * (2 * (squares.sum() + tail) - 1))


def _check_mean_product(name: str, left: Values, right: Values, expected: float) -> None:
    if left.size < MIN_PRODUCTS:
        return
    found = np.einsum("ijk,ijk->", left, right) / left.size
    allowed = STANDARD_ERRORS * np.sqrt(_product_variance() / left.size)
    if not abs(found - expected) <= allowed:
        raise WrongResult(f"{name} is {found:.4f}, not {expected:.4f} within {allowed:.4f}")


def check_paths(read: Reader, paths: int, steps: int, summed: bool) -> None:
    """Holds unit-step fGn, or with `summed` fBm from 0, to the autocovariance formula."""
    if paths * steps < MIN_PRODUCTS:
        raise ValueError(f"{paths * steps} samples are too few to check")
    noise, starts = _sample_tiles(read, paths, steps + summed)
    if summed:
        if noise[np.equal(starts, 0), :, 0].any():
            raise WrongResult("a path does not start at 0")
        noise = np.diff(noise)

    width = noise.shape[-1]
    expected = formulas.autocovariance(width)
    # The longest lag shows an embedding so short that a path wraps round.
    for lag in sorted({lag for lag in LAGS if lag < width} | {width - 1}):
        name = f"the autocovariance at lag {lag}" if lag else "the variance"
        _check_mean_product(name, noise[..., : width - lag], noise[..., lag:], expected[lag])
    _check_mean_product("the covariance of neighbouring paths", noise[:, :-1], noise[:, 1:], 0)
    openings = noise.reshape(-1, width)[:, :8]
    if len(np.unique(openings, axis=0)) < len(openings):
        raise WrongResult("two paths are the same")


def difference_samples(values: Values, window: int) -> dict[int, np.longdouble]:
    """Right results by position, from the first full window to the last value.

    A window as long as the series is an expanding one. A sum then costs as much as its position,
    so the positions thin out towards the end.
    """
    last = len(values) - 1
    if window > last:
        positions = {last >> shift for shift in range(last.bit_length() + 1)}
    else:
        starts = _spread(window - 1, last, PLACES)
        offsets = _spread(0, RUN - 1, SUMS_IN_RUN)
        positions = {min(start + offset, last) for start in starts for offset in offsets}
    return {at: formulas.direct_sum(values, at, window) for at in sorted(positions)}


def check_differences(
    read: Reader, samples: dict[int, np.longdouble], largest: float, dtype: str
) -> float:
    """Gives the worst error at the sampled positions, over the largest input."""
    first = min(samples)
    end = max(samples) + 1
    count = min(RUN, end - first)
    for start in _spread(first, end - count, PLACES):
        _read_finite(read, start, count)

    errors = {
        at: float(abs(_read_finite(read, at, 1)[0] - expected)) / largest
        for at, expected in samples.items()
    }
    at = max(errors, key=errors.__getitem__)
    allowed = 2 * ROUNDINGS * float(np.finfo(dtype).eps)
    if errors[at] > allowed:
        raise WrongResult(
            f"value {at} is off by {errors[at]:.1e} of the largest input; {allowed:.1e} is allowed"
        )
    return errors[at]


def check_pattern(read: Reader, words: int) -> None:
    """Holds the 32-bit words that a fill or a copy left to PATTERN."""
    count = min(RUN, words)
    for start in _spread(0, words - count, PLACES):
        if (_read_finite(read, start, count).view(np.uint32) != PATTERN).any():
            raise WrongResult(f"the words from {start} on are not the ones that were sent")
