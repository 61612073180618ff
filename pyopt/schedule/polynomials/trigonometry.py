"""Sine, cosine and tangent, and their inverses."""

from __future__ import annotations

import math as real
from typing import NamedTuple

from pyopt.dialects import arith, math
from pyopt.ir import Value
from pyopt.schedule.polynomials import coefficients
from pyopt.schedule.polynomials.arithmetic import Arithmetic


class _Angle(NamedTuple):
    """|x| = n pi / 2 + r, for a whole n and an r of at most about pi / 4."""

    quarters: Value
    """An integer whose low bits are n."""
    sine: Value
    cosine: Value
    is_huge: Value
    """The digits of pi that are kept here are too few for it."""


def _reduce(do: Arithmetic, x: Value) -> _Angle:
    r = size = do.abs(x)
    shifted = do.fma(size, 2 / real.pi, do.rounder)
    n = do.sub(shifted, do.rounder)
    for part in (coefficients.HALF_PI if do.has_fma else coefficients.HALF_PI_SHORT)[do.width]:
        r = do.fma(n, -part, r)
    z = do.mul(r, r)
    sine = do.fma(do.mul(r, z), do.polynomial(z, coefficients.SIN[do.width]), r)
    cosine = do.polynomial(z, (1.0, -0.5, *coefficients.COS[do.width]))
    limit = 2.0 ** (do.format.precision * 3 // 4 if do.has_fma else do.format.precision // 2)
    return _Angle(do.bits(shifted), sine, cosine, do.compare(size, "ogt", limit))


def _is_odd(do: Arithmetic, quarters: Value) -> Value:
    return do.has_sign(do.shifted_left(quarters, do.width - 1))


def _turned(do: Arithmetic, quarters: Value, value: Value) -> Value:
    """Half a turn changes the sign."""
    return do.times_sign(value, do.shifted_left(quarters, do.width - 2))


def sin(do: Arithmetic, x: Value) -> Value:
    quarters, sine, cosine, is_huge = _reduce(do, x)
    result = _turned(do, quarters, do.select(_is_odd(do, quarters), cosine, sine))
    return do.unless(is_huge, do.times_sign(result, x), math.SinOp, x)


def cos(do: Arithmetic, x: Value) -> Value:
    quarters, sine, cosine, is_huge = _reduce(do, x)
    result = _turned(do, do.on_bits(arith.AddIOp, quarters, 1), do.select(_is_odd(do, quarters), sine, cosine))
    return do.unless(is_huge, result, math.CosOp, x)


def tan(do: Arithmetic, x: Value) -> Value:
    quarters, sine, cosine, is_huge = _reduce(do, x)
    is_odd = _is_odd(do, quarters)
    result = do.div(do.select(is_odd, do.neg(cosine), sine), do.select(is_odd, sine, cosine))
    return do.unless(is_huge, do.times_sign(result, x), math.TanOp, x)


def _from_quarters(do: Arithmetic, count: int, angle: Value) -> Value:
    """count pi / 2 - angle"""
    high, low, _ = coefficients.HALF_PI[do.width]
    return do.sub(count * high, do.sub(angle, count * low))


def _first_quadrant(do: Arithmetic, ratio: Value, is_steep: Value) -> Value:
    """The angle whose tangent, or if it is steep cotangent, is a `ratio` of at most 1."""
    z = do.mul(ratio, ratio)
    angle = do.fma(do.mul(ratio, z), do.polynomial(z, coefficients.ATAN[do.width]), ratio)
    return do.select(is_steep, _from_quarters(do, 1, angle), angle)


def atan(do: Arithmetic, x: Value) -> Value:
    size = do.abs(x)
    is_steep = do.compare(size, "ogt", 1.0)
    return do(math.CopySignOp, _first_quadrant(do, do.select(is_steep, do.div(1.0, size), size), is_steep), x)


def atan2(do: Arithmetic, y: Value, x: Value) -> Value:
    rise, run = do.abs(y), do.abs(x)
    is_steep = do.compare(rise, "ogt", run)
    ratio = do.div(do.select(is_steep, run, rise), do.select(is_steep, rise, run))
    # Two zeros or two infinities have no ratio.
    ratio = do.select(do.compare(rise, "oeq", run), do.select(do.compare(run, "oeq", 0.0), 0.0, 1.0), ratio)
    angle = _first_quadrant(do, ratio, is_steep)
    return do(math.CopySignOp, do.select(do.has_sign(x), _from_quarters(do, 2, angle), angle), y)


def _arc(do: Arithmetic, x: Value) -> tuple[Value, Value]:
    """Whether |x| is above 1/2. If so acos|x|, which is 2 asin(sqrt((1 - |x|) / 2)), and otherwise asin|x|."""
    size = do.abs(x)
    is_high = do.compare(size, "ogt", 0.5)
    z = do.select(is_high, do.fma(size, -0.5, 0.5), do.mul(x, x))
    s = do.select(is_high, do.mul(do(math.SqrtOp, z), 2.0), size)
    return is_high, do.fma(do.mul(s, z), do.polynomial(z, coefficients.ASIN[do.width]), s)


def asin(do: Arithmetic, x: Value) -> Value:
    is_high, angle = _arc(do, x)
    return do(math.CopySignOp, do.select(is_high, _from_quarters(do, 1, angle), angle), x)


def acos(do: Arithmetic, x: Value) -> Value:
    is_high, angle = _arc(do, x)
    far = do.select(do.has_sign(x), _from_quarters(do, 2, angle), angle)
    return do.select(is_high, far, _from_quarters(do, 1, do.times_sign(angle, x)))
