"""Arithmetic on `!tosa.shape`. It is all done when the program is compiled."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import ClassVar

from pyopt.define import I32, I32_ATTR, Operand, Operands, Property
from pyopt.dialects.tosa.base import Shape, ShapeOp, TakesShapes, shape_of
from pyopt.dialects.tosa.constants import constant_scalar, constant_shape, rank_of_shape
from pyopt.dialects.tosa.types import AT_LEAST_1D, SHAPE, scalar_of
from pyopt.ir import DYNAMIC
from pyopt.ir.affine import fits_index


class ComputedShapeOp(ShapeOp, TakesShapes):
    def evaluate(self) -> Shape | None:
        """The result, if the operands are constants for which it is defined."""
        raise NotImplementedError


class ElementwiseShapeOp(ComputedShapeOp):
    compute: ClassVar[Callable[..., int | None]]
    """A static method on one size of each operand. It gives None where the specification leaves that undefined."""

    def evaluate(self) -> Shape | None:
        shapes = [shape for value in self.operands if (shape := constant_shape(value)) is not None]
        if len(shapes) < len(self.operands):
            return None
        sizes = [size for size in map(self.compute, *shapes) if size is not None and fits_index(size)]
        return tuple(sizes) if len(sizes) == len(shapes[0]) else None


class UnaryShapeOp(ElementwiseShapeOp):
    input = Operand(SHAPE, like="output")


class BinaryShapeOp(ElementwiseShapeOp):
    input1 = Operand(SHAPE, like="output")
    input2 = Operand(SHAPE, like="output")


class AddShapeOp(BinaryShapeOp, name="tosa.add_shape"):
    """The sums."""

    compute = staticmethod(operator.add)


class SubShapeOp(BinaryShapeOp, name="tosa.sub_shape"):
    """The differences."""

    compute = staticmethod(operator.sub)


class MulShapeOp(BinaryShapeOp, name="tosa.mul_shape"):
    """The products."""

    compute = staticmethod(operator.mul)


class MaxShapeOp(BinaryShapeOp, name="tosa.max_shape"):
    """The greater of each pair."""

    compute = staticmethod(max)


class MinShapeOp(BinaryShapeOp, name="tosa.min_shape"):
    """The lesser of each pair."""

    compute = staticmethod(min)


class DivFloorShapeOp(BinaryShapeOp, name="tosa.div_floor_shape"):
    """The quotients, rounded down."""

    compute = staticmethod(lambda a, b: a // b if a >= 0 < b else None)


class DivCeilShapeOp(BinaryShapeOp, name="tosa.div_ceil_shape"):
    """The quotients, rounded up."""

    compute = staticmethod(lambda a, b: -(-a // b) if a >= 0 < b else None)


class ModShapeOp(BinaryShapeOp, name="tosa.mod_shape"):
    """The remainders."""

    compute = staticmethod(lambda a, b: a % b if a >= 0 < b else None)


class Exp2ShapeOp(UnaryShapeOp, name="tosa.exp2_shape"):
    """Two to the power of each."""

    compute = staticmethod(lambda a: 1 << a if 0 <= a < 63 else None)


class Log2FloorShapeOp(UnaryShapeOp, name="tosa.log2_floor_shape"):
    """The binary logarithms, rounded down."""

    compute = staticmethod(lambda a: a.bit_length() - 1 if a > 0 else None)


class Log2CeilShapeOp(UnaryShapeOp, name="tosa.log2_ceil_shape"):
    """The binary logarithms, rounded up."""

    compute = staticmethod(lambda a: (a - 1).bit_length() if a > 0 else None)


class DimOp(ComputedShapeOp, name="tosa.dim"):
    """One size of a tensor."""

    input1 = Operand(AT_LEAST_1D)
    axis = Property(I32_ATTR)

    def evaluate(self) -> Shape | None:
        shape = shape_of(self.input1)
        return None if shape is None or shape[self.axis] == DYNAMIC else (shape[self.axis],)

    def verify_signature(self) -> None:
        if rank_of_shape(self.output) != 1:
            raise self.error(f"gives one size, not '{self.output.type}'")
        if shape := shape_of(self.input1):
            self.require_axis(self.axis, len(shape))


class ConcatShapeOp(ComputedShapeOp, name="tosa.concat_shape"):
    """Joins shapes."""

    input = Operands(SHAPE)

    def evaluate(self) -> Shape | None:
        shapes = list(map(constant_shape, self.input))
        return None if None in shapes else tuple(size for shape in shapes for size in shape or ())

    def verify_signature(self) -> None:
        ranks = list(map(rank_of_shape, self.input))
        if sum(ranks) != rank_of_shape(self.output):
            raise self.error(f"joins {sum(ranks)} sizes, but gives '{self.output.type}'")


class SliceShapeOp(ComputedShapeOp, name="tosa.slice_shape"):
    """Some consecutive sizes of a shape."""

    input = Operand(SHAPE)
    start = Operand(scalar_of(I32))
    size = Operand(scalar_of(I32))

    def evaluate(self) -> Shape | None:
        shape, start = constant_shape(self.input), constant_scalar(self.start)
        if shape is None or start is None or constant_scalar(self.size) is None:
            return None
        return shape[int(start) :][: rank_of_shape(self.output)]

    def verify(self) -> None:
        start, size = constant_scalar(self.start), constant_scalar(self.size)
        if start is not None and start < 0:
            raise self.error(f"cannot start at {start}")
        if size is not None and not 0 < size == rank_of_shape(self.output):
            raise self.error(f"expects a positive size that is the rank of '{self.output.type}', not {size}")
        if start is not None and size is not None and start + size > rank_of_shape(self.input):
            raise self.error(f"reaches past the end of '{self.input.type}'")
