"""The estimators. Each takes the series, and gives a row of reals for each."""

from __future__ import annotations

from typing import Any, NamedTuple

from hurstle._features.fit import CRITERIA
from hurstle._features.measure import adf_options, estimate_options, kpss_options
from hurstle._operators.operation import Arrays, Integers, Numbers, Operation, Results, Settings
from hurstle._runtime.keywords import choice, flag, integer

# Those that a GPU runs without the host.
METHODS = ("auto", "whittle", "lw")


class Estimate(NamedTuple):
    """Members of `hurstle.Estimate`, as arrays of reals with a number for each series."""

    status: Any
    d: Any
    hurst: Any
    se: Any
    n: Any
    method_used: Any
    increments: Any
    bandwidth: Any
    period: Any
    path_warning: Any
    poor_fit: Any


class UnitRoot(NamedTuple):
    """Members of `hurstle.UnitRoot`, as arrays of reals with a number for each series."""

    status: Any
    statistic: Any
    p_value: Any
    lags: Any
    nobs: Any


class Order(NamedTuple):
    """Members of `hurstle.Order`, as arrays of reals. `adf` and `kpss` are of the differences."""

    status: Any
    d: Any
    window: Any
    rows: Any
    correlation: Any
    memory: Any
    memory_se: Any
    memory_warning: Any
    adf: UnitRoot
    kpss: UnitRoot


TEST_FIELDS = len(UnitRoot._fields)
ORDER_OWN_FIELDS = Order._fields.index("adf")
FIELDS = {
    "estimate": len(Estimate._fields),
    "adf": TEST_FIELDS,
    "kpss": TEST_FIELDS,
    "min_d": ORDER_OWN_FIELDS + 2 * TEST_FIELDS,
}


def _estimate_options(method: str, increments: bool | None, bandwidth: int | None) -> Settings:
    choice("method", method, METHODS)
    return estimate_options(method, increments, bandwidth)


def _order_options(criterion: str, window: int | None) -> Settings:
    return {
        "criterion": choice("criterion", criterion, CRITERIA),
        "window": 0 if window is None else integer("window", window),
    }


def describe(name: str, dtype: int, log: bool, missing: str, *keywords: Any) -> Settings:
    checks: dict[str, Any] = {
        "estimate": _estimate_options,
        "adf": adf_options,
        "kpss": kpss_options,
        "min_d": _order_options,
    }
    shared = {
        "log": flag("log", log),
        "skip_missing": bool(choice("missing", missing, ("propagate", "skip"))),
    }
    return {"options": checks[name](*keywords) | shared, "dtype": dtype}


class Measure(Operation):
    names = tuple(FIELDS)
    is_rowwise = True

    @property
    def kind(self) -> str:
        return {"estimate": "estimate", "min_d": "order"}.get(self.name, "unitroot")

    def for_binding(self) -> Settings:
        options: Settings = self.settings["options"]
        return options

    def forward_results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        return [((*inputs[0].shape[:-1], FIELDS[self.name]), self.settings["dtype"])]
