"""Identities of float arithmetic. Few hold, because of NaN, infinities and the sign of zero."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith import DivFOp, MulFOp, NegFOp, uniform_float
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(NegFOp)
def double_negation(op: NegFOp) -> Folded:
    """-(-x) -> x"""
    inner = op.operand.producer(NegFOp)
    return inner.operand if inner else None


@folds(arith.AddFOp, arith.SubFOp)
def plus_negative_zero(op: arith.AddFOp | arith.SubFOp) -> Folded:
    """x + -0.0 -> x, and x - 0.0 -> x. The other zero would turn -0.0 into 0.0."""
    rhs = uniform_float(op.rhs)
    if rhs is None or not op.floats.is_zero(rhs.bits):
        return None
    return op.floats.is_negative(rhs.bits) == isinstance(op, arith.AddFOp) and op.lhs


@folds(MulFOp, DivFOp)
def times_one(op: MulFOp | DivFOp) -> Folded:
    """x * 1.0 -> x, and x / 1.0 -> x"""
    rhs = uniform_float(op.rhs)
    return rhs is not None and rhs.bits == op.floats.encode(1.0) and op.lhs


@folds(MulFOp)
def times_zero(op: MulFOp) -> Folded:
    """x * 0.0 -> 0.0, when there is no NaN and the sign of zero does not count"""
    rhs = uniform_float(op.rhs)
    return rhs is not None and op.floats.is_zero(rhs.bits) and op.fastmath >= {"nnan", "nsz"} and op.rhs


@folds(arith.FloatExtremumOp)
def extremum_is_decided(op: arith.FloatExtremumOp) -> Folded:
    """max(x, x) -> x, maximumf(x, -inf) -> x, maxnumf(x, NaN) -> x, and likewise for min"""
    rhs, floats = uniform_float(op.rhs), op.floats
    if rhs is None:
        return op.lhs is op.rhs and op.lhs
    if op.ignores_nan:
        return floats.is_nan(rhs.bits) and op.lhs
    return floats.is_infinite(rhs.bits) and floats.is_negative(rhs.bits) == op.picks_greater and op.lhs


@canonicalizes(MulFOp, DivFOp)
def signs_cancel(op: MulFOp | DivFOp, rewriter: Rewriter) -> bool:
    """-x * -y -> x * y, and -x / -y -> x / y"""
    x, y = op.lhs.producer(NegFOp), op.rhs.producer(NegFOp)
    if x is None or y is None:
        return False
    return rewriter.replace(op, type(op)(x.operand, y.operand, fastmath=op.fastmath))
