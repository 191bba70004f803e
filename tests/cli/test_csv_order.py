"""Which columns date the rows of a CSV file, which way they run, and files of several keys."""

import itertools

import pytest
from command import refused, rows_of, run


def as_read(text, flags=""):
    return run("diff - --d 0", flags, input=text)


@pytest.mark.parametrize(
    ("name", "dates"),
    [
        ("Date", ("2019-12-31", "2020-01-02", "2020-01-13")),
        ("When", ("12/31/2019", "1/2/2020", "1/13/2020")),
        ("Datum", ("31.12.2019", "02.01.2020", "13.01.2020")),
        ("Date", ("31-Dec-99", "02-Jan-00", "13-Jan-00")),
        ("Date", ("12/31/2019", "2020-01-02", "1/13/2020")),
        ("When", ("20191231", "20200102", "20200113")),
        ("TradeDate", ("43830", "43832", "43843")),
        ("time", ("1577750400", "1577923200", "1578873600")),
        ("open_time", ("1577750400000", "1577923200000", "1578873600000")),
        ("timestamp_ms", ("5", "7", "9")),
        ("", ("1577750400", "1577923200", "1578873600")),
        ("year", ("1871", "1872", "1873")),
        ("Date", ("2020-01-02T09:30:00Z", "2020-01-02T09:30:00.5Z", "2020-01-02T10:00:00Z")),
    ],
)
def test_newest_first_is_put_oldest_first_with_a_notice(name, dates):
    lines = [f"{date},{value}\n" for date, value in zip(dates, (1, 3, 9), strict=True)]
    forward = run("diff - --d 1", input=f"{name},p\n" + "".join(lines))
    backward = run("diff - --d 1", input=f"{name},p\n" + "".join(reversed(lines)))
    assert rows_of(forward.stdout)[1:] == [[dates[0], ""], [dates[1], "2"], [dates[2], "6"]]
    assert (backward.stdout, forward.stderr) == (forward.stdout, "")
    assert "oldest first" in backward.stderr


@pytest.mark.parametrize(
    "name", ["time_to_expiry", "TimeLeft", "response_time", "year_to_date", "sentiment", "UPDATES"]
)
def test_a_falling_column_is_not_time_by_a_word_in_its_name(name):
    assert rows_of(run("diff - --d 1", input=f"{name},p\n9,1\n7,4\n").stdout)[2] == ["-2", "3"]


def test_a_column_of_dates_comes_before_a_name():
    text = "time_to_expiry,expiry,date,p\n9,2020-03-20,2020-01-01,1\n8,2020-03-20,2020-01-02,4\n"
    expected = b"date,time_to_expiry,p\n2020-01-01,9,1\n2020-01-02,8,4\n"
    assert as_read(text).stdout == expected
    assert as_read("a,b\n9,1\n7,4\n", "--date-column a").stdout == b"a,b\n7,4\n9,1\n"
    assert as_read("t,b\n9,1\n7,4\n", "--date-column none").stdout == b"t,b\n9,1\n7,4\n"


def test_tickers_may_be_spelt_like_times_and_keys():
    text = "Date,DAY,HE,MO,TIME,TIC,COIN\n2020-01-02,1.5,2000,3000,4.5,5,6\n"
    result = as_read(text)
    assert (result.stdout.decode(), result.stderr) == (text, "")


def test_further_times_are_not_series():
    result = as_read("unix,date,year,p\n1577836800,2020-01-01,2020,1\n")
    assert result.stdout == b"date,p\n2020-01-01,1\n"
    assert "'unix' is left out" in result.stderr
    assert "'year' is left out" in result.stderr


