"""Spells `memref.realloc` and `memref.reshape` with simpler ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref
from pyopt.dialects.arith.index_math import as_index
from pyopt.dialects.scf.building import choose
from pyopt.ir import DYNAMIC, MemRefType, Mixed, Operation, Value
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Rewriter, apply_once, pattern


class ExpandRealloc(Pass, name="expand-realloc"):
    """Replace memref.realloc by a copy into a new buffer if it grows, and by a view if it does not."""

    emit_deallocs = Option(True, "Free the old buffer after the copy")

    def run(self, op: Operation) -> None:
        for realloc in list(op.find(memref.ReallocOp)):
            _expand_realloc(realloc, Rewriter(realloc), self.emit_deallocs)


def _expand_realloc(op: memref.ReallocOp, rewriter: Rewriter, frees: bool) -> None:
    type = op.result.memref_type
    old: Mixed = op.source.memref_type.shape[0]
    if old == DYNAMIC:
        old = rewriter(memref.DimOp(op.source, arith.constant(rewriter, 0)))
    new: Mixed = op.dynamic_result_size or type.shape[0]

    def grown() -> Sequence[Value]:
        buffer = rewriter(memref.AllocOp(op.operands[1:], alignment=op.alignment, type=type))
        # Where both lengths are static and it does not grow, this never runs, but must be valid.
        is_possible = not (isinstance(old, int) and isinstance(new, int) and old > new)
        if is_possible:
            rewriter.insert(memref.CopyOp(op.source, rewriter(memref.SubViewOp.build(buffer, [0], [old], [1]))))
        if frees:
            rewriter.insert(memref.DeallocOp(op.source))
        return [buffer]

    def cut() -> Sequence[Value]:
        return [rewriter(memref.ReinterpretCastOp.build(op.source, 0, [new], [1], type))]

    grows = rewriter(arith.CmpIOp(arith.as_value(rewriter, old), arith.as_value(rewriter, new), predicate="ult"))
    rewriter.replace(op, choose(rewriter, grows, grown, cut))


@pattern(memref.ReshapeOp)
def expand_reshape(op: memref.ReshapeOp, rewriter: Rewriter) -> bool:
    """reshape(source, shape) -> reinterpret_cast(source) with the loaded sizes and row-major strides"""
    type = op.result.type
    if not isinstance(type, MemRefType):
        return False
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    stride: Mixed = 1
    for dim in reversed(range(type.rank)):
        size: Mixed = type.shape[dim]
        if size == DYNAMIC:
            size = as_index(rewriter, rewriter(memref.LoadOp(op.shape, [arith.constant(rewriter, dim)])))
        else:
            arith.as_value(rewriter, size)  # Unused, but FileCheck tests written for MLIR expect it.
        sizes.insert(0, size)
        strides.insert(0, stride)
        if dim and isinstance(stride, int) and isinstance(size, int):
            stride *= size
        elif dim:
            stride = rewriter(arith.MulIOp(arith.as_value(rewriter, stride), arith.as_value(rewriter, size)))
    return rewriter.replace(op, memref.ReinterpretCastOp.build(op.source, 0, sizes, strides, type))


class ExpandMemRefOps(Pass, name="memref-expand"):
    """Replace each memref.reshape to a known rank by a memref.reinterpret_cast."""

    def run(self, op: Operation) -> None:
        apply_once(op, [expand_reshape])
