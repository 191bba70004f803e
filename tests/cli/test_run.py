"""hurstle run: its arguments, and NPY files."""

import io
import os
import resource
import threading
from pathlib import Path

import numpy as np
import pytest
from command import npy_bytes, refused, run

TYPES = {
    "bool": np.bool_,
    "float": np.float32,
    "double": np.float64,
    **{f"{u}int{bits}_t": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
}
STAGES = """#include <hurstle/stage.h>
HST_STAGE void scale(int n, float by, const float in[n], float out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = by * in[i];
}
HST_STAGE void add(int n, const float in[n], const float more[n], float out[n], int sign[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) { out[i] = in[i] + more[i]; sign[i] = out[i] > 0; }
}
HST_STAGE void update(int n, float by, const float in[n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) y[i] += by * in[i];
}
HST_STAGE void count(int n, uint64_t first, uint64_t out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = first + (uint64_t)i;
}
HST_STAGE void slope(int n, const float in[n], float out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = in[i + 1] - in[i];
}
"""
X = np.arange(-3, 4, dtype=np.float32)


@pytest.fixture(autouse=True)
def files(in_own_folder):
    Path("s.c").write_text(STAGES)
    np.save("x.npy", X)
    np.save("y.npy", X * X)


def test_every_type_in_any_order_of_bytes_and_axes(device):
    arrays = (f"const {name} in_{name}[2][h][w], {name} out_{name}[w][h][2]" for name in TYPES)
    moves = (f"out_{name}[x][y][z] = in_{name}[z][y][x];" for name in TYPES)
    Path("t.c").write_text(
        f"#include <hurstle/stage.h>\nHST_STAGE void turn(int h, int w, {', '.join(arrays)}) {{"
        "HST_PARALLEL for (int y = 0; y < h; y++) HST_PARALLEL for (int x = 0; x < w; x++)"
        f"for (int z = 0; z < 2; z++) {{ {' '.join(moves)} }} }}\n"
    )
    random = np.random.default_rng(1)
    given = {}
    for index, (name, dtype) in enumerate(TYPES.items()):
        bits = random.integers(-(2**63), 2**63, (2, 3, 5))
        array = given[name] = bits > 0 if name == "bool" else bits.astype(dtype)
        array = array.astype(array.dtype.newbyteorder(">")) if index % 2 else array
        np.save(f"{name}.npy", np.asfortranarray(array) if index % 3 == 0 else array)
    inputs = " ".join(f"in_{name}=@{name}.npy" for name in TYPES)
    outputs = " ".join(f"out_{name}={name}.npy" for name in TYPES)
    run("run t.c turn --checks all", inputs, "--out", outputs, "--device", device)
    for name, array in given.items():
        np.testing.assert_array_equal(np.load(f"{name}.npy"), array.T, strict=True)


def test_a_chain_feeds_inputs_whatever_their_names(device):
    words = "run s.c scale,add in=@x.npy --out out=o.npy by=2 more=@y.npy --out sign=s.npy"
    result = run(words, "--verbose --device", device)
    np.testing.assert_array_equal(np.load("o.npy"), 2 * X + X * X, strict=True)
    np.testing.assert_array_equal(np.load("s.npy"), 2 * X + X * X > 0)
    assert f"ran on {device}" in result.stderr and "stage 'add'" in result.stderr


def test_an_output_may_have_first_contents_and_a_name_its_stage(device):
    words = "run s.c scale,update in=@x.npy by=2 update.by=10 y=@y.npy --out y=y.npy --device"
    run(words, device)
    np.testing.assert_array_equal(np.load("y.npy"), X * X + 20 * X, strict=True)


def test_a_stage_needs_no_input_and_a_scalar_keeps_every_bit():
    result = run("run s.c count n=3 first=18446744073709551612 --out out=-")
    assert np.load(io.BytesIO(result.stdout)).tolist() == [2**64 - 4, 2**64 - 3, 2**64 - 2]


def test_standard_input():
    result = run("run s.c scale,scale by=3 in=@- --out out=-", input=npy_bytes(X))
    np.testing.assert_array_equal(np.load(io.BytesIO(result.stdout)), 9 * X)


def test_macros_and_an_elementwise_stage_of_any_rank():
    os.mkdir("headers")
    Path("headers/f.h").write_text("static float f(float x) { return x + STEP; }\n")
    Path("e.c").write_text(
        '#include <hurstle/stage.h>\n#include "f.h"\nHST_ELEMENTWISE(next, f, float, float)\n'
    )
    np.save("m.npy", np.outer(X, X[:2]))
    run("run e.c next -DSTEP=2 -I headers in=@m.npy --out out=o.npy")
    np.testing.assert_array_equal(np.load("o.npy"), np.outer(X, X[:2]) + 2, strict=True)


def test_a_failed_check_names_its_line_and_leaves_the_old_file(device):
    words = "run s.c slope in=@x.npy --out out=y.npy --device"
    result = run(words, device, status=1)
    assert "stage 'slope'" in result.stderr and "s.c:20" in result.stderr
    _, line, caret = result.stderr.splitlines()
    assert line == "   20 | " + STAGES.splitlines()[19]
    assert caret.index("^") == line.index("i + 1")
    np.testing.assert_array_equal(np.load("y.npy"), X * X)


def test_a_requirement_that_fails_shows_its_line():
    Path("s.c").write_text(STAGES.replace("{\n", "{\n\tHST_REQUIRE(by > 0);\n", 1))
    result = run("run s.c scale by=0 in=@x.npy --out out=o.npy", status=2)
    assert result.stderr.splitlines()[1:] == [
        "    4 | \tHST_REQUIRE(by > 0);",
        "      | \t^~~~~~~~~~~",
    ]


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("", "the stage is missing"),
        ("scael in=@x.npy --out out=o.npy", "scael"),
        ("scale, by=1 in=@x.npy --out out=o.npy", "''"),
        ("scale by=1 in=@x.npy", "no output"),
        ("scale by=1 --out out=o.npy", "needs const float in[n]; give in=@FILE"),
        ("scale,add by=1 in=@x.npy --out out=o.npy", "give add.more=@FILE"),
        ("scale in=@x.npy --out out=o.npy", "by"),
        ("scale by=1 by=2 in=@x.npy --out out=o.npy", "by is given twice"),
        ("scale by=one in=@x.npy --out out=o.npy", "one"),
        ("scale by in=@x.npy --out out=o.npy", "'by' is not name=value"),
        ("add in=@x.npy mode=@y.npy --out out=o.npy", "did you mean more?"),
        ("add x=@x.npy --out out=o.npy", "'x' (there are n, in, more, out, sign)"),
        ("scale by=@x.npy in=@x.npy --out out=o.npy", "is a scalar"),
        ("scale by=1 in=x.npy --out out=o.npy", "put @ before"),
        ("scale by=1 in=@x.npy out=o.npy", "put --out before"),
        ("scale by=1 in=@x.npy --out in=o.npy", "is an input"),
        ("scale by=1 n=6 in=@x.npy --out out=o.npy", "7"),
        ("scale by=1 in=@x.npy --out out=o.csv", "not .csv"),
        ("scale by=1 in=@none.npy --out out=o.npy", "cannot read none.npy"),
        ("scale by=1 in=@s.c --out out=o.npy", "neither NPY nor PNG"),
        ("add in=@x.npy more=@y.npy --out out=o.npy sign=o.npy", "two outputs"),
        ("add in=@x.npy more=@y.npy --out out=o.npy sign=./o.npy", "two outputs"),
        ("add in=@x.npy more=@y.npy --out out=- sign=-", "two outputs"),
        ("scale,slope by=1 in=@x.npy --out scale.out=o.npy", "goes to the next stage"),
        ("add,scale by=1 in=@x.npy more=@y.npy --out out=o.npy", "gives 2 arrays"),
        ("count,scale by=1 n=3 first=0 --out out=o.npy", "stage 'count' gives u64[3]"),
    ],
)
def test_bad_arguments(words, saying):
    refused("run s.c", words, saying=saying)
    assert sorted(os.listdir()) == ["s.c", "x.npy", "y.npy"]


