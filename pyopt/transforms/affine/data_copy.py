"""Makes affine loops work on copies of their data in a faster memory space."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.analysis.polyhedral.dependences import AccessIndex
from pyopt.analysis.polyhedral.scope import Access, Scope, folding_layout
from pyopt.dialects import arith, memref
from pyopt.dialects.affine import AffineForOp
from pyopt.ir import Block, Builder, IntegerAttr, Operation, Value, i32
from pyopt.passes.base import InertOption, Option
from pyopt.transforms.affine.staging import Part, copy_by_loops, copy_by_transfer, part_for, transfer_strides
from pyopt.transforms.loops.base import LoopPass, Obstacle
from pyopt.transforms.loops.footprint import AffineAccess, by_memref, element_bytes, footprint_bytes
from pyopt.transforms.loops.nests import constant_trip_count
from pyopt.transforms.loops.redirect import redirect, shifted_by


class DataCopyGeneration(LoopPass, name="affine-data-copy-generate"):
    """Copy what affine loops access into buffers in a faster memory space, and back."""

    fast_mem_capacity = Option(-1, "The size of that space, in KiB; -1 for no limit", least=-1)
    fast_mem_space = Option(1, "The memory space of the buffers", least=0)
    generate_dma = Option(False, "Copy with affine.dma_start, and not with loops")
    min_dma_transfer = InertOption(1024, "as in MLIR, transfers of any size are made")
    skip_non_unit_stride_loops = Option(False, "Copy inside each loop whose step is not 1, whatever would fit")
    slow_mem_space = Option(0, "The memory space to copy from", least=0)
    tag_mem_space = Option(0, "The memory space of the tags of transfers", least=0)

    def run_on(self, function: Operation) -> None:
        self.buffers: set[Value] = set()
        for block in (block for region in function.regions for block in region.blocks):
            self.top = block.parent.entry if block.parent and not function.is_symbol_table else block
            self._run_on_block(block)

    def _run_on_block(self, block: Block) -> None:
        """Each loop has buffers of its own, and so has each stretch of ops between loops."""
        stretch: list[Operation] = []
        for op in block.ops:
            if isinstance(op, AffineForOp) or op.is_terminator or op is block.last:
                self._stage(stretch)
                stretch = []
            if isinstance(op, AffineForOp):
                with self.attempt(op):
                    if self._goes_inside(op):
                        self._run_on_block(op.body)
                    else:
                        self._stage([op])
            elif stretch or isinstance(op, AffineAccess):
                stretch.append(op)

    def _slow(self, accesses: Sequence[Access]) -> dict[Value, list[Access]]:
        return {
            buffer: group
            for buffer, group in by_memref(accesses).items()
            if memref.space_number(buffer.type) == self.slow_mem_space and buffer not in self.buffers
        }

    def _goes_inside(self, loop: AffineForOp) -> bool:
        if self.skip_non_unit_stride_loops or self.fast_mem_capacity < 0:
            return self.skip_non_unit_stride_loops and loop.step != 1
        scope = Scope(loop.block, self.aliases, follows_views=False)
        size = footprint_bytes(scope, (x for group in self._slow(scope.accesses(loop)).values() for x in group))
        return size is not None and size > 1024 * self.fast_mem_capacity

    def _stage(self, ops: Sequence[Operation]) -> None:
        if not ops:
            return
        scope, total = Scope(ops[0].block, self.aliases, follows_views=False), 0
        with self.attempt(ops[0]):
            accesses = [access for op in ops for access in scope.accesses(op)]
            index = AccessIndex(self.aliases, accesses)
            staged: list[tuple[Part, list[Access]]] = []
            for buffer, group in self._slow(accesses).items():
                with self.attempt(ops[0], "does not copy a memref for this"):
                    staged.append((self._part(scope, buffer, group, index, ops[0]), group))
            # The order is MLIR's: first what is read.
            for part, group in sorted(staged, key=lambda each: not each[0].needs_filling):
                self._copy(part, group, *self._placement(part, group, ops[0], ops[-1]))
                total += prod(part.shape) * (element_bytes(part.memref.memref_type.element) or 0)
        if 0 <= 1024 * self.fast_mem_capacity < total:
            self.warn(ops[0], "total size of all copy buffers' for this block exceeds fast memory capacity")

    def _part(self, scope: Scope, buffer: Value, group: list[Access], others: AccessIndex, at: Operation) -> Part:
        type = buffer.memref_type
        if scope.terms.is_inner(buffer) or (buffer.op and buffer.block is at.block and not buffer.op.is_before(at)):
            raise Obstacle("the memref is defined in it", buffer.op)
        if not type.rank or element_bytes(type.element) is None or folding_layout(type):
            raise Obstacle(f"it does not take a '{type}'", group[0].op)
        if any(each.element is None for each in group):
            raise Obstacle("the elements that it accesses are not known", group[0].op)
        if rival := _rival(group, others):
            raise Obstacle("another op may touch the same memory, and would not see the copy", rival.op)
        part = part_for(scope, buffer, group, at)
        if self.generate_dma:
            transfer_strides(part)
        return part

    def _placement(
        self, part: Part, group: list[Access], first: Operation, last: Operation
    ) -> tuple[Operation, Operation]:
        """The ops to copy before and after: out of each loop that runs, and in which nothing else needs the part."""
        inputs = [part.memref, *part.origin.operands, *(x for pair in part.bounds for b in pair for x in b.operands)]
        while isinstance(loop := first.parent_op, AffineForOp) and not any(map(loop.defines, inputs)):
            scope, ops = Scope(loop.block, self.aliases, follows_views=False), {each.op for each in group}
            accesses = scope.accesses(loop)
            ours = [each for each in accesses if each.op in ops]
            if not constant_trip_count(loop) or _rival(ours, AccessIndex(self.aliases, accesses)):
                break
            # What is accessed must not depend on the counter either, not even through the bounds of inner loops.
            try:
                if part_for(scope, part.memref, ours, loop)[1:] != part[1:]:
                    break
            except Obstacle:
                break
            first = last = loop
        return first, last

    def _copy(self, part: Part, group: list[Access], first: Operation, last: Operation) -> None:
        before, after = Builder(first), Builder().move_after(last)
        element = part.memref.memref_type.element
        buffer = before(memref.AllocOp.build(part.shape, element, IntegerAttr(self.fast_mem_space)))
        self.buffers.add(buffer)
        made = [buffer]
        for builder, inwards in [(before, True)] * part.needs_filling + [(after, False)] * part.is_written:
            if self.generate_dma and part.suits_transfer and self._tells_sides(part):
                made.append(before(memref.AllocOp.build([1], i32, IntegerAttr(self.tag_mem_space))))
                copy_by_transfer(part, buffer, made[-1], inwards, self._constant, builder)
            else:
                copy_by_loops(part, buffer, inwards, builder)
        for each in reversed(made):
            self.aliases.learn_allocation(each)
            after.insert(memref.DeallocOp(each))
        for access in group:
            assert isinstance(access.op, AffineAccess)
            redirect(access.op, part.memref, buffer, shifted_by(part.origin, part.shape))

    def _tells_sides(self, part: Part) -> bool:
        """A transfer's gaps are on the side of the lower memory space."""
        return self.slow_mem_space < self.fast_mem_space or not transfer_strides(part)

    def _constant(self, number: int) -> Value:
        return arith.constant(Builder(self.top.first).move_to_start(self.top), number)


def _rival(group: Sequence[Access], index: AccessIndex) -> Access | None:
    """An access that is not in the group, and conflicts with one that is."""
    ops, samples = {each.op for each in group}, {each.kind: each for each in group}.values()
    return next((rival for each in samples for rival in index.rivals(each) if rival.op not in ops), None)
