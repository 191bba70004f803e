"""A drift that rounds the same way at each step would carry a long f32 path away."""

import numpy as np
import pytest
from command import array_from


@pytest.mark.parametrize(
    "model",
    [
        "ho_lee theta=0.02",
        "hull_white a=0.3 theta=0:0.01,1:0.03",
        "hull_white forward=0.03 sigma=0.3",
        "ckls",
        "heston",
        "double_heston",
    ],
)
def test_a_long_path_keeps_its_digits_in_f32(model, device):
    grid = f"--steps 50000 --every 5000 --paths 8 --seed 1 --device {device}"
    single, double = (array_from("simulate", model, grid, "--dtype", d) for d in ["f32", "f64"])
    errors = np.abs(single - double).max(axis=-1) / np.abs(double).max(axis=-1)
    assert np.median(errors, axis=0).max() < 3e-5
