"""Folds math ops on constants, in the cases where MLIR does."""

from __future__ import annotations

from pyopt.dialects import math
from pyopt.dialects.arith import ScalarOp
from pyopt.dialects.arith.folding import fold_constants, fold_poison
from pyopt.rewrite import Folded, folds

_NEED_NO_SIGN = (math.SqrtOp, math.LogOp, math.Log2Op, math.Log10Op, math.Log1pOp)


@folds(math.AbsFOp, math.CopySignOp, math.CeilOp, math.FloorOp, math.RoundEvenOp, math.IntegerUnaryOp, math.IPowIOp)
def in_any_format(op: ScalarOp) -> Folded:
    """f(c) -> c', and f(poison) -> poison"""
    return fold_poison(op) or fold_constants(op)


@folds(math.ClassifyOp)
def class_of_constant(op: math.ClassifyOp) -> Folded:
    """isnan(c) -> true or false, and so on"""
    return fold_constants(op)


@folds(math.ElementaryOp, math.SqrtOp, math.Atan2Op, math.PowFOp, math.RoundOp, math.TruncOp)
def as_the_c_library(op: ScalarOp) -> Folded:
    """f(c) -> c' for f32 and f64. A root or logarithm of a negative number is left to run time."""
    if isinstance(op, math.CbrtOp):
        return None
    floats = op.floats

    def is_in_domain(x: int, *others: int) -> bool:
        if isinstance(op, math.Log1pOp):
            x = floats.add(floats.encode(1.0), x)
        return not (isinstance(op, _NEED_NO_SIGN) and floats.is_negative(x))

    return fold_poison(op) or (floats.name in ("f32", "f64") and fold_constants(op, is_in_domain))
