"""A pass that multiplies by shifting."""

from pyopt import Option, Pass, apply_patterns, pattern
from pyopt.dialects import arith


class MultiplyByShifting(Pass, name="multiply-by-shifting"):
    """Turn multiplications by a power of two into shifts."""

    least = Option(2, "Leave smaller factors alone")

    def run(self, op):
        @pattern(arith.MulIOp)
        def shift_for_power_of_two(op, rewriter):
            """x * 2^n -> x << n"""
            factor = op.rhs.constant_int
            if factor is None or factor < max(self.least, 1) or factor.bit_count() != 1:
                return False
            amount = arith.constant(rewriter, factor.bit_length() - 1, op.result.type)
            return rewriter.replace(op, arith.ShLIOp(op.lhs, amount))

        apply_patterns(op, [shift_for_power_of_two])
