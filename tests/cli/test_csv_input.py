"""A CSV file gives the clean file's result, or a refusal that names the line and the remedy."""

import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from command import array_from, npy_bytes, numbers_of, refused, rows_of, run

CLEAN = "Date,Price\n2020-01-30,1.5\n2020-01-31,4\n2020-02-03,\n2020-02-04,10\n"
RESULT = b"Date,Price\n2020-01-30,\n2020-01-31,2.5\n2020-02-03,\n2020-02-04,6\n"
HEADER, *LINES = CLEAN.splitlines(keepends=True)
needs_zlib = pytest.mark.skipif(
    os.environ.get("HURSTLE_TEST_GZIP") == "0", reason="hurstle was built without zlib"
)


def as_read(text, flags=""):
    return run("diff - --d 0", flags, input=text)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\u00a0,\u00a0"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", " , "),
        "\n" + CLEAN.replace("\n", "\n\n") + ",\n",
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("1.5", "+.15E1"),
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t|"),
        *(CLEAN.replace(",", delimiter).replace(".", ",") for delimiter in ";\t|"),
        *(CLEAN.replace(",\n", ",NaN\n").replace(",", spaces) for spaces in (" ", "    ", " \t ")),
        CLEAN.replace(",\n", ",NaN\n").replace(",", " ").replace(".", ","),
        CLEAN.replace("1.5", '"1,5"'),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("2020-02-03", HEADER + "2020-02-03"),
        CLEAN.replace(HEADER, "Price,Price\nTicker,AAPL\nDate,\n"),
        CLEAN.replace(HEADER, "Ticker,AAPL\nPrice,Price\nDate,\n"),
        *(CLEAN.replace(",\n", f",{mark}\n") for mark in (".", "NA", "N/A", "#N/A", "null", "NaN")),
        "".join(",".join(reversed(line.split(","))) + "\n" for line in CLEAN.splitlines()),
        "," + HEADER + "".join(f"{i},{line}" for i, line in enumerate(LINES)),
    ],
)
def test_plain_spellings_give_the_same_result(text):
    Path("misnamed.npy").write_bytes(text.encode())
    for result in (run("diff misnamed.npy --d 1"), run("diff - --d 1", input=text)):
        assert (result.stdout, result.stderr) == (RESULT, "")


def test_a_header_in_a_comment_gives_the_same_result_with_a_notice():
    result = run("diff - --d 1", input="# " + CLEAN)
    assert result.stdout == RESULT
    assert "taking the comment for the header" in result.stderr


@pytest.mark.parametrize(
    ("encoding", "mark", "flags"),
    [
        ("utf-8", "", ""),
        ("utf-8", "\ufeff", "--encoding windows-1252"),
        ("utf-16-le", "\ufeff", ""),
        ("utf-16-be", "\ufeff", ""),
        ("utf-16-le", "", "--encoding utf-16le"),
        ("utf-32-le", "\ufeff", ""),
        ("cp1252", "", "--encoding windows-1252"),
        ("iso-8859-15", "", "--encoding latin-9"),
    ],
)
def test_encodings(encoding, mark, flags):
    rows = range(30000)
    text = mark + "t\tClôture €\r\n" + "".join(f"{i}\t{i},5 €\r\n" for i in rows)
    result = as_read(text.encode(encoding), flags)
    assert result.stdout.decode() == "t,Clôture €\n" + "".join(f"{i},{i}.5\n" for i in rows)
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("text", "encoding", "line"),
    [
        ("t,Цена\n1,5\n", "cp1251", 1),
        ("t,p\n1,5\n", "utf-16le", 1),
        ("t,p\n1,5\n", "utf-16be", 1),
        pytest.param("p\n" + "1.5\n" * 100000 + "£2.5\n", "cp1252", 100002, id="late"),
    ],
)
def test_an_encoding_is_never_guessed(text, encoding, line):
    refused("diff - --d 0", input=text.encode(encoding), saying=[f"line {line}:", "--encoding"])
    result = as_read(text.encode(encoding), f"--encoding {encoding}")
    assert result.stdout.decode() == text.replace("£", "")


