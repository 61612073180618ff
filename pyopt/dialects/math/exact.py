"""Float functions that are evaluated exactly in every format: signs, rounding, square roots and classes."""

from __future__ import annotations

from pyopt.define import Elementwise, Operand, Result
from pyopt.dialects.arith import (
    FAST_MATH_FORMAT,
    FLOAT_LIKE,
    POISON,
    FloatBinaryOp,
    FloatUnaryOp,
    HasFastMath,
    Scalar,
    same_shape_of_i1,
)
from pyopt.ir.floats import FORMATS


class AbsFOp(FloatUnaryOp, name="math.absf"):
    """Clears the sign of a float."""

    def evaluate(self, a: int) -> int:
        return self.floats.negate(a) if self.floats.is_negative(a) else a


class CopySignOp(FloatBinaryOp, name="math.copysign"):
    """The first operand with the sign of the second."""

    def evaluate(self, a: int, b: int) -> int:
        return self.floats.negate(a) if self.floats.is_negative(a ^ b) else a


class SqrtOp(FloatUnaryOp, name="math.sqrt"):
    """The square root."""

    def evaluate(self, a: int) -> int:
        return self.floats.sqrt(a)


class RsqrtOp(FloatUnaryOp, name="math.rsqrt"):
    """1 / sqrt(x)."""

    def evaluate(self, a: int) -> int:
        wide = FORMATS["f128"]
        root = wide.sqrt(self.floats.convert(a, wide)[0])
        return wide.convert(wide.divide(wide.from_int(1), root), self.floats)[0]


class FmaOp(HasFastMath, Elementwise, name="math.fma"):
    """a * b + c, rounded once."""

    a = Operand(FLOAT_LIKE)
    b = Operand(like="a")
    c = Operand(like="a")
    result = Result(like="a")

    format = f"$a `,` $b `,` $c {FAST_MATH_FORMAT} attr-dict `:` type($result)"

    def evaluate(self, a: int, b: int, c: int) -> int:
        return self.floats.fma(a, b, c)


class ClampFOp(HasFastMath, Elementwise, name="math.clampf"):
    """The nearest float within bounds. Poison if the lower is above the upper."""

    value = Operand(FLOAT_LIKE)
    min = Operand(like="value")
    max = Operand(like="value")
    result = Result(like="value")

    format = f"$value `to` ` ` `[` $min `,` $max `]` {FAST_MATH_FORMAT} attr-dict `:` type($result)"

    def evaluate(self, a: int, low: int, high: int) -> Scalar:
        floats = self.floats
        if any(map(floats.is_nan, (a, low, high))):
            return floats.nan
        if floats.compare(low, high) == 1:
            return POISON
        return low if floats.compare(a, low) == -1 else high if floats.compare(a, high) == 1 else a


class RoundingOp(FloatUnaryOp):
    """Gives a whole number, as a float with the operand's sign."""

    def to_whole(self, numerator: int, denominator: int) -> int:
        raise NotImplementedError

    def evaluate(self, a: int) -> int:
        floats = self.floats
        if not floats.is_finite(a):
            return floats.add(a, a)  # An infinity stays, and a NaN turns quiet.
        return floats.from_ratio(self.to_whole(*floats.to_ratio(a)), 1, floats.is_negative(a))


class FloorOp(RoundingOp, name="math.floor"):
    """Rounds down."""

    def to_whole(self, numerator: int, denominator: int) -> int:
        return numerator // denominator


class CeilOp(RoundingOp, name="math.ceil"):
    """Rounds up."""

    def to_whole(self, numerator: int, denominator: int) -> int:
        return -(-numerator // denominator)


class TruncOp(RoundingOp, name="math.trunc"):
    """Rounds toward zero."""

    def to_whole(self, numerator: int, denominator: int) -> int:
        return abs(numerator) // denominator * (-1 if numerator < 0 else 1)


class RoundOp(RoundingOp, name="math.round"):
    """Rounds to nearest, with ties away from zero."""

    def to_whole(self, numerator: int, denominator: int) -> int:
        return (2 * abs(numerator) + denominator) // (2 * denominator) * (-1 if numerator < 0 else 1)


class RoundEvenOp(RoundingOp, name="math.roundeven"):
    """Rounds to nearest, with ties to even."""

    def to_whole(self, numerator: int, denominator: int) -> int:
        whole, rest = divmod(numerator, denominator)
        return whole + (2 * rest + whole % 2 > denominator)


class ClassifyOp(HasFastMath, Elementwise):
    operand = Operand(FLOAT_LIKE)
    result = Result(like="operand", via=same_shape_of_i1)

    format = "$operand attr-dict `:` type($operand)"


class IsFiniteOp(ClassifyOp, name="math.isfinite"):
    """Whether a float is neither infinite nor NaN."""

    def evaluate(self, a: int) -> int:
        return self.floats.is_finite(a)


class IsInfOp(ClassifyOp, name="math.isinf"):
    """Whether a float is an infinity."""

    def evaluate(self, a: int) -> int:
        return self.floats.is_infinite(a)


class IsNaNOp(ClassifyOp, name="math.isnan"):
    """Whether a float is NaN."""

    def evaluate(self, a: int) -> int:
        return self.floats.is_nan(a)


class IsNormalOp(ClassifyOp, name="math.isnormal"):
    """Whether a float is finite, and neither zero nor subnormal."""

    def evaluate(self, a: int) -> int:
        floats = self.floats
        return floats.is_finite(a) and floats.decompose(a)[0].bit_length() == floats.precision
