"""Sizes, strides and offsets: reading them, and giving them anew."""

from __future__ import annotations

import pyopt.dialects.common.shaped.rewrites  # noqa: F401 (its rules come first)
from pyopt.dialects import arith
from pyopt.dialects.arith.index_math import as_index
from pyopt.dialects.common.mixed import dynamic_part, join_mixed
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.slices import without
from pyopt.dialects.memref import (
    Allocation,
    CastOp,
    DimOp,
    ExtractStridedMetadataOp,
    LoadOp,
    ReinterpretCastOp,
    ReshapeOp,
    SubViewOp,
    ViewOp,
    can_cast,
    fold_operand_casts,
    is_strided,
    strides_and_offset,
)
from pyopt.ir import DYNAMIC, Builder, MemRefType, Operation, Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(DimOp)
def size_operand(op: DimOp) -> Folded:
    """dim(alloc(n), 0) -> n, and likewise for view and subview."""
    dim, source = op.known_dim, op.source.op
    if dim is None:
        return None
    if isinstance(source, Allocation):
        sizes = source.mixed_sizes
    elif isinstance(source, ViewOp):
        sizes = join_mixed(source.result.memref_type.shape, source.sizes)
    elif isinstance(source, SubViewOp):
        sizes = without(source.mixed_sizes, source.dropped_dims)
    else:
        return fold_operand_casts(op)
    size = sizes[dim]
    return size if isinstance(size, Value) else arith.constant_attr(size)


def _is_defined_before(value: Value, op: Operation, user: Operation) -> bool:
    """Whether `value` is visible at `op`, given that both are at `user`."""
    if value.block is op.block:
        return value.op is None or value.op.is_before(op)
    home = value.block.parent if value.block else None
    return user.block is op.block or any(outer.parent and outer.parent.parent is home for outer in op.ancestors())


@canonicalizes(DimOp)
def dim_of_reshape(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(reshape(m, shape), i) -> load(shape, i), right after the reshape since `shape` may change later."""
    reshape = op.source.producer(ReshapeOp)
    if not reshape or not _is_defined_before(op.index, reshape, op):
        return False
    rewriter.move_after(reshape)
    return rewriter.replace(op, as_index(rewriter, rewriter(LoadOp(reshape.shape, [op.index]))))


@folds(ExtractStridedMetadataOp)
def static_metadata(op: ExtractStridedMetadataOp) -> Folded:
    """What the type tells becomes a constant, and then metadata(cast(m)) -> metadata(m).

    Unlike other folds this one inserts ops, since it replaces only some of the results.
    """
    offsets, sizes, strides = op.known_box
    changed = False
    for result, known in zip(op.results[1:], (*offsets, *sizes, *strides)):
        if isinstance(known, int) and result.uses:
            result.replace_uses(arith.constant(Builder(op), known))
            changed = True
    cast = op.source.producer(CastOp)
    if cast and isinstance(cast.source.type, MemRefType) and is_strided(cast.source.type):
        op.source = cast.source
        return True
    return changed


@folds(ReinterpretCastOp)
def reinterpret_earlier_view(op: ReinterpretCastOp) -> Folded:
    """reinterpret_cast(view(m)) -> reinterpret_cast(m), for casts and for subviews that start where m does."""
    view = op.source.op
    if isinstance(view, ReinterpretCastOp | CastOp) or (isinstance(view, SubViewOp) and view.has_zero_offsets):
        op.source = view.source
        return True
    return False


@folds(ReinterpretCastOp)
def reinterpret_as_same_type(op: ReinterpretCastOp) -> Folded:
    """reinterpret_cast(m : T) : T -> m, when T has offset 0 and leaves nothing open."""
    type = op.result.memref_type
    strides, offset = strides_and_offset(type)
    return op.source.type is type and type.is_static and offset == 0 and DYNAMIC not in strides and op.source


@canonicalizes(ReinterpretCastOp)
def reinterpret_base_buffer(op: ReinterpretCastOp, rewriter: Rewriter) -> bool:
    """reinterpret_cast(base_buffer(m), ...) -> reinterpret_cast(m, ...), or m if that is all of m's metadata."""
    metadata = op.source.producer(ExtractStridedMetadataOp)
    if not metadata:
        return False
    if op.box.simplified() == metadata.known_box and can_cast(metadata.source.type, op.result.type):
        return replace_with_cast(rewriter, op, metadata.source)
    op.source = metadata.source
    rewriter.modified(metadata)
    return True


@canonicalizes(ReinterpretCastOp)
def reinterpret_with_constants(op: ReinterpretCastOp, rewriter: Rewriter) -> bool:
    """reinterpret_cast(m, constants) -> cast(reinterpret_cast(m, numbers))"""
    box = op.box.with_valid_constants()
    if sum(len(dynamic_part(items)) for items in box) == len(op.operands) - 1:
        return False
    return replace_with_cast(rewriter, op, ReinterpretCastOp.build(op.source, box.offsets[0], box.sizes, box.strides))