@pytest.mark.parametrize(
    ("names", "cells", "name", "labels"),
    [
        ("Date,Time", "2020-01-0{},{}:30", "Date Time", "2020-01-0{} {}:30"),
        ("date,hour", "2020-01-0{},{}", "date hour", "2020-01-0{} {:02}:00"),
        ("Hour Ending,Date", "{1},2020-01-0{0}", "Date Hour Ending", "2020-01-0{} {:02}:00"),
        ("date,hour,minute", "2020-01-0{},{},5", "date hour minute", "2020-01-0{} {:02}:05"),
        ("<DATE>,<TIME>", "2020010{},{}3000", "<DATE> <TIME>", "2020010{} {:02}:30:00"),
        ("date,time", "2020-01-0{},{}30", "date time", "2020-01-0{} {:02}:30"),
        ("day,month,year,hour", "{},1,2020,{}", "year month day hour", "2020-01-0{} {:02}:00"),
    ],
)
@pytest.mark.parametrize("days", [(1, 2), (2, 1)])
@pytest.mark.parametrize("hours", [(9, 10, 11), (11, 10, 9)])
def test_hours_complete_the_date(names, cells, name, labels, days, hours):
    lines = (f"{cells.format(*at)},{at[0]}{at[1]}\n" for at in itertools.product(days, hours))
    text = f"{names},p\n" + "".join(lines)
    flags = "--row-order sort" if days[0] < days[1] and hours[0] > hours[1] else ""
    in_order = sorted(itertools.product(days, hours))
    expected = [[name, "p"], *([labels.format(*at), f"{at[0]}{at[1]}"] for at in in_order)]
    result = as_read(text, flags)
    assert rows_of(result.stdout) == expected
    again = as_read(result.stdout)
    assert (again.stdout, again.stderr) == (result.stdout, "")


def test_quarters_and_months_complete_the_year():
    text = "year,quarter,p\n1960,1,3\n1959,4,2\n1959,3,1\n"
    assert as_read(text).stdout == b"year quarter,p\n1959Q3,1\n1959Q4,2\n1960Q1,3\n"
    text = "Month,Year,p\nJan,1960,2\nDec,1959,1\n"
    assert as_read(text).stdout == b"Year Month,p\n1959-Dec,1\n1960-Jan,2\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1959.0,3.0,1\n1959.0,4.0,2\n1960.0,1.0,3\n",
        "1959,3,1\n1959,4,2\n1960,1,3\nTotal,8,6\n",
        ",-,-\n1959,3,1\n1959,4,2\nNA,NA,NA\n1960,1,3\n",
    ],
)
def test_the_parts_of_a_date_may_be_reals_or_stand_among_totals_and_dashes(rows):
    expected = b"year quarter,p\n1959Q3,1\n1959Q4,2\n1960Q1,3\n"
    assert as_read("year,quarter,p\n" + rows).stdout == expected


@pytest.mark.parametrize(
    ("dates", "line", "flags", "order"),
    [
        ("01/02/2020 02/01/2020", 2, "--date-order mdy", "01"),
        ("01/02/2020 02/01/2020", 2, "--date-order dmy", "10"),
        ("2020-01-02 2020-01-03 2020-01-01", 4, "--row-order sort", "201"),
        ("2020-01-02 2020-01-03 2020-01-01", 4, "--row-order oldest-first", "012"),
        ("2020-01-02 2020-01-02 2020-01-01", 3, "--row-order newest-first", "210"),
        ("2020-01-02 2020-01-02 2020-01-01", 3, "--row-order sort", "201"),
        ("2020-01-31 2020-01-32", 3, "--row-order oldest-first", "01"),
        ("2020-13-01 2020-12-01", 2, "--row-order newest-first", "10"),
    ],
)
def test_a_doubtful_order_names_the_flag_that_settles_it(dates, line, flags, order):
    text = "Date,p\n" + "".join(f"{date},{i}\n" for i, date in enumerate(dates.split()))
    refused("diff - --d 0", input=text, saying=[f"line {line}:", *flags.split()])
    assert "".join(row[1] for row in rows_of(as_read(text, flags).stdout)[1:]) == order


def test_sorting_needs_dates_and_their_field_order():
    text = "Date,p\n01/03/2020,0\n03/02/2020,1\n02/01/2020,2\n01/01/2020,3\n04/04/2020,4\n"
    refused("diff - --d 0 --row-order sort", input=text, saying="--date-order")
    rows = rows_of(as_read(text, "--row-order sort --date-order dmy").stdout)
    assert [row[1] for row in rows[1:]] == list("32104")
    refused("diff - --d 0 --row-order sort", input="p\n1\n", saying="no column of dates")
    assert as_read("p\n1\n2\n", "--row-order newest-first").stdout == b"p\n2\n1\n"


TALL = [("A", 1, 10), ("A", 2, 11), ("A", 3, 13), ("B", 1, 500), ("B", 3, 507)]
WIDE = b"date,A,B\n2020-01-01,,\n2020-01-02,1,\n2020-01-03,2,7\n"


