"""A CSV file gives the clean file's result, or a refusal that names the line."""

import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from command import array_from, numbers_of, refused, rows_of, run

CLEAN = "Date,Price\n2020-01-30,1.5\n2020-01-31,4\n2020-02-03,\n2020-02-04,10\n"
RESULT = b"Date,Price\n2020-01-30,\n2020-01-31,2.5\n2020-02-03,\n2020-02-04,6\n"
HEADER, *LINES = CLEAN.splitlines(keepends=True)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", " , "),
        "\n" + CLEAN.replace("\n", "\n\n") + ",\n",
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("1.5", "+.15E1"),
        *(CLEAN.replace(",\n", f",{mark}\n") for mark in (".", "NA", "N/A", "#N/A", "null", "NaN")),
        "".join(",".join(reversed(line.split(","))) + "\n" for line in CLEAN.splitlines()),
        "," + HEADER + "".join(f"{i},{line}" for i, line in enumerate(LINES)),
    ],
)
def test_plain_spellings_give_the_same_result(text):
    Path("misnamed.npy").write_bytes(text.encode())
    for result in (run("diff misnamed.npy --d 1"), run("diff - --d 1", input=text)):
        assert (result.stdout, result.stderr) == (RESULT, "")


@pytest.mark.parametrize(
    "dates",
    [
        ("2019-12-31", "2020-01-02", "2020-01-13"),
        ("12/31/2019", "1/2/2020", "1/13/2020"),
        ("31.12.2019", "02.01.2020", "13.01.2020"),
        ("31-Dec-99", "02-Jan-00", "13-Jan-00"),
        ("20191231", "20200102", "20200113"),
        ("1577750400", "1577923200", "1578873600"),
        ("2020-01-02T09:30:00Z", "2020-01-02T09:30:00.5Z", "2020-01-02T10:00:00Z"),
    ],
)
def test_newest_first_is_put_oldest_first_with_a_notice(dates):
    lines = [f"{date},{value}\n" for date, value in zip(dates, (1, 3, 9), strict=True)]
    forward = run("diff - --d 1", input=HEADER + "".join(lines))
    backward = run("diff - --d 1", input=HEADER + "".join(reversed(lines)))
    assert rows_of(forward.stdout)[1:] == [[dates[0], ""], [dates[1], "2"], [dates[2], "6"]]
    assert (backward.stdout, forward.stderr) == (forward.stdout, "")
    assert "oldest first" in backward.stderr


@pytest.mark.parametrize(
    ("name", "is_time"),
    [
        ("open_time", True),
        ("TradeDate", True),
        ("timestamp_ms", True),
        ("sentiment", False),
        ("UPDATES", False),
        ("dated_brent", False),
        ("timeshare", False),
    ],
)
def test_a_first_column_of_numbers_is_a_time_by_its_name(name, is_time):
    rows = rows_of(run("diff - --d 1", input=f"{name},p\n9,1\n7,4\n").stdout)
    assert rows[2] == (["9", "-3"] if is_time else ["-2", "3"])


def test_a_time_column_completes_the_date():
    text = "Date,Time,p\n2020-01-02,10:00,5\n2020-01-02,09:30,1\n"
    expected = b"Date Time,p\n2020-01-02 09:30,\n2020-01-02 10:00,4\n"
    assert run("diff - --d 1", input=text).stdout == expected


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("Date,Price\n2020-01-01,\n2020-01-02,NA\n", "no values"),
        (CLEAN.replace(",4", ",4x"), ["line 3", "'4x'", "'Price'"]),
        (CLEAN.replace("1.5", "closed"), ["line 2", "'closed'"]),
        (CLEAN.replace(",4", ",1e999"), "line 3"),
        (CLEAN.replace(",4", ",0x10"), "line 3"),
        (CLEAN.replace(",4", ',"1,234"'), ["line 3", "'1,234'"]),
        ("Date,a,b\n2020-01-01,$1,2\n2020-01-02,$2,3\n", ["line 2", "'$1'"]),
        (CLEAN.replace(",4", ",4,5"), ["line 3", "3 cells"]),
        (CLEAN.replace(",4", ""), ["line 3", "1 cell"]),
        ("Price\n1,5\n2,5\n", "line 2"),
        (CLEAN.replace(",", ";"), ["line 1", "semicolons"]),
        ("2020-01-01;1,5\n2020-01-02;2,5\n", ["line 1", "semicolons"]),
        (CLEAN.replace(",", "\t"), ["line 1", "tabs"]),
        (CLEAN.replace(",", " "), "line 2"),
        ("Prices of oil\n" + CLEAN, ["line 2", "title"]),
        ("Prices of oil,\n" + CLEAN, "line 2"),
        (CLEAN + "Total,15.5\n", ["line 6", "'Total'"]),
        (CLEAN + CLEAN, "line 6"),
        (CLEAN.replace("01-31", "01-32"), ["line 3", "not a date"]),
        (CLEAN.replace("2020-02-03", "2020-01-03"), ["line 4", "out of order"]),
        ("Date,p\n01/02/2020,1\n02/01/2020,2\n", ["line 2", "which field is the day"]),
        (CLEAN.replace(",4", ',"4'), ["line 3", "never closed"]),
        (CLEAN.replace(",4", ',"4"5'), ["line 3", "closing quote"]),
        (CLEAN.replace(",4", ",4\0"), ["line 3", "zero byte"]),
        ('"Da\nte",p\n2020-01-01,1\n2020-01-02,"a\nb"\n', ["line 4", "'a?b'"]),
        ("0,1,2\n5,6,7\n8,9,10\n", ["line 1", "names or values"]),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN.encode(), mtime=0), "gzip"),
    ],
)
def test_what_is_not_understood_is_refused(text, saying):
    refused("diff - --d 1 -o out.csv", input=text, saying=saying)
    assert os.listdir() == []


