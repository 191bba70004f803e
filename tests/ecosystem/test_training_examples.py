"""The examples that train networks."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from needs import need, need_modules

need_modules("torch")

import torch  # noqa: E402

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
# The Cramér-Rao bound on H's error from 256 steps is about 0.04, and a constant guess has 0.26.
MIN_ERROR = 0.03


@pytest.fixture(params=["cpu", "cuda"])
def run(request, monkeypatch, capsys):
    """Runs an example, and gives the numbers that follow each phrase on its line."""
    need(request.param == "cpu" or torch.cuda.is_available(), "CUDA for PyTorch", "cuda")

    def numbers_after(name, words, *phrases):
        monkeypatch.setattr(sys, "argv", [name, *words.split(), "--device", request.param])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        report = capsys.readouterr().out
        found = (re.search(rf"{each}((?: +[-+\d.]+)+)", report)[1].split() for each in phrases)
        return [float(number) for line in found for number in line]

    return numbers_after


def test_the_network_reads_h_where_whittles_model_is_wrong(run):
    words = "--batches 300 --test-batches 2"
    on_fgn, on_arfima, *whittles = run("learn_hurst.py", words, "  network", "Whittle")
    assert MIN_ERROR < whittles[0] < 0.045
    # Less than that would mean that the labels leak.
    assert MIN_ERROR < on_fgn < 0.1
    assert MIN_ERROR < on_arfima < whittles[1]


def test_the_learnt_hedge_beats_black_and_scholes(run):
    phrases = ("unhedged", "Black-Scholes", "  network", "eta", "xi0")
    unhedged, delta, learnt, in_eta, in_xi0 = run("deep_hedging.py", "--batches 150", *phrases)
    assert learnt < 0.9 * delta < 0.7 * unhedged
    assert in_eta > 0
    # Near the money the risk grows about as the root of the variance.
    assert 0.3 < in_xi0 * 0.04 / learnt < 0.7


def test_the_order_is_found(run):
    order, error = run("learn_order.py", "--batches 200", "0.9 to", "square error")
    assert abs(order - 0.35) < 0.02
    assert 0.09 < error < 0.12
