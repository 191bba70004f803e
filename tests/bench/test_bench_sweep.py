"""The sweep has a row for all that is public, and each row's ways give the same result."""

import os
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("hurstle", reason="the Python package is not built")

from suite.machine import Machine
from suite.sweep import cases, ranking
from suite.sweep.features import simulate
from suite.sweep.row import Case, Partly, Row
from suite.timing import Failure, Timing

PROMISED = Path(__file__).resolve().parents[1] / "surface" / "promised"
# Results, descriptions and settings, whose time does not grow with a job.
NO_WORK = """
    Batch DataError DataWarning Device Diagnostic Estimate Model Obligation Order Parameter Proof
    UnitRoot devices models set_threads trim_memory torch.Batch
    command:cache command:compile command:devices command:models command:verify
"""
FUNCTIONS = ("simulate", "diff", "undiff", "estimate", "adf", "kpss", "min_d")
CHOICES = {
    "diff --method": "diff(method={})",
    "diff --missing": "diff(missing={})",
    "diff --warmup": "diff(warmup={})",
    "diff --criterion": "min_d(criterion={})",
    "estimate --method": "estimate(method={})",
    "unitroot --regression": "adf(regression={})",
}


def public_features():
    found = set()
    for line in (PROMISED / "package.txt").read_text().splitlines():
        name = re.match(r"hurstle\.((?:[a-z]+\.)?\w+)", line)[1]
        found.add(name)
        if name in FUNCTIONS:
            found |= {f"{name}({key})" for key in re.findall(r"(\w+)=", line) if key != "device"}
    for line in (PROMISED / "command.txt").read_text().splitlines():
        words = line.split()
        found.add(f"command:{words[0]}")
        if form := CHOICES.get(" ".join(words[:2])):
            found |= {form.format(choice) for choice in words[2].split("|")}
    models = re.findall(r"^(\w+) gives", (PROMISED / "models.txt").read_text(), re.MULTILINE)
    return found | {f"model:{name}" for name in models}


def without_a_row(rows):
    covered = {name for row in rows for name in row.covers.split()}
    return public_features() - covered - set(NO_WORK.split())


def test_every_public_feature_has_a_row():
    assert without_a_row(cases.all_rows().values()) == set(), "add to bench/suite/sweep/features"


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("simulate heston", "model:heston"),
        ("diff, ffill", "diff(missing=ffill)"),
        ("StationaryDiff", "sklearn.StationaryDiff"),
    ],
)
def test_a_row_that_is_taken_away_is_missed(name, lost):
    assert lost in without_a_row(row for row in cases.all_rows().values() if row.name != name)


def measured(row, series=3, length=251):
    with ExitStack() as stack:
        machine = Machine(Path(os.environ["HURSTLE_COMMAND"]).resolve().parent, None)
        case = Case(series, length, "small", "cpu", row.dtype, 1, 0, machine, stack)
        return cases.measure_case(row, case, 0, False)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [k for k, row in cases.all_rows().items() if "cpu" in row.kinds])
def test_the_ways_of_a_row_agree(name):
    results = measured(cases.all_rows()[name])
    failures = {way: each for way, each in results.items() if isinstance(each, Failure)}
    if failures and all(each.kind == "absent" for each in failures.values()):
        pytest.skip(str(failures))
    assert failures == {}


@pytest.mark.parametrize("way", ["C", "NumPy"])
@pytest.mark.parametrize("spoil", [lambda x: x * 1.001, lambda x: x[:, 1:], lambda x: x * np.nan])
def test_another_result_is_not_timed(way, spoil):
    def ways(case):
        return {"Python": lambda _: case.prices, way: lambda _: spoil(case.prices)}

    results = measured(Row("", ways, ""))
    assert results[way].kind == "wrong"
    assert isinstance(results["Python"], Timing)


def test_a_rival_on_some_series_is_held_to_those():
    def ways(case):
        first, last = (Partly(lambda _, at=at: case.prices[[at]], 1 / 3) for at in (0, -1))
        return {"Python": lambda _: case.prices, "first": first, "last": last}

    results = measured(Row("", ways, ""))
    assert (results["first"].share, results["last"].kind) == (1 / 3, "wrong")


def test_a_rival_of_another_law_is_refused():
    job = simulate.Simulation(
        "gbm", "sigma", 0.2, lambda grid, _: simulate.plain_paths.gbm(grid, 0.3)
    )
    row = replace(cases.all_rows()["simulate gbm"], ways=lambda case: simulate._ways(job, case))
    assert "another law" in measured(row)["Python"].reason


def test_sizes_come_from_the_seed():
    first, again, other = (cases.draws(["cpu"], seed, 1) for seed in (1, 1, 2))
    assert first == again
    assert not set(first) & set(other)
    assert {draw.length % 2 for draw in first} == {0, 1}


def test_the_worst_ratio_comes_first(capsys):
    def result(name, **seconds):
        draw = cases.Draw(name, "small", "cpu", 1, 1, 1)
        return {draw: {way: Timing(each) for way, each in ({"copy": 1} | seconds).items()}}

    results = result("fine", Python=9, slow=90) | result("poor", Python=4, slow=8, fast=2)
    ranking.show(results | result("files", command=6, cp=3, fast=1), 5)
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines() if "cpu" in line]
    assert [(row[0], row[-1]) for row in rows] == [
        ("| poor", "2.00 |"),
        ("| files", "1.50 |"),
        ("| fine", "0.100 |"),
    ]
