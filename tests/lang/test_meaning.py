"""The corners of C, in the interpreter and under gcc; and each fault, with its message."""

import re

import pytest
from programs import Parameter, Program
from running import FAULT, FINISHED, ROOT, Reference, interpret
from terms import F64, I32, U64

COUNT = 128
PARAMETERS = (
    Parameter("n", I32),
    Parameter("whole", U64, (str(COUNT),), True),
    Parameter("real", F64, (str(COUNT),), True),
)
ARGUMENTS = {"n": 5, "whole": [0] * COUNT, "real": [0] * COUNT}

SHARED = r"""
#include <hurstle/stage.h>
#include <float.h>
#include <limits.h>
#include <stdlib.h>
#ifndef ONCE
#define ONCE HST_PARALLEL for (int once = 0; once < 1; once++)
#define EACH HST_PARALLEL for (int i = 0; i < n; i++)
#define W(v) do { const uint64_t v_ = (v); whole[at++] = v_; } while (0)
#define R(v) do { const double v_ = (v); real[at++] = v_; } while (0)
#define JOIN(a, b) a##b
#define GLUE(a, b) JOIN(a, b)
#define SUM(first, ...) (first + total(3, (const int[3]){0, ##__VA_ARGS__}))
#define APPLY(f, ...) f(__VA_ARGS__)
#define TEXT(a) #a
#define n n
#if -1 < 0u || defined ABSENT || (0 && 1 / 0)
#error "the preprocessor's arithmetic is wrong"
#elif defined(JOIN) && (1 << 40) > INT_MAX && 'a' == 97
#define CHOSEN 2
#else
#define CHOSEN 3
#endif
static_assert(sizeof(int) == 4, TEXT(a "quoted" text));
typedef struct { char tag; double weight; short parts[3]; } cell;
typedef struct node { cell cells[2]; int count; } node;
typedef float row[2];
enum colour { RED, GREEN = 5, BLUE };
enum sign { MINUS = -1 };
static const node tree = {{{1, 2.5, {3, 4}}, [1].parts[2] = 9}, 7};
static const int grid[][3] = {1, 2, 3, {4}, [3] = {5, 6}, 7, [0] = {8}};
static const float third = 1.0f / 3;
static int total(int m, const int v[m]);
static int total(int m, const int values[m]) { int s = 0; while (m--) s += values[m]; return s; }
static int bump(int counter[1]) { return ++counter[0]; }
static node grow(node t) { t.count++; t.cells[1].weight += 0.5; return t; }
static int corner(int h, int w, const int m[h][w]) { w = 0; return m[h - 1][w]; }
static int positive(int v) { if (v > 0) return v; }
static void tally(uint64_t sums[2]) { HST_ADD(sums[1], -1); }
#endif
"""

