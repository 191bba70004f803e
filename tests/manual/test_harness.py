"""An example that is wrong must fail."""

import pytest
from pages import blocks_in
from reader import Reader

STAGE = """#include <hurstle/stage.h>
HST_STAGE void fill(int n, float y[n]) { HST_PARALLEL for (int i = 0; i %s n; i++) y[i] = 0; }"""


@pytest.mark.parametrize(
    ("marks", "language", "code", "saying"),
    [
        ("", "", "hurstle simulate fbn\ntrue", "no model 'fbn'"),
        ("", "sh", "false | cat", "false | cat"),
        ("", "sh", "false && true\ntrue", "its own line"),
        ("", "console", "$ echo 1 2\n1 ... 3", "printed"),
        ("", "console", "$ false", "false"),
        ("", "python", "print(1)  # 2", "page.md:2"),
        ("", "c", "int main(void) { return 1; }", "./program"),
        ("", "c", "hst_diff_free(plan);", "needs a frame"),
        ("<!-- frame: diff -->\n", "c", "hst_diff_gone();", "hst_diff_gone"),
        ("<!-- frame: diff -->\n", "c", ";", "differenced"),
        ("<!-- frame: diff -->\n", "c", 'hst_device_open("?", &device, &error);', "'?'"),
        ("", "c", STAGE % "<=", "refuted"),
        ("<!-- refuted -->\n", "c", STAGE % "<", "proved"),
        ("", "py", "pass", "use one of"),
    ],
)
def test_a_wrong_block_fails(marks, language, code, saying, tmp_path):
    (block,) = blocks_in(f"{marks}```{language}\n{code}\n```\n", "page.md")
    with pytest.raises(AssertionError) as failure:
        Reader(tmp_path).follow(block)
    assert saying in str(failure.value)


@pytest.mark.parametrize(
    "text",
    ["<!-- skip -->\n```\n```\n", "<!-- skipp: why -->\n```\n```\n", "```\n", "~~~\nx\n~~~\n"],
)
def test_no_block_is_passed_over_by_mistake(text):
    with pytest.raises(ValueError, match=r"page\.md"):
        blocks_in(text, "page.md")
