"""Powers and cube roots, by way of a logarithm. The exponent magnifies its error, so it needs more digits."""

from __future__ import annotations

import math as real

from pyopt.dialects import arith, math
from pyopt.ir import Value, f64
from pyopt.schedule.polynomials import coefficients
from pyopt.schedule.polynomials.arithmetic import Arithmetic
from pyopt.schedule.polynomials.exponentials import exp, exp_of_sum, moderate_exp2
from pyopt.schedule.polynomials.logarithms import log, split, split_normal, with_limits


def powf(do: Arithmetic, x: Value, y: Value) -> Value:
    """With the special cases of C's `pow`."""
    size = do.abs(x)
    power = (_in_double if do.width == 32 else _in_pairs)(do, size, y)
    is_one = do(arith.OrIOp, do.compare(size, "oeq", 1.0), do.compare(y, "oeq", 0.0))
    power = do.select(is_one, 1.0, power)
    has_fraction = _has_fraction(do, y)
    negated = do.select(_has_fraction(do, do.mul(y, 0.5)), do.times_sign(power, x), power)
    is_finite_and_negative = do(arith.AndIOp, do.compare(x, "olt", 0.0), do.compare(x, "ogt", -real.inf))
    return do.select(has_fraction, do.select(is_finite_and_negative, real.nan, power), negated)


def _has_fraction(do: Arithmetic, x: Value) -> Value:
    """True for NaN."""
    whole = 2.0**do.fraction_bits
    size = do.at_most(do.abs(x), whole)
    return do.compare(do.sub(do.add(size, whole), whole), "une", size)


def _in_double(do: Arithmetic, size: Value, y: Value) -> Value:
    wide = Arithmetic(do.builder, do.type.with_element(f64), do.has_fma)
    n, f = split_normal(wide, wide.cast(size))
    n = wide.add(n, wide.cast(with_limits(do, size, do.value(0.0))))
    s = wide.div(f, wide.add(f, 2.0))
    logarithm = wide.fma(s, wide.polynomial(wide.mul(s, s), coefficients.POWER_LOG[32]), n)
    exponent = wide.at_most(wide.at_least(wide.mul(logarithm, wide.cast(y)), -2.0 * do.bias), 2.0 * do.bias)
    return do.cast(wide.mul(*moderate_exp2(wide, exponent, coefficients.POWER_EXP2[32])))


def _in_pairs(do: Arithmetic, size: Value, y: Value) -> Value:
    high, low = _log_in_two_parts(do, size)
    y = do.at_most(do.at_least(y, -(2.0**do.width)), 2.0**do.width)  # No power changes beyond this.
    product, lack = do.exact_product(with_limits(do, size, high), y)
    return exp_of_sum(do, product, do.fma(low, y, lack))


def _log_in_two_parts(do: Arithmetic, x: Value) -> tuple[Value, Value]:
    """n ln(2) + 2s + 2s^3 / 3 + ..., for s = f / (2 + f). These three terms are each kept with what they lack."""
    n, f = split(do, x)
    divisor, divisor_lack = do.exact_sum(2.0, f)
    s = do.div(f, divisor)
    back, back_lack = do.exact_product(s, divisor)
    s_lack = do.div(do.fma(do.neg(s), divisor_lack, do.sub(do.sub(f, back), back_lack)), divisor)
    z, z_lack = do.exact_product(s, s)
    cube, cube_lack = do.exact_product(s, z)
    two_thirds = coefficients.TWO_THIRDS[do.width]
    tail = do.fma(z, do.polynomial(z, coefficients.POWER_LOG[64]), two_thirds[1])
    factor, factor_lack = do.exact_sum(two_thirds[0], tail)
    term, term_lack = do.exact_product(cube, factor)
    term_lack = do.fma(do.fma(s, z_lack, cube_lack), factor, do.fma(cube, factor_lack, term_lack))
    # The derivative of the series is 2 / (1 - z).
    small = do.fma(s_lack, do.polynomial(z, (2.0, 2.0, 2.0)), do.fma(n, coefficients.LN2[do.width][1], term_lack))
    series, series_lack = do.exact_sum(do.add(s, s), term)
    total, total_lack = do.exact_sum(do.mul(n, coefficients.LN2[do.width][0]), series)
    return do.exact_sum(total, do.add(do.add(small, series_lack), total_lack))


def cbrt(do: Arithmetic, x: Value) -> Value:
    """An estimate, and one step of Newton's method."""
    size = do.abs(x)
    guess = exp(do, do.mul(log(do, size), 1 / 3))
    root = do.fma(do.sub(do.div(size, do.mul(guess, guess)), guess), 1 / 3, guess)
    is_own_root = do.compare(do.add(x, x), "oeq", x)  # 0 or infinite
    return do.select(is_own_root, x, do(math.CopySignOp, root, x))
