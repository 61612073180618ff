"""Moves slices toward the ops that compute their data, so that those can be fused."""

from __future__ import annotations

from functools import reduce

from pyopt.dialects import affine, arith, tensor, vector
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.tensor.slices import TensorSlice
from pyopt.dialects.vector.transfers import extents
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Value
from pyopt.ir.affine import Symbol
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.tiling import slice_of


def _kept_dims(op: TensorSlice) -> list[int]:
    dropped = op.dropped_dims
    return [dim for dim in range(op.whole.tensor_type.rank) if dim not in dropped]


@pattern(tensor.ExtractSliceOp)
def slice_of_slice(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(extract_slice(t)) -> extract_slice(t)"""
    outer = op.source.producer(tensor.ExtractSliceOp)
    if outer is None:
        return False
    offsets, sizes, strides = map(list, outer.box)
    for dim, offset, size, stride in zip(_kept_dims(outer), *op.box):
        operands = [offset, strides[dim], offsets[dim]]
        offsets[dim] = affine.composed_apply(rewriter, Symbol(0) * Symbol(1) + Symbol(2), operands)
        strides[dim] = affine.composed_apply(rewriter, Symbol(0) * Symbol(1), [stride, strides[dim]])
        sizes[dim] = size
    return rewriter.replace(op, op.build(outer.source, offsets, sizes, strides, op.result.type))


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
    part = slice_of(rewriter, expand.src, starts, lengths)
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
    source = slice_of(rewriter, collapse.src, [offset for offset, _ in box], [size for _, size in box])
    return replace_with_cast(rewriter, op, tensor.CollapseShapeOp.build(source, collapse.reassociation))


def _can_skip(op: vector.TransferOp, part: TensorSlice) -> bool:
    return not op.has_out_of_bounds_dim and not op.has_any_mask and part.has_unit_strides


def _place_in_whole(op: vector.TransferOp, part: TensorSlice, rewriter: Rewriter) -> tuple[list[Value], AffineMap]:
    """The indices and the map of a transfer of a slice, as one of the whole tensor."""
    indices, dims = part.mixed_offsets, _kept_dims(part)
    for dim, position in zip(dims, op.indices):
        indices[dim] = affine.composed_apply(rewriter, Symbol(0) + Symbol(1), [position, indices[dim]])
    map = op.permutation_map.compose(AffineMap.of_dims(len(indices), dims))
    return [arith.as_value(rewriter, index) for index in indices], map


@pattern(vector.TransferReadOp)
def read_of_slice(op: vector.TransferReadOp, rewriter: Rewriter) -> bool:
    """transfer_read(extract_slice(t), i) -> transfer_read(t, offsets + i), when it stays within the slice."""
    part = op.base.producer(tensor.ExtractSliceOp)
    if part is None or not _can_skip(op, part):
        return False
    indices, map = _place_in_whole(op, part, rewriter)
    return rewriter.replace(op, op.build(op.vector_type, part.source, indices, op.padding, map, op.in_bounds))


@pattern(tensor.InsertSliceOp)
def insertion_of_write(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(transfer_write(v, s), t) -> transfer_write(v, t, offsets), when v overwrites all of s."""
    write = op.source.producer(vector.TransferWriteOp)
    if write is None or not _can_skip(write, op):
        return False
    if extents(write) != [(size, False) for size in op.source.tensor_type.shape]:
        return False
    indices, map = _place_in_whole(write, op, rewriter)
    return rewriter.replace(op, write.build(write.value_to_store, op.dest, indices, map, write.in_bounds))


BUBBLE_UP_SLICES = [slice_of_expand, slice_of_collapse]
SLICES_INTO_TRANSFERS = [read_of_slice, insertion_of_write]
