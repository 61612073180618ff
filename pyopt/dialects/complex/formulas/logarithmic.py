"""Logarithms, and the powers and angles that are defined by them."""

from __future__ import annotations

import math

from pyopt.dialects.complex.formulas import reals
from pyopt.dialects.complex.formulas.algebraic import conjugate, is_zero, modulus, multiply, norm, over, times
from pyopt.dialects.complex.formulas.exponential import exp
from pyopt.dialects.complex.formulas.reals import (
    INFINITY,
    NAN,
    Number,
    Real,
    Truth,
    copysign,
    either,
    larger_and_smaller,
    where,
)

_EXPONENT_BITS = 5
"""A power whose exponent is an integer of so many bits is found by multiplying."""


def angle(z: Number) -> Real:
    x, y = z
    return reals.atan2(y, x)


def _plus_norm(start: Real, z: Number) -> Real:
    """start + x * x + y * y, where nearly all may cancel. So each rounding error is recovered, and added last."""
    total, errors = start, []
    for part in z:
        square = part * part
        if not part.calculator.has_headroom:
            errors.append(reals.fma(part, part, -square))
        before, total = total, total + square
        added = total - before
        errors.append((before - (total - added)) + (square - added))
    return total + sum(errors[1:], errors[0])


def _log_modulus(z: Number, excess: Real) -> Real:
    """log |z|. `excess` is |z| ** 2 - 1, which must be accurate near the unit circle."""
    larger, smaller = larger_and_smaller(*z)
    slope = where(smaller.is_zero | larger.is_infinite, 0, smaller / larger)
    is_near = (larger > 0.5) & (larger < 2)
    return reals.log(where(is_near, 1, larger)) + 0.5 * reals.log1p(where(is_near, excess, slope * slope))


def log_modulus(z: Number) -> Real:
    return _log_modulus(z, _plus_norm(z.re.calculator.real(-1), z))


def log(z: Number) -> Number:
    return Number(log_modulus(z), angle(z))


def log1p(z: Number) -> Number:
    x, y = z
    shifted = Number(1 + x, y)
    return Number(_log_modulus(shifted, _plus_norm(x + x, z)), angle(shifted))


# Powers


def power(z: Number, w: Number) -> Number:
    (c, d), (size, turn) = w, log(z)

    def product(a: Real, b: Real) -> Real:
        return where(a.is_zero | b.is_zero, copysign(0, a) * copysign(1, b), a * b)

    phase = product(c, turn) + product(d, size)
    result = exp(Number(product(c, size) - product(d, turn), phase))
    # `exp` magnifies the rounding error of a large logarithm, which the real `pow` avoids.
    base = modulus(z)
    height = base**c
    is_exact_base = z.re.is_zero | z.im.is_zero
    is_better = is_exact_base | ((abs(size) > 1) & (base > c.calculator.least_normal) & base.is_finite)
    result = either(
        d.is_zero & is_better & height.is_finite, (height * reals.cos(phase), height * reals.sin(phase)), result
    )
    result = either(*_small_power(z, w), result)
    of_zero = either(c > 0, (0, 0), Number(where(c < 0, INFINITY, NAN), c.calculator.real(NAN)))
    return either(is_zero(w), (1, 0), either(is_zero(z), of_zero, result))


def _small_power(z: Number, w: Number) -> tuple[Truth, Number]:
    """Whether w is a small integer and the power is in range, and that power. So i ** 2 is exactly -1."""
    calculator = z.re.calculator
    result, square, bits = Number(calculator.real(1), calculator.real(0)), z, abs(w.re)
    for at in range(_EXPONENT_BITS):
        square = multiply(square, square) if at else z
        higher = reals.floor(bits * 0.5)
        result = either(bits > higher + higher, multiply(result, square) if at else z, result)
        bits = higher
    size = norm(result)
    is_whole = w.im.is_zero & bits.is_zero & w.re.equals(reals.floor(w.re))
    is_in_range = size.is_finite & (size > calculator.least_normal)
    return is_whole & is_in_range, either(w.re < 0, over(conjugate(result), size), result)


# The angle between two complex numbers


def atan2(y: Number, x: Number) -> Number:
    """With p = x + iy and m = x - iy, this is -i/2 log(p / m), but for a multiple of pi."""
    size = larger_and_smaller(larger_and_smaller(*x)[0], larger_and_smaller(*y)[0])[0]
    half = where(size > x.re.calculator.power_of_two(x.re.calculator.format.max_exponent - 1), 0.5, 1)
    (a, b), (c, d) = times(x, half), times(y, half)
    whole_p, whole_m = Number(a - d, b + c), Number(a + d, b - c)
    p, m, (a, b), (c, d) = over(whole_p, size * half), over(whole_m, size * half), over(x, size), over(y, size)
    # p / m has the angle of p times m's conjugate. For a small y, its imaginary part must come from x and y.
    along, across = multiply(p, conjugate(m))
    across = where(along > 0.5, 2 * (a * c + b * d), across)
    least = larger_and_smaller(norm(p), norm(m))[1]
    is_at_pole = least < a.calculator.power_of_two(a.calculator.format.min_exponent // 2)
    re = where(is_at_pole, angle(whole_p) - angle(whole_m), reals.atan2(across, along)) * 0.5
    # The definition, though less accurate, tells the multiple of pi.
    rough = angle(whole_p) - 0.5 * where(
        is_at_pole, _wrapped(angle(whole_p) + angle(whole_m)), _angle_of_product(p, m, a * b + c * d)
    )
    re = _wrapped(re + math.pi * reals.floor((rough - re) / math.pi + 0.5))
    gap = 4 * (a * d - b * c)  # |m| ** 2 - |p| ** 2
    im = copysign(0.25 * reals.log1p(abs(gap) / least), gap)
    im = where(is_at_pole, 0.5 * (log_modulus(whole_m) - log_modulus(whole_p)), im)
    return either(x.im.is_zero & y.im.is_zero, (reals.atan2(y.re, x.re), 0), Number(re, im))


def _angle_of_product(p: Number, m: Number, half_imaginary: Real) -> Real:
    """On the cut, the sign of a zero decides. So that is taken from x * x + y * y."""
    re, im = multiply(p, m)
    return reals.atan2(where(half_imaginary.is_zero, half_imaginary, im), re)


def _wrapped(turn: Real) -> Real:
    return where(abs(turn) > math.pi, turn - copysign(2 * math.pi, turn), turn)
