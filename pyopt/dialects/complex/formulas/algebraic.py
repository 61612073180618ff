"""The four operations, the modulus and square roots."""

from __future__ import annotations

from pyopt.dialects.complex.formulas import reals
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


def add(z: Number, w: Number) -> Number:
    return Number(z.re + w.re, z.im + w.im)


def subtract(z: Number, w: Number) -> Number:
    return Number(z.re - w.re, z.im - w.im)


def multiply(z: Number, w: Number) -> Number:
    (a, b), (c, d) = z, w
    return Number(a * c - b * d, b * c + a * d)


def negate(z: Number) -> Number:
    x, y = z
    return Number(-x, -y)


def conjugate(z: Number) -> Number:
    x, y = z
    return Number(x, -y)


def are_equal(z: Number, w: Number) -> Truth:
    (a, b), (c, d) = z, w
    return a.equals(c) & b.equals(d)


def differ(z: Number, w: Number) -> Truth:
    (a, b), (c, d) = z, w
    return a.differs_from(c) | b.differs_from(d)


def is_zero(z: Number) -> Truth:
    return z.re.is_zero & z.im.is_zero


def is_infinite(z: Number) -> Truth:
    """One infinite part makes a number infinite, even if the other is NaN."""
    return z.re.is_infinite | z.im.is_infinite


def times(z: Number, factor: Real) -> Number:
    return Number(z.re * factor, z.im * factor)


def over(z: Number, divisor: Real) -> Number:
    return Number(z.re / divisor, z.im / divisor)


def norm(z: Number) -> Real:
    """The square of the modulus."""
    x, y = z
    return x * x + y * y


# Division


def divide_plainly(z: Number, w: Number) -> Number:
    (a, b), (c, d) = z, w
    divisor = norm(w)
    return over(Number(a * c + b * d, b * c - a * d), divisor)


def divide(z: Number, w: Number) -> Number:
    quotient = divide_plainly(z, w) if z.re.calculator.has_headroom else _divide_in_range(z, w)
    # Where that gave only NaN, the directions of z and w may still decide the result.
    (a, b), (c, d) = _direction(z), _direction(w)
    factor = where(is_infinite(z), where(is_infinite(w), NAN, INFINITY), where(is_infinite(w), 0, NAN))
    limit = times(Number(a * c + b * d, b * c - a * d), factor)
    limit = either(is_zero(w), times(z, copysign(INFINITY, w.re)), limit)
    return either(quotient.re.is_nan & quotient.im.is_nan, limit, quotient)


def _direction(z: Number) -> Number:
    """A finite number as it is, and an infinite one with parts of 0 or 1/2, so that sums of products stay finite."""
    x, y = (copysign(where(part.is_infinite, 0.5, 0), part) for part in z)
    return either(is_infinite(z), (x, y), z)


def _divide_in_range(z: Number, w: Number) -> Number:
    """Smith's method, which squares nothing, with Baudin and Smith's remedies for overflow and underflow."""
    calculator = z.re.calculator
    format = calculator.format

    def scale(number: Number) -> Real:
        size = larger_and_smaller(*number)[0]
        is_tiny = size < calculator.power_of_two(format.min_exponent + format.precision)
        is_huge = size > calculator.power_of_two(format.max_exponent - 1)
        return where(is_huge, 0.25, where(is_tiny, calculator.power_of_two(2 * format.precision), 1))

    z_scale, w_scale = scale(z), scale(w)
    z, w = times(z, z_scale), times(w, w_scale)
    # Both times -i, if that makes the real part of the divisor its larger one.
    is_steep = abs(w.re) < abs(w.im)
    (a, b), (c, d) = (either(is_steep, (each.im, -each.re), each) for each in (z, w))
    slope = d / c
    divisor = c + d * slope
    is_slope_lost = abs(slope) < calculator.least_normal

    def part(main: Real, other: Real) -> Real:
        """(main + other * slope) / divisor, in another order if the product underflows."""
        is_lost = (
            d.differs_from(0) & divisor.is_finite & (is_slope_lost | (abs(other * slope) < calculator.least_normal))
        )
        without_slope = where(abs(other) > 1, other * d / c, other / c * d) / divisor
        rest = where(is_slope_lost, without_slope, other / divisor * slope)
        return where(is_lost, main / divisor + rest, (main + other * slope) / divisor)

    return times(Number(part(a, b), part(b, -a)), w_scale / z_scale)


# Moduli and roots


def _scale_for_squares(z: Number) -> Real:
    """A power of 4 that brings the square of the larger part into range."""
    calculator = z.re.calculator
    limit, step = calculator.format.max_exponent // 2 - 12, calculator.format.max_exponent * 3 // 10 * 2
    size = larger_and_smaller(*z)[0]
    scale = where(size < calculator.power_of_two(-limit), calculator.power_of_two(step), 1)
    return where(size > calculator.power_of_two(limit), calculator.power_of_two(-step), scale)


def _modulus_in_range(z: Number) -> Real:
    return where(is_infinite(z), INFINITY, reals.sqrt(norm(z)))


def modulus(z: Number) -> Real:
    if z.re.calculator.has_headroom:
        return _modulus_in_range(z)
    scale = _scale_for_squares(z)
    return _modulus_in_range(times(z, scale)) / scale


def sign(z: Number) -> Number:
    size = larger_and_smaller(*z)[0]
    unit = Number(*(where(part.is_infinite, copysign(1, part), part / size) for part in z))
    return either(is_zero(z), z, over(unit, reals.sqrt(norm(unit))))


def sqrt(z: Number) -> Number:
    """The larger part of the root is sqrt((|x| + |z|) / 2), in which nothing cancels. The smaller follows from y."""
    x, y = z

    def larger_part(of: Number) -> Real:
        return where(is_infinite(z), INFINITY, reals.sqrt((abs(of.re) + reals.sqrt(norm(of))) * 0.5))

    if x.calculator.has_headroom:
        larger = larger_part(z)
    else:
        scale = _scale_for_squares(z)
        larger = larger_part(times(z, scale)) / reals.sqrt(scale)
    smaller = where(is_zero(z) | y.is_infinite, abs(y), abs(y) / (larger + larger))
    return Number(where(x < 0, smaller, larger), copysign(where(x < 0, larger, smaller), y))


def rsqrt(z: Number) -> Number:
    root = sqrt(z)
    size = modulus(root)
    result = over(over(conjugate(root), size), size)
    return either(is_zero(z), (INFINITY, NAN), either(is_infinite(z), (0, -copysign(0, z.im)), result))
