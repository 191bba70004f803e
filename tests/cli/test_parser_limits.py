"""A file that is huge, endless or small but swelling is read or refused in bounded time and memory.

tests/lang/test_limits.py has Stage C.
"""

import io
import json
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import array_from, refused, run

LONGEST_LINE = 2**27
MAX_CELLS = 2**22
DIFF = "diff --device cpu --threads 1"
COPY = f"{DIFF} --d 0"
PRICES = "a\n1\n2\n"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (3 << 29, 3 << 29))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def refused_endless(start, character, *words, saying):
    """Standard input is `start`, and then `character` for ever."""
    Path("start").write_text(start)
    script = 'cat start; exec tr "\\0" "$0" < /dev/zero'
    with subprocess.Popen(["sh", "-c", script, character], stdout=subprocess.PIPE) as feed:
        refused(*words, saying=saying, stdin=feed.stdout, preexec_fn=cap)


@pytest.mark.parametrize(
    ("rows", "start", "character", "flags"),
    [
        (0, "", "1", ""),
        (0, "", "1", "--skip-rows 1"),
        (50_000, "", "1", ""),
        (50_000, '"', "\n", ""),
    ],
)
def test_an_endless_row(rows, start, character, flags):
    lines = "12345\n" * rows
    saying = [f"line {rows + 1}:", "128 MiB"]
    refused_endless(lines + start, character, COPY, "-", flags, saying=saying)


def test_the_longest_row():
    above = "a\n" + "1\n" * 200_000
    row = " " * (LONGEST_LINE - 1) + "2\r\n"
    assert array_from(COPY, "-", input=above + row, preexec_fn=cap)[0, -1] == 2
    refused(COPY, "-", input=above + " " + row, saying="128 MiB", preexec_fn=cap)


def test_the_most_cells():
    above = "a,b\n" + "1,2\n" * 100_000
    row = "3,4" + "," * (MAX_CELLS - 2)
    assert array_from(COPY, "-", input=above + row, preexec_fn=cap)[1, -1] == 4
    refused(COPY, "-", input=f"{above}{row},", saying=str(MAX_CELLS), preexec_fn=cap)


@pytest.mark.parametrize("wide", ["1,", "a,"])
def test_one_wide_row_among_many_narrow_ones(wide):
    text = wide * 300_000 + "\n" + "1,2\n" * 100_000
    refused(COPY, "- --delimiter comma", input=text, saying="has 300001 cells", preexec_fn=cap)


def layered(title, count):
    """A title that stands over all the columns, as a spreadsheet's merged cell does."""
    names = ",".join(f"c{i}" for i in range(count))
    return f"x,{title}{',' * (count - 1)}z\ny,{names}\nDate\n2020-01-02{',1' * count}\n"


def test_a_title_over_very_many_columns():
    header = run(COPY, "-", input=layered("p", 300_000), preexec_fn=cap).stdout.splitlines()[0]
    assert header.split(b",") == [b"Date", *(b"p_c%d" % i for i in range(299_999)), b"z_c299999"]


def test_names_that_swell():
    long = "p" * 2**20
    refused(COPY, "-", input=layered(long, 10_000), saying=["names", "128 MiB"], preexec_fn=cap)
    keyed = f"k,{long},b\n" + "".join(f"k{i},1,2\n" for i in range(10_000))
    refused(COPY, "- --by k", input=keyed, saying=["names", "128 MiB"], preexec_fn=cap)


def npy_start(shape):
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_2_0(file, header)
    return file.getvalue() + bytes(8)


def save_fit(columns):
    Path("fit.json").write_text(
        json.dumps({"format": "hurstle-fit", "version": 1, "columns": columns})
    )


@pytest.mark.parametrize(
    "job",
    [
        "- --fit fit.json -o out.npy",
        "- --d 1 --inverse --history in.csv -o out.npy",
        "in.csv --d 1 --inverse --history -",
    ],
)
def test_a_pipe_that_promises_billions_of_series(job):
    Path("in.csv").write_text(PRICES)
    save_fit([{"name": "a", "d": 1, "window": 2}])
    refused(DIFF, job, input=npy_start((2**33, 2)), saying="cut off", preexec_fn=cap)


@pytest.mark.parametrize(
    ("start", "saying"),
    [
        (npy_start((2**59, 2)), "overflows"),
        (npy_start((2**40, 2)), "cut off"),
        (npy_start((1,) * 65), "64 axes"),
        (b"\x93NUMPY\2\0" + (2**20 + 1).to_bytes(4, "little"), "1 MiB"),
    ],
)
def test_an_npy_header_past_a_limit(start, saying):
    Path("in.npy").write_bytes(start)
    refused(COPY, "in.npy -o out.npy", saying=saying, preexec_fn=cap)


def test_a_fit_that_is_endless_huge_or_deep():
    Path("in.csv").write_text(PRICES)
    job = f"{DIFF} in.csv --fit"
    refused(job, "/dev/zero", saying="not JSON", preexec_fn=cap)
    with Path("huge.json").open("wb") as file:
        file.truncate(2**30 + 1)
    refused(job, "huge.json", saying="1 GiB", preexec_fn=cap)
    refused(job, "-", input="[" * 1_000_000, saying="64 levels", preexec_fn=cap)


def test_a_fit_of_very_many_columns_in_another_order():
    count = 200_000
    names = [f"c{i}" for i in range(count)]
    Path("in.csv").write_text(",".join(names) + "\n" + ",".join(["7"] * count) + "\n")
    # One pairs, by its name in another case, and each of the rest is looked for in vain.
    columns = [{"name": f"other{i}", "d": None} for i in range(count)]
    save_fit([*columns, {"name": "C0", "d": 0, "window": 1}])
    assert run(DIFF, "in.csv --fit fit.json", preexec_fn=cap).stdout == b"c0\n7\n"
