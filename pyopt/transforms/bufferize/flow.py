"""How values flow through ops with regions and along branches, as far as bufferization needs to know."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeGuard

from pyopt.define import Branch, RegionBranch, RepeatsBody
from pyopt.define.layout import SEGMENTS
from pyopt.dialects import cf
from pyopt.ir import Block, Builder, DenseArray, Operation, Region, Type, Value, i32, is_tensor


class Passing(NamedTuple):
    """The operands of `op` from number `start` on, which go to block arguments or results."""

    op: Operation
    start: int = 0

    @property
    def values(self) -> list[Value]:
        return self.op.operands[self.start :]

    def set_values(self, values: Sequence[Value]) -> None:
        if isinstance(segments := self.op.attrs.get(SEGMENTS), DenseArray):
            *others, last = segments.values
            self.op.attrs[SEGMENTS] = DenseArray(i32, (*others, last + len(values) - len(self.values)))
        self.op.set_operands([*self.op.operands[: self.start], *values])


def passed_to(loop: RegionBranch, sender: Operation, target: Region) -> Passing:
    return Passing(sender, loop.forwarded_span(sender, target).start)


def entering(loop: RegionBranch) -> Passing:
    return passed_to(loop, loop, loop.regions[0])


def is_plain_loop(op: Operation) -> TypeGuard[RepeatsBody]:
    """Whether it repeats one block, and carries a value for each result, all in the last places of their lists."""
    if not isinstance(op, RepeatsBody) or len(op.regions[0].blocks) != 1:
        return False
    body, count = op.regions[0].entry, len(op.results)
    return list(op.successor_inputs(op.regions[0])) == body.args[len(body.args) - count :] and all(
        edge.span == range(len(edge.sender.operands) - count, len(edge.sender.operands)) for edge in op.region_edges()
    )


def positions(values: Iterable[Value], test: Callable[[Type], bool]) -> list[int]:
    return [at for at, value in enumerate(values) if test(value.type)]


def split_edges(region: Region, needs_block: Callable[[Block], bool]) -> list[Block]:
    """Gives a block of its own to each edge from a choice to a block that `needs_block`. Returns the new blocks."""
    blocks, added = [], []
    for block in region.blocks:
        blocks.append(block)
        branch = block.last
        if not isinstance(branch, Branch) or isinstance(branch, cf.BranchOp):
            continue
        targets = list(branch.successors)
        for at, target in enumerate(targets):
            if needs_block(target):
                edge = targets[at] = Block()
                Builder(edge, branch.loc).insert(cf.BranchOp.build(target, branch.successor_operands(at)))
                if target.args:
                    branch.set_successor_operands(at, [])
                blocks.append(edge)
                added.append(edge)
        branch.set_successors(targets)
    region.set_blocks(blocks)
    return added


def rejoin_edges(region: Region, added: Iterable[Block]) -> None:
    """Takes out the blocks of `split_edges` that got nothing to do."""
    idle = {edge for edge in added if edge.first is edge.last}
    for branch in dict.fromkeys(branch for edge in region.blocks if edge in idle for branch in edge.uses):
        assert isinstance(branch, Branch)
        targets = list(branch.successors)
        for at, edge in enumerate(targets):
            if edge in idle:
                jump = edge.terminator
                (targets[at],) = jump.successors
                if jump.operands:
                    branch.set_successor_operands(at, jump.operands)
                jump.erase()
        branch.set_successors(targets)
    region.set_blocks([block for block in region.blocks if block not in idle])


def touches_tensors(op: Operation) -> bool:
    return any(is_tensor(value.type) for value in (*op.operands, *op.results))
