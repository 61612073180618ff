"""Simplifies affine expressions by flattening them to a sum of terms with constant coefficients.

A term is a dimension, a symbol, or a "local": a quotient or product that is not linear and so is kept whole.
Equal terms cancel, and the sum is rebuilt in MLIR's order.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import gcd

from pyopt.ir.affine import (
    AffineExpr,
    Binary,
    Const,
    Dim,
    Kind,
    Symbol,
    calculate,
    combine,
    fits_index,
    is_binary,
    split_constant,
)
from pyopt.ir.affine_map import AffineMap

Range = tuple[int | None, int | None]
"""The least and the greatest value, both included. None is unbounded."""

_Column = tuple[int, int]
"""A term of a flat sum: its group and its position there. Columns sort in the order in which sums are rebuilt."""
_Row = dict[_Column, int]
_DIM, _SYMBOL, _LOCAL = range(3)
_CONSTANT = (3, 0)

_GROWTH_LIMIT = 100
"""Flattening a `mod` repeats its dividend, so nested ones grow exponentially. Past this factor they are left."""

_LARGE_COEFFICIENT = 1 << 31
"""Merging nested `mod`s multiplies their coefficients. From here on, that could overflow where the input did not."""


class _NotFlat(Exception):
    """A divisor is not positive, a coefficient overflows, or a local is too large."""


class _Flattener:
    """Turns expressions into rows of nonzero coefficients, numbering locals as it meets them."""

    def __init__(self, whole: AffineExpr) -> None:
        self.largest_size = _GROWTH_LIMIT * whole.size
        self._locals: list[AffineExpr] = []
        self._local_positions: dict[AffineExpr, int] = {}
        self._rows: dict[AffineExpr, _Row] = {}

    def flatten(self, expr: AffineExpr) -> _Row:
        if isinstance(expr, Const):
            return {_CONSTANT: expr.value} if expr.value else {}
        if isinstance(expr, Dim | Symbol):
            return {(_DIM if isinstance(expr, Dim) else _SYMBOL, expr.position): 1}
        assert isinstance(expr, Binary)
        if expr not in self._rows:
            self._rows[expr] = self._flatten_binary(expr)
        return self._rows[expr]

    def _flatten_binary(self, expr: Binary) -> _Row:
        if expr.kind == "+":
            return _weighted_sum((self.flatten(term), 1) for term in _left_spine(expr))
        lhs = self.flatten(expr.lhs)
        if not isinstance(expr.rhs, Const):
            return self._local(combine(expr.kind, self.rebuild(lhs), self.rebuild(self.flatten(expr.rhs))))
        constant = expr.rhs.value
        if expr.kind == "*":
            return _weighted_sum([(lhs, constant)])
        if constant <= 0:
            raise _NotFlat
        if expr.kind == "mod":  # x mod c == x - (x floordiv c) * c
            lhs = {column: n if abs(n) < _LARGE_COEFFICIENT else n % constant for column, n in lhs.items()}
            return _weighted_sum([(lhs, 1), (self._divide("floordiv", lhs, constant), -constant)])
        return self._divide(expr.kind, lhs, constant)

    def _divide(self, kind: Kind, dividend: _Row, divisor: int) -> _Row:
        common = gcd(divisor, *dividend.values())
        reduced = {column: coefficient // common for column, coefficient in dividend.items()}
        if common == divisor:
            return reduced
        return self._local(combine(kind, self.rebuild(reduced), Const(divisor // common)))

    def _local(self, expr: AffineExpr) -> _Row:
        if expr.size > self.largest_size:
            raise _NotFlat
        position = self._local_positions.setdefault(expr, len(self._locals))
        if position == len(self._locals):
            self._locals.append(expr)
        return {(_LOCAL, position): 1}

    def term(self, column: _Column) -> AffineExpr:
        group, position = column
        if group == _DIM:
            return Dim(position)
        if group == _SYMBOL:
            return Symbol(position)
        return self._locals[position] if group == _LOCAL else Const(1)

    def rebuild(self, row: _Row, order: Iterable[_Column] | None = None) -> AffineExpr:
        return sum((self.term(column) * row[column] for column in order or sorted(row)), Const(0))

    def semi_affine_order(self, row: _Row) -> list[_Column]:
        """Terms that begin with a dimension or symbol are grouped by its position. The others follow."""

        def rank(column: _Column) -> tuple[int, ...]:
            group, position = column
            if group == _DIM:
                return 0, position, 0
            if group == _SYMBOL:
                return 0, position, 3
            match self.term(column):
                case Binary(lhs=Dim() as dim, rhs=Const()):
                    return 0, dim.position, 1, -position
                case Binary(lhs=Dim() as dim, rhs=Dim() | Symbol() as other):
                    return 0, dim.position, 2, other.position, position
                case Binary(lhs=Symbol() as symbol, rhs=Dim() | Symbol() | Const()):
                    return 0, symbol.position, 4, position
            return 1, group, position

        return sorted(row, key=rank)


def _weighted_sum(rows: Iterable[tuple[_Row, int]]) -> _Row:
    total: _Row = {}
    for row, weight in rows:
        for column, coefficient in row.items():
            total[column] = total.get(column, 0) + coefficient * weight
    if not all(map(fits_index, total.values())):
        raise _NotFlat
    return {column: coefficient for column, coefficient in total.items() if coefficient}


def _left_spine(expr: AffineExpr) -> list[AffineExpr]:
    """`[a, b, c]` for `(a + b) + c`."""
    terms = []
    while is_binary(expr, "+"):
        terms.append(expr.rhs)
        expr = expr.lhs
    return [expr, *reversed(terms)]


def summands(expr: AffineExpr) -> list[AffineExpr]:
    """The terms of a sum, however it is bracketed."""
    return [term for part in _left_spine(expr) for term in (summands(part) if is_binary(part, "+") else [part])]


def simplify_expr(expr: AffineExpr, num_dims: int = 0, num_symbols: int = 0) -> AffineExpr:
    """An equal expression with like terms gathered. The numbers of dimensions and symbols do not affect it."""
    return _simplified(expr) if isinstance(expr, Binary) else expr


def simplify_map(map: AffineMap) -> AffineMap:
    return map.with_results(simplify_expr(result) for result in map.results)


@lru_cache(maxsize=4096)
def _simplified(expr: AffineExpr) -> AffineExpr:
    if not expr.is_pure_affine:
        expr = _cancel_symbolic_divisors(expr)
    flattener = _Flattener(expr)
    try:
        row = flattener.flatten(expr)
    except _NotFlat:
        return expr
    rebuilt = flattener.rebuild(row)
    if rebuilt.size > flattener.largest_size:
        return expr
    if expr.is_pure_affine or rebuilt is expr:
        return rebuilt
    return flattener.rebuild(row, flattener.semi_affine_order(row))


def _cancel_symbolic_divisors(expr: AffineExpr) -> AffineExpr:
    new: dict[AffineExpr, AffineExpr] = {}
    for part in expr.walk():
        if isinstance(part, Binary):
            lhs, rhs = new.get(part.lhs, part.lhs), new.get(part.rhs, part.rhs)
            new[part] = _cancelled(part, lhs, rhs) or combine(part.kind, lhs, rhs)
    return new[expr]


def _cancelled(original: Binary, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr | None:
    """(x * s) floordiv s -> x, (x * s) mod s -> 0, and (x - x mod q) mod q -> 0

    `lhs` and `rhs` are the simplified operands. As in MLIR, the factor s must already show in the original.
    """
    kind = original.kind
    if kind in ("+", "*"):
        return None
    if kind == "mod" and _is_rounded_down(lhs, rhs):
        return Const(0)
    if not isinstance(rhs, Symbol):
        return None
    if kind == "mod":
        return _exact_quotient(original.lhs, rhs) and Const(0)
    return _rounded_quotient(kind, original.lhs, rhs) and _rounded_quotient(kind, lhs, rhs)


def _is_rounded_down(expr: AffineExpr, step: AffineExpr) -> bool:
    """Whether `expr` is `x - x mod step` for some x."""
    terms = summands(expr)
    for i, term in enumerate(terms):
        remainder, factor = split_constant(term, "*")
        if factor == -1 and is_binary(remainder, "mod") and remainder.rhs is step:
            others = sum(terms[:i] + terms[i + 1 :], Const(0))
            if simplify_expr(others - remainder.lhs) is Const(0):
                return True
    return False


def _exact_quotient(expr: AffineExpr, divisor: Symbol) -> AffineExpr | None:
    """`expr / divisor`, if the symbol is a factor of every term."""
    if expr is divisor or expr is Const(0):
        return Const(1) if expr is divisor else expr
    if not isinstance(expr, Binary) or expr.kind in ("floordiv", "ceildiv"):
        return None
    lhs, rhs = _exact_quotient(expr.lhs, divisor), _exact_quotient(expr.rhs, divisor)
    if expr.kind == "*":
        return lhs * expr.rhs if lhs else rhs and expr.lhs * rhs
    return lhs and rhs and combine(expr.kind, lhs, rhs)


def _rounded_quotient(kind: Kind, expr: AffineExpr, divisor: Symbol) -> AffineExpr | None:
    """`expr <kind> divisor` without that division. Two divisions that round the same way can change places."""
    if exact := _exact_quotient(expr, divisor):
        return exact
    if is_binary(expr, kind):
        inner = _rounded_quotient(kind, expr.lhs, divisor)
        negative = isinstance(expr.rhs, Const) and expr.rhs.value < 0
        return combine(kind, inner, expr.rhs) if inner and not negative else None
    if is_binary(expr, "+"):  # Only one side may round: two remainders could add up to a carry.
        if lhs := _exact_quotient(expr.lhs, divisor):
            rhs = _rounded_quotient(kind, expr.rhs, divisor)
            return rhs and lhs + rhs
        if rhs := _exact_quotient(expr.rhs, divisor):
            lhs = _rounded_quotient(kind, expr.lhs, divisor)
            return lhs and lhs + rhs
    return None


@lru_cache(maxsize=4096)
def _linear_row(expr: AffineExpr) -> _Row | None:
    try:
        row = _Flattener(expr).flatten(expr)
    except _NotFlat:
        return None
    return None if any(group == _LOCAL for group, _ in row) else row


def linear_coefficients(expr: AffineExpr, num_dims: int, num_symbols: int) -> list[int] | None:
    """The coefficient of each dimension, then of each symbol, then the constant; None if `expr` is not linear."""
    row = _linear_row(expr)
    if row is None:
        return None
    columns = [*((_DIM, i) for i in range(num_dims)), *((_SYMBOL, i) for i in range(num_symbols)), _CONSTANT]
    return [row.get(column, 0) for column in columns]


def constant_bounds(expr: AffineExpr, dim_ranges: Sequence[Range], symbol_ranges: Sequence[Range] = ()) -> Range:
    """A range that holds every value of `expr`, given the range of each input. It is tight if `expr` is linear."""

    def bounds(part: AffineExpr) -> Range:
        if isinstance(part, Const):
            return part.value, part.value
        if isinstance(part, Dim | Symbol):
            return (dim_ranges if isinstance(part, Dim) else symbol_ranges)[part.position]
        assert isinstance(part, Binary)
        if part.kind == "+":
            # Gathering like terms first keeps `d0 * 2 - d0` from being as wide as `d0 * 3`.
            row = _linear_row(part)
            lows, highs = zip(*map(bounds, _left_spine(part if row is None else _Flattener(part).rebuild(row))))
            return None if None in lows else sum(lows), None if None in highs else sum(highs)
        if not isinstance(part.rhs, Const):
            return None, None
        return _bounds_by_constant(part.kind, bounds(part.lhs), part.rhs.value)

    return bounds(expr)


def _bounds_by_constant(kind: Kind, operand: Range, constant: int) -> Range:
    low, high = operand
    if kind == "mod" and constant > 0 and (low is None or high is None or low // constant != high // constant):
        return 0, constant - 1
    low, high = (None if end is None else calculate(kind, end, constant) for end in operand)
    return (low, high) if constant >= 0 else (high, low)
