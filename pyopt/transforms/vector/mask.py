"""Lowers `vector.mask` around memory accesses to the accesses' own mask operands."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, vector
from pyopt.ir import Operation, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_greedily, pattern
from pyopt.transforms.vector.building import both, maskable_pattern, zeros
from pyopt.transforms.vector.transfer import Transfer


@maskable_pattern(vector.TransferOp, benefit=2)
def unmask_transfer(op: vector.TransferOp, rewriter: Rewriter) -> Sequence[Value] | None:
    """mask(m, passthru) { transfer(..., own) } -> select(m, transfer(..., own & m), passthru)"""
    masking = op.masking_op
    if masking is None or Transfer.of(op).has_vector_elements:
        return None
    transfer = Transfer.of(op)._replace(mask=both(rewriter, op.mask, masking.mask))
    results = transfer.emit(rewriter)
    if masking.passthru:
        lanes = transfer.spread(rewriter, masking.mask)
        return [rewriter(arith.SelectOp(lanes, results[0], masking.passthru))]
    return results


@maskable_pattern(vector.GatherOp, benefit=2)
def unmask_gather(op: vector.GatherOp, rewriter: Rewriter) -> Value | None:
    """mask(m, passthru) { gather(..., own, rest) } -> gather(..., own & m, select(m, rest, passthru))"""
    masking = op.masking_op
    if masking is None:
        return None
    type = op.result.type
    rest = masking.passthru or zeros(rewriter, type)
    if not vector.uniform_mask(op.mask):
        rest = rewriter(arith.SelectOp(masking.mask, op.pass_thru, rest))
    mask = both(rewriter, op.mask, masking.mask)
    return rewriter(vector.GatherOp(op.base, op.offsets, op.indices, mask, rest, alignment=op.alignment, type=type))


@pattern(vector.MaskOp)
def empty_mask(op: vector.MaskOp, rewriter: Rewriter) -> bool:
    """mask(m, passthru) { yield x } -> select(m, x, passthru)"""
    if op.maskable_op:
        return False
    values = list(op.mask_region.terminator.operands)
    if op.passthru:
        if vector.dims_of(op.passthru.type) != op.mask.vector_type.dims:
            return False
        values[0] = rewriter(arith.SelectOp(op.mask, values[0], op.passthru))
    return rewriter.replace(op, values)


LOWER_MASKED_TRANSFERS = [unmask_transfer, unmask_gather]


class LowerVectorMask(Pass, name="lower-vector-mask"):
    """Move the mask of a vector.mask into the transfer or the gather inside it."""

    def run(self, op: Operation) -> None:
        apply_greedily(op, [*LOWER_MASKED_TRANSFERS, empty_mask])
