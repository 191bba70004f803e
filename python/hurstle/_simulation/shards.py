"""The shards of a simulation, as NPY or Parquet files. docs/clusters.md has their format."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hurstle._runtime.keywords import working_type
from hurstle._simulation.job import Job
from hurstle._simulation.manifest import Manifest

FILE_FORMATS = ("npy", "parquet")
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


def _npy_is_complete(file: Path, shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
    with open(file, "rb") as stream:
        np.lib.format.read_magic(stream)
        header = np.lib.format.read_array_header_1_0(stream)
        size = os.fstat(stream.fileno()).st_size - stream.tell()
    return header == (shape, False, dtype) and size == int(np.prod(shape)) * dtype.itemsize


def _parquet_is_complete(file: Path, rows: int, schema: Any) -> bool:
    import pyarrow.parquet

    footer = pyarrow.parquet.read_metadata(file)
    return bool(footer.num_rows == rows and footer.schema.to_arrow_schema() == schema)


def _is_complete(folder: Path, job: Job, shard: Shard, schema: Any) -> bool:
    files = {
        shard.file: (job.path_shape, job.dtype),
        shard.labels_file: ((len(job.label_names),), working_type(job.dtype)),
    }
    try:
        if schema is not None:
            return _parquet_is_complete(folder / shard.file, shard.paths, schema)
        return all(
            _npy_is_complete(folder / name, (shard.paths, *shape), dtype)
            for name, (shape, dtype) in files.items()
            if name
        )
    except (PermissionError, MemoryError):
        raise
    except Exception:  # the parsers raise many kinds of error for a damaged header
        return False


def missing_shards(folder: Path, job: Job, shards: list[Shard], schema: Any) -> list[Shard]:
    """Those with a file that is absent, or has a wrong header or length. Values are not read."""
    return [shard for shard in shards if not _is_complete(folder, job, shard, schema)]


def _pieces(job: Job, shard: Shard) -> list[tuple[int, int]]:
    return ranges(shard.first_path, shard.paths, paths_in(job, PIECE_BYTES))


def _path_labels(job: Job, first: int, count: int) -> Any:
    return np.asarray(job.draws_of(first, count))[job.rows_in_draws(first, count)]


def _write_labels(job: Job, shard: Shard, stream: IO[bytes]) -> None:
    np.save(stream, _path_labels(job, shard.first_path, shard.paths))


def _write_npy(job: Job, shard: Shard, stream: IO[bytes]) -> None:
    shape = (shard.paths, *job.path_shape)
    descr = np.lib.format.dtype_to_descr(job.dtype)
    header = {"descr": descr, "fortran_order": False, "shape": shape}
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


def parquet_schema(job: Job) -> Any:
    return _table(job, 0, 0).schema


def _write_parquet(job: Job, shard: Shard, stream: IO[bytes]) -> None:
    import pyarrow.parquet

    # Random numbers neither repeat nor compress.
    options = {"use_dictionary": False, "compression": "none"}
    with pyarrow.parquet.ParquetWriter(stream, parquet_schema(job), **options) as writer:
        for piece in _pieces(job, shard):
            writer.write_table(_table(job, *piece))


def write(manifest: Manifest, job: Job, shard: Shard) -> None:
    """A worker's task."""
    if shard.labels_file:
        manifest.publish(shard.labels_file, partial(_write_labels, job, shard))
    write_paths = _write_parquet if shard.file.endswith(".parquet") else _write_npy
    manifest.publish(shard.file, partial(write_paths, job, shard))
