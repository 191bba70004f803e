"""More than 2^32 elements through each command that takes so many. They are piped, not kept."""

import contextlib
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import array_from, assert_close, command, differenced, run, weights

COUNT = 2**32 + 2**20
PIECE_BYTES = 1 << 20


def describe(device):
    return next(each for each in json.loads(run("devices --json").stdout) if each["kind"] == device)


@pytest.fixture
def fast_device(device):
    if device != "cpu" and not describe(device)["is_gpu"]:
        pytest.skip("OpenCL on a CPU would take many minutes")
    return device


@contextlib.contextmanager
def started(job, stdin=None):
    options = {"stdout": subprocess.PIPE, "bufsize": 0, "pipesize": PIECE_BYTES}
    with subprocess.Popen(job, stdin=stdin, **options) as child:
        yield child.stdout
    assert child.returncode == 0


def last_values(stream, shape, dtype, count):
    """Reads a whole NPY array of that shape and type."""
    np.lib.format.read_magic(stream)
    assert np.lib.format.read_array_header_1_0(stream) == (shape, False, dtype)
    size = np.dtype(dtype).itemsize
    unwanted = (int(np.prod(shape)) - count) * size
    piece = memoryview(bytearray(PIECE_BYTES))
    while unwanted:
        got = stream.readinto(piece[:unwanted])
        assert got, f"the array ends {unwanted} bytes early"
        unwanted -= got
    return np.frombuffer(stream.read(), dtype)


def test_paths_are_simulated_and_differenced(fast_device):
    paths = COUNT // 1024
    simulation = f"simulate fgn --seed 1 --dtype f32 --steps 1024 --device {fast_device}"
    differencing = f"diff - --d 0.4 --window 8 --format npy --device {fast_device}"
    with (
        started(command(simulation, "--format npy --paths", paths)) as noise,
        started(command(differencing), noise) as differences,
    ):
        found = last_values(differences, (paths, 1024), np.float32, 3 * 1024)
    expected = differenced(
        array_from(simulation, "--paths 3 --first-path", paths - 3), weights(0.4, 8)
    )
    assert_close(found.reshape(3, 1024), expected, 1e-7)


def test_one_series_is_differenced(fast_device):
    """The file is all a hole, but for its end."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f4", "fortran_order": False, "shape": (COUNT,)}
    )
    end = np.random.default_rng(1).uniform(-1, 1, 5000).astype("<f4")
    with open("in.npy", "wb") as file:
        file.write(header.getvalue())
        file.seek(4 * (COUNT - len(end)), io.SEEK_CUR)
        file.write(end.tobytes())
    with (
        open("in.npy", "rb") as file,
        started(command("diff - --d 0.4 --format npy --device", fast_device), file) as differences,
    ):
        Path("in.npy").unlink()
        found = last_values(differences, (COUNT,), np.float32, len(end))
    assert_close(found, differenced(end, weights(0.4), partial=True), 1e-5)


def test_a_stage_is_run(fast_device):
    if describe("cpu")["free_bytes"] < 3 * COUNT:
        pytest.skip(f"it needs {COUNT / 1e9:.1f} GB, and more to spare")
    Path("count.c").write_text(
        "#include <hurstle/stage.h>\n"
        "HST_STAGE void count(int64_t n, uint8_t out[n]) {\n"
        "    HST_PARALLEL for (int64_t i = 0; i < n; i++) out[i] = (uint8_t)(i + (i >> 30));\n"
        "}\n"
    )
    with started(command(f"run count.c count n={COUNT} --out out=- --device", fast_device)) as out:
        found = last_values(out, (COUNT,), np.uint8, 2**21)
    index = np.arange(COUNT - 2**21, COUNT)
    assert np.array_equal(found, (index + (index >> 30)) % 256)
