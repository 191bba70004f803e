"""The caches of plans and blocks: their caps, and that they make way for work."""

import ctypes
import subprocess
import sys

import hurstle
import numpy as np
import pytest
from hurstle import _core
from hurstle._runtime import plans


class Heap(ctypes.Structure):
    """glibc's mallinfo2."""

    NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in NAMES.split()]


def heap_bytes():
    describe = getattr(ctypes.CDLL(None), "mallinfo2", None) or pytest.skip("no mallinfo2")
    describe.restype = Heap
    heap = describe()
    return heap.uordblks + heap.hblkhd


def simulate(index):
    """Its plan has a spectrum for each path, and is many times the size of the result."""
    hurst = np.linspace(0.1, 0.4, 8)
    hurstle.simulate("fbm", hurst=hurst, paths=8, steps=4096 - index, seed=1, device="cpu")


def difference(index):
    hurstle.diff(np.ones(2**16), 0.1 + index / 100, expanding=True, method="fft", device="cpu")


@pytest.mark.parametrize("call", [simulate, difference])
def test_plans_are_capped_by_the_bytes_that_they_hold(call, monkeypatch):
    cap = 16 << 20
    monkeypatch.setattr(plans, "MAX_BYTES", cap)
    call(0)
    hurstle.trim_memory()
    before = heap_bytes()
    for index in range(40):
        call(index)
    _core.memory_trim("cpu")
    assert cap / 2 < heap_bytes() - before < cap * 1.25


def test_a_plan_is_not_kept_if_the_memory_limit_is_too_near(monkeypatch):
    monkeypatch.setattr(plans, "_ceiling", lambda: 1 << 20)
    simulate(0)
    hurstle.trim_memory()
    before = heap_bytes()
    simulate(1)
    _core.memory_trim("cpu")
    assert heap_bytes() - before < 1 << 20


def test_the_caches_are_emptied_before_memory_is_refused():
    script = """
import hurstle, numpy as np, resource
hurstle.set_threads(1)
job = {"seed": 1, "device": "cpu"}
hurstle.simulate("bm", steps=1023, **job)
for index in range(6):
    hurstle.simulate("fgn", hurst=0.1 + index / 10, steps=2**20, **job)
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + (16 << 20), resource.RLIM_INFINITY))
print(hurstle.simulate("bm", steps=1023, paths=10_000, **job).shape)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "(10000, 1024)\n", result.stderr
