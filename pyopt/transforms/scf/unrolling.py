"""Repeats a loop's body, so that it takes fewer trips."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.compose import canonical, composed
from pyopt.dialects.common.structured import CountedLoop
from pyopt.dialects.scf.loops import bound_value
from pyopt.ir import Builder, Value, bit_width
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Rewriter

MAX_UNROLLED_OPS = 1_000_000

LoopT = TypeVar("LoopT", scf.ForOp, affine.AffineForOp)


class Unrolled(NamedTuple):
    """The loops that are left. One that came to a single trip is replaced by its body."""

    main: CountedLoop | None
    remainder: CountedLoop | None


def unroll(loop: scf.ForOp | affine.AffineForOp, factor: int, rewriter: Rewriter) -> Unrolled:
    """Puts `factor` trips in one. A second loop after it takes the trips that are left over."""
    if factor < 1 or factor * len(loop.body.walk()) > MAX_UNROLLED_OPS:
        raise loop.error(f"cannot be unrolled {factor} times")
    if loop.static_trip_count == 0 or (loop.body.first is loop.body.last and not loop.results):
        return Unrolled(loop, None)
    remainder: scf.ForOp | affine.AffineForOp | None = None
    if factor > 1:
        rewriter.move_to(loop)
        remainder = (
            _unroll_scf(loop, factor, rewriter)
            if isinstance(loop, scf.ForOp)
            else _unroll_affine(loop, factor, rewriter)
        )
    main, rest = (each if each and not inline_single_trip(each, rewriter) else None for each in (loop, remainder))
    return Unrolled(main, rest)


def inline_single_trip(loop: scf.ForOp | affine.AffineForOp, rewriter: Rewriter) -> bool:
    if loop.static_trip_count != 1:
        return False
    rewriter.move_to(loop)
    start = loop.lower_bound if isinstance(loop, scf.ForOp) else arith.constant(rewriter, loop.constant_bounds[0] or 0)
    return rewriter.replace(loop, rewriter.move_body(loop.body, [start, *loop.inits]))


def _continue_in_copy(loop: LoopT, rewriter: Rewriter) -> LoopT:
    """A copy after the loop, which starts from its results."""
    rest = rewriter.move_after(loop).clone(loop)
    for old, new in zip(loop.results, rest.results):
        rewriter.replace_uses(old, new)
    rest.init_args = loop.results
    return rest


def _repeat_body(loop: CountedLoop, factor: int, rewriter: Rewriter, counter_for: Callable[[int], Value]) -> None:
    *ops, end = loop.loop_body
    counter, carried = loop.induction_variable, list(loop.yielded)
    is_counter_used = bool(counter.uses)
    rewriter.move_to(end)
    for copy in range(1, factor):
        mapping = dict(zip(loop.iter_args, carried))
        if is_counter_used:
            mapping[counter] = counter_for(copy)
        for op in ops:
            rewriter.clone(op, mapping)
        carried = [mapping.get(value, value) for value in end.operands]
    end.set_operands(carried)


def _dynamic_split(loop: scf.ForOp, factor: int, builder: Builder) -> tuple[Value, Value]:
    """Where the whole groups of trips end, and the step from one to the next."""
    lower, upper, step = loop.operands[:3]
    # Unlike MLIR, which reads the range of an empty loop as a huge number of trips.
    end = builder((arith.MaxUIOp if loop.unsigned_cmp else arith.MaxSIOp)(upper, lower))
    trips = builder(arith.CeilDivUIOp(builder(arith.SubIOp(end, lower)), step))
    count = arith.constant(builder, factor, step.type)
    grouped = builder(arith.SubIOp(trips, builder(arith.RemUIOp(trips, count))))
    return builder(arith.AddIOp(lower, builder(arith.MulIOp(grouped, step)))), builder(arith.MulIOp(step, count))


def _unroll_scf(loop: scf.ForOp, factor: int, rewriter: Rewriter) -> scf.ForOp | None:
    step, type, trips = loop.step, loop.step.type, loop.static_trip_count
    low, high, stride = (bound_value(value, loop.unsigned_cmp) for value in loop.operands[:3])
    if factor * (stride or 1) >> (bit_width(type) - (not loop.unsigned_cmp)):
        raise loop.error(f"cannot be unrolled {factor} times, since the step would not fit in '{type}'")
    if trips is not None and low is not None and high is not None and stride is not None:
        end = low + (trips - trips % factor) * stride
        split = arith.constant(rewriter, end, type) if end < high else loop.upper_bound
        long_step = arith.constant(rewriter, stride * factor, type)
    else:
        split, long_step = _dynamic_split(loop, factor, rewriter)
    rest = None
    if split is not loop.upper_bound:
        rest = _continue_in_copy(loop, rewriter)
        rest.lower_bound = split
    loop.upper_bound, loop.step = split, long_step

    def counter_for(copy: int) -> Value:
        offset = rewriter(arith.MulIOp(step, arith.constant(rewriter, copy, type)))
        return rewriter(arith.AddIOp(loop.induction_variable, offset))

    _repeat_body(loop, factor, rewriter, counter_for)
    return rest


def _unroll_affine(loop: affine.AffineForOp, factor: int, rewriter: Rewriter) -> affine.AffineForOp | None:
    lower, upper, step = loop.lower_bound, loop.upper_bound, loop.step
    if len(lower.map.results) > 1 or len(upper.map.results) > 1 or not step:
        raise loop.error("can be unrolled only if its step is positive and no bound is a minimum or a maximum")
    start = lower.map.results[0]
    stop = upper.map.results[0].shift_dims(len(lower.dims)).shift_symbols(len(lower.symbols))
    both = Applied.of((), lower.dims + upper.dims, lower.symbols + upper.symbols)
    trips = (stop - start).ceildiv(step)
    known_trips = composed(both.with_results([trips])).map.results[0]
    rest = None
    if not known_trips.is_multiple_of(factor):
        split = start + trips // factor * (factor * step)
        is_ordered = isinstance(known_trips, Const) and known_trips.value >= 0
        rest = _continue_in_copy(loop, rewriter)
        rest.set_bounds(canonical(composed(both.with_results([split] if is_ordered else [split, start]))), upper)
        loop.set_bounds(lower, canonical(composed(both.with_results([split]))))
    loop.step = step * factor

    def counter_for(copy: int) -> Value:
        return rewriter(affine.AffineApplyOp.build(Applied.of([Dim(0) + copy * step], [loop.induction_variable])))

    _repeat_body(loop, factor, rewriter, counter_for)
    return rest
