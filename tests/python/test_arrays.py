"""DLPack in and out, and arrays that stay on a device."""

import gc
import pickle
import sys
import weakref

import capsules
import hurstle
import numpy as np
import pytest
from capsules import Producer
from hurstle import _core
from numpy.testing import assert_allclose, assert_array_equal
from series import differenced, walk

X = walk(3, 50)


@pytest.mark.parametrize("version", [None, (1, 0), (1, 7)])
@pytest.mark.parametrize("x", [X, X[::-1, ::2], X.astype("i2"), X[:0]])
def test_a_capsule_is_taken_and_deleted_once(version, x):
    producer = Producer(x, version, flags=1)
    assert_allclose(hurstle.diff(producer, 0.4, window=5), differenced(x, 0.4, 5), atol=1e-12)
    assert (producer.streams, producer.deletions) == ([None], 1)
    used = b"used_dltensor_versioned" if version else b"used_dltensor"
    assert capsules.name_of(producer.capsules[0]) == used


@pytest.mark.parametrize("version", [None, (1, 0)])
@pytest.mark.parametrize("device", [(1, 0), (3, 0)], ids=["cpu", "pinned"])
def test_out_is_written_through_its_capsule(version, device):
    out = Producer(np.zeros((3, 50)), version, device, has_strides=False)
    assert hurstle.diff(X, 0.4, window=5, out=out) is out
    assert_array_equal(out.array, hurstle.diff(X, 0.4, window=5))
    assert out.deletions == 1


@pytest.mark.parametrize("flags", [1, 2], ids=["read-only", "copied"])
def test_out_that_could_not_reach_its_owner_is_refused(flags):
    out = Producer(np.zeros((3, 50)), flags=flags)
    with pytest.raises(ValueError, match="out is read-only"):
        hurstle.diff(X, 0.4, window=5, out=out)
    gc.collect()
    assert out.deletions == 1 and not out.array.any()


def test_capsules_that_cannot_be_read():
    newer = Producer(X, (2, 0))
    with pytest.raises(BufferError, match=r"DLPack 2\.0"):
        hurstle.adf(newer)
    # It is left unused, so its own destructor deletes it.
    assert capsules.name_of(newer.capsules[0]) == b"dltensor_versioned"
    with pytest.raises(BufferError, match="type 10"):
        hurstle.adf(Producer(X, device=(10, 0)))
    with pytest.raises(TypeError, match="float32 or float64"):
        hurstle.adf(Producer(X + 0j))
    used = Producer(X)
    hurstle.adf(used)
    used.__dlpack__ = lambda **_: used.capsules[0]
    with pytest.raises(BufferError, match="not an unused"):
        hurstle.adf(used)


def test_numpys_own_capsules_leave_no_reference_behind():
    x = X.copy()

    class Wrapped:
        __dlpack__ = x.__dlpack__
        __dlpack_device__ = x.__dlpack_device__

    before = sys.getrefcount(x)
    for given in (x, Wrapped()):
        assert_array_equal(hurstle.diff(given, 1), hurstle.diff(X, 1))
    assert sys.getrefcount(x) == before


def test_work_stays_where_the_array_is(gpu):
    x = hurstle.Array(walk(2, 3, 50), gpu)
    assert (x.shape, x.ndim, x.size, len(x), x.dtype, x.device[:-2]) == (
        (2, 3, 50),
        3,
        300,
        2,
        "f8",
        gpu,
    )
    host = np.asarray(x)
    y = hurstle.diff(x, 0.4, window=5)
    assert type(y) is hurstle.Array and y.device == x.device
    assert_allclose(y, differenced(host, 0.4, 5), atol=1e-12)
    for keywords in (
        {"d": 1, "axis": 1},
        {"d": [[0, 1, 2]] * 2, "warmup": "drop"},
        {"d": 1, "log": True},
    ):
        assert_allclose(hurstle.diff(x, **keywords), hurstle.diff(host, **keywords), atol=1e-12)
    levels = hurstle.undiff(y, 0.4, window=5, history=x)
    assert levels.device == x.device
    assert_allclose(levels, host)
    assert_allclose(hurstle.kpss(x).statistic, hurstle.kpss(host).statistic, rtol=1e-8)
    assert_array_equal(pickle.loads(pickle.dumps(x)), host)
    with pytest.raises(ValueError, match=f"device is 'cpu', but an array is on {gpu}"):
        hurstle.diff(x, 1, device="cpu")


