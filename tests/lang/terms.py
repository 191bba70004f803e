"""Random Stage C expressions, kept defined by tracking the range of each.

Floats stay finite and use only operations that IEEE 754 rounds exactly, so every device must give
the same values.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

FLOAT_LIMIT = 1000


@dataclass(frozen=True)
class Type:
    spelling: str
    dtype: str  # as hurstle names it
    code: str  # of the struct module, and of NumPy
    bits: int
    low: int
    high: int

    @property
    def is_float(self) -> bool:
        return self.code in "fd"


def _integer(spelling: str, code: str, bits: int) -> Type:
    if code.isupper():
        return Type(spelling, f"u{bits}", code, bits, 0, 2**bits - 1)
    return Type(spelling, f"i{bits}", code, bits, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


BOOL = Type("bool", "bool", "?", 8, 0, 1)
I8, U8 = _integer("int8_t", "b", 8), _integer("uint8_t", "B", 8)
I16, U16 = _integer("short", "h", 16), _integer("uint16_t", "H", 16)
I32, U32 = _integer("int", "i", 32), _integer("unsigned", "I", 32)
I64, U64 = _integer("long", "q", 64), _integer("uint64_t", "Q", 64)
F32 = Type("float", "f32", "f", 32, -FLOAT_LIMIT, FLOAT_LIMIT)
F64 = Type("double", "f64", "d", 64, -FLOAT_LIMIT, FLOAT_LIMIT)
INTEGERS = (I8, U8, I16, U16, I32, I32, U32, I64, U64)
TYPES = (*INTEGERS, BOOL, F32, F32, F64)


@dataclass(frozen=True)
class Term:
    """An expression, and bounds on its value."""

    text: str
    type: Type
    low: int
    high: int

    @property
    def size(self) -> int:
        return max(-self.low, self.high)


def whole(text: str, type_: Type) -> Term:
    return Term(text, type_, type_.low, type_.high)


def common(*types: Type) -> Type:
    return next((t for t in (F64, F32, U64, I64, U32) if t in types), I32)


def convert(term: Term, type_: Type, *, cast: bool = True) -> Term:
    """Without `cast` the conversion is left to an assignment."""
    if type_.is_float and term.size > FLOAT_LIMIT:
        term = clamp(term, -FLOAT_LIMIT, FLOAT_LIMIT)
    fits = type_.low <= term.low and term.high <= type_.high
    if term.type.is_float and not type_.is_float and type_ != BOOL and not fits:
        term = clamp(term, max(type_.low, -FLOAT_LIMIT) - 0.5, min(type_.high, FLOAT_LIMIT))
        fits = True
    text = f"({type_.spelling}){term.text}" if cast else term.text
    if fits and type_ != BOOL:
        return Term(text, type_, max(min(term.low, 0), type_.low), term.high)
    return whole(text, type_)


def clamp(term: Term, low: float, high: int) -> Term:
    """No limit is 0, as fmax may return either zero."""
    if term.type == F32:
        text = f"fminf(fmaxf({term.text}, {low:.1f}f), {high})"
        return Term(text, F32, int(low), high)
    return Term(f"fmin(fmax({term.text}, {low}), {high})", F64, int(low), high)


def _ring(op: str, a: Term, b: Term) -> Term:
    type_ = common(a.type, b.type)
    text = f"({a.text} {op} {b.text})"
    size = a.size * b.size if op == "*" else a.size + b.size
    if type_.is_float:
        return _tame(Term(text, type_, -2 * size, 2 * size))
    if type_.low == 0:
        return whole(text, type_)
    if size <= type_.high:
        return Term(text, type_, -size, size)
    return _ring(op, _shrink(a), _shrink(b))


def _shrink(term: Term) -> Term:
    if term.size <= 2**15:
        return term
    return Term(f"({term.text} % 30011)", common(term.type), -30010 * (term.low < 0), 30010)


def _tame(term: Term) -> Term:
    return clamp(term, -FLOAT_LIMIT, FLOAT_LIMIT) if term.size > 1e30 else term


class Terms:
    """`leaf` gives a variable, an element or a call. Each guard is dropped with chance `risk`."""

    def __init__(self, rng: random.Random, leaf: Callable[[int], Term], risk: float) -> None:
        self.rng = rng
        self.leaf = leaf
        self.risk = risk

    def dares(self) -> bool:
        return self.risk > 0 and self.rng.random() < self.risk

    def constant(self, types: Sequence[Type] = (I32, I32, I32, U32, I64, U64, F32, F64)) -> Term:
        type_ = self.rng.choice(types)
        if type_.is_float:
            value = self.rng.uniform(0.01, 9)
            return Term(f"{value:.3f}{'f' * (type_ == F32)}", type_, 0, 9)
        number = self.rng.choice([self.rng.randrange(10), self.rng.randrange(300), type_.high])
        suffix = {I32: "", U32: "u", I64: "L", U64: "ull"}[type_]
        return Term(self.rng.choice([str, hex])(number) + suffix, type_, number, number)

    def any(self, depth: int) -> Term:
        if depth <= 0:
            return self.constant() if self.rng.random() < 0.2 else self.leaf(depth)
        forms = [self.leaf, self.ring, self.ring, self.quotient, self.shift, self.bitwise]
        forms += [self.condition, self.choice, self.cast, self.negation, self.library]
        return self.rng.choice(forms)(depth - 1)

    def of(self, type_: Type, depth: int) -> str:
        """For assigning to the type."""
        term = self.any(depth)
        return term.text if self.dares() else convert(term, type_, cast=False).text

    def integer(self, depth: int) -> Term:
        term = self.any(depth)
        return convert(term, self.rng.choice(INTEGERS)) if term.type.is_float else term

    def index(self, extent: str, depth: int) -> str:
        term = self.integer(depth)
        if self.dares():
            return f"{term.text} % ({extent} + 1)"
        return f"{'(unsigned)' * (term.low < 0)}{term.text} % ({extent})"

    def ring(self, depth: int) -> Term:
        op, a, b = self.rng.choice("+-*"), self.any(depth), self.any(depth)
        if self.dares():
            return whole(f"({a.text} {op} {b.text})", common(a.type, b.type))
        if common(a.type, b.type).is_float and op == "*" and a.size * b.size > 1e30:
            a, b = convert(a, F32), convert(b, F64)
        return _ring(op, a, b)

    def quotient(self, depth: int) -> Term:
        a, b = self.any(depth), self.any(depth)
        type_ = common(a.type, b.type)
        if type_.is_float:
            divisor = f"(fabs{'f' * (type_ == F32)}({b.text}) + 1)"
            return Term(f"({a.text} / {divisor})", type_, -2 * a.size, 2 * a.size)
        # This is even and not 0, so it is not -1 either.
        divisor = b.text if self.dares() else f"(({b.text} & 60) - 30)"
        return whole(f"({a.text} {self.rng.choice('/%')} {divisor})", type_)

    def shift(self, depth: int) -> Term:
        a, b = self.integer(depth), self.integer(depth)
        type_, op = common(a.type), self.rng.choice(["<<", ">>"])
        if self.dares():
            return whole(f"({a.text} {op} {b.text})", type_)
        if op == "<<" and type_.low < 0:
            return Term(f"(({a.text} & 255) << ({b.text} & 15))", type_, 0, 255 << 15)
        return whole(f"({a.text} {op} ({b.text} & {type_.bits - 1}))", type_)

    def bitwise(self, depth: int) -> Term:
        a, b, op = self.integer(depth), self.integer(depth), self.rng.choice(["&", "|", "^", "& ~"])
        return whole(f"({a.text} {op} {b.text})", common(a.type, b.type))

    def condition(self, depth: int) -> Term:
        op = self.rng.choice(["<", "<=", ">", ">=", "==", "!=", "&&", "||", "&& !"])
        return Term(f"({self.any(depth).text} {op} {self.any(depth).text})", I32, 0, 1)

    def choice(self, depth: int) -> Term:
        test, a, b = self.condition(depth), self.any(depth), self.any(depth)
        type_, text = common(a.type, b.type), f"({test.text} ? {a.text} : {b.text})"
        if type_.low == 0:
            return whole(text, type_)
        slack = 2 if type_.is_float else 1
        return Term(text, type_, min(a.low, b.low, 0) * slack, max(a.high, b.high, 0) * slack)

    def cast(self, depth: int) -> Term:
        return convert(self.any(depth), self.rng.choice(TYPES))

    def negation(self, depth: int) -> Term:
        a = self.any(depth)
        type_ = common(a.type)
        if type_.low == 0 or self.dares():
            return whole(f"(- {a.text})", type_)
        a = a if type_.is_float or a.low > type_.low else _shrink(a)
        return Term(f"(- {a.text})", type_, -a.size, a.size)

    def library(self, depth: int) -> Term:
        a, type_ = self.any(depth), self.rng.choice([F32, F64])
        f = "f" * (type_ == F32)
        name = self.rng.choice(["fabs", "floor", "ceil", "trunc", "round", "sqrt", "hst_uniform"])
        if name == "hst_uniform":
            return Term(f"{name}{f}(7, 3, {self.integer(depth).text})", type_, 0, 1)
        text = f"sqrt{f}(fabs{f}({a.text}))" if name == "sqrt" else f"{name}{f}({a.text})"
        return _tame(Term(text, type_, -2 * a.size - 1, 2 * a.size + 1))
