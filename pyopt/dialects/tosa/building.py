"""Builds ops whose results have the shapes that their operands give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.dialects.tosa.base import Shape, TosaOp, known_size, may_be_equal
from pyopt.dialects.tosa.constants import ConstShapeOp
from pyopt.dialects.tosa.conversions import CastOp
from pyopt.dialects.tosa.layout import PadOp, ReshapeOp, TransposeOp
from pyopt.ir import DYNAMIC, Builder, TensorType, Type, UnrankedTensorType, Value, element_type


def refined(type: Type, shape: Shape | None) -> Type:
    """A tensor type with what a shape adds to it, if a tensor can have both."""
    known = type.shape if isinstance(type, TensorType) else None
    if (
        shape is None
        or not may_be_equal(known, shape)
        or any(not 0 < size < 2**63 for size in shape if size != DYNAMIC)
    ):
        return type
    if isinstance(type, TensorType):
        return type.with_shape(map(known_size, type.shape, shape))
    return TensorType(shape, element_type(type))


def inferred(builder: Builder, kind: type[TosaOp], element: Type, *operands: Any, **properties: Any) -> Value:
    """The one result of a new op. MLIR: CreateOpAndInferShape."""
    op = builder.insert(kind(*operands, type=UnrankedTensorType(element), **properties))
    (shape,) = op.infer_shapes() or [None]
    op.result.type = refined(op.result.type, shape)
    return op.result


def const_shape(builder: Builder, sizes: Sequence[int]) -> Value:
    """`DYNAMIC` becomes -1."""
    return builder(ConstShapeOp.of([-1 if size == DYNAMIC else size for size in sizes]))


def reshaped(builder: Builder, value: Value, sizes: Sequence[int]) -> Value:
    return inferred(builder, ReshapeOp, element_type(value.type), value, const_shape(builder, sizes))


def with_rank(builder: Builder, value: Value, rank: int) -> Value:
    """Adds leading sizes of 1, as NumPy does to broadcast. At most one size may be dynamic. MLIR: EqualizeRanks."""
    shape = value.tensor_type.shape
    return value if len(shape) >= rank else reshaped(builder, value, (1,) * (rank - len(shape)) + shape)


def padded(builder: Builder, value: Value, padding: Sequence[int], border: Value) -> Value:
    return inferred(builder, PadOp, element_type(value.type), value, const_shape(builder, padding), border)


def transposed(builder: Builder, value: Value, perms: Sequence[int]) -> Value:
    return inferred(builder, TransposeOp, element_type(value.type), value, perms=perms)


def converted(builder: Builder, value: Value, element: Type) -> Value:
    return value if element_type(value.type) is element else inferred(builder, CastOp, element, value)
