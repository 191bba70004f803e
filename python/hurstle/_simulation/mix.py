"""Several models in one data set."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hurstle._runtime.keywords import real
from hurstle._runtime.pickles import opened, versioned
from hurstle._simulation.own_model import OwnModel, is_built_in, read_model
from hurstle._simulation.parameters import Parameters, joined_components, named_parameters
from hurstle._stages.source import Path


class Member(NamedTuple):
    """Named as in hst_simulation_options."""

    model: str | OwnModel
    parameters: Parameters
    components: str | None


class Members(NamedTuple):
    """A mix as a plan's key has it."""

    members: tuple[Member, ...]
    weights: tuple[float, ...]


def _entry(entry: object) -> tuple[Path, dict[str, Any]]:
    if isinstance(entry, str | os.PathLike):
        return entry, {}
    if isinstance(entry, tuple | list) and len(entry) == 2:
        model, parameters = entry
        if isinstance(model, str | os.PathLike) and isinstance(parameters, Mapping):
            return model, dict(parameters)
    raise TypeError(
        f"each of a Mix's models must be a name or a file, with a dict of parameters, not {entry!r}"
    )


def _member(model: Path, keywords: dict[str, Any], dtype: np.dtype[Any]) -> Member:
    parameters = dict(keywords)
    for name, value in parameters.items():
        if getattr(value, "requires_grad", False):
            raise TypeError(f"a Mix has no gradient; give {name}.detach(), or the model by itself")
    components = joined_components(parameters.pop("component", None))
    read = read_model(model, dtype)
    return Member(read, named_parameters(read, parameters), components)


class Mix:
    """Several models, of which each path takes one. It goes in place of a model's name.

        mix = Mix({"fgn": {"hurst": Uniform(0.05, 0.95)}, "garch": {}}, weights=[3, 1])
        paths, labels = simulate(mix, paths=256, seed=1, labels=True)

    Each model has a random stream of its own, and path `i` still depends only on the seed and `i`.
    The first label is the model's index. docs/datasets.md has the manual.

    Args:
        models: A dict from each model to its parameters. To have a model twice, give a list of such
            pairs. `component`, among the parameters, names what to keep in place of the first.
        weights: How often each model is taken, in proportion. By default all are equal.
    """

    __slots__ = ("_models", "_read", "_weights")

    def __init__(
        self,
        models: Mapping[Any, Mapping[str, Any]] | Iterable[Path | tuple[Path, Mapping[str, Any]]],
        weights: Iterable[float] | None = None,
    ) -> None:
        if isinstance(models, str | set | frozenset) or not isinstance(models, Iterable):
            raise TypeError(f"models must be a dict or a list, not {models!r}")
        if isinstance(weights, Mapping | set) or not isinstance(weights, Iterable | None):
            raise TypeError(f"weights must be a list of numbers, not {weights!r}")
        self._models = tuple(map(_entry, models.items() if isinstance(models, Mapping) else models))
        count = len(self._models)
        self._weights = (
            (1.0,) * count if weights is None else tuple(real("a weight", x) for x in weights)
        )
        if not count:
            raise ValueError("a Mix needs at least one model")
        if len(self._weights) != count:
            raise ValueError(f"a Mix of {count} models has {len(self._weights)} weights")
        self._read: Members | None = None

    @property
    def models(self) -> tuple[tuple[Path, dict[str, Any]], ...]:
        """Each model with its parameters, in the order of the label "model"."""
        return tuple((model, dict(parameters)) for model, parameters in self._models)

    @property
    def weights(self) -> tuple[float, ...]:
        return self._weights

    def __repr__(self) -> str:
        return f"Mix({list(self._models)!r}, weights={list(self._weights)!r})"

    def __getstate__(self) -> dict[str, Any]:
        return versioned({"models": self._models, "weights": self._weights})

    def __setstate__(self, state: dict[str, Any]) -> None:
        Mix.__init__(self, **opened(self, state))


def read_mix(mix: Mix, dtype: np.dtype[Any]) -> Members:
    """A model's file is read at every call, as it is outside a mix."""
    read = mix._read or Members(tuple(_member(*each, dtype) for each in mix._models), mix._weights)
    if mix._read is None and all(is_built_in(model) for model, _ in mix._models):
        mix._read = read
    return read
