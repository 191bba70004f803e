"""hurstle run: PNG files, against Pillow."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from command import refused, run

Image = pytest.importorskip("PIL.Image")
pytestmark = pytest.mark.skipif(os.environ.get("HURSTLE_TEST_PNG") == "0", reason="no libpng")

COPIES = """#include <hurstle/stage.h>
#define EACH HST_PARALLEL for (int y = 0; y < h; y++) HST_PARALLEL for (int x = 0; x < w; x++)
#define FLAT(name, T) HST_STAGE void name(int h, int w, const T in[h][w], T out[h][w]) \\
    { EACH out[y][x] = in[y][x]; }
#define DEEP(name, sizes, C) HST_STAGE void name(int h, sizes, const uint8_t in[h][w][C], \\
    uint8_t out[h][w][C]) { EACH for (int i = 0; i < C; i++) out[y][x][i] = in[y][x][i]; }
#define TWO int w, int c
FLAT(grey, uint8_t)
FLAT(deep, uint16_t)
FLAT(real, float)
DEEP(rgb, int w, 3)
DEEP(rgba, int w, 4)
DEEP(any, TWO, c)
"""
RGBA = np.random.default_rng(2).integers(0, 256, (5, 7, 4), np.uint8)
DEEP = np.random.default_rng(3).integers(0, 65536, (5, 7), np.uint16)


@pytest.fixture(autouse=True)
def files(in_own_folder):
    Path("s.c").write_text(COPIES)


def words(stage, out="o.npy"):
    return f"run s.c {stage} --checks all in=@i.png --out out={out}"


def through(stage, image, **options):
    image.save("i.png", **options)
    result = run(words(stage))
    return np.load("o.npy"), result.stderr


def png_of(width, height, rows, interlace=0):
    def chunk(kind, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlace)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


@pytest.mark.parametrize(
    ("stage", "array"),
    [("grey", RGBA[..., 0]), ("deep", DEEP), *(("any", RGBA[..., :n]) for n in (2, 3, 4))],
)
def test_samples_go_in_and_out_exactly(stage, array):
    np.testing.assert_array_equal(through(stage, Image.fromarray(array))[0], array, strict=True)
    run(words(stage, "o.PNG"))
    np.testing.assert_array_equal(np.array(Image.open("o.PNG")), array)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("stage", ["rgb", "rgba"])
def test_a_picture_takes_the_channels_that_the_stage_asks_for(mode, stage):
    image = Image.fromarray(RGBA if "A" in mode else RGBA[..., :3]).convert(mode)
    found, notices = through(stage, image)
    np.testing.assert_array_equal(found, np.array(image.convert(stage.upper())), strict=True)
    assert ("alpha channel is left out" in notices) == ("A" in mode and stage == "rgb")


def test_samples_widen_without_scaling():
    found, _ = through("real", Image.fromarray(DEEP))
    np.testing.assert_array_equal(found, DEEP.astype(np.float32), strict=True)


def test_interlaced():
    Path("i.png").write_bytes(png_of(2, 2, bytes([0, 1, 0, 2, 0, 3, 4]), interlace=1))
    run(words("grey"))
    assert np.load("o.npy").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(("array", "saying"), [(RGBA[..., :3], "in[h][w]"), (DEEP, "u16")])
def test_colour_and_depth_are_not_dropped(array, saying):
    Image.fromarray(array).save("i.png")
    refused(words("grey"), saying=saying)


GOOD = png_of(2, 2, bytes([0, 1, 2, 0, 3, 4]))


@pytest.mark.parametrize(
    "content",
    [
        *(GOOD[:size] for size in (5, 20, 45, len(GOOD) - 1)),
        GOOD[:45] + bytes([GOOD[45] ^ 1]) + GOOD[46:],
        png_of(2, 3, bytes(6)),
        png_of(2**31 - 1, 2**31 - 1, bytes(6)),
    ],
    ids=len,
)
def test_a_damaged_picture(content):
    Path("i.png").write_bytes(content)
    refused(words("grey"), saying="i.png is a damaged PNG file")


def test_what_png_cannot_hold():
    Image.fromarray(DEEP).save("i.png")
    refused(words("real", "o.png"), saying="PNG holds u8 or u16, not f32")
    np.save("five.npy", np.zeros((2, 2, 5), np.uint8))
    refused("run s.c any --checks all in=@five.npy --out out=o.png", saying="1 to 4")
    assert not os.path.exists("o.png")
