"""Common subexpression elimination: a walk down the dominator tree, with a table of the ops that are in reach."""

from __future__ import annotations

from pyopt.ir import ALLOCATE, READ, WRITE, Block, Operation, Region
from pyopt.ir.dominance import DominatorTree
from pyopt.ir.effects import all_effects, is_removable
from pyopt.passes.base import Pass
from pyopt.passes.general.equivalence import Key, is_sealed, structure_key

_Known = dict[Key, Operation]


class CommonSubexpressionElimination(Pass, name="cse"):
    """Replace each op by an equal one that dominates it, and erase unused ops."""

    def run(self, op: Operation) -> None:
        eliminate_common_subexpressions(op)


def eliminate_common_subexpressions(root: Operation) -> bool:
    """Gives whether anything inside `root` changed."""
    doomed: list[Operation] = []
    for region in root.regions:
        _visit_region(region, {}, doomed)
    for op in doomed:
        op.erase()
    return bool(doomed)


def _visit_region(region: Region, known: _Known, doomed: list[Operation]) -> bool:
    """`known` holds the ops that dominate the one in hand. It is in order of insertion, so a scope ends by popping.

    Gives True if the region is sure to have a write to memory that is not its own, or an unknown effect.
    """
    if not region.blocks:
        return False
    children = DominatorTree(region).children if len(region.blocks) > 1 else {}
    outer, writes = len(known), False
    pending = [(region.entry, outer)]
    while pending:
        block, inherited = pending.pop()
        _truncate(known, inherited)
        writes |= _visit_block(block, known, doomed)
        pending += [(child, len(known)) for child in reversed(children.get(block, ()))]
    _truncate(known, outer)
    return writes


def _truncate(known: _Known, size: int) -> None:
    for _ in range(len(known) - size):
        known.popitem()


def _visit_block(block: Block, known: _Known, doomed: list[Operation]) -> bool:
    reads: _Known = {}  # Those of this block since its last write.
    writes = False
    positions: _Known = {}  # A `linalg.index` means the op right around it, so it has no twin in another block.
    for op in block:
        if op.regions and not is_sealed(op):
            visible = {} if op.is_isolated or not op.is_registered else known
            inner_writes = [_visit_region(region, visible, doomed) for region in op.regions]
            if op.has_recursive_effects and any(inner_writes):  # So that a nest is not searched again at each level.
                reads.clear()
                writes = True
                continue
        if op.is_terminator:
            continue
        if op.is_unused and is_removable(op):
            doomed.append(op)
            continue
        table = positions if op.name == "linalg.index" else known
        if not op.is_pure or op.has_recursive_effects:
            effects = all_effects(op)
            kinds = {WRITE} if effects is None else {effect.kind for effect in effects}
            if WRITE in kinds:
                reads.clear()
                writes |= ALLOCATE not in kinds
            if kinds == {READ} and not op.has_recursive_effects:
                table = reads
            elif kinds:
                continue
        if op.regions and any(len(region.blocks) > 1 for region in op.regions):
            continue
        twin = table.setdefault(structure_key(op), op)
        if twin is not op:
            for old, new in zip(op.results, twin.results):
                old.replace_uses(new)
            doomed.append(op)
    return writes
