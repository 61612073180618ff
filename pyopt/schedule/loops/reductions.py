"""Vectorizes a reduction: across its results, one to a lane, or along its terms, with partial results in the lanes."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import zip_longest

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import known
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, FloatType, Mixed, Value, bit_width
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.loops.accumulators import accumulator_for
from pyopt.schedule.loops.nest import Nest
from pyopt.schedule.spans import spans_of
from pyopt.transforms.linalg.vectorization import reduction_kind

_ROW_TILES = {1: ((6,), 2), 2: ((3, 4), 1)}
"""By the number of loops that share an input: how many results of each are summed together, in how many vectors."""
_STREAMS = 8
"""The rows far apart in memory that a reduction across rows reads in one sweep."""
_FAR_BYTES = 1024
_ORDERED_KINDS = frozenset(("add", "mul", "maxnumf", "minnumf"))
"""The reductions of floats whose bits depend on the order. The last two may pick either of +0 and -0."""


def reorderable_kinds(op: linalg.GenericOp, exact_floats: bool) -> list[str] | None:
    """The combining kind of each output, if the terms of all may be taken in any order."""
    kinds = []
    for at, value in enumerate(op.yielded):
        kind = reduction_kind(op, at)
        if kind is None or (exact_floats and kind in _ORDERED_KINDS and isinstance(value.type, FloatType)):
            return None
        kinds.append(kind)
    return kinds


def reduce_across(nest: Nest, along: int) -> None:
    """Each lane has an output element of its own, so the order of the reduction stays."""
    builder, op = nest.builder, nest.op
    first, *others = op.reduction_loops
    extent = nest.extents[first]
    with nest.points(along) as point, ExitStack() as sweeps:
        start: Mixed = 0
        end = extent
        if _has_far_rows(nest, first) and (not isinstance(extent, int) or extent > 2 * _STREAMS):
            start = sweeps.enter_context(building.loop(builder, 0, extent, _STREAMS))
            end = index_math.add(builder, start, _STREAMS)
            end = (
                end if isinstance(extent, int) and extent % _STREAMS == 0 else index_math.minimum(builder, end, extent)
            )
        for lanes in nest.runs(point, along, nest.lanes * min(8, 2 * nest.unroll(along))):

            def step(positions: list[Mixed], sums: Sequence[Value], lanes: Lanes = lanes) -> Sequence[Value]:
                here = lanes.at(dict(zip(op.reduction_loops, positions))).moved(first, start)
                return here.compute(op, dict(zip(op.init_span(), sums)))

            sums = [lanes.read(*nest.buffers[at]) for at in op.init_span()]
            counts = [index_math.subtract(builder, end, start), *(nest.extents[loop] for loop in others)]
            nest.write(lanes, building.repeat_nest(builder, counts, sums, step))


def _has_far_rows(nest: Nest, loop: int) -> bool:
    for operand, map in nest.buffers.values():
        if loop in map.dim_positions:
            stride = memref.strides_and_offset(operand.memref_type).strides[map.dim_positions.index(loop)]
            if stride == DYNAMIC or abs(stride) * bit_width(operand.type) >= 8 * _FAR_BYTES:
                return True
    return False


def reduce_along(nest: Nest, along: int, kinds: Sequence[str]) -> None:
    """The lanes hold partial results of one output element, which are combined at the end."""
    builder, unroll = nest.builder, nest.unroll(along)
    shared = _shared_loops(nest, along) if unroll > 1 else []
    rows, unroll = _ROW_TILES[len(shared)] if shared else ((), unroll)
    reduction = _AlongRows(nest, along, kinds, unroll)

    def cover(points: list[dict[int, Mixed]], level: int) -> None:
        if level == len(shared):
            reduction.emit(points)
            return
        loop = shared[level]
        for start, end, count in spans_of(builder, nest.extents[loop], rows[level], (1,)):
            with building.loop(builder, start, end, count) as first:
                positions = [index_math.add(builder, first, row) for row in range(count)]
                cover([{**point, loop: at} for point in points for at in positions], level + 1)

    with nest.points(*shared) as point:
        cover([point], 0)


def _shared_loops(nest: Nest, along: int) -> list[int]:
    """Up to two parallel loops along which some input's vector stays the same, the longer one first."""
    inputs = [map for at, (_, map) in nest.buffers.items() if at < len(nest.op.inputs) and along in map.dim_positions]
    lacking = ([loop for loop in nest.op.parallel_loops if loop not in map.dim_positions] for map in inputs)
    loops = list(dict.fromkeys(each[-1] for each in lacking if each))[:2]
    return sorted(loops, key=lambda loop: -(known(nest.extents[loop]) or sys.maxsize))


class _AlongRows:
    """Reduces several rows side by side. A list of partial results has that of each output of each row in turn."""

    def __init__(self, nest: Nest, along: int, kinds: Sequence[str], unroll: int) -> None:
        self.nest, self.along, self.builder, self.width = nest, along, nest.builder, nest.lanes * unroll
        self.accumulators = [accumulator_for(nest, at, kind) for at, kind in enumerate(kinds)]

    def emit(self, points: list[dict[int, Mixed]]) -> None:
        builder, nest, accumulators = self.builder, self.nest, self.accumulators * len(points)
        spans = spans_of(builder, nest.extents[self.along], self.width, (nest.lanes,))
        lanes = min(nest.lanes, spans[0][2])
        totals: list[Value] = []
        for span in spans:
            partial = self.partial_results(points, *span)
            totals = [each.fold(new, old, lanes) for each, new, old in zip_longest(accumulators, partial, totals)]
        places = [
            (Lanes(builder, point, self.along, 1), *nest.buffers[at]) for point in points for at in nest.op.init_span()
        ]
        for accumulator, total, (here, output, map) in zip(accumulators, totals, places):
            result = accumulator.finish(total, here.read(output, map))
            builder.insert(memref.StoreOp(result, output, here.subscripts(map)))

    def partial_results(self, points: list[dict[int, Mixed]], start: Mixed, end: Mixed, width: int) -> Sequence[Value]:
        builder, nest, op = self.builder, self.nest, self.nest.op
        others = [loop for loop in op.reduction_loops if loop != self.along]

        def step(outer: Mapping[int, Mixed], at: Mixed, before: Sequence[Value]) -> Sequence[Value]:
            run, after = nest.run_at({**outer, self.along: at}, self.along, width, end), []
            for row, point in enumerate(points):
                olds = before[row * len(op.outputs) :][: len(op.outputs)]
                yielded = run.at(point).compute(op, dict(zip(op.init_span(), olds)))
                after += [each.step(old, new) for each, old, new in zip(self.accumulators, olds, yielded)]
            return [builder(arith.SelectOp(run.mask, *pair)) for pair in zip(after, before)] if run.mask else after

        def sweep(positions: list[Mixed], partial: Sequence[Value]) -> Sequence[Value]:
            outer = dict(zip(others, positions))
            return building.repeat(builder, start, end, width, partial, lambda at, inner: step(outer, at, inner))

        neutral = [each.start(width) for each in self.accumulators]
        return building.repeat_nest(builder, [nest.extents[loop] for loop in others], neutral * len(points), sweep)
