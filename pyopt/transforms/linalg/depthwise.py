"""Drops a channel multiplier of 1 from depthwise convolutions."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.dialects.linalg.table import TableOp, variant_of
from pyopt.ir import Operation
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.rearranging import collapsed

_WITHOUT_MULTIPLIER = {
    "linalg.depthwise_conv_2d_nhwc_hwcm": "linalg.depthwise_conv_2d_nhwc_hwc",
    "linalg.depthwise_conv_2d_nhwc_hwcm_q": "linalg.depthwise_conv_2d_nhwc_hwc_q",
}


@pattern(*_WITHOUT_MULTIPLIER)
def drop_unit_multiplier(op: TableOp, rewriter: Rewriter) -> bool:
    """depthwise_hwcm(x, f : HxWxCx1, out) -> expand(depthwise_hwc(x, collapse(f), collapse(out)))"""
    image, filter, *zero_points = op.inputs
    if not op.has_tensor_semantics or filter.tensor_type.shape[-1] != 1:
        return False
    groups, type = groups_of_lengths([1, 1, 1, 2]), op.result.tensor_type
    filter = collapsed(rewriter, filter, groups_of_lengths([1, 1, 2]))
    init = collapsed(rewriter, op.outputs[0], groups)
    result = rewriter(variant_of(op, _WITHOUT_MULTIPLIER[op.name], [image, filter, *zero_points], init))
    sizes = [*tensor.sizes_of(rewriter, result), 1]
    expanded = tensor.ExpandShapeOp.build(result, groups, sizes, type.with_shape((*result.tensor_type.shape, 1)))
    return replace_with_casts(rewriter, op, [rewriter(expanded)])


class SimplifyDepthwiseConv(GreedyPass, name="simplify-depthwise-conv"):
    """Drop a channel multiplier of 1 from depthwise convolutions on tensors."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [drop_unit_multiplier])
