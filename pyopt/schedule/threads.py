"""Shares large kernels out among threads. Each output element is computed in the same way whatever their number."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from pyopt.dialects import linalg, scf, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Builder, Mixed, Operation
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.contractions.plan import Plan
from pyopt.schedule.costs import FUNCTION_COST, is_function
from pyopt.schedule.kernels import Kernel, extents_of, kernels_in, tile_kernel
from pyopt.transforms.loops.coalescing import coalesce_scf

_LEAST_POINTS = 1 << 17
"""Less work than this takes about as long as waking a thread."""
_LEAST_BALANCE = 0.75
"""A rule of thumb: threads that are busy for this part of a loop lose less than they would in many short regions."""
_GOOD_BALANCE = 0.9
"""A rule of thumb: beyond this, the order of the loops matters more."""
_GRAIN = 64
"""A share of any other kernel's loop that may be vectorized is a multiple of this, so that vectors fall alike."""


class Distribute(TuningPass, name="schedule-distribute"):
    """Split one parallel loop of each large kernel, and each large loop over tiles, into a share for each thread."""

    def run(self, op: Operation) -> None:
        threads = self.settings.threads
        for loop in op.find(scf.ForOp):
            is_shareable = loop.attrs.pop(scf.INDEPENDENT, None) and loop.parent is not None and not loop.results
            if is_shareable and threads > 1 and _is_worth_sharing(loop) and (nest := _nest_to_split(loop, threads)):
                _split_loop(_coalesce(nest), threads)
        for kernel in kernels_in(op) if threads > 1 else ():
            if _is_worth_sharing(kernel.main):
                _split_kernel(kernel, threads)


def _is_worth_sharing(op: Operation) -> bool:
    return not any(map(scf.is_parallel_loop, op.ancestors())) and _points(op) >= _LEAST_POINTS


def _points(op: Operation) -> float:
    """How often the bodies of the linalg ops in it run. One with a function of `math` counts several times.

    In loops that are already on vectors, each lane that is loaded counts as one.
    """
    if isinstance(op, vector.LoadOp):
        return op.result.vector_type.count
    if isinstance(op, linalg.StructuredOp):
        sizes = op.known_loop_ranges
        weight = FUNCTION_COST if any(map(is_function, op.body)) else 1
        return math.inf if DYNAMIC in sizes else weight * math.prod(sizes)
    inside = sum(_points(each) for region in op.regions for block in region.blocks for each in block)
    return inside * (_trips(op) or math.inf) if inside and isinstance(op, scf.ForOp) else inside


def _trips(loop: scf.ForOp) -> int | None:
    lower, upper, step = (bound.constant_int for bound in (loop.lower_bound, loop.upper_bound, loop.step))
    return None if lower is None or upper is None or not step else max(1, -((lower - upper) // step))


def _share(builder: Builder, extent: Mixed, threads: int, multiple: int) -> Mixed:
    count = index_math.maximum(builder, index_math.divide_up(builder, extent, threads * multiple), 1)
    return index_math.multiply(builder, count, multiple)


def _nest_to_split(outermost: scf.ForOp, threads: int) -> list[scf.ForOp]:
    """The fewest loops, from this one inwards, whose iterations together keep the threads about equally busy.

    Empty if there are too few, and the matrix products inside are better split themselves.
    """
    nest, trips = [outermost], 1
    while True:
        trips *= _trips(nest[-1]) or 1  # A batch may well be of one.
        if trips >= _LEAST_BALANCE * threads * -(-trips // threads):
            return nest
        if (inner := _only_loop_in(nest[-1], outermost)) is None:
            return [] if any(map(Plan.of, outermost.walk())) else nest
        nest.append(inner)


def _only_loop_in(loop: scf.ForOp, outermost: scf.ForOp) -> scf.ForOp | None:
    """An independent loop with fixed bounds, beside which the body only computes indices and views."""
    others = [op for op in loop.body.ops[:-1] if op.regions or not op.is_pure]
    inner = others[0] if len(others) == 1 else None
    if not isinstance(inner, scf.ForOp) or scf.INDEPENDENT not in inner.attrs or inner.results:
        return None
    is_fixed = all(bound.constant is not None or not outermost.defines(bound) for bound in inner.operands)
    return inner if is_fixed else None


def _coalesce(nest: Sequence[scf.ForOp]) -> scf.ForOp:
    """Makes the first loop of a nest run the iterations of all."""
    for outer, inner in pairwise(nest):
        for at, bound in enumerate(inner.operands):
            if bound.op is not None and nest[0].defines(bound):
                inner.set_operand(at, Builder(nest[0])(bound.op.clone()))
        inside = Builder().move_to_start(inner.body)
        for op in outer.body.ops[:-1]:
            if op is not inner:
                inside.insert(op.detach())
    if len(nest) > 1:
        coalesce_scf(nest, Rewriter(nest[0]))
    return nest[0]


def _split_loop(loop: scf.ForOp, threads: int) -> None:
    """Its scratch buffers can then be hoisted to once a share."""
    builder, start, end = Builder(loop), simplified(loop.lower_bound), loop.upper_bound
    step = simplified(loop.step)
    trips = index_math.count_trips(builder, start, simplified(end), step)
    share = index_math.multiply(builder, _share(builder, trips, threads, 1), step)
    outer = building.empty_loop(builder, start, end, share)
    outer.attrs[scf.INDEPENDENT] = UNIT
    builder.move_to(outer.body)
    stop = index_math.minimum(builder, index_math.add(builder, outer.induction_variable, share), end)
    loop.lower_bound, loop.upper_bound = index_math.values(builder, [outer.induction_variable, stop])
    builder.insert(loop.detach())
    builder.insert(scf.YieldOp())


def _split_kernel(kernel: Kernel, threads: int) -> None:
    main = kernel.main
    multiples = _multiples(main)
    if multiples:
        # The first loop that keeps all the threads about equally busy, or else the one that comes nearest.
        loop = max(multiples, key=lambda loop: min(_balance(main, loop, multiples[loop], threads), _GOOD_BALANCE))
        if kernel.prologue:
            kernel.first.move_before(main)
        builder = Builder(kernel.first)
        share = _share(builder, extents_of(builder, main)[loop], threads, multiples[loop])
        tile_kernel(kernel, {loop: share}, parallel=True)


def _balance(main: linalg.GenericOp, loop: int, multiple: int, threads: int) -> float:
    """The part of their time for which the threads are busy if they share this loop."""
    size = main.known_loop_ranges[loop]
    if size == DYNAMIC:  # An outer loop is often over a batch, which may be of one.
        return 1 if loop in main.parallel_loops[-2:] else _LEAST_BALANCE
    share = threads * multiple
    return size / (max(1, -(-size // share)) * share)


def _multiples(main: linalg.GenericOp) -> dict[int, int]:
    """The loops that may be split, best first, and what a share of each must be a multiple of."""
    loops, plan = main.parallel_loops, Plan.of(main)
    if plan is None:
        return {loop: _GRAIN if loop in loops[-2:] else 1 for loop in loops}
    *outer, m, n = loops
    return {**dict.fromkeys(outer, 1), n: plan.columns, m: plan.rows}
