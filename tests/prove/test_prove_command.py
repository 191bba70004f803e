"""What `hurstle verify` reports, what it refuses, and the test that it writes."""

import os
import subprocess
from pathlib import Path

import pytest
from verifying import (
    BAD_INPUT,
    HURSTLE,
    PROVED,
    REFUTED,
    ROOT,
    UNKNOWN,
    obligations,
    verify,
    with_verdict,
    write_mirror,
    write_stage,
)

VECTORS = "int n, const int x[n], int y[n]"


def verdicts(*words, kind):
    return [item["verdict"] for item in obligations(*words) if item["kind"] == kind]


def test_a_refutation_has_the_line_and_the_inputs():
    output = verify(write_mirror("n - i"), status=REFUTED).stdout
    assert output.startswith("stage.c:7:11: error: index out of range")
    assert "inputs: n=1 x[*]=0\n" in output
    assert "stage: refuted (" in output


def test_a_race_names_both_iterations():
    output = verify(write_mirror("i / 2"), status=REFUTED).stdout
    assert "iteration i = 0 writes" in output
    assert "iteration i = 1 writes y[0]" in output


def test_json_lists_every_obligation():
    items = obligations(write_mirror("i"), status=PROVED)
    assert [(item["kind"], item["text"]) for item in sorted(items, key=str)] == [
        ("index", "x[i]"),
        ("index", "y[i]"),
        ("race", "stage"),
    ]
    assert {(item["stage"], item["file"], item["reason"]) for item in items} == {
        ("stage", "stage.c", None)
    }


def test_a_check_may_rest_on_an_earlier_one_and_not_on_a_later():
    stage = write_stage(VECTORS, "const int a = x[x[i]];\ny[i] = x[x[i]] / 2 + a / 2;")
    open_lines = {item["line"] for item in obligations(stage) if item["verdict"] != "proved"}
    assert open_lines == {7}


def test_a_check_on_one_branch_says_nothing_of_the_other():
    body = "if (i > 0) HST_ASSERT(x[i] != 0);\ny[i] = 1 / x[i];"
    assert verdicts(write_stage(VECTORS, body), kind="division") == ["refuted"]


def test_an_unset_local_is_not_assumed_away():
    body = "int v;\nif (x[i] > 0) v = 1;\ny[i] = v;\nHST_ASSERT(x[i] > 0);"
    assert verdicts(write_stage(VECTORS, body), kind="assertion") != ["proved"]


def test_a_racing_iteration_may_not_count_on_what_it_stored():
    stage = write_stage(VECTORS, "y[0] = i;\nHST_ASSERT(y[0] == i);")
    assert verdicts(stage, kind="race") == ["refuted"]
    assert verdicts(stage, kind="assertion") == ["unknown"]


def test_others_may_add_to_what_an_iteration_adds_to():
    stage = write_stage(VECTORS, "y[i] = 1;\nHST_ADD(y[i], -1);\nHST_ASSERT(y[i] == 1);")
    assert verdicts(stage, kind="assertion") == ["refuted"]


def test_a_bound_that_overflows_is_no_invariant():
    body = "for (int j = 2147483647; j < k + 1; j--) y[i] = j;"
    stage = write_stage("int n, int k, int y[n]", body)
    refuted = with_verdict(obligations(stage), "refuted")
    assert [(item["text"], item["inputs"]) for item in refuted] == [("k + 1", "n=1 k=2147483647")]


@pytest.mark.parametrize("extra", range(5))
def test_an_operation_at_the_limit_of_a_terms_depth_keeps_its_check(extra):
    """The rounds are a bijection, so the sum can overflow."""
    rounds = "unsigned u = x[i]; for (int r = 0; r < 248; r++) u = u * 1664525u + 1013904223u;"
    stage = write_stage(VECTORS, f"{rounds} {'u += 5u;' * extra}\ny[i] = (int)u + 1;")
    items = obligations(stage, "--seconds", "2")
    assert [item["verdict"] for item in items if item["text"] == "(int)u + 1"] in (
        ["unknown"],
        ["refuted"],
    )


def test_a_helper_is_judged_for_each_stage():
    stage = Path(write_stage(VECTORS, "y[i] = share(n);", helpers="HELPER"))
    text = stage.read_text().replace("HELPER", "static int share(int v) { return 100 / v; }")
    other = text[text.index("HST_STAGE") :].replace("stage(", "other(").replace("(n)", "(i)")
    stage.write_text(text + other)
    assert verdicts(stage, kind="division") == ["proved", "refuted"]


