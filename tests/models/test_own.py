"""A user's own model, through the command."""

import os
import shutil

import numpy as np
import pytest
from command import ROOT, array_from, refused, run
from laws import assert_covariance, assert_distribution
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

EXAMPLES = ROOT / "examples" / "models"
WELL = EXAMPLES / "double_well.c"
NO_SOLVER = {**os.environ, "HURSTLE_SOLVER": "no-such-solver"}


def source(body, parameters="", states=1, noises=1, name="m"):
    return (
        "#include <hurstle/stage.h>\n#include <tgmath.h>\n"
        f"HST_MODEL void {name}(hst_real x[{states}], const hst_real dw[{noises}], "
        f"hst_real t, hst_real dt{parameters})\n{{\n{body}\n}}\n"
    )


def write(text):
    with open("m.c", "w") as file:
        file.write(text)
    return "m.c"


def walk_in_the_plane():
    return write(source("for (int i = 0; i < 2; i++) x[i] += dw[i];", states=2, noises=2))


@pytest.mark.parametrize(
    ("name", "shared", "start"),
    [("ou", "kappa=1..4 theta=0.5 sigma=0.7", "x0"), ("gbm", "mu=0.1 sigma=0.1..0.6", "s0")],
)
def test_it_gives_the_built_in_models_paths(simulate, name, shared, start):
    flags = "--steps 100 --paths 70 --horizon 2 --noise --antithetic"
    own = simulate(EXAMPLES / f"{name}.c", shared, "x0=2", flags)
    built_in = simulate(name, shared, f"{start}=2", flags)
    is_f32 = np.array_equal(own, own.astype(np.float32))
    assert_allclose(own, built_in, rtol=0, atol=5e-5 if is_f32 else 1e-13)


def test_a_fractional_model_has_its_law(simulate):
    """Euler's steps of dX = -2 X dt + dB^H are a known linear map of fGn."""
    write(source("x[0] += dw[0] - 2 * x[0] * dt;"))
    x = simulate("m.c x0=1 hurst=0.2 --steps 16 --at 0.5,1 --paths 50000")
    lags = np.abs(np.subtract.outer(np.arange(16), np.arange(16)))
    fgn = ((lags + 1) ** 0.4 - 2 * lags**0.4 + np.abs(lags - 1) ** 0.4) / 2 / 16**0.4
    half, end = (
        np.where(np.arange(16) < n, 0.875 ** (n - 1.0 - np.arange(16)), 0) for n in (8, 16)
    )
    assert_distribution(x[:, 1], stats.norm(0.875**16, np.sqrt(end @ fgn @ end)).cdf)
    assert_covariance(x[:, 0], x[:, 1], half @ fgn @ end)


def test_each_path_has_its_own_hurst_which_the_step_may_read(simulate):
    write(source("x[0] += dw[0]; x[1] = hurst;", ", hst_real hurst", states=2))
    flags = "hurst=0.1..0.9 --steps 50 --paths 9"
    own = simulate("m.c", flags, "--labels h.npy")
    assert_allclose(own[:, 0], simulate("fbm", flags), rtol=0, atol=1e-4)
    assert_array_equal(own[:, 1, -1], np.load("h.npy")[:, 0])


def test_the_widest_model_keeps_each_output_apart(simulate):
    body = "".join(f"x[{i}] += {1 + i // 8} * dw[{i % 8}];" for i in range(16))
    write(source(body, states=16, noises=8))
    found = simulate("m.c hurst=0.3 --noise --steps 70 --paths 300")
    noises = found[:, 16:]
    assert_allclose(found[:, :16], np.hstack([noises, 2 * noises]), rtol=0, atol=1e-4)
    assert_allclose(noises[:, 0], simulate("fbm hurst=0.3 --steps 70 --paths 300"), atol=1e-4)


