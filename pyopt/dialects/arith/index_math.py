"""Builds index arithmetic from the ops of arith, with whatever is known at compile time worked out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from pyopt.define import Op
from pyopt.dialects import arith
from pyopt.dialects.common.mixed import known
from pyopt.ir import Builder, Mixed, Value, index


def _binary(builder: Builder, kind: type[Op], fold: Callable[[int, int], int], a: Mixed, b: Mixed) -> Mixed:
    first, second = known(a), known(b)
    return builder(kind(*values(builder, [a, b]))) if first is None or second is None else fold(first, second)


def add(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return a if known(b) == 0 else b if known(a) == 0 else _binary(builder, arith.AddIOp, operator.add, a, b)


def advanced(builder: Builder, start: Value, step: Mixed) -> Value:
    """As `add`, where an operand is needed."""
    return arith.as_value(builder, add(builder, start, step))


def subtract(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return a if b == 0 else _binary(builder, arith.SubIOp, operator.sub, a, b)


def multiply(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return 0 if 0 in (a, b) else a if b == 1 else b if a == 1 else _binary(builder, arith.MulIOp, operator.mul, a, b)


def divide(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    """Rounds down a number that is not negative."""
    return a if b == 1 else _binary(builder, arith.DivUIOp, operator.floordiv, a, b)


def round_down(builder: Builder, a: Mixed, b: int) -> Mixed:
    return multiply(builder, divide(builder, a, b), b)


def divide_up(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return divide(builder, add(builder, a, subtract(builder, b, 1)), b)


def divide_with_rest(builder: Builder, a: Mixed, b: Mixed) -> tuple[Mixed, Mixed]:
    quotient = divide(builder, a, b)
    return quotient, 0 if b == 1 else subtract(builder, a, multiply(builder, quotient, b))


def count_trips(builder: Builder, lower: Mixed, upper: Mixed, step: Mixed) -> Mixed:
    return divide_up(builder, maximum(builder, subtract(builder, upper, lower), 0), step)


def maximum(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return _binary(builder, arith.MaxSIOp, max, a, b)


def minimum(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return _binary(builder, arith.MinSIOp, min, a, b)


def values(builder: Builder, items: Sequence[Mixed]) -> list[Value]:
    return [arith.as_value(builder, item) for item in items]


def as_index(builder: Builder, value: Value) -> Value:
    return value if value.type is index else builder(arith.IndexCastOp(value, type=index))


def compare(builder: Builder, predicate: str, a: Mixed, b: Mixed) -> Value:
    return builder(arith.CmpIOp(*values(builder, [a, b]), predicate=predicate))


def both(builder: Builder, a: Value | None, b: Value) -> Value:
    """None stands for true."""
    return b if a is None else builder(arith.AndIOp(a, b))
