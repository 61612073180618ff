"""Changes where a buffer lives, as a script asks: from the heap to the stack, and from there to a global."""

from __future__ import annotations

from math import prod

from pyopt.dialects import memref
from pyopt.dialects.memref.allocation import is_allocation_scope
from pyopt.ir import UNIT, MemRefType, Symbols
from pyopt.ir.symbols import nearest_table
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.memref.lifetimes import only_free_of
from pyopt.transforms.memref.placement import bytes_per_element


def _is_smaller(type: MemRefType, limit: int) -> bool:
    size = bytes_per_element(type)
    return type.is_static and size is not None and size * prod(type.shape) < limit


def alloc_to_alloca(size_limit: int | None) -> Pattern:
    @pattern(memref.AllocOp)
    def alloc_freed_in_its_block(op: memref.AllocOp, rewriter: Rewriter) -> bool:
        """m = alloc; ...; dealloc(m) -> m = alloca; ..."""
        if size_limit and not _is_smaller(op.memref.memref_type, size_limit):
            return False
        free = only_free_of(op.memref)
        if free is None or not any(map(is_allocation_scope, op.ancestors())):
            return False
        rewriter.erase(free)
        return rewriter.replace(op, memref.AllocaOp.create(op.operands, op.result_types, dict(op.attrs)))

    return alloc_freed_in_its_block


def alloca_to_global(
    op: memref.AllocaOp, symbols: Symbols, rewriter: Rewriter
) -> tuple[memref.GetGlobalOp, memref.GlobalOp]:
    """For an alloca without operands, inside a module. All runs of it then share one buffer."""
    type, table = op.memref.memref_type, nearest_table(op)
    assert table is not None
    memory = memref.GlobalOp(
        sym_name="alloca", sym_visibility="private", global_type=type, initial_value=UNIT, alignment=op.alignment
    )
    memory.loc = op.loc
    name = symbols.insert(op, memory)
    table.regions[0].entry.insert(memory.detach())
    access = rewriter.move_to(op).insert(memref.GetGlobalOp(global_name=name, type=type))
    rewriter.replace(op, access)
    return access, memory
