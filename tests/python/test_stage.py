"""Stage and verify."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import hurstle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

SOURCE = """#include <hurstle/stage.h>
HST_STAGE void steps(int n, const float in[n + 1], float lambda, bool negate, float out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        out[i] = (negate ? -lambda : lambda) * (in[i + 1] - in[i]);
}
HST_STAGE void gather(int n, int m, const double from[m], const int at[n], double out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = from[at[i]];
}
HST_STAGE void marks(int n, uint64_t mark, uint64_t even[n], int8_t odd[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        if (i % 2 == 0)
            even[i] = mark;
        else
            odd[i] = 1;
    }
}
"""
X = np.array([1, 2, 4, 8], "f4")


def stage(name, device="cpu"):
    return hurstle.Stage(SOURCE, name, device=device, checks="all")


def test_outputs_are_made_or_filled(device):
    steps = stage("steps", device)
    assert_array_equal(steps(X, lambda_=2, negate=False), np.array([2, 4, 8], "f4"), strict=True)
    assert_array_equal(steps(in_=X[::-2], lambda_=np.float32(0.5), negate=np.True_), [3])
    assert_array_equal(steps([0.5, 2], lambda_=1, negate=False), [1.5])
    out = np.zeros(6, "f4")[::2]
    assert steps(X, lambda_=1, negate=False, out=out) is out
    assert_array_equal(out, [1, 2, 4])


def test_a_shape_follows_a_real_that_changes():
    source = """#include <hurstle/stage.h>
    HST_STAGE void ones(double size, double out[(int)size])
    {
        HST_PARALLEL for (int i = 0; i < (int)size; i++) out[i] = size;
    }
    """
    ones = hurstle.Stage(source, checks="all")
    for size in (2.5, 4.5, 2.25):
        assert_array_equal(ones(size=size), [size] * int(size), strict=True)


def test_unwritten_elements_are_zero_or_kept(device):
    marks = stage("marks", device)
    for _ in range(2):
        even, odd = marks(n=3, mark=2**64 - 1)
        assert np.asarray(even).tolist() == [2**64 - 1, 0, 2**64 - 1]
        assert np.asarray(odd).tolist() == [0, 1, 0]
    assert marks(mark=5, odd=np.full(2, 9, "i1"))[1].tolist() == [9, 1]


def test_auto_follows_the_arrays(gpu):
    steps = stage("steps", "auto")
    result = steps(hurstle.Array(X, gpu), lambda_=1, negate=False)
    assert result.device.startswith(gpu)
    assert_array_equal(result, steps(X, lambda_=1, negate=False))


def test_a_failed_check_names_its_line_and_the_stage_goes_on(cpu_or_cuda):
    gather = stage("gather", cpu_or_cuda)
    with pytest.raises(RuntimeError, match=r"source:9:.*i = 1"):
        gather(X, [0, 4])
    assert_array_equal(gather(X, np.array([3, 0])), [8, 1])
    assert "from[at[i]]" in gather.report


def test_threads_share_a_stage_and_a_pickle_builds_it_again():
    gather = stage("gather")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: gather(X, [i % 4])[0], range(200)))
    assert results == X.tolist() * 50
    assert pickle.loads(pickle.dumps(gather))(X, [2]) == 4


def test_a_file_with_its_macros_and_headers(solver):
    Path("headers").mkdir()
    Path("headers/gain.h").write_text("#define GAIN 3\n")
    Path("scale.c").write_text(
        '#include <hurstle/stage.h>\n#include "gain.h"\n'
        "static float f(float x) { return GAIN * x + BIAS; }\n"
        "HST_ELEMENTWISE(scale, f, float, float)\n"
    )
    keywords = {"defines": {"BIAS": 1}, "include_folders": ["headers"]}
    scale = hurstle.Stage(Path("scale.c"), checks="proved", **keywords)
    assert_array_equal(scale(X.reshape(2, 2)), [[4, 7], [13, 25]])
    assert hurstle.verify("scale.c", **keywords)


SCALE = """#include <hurstle/stage.h>
#include "gain.h"
static float f(float x) { return GAIN * x + %d; }
HST_ELEMENTWISE(scale, f, float, float)
"""


def test_a_stage_and_its_pickle_keep_the_files_as_they_were():
    stages = []
    for number in (1, 2):
        Path("gain.h").write_bytes(b"/* \0 caf\xe9 */\n#define GAIN %d\n" % (10 * number))
        Path("scale.c").write_text(SCALE % number)
        stages.append(hurstle.Stage("scale.c", checks="all"))
    pickles = [pickle.dumps(each) for each in stages]
    assert [each([1])[0] for each in stages] == [11, 22]
    Path("gain.h").unlink()
    Path("scale.c").unlink()
    assert [pickle.loads(each)([1])[0] for each in pickles] == [11, 22]


def test_a_pickle_that_has_only_a_path_reads_it_once():
    Path("gain.h").write_text("#define GAIN 10\n")
    Path("scale.c").write_text(SCALE % 1)
    state = hurstle.Stage("scale.c", checks="all").__getstate__()
    del state["_files"]
    old = hurstle.Stage.__new__(hurstle.Stage)
    old.__setstate__(state)
    assert old([1]) == 11
    Path("scale.c").unlink()
    assert pickle.loads(pickle.dumps(old))([1]) == 11


@pytest.mark.parametrize(
    ("inputs", "keywords", "error", "message"),
    [
        ((X,), {}, ValueError, "at"),
        ((X, [0], [0]), {}, TypeError, "takes 2 input arrays, not 3"),
        ((X, [0]), {"at": [0]}, TypeError, "twice"),
        ((X, [0]), {"size": 1}, TypeError, "'size' is no parameter.*const int at"),
        ((X, [0]), {"n": 2}, ValueError, "at"),
        ((X, [0]), {"n": "1"}, TypeError, "n must be a number"),
        ((X, [0]), {"n": 1.5}, ValueError, "1.5"),
        ((X, [0.5]), {}, TypeError, "at holds float64, but the stage takes int32"),
        ((np.array([2**53 + 1]), [0]), {}, TypeError, "from holds int64"),
        ((X, [2**32]), {}, TypeError, "at holds int64"),
        ((X, [0]), {"out": np.zeros(1, "f4")}, ValueError, "f32"),
    ],
)
def test_bad_arguments(inputs, keywords, error, message):
    with pytest.raises(error, match=message):
        stage("gather")(*inputs, **keywords)


def test_bad_source():
    with pytest.raises(ValueError, match="steps, gather, marks; name one"):
        stage(None)
    with pytest.raises(ValueError, match="name is 'blur'"):
        stage("blur")
    for function in (hurstle.Stage, hurstle.verify):
        with pytest.raises(ValueError, match="source:4"):
            function(SOURCE.replace("int i = 0", "int *i = 0"))
        with pytest.raises(FileNotFoundError):
            function("absent.c")


def test_a_proof_is_the_commands(command, solver):
    Path("steps.c").write_text(SOURCE[: SOURCE.index("HST_STAGE void gather")])
    path = Path("steps.c").resolve()
    proof = hurstle.verify(path)
    assert proof and proof.verdict == "proved"
    assert list(map(asdict, proof.obligations)) == json.loads(command("verify", path, "--json"))


def test_a_refuted_or_undecided_proof_is_false(solver):
    proof = hurstle.verify(SOURCE)
    (refuted,) = [each for each in proof.obligations if each.verdict == "refuted"]
    assert not proof and proof.verdict == "refuted"
    assert (refuted.stage, refuted.kind, refuted.line) == ("gather", "index", 9)
    assert "n=1" in refuted.inputs
    safe = SOURCE.replace("from[at[i]]", "from[i % m]")
    unknown = hurstle.verify(safe, solver="/absent")
    assert not unknown and unknown.verdict == "unknown"
    assert hurstle.verify(safe)
