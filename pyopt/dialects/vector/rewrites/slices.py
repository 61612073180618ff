"""Rewrites of `vector.extract_strided_slice` and `vector.insert_strided_slice`."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.vector import (
    BroadcastOp,
    ConstantMaskOp,
    CreateMaskOp,
    ExtractOp,
    ExtractStridedSliceOp,
    InsertStridedSliceOp,
    ShapeCastOp,
    dims_of,
)
from pyopt.dialects.vector.rewrites.matchers import (
    LARGE_CONSTANT,
    WALK_LIMIT,
    box_rows,
    constant_runs,
    overwritten,
    reroute,
    splat_scalar,
)
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import DenseElements, Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _all_offsets(op: ExtractStridedSliceOp) -> list[int]:
    return [*op.offsets, *[0] * (op.source.vector_type.rank - len(op.offsets))]


@folds(ExtractStridedSliceOp, InsertStridedSliceOp)
def whole_slice(op: ExtractStridedSliceOp | InsertStridedSliceOp) -> Folded:
    """slice(v) -> v and insert_slice(v, w) -> v, if the slice is everything."""
    return op.operands[0] if op.operands[0].type is op.result.type else None


@folds(ExtractStridedSliceOp)
def slice_of_inserted_slice(op: ExtractStridedSliceOp) -> Folded:
    """slice(insert_slice(x, v)) -> slice(x), if x has all of it. Inserts elsewhere are skipped."""
    insert, offsets, sizes = op.source.producer(InsertStridedSliceOp), _all_offsets(op), op.result.vector_type.shape
    for _ in range(WALK_LIMIT):
        if insert is None or insert.value_to_store.vector_type.rank != len(sizes):
            return None
        inside = [at - start for at, start in zip(offsets, insert.offsets)]
        spans = list(zip(inside, sizes, insert.box))
        if all(0 <= at <= extent - size for at, size, extent in spans):
            op.offsets = inside[: len(op.offsets)]
            return reroute(op, insert.value_to_store)
        if all(-size < at < extent for at, size, extent in spans):
            return None
        insert = insert.dest.producer(InsertStridedSliceOp)
    return None


@folds(ExtractStridedSliceOp)
def slice_of_constant(op: ExtractStridedSliceOp) -> Folded:
    """slice(constant) -> constant"""
    constant, type = op.source.constant, op.result.vector_type
    if not isinstance(constant, DenseElements):
        return None
    if constant.is_splat:
        return constant.reshaped(type)
    return constant_runs(constant, box_rows(_all_offsets(op), type.shape, constant.type.shape), type.shape[-1], type)


@canonicalizes(ExtractStridedSliceOp)
def slice_of_create_mask(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """slice(create_mask(n), p) -> create_mask(max(n, 0) - p). Without the `max`, a very negative n would wrap."""
    mask = op.source.producer(CreateMaskOp)
    if mask is None:
        return False

    def rest(size: Value, offset: int) -> Value:
        clamped = rewriter(arith.MaxSIOp(size, arith.constant(rewriter, 0)))
        return rewriter(arith.SubIOp(clamped, arith.constant(rewriter, offset)))

    sizes = [rest(size, at) if at else size for size, at in zip(mask.sizes, op.offsets)]
    return rewriter.replace(op, CreateMaskOp([*sizes, *mask.sizes[len(sizes) :]], type=op.result.type))


@canonicalizes(ExtractStridedSliceOp)
def slice_of_constant_mask(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """slice(constant_mask [n], p) -> constant_mask [n - p]"""
    mask, type = op.source.producer(ConstantMaskOp), op.result.vector_type
    if mask is None:
        return False
    sizes = [size - at for size, at in zip(mask.mask_dim_sizes, _all_offsets(op))]
    return rewriter.replace(op, ConstantMaskOp.build(sizes, type))


@canonicalizes(ExtractStridedSliceOp)
def slice_of_broadcast(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """slice(broadcast(x)) -> broadcast(slice(x))"""
    broadcast, type = op.source.producer(BroadcastOp), op.result.vector_type
    if broadcast is None:
        return False
    source, old = broadcast.source, dims_of(broadcast.source.type)
    added = type.rank - len(old)
    box = [
        (0, 1) if dim == UNIT_DIM else (at, size)
        for dim, at, size in zip(old, _all_offsets(op)[added:], type.shape[added:])
    ]
    if any(size != extent for (_, size), (extent, _) in zip(box, old)):
        box = box[: len(op.offsets) - added]
        source = rewriter(ExtractStridedSliceOp.build(source, [at for at, _ in box], [size for _, size in box]))
    return rewriter.replace(op, BroadcastOp(source, type=type))


@canonicalizes(ExtractStridedSliceOp)
def contiguous_slice(op: ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """slice(v, p) -> shape_cast(v[p]), if it takes one index of each outer dimension and all of the inner ones."""
    whole, sizes = op.source.vector_type, op.sizes
    cut = max((dim + 1 for dim, size in enumerate(sizes) if size != whole.shape[dim]), default=0)
    if whole.is_scalable or cut in (0, whole.rank) or any(size != 1 for size in sizes[:cut]):
        return False
    while cut < len(sizes) - 1 and sizes[cut] == 1:
        cut += 1
    part = rewriter(ExtractOp.build(op.source, op.offsets[:cut]))
    return rewriter.replace(op, ShapeCastOp(part, type=op.result.type))


@canonicalizes(InsertStridedSliceOp)
def insert_slice_of_same_splat(op: InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(broadcast(s), broadcast(s)) -> broadcast(s), for a scalar s."""
    scalar = splat_scalar(op.dest)
    return scalar is not None and splat_scalar(op.value_to_store) is scalar and rewriter.replace(op, op.dest)


@canonicalizes(InsertStridedSliceOp)
def slice_put_back(op: InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(slice(v, p), v, p) -> v"""
    inner = op.value_to_store.producer(ExtractStridedSliceOp)
    if inner is None or inner.source is not op.dest or inner.offsets != op.offsets:
        return False
    return rewriter.replace(op, op.dest)


@canonicalizes(InsertStridedSliceOp)
def insert_slice_of_constants(op: InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(constant, constant) -> constant"""
    whole, part = op.dest.constant, op.value_to_store.constant
    if not isinstance(whole, DenseElements) or not isinstance(part, DenseElements) or op.dest.vector_type.is_scalable:
        return False
    if whole.type.count > LARGE_CONSTANT and not op.dest.has_one_use:
        return False
    result = overwritten(whole, part, box_rows(op.offsets, op.box, whole.type.shape), op.box[-1])
    return result is not None and rewriter.replace(op, arith.ConstantOp(value=result))
