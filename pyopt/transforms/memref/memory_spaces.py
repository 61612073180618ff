"""`-bubble-down-memory-space-casts`: lets ops work in the memory space that a cast to the default one hides."""

from __future__ import annotations

from pyopt.define import Op, ViewLike
from pyopt.dialects import memref
from pyopt.dialects.memref.access import AtomicRMWOp
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.vector.memory import Access as VectorAccess
from pyopt.ir import Operation, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Rewriter, apply_greedily, pattern
from pyopt.transforms.memref.accesses import SCALAR, TRANSFERS


def _cast_to_default_space(buffer: Value) -> memref.MemorySpaceCastOp | None:
    """Any other cast may be what makes the memory reachable at all."""
    cast = buffer.producer(memref.MemorySpaceCastOp)
    return cast if cast and memory_space(buffer.type) is None else None


@pattern(*SCALAR, AtomicRMWOp, VectorAccess, *TRANSFERS)
def access_of_space_cast(op: Op, rewriter: Rewriter) -> bool:
    """load(memory_space_cast(m)) -> load(m)"""
    at = op.operand_span("base" if op.dialect == "vector" else "memref").start
    if cast := _cast_to_default_space(op.operands[at]):
        op.set_operand(at, cast.source)
        rewriter.modified(cast)
    return cast is not None


@pattern(ViewLike)
def view_of_space_cast(op: ViewLike, rewriter: Rewriter) -> bool:
    """subview(memory_space_cast(m)) -> memory_space_cast(subview(m)), and likewise for the other views."""
    if op.dialect != "memref" or isinstance(op, memref.MemorySpaceCastOp | memref.ExtractStridedMetadataOp):
        return False
    cast = _cast_to_default_space(op.view_source)
    if cast is None:
        return False
    type = op.result.type.replace_fields(memory_space=memory_space(cast.source.type))
    view = rewriter(op.create([cast.source, *op.operands[1:]], [type], dict(op.attrs)))
    return rewriter.replace(op, memref.MemorySpaceCastOp(view, type=op.result.type))


class BubbleDownMemorySpaceCasts(Pass, name="bubble-down-memory-space-casts"):
    """Move each cast to the default memory space past the views, loads and stores that use it."""

    def run(self, op: Operation) -> None:
        options = GreedyOptions(match_upstream=self.settings.match_upstream)
        apply_greedily(op, [access_of_space_cast, view_of_space_cast], options)
