"""Frees each buffer once, right after the last use of any view of it.

An allocation has one `Claim` at a time, held by one block. Each memref knows the claims that it may be a view of, and
keeps them alive. Where a memref leaves its block, the claims that end there go with it: the receiving argument or
result gets a new claim, with a flag that says whether it owns anything. Addresses are compared only where it is not
known which allocation a memref is a view of.
"""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import TypeGuard, TypeVar

from pyopt.analysis.control_flow import exits, is_join, yields_results
from pyopt.analysis.liveness import live_in
from pyopt.analysis.timeline import Timeline
from pyopt.define import Branch, RegionBranch, ReturnLike, ViewLike
from pyopt.dialects import cf, memref, scf
from pyopt.dialects.scf import building
from pyopt.ir import Block, Operation, Region, Value, is_memref
from pyopt.rewrite import Rewriter
from pyopt.rewrite.regions import erase_unreachable_blocks
from pyopt.transforms.bufferize import flags
from pyopt.transforms.bufferize.buffers import BufferBuilder
from pyopt.transforms.bufferize.flags import Carried, Computed, Flag, Logic, SameAllocation
from pyopt.transforms.bufferize.flow import (
    Passing,
    entering,
    is_plain_loop,
    passed_to,
    positions,
    rejoin_edges,
    split_edges,
)

ComputedT = TypeVar("ComputedT", bound=Computed)


class Claim:
    """The duty to free the allocation of `buffer` if `flag` holds, which can be done after the time `until`."""

    def __init__(self, number: int, buffer: Value, flag: Flag) -> None:
        self.number, self.buffer, self.flag, self.until = number, buffer, flag, 0


Claims = dict[Claim, None]
"""A set in a fixed order."""


class Holdings:
    """The claims of one block."""

    def __init__(self, claims: Iterable[Claim] = ()) -> None:
        self.claims: Claims = {}
        self._by_end: list[tuple[int, int, Claim]] = []
        for claim in claims:
            self.add(claim)

    def add(self, claim: Claim) -> None:
        self.claims[claim] = None
        heapq.heappush(self._by_end, (claim.until, claim.number, claim))

    def take_ended(self, now: int) -> list[Claim]:
        ended = []
        while self._by_end and self._by_end[0][0] <= now:
            claim = heapq.heappop(self._by_end)[2]
            if claim.until > now:
                self.add(claim)
            else:
                del self.claims[claim]
                ended.append(claim)
        return ended


