"""Works out the sizes in a `!tosa.shape`: as numbers where they are known, and else with index arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyopt.dialects import arith, math, tensor, tosa
from pyopt.dialects.tosa.constants import rank_of_shape
from pyopt.ir import Builder, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import fits_index

Shape = Sequence[Mixed]

_INDEX_BITS = 64
_BINARY: dict[type, Callable[..., Operation]] = {
    tosa.AddShapeOp: arith.AddIOp,
    tosa.SubShapeOp: arith.SubIOp,
    tosa.MulShapeOp: arith.MulIOp,
    tosa.DivFloorShapeOp: arith.DivSIOp,
    tosa.DivCeilShapeOp: arith.CeilDivSIOp,
    tosa.ModShapeOp: arith.RemSIOp,
    tosa.MaxShapeOp: arith.MaxSIOp,
    tosa.MinShapeOp: arith.MinSIOp,
}


class Shapes:
    """`lookup` gives the tensor that stands for one whose size is asked."""

    def __init__(self, builder: Builder, lookup: Callable[[Value], Value]) -> None:
        self.builder, self.lookup = builder, lookup
        self._known: dict[Value, Shape] = {}

    def of(self, shape: Value) -> Shape:
        """Any arithmetic goes where the op that makes the shape stands, so that all its users can share it."""
        pending = [shape]
        while pending:
            op = pending[-1].op
            assert op is not None, "the verifier lets only shape ops give an op its shapes"
            missing = [each for each in op.operands if is_shape(each) and each not in self._known]
            if missing:
                pending += missing
            elif (value := pending.pop()) not in self._known:
                with self.builder.at(op):
                    self._known[value] = self._compute(
                        op, [self._known[each] for each in op.operands if is_shape(each)]
                    )
        return self._known[shape]

    def _compute(self, op: Any, shapes: Sequence[Shape]) -> Shape:
        if (numbers := tosa.constant_shape(op.result)) is not None:
            return numbers
        if isinstance(op, tosa.DimOp):
            if not isinstance(op.input1.type, TensorType):
                raise op.error("cannot be lowered: the rank of its operand is unknown")
            return [tensor.size_of(self.builder, self.lookup(op.input1), op.axis)]
        if isinstance(op, tosa.ConcatShapeOp):
            return [size for shape in shapes for size in shape]
        if isinstance(op, tosa.SliceShapeOp):
            if (start := tosa.constant_scalar(op.start)) is None:
                raise op.error("cannot be lowered: its start must be a constant")
            return shapes[0][int(start) :][: rank_of_shape(op.result)]
        return [self._size(op, sizes) for sizes in zip(*shapes)]

    def _size(self, op: tosa.ElementwiseShapeOp, sizes: Sequence[Mixed]) -> Mixed:
        if all(isinstance(size, int) for size in sizes):
            if (number := op.compute(*sizes)) is None or not fits_index(number):
                raise op.error(f"is not defined for {' and '.join(map(str, sizes))}")
            return number
        if type(op) in _BINARY:
            return self._build(_BINARY[type(op)], *sizes)
        if isinstance(op, tosa.Exp2ShapeOp):
            return self._build(arith.ShLIOp, 1, *sizes)
        (size,), rounds_up = sizes, isinstance(op, tosa.Log2CeilShapeOp)
        zeros = self._build(math.CountLeadingZerosOp, self._build(arith.SubIOp, size, 1) if rounds_up else size)
        return self._build(arith.SubIOp, _INDEX_BITS if rounds_up else _INDEX_BITS - 1, zeros)

    def _build(self, kind: Callable[..., Operation], *sizes: Mixed) -> Value:
        return self.builder(kind(*(arith.as_value(self.builder, size) for size in sizes)))


def is_shape(value: Value) -> bool:
    return isinstance(value.type, tosa.ShapeType)
