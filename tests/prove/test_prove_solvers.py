"""A solver that is missing, fails or is slow proves nothing, and the report says so."""

import shutil
from pathlib import Path

import pytest
from verifying import (
    PROVED,
    UNKNOWN,
    obligations,
    verify,
    with_verdict,
    write_mirror,
    write_program,
)

# The second line of a solver's output ends its answers to the trial query.
FAULTS = {
    "exits": ("exit 0", "crashed"),
    "is killed": ("kill -SEGV $$", "crashed"),
    "says unsat once": ("echo unsat", "crashed"),
    "always says unsat": ("z3 \"$@\" | sed -u 's/^sat$/unsat/'", "gave a wrong reply"),
    "dies after the trial": ('sed -u /echo/q | z3 "$@"', "crashed"),
    "reports an error": ('z3 "$@" | sed -u \'1,2!s/^unsat$/(error "no")\\nunsat/\'', "wrong reply"),
    "adds to its answer": ("z3 \"$@\" | sed -u '1,2!s/^unsat$/unsatisfied/'", "wrong reply"),
    "gives up": ("z3 \"$@\" | sed -u '1,2!s/^unsat$/unknown/'", "could not decide"),
    "never stops talking": ("yes unsat", "crashed"),
}


def reasons(*words, **options):
    items = obligations(write_mirror(), *words, status=UNKNOWN, **options)
    assert items[-1]["verdict"] == "unknown"
    return {item["reason"] for item in with_verdict(items, "unknown")}


def test_a_missing_solver():
    assert reasons(PATH="/nonexistent") == {"the solver z3 was not found"}
    assert reasons(HURSTLE_SOLVER="absent") == {"the solver absent was not found"}
    verify("stage.c", status=PROVED)


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_solver(name):
    script, saying = FAULTS[name]
    assert all(saying in reason for reason in reasons("--solver", write_program("solver", script)))


def test_a_slow_solver_is_ended_and_tried_again_next_time():
    solver = write_program("solver", "exec sleep 3600")
    assert all("ran out of time" in reason for reason in reasons("--solver", solver, "--seconds=1"))
    write_program("solver", 'exec z3 "$@"')
    verify("stage.c", "--solver", solver, status=PROVED)


def test_a_solvers_name_is_no_shell_command():
    reasons("--solver", "z3; touch marker")
    assert not Path("marker").exists()


def test_one_process_takes_all_the_queries_and_a_cached_proof_needs_none():
    solver = write_program("solver", 'echo run >> runs; exec z3 "$@"')
    for _ in range(2):
        verify(write_mirror(), "--solver", solver, status=PROVED)
    assert Path("runs").read_text() == "run\n"


def test_a_damaged_cache_entry_is_not_used():
    verify(write_mirror(), status=PROVED)
    (entry,) = Path("cache").iterdir()
    entry.write_bytes(entry.read_bytes()[1:])
    verify("stage.c", status=UNKNOWN, PATH="/nonexistent")


@pytest.mark.skipif(not shutil.which("cvc5"), reason="cvc5 is not installed")
def test_cvc5_can_be_the_first_solver():
    verify(write_mirror(), "--solver", "cvc5", status=PROVED)
