"""Drops loops of one trip and dimensions of size 1, and reshapes the operands to match."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.dialects import memref, tensor
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.reshapes import expanded_sizes
from pyopt.dialects.common.shaped.slices import Box, without
from pyopt.dialects.linalg import GenericOp, shape_of
from pyopt.dialects.linalg.rewrites import FILL_PATTERNS
from pyopt.dialects.linalg.rewrites.unit_loops import droppable, maps_without, renumber_indices
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.dialects.tensor.rewrites import EMPTY_PATTERNS, RESHAPE_PATTERNS
from pyopt.ir import Builder, MemRefType, Operation, ShapedType, TensorType, Type, Value
from pyopt.ir.affine import Const
from pyopt.passes.base import Option
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.linalg.operands import empty_like, insert_inputs, overwrites
from pyopt.transforms.linalg.sizes import SIZE_RESOLUTIONS


def _groups_without(rank: int, dropped: Collection[int], join_next: bool = False) -> list[list[int]]:
    """The reassociation that merges each dropped dimension into the kept one before it, or after it."""
    kept = without(range(rank), dropped)
    starts = [0, *(dim + 1 for dim in kept[:-1])] if join_next else [0, *kept[1:]]
    return [list(range(start, end)) for start, end in zip(starts, [*starts[1:], rank])] if kept else []


def _expand(builder: Builder, value: Value, type: TensorType, groups: Sequence[Sequence[int]]) -> Value:
    shape = expanded_sizes(builder, tensor.DimOp, value, groups, type.shape)
    return builder(tensor.ExpandShapeOp.build(value, groups, shape, type))


class Reshapes:
    """Takes dimensions of size 1 away with `collapse_shape`, and puts them back with `expand_shape`."""

    def drop(self, builder: Builder, value: Value, dims: Collection[int]) -> Value:
        kind = tensor.CollapseShapeOp if isinstance(value.type, TensorType) else memref.CollapseShapeOp
        return builder(kind.build(value, _groups_without(value.shaped_type.rank, dims)))

    def restore(self, builder: Builder, value: Value, like: Value, dims: Collection[int]) -> Value:
        return _expand(builder, value, like.tensor_type, _groups_without(like.tensor_type.rank, dims))


class Slices(Reshapes):
    """The same with slices that reduce the rank."""

    def drop(self, builder: Builder, value: Value, dims: Collection[int]) -> Value:
        type = value.shaped_type
        shape, zeros, ones = without(type.shape, dims), [0] * type.rank, [1] * type.rank
        if isinstance(type, MemRefType):
            box = Box(zeros, memref.sizes_of(builder, value), ones)
            return builder(memref.SubViewOp.build(value, *box, memref.SubViewOp.reduced_type(shape, type, box)))
        return builder(
            tensor.ExtractSliceOp.build(value, zeros, tensor.sizes_of(builder, value), ones, type.with_shape(shape))
        )

    def restore(self, builder: Builder, value: Value, like: Value, dims: Collection[int]) -> Value:
        rank = like.tensor_type.rank
        return builder(tensor.InsertSliceOp.build(value, like, [0] * rank, tensor.sizes_of(builder, like), [1] * rank))


def _is_plain(type: Type) -> bool:
    return (isinstance(type, TensorType) and not type.encoding) or (isinstance(type, MemRefType) and not type.layout)


def drop_unit_dims(op: GenericOp, rewriter: Rewriter, method: Reshapes) -> bool:
    """Drops the loops of one trip, and then the dimensions of size 1 that are always indexed by 0."""
    loops = droppable(op, [loop for loop, size in enumerate(op.static_loop_ranges) if size == 1])
    maps = maps_without(op, loops)
    dropped = [
        [dim for dim, size in enumerate(shape_of(type)) if size == 1 and map.results[dim] is Const(0)]
        for type, map in zip(op.operand_types, maps)
    ]
    if any(dims and not _is_plain(type) for type, dims in zip(op.operand_types, dropped)):
        return False
    maps = [map.drop_results(dims) for map, dims in zip(maps, dropped)]
    types = [
        type.with_shape(without(type.shape, dims)) if dims and isinstance(type, ShapedType) else type
        for type, dims in zip(op.operand_types, dropped)
    ]
    if maps == list(op.indexing_maps) or not shapes_fit(maps, types):
        return False
    operands = [method.drop(rewriter, value, dims) if dims else value for value, dims in zip(op.operands, dropped)]
    renumber_indices(op, rewriter, loops)
    count, iterators = len(op.inputs), without(op.iterator_types, loops)
    new = rewriter.insert(GenericOp.build(operands[:count], operands[count:], maps, iterators, op.regions[0].take()))
    results = [
        method.restore(rewriter, result, output, dims) if dims else result
        for result, output, dims in zip(new.results, op.outputs, dropped[count:])
    ]
    return rewriter.replace(op, results)


def drop_unit_pad_dims(op: tensor.PadOp, rewriter: Rewriter, method: Reshapes) -> bool:
    """pad(t) -> expand(pad(collapse(t))), without the dimensions of size 1 that get no padding."""
    source, result, padding = op.source.tensor_type, op.result.tensor_type, op.constant_padding
    amounts = zip(source.shape, result.shape, map(known, op.mixed_low), map(known, op.mixed_high))
    dims = [dim for dim, numbers in enumerate(amounts) if numbers == (1, 1, 0, 0)]
    if padding is None or not dims or source.encoding or result.encoding:
        return False
    if padding.op and op.defines(padding):
        padding = rewriter(padding.op.clone())
    low, high, type = (
        without(op.mixed_low, dims),
        without(op.mixed_high, dims),
        result.with_shape(without(result.shape, dims)),
    )
    padded = rewriter(tensor.PadOp.build(method.drop(rewriter, op.source, dims), low, high, padding, type, op.nofold))
    like = op.result
    if isinstance(method, Slices):
        remaining = iter(tensor.sizes_of(rewriter, padded))
        shape = [1 if dim in dims else next(remaining) for dim in range(result.rank)]
        like = rewriter(tensor.EmptyOp.build(shape, result.element))
    return rewriter.replace(op, cast_to(rewriter, method.restore(rewriter, padded, like, dims), result))


def unit_dim_patterns(method: Reshapes) -> list[Pattern]:
    """Without the cleanups that the pass runs afterwards."""

    @pattern(GenericOp, tensor.PadOp)
    def without_unit_dims(op: GenericOp | tensor.PadOp, rewriter: Rewriter) -> bool:
        if isinstance(op, GenericOp):
            return drop_unit_dims(op, rewriter, method)
        return drop_unit_pad_dims(op, rewriter, method)

    return [without_unit_dims]


@pattern(GenericOp)
def outputs_to_inputs(op: GenericOp, rewriter: Rewriter) -> bool:
    """An output that a parallel op reads becomes an input. Reductions of one trip leave such outputs behind."""
    if not op.results or not op.is_all_parallel:
        return False
    read = [at for at in op.init_span() if op.reads(at) and overwrites(op, at) and not op.indexing_maps[at].unused_dims]
    old = [(op.operands[at], op.indexing_maps[at], op.body.args[at]) for at in read]
    for value, map, arg in old:
        rewriter.replace_uses(arg, insert_inputs(op, len(op.inputs), [value], [map])[0])
        with rewriter.at():
            assert value.block is not None
            place = rewriter.move_after(value.op) if value.op else rewriter.move_to_start(value.block)
            op.set_operand(arg.index, empty_like(place, value))
    return bool(read)


def _unit_dims(type: TensorType) -> list[int]:
    return [dim for dim, size in enumerate(type.shape) if size == 1]


@pattern(tensor.ExtractSliceOp)
def reduce_extracted_rank(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(t) : 1x4 -> expand(extract_slice(t) : 4)"""
    type = op.result.tensor_type
    if not (dims := _unit_dims(type)) or type.encoding:
        return False
    slice = rewriter(tensor.ExtractSliceOp.build(op.source, *op.box, type.with_shape(without(type.shape, dims))))
    return rewriter.replace(op, _expand(rewriter, slice, type, _groups_without(type.rank, dims, join_next=True)))


