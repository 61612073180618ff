"""Arithmetic on integers. They have no sign of their own: each op says how it reads their bits."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import ClassVar, cast

from pyopt.define import SIGNLESS_OR_INDEX, Commutative, Elementwise, InfersIntRange, IntRange, Operand, Result, like
from pyopt.dialects.arith import ranges
from pyopt.dialects.arith.constants import uniform_int
from pyopt.dialects.arith.flags import OVERFLOW_FORMAT, HasExactFlag, HasOverflowFlags
from pyopt.dialects.arith.scalar import POISON, Scalar, ScalarOp, UndefinedBehaviorError
from pyopt.ir import Type, i1, with_element

INTEGER_LIKE = like(SIGNLESS_OR_INDEX)

_EXACT_FORMAT = "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)"


def same_shape_of_i1(type: Type) -> Type:
    return with_element(type, i1)


class IntegerBinaryOp(ScalarOp, Elementwise):
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(like="lhs")
    result = Result(like="lhs")

    format = "$lhs `,` $rhs attr-dict `:` type($result)"


class RangedOp(IntegerBinaryOp, InfersIntRange):
    is_signed: ClassVar[bool | None] = None
    """How it reads its operands. None if both readings give the same bits."""

    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        raise NotImplementedError

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        return [self.int_range(*operands)]


class WrappingOp(RangedOp, HasOverflowFlags):
    format = f"$lhs `,` $rhs {OVERFLOW_FORMAT} attr-dict `:` type($result)"

    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        return ranges.wrapping(lambda a, b: self.unbounded((a, b)), lhs, rhs, self.overflow_flags)


class AddIOp(WrappingOp, Commutative, name="arith.addi"):
    """Addition that wraps at the type's width."""

    def unbounded(self, operands: Sequence[int]) -> int:
        return operands[0] + operands[1]


class SubIOp(WrappingOp, name="arith.subi"):
    """Subtraction that wraps at the type's width."""

    def unbounded(self, operands: Sequence[int]) -> int:
        return operands[0] - operands[1]


class MulIOp(WrappingOp, Commutative, name="arith.muli"):
    """Multiplication that wraps at the type's width."""

    def unbounded(self, operands: Sequence[int]) -> int:
        return operands[0] * operands[1]

    def result_names(self) -> Sequence[str]:
        """A multiple of the vector scale is called `%c4_vscale`."""
        for scale, factor in (self.operands, self.operands[::-1]):
            if scale.op is not None and scale.op.name == "vector.vscale" and factor.constant_int is not None:
                return [f"c{factor.constant_int}_vscale"]
        return ()


# Division


class DivisionOp(RangedOp):
    """Undefined for a divisor that is zero or poison, and for the least signed number over -1."""

    is_signed: ClassVar[bool] = False

    def divide(self, a: int, b: int) -> int:
        raise NotImplementedError

    def evaluate(self, a: int, b: int) -> int:
        if b == 0:
            raise UndefinedBehaviorError("division by zero")
        if self.is_signed:
            a, b = self.signed(a), self.signed(b)
            if b == -1 and a == -(1 << self.width - 1) and not isinstance(self, RemSIOp):
                raise UndefinedBehaviorError("signed division overflows")
        return self.divide(a, b)

    def run(self, operands: Sequence[Scalar], check_promises: bool = True) -> list[Scalar]:
        if not operands[1]:
            raise UndefinedBehaviorError(f"division by {'poison' if operands[1] is POISON else 'zero'}")
        return super().run(operands, check_promises)

    def is_speculatable(self) -> bool:
        divisor = uniform_int(self.rhs)
        return divisor is not None and divisor.signed not in ((0, -1) if self.is_signed else (0,))

    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        rule = ranges.remainder if isinstance(self, RemUIOp | RemSIOp) else ranges.quotient
        return rule(self.divide, lhs, rhs, self.is_signed)


def _divide_toward_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


class DivUIOp(DivisionOp, HasExactFlag, name="arith.divui"):
    """Unsigned division, rounded down."""

    format = _EXACT_FORMAT

    def divide(self, a: int, b: int) -> int:
        return a // b

    def breaks_promise(self, operands: Sequence[int], results: Sequence[int]) -> bool:
        return self.is_exact and operands[0] % operands[1] != 0


class DivSIOp(DivisionOp, HasExactFlag, name="arith.divsi"):
    """Signed division, rounded toward zero."""

    format = _EXACT_FORMAT
    is_signed = True

    def divide(self, a: int, b: int) -> int:
        return _divide_toward_zero(a, b)

    def breaks_promise(self, operands: Sequence[int], results: Sequence[int]) -> bool:
        return self.is_exact and self.signed(operands[0]) % self.signed(operands[1]) != 0


