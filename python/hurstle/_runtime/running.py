"""Keeps Ctrl-C working while the library is busy.

Python handles a signal only between its own instructions. So work that is not known to be quick
runs on another thread while the main one waits. Rows go in batches, and those not yet begun are
dropped; a piece that cannot be divided finishes in the background, with the arrays that it holds.
"""

from __future__ import annotations

import _thread
import functools
import os
import threading
from collections.abc import Callable, Hashable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

QUICK_SECONDS = 0.05
BATCH_SECONDS = 0.25
# A signal that lands on another thread does not end a wait.
POLL_SECONDS = 0.05
FIRST_BATCH_VALUES = 1 << 22
FIRST_BATCH_ROWS = 4 * (os.cpu_count() or 1)


class Pace:
    """How many rows of one kind of work are known to be quick."""

    __slots__ = ("quick_rows",)

    def __init__(self) -> None:
        self.quick_rows = 0.0


@functools.lru_cache(maxsize=1024)
def _known_pace(*_key: int) -> Pace:
    return Pace()


def pace_of(length: int, *kind_of_work: Hashable) -> Pace:
    """Lengths within a doubling share one, so a loop over unlike series needs no second thread.

    Only a hash of the kind is kept, since that may hold large arrays.
    """
    return _known_pace(length.bit_length(), hash(kind_of_work))


def acquire(lock: _thread.LockType | threading.Semaphore) -> None:
    while not lock.acquire(timeout=POLL_SECONDS):
        pass


def interruptibly(work: Callable[[], T], stop: Callable[[], object] | None = None) -> T:
    """Gives what `work` gives. On Ctrl-C it calls `stop` and raises, and `work` runs on."""
    if threading.get_ident() != threading.main_thread().ident:
        return work()
    results: list[T] = []
    failures: list[BaseException] = []
    running = threading.Lock()
    running.acquire()

    def guarded() -> None:
        try:
            results.append(work())
        except BaseException as failure:
            failures.append(failure)
        finally:
            running.release()

    try:
        try:
            # A Thread would wait to hear that it has started, which doubles the cost.
            _thread.start_new_thread(guarded, ())
        except RuntimeError:
            # No thread can be had, as while Python shuts down.
            guarded()
        acquire(running)
    except BaseException:
        if stop:
            stop()
        raise
    if failures:
        raise failures.pop()
    return results.pop()


def run_rows(
    pace: Pace,
    rows: int,
    work: Callable[[int, int], object],
    *,
    row_values: int | None,
    fills_out: bool = False,
) -> None:
    """Calls `work(start, stop)` to cover the rows: only once if `row_values` is None.

    With `fills_out`, Ctrl-C waits for the batch in progress, so that nothing writes to the caller's
    array afterwards. A second one does not.
    """
    if rows <= pace.quick_rows:
        work(0, rows)
        return
    min_rows = rows
    if row_values is not None:
        min_rows = max(FIRST_BATCH_ROWS, FIRST_BATCH_VALUES // max(row_values, 1))
    is_stopped = False
    busy = threading.Lock()

    def batches() -> None:
        start = 0
        while start < rows:
            size = max(min_rows, int(pace.quick_rows * BATCH_SECONDS / QUICK_SECONDS))
            # An even size, since the simulator makes paths in pairs.
            end = min(rows, start + size + size % 2)
            with busy:
                if is_stopped:
                    return
                began = perf_counter()
                work(start, end)
            pace.quick_rows = (end - start) * QUICK_SECONDS / (perf_counter() - began)
            start = end

    def stop() -> None:
        nonlocal is_stopped
        is_stopped = True
        if fills_out:
            acquire(busy)
            busy.release()

    interruptibly(batches, stop)
