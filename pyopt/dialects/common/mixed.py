"""Lists of sizes or indices of which some are known. Ops store one as numbers, with `DYNAMIC` for each operand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.ir import DYNAMIC, Mixed, Operation, Value


def join_mixed(static: Iterable[int], dynamic: Iterable[Value]) -> list[Mixed]:
    values = iter(dynamic)
    return [next(values) if number == DYNAMIC else number for number in static]


def static_part(items: Iterable[Mixed]) -> tuple[int, ...]:
    return tuple([item if isinstance(item, int) else DYNAMIC for item in items])


def dynamic_part(items: Iterable[Mixed]) -> list[Value]:
    return [item for item in items if isinstance(item, Value)]


def known(item: Mixed) -> int | None:
    """The number, if it is one or a constant."""
    return item if isinstance(item, int) else item.constant_int


def simplified(item: Mixed) -> Mixed:
    """A constant as its number, and anything else as it is."""
    number = known(item)
    return item if number is None else number


def verify_mixed(op: Operation, what: str, static: Sequence[int], dynamic: Sequence[Value]) -> None:
    if static.count(DYNAMIC) != len(dynamic):
        raise op.error(f"expected {static.count(DYNAMIC)} dynamic {what} values, but got {len(dynamic)}")
