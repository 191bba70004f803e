"""Parameters per path, their labels, and the format of seeded draws."""

import re

import numpy as np
import pytest
from command import array_from, assert_close, refused, rows_of, run

MASK = 0xFFFFFFFF


def philox(counter, seed):
    a, b, c, d = counter
    low, high = seed & MASK, seed >> 32
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (second >> 32) ^ b ^ low, second & MASK, (first >> 32) ^ d ^ high, first & MASK
        low, high = (low + 0x9E3779B9) & MASK, (high + 0xBB67AE85) & MASK
    return a, b, c, d


def fnv_1a(name):
    value = 0x811C9DC5
    for byte in name.encode():
        value = (value ^ byte) * 0x01000193 & MASK
    return value


def test_draws_follow_the_stream_format(device):
    seed, first = 2**40 + 7, 3 * 2**32 + 1
    job = f"--seed {seed} --first-path {first} --paths 4 --paths-per-draw 3 --device {device}"
    model = "heston xi=0.1..0.7 --steps 8 --component w1,w2 --labels l.npy"
    noises = np.diff(array_from("simulate", model, job)) * np.sqrt(8)
    for row, draw in enumerate([first // 3, first // 3 + 1]):
        word = philox((4 << 24, fnv_1a("xi"), draw & MASK, draw >> 32), seed)[0]
        assert np.load("l.npy")[row] == pytest.approx(0.1 + 0.6 * (word + 0.5) / 2**32, abs=1e-15)
    for noise, call in np.ndindex(2, 2):
        words = philox((1 << 24 | noise << 16, call, 3, 3), seed)
        radii = np.sqrt(-2 * np.log((np.array(words[::2]) + 0.5) / 2**32))
        pairs = radii * np.exp(2j * np.pi * np.array(words[1::2]) / 2**32)
        assert_close(noises[2, noise, 4 * call : 4 * call + 4], pairs.view(np.float64))


@pytest.mark.parametrize(
    ("model", "steps", "dtype", "tolerance"),
    [
        ("fgn", 1000, "f32", 2e-5),
        ("fbm", 2048, "f64", 1e-12),
        ("fbm", 20000, "f32", 2e-5),
        ("fgn", 20000, "f64", 1e-12),
    ],
)
def test_a_hurst_for_each_path_gives_the_paths_of_each_hurst(
    device, model, steps, dtype, tolerance
):
    hursts = np.array([0.3, 0.003, 0.07, 0.2689, 0.5, 0.62, 0.9, 0.98], dtype=np.float32)
    np.save("h.npy", hursts)
    job = f"simulate {model} sigma=2 --steps {steps} --horizon 3 --seed 4"
    found = array_from(
        job, f"hurst=@h.npy --first-path 1 --paths 7 --dtype {dtype} --device", device
    )
    for path in range(1, 8):
        hurst = float(hursts[path])
        alone = array_from(job, f"hurst={hurst!r} --first-path {path} --device cpu")[0]
        size = 2 * (3 if model == "fbm" else 3 / steps) ** hurst
        assert_close(found[path - 1] / size, alone / size, tolerance)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_labels_are_the_values_that_the_paths_used(device, dtype):
    np.save("x.npy", np.arange(10, dtype=np.int16))
    model = "ou theta=-1..1 x0=@x.npy sigma=0 kappa=1e3..1e4"
    job = f"--steps 1 --paths 30 --paths-per-draw 3 --seed 2 --dtype {dtype} --labels"
    paths = array_from("simulate", model, job, "l.npy --device", device)
    labels = np.load("l.npy")
    assert (labels.shape, labels.dtype) == ((10, 3), paths.dtype)
    assert_close(paths, np.repeat(labels[:, 1::-1], 3, axis=0), 2e-6 if dtype == "f32" else 1e-14)
    run("simulate", model, job, "l.csv --device cpu")
    with open("l.csv", "rb") as file:
        header, *rows = rows_of(file.read())
    assert header == ["draw", "theta", "x0", "kappa"]
    np.testing.assert_array_equal(np.array(rows, dtype=labels.dtype)[:, 1:], labels)


def test_ranges_are_uniform_and_independent():
    job = "--steps 1 --paths 40000 --seed 3 --labels l.npy"
    array_from("simulate ou theta=2..3 x0=2..3", job)
    cells = np.histogram2d(*np.load("l.npy").T, bins=4, range=[[2, 3], [2, 3]])[0]
    assert cells.sum() == 40000
    assert np.abs(cells - 2500).max() < 200
    kept = np.load("l.npy")[:, 1]
    array_from("simulate ou x0=2..3", job)
    np.testing.assert_array_equal(np.load("l.npy")[:, 0], kept)


@pytest.mark.parametrize("pairs", ["", "--antithetic"])
def test_shards_make_up_the_job_and_its_labels(device, pairs):
    job = f"simulate fou hurst=0.1..0.6 kappa=1..2 --steps 9 --paths 22 --seed 1 {pairs}"
    whole = array_from(job, "--labels l.npy --device", device)
    parts = [array_from(job, f"--shard {i}/3 --labels {i}.npy --device", device) for i in range(3)]
    np.testing.assert_array_equal(np.concatenate(parts), whole)
    sharing = 2 if pairs else 1
    np.testing.assert_array_equal(np.load("1.npy"), np.load("l.npy")[7 // sharing : 14 // sharing])
    if pairs:
        np.testing.assert_array_equal(whole[::2], -whole[1::2])


def test_a_curve_may_be_an_array_of_pairs():
    np.save("c.npy", [[0.25, 0.04], [0.75, 0.08]])
    job = "simulate rbergomi eta=0 --steps 8 --seed 1 --component v"
    expected = [[0.04, 0.04, 0.04, 0.05, 0.06, 0.07, 0.08, 0.08, 0.08]]
    assert_close(array_from(job, "xi0=@c.npy"), expected)
    assert_close(array_from(job, "xi0=0.25:0.04,0.75:0.08"), expected)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("hestn", ["heston"]),
        ("GBM", ["gbm"]),
        ("rough-heston", ["rough_heston"]),
        ("rough_bergomi", ["rbergomi"]),
        ("rough", ["rough_heston", "rbergomi"]),
        ("fractional", ["fgn", "fbm", "fou"]),
        ("BrownianMotion", ["bm"]),
        ("garch11", ["garch"]),
        ("black_scholes", []),
        ("rfsv", []),
        ("xyz", []),
        ("_", []),
        ("x" * 200, []),
        ("heston kapa=1", ["kappa"]),
        ("rbergomi H=0.1", ["hurst"]),
        ("rbergomi S0=1", ["s0"]),
        ("rbergomi xi=1", ["xi0"]),
        ("rbergomi alpha=1", []),
        ("rbergomi nu=1", []),
        ("rbergomi v0=1", []),
        ("rbergomi r=0", []),
        ("rbergomi n_paths=1", []),
    ],
)
def test_only_a_near_name_is_suggested(words, meant):
    message = refused("simulate", words, saying=" no ").stderr
    assert re.findall(r"'(\w+)'", message.partition("did you mean")[2]) == meant
    assert meant or "'hurstle models' lists them" in message or "it has hurst, eta" in message


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("fbm --hurst 0.1", "unknown flag --hurst; a parameter is given as name=value"),
        ("fbm steps=8", "fbm has no parameter 'steps'; did you mean the flag --steps?"),
        ("fbm first_path=8", "did you mean the flag --first-path?"),
        ("heston rho=-2", "rho is -2; it must be in [-1, 1]"),
        ("fbm hurst=0.5..1", "hurst is 1 at one end of its range; it must be in (0, 1)"),
        ("fbm hurst=0.4..0.1", "runs down"),
        ("fbm hurst=0...5", "LOW..HIGH"),
        ("fbm hurst=0.1,0.2", "LOW..HIGH"),
        ("fbm hurst=", "LOW..HIGH"),
        ("fbm hurst=1e-9..0.5", "must stay in"),
        ("fbm hurst=0.01..0.99 --steps 6e7 -o o.npy", "fewer steps"),
        ("fbm hurst=@bad.npy --paths-per-draw 5", "is 1.5 for path 10 (element 2); it must be in"),
        ("fbm hurst=@h.npy --paths 4", "path 3 needs element 3"),
        ("fbm hurst=@h.npy --paths 4 --shard 0/2", "path 3 needs element 3"),
        ("fbm hurst=@square.npy", "one axis"),
        ("fbm hurst=@empty.npy", "has no values"),
        ("fbm hurst=@none.npy", "none.npy"),
        ("gbm mu=@bad.npy --horizon 500", "for path 2 (element 2), by the horizon"),
        ("gbm mu=0..1000", "at the ends of the ranges"),
        ("rbergomi xi0=1:0.04,0:0.05", "must be finite and rise"),
        ("rbergomi xi0=0:0.04,1:-0.05", "-0.05 at time 1"),
        ("rbergomi xi0=0:0.04,1", "a curve such as"),
        ("gbm --labels l.npy", "no parameter is a range"),
        ("gbm mu=0..1 --labels ./o.npy -o o.npy", "would both write"),
        ("gbm --antithetic --paths-per-draw 3", "even"),
    ],
)
def test_bad_parameters_are_refused(words, saying):
    np.save("h.npy", [0.1, 0.2, 0.3])
    np.save("bad.npy", [0.1, 0.2, 1.5])
    np.save("square.npy", np.full((3, 3), 0.5))
    np.save("empty.npy", [])
    refused("simulate", words, "--seed 1", saying=saying)


def test_a_long_array_among_ranges_is_refused_only_for_an_element():
    words = "simulate nig alpha=@alpha.npy beta=@beta.npy delta=1..2 --steps 1 --paths 2 --seed 1"
    alpha = np.linspace(2, 10, 600_000)
    np.save("alpha.npy", alpha)
    for beta in [np.ones_like(alpha), alpha - 1]:
        np.save("beta.npy", beta)
        assert array_from(words).shape == (2, 2)
    beta[500_000] = 9
    np.save("beta.npy", beta)
    refused(words, saying="for path 500000 (element 500000), beta is 9")


@pytest.mark.parametrize("flag", ["-o", "--labels", "--plot"])
def test_no_output_replaces_an_array_of_parameters(flag):
    np.save("h.npy", [0.1, 0.2, 0.3])
    refused("simulate fbm hurst=@h.npy --seed 1", flag, "./h.npy", saying="the array of hurst")
    assert np.load("h.npy").tolist() == [0.1, 0.2, 0.3]
