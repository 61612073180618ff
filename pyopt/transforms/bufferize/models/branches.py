"""The model of all branches."""

from __future__ import annotations

from pyopt.define import Branch
from pyopt.ir import Value, is_tensor
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import Passing, positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.regions import receive_arguments
from pyopt.transforms.bufferize.sharing import (
    Alias,
    Sharing,
    Use,
    tensor_uses,
)


def _targets(op: Branch) -> dict[int, Value]:
    """The block argument that each tensor operand goes to."""
    return {
        at: arg
        for edge, block in enumerate(op.successors)
        for at, arg in zip(op.successor_span(edge), block.args)
        if is_tensor(op.operands[at].type)
    }


def _sharing(op: Branch, conventions: Conventions) -> Sharing:
    targets = _targets(op)
    return Sharing([Alias(Use(op, at), arg, is_definite=False) for at, arg in targets.items()], read_via=targets)


def _infer(op: Branch, types: BufferTypes) -> None:
    for edge, block in enumerate(op.successors):
        types.receive(block.args, op.successor_operands(edge))


@bufferizes(
    Branch,
    sharing=_sharing,
    declines=lambda op: len(_targets(op)) < len(tensor_uses(op)),
    infer=_infer,
    place=lambda op, analysis: analysis.pass_on(Passing(op)),
)
def convert_branch(op: Branch, b: Converter) -> None:
    """The first branch to a block changes its arguments."""
    for block in op.successors:
        if positions(block.args, is_tensor):
            receive_arguments(b, block)
    for at, arg in _targets(op).items():
        op.set_operand(at, b.coerce(b.operand(op, at), arg.type))
