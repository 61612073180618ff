"""Lowers `vector.scan` to elementwise arithmetic on slices."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import vector
from pyopt.dialects.arith.index_math import advanced
from pyopt.dialects.scf.building import count_to
from pyopt.ir import Value
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import broadcast, extract, insert, lane_count, reshape, zeros


@pattern(vector.ScanOp)
def scan_by_slices(op: vector.ScanOp, rewriter: Rewriter) -> bool:
    """dest[i] = dest[i - 1] <kind> source[i], or source[i - 1] for an exclusive scan."""
    type, dim = op.source.vector_type, op.reduction_dim
    if type.scalable[dim]:
        return False
    sizes = [1 if each == dim else size for each, size in enumerate(type.shape)]
    places = [[at if each == dim else 0 for each in range(type.rank)] for at in range(type.shape[dim])]
    result = zeros(rewriter, type)
    total = previous = op.initial_value
    for at, offsets in enumerate(places):
        current = rewriter(vector.ExtractStridedSliceOp.build(op.source, offsets, sizes))
        if at:
            total = vector.combine(rewriter, op.kind, total, current if op.inclusive else previous)
        elif op.inclusive:
            total = current
        else:
            total = (reshape if type.rank > 1 else broadcast)(rewriter, op.initial_value, current.type)
        result = rewriter(vector.InsertStridedSliceOp.build(total, result, offsets))
        previous = current
    if type.rank > 1:
        return rewriter.replace(op, [result, reshape(rewriter, total, op.initial_value.type)])
    return rewriter.replace(op, [result, broadcast(rewriter, extract(rewriter, total, 0), op.initial_value.type)])


@pattern(vector.ScanOp)
def scan_of_scalable_row(op: vector.ScanOp, rewriter: Rewriter) -> bool:
    """scan(scalable row) -> a loop over its lanes"""
    source, type = op.source, op.source.vector_type
    if type.scalable != (True,):
        return False
    first = extract(rewriter, source, 0) if op.inclusive else extract(rewriter, op.initial_value)

    def step(lane: Value, carried: Sequence[Value]) -> list[Value]:
        following = advanced(rewriter, lane, 1)
        total = vector.combine(
            rewriter, op.kind, carried[1], extract(rewriter, source, following if op.inclusive else lane)
        )
        return [insert(rewriter, total, carried[0], following), total]

    steps = advanced(rewriter, lane_count(rewriter, type), -1)
    result, total = count_to(rewriter, steps, step, [broadcast(rewriter, first, type), first])
    return rewriter.replace(op, [result, broadcast(rewriter, total, op.initial_value.type)])


LOWER_SCAN = [scan_by_slices]
