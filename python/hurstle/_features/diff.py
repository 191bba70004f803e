"""Fractional differencing, and its inverse."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Hashable
from typing import Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.diagnostics import tell
from hurstle._features.fit import (
    METHODS,
    Contents,
    Fit,
    contents_of,
    options_of,
    orders_in,
    window_of,
)
from hurstle._features.measure import search
from hurstle._features.table import Table, run, with_history
from hurstle._interop.array import Array, Values, empty, move_axis, view
from hurstle._interop.exchange import (
    borrow,
    borrow_output,
    check_output,
    common_home,
    refuse_overlap,
)
from hurstle._interop.labels import Choice
from hurstle._runtime import devices, plans
from hurstle._runtime.keywords import choice, flag, integer
from hurstle._runtime.running import Pace

# On the CPU, a plan for such a series is quick, as are so many products.
SHORT_LENGTH = 1 << 16
FEW_PRODUCTS = 10**8
NO_ROWS = np.zeros(0, bool)


@functools.lru_cache(plans.MAX_PLANS)
def _pace_on_gpu(*_work: Hashable) -> Pace:
    """New orders share what is known of a call's time, since a GPU plans nothing for them."""
    return Pace()


class Plan:
    """A fit with the options of one kind of call. The fit keeps the library's plans for it."""

    __slots__ = ("fit", "key", "options", "pace")

    def __init__(
        self, contents: Contents, options: dict[str, Any], length: int, key: Hashable
    ) -> None:
        self.fit = _core.fit_create(contents)
        self.options = options
        self.key = key  # to keep it under, once its first call has shown its size
        self.pace = Pace()
        longest = int(orders_in(_core.fit_describe(self.fit))["span"].max()) or length
        if options.get("device", "cpu") != "cpu":
            self.pace = _pace_on_gpu(*options.items(), length, (longest >> 10).bit_length())
        elif length <= SHORT_LENGTH:
            self.pace.quick_rows = FEW_PRODUCTS / (min(longest, length) + 100)


def plan_for(contents: Contents, options: dict[str, Any], table: Table) -> Plan:
    members = (tuple(each) if isinstance(each, list) else each for each in contents.values())
    key = (*members, *options.items(), table.values.shape, table.values.dtype)
    return plans.find(key) or Plan(contents, options, table.values.shape[-1], key)


def apply(
    operation: Callable[..., Any],
    plan: Plan,
    table: Table,
    history: Table | None = None,
    target: Any = None,
    *,
    keeps_all: bool = False,
    warns: bool = True,
    **options: Any,
) -> Any:
    """Transforms or inverts a table into a container like its own, or into the array `target`.

    A frame loses the columns that the fit lacks, unless it `keeps_all`.
    """
    values = table.values
    length = values.shape[-1]
    if not length:
        raise ValueError(f"{table.name} has no values along its axis of time")
    if history:
        options["history"] = history.panel
    options = plan.options | options if options else plan.options
    rows = None
    if options["drops_warmup"] and operation is _core.fit_transform and not history:
        rows = np.empty(length, bool) if table.source else None
        steps, reported = _core.fit_warmup(
            plan.fit, table.panel, NO_ROWS if rows is None else rows, options
        )
        if steps is None:
            tell(reported, table.namer())
        length -= 0 if table.source else steps
    shape = table.given_shape(length)
    if target is None:
        result = empty(shape, values.dtype, table.home)
    else:
        check_output("out", result := target, values.dtype, shape)
        refuse_overlap(target, values)

    def call(*arguments: Any, _held: object = (result, table, history)) -> Any:
        """`_held` keeps a GPU's arrays alive while a call that was interrupted goes on."""
        key, plan.key = plan.key, None
        if key is None:
            return operation(*arguments)
        outcome, size = plans.measured(lambda: operation(*arguments))
        plans.keep(key, plan, size)
        return outcome

    size = values.size + (history.values.size if history else 0)
    arguments = (plan.fit, table.panel, view(move_axis(result, table.axis, -1)))
    outcome, reported = run(plan.pace, size, call, arguments, options, target is not None)
    is_told = reported and (warns or outcome is None)
    told = tell(reported, table.namer(history)) if is_told else ()
    if not table.source:
        return result
    left_out = [
        each.series for each in told if each.code == "not_in_fit" and each.series is not None
    ]
    return table.like(
        np.asarray(result), None if rows is None else ~rows, () if keeps_all else left_out
    )