@needs_zlib
def test_gzip_is_unpacked():
    packed = gzip.compress(CLEAN.encode("utf-16")[:21]) + gzip.compress(CLEAN.encode("utf-16")[21:])
    Path("prices.csv.gz").write_bytes(packed)
    assert run("diff prices.csv.gz --d 1").stdout == RESULT
    assert run("diff - --d 1", input=packed).stdout == RESULT
    refused("diff - --d 1", input=packed[:-5], saying=["gzip", "cut off"])
    refused("diff - --d 1", input=packed[:-8] + bytes(8), saying="damaged gzip")
    values = np.random.default_rng(1).normal(size=(3, 20000))
    packed = gzip.compress(npy_bytes(values))
    assert np.array_equal(array_from("diff - --d 0", input=packed), values)
    assert np.array_equal(array_from("diff - --d 0 --column 3 1", input=packed), values[[2, 0]])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,345,678", "1,000", "12,34,567"], [1234.5, 12345678, 1000, 1234567]),
        (["1.234", "1.234,5", "12.345.678", "-0,5e1"], [1234, 1234.5, 12345678, -5]),
        (["1 234,5", "1\u00a0234", "1\u202f234\u202f567", "1,234"], [1234.5, 1234, 1234567, 1.234]),
        (["1'234.5", "CHF 1\u2019234"], [1234.5, 1234]),
        (["$1,234", "-$2", "$-3", "($4)", "$ (5)", "6"], [1234, -2, -3, -4, -5, 6]),
        (["1,5 €", "€2", "-3\u00a0€"], [1.5, 2, -3]),
        (["R$ 1.234,56", "R$ 2"], [1234.56, 2]),
        (["\u22121.5", "(2.5)", "3.5-"], [-1.5, -2.5, -3.5]),
        (["0.7%", "-12 %", "0.05"], [0.007, -0.12, 0.05]),
        (["1.1K", "20.25M", "1.5B"], [1100, 20250000, 1.5e9]),
    ],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_numbers_as_people_write_them(cells, values, delimiter):
    quote = '"' if delimiter == "," else ""
    lines = (f"{i}{delimiter}{quote}{cell}{quote}\n" for i, cell in enumerate(cells))
    result = as_read(f"t{delimiter}p\n" + "".join(lines))
    assert (list(numbers_of(rows_of(result.stdout), 1)), result.stderr) == (values, "")


def test_other_columns_show_the_decimal_mark():
    text = "t;a;b\n1;1.234;0,5\n2;2.000;1\n"
    assert as_read(text, "--column a").stdout == b"t,a\n1,1234\n2,2000\n"
    assert as_read(text.replace(",", "."), "--column a").stdout == b"t,a\n1,1.234\n2,2\n"


@pytest.mark.parametrize(
    ("above", "below", "saying"),
    [
        ("Prices of oil\n" + HEADER, "", "line 1: passing over 1 line"),
        ('"Oil, in dollars; daily",\n,\n' + HEADER, "", "line 1: passing over 1 line"),
        ("Account,12345\nDate,2024-01-31\n\n2024\n" + HEADER, "", "line 1: passing over 3 lines"),
        ("# made on 2024-01-31 by 3, 4 or 5\n" + HEADER, "", "line 1"),
        (HEADER + ",USD\n", "", "line 2: passing over 1 line"),
        (HEADER, "Total,15.5\n", "line 6: passing over 'Total'"),
        (HEADER, "\nSource: a survey, of sorts\nAll rights reserved\n", "line 7"),
        ("```csv\n" + HEADER, "```\n", "line 7"),
    ],
)
def test_text_around_the_table_is_passed_over_with_a_notice(above, below, saying):
    result = run("diff - --d 1", input=above + "".join(LINES) + below)
    assert result.stdout == RESULT
    assert saying in result.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020-01-01,1\n2020-01-02,3\n", "column_1,column_2\n2020-01-01,1\n2020-01-02,3\n"),
        ("Oil\n2020-01-01;1,5\n", "column_1,column_2\n2020-01-01,1.5\n"),
        ("1.5\n2\n", "column_1\n1.5\n2\n"),
        ("1.5e0 2.5\n3 4\n", "column_1,column_2\n1.5,2.5\n3,4\n"),
        ("# a b\n1 2\n3 4\n", "a,b\n1,2\n3,4\n"),
        ("p\r\r\n1\r\r\n2\r\r\n", "p\n1\n2\n"),
        ('"a\r\r\nb"\r\r\n1\r\r\n', '"a\r\r\nb"\n1\n'),
        ("Adj Close\n1\n2\n", "Adj Close\n1\n2\n"),
        ("a,b\n,\n,\n1,5\n", "a,b\n,\n,\n1,5\n"),
        (",0,1\n0,5,6\n1,7,8\n", ",0,1\n0,5,6\n1,7,8\n"),
        ("Date,1,10\n2020-01-01,5,6\n", "Date,1,10\n2020-01-01,5,6\n"),
        ('"a" "b"\n"1" 5.5 6\n"2" 7 8\n', ",a,b\n1,5.5,6\n2,7,8\n"),
        ("      p\n2020-01-01  5.5\n", ",p\n2020-01-01,5.5\n"),
        ("Date p\n2020-01-01 09:30 5.5\n", "Date,p\n2020-01-01 09:30,5.5\n"),
        ("Date,p\n2 Jan 2020 09:30,5.5\n", "Date,p\n2 Jan 2020 09:30,5.5\n"),
        (",A,,B\nDate,x,y,x\n2020-01-01,1,2,3\n", "Date,A_x,A_y,B_x\n2020-01-01,1,2,3\n"),
    ],
)
def test_layouts(text, expected):
    assert as_read(text).stdout.decode() == expected


