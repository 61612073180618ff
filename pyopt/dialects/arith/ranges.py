"""The ranges of integer results, from those of the operands. MLIR: InferIntRangeCommon."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product, starmap

from pyopt.define import IntRange

Arithmetic = Callable[[int, int], int]
"""An op on integers that have no width."""


def at_corners(exact: Arithmetic, lhs: IntRange, rhs: IntRange, signed: bool, may_wrap: bool = True) -> IntRange:
    """For an op whose result only rises or only falls with one operand while the other is fixed."""
    return IntRange.around(starmap(exact, product(lhs.ends(signed), rhs.ends(signed))), lhs.width, signed, may_wrap)


def wrapping(exact: Arithmetic, lhs: IntRange, rhs: IntRange, flags: frozenset[str]) -> IntRange:
    """For such an op that gives the same bits in both readings, so that each of them limits the result."""
    unsigned = at_corners(exact, lhs, rhs, False, may_wrap="nuw" not in flags)
    return unsigned.intersection(at_corners(exact, lhs, rhs, True, may_wrap="nsw" not in flags))


def distances(distance: IntRange) -> IntRange:
    """How far a shift goes, in either reading. The width stands for all that is too far."""
    ends = [min(end, distance.width) for end in distance.ends(False)]
    return IntRange(distance.width, *ends, *ends)


def quotient(divide: Arithmetic, lhs: IntRange, rhs: IntRange, signed: bool) -> IntRange:
    least, most = rhs.ends(signed)
    if least > 0 or most < 0:
        return at_corners(divide, lhs, rhs, signed)
    if signed:
        return IntRange.full(lhs.width)
    return IntRange.around((lhs.umin // most if most else 0, lhs.umax), lhs.width, False)


def remainder(divide: Arithmetic, lhs: IntRange, rhs: IntRange, signed: bool) -> IntRange:
    """It has the dividend's sign and is nearer to zero than the divisor. Within one period it rises."""
    (low, high), (least, most) = lhs.ends(signed), rhs.ends(signed)
    if least <= 0 <= most and (signed or most == 0):
        return IntRange.full(lhs.width) if signed else IntRange.around((0, high), lhs.width, False)
    size = max(abs(least), abs(most))
    if least == most and high - low < size and divide(low, size) <= divide(high, size):
        ends = divide(low, size), divide(high, size)
    elif signed:
        ends = 1 - size if low < 0 else 0, size - 1 if high > 0 else 0
    else:
        ends = 0, min(size - 1, high)
    return IntRange.around(ends, lhs.width, signed)


def _unsettled(bits: IntRange) -> int:
    """A mask of the bits that are not the same throughout the unsigned interval."""
    return (1 << (bits.umin ^ bits.umax).bit_length()) - 1


def bitwise(combine: Arithmetic, lhs: IntRange, rhs: IntRange) -> IntRange:
    """Each unsettled bit may be clear or set. The results for all clear and all set show which bits can vary."""
    extremes = [(each.umin & ~_unsettled(each), each.umax | _unsettled(each)) for each in (lhs, rhs)]
    a, b, c, d = starmap(combine, product(*extremes))
    return IntRange.around((a & b & c & d, a | b | c | d), lhs.width, False)


def _order(lhs: IntRange, rhs: IntRange, signed: bool) -> set[int]:
    (low, high), (least, most) = lhs.ends(signed), rhs.ends(signed)
    return {
        sign for sign, may_be in ((-1, low < most), (0, low <= most and least <= high), (1, high > least)) if may_be
    }


def signs_of_difference(lhs: IntRange, rhs: IntRange, predicate: str) -> set[int]:
    """Those that `lhs - rhs` may have, as a predicate reads it. As in MLIR, `ne` is sure only if both readings are."""
    if predicate not in ("eq", "ne"):
        return _order(lhs, rhs, predicate.startswith("s"))
    if lhs.constant is not None and lhs.constant == rhs.constant:
        return {0}
    return _order(lhs, rhs, False) | _order(lhs, rhs, True)
