"""A user's step under rough noise is refused where it has no limit, and only there."""

import numpy as np
import pytest
from command import refused
from test_own import source, write

EULER = "x[0] += x[0] * dw[0] / 5;"
MILSTEIN = "x[0] *= 1 + dw[0] / 2 + dw[0] * dw[0] / 8;"
AREA = "x[0] += dw[0]; x[1] += x[0] * dw[1];"


def model(body):
    return write(source(body, ", hst_real hurst", states=2, noises=2))


@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (EULER, "hurst=0.1 x0=1"),
        (EULER, "hurst=0.45 x0=100"),
        (EULER, "hurst=0.3..0.8 x0=0..1"),
        ("x[0] += dt + x[0] * dw[0];", "hurst=0.3"),
        ("x[0] += t * x[0] * dw[1];", "hurst=0.3 x0=1"),
        ("x[1] += (1 - x[1]) * dt + sqrt(fmax(x[1], 0)) * dw[0] / 4;", "hurst=0.2 x0=1"),
        ("x[0] *= exp(exp(x[1]) * dw[0]); x[1] += dw[0];", "hurst=0.3 x0=1,-2"),
        (MILSTEIN, "hurst=0.15 x0=1"),
        (AREA, "hurst=0.1"),
    ],
)
def test_a_step_with_no_limit_is_refused(body, words, dtype):
    refused("simulate", model(body), words, "--dtype", dtype, saying=["no limit", "scheme=plain"])


@pytest.mark.parametrize(
    ("body", "hurst"),
    [
        (EULER, 0.5),
        (MILSTEIN, 0.35),
        (AREA, 0.3),
        ("x[0] += (x[0] - x[0] * x[0] * x[0]) * dt + dw[0]; x[1] += x[0] * x[0] * dt;", 0.05),
        ("x[0] += dw[0]; x[1] = fmax(x[1], x[0]);", 0.1),
        ("x[0] += dw[0] * dw[0]; x[1] = exp(dw[1]);", 0.1),
        ("x[0] = fabs(x[0] + dw[0]); x[1] = x[1] / 2 + x[1] * dw[1] / 9;", 0.3),
        ("x[0] *= 1 + dw[0] / 5 + pow(dt, 2 * hurst) / 50;", 0.4),
    ],
)
def test_other_steps_run(simulate, body, hurst):
    assert np.isfinite(simulate(model(body), f"hurst={hurst} x0=1 --paths 2")).all()


def test_the_exact_flow_is_fgbm(simulate):
    grid = "hurst=0.1 --steps 200 --paths 9"
    x = simulate(model("x[0] *= exp(dw[0] / 5);"), "x0=1", grid)[:, 0]
    np.testing.assert_allclose(x, np.exp(simulate("fbm", grid) / 5), rtol=1e-4)


def test_the_plain_recursion_can_be_asked_for(simulate):
    paths = simulate(model(EULER), "hurst=0.1 x0=1 scheme=plain --steps 50 --paths 9 --noise")
    expected = np.cumprod(1 + np.diff(paths[:, 2]) / 5, axis=1)
    np.testing.assert_allclose(paths[:, 0, 1:], expected, rtol=1e-4)
