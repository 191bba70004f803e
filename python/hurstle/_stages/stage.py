"""A C function of the user's, run on any device."""

from __future__ import annotations

import numbers
import os
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from hurstle import _core
from hurstle._interop.array import Array, Shape, Values, empty, view
from hurstle._interop.exchange import borrow, borrow_output, common_home, refuse_second_mapping
from hurstle._runtime import devices as _devices
from hurstle._runtime.keywords import DTYPES, F32, F64, choice
from hurstle._runtime.pickles import opened, versioned
from hurstle._runtime.running import Pace, interruptibly, run_rows
from hurstle._stages.source import CHECKS, Defines, Path, StageSource, stage_source

SCALAR, INPUT, OUTPUT = range(3)
MAX_CACHED_LAUNCHES = 256

Argument = float | str | np.ndarray[Any, Any] | Array


class _Parameter(NamedTuple):
    role: int
    dtype: np.dtype[Any]
    declaration: str


class _Launch(NamedTuple):
    """All that follows from a call's integers, and its arrays' shapes and devices."""

    stage: _core._Stage
    home: str | None
    pace: Pace
    # The outputs to allocate, for the latest reals, on which their shapes may depend.
    reals: list[Argument] | None = None
    fresh: Mapping[str, Shape] = {}


def _parameters_of(stage: dict[str, Any]) -> dict[str, _Parameter]:
    return {
        each["name"]: _Parameter(each["role"], DTYPES[each["dtype"]], each["declaration"])
        for each in stage["parameters"]
    }


def _launch_key(value: Argument) -> Hashable:
    """The part of an argument that decides a launch's device and shapes."""
    if isinstance(value, np.ndarray):
        return tuple(value.shape)
    return (value.shape, value.device) if isinstance(value, Array) else value


def _scalar(name: str, value: Any) -> float | str:
    if type(value) is float:
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"{name} must be a number, not {type(value).__name__}")


def _input(name: str, value: Any, dtype: np.dtype[Any]) -> Values:
    values = borrow(name, value)
    if values.dtype == dtype or isinstance(values, Array):
        return values
    # An array is converted only if no value changes. A list has no dtype, so it may be rounded.
    with np.errstate(all="ignore"):
        converted = values.astype(dtype)
        if values.dtype.kind == "f":
            is_exact = dtype == F64
        else:
            is_exact = (converted == values).all() and (
                converted.astype(values.dtype) == values
            ).all()
    if is_exact or (dtype.kind == "f" and isinstance(value, list | tuple)):
        return converted
    raise TypeError(f"{name} holds {values.dtype}, but the stage takes {dtype}; convert it first")