def tall(name, rows):
    return f"{name},date,p\n" + "".join(f"{key},2020-01-0{day},{p}\n" for key, day, p in rows)


@pytest.mark.parametrize(
    "order",
    [lambda row: row, lambda row: row[1], lambda row: -row[1], lambda row: (row[0], -row[1])],
)
def test_tickers_are_never_differenced_across(order):
    rows = sorted(TALL, key=order)
    result = run("diff - --d 1", input=tall("Ticker", rows))
    assert result.stdout == WIDE
    assert "split by 'Ticker' into 2 series" in result.stderr
    refused("diff - --d 1", input=tall("farm", rows), saying=["line", "--by 'farm'", "--by none"])
    result = run("diff - --d 1 --by farm", input=tall("farm", rows))
    assert (result.stdout, result.stderr) == (WIDE, "")


def test_a_key_that_first_changes_past_the_sample_is_seen():
    lines = (f"{key},{time},{time}\n" for key in "AB" for time in range(40000))
    result = run("diff - --d 1", input="symbol,timestamp,p\n" + "".join(lines))
    assert result.stdout.startswith(b"timestamp,A,B\n0,,\n1,1,1\n")
    assert result.stdout.count(b"\n") == 40001


def test_many_keys_and_columns():
    keys = range(100)
    lines = (f"2020-01-0{day},{key},{day * key},{-key}\n" for day in (1, 2) for key in keys)
    rows = rows_of(as_read("date,permno,a,b\n" + "".join(lines)).stdout)
    assert rows[0] == ["date", *(f"{column}_{key}" for column in "ab" for key in keys)]
    assert rows[2][1:] == [*(str(2 * key) for key in keys), *(str(-key) for key in keys)]


def test_keys_that_take_turns_may_be_one_series():
    text = tall("symbol", [("H20", 1, 1), ("H20", 2, 2), ("M20", 3, 4), ("M20", 4, 8)])
    refused("diff - --d 1", input=text, saying=["line 4", "'H20' to 'M20'", "--by none"])
    rows = rows_of(run("diff - --d 1 --by none", input=text).stdout)
    assert [row[1] for row in rows] == ["p", "", "1", "2", "4"]


@pytest.mark.parametrize("keys", [("1M", "3M"), ("1", "2")])
def test_keys_that_look_like_numbers_are_not_differenced_across(keys):
    text = tall("tenor", [(key, day, day) for day in (1, 2) for key in keys])
    refused("diff - --d 1", input=text, saying=["line 3", "--by"])
    rows = rows_of(run("diff - --d 1 --by tenor", input=text).stdout)
    assert (rows[0], rows[2]) == (["date", *keys], ["2020-01-02", "1", "1"])


def test_a_name_on_each_row_is_no_key():
    result = as_read(tall("name", [("A", 1, 5), ("B", 2, 6)]))
    assert result.stdout == b"date,p\n2020-01-01,5\n2020-01-02,6\n"
    assert "'name' is left out" in result.stderr


def test_one_ticker_is_a_column_of_text():
    assert as_read(tall("ticker", TALL[:1])).stdout == b"date,p\n2020-01-01,10\n"


def test_keys_without_dates_stand_side_by_side():
    text = "ticker,p\nA,1\nA,2\nB,5\nB,7\nB,8\n"
    refused("diff - --d 0", input=text, saying="--by 'ticker'")
    assert as_read(text, "--by ticker").stdout == b"A,B\n1,5\n2,7\n,8\n"


def test_faults_in_a_split_file_name_their_own_line():
    refused("diff - --d 1", input=tall("ticker", [*TALL, TALL[1]]), saying=["line 7", "line 3"])
    text = tall("ticker", [*TALL, ("B", 2, -1)])
    refused("diff - --d 1 --log --by ticker", input=text, saying=["line 7 (2020-01-02)", "'B'"])


def test_sorting_warns_of_the_dates_that_it_brings_together():
    text = "date,p\n2020-01-01,1\n2020-01-02,2\n2020-01-01,50\n2020-01-02,60\n"
    result = run("diff - --d 0 --row-order sort", input=text)
    assert "warning: standard input, line 4: '2020-01-01' in column 'date' repeats" in result.stderr
