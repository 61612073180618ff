"""The models of the ops that view a tensor, or write one into another."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import memref, tensor
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.tensor.slices import SliceInsertion, TensorSlice
from pyopt.ir import (
    MemRefType,
    TensorType,
    Value,
)
from pyopt.transforms.bufferize.buffers import buffer_type
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.placements import (
    as_insertion,
    as_view,
    no_tensor_results,
)
from pyopt.transforms.bufferize.places import Window


@bufferizes(tensor.CastOp, **as_view(lambda op: None if isinstance(op.result.type, TensorType) else op))
def convert_cast(op: tensor.CastOp, b: Converter) -> None:
    b.finish(op, b.buffer(op.source))


def _subview(b: Converter, op: TensorSlice, whole: Value) -> Value:
    box = op.box
    return b(memref.SubViewOp.build(whole, *box, memref.subview_type(whole.memref_type, box, op.dropped_dims)))


@bufferizes(tensor.ExtractSliceOp, **as_view(Window.of), window_read=Window.of)
def convert_extract_slice(op: tensor.ExtractSliceOp, b: Converter) -> None:
    b.finish(op, _subview(b, op, b.buffer(op.source)))


def insert_slice(op: SliceInsertion, b: Converter, source: Value, dest: Value) -> None:
    if op not in b.plan.in_position:
        b.copy(source, _subview(b, op, dest))


def _replaces_all(op: SliceInsertion, at: int) -> bool:
    return at == 1 and op.covers(op.dest.tensor_type.shape)


def _replaced_window(op: SliceInsertion, at: int) -> Window | None:
    return Window.of(op) if at == 1 else None


@bufferizes(
    tensor.ParallelInsertSliceOp, place=no_tensor_results, ignores=_replaces_all, window_spared=_replaced_window
)
def leave_to_forall(op: tensor.ParallelInsertSliceOp, b: Converter) -> None:
    """All sources must be safe before the first is written, so `convert_forall` takes these together."""


@bufferizes(tensor.InsertSliceOp, place=as_insertion, ignores=_replaces_all, window_spared=_replaced_window)
def convert_insert_slice(op: tensor.InsertSliceOp, b: Converter) -> None:
    source, dest = b.operand(op, 0), b.operand(op, 1)
    insert_slice(op, b, source, dest)
    b.finish(op, dest)


@bufferizes(tensor.ExpandShapeOp, **as_view(lambda op: op))
def convert_expand_shape(op: tensor.ExpandShapeOp, b: Converter) -> None:
    source, groups, shape = b.buffer(op.src), op.reassociation, op.result.tensor_type.shape
    sizes = [op.result_size(b, 0, dim) if groups else 1 for dim in range(len(shape))]
    type = memref.ExpandShapeOp.expanded_type(source.memref_type, shape if groups else [1] * len(shape), groups)
    b.finish(op, b(memref.ExpandShapeOp.build(source, groups, sizes, type)))


@bufferizes(tensor.CollapseShapeOp, **as_view(lambda op: op))
def convert_collapse_shape(op: tensor.CollapseShapeOp, b: Converter) -> None:
    source, groups = b.buffer(op.src), op.reassociation
    if not groups:
        source = b.cast(source, source.memref_type.with_shape([1] * source.memref_type.rank))
    if not _merges_without_gaps(source.memref_type, groups):
        source = b.row_major(source)
    b.finish(op, b(memref.CollapseShapeOp.build(source, groups)))


def _merges_without_gaps(type: MemRefType, groups: Sequence[Sequence[int]]) -> bool:
    is_trivial = all(sum(type.shape[dim] != 1 for dim in group) <= 1 for group in groups)
    return memref.CollapseShapeOp.collapsed_type(type, groups, proven=not is_trivial) is not None


@bufferizes(tensor.ReshapeOp, **as_view(lambda op: op))
def convert_reshape(op: tensor.ReshapeOp, b: Converter) -> None:
    source, shape = map(b.row_major, b.operands(op))
    space = memory_space(source.type)
    b.finish(op, b(memref.ReshapeOp(source, shape, type=buffer_type(op.result.type, True, space))))
