"""Lining a history up with the differences, and the signs that it is not theirs."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from hurstle import _core
from hurstle._features import fit as _fit
from hurstle._features.measure import listed
from hurstle._features.recipe import Recipe
from hurstle._interop.frames import are_comparable
from hurstle._interop.series import Series
from hurstle._runtime.keywords import integer

if TYPE_CHECKING:
    from numpy.typing import NDArray

# How far a first level may be from the history's. Features may have been saved with few digits.
TOLERANCE = 1e-3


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


def has_partial_sums(recipe: Recipe) -> bool:
    return recipe.warmup == "partial" or all(rule.expanding for rule in recipe.rules if rule)


def _warmups(recipe: Recipe, length: int) -> list[int]:
    return [_core.diff_window(recipe.options(rule, 0, length)) - 1 for rule in recipe.rules if rule]


def leap(name: str, first: Any, earlier: NDArray[Any]) -> str | None:
    """Nothing can tell a long holiday from rows that are lost, so this is only for a warning."""
    if len(earlier) < 2 or not first > earlier[-1]:
        return None
    longest = np.fmax.reduce(np.diff(earlier))
    if not (longest and 2 * (first - earlier[-1]) > 3 * longest):
        return None
    return (
        f"the history ends at {earlier[-1]} and {name} starts at {first}, further on than any step "
        "in the history; that is taken as one step"
    )


class History:
    """`levels` has y's series, and `y[0]` lies at `start` in it. `doubts` are to be warnings."""

    __slots__ = ("doubts", "is_by_index", "levels", "start")

    def __init__(self, recipe: Recipe, y: Series, history: Series, start: int | None) -> None:
        self.levels = _levels(y, history)
        self.doubts: list[str] = []
        self.is_by_index = False
        if start is not None:
            self.start = integer("start", start, 0)
            return
        found = self._start_by_labels(y, history)
        self.start = self._start_by_position(recipe, y) if found is None else found
        if self.start == self.levels.shape[-1] > 0 and has_partial_sums(recipe):
            self._doubt_shared_start(recipe, np.asarray(y.values))

    def _start_by_labels(self, y: Series, history: Series) -> int | None:
        if not y.frame or not history.frame:
            return None
        ours, theirs = y.frame.labels(), history.frame.labels()
        if ours is not None and theirs is not None and are_comparable(ours, theirs):
            return self._start_among_sorted(ours, theirs, "dates")
        ours, theirs = y.frame.index(), history.frame.index()
        if ours is None or theirs is None or not len(theirs) or not are_comparable(ours, theirs):
            return None
        start = self._start_by_index(ours, theirs)
        self.is_by_index = start is not None
        return start

    def _start_by_index(self, ours: NDArray[Any], theirs: NDArray[Any]) -> int | None:
        """A new frame counts its rows from 0, so only an index that starts later tells a place."""
        if theirs.dtype.kind != "O" and (theirs[1:] > theirs[:-1]).all():
            return self._start_among_sorted(ours, theirs, "labels") if ours[0] > theirs[0] else None
        places = np.flatnonzero(theirs == ours[:1])
        if len(places) != 1 or not places[0]:
            return None
        return self._checked(int(places[0]), ours, theirs, "labels")

    def _start_among_sorted(self, ours: NDArray[Any], theirs: NDArray[Any], noun: str) -> int:
        if doubt := leap("y", ours[0], theirs):
            self.doubts.append(doubt)
        return self._checked(int(np.searchsorted(theirs, ours[0])), ours, theirs, noun)

    @staticmethod
    def _checked(start: int, ours: NDArray[Any], theirs: NDArray[Any], noun: str) -> int:
        shared = min(len(theirs) - start, len(ours))
        if not np.array_equal(ours[:shared], theirs[start : start + shared]):
            raise ValueError(
                f"y and history have different {noun} where they overlap; reindex them alike, or "
                "give start"
            )
        return start

    def _start_by_position(self, recipe: Recipe, y: Series) -> int:
        first = np.asarray(y.values)[..., 0]
        if np.count_nonzero(np.isnan(first)) == first.size:
            return 0
        length: int = self.levels.shape[-1]
        if recipe.warmup == "drop":
            dropped = min(_warmups(recipe, length))
            if y.values.shape[-1] + dropped == length:
                return dropped
        return length

    def _doubt_shared_start(self, recipe: Recipe, y: NDArray[Any]) -> None:
        """The first partial sum is the first level, which a forecast would be only by chance."""
        with np.errstate(all="ignore"):
            first = np.log(self.levels[..., 0]) if recipe.log else self.levels[..., 0]
        is_same = np.isclose(y[..., 0], first, rtol=64 * np.finfo(y.dtype).eps, atol=0)
        if is_same.any() and (is_same | np.isnan(y[..., 0])).all():
            self.doubts.append(
                "y is taken to follow the history, but begins with its first level; for the "
                "history's own partial sums give start=0, or no history"
            )

    def _missed(self, y: NDArray[Any], result: NDArray[Any]) -> list[int]:
        """The series whose first level, which has little rounding, is far from the history's."""
        absent = np.isnan(y[..., : self.levels.shape[-1] - self.start])
        times = absent.argmin(axis=-1)
        if y.ndim == 1:
            # A small call has no time for what follows.
            level = self.levels.item(self.start + times)
            if abs(result.item(times) - level) <= TOLERANCE * abs(level):
                return []
        series = np.indices(times.shape, sparse=True)
        known = self.levels[..., : self.start + times.max(initial=0) + 1]
        place = (*series, self.start + times)
        sizes = np.fmax.accumulate(np.abs(known), axis=-1)[place]
        with np.errstate(all="ignore"):
            is_far = np.abs(result[(*series, times)] - known[place]) > TOLERANCE * sizes
        return list(map(int, np.flatnonzero(is_far & ~absent[(*series, times)])))

    def _doubt_first_level(self, recipe: Recipe, y: Series, result: NDArray[Any]) -> None:
        """Differences that start within the warm-up are most likely those of this very history."""
        length = self.levels.shape[-1]
        if self.start >= length:
            return
        is_early = self.start == 0 or (
            not has_partial_sums(recipe) and self.start <= max(_warmups(recipe, length))
        )
        if not (is_early or self.is_by_index):
            return
        if not (missed := self._missed(np.asarray(y.values), result)):
            return
        doubt = (
            f"the first level is not the history's for {listed(y, missed)}; unless y holds "
            "forecasts, it was made with another order, window or log"
        )
        if self.is_by_index:
            doubt += f". Its index puts it at the history's row {self.start}; start overrules that"
        self.doubts.append(doubt)

    def warn(self, recipe: Recipe, y: Series, result: NDArray[Any]) -> None:
        self._doubt_first_level(recipe, y, result)
        for doubt in self.doubts:
            warnings.warn(doubt, RuntimeWarning, stacklevel=3)
