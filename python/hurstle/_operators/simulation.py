"""A simulation. binding/operation_simulate.c has the order of its operands."""

from __future__ import annotations

import dataclasses
import numbers
import os
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from hurstle import _core
from hurstle._operators.operation import Arrays, Integers, Numbers, Operation, Results, Settings
from hurstle._runtime.keywords import CODES, DTYPES, flag, integer, working_type
from hurstle._simulation.mix import Mix, read_mix
from hurstle._simulation.models import models
from hurstle._simulation.options import checked_options
from hurstle._simulation.own_model import OwnModel, read_model, state_count
from hurstle._simulation.parameters import Choice, LogUniform, Uniform, is_array
from hurstle._simulation.simulate import NO_LABELS

NUMBER, ARRAY, FIXED = "na-"
# A step of one's own that has no limit under rough noise is refused as it is planned.
ROUGH = 0.1
_LAWS = {each.__name__: each for each in (Uniform, LogUniform, Choice)}


def frozen(value: Any) -> Any:
    """A keyword's value as tuples of plain values, which torch.compile can hold constant."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Uniform | LogUniform | Choice):
        members = [getattr(value, each.name) for each in dataclasses.fields(value)]
        return (type(value).__name__, *[frozen(each) for each in members])
    if isinstance(value, list | tuple):
        return ("list", *[frozen(each) for each in value])
    if isinstance(value, Mapping):
        return ("dict", *[frozen(each) for each in value.items()])
    if isinstance(value, Mix):
        return ("Mix", frozen(value._models), frozen(value._weights))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.ndarray | np.generic):
        return ("array", frozen(value.tolist()))
    if isinstance(value, numbers.Real):
        return float(value)
    if is_array(value):
        raise TypeError(
            "simulate takes the framework's array only as a whole parameter: not inside a list, a "
            "dict, a range or a Mix, nor for a setting. Give numbers there. A list of several lags "
            "has no gradient here, since an array of one axis is one value for each path"
        )
    raise TypeError(f"simulate takes no {type(value).__name__} there")


def thawed(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    kind, members = value[0], [thawed(each) for each in value[1:]]
    if kind == "array":
        return np.array(members[0])[()]
    if kind in ("list", "dict"):
        return members if kind == "list" else dict(members)
    return (Mix if kind == "Mix" else _LAWS[kind])(*members)


def contents(model: Any, dtype: int) -> Hashable:
    """What a model's files hold now, so that an edit makes another operation."""
    if type(model) is str and model.isidentifier():
        return None
    if not isinstance(model := thawed(model), Mix):
        return read_model(model, working_type(DTYPES[dtype]))
    members = read_mix(model, working_type(DTYPES[dtype]))
    # A mix keeps its members if none is a file.
    return None if members is model._read else members


def start_count(model: Any, dtype: int) -> int:
    """How many parameters `x0` stands for: one for each state of a model of one's own."""
    working = working_type(DTYPES[dtype])
    read = read_model(model, working)
    count = state_count(read, 8 * working.itemsize) if isinstance(read, OwnModel) else None
    return count or 1


