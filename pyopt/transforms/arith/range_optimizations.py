"""`-int-range-optimizations`: simplifications that follow from the ranges of integers."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.analysis.constants import constant_op
from pyopt.analysis.integer_ranges import SignedAndUnsignedRanges
from pyopt.define import IntRange
from pyopt.dialects import arith
from pyopt.dialects.arith.constants import constant_attr, uniform_int
from pyopt.dialects.arith.folding import has_known_shape
from pyopt.ir import Operation, Value, is_memref
from pyopt.passes.greedy import GreedyPass


class IntRangeOptimizations(GreedyPass, name="int-range-optimizations"):
    """Replace each integer whose range is one number, and drop remainders that change nothing."""

    def run(self, op: Operation) -> None:
        # All use of the ranges comes first, since they do not outlast the merging of blocks.
        ranges = SignedAndUnsignedRanges().solve(op)
        for value, found in ranges.items():
            if found.constant is not None:
                _replace_by_constant(value, found.constant)
        for inner in op.walk()[:0:-1]:
            if isinstance(inner, arith.RemSIOp | arith.RemUIOp) and _is_trivial_remainder(inner, ranges):
                inner.result.replace_uses(inner.lhs)
        self.rewrite(op, [])


def _replace_by_constant(value: Value, number: int) -> None:
    block, op, type = value.block, value.op, value.type
    if block is None or (op and op.is_constant) or not value.uses or is_memref(type) or not has_known_shape(type):
        return
    if made := constant_op(constant_attr(number, type), value):
        made.loc = value.loc
        block.insert(made, op or block.first)
        value.replace_uses(made.result)


def _is_trivial_remainder(op: arith.IntegerBinaryOp, ranges: Mapping[Value, IntRange]) -> bool:
    """x % c -> x, when 0 <= x < c"""
    divisor, dividend = uniform_int(op.rhs), ranges.get(op.lhs)
    if divisor is None or dividend is None:
        return False
    low, high = dividend.ends(isinstance(op, arith.RemSIOp))
    return low >= 0 and high < divisor.signed
