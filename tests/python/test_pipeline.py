"""Pipeline."""

import gc
import itertools
import os
import queue
import sqlite3
import subprocess
import sys
import threading
import time

import hurstle
import numpy as np
import pytest
from hurstle import Pipeline
from numpy.testing import assert_allclose, assert_array_equal
from series import differenced, walk

SOURCE = """#include <hurstle/stage.h>
HST_STAGE void scale(int n, const double in[n], double by, double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = by * in[i];
}
HST_STAGE void tally(int n, const double in[n], const int bin[n], int counts[2], float out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        HST_ADD(counts[bin[i]], 1);
        out[i] = (float)in[i];
    }
}
"""
SCALE, TALLY = (hurstle.Stage(SOURCE, name, checks="all") for name in ("scale", "tally"))
ITEMS = [np.arange(1.0, length) for length in (4, 2, 9, 3)]


def counts_on(device):
    return np.zeros(2, "i4") if device == "cpu" else hurstle.Array(np.zeros(2, "i4"), device)


def test_items_come_in_order_and_a_pipeline_runs_again(cpu_or_cuda):
    doubled = Pipeline(ITEMS, device=cpu_or_cuda).stage(SCALE, by=2)
    looped = doubled.stage(SCALE, by=3).feed_back(4, every=2)
    for _ in range(2):
        assert [each.tolist() for each in doubled] == [(2 * each).tolist() for each in ITEMS]
    assert [each[0] for each in looped] == [18, 162] * 4
    assert "scale" in doubled.report


def test_tuples_and_an_output_that_stays(device):
    counts = counts_on(device)
    pairs = [(each[::-1], (each > 2).astype("i4")) for each in ITEMS]
    results = list(Pipeline(pairs, device=device).stage(TALLY, counts=counts))
    assert_array_equal(counts, [7, 7])
    assert_array_equal(results[0], np.array([3, 2, 1], "f4"), strict=True)
    assert_array_equal(next(iter(Pipeline(pairs, device=device))), pairs[0])


def test_differencing_carries_its_history(cpu_or_cuda):
    x = walk(2, 90)
    pieces = Pipeline(np.split(x, [3, 40], axis=1), device=cpu_or_cuda)
    assert_allclose(np.hstack(list(pieces.diff(0.4, window=9))), differenced(x, 0.4, 9), atol=1e-12)
    pairs = Pipeline([(x[0], np.zeros(90, "i4"))], device=cpu_or_cuda)
    (narrowed,) = pairs.stage(TALLY, counts=counts_on(cpu_or_cuda)).diff(1)
    assert_array_equal(narrowed[1:], np.diff(x[0].astype("f4")), strict=True)
    apart = list(pieces.diff(1, span="series"))
    expected = [np.diff(each, prepend=np.nan) for each in np.split(x, [3, 40], axis=1)]
    assert_array_equal(np.hstack(apart), np.hstack(expected))
    with pytest.raises(ValueError, match="span is 'none'; it must be one of 'piece', 'series'"):
        pieces.diff(1, span="none")


def test_a_simulation_as_the_source():
    keywords = {"hurst": 0.3, "steps": 64, "seed": 5, "first_path": 2, "device": "cpu"}
    paths = hurstle.simulate("fbm", paths=7, **keywords)
    assert_array_equal(
        np.vstack(list(Pipeline.simulate("fbm", paths=7, batch=3, **keywords))), paths
    )
    endless = Pipeline.simulate("fbm", batch=7, piece=20, **keywords).diff(0.4, expanding=True)
    first = np.hstack(list(itertools.islice(endless, 4)))
    assert_allclose(first, hurstle.diff(paths, 0.4, expanding=True), atol=1e-12)


def test_leaving_the_loop_stops_the_source():
    made = itertools.count()
    source = (np.full(3, float(index)) for index in made)
    for item in Pipeline(source, device="cpu", depth=3).stage(SCALE, by=1):
        if item[0] == 5:
            break
    assert next(made) <= 6 + 3 + 2
    for thread in threading.enumerate():
        if thread.name == "hurstle":
            thread.join(60)
            assert not thread.is_alive()


def failing(last):
    yield from ITEMS[:2]
    yield last()


@pytest.mark.parametrize(
    ("last", "error", "message"),
    [
        (lambda: {}["lost"], KeyError, "lost"),
        (lambda: np.ones((2, 2)), TypeError, "item 2 is float64 of rank 2, but the first was"),
        (lambda: np.ones(2, "f4"), TypeError, "item 2 is float32"),
        (lambda: np.ones(0), ValueError, "item 2"),
    ],
)
def test_the_items_before_a_failure_arrive(last, error, message):
    results = []
    with pytest.raises(error, match=message):
        results.extend(Pipeline(failing(last), device="cpu").stage(SCALE, by=1))
    assert len(results) == 2


