"""Lowers `vector.broadcast` to splats of one row."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.ir import VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import (
    broadcast,
    extract,
    from_rows,
    has_rows,
    insert,
    poison,
    row_type,
    without_leading,
)


@pattern(vector.BroadcastOp)
def unroll_broadcast(op: vector.BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(v)[i] -> broadcast(v), broadcast(v[0]) or broadcast(v[i]), as v's leading dimension has it."""
    source, type = op.source, op.vector.vector_type
    if source.type is type:
        return rewriter.replace(op, source)
    if not isinstance(source.type, VectorType):
        return False
    if type.rank == 1:
        return rewriter.replace(op, broadcast(rewriter, extract(rewriter, source, *[0] * source.type.rank), type))
    if type.scalable[0]:
        return False
    inner, count = without_leading(type), type.shape[0]
    if source.type.rank < type.rank:
        parts = iter([broadcast(rewriter, source, inner)] * count)
    elif source.type.shape[0] == 1:
        parts = iter([broadcast(rewriter, extract(rewriter, source, 0), inner)] * count)
    else:
        parts = (broadcast(rewriter, extract(rewriter, source, at), inner) for at in range(count))
    result = poison(rewriter, type)
    for at, part in enumerate(parts):
        result = insert(rewriter, part, result, at)
    return rewriter.replace(op, result)


@pattern(vector.BroadcastOp, benefit=2)
def repeat_one_row(op: vector.BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(scalar or row) -> the same row everywhere"""
    type = op.vector.vector_type
    if len(vector.dims_of(op.source.type)) > 1 or not has_rows(type):
        return False
    row = broadcast(rewriter, op.source, row_type(type))
    return rewriter.replace(op, from_rows(rewriter, type, [row] * (type.count // type.shape[-1])))


LOWER_BROADCAST = [unroll_broadcast]
