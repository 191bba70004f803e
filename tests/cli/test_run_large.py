"""A stage on an array too large for 32-bit addresses, which gets a module of its own."""

from pathlib import Path

import numpy as np
from command import run

SOURCE = """
#include <hurstle/stage.h>
HST_STAGE void mark(int h, int w, uint8_t out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[y][x] = (uint8_t)(y % 251 + x % 3);
}
"""


def test_addresses_pass_two_to_the_31(device):
    Path("mark.c").write_text(SOURCE)
    run("run mark.c mark h=33000 w=65536 --out out=out.npy --device", device)
    out = np.load("out.npy", mmap_mode="r")
    Path("out.npy").unlink()
    for y in (0, 32767, 32768, 32999):
        assert np.array_equal(out[y], y % 251 + np.arange(65536) % 3)
