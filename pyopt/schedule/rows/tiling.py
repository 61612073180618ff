"""Runs a chain of ops that works row by row, such as a softmax, on one block of rows at a time.

The block stays in cache from op to op. With several rows in it, one row's wait for its sum overlaps the work on the
next, and what is computed once for each row fills a vector.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Builder, Mixed, Operation, Value, bit_width
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.rows.chains import Chain, chain_ending_in, depth_of
from pyopt.transforms.linalg.tiling import slice_of, tile_of, tile_size

# Rules of thumb.
_BLOCKS_IN_CACHE = 4
"""A block of an input, of the result and of what lies between, with room to spare."""
_LEAST_RUN = 64
"""The neighbours in memory that a block keeps together where each belongs to another row."""


class FuseRows(TuningPass, name="schedule-fuse-rows"):
    """Tile the reductions along rows and the elementwise ops around them into one loop over blocks of rows."""

    def run(self, op: Operation) -> None:
        for last in reversed(list(op.find(linalg.GenericOp))):
            if last.parent is not None and (chain := chain_ending_in(last)):
                fusion = _Fusion(chain)
                if (steps := fusion.block_sizes(Target.of(self.settings))) and not fusion.cuts_lines(steps):
                    fusion.tile(steps)


class _Fusion:
    """Axes are given by their position in the chain's `axes`."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.rewriter = chain, Rewriter(chain.last)
        self.extents: dict[linalg.GenericOp, list[Mixed]] = {}
        for op in chain.loops:
            self.extents[op] = [
                self.size_of(op.operands[at], dim) if size == DYNAMIC else size
                for size, (at, dim) in zip(op.known_loop_ranges, op.loop_sources)
            ]
        self.rows = [self.extents[chain.last][loop] for loop in chain.loops[chain.last]]

    def size_of(self, value: Value, dim: int) -> Mixed:
        """It is not taken from a result of the chain, as that would keep the result alive."""
        producer = value.producer(linalg.GenericOp)
        if producer is None or producer not in self.extents:
            return tensor.size_of(self.rewriter, value, dim)
        return producer.output_maps[0].apply(self.extents[producer])[dim]

    def product(self, factors: Iterable[Mixed]) -> Mixed:
        total: Mixed = 1
        for factor in factors:
            total = index_math.multiply(self.rewriter, total, factor)
        return total

    # The size of a block

    def block_sizes(self, target: Target) -> dict[int, Mixed]:
        """For each axis that is cut. There is none if one block would hold it all, or if none stays in cache."""
        innermost, across = len(self.rows) - 1, {axis for axis, has_rows in self.contiguous_axes() if has_rows}
        if not across <= {innermost}:
            return {}
        least = _LEAST_RUN if across else 1
        row_bytes = self.row_bytes()
        if across and isinstance(row_bytes, int) and least * row_bytes * _BLOCKS_IN_CACHE > target.l2_bytes:
            return {}
        room = target.l1_bytes // _BLOCKS_IN_CACHE
        if not isinstance(row_bytes, int):
            divisor = index_math.maximum(self.rewriter, row_bytes, 1)
            count = index_math.divide(self.rewriter, room // least, divisor)
            step = index_math.multiply(self.rewriter, index_math.maximum(self.rewriter, count, 1), least)
            return {**dict.fromkeys(range(innermost), 1), innermost: step}
        fitting = max(room // row_bytes, least)
        for axis, extent in reversed(list(enumerate(self.rows))):
            if not isinstance(extent, int) or extent > fitting:
                return {**dict.fromkeys(range(axis), 1), axis: _round_step(fitting, extent, least)}
            fitting, least = fitting // extent, 1
        return {}

    def contiguous_axes(self) -> Iterator[tuple[int, bool]]:
        """The axes along which the elements of a sweep's operands are neighbours, and whether that operand has rows."""
        for op in self.chain.sweeps:
            loops = self.chain.loops[op]
            for map, shape in zip(op.indexing_maps, op.operand_shapes):
                moving = [loop for loop, size in zip(map.dim_positions, shape) if size != 1]
                has_rows = not set(moving) <= set(loops)
                if moving and moving[-1] in loops and (has_rows or len(moving) == depth_of(op)):
                    yield loops.index(moving[-1]), has_rows

    def cuts_lines(self, steps: Mapping[int, Mixed]) -> bool:
        """Whether a block would take only a few of many neighbours in memory, as around a transpose."""
        cuts = (steps.get(axis) for axis, _ in self.contiguous_axes())
        return any(isinstance(step, int) and step < _LEAST_RUN // 2 for step in cuts)

    def row_bytes(self) -> Mixed:
        sweeps = self.chain.sweeps
        op = max(sweeps, key=lambda op: abs(math.prod(op.known_loop_ranges)))
        widest = max(bit_width(each.body.args[0].type) for each in sweeps)
        sizes = (extent for loop, extent in enumerate(self.extents[op]) if loop not in self.chain.loops[op])
        return self.product([-(-widest // 8), *sizes])

    # The loop

    def tile(self, steps: Mapping[int, Mixed]) -> None:
        """One loop runs over the blocks along all axes, so that any number of threads can share it."""
        rewriter, last = self.rewriter, self.chain.last
        counts = [index_math.divide_up(rewriter, self.rows[axis], step) for axis, step in steps.items()]
        whole = last.outputs[0]
        if whole.op in self.extents or not last.reads(len(last.inputs)):
            whole = self.empty(last, self.extents[last])

        def one_block(number: Mixed, carried: Sequence[Value]) -> list[Value]:
            positions = _delinearize(rewriter, number, counts)
            starts = {axis: index_math.multiply(rewriter, at, steps[axis]) for axis, at in zip(steps, positions)}
            return [self.block(carried[0], starts, steps)]

        (result,) = building.repeat(rewriter, 0, self.product(counts), 1, [whole], one_block)
        if isinstance(result.op, scf.ForOp):
            result.op.attrs[scf.INDEPENDENT] = UNIT
        if result.type is not last.result.type:
            result = rewriter(tensor.CastOp(result, type=last.result.type))
        rewriter.replace(last, result)
        for op in reversed(list(self.chain.loops)[:-1]):
            if op.is_unused:
                op.erase()

    def block(self, whole: Value, starts: Mapping[int, Mixed], steps: Mapping[int, Mixed]) -> Value:
        rewriter, last = self.rewriter, self.chain.last
        lengths = {axis: tile_size(rewriter, start, steps[axis], self.rows[axis]) for axis, start in starts.items()}
        shape = self.in_result(last, self.sizes(last, lengths))
        corner = self.in_result(last, [start or 0 for start in self.offsets(last, starts)])
        place, overwritten = slice_of(rewriter, whole, corner, shape), self.overwritten_by_last()
        tiles: dict[Value, Value] = {}
        for op in self.chain.loops:
            given = {at: tiles[operand] for at, operand in enumerate(op.operands) if operand in tiles}
            init, sizes = len(op.inputs), self.sizes(op, lengths)
            if op is last and overwritten:
                given[init] = tiles[overwritten.result]
            elif op is overwritten or (op is last and init not in given):
                given[init] = place
            elif not op.reads(init):
                given[init] = self.empty(op, self.sizes(op, steps))
                if lengths != steps:  # Only a buffer of one size can serve all blocks.
                    needed = self.in_result(op, sizes)
                    given[init] = slice_of(rewriter, given[init], [0] * len(needed), needed)
            tiles[op.result] = tile_of(rewriter, op, self.offsets(op, starts), sizes, given).result
        tile = tiles[last.result]
        if tile.type is not place.type:
            tile = rewriter(tensor.CastOp(tile, type=place.type))
        return rewriter(tensor.InsertSliceOp.build(tile, whole, corner, shape, [1] * len(shape)))

    def overwritten_by_last(self) -> linalg.GenericOp | None:
        """An op that can put its result where the last op's goes. Its work then hides the misses of those stores."""
        last = self.chain.last
        if last.is_all_parallel and not last.reads(len(last.inputs)):
            for value, map in zip(last.inputs, last.indexing_maps):
                op = value.producer(linalg.GenericOp)
                is_alike = value.type is last.result.type and map is last.output_maps[0]
                if op in self.extents and op and is_alike and not op.reads(len(op.inputs)):
                    return op
        return None

    def offsets(self, op: linalg.GenericOp, starts: Mapping[int, Mixed]) -> list[Mixed | None]:
        cut = {self.chain.loops[op][axis]: start for axis, start in starts.items()}
        return [cut.get(loop) for loop in range(op.num_loops)]

    def sizes(self, op: linalg.GenericOp, lengths: Mapping[int, Mixed]) -> list[Mixed]:
        cut = {self.chain.loops[op][axis]: length for axis, length in lengths.items()}
        return [cut.get(loop, extent) for loop, extent in enumerate(self.extents[op])]

    def in_result(self, op: linalg.GenericOp, by_loop: Sequence[Mixed]) -> list[Mixed]:
        return list(op.output_maps[0].apply(by_loop))

    def empty(self, op: linalg.GenericOp, sizes: Sequence[Mixed]) -> Value:
        return self.rewriter(tensor.EmptyOp.build(self.in_result(op, sizes), op.result.tensor_type.element))


def _round_step(fitting: int, extent: Mixed, least: int) -> int:
    """A power of two, or else what divides the extent and is no less than half as large, to keep all blocks alike."""
    power = 1 << (fitting.bit_length() - 1)
    even = (step for step in (power, *range(fitting, power // 2 - 1, -1)) if step and step % least == 0)
    return next((step for step in even if isinstance(extent, int) and extent % step == 0), power)


def _delinearize(builder: Builder, number: Mixed, counts: Sequence[Mixed]) -> list[Mixed]:
    if number == 0:
        return [0] * len(counts)
    positions: list[Mixed] = []
    for count in reversed(counts[1:]):
        number, position = index_math.divide_with_rest(builder, number, count)
        positions.insert(0, position)
    return [number, *positions]
