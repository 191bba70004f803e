"""The inverse of fractional differencing."""

from __future__ import annotations

import functools
import math
import os
import re
import warnings
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from hurstle import _core, _fit
from hurstle._array import Array, view
from hurstle._exchange import borrow_output, check_output
from hurstle._frames import are_comparable
from hurstle._keywords import whole
from hurstle._order import Order
from hurstle._recipe import Recipe
from hurstle._running import interruptibly
from hurstle._series import Series

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The inverse of so many values is quick, whatever the window.
FEW_VALUES = 1 << 13


def _levels(series: Series, history: Series) -> NDArray[Any]:
    """The history's series in the order, shape and type of the input's."""
    levels = np.asarray(history.values, series.values.dtype)
    outer = series.values.shape[:-1]
    if series.frame or history.frame:
        levels = levels.reshape(math.prod(levels.shape[:-1]), levels.shape[-1])
        count = math.prod(outer)
        levels = levels[_fit.pair(series.names, count, history.names, len(levels), "history")]
        return levels.reshape(*outer, levels.shape[-1])
    if levels.shape[:-1] != outer:
        raise ValueError(f"history has series in the shape {levels.shape[:-1]}, but y in {outer}")
    return levels


def _start_by_date(ours: NDArray[Any], theirs: NDArray[Any]) -> int:
    start = int(np.searchsorted(theirs, ours[0]))
    shared = min(len(theirs) - start, len(ours))
    if not np.array_equal(ours[:shared], theirs[start : start + shared]):
        raise ValueError(
            "y and history have different dates where they overlap; reindex them alike"
        )
    return start


def _start(recipe: Recipe, series: Series, history: Series) -> int:
    ours = series.frame.labels() if series.frame else None
    theirs = history.frame.labels() if history.frame else None
    if ours is not None and theirs is not None and are_comparable(ours, theirs):
        return _start_by_date(ours, theirs)
    if np.isnan(np.asarray(series.values)[..., 0]).all():
        return 0
    length = history.values.shape[-1]
    if recipe.warmup == "drop":
        options = (recipe.options(rule, 0, length) for rule in recipe.rules if rule)
        dropped = min(map(_core.diff_window, options)) - 1
        if series.values.shape[-1] + dropped == length:
            return dropped
    return length


def _has_partial_sums(recipe: Recipe) -> bool:
    return recipe.warmup == "partial" or all(rule.expanding for rule in recipe.rules if rule)


def _warn_of_shared_start(recipe: Recipe, y: NDArray[Any], levels: NDArray[Any]) -> None:
    """The first partial sum is the first level, which a forecast would be only by chance."""
    if not _has_partial_sums(recipe):
        return
    with np.errstate(all="ignore"):
        first = np.log(levels[..., 0]) if recipe.log else levels[..., 0]
    is_same = np.isclose(y[..., 0], first, rtol=64 * np.finfo(y.dtype).eps, atol=0)
    if is_same.any() and (is_same | np.isnan(y[..., 0])).all():
        message = (
            "y is taken to follow the history, but begins with its first level; for the history's "
            "own partial sums give start=0, or no history"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)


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

    Give it the keywords that made the differences, or their fit. The result is like `y`.

    Args:
        history: Original levels, at least the `window - 1` before the first difference. Partial
            sums need none. Past `start` they are used only where `y` is NaN.
        start: Where `y[0]` lies in the history. By default frames with dates are lined up by them.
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
    place: tuple[int, ...] = ()
    if history is not None:
        earlier = Series("history", history, axis, on_host=True)
        arrays.append(_levels(series, earlier))
        place = (_start(recipe, series, earlier) if start is None else whole("start", start, 0),)
        if start is None and place[0] == arrays[2].shape[-1] > 0:
            _warn_of_shared_start(recipe, source, arrays[2])
    elif start is not None:
        raise ValueError("start is a place in the history, but there is none")
    elif not _has_partial_sums(recipe):
        raise ValueError('undiff needs a history, unless y has partial sums: warmup="partial"')

    work = functools.partial(_invert, recipe, series, arrays, place)
    if sum(each.size for each in arrays) <= FEW_VALUES:
        work()
    else:
        interruptibly(work)
    if target is not None:
        _core.copy(view(target), result)
        return out
    if series.frame:
        return series.frame.like(result)
    return Array(result, series.home) if series.home else result
