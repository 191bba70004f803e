"""One long series, whose transform the CPU's threads share."""

import hurstle
import numpy as np
import pytest
from scipy.signal import fftconvolve


@pytest.mark.parametrize("length", [150_001, 1_500_001])
def test_an_expanding_difference_is_the_same_on_any_threads(length):
    series = np.random.default_rng(length).normal(size=length)
    lags = np.arange(1, length)
    expected = fftconvolve(series, np.cumprod(np.r_[1, (lags - 1.4) / lags]))[:length]
    series[-1000] = expected[-1000:] = np.nan
    found = []
    try:
        for threads in (1, 5):
            hurstle.set_threads(threads)
            found.append(hurstle.diff(series, 0.4, expanding=True, device="cpu"))
    finally:
        hurstle.set_threads(None)
    np.testing.assert_allclose(found[0], expected, rtol=0, atol=1e-12)
    np.testing.assert_array_equal(found[1], found[0])
