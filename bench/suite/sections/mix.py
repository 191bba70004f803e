"""A mix of eight models beside its parts, and what standardising and 16 bits cost."""

import statistics
import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import hurstle
import numpy as np
from hurstle import LogUniform, Uniform

STEPS, BATCHES, MIN_SHARE = 1024, (256, 65_536), 0.7
SECONDS, MIN_CALLS = 0.04, 7
MODELS: dict[str, dict[str, Any]] = {
    "fgn": {"hurst": Uniform(0.05, 0.95)},
    "fbm": {"hurst": 0.3},
    "gbm": {"sigma": LogUniform(0.05, 1)},
    "ou": {"kappa": LogUniform(0.1, 10)},
    "garch": {"alpha": Uniform(0.02, 0.1)},
    "fou": {"hurst": 0.3},
    "heston": {"rho": Uniform(-0.9, 0), "component": "s"},
    "rbergomi": {"hurst": Uniform(0.05, 0.4), "component": "s"},
}
MIX = hurstle.Mix(MODELS)
FINISHED: list[tuple[str, Any, dict[str, Any]]] = [
    ("`fgn`", "fgn", {"hurst": 0.3}),
    ("`gbm`", "gbm", {}),
    ("The mix", MIX, {}),
]

Call = Callable[[], Any]


def call_of(model: Any, paths: int, device: str, dtype: str = "f32", **keywords: Any) -> Call:
    """It fills an array that it has filled once already."""
    job = partial(hurstle.simulate, model, steps=STEPS, seed=1, dtype=dtype, **keywords)
    return partial(job, out=job(paths=paths, device=device), device=device)


def seconds_of(call: Call) -> float:
    times: list[float] = []
    while len(times) < MIN_CALLS or sum(times) < SECONDS:
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return statistics.median(times)


def check(device: str) -> None:
    """Each model has its share, and the device makes the CPU's paths."""
    job = partial(hurstle.simulate, MIX, steps=STEPS, paths=256, seed=1, labels=True)
    (paths, labels), (expected, _) = job(device=device, dtype="f32"), job(device="cpu", dtype="f32")
    np.testing.assert_array_equal(np.bincount(np.asarray(labels)[:, 0].astype(int)), 32)
    errors = abs(np.asarray(paths) - expected).max(1) / abs(expected).max(1)
    np.testing.assert_array_less(np.quantile(errors, 0.95), 1e-3)


def _mixes(device: str, batches: list[int]) -> None:
    print(
        "| Paths | The mix, µs | Each part's share in turn, µs | Rate kept | Bar | Verdict ", end=""
    )
    print("| A whole batch of each part, mean µs | Rate kept |\n" + "| --- " * 8 + "|")
    for paths in batches:
        mixed = seconds_of(call_of(MIX, paths, device))
        in_turn, whole = (
            sum(seconds_of(call_of(name, count, device, **each)) for name, each in MODELS.items())
            for count in (paths // len(MODELS), paths)
        )
        whole /= len(MODELS)
        verdict = "met" if in_turn / mixed >= MIN_SHARE else "**missed**"
        print(
            f"| {paths:,} | {1e6 * mixed:,.0f} | {1e6 * in_turn:,.0f} | {in_turn / mixed:.0%} "
            f"| {MIN_SHARE:.0%} | {verdict} | {1e6 * whole:,.0f} | {whole / mixed:.0%} |"
        )


def _finishes(device: str, batches: list[int]) -> None:
    print("\n| Work | Paths | `f32`, µs | `bf16` | `f32`, standardised | `bf16`, standardised |")
    print("| --- " * 6 + "|")
    for name, model, parameters in FINISHED:
        for paths in batches:
            times = (
                seconds_of(call_of(model, paths, device, dtype, standardize=flag, **parameters))
                for flag in (False, True)
                for dtype in ("f32", "bf16")
            )
            print(f"| {name} | {paths:,} | {' | '.join(f'{1e6 * x:,.0f}' for x in times)} |")


def main(scale: float) -> None:
    has_cuda = any(each.kind == "cuda" and each.available for each in hurstle.devices())
    device = "cuda" if has_cuda else "cpu"
    batches = sorted({max(256, round(scale * paths / 256) * 256) for paths in BATCHES})
    print(f"\n## A mix of eight models, {STEPS:,} steps, on {device}\n")
    check(device)
    _mixes(device, batches)
    _finishes(device, batches)


if __name__ == "__main__":
    main(float(sys.argv[2]))
