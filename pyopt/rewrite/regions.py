"""Simplifies regions of several blocks: drops what is unreachable or only feeds itself, and merges twin blocks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pyopt.define import Branch
from pyopt.ir import Block, Operation, Region, Value
from pyopt.ir.dominance import reverse_postorder
from pyopt.ir.effects import is_removable
from pyopt.rewrite.rewriter import Rewriter


def simplify_region(region: Region, rewriter: Rewriter, merge_blocks: bool = False) -> bool:
    """MLIR: simplifyRegions."""
    changed = erase_unreachable_blocks(region, rewriter) | erase_dead_values(region, rewriter)
    if merge_blocks:
        changed |= merge_identical_blocks(region, rewriter) | drop_redundant_arguments(region, rewriter)
    return changed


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


def _edges_into(block: Block) -> Iterator[tuple[Branch, int]]:
    """For a block that `_has_known_edges`."""
    for branch in list(block.uses):
        assert isinstance(branch, Branch)
        yield from ((branch, at) for at, successor in enumerate(branch.successors) if successor is block)


def _has_known_edges(block: Block) -> bool:
    return bool(block.uses) and all(isinstance(user, Branch) for user in block.uses)


def drop_redundant_arguments(region: Region, rewriter: Rewriter) -> bool:
    """An argument that gets the same value on every edge is that value."""
    redundant: dict[Block, list[int]] = defaultdict(list)
    for block in reverse_postorder(region):
        if block.args and _has_known_edges(block):
            passed = [branch.successor_operands(at) for branch, at in _edges_into(block)]
            for arg, values in zip(block.args, zip(*passed)):
                if len(set(values)) == 1:
                    rewriter.replace_uses(arg, values[0])
                    redundant[block].append(arg.index)
    erase_arguments(redundant)
    return bool(redundant)


def merge_identical_blocks(region: Region, rewriter: Rewriter) -> bool:
    """Blocks that differ only in the values they take from outside become one, which gets those as arguments."""
    position = {block: at for at, block in enumerate(region.blocks)}
    candidates = region.blocks[1:]
    while candidates:
        groups: dict[tuple[object, ...], list[Block]] = defaultdict(list)
        for block in candidates:
            if (key := _block_key(block)) is not None:
                groups[key].append(block)
        leaders = [_merge(twins, rewriter) for twins in groups.values() if len(twins) > 1]
        # Only blocks that now have a successor in common can have become alike.
        sources = {source for leader in leaders for source in leader.predecessors}
        candidates = sorted(sources, key=position.__getitem__)
    region.set_blocks(block for block in position if block.parent is not None)
    return len(region.blocks) < len(position)


def _block_key(block: Block) -> tuple[object, ...] | None:
    """None if the block cannot be merged with any."""
    own = {value: at for at, value in enumerate([*block.args, *(result for op in block for result in op.results)])}
    if not _has_known_edges(block) or any(region.blocks for op in block for region in op.regions):
        return None
    if any(user.parent is not block for value in own for user in value.uses):
        return None
    ops = [
        (
            type(op),
            tuple(own.get(value, value.type) for value in op.operands),
            tuple(op.result_types),
            frozenset(op.attrs.items()),
            op.successors,
        )
        for op in block
    ]
    return tuple(block.arg_types), tuple(ops)


def _merge(twins: list[Block], rewriter: Rewriter) -> Block:
    leader = twins[0]
    new_arguments: dict[tuple[Value, ...], Value] = {}
    for ops in zip(*twins):
        for at, values in enumerate(zip(*(op.operands for op in ops))):
            if values[0].block is not leader and len(set(values)) > 1:
                if values not in new_arguments:
                    new_arguments[values] = leader.add_argument(values[0].type, values[0].loc)
                ops[0].set_operand(at, new_arguments[values])
                rewriter.modified(ops[0])
    edges = [(number, edge) for number, twin in enumerate(twins) for edge in _edges_into(twin)]
    for number, (branch, at) in edges:
        extra = [values[number] for values in new_arguments]
        if extra:
            branch.set_successor_operands(at, [*branch.successor_operands(at), *extra])
    merged = set(twins)
    for branch in dict.fromkeys(branch for _, (branch, _) in edges):
        branch.set_successors([leader if block in merged else block for block in branch.successors])
        rewriter.modified(branch)
    for twin in twins[1:]:
        for op in reversed(twin.ops):
            rewriter.erase(op)
        twin.parent = None
    return leader