class _Planner:
    def __init__(
        self, function: Operation, owned: Collection[Value], owned_results: Collection[int], carried_are_distinct: bool
    ) -> None:
        self.owned, self.owned_results, self.carried_are_distinct = owned, owned_results, carried_are_distinct
        self.function, self.timeline = function, Timeline(function)
        self.needs: dict[Value, Claims] = {}
        self.conditions: list[Computed] = []
        self.frees: list[tuple[Operation, Value, Flag]] = []
        self.returns: list[tuple[Operation, int, Flag]] = []
        self.numbers = count()

    # Claims

    def _new(self, condition: ComputedT) -> ComputedT:
        self.conditions.append(condition)
        return condition

    def _claim(self, buffer: Value, flag: Flag) -> Claim:
        return Claim(next(self.numbers), buffer, flag)

    def _keeps_alive(self, value: Value, claims: Iterable[Claim]) -> None:
        needs = self.needs[value] = dict.fromkeys(claims)
        start, end = self.timeline.start, self.timeline.end
        # A loop is done with its inits as soon as it starts.
        uses = (start[user] if _is_loop(user) else end[user] for user in value.uses)
        last = max(uses, default=0) if needs else 0
        for claim in needs:
            claim.until = max(claim.until, last)

    def _needed_by(self, values: Iterable[Value]) -> Claims:
        return {claim: None for value in values for claim in self.needs.get(value, ())}

    def _free(self, claims: Iterable[Claim], point: Operation) -> None:
        self.frees += [(point, claim.buffer, claim.flag) for claim in claims]

    def _hand_over(self, claims: Iterable[Claim], values: Sequence[Value], point: Operation) -> list[Flag]:
        """Gives each claim to the first value that is a view of it, and frees the rest. Tells which values own."""
        left = {claim: claim.flag for claim in claims}
        owning: list[Flag] = []
        for value in values:
            owns: Flag = False
            for claim in self.needs.get(value, ()):
                taken = flag = left.get(claim, False)
                if flag is False:
                    continue
                left[claim] = False
                if memref.underlying(value) is not claim.buffer:
                    same = self._new(SameAllocation(flag, (value, claim.buffer), point))
                    taken = self._new(Logic(Logic.AND, flag, same, point))
                    left[claim] = self._new(Logic(Logic.AND_NOT, flag, same, point))
                owns = taken if owns is False else self._new(Logic(Logic.OR, owns, taken, point))
            owning.append(owns)
        self.frees += [(point, claim.buffer, flag) for claim, flag in left.items()]
        return owning

    def _receive(self, values: Sequence[Value], target: Block | Operation) -> dict[int, Claim]:
        return {at: self._claim(values[at], self._new(Carried(target))) for at in positions(values, is_memref)}

    def _send(self, claims: Iterable[Claim], passing: Passing, receivers: dict[int, Claim]) -> None:
        owning = self._hand_over(claims, passing.values, passing.op)
        for at, claim in receivers.items():
            _carried(claim).receive(passing, owning[at])

    def _define_carried(self, received: dict[int, Claim], others: Iterable[Claim] = ()) -> None:
        """Unless they are known to be distinct, any of these may be a view of what another one owns."""
        for claim in received.values():
            self._keeps_alive(claim.buffer, [*([claim] if self.carried_are_distinct else received.values()), *others])

    # Blocks

    def _block(self, block: Block, claims: Iterable[Claim]) -> Claims:
        """Frees what ends before the terminator, and gives the claims that are left."""
        held = Holdings(claims)
        for op in block:
            # Freeing between two linalg ops saves nothing, and would keep them from becoming one kernel.
            if not (op.dialect == "linalg" and op.regions and op.prev and op.prev.dialect == "linalg"):
                self._free(held.take_ended(self.timeline.start[op] - 1), op)
            if not op.is_isolated:
                self._op(op, held)
        return held.claims

    def _op(self, op: Operation, held: Holdings) -> None:
        results = [result for result in op.results if is_memref(result.type)]
        if _is_loop(op) and (results or positions(entering(op).values, is_memref)):
            self._loop(op, held)
        elif results and yields_results(op) and results[0] not in self.owned:
            self._choice(op, held)
        else:
            for region in op.regions:
                for end, claims in self._region(region, []):
                    yielded = self._needed_by(end.operands)
                    self._free((claim for claim in claims if claim not in yielded), end)
            for result in results:
                if result in self.owned:
                    claim = self._claim(result, True)
                    self._keeps_alive(result, [claim])
                    held.add(claim)
                else:
                    sources = [op.view_source] if isinstance(op, ViewLike) else op.operands
                    self._keeps_alive(result, self._needed_by(sources))

    def _region(self, region: Region, claims: Iterable[Claim]) -> list[tuple[Operation, Claims]]:
        """Gives each terminator that leaves the region, with the claims that it has to settle."""
        if len(region.blocks) > 1:
            return self._graph(region, claims)
        return [(block.last, self._block(block, claims)) for block in region.blocks if block.last]

    def _graph(self, region: Region, claims: Iterable[Claim]) -> list[tuple[Operation, Claims]]:
        live = live_in(region, lambda value: is_memref(value.type))
        received = {block: self._receive(block.args, block) for block in region.blocks[1:]}
        entry_claims = dict.fromkeys(claims)
        outer = {claim: None for claim in self._needed_by(region.captures()) if claim not in entry_claims}
        brought: dict[Block, Claims] = {region.entry: entry_claims}
        ends = []
        for block, _, _ in self.timeline.visits[region]:
            end, arguments = block.terminator, received.get(block, {})
            self._define_carried(arguments, [*brought[block], *outer])
            for claim in self._needed_by(value for successor in end.successors for value in live[successor]):
                claim.until = max(claim.until, self.timeline.end[end])
            left = self._block(block, [*brought[block], *arguments.values()])
            if not end.successors:
                ends.append((end, left))
            for successor in end.successors:
                kept = brought[successor] = {c: None for c in self._needed_by(live[successor]) if c not in outer}
                ending = [claim for claim in left if claim not in kept]
                if isinstance(end, cf.BranchOp):
                    self._send(ending, Passing(end), received[successor])
                elif isinstance(end, Branch) and successor.first:
                    self._free(ending, successor.first)
        return ends

    # Ops with regions

    def _choice(self, op: Operation, held: Holdings) -> None:
        """The claims that end inside go into each region, which frees them or gives them to a result."""
        ending = held.take_ended(self.timeline.end[op])
        received, leaving = self._receive(op.results, op), set(exits(op))
        needs = {at: {claim: None} for at, claim in received.items()}
        for end, claims in [pair for region in op.regions for pair in self._region(region, ending)]:
            if end not in leaving:
                continue
            self._send(claims, Passing(end), received)
            takers: dict[Claim, list[Claim]] = {}
            for at, receiver in received.items():
                for claim in self.needs.get(end.operands[at], ()):
                    needs[at].update(dict.fromkeys(takers.get(claim, ()) if claim in claims else [claim]))
                    takers.setdefault(claim, []).append(receiver)
        for at in received:
            self._keeps_alive(op.results[at], needs[at])
        for claim in received.values():
            held.add(claim)

    def _loop(self, op: RegionBranch, held: Holdings) -> None:
        inits = entering(op)
        blocks = [region.entry for region in op.regions]
        arguments = [self._receive(op.successor_inputs(region), region.entry) for region in op.regions]
        ends = [passed_to(op, block.terminator, target) for block, target in zip(blocks, op.regions[::-1])]
        following = arguments[::-1]
        ending = dict.fromkeys(held.take_ended(self.timeline.start[op]))
        outer = {claim: None for claim in self._needed_by(inits.values) if claim not in ending}
        self._send(ending, inits, arguments[0])
        for block, received, end, receivers in zip(blocks, arguments, ends, following):
            self._define_carried(received)
            claims = self._block(block, received.values())
            outer.update({claim: None for claim in self._needed_by(end.values) if claim not in claims})
            self._send(claims, end, receivers)
        # The results get what the block after the first one would.
        results = self._receive(op.results, op)
        for at, claim in results.items():
            _carried(claim).add_input(following[0][at].flag)
        self._define_carried(results, outer)
        for claim in results.values():
            held.add(claim)

    def run(self) -> None:
        for end, claims in self._region(self.function.regions[0], []):
            wanted = sorted(self.owned_results) if isinstance(end, ReturnLike) else []
            kept = self._needed_by(value for at, value in enumerate(end.operands) if at not in wanted)
            ending = [claim for claim in claims if claim not in kept]
            owning = self._hand_over(ending, [end.operands[at] for at in wanted], end)
            self.returns += [(end, at, flag) for at, flag in zip(wanted, owning)]


