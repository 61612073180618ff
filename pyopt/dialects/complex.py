"""The few ops of the complex dialect that the bodies of named linalg ops are made of. They are not lowered."""

from __future__ import annotations

from pyopt.define import FLOAT, Operand, Property, Pure, Result, instance_of
from pyopt.dialects.arith.flags import FAST_MATH, FAST_MATH_FORMAT, NO_FLAGS
from pyopt.ir import ComplexType, Type

COMPLEX = instance_of("complex type", ComplexType)


def _part_type(type: ComplexType) -> Type:
    return type.element


class CreateOp(Pure, name="complex.create"):
    """A complex number from its real and imaginary parts."""

    real = Operand(FLOAT, like="result", via=_part_type)
    imaginary = Operand(FLOAT, like="result", via=_part_type)
    result = Result(COMPLEX)

    format = "$real `,` $imaginary attr-dict `:` type($result)"


class PartOp(Pure):
    complex = Operand(COMPLEX)
    result = Result(FLOAT, like="complex", via=_part_type)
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
