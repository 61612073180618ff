"""Replaces an op by loops over its tiles."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeGuard

from pyopt.define import DestinationStyle
from pyopt.dialects import affine, arith, linalg, scf, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known
from pyopt.dialects.scf.building import loop_nest
from pyopt.ir import Mixed, Operation, Value
from pyopt.ir.affine import Dim, Symbol
from pyopt.ir.diagnostics import report
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg import layout_tilers, winograd_tilers  # noqa: F401 (they register)
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tilers import TILERS, AnyTiler, Box, Sizes, Tile
from pyopt.transforms.linalg.tiling import tile_size


def is_tileable(op: Operation | None) -> TypeGuard[Operation]:
    return op is not None and TILERS.find(type(op)) is not None


def tiler_for(op: Operation, rewriter: Rewriter) -> AnyTiler:
    if tiler := TILERS.find(type(op)):
        return tiler(op, rewriter)
    raise refuse(op, "only ops implementing TilingInterface are supported")


def with_destinations(op: Operation, destinations: Sequence[Value]) -> Operation:
    """A copy, in no block, that updates other tensors."""
    copy = op.clone()
    if isinstance(op, DestinationStyle):
        for at, destination in zip(op.init_span(), destinations):
            copy.set_operand(at, destination)
    return copy


def tile_into(tiler: AnyTiler, offsets: Sizes, sizes: Sizes, destinations: Sequence[Value]) -> Tile:
    """A tile that takes its part of other tensors than the op updates."""
    copy = with_destinations(tiler.op, destinations)
    copy_tiler = tiler_for(copy, tiler.rewriter)
    copy_tiler.may_be_empty = tiler.may_be_empty
    tile = copy_tiler.tile(offsets, sizes)
    copy.erase()
    return tile


def require_elements(op: Operation, moving: Collection[int] = ()) -> None:
    """No constant offset lies within a size of 0, so such a dimension can be sliced only by a loop's counter."""
    for at, operand in enumerate(op.operands):
        for dim, size in enumerate(linalg.shape_of(operand.type)):
            loops = op.indexing_maps[at].results[dim].dims if isinstance(op, linalg.StructuredOp) else frozenset()
            if size == 0 and loops.isdisjoint(moving):
                raise refuse(op, f"operand #{at} has no elements, and so no slice")


class Tiled(NamedTuple):
    tile: Tile
    loops: Sequence[Operation]
    """The outermost first."""
    split: Sequence[int]
    """Which of the op's loops they run over."""


