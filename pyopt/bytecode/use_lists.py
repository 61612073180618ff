"""The order of each value's uses, which decides in what order passes meet them.

A file states it only where it is not the order of the ops. It lists the uses from the last op back, and gives for each
its place in MLIR's list, which has the newest use first. `Value.uses` has the newest last.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from pyopt.bytecode.cursor import Cursor
from pyopt.bytecode.emitter import Emitter
from pyopt.ir import Operation, Value


class UseOrder(NamedTuple):
    value: Value
    numbers: list[int]
    only_moved: bool
    """Whether the numbers are pairs, a place and then a use, for just the uses that are out of order."""

    def apply(self, cursor: Cursor) -> None:
        """For a value whose `uses` are complete, and in the order of the ops."""
        uses = self.value.uses
        users = [user for user in reversed(uses) for _ in range(uses[user])]
        places = self.numbers
        if self.only_moved:
            moved = dict(zip(places[1::2], places[::2]))
            places = [moved.get(use, use) for use in range(len(users))]
        if len(users) > 1:
            if sorted(places) != list(range(len(users))):
                raise cursor.source.error("the bytecode is damaged: an order of uses does not fit its value")
            by_place = dict(zip(places, users))
            self.value.uses = {by_place[place]: uses[by_place[place]] for place in reversed(range(len(users)))}


def read_use_orders(cursor: Cursor, values: Sequence[Value]) -> list[UseOrder]:
    """Those of an op's results, or of a block's arguments."""
    orders: dict[int, UseOrder] = {}
    for _ in range(cursor.count() if len(values) > 1 else 1):
        at = cursor.within(cursor.number() if len(values) > 1 else 0, len(values), "value")
        count, only_moved = cursor.flagged()
        orders[at] = UseOrder(values[at], [cursor.number() for _ in range(cursor.possible(count))], bool(only_moved))
    return list(orders.values())


def use_orders(values: Sequence[Value], positions: Mapping[Operation, int]) -> dict[int, list[int]]:
    """By index, the places of the uses of each value that needs them stated. `positions` numbers the written ops."""
    orders = {}
    for value in values:
        if len(value.uses) > 1:
            users = [(positions[user], times) for user, times in reversed(value.uses.items()) if user in positions]
            if any(newer < older for newer, older in pairwise(users)):
                listed = [position for position, times in users for _ in range(times)]
                orders[value.index] = sorted(range(len(listed)), key=lambda place: -listed[place])
    return orders


def write_use_orders(out: Emitter, orders: Mapping[int, list[int]], values: int) -> None:
    if values > 1:
        out.number(len(orders))
    for index, places in orders.items():
        if values > 1:
            out.number(index)
        out.flagged(len(places), False)
        out.numbers(places)
