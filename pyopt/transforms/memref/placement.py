"""Moves allocations to where they are cheaper: further up, out of loops, or onto the stack.

These passes run before buffers are given their frees. One that has a free already stays as it is, and one that
escapes neither leaves a loop nor goes onto the stack.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from math import prod

from pyopt.analysis.buffer_flow import BufferViewFlow
from pyopt.analysis.value_bounds import ValueBounds
from pyopt.define import LoopLike, RunsOneRegion
from pyopt.dialects import memref
from pyopt.dialects.common.shaped.layouts import has_identity_layout
from pyopt.dialects.common.structured import ParallelLoop
from pyopt.dialects.memref.allocation import Allocation, is_allocation_scope
from pyopt.ir import Block, MemRefType, Operation, Region, Value, index
from pyopt.ir.dominance import Dominance, reverse_postorder
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.footprint import element_bytes
from pyopt.transforms.memref.accesses import DMA_WAITS


def _blocks_on_cycles(region: Region) -> set[Block]:
    """And perhaps more: all from the target of a back edge to its source, in reverse postorder."""
    order = reverse_postorder(region)
    number = {block: at for at, block in enumerate(order)}
    found, lowest = set[Block](), len(order)
    for at in reversed(range(len(order))):
        lowest = min([lowest, *(number[target] for target in order[at].successors)])
        if lowest <= at:
            found.add(order[at])
    return found


def _is_harmless_early(allocation: Allocation) -> bool:
    """Whether it may run where it was not going to: no size is negative, and the stack takes none that is open."""
    if isinstance(allocation, memref.AllocaOp):
        return not allocation.dynamic_sizes
    return all((low := ValueBounds().of(size)[0]) is not None and low >= 0 for size in allocation.dynamic_sizes)


def _is_inside(region: Region, value: Value) -> bool:
    """Whether it ends with one run of the region. An argument of the entry block may come from an earlier run."""
    return region.defines(value) and not (value.op is None and value.block is region.entry)


def bytes_per_element(type: MemRefType) -> int | None:
    return 8 if type.element is index else element_bytes(type.element)


class BufferLoopHoisting(Pass, name="buffer-loop-hoisting"):
    """Allocate a buffer that lives for one trip of a sequential loop once, in front of the loop."""

    def run(self, op: Operation) -> None:
        flow = BufferViewFlow(op, DMA_WAITS)
        for allocation in list(op.find(Allocation)):
            reach = flow.reach(allocation.memref)
            if reach.is_freed or reach.escapes or not _is_harmless_early(allocation):
                continue
            while isinstance(loop := allocation.parent_op, LoopLike) and not isinstance(loop, ParallelLoop):
                body = allocation.block.parent
                if body is None or not allocation.block.is_entry or any(map(loop.defines, allocation.operands)):
                    break
                if not all(_is_inside(body, alias) for alias in reach.aliases):
                    break
                allocation.move_before(loop)


class BufferHoisting(Pass, name="buffer-hoisting"):
    """Move an allocation up to the block that dominates all its aliases, but not out of a loop."""

    def run(self, op: Operation) -> None:
        flow, self.dominance, self.on_cycles = BufferViewFlow(op, DMA_WAITS), Dominance(), cache(_blocks_on_cycles)
        for allocation in list(op.find(memref.AllocOp)):
            reach = flow.reach(allocation.memref)
            if reach.is_freed or not _is_harmless_early(allocation):
                continue
            blocks = {alias.block for alias in reach.aliases if alias.block}
            for place in self.places_above(allocation):
                if all(self.dominates(allocation.block, block) for block in blocks):
                    break
                if not all(self.dominance.is_available(value, place) for value in allocation.operands):
                    break
                allocation.move_before(place)

    def dominates(self, first: Block, second: Block) -> bool:
        return first is second or bool(
            first.first and second.first and self.dominance.dominates(first.first, second.first)
        )

    def places_above(self, op: Operation) -> Iterator[Operation]:
        """Ops that have run anew before each time that this one does, nearest first."""
        while region := op.block.parent:
            on_cycles = self.on_cycles(region)
            if above := self.dominance.tree(region).immediate_dominator(op.block):
                stays_in_trip = above in on_cycles and op.block.predecessors == [above]
                if not (stays_in_trip if op.block in on_cycles else above not in on_cycles):
                    return
                op = above.terminator
            elif isinstance(choice := op.parent_op, RunsOneRegion) and op.block.is_entry:
                op = choice
            else:
                return
            yield op


class PromoteBuffersToStack(Pass, name="promote-buffers-to-stack"):
    """Turn memref.alloc into memref.alloca, for small buffers that nothing frees and that stay in their scope."""

    max_alloc_size_in_bytes = Option(1024, "The size of the largest buffer to promote", least=0)
    max_rank_of_allocated_memref = Option(1, "The most dimensions of a buffer whose sizes are ranks", least=0)

    def run(self, op: Operation) -> None:
        flow, self.on_cycles = BufferViewFlow(op, DMA_WAITS), cache(_blocks_on_cycles)
        promoted = []
        for old in filter(self.is_small, op.find(memref.AllocOp)):
            reach, scope = flow.reach(old.memref), self.scope_of(old)
            if scope and not (reach.is_freed or reach.escapes) and all(_is_inside(scope, x) for x in reach.aliases):
                promoted.append(old)
        for old in promoted:
            Rewriter(old).replace(old, memref.AllocaOp.create(old.operands, old.result_types, dict(old.attrs)))

    def is_small(self, op: memref.AllocOp) -> bool:
        type = op.memref.memref_type
        size = bytes_per_element(type)
        if size is None or not has_identity_layout(type):
            return False
        if size * prod(extent for extent in op.mixed_sizes if isinstance(extent, int)) > self.max_alloc_size_in_bytes:
            return False
        are_ranks = all(extent.producer(memref.RankOp) for extent in op.dynamic_sizes)
        return type.is_static or (are_ranks and type.rank <= self.max_rank_of_allocated_memref)

    def scope_of(self, op: Operation) -> Region | None:
        """The region at whose end the stack is cut back. None if the op may run many times before that."""
        while (region := op.block.parent) and (owner := op.parent_op) and op.block not in self.on_cycles(region):
            if is_allocation_scope(owner):
                return region
            if not isinstance(owner, RunsOneRegion):
                break
            op = owner
        return None