def test_a_lone_column_keeps_its_missing_rows_both_ways():
    result = run("diff - --d 1 --missing propagate", input='x\n1\n2\n\n4\n6\n""\n\n\n')
    assert result.stdout == b'x\n""\n1\n""\n""\n2\n""\n'


def test_guesses_come_with_a_notice():
    result = run("diff - --d 1", input="2020-01-01,1\n2020-01-02,3\n")
    assert result.stdout == b"column_1,column_2\n2020-01-01,\n2020-01-02,2\n"
    assert "no header" in result.stderr
    result = run("diff - --d 1", input="a,b\n1,5\n3,9\n")
    assert result.stdout == b"a,b\n,\n2,4\n"
    assert "no column of dates" in result.stderr
    result = run("diff - --d 1", input="Ticker,Date,p\nX,2020-01-01,1\nY,2020-01-01,3\n")
    assert result.stdout == b"Date,p\n2020-01-01,\n2020-01-01,2\n"
    assert "'Ticker' is left out" in result.stderr
    assert "line 3: 'Date' repeats" in result.stderr


def test_columns_are_chosen_by_name_or_position():
    text = "Date,Open,Close,Note\n2020-01-01,1,10,$5\n2020-01-02,2,30,7\n"
    for flags in ("--column Close --column Open", "--column close 2", "--column=3 --column OPEN"):
        rows = rows_of(run("diff - --d 1", flags, input=text).stdout)
        assert (rows[0], rows[2]) == (["Date", "Close", "Open"], ["2020-01-02", "20", "1"])
    assert array_from("diff --column Open - --d 1", input=text)[0, 1] == 1
    refused("diff - --d 1 --column Clsoe", input=text, saying="did you mean Close?")
    refused("diff - --d 1 --column 5", input=text, saying="no column '5'")
    refused("diff - --d 1 --column 0", input=text, saying="no column '0'")
    refused("diff - --d 1 --column Date", input=text, saying="line 2")
    refused("diff - --d 1 --column Open 2", input=text, saying="twice")
    refused("diff - --d 1 --column a", input="a,a\n1,2\n", saying="2 columns named")


def test_copied_text_is_never_a_formula():
    text = 'name,=A1,"say ""hi"", twice",-x\n@SUM(1),1,1,1\n+cmd,-2,2,2\n-1,3,3,3\n'
    assert rows_of(run("diff - --d 0", input=text).stdout) == [
        ["name", "'=A1", 'say "hi", twice', "'-x"],
        ["'@SUM(1)", "1", "1", "1"],
        ["'+cmd", "-2", "2", "2"],
        ["-1", "3", "3", "3"],
    ]


def test_numbers_come_back_exactly_and_as_short_as_pythons():
    bits = np.random.default_rng(1).integers(0, 2**64, 50000, dtype=np.uint64)
    values = [float(value) for value in bits.view(np.float64) if np.isfinite(value)]
    text = "x\n" + "".join(f"{value:.17g}\n" for value in values)
    german = {**os.environ, "LC_ALL": "de_DE.UTF-8"}
    rows = rows_of(run("diff - --d 0 --method direct", input=text, env=german).stdout)
    assert list(numbers_of(rows, 0)) == values
    assert all(len(row[0]) <= len(repr(x)) for row, x in zip(rows[1:], values, strict=True))
