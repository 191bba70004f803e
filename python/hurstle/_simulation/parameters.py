"""A model's parameters, from Python's spellings to the library's."""

from __future__ import annotations

import functools
import keyword
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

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


@dataclass(frozen=True)
class LogUniform(Pickled):
    """As `Uniform`, but uniform in its logarithm: the command's `log:low..high`."""

    low: float
    high: float


@dataclass(frozen=True, init=False)
class Choice(Pickled):
    """A parameter that each path draws from some numbers: the command's `choice:a,b,c`.

    They are equally likely. Give one twice to make it twice as likely.
    """

    values: tuple[float, ...]

    def __init__(self, values: Iterable[float]) -> None:
        if isinstance(values, str | set | Mapping) or not isinstance(values, Iterable):
            raise TypeError(f"values must be a list of numbers, not {values!r}")
        object.__setattr__(self, "values", tuple(real("a choice", each) for each in values))
        if not self.values:
            raise ValueError("a Choice needs at least one number")


class FrozenArray(NamedTuple):
    """An array of f64 that is hashable, so that it can be part of a plan's key."""

    data: bytes
    shape: tuple[int, ...]

    def thaw(self) -> NDArray[np.float64]:
        return np.frombuffer(self.data).reshape(self.shape)


Parameters: TypeAlias = tuple[tuple[str, float | str | FrozenArray], ...]


def freeze(name: str, values: Any) -> FrozenArray:
    array = np.asarray(borrow(name, values), F64)
    return FrozenArray(array.tobytes(), array.shape)


@functools.cache
def _kinds(model: str) -> dict[str, str]:
    return {each.name: each.kind for each in models(model).parameters}


def _text(name: str, value: Any) -> str:
    """Of a number, or of a range."""
    if not isinstance(value, Uniform | LogUniform):
        return repr(real(name, value))
    law = "log:" if isinstance(value, LogUniform) else ""
    return f"{law}{real(name, value.low)!r}..{real(name, value.high)!r}"


def is_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__dlpack__")


def parameter_value(model: str | OwnModel, name: str, value: Any) -> float | str | FrozenArray:
    """A number, an array, or the command's text for a range, a list, a curve or a choice."""
    if isinstance(value, str):
        return value
    if isinstance(value, Uniform | LogUniform):
        return _text(name, value)
    if isinstance(value, Choice):
        return f"choice:{','.join(map(repr, value.values))}"
    if type(value) is int or isinstance(value, numbers.Real):
        return float(value)
    if type(value) is np.ndarray and value.ndim:
        return freeze(name, value)
    if isinstance(value, Mapping):
        pairs = sorted((real(name, time), _text(name, level)) for time, level in value.items())
        return ",".join(f"{time!r}:{level}" for time, level in pairs)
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
        return ",".join(_text(name, number) for number in value)
    if not is_array(value):
        raise TypeError(f"{name} must be a number, Uniform, list, dict or array, not {value!r}")
    array = freeze(name, value)
    return array if array.shape else float(np.frombuffer(array.data)[0])


def named_parameters(model: str | OwnModel, parameters: Mapping[str, Any]) -> Parameters:
    """A name that is one of Python's keywords may end in an underscore."""
    named = []
    for name, value in parameters.items():
        if name[-1:] == "_" and keyword.iskeyword(name[:-1]):
            name = name[:-1]
        named.append((name, value if type(value) is float else parameter_value(model, name, value)))
    return tuple(named)


def joined_components(component: str | Sequence[str] | None) -> str | None:
    if component is None or isinstance(component, str):
        return component
    if not isinstance(component, Sequence) or not component:
        raise TypeError(f"component must be a name or a list of names, not {component!r}")
    return ",".join(component)
