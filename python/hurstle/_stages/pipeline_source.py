"""A Python iterable as the source of a pipeline."""

from __future__ import annotations

import queue
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from hurstle import _core
from hurstle._interop.array import Values, view
from hurstle._interop.exchange import borrow
from hurstle._interop.labels import refuse_table
from hurstle._runtime.keywords import CODES, DTYPES
from hurstle._runtime.running import POLL_SECONDS

# How long a loop that is left waits for the item that is being read.
GRACE_SECONDS = 1.0
_END = object()

# By the id of their sources, the threads of finished runs, which may still be waiting for an item.
_stopped: weakref.WeakValueDictionary[int, threading.Thread] = weakref.WeakValueDictionary()


class SourceReader:
    """Reads an iterable on one thread of its own, from `iter` to the last item.

    So the source may hold what belongs to a thread, such as an SQLite connection, and a run can end
    while the source waits for input. An item is read only once the one before has been copied,
    since a source may reuse its memory.
    """

    def __init__(self, source: Iterable[Any]) -> None:
        self.ports: tuple[tuple[int, int], ...] = ()  # the first item's types and ranks
        self.failure: BaseException | None = None
        self._source = source
        self._requests: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[list[Values] | BaseException] = queue.SimpleQueue()
        self._item: list[Values] | None = None
        self._is_taken = False  # the library has been given the item
        self._is_stopped = False
        # A generator cannot be entered twice at once.
        earlier = _stopped.get(id(source)) if isinstance(source, Iterator) else None
        self._thread = threading.Thread(
            target=self._serve, args=(earlier,), name="hurstle", daemon=True
        )

    def start(self) -> None:
        self._thread.start()

    def _serve(self, earlier: threading.Thread | None) -> None:
        try:
            if earlier:
                earlier.join()
            items = iter(self._source)
            index = 0
            while not self._is_stopped:
                self._replies.put(self._read(items, f"item {index}"))
                self._requests.get()
                index += 1
        except BaseException as failure:
            self._replies.put(failure)

    def _read(self, items: Iterator[Any], name: str) -> list[Values]:
        """The next item's arrays, or none at the end."""
        item = next(items, _END)
        if item is _END:
            return []
        arrays = []
        for each in item if isinstance(item, tuple) else [item]:
            refuse_table(name, each)
            arrays.append(borrow(name, each))
        if not arrays:
            raise ValueError(f"{name} has no arrays")
        ports = tuple((CODES[each.dtype], each.ndim) for each in arrays)
        self.ports = self.ports or ports
        if ports != self.ports:
            now, first = (
                " and ".join(f"{DTYPES[code]} of rank {rank}" for code, rank in each)
                for each in (ports, self.ports)
            )
            raise TypeError(f"{name} is {now}, but the first was {first}")
        return arrays

    def peek(self) -> list[Values] | None:
        """The next item, which is empty at the end; or None if it has not come in a short wait."""
        if self._is_taken:
            self._item, self._is_taken = None, False
            self._requests.put(None)
        if self._item is None:
            try:
                reply = self._replies.get(timeout=POLL_SECONDS)
            except queue.Empty:
                return None
            if isinstance(reply, BaseException):
                self.failure = reply
                raise reply
            self._item = reply
        return self._item

    def take(self) -> tuple[_core._View, ...] | None:
        """As `peek`, for the library. The item's memory is kept until the next call."""
        item = self.peek()
        if item is None:
            return None
        self._is_taken = True
        return tuple(map(view, item))

    def stop(self) -> None:
        self._is_stopped = True
        self._requests.put(None)
        if self._thread.ident is not None:
            _stopped[id(self._source)] = self._thread

    def wait(self) -> None:
        """After `stop`: lets a read in progress end, so that the caller can close its files."""
        self._thread.join(GRACE_SECONDS)
