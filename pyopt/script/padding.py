"""Runs the steps that pad operands and hoist the padding."""

from __future__ import annotations

from pyopt.dialects import transform
from pyopt.script.control import joined
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import constant_sizes, structured_ops
from pyopt.transforms.linalg.padding import PaddingOptions, pad_operands


@interprets(transform.PadOp)
def pad(op: transform.PadOp, state: State) -> list[Payload]:
    multiples = constant_sizes(state.sizes(op.static_pad_to_multiple_of, op.pad_to_multiple_of), "the multiples")
    options = PaddingOptions(
        dict(zip(op.padding_dimensions, multiples or [1] * len(op.padding_dimensions))),
        op.padding_values,
        op.nofold_flags,
        op.copy_back_op,
        op.use_prescribed_tensor_shapes,
    )
    padded = [pad_operands(target, options, state.rewriter) for target in structured_ops(op.target, state)]
    return joined([[each.op], each.pads, each.copies] for each in padded)
