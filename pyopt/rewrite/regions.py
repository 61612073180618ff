"""Simplifies regions of several blocks: drops unreachable blocks, and values that only feed each other."""

from __future__ import annotations

from collections import defaultdict

from pyopt.define import Branch
from pyopt.ir import Block, Operation, Region, Value
from pyopt.ir.dominance import reverse_postorder
from pyopt.ir.effects import is_removable
from pyopt.rewrite.rewriter import Rewriter


def simplify_region(region: Region, rewriter: Rewriter) -> bool:
    return erase_unreachable_blocks(region, rewriter) | erase_dead_values(region, rewriter)


def erase_unreachable_blocks(region: Region, rewriter: Rewriter) -> bool:
    reachable = set(reverse_postorder(region))
    if len(reachable) == len(region.blocks):
        return False
    for block in region.blocks:
        if block not in reachable:
            for op in block:
                rewriter.erase(op)
            block.parent = None
    region.set_blocks(block for block in region.blocks if block in reachable)
    return True


def erase_dead_values(region: Region, rewriter: Rewriter) -> bool:
    """Everything is dead until something with an effect needs it, so dead cycles through block arguments go too."""
    ops = [op for block in region.blocks for op in block]
    incoming: dict[Value, list[Value]] = defaultdict(list)
    needed: list[Value] = []
    for op in ops:
        if isinstance(op, Branch):
            forwarded: set[int] = set()
            for at, successor in enumerate(op.successors):
                forwarded.update(op.successor_span(at))
                for arg, value in zip(successor.args, op.successor_operands(at)):
                    incoming[arg].append(value)
            needed += [value for at, value in enumerate(op.operands) if at not in forwarded]
        elif not is_removable(op):
            needed += [*_inputs(op), *(arg for successor in op.successors for arg in successor.args)]
    live: set[Value] = set()
    while needed:
        value = needed.pop()
        if value not in live and value.block is not None and value.block.parent is region:
            live.add(value)
            needed += _inputs(value.op) if value.op else incoming[value]
    dead = [op for op in ops if live.isdisjoint(op.results) and is_removable(op)]
    for op in reversed(dead):
        rewriter.erase(op)
    dead_arguments = {block: [arg.index for arg in block.args if arg not in live] for block in region.blocks[1:]}
    erase_arguments({block: positions for block, positions in dead_arguments.items() if positions})
    return bool(dead) or any(dead_arguments.values())


def _inputs(op: Operation) -> list[Value]:
    return [value for inner in op.walk() for value in inner.operands]


def erase_arguments(positions: dict[Block, list[int]]) -> None:
    """Erases unused block arguments, and what the branches pass to them."""
    for branch in dict.fromkeys(user for block in positions for user in block.uses):
        assert isinstance(branch, Branch)
        for at, successor in enumerate(branch.successors):
            if dropped := set(positions.get(successor, ())):
                passed = branch.successor_operands(at)
                branch.set_successor_operands(at, [value for n, value in enumerate(passed) if n not in dropped])
    for block, each in positions.items():
        block.erase_arguments(each)
