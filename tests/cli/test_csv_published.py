"""Tables as agencies and banks publish them: marks for missing values, comments, rows of details,
and several tables in a file."""

import pytest
from command import refused, run

DAYS = ["2019-03-04", "2019-03-05", "2019-03-06", "2019-03-07"]


def as_read(text, flags=""):
    return run("diff - --d 0", flags, input=text).stdout.decode()


def table(cells, delimiter=","):
    rows = [("day", "x"), *zip(DAYS, cells, strict=True)]
    return "".join(f"{day}{delimiter}{cell}\n" for day, cell in rows)


@pytest.mark.parametrize(
    ("spelt", "value", "others"),
    [
        ("-99.99", "-99.99", ["-31.5", "42", "0.5"]),
        ("-999.00", "-999", ["310", "52000", "18000"]),
        ("-9.9", "-9.9", ["0", "120.5", "3"]),
        ("9999.9", "9999.9", ["1013.2", "998.4", "1020"]),
        ("-9.999e+03", "-9999", ["1", "2", "4"]),
        ("-9990", "-9990", ["-310", "5200", "1800"]),
        ("-32768", "-32768", ["-40", "8848", "1200"]),
        ("-32767.0", "-32767", ["-40", "8848", "1200"]),
        ("65535", "65535", ["0", "4095", "1200"]),
    ],
)
def test_marks_far_from_the_rest_must_be_declared(spelt, value, others):
    text = table([others[0], spelt, *others[1:]])
    refused("diff - --d 0", input=text, saying=["line 3:", f"--na {value} ", "--na none"])
    assert as_read(text, f"--na {value}") == table([others[0], "", *others[1:]])
    assert as_read(text, "--na none") == table([others[0], value, *others[1:]])


@pytest.mark.parametrize("point", ".,")
def test_a_mark_among_percentages_is_found_and_matched_as_it_is_spelt(point):
    text = table(["1.5%", "-99.99%", "-2%", "25%"], ";").replace(".", point)
    refused("diff - --d 0", input=text, saying=["line 3:", f"--na -99{point}99% "])
    for mark in (f"-99{point}99%", f"-99{point}99", "-99.9900", "-0.9999"):
        assert as_read(text, f"--na {mark}") == table(["0.015", "", "-0.02", "0.25"])


def column(values):
    return "x\n" + "".join(f"{value}\n" for value in values)


ANOMALIES = [(i * 37 % 101 - 50) / 10 for i in range(60)]


@pytest.mark.parametrize(
    "marks",
    [
        ["-8888"],
        ["1e20"] * 90,
        ["9.96921e+36"],
        ["-9.99e33"],
        ["1e30", "-1e30"],
        ["-7777", "-8888"],
    ],
    ids=lambda marks: marks[0],
)
def test_any_number_hugely_outside_the_rest_must_be_declared(marks):
    text = column([*ANOMALIES, *marks, 1])
    refused("diff - --d 0", input=text, saying="mark of a missing value")
    assert as_read(text, "--na " + " ".join(set(marks))).splitlines().count('""') == len(marks)


@pytest.mark.parametrize(
    "values",
    [
        [*ANOMALIES, -95.5],
        [*(1e5 * value for value in ANOMALIES), -213456789.12],
        [*(1e-6 * value for value in ANOMALIES), 0.45],
        [*ANOMALIES, 30, 80, 400, 2e3, 3e4, 8e6, 4e16, 5],
        [*ANOMALIES, *(25e3 + value for value in ANOMALIES)],
        [*(100 * (i % 40) for i in range(60)), 9900, 1e6],
        [0, 0, 1, 0, 2, 48000, 0],
        [0, 0, 1e9, 0],
        [-0.0999, 0.01, -0.02],
    ],
    ids=lambda values: str(max(values, key=abs)),
)
def test_heavy_tails_are_data(values):
    assert [float(cell) for cell in as_read(column(values)).split()[1:]] == values


