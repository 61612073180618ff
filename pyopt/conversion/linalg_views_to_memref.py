"""Lowers linalg's view layer to memref and scf.

A buffer becomes a memref of rank 1, and a view a memref whose sizes, strides and offset are all dynamic. A range
dissolves into its three numbers; one that crosses a call or a branch travels as a `vector<3xindex>`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pyopt.dialects import arith, memref, scf, vector
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.slices import Box
from pyopt.dialects.linalg import views
from pyopt.dialects.linalg.view_types import BufferType, RangeType, ViewType
from pyopt.ir import DYNAMIC, FunctionType, Mixed, Operation, Type, TypeAttr, Value, VectorType, index
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.support.caching import remembered
from pyopt.transforms.linalg.slice_layouts import LayoutWidener, promises_too_much

_PACKED_RANGE = VectorType((3,), index)


@remembered
def lowered_type(type: Type) -> Type:
    if isinstance(type, BufferType | ViewType):
        return type.as_memref()
    if isinstance(type, FunctionType):
        return FunctionType(tuple(map(lowered_type, type.inputs)), tuple(map(lowered_type, type.results)))
    return _PACKED_RANGE if isinstance(type, RangeType) else type


def _lower_types(op: Operation) -> None:
    for value in (*op.results, *(arg for region in op.regions for block in region.blocks for arg in block.args)):
        value.type = lowered_type(value.type)
    op.attrs.update(
        {key: TypeAttr(lowered_type(attr.type)) for key, attr in op.attrs.items() if type(attr) is TypeAttr}
    )


class Bounds(NamedTuple):
    start: Value
    end: Value
    step: Value

    @staticmethod
    def of(rewriter: Rewriter, range_value: Value) -> Bounds:
        if made := range_value.producer(views.RangeOp):
            return Bounds(*made.operands)
        return Bounds(*(rewriter(vector.ExtractOp.build(range_value, [at])) for at in range(3)))

    def size(self, rewriter: Rewriter) -> Value:
        """How many indices the range has."""
        distance = rewriter.folded(arith.SubIOp(self.end, self.start))
        length = rewriter.folded(arith.MaxSIOp(distance, arith.constant(rewriter, 0)))
        return rewriter.folded(arith.CeilDivSIOp(length, self.step))


def _view(op: views.ViewOp, rewriter: Rewriter) -> object:
    offset, extent = arith.constant(rewriter, 0), arith.constant(rewriter, 1)
    sizes: list[Value] = []
    strides: list[Value] = []
    for bounds in reversed([Bounds.of(rewriter, each) for each in op.ranges]):
        sizes.insert(0, bounds.size(rewriter))
        strides.insert(0, rewriter.folded(arith.MulIOp(extent, bounds.step)))
        offset = rewriter.folded(arith.AddIOp(offset, rewriter.folded(arith.MulIOp(extent, bounds.start))))
        extent = rewriter.folded(arith.MulIOp(extent, bounds.end))
    return rewriter.replace(op, memref.ReinterpretCastOp.build(op.buffer, offset, sizes, strides))


def _slice(op: views.SliceOp, rewriter: Rewriter) -> object:
    offsets: list[Mixed] = []
    sizes: list[Mixed] = []
    steps: list[Mixed] = []
    for dim, indexing in enumerate(op.indexings):
        if indexing.type is index:
            start, size, step = indexing, None, None
        else:
            start, end, step = Bounds.of(rewriter, indexing)
            limit = arith.as_value(rewriter, memref.size_of(rewriter, op.base, dim))
            size = Bounds(start, rewriter.folded(arith.MinSIOp(end, limit)), step).size(rewriter)
        offsets.append(0 if start.constant_int == 0 else start)
        sizes.append(size or 1)
        steps.append(simplified(step or 1))
    shape = (DYNAMIC,) * op.result.memref_type.rank
    type = memref.SubViewOp.reduced_type(shape, op.base.memref_type, Box(offsets, sizes, steps))
    return replace_with_cast(rewriter, op, memref.SubViewOp.build(op.base, offsets, sizes, steps, type))


def _for(op: views.ForOp, rewriter: Rewriter) -> object:
    with rewriter.at(op.body.terminator):
        rewriter.replace(op.body.terminator, scf.YieldOp())
    return rewriter.replace(op, scf.ForOp.create(op.operands, (), dict(op.attrs), [op.regions[0].take()]))


def _size(op: Operation, rewriter: Rewriter, dim: int) -> object:
    return rewriter.replace(op, arith.as_value(rewriter, memref.size_of(rewriter, op.operands[0], dim)))


_LOWERINGS: dict[type[Operation], Callable[[Any, Rewriter], object]] = {
    views.ViewOp: _view,
    views.SliceOp: _slice,
    views.ForOp: _for,
    views.DimOp: lambda op, rewriter: _size(op, rewriter, op.dimension),
    views.BufferSizeOp: lambda op, rewriter: _size(op, rewriter, 0),
    views.BufferAllocOp: lambda op, rewriter: rewriter.replace(
        op, memref.AllocOp(op.operands, alignment=op.alignment, type=op.buffer.type)
    ),
    views.BufferDeallocOp: lambda op, rewriter: rewriter.replace(op, memref.DeallocOp(op.buffer)),
    views.LoadOp: lambda op, rewriter: rewriter.replace(op, memref.LoadOp(op.view, op.indices)),
    views.StoreOp: lambda op, rewriter: rewriter.replace(op, memref.StoreOp(op.value, op.view, op.indices)),
}


def _casts_of_views(ops: Sequence[Operation]) -> list[Operation]:
    """Tiling reaches the memref that a view stands for through such a cast."""
    return [
        op
        for op in ops
        if isinstance(op, UnrealizedConversionCastOp)
        and op.operand_types != op.result_types
        and list(map(lowered_type, op.operand_types)) == list(map(lowered_type, op.result_types))
    ]


def lower_views(root: Operation) -> None:
    ops = root.walk()
    casts = _casts_of_views(ops)
    for op in ops:
        _lower_types(op)
    LayoutWidener(root).widen([op.result for op in ops if isinstance(op, views.SliceOp) and promises_too_much(op)])
    rewriter = Rewriter()
    for op in ops:
        if lower := _LOWERINGS.get(type(op)):
            lower(op, rewriter.move_to(op))
    for op in casts:
        rewriter.replace(op, op.operands)
    for op in ops:
        if isinstance(op, views.RangeOp):
            if op.result.uses:
                rewriter.move_to(op).replace(op, vector.FromElementsOp(op.operands, type=_PACKED_RANGE))
            else:
                rewriter.erase(op)


class LowerViews(Pass, name="linalg-lower-views"):
    """Lower linalg's buffers, ranges, views and linalg.for to memref and scf."""

    def run(self, op: Operation) -> None:
        lower_views(op)
