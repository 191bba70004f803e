"""Random kernels that are near the edge of safety: many guards are right, and many just miss.

What may overflow is written +(...), which sanitized.py keeps gcc from narrowing."""

import random

INTEGERS = ["int"] * 5 + ["unsigned", "int64_t", "uint64_t", "uint8_t", "int8_t", "uint16_t"]
NUMBERS = ["0", "1", "1", "2", "2", "3", "4", "7", "8", "31", "255", "(-1)", "(-3)", "1u", "3u"]
LARGE = ["2147483647", "65536", "4294967295u", "1073741824", "(-2147483647)"]
REALS = ["0.0f", "1.0f", "0.5f", "2.0f", "3.0", "255.0f", "(-1.0f)", "0.1", "2147483648.0f"]
RELATIONS = ["<", "<", "<=", ">", ">=", "==", "!="]
ARRAYS = {"a": "n", "b": "m", "local": "4", "table": "5"}
OPENING = """\
#include <hurstle/stage.h>
static const int table[5] = {{2, 0, 1, 4, -1}};
static int fit(int v, int size)
{{
    if (v {low})
        return 0;
    return v {high} size ? v : size - 1;
}}
static void put(int size, int row[size], int at, int v)
{{
    for (int j = 0; j < size; j++)
        if (j == at) {{
            row[j] = v;
            return;
        }}
}}
HST_STAGE void kernel(int n, int m, {scalar} k, const {first} a[n], const {second} b[m], \
const float f[n], int out[n], int grid[n * m], int sums[4])
{{"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.lines = []
        self.names = []
        self.assignable = []
        self.count = 0
        self.loops = 0

    def chance(self, share):
        return self.random.random() < share

    def line(self, depth, text):
        self.lines.append("    " * depth + text)

    def new_name(self):
        self.count += 1
        return f"v{self.count}"

    def index(self, size):
        v = self.pick(self.names)
        if self.chance(0.1):
            return self.integer(1)
        return self.pick(
            [
                *["i" if size == "n" else "0"] * 3,
                f"fit({v}, {size})",
                f"(unsigned){v} % {size}",
                f"{v} & ({size} - 1)",
                f"{v} >= 0 && {v} < {size} ? {v} : 0",
                f"({v} % {size} + {size}) % {size}",
                f"i % {size}",
            ]
        )

    def real(self, depth):
        if depth == 0:
            return self.pick(["f[i]", "f[i]", self.pick(REALS), f"(float){self.pick(self.names)}"])
        a, b = self.real(depth - 1), self.pick([self.real(depth - 1), self.pick(REALS)])
        unary = self.pick(
            ["fabs", "floor", "ceil", "round", "trunc", "sqrt", "sin", "(float)", "-"]
        )
        clamped = f"fmin(fmax({a}, {self.pick(REALS)}), {self.pick(REALS)})"
        return self.pick([f"({a} {self.pick('+-*/')} {b})", f"{unary}({a})", clamped, clamped])

    def integer(self, depth):
        if depth == 0 or self.chance(0.15):
            array = self.pick(list(ARRAYS))
            load = f"{array}[{self.index(ARRAYS[array])}]"
            number = self.pick(LARGE if self.chance(0.1) else NUMBERS)
            return self.pick([*self.random.choices(self.names, k=4), number, load])
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        small = self.pick(["2", "3", "4", "(-3)", "n", "m", "5u"])
        return self.pick(
            [
                f"+({a} {self.pick('++--*')} {b})",
                f"+({a} {self.pick('+-')} {self.pick(NUMBERS)})",
                f"({a} {self.pick('/%%')} {small})",
                f"({a} {self.pick('/%')} {self.pick([b, small, f'({b} | 1)'])})",
                f"({a} {self.pick('&&|^')} {self.pick([b, self.pick(NUMBERS)])})",
                f"+({a} {self.pick(['<<', '>>', '>>'])} {self.pick(['1', '30', f'({b} & 7)'])})",
                f"({self.pick(INTEGERS)}){a}",
                f"({self.condition(0)} ? {a} : {b})",
                self.pick([f"+(-{a})", f"(~{a})", f"({self.pick(INTEGERS)}){self.real(2)}"]),
            ]
        )

    def condition(self, depth):
        if depth > 0 and self.chance(0.3):
            return f"({self.condition(depth - 1)} {self.pick(['&&', '||'])} {self.condition(0)})"
        if self.chance(0.12):
            return f"{self.real(depth)} {self.pick(RELATIONS)} {self.pick(REALS)}"
        other = self.pick([self.pick(self.names), self.pick(NUMBERS)])
        return f"{self.integer(depth)} {self.pick(RELATIONS)} {other}"

    def block(self, depth, opening, first=None, last=None, closing="}"):
        self.line(depth, opening + " {")
        names, assignable = list(self.names), list(self.assignable)
        if first:
            self.line(depth + 1, first)
        for _ in range(self.random.randint(1, 3) + (depth == 1)):
            self.statement(depth + 1)
        if last:
            self.line(depth + 1, last)
        self.names, self.assignable = names, assignable
        self.line(depth, closing)

    def loop(self, depth):
        j, limit = self.new_name(), self.pick(["n", "m", "i", "3", "4", "m - 1"])
        step = self.pick([f"{j}++", f"{j}++", f"{j} += 2", f"{j} += m"])
        start = self.pick("001i")
        head = self.pick(
            [
                f"for (int {j} = {start}; {j} {self.pick(['<', '<='])} {limit}; {step})",
                f"for (int {j} = {limit}; {j} {self.pick(['>', '>='])} 0; {j}--)",
                f"for (unsigned {j} = 0; {j} < (unsigned)m; {j}++)",
            ]
        )
        self.loops += 1
        if self.chance(0.25):
            self.line(depth, f"int {j} = 0;")
            self.names.append(j)
            self.assignable.append(j)
            self.block(depth, "do", first=f"{j}++;", closing=f"}} while ({j} < {limit});")
        else:
            self.names.append(j)
            self.block(depth, head)
            self.names.remove(j)
        self.loops -= 1

    def assertion(self):
        """Likely to be just true or just false, which shows a value that is modelled wrongly."""
        v = self.pick(self.names[-3:])
        bound = self.pick([*self.names, "0", "0", "1", "2", "4", "255", "(-1)"])
        return f"HST_ASSERT({v} {self.pick(['<', '<=', '>=', '>=', '>', '!='])} {bound});"

    def store(self):
        value, v = self.integer(1), self.pick(self.names)
        own = self.pick(["i", "i", "i", "n - 1 - i", "(i + 1) % n", "i / 2", self.index("n")])
        column = self.index("m")
        cell = self.pick([f"i * m + ({column})", f"({column}) * n + i", f"i + ({column})"])
        return self.pick(
            [
                f"out[{own}] = {value};",
                f"grid[{cell}] = {value};",
                f"local[{self.index('4')}] = {value};",
                f"put({self.pick(['4, local', '4, local', 'n, out'])}, {v}, {value});",
                f"HST_ADD({self.pick(['sums[i & 3]', 'sums[0]', 'out[i]'])}, {v});",
            ]
        )

    def statement(self, depth):
        kind = self.pick("dddaaassuuiillgwr" if depth < 4 else "daasuuj")
        if kind == "d" or (kind == "u" and not self.assignable):
            name = self.new_name()
            value = self.pick(["0", self.integer(1), self.integer(2), self.integer(2)])
            self.line(depth, f"{self.pick(INTEGERS)} {name} = {value};")
            self.names.append(name)
            self.assignable.append(name)
        elif kind == "r":
            name = self.new_name()
            self.line(
                depth, f"int {name} = {self.pick(['out[i]', 'out[i]', 'out[0]', 'sums[1]'])};"
            )
            self.names.append(name)
        elif kind == "u":
            change = self.pick(["++", "--", " += 2", f" = {self.integer(1)}", " += a[i] & 3"])
            self.line(depth, f"{self.pick(self.assignable)}{change};")
        elif kind in "as":
            self.line(depth, self.assertion() if kind == "a" else self.store())
        elif kind == "i":
            self.block(depth, f"if ({self.condition(1)})")
            if self.chance(0.4):
                self.block(depth, "else")
        elif kind == "l":
            self.loop(depth)
        elif kind == "w":
            self.line(depth, f"switch ({self.pick(self.names)}) {{")
            for label in self.random.sample(["case 0:", "case 1:", "case 2:", "default:"], 2):
                self.block(depth + 1, label, last=self.pick(["break;", None]))
            self.line(depth, "}")
        else:
            jump = self.pick(["break", "continue"]) if self.loops else "continue"
            self.line(depth, f"if ({self.condition(1)}) {jump};")


def random_kernel(seed):
    writer = Writer(seed)
    pick = writer.pick
    types = {name: pick(INTEGERS) for name in ("scalar", "first", "second")}
    guards = {"low": pick(["< 0"] * 7 + ["< -1"]), "high": pick(["<"] * 7 + ["<="])}
    writer.line(0, OPENING.format(**types, **guards))
    writer.line(1, "HST_REQUIRE(n < 1000 && m < 1000);")
    if writer.chance(0.5):
        writer.line(1, f"HST_REQUIRE(k >= {pick('001')} && k <= {pick(['3', 'n', 'm', '100'])});")
    for _ in range(pick([1, 1, 2])):
        writer.names = ["n", "m", "k", "i"]
        head = f"HST_PARALLEL for (int i = {pick('0001')}; i < n; {pick(['i++'] * 4 + ['i += 2'])})"
        writer.block(1, head, first=f"int local[4] = {{{pick(NUMBERS)}, i}};")
    return "\n".join([*writer.lines, "}", ""])
