"""Affine expressions: index arithmetic over dimensions and symbols.

The operators simplify as they build, and look only a level or two deep. They do exactly what MLIR's do, because
the result shows in printed maps. `affine_simplify` has the thorough simplification.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import gcd
from typing import Literal, TypeGuard

from pyopt.ir.interned import Interned, derived

Kind = Literal["+", "*", "mod", "floordiv", "ceildiv"]
Namer = Callable[[int], str]


class AffineExpr(Interned):
    """A `Dim`, a `Symbol`, a `Const`, or a `Binary` of two expressions."""

    depth = 1
    size = 1
    """The number of nodes, counting a shared one each time that it is used."""
    is_symbolic = True
    """Whether no dimension occurs."""
    is_pure_affine = True
    """Whether every product has a constant factor and every divisor is a constant."""
    largest_known_divisor = 1

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        return _simpler_sum(self, other) or _commuted("+", self, other)

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        return _simpler_product(self, other) or _commuted("*", self, other)

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        return _simpler_quotient("floordiv", self, other) or Binary("floordiv", self, other)

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        return _simpler_quotient("ceildiv", self, other) or Binary("ceildiv", self, other)

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        other = as_expr(other)
        return _simpler_remainder(self, other) or Binary("mod", self, other)

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + -as_expr(other)

    def __radd__(self, other: int) -> AffineExpr:
        return self + other

    def __rmul__(self, other: int) -> AffineExpr:
        return self * other

    def __rsub__(self, other: int) -> AffineExpr:
        return -self + other

    def __rfloordiv__(self, other: int) -> AffineExpr:
        return Const(other) // self

    def __rmod__(self, other: int) -> AffineExpr:
        return Const(other) % self

    def is_multiple_of(self, factor: int) -> bool:
        """Whether the expression is known to be a multiple of `factor`."""
        return self.largest_known_divisor % factor == 0 if factor else self.largest_known_divisor == 0

    def walk(self) -> Iterator[AffineExpr]:
        """Each distinct subexpression once: operands before their user, left before right."""
        seen: set[AffineExpr] = set()
        pending: list[AffineExpr] = [self]
        while pending:
            expr = pending.pop()
            if isinstance(expr, Binary) and not (expr.lhs in seen and expr.rhs in seen):
                pending += expr, expr.rhs, expr.lhs
            elif expr not in seen:
                seen.add(expr)
                yield expr

    @derived
    def dims(self) -> frozenset[int]:
        return frozenset(expr.position for expr in self.walk() if isinstance(expr, Dim))

    @derived
    def symbols(self) -> frozenset[int]:
        return frozenset(expr.position for expr in self.walk() if isinstance(expr, Symbol))

    def substitute(self, mapping: Mapping[AffineExpr, AffineExpr]) -> AffineExpr:
        """Replaces subexpressions, all at once, and simplifies what that changes."""
        if not isinstance(self, Binary):
            return mapping.get(self, self)
        new: dict[AffineExpr, AffineExpr] = {}
        for expr in self.walk():
            if expr in mapping:
                new[expr] = mapping[expr]
            elif isinstance(expr, Binary) and (expr.lhs in new or expr.rhs in new):
                lhs, rhs = new.get(expr.lhs, expr.lhs), new.get(expr.rhs, expr.rhs)
                if lhs is not expr.lhs or rhs is not expr.rhs:
                    new[expr] = combine(expr.kind, lhs, rhs)
        return new.get(self, self)

    def replace(self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr] = ()) -> AffineExpr:
        """Replaces dimensions and symbols by position. Those beyond the end of their sequence stay."""
        mapping: dict[AffineExpr, AffineExpr] = {Dim(i): dims[i] for i in self.dims if i < len(dims)}
        mapping.update((Symbol(i), symbols[i]) for i in self.symbols if i < len(symbols))
        return self.substitute(mapping)

    def shift_dims(self, shift: int, offset: int = 0) -> AffineExpr:
        """Adds `shift` to the position of each dimension from `offset` on."""
        return self.substitute({Dim(i): Dim(i + shift) for i in self.dims if i >= offset})

    def shift_symbols(self, shift: int, offset: int = 0) -> AffineExpr:
        """Adds `shift` to the position of each symbol from `offset` on."""
        return self.substitute({Symbol(i): Symbol(i + shift) for i in self.symbols if i >= offset})

    def evaluate(self, dims: Sequence[int | None], symbols: Sequence[int | None] = ()) -> int | None:
        """The exact value, not wrapped to 64 bits; None if it needs an unknown input or an undefined division."""
        values: dict[AffineExpr, int] = {}
        for expr in self.walk():
            value = None
            if isinstance(expr, Binary):
                value = calculate(expr.kind, values[expr.lhs], values[expr.rhs])
            elif isinstance(expr, Const):
                value = expr.value
            elif isinstance(expr, Dim | Symbol):
                value = (dims if isinstance(expr, Dim) else symbols)[expr.position]
            if value is None:
                return None
            values[expr] = value
        return values[self]

    def spell(self, dim_name: Namer = "d{}".format, symbol_name: Namer = "s{}".format) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.spell()


class Dim(AffineExpr):
    """MLIR: AffineDimExpr."""

    position: int
    is_symbolic = False

    def spell(self, dim_name: Namer = "d{}".format, symbol_name: Namer = "s{}".format) -> str:
        return dim_name(self.position)


class Symbol(AffineExpr):
    """MLIR: AffineSymbolExpr."""

    position: int

    def spell(self, dim_name: Namer = "d{}".format, symbol_name: Namer = "s{}".format) -> str:
        return symbol_name(self.position)


class Const(AffineExpr):
    """MLIR: AffineConstantExpr."""

    value: int

    def _derive(self) -> None:
        self.largest_known_divisor = abs(self.value)

    def spell(self, dim_name: Namer = "d{}".format, symbol_name: Namer = "s{}".format) -> str:
        return str(self.value)


class Binary(AffineExpr):
    """An operation exactly as given. Use the operators or `combine` to build a simplified one.

    MLIR: AffineBinaryOpExpr.
    """

    kind: Kind
    lhs: AffineExpr
    rhs: AffineExpr

    def _derive(self) -> None:
        kind, lhs, rhs = self.kind, self.lhs, self.rhs
        self.depth = max(lhs.depth, rhs.depth) + 1
        self.size = lhs.size + rhs.size + 1
        self.is_symbolic = lhs.is_symbolic and rhs.is_symbolic
        linear = kind == "+" or isinstance(rhs, Const) or (kind == "*" and isinstance(lhs, Const))
        self.is_pure_affine = linear and lhs.is_pure_affine and rhs.is_pure_affine
        self.largest_known_divisor = _known_divisor(kind, lhs, rhs)

    def spell(self, dim_name: Namer = "d{}".format, symbol_name: Namer = "s{}".format) -> str:
        def tight(expr: AffineExpr) -> str:
            text = expr.spell(dim_name, symbol_name)
            return f"({text})" if isinstance(expr, Binary) else text

        def added(term: AffineExpr) -> str:
            if isinstance(term, Const) and _is_subtracted(term.value):
                return f" - {-term.value}"
            base, factor = split_constant(term, "*")
            if factor == -1:
                return " - " + (tight(base) if is_binary(base, "+") else base.spell(dim_name, symbol_name))
            if factor is not None and _is_subtracted(factor):
                return f" - {tight(base)} * {-factor}"
            return " + " + term.spell(dim_name, symbol_name)

        if self.kind == "*" and self.rhs is Const(-1):
            return "-" + tight(self.lhs)
        if self.kind != "+":
            return f"{tight(self.lhs)} {self.kind} {tight(self.rhs)}"
        first: AffineExpr = self
        later = []
        while is_binary(first, "+"):  # A loop, since sums get long.
            later.append(first.rhs)
            first = first.lhs
        return first.spell(dim_name, symbol_name) + "".join(map(added, reversed(later)))


def as_expr(value: AffineExpr | int) -> AffineExpr:
    return value if isinstance(value, AffineExpr) else Const(value)


def is_binary(expr: AffineExpr, kind: Kind) -> TypeGuard[Binary]:
    return isinstance(expr, Binary) and expr.kind == kind


def split_constant(expr: AffineExpr, kind: Kind) -> tuple[AffineExpr, int | None]:
    """`(x, c)` if the expression is `x <kind> c` with a constant `c`, else `(expr, None)`."""
    if isinstance(expr, Binary) and expr.kind == kind and isinstance(expr.rhs, Const):
        return expr.lhs, expr.rhs.value
    return expr, None


def fits_index(value: int) -> bool:
    return -(2**63) <= value < 2**63


def calculate(kind: Kind, lhs: int, rhs: int) -> int | None:
    """The operation on integers; None for a division by zero or a modulus that is not positive."""
    if kind == "+":
        return lhs + rhs
    if kind == "*":
        return lhs * rhs
    if kind == "mod":
        return lhs % rhs if rhs > 0 else None
    if rhs == 0:
        return None
    return lhs // rhs if kind == "floordiv" else -(-lhs // rhs)


_OPERATORS: dict[str, Callable[[AffineExpr, AffineExpr], AffineExpr]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": AffineExpr.ceildiv,
}


def combine(kind: str, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """`lhs <kind> rhs`, simplified as the operators do."""
    return _OPERATORS[kind](lhs, rhs)


def _is_subtracted(value: int) -> bool:
    return value < 0 and fits_index(-value)


def _known_divisor(kind: Kind, lhs: AffineExpr, rhs: AffineExpr) -> int:
    left, right = lhs.largest_known_divisor, rhs.largest_known_divisor
    if kind == "*":
        return left * right if fits_index(left * right) else max(left, right)
    if kind in ("+", "mod"):
        return gcd(left, right)
    return left // right if isinstance(rhs, Const) and right and left % right == 0 else 1


def _folded(kind: Kind, lhs: int, rhs: int) -> Const | None:
    value = calculate(kind, lhs, rhs)
    return Const(value) if value is not None and fits_index(value) else None


def _commuted(kind: Kind, lhs: AffineExpr, rhs: AffineExpr) -> Binary:
    """d1 + d0 -> d0 + d1, and likewise for two symbols and for products."""
    if isinstance(lhs, Dim | Symbol) and isinstance(rhs, type(lhs)) and rhs.position < lhs.position:
        lhs, rhs = rhs, lhs
    return Binary(kind, lhs, rhs)


def _belongs_right(lhs: AffineExpr, rhs: AffineExpr) -> bool:
    """Operands of + and * go in the order: with dimensions, symbolic, constant."""
    return isinstance(lhs, Const) or (lhs.is_symbolic and not rhs.is_symbolic)


def _simpler_sum(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if isinstance(lhs, Const) and isinstance(rhs, Const):
        return _folded("+", lhs.value, rhs.value)
    if _belongs_right(lhs, rhs):
        return rhs + lhs
    rest, offset = split_constant(lhs, "+")
    if isinstance(rhs, Const):
        # x + 0 -> x, and (x + a) + b -> x + (a + b)
        if rhs.value == 0:
            return lhs
        total = None if offset is None else _folded("+", offset, rhs.value)
        return total and rest + total
    # x * a + x * b -> x * (a + b)
    (x, a), (y, b) = split_constant(lhs, "*"), split_constant(rhs, "*")
    if x is y and (total := _folded("+", 1 if a is None else a, 1 if b is None else b)):
        return x * total
    # (x + a) + y -> (x + y) + a
    if offset is not None:
        return rest + rhs + offset
    return _as_remainder(lhs, rhs) if is_binary(rhs, "*") else None


def _as_remainder(lhs: AffineExpr, product: Binary) -> AffineExpr | None:
    """x - (x floordiv q) * q -> x mod q, given the sum as `lhs + product`."""
    term, factor = product.lhs, product.rhs
    if factor is Const(-1) and is_binary(term, "*"):
        return lhs % term.rhs if term.lhs is Binary("floordiv", lhs, term.rhs) else None
    if not is_binary(term, "floordiv"):
        return None
    if isinstance(factor, Const) and factor.value < 0 and term.lhs is lhs and term.rhs is Const(-factor.value):
        return lhs % term.rhs
    # The last term of a sum may be the x.
    if is_binary(lhs, "+") and (tail := _simpler_sum(lhs.rhs, product)):
        return lhs.lhs + tail
    return None


def _simpler_product(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if isinstance(lhs, Const) and isinstance(rhs, Const):
        return _folded("*", lhs.value, rhs.value)
    if _belongs_right(lhs, rhs):
        return rhs * lhs
    rest, factor = split_constant(lhs, "*")
    if isinstance(rhs, Const):
        # x * 0 -> 0, x * 1 -> x, and (x * a) * b -> x * (a * b)
        if rhs.value in (0, 1):
            return lhs if rhs.value else rhs
        product = None if factor is None else _folded("*", factor, rhs.value)
        return product and rest * product
    # (x * a) * s -> (x * s) * a
    return rest * rhs * factor if factor is not None and rhs.is_symbolic else None


def _simpler_quotient(kind: Kind, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if not isinstance(rhs, Const) or rhs.value == 0:
        return None
    divisor = rhs.value
    if isinstance(lhs, Const):
        return _folded(kind, lhs.value, divisor)
    if divisor == 1:
        return lhs
    # (x * (a * c)) / c -> x * a
    rest, factor = split_constant(lhs, "*")
    if factor is not None and factor % divisor == 0:
        quotient = _folded(kind, factor, divisor)
        return quotient and rest * quotient
    # (x + y) floordiv c -> x floordiv c + y floordiv c, if c divides either
    if kind == "floordiv" and is_binary(lhs, "+"):
        splits = lhs.lhs.is_multiple_of(divisor) or lhs.rhs.is_multiple_of(divisor)
        return lhs.lhs // rhs + lhs.rhs // rhs if splits else None
    return None


def _simpler_remainder(lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    if not isinstance(rhs, Const) or rhs.value < 1:
        return None
    modulus = rhs.value
    if isinstance(lhs, Const):
        return Const(lhs.value % modulus)
    if lhs.is_multiple_of(modulus):
        return Const(0)
    # (x + y) mod c -> y mod c, if c divides x
    if is_binary(lhs, "+"):
        if lhs.lhs.is_multiple_of(modulus):
            return lhs.rhs % rhs
        if lhs.rhs.is_multiple_of(modulus):
            return lhs.lhs % rhs
    # (x mod (a * c)) mod c -> x mod c
    rest, inner = split_constant(lhs, "mod")
    return rest % rhs if inner is not None and inner >= 1 and inner % modulus == 0 else None
