"""Includes and definitions, the shared examples, and the manual's."""

import subprocess
from pathlib import Path

import pytest
from running import FINISHED, REFUSED, ROOT, probe

SHARED = ROOT.parent / "shared" / "stages"


def test_includes_and_definitions():
    Path("lib/deep").mkdir(parents=True)
    Path("lib/deep/outer.h").write_text('#include "inner.h"\n#include "../deep/inner.h"\n')
    Path("lib/deep/inner.h").write_text("#pragma once\nenum { A = TWICE(N) + FLAG };\n")
    source = '#define NAME <deep/outer.h>\n#include NAME\n_Static_assert(A == 7, "");'
    assert probe(source, "-Ilib", "-DN=3", "-DFLAG", "-DTWICE(a)=2*a") == (FINISHED, "")
    assert "static assertion failed" in probe(source, "-Ilib", "-DN=4", "-DFLAG", "-DTWICE(a)=a")[1]
    assert probe(source, "-Ilib")[1].startswith("lib/deep/inner.h:2:12: error: call of undeclared")
    assert probe("", "-D1=2")[1].startswith("<command line>:1:9: error: #define needs")


def test_included_files_count_towards_the_size():
    Path("half.h").write_text(" " * 2**19)
    status, message = probe('#include "half.h"\n' + " " * 2**19)
    assert status == REFUSED
    assert message.startswith("s.c:1:10: error: with 'half.h' the source is larger than 1 MiB")


def test_includes_that_double_are_refused():
    Path("0.h").write_text("")
    for i in range(40):
        Path(f"{i + 1}.h").write_text(f'#include "{i}.h"\n' * 2)
    assert "takes more than" in probe('#include "40.h"\n')[1]


def test_line_endings_marks_and_joined_lines():
    source = b"\xef\xbb\xbf// caf\xc3\xa9\r\n#define A \\\r\n 1\r\nen\\\num { B = A, C = oops };"
    assert probe(source)[1].startswith("s.c:5:17: error: use of undeclared identifier 'oops'")
    assert "stray byte 0x00" in probe(b"enum { A \0 };")[1]


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/stages is absent")
def test_shared_stages():
    files = sorted(SHARED.glob("*/*.c"))
    assert {file.parent.name for file in files} >= {"proved", "refuted", "rejected"}
    for file in files:
        status, message = probe(file.read_text())
        assert status == (REFUSED if file.parent.name == "rejected" else FINISHED), message


def test_tgmath_chooses_the_types_that_gcc_does():
    sizes = {"exp(1.0f)": 4, "exp(1.0)": 8, "exp(1)": 8, "expf(1.0)": 4, "pow(1.0f, 2.0f)": 4}
    sizes |= {"pow(1.0f, 2)": 8, "ldexp(1.0f, 2)": 4, "fma(1.0f, 1.0f, 1.0)": 8, "lround(1.0f)": 8}
    sizes |= {"hst_normal(1.0f, 1.0f, 1.0f)": 8}
    lines = [f'static_assert(sizeof({call}) == {size}, "");\n' for call, size in sizes.items()]
    source = "#include <hurstle/stage.h>\n" + "".join(lines)
    assert probe(source)[0] == REFUSED
    assert probe("#include <tgmath.h>\n" + source) == (FINISHED, "")
    subprocess.run(["gcc", "-std=c11", "-fsyntax-only", f"-I{ROOT}/include", "s.c"], check=True)
