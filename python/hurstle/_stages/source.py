"""Stage C source, and the keywords that say how to read it."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

CHECKS = ("unproved", "all", "none", "proved")  # as in hst_checks

Path: TypeAlias = str | os.PathLike[str]
Defines: TypeAlias = Mapping[str, object] | None


class StageSource(NamedTuple):
    """What the front end reads. The binding takes these as options, by their names."""

    name: bytes  # an absolute path, or what messages call the text
    text: str | None  # None to read the file
    defines: tuple[bytes, ...] = ()
    include_folders: tuple[bytes, ...] = ()
    certificates: bytes | None = None


def _define(name: str, value: object) -> bytes:
    text = str(value).lower() if isinstance(value, bool) else value
    return os.fsencode(name if value is None else f"{name}={text}")


def stage_source(
    source: Path, defines: Defines, include_folders: Iterable[Path], certificate: Path | None
) -> StageSource:
    """A string with a line break is the text itself, and anything else names a file."""
    if isinstance(source, str) and "\n" in source:
        name, text = b"source", source
    else:
        # This raises Python's own error for a file that cannot be read.
        with open(os.fspath(source), "rb"):
            name, text = os.fsencode(os.path.abspath(source)), None
    if defines is not None and not isinstance(defines, Mapping):
        raise TypeError(f"defines must be a dict of names and values, not {defines!r}")
    if isinstance(include_folders, str | os.PathLike):
        include_folders = [include_folders]
    return StageSource(
        name,
        text,
        defines=tuple(_define(macro, value) for macro, value in (defines or {}).items()),
        include_folders=tuple(os.fsencode(os.path.abspath(each)) for each in include_folders),
        certificates=None if certificate is None else os.fsencode(os.path.abspath(certificate)),
    )
