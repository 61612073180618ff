"""Makes a tensor as large as any trip of some loops needs, so that its allocation can leave them."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.ir import Mixed, Operation, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.loops.independence import independent_sizes


def _replace_with_slice(
    op: Operation, whole: Value, offsets: list[Mixed], sizes: list[Mixed], rewriter: Rewriter
) -> Operation:
    part = rewriter.insert(tensor.ExtractSliceOp.build(whole, offsets, sizes, [1] * len(sizes)))
    replace_with_cast(rewriter, op, part.result)
    return part


def make_empty_independent(op: tensor.EmptyOp, num_loops: int, rewriter: Rewriter) -> Operation:
    """empty(n) -> extract_slice(empty(most n)). Gives the slice, or the op itself if it is independent."""
    old, type = op.mixed_sizes, op.result.tensor_type
    sizes = independent_sizes(op, old, num_loops, rewriter.move_to(op))
    if sizes == old:
        return op
    whole = rewriter(op.build(sizes, type.element, type.encoding))
    return _replace_with_slice(op, whole, [0] * type.rank, old, rewriter)


def make_pad_independent(op: tensor.PadOp, num_loops: int, rewriter: Rewriter) -> Operation:
    """pad(t, n) -> extract_slice(pad(t, most n)). Gives the slice, or the op itself if it is independent."""
    if op.constant_padding is None:
        raise Obstacle("its border is not one value")
    old, type = [*op.mixed_low, *op.mixed_high], op.result.tensor_type
    amounts = independent_sizes(op, old, num_loops, rewriter.move_to(op))
    if amounts == old:
        return op
    low, high = amounts[: type.rank], amounts[type.rank :]
    padded = type.with_shape(op.padded_shape(op.source.tensor_type.shape, static_part(low), static_part(high)))
    whole = rewriter(op.build(op.source, low, high, op.padding_outside(rewriter), padded, op.nofold))
    sizes = [op.result_size(rewriter, 0, dim) for dim in range(type.rank)]
    offsets = list(map(IndexMath(rewriter).sub, low, op.mixed_low))
    return _replace_with_slice(op, whole, offsets, sizes, rewriter)
