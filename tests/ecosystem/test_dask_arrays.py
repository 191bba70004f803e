"""Lazy simulations, and differencing across chunks."""

import hurstle
import numpy as np
import pytest
from needs import need_modules
from numpy.testing import assert_array_equal

need_modules("dask")

import dask  # noqa: E402
import dask.array as da  # noqa: E402
import hurstle.dask  # noqa: E402

RANGE = hurstle.Uniform(0.1, 0.4)
WALKS = 100 + np.random.default_rng(1).normal(size=(4, 3000)).cumsum(axis=1) / 3
CUTS = (2, (1, 700, 13, 1000, 1281, 5))


def assert_same(lazy, expected):
    found = lazy.compute()
    assert (lazy.shape, lazy.dtype) == (found.shape, found.dtype)
    assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("model", [each.name for each in hurstle.models()])
def test_chunks_make_up_every_models_paths(model):
    job = {"steps": 32, "paths": 11, "seed": 4, "first_path": 5}
    lazy = hurstle.dask.simulate(model, chunk=3, **job)
    assert lazy.chunks[0] == (3, 3, 3, 2)
    assert_same(lazy, hurstle.simulate(model, **job))


@pytest.mark.parametrize("chunk", [1, 4, 7, None])
@pytest.mark.parametrize("first_path", [0, 5, 2**64 - 20])
def test_labels_are_those_of_one_call(chunk, first_path):
    job = {"hurst": RANGE, "paths": 20, "seed": 4, "first_path": first_path, "paths_per_draw": 3}
    job |= {"steps": 8, "every": 2, "dtype": "f32", "labels": True}
    lazy = hurstle.dask.simulate("fbm", chunk=chunk, **job)
    for ours, expected in zip(lazy, hurstle.simulate("fbm", **job), strict=True):
        assert_same(ours, expected)


def test_a_slice_of_terabytes_makes_only_its_chunk():
    lazy = hurstle.dask.simulate("fgn", steps=4096, paths=10**8, seed=1)
    assert lazy.chunksize == (2048, 4096)
    expected = hurstle.simulate("fgn", steps=4096, paths=2, first_path=10**8 - 2, seed=1)
    assert_same(lazy[-2:], expected)


def test_unlike_simulations_in_one_graph_are_not_mistaken_for_each_other():
    job = {"hurst": np.full(6, 0.2), "steps": 8, "paths": 4, "seed": 1}
    changes = [{}, {"seed": 2}, {"hurst": np.full(6, 0.3)}, {"first_path": 2}, {"horizon": 2}]
    lazy = [hurstle.dask.simulate("fgn", **job | change) for change in changes]
    assert lazy[0].name == hurstle.dask.simulate("fgn", **job).name
    for found, change in zip(dask.compute(*lazy), changes, strict=True):
        assert_array_equal(found, hurstle.simulate("fgn", **job | change))


@pytest.mark.parametrize(
    ("keywords", "saying"),
    [
        ({"hurst": 2}, "hurst"),
        ({"chunk": 0}, "chunk is 0"),
        ({"seed": None}, "seed must be"),
        ({"device": "auto"}, "name 'cpu'"),
        ({"labels": True}, "labels needs"),
        ({"hurst": np.full(3, 0.2)}, "path 3 needs element 3"),
        ({"first_path": 2**64 - 3}, "last index"),
        ({"shard": (0, 2)}, "shard is a keyword"),
    ],
)
def test_a_bad_simulation_is_refused_before_anything_runs(keywords, saying):
    with pytest.raises((TypeError, ValueError), match=saying):
        hurstle.dask.simulate("fgn", **{"paths": 4, "seed": 1} | keywords)


