"""Every stage in examples/ is proved."""

import re

import pytest
from verifying import PROVED, ROOT, verify

DEFINITION = re.compile(r"^(HST_STAGE |HST_MODEL |HST_ELEMENTWISE\()", re.M)


def example_files():
    paths = sorted((ROOT / "examples").rglob("*.[ch]"))
    return [path for path in paths if DEFINITION.search(path.read_text())]


def test_there_is_something_to_prove():
    assert {"sobel.c", "latbol.c"} <= {path.name for path in example_files()}


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.name)
def test_an_example(path):
    verify(path, status=PROVED)
