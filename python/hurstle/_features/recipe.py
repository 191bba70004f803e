"""The keywords that `diff` and `undiff` share, as the library's options for each series."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hurstle import _core
from hurstle._features import fit as _fit
from hurstle._features.fit import MISSING, Rule, rule_of
from hurstle._features.order import fit_of
from hurstle._features.results import Order
from hurstle._interop import rows as _rows
from hurstle._interop.array import Values
from hurstle._interop.series import Series
from hurstle._runtime.keywords import CODES, choice, flag

WARMUPS = ("nan", "partial", "drop")
METHODS = ("auto", "direct", "fft")
WARMUP_NAN, WARMUP_PARTIAL = 1, 2


def options_of(
    rule: Rule, warmup: str | None, method: int, dtype: int, length: int, missing: int, log: bool
) -> _core._Options:
    """The members of hst_diff_options."""
    if warmup is not None:
        choice("warmup", warmup, WARMUPS)
    if rule.expanding and warmup not in (None, "partial"):
        raise ValueError("with an expanding window every result is a partial sum; leave out warmup")
    code = WARMUP_PARTIAL if rule.expanding or warmup == "partial" else WARMUP_NAN
    return (*rule, code, method, dtype, length, missing, log)


def _orders(series: Series, d: Any) -> list[Any]:
    """An order for each series."""
    if isinstance(d, Order):
        raise TypeError("what min_d gave is the fit, not d: give it as fit=")
    if hasattr(d, "keys") and series.names:
        d = dict(d) if isinstance(d, Mapping) else d.to_dict()
        if absent := [name for name in series.names if name not in d]:
            raise ValueError(f"d has no order for column {absent[0]!r}")
        return [d[name] for name in series.names]
    orders = np.asarray(d)
    if orders.dtype.kind not in "fiu":
        raise TypeError(f"d must be a number, or one for each series, not {d!r}")
    if orders.shape not in ((), series.outer_shape):
        raise ValueError(f"d has the shape {orders.shape}, but the series {series.outer_shape}")
    return list(np.broadcast_to(orders, series.outer_shape).flat)


class Recipe:
    """`rules` has one for all the series, or one for each, which is None without an order."""

    __slots__ = ("dtype", "log", "missing", "rules", "warmup")
    rules: list[Rule | None]

    def __init__(
        self,
        series: Series,
        d: Any,
        fit: Order | str | os.PathLike[str] | None,
        window: tuple[float | None, int | None, bool, bool],
        log: bool,
        warmup: str | None,
        missing: str | None,
    ) -> None:
        self.dtype = CODES[series.values.dtype]
        self.log = flag("log", log)
        self.warmup = warmup
        if fit is not None:
            flags = flag("expanding", window[2]), flag("whole_first", window[3])
            if d is not None or window[:2] != (None, None) or any(flags):
                raise ValueError("a fit has its own orders and windows; leave those keywords out")
            saved = self._follow(series, fit)
            missing = saved if missing is None else missing
        elif d is None:
            raise TypeError("give the order, such as d=0.4, or a fit")
        elif isinstance(d, float | int):
            self.rules = [rule_of(d, *window)]
        else:
            self.rules = [rule_of(each, *window) for each in _orders(series, d)]
        if len(self.rules) > 1 and len(set(self.rules)) == 1:
            del self.rules[1:]
        rule = series.default_missing() if missing is None else missing
        self.missing = choice("missing", rule, MISSING)

    def _follow(self, series: Series, fit: Order | str | os.PathLike[str]) -> str | None:
        if not isinstance(fit, Order | str | os.PathLike):
            raise TypeError(f"fit must be what min_d gave, or a saved fit's file, not {fit!r}")
        saved = fit_of(fit) if isinstance(fit, Order) else _fit.read(fit)
        if self.log and not saved.log:
            raise ValueError("log is set, but the fit was made without it")
        self.log = saved.log
        count = math.prod(series.outer_shape)
        places = _fit.pair(series.names, count, saved.names, len(saved.rules), "the fit")
        self.rules = [saved.rules[place] for place in places]
        if not any(self.rules):
            raise ValueError("the fit has no order for any of these series")
        return saved.missing

    def options(self, rule: Rule, method: int, length: int) -> _core._Options:
        return options_of(rule, self.warmup, method, self.dtype, length, self.missing, self.log)

    def groups(self, *arrays: Values) -> Iterable[tuple[Rule | None, tuple[Any, ...]]]:
        """Matrices of the same rows of each array, with their rule."""
        matrices = _rows.matrices(*arrays)
        if len(self.rules) == 1:
            return zip(itertools.repeat(self.rules[0]), matrices)
        rows = (
            tuple(_rows.part(matrix, row, row + 1) for matrix in group)
            for group in matrices
            for row in range(len(group[0]))
        )
        return zip(self.rules, rows, strict=True)
