"""Kernels whose verdicts are known."""

import re
import shutil

import pytest
from verifying import (
    BAD_INPUT,
    PROVED,
    REFUTED,
    ROOT,
    UNKNOWN,
    kernels,
    obligations,
    verify,
    with_verdict,
)

SHARED = ROOT.parent / "shared" / "stages"


def each(group):
    return pytest.mark.parametrize("path", kernels(group), ids=lambda path: path.stem)


@each("safe")
def test_a_safe_kernel_is_proved(path):
    verify(path, status=PROVED)


@each("unsafe")
def test_an_unsafe_kernel_is_refuted_where_it_is_marked(path):
    source = path.read_text()
    mark = re.search(r"/\* fails: (\w+) \*/", source)
    line = source.count("\n", 0, mark.start()) + 1
    refuted = with_verdict(obligations(path, status=REFUTED), "refuted")
    assert (mark[1], line) in [(item["kind"], item["line"]) for item in refuted]


@each("hard")
def test_a_kernel_that_needs_a_richer_invariant_is_unknown(path):
    (item,) = with_verdict(obligations(path, status=UNKNOWN), "unknown")
    assert "no inputs were found" in item["reason"]


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("stencil_edge", "h=1 w=1 in[*]=0"),
        ("stencil_in_place", "n=4"),
        ("least_quotient", "n=1 a[*]=-2147483648 b[*]=-1"),
        ("nan_clamp", "n=1 x[*]=nan"),
        ("rounds_up", "n=1 x[*]=0.99999994 table[*]=0"),
        ("magic_value", "n=1 x[*]=2676965285"),
        ("narrow_index", "n=65537 @0:0 @0:65536"),
    ],
)
def test_a_counterexample_is_the_smallest(name, inputs):
    path = kernels("unsafe")[0].with_stem(name)
    assert [item["inputs"] for item in with_verdict(obligations(path), "refuted")] == [inputs]


@pytest.mark.skipif(not SHARED.is_dir(), reason="there is no ../shared/stages")
@pytest.mark.parametrize(
    ("folder", "status"), [("proved", PROVED), ("refuted", REFUTED), ("rejected", BAD_INPUT)]
)
def test_the_specifications_examples(folder, status):
    paths = sorted((SHARED / folder).glob("*.c"))
    assert paths
    for path in paths:
        verify(path, status=status)


@pytest.mark.skipif(not shutil.which("cvc5"), reason="cvc5 is not installed")
@pytest.mark.parametrize("name", ["transpose", "binary_search", "luma", "midpoint", "bounce_back"])
def test_cvc5_confirms_each_kind_of_query(name):
    path = kernels("safe")[0].with_stem(name)
    result = verify(path, "--recheck", "cvc5", status=PROVED)
    assert re.search(r"cvc5 confirmed all [1-9]\d* queries", result.stderr)
