"""Numbers the ops of a function, so that "later" is a comparison of two integers."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.analysis.control_flow import is_join, runs_one_region
from pyopt.ir import Block, Operation, Region
from pyopt.ir.dominance import reverse_postorder


class Scope:
    """A stretch that may run many times for one run of what is around it: a loop's body, or blocks that loop."""

    def __init__(self, start: int, outer: Scope | None) -> None:
        self.start, self.end, self.outer = start, start, outer


class Visit(NamedTuple):
    block: Block
    scope: Scope
    excluded: range
    """The later times that belong to the other ways out of the branches that led here."""


class Timeline:
    """Each op takes the times from `start` to `end`, with the ops inside it between. Definitions precede uses."""

    def __init__(self, root: Operation) -> None:
        self.start: dict[Operation, int] = {}
        self.end: dict[Operation, int] = {}
        self.scopes: dict[Block, Scope] = {}
        self.visits: dict[Region, list[Visit]] = {}
        self.region_end: dict[Region, int] = {}
        self._now = 0
        self._number(root, Scope(0, None))

    def needed_until(self, user: Operation, defined: int) -> int:
        """When a use is over for good. In a loop that the value is older than, that is when the loop ends."""
        until, scope = self.end[user], self.scopes[user.block]
        while scope.start > defined and scope.outer is not None:
            until, scope = scope.end, scope.outer
        return until

    def _tick(self) -> int:
        self._now += 1
        return self._now

    def _number(self, op: Operation, scope: Scope) -> None:
        is_root = not self.start
        self.start[op] = self._tick()
        repeated = []
        for region in op.regions if is_root or not op.is_isolated else ():
            inner = scope
            if not runs_one_region(op):
                inner = Scope(self._tick(), scope)
                repeated.append(inner)
            self._number_region(region, inner)
        self.end[op] = self._tick()
        for inner in repeated:
            inner.end = self._now

    def _number_region(self, region: Region, scope: Scope) -> None:
        visits = self.visits[region] = []
        scopes = [scope]
        for head in reverse_postorder(region):
            if head.is_entry or is_join(head):
                if not all(source in self.scopes for source in head.predecessors):
                    scopes.append(Scope(self._tick(), scope))  # A later block jumps back here.
                visits += self._number_tree(head, scopes[-1])
        self.region_end[region] = self._tick()
        for looping in scopes[1:]:
            looping.end = self._now

    def _number_tree(self, head: Block, scope: Scope) -> list[Visit]:
        """A block and those that are reached only from it, which branch like nested conditionals."""
        subtree_end: dict[Block, int] = {}
        pending = [head]
        while pending:
            block = pending.pop()
            if block not in subtree_end:
                self.scopes[block] = scope
                for op in block:
                    self._number(op, scope)
                pending += [block, *(child for child in reversed(block.successors) if not is_join(child))]
            subtree_end[block] = self._now
        return [Visit(block, scope, range(end + 1, self._now + 1)) for block, end in subtree_end.items()]
