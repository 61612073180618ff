"""Passes with a fault planted in each."""

from pyopt import Pass, apply_patterns, pattern
from pyopt.dialects import arith


@pattern(arith.SubIOp)
def swap(op, rewriter):
    return rewriter.replace(op, rewriter(arith.AddIOp(op.lhs, op.rhs)))


class Miscompile(Pass, name="miscompile"):
    """Turns a difference into a sum."""

    def run(self, op):
        apply_patterns(op, [swap])


class Choke(Pass, name="choke"):
    """Fails on a linalg.generic."""

    def run(self, op):
        for each in op.walk():
            if each.name == "linalg.generic":
                raise each.error(f"cannot take {each.operands[-1].type}")
