"""The error function and its complement."""

from __future__ import annotations

from pyopt.dialects import math
from pyopt.ir import Value
from pyopt.schedule.polynomials import coefficients
from pyopt.schedule.polynomials.arithmetic import Arithmetic
from pyopt.schedule.polynomials.exponentials import exp_of_sum, moderate_exp, moderate_exp2


def erf(do: Arithmetic, x: Value) -> Value:
    size = do.at_most(do.abs(x), coefficients.ERF_END[do.width])
    near = do.fma(size, do.polynomial(do.mul(size, size), coefficients.ERF_NEAR[do.width]), size)
    exponent = do.polynomial(do.sub(size, coefficients.ERF_CENTRE), coefficients.ERF_FAR[do.width])
    far = do.sub(1.0, moderate_exp(do, exponent))
    return do(math.CopySignOp, do.select(do.compare(size, "ult", 1.0), near, far), x)


def erf_beside_one(do: Arithmetic, x: Value, scale: float) -> Value:
    """erf(scale x) in f32, for a sum with 1 as in GELU. That loses the digits near 0 which take a second formula."""
    size = do.at_most(do.abs(x), coefficients.ERF_END[32] / scale)
    factors = [factor * scale**power for power, factor in enumerate(coefficients.ERF_WHOLE[32], 1)]
    fraction, power = moderate_exp2(do, do.mul(size, do.polynomial(size, factors)), coefficients.ERF_EXP2[32])
    return do.times_sign(do.fma(do.neg(fraction), power, 1.0), x)


def erfc(do: Arithmetic, x: Value) -> Value:
    """exp(-x^2) / (1 + 2x), times what is nearly constant."""
    size, centre = do.at_most(do.abs(x), coefficients.ERFC_END[do.width]), coefficients.ERF_CENTRE
    rest = do.polynomial(do.div(do.sub(size, centre), do.add(size, centre)), coefficients.ERFC[do.width])
    gauss = exp_of_sum(do, *do.exact_product(do.neg(size), size))
    result = do.mul(do.div(do.add(rest, 1.0), do.fma(size, 2.0, 1.0)), gauss)
    result = do.select(do.compare(size, "olt", 2.0**-do.format.precision), 1.0, result)
    return do.select(do.has_sign(x), do.sub(2.0, result), result)
