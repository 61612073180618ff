"""Finds nests of loops, counts their trips, and dissolves a loop that has just one."""

from __future__ import annotations

from math import gcd
from typing import TypeVar

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine import AffineForOp, AffineIfOp, Applied
from pyopt.dialects.affine.compose import concatenated, simplest
from pyopt.ir import AffineMap, Builder, Operation, Value
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Rewriter

ForLoop = scf.ForOp | AffineForOp
LoopT = TypeVar("LoopT", scf.ForOp, AffineForOp)


def perfect_nest(root: LoopT) -> list[LoopT]:
    """The loop, and each one that is all the body of the last. MLIR: getPerfectlyNestedLoops."""
    nest = [root]
    while isinstance(inner := nest[-1].body.first, type(root)) and inner.next is nest[-1].body.last:
        nest.append(inner)
    return nest


def is_innermost(loop: Operation, kind: type[Operation]) -> bool:
    pending = [loop]
    while pending:
        for op in (op for region in pending.pop().regions for block in region.blocks for op in block):
            if isinstance(op, kind):
                return False
            if op.regions:
                pending.append(op)
    return True


def spans(loop: AffineForOp) -> Applied | None:
    """The distance from the start to each upper bound. None if the start is a maximum."""
    if len(loop.lower_bound_map.results) != 1:
        return None
    both = concatenated(loop.upper_bound, loop.lower_bound)
    *ends, start = both.map.results
    return simplest(both.with_results(end - start for end in ends))


def trip_counts(loop: AffineForOp) -> Applied | None:
    """The loop runs as often as the least of these, or never. MLIR: getTripCountMapAndOperands."""
    found = spans(loop) if loop.step else None
    return found and found.with_results(span.ceildiv(loop.step) for span in found.map.results)


def constant_trip_count(loop: ForLoop) -> int | None:
    if isinstance(loop, scf.ForOp) or loop.static_trip_count is not None:
        return loop.static_trip_count
    counts = trip_counts(loop)
    if counts is None or not counts.map.is_constant:
        return None
    return max(0, min(count.value for count in counts.map.results if isinstance(count, Const)))


def trip_count_divisor(loop: AffineForOp) -> int:
    """MLIR: getLargestDivisorOfTripCount."""
    counts = trip_counts(loop)
    return gcd(*(count.largest_known_divisor for count in counts.map.results)) if counts else 1


def shifted(counter: Value, offset: int) -> Applied:
    return Applied.of([Dim(0) + offset], [counter])


def _start_value(loop: ForLoop, builder: Builder) -> Value:
    if isinstance(loop, scf.ForOp):
        return loop.lower_bound
    if (start := loop.constant_bounds[0]) is not None:
        function = next((op for op in loop.ancestors() if op.is_isolated), None)
        with builder.at():
            if function is not None and not function.is_symbol_table:
                builder.move_to_start(function.regions[0].entry)
            return arith.constant(builder, start)
    if loop.lower_bound_map is AffineMap.identity(1):
        return loop.operands[0]
    return builder(affine.AffineApplyOp.build(loop.lower_bound))


def promote_single_trip(loop: ForLoop, rewriter: Rewriter) -> bool:
    """Replaces a loop by its body, if it runs exactly once. MLIR: promoteIfSingleIteration."""
    if constant_trip_count(loop) != 1:
        return False
    counter = loop.induction_variable
    start = _start_value(loop, rewriter.move_to(loop)) if counter.uses else counter
    return rewriter.replace(loop, rewriter.move_to(loop).move_body(loop.body, [start, *loop.inits]))


def continue_in_copy(loop: LoopT, rewriter: Rewriter) -> LoopT:
    """A copy after the loop, which starts from its results."""
    rest = rewriter.move_after(loop).clone(loop)
    for old, new in zip(loop.results, rest.results):
        rewriter.replace_uses(old, new)
    rest.init_args = loop.results
    return rest


def guard_loop(loop: ForLoop, guard: scf.IfOp | AffineIfOp, rewriter: Rewriter) -> None:
    """Moves the loop into the first branch of a new conditional."""
    end = loop.body.terminator
    rewriter.move_to(loop).insert(guard)
    for old, new in zip(loop.results, guard.results):
        rewriter.replace_uses(old, new)
    guard.then_block.insert(loop.detach())
    for block, values in ((guard.then_block, loop.results), (guard.else_block, loop.inits)):
        if block is not None:
            rewriter.move_to(block).insert(end.create(values))
