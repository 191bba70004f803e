"""A model's parameters and grid, from Python's spellings to the library's."""

from __future__ import annotations

import functools
import keyword
import numbers
import os
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hurstle._interop.exchange import borrow
from hurstle._runtime.keywords import CODES, F64, flag, integer, positive, real
from hurstle._runtime.pickles import Pickled
from hurstle._simulation.models import models
from hurstle._stages.source import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from hurstle import _core


@dataclass(frozen=True)
class Uniform(Pickled):
    """A parameter that each path draws from `low` to `high`: the command's `low..high`."""

    low: float
    high: float


class _Numbers(NamedTuple):
    """An array's contents, which can be part of a plan's key."""

    data: bytes
    shape: tuple[int, ...]


class _Own(NamedTuple):
    """A model in Stage C. Its text is part of a plan's key, so an edited file is planned again."""

    name: str
    text: str
    fresh: object  # never equal to another's if it includes files, which may have changed too


def _model(model: Path) -> str | _Own:
    """A string with a line break is source, and one with a dot or a slash names a file."""
    if isinstance(model, str) and "\n" in model:
        name, text = "source", model
    elif isinstance(model, str) and "." not in model and "/" not in model:
        return model
    elif isinstance(model, str | os.PathLike):
        name = os.path.abspath(model)
        with open(name, encoding="utf-8", errors="replace") as file:
            text = file.read()
    else:
        raise TypeError(f"the model must be a name such as 'fbm', or a file, not {model!r}")
    return _Own(name, text, object() if re.search(r"#\s*include\s*[^<\s]", text) else None)


def _numbers(name: str, values: Any) -> _Numbers:
    array = np.asarray(borrow(name, values), F64)
    return _Numbers(array.tobytes(), array.shape)


@functools.cache
def _kinds(model: str) -> dict[str, str]:
    return {each.name: each.kind for each in models(model).parameters}


def _spelled(model: str | _Own, name: str, value: Any) -> float | str | _Numbers:
    if isinstance(value, str):
        return value
    if isinstance(value, Uniform):
        return f"{real(name, value.low)!r}..{real(name, value.high)!r}"
    if type(value) is int or isinstance(value, numbers.Real):
        return float(value)
    if type(value) is np.ndarray and value.ndim:
        return _numbers(name, value)
    if isinstance(value, Mapping):
        pairs = sorted((real(name, time), real(name, level)) for time, level in value.items())
        return ",".join(f"{time!r}:{level!r}" for time, level in pairs)
    if isinstance(value, list | tuple):
        if isinstance(model, _Own):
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
    array = _numbers(name, value)
    return array if array.shape else float(np.frombuffer(array.data)[0])


def request(
    given: Path,
    parameters: Mapping[str, Any],
    steps: int,
    horizon: float,
    dtype: np.dtype[Any],
    paths_per_draw: int | None,
    antithetic: bool,
    every: int | None,
    at: ArrayLike | None,
    events: int | None,
    component: str | Sequence[str] | None,
    noise: bool,
) -> tuple[Hashable, ...]:
    """The members of hst_simulation_options, checked and hashable."""
    model = _model(given)
    named = []
    for name, value in parameters.items():
        if name[-1:] == "_" and keyword.iskeyword(name[:-1]):
            name = name[:-1]
        named.append((name, value if type(value) is float else _spelled(model, name, value)))
    times = None if at is None else _numbers("at", at)
    if times and (len(times.shape) > 1 or not times.data):
        raise ValueError(f"at has the shape {times.shape}; it must be one time or a list of them")
    if component is not None and not isinstance(component, str):
        if not isinstance(component, Sequence) or not component:
            raise TypeError(f"component must be a name or a list of names, not {component!r}")
        component = ",".join(component)
    return (
        model,
        tuple(named),
        steps,
        positive("horizon", horizon),
        CODES[dtype],
        0 if paths_per_draw is None else integer("paths_per_draw", paths_per_draw),
        flag("antithetic", antithetic),
        0 if every is None else integer("every", every),
        times,
        0 if events is None else integer("events", events),
        component,
        flag("noise", noise),
    )


def _thawed(value: Any) -> Any:
    return np.frombuffer(value.data).reshape(value.shape) if isinstance(value, _Numbers) else value


def options_of(asked: tuple[Any, ...]) -> _core._Options:
    """A request as the binding takes it."""
    model, named, *rest = asked
    values = tuple((name, _thawed(value), False) for name, value in named)
    which = (model.name, model.text) if isinstance(model, _Own) else (model, None)
    return (which, values, *map(_thawed, rest))


def least_length(asked: tuple[Any, ...]) -> int:
    """No model gives a path fewer values."""
    _, _, steps, _, _, _, _, every, times, events, *_ = asked
    return int(events or (len(times.data) // F64.itemsize if times else steps // max(1, every)))


def may_vary(asked: tuple[Any, ...]) -> bool:
    """False only if no parameter is a range or an array."""
    return any(isinstance(value, _Numbers) or ".." in str(value) for _, value in asked[1])


def values_in(asked: tuple[Any, ...]) -> int:
    """How many numbers the request's arrays hold."""
    arrays = (value for _, value in asked[1] if isinstance(value, _Numbers))
    return sum(len(array.data) for array in arrays) // F64.itemsize
