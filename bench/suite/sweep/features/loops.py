"""A loop over series one at a time, each of another length, so that no plan is used twice."""

from collections.abc import Callable
from functools import partial
from typing import Any

import hurstle
import numpy as np

from suite.formulas import Values
from suite.sweep import plain_filters, plain_paths
from suite.sweep.features import measure
from suite.sweep.features.diff import WINDOW
from suite.sweep.row import Case, Row, Ways, same_shape

# More than any cache of plans holds.
LENGTHS = 1000

Work = Callable[[Values], Any]


def _ways(ours: Work, rival: Work, case: Case) -> Ways:
    prices = case.with_length(case.length + LENGTHS).prices[0]

    def on_series(work: Work, call: int) -> Any:
        return work(prices[: case.length + call % LENGTHS])

    return {"Python": partial(on_series, ours), "NumPy": partial(on_series, rival)}


def _row(name: str, ours: Work, rival: Work, **rest: Any) -> Row:
    ways = partial(_ways, ours, rival)
    return Row(f"{name}, a new length", ways, "", kinds=["cpu"], sizes=["small", "usual"], **rest)


def _paths(model: str, x: Values) -> Any:
    return hurstle.simulate(model, steps=len(x), seed=1)


def _plain_paths(model: str, value: float, x: Values) -> Any:
    return plain_paths.MODELS[model](plain_paths.Grid(np, "cpu", "float64", 1, len(x)), value)


ROWS = [
    _row(
        "diff",
        partial(hurstle.diff, d=0.4, window=WINDOW),
        lambda x: plain_filters.diff(x[None], 0.4, WINDOW),
    ),
    _row(
        "undiff",
        partial(hurstle.undiff, d=0.4, window=WINDOW, warmup="partial"),
        lambda x: plain_filters.undiff(x, 0.4, WINDOW),
    ),
    _row("kpss", lambda x: hurstle.kpss(x).statistic, measure.KPSS, tolerance=1e-6),
    _row(
        "estimate",
        lambda x: hurstle.estimate(x, method="gph").d,
        measure.gph,
        tolerance=measure.ESTIMATE_TOLERANCE,
    ),
    *(
        _row(
            f"simulate {model}",
            partial(_paths, model),
            partial(_plain_paths, model, default),
            agree=same_shape,
        )
        for model, default in [("gbm", 0.2), ("fbm", 0.7)]
    ),
]
