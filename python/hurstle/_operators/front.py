"""The functions of hurstle.torch and hurstle.jax, which sort their arguments into an operation's
settings and its operands. torch.compile traces all of this file but `text_for` and
`start_count`, so it stays plain.
"""

from __future__ import annotations

import functools
import math
import numbers
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from hurstle._operators import differencing, measures, simulation, stages
from hurstle._operators.measures import ORDER_OWN_FIELDS, TEST_FIELDS, Estimate, Order, UnitRoot
from hurstle._operators.operation import Settings, signed, text_of
from hurstle._operators.simulation import ARRAY, FIXED, NUMBER, frozen
from hurstle._runtime.keywords import MAX_INTEGER, MAX_UNSIGNED, integer
from hurstle._simulation.mix import Mix
from hurstle._stages.stage import Stage

A = TypeVar("A")

F64, F32 = 0, 1
_DESCRIBERS: dict[str, Callable[..., Settings]] = {
    "diff": differencing.describe,
    "undiff": differencing.describe,
    "simulate": simulation.describe,
    "stage": stages.describe,
    **{name: functools.partial(measures.describe, name) for name in measures.FIELDS},
}


@functools.lru_cache(maxsize=1024, typed=True)
def _cached_text(name: str, _contents: Hashable, *key: Any) -> str:
    return text_of(name, _DESCRIBERS[name](*key))


def text_for(name: str, *key: Any) -> str:
    """The text of an operation, from the constants that its `describe` takes and checks."""
    return _cached_text(name, simulation.contents(*key[:2]) if name == "simulate" else None, *key)


