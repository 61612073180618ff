"""Simplifies the ops in and after loops by what the loops say of their counters and carried values."""

from __future__ import annotations

from pyopt.dialects import memref, scf, tensor
from pyopt.ir import Operation, Value
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.loops.extrema import decided_extremum


def _keeps_shape(loop: scf.ForOp, at: int) -> bool:
    """Whether each trip only inserts into a carried value."""
    value = loop.yielded[at]
    while value is not loop.iter_args[at]:
        if isinstance(op := value.op, tensor.InsertSliceOp):
            value = op.dest
        elif isinstance(op, scf.ForOp) and loop.defines(value) and _keeps_shape(op, value.index):
            value = op.inits[value.index]
        else:
            return False
    return True


def _first_of_same_shape(value: Value) -> Value | None:
    loop = value.op or (value.block.parent_op if value.block else None)
    if not isinstance(loop, scf.ForOp):
        return None
    at = value.index - (value.op is None)
    return loop.inits[at] if _keeps_shape(loop, at) else None


@pattern(tensor.DimOp, memref.DimOp)
def dim_of_carried(op: Operation, rewriter: Rewriter) -> bool:
    """dim(carried value or result of a loop) -> dim(its first value), if no trip changes the shape"""
    if (first := _first_of_same_shape(op.operands[0])) is None:
        return False
    op.set_operand(0, first)
    return True


LOOP_BODY_PATTERNS = [decided_extremum, dim_of_carried]


class ForLoopCanonicalization(GreedyPass, name="scf-for-loop-canonicalization"):
    """Decide affine.min and affine.max by the bounds of loops, and take sizes from what a loop starts with."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, LOOP_BODY_PATTERNS)
