"""Parameters as values that come with the run, so that new ones need no new plan."""

from __future__ import annotations

import keyword
import re
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

from hurstle._interop.array import view
from hurstle._interop.exchange import borrow
from hurstle._simulation.own_model import OwnModel
from hurstle._simulation.parameters import FrozenArray, is_array, parameter_value

# Each run checks a whole array, so one that is much longer than the batch stays with its plan.
SHORT_ARRAY = 4096
ELEMENTS_PER_PATH = 4
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
RANGE = re.compile(r"(log:)?#\.\.#")

Given: TypeAlias = tuple[tuple[str, Any, bool], ...]


class RunValues(NamedTuple):
    forms: tuple[Hashable, ...]  # all that a plan depends on
    given: Given  # as the binding takes them
    arrays: list[object]  # which keep the memory of `given` alive

    def may_vary(self) -> bool:
        """False only if there are no labels."""
        texts = (value for _, value, _ in self.given if isinstance(value, str))
        return bool(self.arrays) or any(".." in text or "choice:" in text for text in texts)


NO_VALUES = RunValues((), (), [])


def _form(model: str | OwnModel, value: float | str) -> Hashable:
    """A text without its numbers still tells the labels and the lengths of lists."""
    if isinstance(value, str):
        return NUMBER.sub("#", value)
    # The checks of one's own model are proved for its integers.
    return value if not isinstance(model, str) and value.is_integer() else None


def run_values(model: object, parameters: Mapping[str, Any], paths: int) -> RunValues | None:
    """None if they must be a plan's own."""
    if not (type(model) is str or isinstance(model, OwnModel)):
        return None
    forms: list[Hashable] = []
    given = []
    arrays: list[object] = []
    for name, value in parameters.items():
        if name[-1:] == "_" and keyword.iskeyword(name[:-1]):
            name = name[:-1]
        form: Hashable = None
        if isinstance(value, float) and type(model) is str:
            pass
        elif is_array(value) and (array := borrow(name, value)).ndim:
            if array.size > max(SHORT_ARRAY, ELEMENTS_PER_PATH * paths):
                return None
            arrays.append(array)
            form, value = array.shape, view(array)
        else:
            value = parameter_value(model, name, value)
            assert not isinstance(value, FrozenArray)
            form = _form(model, value)
            # A range inside a list or a curve is part of a plan's tables.
            if isinstance(form, str) and ".." in form and not RANGE.fullmatch(form):
                return None
        forms += (name, form)
        given.append((name, value, False))
    return tuple.__new__(RunValues, (tuple(forms), tuple(given), arrays))
