"""The rules for CUDA's streams, against a stand-in driver over host memory.

It shows which waits we ask for, and nothing of a real card: test_frameworks.py does that. Nothing
here may compile a kernel, since NVRTC would take the stand-in for a whole driver.
"""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import capsules
import hurstle
import numpy as np
import pytest
from capsules import Producer
from numpy.testing import assert_array_equal
from series import walk

STAND_IN = os.environ.get("HURSTLE_TEST_STAND_IN")
pytestmark = pytest.mark.skipif(not STAND_IN, reason="it needs a process of its own, from CTest")
DRIVER = STAND_IN and ctypes.CDLL(STAND_IN)
X = walk(3, 80)
OTHER_STREAM = 0x7000


def fetched_estimate(x):
    """By a method that has no kernel, so that the series are copied to the host."""
    return hurstle.estimate(x, method="elw", increments=True).d


@pytest.fixture
def waits():
    hurstle.trim_memory()
    counter = ctypes.c_int.in_dll(DRIVER, "card_waits")
    counter.value = 0
    return counter


class WithInterface:
    def __init__(self, array, **more):
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__ | more


def address(array):
    managed = capsules.consume(array.__dlpack__())
    data = managed.tensor.data
    capsules.delete(managed)
    return data


@pytest.mark.parametrize("stream", [None, 1, 2])
def test_memory_lent_to_a_default_stream_is_reused_without_a_wait(waits, stream):
    x = hurstle.Array(X)
    first = address(x)
    managed = capsules.consume(x.__dlpack__(stream=stream))
    assert_array_equal(capsules.values_of(managed.tensor, "f8"), X)
    capsules.delete(managed)
    del x
    assert address(hurstle.Array(X)) == first
    assert waits.value == 0


@pytest.mark.parametrize("stream", [OTHER_STREAM, -1])
def test_memory_lent_to_another_stream_is_reused_only_after_a_wait(waits, stream):
    x = hurstle.Array(X)
    first = address(x)
    managed = capsules.consume(x.__dlpack__(stream=stream))
    del x
    held = hurstle.Array(X)
    assert address(held) != first
    capsules.delete(managed)
    assert waits.value == 0
    assert address(hurstle.Array(X)) == first
    assert waits.value == 1


def test_we_wait_before_we_touch_what_another_stream_may_be_writing(waits):
    x = hurstle.Array(X)
    interface = x.__cuda_array_interface__
    expected = {"version": 3, "shape": (3, 80), "typestr": "<f8", "strides": None, "stream": None}
    assert interface.items() >= expected.items() and waits.value == 0
    assert ctypes.string_at(interface["data"][0], X.nbytes) == X.tobytes()
    for use in (np.asarray, fetched_estimate, lambda x: x.__dlpack__(stream=OTHER_STREAM)):
        waits.value = 0
        use(x)
        assert waits.value > 0
    waits.value = 0
    x.__dlpack__(stream=-1)
    assert waits.value == 0


def test_streams_that_the_specification_forbids():
    x = hurstle.Array(X)
    for stream, error in ((0, ValueError), (-2, ValueError), ("default", TypeError)):
        with pytest.raises(error, match="stream"):
            x.__dlpack__(stream=stream)


def test_an_empty_array_has_no_address():
    x = hurstle.Array(X[:0])
    assert address(x) is None and x.__cuda_array_interface__["data"] == (0, False)


@pytest.mark.parametrize("version", [None, (1, 1)])
@pytest.mark.parametrize("device", [(2, 0), (13, 0)], ids=["device", "managed"])
def test_a_producer_is_told_our_stream(version, device):
    producer = Producer(X[::2], version, device)
    assert_array_equal(fetched_estimate(producer), fetched_estimate(X[::2]))
    assert (producer.streams, producer.deletions) == ([1], 1)


def test_the_stream_of_an_array_interface_is_waited_for():
    given = WithInterface(X[::2], stream=OTHER_STREAM)
    assert_array_equal(fetched_estimate(given), fetched_estimate(X[::2]))
    assert ctypes.c_size_t.in_dll(DRIVER, "last_named_stream").value == OTHER_STREAM
    out = WithInterface(np.zeros_like(X))
    assert hurstle.undiff(X, 1, expanding=True, out=out) is out
    assert_array_equal(out.array, hurstle.undiff(X, 1, expanding=True))


def test_array_interfaces_that_are_refused():
    frozen = np.zeros_like(X)
    frozen.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        hurstle.diff(X, 1, out=WithInterface(frozen))
    with pytest.raises(ValueError, match="mask"):
        hurstle.adf(WithInterface(X, mask=X))
    with pytest.raises(ValueError, match="whole elements"):
        hurstle.adf(WithInterface(X, strides=(644, 8)))
    with pytest.raises(TypeError, match="float16"):
        hurstle.adf(WithInterface(X.astype("f2")))
    with pytest.raises(RuntimeError, match="there is no cuda:1"):
        hurstle.adf(Producer(X, device=(2, 1)))


def test_nvrtc_is_found_in_a_wheel_on_pythons_path():
    real = [path for folder in sys.path for path in Path(folder).glob("nvidia/cu13/lib")]
    real += Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")).glob("lib*")
    real = [folder for folder in real if (folder / "libnvrtc.so.13").exists()]
    if not real:
        pytest.skip("there is no NVRTC 13 to put in one")
    Path("site/nvidia/cu13").mkdir(parents=True)
    Path("site/nvidia/cu13/lib").symlink_to(real[0])
    script = "import hurstle, sys; sys.path[:] = ['site']; print(hurstle.devices()[1].compiler)"
    bare = {"PYTHONPATH": os.environ["PYTHONPATH"], "LD_LIBRARY_PATH": os.path.dirname(STAND_IN)}
    words = [sys.executable, "-B", "-c", script]
    result = subprocess.run(words, env=bare | {"LD_DEBUG": "files"}, capture_output=True, text=True)
    assert result.stdout.startswith("NVRTC 13")
    assert f"calling init: {Path.cwd()}/site/nvidia/cu13/lib/libnvrtc.so.13" in result.stderr