@pytest.mark.parametrize(
    ("content", "saying"),
    [
        (npy_bytes(X.astype(np.float64)), "f64"),
        (npy_bytes(np.outer(X, X)), "const float in[n]"),
        (npy_bytes(X[:0]), "no values"),
        (npy_bytes(X.reshape((1,) * 8 + (7,))), "rank 9"),
        (npy_bytes(X)[:-1], "cut off"),
        (npy_bytes(X) + b"x", "past the end"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_bad_files(content, saying):
    refused("run s.c scale by=1 in=@- --out out=o.npy", input=content, saying=saying)
    assert not os.path.exists("o.npy")


def test_a_refused_source_is_bad_input():
    Path("s.c").write_text(STAGES.replace("by * in[i];", "by * *in;", 1))
    assert "s.c:4:" in run("run s.c scale by=1 in=@x.npy --out out=o.npy", status=2).stderr


def test_the_source_is_read_once():
    def edit_the_source_then_send_the_input():
        with open("slow.npy", "wb") as pipe:
            Path("s.c").write_text(STAGES.replace("out[i] = by", "out[i] = -by"))
            pipe.write(npy_bytes(X))

    os.mkfifo("slow.npy")
    threading.Thread(target=edit_the_source_then_send_the_input, daemon=True).start()
    run("run s.c scale by=2 in=@slow.npy --checks all --device cpu --out out=o.npy")
    assert np.load("o.npy").tolist() == (2 * X).tolist()


def test_the_most_locals_fit_where_stacks_are_small(device):
    def shrink_stacks():
        resource.setrlimit(resource.RLIMIT_STACK, (128 << 10, 128 << 10))

    Path("s.c").write_text("""#include <hurstle/stage.h>
        HST_STAGE void s(int n, double out[n]) {
            HST_PARALLEL for (int i = 0; i < n; i++) {
                double ramp[32768];
                for (int j = 0; j < 32768; j++) ramp[j] = j;
                out[i] = ramp[32767 - i];
            }
        }""")
    flags = f"--checks all --device {device} --out out=o.npy"
    run(f"run s.c s n=64 {flags}", preexec_fn=shrink_stacks if "cuda" not in device else None)
    assert np.load("o.npy").tolist() == list(range(32767, 32703, -1))
