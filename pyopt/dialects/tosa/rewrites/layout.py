"""Rewrites of the ops that rearrange elements."""

from __future__ import annotations

from pyopt.dialects import tosa
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.tosa.rewrites.matching import (
    filled,
    is_plain,
    is_static,
    replace_if_sound,
    rewire,
    splat_of,
    unchanged,
)
from pyopt.ir import DYNAMIC, FloatType, element_type
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

_MOST_JOINED = 1024
"""Each step of `concat(x, x)` in a chain would double the number of operands."""


@folds(tosa.ReshapeOp)
def reshape_to_same(op: tosa.ReshapeOp) -> Folded:
    """With two dynamic sizes, a reshape to the same type may still change them."""
    shape = tosa.shape_of(op.input1)
    return shape is not None and shape.count(DYNAMIC) < 2 and unchanged(op, op.input1)


@folds(tosa.ReshapeOp)
def reshape_of_reshape(op: tosa.ReshapeOp) -> Folded:
    """reshape(reshape(x)) -> reshape(x)"""
    inner = op.input1.producer(tosa.ReshapeOp)
    if inner is None or None in (tosa.shape_of(op.input1), tosa.shape_of(op.output)):
        return None
    return rewire(op, [inner.input1, op.shape])


@folds(tosa.ReshapeOp)
def reshape_of_constant(op: tosa.ReshapeOp) -> Folded:
    """Any but a splat only if the old constant then goes."""
    elements = tosa.constant_elements(op.input1)
    if elements is None or not (is_plain(op.output) and is_static(op.output)):
        return None
    is_whole = op.input1.has_one_use and elements.type.count == op.output.tensor_type.count
    return (elements.is_splat or is_whole) and elements.reshaped(op.output.type)


@folds(tosa.ReverseOp, tosa.TransposeOp)
def rearranged_splat(op: tosa.LayoutOp) -> Folded:
    elements = tosa.constant_elements(op.input1)
    if isinstance(op, tosa.ReverseOp) and elements and elements.is_splat and unchanged(op, op.input1):
        return op.input1  # It may be quantized.
    return filled(op, splat_of(op.input1))


@folds(tosa.ReverseOp)
def reverse_of_one(op: tosa.ReverseOp) -> Folded:
    shape = tosa.shape_of(op.input1)
    return shape is not None and shape[op.axis] == 1 and unchanged(op, op.input1)


@folds(tosa.TileOp)
def tile_once(op: tosa.TileOp) -> Folded:
    return set(tosa.constant_shape(op.multiples) or ()) == {1} and unchanged(op, op.input1)


@folds(tosa.PadOp)
def pad_by_nothing(op: tosa.PadOp) -> Folded:
    return set(tosa.constant_shape(op.padding) or ()) == {0} and unchanged(op, op.input1)


@folds(tosa.ResizeOp)
def resize_to_same(op: tosa.ResizeOp) -> Folded:
    """Integers that are interpolated come out multiplied by the scale, so there that must be 1."""
    scale, offset, border = map(tosa.constant_shape, op.operands[1:])
    if scale is None or scale[::2] != scale[1::2] or not offset == border == (0, 0):
        return None
    multiplies = op.mode == "BILINEAR" and not isinstance(element_type(op.input.type), FloatType)
    return (max(scale) == 1 or not multiplies) and unchanged(op, op.input)


@folds(tosa.TransposeOp)
def transpose_to_same(op: tosa.TransposeOp) -> Folded:
    return list(op.perms) == sorted(op.perms) and unchanged(op, op.input1)


@canonicalizes(tosa.TransposeOp)
def transpose_of_transpose(op: tosa.TransposeOp, rewriter: Rewriter) -> bool:
    inner = op.input1.producer(tosa.TransposeOp)
    if inner is None or len(inner.perms) != len(op.perms):
        return False
    perms = [inner.perms[dim] for dim in op.perms]
    return replace_if_sound(rewriter, op, tosa.TransposeOp(inner.input1, perms=perms, type=op.output.type))


@canonicalizes(tosa.TransposeOp)
def transpose_of_unit_sizes(op: tosa.TransposeOp, rewriter: Rewriter) -> bool:
    """One that moves only sizes of 1 is a reshape. Beside another transpose, it waits to merge with that."""
    shape = tosa.shape_of(op.input1)
    if shape is None or shape.count(DYNAMIC) > 1:
        return False
    moved = [dim for dim in op.perms if shape[dim] != 1]
    if moved != sorted(moved) or any(isinstance(each, tosa.TransposeOp) for each in (op.input1.op, *op.output.uses)):
        return False
    sizes = tosa.const_shape(rewriter, [shape[dim] for dim in op.perms])
    return rewriter.replace(op, tosa.ReshapeOp(op.input1, sizes, type=op.output.type))


@folds(tosa.ConcatOp)
def concat_of_concat(op: tosa.ConcatOp) -> Folded:
    """concat(concat(x, y), z) -> concat(x, y, z), along one axis."""
    inner = [value.producer(tosa.ConcatOp) for value in op.operands]
    parts = [each.operands if each and each.axis == op.axis else [value] for each, value in zip(inner, op.operands)]
    if sum(map(len, parts)) > _MOST_JOINED or (flat := [value for part in parts for value in part]) == op.operands:
        return None
    return rewire(op, flat)


@canonicalizes(tosa.ConcatOp)
def concat_of_one(op: tosa.ConcatOp, rewriter: Rewriter) -> bool:
    return len(op.operands) == 1 and replace_with_cast(rewriter, op, op.operands[0])
