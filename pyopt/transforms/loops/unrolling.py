"""Repeats a loop's body, so that it takes fewer trips."""

from __future__ import annotations

from pyopt.analysis.polyhedral.comparisons import Comparisons
from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine import AffineForOp
from pyopt.dialects.affine.compose import canonical, concatenated, simplest
from pyopt.dialects.scf.loops import bound_value
from pyopt.ir import Builder, Value, bit_width
from pyopt.ir.affine import fits_index
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle, TooLarge
from pyopt.transforms.loops.nests import (
    ForLoop,
    constant_trip_count,
    continue_in_copy,
    promote_single_trip,
    shifted,
    trip_count_divisor,
    trip_counts,
)

MAX_UNROLLED_OPS = 1_000_000


def unroll(loop: ForLoop, factor: int, rewriter: Rewriter) -> ForLoop | None:
    """Puts `factor` trips in one. Gives the loop after it that takes the trips left over, if that has several."""
    if constant_trip_count(loop) == 0 or (loop.body.first is loop.body.last and not loop.results and factor > 1):
        return None
    step = loop.step
    rest = lengthen_step(loop, factor, rewriter)
    *ops, end = loop.body
    counter, carried = loop.induction_variable, list(loop.yielded)
    is_counter_used = bool(counter.uses)
    rewriter.move_to(end)
    for copy in range(1, factor):
        mapping = dict(zip(loop.iter_args, carried))
        if is_counter_used:
            mapping[counter] = later_counter(rewriter, counter, step, copy)
        for op in ops:
            rewriter.clone(op, mapping)
        carried = [mapping.get(value, value) for value in end.operands]
    end.set_operands(carried)
    promote_single_trip(loop, rewriter)
    return rest


def later_counter(builder: Builder, counter: Value, step: Value | int, trips: int) -> Value:
    """`step` is a number for an affine loop."""
    if isinstance(step, int):
        return builder(affine.AffineApplyOp.build(shifted(counter, trips * step)))
    offset = builder(arith.MulIOp(step, arith.constant(builder, trips, step.type)))
    return builder(arith.AddIOp(counter, offset))


def lengthen_step(loop: ForLoop, factor: int, rewriter: Rewriter) -> ForLoop | None:
    """Makes the loop visit only the first of each whole group of trips, and runs the trips left over after it."""
    if factor * len(loop.body.walk()) > MAX_UNROLLED_OPS:
        raise TooLarge(f"{factor} copies of its body would be more than {MAX_UNROLLED_OPS:,} ops")
    if factor == 1:
        return None
    rewriter.move_to(loop)
    rest = _split_scf(loop, factor, rewriter) if isinstance(loop, scf.ForOp) else _split_affine(loop, factor, rewriter)
    return None if rest is None or promote_single_trip(rest, rewriter) else rest


def _dynamic_split(loop: scf.ForOp, factor: int, builder: Builder) -> tuple[Value, Value]:
    """Where the whole groups of trips end, and the step from one to the next."""
    lower, upper, step = loop.operands[:3]
    # Unlike MLIR, which reads the range of an empty loop as a huge number of trips.
    end = builder((arith.MaxUIOp if loop.unsigned_cmp else arith.MaxSIOp)(upper, lower))
    trips = builder(arith.CeilDivUIOp(builder(arith.SubIOp(end, lower)), step))
    count = arith.constant(builder, factor, step.type)
    grouped = builder(arith.SubIOp(trips, builder(arith.RemUIOp(trips, count))))
    return builder(arith.AddIOp(lower, builder(arith.MulIOp(grouped, step)))), builder(arith.MulIOp(step, count))


def _split_scf(loop: scf.ForOp, factor: int, rewriter: Rewriter) -> scf.ForOp | None:
    type, trips = loop.step.type, loop.static_trip_count
    low, high, stride = (bound_value(value, loop.unsigned_cmp) for value in loop.operands[:3])
    if factor * (stride or 1) >> (bit_width(type) - (not loop.unsigned_cmp)):
        raise Obstacle(f"{factor} times its step would not fit in '{type}'")
    if trips is not None and low is not None and high is not None and stride is not None:
        end = low + (trips - trips % factor) * stride
        split = arith.constant(rewriter, end, type) if end < high else loop.upper_bound
        long_step = arith.constant(rewriter, stride * factor, type)
    else:
        split, long_step = _dynamic_split(loop, factor, rewriter)
    rest = None
    if split is not loop.upper_bound:
        rest = continue_in_copy(loop, rewriter)
        rest.lower_bound = split
    loop.upper_bound, loop.step = split, long_step
    return rest


def _split_affine(loop: AffineForOp, factor: int, rewriter: Rewriter) -> AffineForOp | None:
    counts, step = trip_counts(loop), loop.step
    if not step or not fits_index(step * factor):
        raise Obstacle(f"{factor} times its step is no valid step")
    rest = None
    if trip_count_divisor(loop) % factor:
        if counts is None or len(counts.map.results) > 1:
            raise Obstacle("one of its bounds is a minimum or a maximum, and trips may be left over")
        both = concatenated(canonical(loop.lower_bound), counts)
        start, count = both.map.results
        split = start + (count - count % factor) * step
        # With fewer trips than none the split lies before the start, and from there MLIR runs some.
        compare = Comparisons(loop.block)
        starts = [split] if compare.is_at_most(0, compare.results(counts)[0]) else [split, start]
        rest = continue_in_copy(loop, rewriter)
        rest.set_bounds(simplest(both.with_results(starts)), loop.upper_bound)
        loop.set_bounds(loop.lower_bound, simplest(both.with_results([split])))
    loop.step = step * factor
    return rest