class CeilDivUIOp(DivisionOp, name="arith.ceildivui"):
    """Unsigned division, rounded up."""

    def divide(self, a: int, b: int) -> int:
        return -(-a // b)


class CeilDivSIOp(DivisionOp, name="arith.ceildivsi"):
    """Signed division, rounded up."""

    is_signed = True

    def divide(self, a: int, b: int) -> int:
        return -(-a // b)


class FloorDivSIOp(DivisionOp, name="arith.floordivsi"):
    """Signed division, rounded down."""

    is_signed = True

    def divide(self, a: int, b: int) -> int:
        return a // b


class RemUIOp(DivisionOp, name="arith.remui"):
    """The remainder of unsigned division."""

    def divide(self, a: int, b: int) -> int:
        return a % b


class RemSIOp(DivisionOp, name="arith.remsi"):
    """The remainder of signed division, which has the sign of the dividend."""

    is_signed = True

    def divide(self, a: int, b: int) -> int:
        return a - b * _divide_toward_zero(a, b)


# Bits


class BitwiseOp(RangedOp, Commutative):
    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        return ranges.bitwise(cast(ranges.Arithmetic, self.evaluate), lhs, rhs)


class AndIOp(BitwiseOp, name="arith.andi"):
    """The bits that are set in both operands."""

    def evaluate(self, a: int, b: int) -> int:
        return a & b


class OrIOp(BitwiseOp, name="arith.ori"):
    """The bits that are set in either operand."""

    def evaluate(self, a: int, b: int) -> int:
        return a | b


class XOrIOp(BitwiseOp, name="arith.xori"):
    """The bits in which the operands differ."""

    def evaluate(self, a: int, b: int) -> int:
        return a ^ b


class ShLIOp(WrappingOp, name="arith.shli"):
    """Shifts left. Poison if the distance is the width or more."""

    def unbounded(self, operands: Sequence[int]) -> int:
        return operands[0] << operands[1]

    def evaluate(self, *operands: int) -> Scalar:
        return self.unbounded(operands) if operands[1] < self.width else POISON

    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        return super().int_range(lhs, ranges.distances(rhs))


class RightShiftOp(RangedOp, HasExactFlag):
    format = _EXACT_FORMAT
    is_signed: ClassVar[bool] = False

    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        if rhs.umax >= lhs.width:
            return IntRange.full(lhs.width)
        return ranges.at_corners(operator.rshift, lhs, ranges.distances(rhs), self.is_signed)

    def breaks_promise(self, operands: Sequence[int], results: Sequence[int]) -> bool:
        return self.is_exact and operands[0] % (1 << operands[1]) != 0


class ShRUIOp(RightShiftOp, name="arith.shrui"):
    """Shifts right, filling with zeros. Poison if the distance is the width or more."""

    def evaluate(self, a: int, distance: int) -> Scalar:
        return a >> distance if distance < self.width else POISON


class ShRSIOp(RightShiftOp, name="arith.shrsi"):
    """Shifts right, filling with the sign bit. Poison if the distance is the width or more."""

    is_signed = True

    def evaluate(self, a: int, distance: int) -> Scalar:
        return self.signed(a) >> distance if distance < self.width else POISON


# Minima and maxima


class ExtremumOp(RangedOp, Commutative):
    is_signed: ClassVar[bool]
    picks_greater: ClassVar[bool]

    def evaluate(self, a: int, b: int) -> int:
        is_greater = self.signed(a) > self.signed(b) if self.is_signed else a > b
        return a if is_greater == self.picks_greater else b

    def int_range(self, lhs: IntRange, rhs: IntRange) -> IntRange:
        return ranges.at_corners(max if self.picks_greater else min, lhs, rhs, self.is_signed)


class MaxSIOp(ExtremumOp, name="arith.maxsi"):
    """The greater operand, read as signed."""

    picks_greater, is_signed = True, True


class MaxUIOp(ExtremumOp, name="arith.maxui"):
    """The greater operand, read as unsigned."""

    picks_greater, is_signed = True, False


class MinSIOp(ExtremumOp, name="arith.minsi"):
    """The lesser operand, read as signed."""

    picks_greater, is_signed = False, True


class MinUIOp(ExtremumOp, name="arith.minui"):
    """The lesser operand, read as unsigned."""

    picks_greater, is_signed = False, False


# Results of twice the width


class AddUIExtendedOp(ScalarOp, Elementwise, Commutative, name="arith.addui_extended"):
    """An unsigned sum and its carry."""

    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(like="lhs")
    sum = Result(like="lhs")
    overflow = Result(like="lhs", via=same_shape_of_i1)

    format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"

    def evaluate(self, a: int, b: int) -> tuple[int, int]:
        return a + b, (a + b) >> self.width

    def result_names(self) -> Sequence[str]:
        return ["sum", "overflow"]


class ExtendedMultiplyOp(ScalarOp, Elementwise, Commutative):
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(like="lhs")
    low = Result(like="lhs")
    high = Result(like="lhs")

    format = "$lhs `,` $rhs attr-dict `:` type($lhs)"

    def result_names(self) -> Sequence[str]:
        return ["low", "high"]


class MulSIExtendedOp(ExtendedMultiplyOp, name="arith.mulsi_extended"):
    """Both halves of the full signed product."""

    def evaluate(self, a: int, b: int) -> tuple[int, int]:
        return a * b, self.signed(a) * self.signed(b) >> self.width


class MulUIExtendedOp(ExtendedMultiplyOp, name="arith.mului_extended"):
    """Both halves of the full unsigned product."""

    def evaluate(self, a: int, b: int) -> tuple[int, int]:
        return a * b, a * b >> self.width
