"""Writes into the type of a result the sizes that its op can work out."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.common.mixed import simplified, static_part
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.layouts import refined
from pyopt.ir import DYNAMIC, Operation
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter


def reify_shape(op: tensor.PadOp | tensor.ConcatOp, rewriter: Rewriter) -> None:
    """pad(t : ?, high = 8 - dim(t)) : ? -> cast(pad(...) : 8)"""
    old = op.result.tensor_type
    sizes = [op.result_size(rewriter.move_to(op), 0, dim) for dim in range(old.rank)]
    shape = [DYNAMIC if size < 0 else size for size in static_part(map(simplified, sizes))]
    type = old.with_shape(refined(old.shape, shape))
    if type is not old:
        regions = [region.take() for region in op.regions]
        replace_with_cast(rewriter, op, op.create(op.operands, [type], dict(op.attrs), regions))


class ReifyResultShapes(Pass, name="reify-result-shapes"):
    """Give each tensor.pad and tensor.concat the static sizes that follow from its operands."""

    def run(self, op: Operation) -> None:
        for each in op.walk(children_first=True):
            if isinstance(each, tensor.PadOp | tensor.ConcatOp):
                reify_shape(each, Rewriter())
