"""The inputs that each target starts from, and the words that it tries."""

import gzip
import json
import math
import re
import struct
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

TABLES = [
    ("", "Date,Price\n2020-01-30,1.5\n2020-01-31,4\n2020-02-03,\n2020-02-04,10\n"),
    ("", "1\n\n-2.5e-3\ninf\n"),
    ("", "sep=;\r\nKurse\r\nDatum;Kurs\r\n31.01.20;1.234,5 €\r\n30.01.20;(12,5) €\r\nSumme;3\r\n"),
    ("", 'day,a,b\n"January 31st, 2020","$1,234.5",0.7%\n"Feb 3, 2020",N/A,1.2K\nSource: us\n'),
    ("", "Price,Close,Close\nTicker,A,B\nDate,,\n2020-01-02,1,2\n2020-01-03,3,4\n"),
    ("", "ticker,date,close\nA,20200102,1\nB,20200102,2\nA,20200103,3\nB,20200106,4\n"),
    ("", "year\tmonth\tday\thour\tx\n2020\t1\t31\t9\t1\n2020\t2\t1\t10\t2\n"),
    ("", "# t x y\n0 1 'a'\n0.5 2 b\n1 3 c\n"),
    ("", ",unix,v\n0,1580428800000,1\n1,1580515200000,2\n"),
    ("--fit-until 2020Q2", "year|quarter|gdp\n2020|1|5\n2020|2|6\n2020|3|7\n"),
    ("--fit-until 2020-01-31", "t,x\n2020-01-31T09:30:00.5Z,1\n2020-01-31T11:30:00+01:00,2\n"),
    ("--row-order sort --date-order mdy", "date,time,x\n1/3/20,9:30 AM,1\n1/2/20,4:00 PM,2\n"),
    ("--by id --row-order newest-first", "id,x,y\na,1,2\nb,3,4\na,5,6\n"),
    ("--column 2 --column b --na closed", "when,a,b\nFri Jan 31 09:30:00 EST 2020,closed,2\n"),
    ("--header no --skip-rows 1 --decimal comma --delimiter semicolon", '"\n1,5;2\n3;4\n'),
    ("--stack", "name,year,Q1,Q2,all\nA,2001,1,2,3\nB,2001,4,,4\n"),
    ("--last-line 3 --na -99", "t,p\n1,-99.0\n2,999\nMore\n3,4\n"),
    ("--date-column d --encoding latin1", "x,d\n1,2020M01\n2,2020M02\n"),
    ("", "日付,値\n2020年1月31日,\u22121\n2020年2月3日,1'234.5\n"),
]


# What the repository's stages use little of.
SOURCES = [
    """-DN=3 -DF(x)=x+1
#include "h.h"
#define J(a, b) a##b
#define S(...) #__VA_ARGS__
#if defined(N) && F(N) << 2 > 'a' % 7 ? 1u : -1
#undef J
#elif !M
#error no
#else
#endif
_Static_assert(sizeof(t) == __LINE__ * 0 + 8, S(a, "b"));
\f#pragma once
#ifndef M
typedef struct s { int a; float b; } t; // \\
#endif
#endif
""",
    """
enum e { A = -1, B, C = 0x7fffffff };
typedef struct { unsigned char a[2][2]; struct { long b; double c; } d; } t;
static const t table[] = {{{{1, '\\n'}}, {077L, 0x1p-2}}, [2].d.b = 1ull << 63 >> 1};
static inline t f(t v, int k) {
    switch (k) { case A: k %= 2; default: break; case B + 1: return table[k]; }
    do { v.d.c *= k-- ? 1.5f : (short)~k; continue; } while (k > 0, !k);
    return (t){.d = v.d};
}
""",
    """n=2 k=-1
#include <hurstle/stage.h>
#include <tgmath.h>
HST_STAGE void s(int n, long k, const float x[n], int y[n + 1][2]) {
    HST_REQUIRE(k < n);
    HST_PARALLEL for (int i = 0; i < n; i++) y[i][k & 1] = (int)fmin(x[i], 9) / k << i;
}
""",
]


def csv() -> Iterator[bytes]:
    for flags, text in TABLES:
        yield f"{flags}\n{text}".encode()
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"):
        yield b"\n" + TABLES[2][1].encode(encoding)
    yield b"\n" + gzip.compress(TABLES[0][1].encode(), mtime=0)