def test_a_mark_is_found_in_the_last_of_many_columns():
    rows = [[f"x{i}" for i in range(300)], *([str(row)] * 300 for row in range(70))]
    rows[-1][-1] = "-999"
    text = "".join(",".join(row) + "\n" for row in rows)
    refused("diff - --d 0", input=text, saying="line 71: -999 in column 'x299'")


def test_each_mark_in_a_column_is_found_in_turn():
    text = table(["1,5", "-99,99", "-999", "2"], ";")
    refused("diff - --d 0 --na -999", input=text, saying="--na -99,99 ")
    assert as_read(text, "--na -999 -99,99") == table(["1.5", "", "", "2"])


@pytest.mark.parametrize(
    "cells", [["97.5", "99.99", "91", "94"], ["-80", "-99", "35", "60"], ["99.99"] * 4]
)
def test_nines_among_the_rest_are_data(cells):
    assert as_read(table(cells)) == table(cells)


def test_na_matches_a_number_however_it_is_spelt():
    text = table(["-7.50", "3", "-75e-1", "7.5"])
    assert as_read(text, "--na -7.500") == table(["", "3", "", "7.5"])


@pytest.mark.parametrize(
    ("comment", "names"),
    [
        ("#      low    high\n", "column_1,column_2,column_3"),
        ("# the tide at the pier\n", "column_1,column_2,column_3"),
        ("# Source: harbour office\n", "column_1,column_2,column_3"),
        ("#Tide gauge: north\n", "column_1,column_2,column_3"),
        ("# datum = chart\n", "column_1,column_2,column_3"),
        ("# low mean high\n# Source: harbour office\n", "low,mean,high"),
        ("# 1:low 2:mean 3:high\n", "1:low,2:mean,3:high"),
        ("# low mean high\n", "low,mean,high"),
        ("# low mean high\n# at 3 piers in the bay\n", "low,mean,high"),
    ],
)
def test_a_comment_is_a_header_only_if_it_names_every_column(comment, names):
    text = comment + "1.5 2.5 4.5\n0.5 3.5 7.5\n"
    assert as_read(text) == names + "\n1.5,2.5,4.5\n0.5,3.5,7.5\n"
    is_told = "line 1: taking the comment for the header" in run("diff - --d 0", input=text).stderr
    assert is_told == ("column_1" not in names)


def test_a_comment_with_commas_is_a_header_unless_it_starts_with_a_label():
    assert as_read("# low,high\n1.5,2.5\n") == "low,high\n1.5,2.5\n"
    assert as_read("# Place: Brest, France\n1.5,2.5\n") == "column_1,column_2\n1.5,2.5\n"


def test_the_notice_of_a_comment_says_how_to_decline_it():
    text = "# tides\n# at the pier\n1.5 2.5 4.5\n"
    assert "--skip-rows 2" in run("diff - --d 0", input=text).stderr
    assert as_read(text, "--skip-rows 2") == "column_1,column_2,column_3\n1.5,2.5,4.5\n"


def test_a_row_of_formats_is_passed_over():
    text = "# a river\nwho\tday\tx\tquality\n6s\t10d\t8n\t2s\n"
    text += "".join(f"us\t{day}\t{i}\tgood\n" for i, day in enumerate(DAYS))
    assert as_read(text) == table(range(4))


def test_details_between_the_names_and_the_data_are_passed_over():
    text = '"",x,x_note\n"",A yield,\nScale,2,\nkind,percent,\nUpdated,2019-04-01 08:00:00,\n'
    cells = ["1.25,", ".,holiday", "1.5,", "1.75,"]
    text += "".join(f"{day},{cell}\n" for day, cell in zip(DAYS, cells, strict=True))
    assert as_read(text) == table(["1.25", "", "1.5", "1.75"]).removeprefix("day")


@pytest.mark.parametrize("first", ["2019-03-04,4x", "March the 4th 2019,4"])
def test_a_faulty_first_row_is_not_taken_for_details(first):
    text = table(range(4)).replace("2019-03-04,0", first)
    refused("diff - --d 0", input=text, saying="line 2")