@pytest.mark.parametrize("condition", ["n > 5 && n < 3", "n < 0", "n * n == 2", "n % 2 == 2"])
def test_contradictory_requirements_are_an_error(condition):
    stage = write_stage(VECTORS, "y[n] = 0;", prologue=f"HST_REQUIRE({condition});")
    assert "contradict each other" in verify(stage, status=BAD_INPUT).stderr


def test_a_requirement_that_only_large_sizes_meet_is_no_contradiction():
    stage = write_stage(VECTORS, "y[i] = x[999];", prologue="HST_REQUIRE(n >= 1000);")
    assert verify(stage, status=PROVED).stderr == ""


def test_macros_and_headers_reach_the_proof_and_its_cache():
    Path("headers").mkdir()
    stage = write_stage(VECTORS, "y[i] = x[i / STEP * SCALE];", helpers='#include "scale.h"')
    for scale, step, status in [(2, 2, PROVED), (2, 1, REFUTED), (3, 2, REFUTED)]:
        Path("headers/scale.h").write_text(f"#define SCALE {scale}\n")
        verify(stage, f"-DSTEP={step}", "-I", "headers", status=status)


def test_a_stage_that_is_too_large_is_unknown():
    helpers = "static unsigned f0(unsigned v) { return v * 3 + 1; }"
    for level in range(1, 26):
        helpers += (
            f"static unsigned f{level}(unsigned v) {{ return f{level - 1}(f{level - 1}(v)); }}"
        )
    stage = write_stage(VECTORS, "y[i] = (int)f25(i);", helpers=helpers)
    assert "too large for the prover" in verify(stage, status=UNKNOWN).stdout


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ([], "the file is missing"),
        (["absent.c"], "absent.c"),
        (["empty.c"], "no HST_STAGE"),
        (["stage.c", "--seconds", "0"], "--seconds"),
        (["stage.c", "--seconds", "1e9"], "time limit"),
        (["stage.c", "--test-out", "./stage.c"], "would replace the source"),
    ],
)
def test_bad_arguments(words, saying):
    before = Path(write_mirror("n")).read_text()
    Path("empty.c").write_text("")
    assert saying in verify(*words, status=BAD_INPUT).stderr
    assert Path("stage.c").read_text() == before


def build_test(source):
    verify(source, "--test-out", "test.c", status=REFUTED)
    library = os.environ.get("HURSTLE_LIBRARY", HURSTLE.parent / "libhurstle.a")
    sanitizers = os.environ.get("HURSTLE_SANITIZE")
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    flags += [f"-fsanitize={sanitizers}"] if sanitizers else []
    subprocess.run(["cc", *flags, "test.c", library, "-lm", "-o", "test"], check=True)


def run_test():
    return subprocess.run([Path("test").resolve()], cwd="/", capture_output=True, text=True)


@pytest.mark.parametrize(
    ("body", "mend", "saying"),
    [
        ("y[i] = x[i + 1];", ("x[n]", "x[n + 1]"), "index out of range"),
        ("y[i] = 10 / x[i];", ("10 / x[i]", "x[i] ? 10 / x[i] : 0"), "division by zero"),
        ("y[i] = x[1];", ("{\n", "{\nHST_REQUIRE(n > 1);"), "index out of range"),
        ("y[0] += 1;", ("y[0] += 1", "HST_ADD(y[0], 1)"), "data race"),
        ("int v; if (i) v = 1; y[i] = v;", ("int v;", "int v = 0;"), "unset"),
        ("y[i] = i + 1000;", ("i + 1000", "i - 1000"), "overflow"),
        ("for (int j = 0; j < n + n; j++) y[i] = j;", ("n + n", "n"), "overflow"),
    ],
)
def test_the_written_test_fails_until_the_stage_is_mended(body, mend, saying):
    source = Path(write_stage(VECTORS, body, name='a "stage"??.c'))
    build_test(source)
    result = run_test()
    assert result.returncode == 1
    assert saying in result.stdout
    source.write_text(source.read_text().replace(*mend, 1))
    assert run_test().returncode == 0


def test_no_test_is_written_for_a_proof():
    result = verify(write_mirror(), "--test-out", "test.c", status=PROVED)
    assert "not written" in result.stderr
    assert not Path("test.c").exists()
