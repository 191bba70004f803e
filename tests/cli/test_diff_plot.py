"""hurstle diff --plot."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from command import NAN, refused, run
from prices import days, prices, write


def texts_of(path):
    return ["".join(node.itertext()) for node in ElementTree.parse(path).iterfind(".//{*}text")]


def test_each_series_is_beside_its_difference():
    write("prices.csv", {"a<&>": prices(1, 400)[0], "none": np.full(400, NAN)}, days(400))
    flags = "--d 0.4 --log --warmup partial"
    result = run("diff prices.csv --plot p.svg", flags)
    assert result.stdout == run("diff prices.csv", flags).stdout
    titles = {"a<&>", "a<&>, differenced by d = 0.4", "none: no values", "none: no results"}
    assert titles | {"Jan", "2001", "Jul", "2002"} <= set(texts_of("p.svg"))
    run("diff - --inverse --plot p.svg", flags, input=result.stdout)
    assert "a<&>, from its differences" in texts_of("p.svg")


def test_dates_that_are_numbers_get_round_ticks():
    months = [200001 + i // 12 * 100 + i % 12 for i in range(5, 90)]
    hours = [(1709251200 + 3600 * i) * 1000 for i in range(5, 130)]
    for times, ticks in ((months, {"2002", "2004"}), (hours, {"2 Mar", "4 Mar", "2024"})):
        text = "date,p\n" + "".join(f"{time},{i % 7}\n" for i, time in enumerate(times))
        run("diff - --d 1 --plot p.svg", input=text)
        assert ticks <= set(texts_of("p.svg"))


def test_a_search_adds_its_curves_and_keeps_its_answer():
    write("prices.csv", dict(zip("abcdefg", prices(7, 400), strict=True)), days(400))
    flags = "diff prices.csv --d auto --fit-until 300 --save-fit fit.json"
    result = run(flags, "--plot p.svg")
    assert result.stdout == run(flags).stdout
    assert "the first 6 of 7" in result.stderr
    order = json.loads(Path("fit.json").read_text())["columns"][5]["d"]
    titles = {"f: memory or 10 p of ADF against d", "f: correlation with the original"}
    assert titles | {f"d = {order:g}", "1/2", "end of the fit"} <= set(texts_of("p.svg"))
    assert "g" not in texts_of("p.svg")


def test_a_plot_that_cannot_be_written_leaves_no_result():
    write("prices.csv", {"a": [1, 2]})
    refused("diff prices.csv --d 1 --plot absent/p.svg -o y.csv", saying="absent/p.svg", status=1)
    assert not Path("y.csv").exists()