def _is_loop(op: Operation) -> TypeGuard[RegionBranch]:
    """One whose regions, of which there are one or two, hand their values to each other."""
    return isinstance(op, scf.WhileOp) or is_plain_loop(op)


def _carried(claim: Claim) -> Carried:
    assert isinstance(claim.flag, Carried)
    return claim.flag


def free_buffers(
    function: Operation, owned: Collection[Value], owned_results: Collection[int], carried_are_distinct: bool = False
) -> None:
    """Frees the buffers `owned`, and makes the results at `owned_results` new buffers that the caller frees.

    With `carried_are_distinct`, no two arguments of a block, or results of a loop, share an owned allocation.
    """
    ops = function.walk()
    if len(ops) == 1 or not (owned_results or any(result in owned for op in ops for result in op.results)):
        return
    edges = {}
    for region in [region for op in ops for region in op.regions if len(region.blocks) > 1]:
        erase_unreachable_blocks(region, Rewriter())
        edges[region] = split_edges(region, lambda block: is_join(block) or bool(positions(block.args, is_memref)))
    planner = _Planner(function, owned, owned_results, carried_are_distinct)
    planner.run()
    flags.solve(planner.conditions)
    builder = BufferBuilder(alignment=64)
    for end, at, flag in planner.returns:
        end.set_operand(at, _owned_version(builder.move_to(end), end.operands[at], flag))
    for point, buffer, flag in planner.frees:
        if (known := flags.constant(flag)) is not False:
            free_if(builder.move_to(point), buffer, None if known else flags.as_value(builder, flag))
    for region, blocks in edges.items():
        rejoin_edges(region, blocks)


def free_if(builder: BufferBuilder, buffer: Value, condition: Value | None) -> None:
    with building.when(builder, condition):
        builder.insert(memref.DeallocOp(buffer))


def _owned_version(builder: BufferBuilder, buffer: Value, is_owned: Flag) -> Value:
    if (known := flags.constant(is_owned)) is not None:
        return buffer if known else builder.clone_buffer(buffer, buffer.type)
    condition = flags.as_value(builder, is_owned)
    return building.choose(builder, condition, lambda: [buffer], lambda: [builder.clone_buffer(buffer, buffer.type)])[0]
