"""Powers, as products where the exponent is known, and otherwise in terms of `exp` and `log`."""

from __future__ import annotations

from math import inf, log, nan

from pyopt.dialects import arith, math
from pyopt.dialects.arith import DivFOp, MulFOp
from pyopt.dialects.arith.constants import uniform_float, uniform_int
from pyopt.ir import Value, i1
from pyopt.transforms.math.building import TypedFormula, expands

_MULTIPLIED_OUT = (0, 1, -1, 2, -2, 3)
"""The exponents of `math.powf` that become products."""


@expands(math.Exp2Op)
def expand_exp2(f: TypedFormula, x: Value) -> Value:
    """exp2(x) -> exp(x * log(2))"""
    wide = f.widened()
    return f.cast(wide(math.ExpOp, wide(MulFOp, wide.cast(x), log(2))))


@expands(math.RsqrtOp)
def expand_rsqrt(f: TypedFormula, x: Value) -> Value:
    """rsqrt(x) -> 1 / sqrt(x)"""
    return f(DivFOp, 1.0, f(math.SqrtOp, x))


def by_squaring(f: TypedFormula, base: Value, exponent: int) -> Value:
    product: Value | None = None
    for bit in range(abs(exponent).bit_length()):
        base = f(MulFOp, base, base) if bit else base
        if abs(exponent) >> bit & 1:
            product = base if product is None else f(MulFOp, base, product)
    if product is None:
        return f.value(1.0)
    return f(DivFOp, 1.0, product) if exponent < 0 else product


def half_power(f: TypedFormula, base: Value, exponent: float) -> Value:
    """For 0.5 and -0.5. Unlike sqrt, pow gives 0.0 for -0.0, and infinity for minus infinity."""
    root = f.select(f.compare(base, "oeq", -inf), inf, f(math.AbsFOp, f(math.SqrtOp, base)))
    return root if exponent > 0 else f(DivFOp, 1.0, root)


def _by_logarithm(f: TypedFormula, base: Value, exponent: Value, is_odd: Value) -> Value:
    """exp(exponent * log |base|), with the base's sign for an odd exponent. `exponent` is of the widened type."""
    wide = f.widened()
    size = wide(math.AbsFOp, wide.cast(base))
    power = wide(math.ExpOp, wide(MulFOp, exponent, wide(math.LogOp, size)))
    # In these the product may be zero times infinity.
    is_one = f(arith.OrIOp, wide.compare(size, "oeq", 1.0), wide.compare(exponent, "oeq", 0.0))
    power = f.cast(wide.select(is_one, 1.0, power))
    return f.select(is_odd, f(math.CopySignOp, power, base), power)


@expands(math.PowFOp)
def expand_powf(f: TypedFormula, base: Value, exponent: Value) -> Value:
    """powf(a, b) -> exp(b * log(a)), with the cases of C's `pow` for a base that is not positive"""
    known = uniform_float(exponent)
    if known is not None and known.number in _MULTIPLIED_OUT:
        return by_squaring(f, base, int(known.number))
    if known is not None and abs(known.number) == 0.5:
        return half_power(f, base, known.number)
    is_odd = f.compare(f(math.AbsFOp, f(arith.RemFOp, exponent, 2.0)), "oeq", 1.0)
    power = _by_logarithm(f, base, f.widened().cast(exponent), is_odd)
    is_finite_and_negative = f(arith.AndIOp, f.compare(base, "olt", 0.0), f.compare(base, "ogt", -inf))
    has_fraction = f.compare(f(math.FloorOp, exponent), "une", exponent)
    return f.select(f(arith.AndIOp, is_finite_and_negative, has_fraction), nan, power)


@expands(math.FPowIOp)
def expand_fpowi(f: TypedFormula, base: Value, exponent: Value) -> Value:
    """fpowi(a, n) -> a * a * ... for a constant n, and otherwise exp(n * log(a))"""
    if (known := uniform_int(exponent)) is not None:
        return by_squaring(f, base, known.signed)
    return _by_logarithm(f, base, f.widened().cast(exponent), is_odd=arith.convert(f.builder, exponent, i1))


POWER_PATTERNS = [expand_exp2, expand_rsqrt, expand_powf, expand_fpowi]
