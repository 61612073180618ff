"""An integer of 2N bits as a vector of two of N bits, the low half first. A vector gains a last dimension of 2."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyopt.define import OpTable
from pyopt.dialects import arith, vector
from pyopt.ir import Builder, IntegerType, Type, Value, VectorType
from pyopt.transforms.arith.formulas import Formula

EMULATIONS: OpTable[Callable[..., Value]] = OpTable()
"""`function(op, halves, *operands)` gives what stands for the result. Wide integers come and go as pairs."""


class Parts(NamedTuple):
    """Scalars for a scalar. For a vector they are *columns*, which keep a last dimension of 1."""

    low: Value
    high: Value


def pair_type(wide: Type, half: IntegerType) -> VectorType:
    return VectorType.of_dims([*(wide.dims if isinstance(wide, VectorType) else ()), (2, False)], half)


class Halves(Formula):
    """Takes pairs apart and puts them together, and builds ops on the parts."""

    def __init__(self, builder: Builder, type: IntegerType) -> None:
        super().__init__(builder)
        self.type, self.width = type, type.width

    def zero_extended(self, value: Value) -> Value:
        return arith.convert(self.builder, value, self.type, unsigned=True)

    def part(self, pair: Value, at: int) -> Value:
        *shape, _ = pair.vector_type.shape
        if not shape:
            return self.builder(vector.ExtractOp.build(pair, [at]))
        return self.builder(vector.ExtractStridedSliceOp.build(pair, [0] * len(shape) + [at], [*shape, 1]))

    def split(self, pair: Value) -> Parts:
        return Parts(self.part(pair, 0), self.part(pair, 1))

    def pair(self, *parts: Value) -> Value:
        """The halves that are not given are zero."""
        shape = parts[0].type.shape[:-1] if isinstance(parts[0].type, VectorType) else ()
        pair = arith.constant(self.builder, 0, VectorType.of_dims([(size, False) for size in (*shape, 2)], self.type))
        for at, part in enumerate(parts):
            if shape:
                pair = self.builder(vector.InsertStridedSliceOp.build(part, pair, [0] * len(shape) + [at]))
            else:
                pair = self.builder(vector.InsertOp.build(part, pair, [at]))
        return pair

    def as_column(self, value: Value) -> Value:
        """From the shape of the wide value to that of its parts."""
        type = value.type
        if not isinstance(type, VectorType):
            return value
        return self.builder(vector.ShapeCastOp(value, type=VectorType.of_dims([*type.dims, (1, False)], type.element)))

    def from_column(self, value: Value) -> Value:
        type = value.type
        if not isinstance(type, VectorType):
            return value
        return self.builder(vector.ShapeCastOp(value, type=VectorType.of_dims(type.dims[:-1], type.element)))
