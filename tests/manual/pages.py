"""The manual's pages and their fenced blocks. docs/development.md describes the marks."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
MARKS = {"skip", "needs", "data", "file", "frame", "refuted"}

MARK = re.compile(r"<!-- (\w+)(?:: (.*?))? -->")
FENCE = re.compile(r"^ *(?:```|~~~)", re.M)
BLOCK = re.compile(
    r"^(?P<marks>(?: *<!--.*-->\n)*) *```(?P<language>.*)\n(?P<code>(?:.*\n)*?) *```$", re.M
)


@dataclass
class Block:
    page: str
    line: int  # of its first line of code
    language: str
    code: str
    marks: dict

    @property
    def place(self):
        return f"{self.page}:{self.line}"


def blocks_in(text, page):
    blocks = []
    for match in BLOCK.finditer(text):
        line = text.count("\n", 0, match.start("code")) + 1
        marks = dict(MARK.findall(match["marks"]))
        if len(marks) != match["marks"].count("\n") or not MARKS.issuperset(marks):
            raise ValueError(f"{page}:{line}: the marks are {sorted(MARKS)}, once each")
        if not all(value or name == "refuted" for name, value in marks.items()):
            raise ValueError(f"{page}:{line}: a mark lacks its value")
        code = textwrap.dedent(match["code"])
        blocks.append(Block(page, line, match["language"] or "sh", code, marks))
    if len(FENCE.findall(text)) != 2 * len(blocks):
        raise ValueError(f"{page}: a fence is not closed, or is not three backticks")
    return blocks


def all_blocks():
    return [b for page in PAGES for b in blocks_in(page.read_text(), str(page.relative_to(ROOT)))]


def prose_of(page):
    return BLOCK.sub("", page.read_text())
