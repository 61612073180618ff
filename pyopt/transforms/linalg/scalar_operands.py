"""Moves the inputs that are the same in every trip out of a generic's operands."""

from __future__ import annotations

from pyopt.dialects import arith, tensor
from pyopt.dialects.linalg import GenericOp
from pyopt.ir import Operation, is_memref, is_tensor
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.operands import can_drop, erase_inputs


@pattern(GenericOp)
def inline_scalar_operands(op: GenericOp, rewriter: Rewriter) -> bool:
    """ins(t) with the map () -> (0) becomes extract(t, 0) in the body, and a scalar is used as it is."""
    if any(map(is_memref, op.operand_types)):
        return False
    inlined = [
        at
        for at, (value, subscripts) in enumerate(zip(op.inputs, op.input_maps))
        if subscripts.is_constant and (is_tensor(value.type) or value.type is op.body.args[at].type)
    ]
    if not inlined or not can_drop(op, inlined):
        return False
    rewriter.move_to_start(op.body)
    for at in reversed(inlined):
        value = op.inputs[at]
        if is_tensor(value.type):
            position = [
                arith.constant(rewriter, number) for number in op.input_maps[at].evaluate([0] * op.num_loops) or ()
            ]
            value = rewriter(tensor.ExtractOp(value, position))
        rewriter.replace_uses(op.body.args[at], value)
    erase_inputs(op, rewriter, inlined)
    op.library_call = None  # That function takes the old operands.
    return True


class InlineScalarOperands(GreedyPass, name="linalg-inline-scalar-operands"):
    """Read the inputs of a linalg.generic on tensors that have constant subscripts in its body."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [inline_scalar_operands])
