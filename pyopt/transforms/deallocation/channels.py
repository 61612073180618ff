"""Where a memref changes its name, a flag must go with it. This finds the ops that can take one more value."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import Branch, Op, RegionBranch
from pyopt.define.fields import MANY
from pyopt.dialects import cf
from pyopt.ir import Block, Builder, Operation, Region, Value, i1, is_memref


def memrefs_in(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if is_memref(value.type)]


def append_operands(op: Operation, values: Sequence[Value]) -> None:
    if values:
        assert isinstance(op, Op)
        layout = op.declaration.operands
        layout.assign(op, len(layout.fields) - 1, [*layout.split(op)[-1], *values])


def append_flags(op: Operation, count: int) -> list[Value]:
    flags = [Value(i1) for _ in range(count)]
    op.set_results([*op.results, *flags])
    return flags


def takes_more(op: Operation, group: str) -> bool:
    fields = getattr(op.declaration, group).fields if isinstance(op, Op) else []
    return bool(fields) and fields[-1].arity == MANY


class Channels:
    """The ways through the regions of one function. A memref on any other way is never owned by its receiver."""

    def __init__(self, function: Operation) -> None:
        self.sent: dict[Operation, range] = {}
        """For a region op or one of its exits, the positions of the operands that it hands on."""
        self.received: set[Value] = set()
        """The memrefs among block arguments and results that get a flag."""
        for op in function.walk():
            if isinstance(op, RegionBranch):
                self._connect(op)
            for block in (block for region in op.regions for block in region.blocks[1:]):
                if all(isinstance(user, Branch) for user in block.uses):
                    self.received.update(memrefs_in(block.args))

    def _connect(self, op: RegionBranch) -> None:
        sent: dict[Operation, range] = {}
        received: list[Value] = []
        for edge in op.region_edges():
            buffers = memrefs_in(edge.inputs)
            span = edge.span if buffers else range(0)
            if sent.setdefault(edge.sender, span) != span:
                return
            if buffers:
                last = op.results[-1] if edge.target is None else edge.target.entry.args[-1]
                can_send = span.stop == len(edge.sender.operands) and takes_more(edge.sender, "operands")
                if not (can_send and edge.inputs[-1] is last and (edge.target or takes_more(op, "results"))):
                    return
                received += buffers
        self.sent.update(sent)
        self.received.update(received)

    def sent_by(self, op: Operation) -> list[Value]:
        return memrefs_in([op.operands[at] for at in self.sent.get(op, ())])


def give_blocks_to_edges(region: Region) -> list[list[Block]]:
    """Only the conditions of `cf.cond_br` are known, so the edges of any other choice free in blocks of their own.

    Gives the new blocks of each such branch.
    """
    groups = []
    for branch in [block.last for block in region.blocks]:
        if isinstance(branch, Branch) and len(branch.successors) > 1 and not isinstance(branch, cf.CondBranchOp):
            edges = [region.insert(Block()) for _ in branch.successors]
            for at, (edge, target) in enumerate(zip(edges, branch.successors)):
                Builder(edge, branch.loc).insert(cf.BranchOp.build(target, branch.successor_operands(at)))
                if target.args:
                    branch.set_successor_operands(at, [])
            branch.set_successors(edges)
            groups.append(edges)
    return groups