@pattern(tensor.SliceInsertion)
def reduce_inserted_rank(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert_slice(t : 1x4) -> insert_slice(collapse(t) : 4)"""
    type = op.source.tensor_type
    if not (dims := _unit_dims(type)) or type.encoding:
        return False
    if isinstance(op, tensor.ParallelInsertSliceOp) and op.parent_op:
        rewriter.move_to(op.parent_op)
    op.source = rewriter(tensor.CollapseShapeOp.build(op.source, _groups_without(type.rank, dims, join_next=True)))
    return True


class FoldUnitExtentDims(GreedyPass, name="linalg-fold-unit-extent-dims"):
    """Drop loops of one trip and dimensions of size 1 from linalg.generic and tensor.pad."""

    use_rank_reducing_slices = Option(False, "Drop dimensions with slices instead of reshapes")

    def run(self, op: Operation) -> None:
        method = Slices() if self.use_rank_reducing_slices else Reshapes()
        rewriter = Rewriter()
        for inner in op.walk(children_first=True):
            if isinstance(inner, GenericOp):
                drop_unit_dims(inner, rewriter.move_to(inner), method)
            elif isinstance(inner, tensor.PadOp):
                drop_unit_pad_dims(inner, rewriter.move_to(inner), method)
        cleanups = [outputs_to_inputs]
        if not self.use_rank_reducing_slices:
            cleanups += reduce_extracted_rank, reduce_inserted_rank
        cleanups += FILL_PATTERNS
        if not self.use_rank_reducing_slices:
            cleanups += RESHAPE_PATTERNS
        self.rewrite(op, [*cleanups, *EMPTY_PATTERNS, *SIZE_RESOLUTIONS])
