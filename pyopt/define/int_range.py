"""What an integer may be: one interval for its bits read as unsigned, and one for them read as signed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pyopt.ir import IntegerLikeType, Type, element_type
from pyopt.ir.attributes import to_signed, to_unsigned


def integer_width(type: Type) -> int:
    """Of an integer, an index, or such elements. It is 0 for any other type."""
    element = element_type(type)
    return element.bits if isinstance(element, IntegerLikeType) else 0


def limits(width: int, signed: bool) -> tuple[int, int]:
    """The least and the greatest number of so many bits."""
    count = 1 << width
    least = -(count // 2) if signed else 0
    return least, least + count - 1


class IntRange(NamedTuple):
    """A value, or each of its elements, is within both intervals unless it is poison. MLIR: ConstantIntRanges."""

    width: int
    umin: int
    umax: int
    smin: int
    smax: int

    @classmethod
    def full(cls, width: int) -> IntRange:
        return cls(width, *limits(width, False), *limits(width, True))

    @classmethod
    def around(cls, numbers: Iterable[int], width: int, signed: bool, may_wrap: bool = True) -> IntRange:
        """From the least of some exact results to the greatest, in one reading.

        One that does not fit makes the range full, or is left out if wrapping around would give poison.
        """
        numbers, (least, most) = list(numbers), limits(width, signed)
        if not may_wrap:
            numbers = [max(least, min(number, most)) for number in numbers]
        low, high = min(numbers), max(numbers)
        if low < least or high > most or not width:
            return cls.full(width)
        read = to_unsigned if signed else to_signed
        other = (read(low, width), read(high, width))
        if other[0] > other[1]:
            other = limits(width, not signed)
        return cls(width, *other, low, high) if signed else cls(width, low, high, *other)

    @classmethod
    def of_bits(cls, patterns: Iterable[int], width: int) -> IntRange:
        """The narrowest range that has all of some unsigned bit patterns."""
        distinct = set(patterns)
        if not distinct or not width:
            return cls.full(width)
        signed = [to_signed(bits, width) for bits in distinct]
        return cls(width, min(distinct), max(distinct), min(signed), max(signed))

    def ends(self, signed: bool) -> tuple[int, int]:
        return (self.smin, self.smax) if signed else (self.umin, self.umax)

    @property
    def constant(self) -> int | None:
        """The one number that it allows, read as signed."""
        if not self.width:
            return None
        return (
            to_signed(self.umin, self.width)
            if self.umin == self.umax
            else self.smin
            if self.smin == self.smax
            else None
        )

    def as_range(self, type: Type) -> range:
        """The signed numbers, if the type is a scalar integer. Otherwise none."""
        return range(self.smin, self.smax + 1) if self.width and isinstance(type, IntegerLikeType) else range(0)

    def fits(self, width: int, signed: bool) -> bool:
        """Whether so many low bits are enough to give the value back, by extension with its sign or with zeros."""
        (low, high), (least, most) = self.ends(signed), limits(width, signed)
        return least <= low and high <= most

    def union(self, other: IntRange) -> IntRange:
        unsigned = min(self.umin, other.umin), max(self.umax, other.umax)
        return IntRange(self.width, *unsigned, min(self.smin, other.smin), max(self.smax, other.smax))

    def intersection(self, other: IntRange) -> IntRange:
        """If they have nothing in common, the value is poison and any range will do."""
        umin, umax = max(self.umin, other.umin), min(self.umax, other.umax)
        smin, smax = max(self.smin, other.smin), min(self.smax, other.smax)
        return IntRange(self.width, umin, umax, smin, smax) if umin <= umax and smin <= smax else self

    def resized(self, width: int, signed: bool) -> IntRange:
        """After a truncation, or an extension with the sign or with zeros."""
        if width == self.width:
            return self
        if not width:
            return IntRange.full(0)
        if width > self.width:
            return IntRange.around(self.ends(signed), width, signed)
        return IntRange(width, *self._low_bits(width, False), *self._low_bits(width, True))

    def _low_bits(self, width: int, signed: bool) -> tuple[int, int]:
        """An interval survives a truncation if both of its ends are shifted by as much."""
        (low, high), read = self.ends(signed), to_signed if signed else to_unsigned
        ends = read(low, width), read(high, width)
        return ends if ends[1] - ends[0] == high - low else limits(width, signed)
