"""The inverse of fractional differencing."""

from __future__ import annotations

import functools
import os
import re
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hurstle import _core
from hurstle._features.history import History, has_partial_sums
from hurstle._features.recipe import Recipe
from hurstle._features.results import Order
from hurstle._interop.array import Array, view
from hurstle._interop.exchange import borrow_output, check_output
from hurstle._interop.series import Series
from hurstle._runtime.running import interruptibly

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The inverse of so many values is quick, whatever the window.
FEW_VALUES = 1 << 13


def _invert(
    recipe: Recipe, series: Series, arrays: list[NDArray[Any]], start: tuple[int, ...]
) -> None:
    """`arrays` are the differences, the result and any history."""
    done = 0
    for rule, rows in recipe.groups(*arrays):
        try:
            if rule is None:
                rows[1].fill(np.nan)
            else:
                _core.diff_invert(recipe.options(rule, 0, rows[0].shape[1]), *rows, *start)
        except ValueError as failure:
            # The library counts the series of one call.
            if named := re.match(r"series (\d+)(.*)", str(failure), re.DOTALL):
                raise ValueError(series.name_of(done + int(named[1])) + named[2]) from None
            if len(recipe.rules) > 1:
                raise ValueError(f"{series.name_of(done)}: {failure}") from None
            raise
        done += len(rows[0])


def undiff(
    y: Any,
    d: Any = None,
    *,
    history: Any = None,
    start: int | None = None,
    fit: Order | str | os.PathLike[str] | None = None,
    threshold: float | None = None,
    window: int | None = None,
    expanding: bool = False,
    whole_first: bool = False,
    log: bool = False,
    warmup: Literal["nan", "partial", "drop"] | None = None,
    missing: Literal["skip", "propagate", "ffill", "error"] | None = None,
    axis: int | None = None,
    out: Any = None,
) -> Any:
    """Turns differences back into levels, as `hurstle diff --inverse` does. It runs on the CPU.

    Give it the keywords that made the differences, or their fit. The result is like `y`. There is
    a warning if `y` starts long after the history ends, or if it starts with the history's warm-up
    and its first level is not the history's, as when `log` is forgotten.

    Args:
        history: Original levels, at least the `window - 1` before the first difference. Partial
            sums need none. Past `start` they are used only where `y` is NaN.
        start: Where `y[0]` lies in the history. By default frames with dates are lined up by them,
            as pandas frames are by any other index, if that of `y` starts later than the history's.
            Otherwise a `y` that begins with a warm-up of NaN starts where the history does; with
            `warmup="drop"`, one that is shorter by just the warm-up ends where it does; and any
            other follows it, as forecasts do.
    """
    series = Series("y", y, axis, on_host=True)
    recipe = Recipe(
        series, d, fit, (threshold, window, expanding, whole_first), log, warmup, missing
    )
    source = np.asarray(series.values)
    length = source.shape[-1]
    if not length:
        raise ValueError("y has no values along its axis of time")
    if out is not None and series.frame:
        raise TypeError("out is for arrays; a frame gives a new frame")
    target = None if out is None else borrow_output("out", out)
    if target is not None:
        check_output("out", target, source.dtype, series.given_shape(length))

    result = np.empty(series.given_shape(length), source.dtype)
    arrays = [source, np.moveaxis(result, series.axis, -1) if series.axis != -1 else result]
    past = None
    if history is not None:
        past = History(recipe, series, Series("history", history, axis, on_host=True), start)
        arrays.append(past.levels)
    elif start is not None:
        raise ValueError("start is a place in the history, but there is none")
    elif not has_partial_sums(recipe):
        raise ValueError('undiff needs a history, unless y has partial sums: warmup="partial"')

    work = functools.partial(_invert, recipe, series, arrays, (past.start,) if past else ())
    if sum(each.size for each in arrays) <= FEW_VALUES:
        work()
    else:
        interruptibly(work)
    if past:
        past.warn(recipe, series, arrays[1])
    if target is not None:
        _core.copy(view(target), result)
        return out
    if series.frame:
        return series.frame.like(result)
    return Array(result, series.home) if series.home else result
