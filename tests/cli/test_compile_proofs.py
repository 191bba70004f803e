"""Building drops exactly the proved checks, and says which remain."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command import run
from test_compile import GATHER, build_project, nvrtc, sources  # noqa: F401

needs_solver = pytest.mark.skipif(not shutil.which("z3"), reason="there is no z3")

FLAT = """\
#include <hurstle/stage.h>
HST_STAGE void flip(int h, int w, const uint8_t in[h * w], uint8_t out[w * h])
{
    HST_REQUIRE(h > 0 && w > 0);
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[x * h + y] = in[y * w + x];
}
"""
RACE = """\
#include <hurstle/stage.h>
HST_STAGE void total(int n, const float x[n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = x[i] + (i > 0 ? y[i - 1] : 0);
}
"""
SHARED_HELPER = """\
#include <hurstle/stage.h>
static int at(const int table[256], int i) { return table[i]; }
HST_STAGE void safe(int n, const uint8_t in[n], const int table[256], int out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = at(table, in[i]);
}
HST_STAGE void unsafe(int n, const int in[n], const int table[256], int out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = at(table, in[i]);
}
"""
NO_SOLVER = {**os.environ, "HURSTLE_SOLVER": "/absent", "HURSTLE_CACHE_BYTES": "0"}


def checks_in(*words, **options):
    source = run("compile", *words, "--emit cuda", **options).stdout.decode()
    return re.findall(r"hst_fail\(hst_own, .* /\* (\w+) \*/", source)


@needs_solver
def test_the_ptx_of_a_proved_stage_is_that_of_an_unchecked_one(nvrtc):  # noqa: F811
    Path("flat.c").write_text(FLAT)
    result = run("compile flat.c --emit ptx --report")
    assert result.stderr == ""
    assert result.stdout == run("compile flat.c --emit ptx --checks none").stdout
    assert b"atom" not in result.stdout
    assert b"atom" in run("compile flat.c --emit ptx --checks all").stdout


@needs_solver
def test_only_the_unproved_check_is_kept_and_reported():
    assert checks_in("gather.c --checks all") == ["index"] * 3
    assert checks_in("gather.c") == ["index"]
    report = run("compile gather.c --emit c --report").stderr
    assert re.findall(
        r"^gather.c:5:\d+: gather: the index check of '(.*)' is kept: it can fail", report, re.M
    ) == ["where[where[i]]"]
    assert run("compile gather.c --emit c").stderr == ""


@needs_solver
def test_a_helper_keeps_a_check_only_for_the_stage_that_needs_it():
    Path("two.c").write_text(SHARED_HELPER)
    source = run("compile two.c --emit cuda").stdout.decode()
    assert re.findall(r"HST_KERNEL void stage\d_(\w+)", source) == ["safe_0", "unsafe_0_checked"]


@needs_solver
def test_a_refuted_race_is_refused():
    Path("race.c").write_text(RACE)
    assert "race.c:2:" in (message := run("compile race.c --emit c", status=1).stderr)
    assert "total has a data race" in message and "race.c:5:" in message


def test_with_no_solver_checks_stay_and_a_race_is_a_warning():
    Path("race.c").write_text(RACE)
    Path("flat.c").write_text(FLAT)
    warning = run("compile race.c --emit c", env=NO_SOLVER).stderr
    assert "warning: total is not proved free of data races" in warning and "/absent" in warning
    assert "index" in checks_in("flat.c", env=NO_SOLVER)
    failed = run("compile flat.c --emit c --checks proved", env=NO_SOLVER, status=1)
    assert "not everything is proved" in failed.stderr


@needs_solver
def test_a_saved_proof_needs_no_solver_while_the_source_is_the_same():
    Path("flat.c").write_text(FLAT)
    run("verify flat.c --certificate proofs")
    assert checks_in("flat.c --checks proved --certificate proofs", env=NO_SOLVER) == []
    Path("flat.c").write_text(FLAT.replace("w + x]", "w + x + 1]"))
    assert "index" in checks_in("flat.c --certificate proofs", env=NO_SOLVER)


@needs_solver
def test_verify_fails_the_build_until_the_stage_is_mended():
    failed = build_project("VERIFY")
    assert failed.returncode != 0
    assert "not everything is proved" in failed.stderr and "gather.c:5:" in failed.stderr
    Path("gather.c").write_text(GATHER.replace("where[where[i]]", "where[n - 1 - i]"))
    assert subprocess.run(["cmake", "--build", "build"], capture_output=True).returncode == 0
