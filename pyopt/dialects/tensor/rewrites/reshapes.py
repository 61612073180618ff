"""Reshapes of constants, of listed elements and of casts."""

from __future__ import annotations

from pyopt.dialects.common.shaped.casting import cast_to, replace_with_cast
from pyopt.dialects.common.shaped.reshapes import collapsed_shape
from pyopt.dialects.common.shaped.slices import known_or, natural_constants
from pyopt.dialects.tensor import (
    CollapseShapeOp,
    DimOp,
    ExpandShapeOp,
    ExtractSliceOp,
    FromElementsOp,
    GatherOp,
    ReshapeOp,
    SplatOp,
    cast_can_fold_into_consumer,
)
from pyopt.ir import DYNAMIC, DenseElements, Operation, TensorType, Value, compatible_shapes
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

Reassociating = CollapseShapeOp | ExpandShapeOp


@folds(ExtractSliceOp, GatherOp, ReshapeOp, benefit=2)
def rearranged_splat(op: Operation) -> Folded:
    """op(dense<c>) -> dense<c>, for a static result."""
    constant, type = op.operands[0].constant, op.result.type
    is_static = isinstance(type, TensorType) and type.is_static
    return isinstance(constant, DenseElements) and constant.is_splat and is_static and constant.reshaped(type)


def _keeps_count(op: Reassociating) -> bool:
    """Only a reshape to or from rank 0 can fail this."""
    source, result = op.src.tensor_type, op.result.tensor_type
    return source.is_static and result.is_static and source.count == result.count


@folds(CollapseShapeOp, ExpandShapeOp)
def reshaped_constant(op: Reassociating) -> Folded:
    """reshape(dense<...>) -> dense<...>"""
    constant = op.src.constant
    return isinstance(constant, DenseElements) and _keeps_count(op) and constant.reshaped(op.result.type)


@canonicalizes(CollapseShapeOp, ExpandShapeOp)
def reshaped_elements(op: Reassociating, rewriter: Rewriter) -> bool:
    """reshape(splat(x)) -> splat(x) and reshape(from_elements(xs)) -> from_elements(xs), for static shapes."""
    source = op.src.op
    if not isinstance(source, SplatOp | FromElementsOp) or not _keeps_count(op):
        return False
    return rewriter.replace(op, source.create(source.operands, op.result_types))


@canonicalizes(CollapseShapeOp)
def collapse_of_cast(op: CollapseShapeOp, rewriter: Rewriter) -> bool:
    """collapse(cast(t)) -> cast(collapse(t)), when t is at least as static."""
    cast = op.src.op
    if not cast or not cast_can_fold_into_consumer(cast):
        return False
    (source,) = cast.operands
    type = op.result.tensor_type.with_shape(collapsed_shape(source.tensor_type.shape, op.reassociation))
    if type is not op.result.type:
        return replace_with_cast(rewriter, op, op.build(source, op.reassociation, type))
    op.src = source
    rewriter.modified(cast)
    return True


@canonicalizes(ExpandShapeOp)
def expand_of_cast(op: ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(cast(t), constants) -> cast(expand(cast(t), numbers)), in the groups whose size t has statically."""
    cast = op.src.op
    if not cast or not cast_can_fold_into_consumer(cast):
        return False
    known, result = cast.operands[0].tensor_type.shape, op.result.tensor_type
    sizes = known_or(result.shape, op.mixed_output_shape)
    constants, shape = natural_constants(sizes), list(result.shape)
    for size, group in zip(known, op.reassociation):
        for dim in group:
            if size != DYNAMIC and isinstance(number := constants[dim], int) and number >= 0:
                sizes[dim] = shape[dim] = number
    source_shape = collapsed_shape(shape, op.reassociation)
    if tuple(shape) == result.shape or not compatible_shapes(known, source_shape):
        return False
    source = cast_to(rewriter, op.src, op.src.tensor_type.with_shape(source_shape))
    return replace_with_cast(rewriter, op, op.build(source, op.reassociation, sizes, result.with_shape(shape)))


@folds(ReshapeOp)
def reshape_of_reshape(op: ReshapeOp) -> Folded:
    """reshape(reshape(t, a), b) -> reshape(t, b)"""
    if inner := op.source.producer(ReshapeOp):
        op.source = inner.source
    return inner is not None


def _is_size_of(size: Value, tensor: Value, dim: int) -> bool:
    if (number := size.constant_int) is not None:
        return number == tensor.tensor_type.shape[dim]
    query = size.producer(DimOp)
    return query is not None and query.source is tensor and query.index.constant_int == dim


@folds(ReshapeOp)
def reshape_to_own_sizes(op: ReshapeOp) -> Folded:
    """reshape(t, sizes of t) -> t. Below rank 2 there are no other sizes."""
    type, sizes = op.source.type, op.shape.producer(FromElementsOp)
    if type is not op.result.type or not isinstance(type, TensorType):
        return None
    if type.rank < 2:
        return op.source
    return (
        sizes is not None
        and all(_is_size_of(size, op.source, dim) for dim, size in enumerate(sizes.operands))
        and op.source
    )
