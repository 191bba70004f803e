"""Keeps Ctrl-C working while the library is busy.

Python handles a signal only between its own instructions. So work that is not known to be quick
runs on another thread while the main one waits. Rows go in batches, and those not yet begun are
dropped; a piece that cannot be divided finishes in the background, with the arrays that it holds.
"""

import os
import threading
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

QUICK_SECONDS = 0.05
BATCH_SECONDS = 0.25
# A signal that lands on another thread does not end a wait.
POLL_SECONDS = 0.05
FIRST_BATCH_VALUES = 1 << 22


class Pace:
    """How many rows of one kind of work are known to be quick."""

    __slots__ = ("quick_rows",)

    def __init__(self) -> None:
        self.quick_rows = 0.0


def wait(event: threading.Event) -> None:
    while not event.wait(POLL_SECONDS):
        pass


def interruptibly(work: Callable[[], T], stop: Callable[[], object] | None = None) -> T:
    """Gives what `work` gives. On Ctrl-C it calls `stop`, if the work has begun."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    results: list[T] = []
    failures: list[BaseException] = []
    done = threading.Event()

    def guarded() -> None:
        try:
            results.append(work())
        except BaseException as failure:
            failures.append(failure)
        finally:
            done.set()

    try:
        try:
            threading.Thread(target=guarded, name="hurstle", daemon=True).start()
        except RuntimeError:
            # No thread can be had, as while Python shuts down.
            guarded()
        wait(done)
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
    least = rows
    if row_values is not None:
        least = max(4 * (os.cpu_count() or 1), FIRST_BATCH_VALUES // max(row_values, 1))
    stopped = threading.Event()
    busy = threading.Lock()

    def batches() -> None:
        start = 0
        while start < rows:
            size = max(least, int(pace.quick_rows * BATCH_SECONDS / QUICK_SECONDS))
            # Paths are made in pairs.
            end = min(rows, start + size + size % 2)
            with busy:
                if stopped.is_set():
                    return
                began = perf_counter()
                work(start, end)
            pace.quick_rows = (end - start) * QUICK_SECONDS / (perf_counter() - began)
            start = end

    def stop() -> None:
        stopped.set()
        while fills_out and not busy.acquire(timeout=POLL_SECONDS):
            pass
        if fills_out:
            busy.release()

    interruptibly(batches, stop)
