"""`-ownership-based-buffer-deallocation`: ends each block with a `bufferization.dealloc`.

A block owns what it allocates, and what comes to it with a true flag. At its end it frees all that, but for the
memrefs that are still needed, whose flags go on with them. A function never owns its arguments, and its caller owns
its results. A region never owns what it uses from outside, so each region is planned alone.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import cached_property

from pyopt.analysis.liveness import live_in
from pyopt.analysis.returned_aliases import results_that_must_alias
from pyopt.define import Branch, CallableLike, NeverReturns, ReturnLike
from pyopt.dialects import arith, cf
from pyopt.ir import Block, Operation, Region, Value, i1, is_memref
from pyopt.ir.diagnostics import advise
from pyopt.ir.dominance import reverse_postorder
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.regions import erase_unreachable_blocks
from pyopt.transforms.deallocation.boundaries import Boundaries
from pyopt.transforms.deallocation.channels import (
    Channels,
    append_flags,
    append_operands,
    give_blocks_to_edges,
    memrefs_in,
)
from pyopt.transforms.deallocation.manual import MANUAL, freed_by, managed_by_hand, new_buffers
from pyopt.transforms.deallocation.ownership import Flag, Ownership

DYNAMIC_OWNERSHIP_HELP = (
    "A private function returns a flag with each memref, instead of a copy of one that it does not own"
)


class OwnershipBasedBufferDeallocation(Pass, name="ownership-based-buffer-deallocation"):
    """Free each buffer at the end of the block that owns it, with bufferization.dealloc."""

    private_function_dynamic_ownership = Option(False, DYNAMIC_OWNERSHIP_HELP)

    _aliasing: tuple[Operation, Container[Operation]] | None = None
    """A program, and those of its functions whose results a caller can tell from copies."""

    def warn_if_callers_are_out_of_reach(self, op: Operation) -> None:
        *_, program = op, *op.ancestors()
        if self._aliasing is None or self._aliasing[0] is not program:
            self._aliasing = program, results_that_must_alias(program)
        if op in self._aliasing[1]:
            risk = "a caller may write to memory that a result shares, and the result becomes a copy"
            advise(f"{risk}; run -{self.name} on the module, which keeps it shared", op.loc)

    def run(self, op: Operation) -> None:
        if isinstance(op, CallableLike):
            self.warn_if_callers_are_out_of_reach(op)
        boundaries = Boundaries(op, self.private_function_dynamic_ownership)
        for function in op.find(CallableLike):
            _Deallocator(function, boundaries, self.warn).run()


class _Deallocator:
    def __init__(self, function: Operation, boundaries: Boundaries, warn: Callable[[Operation, str], None]) -> None:
        self.function, self.boundaries, self.warn = function, boundaries, warn
        self.regions = [function.regions[0]]
        for region in self.regions:
            if len(region.blocks) > 1:
                erase_unreachable_blocks(region, Rewriter())
            ops = (op for block in region.blocks for op in block if not isinstance(op, CallableLike))
            self.regions += [inner for op in ops if not op.is_sealed for inner in op.regions]
        self.by_hand = managed_by_hand(function, boundaries)
        self.channels = Channels(function)
        self.states: dict[Block, Ownership] = {}
        self.live: dict[Block, list[Value]] = {}
        """The memrefs that a block takes over from those before it."""

    def run(self) -> None:
        for region in self.regions:
            if len(region.blocks) > 1:
                self._find_live_memrefs(region)
        for region in self.regions:
            for block in reverse_postorder(region) if len(region.blocks) > 1 else region.blocks:
                self._block(block)
        self.boundaries.update_signature(self.function)

    @cached_property
    def _positions(self) -> dict[Operation | None, int]:
        return {op: at for at, op in enumerate(self.function.walk())}

    def _in_order(self, values: Sequence[Value]) -> list[Value]:
        return sorted(dict.fromkeys(values), key=lambda value: (self._positions.get(value.op, -1), value.index))

    def _find_live_memrefs(self, region: Region) -> None:
        groups = give_blocks_to_edges(region)
        for block, values in live_in(region, lambda value: is_memref(value.type)).items():
            self.live[block] = self._in_order(list(values))
        for edges in groups:
            self.live.update(dict.fromkeys(edges, self._live_after(edges)))

    def _live_after(self, targets: Sequence[Block]) -> list[Value]:
        return self._in_order([value for target in dict.fromkeys(targets) for value in self.live[target]])

    def _block(self, block: Block) -> None:
        if (end := block.last) is None:
            return
        state = self.states[block] = Ownership(block)
        for value in self.live.get(block, ()):
            # The block that defines it has settled whether the region owns its allocation.
            if value.block and value.block.parent is block.parent:
                state.hold(value, self.states[value.block].flags[value])
        for argument in memrefs_in(block.args):
            if argument in self.channels.received:
                state.hold(argument, block.add_argument(i1, argument.loc))
            elif block is self.regions[0].entry:
                state.hold(argument, False)
        for op in block.ops:
            state.builder.move_to(op)
            if op is end and (op.is_terminator or not op.is_registered):
                self._terminator(op, state)
                return
            self._op(op, state)
        state.builder.move_to(block)
        state.free_all([])

    def _op(self, op: Operation, state: Ownership) -> None:
        if sent := self.channels.sent_by(op):
            append_operands(op, [state.as_value(False)] * len(sent))
        if MANUAL in op.attrs:
            self._check_manual_free(op, state)
        results = memrefs_in(op.results)
        if not results:
            return
        received = [result for result in results if result in self.channels.received]
        for result, flag in zip(received, append_flags(op, len(received))):
            state.hold(result, flag)
        new = new_buffers(op)
        gets_flags = self.boundaries.gets_flags(op)
        flags: Sequence[Flag] = append_flags(op, len(new)) if gets_flags else [True] * len(new)
        for result, new_flag in zip(new, flags):
            if result in self.by_hand:
                state.flags[result] = False
            else:
                state.hold(result, new_flag)
        state.inherit(op)

    def _check_manual_free(self, op: Operation, state: Ownership) -> None:
        for buffer in freed_by(op):
            if (flag := state.flags.get(buffer, False)) is not None:
                is_foreign = state.builder(arith.XOrIOp(state.as_value(flag), state.as_value(True)))
                state.builder.insert(cf.AssertOp(is_foreign, msg="expected that the block does not have ownership"))

    # The end of a block

    def _terminator(self, op: Operation, state: Ownership) -> None:
        if isinstance(op, cf.CondBranchOp):
            self._conditional_branch(op, state)
        elif isinstance(op, ReturnLike) and not self.boundaries.returns_flags(self.function):
            op.set_operands([state.owned_version(value) if is_memref(value.type) else value for value in op.operands])
            state.free_all(memrefs_in(op.operands))
        elif isinstance(op, Branch):
            flags = state.free(state.allocations(), state.conditions(), self._needed_after(op))
            for at in range(len(op.successors)):
                self._pass_flags(op, at, flags)
        elif not isinstance(op, NeverReturns):
            sent = memrefs_in(op.operands) if isinstance(op, ReturnLike) else self.channels.sent_by(op)
            needed = self._needed_after(op) if sent or state.held or op.successors else []
            if any(state.flags.get(value, False) is not False for value in set(needed).difference(sent)):
                self.warn(op, f"a buffer may leak, since '{op.name}' cannot pass on its ownership")
            flags = state.free_all(needed)
            append_operands(op, [flags[value] for value in sent])

    def _needed_after(self, op: Operation) -> list[Value]:
        captured = [value for region in op.regions for value in region.captures()]
        return [*memrefs_in([*op.operands, *captured]), *(self._live_after(op.successors) if op.successors else ())]

    def _pass_flags(self, op: Branch, at: int, flags: dict[Value, Value]) -> None:
        values = op.successor_operands(at)
        passed = [flags[value] for value, arg in zip(values, op.successors[at].args) if arg in self.channels.received]
        if passed:
            op.set_successor_operands(at, [*values, *passed])

    def _conditional_branch(self, op: cf.CondBranchOp, state: Ownership) -> None:
        """There is a dealloc for each edge, which does nothing unless that edge is taken."""
        build, allocations, conditions = state.builder, state.allocations(), state.conditions()

        def free_for_edge(at: int, is_taken: Callable[[], Value]) -> dict[Value, Value]:
            retained = [*memrefs_in(op.successor_operands(at)), *self.live[op.successors[at]]]
            flags = state.free(allocations, [build(arith.AndIOp(each, is_taken())) for each in conditions], retained)
            self._pass_flags(op, at, flags)
            return flags

        if_true = free_for_edge(0, lambda: op.condition)
        if_false = free_for_edge(1, lambda: build(arith.XOrIOp(state.as_value(True), op.condition)))
        for value in (value for value in if_true if value in if_false):
            state.flags[value] = build(arith.SelectOp(op.condition, if_true[value], if_false[value]))
