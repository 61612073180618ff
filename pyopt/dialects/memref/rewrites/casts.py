"""Casts, and the ops that can look through them."""

from __future__ import annotations

from pyopt.dialects.common.shaped.sizes import may_have_same_shape
from pyopt.dialects.memref import (
    AssumeAlignmentOp,
    AtomicRMWOp,
    CastOp,
    CopyOp,
    DeallocOp,
    DmaStartOp,
    DmaWaitOp,
    LoadOp,
    MemorySpaceCastOp,
    PrefetchOp,
    StoreOp,
    can_cast,
    cast_can_fold_into_consumer,
    fold_operand_casts,
)
from pyopt.ir import MemRefType, Operation
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(CastOp)
def cast_of_cast(op: CastOp) -> Folded:
    """cast(cast(m)) -> cast(m), when m is ranked."""
    inner = op.source.producer(CastOp)
    return inner is not None and can_cast(inner.source.type, op.dest.type) and fold_operand_casts(op)


@folds(MemorySpaceCastOp)
def space_cast_of_space_cast(op: MemorySpaceCastOp) -> Folded:
    """memory_space_cast(memory_space_cast(m)) -> memory_space_cast(m)"""
    if inner := op.source.producer(MemorySpaceCastOp):
        op.source = inner.source
    return inner is not None


@folds(CastOp, MemorySpaceCastOp)
def cast_to_same_type(op: CastOp | MemorySpaceCastOp) -> Folded:
    """cast(m : T) : T -> m"""
    return op.source.type is op.dest.type and op.source


@folds(AssumeAlignmentOp)
def repeated_assumption(op: AssumeAlignmentOp) -> Folded:
    """assume_alignment(assume_alignment(m, n), n) -> assume_alignment(m, n)"""
    inner = op.memref.producer(AssumeAlignmentOp)
    return inner is not None and inner.alignment == op.alignment and op.memref


@folds(LoadOp, PrefetchOp, AtomicRMWOp, DeallocOp, DmaStartOp, DmaWaitOp)
def access_through_cast(op: Operation) -> Folded:
    """load(cast(m)) -> load(m), when m is ranked."""
    return fold_operand_casts(op)


@folds(StoreOp)
def store_through_cast(op: StoreOp) -> Folded:
    """store(x, cast(m)) -> store(x, m). A cast that gives x stays."""
    return fold_operand_casts(op, keep=op.value)


@folds(CopyOp)
def copy_through_cast(op: CopyOp) -> Folded:
    """copy(cast(a), b) -> copy(a, b), when a is at least as static. Likewise for b."""
    for at, value in enumerate(op.operands):
        cast, other = value.producer(CastOp), op.operands[1 - at]
        if cast and cast_can_fold_into_consumer(cast) and may_have_same_shape(cast.source.type, other.type):
            op.set_operand(at, cast.source)
            return True
    return False


@canonicalizes(CopyOp)
def idle_copy(op: CopyOp, rewriter: Rewriter) -> bool:
    """A copy of no elements, or of a memref to itself, goes."""
    is_empty = any(isinstance(type, MemRefType) and 0 in type.shape for type in op.operand_types)
    return (is_empty or op.source is op.target) and rewriter.erase(op)
