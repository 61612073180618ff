"""The hyperbolic functions and their inverses, in terms of `exp`, `log` and `sqrt`."""

from __future__ import annotations

from math import log

from pyopt.dialects import arith, math
from pyopt.dialects.arith import AddFOp, DivFOp, MulFOp, SubFOp
from pyopt.ir import Value
from pyopt.transforms.math.building import TypedFormula, expands


def _half_exponentials(f: TypedFormula, size: Value) -> tuple[Value, Value]:
    """exp(x) / 2 and exp(-x) / 2. The first is made of two factors, as exp(x) overflows before its half does."""
    root = f(math.ExpOp, f(MulFOp, size, 0.5))
    rising = f(MulFOp, f(MulFOp, root, 0.5), root)
    return rising, f(DivFOp, 0.25, rising)


@expands(math.SinhOp)
def expand_sinh(f: TypedFormula, x: Value) -> Value:
    """sinh(x) -> (exp(x) - exp(-x)) / 2"""
    return f(math.CopySignOp, f(SubFOp, *_half_exponentials(f, f(math.AbsFOp, x))), x)


@expands(math.CoshOp)
def expand_cosh(f: TypedFormula, x: Value) -> Value:
    """cosh(x) -> (exp(x) + exp(-x)) / 2"""
    return f(AddFOp, *_half_exponentials(f, f(math.AbsFOp, x)))


@expands(math.TanhOp)
def expand_tanh(f: TypedFormula, x: Value) -> Value:
    """tanh(x) -> sign(x) * (1 - e) / (1 + e), where e = exp(-2 |x|) cannot overflow"""
    is_negative = f.builder(arith.UIToFPOp(f.compare(x, "olt", 0.0), type=f.type))
    sign = f(AddFOp, f(MulFOp, is_negative, -2.0), 1.0)
    decay = f(math.ExpOp, f(MulFOp, f(MulFOp, sign, x), -2.0))
    return f(MulFOp, sign, f(DivFOp, f(SubFOp, 1.0, decay), f(AddFOp, decay, 1.0)))


def _log_of_sum(f: TypedFormula, x: Value, root: Value) -> Value:
    """log(x + root), for the root of x * x + 1 or - 1. Where the 1 is lost it is log(x) + log(2), free of overflow."""
    is_large = f.compare(x, "ogt", 2.0 ** (f.precision // 2 + 1))
    logarithm = f(math.LogOp, f.select(is_large, x, f(AddFOp, x, root)))
    return f(AddFOp, logarithm, f.select(is_large, log(2), 0.0))


@expands(math.AsinhOp)
def expand_asinh(f: TypedFormula, x: Value) -> Value:
    """asinh(x) -> log(x + sqrt(x * x + 1)), for |x| since the sum cancels otherwise"""
    root = f(math.SqrtOp, f(AddFOp, f(MulFOp, x, x), 1.0))
    return f(math.CopySignOp, _log_of_sum(f, f(math.AbsFOp, x), root), x)


@expands(math.AcoshOp)
def expand_acosh(f: TypedFormula, x: Value) -> Value:
    """acosh(x) -> log(x + sqrt(x - 1) * sqrt(x + 1))"""
    return _log_of_sum(f, x, f(MulFOp, f(math.SqrtOp, f(SubFOp, x, 1.0)), f(math.SqrtOp, f(AddFOp, x, 1.0))))


@expands(math.AtanhOp)
def expand_atanh(f: TypedFormula, x: Value) -> Value:
    """atanh(x) -> log((1 + x) / (1 - x)) / 2"""
    ratio = f(DivFOp, f(AddFOp, x, 1.0), f(AddFOp, f(arith.NegFOp, x), 1.0))
    return f(MulFOp, f(math.LogOp, ratio), 0.5)


HYPERBOLIC_PATTERNS = [expand_sinh, expand_cosh, expand_tanh, expand_asinh, expand_acosh, expand_atanh]
