"""Reductions that have nothing to reduce, and additions that a contraction can do itself."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.vector import (
    ContractionOp,
    ExtractOp,
    MultiDimReductionOp,
    ReductionOp,
    ShapeCastOp,
    combine,
    neutral_element,
    supports_kind,
)
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import Type, Value, VectorType
from pyopt.ir.attributes import raw_bits
from pyopt.rewrite import Rewriter, canonicalizes


def _squeezed(rewriter: Rewriter, value: Value, like: Type) -> Value:
    """A vector without those dimensions of size 1 that `like` does not have."""
    type = value.vector_type
    if isinstance(like, VectorType):
        return rewriter(ShapeCastOp(value, type=like.with_element(type.element)))
    return rewriter(ExtractOp.build(value, [0] * type.rank))


@canonicalizes(MultiDimReductionOp)
def reduction_of_unit_dims(op: MultiDimReductionOp, rewriter: Rewriter) -> bool:
    """multi_reduction(v, acc) -> acc <kind> v, if each reduced dimension has size 1. Masked-off lanes keep acc."""
    type = op.source.vector_type
    if any(type.dims[dim] != UNIT_DIM for dim in op.reduction_dims) or not supports_kind(op.kind, type.element):
        return False
    rewriter.move_to(op.root)
    mask = op.region_mask and _squeezed(rewriter, op.region_mask, op.acc.type)
    result = combine(rewriter, op.kind, op.acc, _squeezed(rewriter, op.source, op.acc.type))
    return rewriter.replace(op.root, rewriter(arith.SelectOp(mask, result, op.acc)) if mask else result)


@canonicalizes(ReductionOp)
def reduction_of_one_element(op: ReductionOp, rewriter: Rewriter) -> bool:
    """reduction(v, acc) -> v[0] <kind> acc. A masked-off lane leaves acc, or else the neutral element."""
    type = op.dest.type
    if op.vector.vector_type.dims not in ([], [UNIT_DIM]):
        return False
    rewriter.move_to(op.root)
    mask = op.region_mask and _squeezed(rewriter, op.region_mask, type)
    result = _squeezed(rewriter, op.vector, type)
    if op.acc:
        result = combine(rewriter, op.kind, result, op.acc, mask, op.fastmath)
    elif mask:
        result = rewriter(arith.SelectOp(mask, result, arith.constant(rewriter, neutral_element(op.kind, type), type)))
    return rewriter.replace(op.root, result)


@canonicalizes(arith.AddIOp, arith.AddFOp)
def sum_with_contraction(op: arith.AddIOp | arith.AddFOp, rewriter: Rewriter) -> bool:
    """contract(a, b, 0) + c -> contract(a, b, c), for a contraction that adds."""
    for product, addend in (op.operands, op.operands[::-1]):
        contraction = product.op
        if isinstance(contraction, ContractionOp) and contraction.kind == "add" and _is_zero(contraction.acc):
            fused = contraction.clone()
            fused.acc = addend
            return rewriter.replace(op, fused)
    return False


def _is_zero(value: Value) -> bool:
    number = arith.uniform_int(value) or arith.uniform_float(value)
    return number is not None and raw_bits(number) == 0
