"""Checks of a sample of Gaussian paths against a whole covariance matrix."""

import numpy as np
from laws import assert_distribution
from scipy import linalg, stats


def fgn_autocovariance(hurst, count):
    lag = np.arange(float(count))
    return ((lag + 1) ** (2 * hurst) - 2 * lag ** (2 * hurst) + abs(lag - 1) ** (2 * hurst)) / 2


def fbm_covariance(hurst, times):
    s, t = np.meshgrid(times, times)
    return (s ** (2 * hurst) + t ** (2 * hurst) - abs(t - s) ** (2 * hurst)) / 2


def assert_white(rows):
    """Independent standard normals. Five standard errors allow for the many pairs."""
    count, length = rows.shape
    assert np.abs(rows.mean(axis=0)).max() * np.sqrt(count) < 5
    errors = (rows.T @ rows / count - np.eye(length)) / np.sqrt((1 + np.eye(length)) / count)
    assert np.abs(errors).max() < 5, f"a covariance is {np.abs(errors).max():.1f} errors off"
    assert_distribution(rows.ravel()[:400000], stats.norm.cdf)


def assert_gaussian(paths, covariance, mean=0.0):
    """Whitening shows an error in a small conditional variance, which covariances would hide."""
    centred = (paths - mean).reshape(len(paths), -1)
    factor = np.linalg.cholesky(covariance)
    assert_white(linalg.solve_triangular(factor, centred.T, lower=True).T)


def assert_stationary(paths, autocovariance, mean=0.0):
    assert_gaussian(paths, linalg.toeplitz(autocovariance[: paths.shape[1]]), mean)
