"""Simulating, differencing and writing shards on Dask. docs/clusters.md has the manual."""

from __future__ import annotations

import functools
import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import dask
import dask.array
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize
from dask.base import tokenize

from hurstle import _core
from hurstle._features.diagnostics import tell
from hurstle._features.diff import apply, plan_for
from hurstle._features.fit import (
    METHODS,
    MISSING,
    Contents,
    contents_of,
    options_of,
    orders_in,
    window_of,
)
from hurstle._features.results import Order
from hurstle._features.table import Table, as_reals
from hurstle._runtime import devices
from hurstle._runtime.keywords import BF16, MAX_UNSIGNED, choice, integer, working_type
from hurstle._simulation import shards as _shards
from hurstle._simulation.job import Job
from hurstle._simulation.manifest import claim
from hurstle._simulation.mix import Mix
from hurstle._simulation.simulate import NO_LABELS, checked_labels

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["diff", "simulate", "write"]

# A folder's manifest records the chunk that this gave, and a rerun must get the same.
_CHUNK_BYTES = 64 << 20


def _extent(job: Job, first_path: int, paths: int, chunk: int | None) -> tuple[int, int, int]:
    first, paths = integer("first_path", first_path, 0, MAX_UNSIGNED), integer("paths", paths)
    job.check_range(first, paths)
    chunk = _shards.paths_in(job, _CHUNK_BYTES) if chunk is None else integer("chunk", chunk)
    return first, paths, min(chunk, paths)


def _paths(job: Job, first: int, count: int) -> NDArray[Any]:
    return job.paths(first, count)


def _draws(job: Job, first_draw: int, count: int) -> NDArray[Any]:
    each = job.paths_per_draw
    return np.asarray(job.draws_of(first_draw * each, (count - 1) * each + 1))


def _lazy(
    make: Any, job: Job, parts: list[tuple[int, int]], shape: tuple[int, ...], dtype: np.dtype[Any]
) -> Any:
    """An array with a chunk of rows for each part. The job is in the graph once."""
    job_name = f"hurstle-job-{tokenize(job)}"
    name = f"hurstle{make.__name__.replace('_', '-')}-{tokenize(job_name, parts)}"
    graph: dict[Any, Any] = {job_name: job}
    for index, part in enumerate(parts):
        graph[(name, index, *(0 for _ in shape))] = (make, job_name, *part)
    chunks = (tuple(count for _, count in parts), *((size,) for size in shape))
    return dask.array.Array(graph, name, chunks, meta=np.empty((0,) * len(chunks), dtype))


