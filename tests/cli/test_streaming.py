"""Jobs of many tiles: the seams between them are right, and memory stays under its bound."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import (
    NAN,
    array_from,
    assert_close,
    command,
    differenced,
    npy_bytes,
    refused,
    run,
    skipping_gaps,
    weights,
)

MEMORY_BOUND = 512_000_000
# A child's peak includes its parent's at the fork, so the parent has to be a small process.
MEASURE = """
import os, sys
child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:])
_, status, usage = os.wait4(child, 0)
print(1024 * usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


@pytest.fixture(autouse=True)
def large_files_are_not_kept(tmp_path):
    yield
    for path in tmp_path.iterdir():
        path.unlink()


def run_within_bound(*words, stdin=None):
    """Gives the number of bytes on standard output."""
    job = ["python3", "-c", MEASURE, *command(*words)]
    with subprocess.Popen(
        job, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        size = sum(len(piece) for piece in iter(lambda: child.stdout.read(1 << 20), b""))
        errors = child.stderr.read().decode()
    assert child.returncode == 0, errors
    assert int(errors) < MEMORY_BOUND
    return size


@pytest.mark.parametrize(
    ("shape", "order", "window"),
    [
        ((4_500_001,), "C", 7),
        ((2, 2_200_001), "C", 7),
        ((5001, 1000), "C", 7),
        ((600_000, 3), "C", 2),
        ((3, 1_500_001), "F", 7),
        ((40, 50, 2500), "F", 7),
        ((40_000, 150), "F", 30),
        ((300_000, 5), "F", 2),
    ],
)
def test_seams_between_tiles(device, shape, order, window):
    array = np.asarray(np.random.default_rng(3).normal(size=shape), order=order)
    np.save("in.npy", array)
    flags = ("--d 0.4 --window", window, "--device", device)
    expected = differenced(array, weights(0.4, window))
    run("diff in.npy -o out.npy", *flags)
    assert_close(np.load("out.npy"), expected)
    piped = array_from("diff - --warmup drop", *flags, input=Path("in.npy").read_bytes())
    assert_close(piped, expected[..., window - 1 :])


@pytest.mark.parametrize("order", "CF")
def test_gaps_across_seams(device, order):
    random = np.random.default_rng(4)
    array = np.asarray(random.normal(size=(2, 4_400_000)), order=order)
    array[random.random(array.shape) < 0.1] = NAN
    array[0, 3:4_300_000] = NAN
    array[1, :1_100_000] = array[1, 2_000_000:2_200_000] = NAN
    np.save("in.npy", array)
    kernel = weights(0.4, 9)
    flags = ("diff in.npy --d 0.4 --window 9 --device", device)
    skipped = [skipping_gaps(series, kernel) for series in array]
    assert_close(array_from(*flags, "--missing skip"), skipped)
    latest = np.maximum.accumulate(np.where(np.isnan(array), 0, np.arange(4_400_000)), axis=1)
    filled = [skipping_gaps(series, kernel) for series in np.take_along_axis(array, latest, 1)]
    assert_close(array_from(*flags, "--missing ffill"), filled)


def test_long_windows_across_seams(device):
    series = np.random.default_rng(5).normal(size=4_300_000)
    kernel = weights(0.3, 5000)
    flags = ("diff - --d 0.3 --window 5000 --device", device)
    found = array_from(*flags, input=npy_bytes(series))
    times = np.arange(4999, len(series), 997)
    assert_close(found[times], [kernel[::-1] @ series[t - 4999 : t + 1] for t in times], 1e-11)


def test_a_late_fault_names_its_index_and_leaves_no_file():
    series = np.ones(5_000_000, np.float32)
    series[4_999_000] = -1
    refused("diff - --d 1 --log -o out.npy", input=npy_bytes(series), saying="[4999000]")
    assert os.listdir() == []


def test_csv_is_bounded_by_a_refusal():
    np.lib.format.open_memmap("in.npy", "w+", np.float32, (2**25 + 1,))
    refused("diff in.npy --d 1 --device cpu", saying=["33554432", "-o FILE.npy"])


def test_the_headline_simulation(device):
    job = ("simulate fbm hurst=0.1 --steps 4096 --seed 1 --dtype f32 --device", device)
    run_within_bound(*job, "--paths 100000 -o paths.npy")
    paths = np.load("paths.npy", mmap_mode="r")
    assert (paths.shape, paths.dtype) == ((100000, 4097), np.float32)
    assert np.array_equal(paths[-3:], array_from(*job, "--paths 3 --first-path 99997"))
    for step in (1, 4096):
        variance = np.mean(paths[:, step].astype(np.float64) ** 2)
        assert abs(variance / (step / 4096) ** 0.2 - 1) < 5 * np.sqrt(2 / 100000)


def test_memory_of_the_longest_streamed_paths(device):
    job = "simulate fbm --steps 1048576 --paths 80 --seed 1 --format npy --device"
    assert run_within_bound(job, device) == 128 + 80 * 1048577 * 8


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("shape", "fortran", "window"),
    [
        ((80_000_000,), False, 282),
        ((80_000_000,), False, 2**20),
        ((80_000, 1000), False, 282),
        ((4, 20_000_000), True, 282),
        ((40_000, 2000), True, 927),
    ],
)
def test_memory_of_differencing(device, shape, fortran, window, piped):
    np.lib.format.open_memmap("in.npy", "w+", np.float64, shape, fortran_order=fortran)
    flags = ("--d 0.4 --format npy --window", window, "--device", device)
    if piped:
        with subprocess.Popen(["cat", "in.npy"], stdout=subprocess.PIPE) as cat:
            size = run_within_bound("diff -", *flags, stdin=cat.stdout)
    else:
        size = run_within_bound("diff in.npy", *flags)
    assert size == os.path.getsize("in.npy") > MEMORY_BOUND


@pytest.mark.parametrize("flags", ["", "--whole-first"])
def test_a_window_far_longer_than_the_series_costs_no_more_than_the_series(flags):
    series = np.random.default_rng(5).normal(size=50)
    np.save("in.npy", series)
    run_within_bound("diff in.npy --d 1.4 --window 2e7 --warmup partial -o out.npy", flags)
    assert_close(np.load("out.npy"), differenced(series, weights(1.4, 50), partial=True))
