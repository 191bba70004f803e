"""Every block of the manual. Those of a page run in order and build on each other, so pick whole
pages, as with -k features.md."""

import functools

import pytest
from pages import all_blocks
from reader import Reader


@pytest.fixture(scope="module")
def reader_of(tmp_path_factory):
    return functools.cache(lambda page: Reader(tmp_path_factory.mktemp("page")))


def case(block):
    marks = [pytest.mark.ecosystem] if "needs" in block.marks else []
    return pytest.param(block, id=f"{block.place}:{block.language}", marks=marks)


@pytest.mark.parametrize("block", [case(block) for block in all_blocks()])
def test_an_example(block, reader_of):
    reader_of(block.page).follow(block)
