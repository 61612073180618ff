"""Ops on constants. These folds come last, so that `poison * 0` is 0 and `c + 0` makes no new constant."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith.folding import Condition, fold_constants, fold_poison
from pyopt.ir import FloatAttr, IntegerAttr
from pyopt.rewrite import Folded, folds

_ROUNDED_CASTS = (arith.ExtFOp, arith.TruncFOp)
_POISON_STAYS = (arith.ShLIOp, arith.RightShiftOp, arith.CmpIOp)
_NEVER_FOLDED = (arith.ScalingExtFOp, arith.ScalingTruncFOp)


@folds(
    arith.IntegerBinaryOp,
    arith.AddUIExtendedOp,
    arith.ExtendedMultiplyOp,
    arith.FloatBinaryOp,
    arith.NegFOp,
    arith.CmpIOp,
    arith.CastOp,
    benefit=0,
)
def on_constants(op: arith.ScalarOp) -> Folded:
    """op(c1, c2) -> c, and op(x, poison) -> poison"""
    for operand in op.operands:
        if operand.op is not None and operand.op.is_constant:
            break
    else:
        return None
    if op.dialect != "arith" or isinstance(op, _NEVER_FOLDED):  # math shares these families
        return None
    if isinstance(op, _POISON_STAYS):
        return fold_constants(op)
    return fold_poison(op) or fold_constants(op, _condition(op))


def _condition(op: arith.ScalarOp) -> Condition | None:
    """Where MLIR keeps an op though its value is known."""
    if isinstance(op, _ROUNDED_CASTS):
        target = arith.float_format(op.result.type)
        return lambda a: op.floats.convert(a, target)[1]
    if isinstance(op, arith.CeilDivSIOp):
        least = 1 << op.width >> 1
        return lambda a, b: a == 0 or least not in (a, b)
    return None


@folds(arith.CmpFOp, benefit=0)
def cmpf_of_constants(op: arith.CmpFOp) -> Folded:
    """cmpf(c1, c2) -> c for scalars. One NaN is enough to decide."""
    for operand in op.operands:
        attr = operand.constant
        if isinstance(attr, FloatAttr) and op.floats.is_nan(attr.bits):
            return IntegerAttr(int(op.evaluate(attr.bits, attr.bits)), op.result.type)
    return isinstance(op.lhs.constant, FloatAttr) and fold_constants(op)
