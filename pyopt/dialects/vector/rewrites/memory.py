"""Loads and stores whose mask is known, whose lanes are consecutive, or whose memref is a cast."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects.vector import (
    CompressStoreOp,
    ExpandLoadOp,
    GatherOp,
    LoadOp,
    MaskedLoadOp,
    MaskedStoreOp,
    ScatterOp,
    StepOp,
    StoreOp,
    uniform_mask,
)
from pyopt.dialects.vector.memory import Access, LoadWithMask, StoreWithMask, fault_of_contiguous_access
from pyopt.ir import DenseElements, MemRefType
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(LoadOp, StoreOp, MaskedLoadOp, MaskedStoreOp)
def access_of_cast(op: Access) -> Folded:
    """access(cast(m)) -> access(m), unless only the cast says that the last stride is 1."""
    cast = op.base.producer(memref.CastOp)
    if cast is None or not isinstance(source := cast.source.type, MemRefType):
        return None
    if fault_of_contiguous_access(source, op.vector_type) and memref.has_unit_inner_stride(op.base.memref_type):
        return None
    return memref.fold_operand_casts(op)


@canonicalizes(MaskedLoadOp, ExpandLoadOp, GatherOp)
def load_of_no_lane(op: LoadWithMask | GatherOp, rewriter: Rewriter) -> bool:
    """load(all false, pass_thru) -> pass_thru"""
    if isinstance(op, GatherOp) and op.is_masked:
        return False
    return uniform_mask(op.mask) is False and rewriter.replace(op, op.pass_thru)


@canonicalizes(MaskedStoreOp, CompressStoreOp, ScatterOp)
def store_of_no_lane(op: StoreWithMask | ScatterOp, rewriter: Rewriter) -> bool:
    """store(all false) -> nothing"""
    return uniform_mask(op.mask) is False and rewriter.replace(op, [op.base] * len(op.results))


def _is_plain(op: LoadWithMask | StoreWithMask) -> bool:
    """Whether the access could do without its mask."""
    if isinstance(op, ExpandLoadOp | CompressStoreOp) and op.vector_type.rank != 1:
        return False
    return uniform_mask(op.mask) is True and not fault_of_contiguous_access(op.base.memref_type, op.vector_type)


@canonicalizes(LoadWithMask)
def load_of_all_lanes(op: LoadWithMask, rewriter: Rewriter) -> bool:
    """maskedload(all true) -> load, and likewise expandload."""
    return _is_plain(op) and rewriter.replace(op, LoadOp(op.base, op.indices, type=op.result.type))


@canonicalizes(StoreWithMask)
def store_of_all_lanes(op: StoreWithMask, rewriter: Rewriter) -> bool:
    """maskedstore(all true) -> store, and likewise compressstore."""
    return _is_plain(op) and rewriter.replace(op, StoreOp(op.value_to_store, op.base, op.indices))


def _is_contiguous(op: GatherOp | ScatterOp) -> bool:
    """Whether the lanes are at 0, 1, 2, ... in a memref."""
    base, type, constant = op.base.type, op.indices.vector_type, op.indices.constant
    if not isinstance(base, MemRefType) or not memref.has_unit_inner_stride(base) or type.rank != 1 or type.is_scalable:
        return False
    if not isinstance(constant, DenseElements):
        return isinstance(op.indices.op, StepOp)
    return (type.count == 1 or not constant.is_splat) and constant.integers() == list(range(type.count))


@canonicalizes(GatherOp)
def contiguous_gather(op: GatherOp, rewriter: Rewriter) -> bool:
    """gather(m, step) -> maskedload(m)"""
    if op.is_masked or not _is_contiguous(op):
        return False
    return rewriter.replace(op, MaskedLoadOp(op.base, op.offsets, op.mask, op.pass_thru))


@canonicalizes(ScatterOp)
def contiguous_scatter(op: ScatterOp, rewriter: Rewriter) -> bool:
    """scatter(m, step) -> maskedstore(m)"""
    return _is_contiguous(op) and rewriter.replace(op, MaskedStoreOp(op.base, op.offsets, op.mask, op.value_to_store))
