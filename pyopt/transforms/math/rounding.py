"""Rounding floats to whole numbers, by way of integers. These expansions are exact."""

from __future__ import annotations

from pyopt.dialects import arith, math
from pyopt.dialects.arith import AddFOp, MulFOp, SubFOp
from pyopt.ir import Value, f32, i64
from pyopt.transforms.math.building import TypedFormula, expands


def _truncated(f: TypedFormula, x: Value) -> Value:
    """Without its fraction, and with no sign on zero. It is poison for what no i64 holds."""
    return f.cast(arith.convert(f.builder, x, i64))


def _unless_whole(f: TypedFormula, x: Value, rounded: Value) -> Value:
    """A float too large to have a fraction stays as it is, and so does NaN. Any other keeps its sign."""
    may_have_fraction = f.compare(f(math.AbsFOp, x), "olt", 2.0 ** (f.precision - 1))
    return f.select(may_have_fraction, f(math.CopySignOp, rounded, x), x)


@expands(math.CeilOp)
def expand_ceil(f: TypedFormula, x: Value) -> Value:
    """ceil(x) -> trunc(x), plus 1 if that is less than x"""
    whole = _truncated(f, x)
    return _unless_whole(f, x, f(AddFOp, whole, f.select(f.compare(x, "ogt", whole), 1.0, 0.0)))


@expands(math.RoundOp, (f32,))
def expand_round(f: TypedFormula, x: Value) -> Value:
    """round(x) -> trunc(x + h), where h is the float just below a half: with 0.5 itself, h would come out as 1"""
    nearly_half = f(math.CopySignOp, 0.5 - 2.0 ** -(f.precision + 1), x)
    return _unless_whole(f, x, _truncated(f, f(AddFOp, x, nearly_half)))


@expands(math.RoundEvenOp)
def expand_roundeven(f: TypedFormula, x: Value) -> Value:
    """roundeven(x) -> round(x), or 2 * round(x / 2) for a tie"""
    nearest = f(math.RoundOp, x)
    is_tie = f.compare(f(math.AbsFOp, f(SubFOp, nearest, x)), "oeq", 0.5)
    return f.select(is_tie, f(MulFOp, f(math.RoundOp, f(MulFOp, x, 0.5)), 2.0), nearest)


ROUNDING_PATTERNS = [expand_ceil, expand_round, expand_roundeven]