SEQUENTIAL = {
    "literals": r"""W(0x7fffffff + 1L); W(0x80000000 > -1); W(2147483648 > -1); W(017); W(0b101);
        W('\xff'); W('\n'); W('\101'); W(-1u); W(-1ul); R(0x1.8p1); R(.1f); R(1e-320); R(third);""",
    "conversions": """W((char)(n * 50)); W((bool)(n * 0.1)); W(-n < 1u); W(-n < 1L); W(-n >> 1);
        W((uint8_t)n << 20); W(-n / 2); W(-n % 2); W(n ? -1 : 1u); W((uint64_t)(n * 3e18));
        R((float)(UINT64_MAX - n)); R(16777217L * n * 1.0f); W((unsigned)(-0.1 * n)); W(~(short)n);
        enum colour c = RED; enum sign s = 0; W(c - 1); W(s - 1); W(BLUE);
        bool b = 0; b--; W(b); b += 2; W(b); int8_t k = 127; k++; W(k); k /= 0.75 * n; W(k);""",
    "sizes": """W(sizeof(cell)); W(sizeof tree); W(sizeof grid / sizeof grid[0]); W(sizeof(n < 1));
        W(sizeof 'a'); W(sizeof(row)); W(_Alignof(cell)); int k = 1; W(sizeof k++); W(k);""",
    "initialisers": """for (int i = 0; i < 15; i++) W(grid[i / 3][i % 3]);
        W(tree.cells[0].parts[1]); W(tree.cells[1].parts[2]); W(tree.count);
        cell c = {.weight = n, 1, 2}; node t = {c, {.tag = 3}, n}; W(t.cells[0].parts[1]);
        W(t.cells[1].tag); W(t.count); row r[] = {n, 2, 3}; R(r[1][0]); R(r[1][1]);
        int one = {n}; W(one); W(((int[]){4, n})[1]); const int size = 3;
        int v[size]; W(sizeof v);""",
    "structs": """node t = grow(grow(tree)), u; W(t.count); R(grow(t).cells[1].weight); u = t;
        u.count = 0; W(t.count); W((n ? u : t).count); W((u = tree).count); W(u.count);""",
    "order": """int c[1] = {0}, v[4] = {0}, k = 0; W(n < 0 && bump(c)); W(n > 0 || bump(c));
        W(n > 0 && bump(c)); W(n ? bump(c) : bump(c) * 9); v[bump(c)] += 4; W(v[3]); W(c[0]);
        v[k++]++; W(k); W(v[0]--); W(--v[0]); W((k = 7, k + 1)); W(k = v[1] = 3.9);
        n ? (void)k++ : (void)0; W(k); while (bump(c) < 9) k++; W(k);
        c[0] = bump(c) * 2; W(c[0]); c[0] += bump(c); W(c[0]); W(total(bump(v) * 0 + 2, v));
        W(v[bump(v) & 1]); W(bump(c) + bump(v));""",
    "control": """for (int i = 0; i < 6; i++) { switch (i) { int held; case 0: held = 4; W(held);
        default: W(i); break; case 2: continue; case 3:; int late = 8; W(late); case 4: late = 1;
        W(late); } W(99); } int k = 0; do { if (++k == 2) continue; W(k); } while (k < 2);
        for (;;) if (k++ > 4) break; { int k = 1; W(k); } W(k);""",
    "helpers": """W(total(3, grid[3])); W(total(2, grid[3])); W(corner(n - 1, 3, grid));
        uint64_t sums[2] = {0}; tally(sums); W(sums[1]); int k = INT_MAX; HST_ADD(k, n); W(k);""",
    "macros": """W(GLUE(1, CHOSEN)); W(JOIN(, 3)); W(JOIN(4, )); W(SUM(1)); W(SUM(1, 2, 3));
        W(APPLY(SUM, 1, 2)); int k = 1; k JOIN(<<, =) 2; W(k); W(UINT64_C(1) << 40); W(SUM(1,
        #ifdef JOIN
        5
        #endif
        ));""",
    "library": """const float v = -0.7f * n; W(abs(-n)); W(labs(-n)); W(lroundf(v)); W(lrint(v));
        W(!!isnan(NAN)); W(!!isinf(v / 0)); W(isfinite(v)); W(!!signbit(v)); W(!!signbit(NAN));
        W(isnormal(v * 1e-39f)); R(ldexp(v, n)); R(fmaf(v, v, -12.25f)); R(nearbyint(v));
        R(hst_uniform(n, 2, -1)); R(hst_normal(-n, 2, 3)); R(hst_uniformf(1, n, 3));
        R(hst_normalf(1, 2, n));""",
}


def library_calls():
    text = (ROOT / "src/lang/builtin.c").read_text()
    for name, arity in re.findall(r'\{"(\w+)", (\d), \.', text):
        operands = "n * 0.3" if name == "acosh" else ", ".join(["n * 0.13", "0.4"][: int(arity)])
        yield f"R({name}({operands})); R({name}f({operands}));"


def header_values(header):
    text = (ROOT / f"src/lang/front/headers/c_{header}.h").read_text()
    for name in re.findall(r"#define ([A-Z]\w+) ", text):
        if name != "NAN":
            yield f"{'R' if header in ('math', 'float') else 'W'}({name}); W(sizeof({name}));"
    for name in re.findall(r"typedef .* (\w+);", text):
        yield f"W(sizeof({name}) * 2 + (({name})-1 < 0));"


SEQUENTIAL["functions"] = " ".join(library_calls())
for header in ("float", "limits", "math", "stddef", "stdint"):
    SEQUENTIAL[header] = " ".join(header_values(header))

STAGES = {name: f"ONCE {{ int at = 0; {body}\n}}" for name, body in SEQUENTIAL.items()} | {
    "steps": """(void)real; const int step = n - 2;
        HST_PARALLEL for (int8_t i = -n; i <= 9L; i += step) whole[i + n] = i;
        HST_PARALLEL for (size_t i = 20; total(3, grid[0]) + 20 > i; i = i + 4 - 2) whole[i] = i;
        HST_PARALLEL for (uint8_t i = 0; i < -n; ++i) whole[i] = 1; return;""",
    "box": """EACH { const int base = i * 20; HST_PARALLEL for (int j = 0; j < 4; j++) {{
        HST_PARALLEL for (int k = 0; k < n; k++) { if (k == j) continue;
        whole[base + j * 5 + k] = i + j * k; HST_ADD(real[k], 0.5); }}}}""",
    "triangle": "EACH HST_PARALLEL for (int j = 0; j <= i; j++) whole[i * n + j] = i + j;",
    "pivot": """EACH real[i * n] = i + 2; EACH { const double pivot = real[i * n];
        HST_PARALLEL for (int j = 0; j < n; j++) real[i * n + j] += pivot; }""",
    "after": "EACH { HST_PARALLEL for (int j = 0; j < 2; j++) whole[2 * i + j] = 1; real[i]++; }",
}


