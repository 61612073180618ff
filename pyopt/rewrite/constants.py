"""Keeps one op for each constant, at the top of its function."""

from __future__ import annotations

from pyopt.ir import Attribute, Block, Operation, Type
from pyopt.rewrite.rewriter import Rewriter


def hoist_constants(ops: list[Operation], rewriter: Rewriter) -> None:
    """For the constants among `ops`, which must be in the order of the text."""
    kept: dict[tuple[Block, str, Attribute | None, Type], Operation] = {}
    hoisted: set[Operation] = set()
    homes: dict[Block, Block] = {}
    for op in ops:
        if not op.is_constant:
            continue
        home = homes.get(op.block) or homes.setdefault(op.block, _home(op.block))
        twin = kept.setdefault((home, op.dialect, op.constant_value(), op.results[0].type), op)
        if twin is not op:
            rewriter.replace(op, twin)
            continue
        if op.parent is not home or not (op.prev is None or op.prev in hoisted):
            home.insert(op.detach(), home.first)
        hoisted.add(op)


def _home(block: Block) -> Block:
    """The entry of the outermost region whose values are sure to be visible in `block`."""
    while (owner := block.parent_op) and owner.parent and owner.is_registered and not owner.is_isolated:
        block = owner.parent
    return block.parent.entry if block.parent else block
