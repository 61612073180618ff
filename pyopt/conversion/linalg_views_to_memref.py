"""Lowers linalg's view layer to memref and scf.

A buffer becomes a memref of rank 1, and a view a memref whose sizes, strides and offset are all dynamic. A range
dissolves into its three numbers; one that crosses a call or a branch travels as a `vector<3xindex>`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from pyopt.define import OpTable
from pyopt.dialects import arith, memref, scf, vector
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.slices import Box
from pyopt.dialects.linalg import views
from pyopt.dialects.linalg.view_types import BufferType, RangeType, ViewType
from pyopt.ir import DYNAMIC, Mixed, Operation, Type, Value, VectorType, index
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.retyping import convert_types
from pyopt.rewrite.type_converter import TypeConverter
from pyopt.transforms.linalg.slice_layouts import LayoutWidener, promises_too_much

_PACKED_RANGE = VectorType((3,), index)


LOWERINGS: OpTable[Callable[[Any, Rewriter], object]] = OpTable()


def _lowered_type(type: Type) -> Type | None:
    if isinstance(type, BufferType | ViewType):
        return type.as_memref()
    return _PACKED_RANGE if isinstance(type, RangeType) else None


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


@LOWERINGS.register(views.ViewOp)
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


@LOWERINGS.register(views.SliceOp)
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


@LOWERINGS.register(views.ForOp)
def _for(op: views.ForOp, rewriter: Rewriter) -> object:
    with rewriter.at(op.body.terminator):
        rewriter.replace(op.body.terminator, scf.YieldOp())
    return rewriter.replace(op, scf.ForOp.create(op.operands, (), dict(op.attrs), [op.regions[0].take()]))


@LOWERINGS.register(views.DimOp, views.BufferSizeOp)
def _size(op: views.DimOp | views.BufferSizeOp, rewriter: Rewriter) -> object:
    dim = op.dimension if isinstance(op, views.DimOp) else 0
    return rewriter.replace(op, arith.as_value(rewriter, memref.size_of(rewriter, op.operands[0], dim)))


@LOWERINGS.register(views.BufferAllocOp)
def _alloc(op: views.BufferAllocOp, rewriter: Rewriter) -> object:
    return rewriter.replace(op, memref.AllocOp(op.operands, alignment=op.alignment, type=op.buffer.type))


@LOWERINGS.register(views.BufferDeallocOp)
def _dealloc(op: views.BufferDeallocOp, rewriter: Rewriter) -> object:
    return rewriter.replace(op, memref.DeallocOp(op.buffer))


@LOWERINGS.register(views.LoadOp)
def _load(op: views.LoadOp, rewriter: Rewriter) -> object:
    return rewriter.replace(op, memref.LoadOp(op.view, op.indices))


@LOWERINGS.register(views.StoreOp)
def _store(op: views.StoreOp, rewriter: Rewriter) -> object:
    return rewriter.replace(op, memref.StoreOp(op.value, op.view, op.indices))


def lower_views(root: Operation) -> None:
    """All types change first, since the layout of a slice depends on every place that it flows to."""
    convert_types(root, ConversionRewriter(TypeConverter(_lowered_type), UnrealizedConversionCastOp))
    ops = root.walk()
    LayoutWidener(root).widen([op.result for op in ops if isinstance(op, views.SliceOp) and promises_too_much(op)])
    rewriter = Rewriter()
    for op in ops:
        if lower := LOWERINGS.find(type(op)):
            lower(op, rewriter.move_to(op))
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
