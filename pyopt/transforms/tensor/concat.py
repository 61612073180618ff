"""Spells a concatenation with insertions."""

from __future__ import annotations

from pyopt.dialects import affine, tensor
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.ir import Mixed
from pyopt.ir.affine import Symbol
from pyopt.rewrite import Rewriter, pattern


@pattern(tensor.ConcatOp)
def decompose_concat(op: tensor.ConcatOp, rewriter: Rewriter) -> bool:
    """concat(a, b) -> insert_slice(b, insert_slice(a, empty))"""
    type = op.result.tensor_type
    shapes: list[list[Mixed]] = []
    ends: list[Mixed] = [0]
    for input in op.inputs:
        shapes.append(tensor.sizes_of(rewriter, input))
        ends.append(affine.composed_apply(rewriter, Symbol(0) + Symbol(1), [ends[-1], shapes[-1][op.dim]]))
    sizes = [ends[-1] if dim == op.dim else size for dim, size in enumerate(shapes[0])]
    whole = rewriter(tensor.EmptyOp.build(sizes, type.element, type.encoding))
    for input, shape, start in zip(op.inputs, shapes, ends):
        # The verifier takes even the offset of an empty box to be an element's.
        if 0 not in input.tensor_type.shape:
            offsets = [start if dim == op.dim else 0 for dim in range(type.rank)]
            whole = rewriter.folded(tensor.InsertSliceOp.build(input, whole, offsets, shape, [1] * type.rank))
    return replace_with_cast(rewriter, op, whole)
