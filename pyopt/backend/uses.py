"""What a function may do with the memory of a memref argument."""

from collections.abc import Iterator
from typing import NamedTuple

from pyopt.define import AsksShape, DestinationStyle, ViewLike
from pyopt.dialects.memref import Allocation, underlying
from pyopt.ir import READ, Block, Operation, Value, is_memref, is_tensor
from pyopt.ir.effects import all_effects


class Use(NamedTuple):
    """The defaults claim nothing."""

    reads: bool = True
    writes: bool = True
    is_read_first: bool = False
    """Whether it is only read, and by no op later than the first that may write to any argument."""


def memref_uses(entry: Block) -> list[Use]:
    """For each argument of a function."""
    if not any(is_memref(argument.type) for argument in entry.args):
        return [Use()] * len(entry.args)
    early: set[Operation] = set()
    for op in entry:
        if _writes_outside(op):
            early.add(op)
            break
        early.update(op.walk())
    return [_use(argument, early) if is_memref(argument.type) else Use() for argument in entry.args]


def _use(argument: Value, early: set[Operation]) -> Use:
    reads, writes, is_early = False, False, True
    for view, user in _accesses(argument):
        kinds = {kind for kind, value in user.effects() or () if value is view}
        passes_on = any(is_memref(result.type) or is_tensor(result.type) for result in user.results)
        is_stored = not isinstance(user, DestinationStyle) and user.operands.count(view) > len(kinds)
        if passes_on or is_stored:
            return Use()
        reads |= READ in kinds
        writes |= bool(kinds - {READ})
        is_early &= user in early
    return Use(reads, writes, is_early and not writes)


def _accesses(memref: Value) -> Iterator[tuple[Value, Operation]]:
    """Each view of a memref, with each op that does more than describe it."""
    views = [memref]
    for view in views:
        for user in view.uses:
            if isinstance(user, ViewLike) and user.view_source is view:
                views.append(user.results[0])
            elif not isinstance(user, AsksShape):
                yield view, user


def _writes_outside(op: Operation) -> bool:
    effects = all_effects(op)
    return effects is None or any(kind != READ and not (value and _is_own(value)) for kind, value in effects)


def _is_own(memref: Value) -> bool:
    return isinstance(underlying(memref).op, Allocation)
