"""A model or more of each family as a user would write it, in NumPy and SciPy or in PyTorch.

Each takes the model's first parameter, and has the defaults of the others and a horizon of 1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import signal


@dataclass(frozen=True)
class Grid:
    """Where paths are made, and what the two libraries spell differently."""

    xp: Any
    device: str
    dtype: str
    paths: int
    steps: int

    @property
    def dt(self) -> float:
        return 1 / self.steps

    @cached_property
    def random(self) -> Any:
        if self.xp is np:
            return np.random.default_rng(1)
        return self.xp.Generator(self.device).manual_seed(1)

    @cached_property
    def like(self) -> dict[str, Any]:
        dtype = {"dtype": getattr(self.xp, self.dtype)}
        return dtype if self.xp is np else dtype | {"device": self.device}

    def normals(self, steps: int = 0) -> Any:
        shape = (self.paths, steps or self.steps)
        if self.xp is np:
            return self.random.standard_normal(shape, **self.like)
        return self.xp.randn(shape, generator=self.random, **self.like)

    def draws(self, law: str, parameter: float) -> Any:
        """`law` is "poisson" or "standard_gamma"."""
        shape = (self.paths, self.steps)
        if self.xp is np:
            return getattr(self.random, law)(parameter, shape).astype(self.dtype, copy=False)
        draw = self.xp.poisson if law == "poisson" else self.xp._standard_gamma
        return draw(self.xp.full(shape, parameter, **self.like), generator=self.random)

    def lags(self, count: int) -> Any:
        return self.xp.arange(count, **self.like | {"dtype": self.xp.float64})

    def from_zero(self, values: Any) -> Any:
        return self.xp.concatenate([self.xp.zeros_like(values[:, :1]), values], 1)

    def summed(self, steps: Any) -> Any:
        return self.from_zero(steps.cumsum(1))

    def convolved(self, values: Any, kernel: Any) -> Any:
        fft, size = self.xp.fft, 2 << (self.steps - 1).bit_length()
        spectrum = fft.rfft(values, size) * fft.rfft(self.xp.asarray(kernel, **self.like), size)
        return fft.irfft(spectrum, size)[:, : self.steps]

    def decayed(self, shocks: Any, factor: float) -> Any:
        if self.xp is np:
            return signal.lfilter(*np.array([[1, 0], [1, -factor]], self.dtype), shocks)
        return self.convolved(shocks, factor ** self.lags(self.steps))


def fgn(grid: Grid, hurst: Any) -> Any:
    """`hurst` is a number, or a column with one for each path."""
    xp, half = grid.xp, 1 << (grid.steps - 1).bit_length()
    lag = half - abs(half - grid.lags(2 * half))
    row = (lag + 1) ** (2 * hurst) - 2 * lag ** (2 * hurst) + abs(lag - 1) ** (2 * hurst)
    power = abs(xp.fft.rfft(row).real) * (half / 2 * grid.dt ** (2 * hurst))
    power[..., 0] *= 2
    power[..., -1] *= 2
    terms = grid.normals(2 * half + 2)
    terms = terms.view(xp.complex64 if grid.dtype == "float32" else xp.complex128)
    return xp.fft.irfft(terms * xp.asarray(xp.sqrt(power), **grid.like))[:, : grid.steps]


def gbm(grid: Grid, sigma: Any) -> Any:
    shocks = sigma * math.sqrt(grid.dt) * grid.normals() - sigma**2 * grid.dt / 2
    return grid.xp.exp(grid.summed(shocks))


def ou(grid: Grid, kappa: float) -> Any:
    spread = math.sqrt(-math.expm1(-2 * kappa * grid.dt) / (2 * kappa))
    return grid.from_zero(grid.decayed(spread * grid.normals(), math.exp(-kappa * grid.dt)))


def fou(grid: Grid, hurst: float) -> Any:
    return grid.from_zero(grid.decayed(fgn(grid, hurst), math.exp(-grid.dt)))


def _volterra(grid: Grid, hurst: float, shocks: Any) -> Any:
    """sqrt(2 H) times the integral of (t - s)^(H - 1/2), with weights that keep its variance."""
    variances = (grid.lags(grid.steps + 1) * grid.dt) ** (2 * hurst)
    return grid.from_zero(grid.convolved(shocks, grid.xp.sqrt(grid.xp.diff(variances))))


def rl_fbm(grid: Grid, hurst: float) -> Any:
    return _volterra(grid, hurst, grid.normals()) / (math.sqrt(2 * hurst) * math.gamma(hurst + 0.5))


def _with_price(grid: Grid, variance: Any, shocks: Any) -> Any:
    xp, step = grid.xp, variance[:, :-1] * grid.dt
    own = -0.7 * shocks + math.sqrt(1 - 0.7**2) * grid.normals()
    return xp.stack([xp.exp(grid.summed(xp.sqrt(step) * own - step / 2)), variance], 1)


def rbergomi(grid: Grid, hurst: float) -> Any:
    shocks = grid.normals()
    drift = grid.xp.asarray((grid.lags(grid.steps + 1) * grid.dt) ** (2 * hurst), **grid.like)
    log_variance = 1.9 * _volterra(grid, hurst, shocks) - 1.9**2 / 2 * drift
    return _with_price(grid, 0.04 * grid.xp.exp(log_variance), shocks)


def bergomi(grid: Grid, eta: float) -> Any:
    xp, shocks = grid.xp, grid.normals()
    spread = math.sqrt(-math.expm1(-4 * grid.dt) / 4)
    factor = grid.from_zero(grid.decayed(spread * shocks, math.exp(-2 * grid.dt)))
    drift = xp.asarray(-xp.expm1(-4 * grid.dt * grid.lags(grid.steps + 1)) / 4, **grid.like)
    return _with_price(grid, 0.04 * xp.exp(eta * factor - eta**2 / 2 * drift), shocks)


def stable(grid: Grid, alpha: float) -> Any:
    """Symmetric, by Chambers, Mallows and Stuck. It is `lfsm` at H = 1 / alpha."""
    xp = grid.xp
    angle, wait = xp.arctan(grid.normals() / grid.normals()), grid.draws("standard_gamma", 1.0)
    tail = (xp.cos((1 - alpha) * angle) / (wait + 1e-30)) ** (1 / alpha - 1)
    shocks = xp.sin(alpha * angle) / abs(xp.cos(angle)) ** (1 / alpha) * tail
    return grid.summed(grid.dt ** (1 / alpha) * shocks)


def merton(grid: Grid, sigma: float) -> Any:
    jumps = grid.draws("poisson", grid.dt)
    drift = -(math.expm1(-0.1 + 0.15**2 / 2) + sigma**2 / 2) * grid.dt
    spread = grid.xp.sqrt(sigma**2 * grid.dt + 0.15**2 * jumps)
    return grid.xp.exp(grid.summed(drift - 0.1 * jumps + spread * grid.normals()))


def vg(grid: Grid, theta: float) -> Any:
    clock = 0.2 * grid.draws("standard_gamma", grid.dt / 0.2)
    return grid.summed(theta * clock + 0.12 * grid.xp.sqrt(clock) * grid.normals())


def vasicek(grid: Grid, kappa: float) -> Any:
    mean = 0.04 - 0.01 * grid.xp.exp(-kappa * grid.dt * grid.lags(grid.steps + 1))
    rate = 0.01 * ou(grid, kappa) + grid.xp.asarray(mean, **grid.like)
    return grid.xp.stack([rate, grid.summed((rate[:, 1:] + rate[:, :-1]) * (grid.dt / 2))], 1)


def ar(grid: Grid, sigma: float) -> Any:
    shocks = sigma * grid.normals()
    shocks[:, 0] /= math.sqrt(1 - 0.5**2)
    return grid.decayed(shocks, 0.5)


def ma(grid: Grid, sigma: float) -> Any:
    shocks = sigma * grid.normals(grid.steps + 1)
    return shocks[:, 1:] + 0.5 * shocks[:, :-1]


MODELS: dict[str, Callable[[Grid, float], Any]] = {
    "gn": lambda grid, sigma: sigma * math.sqrt(grid.dt) * grid.normals(),
    "bm": lambda grid, sigma: grid.summed(sigma * math.sqrt(grid.dt) * grid.normals()),
    "fbm": lambda grid, hurst: grid.summed(fgn(grid, hurst)),
    "fgbm": lambda grid, hurst: grid.xp.exp(0.2 * grid.summed(fgn(grid, hurst))),
    "gamma_sub": lambda grid, nu: grid.summed(grid.draws("standard_gamma", nu * grid.dt) / 5),
    "poisson": lambda grid, rate: grid.summed(grid.draws("poisson", rate * grid.dt)),
    **{each.__name__: each for each in (fgn, gbm, ou, fou, rl_fbm, rbergomi, bergomi)},
    **{each.__name__: each for each in (merton, vg, vasicek, ar, ma)},
}
