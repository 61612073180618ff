"""`-arith-int-range-narrowing`: computes in fewer bits where the ranges show that no more are needed."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.integer_ranges import SignedAndUnsignedRanges
from pyopt.define import IntRange
from pyopt.define.int_range import limits
from pyopt.dialects import arith
from pyopt.dialects.arith.integers import ExtremumOp, RangedOp, RightShiftOp, WrappingOp
from pyopt.ir import IntegerType, Operation, Value, element_type, index, with_element
from pyopt.passes.base import Option
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import GreedyOptions, Rewriter, apply_greedily, patterns
from pyopt.transforms.arith.contraction_bodies import is_in_named_contraction


class IntRangeNarrowing(GreedyPass, name="arith-int-range-narrowing"):
    """Do integer arithmetic at the first of some widths that holds its operands and its result."""

    int_bitwidths_supported: Option[tuple[int, ...]] = Option((), "The widths to try, in order.", item=int, least=1)

    def run(self, op: Operation) -> None:
        narrower = _Narrower(SignedAndUnsignedRanges().solve(op), self.int_bitwidths_supported)
        round_trips = patterns((arith.IndexCastOp, arith.IndexCastUIOp), narrower.drop_round_trip)
        # The ranges do not outlast the merging of blocks, so that comes last.
        options = GreedyOptions(region_simplify="normal", match_upstream=self.settings.match_upstream)
        apply_greedily(op, patterns((RangedOp, arith.CmpIOp), narrower.narrow) + round_trips, options)
        self.rewrite(op, round_trips)


class _Narrower:
    def __init__(self, ranges: dict[Value, IntRange], widths: Sequence[int]) -> None:
        self.ranges, self.widths = ranges, widths

    def narrow(self, op: RangedOp | arith.CmpIOp, rewriter: Rewriter) -> bool:
        """op(a, b) -> extend(op(truncate(a), truncate(b)))"""
        values = op.operands if isinstance(op, arith.CmpIOp) else [*op.operands, op.result]
        if not all(value in self.ranges for value in (*values, op.result)) or is_in_named_contraction(op):
            return False
        ranges = [self.ranges[value] for value in values]
        for width in self.widths:
            readings = [signed for signed in (False, True) if all(each.fits(width, signed) for each in ranges)]
            if (
                width < op.width
                and any(_commutes(op, signed) for signed in readings)
                and _stays_defined(op, ranges[0], ranges[1], width)
            ):
                result = self.in_fewer_bits(op, IntegerType(width), readings, rewriter)
                self.ranges[result] = self.ranges[op.result]
                return rewriter.replace(op, result)
        return False

    def in_fewer_bits(self, op: Operation, narrow: IntegerType, readings: Sequence[bool], rewriter: Rewriter) -> Value:
        """`readings` are those in which everything fits. The casts are unsigned where they can be."""
        unsigned, is_comparison = False in readings, isinstance(op, arith.CmpIOp)
        truncated = {
            value: arith.convert(
                rewriter, value, narrow, unsigned or (not is_comparison and self.ranges[value].smin >= 0)
            )
            for value in dict.fromkeys(op.operands)
        }
        type = op.result.type if is_comparison else with_element(op.result.type, narrow)
        new = rewriter.insert(op.create([truncated[value] for value in op.operands], [type], dict(op.attrs)))
        if isinstance(new, WrappingOp):  # A promise not to wrap may be untrue in another reading.
            new.overflow_flags &= {"nsw" if signed else "nuw" for signed in readings}
        return arith.convert(rewriter, new.result, op.result.type, unsigned)

    def drop_round_trip(self, op: arith.CastOp, rewriter: Rewriter) -> bool:
        """index_cast(index_cast(x)) -> x, through `index` and back to a supported width"""
        first = op.value.producer(type(op))
        if first is None or first.value.type is not op.result.type or element_type(op.value.type) is not index:
            return False
        return first.width in self.widths and first.width <= index.bits and rewriter.replace(op, first.value)


def _commutes(op: RangedOp | arith.CmpIOp, signed: bool) -> bool:
    """With an extension of the sign, or of zeros. Copying the sign keeps the unsigned order too."""
    if isinstance(op, arith.CmpIOp):
        return signed or not op.predicate.startswith("s")
    return op.is_signed in (None, signed) or (signed and isinstance(op, ExtremumOp))


def _stays_defined(op: Operation, lhs: IntRange, rhs: IntRange, width: int) -> bool:
    """A shift must not reach the new width, and the least number of that width must not be divided by -1."""
    if isinstance(op, arith.ShLIOp | RightShiftOp):
        return rhs.umax < width
    return not (isinstance(op, arith.RemSIOp) and lhs.smin == limits(width, True)[0] and rhs.smin <= -1 <= rhs.smax)
