"""Works out the sizes in a `!tosa.shape`: as numbers where they are known, and else with index arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from pyopt.dialects import arith, math, tensor, tosa
from pyopt.ir import Builder, Mixed, Operation, TensorType, Value

Shape = Sequence[Mixed]

_INDEX_BITS = 64
_BINARY: dict[type, tuple[Callable[[int, int], int], Callable[..., Operation]]] = {
    tosa.AddShapeOp: (operator.add, arith.AddIOp),
    tosa.SubShapeOp: (operator.sub, arith.SubIOp),
    tosa.MulShapeOp: (operator.mul, arith.MulIOp),
    tosa.DivFloorShapeOp: (operator.floordiv, arith.FloorDivSIOp),
    tosa.DivCeilShapeOp: (lambda a, b: -(-a // b), arith.CeilDivSIOp),
    tosa.ModShapeOp: (operator.mod, arith.RemSIOp),
    tosa.MaxShapeOp: (max, arith.MaxSIOp),
    tosa.MinShapeOp: (min, arith.MinSIOp),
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
                    self._known[value] = self._compute(op, [self._known[each] for each in op.operands if is_shape(each)])
                if len(self._known[value]) != tosa.rank_of_shape(value):
                    raise op.error(f"gives {len(self._known[value])} sizes, which is not what '{value.type}' holds")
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
            if (start := tosa.constant_scalar(op.start)) is None or start < 0:
                raise op.error("cannot be lowered: its start must be a constant that is not negative")
            return shapes[0][int(start) :][: tosa.rank_of_shape(op.result)]
        if type(op) in _BINARY:
            return [self._binary(op, a, b) for a, b in zip(*shapes)]
        return [self._unary(op, size) for size in shapes[0]]

    def _binary(self, op: Operation, a: Mixed, b: Mixed) -> Mixed:
        fold, kind = _BINARY[type(op)]
        if b == 0 and isinstance(op, tosa.DivFloorShapeOp | tosa.DivCeilShapeOp | tosa.ModShapeOp):
            raise op.error("divides by zero")
        if not (isinstance(a, int) and isinstance(b, int)):
            return self._build(kind, a, b)
        if (size := fold(a, b)).bit_length() >= _INDEX_BITS:
            raise op.error(f"gives {size}, which is too large for a size")
        return size

    def _unary(self, op: Operation, size: Mixed) -> Mixed:
        if isinstance(op, tosa.Exp2ShapeOp):
            if isinstance(size, int) and not 0 <= size < _INDEX_BITS - 1:
                raise op.error(f"cannot make a size of 2 to the power of {size}")
            return 1 << size if isinstance(size, int) else self._build(arith.ShLIOp, 1, size)
        rounds_up = isinstance(op, tosa.Log2CeilShapeOp)
        if isinstance(size, int):
            if size < 1:
                raise op.error(f"takes the logarithm of {size}")
            return (size - 1).bit_length() if rounds_up else size.bit_length() - 1
        zeros = self._build(math.CountLeadingZerosOp, self._build(arith.SubIOp, size, 1) if rounds_up else size)
        return self._build(arith.SubIOp, _INDEX_BITS if rounds_up else _INDEX_BITS - 1, zeros)

    def _build(self, kind: Callable[..., Operation], *sizes: Mixed) -> Value:
        return self.builder(kind(*(arith.as_value(self.builder, size) for size in sizes)))


def is_shape(value: Value) -> bool:
    return isinstance(value.type, tosa.ShapeType)
