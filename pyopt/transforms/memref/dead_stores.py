"""Erases the buffers that are written and never read."""

from __future__ import annotations

from pyopt.define import ViewLike
from pyopt.dialects import memref
from pyopt.ir import READ, Operation, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.memref.accesses import statement


def _only_overwrites(op: Operation, buffer: Value) -> bool:
    """Whether all that it does is to write or free the buffer, with what it may read elsewhere."""
    effects = op.effects()
    if not effects or op.results or op.regions or op.is_terminator or buffer.uses[op] > 1:
        return False
    is_touched = any(value is buffer for _, value in effects)
    return is_touched and all((kind == READ) != (value is buffer) for kind, value in effects)


def _users_if_unread(buffer: Value) -> list[Operation] | None:
    """Each view comes before its own users."""
    aliases, found = [buffer], []
    for alias in aliases:
        for user in alias.uses:
            if isinstance(user, ViewLike) and user.view_source is alias:
                if any(result.uses for result in user.results[1:]):
                    return None
                aliases.append(user.results[0])
            elif not _only_overwrites(user, alias):
                return None
            found.append(statement(user))
    return found


def erase_dead_allocations(root: Operation, rewriter: Rewriter) -> None:
    for allocation in root.find(memref.Allocation):
        if (users := _users_if_unread(allocation.memref)) is not None:
            for op in [*reversed(users), allocation]:
                rewriter.erase(op)
