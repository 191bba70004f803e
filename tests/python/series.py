"""Series to test with, and differencing done the slow way."""

import numpy as np


def walk(*shape, seed=0):
    """Positive, like prices."""
    steps = np.random.default_rng(seed).normal(0, 0.01, shape)
    return 100 * np.exp(steps.cumsum(axis=-1))


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def differenced(x, d, window):
    weights = np.cumprod([1.0, *(-(d - k + 1) / k for k in range(1, window))])
    x = np.asarray(x, float)
    result = np.full(x.shape, np.nan)
    result[..., window - 1 :] = (
        np.lib.stride_tricks.sliding_window_view(x, window, -1) @ weights[::-1]
    )
    return result