class LoopTiling:
    """One op on its way to being tiled. `sizes` has one for each of its first loops, and 0 leaves a loop whole."""

    def __init__(self, op: Operation, rewriter: Rewriter, sizes: Sizes, interchange: Sequence[int] = ()) -> None:
        self.op, self.rewriter, self.tiler = op, rewriter, tiler_for(op, rewriter)
        count = self.tiler.num_loops
        if any(known(size) != 0 for size in sizes[count:]):
            raise refuse(op, f"too many tiles provided, expected at most {count} found {len(sizes)}")
        if any((known(size) or 0) < 0 for size in sizes):
            raise refuse(op, "expected no negative tile sizes")
        order = [*interchange, *range(len(interchange), count)][:count]
        if sorted(order) != list(range(count)):
            raise refuse(op, f"invalid interchange vector, not a permutation of the {count} loops")
        self.sizes = [*sizes, *[0] * count][:count]
        self.split = [loop for loop in order if known(self.sizes[loop]) != 0]
        for loop in self.split:
            if not self.tiler.can_split_by(loop, known(self.sizes[loop])):
                raise refuse(op, f"loop #{loop} cannot be tiled without changing the result")
        if self.split:
            require_elements(op, self.split)
        rewriter.move_to(op)
        if isinstance(op, DestinationStyle):
            self.extents, self.destinations = self.tiler.extents(), self.tiler.destinations()
        else:
            self.destinations, self.extents = self.tiler.destinations(), self.tiler.extents()

    def with_for_loops(self) -> Tiled:
        rewriter = self.rewriter
        if not self.split:
            return self._untiled()
        inits = self._first_values()
        lower, upper, steps = (
            [arith.as_value(rewriter, items[loop]) for loop in self.split]
            for items in ([0] * len(self.sizes), self.extents, self.sizes)
        )
        loops = loop_nest(rewriter, lower, upper, steps, inits)
        inner = loops[-1]
        tile, boxes = self._tile([loop.induction_variable for loop in loops], self._at_counter, inner.iter_args)
        parts = zip(tile.values, inner.iter_args, boxes)
        updated = [
            rewriter(tensor.InsertSliceOp.build(part, whole, *box, [1] * len(box[0]))) for part, whole, box in parts
        ]
        rewriter.insert(scf.YieldOp(updated))
        self._finish(loops[0])
        return Tiled(tile, loops, self.split)

    def with_forall(self) -> Tiled:
        """The counters are the offsets of the tiles."""
        extents, steps = ([items[loop] for loop in self.split] for items in (self.extents, self.sizes))
        return self._forall(extents, steps, self._at_counter)

    def with_threads(self) -> Tiled:
        """Takes the sizes as the numbers of tiles, which the counters count."""
        if self.split:
            require_elements(self.op)
        counts, math = list(self.sizes), IndexMath(self.rewriter)
        for loop in self.split:
            operands = [self.extents[loop], counts[loop]]
            self.sizes[loop] = affine.composed_apply(self.rewriter, Symbol(0).ceildiv(Symbol(1)), operands)

        def at_thread(loop: int, thread: Value) -> tuple[Mixed, Mixed]:
            step, extent, count = self.sizes[loop], self.extents[loop], counts[loop]
            offset, size = math.mul(thread, step), step
            if affine.composed_apply(self.rewriter, Symbol(1) - Dim(0) * Symbol(0), [count, step, extent]) != 0:
                size = math.min(affine.composed_apply(self.rewriter, Symbol(0) - Dim(0), [offset, extent]), step)
            each, total, threads = known(step), known(extent), known(count)
            is_inside = each is not None and total is not None and threads is not None and each * (threads - 1) < total
            if is_inside:
                return offset, size
            self.tiler.may_be_empty.add(loop)
            return offset, math.max(0, size)

        return self._forall([counts[loop] for loop in self.split], [1] * len(self.split), at_thread)

    def _forall(self, upper: Sizes, steps: Sizes, place: Callable[[int, Value], tuple[Mixed, Mixed]]) -> Tiled:
        rewriter = self.rewriter
        if not self.split:
            return self._untiled()
        inits = self._shared_values(upper, steps)
        loop = rewriter.insert(scf.ForallOp.build([0] * len(upper), upper, steps, inits))
        rewriter.move_to(loop.body)
        tile, boxes = self._tile(loop.induction_variables(), place, loop.iter_args)
        rewriter.move_to(rewriter.insert(scf.InParallelOp.build()).body)
        for part, whole, box in zip(tile.values, loop.iter_args, boxes):
            rewriter.insert(tensor.ParallelInsertSliceOp.build(part, whole, *box, [1] * len(box[0])))
        self._finish(loop)
        return Tiled(tile, [loop], self.split)

    def _first_values(self) -> Sequence[Value]:
        """What the `scf.for` loops start from."""
        return self.destinations

    def _shared_values(self, upper: Sizes, steps: Sizes) -> Sequence[Value]:
        """What an `scf.forall` of these bounds starts from."""
        reductions = self.op.reduction_loops if isinstance(self.op, linalg.StructuredOp) else []
        for loop, end, step in zip(self.split, map(known, upper), map(known, steps)):
            if loop in reductions and (end is None or step is None or end > step):
                report(f"tiling is not thread safe at axis #{loop}", self.op.loc)
        return self.destinations

    def _finish(self, loop: Operation) -> None:
        self.rewriter.replace(self.op, loop.results)

    def _untiled(self) -> Tiled:
        return Tiled(Tile(self.op, self.op.results, []), [], [])

    def _at_counter(self, loop: int, counter: Value) -> tuple[Mixed, Mixed]:
        extent = self.extents[loop]
        size = tile_size(self.rewriter, counter, self.sizes[loop], extent)
        if isinstance(size, Value) and isinstance(size.op, affine.AffineMinOp) and counter in size.op.operands:
            with self.rewriter.at(size.op):
                arith.as_value(self.rewriter, extent)  # Unused. MLIR leaves it, and tests of its output look for it.
        return counter, size

    def _tile(
        self, counters: Sequence[Value], place: Callable[[int, Value], tuple[Mixed, Mixed]], carried: Sequence[Value]
    ) -> tuple[Tile, list[Box]]:
        offsets: list[Mixed] = [0] * len(self.sizes)
        sizes = list(self.extents)
        for loop, counter in zip(self.split, counters):
            offsets[loop], sizes[loop] = place(loop, counter)
        return self._compute(counters, offsets, sizes, carried)

    def _compute(
        self, counters: Sequence[Value], offsets: Sizes, sizes: Sizes, carried: Sequence[Value]
    ) -> tuple[Tile, list[Box]]:
        """Inserts one tile. Also gives where each of its values goes in the carried ones."""
        tile = tile_into(self.tiler, offsets, sizes, carried)
        return tile, [self.tiler.result_box(result.index, offsets, sizes) for result in self.op.results]


def normalize_forall(loop: scf.ForallOp, rewriter: Rewriter) -> None:
    """Makes the counters, which start at 0, step by 1."""
    if loop.is_normalized:
        return
    steps = loop.mixed_step
    rewriter.move_to(loop)
    counts = [
        affine.composed_apply(rewriter, Symbol(0).ceildiv(Symbol(1)), [end, step])
        for end, step in zip(loop.mixed_upper_bound, steps)
    ]
    loop.set_bounds([0] * loop.rank, counts, [1] * loop.rank)
    rewriter.move_to_start(loop.body)
    for counter, step in zip(loop.induction_variables(), steps):
        users = set(counter.uses)
        offset = arith.as_value(rewriter, IndexMath(rewriter).mul(counter, step))
        rewriter.replace_uses(counter, offset, users.__contains__)
