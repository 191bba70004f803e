"""A folder's manifest, and publishing files under it. docs/clusters.md has its format.

No file may appear in a folder that has since been given to other settings, however long its writer
was suspended. So a writer checks the manifest while its temporary file exists, and whoever writes a
new manifest first removes all temporary files. A writer that passed the check under the old
manifest then has nothing left to rename.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from hurstle import _core
from hurstle._simulation.job import defaults_of

FORMAT = "hurstle-shards"
# Only standardised paths need version 2: a reader of version 1 would finish them with plain ones.
VERSIONS = (1, 2)
JSON_NAME = "_manifest.json"
# Polars takes every file in a folder for Parquet, so there the manifest is a table with no rows,
# which has the JSON in its metadata.
PARQUET_NAME = "_manifest.parquet"
METADATA_KEY = b"hurstle"
SHARD_NAME = re.compile(r"(paths|labels)-\d+\.(npy|parquet)")
_OURS = rf"({SHARD_NAME.pattern}|_manifest\.(json|parquet))"
# The second kind is what a killed worker of release 0.1.0 left.
TEMP_NAME = re.compile(rf"\.hurstle-[\d-]+{_OURS}\.part|\.{_OURS}\.[0-9a-f]{{16}}\.draft")
MAX_ATTEMPTS = 8

Writer = Callable[[IO[bytes]], object]


def _create(file: Path, write: Writer, *, replace: bool) -> None:
    def write_descriptor(descriptor: int) -> None:
        with open(descriptor, "wb", closefd=False) as stream:
            write(stream)

    for attempts_left in reversed(range(MAX_ATTEMPTS)):
        try:
            return _core.file_create(os.fsencode(file), replace, write_descriptor)
        except FileNotFoundError:
            # Another run removes the temporary file when it begins or finishes.
            if not attempts_left:
                raise


@functools.lru_cache(maxsize=16)
def _digest_at(file: Path, version: tuple[int, ...]) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def _digest(file: Path) -> bytes:
    """A manifest lists every shard, so reading it for each would take quadratic time."""
    with open(file, "rb") as stream:  # opening it makes NFS ask the server
        status = os.fstat(stream.fileno())
    return _digest_at(file, (status.st_ino, status.st_size, status.st_ctime_ns))


def _remove_temp_files(folder: Path) -> None:
    for name in filter(TEMP_NAME.fullmatch, os.listdir(folder)):
        (folder / name).unlink(missing_ok=True)


class Manifest(NamedTuple):
    """The manifest that a run began under."""

    file: Path
    digest: bytes

    def check(self) -> None:
        try:
            digest = _digest(self.file)
        except FileNotFoundError:
            raise FileNotFoundError(
                f"the worker on {os.uname().nodename} sees no {self.file}; either it was removed, "
                "or the folder is not on a file system that the workers share"
            ) from None
        if digest != self.digest:
            raise ValueError(f"{self.file} has been replaced since this run began, so it stops")

    def publish(self, name: str, write: Writer) -> None:
        """Makes a file of the folder, complete or not at all, even if two processes write it."""

        def check_and_write(stream: IO[bytes]) -> None:
            self.check()
            write(stream)

        # Here too, since a worker that cannot see the folder cannot make a temporary file in it.
        self.check()
        _create(self.file.with_name(name), check_and_write, replace=True)

    def finish(self) -> None:
        """Removes what killed workers left."""
        self.check()
        _remove_temp_files(self.file.parent)


def _differences(saved: dict[str, Any], wanted: dict[str, Any]) -> Iterator[str]:
    for name, value in wanted.items():
        there = saved.get(name)
        if name == "parameters" and isinstance(there, dict):
            # A model may have gained a parameter since, whose default changes no path.
            # Nor does scheme=plain, which only lifts a refusal.
            plain = {"scheme": "plain"} if value.get("scheme") == "plain" else {}
            there = defaults_of(wanted["model"]) | plain | there
            yield from _differences(there, dict.fromkeys(there) | value)
        elif there != value:
            yield f"{name} is {there!r} there and {value!r} here"


def _parse(file: Path, content: bytes) -> dict[str, Any]:
    try:
        if file.name == PARQUET_NAME:
            import pyarrow.parquet

            metadata = pyarrow.parquet.read_schema(pyarrow.BufferReader(content)).metadata
            content = (metadata or {}).get(METADATA_KEY, b"")
        saved = json.loads(content)
    except (ValueError, OSError) as fault:
        raise ValueError(f"{file} is not a manifest: {fault}") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f"{file} is not a manifest: its format is not {FORMAT!r}")
    if saved.get("version") not in VERSIONS:
        raise ValueError(
            f"{file} is a manifest of version {saved.get('version')!r}, and this release reads "
            f"{VERSIONS[-1]}; upgrade hurstle"
        )
    return saved


def _write(members: dict[str, Any], schema: Any, stream: IO[bytes]) -> None:
    if schema is None:
        stream.write(f"{json.dumps(members, indent=2)}\n".encode())
        return
    import pyarrow.parquet

    described = schema.with_metadata({METADATA_KEY: json.dumps(members)})
    pyarrow.parquet.ParquetWriter(stream, described).close()


def _make_folder(folder: Path) -> None:
    """Syncs each new folder's entry, so that the files in it survive a power cut."""
    for new in reversed([each for each in (folder, *folder.parents) if not each.is_dir()]):
        new.mkdir(exist_ok=True)
        with contextlib.suppress(OSError):  # not every folder can be opened or synced
            descriptor = os.open(new.parent, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _manifests(folder: Path, names: list[str]) -> list[Path]:
    return [folder / name for name in (JSON_NAME, PARQUET_NAME) if name in names]


def claim(
    folder: Path, settings: dict[str, Any], listing: list[dict[str, Any]], schema: Any
) -> Manifest:
    """Writes the manifest, or checks that the one that is there has these settings.

    Args:
        listing: The members of each shard.
        schema: That of the shards if they are Parquet, and otherwise None.
    """
    _make_folder(folder)
    if not _manifests(folder, os.listdir(folder)):
        _remove_temp_files(folder)
    names = sorted(os.listdir(folder))
    if not _manifests(folder, names):
        file = folder / (JSON_NAME if schema is None else PARQUET_NAME)
        if stray := next(filter(SHARD_NAME.fullmatch, names), None):
            raise ValueError(f"{folder} has {stray} but no {file.name}; give another folder")
        version = VERSIONS[bool(settings["standardize"])]
        head = {"format": FORMAT, "version": version, "release": _core.version}
        write = functools.partial(_write, head | settings | {"shards": listing}, schema)
        with contextlib.suppress(FileExistsError):
            _create(file, write, replace=False)
        names = [file.name, *os.listdir(folder)]
    for file in _manifests(folder, names):
        content = file.read_bytes()
        saved = _parse(file, content)
        if (revision := saved.setdefault("revision", 1)) != settings["revision"] and (
            saved.get("model") == settings["model"]
        ):
            raise ValueError(
                f"{folder} has paths of revision {revision!r} of its model, and this release makes "
                f"revision {settings['revision']}. Its files still read; write another folder"
            )
        differences = list(_differences(saved, settings))
        if not differences and saved.get("shards") != listing:
            differences = ["its list of shards has been changed"]
        if differences:
            raise ValueError(
                f"{folder} was made with other settings: {'; '.join(differences)}. "
                "Give the same ones, or another folder"
            )
    return Manifest(file, hashlib.sha256(content).digest())
