"""Measures the biases that docs/models.md states for schemes with no closed form to compare with.

    PYTHONPATH=build/python python bench/model_bias.py [rbergomi bergomi sabr reflection]

A fine grid is not the truth where a scheme converges slowly. So each reference is the limit that
several grids point to, at the scheme's order of convergence. Each part takes under a minute.
"""

import sys
from collections.abc import Callable
from typing import Any

import hurstle
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats

Floats = NDArray[np.float64]
Estimate = tuple[float, float]  # a value and its standard error


def call_price(model: str, strike: float, steps: int, paths: int, **keywords: Any) -> Estimate:
    """Of the model's first component at the horizon. Each grid has a seed of its own."""
    ends = hurstle.simulate(
        model,
        steps=steps,
        paths=paths,
        at=[keywords["horizon"]],
        component=hurstle.models(model).components[0],
        antithetic=True,
        dtype="f32",
        seed=steps,
        **keywords,
    )
    pairs = np.maximum(np.asarray(ends, np.float64) - strike, 0).reshape(-1, 2).mean(axis=1)
    return float(pairs.mean()), float(pairs.std() / np.sqrt(len(pairs)))


def implied_points(price: Estimate, strike: float, maturity: float) -> Estimate:
    """Black's volatility in percent, for a forward of 1."""

    def solve(target: float) -> float:
        def miss(deviation: float) -> float:
            upper = deviation / 2 - np.log(strike) / deviation
            black = stats.norm.cdf(upper) - strike * stats.norm.cdf(upper - deviation)
            return float(black - target)

        return float(100 * optimize.brentq(miss, 1e-4, 5) / np.sqrt(maturity))

    return solve(price[0]), solve(sum(price)) - solve(price[0])


def report(title: str, estimates: dict[int, Estimate], order: float) -> None:
    """Fits limit + slope / steps^order by weighted least squares. A chi-square near its degrees of
    freedom shows that the grids do converge at that order."""
    terms = np.array(list(estimates), np.float64) ** -order
    values, errors = np.array(list(estimates.values())).T
    (slope, limit), covariance = np.polyfit(terms, values, 1, w=1 / errors, cov="unscaled")
    misfit = np.sum(((limit + slope * terms - values) / errors) ** 2)
    print(f"{title}: limit {limit:.5g} +- {np.sqrt(covariance[1, 1]):.2g}", end="")
    print(f", chi-square {misfit:.1f} on {len(terms) - 2}")
    for steps, term, value, error in zip(estimates, terms, values, errors, strict=True):
        print(f"  {steps:5} steps: {value:.5g} +- {error:.2g}, fitted bias {slope * term:+.2g}")


def rbergomi() -> None:
    strike = float(np.exp(0.1))
    model = {"hurst": 0.07, "eta": 1.9, "rho": -0.9, "xi0": 0.235**2, "horizon": 0.25}
    paths = {64: 4_000_000, 128: 2_000_000, 312: 2_000_000, 1024: 1_000_000, 4096: 500_000}
    prices = {n: call_price("rbergomi", strike, n, count, **model) for n, count in paths.items()}
    points = {n: implied_points(price, strike, 0.25) for n, price in prices.items()}
    report("rbergomi, three-month volatility at log-strike 0.1", points, 0.07 + 0.5)


def bergomi() -> None:
    prices = {n: call_price("bergomi", 1, n, 4_000_000, horizon=1) for n in (4, 8, 32, 128)}
    points = {n: implied_points(price, 1, 1) for n, price in prices.items()}
    report("bergomi, one-year volatility at the money", points, 1)


def sabr() -> None:
    model = {"alpha0": 0.25, "beta": 0.3, "nu": 0.3, "rho": -0.8, "horizon": 10}
    prices = {n: call_price("sabr", 2, n, 2_000_000, **model) for n in (10, 20, 40, 120)}
    report("sabr, ten-year call at twice the forward", prices, 1.5)


def coarse_ends(model: str, values: dict[str, Any], noise: Floats) -> Floats:
    """The model's steps to time 1, on the noise whose values are the rows."""
    pull = -np.expm1(-values["kappa"] / (len(noise) - 1) / 2)
    x = np.full(noise.shape[1], values["x0"])
    for shock in np.diff(noise, axis=0) * values["sigma"] / 2:
        root = np.sqrt(x + pull * (values["theta"] - x))
        x = (root + shock if model == "fcir" else np.sin(np.arcsin(root) + shock)) ** 2
        x += pull * (values["theta"] - x)
    return x


def verdict(model: str, steps: int, keywords: dict[str, Any]) -> str:
    try:
        hurstle.simulate(model, steps=steps, **keywords)
    except ValueError:
        return "refused"
    return "accepted"


def reflection() -> None:
    """Every grid has the same noise, so their differences are sharp."""
    finest, kept = 2**15, 2**11
    low = {"theta": 0.1, "x0": 0.1}
    cases: list[tuple[str, dict[str, Any]]] = [
        *(("fcir", {"hurst": hurst}) for hurst in (0.1, 0.2, 0.3, 0.7)),
        *(("fcir", {"hurst": hurst, "sigma": 1}) for hurst in (0.3, 0.4)),
        *(("fjacobi", {"hurst": hurst, **low}) for hurst in (0.1, 0.2, 0.3, 0.7)),
    ]
    for model, given in cases:
        values = {each.name: each.default for each in hurstle.models(model).parameters} | given
        grid: dict[str, Any] = {"steps": finest, "every": finest // kept, "paths": 3000, "seed": 1}
        paths = hurstle.simulate(model, noise=True, scheme="plain", **grid, **given)
        x, noise = np.asarray(paths, np.float64).transpose(1, 2, 0)
        means = {n: coarse_ends(model, values, noise[:: kept // n]).mean() for n in (128, 1024)}
        shrink = (kept / finest) ** given["hurst"]
        gain = x[-1].mean() - coarse_ends(model, values, noise).mean()
        limit = x[-1].mean() + gain * shrink / (1 - shrink)
        print(f"{model} {given}: E X(1) tends to {limit:.4f}")
        for steps, mean in means.items():
            print(f"  {steps:5} steps: {mean / limit - 1:+.2%}, {verdict(model, steps, given)}")


PARTS: list[Callable[[], None]] = [rbergomi, bergomi, sabr, reflection]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