def simulate(
    model: str | os.PathLike[str] | Mix,
    /,
    *,
    paths: int,
    seed: int,
    chunk: int | None = None,
    first_path: int = 0,
    labels: bool | Literal["named"] = False,
    dtype: Any = "f64",
    device: str = "cpu",
    **keywords: Any,
) -> Any:
    """What `hurstle.simulate` gives, as a lazy Dask array of NumPy chunks.

    Args:
        keywords: The model's parameters, and the other keywords of `hurstle.simulate` but `shard`
            and `out`.
        chunk: Paths in a chunk; by default as many as fill 64 MiB.
        labels: Return `(paths, labels)`. Computing the labels makes no paths.
        device: What each worker computes on: "cpu", "cuda[:i]" or "opencl[:i]".
    """
    job = Job(model, seed=seed, device=device, dtype=dtype, **keywords)
    first, paths, chunk = _extent(job, first_path, paths, chunk)
    values = _lazy(_paths, job, _shards.ranges(first, paths, chunk), job.path_shape, job.dtype)
    if not checked_labels(labels):
        return values
    if not job.label_names:
        raise ValueError(NO_LABELS)
    each = job.paths_per_draw
    draws = (first + paths - 1) // each + 1 - first // each
    parts = _shards.ranges(first // each, draws, max(1, chunk // each))
    drawn = _lazy(_draws, job, parts, (len(job.label_names),), working_type(job.dtype))
    if labels == "named":
        return values, {name: drawn[:, i] for i, name in enumerate(job.label_names)}
    return values, drawn


def write(
    folder: str | os.PathLike[str],
    model: str | os.PathLike[str] | Mix,
    /,
    *,
    paths: int,
    seed: int,
    format: Literal["npy", "parquet"] = "npy",
    chunk: int | None = None,
    first_path: int = 0,
    dtype: Any = "f64",
    device: str = "cpu",
    **keywords: Any,
) -> list[Path]:
    """Writes a simulation and its labels to a folder, a chunk to a file, on Dask's scheduler.

    Run again, it makes only the shards that are missing or cut short. If the folder was made with
    other settings it raises ValueError, and changes nothing. The keywords are those of `simulate`.

    Returns:
        The files of paths that this call made.
    """
    choice("format", format, _shards.FILE_FORMATS)
    if format == "parquet":
        importlib.import_module("pyarrow.parquet")
    if "://" in os.fspath(folder):
        raise ValueError(f"folder is {folder!r}; it must be on a file system, not at a URL")
    job = Job(model, seed=seed, device=device, dtype=dtype, **keywords)
    first, paths, chunk = _extent(job, first_path, paths, chunk)
    if format == "parquet" and (taken := {"path", "values"} & set(job.label_names)):
        raise ValueError(f"the parameter {min(taken)} has the name of another column; rename it")
    if format == "parquet" and job.dtype == BF16:
        raise ValueError("Parquet has no bf16; write f16, or NPY")
    shards = _shards.shards_of(job, first, paths, chunk, format)
    # A worker may have another working directory.
    place = Path(folder).absolute()
    extent = {"first_path": first, "paths": paths, "chunk": chunk, "file_format": format}
    schema = _shards.parquet_schema(job) if format == "parquet" else None
    manifest = claim(place, job.settings() | extent, [each._asdict() for each in shards], schema)

    missing = _shards.missing_shards(place, job, shards, schema)
    # Not pure: a scheduler must not answer from an earlier run's results.
    task, shared = dask.delayed(_shards.write, pure=False), dask.delayed(job, traverse=False)
    dask.compute(*(task(manifest, shared, shard) for shard in missing))
    manifest.finish()
    return [Path(folder, shard.file) for shard in missing]


def _diff_chunk(
    chunk: NDArray[Any],
    contents: Contents,
    options: dict[str, Any],
    axis: int,
    block_id: tuple[int, ...] | None = None,
) -> Any:
    table = Table("x", chunk, axis)
    device = devices.choose(options["device"], "diff", table.values.shape, table.values.dtype)
    # One chunk may well have no results, which says nothing of its series.
    plan = plan_for(
        contents, options | {"device": device, "allows_empty": True, "allows_short": True}, table
    )
    try:
        return apply(_core.fit_transform, plan, table, warns=False)
    except ValueError as fault:
        raise ValueError(f"in chunk {block_id}, with its overlap: {fault}") from None


def _refuse_cuts(x: Any, axis: int, contents: Contents) -> None:
    if contents["series"] and x.npartitions > x.numblocks[axis]:
        raise ValueError(
            "with an order for each series a chunk must hold every series; rechunk x along "
            "time alone"
        )
    reason = None
    if (missing := MISSING[contents["missing"]]) in ("skip", "ffill"):
        reason = f"missing={missing!r}"
    if orders_in(contents)["expanding"].any():
        reason = "an expanding window"
    if reason and x.numblocks[axis] > 1:
        raise ValueError(
            f"with {reason} a result may depend on any earlier value, so a chunk must hold whole "
            f"series: give x.rechunk({{{axis}: -1}})"
        )


def diff(
    x: Any,
    d: Any = None,
    *,
    fit: Order | None = None,
    threshold: float | None = None,
    window: int | None = None,
    expanding: bool = False,
    whole_first: bool = False,
    log: bool = False,
    warmup: Literal["nan", "partial", "drop"] | None = None,
    missing: Literal["skip", "propagate", "ffill", "error"] | None = None,
    method: Literal["auto", "direct", "fft"] = "auto",
    axis: int = -1,
    device: str = "cpu",
) -> Any:
    """What `hurstle.diff` gives, lazily, for a Dask array that may be cut along time.

    Each chunk is lent the `window - 1` values before it, and chunks shorter than the window are
    merged. With `method="direct"` the result is that of the whole array bit for bit, and otherwise
    to rounding. An expanding window, and `missing` of "skip" or "ffill", need whole series in a
    chunk; a `fit`, or a `d` for each series, needs every series in a chunk.
    """
    if not isinstance(x, dask.array.Array):
        raise TypeError(f"x must be a Dask array, not {type(x).__name__}; use hurstle.diff")
    if np.isnan(x.shape).any():
        raise ValueError("x has chunks of unknown size; call its compute_chunk_sizes() first")
    if isinstance(d, str) or not isinstance(fit, Order | None):
        raise TypeError(
            "give d as numbers, or as fit what hurstle.min_d found in the training rows"
        )
    # The keywords are checked now, on an array of the same shape that takes no memory.
    dtype = as_reals(np.zeros(1, x.dtype)).dtype
    table = Table("x", np.broadcast_to(np.zeros((), dtype), x.shape), axis)
    axis = table.axis % x.ndim
    length = x.shape[axis]
    if not length:
        raise ValueError("x has no values along its axis of time")
    options = options_of(log, missing, warmup, expanding) | {"drops_warmup": False}
    cut = window_of(threshold, window, expanding, whole_first)
    contents = contents_of(table, d, fit, cut, options["log"])
    if contents.get("refit_every"):
        raise ValueError("a fit that walks forward needs whole series; use hurstle.diff")
    made = _core.fit_create(contents)
    if contents["series"]:
        made, reported = _core.fit_select(made, table.panel, options)
        tell(reported, table.namer())
    contents = _core.fit_describe(made)
    _refuse_cuts(
        x, axis, contents if missing is None else contents | {"missing": options["missing"]}
    )
    orders = orders_in(contents)
    windows = np.where(orders["expanding"], length, orders["span"])[~np.isnan(orders["d"])].tolist()
    if max(windows) > length and warmup != "partial":
        raise ValueError(
            f"x has {length} values along time, fewer than the window of {max(windows)}; give a "
            'shorter window, or warmup="partial"'
        )

    options |= {"method": choice("method", method, METHODS), "device": device}
    depth = min(max(windows), length) - 1
    # Only neighbours merge, so no shuffle is needed. In Dask 2024.8 one hangs if a worker dies.
    x = x.rechunk({axis: ensure_minimum_chunksize(depth + 1, x.chunks[axis])}, method="tasks")
    work = functools.partial(_diff_chunk, contents=contents, options=options, axis=axis)
    meta = np.empty((0,) * x.ndim, dtype)
    if x.numblocks[axis] == 1:
        result = x.map_blocks(work, meta=meta)
    else:
        result = x.map_overlap(work, {axis: (depth, 0)}, boundary="none", meta=meta)
    dropped = min(windows) - 1 if warmup == "drop" else 0
    return result[(slice(None),) * axis + (slice(dropped, None),)]
