"""Masks that are known, and masks seen through transposes and shape casts."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.vector import (
    ConstantMaskOp,
    CreateMaskOp,
    MaskOp,
    ShapeCastOp,
    TransposeOp,
    VectorScaleOp,
    uniform_mask,
)
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def vscale_multiple(value: Value) -> int | None:
    """`n`, for `vscale * n`."""
    op = value.op
    if isinstance(op, arith.MulIOp):
        for scale, factor in (op.operands, op.operands[::-1]):
            if isinstance(scale.op, VectorScaleOp):
                return factor.constant_int
    return 1 if isinstance(op, VectorScaleOp) else None


@folds(ConstantMaskOp)
def uniform_constant_mask(op: ConstantMaskOp) -> Folded:
    """constant_mask -> splat, if all lanes or none are set."""
    is_set = uniform_mask(op.result)
    return None if is_set is None else arith.constant_attr(is_set, op.result.type)


@canonicalizes(CreateMaskOp)
def create_mask_of_constants(op: CreateMaskOp, rewriter: Rewriter) -> bool:
    """create_mask(constants) -> constant_mask. A multiple of vscale counts where it covers its dimension."""
    type, sizes = op.result.vector_type, []
    for value, (extent, scalable) in zip(op.sizes, type.dims or [UNIT_DIM]):
        if (size := value.constant_int) is not None:
            if scalable and size >= 0:
                return False
        elif (size := vscale_multiple(value)) is None or size < extent:
            return False
        sizes.append(size)
    return rewriter.replace(op, ConstantMaskOp.build(sizes, type))


@canonicalizes(TransposeOp)
def transpose_of_mask(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(create_mask(m, n)) -> create_mask(n, m), and likewise constant_mask."""
    mask, type = op.vector.op, op.result.vector_type
    if isinstance(mask, CreateMaskOp) and type.rank:
        return rewriter.replace(op, CreateMaskOp([mask.sizes[dim] for dim in op.permutation], type=type))
    if isinstance(mask, ConstantMaskOp) and type.rank:
        return rewriter.replace(op, ConstantMaskOp.build([mask.mask_dim_sizes[dim] for dim in op.permutation], type))
    return False


@canonicalizes(ShapeCastOp)
def shape_cast_of_mask(op: ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast(create_mask(n, 1)) -> create_mask(n), for trailing dimensions of size 1, and constant_mask."""
    mask, type = op.source.op, op.result.vector_type
    if not isinstance(mask, CreateMaskOp | ConstantMaskOp):
        return False
    dims = op.source.vector_type.dims
    kept = max((dim + 1 for dim, size in enumerate(dims) if size != UNIT_DIM), default=1)
    if type.dims != dims[:kept] or kept >= len(dims):
        return False
    if isinstance(mask, ConstantMaskOp):
        return rewriter.replace(op, ConstantMaskOp.build(mask.mask_dim_sizes[:kept], type))
    if any(size.constant_int != 1 for size in mask.sizes[kept:]):
        return False
    return rewriter.replace(op, CreateMaskOp(mask.sizes[:kept], type=type))


@folds(MaskOp)
def idle_mask(op: MaskOp) -> Folded:
    """mask(all true) { op } -> op, and mask { yield xs } -> xs"""
    inner = op.maskable_op
    if inner is None:
        return None if op.passthru else list(op.mask_region.terminator.operands)
    if not uniform_mask(op.mask):
        return None
    inner.move_before(op)
    return inner.results


@canonicalizes(MaskOp)
def empty_mask_with_passthru(op: MaskOp, rewriter: Rewriter) -> bool:
    """mask(m, passthru) { yield x } -> select(m, x, passthru)"""
    if op.maskable_op or op.passthru is None or len(op.results) != 1:
        return False
    if arith.same_shape_of_i1(op.passthru.type) is not op.mask.type:
        return False
    return rewriter.replace(op, arith.SelectOp(op.mask, op.mask_region.terminator.operands[0], op.passthru))
