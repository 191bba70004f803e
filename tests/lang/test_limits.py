"""Source that is too large or too deep is refused, and what is just within the limits is not."""

import pytest
from running import FINISHED, REFUSED, probe

MANY = 50_000
DEEP = "more than 256 levels"


def returning(expression):
    return f"static int f(int a, int v[2]) {{ return {expression}; }}"


def doing(statements):
    return f"static void f(int a) {{ {statements} }}"


def chain(line, count):
    return "".join(line.format(i + 1, i) + "\n" for i in range(count))


def stages(count, nests=1, statements=1):
    nest = "HST_PARALLEL for (int i = 0; i < n; i++) {{" + "y[i] += i;" * statements + "}}"
    stage = "HST_STAGE void s{0}(int n, int y[n]) {{" + nest * nests + "}}"
    return "#include <hurstle/stage.h>\n" + chain(stage, count)


CASES = {
    "size": (" " * (2**20 + 1), "larger than 1 MiB"),
    "parentheses": (returning("(" * MANY + "a" + ")" * MANY), DEEP),
    "signs": (returning("- " * MANY + "a"), DEEP),
    "casts": (returning("(int)" * MANY + "a"), DEEP),
    "sizeof": (returning("sizeof " * MANY + "a"), DEEP),
    "indices": (returning("v[" * MANY + "a" + "]" * MANY), DEEP),
    "calls": (returning("abs(" * MANY + "a" + ")" * MANY), DEEP),
    "choices": (returning("a ? a : " * MANY + "a"), DEEP),
    "assignments": (returning("a = " * MANY + "a"), DEEP),
    "precedence": (returning("a || a && a | a ^ a & a == a < a + a * (" * 99), DEEP),
    "sum": (returning("a + " * MANY + "a"), "more than 1024 operations"),
    "conjunction": (returning("a && " * MANY + "a"), "more than 1024 operations"),
    "blocks": (doing("{" * MANY + "}" * MANY), DEEP),
    "else if": (doing("if (a); else " * MANY + ";"), DEEP),
    "braces": ("static const int t[1] = " + "{" * MANY, DEEP),
    "extents": ("typedef int t" + "[1]" * MANY + ";", DEEP),
    "structs": ("struct {" * MANY, DEEP),
    "typedefs": ("typedef int t0;" + chain("typedef struct {{ t{1} a; }} t{0};", 300), DEEP),
    "conditionals": ("#if 1\n" * MANY, DEEP),
    "condition": ("#if " + "(" * MANY, DEEP),
    "macro arguments": ("#define F(a) a\n" + "F(" * MANY + ")" * MANY, DEEP),
    "macro chain": (chain("#define M{0} M{1}", 300) + "M300", DEEP),
    "include": ('#include "s.c"\n', DEEP),
    "endless macro": ("#define A B + 1\n#define B A\n" + returning("A"), "expands to itself"),
    "doubling macro": (chain("#define M{0} M{1} M{1}", 60) + "M60", "expanding 'M60' takes more"),
    "doubling to nothing": (
        "#define M0\n" + chain("#define M{0} M{1} M{1}", 60) + "M60",
        "expanding 'M60' takes more",
    ),
    "doubling argument": ("#define D(a) a a\n" + "D(" * 60 + "1" + ")" * 60, "takes more than"),
    "doubling name": (
        "#define J(a) a##a\n#define D(a) J(a)\n" + "D(" * 60 + "x" + ")" * 60,
        "name is longer than 255",
    ),
    "doubling paste": (chain("#define J{0}(a) J{1}(a##a)", 60) + "J60(x)", "takes more than"),
    "doubling struct": (
        "typedef int t0;" + chain("typedef struct {{ t{1} a, b; }} t{0};", 70),
        "a struct holds at most",
    ),
    "name": (doing(f"int {'v' * 256};"), "name is longer than 255"),
    "repeated number": (
        f"#define N {'0' * 400_000}\n" + doing("a = N;" * MANY),
        "number is longer than 255",
    ),
    "nests": (stages(1, nests=1025), "more than 1024 parallel loops"),
    "stages": (stages(5000), "split the file"),
    "table": ("static const int t[1 << 30] = {0};", "holds more than"),
    "call depth": (
        "static void f0(void) {}" + chain("static void f{0}(void) {{ f{1}(); }}", 40),
        "calls nest more than 32",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit(name):
    source, words = CASES[name]
    status, message = probe(source)
    assert status == REFUSED
    assert message.startswith("s.c:")
    assert words in message.splitlines()[0]


def test_at_the_limits():
    assert probe(" " * 2**20) == (FINISHED, "")
    assert probe(returning("(" * 255 + "a" + ")" * 255)) == (FINISHED, "")
    assert probe(returning("(" * 256 + "a" + ")" * 256))[0] == REFUSED
    assert probe(returning("a + " * 1000 + "a")) == (FINISHED, "")
    assert probe(doing("{ int i = a; } " * MANY)) == (FINISHED, "")
    assert probe(doing("{ int f = a; } " * MANY)) == (FINISHED, "")
    assert probe(doing(f"int {'v' * 255};")) == (FINISHED, "")
    assert probe(stages(1, nests=1024)) == (FINISHED, "")
    assert probe(stages(200, statements=50)) == (FINISHED, "")
    assert probe("static const char t[] = {" + "1," * 400_000 + "};") == (FINISHED, "")
