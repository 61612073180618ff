"""The few ops of the complex dialect that the bodies of named linalg ops are made of."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import FLOAT, Attr, ConstantLike, Operand, Property, Pure, Result, instance_of
from pyopt.dialects.arith.flags import FAST_MATH, FAST_MATH_FORMAT, NO_FLAGS
from pyopt.ir import ArrayAttr, ComplexType, FloatAttr, Type

COMPLEX = instance_of("complex type", ComplexType)


def part_type(type: Type) -> Type:
    assert isinstance(type, ComplexType)
    return type.element


def is_number(attr: ArrayAttr, type: Type) -> bool:
    """Whether an array holds the two parts of a number of this type."""
    types = [part.value_type if isinstance(part, FloatAttr) else None for part in attr.items]
    return isinstance(type, ComplexType) and types == [type.element] * 2


class ConstantOp(ConstantLike, name="complex.constant"):
    """A complex number, given as an array of its real and imaginary parts."""

    value = Property(Attr(ArrayAttr, "array attribute"))
    result = Result(COMPLEX)

    format = "$value attr-dict `:` type($result)"

    def verify_signature(self) -> None:
        if not is_number(self.value, self.result.type):
            raise self.error(f"requires an array of two floats of type '{part_type(self.result.type)}'")

    def result_names(self) -> Sequence[str]:
        return ["cst"]


class CreateOp(Pure, name="complex.create"):
    """A complex number from its real and imaginary parts."""

    real = Operand(FLOAT, like="result", via=part_type)
    imaginary = Operand(FLOAT, like="result", via=part_type)
    result = Result(COMPLEX)

    format = "$real `,` $imaginary attr-dict `:` type($result)"


class PartOp(Pure):
    complex = Operand(COMPLEX)
    result = Result(FLOAT, like="complex", via=part_type)
    fastmath = Property(FAST_MATH, default=NO_FLAGS)

    format = f"$complex {FAST_MATH_FORMAT} attr-dict `:` type($complex)"


class ReOp(PartOp, name="complex.re"):
    """The real part."""


class ImOp(PartOp, name="complex.im"):
    """The imaginary part."""


class ArithmeticOp(Pure):
    lhs = Operand(COMPLEX, like="result")
    rhs = Operand(COMPLEX, like="result")
    result = Result(COMPLEX)
    fastmath = Property(FAST_MATH, default=NO_FLAGS)

    format = f"$lhs `,` $rhs {FAST_MATH_FORMAT} attr-dict `:` type($result)"


class AddOp(ArithmeticOp, name="complex.add"):
    """The sum."""


class SubOp(ArithmeticOp, name="complex.sub"):
    """The difference."""


class MulOp(ArithmeticOp, name="complex.mul"):
    """The product."""


class DivOp(ArithmeticOp, name="complex.div"):
    """The quotient."""
