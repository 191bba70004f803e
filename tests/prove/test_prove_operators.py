"""Each operator at the edges of its types, against gcc.

The operands are confined to values, or to ranges round them, and the stage asserts that the result
is not the one that gcc computes. Any proof of that is false."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from verifying import obligations

SEED = os.environ.get("HURSTLE_TEST_SEED", "0")
COUNT = int(os.environ.get("HURSTLE_TEST_COUNT", "60"))
INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 32, 64, 64)]
INTEGER_FORMS = [
    *(f"a {operator} b" for operator in ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<"]),
    *("-a", "~a", "a", "a == b", "a / 3", "a % -3", "a >> 2", "a & -8", "a ^ 12", "a | 5"),
    *("a < b ? a : b", "a * a", "(a + b) * 5u / 7", "(float)a > b", "(double)a / 3 > (float)b"),
]
FLOAT_FORMS = [
    *(f"a {operator} b" for operator in ["+", "-", "*", "/", "<", "<=", "==", "!="]),
    *(f"{name}(a)" for name in ["floor", "ceil", "trunc", "round", "rint", "fabs", "sqrt", "exp"]),
    *(f"{name}(a, b)" for name in ["fmin", "fmax", "fmod"]),
    *(f"({name})a" for name in ["float", "int", "uint8_t", "int64_t", "uint64_t", "bool"]),
    *("-a", "a * 0.1f", "a / 3", "!isinf(a)", "!isfinite(a)", "sin(a)", "(float)(int)a"),
]
REALS = ["0.0", "-0.0", "0.5", "-0.5", "1.0", "1.5", "-2.5", "0.1", "255.5", "16777217.0", "1e-40"]
REALS += ["0x1.fffffep-1", "-0x1p31", "0x1p63", "3e38", "-1e300", "1e-320", "INFINITY", "NAN"]


def integer_operand(pick, name, is_exact):
    type_name = pick(INTEGERS)
    bits = int(type_name.strip("uint_"))
    least = 0 if type_name[0] == "u" else -(2 ** (bits - 1))
    greatest = least + 2**bits - 1
    edges = [least, least + 1, -7, -1, 0, 1, 2, 5, 31, 100, greatest // 2, greatest - 1, greatest]
    edges = [edge for edge in edges if least <= edge <= greatest]

    def spell(number):
        return f"({type_name}){number % 2**64}u"

    value = pick(edges)
    low = pick([edge for edge in edges if edge <= value][-3:])
    high = pick([edge for edge in edges if edge >= value][:3])
    within = f"{name} >= {spell(low)} && {name} <= {spell(high)}"
    return type_name, spell(value), f"{name} == {spell(value)}" if is_exact else within


def float_operand(pick, name, is_exact):
    type_name, real = pick(["float", "double"]), pick(REALS)
    value = f"({type_name}){real}"
    condition = (
        f"isnan({name})" if real == "NAN" else f"{name} {'==' if is_exact else '>='} {value}"
    )
    return type_name, value, condition


def run_with_gcc(cases):
    """The text of each result, or None where C leaves it undefined."""
    lines = ["#include <hurstle/stage.h>\n#include <stdio.h>\n#include <stdlib.h>"]
    lines.append("int main(int count, char **words) { switch (atoi(words[1])) {")
    for number, (a, b, form, result) in enumerate(cases):
        lines.append(f"case {number}: {{ volatile {a[0]} a = {a[1]}; volatile {b[0]} b = {b[1]};")
        lines.append(f"volatile __typeof__(({form}) + 0) held = {form}; {result} r = held;")
        shown = '"%a", r' if result == "double" else '"%lluu", (unsigned long long)r'
        lines.append(f"printf({shown}); break; }}")
    Path("values.c").write_text("\n".join([*lines, "}}"]))
    flags = ["-w", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    include = f"-I{Path(__file__).resolve().parents[2]}/include"
    subprocess.run(["gcc", *flags, include, "values.c", "-lm", "-o", "values"], check=True)
    runs = (
        subprocess.run(["./values", str(number)], capture_output=True, text=True)
        for number in range(len(cases))
    )
    return [run.stdout if run.returncode == 0 else None for run in runs]


def denial(case, value):
    a, b, form, result = case
    claim = "!isnan(r)" if "nan" in value else f"r != ({result}){value.replace('inf', 'INFINITY')}"
    return (
        f"#include <hurstle/stage.h>\nHST_STAGE void stage({a[0]} a, {b[0]} b, int y[1]) {{\n"
        f"HST_REQUIRE({a[2]}); HST_REQUIRE({b[2]});\nHST_PARALLEL for (int i = 0; i < 1; i++) {{\n"
        f"const {result} r = {form};\nHST_ASSERT({claim});\n}}\n}}\n"
    )


@pytest.mark.parametrize("is_exact", [True, False], ids=["values", "ranges"])
@pytest.mark.parametrize("is_float", [False, True], ids=["integers", "floats"])
def test_a_true_result_is_never_ruled_out(is_float, is_exact):
    pick = random.Random(f"{SEED} {is_float} {is_exact}").choice
    operand, forms = (float_operand, FLOAT_FORMS) if is_float else (integer_operand, INTEGER_FORMS)
    cases = [
        (
            operand(pick, "a", is_exact),
            operand(pick, "b", is_exact),
            forms[number % len(forms)],
            "double" if is_float else pick(INTEGERS),
        )
        for number in range(COUNT)
    ]
    undefined = 0
    for case, value in zip(cases, run_with_gcc(cases), strict=True):
        Path("stage.c").write_text(denial(case, value or "0"))
        items = obligations("stage.c", "--seconds", "5")
        doubted = {item["kind"] for item in items if item["verdict"] != "proved"}
        assert not any("wrong reply" in (item["reason"] or "") for item in items), (case, items)
        assert "assertion" in doubted if value else doubted - {"assertion"}, (case, value)
        undefined += value is None
    assert undefined < COUNT / 2
