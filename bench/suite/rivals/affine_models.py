"""Models that are affine in their state, with hurstle's defaults, for PyTorch and JAX alike.

Each takes the quickest way that its parameters allow, and leaves out the value at time 0.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from suite import formulas

# With these, what is left out is under the rounding of f32.
AR_TERMS = 32
GARCH_BURN_IN = 384
LONGEST_PRODUCT = 1024


class Framework(Protocol):
    xp: Any

    def constant(self, values: formulas.Values) -> Any: ...
    def delayed(self, x: Any, steps: int, fill: float = 0) -> Any: ...
    def recurrence(self, gains: Any, inputs: Any) -> Any: ...


# From a function that gives normals of a shape, to the model's components.
Paths = Callable[[Callable[..., Any]], tuple[Any, ...]]


def _reverting(on: Framework, kappa: float, steps: int) -> Callable[[Any], Any]:
    growth = on.constant(np.exp(kappa * np.arange(steps) / steps))
    return lambda shocks: on.xp.cumsum(shocks * growth, -1) / growth


def gbm(on: Framework, paths: int, steps: int) -> Paths:
    return lambda normal: (
        on.xp.exp(on.xp.cumsum(normal(paths, steps) * (0.2 / steps**0.5) - 0.02 / steps, -1)),
    )


def ou(on: Framework, paths: int, steps: int) -> Paths:
    reverting = _reverting(on, 1, steps)
    return lambda normal: (reverting(normal(paths, steps) / steps**0.5),)


def fou(on: Framework, paths: int, steps: int) -> Paths:
    reverting = _reverting(on, 1, steps)
    scales = on.constant(formulas.amplitudes(steps, "float64") / steps**formulas.HURST)
    pairs = (paths + 1) // 2

    def make(normal: Callable[..., Any]) -> tuple[Any, ...]:
        z = normal(2, pairs, len(scales)) * scales
        both = on.xp.fft.fft(z[0] + 1j * z[1])[:, :steps]
        return (reverting(on.xp.concatenate([both.real, both.imag])[:paths]),)

    return make


def vasicek(on: Framework, paths: int, steps: int) -> Paths:
    reverting = _reverting(on, 0.5, steps)
    mean = on.constant(0.04 - 0.01 * np.exp(-0.5 * np.arange(1, steps + 1) / steps))

    def make(normal: Callable[..., Any]) -> tuple[Any, ...]:
        z = normal(2, paths, steps) * (0.01 / steps**0.5)
        rate = mean + reverting(z[0])
        return rate, on.xp.cumsum(rate - z[0] / 2 + z[1] / 12**0.5, -1) / steps

    return make


def ar(on: Framework, paths: int, steps: int) -> Paths:
    def make(normal: Callable[..., Any]) -> tuple[Any, ...]:
        x = normal(paths, AR_TERMS + steps)
        for doubling in range(AR_TERMS.bit_length() - 1):
            x = x + 0.5 ** (1 << doubling) * on.delayed(x, 1 << doubling)
        return (x[:, AR_TERMS:],)

    return make


def garch(on: Framework, paths: int, steps: int) -> Paths:
    def make(normal: Callable[..., Any]) -> tuple[Any, ...]:
        z = normal(paths, GARCH_BURN_IN + steps + 1)
        variance = on.recurrence(0.1 * z * z + 0.85, on.xp.full_like(z, 0.05))
        return (on.xp.sqrt(variance[:, GARCH_BURN_IN:-1]) * z[:, GARCH_BURN_IN + 1 :],)

    return make


def rbergomi(on: Framework, paths: int, steps: int) -> Paths:
    hurst, eta, rho, xi0 = 0.1, 1.9, -0.7, 0.04
    power = hurst + 0.5
    kernel = np.diff(np.arange(steps + 1.0) ** power) / power
    if steps <= LONGEST_PRODUCT:
        weights = on.constant(np.triu(kernel[np.arange(steps) - np.arange(steps)[:, None]]))
    else:
        weights = on.xp.fft.rfft(on.constant(kernel), 2 * steps)
    level = on.constant(
        math.log(xi0) - eta**2 / 2 * (np.arange(1, steps + 1) / steps) ** (2 * hurst)
    )
    scale = eta * math.sqrt(2 * hurst) / steps**hurst

    def make(normal: Callable[..., Any]) -> tuple[Any, ...]:
        xp = on.xp
        z = normal(3, paths, steps)
        if steps <= LONGEST_PRODUCT:
            past = z[0] @ weights
        else:
            past = xp.fft.irfft(xp.fft.rfft(z[0], 2 * steps) * weights)[:, :steps]
        variance = xp.exp(
            scale * (past + (1 - power) / power / math.sqrt(2 * hurst) * z[2]) + level
        )
        before = on.delayed(variance, 1, xi0) / steps
        shocks = rho * z[0] + math.sqrt(1 - rho**2) * z[1]
        return xp.exp(xp.cumsum(xp.sqrt(before) * shocks - before / 2, -1)), variance

    return make


MODELS = {make.__name__: make for make in (gbm, ou, fou, vasicek, ar, garch, rbergomi)}
