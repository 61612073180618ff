"""Moves work into the one branch that needs it."""

from __future__ import annotations

from pyopt.define import DependsOnScope, RunsOneRegion
from pyopt.ir import Operation, Region, index
from pyopt.ir.effects import has_no_effects
from pyopt.passes.base import Pass, Statistic


class ControlFlowSink(Pass, name="control-flow-sink"):
    """Move ops without effects into the conditional region that holds all their users."""

    sunk = Statistic("num-sunk", "Ops moved into a region")

    def run(self, op: Operation) -> None:
        pinned = _pinned_by_scope(op)
        for choice in op.walk(children_first=True):
            if isinstance(choice, RunsOneRegion) and len(choice.regions) > 1:
                for region in choice.regions:
                    self.sunk.add(self, _sink_into(choice, region, pinned))


def _pinned_by_scope(root: Operation) -> set[Operation]:
    """What the indices of an op that `DependsOnScope` come from. Further in, they might not be valid for it."""
    pinned: set[Operation] = set()
    pending = [value for op in root.find(DependsOnScope) for value in op.operands if value.type is index]
    while pending:
        value = pending.pop()
        if (op := value.op) and not op.is_constant and op not in pinned:
            pinned.add(op)
            pending += op.operands
    return pinned


def _sink_into(choice: Operation, region: Region, pinned: set[Operation]) -> int:
    """Gives how many ops it moved."""

    def holds(op: Operation) -> bool:
        return any(each.parent and each.parent.parent is region for each in (op, *op.ancestors()))

    around = {choice, *choice.ancestors()}  # In a graph region, one of these may define what is used inside it.
    pending = [op for block in region.blocks for op in block]
    moved = 0
    while pending:
        for value in pending.pop().operands:
            op = value.op
            if op is None or op in pinned or op.is_terminator or holds(op) or op in around:
                continue
            if all(holds(user) for result in op.results for user in result.uses) and has_no_effects(op):
                region.entry.insert(op.detach(), region.entry.first)
                pending.append(op)
                moved += 1
    return moved
