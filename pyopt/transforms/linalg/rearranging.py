"""Builds the ops that give an operand's elements another order or shape."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, memref, tensor
from pyopt.dialects.common.shaped.reshapes import Groups, collapsed_shape
from pyopt.ir import Builder, Mixed, TensorType, Value


def collapsed(builder: Builder, value: Value, groups: Groups) -> Value:
    """Of a buffer, or of a tensor, which keeps its encoding."""
    type = value.type
    if not isinstance(type, TensorType):
        return builder(memref.CollapseShapeOp.build(value, groups))
    return builder(tensor.CollapseShapeOp.build(value, groups, type.with_shape(collapsed_shape(type.shape, groups))))


def transposed(builder: Builder, value: Value, permutation: Sequence[int], sizes: Sequence[Mixed] = ()) -> Value:
    """A new tensor, or a new buffer that the caller must free. `sizes` are those of `value`, if they are at hand."""
    shape = [sizes[dim] if sizes else linalg.size_of(builder, value, dim) for dim in permutation]
    on_buffer = linalg.is_buffer(value.type)
    init = builder((memref.AllocOp if on_buffer else tensor.EmptyOp).build(shape, linalg.element_of(value.type)))
    transpose = builder.insert(linalg.TransposeOp.build(value, init, permutation))
    return init if on_buffer else transpose.result
