"""The example programs, which are built beside the command."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import HURSTLE, ROOT, array_from, differenced, run, weights

ndimage = pytest.importorskip("scipy.ndimage")
ndtr = pytest.importorskip("scipy.special").ndtr
Image = pytest.importorskip("PIL.Image")
needs_png = pytest.mark.skipif(os.environ.get("HURSTLE_TEST_PNG") == "0", reason="no libpng")


def example(name, *words, status=0):
    program = Path(HURSTLE).parent / "examples" / name
    result = subprocess.run([program, *words], capture_output=True, text=True, timeout=600)
    assert result.returncode == status, result.stderr
    return result.stderr if status else result.stdout


def edges_by_scipy(rgb):
    luma = (rgb.astype(int) @ [77, 150, 29] + 128) // 256
    length = np.hypot(ndimage.sobel(luma, 0), ndimage.sobel(luma, 1))
    return np.minimum(length, 255).astype(np.uint8)


def pictures(*shapes):
    os.mkdir("from")
    random = np.random.default_rng(4)
    made = [random.integers(0, 256 >> i % 3, (*each, 3), np.uint8) for i, each in enumerate(shapes)]
    for index, rgb in enumerate(made):
        Image.fromarray(rgb).save(f"from/{index:02}.png")
    return made


@needs_png
def test_sobel_matches_scipy(device):
    made = pictures((1, 1), (1, 9), (9, 1), (2, 2), (97, 131), (64, 512), (301, 264), (3, 8))
    assert "stage 'edges'" in example("sobel", "from", "to", device)
    for index, rgb in enumerate(made):
        found = np.array(Image.open(f"to/{index:02}.png"))
        np.testing.assert_array_equal(found, edges_by_scipy(rgb), strict=True)


@needs_png
def test_the_command_runs_sobel_too(device):
    (rgb,) = pictures((40, 72))
    stages = ROOT / "examples/sobel/sobel.c"
    run("run", stages, "grey,edges rgb=@from/00.png --out out=e.png --device", device)
    np.testing.assert_array_equal(np.array(Image.open("e.png")), edges_by_scipy(rgb), strict=True)


@needs_png
def test_sobel_stops_at_a_bad_file_and_keeps_its_input():
    pictures((4, 4), (4, 4), (4, 4))
    Path("from/01.png").write_text("not a picture")
    assert "source, item 1: from/01.png" in example("sobel", "from", "to", "cpu", status=1)
    assert os.listdir("to") == ["00.png"]
    assert "would replace" in example("sobel", "from", "./from", "cpu", status=1)


def latbol(settings, device):
    text = example("latbol", "wake", f"device={device}", *settings.split())
    return text, [abs(float(x)) for x in re.findall(r"mass changed by (\S+)", text)]


@needs_png
def test_latbol_goes_from_rest_to_poiseuille(device):
    settings = "diameter=0 width=8 height=34 viscosity=0.15 speed=0.05 steps=6000 every=500"
    text, drifts = latbol(settings, device)
    errors = [float(x) for x in re.findall(r"(\S+)% from Poiseuille", text)]
    # The slowest mode starts at 32 / pi^3 of the peak, and decays by the viscosity.
    assert errors[0] == pytest.approx(3200 / np.pi**3 * np.exp(-(np.pi**2) * 75 / 32**2), rel=0.01)
    assert errors[-1] < 1
    assert len(drifts) == 12 and max(drifts) < 1e-6


@needs_png
def test_latbol_conserves_mass_and_sheds_vortices(device):
    settings = "width=192 height=64 diameter=10 viscosity=0.01 steps=4100 every=2000"
    _, drifts = latbol(settings, device)
    assert sorted(os.listdir("wake")) == [f"wake_{step:07}.png" for step in (2000, 4000, 4100)]
    assert len(drifts) == 3 and max(drifts) < 1e-6
    picture = np.array(Image.open("wake/wake_0004000.png")).astype(int)
    # A steady wake has no vorticity on its axis; a street of vortices has each sign in turn.
    turn = (picture[..., 0] - picture[..., 2])[30, 45:]
    signs = np.sign(turn[np.abs(turn) > 30])
    assert np.count_nonzero(np.diff(signs)) >= 3


@needs_png
def test_latbol_refuses_bad_settings_and_a_flow_that_blows_up():
    assert "whole number" in example("latbol", "wake", "width=1.5", status=1)
    assert "no such setting" in example("latbol", "wake", "depth=3", status=1)
    wild = "device=cpu width=64 height=32 diameter=8 speed=0.5 viscosity=1e-6"
    assert "blew up" in example("latbol", "wake", *wild.split(), status=1)


def test_features_are_those_of_the_whole_paths(device):
    report = example("features", ROOT / "examples/features/volatility.c", "f.csv", device)
    assert "upload" not in report
    paths = array_from(
        "simulate fbm hurst=0.1 --steps 131071 --paths 8 --seed 1 --dtype f32 --device", device
    )
    blocks = differenced(paths, weights(0.4), partial=True).reshape(8, -1, 16)
    found = np.loadtxt("f.csv", delimiter=",", skiprows=1).T
    np.testing.assert_allclose(found, np.sqrt(np.mean(blocks**2, axis=2)), rtol=0, atol=1e-5)


def test_calibration_gives_each_draws_smile(device):
    stages = ROOT / "examples/calibration/smile.c"
    assert "upload" not in example("calibration", stages, "2", "c.csv", device)
    table = np.genfromtxt("c.csv", delimiter=",", names=True).reshape(2, 5, 11)
    ranges = "hurst=0.03..0.5 eta=0.5..3 rho=-0.95..-0.1 xi0=0.01..0.16"
    each_maturity = [
        array_from(
            f"simulate rbergomi {ranges} --steps 512 --horizon {maturity} --at {maturity}",
            "--antithetic --paths-per-draw 32768 --paths 65536 --seed 1 --dtype f32",
            f"--labels l.npy --component s --device {device}",
        )
        for maturity in [0.025, 0.1, 0.5, 1, 2]
    ]
    prices = np.hstack(each_maturity).reshape(2, -1, 2, 5, 1)
    for name, labels in zip(["hurst", "eta", "rho", "xi0"], np.load("l.npy").T, strict=True):
        np.testing.assert_array_equal(table[name][:, 0, 0].astype(np.float32), labels)

    side = np.where(table["strike"] < 1, -1, 1)
    payoffs = np.maximum(side[0] * (prices - table["strike"][0]), 0).mean(axis=2)
    reached = table["reached"] == 1
    np.testing.assert_array_equal(reached, payoffs.any(axis=1))
    assert 0 < reached.sum() < reached.size
    assert not table["volatility"][~reached].any()

    kept, side = table[reached], side[reached]
    deviation = kept["volatility"] * np.sqrt(kept["maturity"])
    upper = deviation / 2 - np.log(kept["strike"]) / deviation
    black = side * (ndtr(side * upper) - kept["strike"] * ndtr(side * (upper - deviation)))
    vega = np.sqrt(kept["maturity"] / (2 * np.pi)) * np.exp(-(upper**2) / 2)
    np.testing.assert_allclose(black, payoffs.mean(axis=1)[reached], rtol=1e-3)
    errors = payoffs.std(axis=1)[reached] / 128
    np.testing.assert_allclose(kept["error"] * vega, errors, rtol=0.01)
