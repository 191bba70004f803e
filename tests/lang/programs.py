"""Seeded random Stage C programs, for comparing any two ways of running a stage.

    program = generate(7)                    # defined for all sizes and for all its own inputs
    arguments = program.arguments(seed=1)    # by name: a number, or a flat list
    generate(7, risk=0.02)                   # may fail a check, read an unset local or race

File-scope names end in the seed, so programs can share a file. `python3 programs.py SEED` prints
one.
"""

import random
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod

from terms import F32, I16, I32, INTEGERS, TYPES, U8, U32, U64, Term, Terms, Type, convert, whole

Value = int | float
Arguments = dict[str, Value | list[Value]]


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    extents: tuple[str, ...] = ()  # each is a sum of size parameters and numbers
    is_output: bool = False

    def declaration(self) -> str:
        qualifier = "const " if self.extents and not self.is_output else ""
        extents = "".join(f"[{extent}]" for extent in self.extents)
        return f"{qualifier}{self.type.spelling} {self.name}{extents}"

    def shape(self, arguments: Arguments) -> tuple[int, ...]:
        def value(word: str) -> int:
            return int(str(arguments.get(word, word)))

        return tuple(sum(map(value, extent.split(" + "))) for extent in self.extents)


@dataclass(frozen=True)
class Program:
    name: str
    source: str
    parameters: tuple[Parameter, ...]

    def arguments(self, seed: int, h: int = 3, w: int = 5) -> Arguments:
        """Outputs start as zeros."""
        rng = random.Random(seed)
        values: Arguments = {"h": h, "w": w}
        for parameter in self.parameters[2:]:
            count = prod(parameter.shape(values))
            items = [0 if parameter.is_output else _draw(rng, parameter.type) for _ in range(count)]
            values[parameter.name] = items if parameter.extents else items[0]
        return values


def _draw(rng: random.Random, type_: Type) -> Value:
    if type_.is_float:
        value = rng.uniform(-1, 1) * rng.choice([0, 1, 1, 30, type_.high])
        return float(struct.unpack(type_.code, struct.pack(type_.code, value))[0])
    small = max(type_.low, min(type_.high, rng.randint(-9, 9)))
    return rng.choice([type_.low, type_.high, small, small, rng.randint(type_.low, type_.high)])


@dataclass(frozen=True)
class _Place:
    """Something that can be read, with "{}" in `text` for an index into each of `extents`."""

    text: str
    type: Type
    extents: tuple[str, ...] = ()
    is_writable: bool = False