def program(name, body):
    parameters = ", ".join(parameter.declaration() for parameter in PARAMETERS)
    source = f"{SHARED}HST_STAGE void stage_{name}({parameters}) {{\n{body}\n}}\n"
    return Program(f"stage_{name}", source, PARAMETERS)


MAPPED = Program(
    "mapped",
    "#include <hurstle/stage.h>\nstatic double scale(double a, int b) { return a * b; }\n"
    "HST_ELEMENTWISE(mapped, scale, double, double, int)\n",
    (
        Parameter("n", U64),
        Parameter("in", F64, ("n",)),
        Parameter("in2", I32, ("n",)),
        Parameter("out", F64, ("n",), True),
    ),
)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    programs = [MAPPED, *(program(name, body) for name, body in STAGES.items())]
    return Reference(programs, tmp_path_factory.mktemp("reference"))


@pytest.mark.parametrize("name", STAGES)
def test_gives_what_gcc_gives(name, reference):
    stage = program(name, STAGES[name])
    expected, complaint = reference.run(stage, ARGUMENTS)
    assert expected, complaint
    assert any(expected["whole"]) or any(expected["real"])
    status, message, outputs = interpret(stage, ARGUMENTS)
    assert status == FINISHED, message
    assert outputs == expected


def test_elementwise(reference):
    arguments = {"n": 2, "in": [1.5, -2], "in2": [3, 4], "out": [0, 0]}
    assert (
        interpret(MAPPED, arguments)[2] == reference.run(MAPPED, arguments)[0] == {"out": [4.5, -8]}
    )


FAULTS = {
    "EACH whole[i - 1] = 0;": "whole[i - 1], where the index is -1 and the extent 128, at i = 0",
    "EACH whole[i] = grid[0][i];": "grid[0][i], where the index is 3 and the extent 3, at i = 3",
    "EACH whole[i] = n % (i - 2);": "division by zero: n % (i - 2), of 5 and 0, at i = 2",
    "EACH whole[i] = INT_MIN % (i - 1);": "signed overflow",
    "EACH whole[i] = 1u << 8 * i;": "shift count out of range: 1u << 8 * i, of 1 and 32, at i = 4",
    "EACH whole[i] = 1 << (30 + i);": "signed overflow: 1 << (30 + i), of 1 and 31",
    "EACH whole[i] = -i << 1;": "signed overflow: -i << 1, of -1 and 1",
    "EACH whole[i] = 3037000499L * (3037000499L + i);": "and 3037000501, at i = 2",
    "EACH whole[i] = abs(INT_MIN + 2 - i);": "of -2147483648, at i = 2",
    "EACH whole[i] = (uint8_t)(253.5 + i);": "float out of the integer's range",
    "EACH whole[i] = lround(i / 0.0);": "float out of the integer's range",
    "EACH { i / (i - 1); }": "division by zero",
    "EACH { int k; if (i < 3) k = 1; whole[i] = k; }": "read of an unset local: k, at i = 3",
    "EACH { int v[2]; v[0] = 1; whole[i] = total(2, v); }": "read of an unset local: values[m]",
    "EACH switch (i) { case 0:; int k = 1; default: whole[i] = k; }": "unset local: k, at i = 1",
    "EACH HST_ASSERT(i != 4);": "assertion failed: i != 4, at i = 4",
    "HST_REQUIRE(n > 5); EACH;": "requirement not met: n > 5\n",
    "EACH whole[i] = total(i + 1, grid[0]);": "the helper declares: grid[0], at i = 3",
    "EACH whole[i] = total(i, grid[0]);": "the helper declares: grid[0], at i = 0",
    "EACH whole[i] = corner(1, 3 - i, grid);": "the helper declares: grid, at i = 1",
    "EACH whole[i] = positive(2 - i);": "without returning a value: positive, at i = 2",
    "HST_PARALLEL for (int i = 0; i < 9; i += n - 5);": "step or counter out of range",
    "HST_PARALLEL for (int8_t i = 0; i < 126; i += n);": "step or counter out of range",
    "HST_PARALLEL for (int8_t i = 0; i <= 122 + n; i++);": "step or counter out of range",
    "EACH whole[i / 2] = 1;": "data race: iteration i = 1 writes whole[0]",
    "EACH { HST_ADD(real[3], 1); real[i + 9] = i == 4 ? real[3] : 0; }": "i = 0 adds to it here",
    "EACH HST_PARALLEL for (int j = 1; j < 9; j += 3) real[3 * i + j]++;": "i = 0, j = 4 writes it",
    "EACH for (;;);": "still running after",
}


@pytest.mark.parametrize("body", FAULTS)
def test_fault(body):
    status, message, _ = interpret(program("faulty", body), ARGUMENTS)
    assert status == FAULT
    assert FAULTS[body] in message
