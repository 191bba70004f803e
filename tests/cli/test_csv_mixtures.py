"""One table, written with many habits at once, always reads back as it was."""

import csv
import datetime
import io
import random

import numpy as np
import pytest
from command import numbers_of, rows_of, run

DATES = ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d", "%Y-%m-%d %H:%M"]
NOTATIONS = [("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\u00a0", ",")]
ROWS = 40


def spell(value, notation, money, missing):
    if np.isnan(value):
        return missing
    digits = f"{abs(value):,.2f}".translate({ord(","): notation[0], ord("."): notation[1]})
    return "-" * (value < 0) + money.format(digits)


def mixture(choose, values):
    delimiter = choose([",", ";", "\t", "|", " "])
    notation, money = choose(NOTATIONS), choose(["{}", "{}", "${}", "{} €"])
    missing = choose([".", "null", "N/A", "NaN", *[""] * (delimiter != " ")])
    form, start = choose(DATES), datetime.datetime(2019, 12, 10, 16)
    rows = [
        [(start + datetime.timedelta(days)).strftime(form)]
        + [spell(value, notation, money, missing) for value in row]
        for days, row in enumerate(values)
    ]
    dates = [row[0] for row in rows]
    names = ["Date", *["Clôture", "Adj Close", "Volume"][: values.shape[1]]]
    title = choose([[], [], [["Prices, daily; in 2020"], []], [["Rows", ROWS], ["Made", "today"]]])
    header = choose([[names], [names], []]) if not title else [names]
    rows = rows[:: choose([1, -1])]
    rows.insert(choose(range(ROWS)), [])
    text = io.StringIO()
    quoting, ending = choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), choose(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([*title, *header, *rows, *choose([[], [[], ["Source: a survey"]]])])
    encoded = text.getvalue().encode(choose(["utf-8", "utf-8-sig", "utf-16"]))
    return encoded, names if header else None, dates


@pytest.mark.parametrize("seed", range(4))
def test_mixtures_of_habits(seed):
    choose, numbers = random.Random(seed).choice, np.random.default_rng(seed)
    for _ in range(75):
        values = numbers.normal(0, choose([5, 5e3, 5e6]), (ROWS, choose([1, 2, 3]))).round(2)
        values[numbers.random(values.shape) < 0.1] = np.nan
        text, names, dates = mixture(choose, values.astype(object))
        rows = rows_of(run("diff - --d 0 --device cpu", input=text).stdout)
        assert names in (None, rows[0]), text
        assert [row[0] for row in rows[1:]] == dates, text
        found = np.array([numbers_of(rows, column) for column in range(1, len(rows[0]))])
        np.testing.assert_array_equal(found.T, values, err_msg=repr(text))
