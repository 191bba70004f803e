"""Small changes to a kernel, of the kinds that programmers make by mistake."""

import re

# Operators have a space on each side, as the kernels are written.
SWAPS = {
    " < ": [" <= ", " > "],
    " <= ": [" < ", " >= "],
    " > ": [" >= ", " < "],
    " >= ": [" > ", " <= "],
    " == ": [" != ", " <= "],
    " != ": [" == "],
    " + ": [" - ", " * "],
    " - ": [" + "],
    " * ": [" + "],
    " / ": [" * ", " % "],
    " % ": [" / ", " & "],
    " && ": [" || "],
    " || ": [" && "],
    " & ": [" | ", " % "],
    " ^ ": [" | ", " + "],
    " >> ": [" << "],
    " += ": [" -= ", " = "],
    "break;": ["continue;", ";"],
    "continue;": [";"],
    "fminf": ["fmaxf"],
    "fmaxf": ["fminf"],
    "floorf": ["ceilf"],
    "(unsigned)": ["(int)"],
    "(uint32_t)": ["(int)", "(uint8_t)"],
    "(uint64_t)": [""],
    "const int ": ["const unsigned ", "const uint8_t ", "const int8_t "],
}


def replacements(source, body):
    """Each is (start, end, new text), within the part that starts at `body`."""
    text = source[body:]
    for old, news in SWAPS.items():
        for match in re.finditer(re.escape(old), text):
            yield from ((match.start(), match.end(), new) for new in news)
    for match in re.finditer(r"(?<![\w.])\d+(?![\w.])", text):
        yield from ((*match.span(), str(int(match[0]) + step)) for step in (1, -1))
    names = sorted(set(re.findall(r"\b(?:int|size_t|unsigned) (\w+)(?=[ ,);])", source)))
    for match in re.finditer(r"(?<!int )\b[a-z]\w*\b(?![(\[])", text):
        if match[0] in names:
            others = [name for name in names if name != match[0]]
            yield from ((*match.span(), new) for new in [*others, f"({match[0]} + 1)"])
    for match in re.finditer(r"HST_REQUIRE\(.*\);", text):
        yield (*match.span(), "")
    for match in re.finditer(r"HST_ADD\((.*), (\w+)\);", text):
        yield (*match.span(), f"{match[1]} += {match[2]};")


def all_mutants(source):
    body = source.index(">\n") + 2
    found = {
        source[: body + start] + new + source[body + end :]
        for start, end, new in replacements(source, body)
    }
    return sorted(found - {source})
