"""Which values are still needed at the start of each block. MLIR: Liveness. `timeline.py` tells it op by op."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.ir import Block, Region, Value


def live_in(region: Region, is_followed: Callable[[Value], bool]) -> dict[Block, dict[Value, None]]:
    """For each block, the followed values from before it that are used in it or in a block that it leads to."""
    live: dict[Block, dict[Value, None]] = {block: {} for block in region.blocks}
    for block in region.blocks:
        ops = block.walk()
        inner = {block, *(each for op in ops for nested in op.regions for each in nested.blocks)}
        for value in (value for op in ops for value in op.operands if is_followed(value)):
            pending = [] if value.block in inner else [block]
            while pending:
                current = pending.pop()
                if current is not value.block and value not in live[current]:
                    live[current][value] = None
                    pending += current.predecessors
    return live
