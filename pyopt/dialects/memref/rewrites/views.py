"""Subviews, reshapes, transposes and views of bytes."""

from __future__ import annotations

from pyopt.dialects.common.mixed import dynamic_part, static_part
from pyopt.dialects.common.shaped.casting import more_static_sizes, replace_with_cast
from pyopt.dialects.common.shaped.reshapes import collapsed_shape
from pyopt.dialects.common.shaped.slices import Box, natural_constants
from pyopt.dialects.memref import (
    CastOp,
    CollapseShapeOp,
    ExpandShapeOp,
    SubViewOp,
    TransposeOp,
    ViewOp,
    can_cast,
    cast_can_fold_into_consumer,
    has_identity_layout,
    strides_and_offset,
    subview_type,
)
from pyopt.ir import DYNAMIC, MemRefType, Operation, Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _more_static_source(value: Value) -> Value | None:
    """What a cast that only forgets things was given."""
    return value.op.operands[0] if value.op and cast_can_fold_into_consumer(value.op) else None


def _replace_view(rewriter: Rewriter, op: Operation, new: Operation) -> bool:
    """Declines where the two types contradict each other, as in a program whose behaviour is undefined."""
    if not can_cast(new.result.type, op.result.type):
        new.erase()
        return False
    if new.result.type is op.result.type:
        new.attrs = op.attrs | new.attrs
    return replace_with_cast(rewriter, op, new)


@folds(SubViewOp)
def subview_of_same_type(op: SubViewOp) -> Folded:
    """subview(m : T) : T -> m, when T leaves nothing open or m is a subview of the same sizes."""
    type = op.result.memref_type
    if op.source.type is not type:
        return None
    strides, offset = strides_and_offset(type)
    if type.is_static and (type.layout is None or DYNAMIC not in (offset, *strides)):
        return op.source
    inner = op.source.producer(SubViewOp)
    is_whole = inner and inner.mixed_sizes == op.mixed_sizes and op.has_zero_offsets and op.has_unit_strides
    return op.source if is_whole else None


def _replace_subview(rewriter: Rewriter, op: SubViewOp, source: Value, box: Box) -> bool:
    if box.overrun(source.memref_type.shape):
        return False
    new = SubViewOp.build(source, *box, subview_type(source.memref_type, box, op.dropped_dims))
    return _replace_view(rewriter, op, new)


@canonicalizes(SubViewOp)
def subview_with_constants(op: SubViewOp, rewriter: Rewriter) -> bool:
    """subview(m, constants) -> cast(subview(m, numbers))"""
    box = op.box.with_more_numbers()
    return box is not None and _replace_subview(rewriter, op, op.source, box)


@canonicalizes(SubViewOp)
def subview_of_cast(op: SubViewOp, rewriter: Rewriter) -> bool:
    """subview(cast(m)) -> cast(subview(m)), when m is at least as static."""
    source = _more_static_source(op.source)
    return source is not None and not op.has_constant_operand and _replace_subview(rewriter, op, source, op.box)


@canonicalizes(SubViewOp)
def subview_of_everything(op: SubViewOp, rewriter: Rewriter) -> bool:
    """subview(m, all of m) -> cast(m)"""
    source = op.source.memref_type
    return op.covers(source.shape) and can_cast(source, op.result.type) and replace_with_cast(rewriter, op, op.source)


@canonicalizes(CollapseShapeOp)
def collapse_of_cast(op: CollapseShapeOp, rewriter: Rewriter) -> bool:
    """collapse(cast(m)) -> cast(collapse(m)), when m is at least as static."""
    source = _more_static_source(op.src)
    if source is None or (type := op.collapsed_type(source.memref_type, op.reassociation)) is None:
        return False
    return _replace_view(rewriter, op, op.build(source, op.reassociation, type))


@canonicalizes(ExpandShapeOp)
def expand_of_cast(op: ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(cast(m)) -> cast(expand(m)), when m is at least as static and the constant sizes fit it."""
    source = _more_static_source(op.src)
    if source is None:
        return False
    sizes = natural_constants(op.mixed_output_shape)
    if collapsed_shape(static_part(sizes), op.reassociation) != source.memref_type.shape:
        return False
    return _replace_view(rewriter, op, op.build(source, op.reassociation, sizes))


@folds(TransposeOp)
def identity_transpose(op: TransposeOp) -> Folded:
    """transpose(m, identity) -> m"""
    return op.permutation.is_identity and op.value.type is op.result.type and op.value


@folds(TransposeOp)
def transpose_of_transpose(op: TransposeOp) -> Folded:
    """transpose(transpose(m, p), q) -> transpose(m, q after p)"""
    if inner := op.value.producer(TransposeOp):
        op.value, op.permutation = inner.value, op.permutation.compose(inner.permutation)
    return inner is not None


@folds(ViewOp)
def view_of_same_type(op: ViewOp) -> Folded:
    """view(m : T, 0) : T -> m, when T is static."""
    type = op.result.memref_type
    return op.source.type is type and type.is_static and op.byte_shift.constant_int == 0 and op.source


@canonicalizes(ViewOp)
def view_with_constants(op: ViewOp, rewriter: Rewriter) -> bool:
    """view(m, shift, 4) : ? -> cast(view(m, shift) : 4)"""
    old = op.result.memref_type
    sizes = more_static_sizes(old.shape, op.sizes)
    return sizes is not None and replace_with_cast(
        rewriter, op, ViewOp(op.source, op.byte_shift, dynamic_part(sizes), type=old.with_shape(static_part(sizes)))
    )


@canonicalizes(ViewOp)
def view_of_cast(op: ViewOp, rewriter: Rewriter) -> bool:
    """view(cast(m)) -> view(m), when m is ranked and row-major."""
    cast = op.source.producer(CastOp)
    if not cast or not isinstance(cast.source.type, MemRefType) or not has_identity_layout(cast.source.type):
        return False
    return rewriter.replace(op, ViewOp(cast.source, op.byte_shift, op.sizes, type=op.result.type))