def npy_file(kind: str, shape: tuple[int, ...], fortran: bool = False, version: int = 1) -> bytes:
    """The values rise from 1 if they are integers, and from 0.1 if not."""
    header = repr({"descr": kind, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    code = {"f8": "d", "f4": "f", "i8": "q", "u4": "I", "i2": "h", "i1": "b", "b1": "?"}[kind[1:]]
    values = [(i + 1) / 10 if code in "df" else i + 1 for i in range(math.prod(shape))]
    data = struct.pack(kind[0].replace("|", "<") + code * len(values), *values)
    size = len(header).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + size + header + data


def npy() -> Iterator[bytes]:
    for kind in ("<f8", ">f4", ">i8", "<u4", ">i2", "|i1", "|b1"):
        yield npy_file(kind, (2, 3))
    yield npy_file("<f4", (5,), version=2)
    yield npy_file("|i1", (2, 3, 2), fortran=True, version=3)
    yield npy_file("<f8", (0, 1 << 40))
    yield npy_file("|i1", (1,) * 63 + (2,))


def stages() -> list[Path]:
    patterns = ["tests/prove/kernels/*/*.c", "examples/models/*.c", "examples/sobel/sobel.c"]
    return sorted(file for pattern in patterns for file in ROOT.glob(pattern))


def stage() -> Iterator[bytes]:
    for file in stages() + sorted(ROOT.glob("tests/stage/programs/*.c")):
        yield b"n=4 x[*]=1 x[2]=-0.5 @0:1\n" + file.read_bytes()
    for source in SOURCES:
        yield source.encode()


def certificate() -> Iterator[bytes]:
    edits = [b"60 1 x", b"0 0", b"300 40 (pop 1)", b"22 1 2"]
    reply = b"((a 2) (b (- 1)) (c false) (d (/ 1.0 3.0)) (e #x0f) ((f g) #b10) (h 0) (i 5))"
    for number, file in enumerate(stages()):
        answers = b"us?s" if file.parent.name == "unsafe" else b"u"
        yield b"%s %s\n%s\n%s" % (answers, edits[number % len(edits)], reply, file.read_bytes())


def fit() -> Iterator[bytes]:
    columns = [
        {"name": "a", "d": 0.4, "window": 10, "whole_first": False, "adf": [-3.5e-2, {}]},
        {"name": "b", "d": 1.5, "window": None, "whole_first": True},
        {"name": "\xe9", "d": None, "status": "\U0001f600\n"},
    ]
    for log, missing, count in ((True, "skip", 3), (False, None, 1)):
        whole = {"format": "hurstle-fit", "version": 1, "log": log, "missing": missing}
        yield json.dumps(whole | {"columns": columns[:count]}).encode()
    orders = [{"d": None, "status": "too short"}, {"d": 1.2, "window": 9, "whole_first": True}]
    for until in ("2020-01-31", None):
        walk = {"format": "hurstle-fit", "version": 2, "criterion": "adf", "refit_every": 60}
        refits = [{"fitted_until": until, "fitted_rows": rows} for rows in (60, 120)]
        walked = [{"name": "a", "refits": orders}, {"name": "b", "refits": orders[::-1]}]
        yield json.dumps(walk | {"refits": refits, "columns": walked}).encode()


def parameters() -> Iterator[bytes]:
    for file in sorted(ROOT.glob("src/simulate/models/*/*.h")):
        if file.parent.name == "portable":
            continue
        found = re.findall(r"\bP\((\w+), \w+\(\"?([^\s,\"]+)", file.read_text(encoding="utf-8"))
        yield " ".join([file.stem, *(f"{name}={value}" for name, value in found)]).encode()
    yield b"fbm hurst=0.05..0.45 --steps 8 --horizon 2 --every 4 --f32"
    yield b"rbergomi xi0=0:0.04,1:0.05 --at 0.5,1 --noise"
    yield b"sarima ar=0.5,-0.2 ma= seasonal_ar=0.3 period=4 --component x"
    yield b"poisson --events 5"
    yield b"gbm mu=@ sigma=0.1..0.2\n" + npy_file("<f8", (3,))
    yield b"rbergomi xi0=@\n" + npy_file("<f4", (2, 2), fortran=True)
    yield b"ar ar=@\n" + npy_file("<f8", (2,))


SEEDS = {maker.__name__: maker for maker in (csv, npy, stage, certificate, fit, parameters)}

# A target's dictionary is the short strings in these files, so it follows the parser.
WORDS_FROM = {
    "csv": [
        "cli/csv/*.c",
        "cli/csv/reading.h",
    ],
    "npy": ["cli/npy/header.c"],
    "stage": ["src/lang/builtin.c", "src/lang/front/*.c"],
    "certificate": ["src/lang/builtin.c", "src/lang/front/lexer.c", "src/prove/model.c"],
    "fit": ["src/features/fit_file.c", "src/base/json_read.c"],
    "parameters": ["src/simulate/parameters/value_text.c", "tests/fuzz/fuzz_parameters.c"],
}
EXTREMES = ["2147483647", "4294967296", "9223372036854775807", "1e12", "1e-12", "1e308", "nan"]
LITERAL = re.compile(r"""'(?:\\.|[^'\\])'|"((?:\\.|[^"\\\n])*)\"""")
SHORT_WORD = re.compile(r"(?:\\x[0-9a-f]{2}|[ !#$&-\[\]-~]){1,20}")


def dictionary(target: str) -> str:
    files = [file for pattern in WORDS_FROM[target] for file in ROOT.glob(pattern)]
    texts = {text for file in files for text in LITERAL.findall(file.read_text(encoding="utf-8"))}
    words = [text for text in sorted(texts) if SHORT_WORD.fullmatch(text)]
    words += EXTREMES
    return "".join(f'"{word}"\n' for word in words if not word.endswith(".h"))