def test_the_functions_of_math_h_are_right_in_every_lane(simulate):
    names = ["exp", "expm1", "log", "log1p", "sin", "cos", "tan", "atan"]
    names += ["sinh", "tanh", "asinh", "cbrt", "erf", "sqrt"]
    body = "".join(f"x[{i + 1}] = {name}(x[0]);" for i, name in enumerate(names))
    write(source(body + "x[15] = pow(x[0], x[0]);", states=16))
    given = np.array([0, -0.0, 1, -1, 2**-30, 0.75, -2.5, 20, 2**20, -(2**20), 3.25])
    np.save("x0.npy", given)
    found = simulate("m.c x0=@x0.npy --steps 1 --at 1 --paths 11")[:, :, 0]
    aliases = {"atan": np.arctan, "asinh": np.arcsinh, "erf": special.erf}
    with np.errstate(all="ignore"):
        functions = [aliases.get(name) or getattr(np, name) for name in names]
        expected = np.transpose([given, *(f(given) for f in functions), given**given])
    is_f32 = np.array_equal(found, found.astype(np.float32), equal_nan=True)
    assert_allclose(found, expected, rtol=2**-21 if is_f32 else 2**-50, atol=0)
    alone = simulate("m.c x0=@x0.npy --steps 1 --at 1 --first-path 10 --paths 1")
    assert_array_equal(alone[0, :, 0], found[10])


def test_only_what_no_step_changes_is_worked_out_once():
    body = """
        hst_real twice = 2 * a, sum = a * dt;
        for (int i = 0; i < n; i++) { const hst_real term = a * i; sum += term; }
        b += x[0];
        if (t > 0.6f) return;
        x[0] = sqrt(twice) + sum * 2 + b * dt + t * a;"""
    write(source(body, ", hst_real a, hst_real b, int n"))
    x = [1.0]
    for t in (0, 0.25, 0.5):
        x.append(2 + 13 + (3 + x[-1]) / 4 + 2 * t)
    assert_array_equal(array_from("simulate m.c a=2 b=3 n=3 x0=1 --steps 4")[0], [*x, x[-1]])


def test_the_forms_of_x0():
    def starts(*words):
        return array_from("simulate m.c --steps 1 --at 0 --paths 3 --seed 1", *words)[:, :, 0]

    walk_in_the_plane()
    matrix = np.arange(6.0).reshape(3, 2)
    np.save("matrix.npy", matrix)
    np.save("column.npy", matrix[:, 0])
    assert_array_equal(starts(), np.zeros((3, 2)))
    assert_array_equal(starts("x0=2"), np.full((3, 2), 2))
    assert_array_equal(starts("x0=1,-4"), [[1, -4]] * 3)
    assert_array_equal(starts("x0_1=5 x0=2"), [[2, 5]] * 3)
    assert_array_equal(starts("x0=@matrix.npy"), matrix)
    assert_array_equal(starts("x0=@column.npy"), matrix[:, [0, 0]])
    drawn = starts("x0=1..2 --labels labels.npy")
    assert_array_equal(drawn, np.load("labels.npy"))
    assert len(np.unique(drawn)) == 6
    refused("simulate m.c x0=1,2,3", saying="x0 lists 3 values, but the state of m has 2")
    np.save("wide.npy", matrix.T)
    refused("simulate m.c x0=@wide.npy", saying="(draws, 2)")


@pytest.mark.parametrize("noise", ["", "hurst=0.7"])
def test_selections_and_shards_are_parts_of_the_whole(device, noise):
    job = f"simulate {walk_in_the_plane()} {noise} --steps 48 --paths 70 --seed 3 --device {device}"
    whole = array_from(job, "--noise --antithetic")
    assert_allclose(whole[:, :2], whole[:, 2:], rtol=0, atol=1e-14)
    assert_array_equal(whole[::2], -whole[1::2])
    assert not np.allclose(whole[:, 0], whole[:, 1])
    part = array_from(job, "--antithetic --component w_0,x_1 --every 12 --shard 1/2 --threads 1")
    assert_array_equal(part, whole[35:, [2, 1], ::12])


