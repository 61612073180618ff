"""Folds of the view layer. They go by the names of ops, so that only a program with views loads those."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.common.shaped.layouts import is_strided
from pyopt.dialects.linalg.view_types import BufferType
from pyopt.ir import DYNAMIC, IntegerAttr, MemRefType, index
from pyopt.rewrite import Folded, folds

if TYPE_CHECKING:
    from pyopt.dialects.linalg.views import BufferSizeOp, SliceOp


@folds("linalg.slice")
def slice_of_cast(op: SliceOp) -> Folded:
    """slice(memref.cast(m)) -> slice(m), when m is ranked."""
    cast = op.base.op
    source = cast.operands[0] if cast and cast.name == "memref.cast" else None
    if source is None or not isinstance(source.type, MemRefType) or not is_strided(source.type):
        return False
    op.set_operand(0, source)
    return True


@folds("linalg.buffer_size")
def known_buffer_size(op: BufferSizeOp) -> Folded:
    """buffer_size(buffer_alloc(n)) -> n, and the size that a type tells."""
    if isinstance(type := op.buffer.type, BufferType) and type.size != DYNAMIC:
        return IntegerAttr(type.size, index)
    alloc = op.buffer.op
    return alloc.operands[0] if alloc and alloc.name == "linalg.buffer_alloc" and alloc.operands else None
