"""Mixes of models, against the words of docs/randomness.md, followed slowly."""

import math
import pickle

import hurstle
import numpy as np
import pytest
from hurstle import Choice, LogUniform, Mix, Uniform
from scipy import stats
from stream_format import member_seed, places

MODELS = [
    ("fgn", {"hurst": Uniform(0.05, 0.95)}),
    ("gbm", {"sigma": LogUniform(0.01, 1), "mu": Choice([-0.1, 0, 0.2])}),
    ("fbm", {"hurst": 0.3}),
]
WEIGHTS = [3, 1.7, 0.4]
MIX = Mix(MODELS, WEIGHTS)
STEPS = 12
WALK = """#include <hurstle/stage.h>
HST_MODEL void walk(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt, hst_real size)
{ x[0] += size * dw[0]; }
"""


def on(device, model, **keywords):
    paths, labels = hurstle.simulate(model, steps=STEPS, device=device, labels=True, **keywords)
    return np.asarray(paths), np.asarray(labels)


def one_by_one(device, seed, first, count, each=1, **keywords):
    """Each path and its labels, from its own model alone."""
    draws = range(first // each, (first + count - 1) // each + 1)
    place = dict(zip(draws, places(seed, WEIGHTS, draws), strict=True))
    paths, labels = [], {}
    for path in range(first, first + count):
        index, own_draw = place[path // each]
        model, parameters = MODELS[index]
        made = hurstle.simulate(
            model,
            **parameters,
            **keywords,
            steps=STEPS,
            device=device,
            seed=member_seed(seed, index),
            first_path=own_draw * each + path % each,
            paths_per_draw=each,
            labels=model != "fbm" and "named",
        )
        values, drawn = (made, {"hurst": [0.3]}) if model == "fbm" else made
        paths.append(np.asarray(values)[0, -STEPS:])
        # gbm and fbm have a sigma, and so does fgn.
        row = {"model": index, "hurst": np.nan, "sigma": 1, "mu": np.nan}
        row |= {name: np.asarray(column)[0] for name, column in drawn.items()}
        labels[path // each] = list(row.values())
    return np.array(paths), np.array(list(labels.values()))


@pytest.mark.parametrize(
    ("seed", "first", "count", "keywords"),
    [
        (1, 0, 1, {}),
        (2, 201, 331, {}),
        (2**64 - 1, 2**64 - 300, 300, {}),
        (3, 3 * 250 + 1, 40, {"paths_per_draw": 3}),
        (4, 2**40 * 256 - 3, 7, {"paths_per_draw": 2**40}),
    ],
)
def test_a_path_is_its_own_models(device, seed, first, count, keywords):
    paths, labels = on(device, MIX, seed=seed, first_path=first, paths=count, **keywords)
    expected = one_by_one(device, seed, first, count, keywords.get("paths_per_draw", 1))
    np.testing.assert_array_equal(paths, expected[0])
    np.testing.assert_array_equal(labels, expected[1])


def test_an_antithetic_pair_has_one_model(cpu_or_cuda):
    found = on(cpu_or_cuda, MIX, seed=5, first_path=501, paths=24, antithetic=True)
    expected = one_by_one(cpu_or_cuda, 5, 501, 24, 2, antithetic=True)
    np.testing.assert_array_equal(found[0], expected[0])
    np.testing.assert_array_equal(found[1], expected[1])


def test_no_split_changes_a_path(cpu_or_cuda):
    job = {"seed": 6, "dtype": "f32", "standardize": True}
    whole = on(cpu_or_cuda, MIX, paths=200_003, **job)
    parts = [on(cpu_or_cuda, MIX, paths=200_003, shard=(i, 7), **job) for i in range(7)]
    for found, expected in zip(zip(*parts, strict=True), whole, strict=True):
        np.testing.assert_array_equal(np.concatenate(found), expected)


def test_labels_are_the_same_on_every_device(gpu):
    np.testing.assert_array_equal(*(on(x, MIX, seed=7, paths=999)[1] for x in (gpu, "cpu")))


def models_of(weights, paths, seed=8):
    mix = Mix(["gn"] * len(weights), weights)
    return hurstle.simulate(mix, steps=1, paths=paths, seed=seed, labels=True, device="cpu")[1][
        :, 0
    ]


def test_each_block_has_every_models_share():
    weights = np.array([5, 0, 2.2, 0.01, 1])
    blocks = models_of(weights, 256 * 400).reshape(-1, 256)
    counts = (blocks[..., None] == np.arange(5)).sum(1)
    shares = 256 * weights / weights.sum()
    assert (abs(counts - shares) < 1).all()
    assert abs(counts.mean(0) - shares).max() < 0.1


@pytest.mark.parametrize("weights", [[1, 1], [3, 2, 2], [511, 1]])
def test_no_stride_or_lag_tells_the_model(weights):
    is_last = models_of(weights, 1 << 20) == len(weights) - 1
    share = weights[-1] / sum(weights)
    for stride in (2, 3, 5, 7, 8, 16, 256, 512):
        rows = is_last[: len(is_last) // stride * stride].reshape(-1, stride)
        scores = (rows.mean(0) - share) / math.sqrt(share * (1 - share) / len(rows))
        assert stats.chi2.sf((scores**2).sum(), stride) > 1e-4, stride
    # Drawing without replacement leaves -1/255 between two paths of a block.
    for lag in (1, 2, 15, 16, 17, 128, 256, 512):
        assert abs(np.corrcoef(is_last[lag:], is_last[:-lag])[0, 1]) < 0.01, lag


def test_models_share_no_noise():
    job = {"steps": 256, "seed": 9, "device": "cpu"}
    alone = np.concatenate([hurstle.simulate(model, **job) for model in ("ou", "gbm")])
    assert np.corrcoef(np.diff(alone))[0, 1] > 0.9
    mixed = hurstle.simulate(Mix(["ou", "gbm", "gbm"]), paths=256, **job)
    assert abs(np.corrcoef(np.diff(mixed)) - np.eye(256)).max() < 0.35


def test_components_and_times():
    job = {"steps": STEPS, "paths": 9, "seed": 10, "device": "cpu"}
    mix = Mix({"heston": {"component": "v"}, "rbergomi": {}})
    paths, labels = hurstle.simulate(mix, labels="named", **job)
    np.testing.assert_allclose(paths[:, 0], np.where(labels["model"] == 0, 0.04, 1))
    both = hurstle.simulate(Mix(["heston", "rbergomi"]), component=["v", "s"], **job)
    np.testing.assert_array_equal(both[range(9), labels["model"].astype(int)], paths)
    whole = hurstle.simulate(MIX, **job)
    np.testing.assert_allclose(hurstle.simulate(MIX, every=3, **job), whole[:, 2::3], atol=1e-13)
    np.testing.assert_allclose(
        hurstle.simulate(MIX, at=[0.5, 1], **job), whole[:, 5::6], atol=1e-13
    )


def test_a_model_of_ones_own_is_a_member():
    mix = Mix([(WALK, {"size": Uniform(1, 2)}), "bm"], [1, 0])
    job = {"steps": STEPS, "paths": 5, "device": "cpu"}
    expected = hurstle.simulate(WALK, size=Uniform(1, 2), seed=member_seed(11, 0), **job)
    np.testing.assert_array_equal(hurstle.simulate(mix, seed=11, **job), expected)


def test_every_front_end_gives_the_same(command):
    job = {"steps": STEPS, "seed": 12, "dtype": "f16", "standardize": True, "device": "cpu"}
    paths, labels = hurstle.simulate(pickle.loads(pickle.dumps(MIX)), paths=300, labels=True, **job)
    batches = hurstle.Pipeline.simulate(MIX, paths=300, batch=77, **job)
    np.testing.assert_array_equal(np.concatenate(list(batches)), paths)
    words = (
        "simulate fgn hurst=0.05..0.95 + gbm sigma=log:0.01..1 mu=choice:-0.1,0,0.2 + fbm hurst=0.3"
        f" --weights 3,1.7,0.4 --steps {STEPS} --seed 12 --dtype f16 --standardize --device cpu"
        " --paths 300 -o paths.npy --labels labels.csv"
    )
    command(*words.split())
    np.testing.assert_array_equal(np.load("paths.npy"), paths, strict=True)
    table = np.genfromtxt("labels.csv", delimiter=",", names=True, dtype="f4")
    assert table.dtype.names == ("draw", "model", "hurst", "sigma", "mu")
    np.testing.assert_array_equal(table.view("f4").reshape(300, -1)[:, 1:], labels, strict=True)


@pytest.mark.parametrize(
    ("make", "keywords", "message"),
    [
        (lambda: Mix([]), {}, "at least one model"),
        (lambda: Mix("gbm"), {}, "a dict or a list"),
        (lambda: Mix([MIX]), {}, "a name or a file"),
        (lambda: Mix(["gbm"], [1, 2]), {}, "1 models has 2 weights"),
        (lambda: Mix(["gbm", "ou"], [1, -1]), {}, "weight of the mix's model 1 is -1"),
        (lambda: Mix(["gbm"], [0]), {}, "add up to 0"),
        (lambda: Mix(["gbm"] * 129), {}, "129 models; it must have from 1 to 128"),
        (lambda: Mix(["gbm", "uo"]), {}, "model 1, there is no model 'uo'"),
        (lambda: Mix({"gbm": {"mu": np.ones(3)}}), {}, "model 0, a parameter is an array"),
        (lambda: Mix({"gbm": {}, "heston": {"component": "s,v"}}), {}, "gbm gives 1 and heston 2"),
        (lambda: Mix([(WALK.replace("size", "model"), {"model": "1..2"})]), {}, "called model"),
        (lambda: MIX, {"hurst": 0.2}, "give hurst to one of its models"),
        (lambda: MIX, {"at": [0, 1]}, "time 0 is outside"),
    ],
)
def test_refusals(make, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        hurstle.simulate(make(), device="cpu", **keywords)
