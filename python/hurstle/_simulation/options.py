"""The options of a simulation: checked, hashable, and named as in hst_simulation_options."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hurstle._runtime.keywords import F64, OUTPUT_CODES, flag, integer, positive, working_type
from hurstle._simulation.mix import Member, Members, Mix, read_mix
from hurstle._simulation.own_model import OwnModel, read_model
from hurstle._simulation.parameters import (
    FrozenArray,
    Parameters,
    freeze,
    joined_components,
    named_parameters,
)
from hurstle._stages.source import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Options(NamedTuple):
    """All that a plan depends on but its device. A count that was not given is 0."""

    model: str | OwnModel | Members
    parameters: Parameters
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
    standardize: bool = False

    def for_binding(self) -> dict[str, Any]:
        return self._asdict() | _for_binding(self) | {"times": _thawed(self.times)}

    def for_pickle(self) -> dict[str, Any]:
        """Only Python's types and NumPy's, so that a pickle names none of our private classes."""
        return self._asdict() | _for_pickle(self) | {"times": _thawed(self.times)}

    @classmethod
    def from_pickle(cls, members: dict[str, Any]) -> Options:
        return cls(**_from_pickle(members) | {"times": _frozen(members["times"])})

    def with_parameters(self, parameters: Mapping[str, Any]) -> Options:
        if isinstance(self.model, Members):
            raise TypeError(f"with a Mix, give {next(iter(parameters))} to one of its models")
        return self._replace(parameters=named_parameters(self.model, parameters))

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
        """False only if there are no labels."""
        return isinstance(self.model, Members) or any(
            isinstance(x, FrozenArray) or ".." in str(x) or "choice:" in str(x)
            for _, x in self.parameters
        )

    def array_bytes(self) -> int:
        values = (self.times, *(value for _, value in self.parameters))
        return sum(len(value.data) for value in values if isinstance(value, FrozenArray))


def _thawed(value: Any) -> Any:
    return value.thaw() if isinstance(value, FrozenArray) else value


def _frozen(value: Any) -> Any:
    return freeze("an array", value) if isinstance(value, np.ndarray) else value


def _for_binding(options: Options | Member) -> dict[str, Any]:
    """The model and its parameters."""
    model = options.model
    members: dict[str, Any] = {
        "model": model if isinstance(model, str) else None,
        "parameters": tuple((name, _thawed(value), False) for name, value in options.parameters),
    }
    if isinstance(model, Members):
        members["mix"] = tuple(each._asdict() | _for_binding(each) for each in model.members)
        members["mix_weights"] = np.array(model.weights, F64)
    elif isinstance(model, OwnModel):
        members["model_name"] = os.fsencode(model.name)
        members["model_source"] = model.text
        members["model_includes"] = model.includes
    return members


def _for_pickle(options: Options | Member) -> dict[str, Any]:
    model: Any = options.model
    if isinstance(model, Members):
        members = [each._asdict() | _for_pickle(each) for each in model.members]
        model = {"members": members, "weights": model.weights}
    elif isinstance(model, OwnModel):
        model = model._asdict()
    return {"model": model, "parameters": {name: _thawed(x) for name, x in options.parameters}}


def _from_pickle(members: dict[str, Any]) -> dict[str, Any]:
    model = members["model"]
    if isinstance(model, dict) and "members" in model:
        model = Members(
            tuple(Member(**_from_pickle(x)) for x in model["members"]), model["weights"]
        )
    elif isinstance(model, dict):
        model = OwnModel(**model)
    parameters = tuple((name, _frozen(x)) for name, x in members["parameters"].items())
    return members | {"model": model, "parameters": parameters}


def checked_options(
    model: Path | Mix,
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
    standardize: bool = False,
) -> Options:
    """Takes the keywords of `simulate`, of which `steps` and `dtype` are already checked."""
    read: str | OwnModel | Members
    if not isinstance(model, Mix):
        read = own = read_model(model, working_type(dtype))
        named = named_parameters(own, parameters)
    elif parameters:
        raise TypeError(f"with a Mix, give {next(iter(parameters))} to one of its models")
    else:
        read, named = read_mix(model, working_type(dtype)), ()
    times = None if at is None else freeze("at", at)
    if times and (len(times.shape) > 1 or not times.data):
        raise ValueError(f"at has the shape {times.shape}; it must be one time or a list of them")
    # Calling the class would first gather the keywords in a dict, which is slower.
    return Options.__new__(
        Options,
        model=read,
        parameters=named,
        steps=steps,
        horizon=positive("horizon", horizon),
        dtype=OUTPUT_CODES[dtype],
        paths_per_draw=0 if paths_per_draw is None else integer("paths_per_draw", paths_per_draw),
        antithetic=flag("antithetic", antithetic),
        every=0 if every is None else integer("every", every),
        times=times,
        events=0 if events is None else integer("events", events),
        components=joined_components(component),
        noise=flag("noise", noise),
        standardize=flag("standardize", standardize),
    )
