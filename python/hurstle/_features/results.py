"""What the functions that measure series give."""

import os
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from hurstle._runtime.pickles import Pickled


@dataclass(frozen=True, eq=False)
class Estimate(Pickled):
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
    path_warning: Any  # the series looks like a path, which needs `increments`


@dataclass(frozen=True, eq=False)
class UnitRoot(Pickled):
    """From `status` to `nobs`, each is a scalar for one series, or an array over the series."""

    test: str
    column: tuple[Hashable, ...] | None  # a frame's names
    status: Any  # "ok", or why there is no result
    statistic: Any
    p_value: Any
    lags: Any
    nobs: Any


@dataclass(frozen=True, eq=False)
class Order(Pickled):
    """What `min_d` found, which `diff` and `undiff` take as `fit`.

    From `status` on, each is a scalar for one series, or an array over the series. Those after
    `rows` describe the differenced series, on the rows that were tested.
    """

    criterion: str
    log: bool
    missing: str
    column: tuple[Hashable, ...] | None  # a frame's names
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
    memory_warning: Any  # ADF passes, yet the memory is 1/2 or more: usual for prices

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the JSON that `hurstle diff --fit` and `fit=` read."""
        from hurstle._features.order import save

        save(self, file)
