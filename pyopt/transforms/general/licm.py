"""Loop-invariant code motion, for any op that is `LoopLike`."""

from __future__ import annotations

from collections import deque

from pyopt.define import LoopLike
from pyopt.ir import Operation
from pyopt.ir.effects import can_run_anywhere
from pyopt.passes.base import Pass


class LoopInvariantCodeMotion(Pass, name="loop-invariant-code-motion"):
    """Move ops that give the same in every iteration, and are harmless to run, in front of their loop."""

    def run(self, op: Operation) -> None:
        hoist_all_invariants(op)


def hoist_all_invariants(root: Operation) -> None:
    """Inner loops come first, so that an op can leave a whole nest."""
    for loop in root.walk(children_first=True):
        if isinstance(loop, LoopLike):
            hoist_invariants(loop)


def hoist_invariants(loop: LoopLike) -> int:
    """Gives how many ops were moved."""
    moved = 0
    for region in dict.fromkeys(block.parent for block in loop.loop_blocks() if block.parent):
        blocks = set(region.blocks)
        pending = deque(op for block in region.blocks for op in block)
        while pending:
            op = pending.popleft()
            if op.parent not in blocks or op.is_terminator:
                continue
            inputs = (value for inner in op.walk() for value in inner.operands)
            if not any(value.block in blocks for value in inputs) and can_run_anywhere(op):
                op.move_before(loop)
                moved += 1
                if len(blocks) > 1:  # In one block, the users are still to come.
                    pending += [user for result in op.results for user in result.uses]
    return moved
