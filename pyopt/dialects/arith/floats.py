"""Arithmetic on floats, rounded to nearest in their own format."""

from __future__ import annotations

from typing import ClassVar

from pyopt.define import FLOAT, Commutative, Elementwise, Operand, Result, like
from pyopt.dialects.arith.flags import FAST_MATH_FORMAT, HasFastMath

FLOAT_LIKE = like(FLOAT)


class FloatUnaryOp(HasFastMath, Elementwise):
    operand = Operand(FLOAT_LIKE)
    result = Result(like="operand")

    format = f"$operand {FAST_MATH_FORMAT} attr-dict `:` type($result)"


class FloatBinaryOp(HasFastMath, Elementwise):
    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(like="lhs")
    result = Result(like="lhs")

    format = f"$lhs `,` $rhs {FAST_MATH_FORMAT} attr-dict `:` type($result)"


class NegFOp(FloatUnaryOp, name="arith.negf"):
    """Flips the sign of a float, even of zero or NaN."""

    def evaluate(self, a: int) -> int:
        return self.floats.negate(a)


class AddFOp(FloatBinaryOp, Commutative, name="arith.addf"):
    """The sum of two floats."""

    def evaluate(self, a: int, b: int) -> int:
        return self.floats.add(a, b)


class SubFOp(FloatBinaryOp, name="arith.subf"):
    """The difference of two floats."""

    def evaluate(self, a: int, b: int) -> int:
        return self.floats.subtract(a, b)


class MulFOp(FloatBinaryOp, Commutative, name="arith.mulf"):
    """The product of two floats."""

    def evaluate(self, a: int, b: int) -> int:
        return self.floats.multiply(a, b)


class DivFOp(FloatBinaryOp, name="arith.divf"):
    """The quotient of two floats."""

    def evaluate(self, a: int, b: int) -> int:
        return self.floats.divide(a, b)


class RemFOp(FloatBinaryOp, name="arith.remf"):
    """The remainder of a division toward zero, which has the sign of the dividend."""

    def evaluate(self, a: int, b: int) -> int:
        return self.floats.remainder(a, b)


class FloatExtremumOp(FloatBinaryOp, Commutative):
    """Picks one of two floats, taking -0.0 to be less than 0.0."""

    picks_greater: ClassVar[bool]
    ignores_nan: ClassVar[bool]

    def evaluate(self, a: int, b: int) -> int:
        floats = self.floats
        order = floats.compare(a, b)
        if order is None:
            nan, other = (a, b) if floats.is_nan(a) else (b, a)
            return other if self.ignores_nan else floats.add(nan, nan)  # The sum is quiet.
        a_is_greater = order > 0 if order else floats.is_negative(b)
        return a if a_is_greater == self.picks_greater else b


class MaximumFOp(FloatExtremumOp, name="arith.maximumf"):
    """The greater of two floats, or NaN if either is."""

    picks_greater, ignores_nan = True, False


class MinimumFOp(FloatExtremumOp, name="arith.minimumf"):
    """The lesser of two floats, or NaN if either is."""

    picks_greater, ignores_nan = False, False


class MaxNumFOp(FloatExtremumOp, name="arith.maxnumf"):
    """The greater of two floats, or the other one if one is NaN."""

    picks_greater, ignores_nan = True, True


class MinNumFOp(FloatExtremumOp, name="arith.minnumf"):
    """The lesser of two floats, or the other one if one is NaN."""

    picks_greater, ignores_nan = False, True
