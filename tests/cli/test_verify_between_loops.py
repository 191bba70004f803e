"""What stands between two parallel loops runs in C even where the inner one is empty."""

import json
import shutil
from pathlib import Path

import pytest
from command import run

pytestmark = pytest.mark.skipif(not shutil.which("z3"), reason="there is no z3")

TWO = """\
#include <hurstle/stage.h>
HST_STAGE void fill(int n, const int in[n], int out[n][n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int k = BETWEEN;
        HST_PARALLEL for (int j = 1; j < LIMIT; j++)
            out[i][j] = k & INSIDE;
    }
}
"""
THREE = """\
#include <hurstle/stage.h>
HST_STAGE void fill(int n, const int in[n], int out[n][n][n])
{
    HST_PARALLEL for (int h = 0; h < n; h++)
        HST_PARALLEL for (int i = 0; i < n; i++) {
            int k = BETWEEN;
            HST_PARALLEL for (int j = 1; j < LIMIT; j++)
                out[h][i][j] = k & INSIDE;
        }
}
"""


def unproved(source, status, **macros):
    Path("fill.c").write_text(source)
    defines = [f"-D {name}={value}" for name, value in macros.items()]
    report = json.loads(run("verify fill.c --json", *defines, status=status).stdout)
    return [item["text"] for item in report if item["verdict"] != "proved"]


@pytest.mark.parametrize("source", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("limit", ["n", "1"])
@pytest.mark.parametrize("needs_two", ["in[1]", "1/(n-1)"])
def test_only_the_inner_body_may_assume_an_iteration(source, limit, needs_two):
    assert unproved(source, 1, BETWEEN=needs_two, INSIDE="1", LIMIT=limit) == [needs_two]
    assert unproved(source, 0, BETWEEN="in[i]", INSIDE=needs_two, LIMIT=limit) == []
