"""The benchmark's checks pass right results and reject the usual wrong ones."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
import scipy.signal
from suite import checks, formulas
from suite.checks import WrongResult
from suite.jobs import DiffJob, PathJob, TransferJob
from suite.least_order import OrderJob
from suite.memory import host_reader
from suite.whittle import WhittleJob, exact_estimate

SAMPLES = 1 << 20


def noise(steps, hurst=formulas.HURST, size=None):
    size = size or 2 * steps
    lags = np.arange(size)
    row = formulas.autocovariance(size, hurst)[np.minimum(lags, size - lags)]
    pairs = max(1, SAMPLES // steps // 2)
    normals = np.random.default_rng(1).standard_normal((pairs, 2 * size)).view(complex)
    both = np.fft.fft(normals * np.sqrt(np.fft.fft(row).real / size))[:, :steps]
    return np.concatenate([both.real, both.imag]).astype(np.float32)


def check(paths, model="fgn"):
    steps = paths.shape[1] - (model == "fbm")
    PathJob(model, steps, len(paths)).check(host_reader(paths))


def changed(values, index, value):
    result = values.copy()
    result[index] = value
    return result


@pytest.mark.parametrize("lag", [0, 1, 17, 1023, 1024, 1 << 20])
def test_autocovariance_is_the_formula(lag):
    with localcontext() as context:
        context.prec = 50
        k, power = Decimal(lag), 2 * Decimal(formulas.HURST)
        expected = ((k + 1) ** power - 2 * k**power + abs(k - 1) ** power) / 2
    assert formulas.autocovariance(lag + 1)[lag] == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.parametrize("steps", [252, 256, 20_000])
def test_amplitudes_imply_the_covariance(steps):
    implied = np.fft.fft(formulas.amplitudes(steps, "float64") ** 2).real[:steps]
    np.testing.assert_allclose(implied, formulas.autocovariance(steps), atol=1e-13)


def test_direct_sum_has_the_known_values():
    sums = [formulas.direct_sum(np.arange(1.0, 6), at, 5) for at in range(5)]
    assert sums == pytest.approx([1, 1.5, 1.875, 2.1875, 2.4609375], rel=1e-15)


@pytest.mark.parametrize("steps", [252, 4096, 1 << 19])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda paths: paths * 1.01, "variance"),
        (np.zeros_like, "variance"),
        (lambda paths: noise(paths.shape[1], hurst=0.68), "lag"),
        (lambda paths: changed(paths, (0, 0), np.nan), "unwritten"),
        (lambda paths: changed(paths, (-1, -1), np.nan), "unwritten"),
        (lambda paths: changed(paths, slice(1, None, 2), paths[::2]), "variance|neighbouring"),
    ],
)
def test_wrong_noise_is_rejected(steps, spoil, message):
    paths = noise(steps)
    check(paths)
    with pytest.raises(WrongResult, match=message):
        check(spoil(paths))


def test_a_path_that_wraps_round_is_rejected():
    with pytest.raises(WrongResult, match="lag 255"):
        check(noise(256, size=256))


def test_a_repeated_path_is_rejected():
    paths = noise(256)
    with pytest.raises(WrongResult, match="the same"):
        check(changed(paths, -1, paths[0]))


@pytest.mark.parametrize("steps", [1000, 1 << 16])
def test_wrong_motion_is_rejected(steps):
    increments = np.pad(noise(steps), ((0, 0), (1, 0)))
    paths = increments.cumsum(axis=1)
    check(paths, "fbm")
    with pytest.raises(WrongResult, match="start at 0"):
        check(paths + 1, "fbm")
    with pytest.raises(WrongResult, match="variance"):
        check(increments, "fbm")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("window", [10, 318, 100_000])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda right: np.roll(right, 1), "is off"),
        (lambda right: changed(right, -1, np.nan), "unwritten"),
        (lambda right: changed(right, -1, right[-1] + 1e5 * np.finfo(right.dtype).eps), "is off"),
        (lambda right: right[:-1], "ends before"),
    ],
)
def test_wrong_differences_are_rejected(dtype, window, spoil, message):
    job = DiffJob(100_000, window, dtype)
    right = scipy.signal.fftconvolve(job.values, job.weights)[: job.count]
    assert 0 < job.check(host_reader(right)) < 16 * np.finfo(dtype).eps
    with pytest.raises(WrongResult, match=message):
        job.check(host_reader(spoil(right)))


def test_a_window_one_short_is_rejected():
    job = DiffJob(100_000, 4000)
    with pytest.raises(WrongResult, match="is off"):
        job.check(host_reader(scipy.signal.fftconvolve(job.values, job.weights[:-1])))


def test_a_short_copy_is_rejected():
    job = TransferJob("copy", 1 << 18)
    words = np.full(job.count, checks.PATTERN, np.uint32).view(np.float32)
    job.check(host_reader(words))
    with pytest.raises(WrongResult, match="not the ones"):
        job.check(host_reader(changed(words, -1, 0)))


@pytest.mark.parametrize(
    ("order", "message"), [(0.16, "does not pass"), (0.19, "passes ADF too"), (np.nan, "not pass")]
)
def test_a_wrong_least_order_is_rejected(order, message):
    job = OrderJob(1)
    job.check(host_reader(np.array([0.17])))
    with pytest.raises(WrongResult, match=message):
        job.check(host_reader(np.array([order])))


@pytest.mark.parametrize("wrong", [formulas.HURST + 0.1, np.nan])
def test_a_wrong_whittle_estimate_is_rejected(wrong):
    job = WhittleJob(8)
    estimates = np.array([exact_estimate(values) for values in job.values])
    assert estimates.mean() == pytest.approx(formulas.HURST, abs=0.02)
    job.check(host_reader(estimates))
    with pytest.raises(WrongResult, match="from Whittle's"):
        job.check(host_reader(changed(estimates, -1, wrong)))
