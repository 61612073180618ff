"""Moves slices toward the ops that compute their data, so that those can be fused."""

from __future__ import annotations

from functools import reduce

from pyopt.dialects import affine, arith, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.ir import DYNAMIC, Mixed
from pyopt.rewrite import Rewriter, pattern


def _is_plain(op: tensor.ExtractSliceOp) -> bool:
    return op.has_unit_strides and not op.dropped_dims


@pattern(tensor.ExtractSliceOp)
def slice_of_expand(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(expand_shape(t)) -> expand_shape(extract_slice(t)), when the slice is one run in each group."""
    expand = op.source.producer(tensor.ExpandShapeOp)
    if expand is None or not _is_plain(op):
        return False
    offsets, sizes, shape = op.mixed_offsets, op.mixed_sizes, expand.mixed_output_shape

    def is_whole(dim: int) -> bool:
        same = sizes[dim] is shape[dim] or (known(shape[dim]) is not None and known(sizes[dim]) == known(shape[dim]))
        return same and known(offsets[dim]) == 0

    for group in expand.reassociation:
        first = next((dim for dim in group if known(sizes[dim]) != 1), group[-1])
        if not all(is_whole(dim) for dim in group if dim > first):
            return False
    starts: list[Mixed] = []
    lengths: list[Mixed] = []
    basis = tensor.sizes_of(rewriter, expand.result)
    for group in expand.reassociation:
        lengths.append(reduce(IndexMath(rewriter).mul, [sizes[dim] for dim in group]))
        digits = [arith.as_value(rewriter, offsets[dim]) for dim in group]
        starts.append(rewriter(affine.AffineLinearizeIndexOp.build(digits, [basis[dim] for dim in group], True)))
    part = rewriter(op.build(expand.src, starts, lengths, [1] * len(starts)))
    return replace_with_cast(rewriter, op, tensor.ExpandShapeOp.build(part, expand.reassociation, sizes))


def _unflattened(offset: Mixed, size: Mixed, shape: list[int]) -> list[tuple[Mixed, Mixed]] | None:
    """The offset and size along each dimension of the box that is a run of `shape`, if there is such a box."""
    wide = [dim for dim, extent in enumerate(shape) if extent != 1] or [len(shape) - 1]
    if len(wide) == 1:
        return [(offset, size) if dim in wide else (0, 1) for dim in range(len(shape))]
    if not isinstance(offset, int) or not isinstance(size, int) or DYNAMIC in shape or 0 in shape:
        return None
    box: list[tuple[Mixed, Mixed]] = []
    for extent in reversed(shape):
        offset, start = divmod(offset, extent)
        length = min(size, extent)
        if start + length > extent or not size or size % length:
            return None
        box.append((start, length))
        size //= length
    return box[::-1]


@pattern(tensor.ExtractSliceOp)
def slice_of_collapse(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(collapse_shape(t)) -> collapse_shape(extract_slice(t)), when the slice is a box of t."""
    collapse = op.source.producer(tensor.CollapseShapeOp)
    if collapse is None or not _is_plain(op) or not collapse.reassociation:
        return False
    box: list[tuple[Mixed, Mixed]] = []
    for group, offset, size in zip(collapse.reassociation, op.mixed_offsets, op.mixed_sizes):
        part = _unflattened(offset, size, [collapse.src.tensor_type.shape[dim] for dim in group])
        if part is None:
            return False
        box += part
    source = rewriter(op.build(collapse.src, [offset for offset, _ in box], [size for _, size in box], [1] * len(box)))
    return replace_with_cast(rewriter, op, tensor.CollapseShapeOp.build(source, collapse.reassociation))


BUBBLE_UP_SLICES = [slice_of_expand, slice_of_collapse]