def test_a_failed_check_fails_the_run_with_its_place(device):
    write(source("x[0] += dt;\nHST_ASSERT(x[0] < 2);"))
    np.save("x0.npy", [0, 0, 0, 1.5, 1.5])
    job = f"simulate m.c x0=@x0.npy --steps 8 --antithetic --device {device} -o out.npy"
    message = run(job, "--first-path 7", status=1).stderr
    assert "m.c:6:1: error: assertion failed: x[0] < 2, at path = 7, step = 3" in message
    assert not os.path.exists("out.npy")
    run(job, "--paths 6")
    run(job, "--first-path 7 --checks none")
    assert "not everything is proved" in run(job, "--checks proved", status=2).stderr


def test_a_plain_step_needs_no_solver():
    run("simulate", WELL, "sigma=1 --steps 2 --checks proved", env=NO_SOLVER)
    assert b"double_well: proved" in run("verify", WELL, env=NO_SOLVER).stdout
    assert run("compile", WELL, "--emit opencl --report", env=NO_SOLVER).stderr == ""


def test_without_a_solver_an_index_is_still_checked():
    write(source("x[n] += dw[0];", ", int n"))
    run("simulate m.c n=0 --steps 2", env=NO_SOLVER)
    assert "m.c:5:" in run("simulate m.c n=1 --steps 2", env=NO_SOLVER, status=1).stderr


@pytest.mark.skipif(not shutil.which("z3"), reason="there is no solver")
def test_verify_knows_the_time_but_not_the_state():
    run("verify", write(source("HST_ASSERT(t >= 0 && dt > 0);")))
    found = run("verify", write(source("HST_ASSERT(x[0] > 0);")), status=1).stdout
    assert b"m.c:5:1: error: assertion failed" in found


STAGE = "HST_STAGE void s(int y[1]) { HST_PARALLEL for (int i = 0; i < 1; i++) y[i] = 0; }"


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("static int f(void) { return 1; }", "put HST_STAGE or HST_MODEL before"),
        ("#include <hurstle/stage.h>\n" + STAGE, "m.c: error: there is no model"),
        (source("").split("\n", 1)[1], "'HST_MODEL': this needs #include <hurstle/stage.h>"),
        (source("") + source("", name="other"), "m.c:9:16: error: a file has one model"),
        (source("", ", const hst_real a[2]"), "each an 'hst_real' or an 'int'"),
        (source("", ", hst_real x0"), "m.c:3:89: error: this name sets the start"),
        (source("", ", int hurst"), "make it an hst_real"),
        (source("", states=17), "at most 16"),
        (source("", noises=9), "at most 8"),
        (source("", "".join(f", hst_real a{i}" for i in range(23))), "at most 23 together"),
        (source("dw[0] = 1;"), "m.c:5:"),
        (source("HST_PARALLEL for (int i = 0; i < 2; i++);"), "one step of one path"),
    ],
)
def test_a_bad_source_is_refused(text, saying):
    assert saying in run("simulate", write(text), status=2).stderr


def test_bad_arguments_are_refused():
    refused("simulate", WELL, saying="double_well needs a value for its parameter sigma")
    refused("simulate", WELL, "sigam=1", saying="did you mean 'sigma'?")
    refused("simulate", WELL, "sigma=1 hurst=1", saying="(0, 1)")
    refused("simulate", WELL, "sigma=nan", saying="sigma is nan")
    refused("simulate", WELL, "sigma=1 -DHST_REAL_BITS=32", saying="dtype")
    refused("simulate missing.c", saying="cannot read missing.c")
    refused("simulate ou -DA", saying="for a model's file")
    write(source("x[0] = n;", ", int n"))
    refused("simulate m.c n=1.5", saying="whole number")
    refused("simulate m.c n=1 -o m.c", saying="would replace the source")