def test_the_three_header_rows_of_yfinance():
    one = "Price,Close,Volume\nTicker,7203.T,7203.T\nDate,,\n2020-01-02,1.5,10\n"
    assert as_read(one).stdout == b"Date,Close,Volume\n2020-01-02,1.5,10\n"
    two = "Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n2020-01-02,1,2,3,4\n"
    assert as_read(two).stdout == b"Date,Close_A,Close_B,Open_A,Open_B\n2020-01-02,1,2,3,4\n"
    assert as_read(two, "--column close").stdout == b"Date,Close_A,Close_B\n2020-01-02,1,2\n"
    assert as_read(two, "--column b").stdout == b"Date,Close_B,Open_B\n2020-01-02,2,4\n"
    assert as_read(two, "--column open_a").stdout == b"Date,Open_A\n2020-01-02,3\n"


@pytest.mark.parametrize(
    ("text", "line", "flags", "expected"),
    [
        ('t,p\n1,"1,234"\n', 2, "--decimal point", "t,p\n1,1234\n"),
        ('t,p\n1,"1,234"\n', 2, "--decimal comma", "t,p\n1,1.234\n"),
        ("t;p\n1;7\n2;1.234\n", 3, "--decimal comma", "t,p\n1,7\n2,1234\n"),
        ("p\n1,5\n2,25\n", 2, "--decimal comma", "p\n1.5\n2.25\n"),
        ("p\n1000\n2000\n2,5\n", 4, "--decimal comma", "p\n1000\n2000\n2.5\n"),
        ("1,5\n2,25\n", 1, "--delimiter comma", "column_1,column_2\n1,5\n2,25\n"),
        ("0,1,2\n5,6,7\n", 1, "--header yes", "0,1,2\n5,6,7\n"),
        ("2020.5,1.5\na,b\n1,2\n", 2, "--skip-rows 1", "a,b\n1,2\n"),
        ("0,1,2\n", 1, "--header no", "column_1,column_2,column_3\n0,1,2\n"),
        ("t,p\n1,5\n2,closed\n", 3, "--na closed", "t,p\n1,5\n2,\n"),
        ("t,p\n1,5\n\nSecond table\nt,p\n2,7\n", 4, "--skip-rows 4", "t,p\n2,7\n"),
        ("t,Ťp\n1,5\n".encode("cp1250"), 1, "--encoding cp1250", "t,Ťp\n1,5\n"),
    ],
)
def test_an_ambiguity_names_the_flag_that_settles_it(text, line, flags, expected):
    refused("diff - --d 0", input=text, saying=[f"line {line}:", flags.split()[0]])
    assert as_read(text, flags).stdout.decode() == expected


