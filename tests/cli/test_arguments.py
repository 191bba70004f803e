"""Flags, help, and the wording and exit status of bad arguments."""

import os
import re
from pathlib import Path

import pytest
from command import ROOT, refused, run

COMMANDS = [
    "simulate",
    "diff",
    "estimate",
    "unitroot",
    "compile",
    "run",
    "verify",
    "models",
    "devices",
    "cache",
]


def test_version():
    assert re.fullmatch(rb"hurstle \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_and_the_manual_list_the_same_flags(name):
    assert f"\n  {name} " in run("--help").stdout.decode()
    result = run(name, "--help")
    assert result.stderr == ""
    assert result.stdout.startswith(f"Usage: hurstle {name}".encode())
    flags = re.findall(r"^  (--?[a-z-]+)\b(?!,)", result.stdout.decode(), re.MULTILINE)
    manual = (ROOT / "docs" / "command.md").read_text()
    assert flags
    assert [flag for flag in flags if not re.search(rf"[`\[]{flag}[`\] ]", manual)] == []


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("", "no command"),
        ("simualte", "did you mean simulate?"),
        ("sim", "did you mean simulate?"),
        ("--verison", "did you mean --version?"),
        ("frobnicate", "'hurstle --help'"),
        ("simulate", "needs a model"),
        ("simulate fgm", "fgm"),
        ("simulate fgn --step 4", "unknown flag --step; did you mean --steps?"),
        ("simulate fgn --sede=4", "unknown flag --sede; did you mean --seed?"),
        ("simulate fgn -steps 4", "did you mean --steps?"),
        ("simulate fgn --output x", "did you mean -o?"),
        ("run s.c s -o x", "did you mean --out?"),
        ("simulate fgn --frobnicate", "'hurstle simulate --help'"),
        ("simulate fgn --steps", "--steps needs a value"),
        ("simulate fgn -o --verbose", "-o needs a value"),
        ("simulate fgn --verbose=1", "takes no value"),
        ("simulate fgn --steps 0", "from 1 to 67108864, not '0'"),
        ("simulate fgn --steps 67108865", "from 1 to 67108864"),
        ("simulate fgn --steps 1.5", "whole number"),
        ("simulate fgn --steps 10k", "whole number"),
        ("simulate fgn --steps 0x10", "whole number"),
        ("simulate fgn --paths -1", "whole number"),
        ("simulate fgn --paths 1e19", "whole number"),
        ("simulate fgn --paths 9e18 --steps 4096", "overflows"),
        ("simulate fgn --paths 2 --first-path 18446744073709551615", "overflow"),
        ("simulate fgn --seed 18446744073709551616", "whole number"),
        ("simulate fgn --seed -1", "whole number"),
        ("simulate fgn --horizon 0", "above 0"),
        ("simulate fgn --horizon nan", "finite"),
        ("simulate fgn --dtype i4", "f32|f64"),
        ("simulate fgn --dtype f16", "only for NPY"),
        ("simulate fgn +", "between two models"),
        ("simulate + fgn", "between two models"),
        ("simulate fgn + gn --weights 1", "each model, which is 2, not 1"),
        ("simulate fgn + gn --weights 1,x", "--weights takes numbers"),
        ("simulate fgn --threads 0", "from 1 to 1024"),
        ("simulate fgn --device tpu", "tpu"),
        ("simulate fgn --shard 2/2", "from 0 to N - 1"),
        ("simulate fgn --shard 0/0", "I/N"),
        ("simulate fgn --shard 1", "I/N"),
        ("simulate fgn 0.3", "name=value"),
        ("simulate fgn hurst=high", "hurst must be a number, or a range LOW..HIGH, not 'high'"),
        ("simulate fgn hurts=0.3", "hurts"),
        ("simulate fgn hurst=0", "hurst"),
        ("simulate fgn hurst=1", "hurst"),
        ("simulate fgn hurst=-0.2", "-0.2"),
        ("simulate fgn hurst=nan", "hurst"),
        ("simulate fgn sigma=nan", "sigma"),
        ("simulate fgn sigma=inf", "sigma"),
        ("simulate fgn --paths 1e6", "-o FILE.npy"),
        ("diff --d 1", "needs a file"),
        ("diff in.csv", "--d"),
        ("diff in.csv --d nan", "finite"),
        ("diff in.csv --d 0,4", "'0,4'"),
        ("diff in.csv other.csv --d 1", "unexpected argument 'other.csv'"),
        ("diff absent.csv --d 1", "absent.csv: No such file"),
        ("diff . --d 1", "Is a directory"),
        ("diff in.csv --d 1 --windw 3", "did you mean --window?"),
        ("diff in.csv --d 1 --window 3 --expanding", "only one of"),
        ("diff in.csv --d 1 --window 3 --threshold 0.1", "only one of"),
        ("diff in.csv --d 1 --threshold 0", "above 0"),
        ("diff in.csv --d 1 --expanding --warmup drop", "--warmup"),
        ("diff in.csv --d 1 --missing guess", "propagate|skip|ffill|error"),
        ("models fgm", "fgm"),
        ("devices cpu", "unexpected argument"),
    ],
)
def test_bad_arguments_get_one_line_and_leave_the_output_alone(words, saying):
    Path("in.csv").write_text("x\n1\n2\n3\n")
    Path("out.csv").write_text("precious")
    name, _, rest = words.partition(" ")
    output = "-o out.csv" if name in ("simulate", "diff") else ""
    assert refused(name, output, rest, saying=saying).stdout == b""
    assert Path("out.csv").read_text() == "precious"
    assert sorted(os.listdir()) == ["in.csv", "out.csv"]


def test_spellings_of_a_value_agree():
    plain = run("simulate fgn --steps 250 --paths 2 --seed 1000000").stdout
    assert plain.count(b"\n") == 251
    assert run("simulate --steps=2.5e2 --seed=1e6 --paths 9 fgn --paths=2").stdout == plain


def test_a_negative_value_is_not_a_flag():
    for spelling in ("--d -1", "--d=-1"):
        result = run("diff -", spelling, "--expanding --method direct", input="x\n1\n2\n3\n")
        assert result.stdout == b"x\n1\n3\n6\n"


def test_two_dashes_end_the_flags():
    Path("--help").write_text("x\n1\n3\n")
    assert run("diff --d 1 --warmup drop -- --help").stdout == b"x\n2\n"


def test_a_missing_driver_is_a_failure_and_never_a_silent_swap():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    Path("out.npy").write_text("precious")
    refused("simulate fgn --device cuda -o out.npy", saying="CUDA", status=1, env=hidden)
    refused(
        "diff - --d 1 --device cuda -o out.npy",
        input="x\n1\n2\n",
        saying="CUDA",
        status=1,
        env=hidden,
    )
    assert Path("out.npy").read_text() == "precious"
    assert os.listdir() == ["out.npy"]
