"""The numbers that each integer may be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.analysis.dataflow import DataFlowAnalysis
from pyopt.define import HasCounters, InfersIntRange, IntRange, Range
from pyopt.define.int_range import integer_width
from pyopt.ir import DenseElements, IntegerAttr, Mixed, Operation, Value, index


class SignedAndUnsignedRanges(DataFlowAnalysis[IntRange]):
    """An interval for each reading of the bits, over all elements of a vector. MLIR: IntegerRangeAnalysis."""

    def unknown(self, value: Value) -> IntRange:
        return IntRange.full(integer_width(value.type))

    def join(self, value: Value, first: IntRange, second: IntRange) -> IntRange:
        return first.union(second)

    def integer(self, fact: IntRange) -> int | None:
        return fact.constant

    def transfer(self, op: Operation, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        if not (width := max(map(integer_width, op.result_types))):
            return None
        constant = op.constant_value() if op.is_constant else None
        if isinstance(constant, IntegerAttr | DenseElements) and integer_width(constant.value_type) == width:
            return [
                IntRange.of_bits([constant.unsigned] if isinstance(constant, IntegerAttr) else constant.stored(), width)
            ]
        return op.int_ranges(operands) if isinstance(op, InfersIntRange) else None

    def made_by_owner(self, value: Value, facts: Mapping[Value, IntRange]) -> IntRange:
        """A counter is from the least start of its loop to below the greatest end.

        One that may step past the greatest number may wrap around and go on. An index is taken not to overflow.
        """
        loop = value.block.parent_op if value.op is None and value.block else None
        counter = loop.counter(value, _SignedBounds(facts)) if isinstance(loop, HasCounters) else None
        full = self.unknown(value)
        if counter is None:
            return full
        start, end = counter.start[0], counter.end[1]
        low, high = full.smin if start is None else start, full.smax if end is None else end - 1
        if value.type is not index and (counter.step is None or not 0 < counter.step <= full.smax - high):
            low = full.smin
        return IntRange.around((low, high), full.width, True, may_wrap=False) if low <= high else full


class _SignedBounds:
    """The `Bounds` that the facts so far give."""

    def __init__(self, facts: Mapping[Value, IntRange]) -> None:
        self.facts = facts

    def of(self, item: Mixed) -> Range:
        if isinstance(item, int):
            return item, item
        return self.facts[item].ends(True) if item in self.facts else (None, None)

    def of_size(self, value: Value, dim: int) -> Range:
        return 0, None

    def divisor(self, item: Mixed) -> int:
        return 1


class IntegerRangeAnalysis:
    """What `SignedAndUnsignedRanges` finds, as plain ranges of signed numbers."""

    def solve(self, root: Operation) -> dict[Value, range]:
        """A value that is no scalar integer has an empty range. One that is missing is never computed."""
        return {value: fact.as_range(value.type) for value, fact in SignedAndUnsignedRanges().solve(root).items()}
