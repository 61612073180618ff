"""Builds loops and conditionals around code that a Python function or a `with` block makes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.dialects import arith, scf
from pyopt.ir import Block, Builder, Mixed, Value

Carried = Sequence[Value]


def empty_loop(builder: Builder, start: Mixed, end: Mixed, step: Mixed, carried: Carried = ()) -> scf.ForOp:
    lower, upper, stride = (arith.as_value(builder, bound) for bound in (start, end, step))
    return builder.insert(scf.ForOp.build(lower, upper, stride, carried))


def loop_nest(
    builder: Builder,
    lower: Sequence[Value],
    upper: Sequence[Value],
    steps: Sequence[Value],
    inits: Sequence[Value] = (),
) -> list[scf.ForOp]:
    """Loops that carry `inits`, the outermost first. Leaves the builder in the innermost, which has no yield yet.

    MLIR: buildLoopNest.
    """
    loops: list[scf.ForOp] = []
    for low, high, step in zip(lower, upper, steps):
        loop = builder.insert(scf.ForOp.build(low, high, step, inits))
        if loops:
            builder.insert(scf.YieldOp(loop.results))
        loops.append(loop)
        inits = loop.iter_args
        builder.move_to(loop.body)
    return loops


def enter_loops(builder: Builder, extents: Sequence[Mixed]) -> list[scf.ForOp]:
    """Nested loops from 0, by 1, that carry nothing. Leaves the builder before the yield of the innermost."""
    if not extents:
        return []
    upper = [arith.as_value(builder, extent) for extent in extents]
    zero, one = arith.constant(builder, 0), arith.constant(builder, 1)
    loops = loop_nest(builder, [zero] * len(upper), upper, [one] * len(upper))
    builder.move_to(builder.insert(scf.YieldOp()))
    return loops


def for_loop(
    builder: Builder, start: Mixed, end: Mixed, step: Mixed, carried: Carried, body: Callable[[Value, Carried], Carried]
) -> Carried:
    """An `scf.for`. `body` gets the counter and the carried values, and gives the next ones."""
    op = empty_loop(builder, start, end, step, carried)
    with builder.at(op.body):
        builder.insert(scf.YieldOp(body(op.induction_variable, op.iter_args)))
    return op.results


def count_to(builder: Builder, end: Mixed, body: Callable[[Value, Carried], Carried], carried: Carried = ()) -> Carried:
    """As `for_loop`, from 0, by 1."""
    return for_loop(builder, 0, end, 1, carried, body)


def repeat(
    builder: Builder, start: Mixed, end: Mixed, step: Mixed, carried: Carried, body: Callable[[Mixed, Carried], Carried]
) -> Carried:
    """As `for_loop`, but one that is known to run at most once is no loop."""
    if isinstance(start, int) and isinstance(end, int) and isinstance(step, int) and end - start <= step:
        return body(start, carried) if start < end else carried
    return for_loop(builder, start, end, step, carried, body)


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
    """Builds inside an `scf.if` without results. None stands for true."""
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


def update_if(builder: Builder, condition: Value | None, then: Callable[[], Carried], old: Carried = ()) -> Carried:
    """What `then` builds if the condition holds, and else values that are already there. None stands for true."""
    if old:
        return choose(builder, condition, then, lambda: old)
    with when(builder, condition):
        return then()
