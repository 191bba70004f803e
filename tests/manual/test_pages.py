"""The manual's links, its table of pages and its picture."""

import re

import numpy as np
import pytest
from pages import PAGES, ROOT, all_blocks, prose_of
from reader import FRAMES, STAGE, Reader

PICTURE = "docs/paths.svg"
DECIMAL = r"-?\d+\.\d+"


def links_of(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for link in links_of(page):
        if link.startswith("https://"):
            continue
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", readme.read_text(), re.M)
    assert sorted(ROOT / name for name in listed) == sorted(set(PAGES) - {readme})


def test_each_frame_and_each_saved_program_is_used():
    blocks = all_blocks()
    used = [block.marks["frame"] for block in blocks if "frame" in block.marks]
    assert sorted(used) == sorted(frame.stem for frame in FRAMES.glob("*.c"))
    for block in blocks:
        if "file" in block.marks and not STAGE.search(block.code):
            later = [b for b in blocks if b.page == block.page and b.line > block.line]
            assert any(block.marks["file"] in b.code for b in later), block.place


def test_the_picture_is_what_its_command_draws(tmp_path):
    (block,) = [block for block in all_blocks() if f"--plot {PICTURE}" in block.code]
    Reader(tmp_path).follow(block)
    drawn, kept = ((folder / PICTURE).read_text() for folder in (tmp_path, ROOT))
    assert re.sub(DECIMAL, "", drawn) == re.sub(DECIMAL, "", kept)
    # Paths agree to rounding between machines, and coordinates have one decimal.
    places = [np.array(re.findall(DECIMAL, text), float) for text in (drawn, kept)]
    np.testing.assert_allclose(*places, rtol=0, atol=0.11)
