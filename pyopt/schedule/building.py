"""Index arithmetic, with whatever is known at compile time worked out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from pyopt.define import Op
from pyopt.dialects import arith
from pyopt.dialects.common.mixed import simplified
from pyopt.ir import Builder, Mixed, Value


def _binary(builder: Builder, kind: type[Op], fold: Callable[[int, int], int], a: Mixed, b: Mixed) -> Mixed:
    a, b = simplified(a), simplified(b)
    if isinstance(a, int) and isinstance(b, int):
        return fold(a, b)
    operands = values(builder, [a, b])
    return builder(kind(*operands))


def add(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return a if b == 0 else b if a == 0 else _binary(builder, arith.AddIOp, operator.add, a, b)


def subtract(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return a if b == 0 else _binary(builder, arith.SubIOp, operator.sub, a, b)


def multiply(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return 0 if 0 in (a, b) else a if b == 1 else b if a == 1 else _binary(builder, arith.MulIOp, operator.mul, a, b)


def divide(builder: Builder, a: Mixed, b: int) -> Mixed:
    """Rounds down a number that is not negative."""
    return a if b == 1 else _binary(builder, arith.DivUIOp, operator.floordiv, a, b)


def round_down(builder: Builder, a: Mixed, b: int) -> Mixed:
    return multiply(builder, divide(builder, a, b), b)


def divide_up(builder: Builder, a: Mixed, b: int) -> Mixed:
    return divide(builder, add(builder, a, b - 1), b)


def maximum(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return _binary(builder, arith.MaxSIOp, max, a, b)


def minimum(builder: Builder, a: Mixed, b: Mixed) -> Mixed:
    return _binary(builder, arith.MinSIOp, min, a, b)


def values(builder: Builder, items: Sequence[Mixed]) -> list[Value]:
    return [arith.as_value(builder, item) for item in items]


def compare(builder: Builder, predicate: str, a: Mixed, b: Mixed) -> Value:
    return builder(arith.CmpIOp(*values(builder, [a, b]), predicate=predicate))


def both(builder: Builder, a: Value | None, b: Value) -> Value:
    """None stands for true."""
    return b if a is None else builder(arith.AndIOp(a, b))


def spans(builder: Builder, extent: Mixed, size: int, smaller: Sequence[int]) -> list[tuple[Mixed, Mixed, int]]:
    """Covers a loop with steps of `size`, as (start, end, step). What is left takes one step if its size is known,
    and else steps of the `smaller` sizes, of which the last may overshoot.
    """
    if isinstance(extent, int):
        whole = extent - extent % size
        return [
            (start, end, step)
            for start, end, step in ((0, whole, size), (whole, extent, extent - whole))
            if start < end
        ]
    found: list[tuple[Mixed, Mixed, int]] = []
    start: Mixed = 0
    *exact, last = size, *(step for step in smaller if step < size or step == smaller[-1])
    for step in exact:
        end = add(builder, start, round_down(builder, subtract(builder, extent, start), step))
        found.append((start, end, step))
        start = end
    return [*found, (start, extent, last)]
