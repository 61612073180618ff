"""Which of two ops runs first, and whether one may run again after the other."""

from __future__ import annotations

from pyopt.analysis.control_flow import runs_one_region
from pyopt.ir import Block, Operation, Region, Value
from pyopt.ir.dominance import Dominance
from pyopt.transforms.bufferize.in_place.graph import TensorGraph

_LONGEST_SEARCHED = 2000
"""In ticks of the timeline. The paths through a longer region of blocks are not searched, but taken from that."""


class ExecutionOrder:
    def __init__(self, graph: TensorGraph) -> None:
        self.graph, self.timeline, self.dominance = graph, graph.timeline, Dominance()
        self.has_blocks = any(len(region.blocks) > 1 for region in self.timeline.visits)
        self._reached: dict[tuple[Block, Block | None], set[Block]] = {}

    def contains(self, outer: Operation, op: Operation) -> bool:
        return self.timeline.start[outer] <= self.timeline.start[op] <= self.timeline.end[outer]

    def span(self, region: Region) -> range:
        first = region.entry.first
        assert first is not None
        return range(self.timeline.start[first], self.timeline.region_end[region])

    def is_searched(self, region: Region) -> bool:
        return len(region.blocks) > 1 and len(self.span(region)) <= _LONGEST_SEARCHED

    def regions_around(self, op: Operation) -> list[Region]:
        """Those of several blocks, innermost first."""
        regions = []
        while self.has_blocks and op is not self.graph.root and (region := op.block.parent) and region.parent:
            if len(region.blocks) > 1:
                regions.append(region)
            op = region.parent
        return regions

    def block_in(self, region: Region, op: Operation) -> Block | None:
        if self.timeline.start[op] not in self.span(region):
            return None
        return next(each.block for each in (op, *op.ancestors()) if each.block.parent is region)

    def _beside(self, op: Operation, other: Operation) -> Operation:
        """The op, or the innermost around it, that is in a region with `other` or has it inside."""
        while not self.contains(op, other) and (region := op.block.parent) and region.parent:
            if self.timeline.start[other] in self.span(region):
                break
            op = region.parent
        return op

    def happens_before(self, first: Operation, second: Operation) -> bool:
        """Whether `first`, or an op around it, has always finished when `second` starts."""
        if self.timeline.end[first] > self.timeline.start[second]:
            return False
        first = self._beside(first, second)
        if self.contains(first, second):
            return False
        region = first.block.parent
        return region is None or len(region.blocks) == 1 or self.dominance.dominates(first, second)

    def are_exclusive(self, first: Operation, second: Operation) -> bool:
        """Whether they are in two regions of an op that runs only one."""
        outer = self._beside(first, second)
        return outer not in (first, second) and self.contains(outer, second) and runs_one_region(outer)

    def may_reach(self, source: Block, target: Block, avoided: Block | None) -> bool:
        """Whether a path of at least one edge may lead there."""
        if source.parent is None or not self.is_searched(source.parent):
            return target is not avoided
        if (source, avoided) not in self._reached:
            reached, pending = set[Block](), [source]
            while pending:
                found = set(pending.pop().successors) - reached - {avoided}
                reached |= found
                pending += found
            self._reached[source, avoided] = reached
        return target in self._reached[source, avoided]

    def may_recur(self, read: Operation, write: Operation, definition: Value) -> bool:
        """Whether both are in a loop that the definition is outside of, so that their order says nothing."""
        defined = self.graph.time_of(definition)
        if self.timeline.needed_until(read, defined) == self.timeline.end[read]:
            return False
        for loop in read.ancestors():
            if loop is self.graph.root or self.timeline.start[loop] < defined:
                break
            if self.graph.repeats(loop) and self.contains(loop, write):
                return True
        for region in self.regions_around(read):
            reader, writer = self.block_in(region, read), self.block_in(region, write)
            if defined in self.span(region) and (definition.block is None or definition.block.parent is not region):
                break
            avoided = definition.block
            if (
                reader
                and writer
                and self.may_reach(reader, writer, avoided)
                and self.may_reach(writer, reader, avoided)
            ):
                return True
        return False
