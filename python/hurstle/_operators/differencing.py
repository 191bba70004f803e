"""Differencing and its inverse. The inputs are the series, any history, and d if it is an array."""

from __future__ import annotations

from hurstle import _core
from hurstle._features.fit import METHODS, options_of, window_of
from hurstle._operators.operation import Arrays, Integers, Numbers, Operation, Results, Settings
from hurstle._runtime.keywords import choice, real

# A refusal would have to wait for the values.
MISSING = ("propagate", "skip", "ffill")


def describe(
    dtype: int,
    planned_d: float | None,
    has_orders: bool,
    has_history: bool,
    threshold: float | None,
    window: int | None,
    expanding: bool,
    whole_first: bool,
    log: bool,
    warmup: str | None,
    missing: str,
    method: str,
) -> Settings:
    """`planned_d` is given where the window depends on it. Otherwise d comes with the call."""
    choice("missing", missing, MISSING)
    options = options_of(log, missing, warmup, expanding)
    drops_warmup = options.pop("drops_warmup")
    options |= window_of(threshold, window, expanding, whole_first) | {
        "d": 0.5 if planned_d is None else real("d", planned_d),
        "method": choice("method", method, METHODS),
    }
    span = 0 if expanding else _core.diff_window(options)
    return {
        "options": options,
        "dtype": dtype,
        "span": span,
        "dropped": span - 1 if drops_warmup else 0,
        "has_orders": has_orders,
        "has_history": has_history,
    }


class Diff(Operation):
    names = ("diff", "diff_backward")
    is_rowwise = True

    def forward_results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        *series, length = inputs[0].shape
        dropped = self.settings["dropped"]
        if dropped and length <= dropped:
            raise ValueError(f"x has {length} values, but the window needs {dropped + 1}")
        return [((*series, length - dropped), self.settings["dtype"])]


class Undiff(Operation):
    names = ("undiff", "undiff_backward")
    is_rowwise = True
    keeps_results = True

    def forward_results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        return [(tuple(inputs[0].shape), self.settings["dtype"])]

    def worked_out(self, wanted: tuple[int, ...]) -> tuple[int, ...]:
        """The others are made from the gradient in the differences."""
        return wanted if 0 in wanted else (0, *wanted)
