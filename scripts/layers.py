"""Checks that each folder includes only from the folders that it is allowed to."""

import re
from collections.abc import Iterator
from pathlib import Path

# A folder of src/ includes only from itself and those before it.
LAYERS = (
    "base",
    "device",
    "numeric",
    "lang",
    "prove",
    "stage",
    "simulate",
    "fracdiff",
    "estimate",
    "features",
    "pipeline",
    "choice",
)
PUBLIC_ONLY = ("include", "cli", "examples", "python")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def find_header(root: Path, file: Path, name: str) -> Path | None:
    """The project's file that an include names, relative to the root."""
    for folder in (file.parent, file.parts[0], "include", "src", "."):
        header = (root / folder / name).resolve()
        if header.is_file() and header.is_relative_to(root):
            return header.relative_to(root)
    return None


def may_include(file: Path, header: Path) -> bool:
    top = file.parts[0]
    if header.parts[0] == "include":
        return True
    if top == "cli" and header.parts[:2] == ("src", "base"):
        return True
    if top in PUBLIC_ONLY:
        return header.parts[0] == top
    if top != "src":
        return True
    allowed = LAYERS[: LAYERS.index(file.parts[1]) + 1]
    return header.parts[0] == "src" and header.parts[1] in allowed


def faults(root: Path, files: list[Path]) -> Iterator[str]:
    """A line for each forbidden include. The files are relative to `root`, which is resolved."""
    for file in files:
        if file.parts[0] == "src" and file.parts[1] not in LAYERS:
            yield f"{file}: its folder is not among the layers in scripts/layers.py"
            continue
        lines = (root / file).read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines, 1):
            match = INCLUDE.match(line)
            header = find_header(root, file, match[1]) if match else None
            if header and not may_include(file, header):
                yield f"{file}:{number}: may not include {header}"