class Stage:
    """One stage of Stage C source, compiled for a device and called like a function.

        blur = hurstle.Stage("filters.c", "blur")
        smooth = blur(image, strength=0.5)

    Args:
        source: A file, or the text itself if it has a line break. It and its includes are read
            once, here, and a pickle holds them.
        name: Which stage, if the source has several.
        device: "auto" follows each call's arrays, and compiles for a GPU when first needed.
        checks: Which run-time checks stay: "unproved", "all", "none", or none because all must be
            "proved".
        defines, include_folders: As a compiler's -D and -I.
        certificate: A folder of saved proofs, which need no solver.

    Attributes:
        name: The stage's name.
        report: Each run-time check that the code keeps, and why.
    """

    name: str
    report: str

    def __init__(
        self,
        source: Path,
        name: str | None = None,
        *,
        device: str = "auto",
        checks: Literal["unproved", "all", "none", "proved"] = "unproved",
        defines: Defines = None,
        include_folders: Iterable[Path] = (),
        certificate: Path | None = None,
    ) -> None:
        self._source = stage_source(source, defines, include_folders, certificate)
        self._files: tuple[bytes, ...] | None = None  # each name, then its text
        self._checks = choice("checks", checks, CHECKS)
        self._device = device = _devices.device_name(device)
        first = None if device == "auto" else _devices.open_device(device)
        program = self._build(first)
        self._files = tuple(program["files"])
        self.report = program["report"]
        names = [each["name"] for each in program["stages"]]
        if name is None and len(names) != 1:
            raise ValueError(f"the source has the stages {', '.join(names)}; name one")
        index = 0 if name is None else choice("name", name, names)
        self.name = names[index]
        self._parameters = _parameters_of(program["stages"][index])
        self._inputs, self._outputs = (
            [key for key, each in self._parameters.items() if each.role == role]
            for role in (INPUT, OUTPUT)
        )
        self._index = index
        self._programs = {first: program["handle"]}
        self._launches: dict[Hashable, _Launch] = {}
        if program["warnings"]:
            warnings.warn(program["warnings"].strip(), RuntimeWarning, stacklevel=2)

    def __repr__(self) -> str:
        declarations = ", ".join(each.declaration for each in self._parameters.values())
        return f"<hurstle.Stage {self.name}({declarations})>"

    def __getstate__(self) -> dict[str, Any]:
        # Plain tuples keep private class names out of the stored format.
        parameters = {key: tuple(each) for key, each in self._parameters.items()}
        stored = {"_source": tuple(self._source), "_parameters": parameters}
        return versioned(self.__dict__ | stored | {"_programs": {}, "_launches": {}})

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of release 0.1.0 has no files, so its first build reads them.
        self.__dict__.update({"_files": None} | opened(self, state))
        self._source = StageSource(*self._source)
        self._parameters = {key: _Parameter(*each) for key, each in self._parameters.items()}

    def _build(self, device: str | None) -> dict[str, Any]:
        options = self._source._asdict() | {"checks": self._checks, "files": self._files}
        return interruptibly(lambda: _core.program_build(device, options))

    def _on(self, device: str) -> _core._Stage:
        if device not in self._programs:
            program = self._build(device)
            found = [(each["name"], _parameters_of(each)) for each in program["stages"]]
            if found[self._index : self._index + 1] != [(self.name, self._parameters)]:
                raise RuntimeError(f"the source of {self.name} has changed; make a new Stage")
            self._files = tuple(program["files"])
            self._programs[device] = program["handle"]
        return self._programs[device], self._index

    def _bind(self, given: Mapping[str, Any]) -> dict[str, Argument]:
        bound: dict[str, Argument] = {}
        for keyword, value in given.items():
            name = keyword if keyword in self._parameters else keyword.removesuffix("_")
            if name not in self._parameters:
                raise TypeError(f"{keyword!r} is no parameter of {self!r}")
            role, dtype, _ = self._parameters[name]
            if role == SCALAR:
                bound[name] = _scalar(name, value)
            elif role == INPUT:
                bound[name] = _input(name, value, dtype)
            else:
                bound[name] = borrow_output(name, value)
        for output in self._outputs:
            if output in bound:
                for name, value in bound.items():
                    refuse_second_mapping(output, bound[output], name, value)
        return bound

    def _named(self, bound: Mapping[str, Argument]) -> _core._Named:
        return tuple(
            [
                (name, view(value) if type(value) is Array else value, name in self._outputs)  # type: ignore[misc]
                for name, value in bound.items()
            ]
        )

    def _prepare(self, bound: Mapping[str, Argument]) -> _Launch:
        arrays = [value for value in bound.values() if not isinstance(value, float | str)]
        home = common_home([*arrays])
        shape = (sum(each.size for each in arrays),)
        device = _devices.choose(self._device, "stage", shape, F32, home)
        if not arrays and self._device.startswith("cuda"):
            home = device
        if len(self._launches) >= MAX_CACHED_LAUNCHES:
            self._launches.clear()
        return _Launch(self._on(device), home, Pace())

    def _launch(self, bound: Mapping[str, Argument]) -> _Launch:
        key: list[Hashable] = [os.getpid(), *bound]
        reals = []
        for name, value in bound.items():
            role, dtype, _ = self._parameters[name]
            if role == SCALAR and dtype.kind == "f":
                reals.append(value)
            else:
                key.append(_launch_key(value))
        launch = self._launches.get(tuple(key)) or self._prepare(bound)
        if launch.reals != reals:
            named = self._named(bound)
            absent = (name for name in self._outputs if name not in bound)
            fresh = {name: _core.stage_shape(launch.stage, named, name) for name in absent}
            launch = self._launches[tuple(key)] = _Launch(*launch[:3], reals, fresh)
        return launch

    def __call__(self, /, *inputs: Any, **arguments: Any) -> Any:
        """Runs the stage, and gives its output, or a tuple of them if it has several.

        Positional arguments are its input arrays, in order. Any parameter can be given by name,
        with `_` after one that is a Python keyword. Scalars that the shapes determine may be left
        out. An output that is given is filled in place. The others are new: NumPy arrays, or an
        `Array` if any array is on a GPU. With no array at all they are as `simulate`'s would be.
        """
        if len(inputs) > len(self._inputs):
            raise TypeError(f"{self!r} takes {len(self._inputs)} input arrays, not {len(inputs)}")
        bound = self._bind(dict(zip(self._inputs, inputs, strict=False), **arguments))
        if len(bound) < len(inputs) + len(arguments):
            raise TypeError(f"a parameter of {self!r} is given twice")
        launch = self._launch(bound)
        outputs = {}
        for name, shape in launch.fresh.items():
            outputs[name] = bound[name] = empty(shape, self._parameters[name].dtype, launch.home)

        def work(start: int, stop: int) -> None:
            _core.stage_run(launch.stage, self._named(bound), len(outputs))

        run_rows(launch.pace, 1, work, row_values=None, fills_out=len(outputs) < len(self._outputs))
        given = [
            outputs[name] if name in outputs else arguments.get(name, arguments.get(name + "_"))
            for name in self._outputs
        ]
        return given[0] if len(given) == 1 else tuple(given)
