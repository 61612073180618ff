"""Vectorizes a reduction: across its results, one to a lane, or along its terms, with partial results in the lanes."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import islice

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import known
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, FloatType, Mixed, Value, bit_width
from pyopt.schedule.accumulators import accumulator_for, fold_lanes
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.nest import Nest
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
    """Reduces several rows side by side. A list of partial results has those of each output of each row in turn."""

    def __init__(self, nest: Nest, along: int, kinds: Sequence[str], unroll: int) -> None:
        self.nest, self.along, self.builder = nest, along, nest.builder
        self.accumulators = [accumulator_for(nest, at, kind) for at, kind in enumerate(kinds)]
        self.kinds = [kind for each in self.accumulators for kind in each.kinds]
        is_crowded = len(self.kinds) * unroll > nest.target.vector_registers // 2
        self.width = nest.lanes * (-(-unroll // 2) if is_crowded else unroll)

    def emit(self, points: list[dict[int, Mixed]]) -> None:
        builder, nest = self.builder, self.nest
        totals: list[Value] = []
        for start, end, width in spans_of(builder, nest.extents[self.along], self.width, (nest.lanes,)):
            partial = self.partial_results(points, start, end, width)
            totals = [
                fold_lanes(builder, kind, value, totals[at] if totals else None, nest.lanes)
                for at, (kind, value) in enumerate(zip(self.kinds * len(points), partial))
            ]
        remaining = iter(totals)
        for point in points:
            lanes = Lanes(builder, point, self.along, 1)
            for accumulator, output, map in zip(self.accumulators, nest.op.outputs, nest.op.output_maps):
                total = accumulator.finish(list(islice(remaining, len(accumulator.kinds))), lanes.read(output, map))
                builder.insert(memref.StoreOp(total, output, lanes.subscripts(map)))

    def partial_results(self, points: list[dict[int, Mixed]], start: Mixed, end: Mixed, width: int) -> Sequence[Value]:
        builder, nest = self.builder, self.nest
        others = [loop for loop in nest.op.reduction_loops if loop != self.along]

        def step(outer: Mapping[int, Mixed], at: Mixed, before: Sequence[Value]) -> Sequence[Value]:
            run, count = nest.run_at({**outer, self.along: at}, self.along, width, end), len(self.kinds)
            after = [
                value
                for row, point in enumerate(points)
                for value in self.take_in(run.at(point), before[row * count :][:count])
            ]
            return [builder(arith.SelectOp(run.mask, *pair)) for pair in zip(after, before)] if run.mask else after

        def sweep(positions: list[Mixed], partial: Sequence[Value]) -> Sequence[Value]:
            outer = dict(zip(others, positions))
            return building.repeat(builder, start, end, width, partial, lambda at, inner: step(outer, at, inner))

        neutral = [value for each in self.accumulators for value in each.start(width)]
        return building.repeat_nest(builder, [nest.extents[loop] for loop in others], neutral * len(points), sweep)

    def take_in(self, lanes: Lanes, partial: Sequence[Value]) -> list[Value]:
        op, remaining = self.nest.op, iter(partial)
        states = [list(islice(remaining, len(each.kinds))) for each in self.accumulators]
        yielded = lanes.compute(op, {at: state[0] for at, state in zip(op.init_span(), states)})
        return [value for each, old, new in zip(self.accumulators, states, yielded) for value in each.step(old, new)]
