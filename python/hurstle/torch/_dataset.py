"""A PyTorch dataset of simulated paths and their labels. docs/learning.md has the manual."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from hurstle._interop.array import Values
from hurstle._interop.exchange import borrow_output
from hurstle._runtime.devices import set_threads
from hurstle._runtime.keywords import BF16, F16, F32, F64, MAX_UNSIGNED, integer, working_type
from hurstle._runtime.pickles import FORMAT_KEY, opened, versioned
from hurstle._simulation import pickle_v1
from hurstle._simulation.job import Job
from hurstle._simulation.mix import Mix

pickle_v1.register_classes()

_PICKLE_FORMAT = 2
_TYPES = {F64: torch.float64, F32: torch.float32, F16: torch.float16, BF16: torch.bfloat16}
# The indices that a loop over an endless dataset has to itself. Saved positions depend on it.
_ENDLESS_PATHS = 1 << 48
_MAX_WORKERS = 256
# Ranks that were started from one process share its memory, so each counts in a row of its own.
_MAX_LOCAL_RANKS = 64


class Batch(NamedTuple):
    """`labels` has a row for each path, and a column for each of the dataset's `label_names`.

    `position` is the same on every rank. A new dataset that is given it goes on after this batch.
    """

    paths: torch.Tensor
    labels: torch.Tensor
    position: int


def _checked_shard(shard: object) -> tuple[int, int]:
    if not isinstance(shard, tuple | list) or len(shard) != 2:
        raise TypeError(f"shard must be a pair (rank, ranks), not {shard!r}")
    ranks = integer("the count of ranks", shard[1])
    return integer("the rank", shard[0], 0, ranks - 1), ranks


def _launched_shard() -> tuple[int, int] | None:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    rank, ranks = os.environ.get("RANK"), os.environ.get("WORLD_SIZE")
    if rank is None or ranks is None:
        return None
    if not (rank.isdecimal() and ranks.isdecimal() and int(rank) < int(ranks)):
        raise ValueError(f"RANK is {rank!r} and WORLD_SIZE {ranks!r}; give shard=(rank, ranks)")
    return int(rank), int(ranks)


def _refuse_unordered_loader() -> None:
    """A position says that every earlier batch has come, which such a loader makes untrue.

    PyTorch tells a dataset nothing of its loader. But the loader is on the stack while it pickles
    the dataset for a worker, and on that of a worker that it has forked.
    """
    for frame, _ in traceback.walk_stack(sys._getframe()):
        loader = frame.f_locals.get("self") if frame.f_code.co_name == "__iter__" else None
        if isinstance(loader, DataLoader):
            if loader.num_workers > 1 and not getattr(loader, "in_order", True):
                raise ValueError(
                    "with in_order=False, resuming from a batch's position would skip some batches "
                    "and repeat others; leave it out, since all batches take about as long"
                )
            return


class PathDataset(IterableDataset[Batch]):  # type: ignore[misc, unused-ignore]
    """Batches of new paths, made as they are needed. Give a `DataLoader` `batch_size=None`.

    No path comes twice, across workers, ranks and epochs. Each loop over the dataset is a new
    epoch, with no call to say so; run one loop at a time. The batches and their order do not depend
    on the number of workers.

    Args:
        keywords: The model's parameters, and `steps`, `horizon`, `every`, `at`, `events`,
            `component`, `noise`, `antithetic`, `paths_per_draw` and `standardize`, as
            `hurstle.simulate` has them.
        batch: Paths in a batch.
        seed: The same on every rank. Give a validation set another.
        batches: How many each rank gets in an epoch. With None an epoch is endless.
        position: That of a batch, to go on after it. The first loop then finishes its epoch.
        shard: `(rank, ranks)`. By default they come from `torch.distributed`, or else from `RANK`
            and `WORLD_SIZE`, as each loop begins.
        device: Where paths are made. On CUDA they stay there, and need no workers.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Mix,
        /,
        *,
        batch: int,
        seed: int,
        batches: int | None = None,
        position: int = 0,
        shard: tuple[int, int] | None = None,
        dtype: Any = "f32",
        device: str | torch.device = "cpu",
        **keywords: Any,
    ) -> None:
        super().__init__()
        # A "cuda" with no index stays so, and is the current card of whichever rank loops.
        name = "cuda" if device == torch.device("cuda") else device
        self._job = Job(model, seed=seed, device=name, dtype=dtype, **keywords)
        self._batch = integer("batch", batch)
        self._batches = None if batches is None else integer("batches", batches)
        self._position = integer("position", position, 0, MAX_UNSIGNED)
        self._shard = None if shard is None else _checked_shard(shard)
        self._parents_shard: tuple[int, int] | None = None
        if self._job.draws and batches is None:
            raise ValueError("a parameter that is an array has an end, so give batches")
        # A worker has only a copy of the dataset, so the loops are counted in shared memory.
        self._loops = torch.zeros(
            _MAX_LOCAL_RANKS, _MAX_WORKERS, dtype=torch.int64, device="cpu"
        ).share_memory_()

    def __getstate__(self) -> dict[str, Any]:
        _refuse_unordered_loader()
        # A spawned worker is in no process group, so it is sent its parent's rank.
        parents_shard = _launched_shard() or self._parents_shard
        changes = {"_job": self._job.__getstate__(), "_parents_shard": parents_shard}
        return versioned(self.__dict__ | changes, _PICKLE_FORMAT)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(opened(self, state, _PICKLE_FORMAT))
        job = pickle_v1.job_state(state["_job"]) if state[FORMAT_KEY] == 1 else state["_job"]
        self._job = Job.__new__(Job)
        self._job.__setstate__(job)
        self._loops.share_memory_()

    @property
    def label_names(self) -> tuple[str, ...]:
        """The parameters that are drawn or are arrays, in order. A `Mix` has "model" first."""
        return self._job.label_names

    def __len__(self) -> int:
        """The batches in a whole epoch."""
        if self._batches is None:
            raise TypeError("an endless dataset has no length; give batches for a finite one")
        return self._batches

    def __bool__(self) -> bool:
        return True

    def _begin_loop(self, rank: int, worker: int, workers: int) -> int:
        """How many loops came before. Each counter has one writer, so none needs a lock."""
        if workers > _MAX_WORKERS:
            raise ValueError(f"num_workers is {workers}; it must be at most {_MAX_WORKERS}")
        counters = self._loops.numpy()[rank % _MAX_LOCAL_RANKS]
        before = int(counters[worker])
        counters[worker] += 1
        if worker == 0:
            # A later loop may have more workers.
            counters[workers:] += 1
        return before

    def _steps(self, stride: int, loops_before: int) -> tuple[int, int]:
        """The steps of a loop. In step `s` the ranks share out the paths from `s * stride`."""
        epoch_paths = self._batches * stride if self._batches else _ENDLESS_PATHS
        start = -(-self._position // stride) * stride
        epoch = start // epoch_paths + loops_before
        return -(-max(start, epoch * epoch_paths) // stride), (epoch + 1) * epoch_paths // stride

    def __iter__(self) -> Iterator[Batch]:
        # Not a generator: a worker must count the loop even if it is never asked for a batch.
        rank, ranks = self._shard or _launched_shard() or self._parents_shard or (0, 1)
        worker, workers = 0, 1
        if info := get_worker_info():
            _refuse_unordered_loader()
            worker, workers = info.id, info.num_workers
            set_threads(torch.get_num_threads())
        stride = self._batch * ranks
        begin, end = self._steps(stride, self._begin_loop(rank, worker, workers))
        self._job.check_range(begin * stride, (end - begin) * stride)
        return (
            self._make(step * stride + rank * self._batch, (step + 1) * stride)
            for step in range(begin + worker, end, workers)
        )

    def _make(self, first: int, position: int) -> Batch:
        job = self._job
        paths = torch.empty(
            (self._batch, *job.path_shape),
            dtype=_TYPES[job.dtype],
            device=job.device if job.device.startswith("cuda") else "cpu",
        )
        values = borrow_output("paths", paths)
        job.fill(first, values)
        if not job.label_names:
            labels = paths.new_empty((self._batch, 0), dtype=_TYPES[working_type(job.dtype)])
            return Batch(paths, labels, position)
        return Batch(paths, self._labels(first, values), position)

    def _labels(self, first: int, like: Values) -> torch.Tensor:
        draws = torch.from_dlpack(self._job.draws_of(first, self._batch, like))
        if self._job.paths_per_draw == 1:
            # Copy into PyTorch's memory, which its own allocator orders with its streams.
            return draws.clone()
        rows = torch.from_numpy(self._job.rows_in_draws(first, self._batch).astype("i8"))
        return draws[rows.to(draws.device)]
