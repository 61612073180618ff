"""Folds of the view layer."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects.linalg.view_types import BufferType
from pyopt.dialects.linalg.views import BufferAllocOp, BufferSizeOp, SliceOp
from pyopt.dialects.shaped.layouts import is_strided
from pyopt.ir import DYNAMIC, IntegerAttr, MemRefType, index
from pyopt.rewrite import Folded, folds


@folds(SliceOp)
def slice_of_cast(op: SliceOp) -> Folded:
    """slice(memref.cast(m)) -> slice(m), when m is ranked."""
    cast = op.base.producer(memref.CastOp)
    if cast is None or not isinstance(cast.source.type, MemRefType) or not is_strided(cast.source.type):
        return False
    op.set_operand(0, cast.source)
    return True


@folds(BufferSizeOp)
def known_buffer_size(op: BufferSizeOp) -> Folded:
    """buffer_size(buffer_alloc(n)) -> n, and the size that a type tells."""
    if isinstance(type := op.buffer.type, BufferType) and type.size != DYNAMIC:
        return IntegerAttr(type.size, index)
    alloc = op.buffer.producer(BufferAllocOp)
    return alloc.size if alloc else None
