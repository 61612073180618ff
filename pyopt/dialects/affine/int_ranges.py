"""The range of an affine expression. It is poison if it overflows, or has a divisor that is not positive."""

from __future__ import annotations

import operator
from collections.abc import Sequence

from pyopt.define import IntRange
from pyopt.dialects.arith.ranges import Arithmetic, at_corners
from pyopt.ir import AffineExpr, index
from pyopt.ir.affine import Binary, Const, Dim, Symbol

_ARITHMETIC: dict[str, Arithmetic] = {
    "+": operator.add,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
}


def expression_range(expr: AffineExpr, dims: Sequence[IntRange], symbols: Sequence[IntRange]) -> IntRange:
    found: dict[AffineExpr, IntRange] = {}
    for part in expr.walk():
        if isinstance(part, Binary):
            found[part] = _combined(part.kind, found[part.lhs], found[part.rhs])
        elif isinstance(part, Const):
            found[part] = _between(part.value, part.value)
        elif isinstance(part, Dim | Symbol):
            found[part] = (dims if isinstance(part, Dim) else symbols)[part.position]
    return found[expr]


def _between(low: int, high: int) -> IntRange:
    return IntRange.around((low, high), index.bits, True)


def _combined(kind: str, lhs: IntRange, rhs: IntRange) -> IntRange:
    if kind not in ("+", "*"):
        if rhs.smax <= 0:
            return IntRange.full(index.bits)
        rhs = _between(max(rhs.smin, 1), rhs.smax)
    if kind != "mod":
        return at_corners(_ARITHMETIC[kind], lhs, rhs, True, may_wrap=False)
    if rhs.smin == rhs.smax and lhs.smin // rhs.smin == lhs.smax // rhs.smin:
        return _between(lhs.smin % rhs.smin, lhs.smax % rhs.smin)
    return _between(0, min(rhs.smax - 1, lhs.smax) if lhs.smin >= 0 else rhs.smax - 1)
