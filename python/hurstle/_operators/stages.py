"""A user's stage. Its settings hold the source, and the name of each operand."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from hurstle import _core
from hurstle._operators.operation import Arrays, Integers, Numbers, Operation, Results, Settings
from hurstle._stages.source import CHECKS, StageSource
from hurstle._stages.stage import INPUT, OUTPUT, SCALAR

LISTS = ("inputs", "outputs", "negatives", "naturals", "numbers")
MAX_CACHED_SHAPES = 256


def _uncompiled(build: Settings) -> dict[str, Any]:
    """The program for no device, which gives parameters and shapes without a solver."""
    return _core.program_build(None, build | {"checks": CHECKS.index("none")})


def describe(
    source: tuple[Any, ...],
    files: tuple[bytes, ...] | None,
    checks: int,
    index: int,
    positional: int,
    *keywords: tuple[str, ...],
) -> Settings:
    """`keywords` are those of the named inputs, and of each kind of scalar."""
    build = StageSource(*source)._asdict() | {"files": files, "checks": checks}
    stage = _uncompiled(build)["stages"][index]
    roles = {each["name"]: each["role"] for each in stage["parameters"]}

    def having(role: int) -> tuple[str, ...]:
        return tuple(name for name in roles if roles[name] == role)

    def named(keyword: str, role: int) -> str:
        name = keyword if keyword in roles else keyword.removesuffix("_")
        if roles.get(name) != role:
            what = "input array" if role == INPUT else "scalar"
            known = ", ".join(having(role)) or "none"
            raise TypeError(f"{keyword!r} is no {what} of {stage['name']}, which has {known}")
        return name

    inputs = having(INPUT)[:positional] + tuple(named(each, INPUT) for each in keywords[0])
    if positional > len(having(INPUT)) or sorted(inputs) != sorted(having(INPUT)):
        raise TypeError(f"{stage['name']} takes each of the input arrays {having(INPUT)} once")
    scalars = [tuple(named(each, SCALAR) for each in kind) for kind in keywords[1:]]
    lists = (inputs, having(OUTPUT), *scalars)
    return {"build": build, "index": index} | dict(zip(LISTS, lists, strict=True))


class Stage(Operation):
    names = ("stage",)

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, settings)
        program = _uncompiled(settings["build"])
        self._stage = program["handle"], settings["index"]
        parameters = program["stages"][settings["index"]]["parameters"]
        self._dtypes = {each["name"]: each["dtype"] for each in parameters}
        self._known: dict[tuple[Any, ...], Results] = {}

    def for_binding(self) -> Settings:
        return self.settings | {key: tuple(map(os.fsencode, self.settings[key])) for key in LISTS}

    def forward_results(self, inputs: Arrays, integers: Integers, numbers: Numbers) -> Results:
        shapes = tuple([tuple(map(int, each.shape)) for each in inputs])
        key = (shapes, tuple(map(int, integers)))
        if key not in self._known:
            if len(self._known) >= MAX_CACHED_SHAPES:
                self._known.clear()
            self._known[key] = self._work_out(*key, numbers)
        return self._known[key]

    def _work_out(
        self, shapes: Sequence[tuple[int, ...]], integers: Integers, numbers: Numbers
    ) -> Results:
        settings, dtypes = self.settings, self._dtypes
        signed = len(settings["negatives"])
        values: list[Any] = [
            (0, 0, "cpu", None, dtypes[name], shape, shape)
            for name, shape in zip(settings["inputs"], shapes, strict=True)
        ]
        values += [str(x if i < signed else x % 2**64) for i, x in enumerate(integers)]
        names = [name for key in LISTS if key != "outputs" for name in settings[key]]
        given = tuple((name, x, False) for name, x in zip(names, [*values, *numbers], strict=True))
        return [
            (_core.stage_shape(self._stage, given, name), dtypes[name])
            for name in settings["outputs"]
        ]
