"""A model's parameters, from Python's spellings to the library's."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hurstle._interop.exchange import borrow
from hurstle._runtime.keywords import F64, real
from hurstle._runtime.pickles import Pickled
from hurstle._simulation.models import models
from hurstle._simulation.own_model import OwnModel

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Uniform(Pickled):
    """A parameter that each path draws from `low` to `high`: the command's `low..high`."""

    low: float
    high: float


class FrozenArray(NamedTuple):
    """An array of f64 that is hashable, so that it can be part of a plan's key."""

    data: bytes
    shape: tuple[int, ...]

    def thaw(self) -> NDArray[np.float64]:
        return np.frombuffer(self.data).reshape(self.shape)


def freeze(name: str, values: Any) -> FrozenArray:
    array = np.asarray(borrow(name, values), F64)
    return FrozenArray(array.tobytes(), array.shape)


@functools.cache
def _kinds(model: str) -> dict[str, str]:
    return {each.name: each.kind for each in models(model).parameters}


def parameter_value(model: str | OwnModel, name: str, value: Any) -> float | str | FrozenArray:
    """A number, an array, or the command's text for a range, a list, a curve or a choice."""
    if isinstance(value, str):
        return value
    if isinstance(value, Uniform):
        return f"{real(name, value.low)!r}..{real(name, value.high)!r}"
    if type(value) is int or isinstance(value, numbers.Real):
        return float(value)
    if type(value) is np.ndarray and value.ndim:
        return freeze(name, value)
    if isinstance(value, Mapping):
        pairs = sorted((real(name, time), real(name, level)) for time, level in value.items())
        return ",".join(f"{time!r}:{level!r}" for time, level in pairs)
    if isinstance(value, list | tuple):
        if isinstance(model, OwnModel):
            kind = "list" if name == "x0" else "number"
        else:
            kind = _kinds(model).get(name, "list")
        if kind != "list":
            curve = ", {time: value} for a curve" if kind == "curve" else ""
            raise TypeError(
                f"{name} takes no list; give hurstle.Uniform(low, high) for a range{curve}, or a "
                "NumPy array with a number for each path"
            )
        return ",".join(repr(real(name, number)) for number in value)
    if not any(hasattr(value, way) for way in ("__array__", "__dlpack__")):
        raise TypeError(f"{name} must be a number, Uniform, list, dict or array, not {value!r}")
    array = freeze(name, value)
    return array if array.shape else float(np.frombuffer(array.data)[0])
