"""A tensor without specified elements needs no slicing, reshaping or joining: a new one of the right shape will do."""

from __future__ import annotations

from pyopt.define import KnowsResultSizes
from pyopt.dialects import tensor
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.rewrite import Rewriter, pattern

_REARRANGEMENTS = tensor.ExtractSliceOp, tensor.ExpandShapeOp, tensor.CollapseShapeOp, tensor.ConcatOp


@pattern(*_REARRANGEMENTS)
def rearranged_empty(op: KnowsResultSizes, rewriter: Rewriter) -> bool:
    """slice(empty) -> empty, and likewise for reshapes and concatenations."""
    sources = op.operands if isinstance(op, tensor.ConcatOp) else op.operands[:1]
    if not all(source.producer(tensor.EmptyOp) for source in sources):
        return False
    type = op.result.tensor_type
    sizes = [op.result_size(rewriter, 0, dim) for dim in range(type.rank)]
    return replace_with_cast(rewriter, op, tensor.EmptyOp.build(sizes, type.element, type.encoding))


@pattern(*_REARRANGEMENTS)
def rearranged_unshared_empty(op: KnowsResultSizes, rewriter: Rewriter) -> bool:
    """As `rearranged_empty`, when that leaves no more empty tensors than there were."""
    is_unshared = isinstance(op, tensor.ConcatOp) or op.operands[0].has_one_use
    return is_unshared and rearranged_empty.function(op, rewriter)
