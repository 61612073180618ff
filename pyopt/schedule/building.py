"""Loops, conditions and index arithmetic, with whatever is known at compile time worked out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.define import Op
from pyopt.dialects import arith, scf
from pyopt.dialects.mixed import simplified
from pyopt.ir import Block, Builder, Mixed, Value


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


Carried = Sequence[Value]


def empty_loop(builder: Builder, start: Mixed, end: Mixed, step: Mixed, carried: Carried = ()) -> scf.ForOp:
    lower, upper, stride = values(builder, [start, end, step])
    return builder.insert(scf.ForOp.build(lower, upper, stride, carried))


def repeat(
    builder: Builder, start: Mixed, end: Mixed, step: Mixed, carried: Carried, body: Callable[[Mixed, Carried], Carried]
) -> Carried:
    """A loop that carries values. One that is known to run at most once is no loop."""
    if isinstance(start, int) and isinstance(end, int) and isinstance(step, int) and end - start <= step:
        return body(start, carried) if start < end else carried
    loop = empty_loop(builder, start, end, step, carried)
    with builder.at(loop.body):
        builder.insert(scf.YieldOp(body(loop.induction_variable, loop.iter_args)))
    return loop.results


def repeat_nest(
    builder: Builder, extents: Sequence[Mixed], carried: Carried, body: Callable[[list[Mixed], Carried], Carried]
) -> Carried:
    """Nested loops from 0, by 1."""

    def level(positions: list[Mixed], carried: Carried) -> Carried:
        if len(positions) == len(extents):
            return body(positions, carried)
        return repeat(builder, 0, extents[len(positions)], 1, carried, lambda at, inner: level([*positions, at], inner))

    return level([], carried)


@contextmanager
def loop(builder: Builder, start: Mixed, end: Mixed, step: Mixed = 1) -> Iterator[Mixed]:
    """As `repeat`, for a loop that carries nothing and is not known to be empty."""
    if isinstance(start, int) and isinstance(end, int) and isinstance(step, int) and 0 < end - start <= step:
        yield start
        return
    op = empty_loop(builder, start, end, step)
    with builder.at(op.body):
        yield op.induction_variable
        builder.insert(scf.YieldOp())


@contextmanager
def when(builder: Builder, condition: Value | None) -> Iterator[None]:
    """None stands for true."""
    if condition is None:
        yield
        return
    with builder.at(builder.insert(scf.IfOp.build(condition)).regions[0].entry):
        yield
        builder.insert(scf.YieldOp())


def choose(
    builder: Builder, condition: Value | None, then: Callable[[], Carried], otherwise: Callable[[], Carried]
) -> Carried:
    """The values of one of two pieces of code. None stands for true."""
    if condition is None:
        return then()
    blocks = Block(), Block()
    for block, make in zip(blocks, (then, otherwise)):
        with builder.at(block):
            builder.insert(scf.YieldOp(make()))
    types = blocks[0].terminator.operand_types
    return builder.insert(scf.IfOp(condition, types=types, then_region=blocks[0], else_region=blocks[1])).results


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
