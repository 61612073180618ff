"""Divisions that round up or down, in terms of those that round toward zero."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith.folding import has_known_shape
from pyopt.rewrite import Rewriter, pattern


@pattern(arith.CeilDivUIOp)
def expand_ceildivui(op: arith.CeilDivUIOp, rewriter: Rewriter) -> bool:
    """ceildivui(a, b) -> a == 0 ? 0 : (a - 1) / b + 1"""
    (a, b), type = op.operands, op.result.type
    if not has_known_shape(type):
        return False
    zero = arith.constant(rewriter, 0, type)
    is_zero = rewriter(arith.CmpIOp(a, zero, predicate="eq"))
    one = arith.constant(rewriter, 1, type)
    quotient = rewriter(arith.DivUIOp(rewriter(arith.SubIOp(a, one)), b))
    return rewriter.replace(op, arith.SelectOp(is_zero, zero, rewriter(arith.AddIOp(quotient, one))))


@pattern(arith.CeilDivSIOp, arith.FloorDivSIOp)
def expand_signed_rounding(op: arith.CeilDivSIOp | arith.FloorDivSIOp, rewriter: Rewriter) -> bool:
    """ceildivsi(a, b) -> a / b + 1 if that is inexact and positive, and floordivsi(a, b) -> a / b - 1 if negative"""
    (a, b), type = op.operands, op.result.type
    if not has_known_shape(type):
        return False
    rounds_up = isinstance(op, arith.CeilDivSIOp)
    zero, step = arith.constant(rewriter, 0, type), arith.constant(rewriter, 1 if rounds_up else -1, type)
    quotient = rewriter(arith.DivSIOp(a, b))
    is_inexact = rewriter(arith.CmpIOp(a, rewriter(arith.MulIOp(quotient, b)), predicate="ne"))
    signs = [rewriter(arith.CmpIOp(value, zero, predicate="slt")) for value in (a, b)]
    went_wrong_way = rewriter(arith.CmpIOp(*signs, predicate="eq" if rounds_up else "ne"))
    needs_step = rewriter(arith.AndIOp(is_inexact, went_wrong_way))
    return rewriter.replace(op, arith.SelectOp(needs_step, rewriter(arith.AddIOp(quotient, step)), quotient))


CEIL_FLOOR_DIV_PATTERNS = [expand_ceildivui, expand_signed_rounding]
