"""hurstle simulate: shapes, seeds, shards, and the laws that other libraries get wrong."""

import re

import numpy as np
import pytest
from command import array_from, assert_close, numbers_of, rows_of, run


@pytest.mark.parametrize(("model", "length"), [("fgn", 10), ("fbm", 11)])
@pytest.mark.parametrize(("flag", "dtype"), [("", np.float64), ("--dtype f32", np.float32)])
def test_npy_and_csv_hold_the_same_paths(device, model, length, flag, dtype):
    job = ("simulate", model, "hurst=0.3 --steps 10 --paths 3 --horizon 2 --seed 5", flag)
    job += ("--first-path 7 --device", device)
    result = run(*job, "-o paths.npy")
    assert (result.stdout, result.stderr) == (b"", "")
    paths = np.load("paths.npy")
    assert (paths.shape, paths.dtype) == ((3, length), dtype)
    assert (paths[:, 0] == 0).all() == (model == "fbm")

    rows = rows_of(run(*job).stdout)
    assert rows[0] == ["time", "path_7", "path_8", "path_9"]
    assert list(numbers_of(rows, 0)) == [step / 5 for step in range(11 - length, 11)]
    for path in range(3):
        assert np.array_equal(numbers_of(rows, path + 1).astype(dtype), paths[path])


def test_format_overrides_the_name():
    run("simulate fgn --seed 1 --format csv -o text.npy")
    run("simulate fgn --seed 1 --format npy -o binary.csv")
    with open("text.npy", "rb") as text:
        assert np.array_equal(numbers_of(rows_of(text.read()), 1), np.load("binary.csv")[0])


def test_a_drawn_seed_is_reported_and_repeats_the_run():
    first, second = run("simulate fgn"), run("simulate fgn")
    assert first.stdout != second.stdout
    seed = re.fullmatch(r"hurstle: using --seed (\d+)\n", first.stderr)[1]
    assert run("simulate fgn --seed", seed).stdout == first.stdout


def test_seeds_share_nothing_and_keep_all_their_bits(device):
    seeds = [0, 1, 2, 1 + 2**16, 1 + 2**32, 1 + 2**63, 2**64 - 1, 2**64 - 2]
    job = "simulate fgn --steps 16 --paths 4 --device"
    values = np.array([array_from(job, device, "--seed", seed) for seed in seeds])
    assert len(np.unique(values)) == values.size
    assert np.array_equal(array_from(job, device, "--seed 1"), values[1])


@pytest.mark.parametrize("shards", [1, 3, 9])
def test_shards_make_up_the_whole_job(device, shards):
    job = ("simulate fbm hurst=0.2 --steps 33 --paths 7 --first-path 5 --seed 3 --device", device)
    parts = [array_from(*job, f"--shard {i}/{shards}") for i in range(shards)]
    assert np.array_equal(np.concatenate(parts), array_from(*job))
    assert np.ptp([len(part) for part in parts]) <= 1


def test_a_shard_runs_where_the_whole_job_would():
    def device_of(*flags):
        result = run("simulate fgn --steps 64 --seed 1 --verbose -o out.npy", *flags)
        return re.search(r" on (\S+) ", result.stderr)[1]

    automatic = re.search(r"^(\S+).*\(auto picks this\)", run("devices").stdout.decode(), re.M)[1]
    assert device_of("--paths 1") == "cpu"
    assert device_of("--paths 1e12 --shard 5/1e12") == automatic


def test_batches_and_threads_do_not_change_a_path(device):
    job = ("simulate fgn hurst=0.7 --steps 1000 --seed 9 --device", device)
    whole = array_from(*job, "--paths 5001 --threads 3")
    assert len(np.unique(whole[:, 0])) == 5001
    for first in (0, 2093, 4190, 4994):
        part = array_from(*job, "--paths 7 --threads 1 --first-path", first)
        assert np.array_equal(part, whole[first : first + 7])


def test_the_last_path_index_is_reachable(device):
    job = ("simulate fgn --steps 4 --seed 1 --device", device)
    pair = array_from(*job, "--paths 2 --first-path", 2**64 - 2)
    assert np.array_equal(array_from(*job, "--first-path", 2**64 - 1), pair[1:])


def test_devices_agree_and_verbose_names_the_one_used(device):
    job = "simulate fbm hurst=0.1 --steps 100 --paths 3 --seed 1 --device"
    assert_close(array_from(job, device), array_from(job, "cpu"), 1e-11)
    line = run(job, device, "--verbose").stderr
    assert re.fullmatch(rf"hurstle: fbm: 303 f64 values on {device}\b.* million a second.*\n", line)


def test_long_single_precision_noise_has_the_right_law(device):
    job = "simulate fgn hurst=0.7 --steps 65536 --horizon 65536 --paths 32 --dtype f32 --seed 1"
    noise = array_from(job, "--device", device).astype(np.float64)
    # Each mean has a standard error of about 0.0013.
    assert abs(np.mean(noise**2) - 1) < 0.007
    assert abs(np.mean(noise[:, 1:] * noise[:, :-1]) - 0.3195) < 0.007


def test_motion_is_scaled_by_its_own_length_and_horizon(device):
    job = "simulate fbm hurst=0.7 sigma=3 --steps 1025 --horizon 2 --paths 4000 --seed 1"
    ends = array_from(job, "--device", device)[:, -1]
    assert abs(np.mean(ends**2) / (9 * 2**1.4) - 1) < 5 * np.sqrt(2 / 4000)
