"""Unrolls the ops that treat each row of a vector on its own."""

from __future__ import annotations

from pyopt.define import Elementwise
from pyopt.dialects import vector
from pyopt.ir import Operation, VectorType
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.vector.building import (
    extract,
    from_rows,
    has_rows,
    insert,
    poison,
    positions,
    row_type,
    rows_of,
    without_leading,
    zeros,
)


def _rowwise(op: Operation, rewriter: Rewriter) -> bool:
    """op(a, b)[i] -> op(a[i], b[i]), down to rows or a scalable dimension. Operands that are scalars go to all."""
    whole = op.results[0].type if op.results else op.operands[-1].type
    if not isinstance(whole, VectorType) or op.regions or isinstance(op.parent_op, vector.MaskOp):
        return False
    depth = [*whole.scalable[:-1], True].index(True)
    if depth == 0:
        return False
    vectors = [value for value in dict.fromkeys(op.operands) if isinstance(value.type, VectorType)]
    types = [without_leading(result.vector_type, depth) for result in op.results]
    start = zeros if isinstance(op, vector.InterleaveOp | vector.DeinterleaveOp) else poison  # As in MLIR.
    results = [start(rewriter, result.type) for result in op.results]
    for at in positions(whole.shape[:depth]):
        rows = {value: extract(rewriter, value, *at) for value in vectors}
        copy = rewriter.insert(op.create([rows.get(value, value) for value in op.operands], types, dict(op.attrs)))
        results = [insert(rewriter, row, result, *at) for row, result in zip(copy.results, results)]
    return rewriter.replace(op, results)


def by_rows(*kinds: type) -> list[Pattern]:
    return [pattern(*kinds)(_rowwise)]


@pattern(vector.ScatterOp)
def unroll_scatter(op: vector.ScatterOp, rewriter: Rewriter) -> bool:
    """scatter -> one for each row, in order."""
    return not op.results and _rowwise(op, rewriter)


@pattern(vector.FromElementsOp)
def unroll_from_elements(op: vector.FromElementsOp, rewriter: Rewriter) -> bool:
    """from_elements -> one for each row."""
    type, elements = op.dest.vector_type, op.elements
    if not has_rows(type):
        return False
    length = type.shape[-1]
    runs = (elements[start : start + length] for start in range(0, type.count, length))
    rows = (rewriter(vector.FromElementsOp(run, type=row_type(type))) for run in runs)
    return rewriter.replace(op, from_rows(rewriter, type, rows))


@pattern(vector.ToElementsOp)
def unroll_to_elements(op: vector.ToElementsOp, rewriter: Rewriter) -> bool:
    """to_elements -> one for each row."""
    if not has_rows(op.source.type):
        return False
    parts = [rewriter.insert(vector.ToElementsOp(row)) for row in rows_of(rewriter, op.source)]
    return rewriter.replace(op, [element for part in parts for element in part.results])


@pattern(vector.ToElementsOp, benefit=2)
def to_elements_by_extracts(op: vector.ToElementsOp, rewriter: Rewriter) -> bool:
    """to_elements(v)#i -> v[i]"""
    places = positions(op.source.vector_type.shape)
    for element, at in zip(op.results, places):
        if element.uses:
            rewriter.replace_uses(element, extract(rewriter, op.source, *at))
    return rewriter.erase(op)


UNROLL_ELEMENTWISE = by_rows(Elementwise)
LOWER_BITCAST = by_rows(vector.BitCastOp)
LOWER_INTERLEAVE = by_rows(vector.InterleaveOp, vector.DeinterleaveOp)
LOWER_GATHER = by_rows(vector.GatherOp)
UNROLL_FROM_ELEMENTS = [unroll_from_elements]
UNROLL_TO_ELEMENTS = [unroll_to_elements]