def _target(table: Table, out: Any) -> Any:
    if out is not None and table.source:
        raise TypeError("out is for arrays; a frame gives a new frame")
    return None if out is None else borrow_output("out", out)


def _on_host(d: Any) -> Any:
    """Orders on a GPU are few, and the host finds their windows."""
    is_on_gpu = isinstance(d, Array) or hasattr(d, "__cuda_array_interface__")
    return np.asarray(borrow("d", d)) if is_on_gpu else d


def _hashable(d: Any, table: Table) -> Hashable:
    """A number, or an array's array of orders, as part of a key; None for any other `d`."""
    if type(d) is np.ndarray and d.dtype.kind == "f" and not table.source:
        return (d.shape, d.dtype, d.tobytes())
    return d if type(d) in (float, int) else None


def device_for(
    name: str, values: Values, home: str | None, cut: dict[str, Any], method: str
) -> str:
    window = values.shape[-1] if cut["expanding"] else cut["window"]
    return devices.choose(
        name, "diff", values.shape, values.dtype, home, window=window, method=method
    )


def diff(
    x: Any,
    d: Any = None,
    *,
    fit: Fit | None = None,
    threshold: float | None = None,
    window: int | None = None,
    expanding: bool = False,
    whole_first: bool = False,
    log: bool = False,
    warmup: Literal["nan", "partial", "drop"] | None = None,
    missing: Literal["skip", "propagate", "ffill", "error"] | None = None,
    method: Literal["auto", "direct", "fft"] = "auto",
    history: Any = None,
    by: Choice = None,
    time: Choice = None,
    criterion: str | None = None,
    fit_until: Any = None,
    refit_every: int | None = None,
    axis: int | None = None,
    device: str = "auto",
    out: Any = None,
) -> Any:
    """Fractionally differences each series, as `hurstle diff` does.

    `y[t]` is the sum of `w[k] x[t - k]`, where `w[0] = 1` and `w[k] = -w[k - 1] (d - k + 1) / k`.
    A frame gives a frame with the same rows and labels, an array on a GPU gives an `Array` there,
    and any other a NumPy array. f32 stays f32, and integers become f64.

    Args:
        x: An array of any library with time on `axis`, by default the last, or a frame.
        d: The order; one for each series, or for a frame a dict by column or key; or "auto", which
            is `fit=min_d(x)`.
        fit: In place of `d`, the window and `log`: what `min_d` gave, or a saved fit's file.
        threshold: Keep weights while `|w| >= threshold`; by default 1e-4.
        window: Keep this many weights instead.
        expanding: Use every earlier value instead.
        whole_first: Take `floor(d)` ordinary differences, and cut only the remainder's weights.
        log: Take natural logarithms first.
        warmup: The first `window - 1` results are NaN by default, or partial sums, or dropped.
        missing: What NaN means: by default "skip" in a frame and "propagate" in an array.
        method: "direct" is causal bit for bit.
        history: The levels that come before `x`, so that it needs no warm-up of its own.
        by: The column or level that tells a long frame's series apart. By default one such as
            "ticker" is found; False is none.
        time: The column, level or dimension of dates, which orders the rows. Likewise.
        criterion, fit_until, refit_every: For d="auto", as in `min_d`. Without the last two the
            search sees every row.
        device: Where the work is done. "auto" is the GPU that holds an array, if any does.
        out: An array to fill and return. It must not overlap `x`.
    """
    # Validate before the cache lookup: 1 and True hash alike.
    flags = (flag("log", log), flag("expanding", expanding), flag("whole_first", whole_first))
    how = {} if fit_until is None else {"needs_wall_clock": True}
    table, past = with_history("x", x, history, axis, by, time, **how)
    table.refuse_column(axis)
    target = _target(table, out)
    values = table.values
    home = table.home if target is None else common_home([values, target])
    if past and warmup == "drop":
        raise ValueError('with a history there is no warm-up to drop; leave out warmup="drop"')
    if not isinstance(d, str) and (criterion, fit_until, refit_every) != (None, None, None):
        raise ValueError('criterion, fit_until and refit_every need d="auto"')

    # What "auto" means changes with a fork.
    d = _on_host(d)
    orders = _hashable(d, table)
    keywords = (orders, threshold, window, type(window), flags, warmup, missing, method, device)
    key = (keywords, values.shape, values.dtype, table.source is None, home, os.getpid())
    is_plain = fit is None and orders is not None
    plan = plans.find(key) if is_plain else None
    if plan is None:
        cut = window_of(threshold, window, expanding, whole_first)
        options = options_of(log, missing, warmup, expanding) | {
            "method": choice("method", method, METHODS),
            "device": device_for(device, values, home, cut, method),
            "allows_empty": not table.source,
            "needs_all": hasattr(d, "keys"),
        }
        if isinstance(d, str):
            choice("d", d, ["auto"])
            if fit is not None or threshold is not None or expanding:
                raise ValueError('d="auto" takes window, but no fit, threshold or expanding')
            contents = search(
                table, criterion, window, fit_until, refit_every, options_of(log, missing)
            )
        else:
            contents = contents_of(table, d, fit, cut, flags[0])
        plan = (
            Plan(contents, options, values.shape[-1], key)
            if is_plain
            else plan_for(contents, options, table)
        )
    result = apply(_core.fit_transform, plan, table, past, target)
    return result if out is None else out


