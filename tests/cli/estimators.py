"""Running `estimate`, series of known memory, and slow, plain versions of the estimators."""

import json

import numpy as np
from command import npy_bytes, run
from scipy import fft, optimize, signal, special

METHODS = [
    "whittle",
    "whittle-noise",
    "arfima",
    "lw",
    "elw",
    "gph",
    "sperio",
    "dfa",
    "rs",
    "variogram",
]


def estimate(values, *flags):
    return json.loads(run("estimate - --json", *flags, input=npy_bytes(np.asarray(values))).stdout)


def field(results, name):
    return np.array([result[name] for result in results], dtype=float)


def fgn(hurst, length, series=1, seed=1):
    lags = np.arange(length + 1.0)
    row = abs(lags - 1) ** (2 * hurst) - 2 * lags ** (2 * hurst) + (lags + 1) ** (2 * hurst)
    spectrum = fft.fft(np.r_[row, row[-2:0:-1]] / 2).real
    normals = np.random.default_rng(seed).standard_normal((series, 4 * length)).view(complex)
    return fft.fft(normals * np.sqrt(spectrum / (2 * length))).real[:, :length]


def difference(values, d):
    lags = np.arange(values.shape[-1] - 1)
    weights = np.cumprod([1, *((lags - d) / (lags + 1))])
    whole = signal.fftconvolve(values, weights.reshape([1] * (values.ndim - 1) + [-1]), axes=-1)
    return whole[..., : values.shape[-1]]


def arfima(d, ar, ma, length, series=1):
    noise = np.random.default_rng(1).standard_normal((series, 2 * length))
    return signal.lfilter([1, *ma], [1, *(-c for c in ar)], difference(noise, -d))[:, length:]


def least(function, lower, upper):
    options = {"bounds": (lower, upper), "options": {"xatol": 1e-9}}
    return optimize.minimize_scalar(function, **options).x


def periodogram(values, count):
    frequencies = 2 * np.pi * np.arange(1, count + 1) / len(values)
    return frequencies, abs(fft.fft(values)[1 : count + 1]) ** 2


def fgn_spectrum(hurst, frequencies):
    s, x = 2 * hurst + 1, frequencies / (2 * np.pi)
    level = special.gamma(s) * np.sin(np.pi * hurst) * (2 * np.pi) ** -s
    return level * np.sin(np.pi * x) ** 2 * (special.zeta(s, x) + special.zeta(s, 1 - x))


def whittle(values):
    frequencies, power = periodogram(values, len(values) // 2)

    def objective(hurst):
        spectrum = fgn_spectrum(hurst, frequencies)
        return np.log(np.sum(power / spectrum)) + 2 * np.log(spectrum).sum() / len(values)

    return least(objective, 0.001, 0.999) - 0.5


def arfima_objective(parameters, values, p):
    d, ar, ma = parameters[0], parameters[1 : 1 + p], parameters[1 + p :]
    frequencies, power = periodogram(values, len(values) // 2)
    _, response = signal.freqz([1, *ma], [1, *(-c for c in ar)], frequencies)
    return np.log(np.sum(power * (2 * np.sin(frequencies / 2)) ** (2 * d) / abs(response) ** 2))


def lw(values, count=None):
    frequencies, power = periodogram(values, count or int(len(values) ** 0.65))
    logs = np.log(frequencies)
    return least(lambda d: np.log(power @ frequencies ** (2 * d)) - 2 * d * logs.mean(), -1, 2.2)


def elw(values, count=None):
    def objective(d):
        weight = 1 if d < 0.5 else 0 if d > 0.75 else (1 + np.cos(4 * np.pi * d)) / 2
        filtered = difference(values - weight * values.mean() - (1 - weight) * values[0], d)
        frequencies, power = periodogram(filtered, count or int(len(values) ** 0.65))
        return np.log(power.sum()) - 2 * d * np.log(frequencies).mean()

    return least(objective, -1, 2.2)


def slope(x, y):
    return np.polyfit(np.log(x), np.log(y), 1)[0]


def gph(values, count=None):
    frequencies, power = periodogram(values, count or int(len(values) ** 0.5))
    return -slope(np.sin(frequencies / 2) ** 2, power)


def sperio(values, count=None):
    frequencies, _ = periodogram(values, count or int(len(values) ** 0.5))
    centred = values - values.mean()
    lags = np.arange(1 - len(values), len(values))
    u = np.minimum(abs(lags) / int(len(values) ** 0.9), 1)
    window = np.where(u <= 0.5, 1 - 6 * u**2 + 6 * u**3, 2 * (1 - u) ** 3)
    power = np.cos(np.outer(frequencies, lags)) @ (window * np.correlate(centred, centred, "full"))
    return -slope(np.sin(frequencies / 2) ** 2, power)


def dfa(values):
    path = np.cumsum(values - values.mean())
    sizes = 4 * 1.2 ** np.arange(100)
    sizes = np.unique(sizes[sizes <= (len(values) / 10 if len(values) > 70 else 10)].astype(int))
    windows = (np.lib.stride_tricks.sliding_window_view(path[:-1], s)[:: s // 2] for s in sizes)
    return slope(sizes, [signal.detrend(each).std() for each in windows]) - 0.5


def rs(values):
    sizes = np.unique(np.round(len(values) ** (3 / 8 + np.arange(15) / 60)).astype(int))
    ratios = []
    for size in sizes:
        blocks = values[: len(values) // size * size].reshape(-1, size)
        ranges = np.ptp(np.cumsum(blocks - blocks.mean(1, keepdims=True), 1), axis=1)
        white = special.beta((size - 1) / 2, 0.5) / np.pi * (1 - 0.5 / size)
        white *= np.sqrt(size / np.arange(1, size) - 1).sum()
        ratios.append(np.mean(ranges / blocks.std(1, ddof=1)) / white)
    return slope(sizes, ratios)


def variogram(values):
    path = np.r_[0, np.cumsum(values)]
    lags = range(1, 6)
    bends = (path[2 * k :] - 2 * path[k:-k] + path[: -2 * k] for k in lags)
    return slope(lags, [np.mean(each**2) for each in bends]) / 2 - 0.5


def noise_deviance(steps, hurst, ratio):
    """For increments, by dense matrices, with the mean integrated out."""
    length = len(steps)
    frequencies = np.pi * np.arange(1, length + 1) / (length + 1)
    spectrum = fgn_spectrum(hurst, frequencies)
    basis = fft.dst(np.eye(length), 1, norm="ortho")
    noise = 2 * np.eye(length) - np.eye(length, k=1) - np.eye(length, k=-1)
    covariance = (basis * spectrum) @ basis + ratio * noise
    inverse = np.linalg.inv(covariance)
    residuals = steps - inverse.sum(0) @ steps / inverse.sum()
    level = residuals @ inverse @ residuals / (length - 1)
    deviance = (length - 1) * np.log(level) + np.linalg.slogdet(covariance)[1]
    return deviance + np.log(inverse.sum()), np.sqrt(level * ratio)
