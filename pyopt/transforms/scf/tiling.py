"""Tiles the innermost `scf.parallel` loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.value_bounds import is_natural
from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine import Applied
from pyopt.dialects.scf.trips import inline_trip
from pyopt.ir import Operation, Value, i1
from pyopt.ir.affine import Dim
from pyopt.passes.base import Option
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, TooLarge, own_ops
from pyopt.transforms.loops.nests import is_innermost

_MOST_TRIPS = 2**31
"""In a tile, so that its length fits an index."""


class ParallelLoopTiling(LoopPass, name="scf-parallel-loop-tiling"):
    """Split each innermost scf.parallel into one over tiles and one within a tile."""

    no_min_max_bounds = Option(False, "Let every tile be whole, and skip the points beyond the bounds with scf.if")
    parallel_loop_tile_sizes = Option((), "The size for each counter; 1 for any further ones", item=int, least=1)

    def run_on(self, function: Operation) -> None:
        loops = [op for op in own_ops(function) if isinstance(op, scf.ParallelOp) and is_innermost(op, scf.ParallelOp)]
        for loop in loops:
            with self.attempt(loop):
                sizes = [*self.parallel_loop_tile_sizes, *[1] * len(loop.step)][: len(loop.step)]
                if loop.results:
                    raise Obstacle("it has reductions")
                if max(sizes) > _MOST_TRIPS:
                    raise TooLarge(f"a tile may have at most {_MOST_TRIPS:,} trips")
                _tile(loop, sizes, self.no_min_max_bounds, Rewriter(loop))


def _tile(loop: scf.ParallelOp, sizes: Sequence[int], keeps_tiles_whole: bool, rewriter: Rewriter) -> None:
    zero = arith.constant(rewriter, 0)
    factors = [arith.constant(rewriter, size) for size in sizes]
    lengths = [rewriter(arith.MulIOp(step, factor)) for step, factor in zip(loop.step, factors)]
    outer = rewriter.insert(scf.ParallelOp.build(loop.lower_bound, loop.upper_bound, lengths))
    rewriter.move_to(rewriter.move_to(outer.body).insert(scf.ReduceOp()))
    ends, needs_check = list(lengths), False
    for dim, (size, origin) in enumerate(zip(sizes, outer.body.args)):
        trips = scf.trip_count(loop.lower_bound[dim], loop.upper_bound[dim], loop.step[dim])
        if trips is None or trips % size:
            needs_check = keeps_tiles_whole
            if not keeps_tiles_whole:
                room = Applied.of([Dim(0), Dim(1) - Dim(2)], [lengths[dim], loop.upper_bound[dim], origin])
                ends[dim] = rewriter(affine.AffineMinOp.build(room))
    inner = rewriter.insert(scf.ParallelOp.build([zero] * len(sizes), ends, loop.step))
    rewriter.move_to(rewriter.move_to(inner.body).insert(scf.ReduceOp()))
    counters = [rewriter(arith.AddIOp(offset, origin)) for offset, origin in zip(inner.body.args, outer.body.args)]
    if needs_check:
        guard = rewriter.insert(scf.IfOp.build(_is_inside(loop, inner.body.args, outer.body.args, rewriter)))
        rewriter.move_to(rewriter.move_to(guard.then_block).insert(scf.YieldOp()))
    inline_trip(loop, rewriter, counters, [])
    rewriter.erase(loop)


def _is_inside(loop: scf.ParallelOp, offsets: Sequence[Value], origins: Sequence[Value], rewriter: Rewriter) -> Value:
    """MLIR multiplies each offset by the step a second time, and compares without sign. Both stay where right."""
    inside = arith.constant(rewriter, 1, i1)
    for offset, origin, start, end, step in zip(offsets, origins, loop.lower_bound, loop.upper_bound, loop.step):
        scaled = rewriter(arith.MulIOp(offset, step)) if step.constant_int == 1 else offset
        predicate = "ult" if is_natural(start) else "slt"
        is_before = rewriter(arith.CmpIOp(rewriter(arith.AddIOp(scaled, origin)), end, predicate=predicate))
        inside = rewriter(arith.AndIOp(inside, is_before))
    return inside
