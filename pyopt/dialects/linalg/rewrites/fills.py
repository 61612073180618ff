"""A filled tensor stays filled when its elements are moved, so the fill can come last."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.common.mixed import known, static_part
from pyopt.dialects.linalg import CopyOp, FillOp, PackOp, StructuredOp, TransposeOp, element_of
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.ir.affine import Symbol
from pyopt.rewrite import Rewriter, canonicalizes


def same_scalar(first: Value, second: Value | None) -> bool:
    return first is second or (second is not None and first.constant is not None and first.constant is second.constant)


@canonicalizes(tensor.ExtractOp)
def extract_of_fill(op: tensor.ExtractOp, rewriter: Rewriter) -> bool:
    """extract(fill(x)) -> x"""
    fill = op.operands[0].producer(FillOp)
    return fill is not None and rewriter.replace(op, fill.value)


@canonicalizes(tensor.CollapseShapeOp, tensor.ExpandShapeOp)
def reshape_of_fill(op: Operation, rewriter: Rewriter) -> bool:
    """reshape(fill(x, t)) -> fill(x, reshape(t))"""
    fill = op.operands[0].producer(FillOp)
    return fill is not None and rewriter.replace(op, FillOp(fill.value, rewriter(op.clone({fill.result: fill.output}))))


@canonicalizes(tensor.ConcatOp)
def concat_of_fills(op: tensor.ConcatOp, rewriter: Rewriter) -> bool:
    """concat(fill(x, a), fill(x, b)) -> fill(x, concat(a, b))"""
    fills = [value.op for value in op.inputs if isinstance(value.op, FillOp)]
    if len(fills) != len(op.inputs) or not all(same_scalar(fill.value, fills[0].value) for fill in fills):
        return False
    joined = rewriter(op.clone({fill.result: fill.output for fill in fills}))
    return rewriter.replace(op, FillOp(fills[0].value, joined))


@canonicalizes(tensor.PadOp)
def pad_of_fill(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """pad(fill(x), x) -> fill(x, empty)"""
    fill, type = op.source.producer(FillOp), op.result.tensor_type
    if fill is None or fill.value is not op.constant_padding:
        return False
    sizes = [op.result_size(rewriter, 0, dim) for dim in range(type.rank)]
    empty = rewriter(tensor.EmptyOp.build(sizes, type.element))
    return replace_with_casts(rewriter, op, [rewriter(FillOp(fill.value, empty))])


def _are_disjoint(first: tensor.InsertSliceOp, second: tensor.InsertSliceOp) -> bool:
    """Whether, in some dimension, the static numbers of two boxes show that one ends before the other starts."""

    def spans(op: tensor.InsertSliceOp) -> list[list[int] | None]:
        dims = zip(*map(static_part, op.box))
        return [
            None if DYNAMIC in (start, size, step) else sorted([start, start + (size - 1) * step])
            for start, size, step in dims
        ]

    return any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in zip(spans(first), spans(second)))


@canonicalizes(tensor.InsertSliceOp)
def insert_pad_into_fill(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(pad(t, x), fill(x)) -> insert_slice(t, fill(x)), also past insertions into other boxes."""
    pad = op.source.producer(tensor.PadOp)
    if pad is None or op.dropped_dims or any((known(size) or 0) < 0 for size in pad.mixed_low + pad.mixed_high):
        return False
    dest = op.dest.op
    while isinstance(dest, tensor.InsertSliceOp) and not dest.dropped_dims and _are_disjoint(op, dest):
        dest = dest.dest.op
    if not isinstance(dest, FillOp) or dest.value is not pad.constant_padding:
        return False
    from pyopt.dialects import affine  # Late, because most programs on tensors do without it.

    offsets = [
        affine.composed_apply(rewriter, Symbol(0) * Symbol(1) + Symbol(2), parts)
        for parts in zip(pad.mixed_low, op.mixed_strides, op.mixed_offsets)
    ]
    sizes = tensor.sizes_of(rewriter, pad.source)
    return rewriter.replace(op, tensor.InsertSliceOp.build(pad.source, op.dest, offsets, sizes, op.mixed_strides))


@canonicalizes(PackOp)
def pack_of_fill(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(fill(x), t) -> fill(x, t), when any padding is x too."""
    fill = op.source.producer(FillOp)
    if fill is None or not op.dest.has_one_use or not op.keeps_element_type:
        return False
    return same_scalar(fill.value, op.padding_value or fill.value) and rewriter.replace(op, FillOp(fill.value, op.dest))


@canonicalizes(CopyOp, TransposeOp)
def copy_of_fill(op: StructuredOp, rewriter: Rewriter) -> bool:
    """copy(fill(x), t) -> fill(x, t), unless the copy casts. Likewise for a transpose."""
    source, output = op.operands
    fill = source.producer(FillOp)
    if fill is None or fill.value.type is not element_of(output.type):
        return False
    return rewriter.replace(op, FillOp(fill.value, output))


@canonicalizes(CopyOp)
def copy_over_fill(op: CopyOp, rewriter: Rewriter) -> bool:
    """copy(a, fill(x, t)) -> copy(a, t)"""
    fill = op.operands[1].producer(FillOp)
    if fill is None:
        return False
    op.set_operand(1, fill.output)
    rewriter.modified(fill)
    return True
