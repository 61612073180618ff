"""Vectorizes the kernels that are not matmul-like: elementwise ops, reductions, broadcasts and transposes."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import known
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, Builder, FloatType, MemRefType, Mixed, Operation, Value, VectorType, bit_width
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE, extents_of
from pyopt.schedule.lanes import Lanes, fuse_multiply_adds
from pyopt.schedule.spans import spans_of
from pyopt.schedule.views import unit_loop
from pyopt.transforms.linalg.vectorization import reduction_kind

_ROW_TILES = {1: ((6,), 2), 2: ((3, 4), 1)}
"""By the number of loops that share an input: how many results of each are summed together, in how many vectors."""
_STREAMS = 8
"""The rows far apart in memory that a reduction across rows reads in one sweep."""
_FAR_BYTES = 1024
_COSTLY = 12
"""The ops that a function of the math dialect counts for."""
_ORDERED_KINDS = frozenset(("add", "mul", "maxnumf", "minnumf"))
"""The reductions of floats whose bits depend on the order. The last two may pick either of +0 and -0."""


class VectorizeLoops(TuningPass, name="schedule-vectorize-loops"):
    """Vectorize each remaining kernel along the loop in which its operands are contiguous."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            if any([each.attrs.pop(mark, None) for mark in (MAIN, PROLOGUE, EPILOGUE)]):  # noqa: C419
                _Nest(each, Target.of(self.settings), self.settings.exact_floats).emit()