def _literal(value: Any) -> Any:
    """The binding's options, with each array as a list."""
    if isinstance(value, dict):
        return {name: _literal(each) for name, each in value.items()}
    if isinstance(value, tuple | list):
        return tuple(map(_literal, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


def _bound(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _bound(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_bound, value))
    return np.array(value, float, ndmin=1) if isinstance(value, list) else value


def describe(
    model: Any,
    dtype: int,
    roles: str,
    parameters: tuple[tuple[str, Any], ...],
    has_seed_offset: bool,
    has_path_offset: bool,
    labels: bool,
    steps: int,
    *keywords: Any,
) -> Settings:
    """A parameter that comes with the call has the value 0 here."""
    names = ("horizon", "every", "at", "events", "component", "noise", "antithetic")
    names += ("paths_per_draw", "standardize")  # type: ignore[assignment]
    others = dict(zip(names, map(thawed, keywords), strict=True))
    options = checked_options(
        thawed(model),
        {name: thawed(value) for name, value in parameters},
        steps=integer("steps", steps),
        dtype=DTYPES[dtype],
        **others,
    )
    return {
        "options": _literal(options.for_binding()),
        "dtype": CODES[working_type(DTYPES[dtype])],  # of labels and gradients
        "roles": roles,
        "has_seed_offset": has_seed_offset,
        "has_path_offset": has_path_offset,
        "has_labels": flag("labels", labels),
    }


class Simulation(Operation):
    names = ("simulate", "simulate_backward")

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        self._options: Settings = _bound(settings["options"])
        model = self._options["model"]
        self._known = {each.name: each for each in models(model).parameters} if model else {}
        self._roles = list(zip(settings["roles"], self._options["parameters"], strict=True))
        self._arrays = [name for role, (name, _, _) in self._roles if role == ARRAY]
        self._info: dict[str, Any] = {}

    def _stand_in(self, name: str) -> float | None:
        """What a value that is not known yet is planned as; None is its default."""
        if self._options["model"] is None:
            return ROUGH if name == "hurst" else 0.5
        known = self._known.get(name)
        # A coefficient of 0 suits any other.
        return 0.0 if known and known.kind == "list" and known.lower <= 0 else None

    def _plan_with(self, numbers: Numbers) -> None:
        left, parameters = list(numbers), []
        for role, (name, value, _) in self._roles:
            if role != FIXED:
                value = float(left.pop(0)) if role == NUMBER and left else self._stand_in(name)
            if value is not None:
                parameters.append((name, value, False))
        self._planned = self._options | {"parameters": tuple(parameters)}
        self._info = _core.simulation_describe(_core.simulation_create("cpu", self._planned))

    def _plan(self, numbers: Numbers) -> None:
        """Finds the shape of a path, and values to plan with. Each run brings its own."""
        try:
            self._plan_with(numbers)
        except ValueError as refusal:
            if self._options["model"] is None and "hurst" in self._arrays:
                raise ValueError(f"{refusal} (an array of hurst is taken to be rough)") from None
            if not (self._arrays and numbers):
                raise
            # The numbers may be at odds only with what stands in for the arrays.
            self._plan_with(())

    def _has_draws(self, name: str) -> bool:
        """Whether an array of one axis has a number for each draw, and is not a list."""
        return self._known[name].per_path if name in self._known else True

    def for_binding(self) -> Settings:
        members = super().for_binding() | {
            "planned": self._planned,
            "given": tuple(name.encode() for role, (name, _, _) in self._roles if role != FIXED),
            "roles": self.settings["roles"].replace(FIXED, ""),
        }
        return {name: value for name, value in members.items() if name not in ("options", "dtype")}

    def results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        if not self._info:
            self._plan(numbers)
        return super().results(inputs, integers, numbers)

    def forward_results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        info = self._info
        paths, _, first = integers
        length, components = info["length"], info["component_count"]
        shape = (paths, length) if components == 1 else (paths, components, length)
        results: Results = [(shape, self._options["dtype"])]
        if not (self._arrays or self.settings["has_labels"]):
            return results
        sharing, labels = info["paths_per_draw"], len(info["labels"])
        draws = paths
        if sharing > 1 and paths:
            draws = (int(first) % 2**64 % sharing + paths - 1) // sharing + 1
        for name, array in zip(self._arrays, inputs, strict=False):
            if len(array.shape) == 1 and self._has_draws(name):
                labels += 1
                if array.shape[0] != draws:
                    raise ValueError(
                        f"{name} has {array.shape[0]} values, but {paths} paths take {draws}"
                    )
        if self.settings["has_labels"]:
            if not labels:
                raise ValueError(NO_LABELS)
            results.append(((draws, labels), self.settings["dtype"]))
        return results