def undiff(
    y: Any,
    d: Any = None,
    *,
    history: Any = None,
    start: int | None = None,
    fit: Fit | None = None,
    threshold: float | None = None,
    window: int | None = None,
    expanding: bool = False,
    whole_first: bool = False,
    log: bool = False,
    warmup: Literal["nan", "partial", "drop"] | None = None,
    missing: Literal["skip", "propagate", "ffill", "error"] | None = None,
    by: Choice = None,
    time: Choice = None,
    axis: int | None = None,
    out: Any = None,
) -> Any:
    """Turns differences back into levels, as `hurstle diff --inverse` does.

    Give it the keywords that made the differences, or their fit. The result is like `y`, and is
    made on the GPU that holds `y` and the history, if one does. There is
    a warning if `y` starts long after the history ends, or if it starts with the history's warm-up
    and its first level is not the history's, as when `log` is forgotten.

    Args:
        history: Original levels, at least the `window - 1` before the first difference. Partial
            sums need none. Where they overlap `y`, they are used only where it is missing.
        start: Where `y[0]` lies in the history. By default dates line the two up, or an index that
            starts later than the history's. Otherwise a `y` that begins with a warm-up starts where
            the history does; with `warmup="drop"`, one that is shorter by just the warm-up ends
            where it does; and any other follows it, as forecasts do.
    """
    table, past = with_history("y", y, history, axis, by, time, has_row_numbers=True)
    options = options_of(log, missing, warmup, expanding) | {
        "allows_empty": not table.source,
        "needs_all": hasattr(d, "keys"),
        "device": table.home or "cpu",
    }
    cut = window_of(threshold, window, expanding, whole_first)
    plan = plan_for(contents_of(table, _on_host(d), fit, cut, bool(log)), options, table)
    place: dict[str, Any] = {} if start is None else {"start": integer("start", start, 0)}
    if (target := _target(table, out)) is None:
        return apply(_core.fit_invert, plan, table, past, **place)
    check_output("out", target, table.values.dtype, table.given_shape(table.values.shape[-1]))
    # By way of a copy, since `out` may be `y` or the history.
    _core.copy(view(target), view(apply(_core.fit_invert, plan, table, past, **place)))
    return out
