"""Paddings that add nothing, that merge, or whose types can be more static."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.common.mixed import simplified, static_part
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.layouts import refined
from pyopt.dialects.common.shaped.sizes import computed
from pyopt.dialects.tensor import (
    CastOp,
    ExtractSliceOp,
    PadOp,
    can_cast,
    cast_can_fold_into_consumer,
    cast_can_fold_into_producer,
)
from pyopt.ir import DYNAMIC, Mixed, Type, Value, compatible_shapes
from pyopt.ir.affine import Dim
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _rebuilt(op: PadOp, source: Value, low: Sequence[Mixed], high: Sequence[Mixed], type: Type) -> PadOp:
    """A pad to replace `op`, whose body it takes."""
    new = PadOp.build(source, low, high, op.regions[0].remove(op.body), type, op.nofold)
    new.attrs.update(op.discardable_attrs)
    return new


def _padded_dims(amounts: Sequence[Mixed]) -> set[int]:
    return {dim for dim, amount in enumerate(amounts) if simplified(amount) != 0}


def _crops(op: PadOp) -> bool:
    return any(isinstance(amount, int) and amount < 0 for amount in map(simplified, (*op.mixed_low, *op.mixed_high)))


@folds(PadOp)
def pad_to_same_type(op: PadOp) -> Folded:
    """pad(t : T) : T -> t, when T is static."""
    type = op.result.tensor_type
    return op.source.type is type and type.is_static and not op.nofold and not _crops(op) and op.source


@canonicalizes(PadOp)
def pad_by_zero(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(t, 0, 0) -> cast(t)"""
    if op.nofold or _padded_dims([*op.mixed_low, *op.mixed_high]) or not can_cast(op.source.type, op.result.type):
        return False
    return replace_with_cast(rewriter, op, op.source)


def _refined_type(op: PadOp, source: Value, low: Sequence[Mixed], high: Sequence[Mixed]) -> Type | None:
    """The result's type with the sizes that follow from these operands. None if they contradict it."""
    old = op.result.tensor_type
    shape = op.padded_shape(source.tensor_type.shape, static_part(low), static_part(high))
    is_valid = compatible_shapes(shape, old.shape) and not any(DYNAMIC < size < 0 for size in shape)
    return old.with_shape(refined(shape, old.shape)) if is_valid else None


@canonicalizes(PadOp)
def pad_of_cast(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(cast(t)) -> cast(pad(t)), when t is at least as static."""
    cast = op.source.producer(CastOp)
    if not cast or not cast_can_fold_into_consumer(cast):
        return False
    low, high = op.mixed_low, op.mixed_high
    type = _refined_type(op, cast.source, low, high)
    return type is not None and replace_with_cast(rewriter, op, _rebuilt(op, cast.source, low, high, type))


@canonicalizes(PadOp)
def cast_of_pad(op: PadOp, rewriter: Rewriter) -> bool:
    """cast(pad(t)) : T -> pad(t) : T, when T is at least as static and the cast is the only use."""
    cast = op.result.users[0] if op.result.has_one_use else None
    if not cast or not cast_can_fold_into_producer(cast):
        return False
    shape = op.padded_shape(op.source.tensor_type.shape, op.static_low, op.static_high)
    if not compatible_shapes(shape, cast.result.tensor_type.shape):
        return False
    rewriter.replace(cast, _rebuilt(op, op.source, op.mixed_low, op.mixed_high, cast.result.type))
    return rewriter.erase(op)


def _high_padded_slice(op: PadOp) -> ExtractSliceOp | None:
    """The source, if it is a plain slice that is padded at the high ends only."""
    slice = op.source.producer(ExtractSliceOp)
    is_plain = slice is not None and slice.has_unit_strides and not slice.dropped_dims
    return slice if is_plain and not _padded_dims(op.mixed_low) else None


@canonicalizes(PadOp)
def orthogonal_pads(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(slice(pad(slice(t)))) -> pad(slice(t)), when the two pairs work on different dimensions."""
    second = _high_padded_slice(op)
    earlier = second.source.producer(PadOp) if second else None
    first = _high_padded_slice(earlier) if earlier and not earlier.nofold else None
    if not (second and earlier and first):
        return False
    paddings = [pad.constant_padding and pad.constant_padding.constant for pad in (earlier, op)]
    early_dims, late_dims = _padded_dims(earlier.mixed_high), _padded_dims(op.mixed_high)
    if paddings[0] is None or paddings[0] is not paddings[1] or early_dims & late_dims:
        return False
    offsets, sizes, high = second.mixed_offsets, second.mixed_sizes, op.mixed_high
    for dim, first_offset in enumerate(first.mixed_offsets):
        if dim not in late_dims and simplified(offsets[dim]) == 0:
            offsets[dim] = first_offset
        elif dim in early_dims or simplified(first_offset) != 0:
            return False
        if dim in early_dims:
            if simplified(sizes[dim]) != earlier.result.tensor_type.shape[dim]:
                return False
            sizes[dim], high[dim] = first.mixed_sizes[dim], earlier.mixed_high[dim]
        elif dim not in late_dims:
            high[dim] = 0
    slice = rewriter(ExtractSliceOp.build(first.source, offsets, sizes, second.mixed_strides))
    type = _refined_type(op, slice, op.mixed_low, high) or op.result.type
    return replace_with_cast(rewriter, op, _rebuilt(op, slice, op.mixed_low, high, type))


@canonicalizes(PadOp)
def pad_by_constants(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(t, constants) -> cast(pad(t, numbers)), when that makes the result more static."""
    low, high = [simplified(amount) for amount in op.mixed_low], [simplified(amount) for amount in op.mixed_high]
    type = _refined_type(op, op.source, low, high)
    if type is None or type is op.result.type:
        return False
    return replace_with_cast(rewriter, op, _rebuilt(op, op.source, low, high, type))


@canonicalizes(PadOp)
def pad_of_pad(op: PadOp, rewriter: Rewriter) -> bool:
    """pad(pad(t, a, c), b, c) -> pad(t, a + b, c), for one padding value c."""
    inner = op.source.producer(PadOp)
    if not inner or op.nofold or inner.nofold or _crops(inner):
        return False
    if op.constant_padding is None or op.constant_padding is not inner.constant_padding:
        return False
    high, low = (
        [computed(rewriter, Dim(0) + Dim(1), pair) for pair in zip(*amounts)]
        for amounts in ((op.mixed_high, inner.mixed_high), (op.mixed_low, inner.mixed_low))
    )
    type = _refined_type(op, inner.source, low, high) or op.result.type
    return replace_with_cast(rewriter, op, _rebuilt(op, inner.source, low, high, type))
