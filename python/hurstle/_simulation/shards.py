"""A folder of shards and its manifest, whose format is in docs/clusters.md."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hurstle import _core
from hurstle._simulation.job import Job, defaults_of

FORMAT = "hurstle-shards"
VERSION = 1
FILE_FORMATS = ("npy", "parquet")
# Readers of a folder of Parquet pass over names that start with "_" or ".".
MANIFEST = "_manifest.json"
SHARD_NAME = re.compile(r"(paths|labels)-\d+\.(npy|parquet)")
DRAFT_NAME = re.compile(rf"\.({SHARD_NAME.pattern}|{MANIFEST})\.[0-9a-f]{{16}}\.draft")
# A shard is made and written in pieces of this size, which are Parquet's row groups.
PIECE_BYTES = 64 << 20


class Shard(NamedTuple):
    first_path: int
    paths: int
    file: str
    labels_file: str | None


def paths_in(job: Job, size: int) -> int:
    """How many paths fill so many bytes. It is even, since paths are made in pairs."""
    path_bytes = int(np.prod(job.path_shape)) * job.dtype.itemsize
    return 2 * max(1, size // (2 * path_bytes))


def ranges(first: int, paths: int, size: int) -> list[tuple[int, int]]:
    """The first path and the count of each part."""
    return [(first + done, min(size, paths - done)) for done in range(0, paths, size)]


def shards_of(job: Job, first: int, paths: int, chunk: int, file_format: str) -> list[Shard]:
    parts = ranges(first, paths, chunk)
    digits = max(5, len(str(len(parts) - 1)))
    has_labels_file = job.label_names and file_format == "npy"
    return [
        Shard(
            *part,
            f"paths-{index:0{digits}}.{file_format}",
            f"labels-{index:0{digits}}.npy" if has_labels_file else None,
        )
        for index, part in enumerate(parts)
    ]


@contextlib.contextmanager
def _whole_file(
    file: Path, publish: Callable[[Path, Path], None] = os.replace
) -> Iterator[IO[bytes]]:
    """The file appears whole or not at all, even if two processes write it."""
    draft = file.with_name(f".{file.name}.{os.urandom(8).hex()}.draft")
    try:
        with open(draft, "xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        try:
            publish(draft, file)
        except FileNotFoundError:
            # Another run has finished the folder, and cleared it of drafts.
            if not file.exists():
                raise
    finally:
        draft.unlink(missing_ok=True)


def _publish_unless_there(draft: Path, file: Path) -> None:
    try:
        os.link(draft, file)
    except OSError:
        # Some file systems have no links.
        if not file.exists():
            os.replace(draft, file)


def _differences(saved: dict[str, Any], wanted: dict[str, Any]) -> Iterator[str]:
    for name, value in wanted.items():
        there = saved.get(name)
        if name == "parameters" and isinstance(there, dict):
            # A model may have gained a parameter since, whose default changes no path.
            there = defaults_of(wanted["model"]) | there
            yield from _differences(there, dict.fromkeys(there) | value)
        elif there != value:
            yield f"{name} is {there!r} there and {value!r} here"


def _read_manifest(file: Path) -> dict[str, Any]:
    try:
        saved = json.loads(file.read_bytes())
    except ValueError as fault:
        raise ValueError(f"{file} is not a manifest: {fault}") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f"{file} is not a manifest: its format is not {FORMAT!r}")
    if saved.get("version") != VERSION:
        raise ValueError(
            f"{file} is a manifest of version {saved.get('version')!r}, and this release reads "
            f"{VERSION}; upgrade hurstle"
        )
    return saved


def claim(folder: Path, settings: dict[str, Any], shards: list[Shard]) -> None:
    """Writes the manifest, or checks that the one that is there has these settings."""
    file = folder / MANIFEST
    listing = [shard._asdict() for shard in shards]
    folder.mkdir(parents=True, exist_ok=True)
    names = sorted(os.listdir(folder))
    if MANIFEST not in names:
        if stray := next(filter(SHARD_NAME.fullmatch, names), None):
            raise ValueError(f"{folder} has {stray} but no {MANIFEST}; give another folder")
        head = {"format": FORMAT, "version": VERSION, "release": _core.version}
        text = json.dumps(head | settings | {"shards": listing}, indent=2)
        with _whole_file(file, _publish_unless_there) as stream:
            stream.write(f"{text}\n".encode())
    saved = _read_manifest(file)
    differences = list(_differences(saved, settings))
    if not differences and saved.get("shards") != listing:
        differences = ["its list of shards has been changed"]
    if differences:
        raise ValueError(
            f"{folder} was made with other settings: {'; '.join(differences)}. "
            "Give the same ones, or another folder"
        )


def clear_drafts(folder: Path) -> None:
    """Those that killed workers left."""
    for name in filter(DRAFT_NAME.fullmatch, os.listdir(folder)):
        (folder / name).unlink(missing_ok=True)


def _npy_is_whole(file: Path, shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
    try:
        with open(file, "rb") as stream:
            np.lib.format.read_magic(stream)
            header = np.lib.format.read_array_header_1_0(stream)
            size = os.fstat(stream.fileno()).st_size - stream.tell()
    except (FileNotFoundError, ValueError):
        return False
    return header == (shape, False, dtype) and size == int(np.prod(shape)) * dtype.itemsize


def _parquet_is_whole(file: Path, rows: int) -> bool:
    import pyarrow.parquet

    try:
        return bool(pyarrow.parquet.read_metadata(file).num_rows == rows)
    except PermissionError:
        raise
    except (OSError, ValueError):
        return False


def is_whole(folder: Path, job: Job, shard: Shard) -> bool:
    """By each file's header and length. The values are not read."""
    if shard.file.endswith(".parquet"):
        return _parquet_is_whole(folder / shard.file, shard.paths)
    files = {shard.file: job.path_shape, shard.labels_file: (len(job.label_names),)}
    return all(
        _npy_is_whole(folder / name, (shard.paths, *shape), job.dtype)
        for name, shape in files.items()
        if name
    )


