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


@pytest.mark.parametrize(
    "model",
    [
        "cir x0=0.09",
        "cir_2f",
        "three_halves",
        "sv_cgmy --component v",
        "heston v0=0.09",
        "jacobi x0=0.9 theta=0.8 kappa=0.3 sigma=0.1 --horizon 1",
        "ckls x0=0.09",
        "fcir x0=0.09",
        "fjacobi x0=0.9",
        "ou x0=100 theta=99 sigma=0.1",
        "fou x0=1 hurst=0.9",
        "fvasicek",
        "vasicek",
        "duffie_kan",
        "adg",
        "hjm maturities=1",
    ],
)
def test_tiny_steps_do_not_drift_in_f32(model, device):
    """Each step's drift is under the value's last digit."""
    grid = f"--horizon 0.004 --steps 200000 --every 200000 --paths 16 --seed 1 --device {device}"
    single, double = (
        array_from("simulate", grid, model, "--dtype", d)[..., -1] for d in ["f32", "f64"]
    )
    assert np.all(np.median(np.abs(single - double), axis=0) < 0.002 * double.std(axis=0))


def test_cir_by_poisson_counts_does_not_drift_in_f32(device):
    """Rare draws are rejected in one precision only, so just the means are compared."""
    model = "cir x0=0.09 sigma=0.6 --horizon 0.004 --steps 50000 --every 50000 --paths 128 --seed 1"
    single, double = (
        array_from("simulate", model, "--device", device, "--dtype", d)[:, 1]
        for d in ["f32", "f64"]
    )
    assert abs(np.mean(single - double)) < 0.005 * double.std()
