"""hurstle devices, models and cache."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from command import HURSTLE, ROOT, run


def test_devices_lists_every_back_end_or_why_it_is_missing():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    devices = json.loads(run("devices --json", env=hidden).stdout)
    assert {device["kind"] for device in devices} == {"cpu", "cuda", "opencl"}
    cpu, cuda = devices[:2]
    assert (cpu["name"], cpu["available"]) == ("cpu", True)
    assert (cpu["has_f64"], cpu["is_gpu"]) == (True, False)
    assert cpu["total_bytes"] > 0
    assert not cuda["available"]
    assert sum(device.get("auto", False) for device in devices) == 1
    text = run("devices", env=hidden).stdout.decode()
    assert cpu["model"] in text
    assert f"not available: {cuda['reason']}" in text


def test_models_describes_each_model_and_its_defaults_are_the_real_ones():
    models = json.loads(run("models --json").stdout)
    assert {"fgn", "fbm"} <= {model["name"] for model in models}
    listed = [line.split()[0] for line in run("models").stdout.decode().splitlines()]
    assert listed == [model["name"] for model in models]
    for model in models:
        assert model["exact"] == (model["bias"] is None)
        assert {"family", "exact", "components", "parameters"} <= model.keys()
        assert json.loads(run("models", model["name"], "--json").stdout) == [model]
        defaults = [f"{each['name']}={each['default']}" for each in model["parameters"]]
        job = ("simulate", model["name"], "--steps 8 --seed 1")
        assert run(*job, *defaults).stdout == run(*job).stdout


def test_the_manual_lists_the_same_models():
    script = [sys.executable, ROOT / "scripts/models_page.py", HURSTLE]
    page = subprocess.run(script, check=True, stdout=subprocess.PIPE).stdout
    assert page == (ROOT / "docs/models.md").read_bytes(), "run scripts/models_page.py again"


def test_every_model_of_the_design_is_there():
    design = ROOT.parent / "shared/reference/models.md"
    if not design.exists():
        pytest.skip("../shared is absent")
    rows = [line.split("`")[1] for line in design.read_text().splitlines() if line[:3] == "| `"]
    assert sorted(rows) == sorted(m["name"] for m in json.loads(run("models --json").stdout))


def test_models_gives_ranges():
    hurst, sigma = json.loads(run("models fgn --json").stdout)[0]["parameters"]
    assert (hurst["name"], hurst["lower"], hurst["upper"]) == ("hurst", 0, 1)
    assert hurst["lower_open"] and hurst["upper_open"]
    assert sigma["name"] == "sigma"
    assert "in (0, 1)" in run("models fgn").stdout.decode()


def test_models_says_that_events_may_have_sizes():
    assert "their sizes" in run("models merton").stdout.decode()
    assert "--events" not in run("models gbm").stdout.decode()


def test_cache_is_shown_and_cleared(device, tmp_path):
    own = {**os.environ, "HURSTLE_CACHE": str(tmp_path / "cache")}

    def shown(*flags):
        lines = run("cache", *flags, env=own).stdout.decode().splitlines()
        return dict(line.split(maxsplit=1) for line in lines)

    assert (shown()["folder"], shown()["entries"]) == (own["HURSTLE_CACHE"], "0")
    run("simulate fgn --steps 8 --seed 1 --dtype f32 --device", device, env=own)
    # The CPU's code is built ahead of time.
    assert (int(shown()["entries"]) > 0) == (device != "cpu")
    assert (int(shown()["bytes"]) > 0) == (device != "cpu")
    Path("cache").mkdir(mode=0o700, exist_ok=True)
    Path("cache/notes.txt").write_text("mine")
    assert shown("--clear")["entries"] == "0"
    assert Path("cache/notes.txt").read_text() == "mine"
