"""Shares large kernels out among threads. Each output element is computed in the same way whatever their number."""

from __future__ import annotations

import math

from pyopt.dialects import linalg, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Builder, Mixed, Operation
from pyopt.passes.base import TuningPass
from pyopt.schedule.kernels import Kernel, extents_of, kernels_in, tile_kernel
from pyopt.schedule.plan import Plan

_LEAST_POINTS = 1 << 17
"""Less work than this takes about as long as waking a thread."""
_GRAIN = 64
"""A share of any other kernel's loop that may be vectorized is a multiple of this, so that vectors fall alike."""


class Distribute(TuningPass, name="schedule-distribute"):
    """Split one parallel loop of each large kernel, and each loop over rows, into a share for each thread."""

    def run(self, op: Operation) -> None:
        for loop in op.find(scf.ForOp):
            if loop.attrs.pop(scf.INDEPENDENT, None) and self.settings.threads > 1 and not _is_in_parallel(loop):
                _split_loop(loop, self.settings.threads)
        for kernel in kernels_in(op) if self.settings.threads > 1 else ():
            sizes = kernel.main.known_loop_ranges
            if (DYNAMIC in sizes or math.prod(sizes) >= _LEAST_POINTS) and not _is_in_parallel(kernel.main):
                _split_kernel(kernel, self.settings.threads)


def _is_in_parallel(op: Operation) -> bool:
    return any(map(scf.is_parallel_loop, op.ancestors()))


def _share(builder: Builder, extent: Mixed, threads: int, multiple: int) -> Mixed:
    count = index_math.maximum(builder, index_math.divide_up(builder, extent, threads * multiple), 1)
    return index_math.multiply(builder, count, multiple)


def _split_loop(loop: scf.ForOp, threads: int) -> None:
    """For a loop from 0 by 1. Its scratch buffers can then be hoisted to once a share."""
    if loop.results:
        return
    builder, end = Builder(loop), loop.upper_bound
    share = _share(builder, end, threads, 1)
    outer = building.empty_loop(builder, 0, end, share)
    outer.attrs[scf.INDEPENDENT] = UNIT
    builder.move_to(outer.body)
    stop = index_math.minimum(builder, index_math.add(builder, outer.induction_variable, share), end)
    loop.lower_bound, loop.upper_bound = index_math.values(builder, [outer.induction_variable, stop])
    builder.insert(loop.detach())
    builder.insert(scf.YieldOp())


def _split_kernel(kernel: Kernel, threads: int) -> None:
    main = kernel.main
    multiples = _multiples(main)
    sizes = [math.inf if size == DYNAMIC else size for size in main.known_loop_ranges]
    if multiples:
        # The first loop that keeps all the threads about equally busy, or else the one that comes nearest.
        loop = max(multiples, key=lambda loop: min(sizes[loop] / multiples[loop], 2 * threads))
        if kernel.prologue:
            kernel.first.move_before(main)
        builder = Builder(kernel.first)
        share = _share(builder, extents_of(builder, main)[loop], threads, multiples[loop])
        tile_kernel(kernel, {loop: share}, parallel=True)


def _multiples(main: linalg.GenericOp) -> dict[int, int]:
    """The loops that may be split, best first, and what a share of each must be a multiple of."""
    loops, plan = main.parallel_loops, Plan.of(main)
    if plan is None:
        return {loop: _GRAIN if loop in loops[-2:] else 1 for loop in loops}
    *outer, m, n = loops
    return {**dict.fromkeys(outer, 1), n: plan.columns, m: plan.rows}
