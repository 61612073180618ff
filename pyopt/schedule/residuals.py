"""Makes a contraction sum into the tensor that is added to its result, as a residual network adds a block's input.

    relu(contract(x, w, fill(0)) + bias + skip)  ->  relu(contract(x, w, skip) + bias)

That spares a pass over a large buffer. It rounds differently, so `--exact-floats` turns it off.
"""

from __future__ import annotations

import math

from pyopt.dialects import arith, linalg, tensor
from pyopt.ir import Operation, Value, bit_width, f32, f64
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.channels import convolution_of, count_of
from pyopt.schedule.destinations import is_fresh, starts_from_zero
from pyopt.transforms.linalg.operands import erase_inputs, overwrites


class SumIntoResiduals(TuningPass, name="schedule-sum-into-residuals"):
    """Make a large tensor that is added to a pointwise convolution, and is then dead, the init of the convolution."""

    def run(self, op: Operation) -> None:
        least = Target.of(self.settings).l2_bytes // 2
        for each in () if self.settings.exact_floats else op.find(linalg.GenericOp):
            if _is_pointwise(each) and each.result.has_one_use and _bytes(each.result) >= least:
                (user,) = each.result.uses
                if isinstance(user, linalg.GenericOp) and user.parent is each.parent:
                    _sum_into_residual(each, user)
        erase_dead_ops(op)


def _is_pointwise(op: linalg.GenericOp) -> bool:
    """The kernels of larger windows do best when they start from zero."""
    roles = convolution_of(op)
    if roles is None or count_of(op, roles.filter_loop) != 1 or op.result.tensor_type.element not in (f32, f64):
        return False
    return starts_from_zero(op) and overwrites(op, 2)


def _bytes(value: Value) -> int:
    """At least."""
    return math.prod(max(size, 1) for size in value.tensor_type.shape) * bit_width(value.tensor_type.element) // 8


def _sum_into_residual(op: linalg.GenericOp, user: linalg.GenericOp) -> None:
    at = user.operands.index(op.result)
    if at >= len(user.inputs) or not user.is_all_parallel or any(_is_padded(result) for result in user.results):
        return
    total = user.body.args[at]
    while total.has_one_use and isinstance(add := total.users[0], arith.AddFOp) and add.parent is user.body:
        addend = add.operands[add.operands[0] is total]
        if addend in user.body.args[: len(user.inputs)] and addend.has_one_use:
            skip, map = user.inputs[addend.index], user.indexing_maps[addend.index]
            if skip.type is op.result.type and map is user.indexing_maps[at] and _is_free_for(skip, op, user):
                op.move_before(user)
                op.outputs = [skip]
                Rewriter(add).replace(add, total)
                erase_inputs(user, Rewriter(user), [addend.index])
                return
        total = add.result


def _is_padded(value: Value) -> bool:
    """It then has a better place to go."""
    return any(isinstance(user, tensor.PadOp | tensor.ConcatOp) for user in value.uses)


def _is_free_for(skip: Value, op: linalg.GenericOp, user: linalg.GenericOp) -> bool:
    """Whether the convolution, once it is right before its user, can overwrite the tensor."""
    if not is_fresh(skip) or skip.block is not user.parent or skip in op.operands or user.operands.count(skip) != 1:
        return False
    return all(
        isinstance(reader, linalg.GenericOp) and reader.parent is user.parent and reader.is_before(user)
        for reader in skip.uses
        if reader is not user and not isinstance(reader, tensor.DimOp)
    )
