"""Allocations and their scopes."""

from __future__ import annotations

from pyopt.dialects.common.mixed import dynamic_part, static_part
from pyopt.dialects.common.shaped.casting import more_static_sizes, replace_with_cast
from pyopt.dialects.memref import (
    AllocaOp,
    AllocaScopeOp,
    Allocation,
    DeallocOp,
    ReallocOp,
    StoreOp,
    is_allocation_scope,
)
from pyopt.ir import Operation
from pyopt.rewrite import Rewriter, canonicalizes


@canonicalizes(Allocation)
def constant_sizes(op: Allocation, rewriter: Rewriter) -> bool:
    """alloc(4) : ? -> cast(alloc() : 4)"""
    old = op.memref.memref_type
    sizes = more_static_sizes(old.shape, op.dynamic_sizes)
    if sizes is None:
        return False
    new = type(op)(
        dynamic_part(sizes), op.symbol_operands, alignment=op.alignment, type=old.with_shape(static_part(sizes))
    )
    return replace_with_cast(rewriter, op, new)


@canonicalizes(Allocation, ReallocOp)
def never_read(op: Operation, rewriter: Rewriter) -> bool:
    """Memory that is only stored to and freed goes, with those ops."""
    memref = op.result
    if not all(
        isinstance(user, DeallocOp) or (isinstance(user, StoreOp) and user.value is not memref) for user in memref.uses
    ):
        return False
    for user in memref.users:
        rewriter.erase(user)
    return rewriter.erase(op)


def _may_allocate_on_stack(scope: Operation) -> bool:
    """Apart from what the scopes inside free themselves."""
    pending = [scope]
    while pending:
        for op in (op for region in pending.pop().regions for block in region.blocks for op in block):
            if isinstance(op, AllocaOp) or (not op.has_recursive_effects and op.effects() is None):
                return True
            if not is_allocation_scope(op):
                pending.append(op)
    return False


def _ends_its_region(op: Operation) -> bool:
    region = op.block.parent
    return region is not None and len(region.blocks) == 1 and op.next is not None and op.next is op.block.last


@canonicalizes(AllocaScopeOp)
def needless_scope(op: AllocaScopeOp, rewriter: Rewriter) -> bool:
    """alloca_scope { body } -> body, when it has nothing to free or the scope around it ends there too."""
    ends_scope = op.parent_op is not None and is_allocation_scope(op.parent_op) and _ends_its_region(op)
    return (ends_scope or not _may_allocate_on_stack(op)) and rewriter.replace(op, rewriter.move_body(op.body))


@canonicalizes(AllocaScopeOp)
def hoist_to_outer_scope(op: AllocaScopeOp, rewriter: Rewriter) -> bool:
    """An alloca moves out to the next scope, when nothing runs between the ends of the two."""
    outermost: Operation = op
    for outer in op.ancestors():
        if not _ends_its_region(outermost):
            return False
        if is_allocation_scope(outer):
            break
        outermost = outer
    else:
        return False
    if outermost is op:
        return False
    movable = [alloca for alloca in op.find(AllocaOp) if not any(map(outermost.defines, alloca.operands))]
    for alloca in movable:
        rewriter.replace(alloca, rewriter.move_to(outermost).clone(alloca))
    return bool(movable)
