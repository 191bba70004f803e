"""hurstle diff --save-fit and --fit."""

import json
from pathlib import Path

import numpy as np
import pytest
from command import array_from, assert_close, differenced, npy_bytes, refused, run, weights
from prices import days, prices, read, write

A, B, C = prices(3, 600, seed=5)
COLUMN = {"name": "a", "d": 0.4, "window": 20}


def save(columns=(COLUMN,), **members):
    fit = {"format": "hurstle-fit", "version": 1, "columns": columns, **members}
    Path("fit.json").write_text(json.dumps(fit))


@pytest.mark.parametrize(
    "flags",
    [
        "--d auto --log",
        "--d 0.4 --threshold 0.01",
        "--d 1.4 --whole-first --log --missing ffill",
        "--d 0.3 --expanding",
    ],
)
def test_a_fit_gives_the_same_features_and_turns_forecasts_back(flags):
    holed = A.copy()
    holed[7::50] = np.nan
    write("prices.csv", {"a": holed, "b": B}, days(600))
    first = run("diff prices.csv --save-fit fit.json", flags)
    assert first.stdout == run("diff prices.csv", flags).stdout
    again = run("diff prices.csv --fit fit.json")
    assert (again.stdout, again.stderr) == (first.stdout, "")

    write("history.csv", {"a": holed[:570], "b": B[:570]}, days(570))
    write("y.csv", {name: y[570:] for name, y in read(first).items()}, days(600)[570:])
    found = read(run("diff y.csv --fit fit.json --inverse --history history.csv"))
    assert_close(found["a"], A[570:], 1e-10)
    assert_close(found["b"], B[570:], 1e-10)


def test_columns_go_by_name_and_the_rest_are_named():
    others = [{"name": "B", "d": 1, "window": 2}, {"name": "gone", "d": 0, "window": 1}]
    save([COLUMN, *others, {"name": "failed", "d": None, "window": 5}], unknown={"a": [1, None]})
    write("new.csv", {"extra": C, "b": B, "failed": C, "a": A}, days(600))
    result = run("diff new.csv --fit fit.json")
    found = read(result)
    assert list(found) == ["b", "failed", "a"]
    assert_close(found["a"], differenced(A, weights(0.4, 20)), 1e-10)
    assert_close(found["b"][1:], np.diff(B))
    assert np.isnan(found["failed"]).all()
    for words in ("'extra': not in the fit", "'failed': left empty", "'gone': in the fit, but not"):
        assert words in result.stderr
    refused("diff new.csv --fit fit.json --column a extra", saying="no column for extra")
    refused("diff new.csv --fit fit.json --column failed", saying="no order for failed")


def test_an_array_goes_by_position():
    save([COLUMN, {"name": "b", "d": 1, "window": 2}], missing=None)
    found = array_from("diff - --fit fit.json", input=npy_bytes(np.array([A, B])))
    assert_close(found, [differenced(A, weights(0.4, 20)), differenced(B, [1, -1])], 1e-10)
    three = npy_bytes(np.array([A, B, C]))
    refused("diff - --fit fit.json", input=three, saying=["no column for series_1", "has a, b"])
    save([{**COLUMN, "name": "series_2"}])
    assert_close(
        array_from("diff - --fit fit.json", input=three), [differenced(B, weights(0.4, 20))], 1e-10
    )


def test_any_name_survives_both_ways():
    names = ['say "x"\\', "=SUM(A1)", "prix é €😀", "two\nlines"]
    write("prices.csv", dict(zip(names, [A, B, C, A], strict=True)), days(600))
    run("diff prices.csv --d 0.4 --save-fit fit.json -o y.csv")
    fit = json.loads(Path("fit.json").read_text())
    assert [column["name"] for column in fit["columns"]] == names
    save(fit["columns"][::-1])
    result = run("diff y.csv --fit fit.json --inverse --history prices.csv")
    assert_close(np.array(list(read(result).values())), [A, B, C, A], 1e-10)


@pytest.mark.parametrize(
    ("members", "saying"),
    [
        ({"version": 3}, ["version 3", "reads"]),
        ({"version": 2}, ["version 2", "refits"]),
        ({"format": "other"}, "not a fit"),
        ({"log": "yes"}, '"log"'),
        ({"missing": "guess"}, '"missing"'),
        ({"columns": []}, '"columns"'),
        ({"columns": [COLUMN, 3]}, ["column 2", '"name"']),
        ({"columns": [{"name": "a", "window": 3}]}, '"d"'),
        ({"columns": [{"name": "a", "d": 1}]}, '"window"'),
        ({"columns": [{**COLUMN, "window": 2.5}]}, '"window"'),
        ({"columns": [{**COLUMN, "window": 1e30}]}, '"window"'),
        ({"columns": [{**COLUMN, "whole_first": 1}]}, '"whole_first"'),
        (
            {"columns": [COLUMN, {**COLUMN, "d": -1, "whole_first": True}]},
            ["column 2", "0 or more"],
        ),
        ({"columns": [{**COLUMN, "window": 601}]}, ["is 601", "only 600", "rows before"]),
    ],
)
def test_a_wrong_fit_is_refused(members, saying):
    write("prices.csv", {"a": A})
    save(**members)
    refused("diff prices.csv --fit fit.json", saying=saying)


def test_text_that_is_not_json_is_refused_with_its_line():
    write("prices.csv", {"a": A[:30]})
    whole = '{"a":[true,-1e2,"\\u00e9\\n"]}'
    texts = [whole[:end] for end in range(len(whole))]
    texts += ["[" * 10000, '"\\ud800"', '"\\udc00"', '"\\q"', "{} x", "[1,]", "{}\0"]
    for text in texts:
        refused("diff prices.csv --fit -", input="\n" + text, saying="line 2: not JSON")


def test_flags_may_not_contradict_the_fit_or_lose_a_file():
    write("prices.csv", {"a": A})
    save()
    for flag in ("--d 0.4", "--window 3", "--threshold 0.1", "--expanding", "--whole-first"):
        refused("diff prices.csv --fit fit.json", flag, saying="--fit has the order")
    refused("diff prices.csv --fit fit.json --log", saying="leave out --log")
    refused("diff prices.csv --fit fit.json -o ./fit.json", saying="its own file")
    refused("diff prices.csv --d 1 --save-fit prices.csv", saying="its own file")
    refused("diff prices.csv --d 1 --save-fit x --plot x", saying="its own file")
    refused("diff prices.csv --d 1 --save-fit -", saying="both be standard output")
    assert json.loads(run("diff prices.csv --d 1 --save-fit - -o y.csv").stdout)["version"] == 1
