"""A block dominates another when every path from the entry to the other goes through it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from pyopt.ir.blocks import Block, Region
from pyopt.ir.operation import Operation
from pyopt.ir.values import Value


def reverse_postorder(region: Region) -> list[Block]:
    """The reachable blocks, each after all that dominate it."""
    if len(region.blocks) <= 1:
        return list(region.blocks)
    order: list[Block] = []
    seen = {region.entry}
    path = [(region.entry, iter(region.entry.successors))]
    while path:
        successors = path[-1][1]
        following = next((successor for successor in successors if successor not in seen), None)
        if following is None:
            order.append(path.pop()[0])
        else:
            seen.add(following)
            path.append((following, iter(following.successors)))
    return order[::-1]


class DominatorTree:
    """Of a region's reachable blocks, by the iteration of Cooper, Harvey and Kennedy."""

    def __init__(self, region: Region) -> None:
        order = reverse_postorder(region)
        number = {block: at for at, block in enumerate(order)}
        # Latest first: then the common dominator so far only ever climbs, even at a join of thousands of edges.
        sources = [sorted((number[p] for p in block.predecessors if p in number), reverse=True) for block in order]
        parent = {0: 0}

        def common(a: int, b: int) -> int:
            while a != b:
                a, b = (parent[a], b) if a > b else (a, parent[b])
            return a

        changed = True
        while changed:
            changed = False
            for at in range(1, len(order)):
                best, *others = (source for source in sources[at] if source in parent)
                for other in others:
                    best = common(best, other)
                changed |= parent.get(at) != best
                parent[at] = best

        self.children: dict[Block, list[Block]] = {block: [] for block in order}
        sizes = [1] * len(order)
        for at in range(len(order) - 1, 0, -1):
            sizes[parent[at]] += sizes[at]
        # Each block owns an interval that holds those of the blocks it dominates.
        starts, free = [0] * len(order), [1] * len(order)
        for at in range(1, len(order)):
            self.children[order[parent[at]]].append(order[at])
            starts[at] = free[parent[at]]
            free[parent[at]] += sizes[at]
            free[at] = starts[at] + 1
        self._parents = {order[at]: order[parent[at]] for at in range(1, len(order))}
        self._intervals = {block: range(starts[at], starts[at] + sizes[at]) for block, at in number.items()}

    def immediate_dominator(self, block: Block) -> Block | None:
        return self._parents.get(block)

    def frontier(self, block: Block) -> Iterable[Block]:
        """The first blocks, on the paths from this one, that it does not strictly dominate."""
        return self._frontiers.get(block, ())

    @cached_property
    def _frontiers(self) -> dict[Block, dict[Block, None]]:
        frontiers: dict[Block, dict[Block, None]] = {block: {} for block in self._intervals}
        for join, top in self._parents.items():
            for block in filter(self.is_reachable, join.predecessors):
                while block is not top and join not in frontiers[block]:
                    frontiers[block][join] = None
                    block = self._parents[block]
        return frontiers

    def is_reachable(self, block: Block) -> bool:
        return block in self._intervals

    def dominates(self, first: Block, second: Block) -> bool:
        if second not in self._intervals:
            return True
        return self._intervals[second].start in self._intervals.get(first, ())


class Dominance:
    """Answers for any ops, keeping each region's tree. Make a new one after changing branches. MLIR: DominanceInfo."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_available(self, value: Value, user: Operation) -> bool:
        """Whether `user` may have `value` as an operand."""
        return self._reaches(value.block, value.op, user)

    def dominates(self, first: Operation, second: Operation) -> bool:
        """Whether `first` has always finished when `second` starts."""
        return self._reaches(first.parent, first, second)

    def _reaches(self, block: Block | None, definer: Operation | None, user: Operation) -> bool:
        if block is None or block.parent is None:
            return False
        anchor = next((op for op in (user, *user.ancestors()) if op.parent and op.parent.parent is block.parent), None)
        if anchor is None:
            return False
        if anchor.parent is block:
            return definer is None or definer.is_before(anchor)
        return self.tree(block.parent).dominates(block, anchor.block)
