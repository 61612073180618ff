"""The models of the ops that view a tensor, or write one into another."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.dialects import memref, tensor
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.tensor.slices import SliceInsertion, TensorSlice
from pyopt.ir import (
    MemRefType,
    Operation,
    TensorType,
    Type,
    Value,
)
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.buffers import buffer_type, cast_type
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.placements import as_insertion, as_view
from pyopt.transforms.bufferize.places import Window
from pyopt.transforms.bufferize.sharing import (
    Sharing,
    updating,
    viewing,
)


def _typed(view_type: Callable[[Any, Any], Type]) -> Callable[[Operation, BufferTypes], None]:
    """The `infer` of a view, from a function of the op and the type of its source's buffer."""
    return lambda op, types: types.define(op.result, view_type(op, types.of(op.operands[0])))


def _cast_sharing(op: tensor.CastOp, conventions: Conventions) -> Sharing:
    return viewing(all(isinstance(value.type, TensorType) for value in (op.source, op.result)))(op, conventions)


@bufferizes(
    tensor.CastOp,
    sharing=_cast_sharing,
    infer=_typed(lambda op, source: cast_type(source, op.result.type)),
    **as_view(lambda op: None if isinstance(op.result.type, TensorType) else op),
)
def convert_cast(op: tensor.CastOp, b: Converter) -> None:
    b.finish(op, b.buffer(op.source))


def _slice_type(op: TensorSlice, whole: MemRefType) -> MemRefType:
    return memref.SubViewOp.reduced_type(op.part.tensor_type.shape, whole, op.box)


def _subview(b: Converter, op: TensorSlice, whole: Value) -> Value:
    type = whole.memref_type
    type = memref.subview_type(type, op.box, op.dropped_dims) if b.options.whole_program else _slice_type(op, type)
    return b(memref.SubViewOp.build(whole, *op.box, type))


@bufferizes(
    tensor.ExtractSliceOp,
    sharing=viewing(is_equivalent=False),
    window_read=Window.of,
    infer=_typed(_slice_type),
    **as_view(Window.of),
)
def convert_extract_slice(op: tensor.ExtractSliceOp, b: Converter) -> None:
    b.finish(op, _subview(b, op, b.buffer(op.source)))


def insert_slice(op: SliceInsertion, b: Converter, source: Value, dest: Value) -> None:
    if op not in b.plan.in_position:
        b.copy(source, _subview(b, op, dest))


def _replaces_all(op: SliceInsertion, at: int) -> bool:
    return at == 1 and op.covers(op.dest.tensor_type.shape)


def _parallel_sharing(op: SliceInsertion, conventions: Conventions) -> Sharing:
    """A source as large as the destination can only replace all of it."""
    is_whole = op.source.type is op.dest.type and op.dest.tensor_type.is_static
    return Sharing(written=[1], unread=[1] if is_whole else [], pinned=[1])


def _replaced_window(op: SliceInsertion, at: int) -> Window | None:
    return Window.of(op) if at == 1 else None


@bufferizes(
    tensor.ParallelInsertSliceOp,
    sharing=_parallel_sharing,
    place=lambda op, analysis: None,
    inserts=True,
    ignores=_replaces_all,
    window_spared=_replaced_window,
)
def leave_to_forall(op: tensor.ParallelInsertSliceOp, b: Converter) -> None:
    """All sources must be safe before the first is written, so `convert_forall` takes these together."""


@bufferizes(
    tensor.InsertSliceOp,
    sharing=updating(1),
    place=as_insertion,
    inserts=True,
    ignores=_replaces_all,
    window_spared=_replaced_window,
)
def convert_insert_slice(op: tensor.InsertSliceOp, b: Converter) -> None:
    source, dest = b.source_and_dest(op)
    insert_slice(op, b, source, dest)
    b.finish(op, dest)


def _expanded_type(op: tensor.ExpandShapeOp, source: MemRefType) -> Type:
    groups, shape = op.reassociation, op.result.tensor_type.shape
    type = memref.ExpandShapeOp.expanded_type(source, shape if groups else [1] * len(shape), groups)
    assert type is not None
    return type


@bufferizes(
    tensor.ExpandShapeOp, sharing=viewing(is_equivalent=True), infer=_typed(_expanded_type), **as_view(lambda op: op)
)
def convert_expand_shape(op: tensor.ExpandShapeOp, b: Converter) -> None:
    source, groups = b.buffer(op.src), op.reassociation
    sizes = [op.result_size(b, 0, dim) if groups else 1 for dim in range(op.result.tensor_type.rank)]
    b.finish(op, b(memref.ExpandShapeOp.build(source, groups, sizes, _expanded_type(op, source.memref_type))))


def _collapsed_type(op: tensor.CollapseShapeOp, source: MemRefType) -> Type:
    whole = source if op.reassociation else source.with_shape([1] * source.rank)
    type = memref.CollapseShapeOp.collapsed_type(whole, op.reassociation, proven=True)
    return cast_type(type, op.result.type) if type else _dense_type(op, source)


def _dense_type(op: Operation, source: Type) -> Type:
    return buffer_type(op.result.type, True, memory_space(source))


@bufferizes(
    tensor.CollapseShapeOp,
    sharing=viewing(is_equivalent=True, reads=True),
    infer=_typed(_collapsed_type),
    **as_view(lambda op: op),
)
def convert_collapse_shape(op: tensor.CollapseShapeOp, b: Converter) -> None:
    source, groups = b.buffer(op.src), op.reassociation
    if not groups:
        source = b.cast(source, source.memref_type.with_shape([1] * source.memref_type.rank))
    type = source.memref_type
    is_trivial = b.options.whole_program and all(sum(type.shape[dim] != 1 for dim in group) <= 1 for group in groups)
    if memref.CollapseShapeOp.collapsed_type(type, groups, proven=not is_trivial) is None:
        source = b.row_major(source) if b.options.whole_program else b.duplicate(op.src)
    b.finish(op, b(memref.CollapseShapeOp.build(source, groups)))


@bufferizes(tensor.ReshapeOp, sharing=viewing(is_equivalent=True), infer=_typed(_dense_type), **as_view(lambda op: op))
def convert_reshape(op: tensor.ReshapeOp, b: Converter) -> None:
    source, shape = b.operands(op)
    if b.options.whole_program:
        source, shape = b.row_major(source), b.row_major(shape)
    elif isinstance(source.type, MemRefType) and source.type.layout is not None:
        source = b.duplicate(op.source)
    b.finish(op, b(memref.ReshapeOp(b.row_major(source), shape, type=_dense_type(op, source.type))))
