"""Functions of integers."""

from __future__ import annotations

from pyopt.define import Elementwise, Operand, Result
from pyopt.dialects.arith import INTEGER_LIKE, IntegerBinaryOp, ScalarOp, UndefinedBehaviorError


class IntegerUnaryOp(ScalarOp, Elementwise):
    operand = Operand(INTEGER_LIKE)
    result = Result(like="operand")

    format = "$operand attr-dict `:` type($result)"


class AbsIOp(IntegerUnaryOp, name="math.absi"):
    """The absolute value of a signed integer. The least one stays as it is."""

    def evaluate(self, a: int) -> int:
        return abs(self.signed(a))


class CountLeadingZerosOp(IntegerUnaryOp, name="math.ctlz"):
    """The number of zeros above the highest set bit."""

    def evaluate(self, a: int) -> int:
        return self.width - a.bit_length()


class CountTrailingZerosOp(IntegerUnaryOp, name="math.cttz"):
    """The number of zeros below the lowest set bit."""

    def evaluate(self, a: int) -> int:
        return (a & -a).bit_length() - 1 if a else self.width


class CtPopOp(IntegerUnaryOp, name="math.ctpop"):
    """The number of set bits."""

    def evaluate(self, a: int) -> int:
        return a.bit_count()


class IPowIOp(IntegerBinaryOp, name="math.ipowi"):
    """A signed integer to the power of another. A fraction is rounded toward zero."""

    def evaluate(self, a: int, b: int) -> int:
        base, exponent = self.signed(a), self.signed(b)
        if exponent < 0 and base == 0:
            raise UndefinedBehaviorError("zero to a negative power")
        return pow(base, abs(exponent), 1 << self.width) if exponent >= 0 or abs(base) == 1 else 0