def test_each_of_two_tables_can_be_read():
    first, second = table(range(4)), "year,x\n2019,6\n2020,7\n"
    text = first + "\nBy year\n" + second
    refused("diff - --d 0", input=text, saying=["--last-line 6 ", "--skip-rows 7 "])
    assert as_read(text, "--last-line 6") == first
    assert as_read(text, "--skip-rows 7") == second


def test_a_table_above_a_larger_one_is_not_taken_for_text():
    first = "label,a,b\n" + "".join(f"s{i},{i},1\n" for i in range(9))
    second = "day,c,d\n" + "".join(f"2019-03-{i},{i},2\n" for i in range(10, 30))
    refused("diff - --d 0", input=first + second, saying=["--last-line 10 ", "--skip-rows 10 "])
    assert as_read(first + second, "--last-line 10") == first
    assert as_read(first + second, "--skip-rows 10") == second


def test_lines_after_the_last_do_not_shape_the_layout():
    text = table(range(4)) + "1;2;3;4;5\n" * 100 + '"'
    assert as_read(text, "--last-line 5") == table(range(4))
    assert as_read(text, "--skip-rows 2 --last-line 3").endswith("\n2019-03-05,1\n")
    refused("diff - --d 0 --skip-rows 2 --last-line 2", input=text, saying="nothing after")


MONTHS = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("names", "last"),
    [(MONTHS, "2003-Dec"), ("1,2,3,4,5,6,7,8,9,10,11,12", "2003-12"), ("Q1,Q2,Q3,Q4", "2003Q4")],
)
def test_a_grid_of_years_is_stacked_on_request(names, last, direction):
    periods = names.count(",") + 1
    rows = [[2001 + i, *range(i * periods, (i + 1) * periods), -5] for i in range(3)]
    text = f"Year,{names},Mean\n" + "".join(",".join(map(str, r)) + "\n" for r in rows[::direction])
    assert "--stack" in run("diff - --d 0", input=text).stderr
    _, *found = (line.split(",") for line in as_read(text, "--stack").splitlines())
    assert [int(value) for _, value in found] == list(range(3 * periods))
    assert found[-1][0] == last


@pytest.mark.parametrize(
    ("names", "flags", "cause"),
    [
        ("Oct,Nov,Dec,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep", "", "'Jan' follows 'Dec'"),
        ("7,8,9,10,11,12,1,2,3,4,5,6", "", "'1' follows '12'"),
        ("Q3,Q4,Q1,Q2", "", "'Q1' follows 'Q4'"),
        ("Nov,Dec,Jan,Feb", "--column Jan Nov", "'Jan' follows 'Dec'"),
    ],
)
def test_a_grid_out_of_calendar_order_is_not_stacked(names, flags, cause):
    cells = ",1.5" * (names.count(",") + 1)
    text = f"Year,{names}\n2001{cells}\n2002{cells}\n"
    refused("diff - --d 0 --stack", flags, input=text, saying=[cause, "calendar order"])


def test_the_months_of_a_grid_may_be_chosen_in_any_order():
    text = "Year,Jan,Feb,Mar\n2001,1,2,3\n"
    assert as_read(text, "--stack --column Mar Jan") == "month,value\n2001-Jan,1\n2001-Mar,3\n"


def test_a_grid_is_stacked_for_each_key():
    text = "name,year,Q1,Q2\nA,2001,1,2\nA,2002,3,4\nB,2001,5,6\nB,2002,7,\n"
    assert (
        as_read(text, "--stack") == "quarter,A,B\n2001Q1,1,5\n2001Q2,2,6\n2002Q1,3,7\n2002Q2,4,\n"
    )


def test_other_tables_are_not_stacked():
    for text in (table(range(4)), "year,a,b\n2001,1,2\n", "date,1,2\n2001-01-05,1,2\n"):
        assert "--stack" not in run("diff - --d 0", input=text).stderr
        refused("diff - --d 0 --stack", input=text, saying="needs a column of years")


def test_months_of_six_digits_order_the_rows():
    assert as_read(",x\n200102,3\n200101,2\n200012,1\n") == ",x\n200012,1\n200101,2\n200102,3\n"