def _pieces(job: Job, shard: Shard) -> list[tuple[int, int]]:
    return ranges(shard.first_path, shard.paths, paths_in(job, PIECE_BYTES))


def _path_labels(job: Job, first: int, count: int) -> Any:
    return np.asarray(job.draws_of(first, count))[job.rows_in_draws(first, count)]


def _write_npy(folder: Path, job: Job, shard: Shard) -> None:
    if shard.labels_file:
        with _whole_file(folder / shard.labels_file) as stream:
            np.save(stream, _path_labels(job, shard.first_path, shard.paths))
    shape = (shard.paths, *job.path_shape)
    with _whole_file(folder / shard.file) as stream:
        header = {"descr": job.dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        for piece in _pieces(job, shard):
            stream.write(job.paths(*piece).data)


def _table(job: Job, first: int, count: int) -> Any:
    import pyarrow

    columns = {"path": np.uint64(first) + np.arange(count, dtype=np.uint64)}
    if job.label_names:
        columns |= zip(job.label_names, _path_labels(job, first, count).T, strict=True)
    values = pyarrow.array(job.paths(first, count).reshape(-1))
    for size in reversed(job.path_shape):
        values = pyarrow.FixedSizeListArray.from_arrays(values, size)
    return pyarrow.table(columns | {"values": values})


def _write_parquet(folder: Path, job: Job, shard: Shard) -> None:
    import pyarrow.parquet

    schema = _table(job, shard.first_path, 0).schema
    # Random numbers neither repeat nor compress.
    options = {"use_dictionary": False, "compression": "none"}
    with (
        _whole_file(folder / shard.file) as stream,
        pyarrow.parquet.ParquetWriter(stream, schema, **options) as writer,
    ):
        for piece in _pieces(job, shard):
            writer.write_table(_table(job, *piece))


def write(folder: Path, job: Job, shard: Shard) -> None:
    if not (folder / MANIFEST).exists():
        raise FileNotFoundError(
            f"the worker on {os.uname().nodename} sees no {folder / MANIFEST}; the folder must be "
            "on a file system that the workers share"
        )
    (_write_parquet if shard.file.endswith(".parquet") else _write_npy)(folder, job, shard)
