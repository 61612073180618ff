"""Logarithms, and the inverse hyperbolic functions that are made of them."""

from __future__ import annotations

import math as real

from pyopt.dialects import arith, math
from pyopt.ir import Value
from pyopt.schedule.polynomials import coefficients
from pyopt.schedule.polynomials.arithmetic import Arithmetic


def split_normal(do: Arithmetic, x: Value) -> tuple[Value, Value]:
    """The whole n and the f for which x = 2^n (1 + f), and 1 + f is within a factor sqrt(2) of 1."""
    least = do.format.encode(real.sqrt(0.5))
    moved = do.on_bits(arith.AddIOp, do.bits(x), do.format.encode(1.0) - least)
    mantissa = do.on_bits(arith.AddIOp, do.on_bits(arith.AndIOp, moved, (1 << do.fraction_bits) - 1), least)
    # Few targets convert vectors of 64-bit integers, so the exponent goes into the low bits of a float.
    exponent = do.on_bits(arith.ShRUIOp, moved, do.fraction_bits)
    shifted = do.from_bits(do.on_bits(arith.OrIOp, exponent, do.format.encode(do.rounder)))
    return do.sub(shifted, do.rounder + do.bias), do.sub(do.from_bits(mantissa), 1.0)


def split(do: Arithmetic, x: Value) -> tuple[Value, Value]:
    """The same for subnormals too."""
    is_subnormal = do.compare(x, "olt", 2.0**do.format.min_exponent)
    n, f = split_normal(do, do.mul(x, do.select(is_subnormal, 2.0**do.width, 1.0)))
    return do.sub(n, do.select(is_subnormal, do.width, 0.0)), f


def _correction(do: Arithmetic, f: Value) -> Value:
    """log(1 + f) - f. The logarithm is 2 atanh(s) for s = f / (2 + f), and 2s = f - s f."""
    s = do.div(f, do.add(f, 2.0))
    z = do.mul(s, s)
    return do.mul(s, do.fma(z, do.polynomial(z, coefficients.LOG[do.width]), do.neg(f)))


def _natural(do: Arithmetic, n: Value, f: Value, correction: Value) -> Value:
    high, low = coefficients.LN2[do.width]
    return do.fma(n, high, do.add(f, do.fma(n, low, correction)))


def with_limits(do: Arithmetic, x: Value, logarithm: Value) -> Value:
    """Mends a logarithm that is right for finite, positive `x`."""
    result = do.select(do.compare(x, "oeq", real.inf), x, logarithm)
    return do.select(do.compare(x, "ogt", 0.0), result, do.select(do.compare(x, "oeq", 0.0), -real.inf, real.nan))


def log(do: Arithmetic, x: Value) -> Value:
    n, f = split(do, x)
    return with_limits(do, x, _natural(do, n, f, _correction(do, f)))


def _in_base(do: Arithmetic, x: Value, of_two: tuple[float, ...], of_e: tuple[float, ...]) -> Value:
    """From the logarithms of 2 and e. Little but the last sum rounds, so a power of the base gives a whole number."""
    n, f = split(do, x)
    product, lack = do.exact_product(f, do.value(of_e[0]))
    total, rest = do.exact_sum(do.mul(n, of_two[0]), product)
    small = do.fma(n, of_two[1], do.fma(f, of_e[1], do.add(lack, rest)))
    return with_limits(do, x, do.add(total, do.fma(_correction(do, f), of_e[0], small)))


def log2(do: Arithmetic, x: Value) -> Value:
    return _in_base(do, x, (1.0, 0.0), coefficients.LOG2_E[do.width])


def log10(do: Arithmetic, x: Value) -> Value:
    return _in_base(do, x, coefficients.LOG10_2[do.width], coefficients.LOG10_E[do.width])


def log1p(do: Arithmetic, x: Value, doublings: Value | None = None) -> Value:
    """log(u) + d / u, where the sum u = 1 + x lost d. The logarithm of 2 is added `doublings` times."""
    u = do.add(x, 1.0)
    n, f = split_normal(do, u)
    lost = do.div(do.sub(x, do.sub(u, 1.0)), u)
    result = _natural(do, do.add(n, doublings) if doublings else n, f, do.add(_correction(do, f), lost))
    return do.select(do.compare(do.abs(x), "olt", 2.0**-do.format.precision), x, with_limits(do, u, result))


def _log_of_growth(do: Arithmetic, size: Value, growth: Value) -> Value:
    """log(1 + growth), which is log(2 size) from long before the square in `growth` overflows."""
    is_large = do.compare(size, "ogt", 2.0 ** (do.format.precision + 1))
    return log1p(do, do.select(is_large, size, growth), do.select(is_large, 1.0, 0.0))


def asinh(do: Arithmetic, x: Value) -> Value:
    """log(x + sqrt(x^2 + 1))"""
    size = do.abs(x)
    ratio = do.div(size, do.add(do(math.SqrtOp, do.fma(x, x, 1.0)), 1.0))
    return do(math.CopySignOp, _log_of_growth(do, size, do.fma(size, ratio, size)), x)


def acosh(do: Arithmetic, x: Value) -> Value:
    """log(x + sqrt(x^2 - 1))"""
    less = do.sub(x, 1.0)
    growth = do.add(less, do(math.SqrtOp, do.fma(less, less, do.add(less, less))))
    return do.select(do.compare(x, "olt", 1.0), real.nan, _log_of_growth(do, x, growth))


def atanh(do: Arithmetic, x: Value) -> Value:
    """log((1 + x) / (1 - x)) / 2"""
    size = do.abs(x)
    result = do.mul(log1p(do, do.div(do.add(size, size), do.sub(1.0, size))), 0.5)
    return do(math.CopySignOp, result, x)
