"""Computes affine expressions with the ops of arith, whose divisions round towards zero."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith
from pyopt.dialects.affine.applied import Applied
from pyopt.ir import AffineExpr, Builder, Error, Value
from pyopt.ir.affine import Binary, Const, Dim, Symbol

_TREE_LIMIT = 200
"""In a larger expression, a part that occurs twice is computed once."""


def expand_expr(builder: Builder, expr: AffineExpr, dims: Sequence[Value], symbols: Sequence[Value] = ()) -> Value:
    """MLIR: expandAffineExpr."""
    known: dict[AffineExpr, Value] = {}
    values: list[Value] = []
    pending = [(expr, False)]
    while pending:
        part, has_operands = pending.pop()
        if isinstance(part, Dim | Symbol):
            values.append((dims if isinstance(part, Dim) else symbols)[part.position])
        elif isinstance(part, Const):
            values.append(arith.constant(builder, part.value))
        elif part in known and expr.size > _TREE_LIMIT:
            values.append(known[part])
        else:
            assert isinstance(part, Binary)
            if has_operands:
                known[part] = _operation(builder, part, *values[-2:])
                values[-2:] = [known[part]]
            else:
                pending += (part, True), (part.rhs, False), (part.lhs, False)
    return values[0]


def expand_map(builder: Builder, applied: Applied) -> list[Value]:
    return [expand_expr(builder, result, applied.dims, applied.symbols) for result in applied.map.results]


def _operation(builder: Builder, expr: Binary, lhs: Value, rhs: Value) -> Value:
    if expr.kind == "+":
        return builder(arith.AddIOp(lhs, rhs))
    if expr.kind == "*":
        return builder(arith.MulIOp(lhs, rhs, overflow_flags=["nsw"]))
    if isinstance(expr.rhs, Const) and expr.rhs.value <= 0:
        raise Error(f"'{expr.kind}' by a value that is not positive is not supported", builder.loc)
    return {"mod": _modulo, "floordiv": _floor_quotient, "ceildiv": _ceil_quotient}[expr.kind](builder, lhs, rhs)


def _modulo(builder: Builder, a: Value, b: Value) -> Value:
    """a mod b == r < 0 ? r + b : r, where r = a rem b"""
    remainder = builder(arith.RemSIOp(a, b))
    is_negative = builder(arith.CmpIOp(remainder, arith.constant(builder, 0), predicate="slt"))
    return builder(arith.SelectOp(is_negative, builder(arith.AddIOp(remainder, b)), remainder))


def _floor_quotient(builder: Builder, a: Value, b: Value) -> Value:
    """a floordiv b == a < 0 ? -1 - (-1 - a) / b : a / b"""
    zero, minus_one = arith.constant(builder, 0), arith.constant(builder, -1)
    is_negative = builder(arith.CmpIOp(a, zero, predicate="slt"))
    dividend = builder(arith.SelectOp(is_negative, builder(arith.SubIOp(minus_one, a)), a))
    quotient = builder(arith.DivSIOp(dividend, b))
    return builder(arith.SelectOp(is_negative, builder(arith.SubIOp(minus_one, quotient)), quotient))


def _ceil_quotient(builder: Builder, a: Value, b: Value) -> Value:
    """a ceildiv b == a <= 0 ? -(-a / b) : (a - 1) / b + 1"""
    zero, one = arith.constant(builder, 0), arith.constant(builder, 1)
    not_positive = builder(arith.CmpIOp(a, zero, predicate="sle"))
    negated, decremented = builder(arith.SubIOp(zero, a)), builder(arith.SubIOp(a, one))
    quotient = builder(arith.DivSIOp(builder(arith.SelectOp(not_positive, negated, decremented)), b))
    down, up = builder(arith.SubIOp(zero, quotient)), builder(arith.AddIOp(quotient, one))
    return builder(arith.SelectOp(not_positive, down, up))
