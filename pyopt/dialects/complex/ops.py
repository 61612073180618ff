"""The ops of the complex dialect. What they compute is in `formulas/`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    ANY,
    FLOAT,
    I1,
    SIGNLESS,
    Attr,
    ConstantLike,
    Constraint,
    Operand,
    OptionalProperty,
    Property,
    Pure,
    Result,
    instance_of,
)
from pyopt.dialects.arith.flags import FAST_MATH, FAST_MATH_FORMAT, NO_FLAGS
from pyopt.ir import ArrayAttr, ComplexType, FloatAttr, FloatType, IntegerAttr, IntegerType, Type, bit_width

ANY_COMPLEX = instance_of("complex type", ComplexType)
COMPLEX = Constraint(
    "complex type of floats", lambda type: isinstance(type, ComplexType) and isinstance(type.element, FloatType)
)


def part_type(type: Type) -> Type:
    assert isinstance(type, ComplexType)
    return type.element


def is_number(attr: ArrayAttr, type: Type) -> bool:
    """Whether an array holds the two parts of a number of this type."""
    types = [part.value_type if isinstance(part, FloatAttr | IntegerAttr) else None for part in attr.items]
    return isinstance(type, ComplexType) and types == [type.element] * 2


# Making and taking apart


class ConstantOp(ConstantLike, name="complex.constant"):
    """A complex number, given as an array of its real and imaginary parts."""

    value = Property(Attr(ArrayAttr, "array attribute"))
    result = Result(ANY_COMPLEX)

    format = "$value attr-dict `:` type($result)"

    def verify_signature(self) -> None:
        if not is_number(self.value, self.result.type):
            raise self.error(f"requires an array of two numbers of type '{part_type(self.result.type)}'")

    def result_names(self) -> Sequence[str]:
        return ["cst"]


class CreateOp(Pure, name="complex.create"):
    """A complex number from its real and imaginary parts."""

    real = Operand(FLOAT, like="result", via=part_type)
    imaginary = Operand(FLOAT, like="result", via=part_type)
    result = Result(COMPLEX)

    format = "$real `,` $imaginary attr-dict `:` type($result)"


class BitcastOp(Pure, name="complex.bitcast"):
    """Reads a complex number's bits as one number, or the reverse. The real part is the lower half."""

    operand = Operand(ANY)
    result = Result(ANY)

    format = "$operand attr-dict `:` type($operand) `to` type($result)"

    def verify_signature(self) -> None:
        source, target = self.operand.type, self.result.type
        if source is target:
            return
        whole, pair = (target, source) if isinstance(source, ComplexType) else (source, target)
        if not (isinstance(pair, ComplexType) and isinstance(whole, IntegerType | FloatType)):
            raise self.error("expects a complex type on one side, and an integer or float type on the other")
        if bit_width(whole) != bit_width(pair):
            raise self.error(f"expects types of the same width, but got '{source}' and '{target}'")


class UnaryOp(Pure):
    complex = Operand(COMPLEX)
    fastmath = Property(FAST_MATH, default=NO_FLAGS)

    format = f"$complex {FAST_MATH_FORMAT} attr-dict `:` type($complex)"


class RealValuedOp(UnaryOp):
    result = Result(FLOAT, like="complex", via=part_type)


class PartOp(RealValuedOp):
    @property
    def position(self) -> int:
        return int(isinstance(self, ImOp))


class ReOp(PartOp, name="complex.re"):
    """The real part."""


class ImOp(PartOp, name="complex.im"):
    """The imaginary part."""


# Of one number


class AbsOp(RealValuedOp, name="complex.abs"):
    """The distance from 0."""


class AngleOp(RealValuedOp, name="complex.angle"):
    """The angle with the positive real axis, from -pi to pi."""


class FunctionOp(UnaryOp):
    result = Result(like="complex")


class NegOp(FunctionOp, name="complex.neg"):
    """Flips the signs of both parts."""


class ConjOp(FunctionOp, name="complex.conj"):
    """Flips the sign of the imaginary part."""


class SignOp(FunctionOp, name="complex.sign"):
    """z / |z|, or z itself if that is 0."""


class SqrtOp(FunctionOp, name="complex.sqrt"):
    """The square root whose real part is not negative."""


class RsqrtOp(FunctionOp, name="complex.rsqrt"):
    """1 / sqrt(z)."""


class ExpOp(FunctionOp, name="complex.exp"):
    """e to the power of z."""


class Expm1Op(FunctionOp, name="complex.expm1"):
    """exp(z) - 1, accurate near zero."""


class LogOp(FunctionOp, name="complex.log"):
    """The natural logarithm whose imaginary part is from -pi to pi."""


class Log1pOp(FunctionOp, name="complex.log1p"):
    """log(1 + z), accurate near zero."""


class SinOp(FunctionOp, name="complex.sin"):
    """The sine."""


class CosOp(FunctionOp, name="complex.cos"):
    """The cosine."""


class TanOp(FunctionOp, name="complex.tan"):
    """The tangent."""


class TanhOp(FunctionOp, name="complex.tanh"):
    """The hyperbolic tangent."""


# Of two numbers


class ArithmeticOp(Pure):
    lhs = Operand(COMPLEX, like="result")
    rhs = Operand(COMPLEX, like="result")
    result = Result(COMPLEX)
    fastmath = Property(FAST_MATH, default=NO_FLAGS)

    format = f"$lhs `,` $rhs {FAST_MATH_FORMAT} attr-dict `:` type($result)"

    def infer_types(self) -> Sequence[Type]:
        return [self.lhs.type]


class AddOp(ArithmeticOp, name="complex.add"):
    """The sum."""


class SubOp(ArithmeticOp, name="complex.sub"):
    """The difference."""


class MulOp(ArithmeticOp, name="complex.mul"):
    """The product."""


class DivOp(ArithmeticOp, name="complex.div"):
    """The quotient."""


class PowOp(ArithmeticOp, name="complex.pow"):
    """exp(rhs * log(lhs))."""


class Atan2Op(ArithmeticOp, name="complex.atan2"):
    """Of y and x: -i log((x + iy) / sqrt(x * x + y * y))."""


class PowiOp(Pure, name="complex.powi"):
    """A complex number to the power of a signed integer."""

    lhs = Operand(COMPLEX, like="result")
    rhs = Operand(SIGNLESS)
    result = Result(COMPLEX)
    fastmath = OptionalProperty(FAST_MATH)

    format = f"$lhs `,` $rhs {FAST_MATH_FORMAT} attr-dict `:` type($result) `,` type($rhs)"

    def infer_types(self) -> Sequence[Type]:
        return [self.lhs.type]


class ComparisonOp(Pure):
    lhs = Operand(COMPLEX)
    rhs = Operand(like="lhs")
    result = Result(I1)

    format = "$lhs `,` $rhs attr-dict `:` type($lhs)"


class EqualOp(ComparisonOp, name="complex.eq"):
    """Whether both parts are equal. NaN equals nothing."""


class NotEqualOp(ComparisonOp, name="complex.neq"):
    """Whether either part differs, or is NaN."""
