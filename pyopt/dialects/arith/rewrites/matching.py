"""Small questions that many rewrites ask about operands."""

from __future__ import annotations

from pyopt.dialects.arith import XOrIOp, uniform_int
from pyopt.ir import Operation, Value


def is_int(value: Value, number: int) -> bool:
    """Whether a constant or splat has the bits of `number`. So `true` is both 1 and -1."""
    attr = uniform_int(value)
    return attr is not None and number in (attr.signed, attr.unsigned)


def both_orders(op: Operation) -> tuple[tuple[Value, Value], tuple[Value, Value]]:
    a, b = op.operands
    return (a, b), (b, a)


def other_operand(op: Operation | None, known: Value) -> Value | None:
    """The second operand of a commutative op, if `known` is one of the two."""
    if op is None or known not in op.operands:
        return None
    return op.operands[0] if op.operands[1] is known else op.operands[1]


def complemented(value: Value) -> Value | None:
    """The `x` of `x ^ -1`."""
    xor = value.producer(XOrIOp)
    return xor.lhs if xor and is_int(xor.rhs, -1) else None
