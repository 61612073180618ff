"""Where each declared field lies in an op's flat list of operands, results, regions or successors."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from operator import attrgetter
from typing import Any

from pyopt.define.fields import MANY, ONE, Body, Field
from pyopt.ir import DenseArray, Operation, i32

SEGMENTS = "operandSegmentSizes"


class Layout:
    """With several fields of open length, the property `operandSegmentSizes` divides them, or else they are equal."""

    def __init__(self, group: str, fields: Sequence[Field[Any]], equal_segments: bool = True) -> None:
        self.group = group
        self.fields = [field for field in fields if field.group == group]
        self.names = [field.name for field in self.fields]
        self.fixed = [field.arity for field in self.fields].count(ONE)
        self.open = len(self.fields) - self.fixed
        self.has_segments = self.open > 1 and not equal_segments
        self.items: Callable[[Operation], Sequence[Any]] = attrgetter(group)

    def sizes(self, op: Operation) -> Sequence[int]:
        if self.has_segments:
            segments = op.attrs[SEGMENTS]
            assert isinstance(segments, DenseArray)
            return segments.values
        each = (len(self.items(op)) - self.fixed) // (self.open or 1)
        return [1 if field.arity == ONE else each for field in self.fields]

    def split(self, op: Operation) -> list[Sequence[Any]]:
        """The items of each field."""
        items, start, parts = self.items(op), 0, []
        for size in self.sizes(op):
            parts.append(items[start : start + size])
            start += size
        return parts

    def span(self, op: Operation, at: int) -> range:
        sizes = self.sizes(op)
        start = sum(sizes[:at])
        return range(start, start + sizes[at])

    def are_variadic(self, op: Operation, positions: range) -> bool:
        """Whether the items there all belong to one field that may have fewer."""
        spans = (self.span(op, at) for at, field in enumerate(self.fields) if field.arity == MANY)
        is_free = self.open == 1 or self.has_segments
        return not positions or (is_free and any(positions[0] in span and positions[-1] in span for span in spans))

    def erase(self, op: Operation, positions: Collection[int]) -> None:
        """Takes operands out of their fields."""
        for at in reversed(range(len(self.fields))):
            span = self.span(op, at)
            if any(each in positions for each in span):
                self.assign(op, at, [op.operands[each] for each in span if each not in positions])

    def check(self, op: Operation) -> None:
        count = len(self.items(op))
        if not self.open:
            if count != self.fixed:
                raise op.error(f"expected {self.fixed} {self.group}, but found {count}")
            return
        if self.has_segments:
            segments = op.attrs.get(SEGMENTS)
            if not isinstance(segments, DenseArray) or segments.element is not i32:
                raise op.error(f"requires dense i32 array attribute '{SEGMENTS}'")
            if len(segments.values) != len(self.fields):
                raise op.error(f"'{SEGMENTS}' must have {len(self.fields)} elements, but has {len(segments.values)}")
        elif count < self.fixed:
            raise op.error(f"expected {self.fixed} or more {self.group}, but found {count}")
        sizes = self.sizes(op)
        if sum(sizes) != count:
            raise op.error(f"has {count} {self.group}, which do not divide into its {len(sizes)} groups")
        for field, size in zip(self.fields, sizes):
            if size < (field.arity == ONE) or (size > 1 and field.arity != MANY):
                raise op.error(f"cannot have {size} {self.group} as '{field.name}'")

    def accessor(self, at: int) -> property:
        """A plain property for a field, as quick as its position allows."""
        field = self.fields[at]

        def assign(op: Operation, value: Any) -> None:
            self.assign(op, at, as_list(field, value))

        if field.arity == ONE:
            return property(self._single_getter(at), assign)
        many = self._list_getter(at)
        return property(many if field.arity == MANY else lambda op: next(iter(many(op)), None), assign)

    def _single_getter(self, at: int) -> Callable[[Operation], Any]:
        is_body = isinstance(self.fields[at], Body)
        if all(earlier.arity == ONE for earlier in self.fields[:at]):
            getters: dict[str, Callable[[Operation], Any]] = {
                "operands": lambda op: op.operands[at],
                "results": lambda op: op.results[at],
                "regions": (lambda op: op.regions[at].blocks[0]) if is_body else lambda op: op.regions[at],
                "successors": lambda op: op.successors[at],
            }
            return getters[self.group]
        many = self._list_getter(at)
        return (lambda op: many(op)[0].blocks[0]) if is_body else lambda op: many(op)[0]

    def _list_getter(self, at: int) -> Callable[[Operation], Sequence[Any]]:
        items = self.items
        if self.open == 1 and self.fields[at].arity != ONE:
            between = slice(at, at + 1 - len(self.fields) or None)
            return lambda op: items(op)[between]
        if self.has_segments:
            slices: dict[object, slice] = {}

            def by_segments(op: Operation) -> Sequence[Any]:
                segments = op.attrs[SEGMENTS]
                if segments not in slices:
                    span = self.span(op, at)
                    slices[segments] = slice(span.start, span.stop)
                return items(op)[slices[segments]]

            return by_segments

        def by_count(op: Operation) -> Sequence[Any]:
            span = self.span(op, at)
            return items(op)[span.start : span.stop]

        return by_count

    def assign(self, op: Operation, at: int, new: list[Any]) -> None:
        parts = self.split(op)
        parts[at] = new
        items = [item for part in parts for item in part]
        if self.group == "operands":
            op.set_operands(items)
        elif self.group == "successors":
            op.set_successors(items)
        else:
            raise AttributeError(f"the {self.group} of an op cannot be assigned to")
        if self.has_segments:
            op.attrs[SEGMENTS] = DenseArray(i32, tuple(map(len, parts)))


def as_list(field: Field[Any], value: Any) -> list[Any]:
    """A field's value as a list, whatever its arity."""
    if value is None:
        return []
    return list(value) if field.arity == MANY else [value]