@pytest.mark.parametrize("dtype", ["i8", "?"])
def test_integers_are_widened_on_the_device(gpu, dtype):
    x = (X - 100).astype(dtype)
    assert_array_equal(hurstle.diff(hurstle.Array(x, gpu), 1), differenced(x, 1, 2))


def test_out_on_either_side(gpu):
    out = hurstle.Array(np.zeros((4, 33)), gpu)
    assert hurstle.simulate("fbm", steps=32, seed=1, out=out) is out
    assert_allclose(out, hurstle.simulate("fbm", steps=32, paths=4, seed=1), atol=1e-12)
    host = np.empty((4, 33))
    assert_array_equal(hurstle.diff(out, 1, out=host), differenced(out, 1, 2))
    assert_array_equal(hurstle.diff(host, 0, out=out), host)


@pytest.mark.parametrize("max_version", [None, (0, 8), (1, 0), (2, 1)])
def test_a_capsule_keeps_the_array_until_it_is_deleted(gpu, max_version):
    x = hurstle.Array(X.astype("f4"), gpu)
    alive = weakref.ref(x)
    managed = capsules.consume(x.__dlpack__(max_version=max_version))
    tensor = managed.tensor
    assert tuple(tensor.device) == x.__dlpack_device__() == (2 if gpu == "cuda" else 4, 0)
    assert (tensor.code, tensor.bits, tensor.lanes, tensor.offset) == (2, 32, 1, 0)
    assert (tensor.rank, tensor.shape[:2], tensor.strides[:2]) == (2, [3, 50], [50, 1])
    if max_version and max_version[0]:
        assert (tuple(managed.version), managed.flags) == ((1, 0), 0)
    else:
        assert type(managed) is capsules.Unversioned
    unused = x.__dlpack__(max_version=max_version)
    del x, unused
    assert alive()
    capsules.delete(managed)
    assert not alive()


def test_copies_are_made_only_on_request_and_say_so(gpu):
    x = hurstle.Array(X, gpu)
    shared, copied, on_host = (
        capsules.consume(x.__dlpack__(max_version=(1, 0), **keywords))
        for keywords in ({"copy": False}, {"copy": True}, {"dl_device": (1, 0)})
    )
    assert (shared.flags, copied.flags, on_host.flags) == (0, 2, 2)
    assert shared.tensor.data != copied.tensor.data
    assert_array_equal(capsules.values_of(on_host.tensor, "f8"), X)
    for managed in (shared, copied, on_host):
        capsules.delete(managed)
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        assert_array_equal(np.from_dlpack(x, device="cpu"), X)
    with pytest.raises(BufferError, match="without a copy"):
        x.__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(TypeError, match="copy must be True or False"):
        x.__dlpack__(dl_device=(1, 0), copy="false")
    with pytest.raises(BufferError, match="cannot go"):
        x.__dlpack__(dl_device=(10, 0))
    with pytest.raises(ValueError, match="must be None"):
        x.__dlpack__(stream=1, dl_device=(1, 0))
    assert hasattr(x, "__cuda_array_interface__") == (gpu == "cuda")


def test_nothing_leaks(gpu):
    x = hurstle.Array(X, gpu)

    def state_after(calls):
        for _ in range(calls):
            capsules.delete(capsules.consume(hurstle.diff(x, 1).__dlpack__(max_version=(1, 0))))
        gc.collect()
        return _core.memory_describe(x.device), sys.getallocatedblocks()

    memory, blocks = state_after(50)
    later_memory, later_blocks = state_after(1000)
    assert later_memory == memory and later_blocks - blocks < 200
    hurstle.trim_memory()
    assert memory["cached_bytes"] > 0 == _core.memory_describe(x.device)["cached_bytes"]
