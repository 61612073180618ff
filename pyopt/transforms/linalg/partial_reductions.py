"""Tiles reduction loops, with a tensor of partial results that one more op reduces at the end.

That tensor is the output with one more dimension for each such loop, and starts as the reduction's identity.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, linalg, tensor
from pyopt.dialects.common.mixed import known, static_part
from pyopt.ir import DYNAMIC, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import Dim, Symbol
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.reductions import allow_any_order, merging_body, output_reductions
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tile_loops import LoopTiling
from pyopt.transforms.linalg.tilers import Box, Sizes, StructuredTiler, Tile, slices_for
from pyopt.transforms.linalg.tiling import shift_positions, slice_of, tile_of


def _partial_loops(op: linalg.StructuredOp, sizes: Sequence[int], chosen: Sequence[int]) -> list[int]:
    tiled = [loop for loop, size in enumerate(sizes[: op.num_loops]) if size]
    if not set(tiled) <= set(op.reduction_loops):
        raise refuse(op, "expected a size of 0 for each parallel loop: this step tiles only reductions")
    if not set(chosen) <= set(op.reduction_loops):
        raise refuse(op, f"expected reduction_dims to be among the reduction loops, {op.reduction_loops}")
    loops = [loop for loop in dict.fromkeys(chosen or tiled) if loop in tiled]
    if not loops:
        raise refuse(op, "expected a size other than 0 for at least one of the reduction dimensions")
    return loops


class PartialReduction(LoopTiling):
    """`chosen` orders the new dimensions, and is by default each loop that has a size.

    MLIR: PartialReductionOpInterface.
    """

    op: linalg.StructuredOp
    tiler: StructuredTiler

    def __init__(
        self, op: linalg.StructuredOp, rewriter: Rewriter, sizes: Sequence[int], chosen: Sequence[int] = ()
    ) -> None:
        self.partial = _partial_loops(op, sizes, chosen)
        self.reductions = output_reductions(op, self.partial)
        super().__init__(op, rewriter, sizes)
        self.fills: list[Operation] = []
        self.merges: list[Operation] = []
        self.shapes: list[list[Mixed]] = []
        """The sizes of each output."""

    def _identities(self, added: Sizes) -> list[Value]:
        allow_any_order(self.reductions)
        for output, map, reduction in zip(self.op.outputs, self.op.output_maps, self.reductions):
            shape = [self._size(output, dim, loop) for dim, loop in enumerate(map.dim_positions)]
            empty = self.rewriter(tensor.EmptyOp.build([*shape, *added], output.tensor_type.element))
            self.fills.append(self.rewriter.insert(linalg.FillOp(reduction.identity(self.rewriter), empty)))
            self.shapes.append(shape)
        return [fill.result for fill in self.fills]

    def _size(self, output: Value, dim: int, loop: int | None) -> Mixed:
        """Static just where the output's is, as `linalg.reduce` asks."""
        if loop is not None and output.tensor_type.shape[dim] == DYNAMIC and isinstance(self.extents[loop], Value):
            return self.extents[loop]
        return tensor.size_of(self.rewriter, output, dim)

    def _input_tiles(self, offsets: Sizes, sizes: Sizes) -> dict[int, Value]:
        return self.tiler.operand_tiles(range(len(self.op.inputs)), offsets, sizes)

    def _finish(self, loop: Operation) -> None:
        self.rewriter.move_to(self.op)
        for parts, output, reduction in zip(loop.results, self.op.outputs, self.reductions):
            added = range(output.tensor_type.rank, parts.tensor_type.rank)
            merge = linalg.ReduceOp.build([parts], [output], list(added), merging_body(reduction))
            self.merges.append(self.rewriter.insert(merge))
        self.rewriter.replace(self.op, [merge.result for merge in self.merges])


class ReductionByLanes(PartialReduction):
    """For `scf.for`: a partial result for each position in a tile, so that the tile itself reduces nothing."""

    def _first_values(self) -> Sequence[Value]:
        return self._identities([self.sizes[loop] for loop in self.partial])

    def _compute(
        self, counters: Sequence[Value], offsets: Sizes, sizes: Sizes, carried: Sequence[Value]
    ) -> tuple[Tile, list[Box]]:
        op, inputs = self.op, list(self._input_tiles(offsets, sizes).values())
        lanes = [sizes[loop] for loop in self.partial]
        boxes: list[Box] = [([0] * (len(shape) + len(lanes)), [*shape, *lanes]) for shape in self.shapes]
        outputs = [slice_of(self.rewriter, whole, *box) for whole, box in zip(carried, boxes)]
        added = [Dim(loop) for loop in self.partial]
        maps = [*op.input_maps, *(map.with_results([*map.results, *added]) for map in op.output_maps)]
        iterators = [linalg.PARALLEL if loop in self.partial else kind for loop, kind in enumerate(op.iterator_types)]
        tile = self.rewriter.insert(linalg.GenericOp.build(inputs, outputs, maps, iterators, op.regions[0].clone()))
        shift_positions(self.rewriter, tile, self.tiler.starts(offsets))
        return Tile(tile, tile.results, slices_for(tile, op)), boxes


class ReductionByThreads(PartialReduction):
    """For `scf.forall`: a partial result for each tile, so that no two threads update one element."""

    def __init__(
        self, op: linalg.StructuredOp, rewriter: Rewriter, sizes: Sequence[int], chosen: Sequence[int] = ()
    ) -> None:
        if len(_partial_loops(op, sizes, chosen)) != len(_partial_loops(op, sizes, ())):
            raise refuse(op, "threads would race: expected each tiled loop to be among reduction_dims")
        super().__init__(op, rewriter, sizes, chosen)
        self.steps: dict[int, Mixed] = {}

    def _shared_values(self, upper: Sizes, steps: Sizes) -> Sequence[Value]:
        self.steps, ends = dict(zip(self.split, steps)), dict(zip(self.split, upper))
        count = Symbol(0).ceildiv(Symbol(1))
        return self._identities(
            [affine.composed_apply(self.rewriter, count, [ends[loop], self.steps[loop]]) for loop in self.partial]
        )

    def _compute(
        self, counters: Sequence[Value], offsets: Sizes, sizes: Sizes, carried: Sequence[Value]
    ) -> tuple[Tile, list[Box]]:
        threads = [self._thread(loop, counters[self.split.index(loop)]) for loop in self.partial]
        parts = self._input_tiles(offsets, sizes)
        boxes: list[Box] = [([*[0] * len(shape), *threads], [*shape, *[1] * len(threads)]) for shape in self.shapes]
        for at, whole, box, shape in zip(self.op.init_span(), carried, boxes, self.shapes):
            type = TensorType(static_part(shape), whole.tensor_type.element)
            parts[at] = self.rewriter(tensor.ExtractSliceOp.build(whole, *box, [1] * len(box[0]), type))
        tile = tile_of(self.rewriter, self.op, self.tiler.starts(offsets), sizes, parts)
        return Tile(tile, tile.results, slices_for(tile, self.op)), boxes

    def _thread(self, loop: int, counter: Value) -> Mixed:
        step = self.steps[loop]
        return (
            counter
            if known(step) == 1
            else affine.composed_apply(self.rewriter, Symbol(0) // Symbol(1), [counter, step])
        )
