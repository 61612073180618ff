"""Finding a size without the tensor that has it."""

from __future__ import annotations

import pyopt.dialects.common.shaped.rewrites  # noqa: F401 (its rules come first)
from pyopt.define import DestinationStyle
from pyopt.dialects import arith
from pyopt.dialects.arith.index_math import as_index
from pyopt.dialects.tensor import (
    CastOp,
    DimOp,
    EmptyOp,
    ExtractOp,
    ExtractSliceOp,
    GenerateOp,
    ReshapeOp,
    fold_operand_casts,
)
from pyopt.ir import TensorType
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(DimOp)
def size_operand(op: DimOp) -> Folded:
    """dim(generate(n), 0) -> n, and likewise for a slice that drops no dimension."""
    dim, source = op.known_dim, op.source.op
    if dim is None:
        return None
    if isinstance(source, GenerateOp) or (isinstance(source, ExtractSliceOp) and not source.dropped_dims):
        size = source.mixed_sizes[dim]
        return arith.constant_attr(size) if isinstance(size, int) else size
    return fold_operand_casts(op)


@canonicalizes(DimOp)
def dim_of_cast(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(cast(t), i) -> dim(t, i)"""
    cast = op.source.producer(CastOp)
    if not cast or (isinstance(cast.source.type, TensorType) and not cast.source.type.rank):
        return False
    return rewriter.replace(op, DimOp(cast.source, op.index))


@canonicalizes(DimOp)
def dim_of_update(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(op(outs = t), i) -> dim(t, i)"""
    if update := op.source.producer(DestinationStyle):
        op.source = update.tied_init(op.source)
        rewriter.modified(update)
    return update is not None


@canonicalizes(DimOp)
def dim_of_reshape(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(reshape(t, shape), i) -> extract(shape, i)"""
    reshape = op.source.producer(ReshapeOp)
    return reshape is not None and rewriter.replace(
        op, as_index(rewriter, rewriter(ExtractOp(reshape.shape, [op.index])))
    )


@canonicalizes(DimOp)
def dim_of_empty(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(empty(n), 0) -> n"""
    empty, dim = op.source.producer(EmptyOp), op.known_dim
    return (
        empty is not None and dim is not None and rewriter.replace(op, arith.as_value(rewriter, empty.mixed_sizes[dim]))
    )
