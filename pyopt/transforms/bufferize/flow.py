"""How values flow through ops with regions and along branches, as far as bufferization needs to know."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pyopt.define import Branch
from pyopt.dialects import cf, memref, scf
from pyopt.dialects.common.structured import Conditional, CountedLoop
from pyopt.ir import Block, Builder, Operation, Region, Type, Value, is_memref


def runs_one_region(op: Operation) -> bool:
    """Whether at most one of the op's regions runs, and only once, and what that yields are the results."""
    kinds = Conditional, scf.IndexSwitchOp, scf.ExecuteRegionOp, memref.AllocaScopeOp
    return isinstance(op, kinds) or op.name == "vector.mask"


def exits(op: Operation) -> list[Operation]:
    """The terminators that leave the op's regions."""
    ends = (block.last for region in op.regions for block in region.blocks)
    return [end for end in ends if end is not None and end.is_terminator and not end.successors and _yields(end)]


def _yields(terminator: Operation) -> bool:
    return terminator.name not in ("ub.unreachable", "llvm.unreachable")


class Passing(NamedTuple):
    """The operands of `op` from number `start` on, which go to block arguments or results."""

    op: Operation
    start: int = 0

    @property
    def values(self) -> list[Value]:
        return self.op.operands[self.start :]

    def set_values(self, values: Sequence[Value]) -> None:
        if isinstance(self.op, CountedLoop):
            self.op.init_args = values  # type: ignore[attr-defined]
        else:
            self.op.set_operands([*self.op.operands[: self.start], *values])


def entering(loop: CountedLoop | scf.WhileOp) -> Passing:
    return Passing(loop, len(loop.operands) - len(loop.inits))


def positions(values: Iterable[Value], test: Callable[[Type], bool]) -> list[int]:
    return [at for at, value in enumerate(values) if test(value.type)]


def is_join(block: Block) -> bool:
    return sum(block.uses.values()) > 1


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


def live_in(region: Region) -> dict[Block, dict[Value, None]]:
    """For each block, the memrefs from before it that are used in it or in a block that it leads to."""
    live: dict[Block, dict[Value, None]] = {block: {} for block in region.blocks}
    for block in region.blocks:
        ops = block.walk()
        inner = {block, *(each for op in ops for nested in op.regions for each in nested.blocks)}
        for value in (value for op in ops for value in op.operands if is_memref(value.type)):
            pending = [] if value.block in inner else [block]
            while pending:
                current = pending.pop()
                if current is not value.block and value not in live[current]:
                    live[current][value] = None
                    pending += current.predecessors
    return live
