"""Sharing memory with PyTorch, JAX, CuPy and Numba. Most of it needs an NVIDIA GPU.

With HURSTLE_TEST_REQUIRE=cuda a missing card or library fails, and is not skipped.
"""

import gc
import importlib
import os
import sys

import hurstle
import numpy as np
import pytest
from conftest import REQUIRED
from hurstle import _core
from numpy.testing import assert_allclose, assert_array_equal
from series import differenced, walk

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
X = walk(3, 50).astype("f4")
# About a fifth of a second, in which work on another stream would get ahead if it could.
DELAY_CYCLES = 4 * 10**8
DELAY = """extern "C" __global__ void delay(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


def need(name):
    return importlib.import_module(name) if "cuda" in REQUIRED else pytest.importorskip(name)


def make(seed, **keywords):
    keywords = {"steps": 256, "paths": 64, "dtype": "f32", "device": "cuda"} | keywords
    return hurstle.simulate("fgn", seed=seed, **keywords)


def address(array):
    return array._memory.data


class Torch:
    def __init__(self):
        self.module = need("torch")
        self.take = self.module.from_dlpack

    def upload(self, x):
        return self.module.from_numpy(x).cuda()

    def download(self, x):
        return x.cpu().numpy()

    def address(self, x):
        return x.data_ptr()

    def used_bytes(self):
        return self.module.cuda.memory_allocated()

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def delay(self):
        self.module.cuda._sleep(DELAY_CYCLES)

    def wait(self):
        self.module.cuda.synchronize()


class CuPy:
    def __init__(self):
        self.module = need("cupy")
        self.take = self.module.from_dlpack
        self.upload = self.module.asarray
        self.download = self.module.asnumpy
        self.kernel = self.module.RawKernel(DELAY, "delay")

    def address(self, x):
        return x.data.ptr

    def used_bytes(self):
        return self.module.get_default_memory_pool().used_bytes()

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def delay(self):
        self.kernel((1,), (1,), (np.int64(DELAY_CYCLES),))

    def wait(self):
        self.module.cuda.Device().synchronize()


class Jax:
    def __init__(self):
        self.module = need("jax")
        self.take = need("jax.dlpack").from_dlpack
        self.upload = self.module.numpy.asarray
        self.download = np.asarray

    def address(self, x):
        return x.unsafe_buffer_pointer()

    def used_bytes(self):
        return self.module.devices()[0].memory_stats()["bytes_in_use"]

    def wait(self):
        self.module.numpy.zeros(1).block_until_ready()


@pytest.fixture(params=[Torch, CuPy, Jax])
def library(request, cuda):
    return request.param()


@pytest.fixture(params=[Torch, CuPy])
def with_streams(request, cuda):
    return request.param()


def test_our_result_is_shared_and_outlives_our_handle(library):
    ours = make(1)
    expected = np.asarray(ours)
    theirs = library.take(ours)
    assert library.address(theirs) == address(ours)
    del ours
    make(2)
    assert_array_equal(library.download(theirs), expected, strict=True)


def test_their_array_is_read_where_it_lies(library, monkeypatch):
    seen = []
    for name in ("panel_create", "fit_transform"):
        call = getattr(_core, name)
        monkeypatch.setattr(
            _core, name, lambda *given, call=call: seen.append(given) or call(*given)
        )
    theirs = library.upload(X)
    result = hurstle.diff(theirs, 0.4, window=5)
    assert seen[0][0]["values"][0] == library.address(theirs) and seen[1][2][0] == address(result)
    assert_allclose(library.download(library.take(result)), differenced(X, 0.4, 5), atol=1e-4)
    assert_allclose(hurstle.diff(theirs[::2, ::3], 1), differenced(X[::2, ::3], 1, 2), atol=1e-4)
    counts = X.astype("i4")
    assert_array_equal(hurstle.diff(library.upload(counts), 1), differenced(counts, 1, 2))


def test_out_is_their_array(with_streams):
    theirs = with_streams.upload(np.zeros((64, 512), "f4"))
    half = theirs[:, ::2]
    assert make(1, out=half) is half
    assert_array_equal(with_streams.download(half), make(1))
    assert not with_streams.download(theirs[:, 1::2]).any()


def test_we_wait_for_input_that_another_stream_is_still_writing(with_streams):
    theirs = with_streams.upload(np.zeros_like(X))
    later = with_streams.upload(X)
    # Loading a kernel waits for the whole card, which would hide a missing wait.
    theirs += 0 * later
    hurstle.diff(theirs, 1)
    with with_streams.side_stream():
        with_streams.delay()
        with_streams.wait()
        with_streams.delay()
        theirs += later
        result = hurstle.diff(theirs, 1)
    assert_allclose(result, differenced(X, 1, 2), atol=1e-4)


def test_we_do_not_reuse_memory_that_another_stream_is_still_reading(with_streams):
    expected = 2 * np.asarray(make(1))
    with with_streams.side_stream():
        for _ in range(2):
            ours = make(1)
            first = address(ours)
            theirs = with_streams.take(ours)
            with_streams.delay()
            doubled = theirs * 2
            del ours, theirs
            assert address(make(2)) == first
            assert_array_equal(with_streams.download(doubled), expected)
            del doubled


def test_a_tensor_of_parameters_is_read_where_it_lies_and_checked(cuda):
    torch = need("torch")
    hurst = torch.linspace(0.1, 0.9, 10, device="cuda")[::2]
    keywords = {"steps": 32, "seed": 1, "dtype": "f32"}
    for _ in range(2):
        out = hurstle.simulate("fgn", hurst=hurst, out=torch.empty(5, 32).cuda(), **keywords)
        on_host = hurst.cpu().numpy()
        expected = hurstle.simulate("fgn", hurst=on_host, paths=5, device="cuda", **keywords)
        assert torch.equal(out, torch.from_dlpack(expected))
        hurst *= 0.9
    hurst[3] = 1
    with pytest.raises(ValueError, match="hurst is 1 for path 3"):
        hurstle.simulate("fgn", hurst=hurst, out=out, **keywords)


def test_we_wait_for_jaxs_own_stream(cuda):
    jax = need("jax")
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 20_000, lambda _, y: y[:, ::-1] + 1, x))
    for seed in range(3):
        pending = slow(need("jax.dlpack").from_dlpack(make(seed)))
        make(9)
        result = np.asarray(hurstle.diff(pending, 0))
        assert_array_equal(result, slow(jax.numpy.asarray(np.asarray(make(seed)))))


def test_ten_thousand_round_trips_leak_nothing(library):
    def state_after(calls):
        for seed in range(calls):
            library.take(hurstle.diff(library.take(make(seed)), 0.4, window=5))
        library.wait()
        gc.collect()
        hurstle.trim_memory()
        used = _core.memory_describe("cuda:0")["used_bytes"]
        return used, library.used_bytes(), sys.getallocatedblocks()

    ours, theirs, blocks = state_after(500)
    ours_later, theirs_later, blocks_later = state_after(10_000)
    # JAX gives its last few arrays back on a thread of its own.
    few = 4 * 64 * 256 * 4 if isinstance(library, Jax) else 0
    assert ours_later <= ours + few and theirs_later <= theirs + few
    assert blocks_later - blocks < 2500


def test_numba_both_ways(cuda):
    numba = need("numba.cuda")
    ours = make(1)
    theirs = numba.as_cuda_array(ours)
    assert theirs.__cuda_array_interface__["data"][0] == address(ours)
    assert_array_equal(theirs.copy_to_host(), ours)

    class OnlyInterface:
        array = numba.to_device(X, stream=numba.stream())
        __cuda_array_interface__ = array.__cuda_array_interface__

    assert_allclose(hurstle.diff(OnlyInterface(), 1), differenced(X, 1, 2), atol=1e-4)


def test_torch_on_the_host():
    torch = need("torch")
    out = torch.zeros(50, 3).T
    assert hurstle.diff(torch.from_numpy(X), 1, out=out) is out
    assert_array_equal(out, hurstle.diff(X, 1))
    assert hurstle.simulate("fgn", dtype=torch.float32).dtype == "f4"
    with pytest.raises(TypeError, match="bfloat16"):
        hurstle.diff(out.bfloat16(), 1)
    with pytest.raises((BufferError, RuntimeError), match="detach"):
        hurstle.diff(torch.ones(9, requires_grad=True), 1)


def test_jax_is_read_and_never_written():
    x = need("jax.numpy").asarray(X)
    assert_allclose(hurstle.diff(x, 1), differenced(X, 1, 2), atol=1e-4)
    with pytest.raises(ValueError, match="read-only"):
        hurstle.diff(X, 1, out=x)
