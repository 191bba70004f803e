"""What the functions that measure series give."""

import math
import os
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hurstle import _core
from hurstle._features.result_base import _Result
from hurstle._features.result_table import Columns


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(_Result):
    """From `status` on, each is a scalar for one series, or an array over the series.

    What the method does not give is NaN.
    """

    method: str
    column: tuple[Hashable, ...] | None  # a frame's names
    status: Any  # "ok", or why there is no result
    n: Any  # values used
    d: Any
    hurst: Any  # d + 1/2, or NaN outside (0, 1)
    se: Any  # the standard error of both
    noise: Any  # the standard deviation of the noise, for "whittle-noise"
    ar: Any  # these four are for "arfima", with the terms along the last axis
    ar_se: Any
    ma: Any
    ma_se: Any
    at_bound: Any  # d is at an end of the range that the method searches
    path_warning: Any  # it may or may not be a path, or what was measured is not stationary
    method_used: Any = None  # the one that "auto" chose, or else `method`
    increments: Any = None  # they were taken, so `d` and `hurst` are theirs
    bandwidth: Any = 0  # the frequencies that a local method used
    period: Any = math.nan  # in steps, of the strongest cycle that "auto" found
    poor_fit: Any = False  # the periodogram rejects the fGn that "whittle" fitted

    def plot(self, ax: Any = None) -> Any:
        """Draws each estimate with its 95% interval on Matplotlib axes, and returns them."""
        from hurstle._features import result_plot

        return result_plot.estimates(ax, self._labels(), self)


@dataclass(frozen=True, eq=False, repr=False)
class UnitRoot(_Result):
    """From `status` to `nobs`, each is a scalar for one series, or an array over the series."""

    test: str
    column: tuple[Hashable, ...] | None  # a frame's names
    status: Any  # "ok", or why there is no result
    statistic: Any
    p_value: Any
    lags: Any
    nobs: Any

    def plot(self, ax: Any = None) -> Any:
        """Draws each p-value against 5% on Matplotlib axes, and returns them."""
        from hurstle._features import result_plot

        return result_plot.p_values(ax, self._labels(), self)


@dataclass(frozen=True, eq=False, repr=False)
class Order(_Result):
    """What `min_d` found, which `diff` and `undiff` take as `fit`.

    From `status` on, each is a scalar for one series, or an array over the series. Those after
    `rows` describe the differenced series, on the rows that were tested. With `refit_every`, each
    has one more axis, the last, over the refits.
    """

    criterion: str
    log: bool
    missing: str
    column: tuple[Hashable, ...] | None  # a frame's names
    refit_every: int | None = field(default=None, kw_only=True)
    # Each search's last time, or None without dates, and its count of rows.
    fitted_until: tuple[str | None, ...] = field(default=(), kw_only=True)
    fitted_rows: tuple[int, ...] = field(default=(), kw_only=True)
    status: Any  # "ok", or why there is no result
    d: Any  # NaN without a result
    window: Any
    whole_first: Any
    rows: Any
    correlation: Any  # with the original
    adf: Any
    adf_p_value: Any
    kpss: Any
    kpss_p_value: Any
    memory: Any  # the order of integration that is left
    memory_se: Any
    memory_warning: Any  # ADF passes, yet the memory is 1/2 or more

    def _times(self) -> Columns:
        if self.refit_every is None:
            return {}
        rows = {"fitted_rows": np.array(self.fitted_rows)}
        if not any(self.fitted_until):
            return rows
        return {"fitted_until": np.array(self.fitted_until, dtype=object)} | rows

    def plot(self, ax: Any = None) -> Any:
        """Draws each order, as steps over time if refitted, on Matplotlib axes; returns them."""
        from hurstle._features import result_plot

        draw = result_plot.orders if self.refit_every is None else result_plot.walk_forward
        return draw(ax, self._labels(), self)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the JSON that `hurstle diff --fit` and `fit=` read."""
        from hurstle._features.fit import order_contents

        _core.fit_save(_core.fit_create(order_contents(self)), os.fsencode(file))
