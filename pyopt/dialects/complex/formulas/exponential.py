"""The exponential, and the circular and hyperbolic functions. z is x + iy throughout."""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.dialects.complex.formulas import reals
from pyopt.dialects.complex.formulas.reals import INFINITY, Number, Real, Truth, copysign, where


class _Growth(NamedTuple):
    """exp(t), which may overflow though its product with a small number does not. It is `first * rest ** 3`."""

    is_huge: Truth
    first: Real
    rest: Real

    @classmethod
    def of(cls, t: Real) -> _Growth:
        limit = math.floor(t.calculator.format.max_exponent * math.log(2))
        # From three times the limit on, every product overflows. Stopping there keeps the factors finite.
        first = reals.exp(where(t > limit, where(t > 3 * limit, 3 * limit, t) * 0.25, t))
        return cls(t > limit, first, where(t > limit, first, 1))

    def finish(self, product: Real) -> Real:
        return product * self.rest * self.rest * self.rest


def _cosine(angle: Real, beside: Real) -> Real:
    """Beside an infinity an angle may be unknown, and the result still infinite or zero."""
    return where(beside.is_infinite & angle.is_not_finite, 1, reals.cos(angle))


def exp(z: Number) -> Number:
    x, y = z
    growth = _Growth.of(x)
    re, im = (growth.finish(factor * growth.first) for factor in (_cosine(y, x), reals.sin(y)))
    return Number(re, where(y.is_zero, y, where(x.equals(-INFINITY) & y.is_not_finite, 0, im)))


def expm1(z: Number) -> Number:
    x, y = z
    whole, half_sine = exp(z), reals.sin(y * 0.5)
    near_zero = reals.expm1(x) * reals.cos(y) - 2 * half_sine * half_sine
    return Number(where(abs(x) < 1, near_zero, whole.re - 1), whole.im)


def _times_cosh_and_sinh(even: Real, odd: Real, t: Real) -> tuple[Real, Real]:
    """even * cosh(t) and odd * sinh(t)."""
    growth = _Growth.of(abs(t))
    cosh = where(growth.is_huge, growth.first * 0.5, reals.cosh(t))
    sinh = where(growth.is_huge, copysign(cosh, t), reals.sinh(t))
    return growth.finish(even * cosh), growth.finish(odd * sinh)


def sin(z: Number) -> Number:
    x, y = z
    re, im = _times_cosh_and_sinh(reals.sin(x), _cosine(x, y), y)
    return Number(where(x.is_zero, x, re), where(y.is_zero & x.is_not_finite, y, im))


def cos(z: Number) -> Number:
    x, y = z
    re, im = _times_cosh_and_sinh(_cosine(x, y), -reals.sin(x), y)
    return Number(re, where((x.is_zero | y.is_zero) & im.is_nan, 0, im))


def tanh(z: Number) -> Number:
    """Kahan's formula, in which nothing cancels."""
    x, y = z
    tangent, sinh = where(x.is_infinite & y.is_not_finite, 0, reals.tan(y)), reals.sinh(x)
    secant_squared = 1 + tangent * tangent
    divisor = 1 + secant_squared * sinh * sinh
    re, im = secant_squared * reals.sqrt(1 + sinh * sinh) * sinh / divisor, tangent / divisor
    # Far from the imaginary axis the real part rounds to 1, and the squares above would overflow.
    is_far = (abs(x) > x.calculator.format.precision * 0.4) & tangent.is_finite
    decay = reals.exp(-abs(x))
    re, im = where(is_far, copysign(1, x), re), where(is_far, 4 * tangent / secant_squared * decay * decay, im)
    return Number(where(x.is_zero, x, re), where(y.is_zero, y, im))


def tan(z: Number) -> Number:
    """-i tanh(iz)"""
    re, im = tanh(Number(-z.im, z.re))
    return Number(im, -re)
