"""Every stage in examples/, docs/ and the README is proved."""

import re
from pathlib import Path

import pytest
from verifying import PROVED, REFUTED, ROOT, verify

DEFINITION = re.compile(r"^(HST_STAGE |HST_MODEL |HST_ELEMENTWISE\()", re.M)
# A page that shows a refutation has this line just above the code.
WRONG_ON_PURPOSE = "<!-- refuted -->\n"


def example_files():
    paths = sorted((ROOT / "examples").rglob("*.[ch]"))
    return [path for path in paths if DEFINITION.search(path.read_text())]


def documented_stages():
    blocks = re.compile(rf"({WRONG_ON_PURPOSE})?^```c\n(.*?)^```", re.M | re.S)
    return [
        pytest.param(match[2], bool(match[1]), id=f"{page.stem}-{number}")
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
        for number, match in enumerate(blocks.finditer(page.read_text()))
        if DEFINITION.search(match[2])
    ]


def test_there_is_something_to_prove():
    assert {"sobel.c", "latbol.c"} <= {path.name for path in example_files()}
    assert documented_stages()


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.name)
def test_an_example(path):
    verify(path, status=PROVED)


@pytest.mark.parametrize(("code", "is_wrong"), documented_stages())
def test_a_stage_in_the_docs(code, is_wrong):
    Path("stage.c").write_text(f"#include <hurstle/stage.h>\n{code}")
    verify("stage.c", status=REFUTED if is_wrong else PROVED)
