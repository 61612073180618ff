"""Passes that are wrong on purpose, most of them for very few inputs, and one that is right."""

from pyopt import Pass, apply_patterns, pattern
from pyopt.dialects import arith, math, scf
from pyopt.rewrite import Rewriter


@pattern(arith.CmpIOp)
def absolute_is_natural(op, rewriter):
    """abs(x) >= 0 -> true, which fails only for the least integer."""
    if op.predicate != "sge" or not op.lhs.producer(math.AbsIOp) or op.rhs.constant_int != 0:
        return False
    return rewriter.replace(op, arith.constant(rewriter, 1, op.result.type))


@pattern(arith.CmpFOp)
def equal_to_itself(op, rewriter):
    """x == x -> true, which fails only for NaN."""
    is_match = op.predicate == "oeq" and op.lhs is op.rhs
    return is_match and rewriter.replace(op, arith.constant(rewriter, 1, op.result.type))


@pattern(arith.AddFOp)
def add_zero(op, rewriter):
    """x + 0.0 -> x, which fails only for -0.0, unless the op is `nsz`."""
    return getattr(op.rhs.constant, "bits", None) == 0 and rewriter.replace(op, op.lhs)


@pattern(arith.MulIOp)
def double_by_adding(op, rewriter):
    """x * 2 -> x + x, which is right."""
    return op.rhs.constant_int == 2 and rewriter.replace(op, arith.AddIOp(op.lhs, op.lhs))


class WrongPatterns(Pass, name="wrong-patterns"):
    """Apply some wrong patterns among right ones."""

    def run(self, op):
        apply_patterns(op, [double_by_adding, absolute_is_natural, equal_to_itself, add_zero])


class WrongEdits(Pass, name="wrong-edits"):
    """Drop, hoist or flag the ops that are marked."""

    def run(self, op):
        for each in op.walk():
            if "drop" in each.attrs:
                Rewriter().replace(each, each.operands[: len(each.results)])
            elif "hoist" in each.attrs:
                each.move_before(each.enclosing(scf.IfOp))
            elif "promise" in each.attrs:
                each.overflow_flags = frozenset({"nsw"})
