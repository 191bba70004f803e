"""One run of a pipeline: it is built and run on a thread of its own, and a loop is its sink."""

from __future__ import annotations

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

import numpy as np

from hurstle import _core
from hurstle._interop.array import Shape, packed_strides
from hurstle._interop.exchange import host_array
from hurstle._runtime.keywords import DTYPES
from hurstle._runtime.plans import retrying
from hurstle._runtime.running import POLL_SECONDS
from hurstle._stages.pipeline_source import SourceReader

T = TypeVar("T")


class Builder:
    """A pipeline of the library's, while it is put together."""

    def __init__(self, device: str, depth: int) -> None:
        self.device = device
        self.handle = _core.pipeline_create(device, depth)
        self.dtype: np.dtype[Any] | None = None  # of the first array of an item so far
        self.length = 0  # of a whole series, if known


Step = Callable[[Builder], None]


def _get(waiting: queue.SimpleQueue[T]) -> T:
    """A wait that Ctrl-C ends."""
    while True:
        with contextlib.suppress(queue.Empty):
            return waiting.get(timeout=POLL_SECONDS)


class Run:
    """Its thread frees the library's pipeline, and so that pipeline's threads, however it ends.

    Args:
        reader: The source, unless a step adds one.
        begin: Makes an empty pipeline, given the type of the source's first array.
        steps: These also keep alive the arrays that the run writes.
    """

    def __init__(
        self,
        reader: SourceReader | None,
        begin: Callable[[np.dtype[Any] | None], Builder],
        steps: Sequence[Step],
    ) -> None:
        self.report = ""
        self._reader = reader
        self._begin = begin
        self._steps = steps
        self._builder: Builder | None = None
        self._results: queue.SimpleQueue[Any] = queue.SimpleQueue()  # None is the last
        self._room: queue.SimpleQueue[None] = queue.SimpleQueue()  # for one result not yet taken
        self._room.put(None)
        self._failure: BaseException | None = None
        self._is_left = False

    def _sink(self, arrays: list[tuple[int, int, Shape]]) -> None:
        if self._is_left:
            return
        self._room.get()
        views = [
            host_array(None, data, DTYPES[code], shape, packed_strides(shape), read_only=True)
            for data, code, shape in arrays
        ]
        try:
            copies = tuple(retrying(each.copy) for each in views)
        except MemoryError as failure:
            self._failure = failure
            raise
        self._results.put(copies[0] if len(copies) == 1 else copies)

    def _build_and_run(self) -> None:
        dtype = None
        if reader := self._reader:
            while (first := reader.peek()) is None and not self._is_left:
                continue
            if not first:
                return
            dtype = first[0].dtype
            del first
        self._builder = builder = self._begin(dtype)
        try:
            if reader:
                _core.pipeline_add_source(builder.handle, reader.take, reader.ports)
                builder.dtype = dtype
            for step in self._steps:
                retrying(step, builder)
            if not self._is_left:
                _core.pipeline_run(builder.handle, self._sink)
                self.report = _core.pipeline_report(builder.handle)
        finally:
            _core.pipeline_free(builder.handle)

    def _work(self) -> None:
        try:
            self._build_and_run()
        except BaseException as failure:
            # The library reports the earliest item's failure, which need not be the source's.
            if self._reader and str(failure).startswith("source"):
                self._failure = self._failure or self._reader.failure
            if not self._is_left:
                self._failure = self._failure or failure
        finally:
            self._results.put(None)

    def _cancel(self) -> None:
        self._is_left = True
        if self._builder:
            _core.pipeline_cancel(self._builder.handle)
        self._room.put(None)
        if self._reader:
            self._reader.stop()

    def results(self) -> Generator[Any, None, None]:
        process, thread = os.getpid(), threading.get_ident()
        try:
            if self._reader:
                self._reader.start()
            threading.Thread(target=self._work, name="hurstle", daemon=True).start()
            while (result := _get(self._results)) is not None:
                self._room.put(None)
                yield result
                if os.getpid() != process:
                    raise RuntimeError(
                        "a pipeline's loop cannot go on after fork; begin a new one in this process"
                    )
        except BaseException as cause:
            # A forked child has none of the run's threads.
            if os.getpid() == process:
                self._cancel()
                # No other thread runs once Python shuts down, and the garbage collector may close
                # the loop on one of the run's own.
                can_wait = threading.get_ident() == thread and not sys.is_finalizing()
                if isinstance(cause, GeneratorExit) and can_wait:
                    while _get(self._results) is not None:
                        continue
                    self._stop_reader()
            raise
        self._stop_reader()
        if self._failure:
            raise self._failure

    def _stop_reader(self) -> None:
        if self._reader:
            self._reader.stop()
            self._reader.wait()
