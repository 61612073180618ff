"""Logarithms, and the powers and angles that are defined by them."""

from __future__ import annotations

import math
from collections.abc import Iterable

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


def _sum_and_errors(total: Real, terms: Iterable[Real]) -> tuple[Real, list[Real]]:
    """A rounded sum, and exactly what each addition has lost. This is Knuth's two-sum."""
    errors = []
    for term in terms:
        before, total = total, total + term
        added = total - before
        errors.append((before - (total - added)) + (term - added))
    return total, errors


def _plus_norm(start: Real, z: Number) -> Real:
    """start + x * x + y * y, where nearly all may cancel."""
    total, errors = _sum_and_errors(start, [part * part for part in z])
    if not start.calculator.has_headroom:
        total, errors = _sum_and_errors(total, errors + [reals.fma(part, part, -(part * part)) for part in z])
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
    """With p = x + iy and m = x - iy, this is -i/2 log(p / m), or differs from that by pi."""
    calculator = x.re.calculator
    size = larger_and_smaller(larger_and_smaller(*x)[0], larger_and_smaller(*y)[0])[0]
    half = where(size > calculator.power_of_two(calculator.format.max_exponent - 1), 0.5, 1)
    (a, b), (c, d) = times(x, half), times(y, half)
    whole_p, whole_m = Number(a - d, b + c), Number(a + d, b - c)
    p, m, (a, b), (c, d) = over(whole_p, size * half), over(whole_m, size * half), over(x, size), over(y, size)

    def angle_of(product: Number, half_imaginary: Real) -> Real:
        """Away from the poles, where p or m is 0, a small imaginary part is better taken from x and y."""
        is_better = (abs(product.re) > 0.25) | product.im.is_zero
        return reals.atan2(where(is_better, 2 * half_imaginary, product.im), product.re)

    least = larger_and_smaller(norm(p), norm(m))[1]
    is_at_pole = least < calculator.power_of_two(calculator.format.min_exponent // 2)
    of_p, of_m = angle(whole_p), angle(whole_m)
    re = 0.5 * where(is_at_pole, of_p - of_m, angle_of(multiply(p, conjugate(m)), a * c + b * d))
    # The definition, p / sqrt(p * m), is less accurate, but tells which of two opposite directions it is.
    of_both = where(abs(of_p + of_m) > math.pi, of_p + of_m - copysign(2 * math.pi, of_p), of_p + of_m)
    # Beside the cut only a sign counts, which the scaling may have lost.
    scaled, whole = a * b + c * d, x.re * x.im + y.re * y.im
    side = where(scaled.is_zero & (abs(whole) > 0), copysign(0, whole), scaled)
    rough = of_p - 0.5 * where(is_at_pole, of_both, angle_of(multiply(p, m), side))
    re = where(reals.cos(rough - re) < 0, re - copysign(math.pi, re), re)
    gap = 4 * (a * d - b * c)  # |m| ** 2 - |p| ** 2
    im = copysign(0.25 * reals.log1p(abs(gap) / least), gap)
    im = where(is_at_pole, 0.5 * (log_modulus(whole_m) - log_modulus(whole_p)), im)
    return either(x.im.is_zero & y.im.is_zero, (reals.atan2(y.re, x.re), 0), Number(re, im))