def test_a_stage_that_fails_or_does_not_fit():
    pairs = [(np.ones(1), np.array([index], "i4")) for index in range(5)]
    with pytest.raises(RuntimeError, match=r"tally.*item 2"):
        list(Pipeline(pairs, device="cpu").stage(TALLY))
    with pytest.raises(ValueError, match="source gives"):
        list(Pipeline([np.ones((2, 2))], device="cpu").stage(SCALE, by=1))
    with pytest.raises(TypeError, match="no parameter"):
        Pipeline(ITEMS).stage(SCALE, gain=1)
    assert list(Pipeline([], device="cpu").stage(SCALE, by=1)) == []


def test_python_ends_in_the_middle_of_a_run():
    script = (
        "import hurstle, itertools\n"
        "run = iter(hurstle.Pipeline(itertools.repeat([1.0]), device='cpu'))\n"
        "print(next(run))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"[1.]\n", b"")


def live_source(items):
    """A generator that waits for input once it has given `items`, and what it then waits on."""
    feed, is_waiting = queue.SimpleQueue(), threading.Event()

    def generate():
        yield from items
        is_waiting.set()
        while (item := feed.get(timeout=60)) is not None:
            yield item

    return generate(), feed, is_waiting


def test_a_loop_can_be_left_while_its_source_waits_for_input():
    source, feed, is_waiting = live_source(ITEMS[:2])
    pipeline = Pipeline(source, device="cpu").stage(SCALE, by=1)
    for _ in pipeline:
        assert is_waiting.wait(60)
        break
    assert source.gi_running
    threading.Timer(0.1, lambda: [feed.put(item) for item in (*ITEMS[2:], None)]).start()
    # The read that was in progress takes one item with it.
    assert_array_equal(*pipeline, ITEMS[3])


def test_a_failure_is_raised_while_the_source_waits_for_input():
    source, feed, is_waiting = live_source([(np.ones(1), np.array([bin], "i4")) for bin in (0, 9)])
    with pytest.raises(RuntimeError, match=r"tally.*item 1"):
        list(Pipeline(source, device="cpu").stage(TALLY))
    assert source.gi_running or not is_waiting.is_set()
    feed.put(None)


def test_a_source_is_read_on_one_thread():
    def rows():
        connection = sqlite3.connect(":memory:")
        for row in connection.execute("VALUES (1.0, 2.0), (3.0, 4.0), (5.0, 6.0)"):
            yield np.array(row)
        connection.close()

    assert_array_equal(list(Pipeline(rows(), device="cpu")), [[1, 2], [3, 4], [5, 6]])


def test_a_source_may_reuse_its_array():
    def refilled(row):
        for index in range(50):
            row[:] = index
            yield row

    results = Pipeline(refilled(np.empty(10_000)), device="cpu")
    assert [set(each) for each in results] == [{index} for index in range(50)]


def test_a_fixed_input_is_as_it_was_when_the_stage_was_added():
    bins, counts = np.zeros(3, "i4"), counts_on("cpu")
    pipeline = Pipeline(ITEMS[:1], device="cpu").stage(TALLY, bin=bins, counts=counts)
    bins[:] = 1
    list(pipeline)
    assert_array_equal(counts, [3, 0])


def test_runs_that_are_left_or_fail_keep_no_threads():
    def threads():
        return len(os.listdir("/proc/self/task"))

    def run_each_kind():
        next(iter(Pipeline.simulate("bm", steps=4, batch=2, seed=1, device="cpu")))
        for source in (failing(lambda: 1 / 0), [np.ones((2, 2))]):
            with pytest.raises((ZeroDivisionError, ValueError)) as caught:
                list(Pipeline(source, device="cpu").stage(SCALE, by=1))
            failures.append(caught)

    failures = []
    run_each_kind()
    before = threads()
    gc.disable()
    try:
        for _ in range(10):
            run_each_kind()
        deadline = time.monotonic() + 10
        while threads() > before and time.monotonic() < deadline:
            time.sleep(0.01)
        assert threads() <= before
    finally:
        gc.enable()


@pytest.mark.parametrize(("in_child", "said"), [("break", ""), ("continue", "after fork")])
def test_a_child_that_is_forked_in_the_loop_does_not_hang(in_child, said):
    script = f"""
import hurstle, itertools, os, signal
pipeline = hurstle.Pipeline(itertools.repeat([1.0]), device="cpu")
child = None
try:
    for _ in pipeline:
        if child is None and (child := os.fork()):
            break
        signal.alarm(20)
        {in_child}
except RuntimeError as failure:
    print(failure)
print(os.waitpid(child, 0)[1] if child else next(iter(pipeline)), flush=True)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert said in result.stdout and result.stdout.endswith("[1.]\n0\n"), result.stderr
