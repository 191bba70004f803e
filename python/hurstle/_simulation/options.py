"""The options of a simulation: checked, hashable, and named as in hst_simulation_options."""

from __future__ import annotations

import keyword
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hurstle._runtime.keywords import CODES, F64, flag, integer, positive
from hurstle._simulation.own_model import OwnModel, read_model
from hurstle._simulation.parameters import (
    FrozenArray,
    freeze,
    parameter_value,
)
from hurstle._stages.source import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Options(NamedTuple):
    """All that a plan depends on but its device. A count that was not given is 0."""

    model: str | OwnModel
    parameters: tuple[tuple[str, float | str | FrozenArray], ...]
    steps: int
    horizon: float
    dtype: int  # an hst_dtype
    paths_per_draw: int
    antithetic: bool
    every: int
    times: FrozenArray | None
    events: int
    components: str | None
    noise: bool

    def for_binding(self) -> dict[str, Any]:
        members = self._asdict() | {
            "parameters": tuple((name, _thawed(value), False) for name, value in self.parameters),
            "times": _thawed(self.times),
        }
        if isinstance(own := self.model, OwnModel):
            members |= {
                "model": None,
                "model_name": os.fsencode(own.name),
                "model_source": own.text,
                "model_includes": own.includes,
            }
        return members

    def for_pickle(self) -> dict[str, Any]:
        """Only Python's types and NumPy's, so that a pickle names none of our private classes."""
        return self._asdict() | {
            "model": self.model._asdict() if isinstance(self.model, OwnModel) else self.model,
            "parameters": {name: _thawed(value) for name, value in self.parameters},
            "times": _thawed(self.times),
        }

    @classmethod
    def from_pickle(cls, members: dict[str, Any]) -> Options:
        model = members["model"]
        frozen = {
            "model": model if isinstance(model, str) else OwnModel(**model),
            "parameters": tuple((name, _frozen(x)) for name, x in members["parameters"].items()),
            "times": _frozen(members["times"]),
        }
        return cls(**members | frozen)

    def min_length(self) -> int:
        """No model gives a path fewer values."""
        if self.times:
            return len(self.times.data) // F64.itemsize
        return self.events or self.steps // (self.every or 1)

    def outline(self) -> dict[str, Any]:
        """The members of an hst_job that are not its shape."""
        return {
            "method": self.model if isinstance(self.model, str) else None,
            "kept": self.min_length(),
            "components": self.components.count(",") + 1 if self.components else 0,
        }

    def may_vary(self) -> bool:
        """False only if no parameter is a range or an array."""
        return any(isinstance(x, FrozenArray) or ".." in str(x) for _, x in self.parameters)

    def array_bytes(self) -> int:
        values = (self.times, *(value for _, value in self.parameters))
        return sum(len(value.data) for value in values if isinstance(value, FrozenArray))


def _thawed(value: Any) -> Any:
    return value.thaw() if isinstance(value, FrozenArray) else value


def _frozen(value: Any) -> Any:
    return freeze("an array", value) if isinstance(value, np.ndarray) else value


def checked_options(
    model: Path,
    parameters: Mapping[str, Any],
    *,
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
) -> Options:
    """Takes the keywords of `simulate`, of which `steps` and `dtype` are already checked."""
    read = read_model(model, dtype)
    named = []
    for name, value in parameters.items():
        if name[-1:] == "_" and keyword.iskeyword(name[:-1]):
            name = name[:-1]
        named.append((name, value if type(value) is float else parameter_value(read, name, value)))
    times = None if at is None else freeze("at", at)
    if times and (len(times.shape) > 1 or not times.data):
        raise ValueError(f"at has the shape {times.shape}; it must be one time or a list of them")
    if component is not None and not isinstance(component, str):
        if not isinstance(component, Sequence) or not component:
            raise TypeError(f"component must be a name or a list of names, not {component!r}")
        component = ",".join(component)
    # Calling the class would first gather the keywords in a dict, which is slower.
    return Options.__new__(
        Options,
        model=read,
        parameters=tuple(named),
        steps=steps,
        horizon=positive("horizon", horizon),
        dtype=CODES[dtype],
        paths_per_draw=0 if paths_per_draw is None else integer("paths_per_draw", paths_per_draw),
        antithetic=flag("antithetic", antithetic),
        every=0 if every is None else integer("every", every),
        times=times,
        events=0 if events is None else integer("events", events),
        components=component,
        noise=flag("noise", noise),
    )
