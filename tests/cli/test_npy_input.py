"""NPY files of every version, type, order and rank, and damaged ones."""

import io
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from command import array_from, assert_close, differenced, npy_bytes, refused, run

RANDOM = np.random.default_rng(2)
GOOD = npy_bytes(np.arange(600.0).reshape(2, 300))


def from_file_and_pipe(content, *flags):
    Path("misnamed.csv").write_bytes(content)
    from_file = array_from("diff misnamed.csv", *flags)
    assert_close(array_from("diff -", *flags, input=content), from_file, 0)
    return from_file


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode() + data


def with_shape(shape, data=b""):
    return with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n", data)


@pytest.mark.parametrize("code", ["f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
@pytest.mark.parametrize("byte_order", "<>")
def test_every_type_in_either_byte_order(code, byte_order):
    limits = np.iinfo(np.int16 if code[0] == "f" else code)
    array = np.array([[limits.min, 1, limits.max], [7, 100, 0]], dtype=byte_order + code)
    found = from_file_and_pipe(npy_bytes(array), "--d 0")
    assert found.dtype == (np.float32 if code == "f4" else np.float64)
    assert np.array_equal(found, array.astype(np.float64))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(50,), (1, 50), (33, 65), (2, 3, 40), (2, 1, 3, 2, 5), (0, 9)])
def test_every_rank_in_either_memory_order(shape, order):
    array = np.asarray(RANDOM.normal(size=shape), order=order)
    expected = differenced(array, [1, -2, 1])
    assert_close(from_file_and_pipe(npy_bytes(array), "--d 2"), expected)
    assert_close(from_file_and_pipe(npy_bytes(array), "--d 2 --warmup drop"), expected[..., 2:])


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version(version):
    assert list(from_file_and_pipe(npy_bytes(np.array([1.0, 4.0]), version), "--d 0")) == [1, 4]


def test_headers_of_other_writers():
    content = with_header('{"shape":(2L,),"fortran_order":False,"descr":"<i2"}', b"\1\0\4\0")
    assert list(from_file_and_pipe(content, "--d 0")) == [1, 4]


def test_what_we_write_is_aligned_as_numpy_does():
    written = run("diff - --d 0 --format npy", input=GOOD).stdout
    file = io.BytesIO(written)
    np.lib.format.read_magic(file)
    np.lib.format.read_array_header_1_0(file)
    assert file.tell() % 64 == 0
    assert written[file.tell() - 1 :] == GOOD[-4801:]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("count", [5, 700])
def test_series_are_chosen_by_position(order, count):
    array = np.asarray(RANDOM.normal(size=(count, 30)), order=order)
    content = npy_bytes(array)
    assert_close(from_file_and_pipe(content, "--d 0 --column 1 4 2"), array[[0, 3, 1]], 0)
    assert run("diff - --d 0 --column 4", input=content).stdout.startswith(b"index,series_4\n")
    refused("diff - --d 0 --column 701", input=content, saying=f"from 1 to {count}")


@pytest.mark.parametrize(
    ("content", "saying"),
    [
        *((GOOD[:size], "cut off") for size in (3, 7, 9, 60, 128, 2000, len(GOOD) - 1)),
        (GOOD + GOOD, "past the end"),
        (GOOD[:6] + b"\x04" + GOOD[7:], "version 4"),
        (GOOD[:6] + b"\x02\x00\xff\xff\xff\xff", "damaged"),
        (with_header("{'descr': '<f8', 'shape': (1,)}"), "damaged"),
        (with_header("{'descr': '<f8"), "damaged"),
        (with_shape("(-1, 4)"), "damaged"),
        (with_shape((1,) * 65), "damaged"),
        (with_shape((2**32, 2**32)), "overflows"),
        (with_shape((10**30,)), "overflows"),
        (with_shape((0, 2**62, 2**62)), "overflows"),
        (with_shape((3, 0)), "no values"),
        (npy_bytes(np.array(1.0)), "single number"),
        (npy_bytes(np.zeros(4, complex)), "c16"),
        (npy_bytes(np.zeros(4, np.float16)), "f2"),
        (npy_bytes(np.zeros(4, bool)), "bool"),
        (npy_bytes(np.zeros(4, object)), "|O"),
        (npy_bytes(np.zeros(4, [("a", "f8")])), "record"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_bad_file_is_refused_and_the_output_left_alone(content, saying):
    Path("in.npy").write_bytes(content)
    Path("out.npy").write_text("precious")
    refused("diff in.npy --d 1 -o out.npy", saying=["in.npy", saying])
    refused("diff - --d 1 -o out.npy", input=content, saying=["standard input", saying])
    assert Path("out.npy").read_text() == "precious"
    assert sorted(os.listdir()) == ["in.npy", "out.npy"]


def test_a_pipe_that_is_cut_off_after_the_chosen_series_is_still_refused():
    refused("diff - --d 1 --column 1", input=GOOD[:-8], saying="cut off")


def test_the_rows_of_an_array_with_no_series_count_towards_the_limit_of_csv():
    empty = npy_bytes(np.zeros((0, 2**25 + 1)))
    refused("diff - --d 1", input=empty, saying="too many for CSV")


@pytest.mark.parametrize("order", "CF")
def test_series_are_chosen_by_the_names_that_results_give_them(order):
    array = np.asarray(RANDOM.normal(size=(5, 2, 3, 30)), order=order)
    content = npy_bytes(array)
    flags = "--d 0 --column series_4_2_1 Series_1_1_3"
    assert_close(from_file_and_pipe(content, flags), [array[3, 1, 0], array[0, 0, 2]], 0)
    assert run("diff -", flags, input=content).stdout.startswith(b"index,series_4_2_1,series_1_1_3")
    for word in ("1", "series_1_1", "series_1_1_1_1", "series_1_3_1", "series_0_1_1", "series_"):
        refused("diff - --d 0 --column", word, input=content, saying="such as series_5_2_3")
    for part, name in ((array[:, 0, 0], "series_5"), (array[4, 0, 0], "series_1")):
        chosen = from_file_and_pipe(npy_bytes(part), "--d 0 --column", name)
        assert_close(chosen.ravel(), array[4, 0, 0], 0)
