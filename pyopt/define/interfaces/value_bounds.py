"""What an op knows of the indices and sizes that it defines, before the program runs."""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple, Protocol

from pyopt.define.int_range import IntRange, integer_width
from pyopt.define.op import Op
from pyopt.ir import Mixed, Value

Range = tuple[int | None, int | None]
"""The least and the greatest value. None is no limit."""


class Bounds(Protocol):
    """Answers the same questions about other values. See `analysis/value_bounds.py`."""

    def of(self, item: Mixed) -> Range: ...
    def of_size(self, value: Value, dim: int) -> Range: ...
    def divisor(self, item: Mixed) -> int: ...


class HasValueBounds(Op):
    """Bounds its results and the arguments of its regions. MLIR: ValueBoundsOpInterface.

    Each answer must hold in every run that has no undefined behaviour, and indices are taken not to overflow. The
    defaults claim nothing. An answer may rest on what `bounds` says of the operands.
    """

    def index_range(self, value: Value, bounds: Bounds) -> Range:
        return None, None

    def index_divisor(self, value: Value, bounds: Bounds) -> int:
        """A number that divides the index."""
        return 1

    def stated_size(self, value: Value, dim: int) -> Mixed | None:
        """The operand or number that a size of a shaped value is equal to."""
        return None

    def size_range(self, value: Value, dim: int, bounds: Bounds) -> Range:
        size = self.stated_size(value, dim)
        return (0, None) if size is None else bounds.of(size)


class Counter(NamedTuple):
    """Runs from a start, by a step, while it is less than an end."""

    start: Range
    end: Range
    step: int | None

    @property
    def range(self) -> Range:
        (low, highest_start), end = self.start, self.end[1]
        if end is None:
            return low, None
        if low is not None and low == highest_start and low < end and self.step is not None and self.step > 0:
            return low, end - 1 - (end - 1 - low) % self.step
        return low, end - 1

    @property
    def runs_once_at_least(self) -> bool:
        return self.start[1] is not None and self.end[0] is not None and self.start[1] < self.end[0]


class HasCounters(HasValueBounds):
    """A loop with counters that go up, compared as signed numbers."""

    def counter_operands(self, value: Value) -> Sequence[Mixed] | None:
        """The start, the end and the step, if the value is such a counter."""
        return None

    def counter(self, value: Value, bounds: Bounds) -> Counter | None:
        if (operands := self.counter_operands(value)) is None:
            return None
        start, end, (least_step, most_step) = map(bounds.of, operands)
        return Counter(start, end, least_step if least_step == most_step else None)

    def index_range(self, value: Value, bounds: Bounds) -> Range:
        counter = self.counter(value, bounds)
        return counter.range if counter else (None, None)

    def index_divisor(self, value: Value, bounds: Bounds) -> int:
        operands = self.counter_operands(value)
        return gcd(bounds.divisor(operands[0]), bounds.divisor(operands[2])) if operands else 1


class InfersIntRange(Op):
    """Bounds its integer results by the ranges of its operands. MLIR: InferIntRangeInterface.

    Unlike those of `HasValueBounds`, these ranges are of any integer type, allow for wrapping around, and are carried
    through loops and calls by `analysis/integer_ranges.py`. An op defines one of the two methods.
    """

    def result_ranges(self, operands: Sequence[range]) -> Sequence[range]:
        """For each result, the signed numbers it may be. A range that is empty, or beyond the type, stands for all."""
        raise NotImplementedError

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        """The same in both readings of the bits, and for vectors and tensors too. None if nothing is known."""
        plain = [each.as_range(type) for each, type in zip(operands, self.operand_types)]
        if not all(plain):
            return None
        return [
            IntRange.around((numbers.start, numbers.stop - 1), width, True) if numbers else IntRange.full(width)
            for numbers, width in zip(self.result_ranges(plain), map(integer_width, self.result_types))
        ]


class MovesElements(InfersIntRange):
    """Each element of its result is one of its first operand."""

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        return operands[:1]
