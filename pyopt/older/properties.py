"""Properties that are now kept under another key, or as another kind of attribute."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pyopt.define import ArrayOf, Enum, Int, Kind, Op
from pyopt.define.kinds import DENSE_I32, DenseInts
from pyopt.define.layout import SEGMENTS
from pyopt.ir import DYNAMIC, ArrayAttr, Attribute, DenseElements, IntegerAttr, IntegerLikeType, StringAttr
from pyopt.older.names import RENAMED_PROPERTIES

_DYNAMIC_WAS_MINUS_ONE = ("static_sizes", "static_low", "static_high")
_MAX_LIST = 1 << 16


def renamed_keys(op: Op) -> dict[str, str]:
    keys = RENAMED_PROPERTIES.get(op.name, {})
    return {**keys, "operand_segment_sizes": SEGMENTS} if op.declaration.operands.has_segments else keys


def modernize_properties(op: Op) -> bool:
    """Says whether anything changed."""
    attrs, changed = op.attrs, False
    for old, new in renamed_keys(op).items():
        if old in attrs and new not in attrs:
            attrs[new], changed = attrs.pop(old), True
    for key, kind in _kinds(op):
        if key in attrs and not kind.accepts(attrs[key]) and (attr := _converted(key, attrs[key], kind)):
            attrs[key], changed = attr, True
    return changed


def _kinds(op: Op) -> Iterator[tuple[str, Kind[Any]]]:
    yield from ((field.key, field.kind) for field in op.declaration.properties)
    if op.declaration.operands.has_segments:
        yield SEGMENTS, DENSE_I32


def integers_in(attr: Attribute | None) -> list[int] | None:
    """The numbers of `[1, 2]` or `dense<[1, 2]>`."""
    if isinstance(attr, ArrayAttr):
        numbers = [item.value for item in attr.items if isinstance(item, IntegerAttr)]
        return numbers if len(numbers) == len(attr.items) else None
    if isinstance(attr, DenseElements) and isinstance(attr.type.element, IntegerLikeType):
        return attr.integers() if attr.type.count <= _MAX_LIST else None
    return None


def _converted(key: str, attr: Attribute, kind: Kind[Any]) -> Attribute | None:
    if isinstance(kind, DenseInts) and (numbers := integers_in(attr)) is not None:
        return kind.wrap(DYNAMIC if number == -1 and key in _DYNAMIC_WAS_MINUS_ONE else number for number in numbers)
    if isinstance(kind, Int) and isinstance(attr, IntegerAttr) and key == "index":
        return kind.wrap(attr.value)
    if isinstance(kind, Enum) and isinstance(attr, StringAttr) and attr.text in kind.attr.cases:
        return kind.wrap(attr.text)
    if isinstance(kind, ArrayOf) and isinstance(attr, ArrayAttr):
        items = [item if kind.item.accepts(item) else _converted(key, item, kind.item) for item in attr.items]
        return None if None in items else ArrayAttr(tuple(filter(None, items)))
    return None
