"""Saving, reusing, refusing and re-checking proofs."""

import shutil
import subprocess
from pathlib import Path

import pytest
from verifying import PROVED, REFUTED, ROOT, UNKNOWN, verify, write_mirror, write_program

CERTIFICATE = Path("proofs/stage.smt2")
WITH_PROOFS = ("stage.c", "--certificate", "proofs")
NO_SOLVER = {"PATH": "/nonexistent"}
needs_cvc5 = pytest.mark.skipif(not shutil.which("cvc5"), reason="cvc5 is not installed")


@pytest.fixture
def saved():
    write_mirror()
    assert "saved the certificate" in verify(*WITH_PROOFS, status=PROVED).stderr
    return CERTIFICATE.read_text()


def test_a_certificate_needs_no_solver_and_leaves_no_trust_behind(saved):
    assert "used the certificate" in verify(*WITH_PROOFS, status=PROVED, **NO_SOLVER).stderr
    assert CERTIFICATE.read_text() == saved
    verify("stage.c", status=UNKNOWN, **NO_SOLVER)


def test_comments_and_names_do_not_matter(saved):
    source = Path("stage.c")
    source.write_text("/* A remark. */\n" + source.read_text().replace("x[", "input["))
    verify(*WITH_PROOFS, status=PROVED, **NO_SOLVER)


@pytest.mark.parametrize("solver", [["z3"], pytest.param(["cvc5", "-i"], marks=needs_cvc5)])
def test_a_solver_can_read_it(saved, solver):
    answers = subprocess.check_output([*solver, CERTIFICATE], text=True).split()
    assert answers == ["unsat"] * saved.count("(check-sat)") != []


def test_a_stale_certificate_is_refused(saved):
    write_mirror("n - i")
    assert "refused the certificate" in verify(*WITH_PROOFS, status=UNKNOWN, **NO_SOLVER).stderr
    assert "refused the certificate" in verify(*WITH_PROOFS, status=REFUTED).stderr
    assert CERTIFICATE.read_text() == saved


def test_a_stale_certificate_is_replaced_by_a_new_proof(saved):
    write_mirror("i ? i - 1 : n - 1")
    notes = verify(*WITH_PROOFS, status=PROVED).stderr
    assert "refused" in notes
    assert "saved" in notes
    verify(*WITH_PROOFS, status=PROVED, **NO_SOLVER)


TAMPERINGS = {
    "empty": lambda text: "",
    "no queries": lambda text: text[: text.index("(push")],
    "a query fewer": lambda text: text[: text.rindex("(push")],
    "a query more": lambda text: text + text[text.rindex("(push") :],
    "cut short": lambda text: text[:-3],
    "a false premise": lambda text: text.replace("(check-sat)", "(assert false)\n(check-sat)", 1),
    "another bound": lambda text: text.replace("2147483647", "2147483646"),
    "no version": lambda text: text.replace("certificate 1", "certificate"),
    "a hidden tail": lambda text: text + "\0(assert false)",
}


@pytest.mark.parametrize("name", TAMPERINGS)
def test_a_changed_certificate_is_refused(saved, name):
    CERTIFICATE.write_text(TAMPERINGS[name](saved))
    assert "refused the certificate" in verify(*WITH_PROOFS, status=UNKNOWN, **NO_SOLVER).stderr


def test_a_later_version_is_named_and_left_as_it_is(saved):
    later = saved.replace("certificate 1", "certificate 2")
    CERTIFICATE.write_text(later)
    saying = "of version 2, and this release reads 1; upgrade hurstle"
    assert saying in verify(*WITH_PROOFS, status=UNKNOWN, **NO_SOLVER).stderr
    assert saying in verify(*WITH_PROOFS, status=PROVED).stderr
    assert CERTIFICATE.read_text() == later


def test_those_that_releases_stored_still_prove_their_stages():
    stored = sorted(ROOT.glob("tests/stored/samples/*/certificates/*.smt2"))
    assert stored
    for file in stored:
        source = ROOT / "tests" / "prove" / "kernels" / "safe" / f"{file.stem}.c"
        notes = verify(source, "--certificate", file.parent, status=PROVED, **NO_SOLVER).stderr
        assert "used the certificate" in notes


def test_nothing_is_saved_without_a_proof():
    write_mirror("n - i")
    verify(*WITH_PROOFS, status=REFUTED)
    assert not CERTIFICATE.exists()


@needs_cvc5
def test_a_second_solver_confirms_a_certificate(saved):
    notes = verify(*WITH_PROOFS, "--recheck", "cvc5", "--solver", "absent", status=PROVED).stderr
    assert f"cvc5 confirmed all {saved.count('(check-sat)')} queries" in notes


def test_a_second_solver_that_is_missing_confirms_nothing(saved):
    output = verify(*WITH_PROOFS, "--recheck", "absent", status=UNKNOWN).stdout
    assert "not confirmed: the solver absent was not found" in output


def test_a_second_solver_catches_a_false_certificate():
    """The first solver is honest about the trial query, and then calls everything unsatisfiable."""
    liar = write_program("liar", "z3 \"$@\" | sed -u '1!s/^sat$/unsat/'")
    write_mirror("n - i")
    verify(*WITH_PROOFS, "--solver", liar, status=PROVED)
    output = verify(*WITH_PROOFS, "--recheck", "z3", status=UNKNOWN).stdout
    assert "not confirmed: z3 found a query satisfiable" in output
