"""Exponentials and hyperbolic functions. Each takes a power of two out, and approximates what is left near 1."""

from __future__ import annotations

import math as real
from typing import NamedTuple

from pyopt.dialects import arith, math
from pyopt.ir import Value
from pyopt.schedule.polynomials import coefficients
from pyopt.schedule.polynomials.arithmetic import Arithmetic

_LN2 = real.log(2)


class Reduced(NamedTuple):
    """x = n ln(2) + r, for a whole n and a small r."""

    biased: Value
    """An integer whose low bits are n plus a bias."""
    r: Value


def reduce_exp(do: Arithmetic, x: Value, bias: int) -> Reduced:
    shifted = do.fma(x, 1 / _LN2, do.rounder + bias)
    n, (high, low) = do.sub(shifted, do.rounder + bias), coefficients.LN2[do.width]
    return Reduced(do.bits(shifted), do.fma(n, -low, do.fma(n, -high, x)))


def _small_expm1(do: Arithmetic, r: Value) -> Value:
    return do.fma(do.mul(r, r), do.polynomial(r, coefficients.EXP[do.width]), r)


def _two_factors(do: Arithmetic, biased: Value) -> tuple[Value, Value]:
    """2^n, which may itself be out of range, as a product. The bias is twice that of an exponent."""
    half = do.on_bits(arith.ShRUIOp, biased, 1)
    return do.shifted_left(half, do.fraction_bits), do.shifted_left(
        do.on_bits(arith.SubIOp, biased, half), do.fraction_bits
    )


def _scaled(do: Arithmetic, rest: Value, biased: Value) -> Value:
    """(1 + rest) 2^n"""
    first, second = _two_factors(do, biased)
    return do.mul(do.fma(rest, first, first), second)


def _within_range(do: Arithmetic, x: Value, unit: float) -> tuple[Value, Value]:
    """An argument that is safe to reduce, and whether the result is 0. That is not computed: underflow can be slow."""
    vanishes = do.compare(x, "olt", (do.format.min_exponent - do.format.precision) * unit)
    return do.select(vanishes, 0.0, do.at_most(x, (do.bias + 2) * unit)), vanishes


def exp(do: Arithmetic, x: Value) -> Value:
    safe, vanishes = _within_range(do, x, _LN2)
    biased, r = reduce_exp(do, safe, 2 * do.bias)
    return do.select(vanishes, 0.0, _scaled(do, _small_expm1(do, r), biased))


def exp_below_maximum(do: Arithmetic, x: Value) -> Value:
    """For a difference that is not positive. In f32, its own rounding far outweighs the second part of ln(2).

    The polynomial comes scaled down, so that the power of two is normal even where the result is not. At the least
    argument, the bits of that power are those of 0.
    """
    spare = do.width // 2 + do.format.precision
    x, rounder = do.at_least(x, -(do.bias + spare) * _LN2), do.rounder + do.bias + spare
    shifted = do.fma(x, 1 / _LN2, rounder)
    n = do.sub(shifted, rounder)
    for part in (_LN2,) if do.has_fma and do.width == 32 else coefficients.LN2[do.width]:
        x = do.fma(n, -part, x)
    fraction = do.polynomial(x, [factor / 2**spare for factor in (1, 1, *coefficients.EXP[do.width])])
    return do.mul(fraction, do.shifted_left(do.bits(shifted), do.fraction_bits))


def exp_of_sum(do: Arithmetic, x: Value, low: Value) -> Value:
    """e^(x + low), where `low` is what `x` lost to rounding. It may be anything if the result is 0 or infinite."""
    safe, vanishes = _within_range(do, x, _LN2)
    biased, r = reduce_exp(do, safe, 2 * do.bias)
    r = do.add(r, do.select(do.compare(safe, "oeq", x), low, 0.0))
    return do.select(vanishes, 0.0, _scaled(do, _small_expm1(do, r), biased))


def exp2(do: Arithmetic, x: Value) -> Value:
    safe, vanishes = _within_range(do, x, 1)
    shifted = do.add(safe, do.rounder + 2 * do.bias)
    r = do.sub(safe, do.sub(shifted, do.rounder + 2 * do.bias))
    rest = do.mul(r, do.polynomial(r, coefficients.EXP2[do.width]))
    return do.select(vanishes, 0.0, _scaled(do, rest, do.bits(shifted)))


def moderate_exp2(do: Arithmetic, x: Value, factors: tuple[float, ...]) -> tuple[Value, Value]:
    """The factors of 2^x, where that is far from overflow and underflow. `factors` are as those of `EXP2`."""
    shifted = do.add(x, do.rounder + do.bias)
    r = do.sub(x, do.sub(shifted, do.rounder + do.bias))
    return do.polynomial(r, (1.0, *factors)), do.shifted_left(do.bits(shifted), do.fraction_bits)


def moderate_exp(do: Arithmetic, x: Value) -> Value:
    biased, r = reduce_exp(do, x, do.bias)
    scale = do.shifted_left(biased, do.fraction_bits)
    return do.fma(_small_expm1(do, r), scale, scale)


def _moderate_expm1(do: Arithmetic, x: Value) -> Value:
    biased, r = reduce_exp(do, x, do.bias)
    scale = do.shifted_left(biased, do.fraction_bits)
    return do.fma(_small_expm1(do, r), scale, do.sub(scale, 1.0))


def expm1(do: Arithmetic, x: Value) -> Value:
    """Twice (e^x - 1) / 2, so that no power of two overflows before the result does."""
    safe = do.at_most(do.at_least(x, -(do.format.precision + 2) * _LN2), (do.bias + 1.25) * _LN2)
    biased, r = reduce_exp(do, safe, do.bias - 1)
    scale = do.shifted_left(biased, do.fraction_bits)
    half = do.fma(_small_expm1(do, r), scale, do.sub(scale, 0.5))
    return do.select(do.compare(do.abs(x), "olt", 2.0**-do.format.precision), x, do.add(half, half))


def _half_exp(do: Arithmetic, size: Value) -> Value:
    biased, r = reduce_exp(do, do.at_most(size, (do.bias + 3) * _LN2), 2 * do.bias - 1)
    return _scaled(do, _small_expm1(do, r), biased)


def cosh(do: Arithmetic, x: Value) -> Value:
    half = _half_exp(do, do.abs(x))
    return do.add(half, do.div(0.25, half))


def sinh(do: Arithmetic, x: Value) -> Value:
    size = do.abs(x)
    half, square = _half_exp(do, size), do.mul(size, size)
    near = do.fma(do.mul(square, size), do.polynomial(square, coefficients.SINH[do.width]), size)
    return do(math.CopySignOp, do.select(do.compare(size, "olt", 1.0), near, do.sub(half, do.div(0.25, half))), x)


def tanh(do: Arithmetic, x: Value) -> Value:
    """e / (e + 2), where e = exp(2|x|) - 1."""
    size = do.at_most(do.abs(x), 20.0)
    e = _moderate_expm1(do, do.add(size, size))
    return do(math.CopySignOp, do.div(e, do.add(e, 2.0)), x)
