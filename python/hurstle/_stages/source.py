"""Stage C source, and the keywords that say how to read it."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from hurstle import _core

Path: TypeAlias = str | os.PathLike[str]
Defines: TypeAlias = Mapping[str, object] | None


def _define(name: str, value: object) -> bytes:
    text = str(value).lower() if isinstance(value, bool) else value
    return os.fsencode(name if value is None else f"{name}={text}")


def source_of(
    source: Path, defines: Defines, include_folders: Iterable[Path], certificate: Path | None
) -> "_core._Source":
    """A string with a line break is the text itself, and anything else names a file."""
    if isinstance(source, str) and "\n" in source:
        path, text = b"source", source
    else:
        # This raises Python's own error for a file that cannot be read.
        with open(os.fspath(source), "rb"):
            path, text = os.fsencode(os.path.abspath(source)), None
    if defines is not None and not isinstance(defines, Mapping):
        raise TypeError(f"defines must be a dict of names and values, not {defines!r}")
    if isinstance(include_folders, str | os.PathLike):
        include_folders = [include_folders]
    return (
        path,
        text,
        tuple(_define(name, value) for name, value in (defines or {}).items()),
        tuple(os.fsencode(os.path.abspath(folder)) for folder in include_folders),
        None if certificate is None else os.fsencode(os.path.abspath(certificate)),
    )
