"""Lowers `vector.outerproduct` to a multiply-add for each row."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.ir import Builder, FloatType, Operation, Value, VectorType
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_greedily
from pyopt.transforms.vector.building import broadcast, extract, insert, maskable_pattern, zeros


def multiply_accumulate(
    builder: Builder, kind: str, a: Value, b: Value, acc: Value | None, mask: Value | None, fused: bool = True
) -> Value:
    """`(a * b) <kind> acc`. Lanes that are masked off keep `acc`."""
    if acc and fused and kind == "add" and isinstance(acc.type, VectorType) and isinstance(acc.type.element, FloatType):
        total = builder(vector.FMAOp(a, b, acc))
        return builder(arith.SelectOp(mask, total, acc)) if mask else total
    product = vector.combine(builder, "mul", a, b)
    return vector.combine(builder, kind, product, acc, mask) if acc else product


@maskable_pattern(vector.OuterProductOp)
def outerproduct_by_rows(op: vector.OuterProductOp, rewriter: Rewriter) -> Value | None:
    """outerproduct(a, b, acc)[i] -> fma(broadcast(a[i]), b, acc[i]), and fma(a, broadcast(b), acc) for a scalar b."""
    type, acc, mask = op.result.vector_type, op.acc, op.region_mask
    if type.rank == 1:
        return multiply_accumulate(rewriter, op.kind, op.lhs, broadcast(rewriter, op.rhs, type), acc, mask)
    if type.scalable[0]:
        return None
    result = zeros(rewriter, type)
    for at in range(type.shape[0]):
        factor = broadcast(rewriter, extract(rewriter, op.lhs, at), op.rhs.type)
        acc_row, mask_row = (extract(rewriter, each, at) if each else None for each in (acc, mask))
        row = multiply_accumulate(rewriter, op.kind, factor, op.rhs, acc_row, mask_row)
        result = insert(rewriter, row, result, at)
    return result


LOWER_OUTERPRODUCT = [outerproduct_by_rows]


class OuterProductLowering(Pass, name="vector-outerproduct-lowering"):
    """Lower vector.outerproduct to broadcasts and FMAs."""

    def run(self, op: Operation) -> None:
        apply_greedily(op, LOWER_OUTERPRODUCT)
