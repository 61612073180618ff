"""Computes at compile time the tensors that are made from constants alone."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith, tensor
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.ir import DenseElements, FloatAttr, IntegerAttr, TensorType, Value, compatible_shapes
from pyopt.ir.dense import storage_bytes
from pyopt.ir.effects import is_removable
from pyopt.rewrite import Rewriter, pattern

MOST_BYTES = 1 << 28
"""A pad stays if its constant would be larger: a few characters of input could ask for any amount of memory."""


def _splat(type: TensorType, element: Value | None) -> DenseElements | None:
    number = element.constant if element else None
    return DenseElements.of(type, [number]) if isinstance(number, IntegerAttr | FloatAttr) else None


@pattern(tensor.GenerateOp)
def generated_constant(op: tensor.GenerateOp, rewriter: Rewriter) -> bool:
    """generate { yield c } -> dense<c>, for a static shape."""
    type = op.result.tensor_type
    splat = _splat(type, op.body.terminator.operands[0]) if type.is_static else None
    return splat is not None and is_removable(op) and rewriter.replace(op, arith.constant(rewriter, splat))


def _padded_bytes(source: DenseElements, low: Sequence[int], high: Sequence[int], border: bytes) -> bytes:
    """Pads one dimension at a time, from the innermost, so that each step copies whole rows."""
    shape = source.type.shape
    data = source.data * (source.type.count if source.is_splat else 1)
    for dim in reversed(range(len(shape))):
        before, after, length = border * low[dim], border * high[dim], len(border) * shape[dim]
        if before or after:
            data = b"".join(
                before + data[row * length : (row + 1) * length] + after for row in range(prod(shape[:dim]))
            )
        border *= low[dim] + shape[dim] + high[dim]
    return data


@pattern(tensor.PadOp)
def padded_constant(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """pad(dense<...>, c) -> dense<...>"""
    source, old = op.source.constant, op.result.tensor_type
    amounts = [amount for amount in map(known, (*op.mixed_low, *op.mixed_high)) if amount is not None and amount >= 0]
    if op.nofold or not isinstance(source, DenseElements) or len(amounts) != 2 * old.rank:
        return False
    low, high = amounts[: old.rank], amounts[old.rank :]
    type = old.with_shape(op.padded_shape(source.type.shape, low, high))
    padded = _splat(type, op.constant_padding)
    if padded is None or not compatible_shapes(type.shape, old.shape):
        return False
    if source.data not in (padded.data, b""):
        if type.count * storage_bytes(type.element) > MOST_BYTES:
            return False
        padded = DenseElements(type, _padded_bytes(source, low, high, padded.data))
    return replace_with_cast(rewriter, op, arith.constant(rewriter, padded))


@pattern(tensor.PadOp)
def padded_unshared_constant(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """As `padded_constant`, when the old constant then goes."""
    return op.source.has_one_use and padded_constant.function(op, rewriter)
