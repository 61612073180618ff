"""Rewrites of convolutions and poolings."""

from __future__ import annotations

from pyopt.dialects import tosa
from pyopt.dialects.tosa.rewrites.matching import is_static, rewire, unchanged
from pyopt.ir import FloatType, IntegerType
from pyopt.rewrite import Rewriter, canonicalizes

_MOST_PADDING = 8192
"""What the specification's level 8K allows."""


@canonicalizes(tosa.MaxPool2dOp)
def pool_of_one_pixel(op: tosa.MaxPool2dOp, rewriter: Rewriter) -> bool:
    """The greatest of one element is that element."""
    is_pixel = is_static(op.input) and op.input.tensor_type.shape[1:3] == (1, 1)
    return is_pixel and unchanged(op, op.input) is not None and rewriter.replace(op, op.input)


def _own_border(op: tosa.Conv2DOp | tosa.DepthwiseConv2DOp | tosa.MaxPool2dOp) -> float | None:
    """The element that does what the op's own padding does. The least float would not: it exceeds -infinity."""
    element = tosa.stored_element(op.input.type)
    if isinstance(op, tosa.MaxPool2dOp):
        return tosa.integer_range(element).start if isinstance(element, IntegerType) and element.width > 1 else None
    return 0 if isinstance(element, FloatType) else tosa.constant_scalar(op.input_zp)


@canonicalizes(tosa.Conv2DOp, tosa.DepthwiseConv2DOp, tosa.MaxPool2dOp)
def window_over_pad(op: tosa.Conv2DOp | tosa.DepthwiseConv2DOp | tosa.MaxPool2dOp, rewriter: Rewriter) -> bool:
    """A pad of the height and width becomes part of the op's own padding."""
    pad = op.input.producer(tosa.PadOp)
    if pad is None or (amounts := tosa.constant_shape(pad.padding)) is None or len(amounts) != 8:
        return False
    if any(amounts[:2] + amounts[6:]) or min(amounts) < 0:
        return False
    if (border := _own_border(op)) is None or tosa.constant_scalar(pad.pad_const) != border:
        return False
    total = [own + added for own, added in zip(op.pad, amounts[2:6])]
    if max(total) > _MOST_PADDING or not rewire(op, [pad.input1, *op.operands[1:]], pad=total):
        return False
    if isinstance(op, tosa.ConvolutionOp):
        op.local_bound = op.local_bound  # MLIR builds the op anew, and so states the default.
    return True
