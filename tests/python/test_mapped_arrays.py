"""An output that is a second map of an input's file."""

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

REVERSE = hurstle.Stage(
    """#include <hurstle/stage.h>
HST_STAGE void reverse(int n, const double in[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = in[n - 1 - i];
}
""",
    checks="all",
)
VALUES = np.random.default_rng(1).random(4000)
each_call = pytest.mark.parametrize(
    "call",
    [
        lambda x, **out: hurstle.diff(x, 0.4, window=20, warmup="partial", **out),
        REVERSE,
    ],
    ids=["diff", "stage"],
)


@each_call
@pytest.mark.parametrize("mode", ["r", "c"])
def test_an_output_over_the_inputs_bytes_is_refused_and_nothing_is_written(call, mode):
    VALUES.tofile("values")
    x = np.memmap("values", "f8", mode)[1000:2000]
    out = np.memmap("values", "f8", "r+", offset=8 * 1999, shape=1000)
    with pytest.raises(ValueError, match="both map the same part of a file"):
        call(x, out=out)
    assert_array_equal(np.fromfile("values"), VALUES)


@each_call
@pytest.mark.parametrize(("file", "first"), [("values", 2000), ("values", 0), ("other", 1000)])
def test_another_part_or_another_file_is_written(call, file, first):
    VALUES.tofile("values")
    VALUES.tofile("other")
    out = np.memmap(file, "f8", "r+", offset=8 * first, shape=1000)
    call(np.memmap("values", "f8", "r")[1000:2000], out=out)
    assert_array_equal(out, call(VALUES[1000:2000]))


@pytest.mark.parametrize("mapped", [False, True])
def test_undiff_may_write_over_its_input(mapped):
    keywords = {"d": 0.4, "window": 20, "warmup": "partial"}
    y = out = hurstle.diff(VALUES, **keywords)
    expected = hurstle.undiff(y, **keywords)
    if mapped:
        y.tofile("values")
        y, out = (np.memmap("values", "f8", mode) for mode in ("r", "r+"))
    assert hurstle.undiff(y, out=out, **keywords) is out
    assert_array_equal(out, expected)
