"""Lowers `vector.multi_reduction` to elementwise arithmetic or to 1-D reductions."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.shapes import VectorDim
from pyopt.ir import Builder, Operation, Value, VectorType
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Pattern, Rewriter, apply_greedily
from pyopt.transforms.vector.building import (
    broadcast,
    extract,
    flatten,
    insert,
    maskable_pattern,
    reshape,
    transpose,
    under_mask,
    zeros,
)


def _unrolled(
    builder: Builder, kind: str, source: Value, acc: Value, mask: Value | None, reduced: Sequence[bool]
) -> Value:
    """Goes along the leading dimension, so that elements are combined in row-major order."""
    if not any(reduced):
        return vector.combine(builder, kind, source, acc, mask)
    if len(reduced) == 1:
        return under_mask(builder, vector.ReductionOp(source, acc, kind=kind), mask)
    result = acc if reduced[0] else zeros(builder, acc.type)
    for at in range(source.vector_type.shape[0]):
        part = extract(builder, source, at)
        start = result if reduced[0] else extract(builder, acc, at)
        value = _unrolled(builder, kind, part, start, extract(builder, mask, at) if mask else None, reduced[1:])
        result = value if reduced[0] else insert(builder, value, result, at)
    return result


def _is_supported(op: vector.MultiDimReductionOp) -> bool:
    return vector.supports_kind(op.kind, op.source.vector_type.element)


@maskable_pattern(vector.MultiDimReductionOp)
def unroll_multi_reduction(op: vector.MultiDimReductionOp, rewriter: Rewriter) -> Value | None:
    """multi_reduction -> a reduction or an elementwise op for each row, with no element moved."""
    type = op.source.vector_type
    if any(type.scalable[:-1]) or not _is_supported(op):
        return None
    reduced = [dim in op.reduction_dims for dim in range(type.rank)]
    return _unrolled(rewriter, op.kind, op.source, op.acc, op.region_mask, reduced)


def _merged(dims: Sequence[VectorDim]) -> VectorDim:
    return prod(size for size, _ in dims), any(scalable for _, scalable in dims)


def _to_scalar(builder: Builder, op: vector.MultiDimReductionOp, inner_reduction: bool) -> Value:
    """Reduces all elements as one row, or else as one column."""
    mask = flatten(builder, op.region_mask) if op.region_mask else None
    source = flatten(builder, op.source)
    if inner_reduction:
        return _unrolled(builder, op.kind, source, op.acc, mask, [True])
    line = VectorType((1, source.vector_type.count), op.acc.type)
    source, acc = reshape(builder, source, line), broadcast(builder, op.acc, VectorType((1,), op.acc.type))
    mask = transpose(builder, broadcast(builder, mask, vector.mask_type(line)), [1, 0]) if mask else None
    return extract(
        builder, _unrolled(builder, op.kind, transpose(builder, source, [1, 0]), acc, mask, [True, False]), 0
    )


def lower_multi_reduction(strategy: str = "inner-parallel") -> list[Pattern]:
    """`inner-parallel` gives elementwise ops, and `inner-reduction` gives `vector.reduction`s."""
    inner_reduction = strategy == "inner-reduction"

    @maskable_pattern(vector.MultiDimReductionOp)
    def through_two_dimensions(op: vector.MultiDimReductionOp, rewriter: Rewriter) -> Value | None:
        """Transposes and flattens to one parallel and one reduced dimension, and unrolls the outer of the two."""
        type, mask = op.source.vector_type, op.region_mask
        reduced = sorted(set(op.reduction_dims))
        kept = [dim for dim in range(type.rank) if dim not in reduced]
        if not _is_supported(op):
            return None
        if not reduced:
            return vector.combine(rewriter, op.kind, op.source, op.acc, mask)
        outer, inner = (kept, reduced) if inner_reduction else (reduced, kept)
        dims = [_merged([type.dims[dim] for dim in group]) for group in (outer, inner)]
        if dims[0][1] or sum(type.scalable) > 1:
            return None
        if not kept:
            return _to_scalar(rewriter, op, inner_reduction)

        def flat(value: Value) -> Value:
            ordered = transpose(rewriter, value, [*outer, *inner])
            return reshape(rewriter, ordered, VectorType.of_dims(dims, value.vector_type.element))

        mask, source = flat(mask) if mask else None, flat(op.source)
        row = VectorType.of_dims([dims[not inner_reduction]], type.element)
        acc = reshape(rewriter, op.acc, row)
        result = _unrolled(rewriter, op.kind, source, acc, mask, [not inner_reduction, inner_reduction])
        return reshape(rewriter, result, op.acc.type)

    return [through_two_dimensions]


@maskable_pattern(vector.ReductionOp)
def unmask_reduction(op: vector.ReductionOp, rewriter: Rewriter) -> Value | None:
    """mask(m) { reduction(v) } -> reduction(select(m, v, neutral))"""
    mask, type = op.region_mask, op.vector.type
    if mask is None:
        return None
    neutral = arith.constant(rewriter, vector.neutral_element(op.kind, type), type)
    lanes = rewriter(arith.SelectOp(mask, op.vector, neutral))
    flags = op.fastmath - {"nnan", "ninf"} if op.kind not in ("add", "mul") else op.fastmath  # The neutral may be one.
    return rewriter(vector.ReductionOp(lanes, op.acc, kind=op.kind, fastmath=flags))


class LowerMultiReduction(Pass, name="lower-vector-multi-reduction"):
    """Lower vector.multi_reduction to elementwise ops or to vector.reduction."""

    lowering_strategy = Option("inner-parallel", "Which dimension is innermost", ("inner-parallel", "inner-reduction"))

    def run(self, op: Operation) -> None:
        apply_greedily(op, lower_multi_reduction(self.lowering_strategy))
