"""simulate and models."""

import inspect
import json
import logging

import hurstle
import numpy as np
import pytest
from hurstle import Uniform, _core
from numpy.testing import assert_allclose, assert_array_equal


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, ""),
        ({"hurst": 0.1, "paths": 5, "dtype": np.float32}, "hurst=0.1 --paths 5 --dtype f32"),
        ({"horizon": 3, "first_path": 2**63}, f"--horizon 3 --first-path {2**63}"),
        ({"paths": 10, "shard": (1, 3)}, "--paths 10 --shard 1/3"),
        ({"paths": 4, "antithetic": True, "every": 8}, "--paths 4 --antithetic --every 8"),
        ({"at": [0.25, 1]}, "--at 0.25,1"),
        ({"hurst": "0.1..0.4", "paths": 3}, "hurst=0.1..0.4 --paths 3"),
    ],
)
def test_it_gives_the_commands_numbers(command, cpu_or_cuda, keywords, flags):
    words = ["--steps", 32, "--seed", 2**64 - 1, "--device", cpu_or_cuda, "-o", "paths.npy"]
    command("simulate", "fbm", *flags.split(), *words)
    result = hurstle.simulate("fbm", steps=32, seed=2**64 - 1, device=cpu_or_cuda, **keywords)
    assert_array_equal(np.asarray(result), np.load("paths.npy"), strict=True)


@pytest.mark.parametrize("model", hurstle.models(), ids=lambda model: model.name)
def test_every_model_with_its_defaults_spelled_in_python(command, model):
    def spelled(parameter):
        text = parameter.default
        if not isinstance(text, str) or not text or parameter.kind == "choice":
            return text
        if ":" in text:
            return dict(map(float, pair.split(":")) for pair in text.split(","))
        return [float(each) for each in text.split(",")] if parameter.kind == "list" else text

    ours = {*inspect.signature(hurstle.simulate).parameters, "batch", "piece", "depth"} - {"model"}
    assert not ours & {each.name for each in model.parameters}
    command("simulate", model.name, "--steps", 16, "--paths", 3, "--seed", 1, "-o", "paths.npy")
    given = {each.name: spelled(each) for each in model.parameters}
    result = hurstle.simulate(model.name, steps=16, paths=3, seed=1)
    assert_array_equal(result, np.load("paths.npy"), strict=True)
    given = {name: value for name, value in given.items() if value == value and value != ""}
    assert_array_equal(hurstle.simulate(model.name, steps=16, paths=3, seed=1, **given), result)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"ar": [0.5, -0.2], "ma": (0.3,), "d": 2}, "arima ar=0.5,-0.2 ma=0.3 d=2"),
        ({"xi0": {1: 0.05, 0: 1e-5}}, "rbergomi xi0=0:0.00001,1:0.05"),
        ({"theta": Uniform(-2, -1e-7)}, "ou theta=-2..-0.0000001"),
        ({"jump_law": "laplace"}, "compound_poisson jump_law=laplace"),
        ({"events": 3}, "poisson --events 3"),
        ({"component": ["v", "s"]}, "heston --component v --component s"),
        ({"noise": True}, "heston --noise"),
    ],
)
def test_each_spelling_means_the_commands(command, keywords, words):
    command("simulate", *words.split(), "--steps", 16, "--paths", 3, "--seed", 1, "-o", "paths.npy")
    result = hurstle.simulate(words.split()[0], steps=16, paths=3, seed=1, **keywords)
    assert_array_equal(result, np.load("paths.npy"), strict=True)


def test_only_cuda_keeps_the_result(device):
    result = hurstle.simulate("fbm", steps=32, paths=4, seed=1, device=device)
    assert type(result) is (hurstle.Array if device == "cuda" else np.ndarray)
    assert_allclose(result, hurstle.simulate("fbm", steps=32, paths=4, seed=1), atol=1e-12)


def test_the_models_are_the_commands(command):
    listed = json.loads(command("models", "--json"))
    for model, entry in zip(hurstle.models(), listed, strict=True):
        assert (model.name, model.family, model.exact) == tuple(
            map(entry.get, ("name", "family", "exact"))
        )
        assert list(model.components) == entry["components"]
        assert [each.name for each in model.parameters] == [p["name"] for p in entry["parameters"]]
    hurst = next(each for each in hurstle.models("fbm").parameters if each.name == "hurst")
    assert (hurst.lower, hurst.upper, hurst.lower_open, hurst.per_path) == (0, 1, True, True)


