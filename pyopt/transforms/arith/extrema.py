"""Minima and maxima, as comparisons and selects."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.ir import IntegerType, Value, with_element
from pyopt.rewrite import Rewriter, pattern

_PREDICATES: dict[type, str] = {arith.MaxSIOp: "sgt", arith.MaxUIOp: "ugt", arith.MinSIOp: "slt", arith.MinUIOp: "ult"}


@pattern(*_PREDICATES)
def expand_integer_extremum(op: arith.IntegerBinaryOp, rewriter: Rewriter) -> bool:
    """max(a, b) -> a > b ? a : b"""
    first_wins = rewriter(arith.CmpIOp(op.lhs, op.rhs, predicate=_PREDICATES[type(op)]))
    return rewriter.replace(op, arith.SelectOp(first_wins, op.lhs, op.rhs))


@pattern(arith.FloatExtremumOp)
def expand_float_extremum(op: arith.FloatExtremumOp, rewriter: Rewriter) -> bool:
    """max(a, b) -> a > b ? a : b, corrected for NaN, and in maximumf and minimumf for the sign of zero"""
    a, b = op.operands
    first_wins = rewriter(arith.CmpFOp(a, b, predicate="ugt" if op.picks_greater else "ult"))
    chosen = rewriter(arith.SelectOp(first_wins, a, b))
    if not op.ignores_nan and "nsz" not in op.fastmath:
        chosen = _order_zeros(op, chosen, rewriter)
    # A NaN has made `a` the choice so far.
    suspect = a if op.ignores_nan else b
    return rewriter.replace(op, arith.SelectOp(rewriter(arith.CmpFOp(suspect, suspect, predicate="uno")), b, chosen))


def _order_zeros(op: arith.FloatExtremumOp, chosen: Value, rewriter: Rewriter) -> Value:
    """Floats that compare equal differ at most in the sign bit, which the greater lacks and the lesser has."""
    integers = with_element(chosen.type, IntegerType(op.width))
    bits = [rewriter(arith.BitcastOp(operand, type=integers)) for operand in op.operands]
    merged = rewriter((arith.AndIOp if op.picks_greater else arith.OrIOp)(*bits))
    are_equal = rewriter(arith.CmpFOp(op.lhs, op.rhs, predicate="oeq"))
    return rewriter(arith.SelectOp(are_equal, rewriter(arith.BitcastOp(merged, type=chosen.type)), chosen))


MIN_MAX_PATTERNS = [expand_integer_extremum, expand_float_extremum]
