"""Lowers `tensor.pad`, the one tensor op that MLIR spells with linalg."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.common.mixed import simplified
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_once, pattern


def _padded_size(op: tensor.PadOp, dim: int, rewriter: Rewriter) -> Value:
    size = arith.as_value(rewriter, tensor.size_of(rewriter, op.source, dim))
    for border in op.mixed_low[dim], op.mixed_high[dim]:
        size = rewriter.folded(arith.AddIOp(size, arith.as_value(rewriter, border)))
    return size


@pattern(tensor.PadOp)
def decompose_pad(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """pad(x) -> insert_slice(x, fill(empty)), or into a generate if the border varies"""
    type = op.result.tensor_type
    sizes = [_padded_size(op, dim, rewriter) for dim, size in enumerate(type.shape) if size == DYNAMIC]
    whole = rewriter(tensor.EmptyOp(sizes, type=type))
    if op.constant_padding is not None:
        whole = rewriter(linalg.FillOp(op.padding_outside(rewriter), whole))
    else:
        whole = rewriter(tensor.GenerateOp(sizes, type=type, body=op.regions[0].remove(op.body)))
    offsets, inner = list(map(simplified, op.mixed_low)), tensor.sizes_of(rewriter, op.source)
    return rewriter.replace(op, tensor.InsertSliceOp.build(op.source, whole, offsets, inner, [1] * type.rank))


class ConvertTensorToLinalg(Pass, name="convert-tensor-to-linalg"):
    """Replace tensor.pad by a linalg.fill and a tensor.insert_slice."""

    def run(self, op: Operation) -> None:
        apply_once(op, [decompose_pad])