def test_labels_are_the_parameters_of_the_paths(command):
    keywords = {"steps": 16, "seed": 3, "paths_per_draw": 2}
    paths, labels = hurstle.simulate(
        "fgn", hurst=Uniform(0.05, 0.45), paths=4, first_path=1, labels=True, **keywords
    )
    flags = "hurst=0.05..0.45 --steps 16 --seed 3 --paths-per-draw 2 --paths 4 --first-path 1"
    command("simulate", "fgn", *flags.split(), "--labels", "labels.npy", "-o", "paths.npy")
    assert labels.shape == (3, 1)
    assert_array_equal(labels, np.load("labels.npy"))
    assert_array_equal(paths, np.load("paths.npy"))
    again = hurstle.simulate("fgn", hurst=labels[:, 0], paths=4, first_path=1, **keywords)
    assert_allclose(again, paths, rtol=0, atol=1e-14)


def test_an_array_that_changes_is_not_mistaken_for_the_old_one():
    hurst = np.array([0.2, 0.3])
    before = hurstle.simulate("fgn", hurst=hurst, steps=8, paths=2, seed=1)
    hurst[1] = 0.7
    after = hurstle.simulate("fgn", hurst=hurst, steps=8, paths=2, seed=1)
    assert_array_equal(before[0], after[0])
    assert (before[1] != after[1]).all()


def test_a_job_in_batches_has_the_same_paths():
    hurstle.trim_memory()
    keywords = {"steps": 2**16, "seed": 1, "dtype": "f32", "device": "cpu"}
    paths = hurstle.simulate("fgn", paths=301, first_path=1, **keywords)
    for index in (0, 63, 64, 65, 300):
        assert_array_equal(
            paths[index], hurstle.simulate("fgn", first_path=index + 1, **keywords)[0]
        )


def test_out_gives_the_count_and_the_type():
    frame = np.full((9, 4), 7, "f4")
    out = frame.T[1:]
    assert hurstle.simulate("fbm", steps=8, seed=1, out=out) is out
    assert_array_equal(out, hurstle.simulate("fbm", steps=8, seed=1, paths=3, dtype="f32"))
    assert (frame[:, 0] == 7).all()
    assert hurstle.simulate("fbm", steps=8, paths=2, shard=(0, 5)).shape == (0, 9)


def test_a_drawn_seed_is_logged(caplog):
    with caplog.at_level(logging.INFO, "hurstle"):
        first, second = (hurstle.simulate("fgn", steps=8) for _ in range(2))
    assert (first != second).all()
    assert_array_equal(hurstle.simulate("fgn", steps=8, seed=caplog.records[0].args[0]), first)


def test_a_plan_is_made_once_and_old_ones_go(monkeypatch):
    made = []
    create = _core.simulation_create
    monkeypatch.setattr(_core, "simulation_create", lambda *a: made.append(a) or create(*a))
    hurstle.trim_memory()
    for seed in range(3):
        hurstle.simulate("fgn", steps=8, paths=1 + seed, seed=seed)
    assert len(made) == 1
    for steps in range(9, 309):
        hurstle.simulate("gn", steps=steps, seed=0)
        hurstle.simulate("fgn", steps=8, seed=0)
    assert len(made) == 301
    hurstle.simulate("gn", steps=9, seed=0)
    assert len(made) == 302


WALK = """#include <hurstle/stage.h>
HST_MODEL void walk(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt, hst_real rate)
{ x[0] += rate * dt + dw[0]; }
"""


@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("fbm", lambda x: {"hurst": x, "sigma": 1 + x}),
        ("fou", lambda x: {"hurst": Uniform(x / 2, x), "x0": np.arange(9) * x}),
        ("rbergomi", lambda x: {"xi0": {0: x / 9, 1: x / 7}, "rho": -x}),
        ("ar", lambda x: {"ar": [x / 2, -x / 3]}),
        ("garch", lambda x: {"alpha": 0.01, "beta": np.linspace(x, 0.9899, 9)}),
        ("stationary", lambda x: {"autocovariance": np.array([1, x / 3])}),
        (WALK, lambda x: {"rate": x, "x0": np.full(9, x)}),
    ],
)
def test_new_values_need_no_new_plan_and_give_a_new_plans_paths(monkeypatch, model, values):
    def make(x, **keywords):
        return hurstle.simulate(model, steps=16, seed=1, device="cpu", **keywords, **values(x))

    expected = {}
    for x in (0.2, 0.45, 0.81):
        hurstle.trim_memory()
        expected[x] = make(x, paths=9)
    monkeypatch.delattr(_core, "simulation_create")
    for x, paths in expected.items():
        assert_array_equal(make(x, paths=9), paths)
        assert_array_equal(make(x, paths=3, first_path=2), paths[2:5])


