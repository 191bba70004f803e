"""Fractional differencing."""

from __future__ import annotations

import os
import warnings
from typing import Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.fit import MISSING, Rule
from hurstle._features.measure import listed
from hurstle._features.order import min_d
from hurstle._features.recipe import METHODS, Recipe
from hurstle._features.results import Order
from hurstle._interop import rows as _rows
from hurstle._interop.array import Values, empty, home_of, view
from hurstle._interop.exchange import borrow_output, check_output, common_home, refuse_overlap
from hurstle._interop.series import Series
from hurstle._runtime import devices as _devices
from hurstle._runtime import plans as _plans
from hurstle._runtime.keywords import choice, flag
from hurstle._runtime.running import Pace, interruptibly, run_rows

# On the CPU, a plan for such a series is quick, as are so many products.
SHORT_LENGTH = 1 << 16
FEW_PRODUCTS = 10**8


class _Plan:
    __slots__ = ("handle", "pace", "window")

    def __init__(self, device: str, options: _core._Options) -> None:
        self.handle = _core.diff_create(device, options)
        self.window = _core.diff_window(options)
        self.pace = Pace()


def _plan(device: str, recipe: Recipe, rule: Rule, method: int, length: int) -> _Plan:
    if recipe.warmup == "partial" and rule.window > length:
        # Weights past the series' length meet no value.
        rule = rule._replace(window=length)
    options = recipe.options(rule, method, length)
    plan: _Plan | None = _plans.find(key := ("diff", device, options))
    if plan is not None:
        return plan
    if device == "cpu" and length <= SHORT_LENGTH:
        plan = _Plan(device, options)
        plan.pace.quick_rows = FEW_PRODUCTS / (length * (plan.window + 10))
    else:
        plan = interruptibly(lambda: _Plan(device, options))
    return _plans.keep(key, plan, plan.window)


class _Job:
    """All that follows from a call's keywords and from its series' shape and type."""

    __slots__ = ("plans", "recipe", "shape")

    def __init__(
        self, recipe: Recipe, series: Series, method: str, device: str, home: str | None
    ) -> None:
        source = series.values
        length = source.shape[-1]
        if not length:
            raise ValueError("x has no values along its axis of time")
        way = choice("method", method, METHODS)
        chosen = _devices.choose(device, source.size, source.dtype, home)
        self.recipe = recipe
        rules = filter(None, set(recipe.rules))
        self.plans = {rule: _plan(chosen, recipe, rule, way, length) for rule in rules}
        if recipe.warmup == "drop" and self.plans:
            length -= min(plan.window for plan in self.plans.values()) - 1
        self.shape = series.given_shape(length)


def _run(plan: _Plan, source: Values, target: Values, fills_out: bool) -> None:
    if len(source) <= plan.pace.quick_rows:
        _core.diff_run(plan.handle, view(source), view(target))
        return

    def work(start: int, stop: int) -> None:
        batch = (view(_rows.part(each, start, stop)) for each in (source, target))
        _core.diff_run(plan.handle, *batch)

    row_values = None if home_of(source) else source.shape[1]
    run_rows(plan.pace, len(source), work, row_values=row_values, fills_out=fills_out)


def _fill(job: _Job, series: Series, target: Values, fills_out: bool) -> None:
    for rule, (rows, results) in job.recipe.groups(series.values, target):
        if rule is None:
            _core.copy(view(results), np.full(results.shape, np.nan, results.dtype))
            continue
        try:
            _run(job.plans[rule], rows, results, fills_out)
        except ValueError:
            # The library would name a value by its place in one batch.
            series.check_values(job.recipe.log, MISSING[job.recipe.missing] == "error")
            raise


def _finish_frame(recipe: Recipe, series: Series, rows: Any) -> Any:
    assert series.frame
    absent = np.isnan(rows)
    if barren := np.flatnonzero(absent.all(axis=1)).tolist():
        message = f"no results for {listed(series, barren)}: no order, or no window of values"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    if recipe.warmup == "drop" and MISSING[recipe.missing] != "propagate":
        # Gaps lengthen a warm-up.
        rows = rows[:, absent.all(axis=0).argmin() :]
    return series.frame.like(rows)


def diff(
    x: Any,
    d: Any = None,
    *,
    fit: Order | str | os.PathLike[str] | None = None,
    threshold: float | None = None,
    window: int | None = None,
    expanding: bool = False,
    whole_first: bool = False,
    log: bool = False,
    warmup: Literal["nan", "partial", "drop"] | None = None,
    missing: Literal["skip", "propagate", "ffill", "error"] | None = None,
    method: Literal["auto", "direct", "fft"] = "auto",
    axis: int | None = None,
    device: str = "auto",
    out: Any = None,
) -> Any:
    """Fractionally differences each series, as `hurstle diff` does.

    `y[t]` is the sum of `w[k] x[t - k]`, where `w[0] = 1` and `w[k] = -w[k - 1] (d - k + 1) / k`.
    A frame gives a frame with the same labels, an array on a GPU gives an `Array` there, and any
    other a NumPy array. f32 stays f32, and integers become f64.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        d: The order; one for each series, or for a frame a dict by column; or "auto", which is
            `fit=min_d(x)` and so sees every row.
        fit: In place of `d`, the window and `log`: what `min_d` gave, or a saved fit's file.
        threshold: Keep weights while `|w| >= threshold`; by default 1e-4.
        window: Keep this many weights instead.
        expanding: Use every earlier value instead.
        whole_first: Take `floor(d)` ordinary differences, and cut only the remainder's weights.
        log: Take natural logarithms first.
        warmup: The first `window - 1` results are NaN by default, or partial sums, or dropped.
        missing: What NaN means: by default "skip" in a frame and "propagate" in an array.
        method: "direct" is causal bit for bit.
        device: Where the work is done. "auto" is the GPU that holds an array, if any does.
        out: An array to fill and return. It must not overlap `x`.
    """
    # A kept job would be found for 1 as for True.
    log = flag("log", log)
    expanding = flag("expanding", expanding)
    whole_first = flag("whole_first", whole_first)
    series = Series("x", x, axis)
    series.refuse_column("x", axis)
    if isinstance(d, str):
        choice("d", d, ["auto"])
        if fit is not None or threshold is not None or expanding or whole_first:
            raise ValueError('of the keywords for a window, d="auto" takes only window')
        search = "skip" if missing == "error" else missing
        fit = min_d(x, window=window, log=log, missing=search, axis=axis)
        d = window = None
    if out is not None and series.frame:
        raise TypeError("out is for arrays; a frame gives a new frame")
    source = series.values
    target = None if out is None else borrow_output("out", out)
    home = series.home if target is None else common_home([source, target])

    cut = (threshold, window, expanding, whole_first)
    keywords = (d, fit, cut, log, warmup, missing)
    layout = (source.shape, source.dtype, series.axis, series.frame is None, home)
    # What "auto" means changes with a fork.
    key: Any = (keywords, type(window), method, device, layout, os.getpid())
    is_plain = fit is None and isinstance(d, (float, int))
    job: _Job | None = _plans.find(key) if is_plain else None
    if job is None:
        job = _Job(Recipe(series, *keywords), series, method, device, home)
        if is_plain:
            _plans.keep(key, job, max(plan.window for plan in job.plans.values()))

    if target is None:
        result = target = empty(job.shape, source.dtype, home)
    else:
        result = out
        check_output("out", target, source.dtype, job.shape)
        refuse_overlap(target, source)
    _fill(job, series, _rows.move_axis(target, series.axis, -1), out is not None)
    return _finish_frame(job.recipe, series, result) if series.frame else result
