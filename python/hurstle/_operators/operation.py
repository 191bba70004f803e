"""An operation: one kind of work with its settings, which a framework runs on its own arrays.

A graph holds an operation as its text, which is all that is needed to make it again. A call adds
the operands: arrays, and the integers and numbers that may change without a new plan.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

from hurstle import _core

Settings: TypeAlias = dict[str, Any]
Arrays: TypeAlias = Sequence[Any]
Integers: TypeAlias = Sequence[int]  # each is the 64 bits of a signed or unsigned one, as signed
Numbers: TypeAlias = Sequence[float]
# The shape and the hst_dtype of each result. While PyTorch compiles, a size may be a symbol.
Results: TypeAlias = list[tuple[tuple[int, ...], int]]

BACKWARD = "_backward"


def text_of(name: str, settings: Settings) -> str:
    return repr((name, settings))


def signed(integer: int) -> int:
    return integer - 2**64 if integer >= 2**63 else integer


class Operation:
    """A subclass is found by its `names`, of which the last is that of any backward pass."""

    names: ClassVar[tuple[str, ...]]
    # Each operand is one number for all series, or has the first input's axis of series.
    is_rowwise = False
    # Its gradient reads the results, after the inputs.
    keeps_results = False

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.text = text_of(name, settings)
        self.wanted: tuple[int, ...] = settings.get("wanted", ())  # the inputs of a backward pass
        self.cards: dict[int, int] = {}  # the bytes of its plan on each that PyTorch has used
        self._backwards: dict[tuple[int, ...], str] = {}

    @staticmethod
    def parse(text: str) -> Operation:
        name, settings = ast.literal_eval(text)
        (kind,) = (each for each in Operation.__subclasses__() if name in each.names)
        return kind(name, settings)

    @functools.cached_property
    def handle(self) -> Any:
        """It is asked for only after `results`."""
        return _core.operation_create(self.kind, self.for_binding())

    @property
    def kind(self) -> str:
        """What the binding calls it."""
        return self.name.partition("_")[0]

    def for_binding(self) -> Settings:
        if not self.wanted:
            return self.settings
        return self.settings | {"wanted": sum(1 << index for index in self.wanted)}

    def results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        """It reads only the inputs' shapes."""
        if self.wanted:
            return [(tuple(inputs[index].shape), self.settings["dtype"]) for index in self.wanted]
        return self.forward_results(inputs, integers, numbers)

    def forward_results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        raise NotImplementedError

    def check_differentiable(self) -> None:
        """A gradient that left this operation out would be wrong, and would look right."""
        if not self.names[-1].endswith(BACKWARD):
            raise TypeError(
                f"{self.name} has no gradient; give it x.detach() or jax.lax.stop_gradient(x)"
            )

    def backward(self, wanted: tuple[int, ...]) -> str:
        """The operation that gives gradients for these inputs, or for more.

        It takes the same operands, any result that is kept, and the first result's cotangent.
        """
        if wanted not in self._backwards:
            self.check_differentiable()
            if self.wanted:
                name = self.name.removesuffix(BACKWARD)
                raise NotImplementedError(f"{name} has no second derivatives")
            settings = self.settings | {"wanted": self.worked_out(wanted)}
            self._backwards[wanted] = text_of(self.name + BACKWARD, settings)
        return self._backwards[wanted]

    def worked_out(self, wanted: tuple[int, ...]) -> tuple[int, ...]:
        return wanted
