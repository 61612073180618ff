"""Orders the ops of graph regions, where a value may be used before it is defined."""

from __future__ import annotations

from heapq import heappop, heappush

from pyopt.ir import Block, Operation
from pyopt.passes.base import Pass


class TopologicalSort(Pass, name="topological-sort"):
    """In regions without dominance, put each op after those whose results it uses, as far as cycles allow."""

    def run(self, op: Operation) -> None:
        for owner in op.walk():
            for region in owner.regions if owner.has_graph_regions else ():
                for block in region.blocks:
                    sort_topologically(block)


def sort_topologically(block: Block) -> None:
    """The order is that of sweeps over the block, each of which takes the ops that are ready when it reaches them."""
    end = block.last if block.last and block.last.is_terminator else None
    ops = [op for op in block if op is not end]
    position = {op: at for at, op in enumerate(ops)}
    users: list[list[int]] = [[] for _ in ops]
    missing = [0] * len(ops)
    for at, op in enumerate(ops):
        for source in {value.op for inner in op.walk() for value in inner.operands}:
            if source in position and source is not op:
                users[position[source]].append(at)
                missing[at] += 1
    ready = [(0, at) for at, count in enumerate(missing) if not count]
    waiting = (at for at in range(len(ops)) if missing[at] > 0)
    for _ in ops:
        sweep, at = heappop(ready) if ready else (0, next(waiting))  # A cycle is entered at the first op left.
        missing[at] = 0
        block.insert(ops[at].detach(), end)
        for user in users[at]:
            missing[user] -= 1
            if missing[user] == 0:
                heappush(ready, (sweep + (user < at), user))
