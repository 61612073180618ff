"""Keeps a loop from using more of the stack with each iteration.

Memory of a fixed size that no later iteration can see gets one slot for the whole function. Any other is given back at
the end of each iteration, if nothing carries it out of the loop's body.
"""

from __future__ import annotations

from pyopt.define import LoopLike
from pyopt.dialects import llvm
from pyopt.ir import Block, Builder, MemRefType, Operation, UnrankedMemRefType, Value, is_memref
from pyopt.passes.base import Pass

_HIDES_MEMORY = ("memref.extract_aligned_pointer_as_index", "builtin.unrealized_conversion_cast")


class BoundStackUse(Pass, name="bound-stack-use"):
    """Give stack memory back at the end of each `memref.alloca_scope` and loop iteration, and dissolve the scopes."""

    def run(self, op: Operation) -> None:
        wanted: dict[Block, None] = {}
        barred: set[Block] = set()
        ops = op.walk()
        for value in (result for each in ops for result in each.results if _grows_stack(result)):
            carriers = _carriers(value)
            for body in _scopes_around(value):
                if carriers is not None and body.terminator not in carriers:
                    wanted[body] = None
                    break
                barred.add(body)
        for body in wanted:
            if body not in barred:
                enclose_in_stack_mark(body)
        for scope in reversed(ops):
            if scope.name == "memref.alloca_scope":
                dissolve(scope)


def enclose_in_stack_mark(body: Block) -> None:
    builder = Builder(body.terminator)
    mark = builder.move_to_start(body)(llvm.StackSaveOp(type=llvm.ptr))
    builder.move_to(body.terminator).insert(llvm.StackRestoreOp(mark))


def dissolve(scope: Operation) -> None:
    """Puts the one block of an op in its place."""
    *body, terminator = scope.regions[0].entry
    for inner in body:
        inner.move_before(scope)
    for result, value in zip(scope.results, terminator.operands):
        result.replace_uses(value)
    scope.erase()


def can_share_slot(value: Value) -> bool:
    """Whether only the latest of the memrefs that an op has given is ever used."""
    block = value.block
    return block is not None and ((block.is_entry and not _scopes_around(value)) or _carriers(value) == set())


def _grows_stack(value: Value) -> bool:
    op, type = value.op, value.type
    if op is None or not is_memref(type):
        return False
    if op.name == "memref.alloca":
        return bool(op.operands) or _carriers(value) != set()
    if op.name == "memref.cast" and isinstance(op.operands[0].type, MemRefType):
        return isinstance(type, UnrankedMemRefType) and _carriers(value) != set()
    return isinstance(type, UnrankedMemRefType) and op.name in ("func.call", "func.call_indirect", "memref.reshape")


def _scopes_around(value: Value) -> list[Block]:
    """The bodies of the loops and scopes that a value is defined in, innermost first."""
    bodies, block = [], value.block
    while block is not None and (owner := block.parent_op) is not None and not owner.is_isolated:
        if isinstance(owner, LoopLike) or owner.name == "memref.alloca_scope":
            bodies.append(block)
        block = owner.parent
    return bodies


def _carriers(memory: Value) -> set[Operation] | None:
    """The terminators that pass on the memref or a view of it. None if it goes where it cannot be followed."""
    carriers: set[Operation] = set()
    seen, pending = {memory}, [memory]
    while pending:
        value = pending.pop()
        for user in value.uses:
            if user.name in _HIDES_MEMORY or (user.name == "memref.store" and user.operands[0] is value):
                return None
            receiver = user
            if user.is_terminator:
                carriers.add(user)
                owner = user.parent_op
                receiver = user if user.successors or owner is None or owner.is_isolated else owner
            blocks = [*user.successors, *(block for region in receiver.regions for block in region.blocks)]
            for alias in (*receiver.results, *(arg for block in blocks for arg in block.args)):
                if is_memref(alias.type) and alias not in seen:
                    seen.add(alias)
                    pending.append(alias)
    return carriers