@pytest.mark.parametrize("warmup", [None, "partial", "drop"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"d": 0.4},
        {"d": 0},
        {"d": 1},
        {"d": 0.3, "window": 701, "log": True},
        {"d": 1.3, "window": 50, "whole_first": True},
        {"d": 0.4, "window": 3000},
    ],
    ids=str,
)
def test_direct_sums_across_chunks_are_the_same_bit_for_bit(keywords, warmup):
    x = WALKS.copy()
    x[1, 699] = np.nan
    keywords = keywords | {"warmup": warmup, "method": "direct"}
    expected = hurstle.diff(x, **keywords)
    assert_same(hurstle.dask.diff(da.from_array(x, CUTS), **keywords), expected)
    assert_same(hurstle.dask.diff(da.from_array(x, CUTS).T, axis=0, **keywords), expected.T)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("d", "window"), [(0.4, 282), (0.1, 600), (-0.3, 100), (1.5, 64)])
def test_transforms_across_chunks_agree_within_the_manuals_bound(d, window, dtype):
    x = WALKS.astype(dtype)
    keywords = {"d": d, "window": window, "warmup": "partial", "method": "fft"}
    lazy = hurstle.dask.diff(da.from_array(x, CUTS), **keywords)
    assert lazy.numblocks[1] > 2
    lags = np.arange(1, window)
    weight = np.abs(np.cumprod([1, *((lags - 1 - d) / lags)])).sum()
    bound = 2 * (8 + np.sqrt(window)) * np.finfo(dtype).eps * weight * np.abs(x).max(axis=1)
    assert (np.abs(lazy.compute() - hurstle.diff(x, **keywords)).max(axis=1) <= bound).all()


@pytest.mark.parametrize(
    ("x", "chunks", "keywords"),
    [
        (WALKS, (-1, 600), {"d": [0.3, 0.5, 0.7, 1], "warmup": "drop"}),
        (WALKS, (-1, 600), {"fit": hurstle.min_d(WALKS[:, :2000], log=True)}),
        (WALKS, (1, -1), {"d": 0.4, "expanding": True}),
        (np.where(WALKS > 110, np.nan, WALKS), (1, -1), {"d": 0.9, "missing": "skip"}),
        (WALKS[:, :20], 7, {"d": 0.4, "warmup": "partial"}),
        (WALKS.astype("i4").reshape(2, 2, -1), 500, {"d": 0.4}),
        (WALKS[0], 500, {"d": 0.4}),
    ],
)
def test_other_keywords_and_arrays(x, chunks, keywords):
    lazy = hurstle.dask.diff(da.from_array(x, chunks), method="direct", **keywords)
    assert_same(lazy, hurstle.diff(x, method="direct", **keywords))


@pytest.mark.parametrize(
    ("keywords", "saying"),
    [
        ({"d": 0.4, "expanding": True}, r"rechunk\(\{1: -1\}\)"),
        ({"d": 0.4, "missing": "skip"}, "whole series"),
        ({"d": 0.4, "missing": "ffill"}, "whole series"),
        ({"d": [0.1] * 4}, "every series"),
        ({"d": "auto"}, "min_d"),
        ({"d": 0.4, "window": 3001}, "fewer than the window"),
        ({"d": 0.4, "axis": 2}, "axis is 2"),
        ({"d": 0.4, "method": "fast"}, "method is 'fast'"),
    ],
)
def test_what_chunks_cannot_give_is_refused_at_once(keywords, saying):
    with pytest.raises((TypeError, ValueError), match=saying):
        hurstle.dask.diff(da.from_array(WALKS, CUTS), **keywords)


def test_a_bad_value_is_named_by_its_chunk():
    x = WALKS.copy()
    x[3, 2500] = -1
    with pytest.raises(ValueError, match=r"chunk \(1, 2\).*cannot take the log"):
        hurstle.dask.diff(da.from_array(x, (2, 1000)), 0.4, log=True).compute()


@pytest.mark.parametrize("container", [np.array, list])
def test_a_lazy_difference_has_the_orders_that_it_was_given(container):
    d = container([0.1, 0.3, 0.5, 0.7])
    keywords = {"window": 12, "method": "direct"}
    expected = hurstle.diff(WALKS, d, **keywords)
    lazy = hurstle.dask.diff(da.from_array(WALKS, (4, 700)), d, **keywords)
    d[:] = [0.9] * 4
    assert_same(lazy, expected)
