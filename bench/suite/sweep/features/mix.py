"""Mixes, the laws of parameters, standardised paths and 16 bits."""

from typing import Any

import hurstle
import numpy as np

from suite.sweep import plain_paths
from suite.sweep.row import Case, Row, Ways, same_shape

MIX = hurstle.Mix(
    {"fgn": {"hurst": hurstle.Choice([0.1, 0.3])}, "gbm": {"sigma": hurstle.LogUniform(0.1, 0.4)}}
)
WORDS = ["fgn", "hurst=choice:0.1,0.3", "+", "gbm", "sigma=log:0.1..0.4"]


def _ways(case: Case, model: Any, words: list[str], **options: Any) -> Ways:
    fixed = {"steps": case.length, "paths": case.series} | options
    out = case.folder / "out.npy"
    return {
        "Python": lambda call: hurstle.simulate(model, seed=call, device=case.device, **fixed),
        "command": case.command(
            lambda call: ["simulate", *words, "--seed", call, "-o", out], lambda _: fixed
        ),
    }


def _mix(case: Case) -> Ways:
    xp, half = case.xp, -(-case.series // 2)
    grid = plain_paths.Grid(xp, case.device, case.dtype, half, case.length)

    def rival(call: int) -> Any:
        both = xp.concatenate([plain_paths.fgn(grid, 0.3), plain_paths.gbm(grid, 0.2)[:, 1:]])
        return both[np.random.default_rng(call).permutation(2 * half)[: case.series]]

    return {**_ways(case, MIX, WORDS, dtype="f32"), **case.rival(rival)}


def _standardized(case: Case) -> Ways:
    xp = case.xp
    grid = plain_paths.Grid(xp, case.device, case.dtype, case.series, case.length)

    def rival(_: int) -> Any:
        paths = plain_paths.gbm(grid, 0.2)
        scores = (paths - paths.mean(1)[:, None]) / paths.std(1)[:, None]
        return xp.asarray(scores, dtype=xp.float16)

    return {**_ways(case, "gbm", ["gbm"], dtype="f16", standardize=True), **case.rival(rival)}


ROWS = [
    Row("simulate, a mix", _mix, "Mix Choice LogUniform", "float32", agree=same_shape),
    Row(
        "simulate gbm, standardised, f16",
        _standardized,
        "simulate(standardize)",
        "float32",
        agree=same_shape,
    ),
]
