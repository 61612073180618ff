"""The numbers that each integer may be, read as signed."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.dataflow import DataFlowAnalysis
from pyopt.analysis.value_bounds import ValueBounds
from pyopt.define import InfersIntRange
from pyopt.ir import IntegerAttr, IntegerLikeType, Operation, Value

_NOT_AN_INTEGER = range(0)


def _all_of_type(value: Value) -> range:
    bits = value.type.bits if isinstance(value.type, IntegerLikeType) else 0
    return range(-(1 << bits - 1), 1 << bits - 1) if bits else _NOT_AN_INTEGER


def _fitted(numbers: range, value: Value) -> range:
    """A result that may wrap around may be anything."""
    every = _all_of_type(value)
    return numbers if every.start <= numbers.start < numbers.stop <= every.stop else every


class IntegerRangeAnalysis(DataFlowAnalysis[range]):
    """A value that is no scalar integer has an empty range. MLIR: IntegerRangeAnalysis."""

    def unknown(self, value: Value) -> range:
        """A counter between constants has those bounds, if its last step does not wrap around."""
        every, counter = _all_of_type(value), ValueBounds().counter(value) if value.op is None else None
        if counter is None or counter.step is None or counter.step <= 0:
            return every
        (low, start), (end, most) = counter.start, counter.end
        if low is None or end is None or (low, end) != (start, most) or end + counter.step > every.stop:
            return every
        return _fitted(range(low, end), value)

    def join(self, value: Value, first: range, second: range) -> range:
        return range(min(first.start, second.start), max(first.stop, second.stop))

    def integer(self, fact: range) -> int | None:
        return fact.start if fact.stop == fact.start + 1 else None

    def transfer(self, op: Operation, operands: Sequence[range]) -> Sequence[range] | None:
        if op.is_constant and isinstance(constant := op.constant_value(), IntegerAttr):
            return [_fitted(range(constant.signed, constant.signed + 1), op.result)]
        if isinstance(op, InfersIntRange) and all(operands):
            return list(map(_fitted, op.result_ranges(operands), op.results))
        return None
