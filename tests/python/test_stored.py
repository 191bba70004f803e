"""The fits and pickles that each release stored still do their work. See docs/stored.md."""

import dataclasses
import json
import pickle
import pickletools
import subprocess
from pathlib import Path

import hurstle
import numpy as np
import pandas as pd
import pytest
from conftest import COMMAND
from numpy.testing import assert_allclose, assert_array_equal

SAMPLES = Path(__file__).resolve().parents[1] / "stored" / "samples"
FITS = {
    "searched": "searched",
    "python": "searched",
    "whole_first": "whole_first",
    "expanding": "expanding",
}
RESULTS = ("order", "estimate", "unit_root", "uniform", "proof")
PICKLES = (*RESULTS, "stationary_diff", "fractional_diff", "stage")


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def stored(request):
    return request.param


def frame(file):
    return pd.read_csv(file).drop(columns="time")


def unpickled(stored, name):
    return pickle.loads((stored / f"{name}.pickle").read_bytes())


def assert_close(found, expected):
    assert_allclose(found, expected, rtol=0, atol=1e-10, equal_nan=False)


def test_this_release_has_samples():
    assert (SAMPLES / hurstle.__version__).is_dir(), "docs/stored.md says how to make them"


@pytest.mark.parametrize("name", FITS)
def test_a_fit_gives_its_features_and_takes_them_back(stored, command, name):
    fit, prices = stored / f"fit_{name}.json", stored / "prices.csv"
    features = stored / f"features_{FITS[name]}.csv"
    flags = ("--fit", fit, "--warmup", "partial", "-o", "out.csv")
    command("diff", prices, *flags)
    assert_close(frame("out.csv"), frame(features))
    command("diff", features, "--inverse", *flags)
    assert_close(frame("out.csv"), frame(prices))
    assert_close(hurstle.diff(frame(prices), fit=fit, warmup="partial"), frame(features))
    assert_close(hurstle.undiff(frame(features), fit=fit, warmup="partial"), frame(prices))


def test_a_later_fit_is_refused_whatever_else_it_holds(stored):
    Path("later.json").write_text(json.dumps({"format": "hurstle-fit", "version": 99}))
    saying = "99, and this release reads up to 2; upgrade hurstle"
    with pytest.raises(ValueError, match=saying):
        hurstle.diff(frame(stored / "prices.csv"), fit="later.json")
    job = [COMMAND, "diff", stored / "prices.csv", "--fit", "later.json"]
    result = subprocess.run(job, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert saying in result.stderr


@pytest.mark.parametrize(
    ("name", "kind"), [("stationary_diff", "searched"), ("fractional_diff", "whole_first")]
)
def test_a_transformer_transforms_inverts_and_fits_again(stored, name, kind):
    transformer = unpickled(stored, name)
    prices, features = frame(stored / "prices.csv"), frame(stored / f"features_{kind}.csv")
    assert_close(transformer.transform(prices), features)
    assert_close(transformer.inverse_transform(features[150:], history=prices[:150]), prices[150:])
    assert list(transformer.get_feature_names_out()) == list(prices)
    assert_close(transformer.fit_transform(prices), features)


def test_an_order_is_still_a_fit(stored):
    order = unpickled(stored, "order")
    features = hurstle.diff(frame(stored / "prices.csv"), fit=order, warmup="partial")
    assert_close(features, frame(stored / "features_searched.csv"))
    order.save("fit.json")
    saved, first = (
        json.loads(f.read_text()) for f in (Path("fit.json"), stored / "fit_python.json")
    )
    for now, then in zip(saved["columns"], first["columns"], strict=True):
        assert now.items() >= then.items()


@pytest.mark.parametrize(
    "stored",
    sorted(each.parent for each in SAMPLES.glob("*/filter.pickle")),
    ids=lambda folder: folder.name,
)
def test_what_goes_on_from_earlier_rows_still_does(stored):
    prices = pd.read_csv(stored / "prices.csv")
    live = unpickled(stored, "filter")
    assert_close(
        live.push(frame(stored / "prices.csv")[150:]), frame(stored / "features_searched.csv")[150:]
    )
    later = unpickled(stored, "dated_transformer").transform(prices[150:])
    assert_close(later[:, 1:], frame(stored / "features_whole_first.csv")[150:])
    for fit in (stored / "fit_walk.json", unpickled(stored, "walk")):
        walked = hurstle.diff(prices, fit=fit).drop(columns="time")
        assert_close(walked[75:], frame(stored / "features_walk.csv")[75:])


def test_results_hold_what_they_held(stored):
    for name in RESULTS:
        result = unpickled(stored, name)
        assert all(hasattr(result, field.name) for field in dataclasses.fields(result))
    logs = np.log(frame(stored / "prices.csv").to_numpy().T)
    estimate = hurstle.estimate(logs, increments=True)
    assert_allclose(unpickled(stored, "estimate").hurst, estimate.hurst, atol=1e-5)
    assert_close(unpickled(stored, "unit_root").statistic, hurstle.adf(logs).statistic)
    assert unpickled(stored, "uniform") == hurstle.Uniform(0.125, 0.375)
    proof = unpickled(stored, "proof")
    assert proof
    assert {(each.stage, each.verdict) for each in proof.obligations} == {("unpack_bits", "proved")}


def test_a_stage_runs(stored):
    draws = unpickled(stored, "stage")(np.array([[1, 7, 2**32 + 1]], np.uint64))
    assert_array_equal(draws[0, :2], [0.25064311700407416, 0.2506430745124817])


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickle_names_no_private_class_and_a_later_one_is_refused(stored, name):
    data = pickle.dumps(unpickled(stored, name), 2)
    classes = [name for code, name, _ in pickletools.genops(data) if code.name == "GLOBAL"]
    assert not [each for each in classes if each.startswith("hurstle") and "._" in each]
    codes = list(pickletools.genops(data))
    key = next(i for i, (_, value, _) in enumerate(codes) if value == "_hurstle_format")
    at = next(place for code, _, place in codes[key:] if code.name == "BININT1") + 1
    with pytest.raises(ValueError, match=r"pickled in format 99, .* reads \d; upgrade hurstle"):
        pickle.loads(data[:at] + bytes([99]) + data[at + 1 :])


def test_every_public_dataclass_is_pickled_with_a_version():
    classes = [getattr(hurstle, name) for name in hurstle.__all__]
    for each in filter(dataclasses.is_dataclass, classes):
        assert "_hurstle_format" in each.__new__(each).__getstate__()