def test_a_change_of_notation_past_the_sample_is_not_misread():
    text = "t;p\n" + "".join(f"{i};{i}\n" for i in range(60000))
    assert as_read(text + "60000;1,5\n").stdout.endswith(b"60000,1.5\n")
    refused("diff - --d 0", input=text + "60000;1,500\n", saying=["line 60002", "--decimal"])
    refused("diff - --d 0", input=text + "60000;1,5\n60001;2.5\n", saying="line 60003")


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("Date,Price\n2020-01-01,\n2020-01-02,NA\n", "no values"),
        ("a,b\nx,y\n", ["line 2", "'y'"]),
        (CLEAN.replace(",4", ",4x"), ["line 3", "'4x'", "'Price'"]),
        (CLEAN.replace("1.5", "closed"), ["line 2", "'closed'"]),
        ("a,b\n1,closed\n2,3\n", ["line 2", "'closed'"]),
        ("a\n4x\n2\n", ["line 2", "'4x'"]),
        ("a\n1\n2\nclosed\n", ["line 4", "'closed'"]),
        (CLEAN.replace(",4", ",1e999"), "line 3"),
        (CLEAN.replace(",4", ",\uff14"), ["line 3", "mend it"]),
        (CLEAN.replace(",4", ",0x10"), "line 3"),
        *(
            (CLEAN.replace(",4", f',"{cell}"'), ["line 3", f"'{cell}'"])
            for cell in ("1,23", "1,2345.6", "1,234 567", "(-4)", "(4", "--4", "$", "4 4", "3M")
        ),
        ("t,p\n1,$1\n2,€2\n", ["line 3", "not in $"]),
        (CLEAN.replace(",4", ",4,5"), ["line 3", "3 cells"]),
        ("Date,p\n2020-01-01,1,5\n2020-01-02,2,5\n", ["line 2", "3 cells"]),
        (CLEAN.replace(",4", ""), ["line 3", "1 cell"]),
        (CLEAN.replace(",", " "), ["line 4", "1 cell"]),
        (CLEAN.replace(",4", ',"4'), ["line 3", "never closed"]),
        (CLEAN.replace("Date", '"Date'), ["line 1", "never closed"]),
        (CLEAN.replace(",4", ',"4"5'), ["line 3", "closing quote"]),
        (CLEAN.replace(",4", ",4\0"), ["line 3", "zero byte"]),
        ("t,é\n1,2\n".encode() + b"2,\xa33\n", ["line 3", "not UTF-8", "--encoding"]),
        (CLEAN.encode("utf-16")[:-1], ["line 5", "not UTF-16"]),
        ('"Da\nte",p\n2020-01-01,1\n2020-01-02,"a\nb"\n', ["line 4", "'a?b'"]),
        ("<!DOCTYPE html><p>429", "web page"),
        (b"PK\x03\x04", "zip"),
    ],
)
def test_what_is_not_understood_is_refused(text, saying):
    refused("diff - --d 1 -o out.csv", input=text, saying=saying)
    assert os.listdir() == []


def test_flags_that_do_not_fit_the_file_are_refused():
    refused("diff - --d 1 --encoding runes", input=CLEAN, saying="'runes'")
    refused("diff - --d 1 --skip-rows 1", input=b"\x81\np\n1\n", saying=["line 1", "--encoding"])
    refused("diff - --d 1 --skip-rows 9", input=CLEAN, saying="nothing after")
    refused("diff - --d 1 --decimal comma", input=CLEAN, saying=["line 2", "'1.5'"])
    refused("diff - --d 1 --date-column When", input=CLEAN, saying="(Date, Price)")
    refused("diff - --d 1 --by Price --column 2", input=CLEAN, saying="both name")
    refused("diff - --d 1 --by ticker", input=npy_bytes(np.ones(3)), saying="is NPY")


def test_a_lone_column_keeps_its_missing_rows_both_ways():
    result = run("diff - --d 1 --missing propagate", input='x\n1\n2\n\n4\n6\n""\n\n\n')
    assert result.stdout == b'x\n""\n1\n""\n""\n2\n""\n'


def test_guesses_come_with_a_notice():
    assert "no header" in as_read("2020-01-01,1\n2020-01-02,3\n").stderr
    assert "no column of dates" in as_read("a,b\n1,5\n3,9\n").stderr
    result = as_read("Note,Date,p\nX,2020-01-01,1\nY,2020-01-01,3\n")
    assert result.stdout == b"Date,p\n2020-01-01,1\n2020-01-01,3\n"
    assert "'Note' is left out" in result.stderr
    assert "line 3: '2020-01-01' in column 'Date' repeats" in result.stderr


def test_a_column_that_is_nearly_empty_beside_times_is_not_split_at_their_spaces():
    text = "date,p\n2020-01-01 00:00:00,1\n" + "".join(
        f"2020-01-0{n} 00:00:00,\n" for n in range(2, 9)
    )
    assert as_read(text).stdout.decode() == text


def test_columns_are_chosen_by_name_or_position():
    text = "Date,Open,Close,Note\n2020-01-01,1,10,$5\n2020-01-02,2,30,7\n"
    for flags in ("--column Close --column Open", "--column close 2", "--column=3 --column OPEN"):
        rows = rows_of(run("diff - --d 1", flags, input=text).stdout)
        assert (rows[0], rows[2]) == (["Date", "Close", "Open"], ["2020-01-02", "20", "1"])
    assert array_from("diff --column Open - --d 1", input=text)[0, 1] == 1
    assert as_read("t,Clôture,Цена\n1,2,3\n", "--column цена CLÔTURE").stdout.endswith(b"1,3,2\n")
    refused("diff - --d 1 --column Clsoe", input=text, saying="did you mean Close?")
    refused("diff - --d 1 --column 5", input=text, saying="no column '5'")
    refused("diff - --d 1 --column 0", input=text, saying="no column '0'")
    refused("diff - --d 1 --column Date", input=text, saying=["line 2", "is a date"])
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