class Operators(ABC, Generic[A]):
    """A framework gives the few abstract methods, on its arrays `A`."""

    @abstractmethod
    def is_array(self, value: object) -> bool: ...

    @abstractmethod
    def reals(self, name: str, value: Any) -> tuple[A, int]:
        """An array of f32 or f64, and its hst_dtype. One of 16 bits is widened to f32."""

    @abstractmethod
    def columns(self, array: A) -> tuple[A, ...]:
        """Its slices along the last axis."""

    @abstractmethod
    def broadcast(self, array: A, shape: tuple[int, ...]) -> A: ...

    @abstractmethod
    def detached(self, array: A) -> A: ...

    @abstractmethod
    def path_type(self, dtype: Any) -> int:
        """The hst_dtype of the keyword `dtype`, or for None of the framework's default."""

    @abstractmethod
    def call(
        self,
        key: tuple[Any, ...],
        inputs: list[A],
        integers: list[int],
        numbers: list[float],
        device: Any = None,
    ) -> list[A]:
        """Runs the operation `text_for(*key)` on `device`, or else where the inputs are."""

    def merged(self, array: Any, shape: tuple[int, ...]) -> Any:
        """With its first axes made one."""
        return array.reshape(shape)

    def paths(
        self,
        model: Any,
        parameters: dict[str, Any],
        position: tuple[int, int, int, A | None, A | None],
        dtype: Any,
        labels: bool,
        keywords: tuple[Any, ...],
        device: Any = None,
    ) -> Any:
        """What both frameworks' `simulate` do.

        Args:
            position: The count of paths, the seed, the first path, and the offsets of those two.
            keywords: Those of simulation.describe from `steps`.
        """
        if "shard" in parameters:
            raise TypeError("the operator takes no shard; give each its own first_path and paths")
        if "out" in parameters:
            raise TypeError("the operator takes no out; its results are always new")
        if isinstance(labels, str) and labels == "named":
            raise TypeError('the operator takes no labels="named"; give True, for one array')
        paths, seed, first, seed_offset, path_offset = position
        paths = integer("paths", paths, 0)
        seed = integer("seed", seed, 0, MAX_UNSIGNED)
        first = integer("first_path", first, 0, MAX_UNSIGNED)
        code = self.path_type(dtype)
        if self.is_array(parameters.get("x0")) and not isinstance(model, Mix):
            parameters = self._each_start(parameters, simulation.start_count(frozen(model), code))
        roles, named, inputs, reals = "", [], [], []
        for name, value in parameters.items():
            if isinstance(value, float):
                roles += NUMBER
                reals.append(value)
                value = 0.0
            elif self.is_array(value) or isinstance(value, np.ndarray):
                array: Any
                array, own = self.reals(name, value)
                code = F64 if dtype is None and own == F64 else code
                if array.ndim == 2 and array.shape[1] == 1:
                    array = array.reshape(array.shape[0])
                roles += ARRAY
                is_one = array.ndim == 1 and paths != 1 and array.shape[0] == 1
                inputs.append(array.reshape(()) if is_one else array)
                value = 0.0
            else:
                roles += FIXED
                value = frozen(value)
            named.append((name, value))
        has_arrays = len(inputs) > 0
        if seed_offset is not None:
            inputs.append(seed_offset)
        if path_offset is not None:
            inputs.append(path_offset)
        offsets = (seed_offset is not None, path_offset is not None)
        key = ("simulate", model, code, roles, tuple(named), *offsets, labels, *keywords)
        results = self.call(key, inputs, [paths, signed(seed), signed(first)], reals, device)
        if not labels:
            return results[0]
        return results[0], self.detached(results[1]) if has_arrays else results[1]

    def _each_start(self, parameters: dict[str, Any], count: int) -> dict[str, Any]:
        """Shares `x0` out as the library would, but where the framework sees it, for a gradient."""
        if count == 1:
            return parameters
        x0: Any = self.reals("x0", parameters["x0"])[0]
        if x0.ndim > 2 or (x0.ndim == 2 and x0.shape[1] not in (1, count)):
            raise ValueError(f"the array for x0 must have the shape (draws) or (draws, {count})")
        starts = self.columns(x0) if x0.ndim == 2 and x0.shape[1] == count else (x0,) * count
        shared = {}
        for name, value in parameters.items():
            if name != "x0":
                shared[name] = value
                continue
            for state, start in enumerate(starts):
                if f"x0_{state}" not in parameters:
                    shared[f"x0_{state}"] = start
        return shared

    def _on_series(
        self, key: tuple[Any, ...], inputs: list[Any], integers: list[int], numbers: list[float]
    ) -> A:
        """The library takes at most one axis of series."""
        if inputs[0].ndim <= 2:
            return self.call(key, inputs, integers, numbers)[0]
        outer = inputs[0].shape[:-1]
        rows = math.prod(outer)
        flat = [self.merged(x, (rows, *x.shape[len(outer) :])) if x.ndim else x for x in inputs]
        result: Any = self.call(key, flat, integers, numbers)[0]
        shaped: A = result.reshape(*outer, result.shape[-1])
        return shaped

    def _series(self, name: str, value: Any) -> tuple[Any, int]:
        values: Any
        values, dtype = self.reals(name, value)
        if not values.ndim or not values.shape[-1]:
            raise ValueError(f"{name} has no values along its last axis, which is time")
        return values, dtype

    def _difference(
        self,
        name: str,
        inputs: list[Any],
        dtype: int,
        integers: list[int],
        d: Any,
        keywords: tuple[Any, ...],
    ) -> A:
        """`keywords` are those of differencing.describe from `threshold`."""
        _, window, expanding, whole_first = keywords[:4]
        decides_window = whole_first or (window is None and not expanding)
        has_history = len(inputs) > 1
        if type(d) is float or not self.is_array(d):
            if type(d) is not float and not isinstance(d, numbers.Real):
                raise TypeError(f"d must be a number or an array of the framework's, not {d!r}")
            planned = float(d) if decides_window else None
            key = (name, dtype, planned, False, has_history, *keywords)
            return self._on_series(key, inputs, integers, [] if decides_window else [float(d)])
        if decides_window:
            raise ValueError(
                "with an array for d, give window or expanding=True, and neither threshold nor "
                "whole_first: those would make the window depend on its values"
            )
        orders: Any = self.reals("d", d)[0]
        series = tuple(inputs[0].shape[:-1])
        # Tuples of unlike lengths still compare their sizes, which would constrain a dynamic one.
        if orders.ndim and (orders.ndim != len(series) or tuple(orders.shape) != series):
            orders = self._spread(orders, series)
        key = (name, dtype, None, True, has_history, *keywords)
        return self._on_series(key, [*inputs, orders], integers, [])

    def _spread(self, orders: Any, series: tuple[int, ...]) -> A:
        shape = tuple(orders.shape)
        if math.prod(shape) == 1:
            one: A = orders.reshape(())
            return one
        fits = [
            size in (1, wanted) for size, wanted in zip(shape[::-1], series[::-1], strict=False)
        ]
        if len(shape) > len(series) or not all(fits):
            raise ValueError(f"d has the shape {shape}, which does not broadcast to {series}")
        return self.broadcast(orders, series)

    def diff(
        self,
        x: A,
        d: float | A,
        *,
        threshold: float | None = None,
        window: int | None = None,
        expanding: bool = False,
        whole_first: bool = False,
        log: bool = False,
        warmup: Literal["nan", "partial", "drop"] | None = None,
        missing: Literal["propagate", "skip", "ffill"] = "propagate",
        method: Literal["auto", "direct", "fft"] = "auto",
    ) -> A:
        """`hurstle.diff` along the last axis, with gradients in `x` and `d`.

        Args:
            d: A number; or an array that broadcasts to `x.shape[:-1]`, which needs `window` or
                `expanding`.
        """
        values, dtype = self._series("x", x)
        keywords = (threshold, window, expanding, whole_first, log, warmup, missing, method)
        return self._difference("diff", [values], dtype, [], d, keywords)

    def undiff(
        self,
        y: A,
        d: float | A,
        *,
        history: A | None = None,
        start: int | None = None,
        threshold: float | None = None,
        window: int | None = None,
        expanding: bool = False,
        whole_first: bool = False,
        log: bool = False,
        warmup: Literal["nan", "partial"] | None = None,
        missing: Literal["propagate", "skip", "ffill"] = "propagate",
    ) -> A:
        """`hurstle.undiff` along the last axis, with gradients in `y`, `d` and `history`.

        Args:
            history: Original levels, at least the `window - 1` before the first difference. Partial
                sums need none.
            start: Where `y[..., 0]` lies in the history: its length for forecasts that follow it,
                and 0 for the whole of its own differences.
        """
        values, dtype = self._series("y", y)
        inputs = [values]
        if (history is None) != (start is None):
            raise ValueError(
                "give history and start together: start is history.shape[-1] for forecasts that "
                "follow it, and 0 for the whole of its own differences"
            )
        if history is None and not expanding and warmup != "partial":
            raise ValueError('give the history of levels, unless y holds warmup="partial" sums')
        if history is not None:
            past, past_dtype = self._series("history", history)
            if past_dtype != dtype or past.shape[:-1] != values.shape[:-1]:
                raise ValueError("history must have the type and the series of y")
            inputs.append(past)
        place = 0 if start is None else integer("start", start, 0)
        keywords = (threshold, window, expanding, whole_first, log, warmup, missing, "auto")
        return self._difference("undiff", inputs, dtype, [place], d, keywords)

    def _measure(self, name: str, x: A, *keywords: Any) -> tuple[A, ...]:
        values, dtype = self._series("x", x)
        return self.columns(self._on_series((name, dtype, *keywords), [values], [], []))

    def estimate(
        self,
        x: A,
        *,
        method: Literal["auto", "whittle", "lw"] = "auto",
        increments: bool | None = None,
        log: bool = False,
        bandwidth: int | None = None,
        missing: Literal["propagate", "skip"] = "propagate",
    ) -> Estimate:
        """`hurstle.estimate` along the last axis. A series has no result unless its status is 0."""
        return Estimate(*self._measure("estimate", x, log, missing, method, increments, bandwidth))

    def adf(
        self,
        x: A,
        *,
        regression: Literal["n", "c", "ct"] = "c",
        lags: int | Literal["aic", "bic", "tstat"] = "aic",
        log: bool = False,
        missing: Literal["propagate", "skip"] = "propagate",
    ) -> UnitRoot:
        """`hurstle.adf` along the last axis. A series has no result unless its status is 0."""
        return UnitRoot(*self._measure("adf", x, log, missing, regression, lags))

    def kpss(
        self,
        x: A,
        *,
        regression: Literal["c", "ct"] = "c",
        lags: int | None = None,
        log: bool = False,
        missing: Literal["propagate", "skip"] = "propagate",
    ) -> UnitRoot:
        """`hurstle.kpss` along the last axis. A series has no result unless its status is 0."""
        return UnitRoot(*self._measure("kpss", x, log, missing, regression, lags))

    def min_d(
        self,
        x: A,
        *,
        criterion: Literal["adf-memory", "adf", "kpss", "memory"] = "adf-memory",
        window: int | None = None,
        log: bool = False,
        missing: Literal["propagate", "skip"] = "propagate",
    ) -> Order:
        """`hurstle.min_d` along the last axis. A series has no result unless its status is 0."""
        fields: tuple[Any, ...] = self._measure("min_d", x, log, missing, criterion, window)
        tests = fields[ORDER_OWN_FIELDS:]
        own = (*fields[:ORDER_OWN_FIELDS], UnitRoot(*tests[:TEST_FIELDS]))
        return Order(*own, UnitRoot(*tests[TEST_FIELDS:]))  # type: ignore[call-arg]

    def run_stage(self, stage: Stage, /, *inputs: A, **arguments: Any) -> Any:
        """Calls a `hurstle.Stage`, and gives its new output or a tuple of them, with no gradient.

        Positional arguments are its input arrays, in order. Inputs and scalars can be given by
        name. With no input it runs on the device that the stage names.
        """
        if not isinstance(stage, Stage):
            raise TypeError(f"the stage must be a hurstle.Stage, not {stage!r}")
        arrays: dict[str, A] = {}
        negatives: dict[str, int] = {}
        naturals: dict[str, int] = {}
        reals: dict[str, float] = {}
        for name, value in arguments.items():
            if isinstance(value, int | numbers.Integral):
                whole = integer(name, operator.index(value) + 0, -MAX_INTEGER - 1, MAX_UNSIGNED)
                (negatives if whole < 0 else naturals)[name] = signed(whole)
            elif isinstance(value, float | numbers.Real):
                reals[name] = float(value)
            else:
                arrays[name] = value
        given = [*inputs, *arrays.values()]
        for each in given:
            if not self.is_array(each):
                raise TypeError(f"a stage takes numbers and the framework's arrays, not {each!r}")
        source = (tuple(stage._source), stage._files, stage._checks, stage._index)
        names = (tuple(arrays), tuple(negatives), tuple(naturals), tuple(reals))
        results = self.call(
            ("stage", *source, len(inputs), *names),
            given,
            [*negatives.values(), *naturals.values()],
            [*reals.values()],
            None if given or stage._device == "auto" else stage._device,
        )
        return results[0] if len(results) == 1 else tuple(results)
