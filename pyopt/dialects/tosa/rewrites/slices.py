"""Rewrites of `tosa.slice`."""

from __future__ import annotations

from pyopt.dialects import tosa
from pyopt.dialects.tosa.rewrites.matching import filled, is_plain, is_static, splat_of, unchanged
from pyopt.ir import DYNAMIC, TensorType, element_type
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _box(op: tosa.SliceOp, shape: tosa.Shape) -> list[range | None] | None:
    """What it takes of each dimension of a shape, with None for all of a dynamic one. None if that is not known."""
    starts, sizes = tosa.constant_shape(op.start), tosa.constant_shape(op.size)
    if starts is None or sizes is None:
        return None
    box: list[range | None] = []
    for whole, start, size in zip(shape, starts, sizes):
        if whole == DYNAMIC and (start, size) == (0, -1):
            box.append(None)
        elif 0 <= start < (stop := whole if size == -1 else start + size) <= whole:
            box.append(range(start, stop))
        else:
            return None
    return box


@folds(tosa.SliceOp)
def slice_of_all(op: tosa.SliceOp) -> Folded:
    return is_static(op.input1) and unchanged(op, op.input1)


@folds(tosa.SliceOp)
def slice_of_constant(op: tosa.SliceOp) -> Folded:
    """Any slice of a splat, or one element of any constant."""
    elements = tosa.constant_elements(op.input1)
    if elements is None or not (is_static(op.output) and is_plain(op.input1)):
        return None
    if elements.is_splat:
        return filled(op, splat_of(op.input1))
    if op.output.tensor_type.count != 1 or (box := _box(op, elements.type.shape)) is None:
        return None
    position = 0
    for size, span in zip(elements.type.shape, filter(None, box)):
        position = position * size + span.start
    return filled(op, elements.at(position))


@canonicalizes(tosa.SliceOp)
def slice_of_concat(op: tosa.SliceOp, rewriter: Rewriter) -> bool:
    """A slice that lies within one of the joined tensors is a slice of that."""
    concat = op.input1.producer(tosa.ConcatOp)
    if concat is None or not is_static(op.input1) or (box := _box(op, op.input1.tensor_type.shape)) is None:
        return False
    spans = list(filter(None, box))
    starts = [span.start for span in spans]
    for part in concat.operands:
        if not is_static(part) or element_type(part.type) is not element_type(op.input1.type):
            return False
        length = part.tensor_type.shape[concat.axis]
        if 0 <= starts[concat.axis] <= length - len(spans[concat.axis]):
            return rewriter.replace(
                op, tosa.SliceOp(part, tosa.const_shape(rewriter, starts), op.size, type=op.output.type)
            )
        starts[concat.axis] -= length
    return False


@canonicalizes(tosa.SliceOp)
def slice_of_pad(op: tosa.SliceOp, rewriter: Rewriter) -> bool:
    """Pads only as far as the one slice that uses the result reaches."""
    pad = op.input1.producer(tosa.PadOp)
    if pad is None or not op.input1.has_one_use or tosa.shape_of(op.input1) is None:
        return False
    shape, old = tosa.shape_of(pad.input1), tosa.constant_shape(pad.padding)
    if shape is None or old is None or min(old) < 0:
        return False
    padded = [
        size if size == DYNAMIC else before + size + after for size, before, after in zip(shape, old[::2], old[1::2])
    ]
    if (box := _box(op, tuple(padded))) is None:
        return False
    starts, padding = [0] * len(shape), list(old)
    for dim, span in enumerate(box):
        if span is not None:
            before = old[2 * dim]
            starts[dim] = max(span.start - before, 0)
            padding[2 * dim : 2 * dim + 2] = max(before - span.start, 0), max(span.stop - before - shape[dim], 0)
    if tuple(padding) == old:
        return False
    smaller = tosa.padded(rewriter, pad.input1, padding, pad.pad_const)
    return rewriter.replace(op, tosa.SliceOp(smaller, tosa.const_shape(rewriter, starts), op.size, type=op.output.type))


@canonicalizes(tosa.SliceOp)
def slice_of_known_size(op: tosa.SliceOp, rewriter: Rewriter) -> bool:
    """A size of -1 becomes the one that the result's type has."""
    old, type = tosa.constant_shape(op.size), op.output.type
    if old is None or not isinstance(type, TensorType) or type.rank != len(old):
        return False
    sizes = tuple(known if size == -1 and known != DYNAMIC else size for size, known in zip(old, type.shape))
    if sizes == old:
        return False
    return rewriter.replace(op, tosa.SliceOp(op.input1, op.start, tosa.const_shape(rewriter, sizes), type=type))