def test_labels_follow_new_values():
    for low in (0.1, 0.6):
        starts = low * np.arange(4)
        keywords = {"hurst": Uniform(low, low + 0.1), "x0": starts, "paths_per_draw": 2}
        paths, labels = hurstle.simulate(
            "fou", steps=4, paths=4, first_path=3, seed=1, labels=True, **keywords
        )
        assert ((low <= labels[:, 0]) & (labels[:, 0] <= low + 0.1)).all()
        assert_array_equal(labels[:, 1], starts[1:])
        assert_array_equal(paths[:, 0], starts[[1, 2, 2, 3]])


def test_a_new_value_is_checked_though_its_plan_is_known():
    hurstle.simulate("garch", alpha=0.1, steps=4, seed=1)
    with pytest.raises(ValueError, match="must be below 1"):
        hurstle.simulate("garch", alpha=0.2, steps=4, seed=1)


@pytest.mark.parametrize(
    ("model", "keywords", "error", "message"),
    [
        ("fbn", {}, ValueError, "fbn"),
        (3, {}, TypeError, "must be a name"),
        ("fbm", {"hurts": 0.1}, ValueError, "hurts"),
        ("fbm", {"hurst": 1.5}, ValueError, "hurst.*1.5"),
        ("fbm", {"hurst": float("nan")}, ValueError, "hurst"),
        ("fbm", {"hurst": None}, TypeError, "hurst must be"),
        ("fbm", {"hurst": (0.1, 0.4)}, TypeError, "Uniform"),
        ("fbm", {"hurst": Uniform(0.4, 0.1)}, ValueError, "hurst"),
        ("fbm", {"hurst": np.array([0.1]), "paths": 2}, ValueError, "1"),
        ("fbm", {"steps": 0}, ValueError, "steps is 0"),
        ("fbm", {"steps": 1e3}, TypeError, "steps must be an integer"),
        ("fbm", {"steps": 2**40}, ValueError, "steps"),
        ("fbm", {"paths": -1}, ValueError, "paths is -1"),
        ("fbm", {"paths": 2**45, "device": "cpu"}, MemoryError, "allocate"),
        ("fbm", {"seed": -1}, ValueError, "seed is -1"),
        ("fbm", {"seed": 2**64}, ValueError, "at most"),
        ("fbm", {"first_path": 2**64 - 1, "paths": 2}, ValueError, "first_path"),
        ("fbm", {"horizon": 0}, ValueError, "horizon is 0"),
        ("fbm", {"shard": (3, 3)}, ValueError, "index is 3"),
        ("fbm", {"component": 3}, TypeError, "component must be"),
        ("fbm", {"at": []}, ValueError, "at has the shape"),
        ("fbm", {"dtype": "i4"}, ValueError, "dtype is 'i4'"),
        ("fbm", {"device": 0}, TypeError, "device must be a name"),
        ("fbm", {"labels": True}, ValueError, "labels needs"),
        ("fbm", {"hurst": "0.1..0.2", "labels": "l.csv"}, TypeError, "True or False, not 'l.csv'"),
        ("fbm", {"steps": 2**26, "paths": 2**34}, ValueError, r"more than 2\^63 - 1 bytes"),
        ("fbm", {"out": np.empty((2, 1024))}, ValueError, r"\(2, 1025\)"),
        ("fbm", {"out": np.empty((2, 1025), int)}, TypeError, "int64"),
    ],
)
def test_bad_input(model, keywords, error, message):
    with pytest.raises(error, match=message):
        hurstle.simulate(model, **keywords)


def test_what_needs_no_plan_is_refused_before_one(monkeypatch):
    monkeypatch.delattr(hurstle._core, "simulation_create")
    with pytest.raises(ValueError, match="labels needs a parameter"):
        hurstle.simulate("fbm", hurst=0.1, steps=2**26, seed=1, labels=True)
    with pytest.raises(ValueError, match="seed is -1"):
        hurstle.simulate("fbm", hurst=0.1, steps=2**26, seed=-1)
