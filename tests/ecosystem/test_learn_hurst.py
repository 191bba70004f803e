"""The example that trains a network to estimate H."""

import re
import runpy
import sys
from pathlib import Path

import hurstle
import pytest
from needs import need, need_modules

need_modules("torch")

import torch  # noqa: E402
from hurstle.torch import PathDataset  # noqa: E402

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "learn_hurst.py"
# The Cramér-Rao bound on H's error from 256 steps is about 0.04, and a constant guess has 0.26.
MIN_ERROR = 0.03


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_network_comes_near_whittle(device, monkeypatch, capsys):
    need(device == "cpu" or torch.cuda.is_available(), "CUDA for PyTorch", "cuda")
    words = ["--batches", "200", "--test-batches", "2", "--device", device]
    monkeypatch.setattr(sys, "argv", [EXAMPLE.name, *words])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    report = capsys.readouterr().out
    network, whittle, share = (
        float(re.search(rf"{name} +([\d.]+)", report)[1])
        for name in ("network", "Whittle", "data:")
    )
    assert MIN_ERROR < whittle < 0.045
    # Less than that would mean that the labels leak.
    assert MIN_ERROR < network < 1.5 * whittle
    assert 0 <= share <= 100


def test_scale_and_level_do_not_matter():
    example = runpy.run_path(str(EXAMPLE))
    torch.manual_seed(1)
    network = example["HurstReader"]()
    data = PathDataset("fgn", hurst=example["HURST"], steps=256, batch=32, batches=100, seed=1)
    example["train"](network, data, torch.device("cpu"))

    def estimates(hurst, level=0, **scale):
        paths = hurstle.simulate("fgn", hurst=hurst, steps=256, paths=100, seed=2, **scale)
        return network(torch.from_numpy(paths + level).float()).detach()

    for hurst in (0.2, 0.8):
        plain = estimates(hurst)
        assert abs(plain.mean() - hurst) < 0.05
        for change in ({"sigma": 1e-6}, {"sigma": 1e6}, {"horizon": 256}, {"level": 1}):
            torch.testing.assert_close(estimates(hurst, **change), plain, atol=1e-4, rtol=0)
