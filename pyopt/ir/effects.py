"""What an op does besides computing its results, the ops in its regions included."""

from __future__ import annotations

from pyopt.ir.memory_effect import ALLOCATE, READ, Effect
from pyopt.ir.operation import Operation


def all_effects(root: Operation) -> list[Effect] | None:
    """The effects of an op and those that it runs. None if any is unknown."""
    found: list[Effect] = []
    pending = [root]
    while pending:
        op = pending.pop()
        effects = op.effects()
        if effects is None:
            return None
        found += effects
        if op.has_recursive_effects:
            pending += [inner for region in op.regions for block in region.blocks for inner in block]
    return found


def has_no_effects(op: Operation) -> bool:
    """MLIR: isMemoryEffectFree."""
    return (op.is_pure and not op.has_recursive_effects) or all_effects(op) == []


def only_reads(op: Operation) -> bool:
    effects = all_effects(op)
    return effects is not None and all(effect.kind == READ for effect in effects)


def can_run_anywhere(op: Operation) -> bool:
    """Whether running the op where it was not going to run is harmless. MLIR: isPure."""
    ops = op.walk() if op.has_recursive_effects else [op]
    return all(each.is_speculatable() for each in ops) and has_no_effects(op)


def is_removable(op: Operation) -> bool:
    """Whether nothing would miss the op if its results were unused."""
    if op.is_terminator or "sym_name" in op.attrs:
        return False
    if op.is_pure and not op.has_recursive_effects:
        return True
    return lasting_effect_in(op) is None


def lasting_effect_in(op: Operation) -> Operation | None:
    """The op, or one that it runs, that may do more than read and use memory of its own."""
    pending = [op]
    while pending:
        current = pending.pop()
        effects = current.effects()
        if effects is None:
            return current
        if effects:
            own = [value for kind, value in effects if kind == ALLOCATE and value is not None and value.op is current]
            if any(kind != READ and value not in own for kind, value in effects):
                return current
        if current.has_recursive_effects:
            for region in current.regions:
                for block in region.blocks:
                    pending += block
    return None


def is_dead(op: Operation) -> bool:
    """MLIR: isOpTriviallyDead."""
    return op.is_unused and is_removable(op)


def erase_dead_ops(root: Operation) -> None:
    for op in reversed(root.walk()[1:]):
        if op.parent is not None and is_dead(op):
            op.erase()
