"""Exponentials, logarithms, roots and trigonometry. They are evaluated in double precision and then rounded."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import ClassVar

from pyopt.define import SIGNLESS_OR_INDEX, Elementwise, Operand, Result, like
from pyopt.dialects.arith import FAST_MATH_FORMAT, FLOAT_LIKE, FloatBinaryOp, FloatUnaryOp, HasFastMath
from pyopt.ir import ShapedType, UnrankedType, bit_width
from pyopt.ir.attributes import to_signed


class ElementaryOp(FloatUnaryOp):
    function: ClassVar[Callable[[float], float]]
    poles: ClassVar[dict[float, float]] = {}
    """Where `function` raises though the result is an infinity, and that result."""
    is_odd: ClassVar[bool] = False

    def evaluate(self, a: int) -> int:
        x = self.floats.decode(a)
        try:
            y = self.poles[x] if x in self.poles else type(self).function(x)
        except OverflowError:
            y = math.copysign(math.inf, x if self.is_odd else 1)
        except ValueError:
            y = math.nan
        return self.floats.encode(y)


class ExpOp(ElementaryOp, name="math.exp"):
    """e to the power of x."""

    function = math.exp


class Exp2Op(ElementaryOp, name="math.exp2"):
    """2 to the power of x."""

    function = math.exp2


class ExpM1Op(ElementaryOp, name="math.expm1"):
    """exp(x) - 1, accurate near zero."""

    function = math.expm1


class LogOp(ElementaryOp, name="math.log"):
    """The natural logarithm."""

    function = math.log
    poles: ClassVar = {0.0: -math.inf}


class Log2Op(ElementaryOp, name="math.log2"):
    """The logarithm to base 2."""

    function = math.log2
    poles = LogOp.poles


class Log10Op(ElementaryOp, name="math.log10"):
    """The logarithm to base 10."""

    function = math.log10
    poles = LogOp.poles


class Log1pOp(ElementaryOp, name="math.log1p"):
    """log(1 + x), accurate near zero."""

    function = math.log1p
    poles: ClassVar = {-1.0: -math.inf}


class CbrtOp(ElementaryOp, name="math.cbrt"):
    """The cube root."""

    function = math.cbrt


class SinOp(ElementaryOp, name="math.sin"):
    """The sine of an angle in radians."""

    function = math.sin


class CosOp(ElementaryOp, name="math.cos"):
    """The cosine of an angle in radians."""

    function = math.cos


class TanOp(ElementaryOp, name="math.tan"):
    """The tangent of an angle in radians."""

    function = math.tan


class AsinOp(ElementaryOp, name="math.asin"):
    """The inverse sine."""

    function = math.asin


class AcosOp(ElementaryOp, name="math.acos"):
    """The inverse cosine."""

    function = math.acos


class AtanOp(ElementaryOp, name="math.atan"):
    """The inverse tangent."""

    function = math.atan


class SinhOp(ElementaryOp, name="math.sinh"):
    """The hyperbolic sine."""

    function = math.sinh
    is_odd = True


class CoshOp(ElementaryOp, name="math.cosh"):
    """The hyperbolic cosine."""

    function = math.cosh


class TanhOp(ElementaryOp, name="math.tanh"):
    """The hyperbolic tangent."""

    function = math.tanh


class AsinhOp(ElementaryOp, name="math.asinh"):
    """The inverse hyperbolic sine."""

    function = math.asinh


class AcoshOp(ElementaryOp, name="math.acosh"):
    """The inverse hyperbolic cosine."""

    function = math.acosh


class AtanhOp(ElementaryOp, name="math.atanh"):
    """The inverse hyperbolic tangent."""

    function = math.atanh
    poles: ClassVar = {1.0: math.inf, -1.0: -math.inf}


class ErfOp(ElementaryOp, name="math.erf"):
    """The error function."""

    function = math.erf


class ErfcOp(ElementaryOp, name="math.erfc"):
    """1 - erf(x), accurate for large x."""

    function = math.erfc


class SincosOp(HasFastMath, Elementwise, name="math.sincos"):
    """Both the sine and the cosine of an angle."""

    operand = Operand(FLOAT_LIKE)
    sin = Result(like="operand")
    cos = Result(like="operand")

    format = f"$operand {FAST_MATH_FORMAT} attr-dict `:` type($operand)"

    def evaluate(self, a: int) -> tuple[int, int]:
        x = self.floats.decode(a) if self.floats.is_finite(a) else math.nan
        return self.floats.encode(math.sin(x)), self.floats.encode(math.cos(x))

    def result_names(self) -> Sequence[str]:
        return ["sin", "cos"]


class Atan2Op(FloatBinaryOp, name="math.atan2"):
    """The angle of the point (rhs, lhs), from -pi to pi."""

    def evaluate(self, y: int, x: int) -> int:
        return self.floats.encode(math.atan2(self.floats.decode(y), self.floats.decode(x)))


def _power(base: float, exponent: float) -> float:
    """C's `pow`, which gives an infinity or NaN where Python's raises."""
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base if exponent % 2 == 1 else 1)


class PowFOp(FloatBinaryOp, name="math.powf"):
    """A float to the power of a float."""

    def evaluate(self, base: int, exponent: int) -> int:
        return self.floats.encode(_power(self.floats.decode(base), self.floats.decode(exponent)))


class FPowIOp(HasFastMath, Elementwise, name="math.fpowi"):
    """A float to the power of a signed integer."""

    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(like(SIGNLESS_OR_INDEX))
    result = Result(like="lhs")

    format = f"$lhs `,` $rhs {FAST_MATH_FORMAT} attr-dict `:` type($lhs) `,` type($rhs)"

    def verify_signature(self) -> None:
        if isinstance(self.lhs.type, ShapedType | UnrankedType) != isinstance(self.rhs.type, ShapedType | UnrankedType):
            raise self.error("requires the same shape for all operands and results")

    def evaluate(self, base: int, exponent: int) -> int:
        x, n = self.floats.decode(base), to_signed(exponent, bit_width(self.rhs.type))
        # The sign is found apart, because a large odd exponent is even once it is a float.
        size = _power(abs(x), max(-(2**1000), min(n, 2**1000)))
        return self.floats.encode(math.copysign(size, x) if n % 2 else size)
