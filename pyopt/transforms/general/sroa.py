"""Scalar replacement of aggregates: one allocation for each part that is used, which `-mem2reg` can then promote."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

from pyopt.define import DestructurableAccess, DestructurableAllocation
from pyopt.ir import Builder, Operation
from pyopt.passes.base import Pass, Statistic


class ScalarReplacementOfAggregates(Pass, name="sroa"):
    """Split small stack memory that is only accessed at constant positions into its elements."""

    split = Statistic("destructured slots", "Allocations split into their parts")
    shrunk = Statistic("slots with memory benefit", "Those of them that had parts that nothing used")
    most_parts = Statistic("max subelement number", "The most parts that one of them had", max)

    def run(self, op: Operation) -> None:
        pending = deque(op.find(DestructurableAllocation))
        while pending:
            allocation = pending.popleft()
            if parts := _split(allocation):
                self.split.add(self)
                self.shrunk.add(self, len(parts) < allocation.part_count())
                self.most_parts.add(self, allocation.part_count() or len(parts))
                pending += [part for part in parts if isinstance(part, DestructurableAllocation)]


def _split(allocation: DestructurableAllocation) -> list[Operation]:
    """Gives the allocations that replace it, if any do."""
    slot = allocation.result
    keys: dict[DestructurableAccess, Hashable] = {}
    parts: dict[Hashable, Operation] = {}
    for user in slot.uses:
        if not isinstance(user, DestructurableAccess) or (key := user.accessed_part(slot)) is None:
            return []
        if (part := parts.get(key) or allocation.allocate_part(key)) is None:
            return []
        keys[user], parts[key] = key, part
    for part in parts.values():
        Builder(allocation).insert(part)
    for user, key in keys.items():
        user.rewire(parts[key].result)
    if parts:
        allocation.erase()
    return list(parts.values())
