"""A user's model in Stage C, fixed by its content."""

from __future__ import annotations

import functools
import hashlib
import os
import re
from typing import Any, NamedTuple

import numpy as np

from hurstle import _core
from hurstle._stages.source import CHECKS, Path


class OwnModel(NamedTuple):
    """All of it is in a plan's key, so an edited file or header is planned again."""

    name: str
    text: str
    # Each file's name, then its text. None if the source is refused, which planning reports.
    includes: tuple[bytes, ...] | None

    def sha256(self) -> str:
        """Of the texts alone, so that the files may be moved."""
        texts = (self.text.encode(), *(self.includes or ())[1::2])
        return hashlib.sha256(b"\0".join(texts)).hexdigest()


def _program(name: str, text: str, bits: int) -> dict[str, Any]:
    options = {
        "name": os.fsencode(name),
        "text": text,
        "defines": (b"HST_REAL_BITS=%d" % bits,),
        "checks": CHECKS.index("none"),
    }
    return _core.program_build(None, options)


def _read_includes(name: str, text: str, bits: int) -> tuple[bytes, ...] | None:
    try:
        return tuple(_program(name, text, bits)["files"][2:])
    except ValueError:
        return None


@functools.lru_cache(maxsize=16)
def _is_one_file(name: str, text: str, bits: int) -> bool:
    """The text alone decides this, so most models need not be parsed at every call."""
    return _read_includes(name, text, bits) == ()


def with_includes(name: str, text: str, dtype: np.dtype[Any]) -> OwnModel:
    """Reads the headers that the preprocessor finds for that precision."""
    bits = 8 * dtype.itemsize
    includes = () if _is_one_file(name, text, bits) else _read_includes(name, text, bits)
    return OwnModel(name, text, includes)


@functools.lru_cache(maxsize=16)
def state_count(model: OwnModel, bits: int) -> int | None:
    """The N of the step's `x[N]`. None unless the file's functions leave no doubt of it."""
    counts = set()
    for stage in _program(model.name, model.text, bits)["stages"]:
        for first in stage["parameters"][:1]:
            if found := re.fullmatch(r"(?:float|double) \w+\[(\d+)\]", first["declaration"]):
                counts.add(int(found[1]))
    return counts.pop() if len(counts) == 1 else None


def is_built_in(model: Path) -> bool:
    return isinstance(model, str) and "." not in model and "/" not in model and "\n" not in model


def read_model(model: Path, dtype: np.dtype[Any]) -> str | OwnModel:
    """A string with a line break is source, and one with a dot or a slash names a file."""
    if isinstance(model, str) and is_built_in(model):
        return model
    if isinstance(model, str) and "\n" in model:
        return with_includes("source", model, dtype)
    if not isinstance(model, str | os.PathLike):
        raise TypeError(f"the model must be a name such as 'fbm', or a file, not {model!r}")
    name = os.path.abspath(model)
    with open(name, encoding="utf-8", errors="replace") as file:
        return with_includes(name, file.read(), dtype)