class _Nest:
    def __init__(self, op: linalg.GenericOp, target: Target, exact_floats: bool) -> None:
        self.op, self.builder = op, Builder(op)
        self.extents = extents_of(self.builder, op)
        self.kinds = [reduction_kind(op, at) for at in range(len(op.outputs))]
        self.may_reorder = all(self.kinds) and (not exact_floats or _ORDERED_KINDS.isdisjoint(self.float_kinds()))
        if target.has_fma and not exact_floats:
            fuse_multiply_adds(op)
        self.buffers = {
            at: (operand, map)
            for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps))
            if isinstance(operand.type, MemRefType) and (op.reads(at) or at in op.init_span())
        }
        self.lanes = target.vector_bits // max(bit_width(operand.type) for operand, _ in self.buffers.values())
        cost = sum(_COSTLY if each.dialect == "math" and len(each.operands) < 3 else 1 for each in op.body)
        self.unroll = 4 if cost <= 8 else 2 if cost <= 32 else 1

    def float_kinds(self) -> list[str | None]:
        return [kind for kind, value in zip(self.kinds, self.op.yielded) if isinstance(value.type, FloatType)]

    def strided(self, loop: int) -> list[int]:
        """The operands that a loop moves through by more than one element."""
        return [
            at
            for at, (value, map) in self.buffers.items()
            if loop in map.dim_positions and unit_loop(value, map) != loop
        ]

    def is_short(self, loop: int) -> bool:
        extent = self.extents[loop]
        return isinstance(extent, int) and extent < self.lanes

    def emit(self) -> None:
        op = self.op
        along = unit_loop(op.outputs[0], op.output_maps[0])
        across = next((loop for loop in reversed(op.reduction_loops) if not self.strided(loop)), None)
        if (
            across is not None
            and self.may_reorder
            and (along is None or self.strided(along) or (self.is_short(along) and not self.is_short(across)))
        ):
            self.reduce_along(across)
        elif along is None or (op.reduction_loops and self.strided(along)):
            return
        elif op.reduction_loops:
            self.reduce_across(along)
        elif (other := self.transposed_loop(along)) is not None:
            self.transpose(other, along)
        else:
            self.elementwise(along)
        op.erase()

    @contextmanager
    def points(self, *skipped: int | None) -> Iterator[dict[int, Mixed]]:
        """Opens the parallel loops, but for some."""
        with ExitStack() as nest:
            loops = [loop for loop in self.op.parallel_loops if loop not in skipped]
            yield {loop: nest.enter_context(building.loop(self.builder, 0, self.extents[loop])) for loop in loops}

    def runs(self, point: Mapping[int, Mixed], loop: int, width: int) -> Iterator[Lanes]:
        """Covers a loop with vectors. Each is yielded with the builder inside the loop that repeats it."""
        extent = self.extents[loop]
        for start, end, step in spans_of(self.builder, extent, width, (self.lanes,)):
            with building.loop(self.builder, start, end, step) as at:
                yield self.run_at({**point, loop: at}, loop, step, end)

    def run_at(self, point: Mapping[int, Mixed], loop: int, width: int, end: Mixed) -> Lanes:
        lanes = Lanes(self.builder, point, loop, width)
        return lanes.until(end) if isinstance(end, Value) and end is self.extents[loop] else lanes

    def write(self, lanes: Lanes, values: Sequence[Value]) -> None:
        for value, output, map in zip(values, self.op.outputs, self.op.output_maps):
            lanes.write(value, output, map)

    def elementwise(self, along: int) -> None:
        with self.points(along) as point:
            before = Lanes(self.builder, point, along, 1)
            same = {
                at: before.read(*access) for at, access in self.buffers.items() if along not in access[1].dim_positions
            }
            for lanes in self.runs(point, along, self.lanes * (1 if self.strided(along) else self.unroll)):
                self.write(lanes, lanes.compute(self.op, same))

    # Transposes

    def transposed_loop(self, along: int) -> int | None:
        """The loop in which some input is contiguous, where that is not the output's."""
        loops = (unit_loop(*self.buffers[at]) for at in self.strided(along) if at < len(self.op.inputs))
        return next((loop for loop in loops if loop is not None and not self.is_short(loop)), None)

    def transpose(self, other: int, along: int) -> None:
        """Works in square tiles, so that each input is read in the direction of its memory."""
        builder, side = self.builder, self.lanes
        turned = [at for at in self.strided(along) if unit_loop(*self.buffers[at]) == other]
        with self.points(other, along) as point:
            for start, end, rows in spans_of(builder, self.extents[other], side, (1,)):
                with building.loop(builder, start, end, rows) as first:
                    for lanes in self.runs({**point, other: first}, along, side):
                        is_whole = lanes.mask is None and rows > 1 and lanes.width > 1
                        tiles = {at: self.read_turned(lanes, other, rows, at) for at in turned} if is_whole else {}
                        for row in range(rows):
                            given = {at: builder(vector.ExtractOp.build(tile, [row])) for at, tile in tiles.items()}
                            here = lanes.moved(other, row)
                            self.write(here, here.compute(self.op, given))

    def read_turned(self, lanes: Lanes, other: int, rows: int, at: int) -> Value:
        builder, (operand, map) = self.builder, self.buffers[at]
        tile = arith.constant(builder, 0, VectorType((lanes.width, rows), operand.memref_type.element))
        for lane in range(lanes.width):
            line = lanes.moved(lanes.loop, lane)._replace(loop=other, width=rows).read(operand, map)
            tile = builder(vector.InsertOp.build(line, tile, [lane]))
        return builder(
            vector.TransposeOp(tile, permutation=[1, 0], type=VectorType((rows, lanes.width), tile.vector_type.element))
        )

    # Reductions

    def reduce_across(self, along: int) -> None:
        """Each lane has an output element of its own, so the order of the reduction stays."""
        builder, op = self.builder, self.op
        first, *others = op.reduction_loops
        extent = self.extents[first]
        with self.points(along) as point, ExitStack() as sweeps:
            start: Mixed = 0
            end = extent
            if self.has_far_rows(first) and (not isinstance(extent, int) or extent > 2 * _STREAMS):
                start = sweeps.enter_context(building.loop(builder, 0, extent, _STREAMS))
                end = index_math.add(builder, start, _STREAMS)
                end = (
                    end
                    if isinstance(extent, int) and extent % _STREAMS == 0
                    else index_math.minimum(builder, end, extent)
                )
            for lanes in self.runs(point, along, self.lanes * min(8, 2 * self.unroll)):

                def step(positions: list[Mixed], sums: Sequence[Value], lanes: Lanes = lanes) -> Sequence[Value]:
                    here = lanes.at(dict(zip(op.reduction_loops, positions))).moved(first, start)
                    return here.compute(op, dict(zip(op.init_span(), sums)))

                sums = [lanes.read(*self.buffers[at]) for at in op.init_span()]
                counts = [index_math.subtract(builder, end, start), *(self.extents[loop] for loop in others)]
                self.write(lanes, building.repeat_nest(builder, counts, sums, step))

    def has_far_rows(self, loop: int) -> bool:
        for operand, map in self.buffers.values():
            if loop in map.dim_positions:
                stride = memref.strides_and_offset(operand.memref_type).strides[map.dim_positions.index(loop)]
                if stride == DYNAMIC or abs(stride) * bit_width(operand.type) >= 8 * _FAR_BYTES:
                    return True
        return False

    def reduce_along(self, along: int) -> None:
        """The lanes hold partial results of one output element, which are combined at the end."""
        shared = self.shared_loops(along) if self.unroll > 1 else []
        rows, unroll = _ROW_TILES[len(shared)] if shared else ((), self.unroll)

        def cover(points: list[dict[int, Mixed]], level: int) -> None:
            if level == len(shared):
                self.reduce_rows(points, along, unroll)
                return
            loop = shared[level]
            for start, end, count in spans_of(self.builder, self.extents[loop], rows[level], (1,)):
                with building.loop(self.builder, start, end, count) as first:
                    positions = [index_math.add(self.builder, first, row) for row in range(count)]
                    cover([{**point, loop: at} for point in points for at in positions], level + 1)

        with self.points(*shared) as point:
            cover([point], 0)

    def shared_loops(self, along: int) -> list[int]:
        """Up to two parallel loops along which some input's vector stays the same, the longer one first."""
        inputs = [
            map for at, (_, map) in self.buffers.items() if at < len(self.op.inputs) and along in map.dim_positions
        ]
        lacking = ([loop for loop in self.op.parallel_loops if loop not in map.dim_positions] for map in inputs)
        loops = list(dict.fromkeys(each[-1] for each in lacking if each))[:2]
        return sorted(loops, key=lambda loop: -(known(self.extents[loop]) or sys.maxsize))

    def reduce_rows(self, points: list[dict[int, Mixed]], along: int, unroll: int) -> None:
        builder, op = self.builder, self.op
        outputs = [(Lanes(builder, point, along, 1), *self.buffers[at]) for point in points for at in op.init_span()]
        totals = [lanes.read(output, map) for lanes, output, map in outputs]
        for start, end, width in spans_of(builder, self.extents[along], self.lanes * unroll, (self.lanes,)):
            partial = self.partial_results(points, along, start, end, width)
            for at, kind in enumerate(self.kinds * len(points)):
                flags = ["reassoc"] if isinstance(totals[at].type, FloatType) else []
                totals[at] = builder(vector.ReductionOp(partial[at], totals[at], kind=kind, fastmath=flags))
        for total, (lanes, output, map) in zip(totals, outputs):
            builder.insert(memref.StoreOp(total, output, lanes.subscripts(map)))

    def partial_results(
        self, points: list[dict[int, Mixed]], along: int, start: Mixed, end: Mixed, width: int
    ) -> Sequence[Value]:
        builder, op = self.builder, self.op
        others = [loop for loop in op.reduction_loops if loop != along]

        def step(outer: Mapping[int, Mixed], at: Mixed, partial: Sequence[Value]) -> list[Value]:
            run, updated = self.run_at({**outer, along: at}, along, width, end), []
            for row, point in enumerate(points):
                before = partial[row * len(op.outputs) :][: len(op.outputs)]
                after = run.at(point).compute(op, dict(zip(op.init_span(), before)))
                updated += [
                    builder(arith.SelectOp(run.mask, new, old)) if run.mask else new for new, old in zip(after, before)
                ]
            return updated

        def sweep(positions: list[Mixed], partial: Sequence[Value]) -> Sequence[Value]:
            outer = dict(zip(others, positions))
            return building.repeat(builder, start, end, width, partial, lambda at, inner: step(outer, at, inner))

        neutral = []
        for kind, output in zip(self.kinds, op.outputs):
            assert kind is not None
            type = VectorType((width,), output.memref_type.element)
            neutral.append(arith.constant(builder, vector.neutral_element(kind, type), type))
        return building.repeat_nest(builder, [self.extents[loop] for loop in others], neutral * len(points), sweep)
