"""What is known of an index or a size before the program runs: its range, and a divisor."""

from __future__ import annotations

from pyopt.define import Counter, DestinationStyle, HasCounters, HasValueBounds, Range
from pyopt.ir import DYNAMIC, Mixed, Operation, ShapedType, Value

_MOST_STEPS = 200
"""How many definitions one question may look at."""


def _owner(value: Value) -> Operation | None:
    return value.op or (value.block.parent_op if value.block else None)


class ValueBounds:
    """Asks the ops that `HasValueBounds`, on the way back from a value. MLIR: ValueBoundsConstraintSet."""

    def of(self, item: Mixed) -> Range:
        return _Question().of(item)

    def of_size(self, value: Value, dim: int) -> Range:
        return _Question().of_size(value, dim)

    def divisor(self, item: Mixed) -> int:
        """A number that divides the index. It is 0 for an index that is 0."""
        return _Question().divisor(item)

    def counter(self, value: Value) -> Counter | None:
        """If the value counts the trips of a loop."""
        return _Question().counter(value)


class _Question:
    """The `Bounds` that ops are given, which claims nothing more once it has looked at too many."""

    def __init__(self) -> None:
        self._steps = 0

    def _asked_about(self, value: Value) -> HasValueBounds | None:
        self._steps += 1
        owner = _owner(value)
        return owner if isinstance(owner, HasValueBounds) and self._steps <= _MOST_STEPS else None

    def of(self, item: Mixed) -> Range:
        if isinstance(item, int):
            return item, item
        if (number := item.constant_int) is not None:
            return number, number
        op = self._asked_about(item)
        return op.index_range(item, self) if op else (None, None)

    def of_size(self, value: Value, dim: int) -> Range:
        if not isinstance(value.type, ShapedType):
            return 0, None
        if (size := value.type.shape[dim]) != DYNAMIC:
            return size, size
        op = self._asked_about(value := _before_updates(value))
        return op.size_range(value, dim, self) if op else (0, None)

    def divisor(self, item: Mixed) -> int:
        if isinstance(item, int):
            return abs(item)
        if (number := item.constant_int) is not None:
            return abs(number)
        op = self._asked_about(item)
        return op.index_divisor(item, self) if op else 1

    def counter(self, value: Value) -> Counter | None:
        op = self._asked_about(value)
        return op.counter(value, self) if isinstance(op, HasCounters) else None


def is_natural(item: Mixed) -> bool:
    """Whether an index is known not to be negative."""
    least = ValueBounds().of(item)[0]
    return least is not None and least >= 0


def stated_size(value: Value, dim: int) -> Mixed | None:
    """The operand or number that a tensor, or the one that it is an update of, got a size from."""
    op = _owner(value := _before_updates(value))
    return op.stated_size(value, dim) if isinstance(op, HasValueBounds) else None


def has_size(value: Value, dim: int, size: Mixed) -> bool:
    """Whether a dimension of a tensor is known to be as long as `size`."""
    number = value.shaped_type.shape[dim]
    own = stated_size(value, dim) if number == DYNAMIC else number
    if own is not None and _is_same_index(own, size):
        return True
    query = None if isinstance(size, int) else size.op
    if query is None or not getattr(query, "is_shaped_dim", False):
        return False
    source, position = query.operands
    return position.constant_int == dim and _before_updates(source) is _before_updates(value)


def _is_same_index(first: Mixed, second: Mixed) -> bool:
    """Equal numbers, one value, or what the same pure op gives for the same operands."""
    if isinstance(first, int) or isinstance(second, int):
        return len({item if isinstance(item, int) else item.constant_int for item in (first, second)}) == 1
    a, b = first.op, second.op
    if a is None or b is None or not a.is_pure or a.regions or first.index != second.index:
        return first is second
    return (type(a), a.attrs, a.operands) == (type(b), b.attrs, b.operands)


def _before_updates(value: Value) -> Value:
    for _ in range(_MOST_STEPS):
        if not isinstance(value.op, DestinationStyle):
            break
        value = value.op.tied_init(value)
    return value
