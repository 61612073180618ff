"""Scalar replacement of aggregates: one allocation for each part that is used, which `-mem2reg` can then promote."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

from pyopt.define import DestructurableAccess, DestructurableAllocation
from pyopt.ir import Builder, Operation
from pyopt.passes.base import Pass


class ScalarReplacementOfAggregates(Pass, name="sroa"):
    """Split small stack memory that is only accessed at constant positions into its elements."""

    def run(self, op: Operation) -> None:
        pending = deque(op.find(DestructurableAllocation))
        while pending:
            pending += [part for part in _split(pending.popleft()) if isinstance(part, DestructurableAllocation)]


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
