"""Lowers strided slices, shuffles and interleaves to shuffles of rows."""

from __future__ import annotations

from operator import add

from pyopt.dialects import vector
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import (
    extract,
    from_rows,
    insert,
    poison,
    positions,
    shuffle,
)


@pattern(vector.ExtractStridedSliceOp)
def extract_slice_by_rows(op: vector.ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """extract_strided_slice -> a run of each row that it crosses."""
    whole, type = op.source.vector_type, op.result.vector_type
    if any(type.scalable[:-1]):
        return False
    *origin, start = [*op.offsets, *[0] * (whole.rank - len(op.offsets))]
    rows = [extract(rewriter, op.source, *map(add, origin, at)) for at in positions(type.shape[:-1])]
    if type.shape[-1] != whole.shape[-1]:
        rows = [shuffle(rewriter, row, row, range(start, start + type.shape[-1])) for row in rows]
    return rewriter.replace(op, from_rows(rewriter, type, rows))


@pattern(vector.InsertStridedSliceOp)
def insert_slice_by_rows(op: vector.InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert_strided_slice -> a blend with each row that it crosses."""
    part, whole = op.value_to_store.vector_type, op.dest.vector_type
    if any(whole.scalable[:-1]):
        return False
    (*origin, start), length, result = op.offsets, part.shape[-1], op.dest
    blend = [at - start if start <= at < start + length else length + at for at in range(whole.shape[-1])]
    for here, there in zip(positions(part.shape[:-1]), positions(op.box[:-1])):
        row, place = extract(rewriter, op.value_to_store, *here), list(map(add, origin, there))
        if length != whole.shape[-1]:
            row = shuffle(rewriter, row, extract(rewriter, result, *place), blend)
        result = insert(rewriter, row, result, *place)
    return rewriter.replace(op, result)


@pattern(vector.ShuffleOp)
def unroll_shuffle(op: vector.ShuffleOp, rewriter: Rewriter) -> bool:
    """shuffle(a, b)[i] -> a[mask[i]] or b[mask[i] - len(a)], for vectors of several dimensions."""
    first = op.v1.vector_type
    if first.rank <= 1:
        return False
    result = poison(rewriter, op.vector.type)
    for at, pick in enumerate(op.mask):
        if pick != vector.POISON_INDEX:
            source, place = (op.v1, pick) if pick < first.shape[0] else (op.v2, pick - first.shape[0])
            result = insert(rewriter, extract(rewriter, source, place), result, at)
    return rewriter.replace(op, result)


@pattern(vector.InterleaveOp)
def interleave_to_shuffle(op: vector.InterleaveOp, rewriter: Rewriter) -> bool:
    """interleave(a, b) -> shuffle(a, b) [0, n, 1, n + 1, ...]"""
    type = op.lhs.vector_type
    if type.rank > 1 or type.is_scalable:
        return False
    picks = [at for lane in range(type.count) for at in (lane, type.count + lane)]
    return rewriter.replace(op, shuffle(rewriter, op.lhs, op.rhs, picks))


@pattern(vector.DeinterleaveOp)
def deinterleave_to_shuffles(op: vector.DeinterleaveOp, rewriter: Rewriter) -> bool:
    """deinterleave(v) -> shuffle(v) [0, 2, ...], shuffle(v) [1, 3, ...]"""
    type = op.source.vector_type
    if type.rank > 1 or type.is_scalable:
        return False
    return rewriter.replace(op, [shuffle(rewriter, op.source, op.source, range(at, type.count, 2)) for at in (0, 1)])


LOWER_STRIDED_SLICES = [extract_slice_by_rows, insert_slice_by_rows]
INTERLEAVE_TO_SHUFFLE = [interleave_to_shuffle]
