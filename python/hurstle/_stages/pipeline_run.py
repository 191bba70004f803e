"""The two ends of a running pipeline: Python's iterator as its source, and a loop as its sink."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator
from typing import Any

from hurstle import _core
from hurstle._interop.array import Shape, Values, packed_strides, view
from hurstle._interop.exchange import borrow, host_array
from hurstle._interop.frames import refuse_table
from hurstle._runtime.keywords import CODES, DTYPES
from hurstle._runtime.running import acquire

_END = object()


class Feed:
    """Reads the first item at once, since it shows what the others must be like."""

    def __init__(self, items: Iterator[Any]) -> None:
        self.failure: BaseException | None = None
        self._items = items
        self._index = 0
        # It keeps an item's memory while the library copies it.
        self._held = self._read()
        self.dtypes = [each.dtype for each in self._held]
        self.ports = tuple((CODES[each.dtype], each.ndim) for each in self._held)

    def _read(self) -> list[Values]:
        item = next(self._items, _END)
        if item is _END:
            return []
        name = f"item {self._index}"
        arrays = []
        for each in item if isinstance(item, tuple) else [item]:
            refuse_table(name, each)
            arrays.append(borrow(name, each))
        if not arrays:
            raise ValueError(f"{name} has no arrays")
        return arrays

    def _check(self) -> None:
        ports = tuple((CODES[each.dtype], each.ndim) for each in self._held)
        if ports and ports != self.ports:
            now, first = (
                " and ".join(f"{DTYPES[code]} of rank {rank}" for code, rank in each)
                for each in (ports, self.ports)
            )
            raise TypeError(f"item {self._index} is {now}, but the first was {first}")

    def next_item(self) -> tuple[_core._View, ...]:
        try:
            if self._index:
                self._held = self._read()
                self._check()
        except BaseException as failure:
            self.failure = failure
            raise
        self._index += 1
        return tuple(map(view, self._held))


class _Run:
    """Runs on a thread of its own, which waits while a result is not yet taken."""

    def __init__(self, pipeline: _core._Handle, held: object) -> None:
        self.pipeline = pipeline
        self.held = held
        self.results: deque[Any] = deque()
        self.ready = threading.Semaphore(0)
        self.room = threading.Semaphore(1)
        self.done = threading.Semaphore(0)
        self.failure: BaseException | None = None
        self.is_wanted = True

    def _take(self, arrays: list[tuple[int, int, Shape]]) -> None:
        if self.is_wanted:
            self.room.acquire()
        try:
            copies = tuple(
                host_array(None, data, DTYPES[code], shape, packed_strides(shape), True).copy()
                for data, code, shape in arrays
            )
        except MemoryError as failure:
            self.failure = failure
            raise
        self.results.append(copies[0] if len(copies) == 1 else copies)
        self.ready.release()

    def work(self) -> None:
        try:
            _core.pipeline_run(self.pipeline, self._take)
        except BaseException as failure:
            self.failure = self.failure or failure
        finally:
            self.done.release()
            self.ready.release()

    def stop(self) -> None:
        self.is_wanted = False
        _core.pipeline_cancel(self.pipeline)
        self.room.release()


def results_of(
    pipeline: _core._Handle, feed: Feed | None, held: object
) -> Generator[Any, None, None]:
    """Runs a pipeline. `held` lives for as long as the run does."""
    run = _Run(pipeline, held)
    reader = threading.get_ident()
    threading.Thread(target=run.work, name="hurstle", daemon=True).start()
    try:
        while True:
            acquire(run.ready)
            if not run.results:
                break
            run.room.release()
            yield run.results.popleft()
    except GeneratorExit:
        run.stop()
        # No other thread runs once Python shuts down, and the garbage collector may call this on
        # one of the run's own.
        if threading.get_ident() == reader and not sys.is_finalizing():
            acquire(run.done)
        raise
    except BaseException:
        run.stop()
        raise
    if run.failure:
        # The library reports the earliest item's failure, which need not be the source's.
        if feed and feed.failure and str(run.failure).startswith("source"):
            raise feed.failure
        raise run.failure
