"""A short run of soundness.py, and proof that it would see a false proof."""

import re
from pathlib import Path

from generator import random_kernel
from sanitized import run_kernels
from soundness import examine, false_proofs, sample_mutants
from verifying import kernels

# These fail only at large sizes or on rare data, or in ways that no sanitizer of gcc's sees.
OUT_OF_REACH = {"large_size", "narrow_index", "magic_value", "search_unset", "short_argument"}
SECONDS = 5


def test_the_harness_finds_each_marked_fault():
    paths = [path for path in kernels("unsafe") if path.stem not in OUT_OF_REACH]
    sources = [path.read_text() for path in paths]
    for source, outcome in zip(sources, run_kernels(sources, Path.cwd()), strict=True):
        kind = re.search(r"/\* fails: (\w+)", source)[1]
        seen = {kind for kind, _ in outcome.failures}
        assert kind in seen or (kind, seen) == ("overflow", {"division"}), source
        assert false_proofs(source, [], outcome.failures)


def test_the_safe_kernels_run_cleanly():
    sources = [path.read_text() for path in kernels("safe") + kernels("hard")]
    for source, outcome in zip(sources, run_kernels(sources, Path.cwd()), strict=True):
        assert outcome.clean > 0, source
        assert not outcome.failures, source


def check(sources):
    counts, reports = examine(sources, Path.cwd(), SECONDS)
    assert not reports, "\n".join(reports)
    assert counts["failing lines"] > 0
    assert counts["obligations proved"] > 0


def test_no_mutant_that_fails_is_proved():
    check(sample_mutants(seed=0, count=150))


def test_no_random_kernel_that_fails_is_proved():
    check([random_kernel(seed) for seed in range(60)])
