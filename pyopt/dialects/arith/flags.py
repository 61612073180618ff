"""The flags and enumerations of arith, which other dialects use too."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import Flag, Flags, FlagsAttr, IntEnum, Property
from pyopt.dialects.arith.scalar import ScalarOp
from pyopt.ir import FloatType, element_type, i32


class FastMathAttr(FlagsAttr, name="arith.fastmath"):
    """The liberties that may be taken with a float op."""

    cases = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    all_name = "fast"
    separator = ","


class IntegerOverflowAttr(FlagsAttr, name="arith.overflow"):
    """Promises that an integer op does not wrap, read as signed (`nsw`) or as unsigned (`nuw`)."""

    cases = ("nsw", "nuw")


NO_FLAGS: frozenset[str] = frozenset()
FAST_MATH, OVERFLOW_FLAGS = Flags(FastMathAttr), Flags(IntegerOverflowAttr)
ROUNDING_MODE = IntEnum(("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"), i32)

FAST_MATH_FORMAT = "(`fastmath` `` $fastmath^)?"
OVERFLOW_FORMAT = "(`overflow` `` $overflow_flags^)?"


class HasFastMath(ScalarOp):
    """A float op with fast-math flags. `nnan` and `ninf` promise that it meets no NaN or infinity."""

    fastmath = Property(FAST_MATH, default=NO_FLAGS)

    def breaks_promise(self, operands: Sequence[int], results: Sequence[int]) -> bool:
        flags = self.fastmath
        if not flags:
            return False
        types = map(element_type, (*self.operand_types, *self.result_types))
        return any(
            ("nnan" in flags and type.format.is_nan(bits)) or ("ninf" in flags and type.format.is_infinite(bits))
            for type, bits in zip(types, (*operands, *results))
            if isinstance(type, FloatType)
        )


class HasOverflowFlags(ScalarOp):
    """An integer op that may promise not to wrap."""

    overflow_flags = Property(OVERFLOW_FLAGS, key="overflowFlags", default=NO_FLAGS)

    def unbounded(self, operands: Sequence[int]) -> int:
        """The result if integers had no width, for operands that are read as signed or as unsigned."""
        raise NotImplementedError

    def evaluate(self, *operands: int) -> int | None:
        return self.unbounded(operands)

    def breaks_promise(self, operands: Sequence[int], results: Sequence[int]) -> bool:
        flags = self.overflow_flags
        if "nuw" in flags and self.unbounded(operands) != results[0]:
            return True
        return "nsw" in flags and self.unbounded(list(map(self.signed, operands))) != self.signed_result(results[0])


class HasExactFlag(ScalarOp):
    """A division or right shift that may promise to leave no remainder."""

    is_exact = Flag("isExact")
