"""`-arith-unsigned-when-equivalent`. Unsigned divisions and comparisons are cheaper on some targets."""

from __future__ import annotations

from pyopt.analysis.integer_ranges import SignedAndUnsignedRanges
from pyopt.dialects import arith
from pyopt.ir import Operation, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter

_UNSIGNED: dict[type, type[Operation]] = {
    arith.DivSIOp: arith.DivUIOp,
    arith.FloorDivSIOp: arith.DivUIOp,
    arith.CeilDivSIOp: arith.CeilDivUIOp,
    arith.RemSIOp: arith.RemUIOp,
    arith.MinSIOp: arith.MinUIOp,
    arith.MaxSIOp: arith.MaxUIOp,
    arith.ExtSIOp: arith.ExtUIOp,
}


class UnsignedWhenEquivalent(Pass, name="arith-unsigned-when-equivalent"):
    """Replace signed ops by unsigned ones where no operand or result can be negative."""

    def run(self, op: Operation) -> None:
        ranges, rewriter = SignedAndUnsignedRanges().solve(op), Rewriter()

        def are_natural(*values: Value) -> bool:
            """As in MLIR, nothing is known of the result of an op that has just been replaced."""
            return all(value in ranges and ranges[value].smin >= 0 for value in values)

        for inner in op.walk()[1:]:
            if (kind := _UNSIGNED.get(type(inner))) and are_natural(*inner.operands, inner.result):
                rewriter.move_to(inner).replace(
                    inner, kind.create(inner.operands, inner.result_types, dict(inner.attrs))
                )
            elif isinstance(inner, arith.CmpIOp) and inner.predicate[0] == "s" and are_natural(*inner.operands):
                unsigned = arith.CmpIOp(*inner.operands, predicate="u" + inner.predicate[1:])
                rewriter.move_to(inner).replace(inner, unsigned)
