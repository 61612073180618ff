"""Ops that compute each element from those at the same place. An operand's size of 1 is broadcast."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import BOOL_ATTR, Commutative, Operand, Property, Pure, Result
from pyopt.dialects.tosa.attributes import NUMBER_ATTR, nan_mode
from pyopt.dialects.tosa.base import Inferred, Shape, TosaOp, known_size, may_be_equal, shape_of, spell_shape
from pyopt.dialects.tosa.constants import constant_scalar, number_of, verify_zero_point
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.dialects.tosa.types import (
    ANY_TENSOR,
    BOOLS,
    FLOATS,
    I8,
    TENSOR_1D,
    WIDE_INTS,
    ZERO_POINT,
    scalar_of,
    stored_element,
)
from pyopt.ir import DYNAMIC, IntegerType, Value, element_type


class ElementwiseOp(TosaOp, Pure):
    """MLIR: TosaElementwiseOperator."""

    output = Result(ANY_TENSOR)

    @property
    def inputs(self) -> Sequence[Value]:
        """The operands that are broadcast, which come first. The others are zero points, a shift or a table."""
        return self.operands

    def broadcast_shape(self) -> Shape | None:
        """That of the inputs whose rank is known."""
        shapes = [shape for value in self.inputs if (shape := shape_of(value)) is not None]
        if not shapes:
            return None
        self.require_same_rank(*self.inputs)
        columns = [[size for size in sizes if size != 1] for sizes in zip(*shapes)]
        if any(len({*column} - {DYNAMIC}) > 1 for column in columns):
            raise self.error(f"cannot broadcast {' and '.join(map(spell_shape, shapes))} to one shape")
        return tuple(known_size(*column) if column else 1 for column in columns)

    def infer_shapes(self) -> Inferred:
        return [None if None in map(shape_of, self.inputs) else self.broadcast_shape()]


class BroadcastingOp(ElementwiseOp):
    """MLIR: ResultsBroadcastableShape."""

    def verify_signature(self) -> None:
        self.require_same_rank(*self.operands, self.output)
        if (shape := self.broadcast_shape()) and not may_be_equal(shape, shape_of(self.output)):
            raise self.error(f"has a result of type '{self.output.type}', but broadcasts to {spell_shape(shape)}")


class KeepsElement(BroadcastingOp):
    def verify_signature(self) -> None:
        self.require_same_elements(*self.operands, self.output)


class UnaryOp(KeepsElement):
    input1 = Operand(ANY_TENSOR)


class FloatUnaryOp(UnaryOp):
    input1 = Operand(FLOATS)


class ActivationOp(KeepsElement):
    input = Operand(ANY_TENSOR)


class BinaryOp(KeepsElement):
    input1 = Operand(ANY_TENSOR)
    input2 = Operand(ANY_TENSOR)


class LogicalOp(BinaryOp, Commutative):
    input1 = Operand(BOOLS)


class ExtremumOp(BinaryOp, WithEnum, Commutative):
    nan_mode = nan_mode()


class ComparisonOp(BroadcastingOp):
    input1 = Operand(ANY_TENSOR)
    input2 = Operand(ANY_TENSOR)
    output = Result(BOOLS)

    def verify_signature(self) -> None:
        self.require_same_elements(*self.operands)


class AbsOp(UnaryOp, name="tosa.abs"):
    """The absolute value."""


class BitwiseNotOp(UnaryOp, name="tosa.bitwise_not"):
    """Flips each bit."""


class CeilOp(UnaryOp, name="tosa.ceil"):
    """Rounds up to a whole number."""


class ClzOp(UnaryOp, name="tosa.clz"):
    """Counts the leading zero bits."""


class CosOp(FloatUnaryOp, name="tosa.cos"):
    """The cosine."""


class ExpOp(UnaryOp, name="tosa.exp"):
    """The exponential."""


class FloorOp(UnaryOp, name="tosa.floor"):
    """Rounds down to a whole number."""


class LogOp(UnaryOp, name="tosa.log"):
    """The natural logarithm."""


class LogicalNotOp(UnaryOp, name="tosa.logical_not"):
    """The opposite boolean."""

    input1 = Operand(BOOLS)


class ReciprocalOp(UnaryOp, name="tosa.reciprocal"):
    """One over the input."""


class RsqrtOp(UnaryOp, name="tosa.rsqrt"):
    """One over the square root."""


class SinOp(FloatUnaryOp, name="tosa.sin"):
    """The sine."""


class ErfOp(ActivationOp, name="tosa.erf"):
    """The error function."""


class SigmoidOp(ActivationOp, name="tosa.sigmoid"):
    """The logistic function."""


class TanhOp(ActivationOp, name="tosa.tanh"):
    """The hyperbolic tangent."""


class AddOp(BinaryOp, Commutative, name="tosa.add"):
    """The sum."""


class SubOp(BinaryOp, name="tosa.sub"):
    """The difference."""


class PowOp(BinaryOp, name="tosa.pow"):
    """The first input to the power of the second."""


class BitwiseAndOp(BinaryOp, Commutative, name="tosa.bitwise_and"):
    """The bits that both have."""


class BitwiseOrOp(BinaryOp, Commutative, name="tosa.bitwise_or"):
    """The bits that either has."""


class BitwiseXorOp(BinaryOp, Commutative, name="tosa.bitwise_xor"):
    """The bits that only one has."""


class LogicalLeftShiftOp(BinaryOp, name="tosa.logical_left_shift"):
    """Shifts left."""


class LogicalRightShiftOp(BinaryOp, name="tosa.logical_right_shift"):
    """Shifts right, filling with zeros."""


class ArithmeticRightShiftOp(BinaryOp, name="tosa.arithmetic_right_shift"):
    """Shifts right, filling with the sign. With `round`, it adds the last bit that was shifted out."""

    round = Property(BOOL_ATTR)


class LogicalAndOp(LogicalOp, name="tosa.logical_and"):
    """Whether both are true."""


class LogicalOrOp(LogicalOp, name="tosa.logical_or"):
    """Whether either is true."""


class LogicalXorOp(LogicalOp, name="tosa.logical_xor"):
    """Whether only one is true."""


class MaximumOp(ExtremumOp, name="tosa.maximum"):
    """The greater of the two."""


class MinimumOp(ExtremumOp, name="tosa.minimum"):
    """The lesser of the two."""


class EqualOp(ComparisonOp, Commutative, name="tosa.equal"):
    """Whether the two are equal."""


class GreaterOp(ComparisonOp, name="tosa.greater"):
    """Whether the first is greater."""


class GreaterEqualOp(ComparisonOp, name="tosa.greater_equal"):
    """Whether the first is greater or equal."""


class IntDivOp(BinaryOp, name="tosa.intdiv"):
    """The quotient of integers, rounded toward zero."""

    input1 = Operand(WIDE_INTS)

    def is_speculatable(self) -> bool:
        return constant_scalar(self.input2) not in (None, 0, -1)


class SelectOp(BroadcastingOp, name="tosa.select"):
    """The second input where the first is true, and else the third."""

    input1 = Operand(BOOLS)
    input2 = Operand(ANY_TENSOR)
    input3 = Operand(ANY_TENSOR)

    def verify_signature(self) -> None:
        self.require_same_elements(self.input2, self.input3, self.output, strictly=False)


class ClampOp(ActivationOp, WithEnum, name="tosa.clamp"):
    """The nearest value within two limits. Ignoring a NaN gives the lower one."""

    min_val = Property(NUMBER_ATTR)
    max_val = Property(NUMBER_ATTR)
    nan_mode = nan_mode()

    @property
    def limits(self) -> tuple[float, float]:
        return number_of(self.min_val), number_of(self.max_val)

    def verify_signature(self) -> None:
        element = stored_element(self.input.type)
        if self.min_val.value_type is not element or self.max_val.value_type is not element:
            raise self.error(f"expects 'min_val' and 'max_val' to be of type '{element}'")
        least, greatest = self.limits
        if least != least or greatest != greatest:
            raise self.error("cannot have a NaN for a limit")
        if least > greatest:
            raise self.error(f"has a 'min_val' of {least}, which is above its 'max_val' of {greatest}")


class MulOp(ElementwiseOp, name="tosa.mul"):
    """The product. That of integers may be wider than they are, or be shifted right with rounding."""

    input1 = Operand(ANY_TENSOR)
    input2 = Operand(ANY_TENSOR)
    shift = Operand(scalar_of(I8))

    @property
    def inputs(self) -> Sequence[Value]:
        return self.operands[:2]

    def verify_signature(self) -> None:
        self.require_same_rank(*self.inputs, self.output)
        self.broadcast_shape()
        factor, product = element_type(self.input1.type), element_type(self.output.type)
        self.require_same_elements(*self.inputs)
        if not (isinstance(factor, IntegerType) and isinstance(product, IntegerType)):
            self.require_same_elements(self.input1, self.output)
        elif factor.width > product.width:
            raise self.error(f"cannot give '{product}' for factors of '{factor}'")

    def verify(self) -> None:
        if not isinstance(element_type(self.output.type), IntegerType) and constant_scalar(self.shift):
            raise self.error("can shift only a product of integers")


class NegateOp(ElementwiseOp, name="tosa.negate"):
    """The opposite number. An integer is taken from one zero point to the other, and saturates."""

    input1 = Operand(ANY_TENSOR)
    input1_zp = Operand(ZERO_POINT)
    output_zp = Operand(ZERO_POINT)

    @property
    def inputs(self) -> Sequence[Value]:
        return self.operands[:1]

    def verify_signature(self) -> None:
        self.require_same_elements(self.input1, self.output, strictly=False)
        self.require_same_shapes(self.input1, self.output)

    def verify(self) -> None:
        verify_zero_point(self, "input1_zp", self.input1)
        verify_zero_point(self, "output_zp", self.output)


class TableOp(ElementwiseOp, name="tosa.table"):
    """Looks each `i8` up among 256 values, or interpolates each `i16` between two of 513."""

    input1 = Operand(ANY_TENSOR)
    table = Operand(TENSOR_1D)

    @property
    def inputs(self) -> Sequence[Value]:
        return self.operands[:1]

    def verify_signature(self) -> None:
        self.require_same_shapes(self.input1, self.output)
