"""The model of the one branch that is left to pass tensors."""

from __future__ import annotations

from pyopt.dialects import cf
from pyopt.ir import Value, is_tensor
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import Passing, positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.regions import receive_arguments, send


def _meets_other_branches(op: cf.BranchOp) -> bool:
    return not all(isinstance(branch, cf.BranchOp) for branch in op.dest.uses)


@bufferizes(cf.BranchOp, place=lambda op, analysis: analysis.pass_on(Passing(op)), declines=_meets_other_branches)
def convert_branch(op: cf.BranchOp, b: Converter) -> None:
    """The first branch to a block changes its arguments."""
    targets = [Value(type) for type in op.operand_types]
    if positions(op.dest.args, is_tensor):
        receive_arguments(b, op.dest)
    send(b, Passing(op), targets)