class _Writer:
    def __init__(self, seed: int, risk: float) -> None:
        self.seed = seed
        self.rng = random.Random(seed)
        self.terms = Terms(self.rng, self.leaf, risk)
        self.lines: list[str] = []
        self.indent = 0
        self.count = 0
        self.places: list[_Place] = []
        self.calls: list[Callable[[int], Term]] = []
        self.jumps: list[str] = []
        self.pair = f"pair_{seed}"

    def line(self, text: str) -> None:
        self.lines.append("    " * self.indent + text)

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    @contextmanager
    def block(self, head: str, tail: str = "}", jumps: list[str] | None = None) -> Iterator[None]:
        places, outer_jumps = len(self.places), self.jumps
        self.line(f"{head} {{".lstrip())
        self.indent += 1
        self.jumps = outer_jumps if jumps is None else jumps
        yield
        self.indent -= 1
        self.jumps = outer_jumps
        del self.places[places:]
        self.line(tail)

    def spell(self, place: _Place, depth: int) -> str:
        def index(extent: str) -> str:
            return self.terms.index(extent, depth - 1) if depth > -2 else "0"

        return place.text.format(*map(index, place.extents))

    def leaf(self, depth: int) -> Term:
        if self.calls and depth >= 0 and self.rng.random() < 0.1:
            return self.rng.choice(self.calls)(depth - 1)
        place = self.rng.choice(self.places)
        return whole(self.spell(place, depth), place.type)

    def declare(self, depth: int) -> None:
        name, type_, form = self.fresh("v"), self.rng.choice(TYPES), self.rng.randrange(6)
        if form == 0:
            items = ", ".join(self.terms.of(type_, 1) for _ in range(self.rng.randint(1, 3)))
            self.line(
                f"{type_.spelling} {name}[3]{'' if self.terms.dares() else f' = {{{items}}}'};"
            )
            self.places.append(_Place(name + "[{}]", type_, ("3",), True))
        elif form == 1:
            first, second = self.terms.of(F32, 1), self.terms.of(U8, 1)
            self.line(f"{self.pair} {name} = {{.real = {first}, .bytes[1] = {second}}};")
            self.line(f"if {self.terms.condition(0).text} {name} = turn_{self.seed}({name});")
            self.places += [_Place(f"{name}.real", F32, (), True)]
            self.places += [_Place(name + ".bytes[{}]", U8, ("2",), True)]
        else:
            value = "" if self.terms.dares() else f" = {self.terms.of(type_, depth)}"
            self.line(f"{type_.spelling} {name}{value};")
            self.places.append(_Place(name, type_, (), True))

    def assign(self, depth: int) -> None:
        place = self.rng.choice([place for place in self.places if place.is_writable])
        target, type_ = self.spell(place, 1), place.type
        wraps = type_ in INTEGERS and (type_.low == 0 or type_.bits < 32 or self.terms.dares())
        form = self.rng.randrange(5) if wraps else 0
        if form <= 1:
            self.line(f"{target} = {self.terms.of(type_, depth)};")
        elif form == 2:
            self.line(self.rng.choice(["{}++;", "--{};"]).format(target))
        else:
            op = self.rng.choice(["+=", "-=", "*=", "^=", "|="])
            self.line(f"{target} {op} {convert(self.terms.any(depth), I16).text};")

    def effects(self, depth: int) -> None:
        """Assignments within an expression, which happen only on some paths."""
        name, seen = self.fresh("e"), self.fresh("v")
        test, value = self.terms.condition(depth - 1).text, self.terms.of(U32, 1)
        forms = [
            f"{test} && ({name} = {value}) > 3",
            f"{test} || {name}++",
            f"{test} ? {name}-- : ({name} += 2, {name} * 3)",
        ]
        self.line(f"unsigned {name} = {self.terms.of(U32, 0)};")
        self.line(f"const unsigned {seen} = {self.rng.choice(forms)};")
        self.places += [_Place(name, U32, (), True), _Place(seen, U32)]

    def branch(self, depth: int) -> None:
        with self.block(f"if {self.terms.condition(1).text}"):
            self.statements(depth - 1)
            if self.jumps and self.rng.random() < 0.4:
                self.line(self.rng.choice(self.jumps))
        if self.rng.random() < 0.5:
            with self.block("else"):
                self.statements(depth - 1)

    def loop(self, depth: int) -> None:
        k, limit = self.fresh("k"), self.rng.randint(1, 4)
        before, head, tail = self.rng.choice(
            [
                ("", f"for (int {k} = 0; {k} < {limit}; {k}++)", "}"),
                ("", f"for (int {k} = {limit}; {k} >= 0; {k} -= 2)", "}"),
                (f"int {k} = 0;", f"while ({k}++ < {limit})", "}"),
                (f"int {k} = {limit};", "do", f"}} while (--{k} > 0);"),
            ]
        )
        if before:
            self.line(before)
        with self.block(head, tail, ["break;", "continue;"]):
            self.places.append(_Place(k, I32))
            self.statements(depth - 1)

    def switch(self, depth: int) -> None:
        labels = self.rng.sample(["case 0:", "case 1:", "case 2:", "case -1:", "default:"], 3)
        with self.block(f"switch ({self.terms.integer(1).text} % 3)"):
            for label in labels:
                with self.block(label, self.rng.choice(["}", "} break;"])):
                    self.statements(depth - 1)

    def claim(self, depth: int) -> None:
        term = self.terms.integer(depth - 1)
        bound = self.terms.condition(1).text if self.terms.dares() else f"({term.text} & 7) <= 7"
        self.line(f"HST_ASSERT({bound});")

    def statements(self, depth: int) -> None:
        forms = [self.declare, self.assign, self.assign, self.assign, self.effects, self.claim]
        if depth > 0:
            forms += [self.branch, self.loop, self.loop, self.switch]
        for _ in range(self.rng.randint(1, 2 + depth)):
            self.rng.choice(forms)(max(depth, 1))

    def open_body(self, depth: int) -> None:
        name, type_ = self.fresh("v"), self.rng.choice(TYPES)
        self.line(f"{type_.spelling} {name} = {self.terms.of(type_, 2)};")
        self.places.append(_Place(name, type_, (), True))
        self.statements(depth)

    def shared_definitions(self) -> None:
        self.line("#include <hurstle/stage.h>\n")
        self.line(f"typedef struct {{ float real; uint8_t bytes[2]; }} {self.pair};")
        with self.block(f"static {self.pair} turn_{self.seed}({self.pair} p)"):
            self.line(f"return ({self.pair}){{-p.real, {{p.bytes[1], p.bytes[0] + 1}}}};")
        type_ = self.rng.choice(INTEGERS)
        items = ", ".join(str(self.rng.randint(max(type_.low, -99), 99)) for _ in range(5))
        self.line(f"static const {type_.spelling} table_{self.seed}[] = {{{items}}};")
        self.places.append(_Place(f"table_{self.seed}[{{}}]", type_, ("5",)))

    def helper(self) -> None:
        name = f"{self.fresh('helper')}_{self.seed}"
        result, a, b = (self.rng.choice(TYPES) for _ in range(3))
        with self.block(f"static {result.spelling} {name}({a.spelling} a, {b.spelling} b)"):
            self.places += [_Place("a", a, (), True), _Place("b", b)]
            self.jumps = [f"return {self.terms.of(result, 1)};"]
            self.open_body(1)
            self.line(f"return {self.terms.of(result, 2)};")

        def call(depth: int) -> Term:
            return whole(f"{name}({self.terms.of(a, depth)}, {self.terms.of(b, depth)})", result)

        self.calls.append(call)

    def row_helper(self, type_: Type) -> Callable[[int], Term]:
        name, result = f"row_{self.seed}", self.rng.choice(TYPES)
        with self.block(f"static {result.spelling} {name}(int n, const {type_.spelling} row[n])"):
            self.places += [_Place("row[{}]", type_, ("n",))] * 3
            self.open_body(1)
            self.line(f"return {self.terms.of(result, 2)};")

        def call(depth: int) -> Term:
            length = "w + 3" if self.terms.dares() else self.rng.choice(["w", "w + 2", "1"])
            return whole(f"{name}({length}, grid[{self.terms.index('h', depth)}])", result)

        return call

    def first_nest(self, out: Parameter, counts: Parameter) -> None:
        self.line("HST_PARALLEL for (int y = 0; y < h; y++)")
        with self.block("HST_PARALLEL for (int x = 0; x < w; x++)", jumps=["continue;"]):
            grid = next(place for place in self.places if place.text.startswith("grid"))
            self.places += [_Place("y", I32), _Place("x", I32), _Place("grid[y][x + 1]", grid.type)]
            self.places += [_Place("out[y][x]", out.type, (), True)]
            self.open_body(2)
            self.trace()
            column = self.rng.choice(["x / 2", "0"]) if self.terms.dares() else "x"
            self.line(f"out[y][{column}] = {self.terms.of(out.type, 2)};")
            for place in self.rng.sample(self.places, 3):
                value = convert(whole(self.spell(place, 0), place.type), counts.type).text
                self.line(f"HST_ADD(counts[{self.terms.index('4', 1)}], {value});")

    def trace(self) -> None:
        """Mixes all that is in scope into an output, so that no wrong value goes unseen."""
        for place in self.places:
            value = self.spell(place, -1)
            value = f"(long)({value} * 0x1p40)" if place.type.is_float else value
            self.line(f"trace[y][x] = trace[y][x] * 1000003 + {value};")

    def second_nest(self, out: Parameter, edge: Parameter) -> None:
        head = self.rng.choice(["int i = 0; i < w; i++", "long i = 1; i <= w - 1; i += 2"])
        with self.block(f"HST_PARALLEL for ({head})", jumps=["continue;"]):
            self.places += [_Place("out[{}][{}]", out.type, out.extents)] * 3
            if self.terms.dares():
                self.places += [_Place("edge[{}]", edge.type, edge.extents)] * 3
            self.open_body(1)
            self.line(f"edge[i] = {self.terms.of(edge.type, 2)};")

    def program(self) -> Program:
        def any_type() -> Type:
            return self.rng.choice(TYPES)

        inputs = [Parameter("h", I32), Parameter("w", I32), Parameter("scale", any_type())]
        inputs += [Parameter("grid", any_type(), ("h", "w + 2"))]
        inputs += [Parameter("line", any_type(), ("w",))]
        out = Parameter("out", any_type(), ("h", "w"), True)
        counts = Parameter("counts", self.rng.choice(INTEGERS), ("4",), True)
        edge = Parameter("edge", any_type(), ("w",), True)
        parameters = (*inputs, out, counts, edge, Parameter("trace", U64, ("h", "w"), True))

        self.shared_definitions()
        for _ in range(self.rng.randint(0, 2)):
            self.helper()
        row_call = self.row_helper(inputs[3].type)
        name = f"stage_{self.seed}"
        declarations = ", ".join(parameter.declaration() for parameter in parameters)
        with self.block(f"HST_STAGE void {name}({declarations})"):
            self.line("HST_REQUIRE(w > 0);")
            self.places += [_Place(p.name, p.type) for p in inputs if not p.extents]
            bias = any_type()
            self.line(f"const {bias.spelling} bias = {self.terms.of(bias, 2)};")
            self.places.append(_Place("bias", bias))
            for array in inputs[3:]:
                text = array.name + "[{}]" * len(array.extents)
                self.places.append(_Place(text, array.type, array.extents))
            self.calls.append(row_call)
            self.first_nest(out, counts)
            self.second_nest(out, edge)
        return Program(name, "\n".join(self.lines) + "\n", parameters)


def generate(seed: int, risk: float = 0.0) -> Program:
    """`risk` is the chance that each guard against undefined behaviour is left out."""
    return _Writer(seed, risk).program()


if __name__ == "__main__":
    print(generate(int(sys.argv[1])).source, end="")
