"""Spells out the arithmetic that views do on offsets, sizes and strides."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, memref
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.shaped.layouts import product
from pyopt.dialects.common.shaped.slices import Box, known_or, without
from pyopt.dialects.memref import ExtractStridedMetadataOp
from pyopt.dialects.memref.queries import STRIDED_MEMREF
from pyopt.ir import DYNAMIC, AffineExpr, Builder, Mixed, Operation, Value
from pyopt.ir.affine import Symbol
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Pattern, Rewriter, apply_greedily, pattern

ComputedView = memref.SubViewOp | memref.ExpandShapeOp | memref.CollapseShapeOp

S0, S1 = Symbol(0), Symbol(1)


def _subview_box(builder: Builder, op: memref.SubViewOp, source: Box) -> Box:
    strides = [affine.composed_apply(builder, S0 * S1, pair) for pair in zip(op.mixed_strides, source.strides)]
    total: AffineExpr = S0
    operands = list(source.offsets)
    for pair in zip(op.mixed_offsets, source.strides):
        total += Symbol(len(operands)) * Symbol(len(operands) + 1)
        operands += pair
    offset, dropped = affine.composed_apply(builder, total, operands), op.dropped_dims
    return Box([offset], without(op.mixed_sizes, dropped), without(strides, dropped))


def _expanded_group(
    builder: Builder, shape: Sequence[int], given: Sequence[Mixed], size: Mixed, stride: Mixed
) -> tuple[list[Mixed], list[Mixed]]:
    """The sizes and strides that one dimension of `size` and `stride` is split into."""
    static = product([extent for extent in shape if extent != DYNAMIC])
    if shape.count(DYNAMIC) > 1 or static == 0:
        sizes = known_or(shape, given)
        return sizes, [IndexMath(builder).product([stride, *sizes[dim + 1 :]]) for dim in range(len(sizes))]
    sizes = [affine.composed_apply(builder, S0 // static, [size]) if extent == DYNAMIC else extent for extent in shape]
    strides = []
    for dim in range(len(shape)):
        inner = product([extent for extent in shape[dim + 1 :] if extent != DYNAMIC])
        if DYNAMIC in shape[dim + 1 :]:
            strides.append(affine.composed_apply(builder, S0 * inner // static * S1, [size, stride]))
        else:
            strides.append(affine.composed_apply(builder, S0 * inner, [stride]))
    return sizes, strides


def _expanded_box(builder: Builder, op: memref.ExpandShapeOp, source: Box) -> Box:
    shape, given = op.result.memref_type.shape, op.mixed_output_shape
    if not op.reassociation:
        return Box(source.offsets, shape, shape)
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    for group, size, stride in zip(op.reassociation, source.sizes, source.strides):
        dims = slice(group[0], group[-1] + 1)
        group_sizes, group_strides = _expanded_group(builder, shape[dims], given[dims], size, stride)
        sizes += group_sizes
        strides += group_strides
    return Box(source.offsets, sizes, strides)


def _collapsed_stride(builder: Builder, op: memref.CollapseShapeOp, dim: int, source: Box) -> Mixed:
    """That of the innermost dimension of the group whose size is not 1, which a dynamic size may turn out to be."""
    group, type, strides = op.reassociation[dim], op.src.memref_type, source.strides
    if stepping := [each for each in group if type.shape[each] != 1]:
        first = max((each for each in stepping if type.shape[each] != DYNAMIC), default=stepping[0])
        if memref.has_identity_layout(type):
            first = stepping[-1]
        stride = strides[first]
        for each in stepping[stepping.index(first) + 1 :]:
            is_unit = builder(
                arith.CmpIOp(arith.as_value(builder, source.sizes[each]), arith.constant(builder, 1), predicate="eq")
            )
            stride = builder(
                arith.SelectOp(is_unit, arith.as_value(builder, stride), arith.as_value(builder, strides[each]))
            )
        return stride
    # No step is ever taken, so any stride will do that agrees with the result's type.
    wanted = memref.strides_and_offset(op.result.memref_type).strides[dim]
    dynamic = (strides[each] for each in group if isinstance(strides[each], Value))
    return next(dynamic, strides[group[0]]) if wanted == DYNAMIC else wanted


def _collapsed_box(builder: Builder, op: memref.CollapseShapeOp, source: Box) -> Box:
    sizes = [
        IndexMath(builder).product([source.sizes[dim] for dim in group]) if size == DYNAMIC else size
        for size, group in zip(op.result.memref_type.shape, op.reassociation)
    ]
    return Box(source.offsets, sizes, [_collapsed_stride(builder, op, dim, source) for dim in range(len(sizes))])


def view_metadata(builder: Builder, op: ComputedView) -> tuple[Value, Box]:
    """The buffer, offset, sizes and strides of a view, computed from those of its source."""
    source = builder.insert(ExtractStridedMetadataOp(op.view_source))
    if isinstance(op, memref.SubViewOp):
        box = _subview_box(builder, op, source.known_box)
    elif isinstance(op, memref.ExpandShapeOp):
        box = _expanded_box(builder, op, source.known_box)
    else:
        box = _collapsed_box(builder, op, source.known_box)
    type = op.result.memref_type
    strides, offset = memref.strides_and_offset(type)
    return source.base_buffer, Box(*map(known_or, ([offset], type.shape, strides), box))


@pattern(memref.SubViewOp, memref.ExpandShapeOp, memref.CollapseShapeOp)
def view_as_reinterpret_cast(op: ComputedView, rewriter: Rewriter) -> bool:
    """view(m) -> reinterpret_cast(base_buffer(m), computed offset, sizes and strides)"""
    buffer, ((offset,), sizes, strides) = view_metadata(rewriter, op)
    if isinstance(offset, int) and offset < 0:
        offset = arith.constant(rewriter, offset)
    return rewriter.replace(op, memref.ReinterpretCastOp.build(buffer, offset, sizes, strides, op.result.type))


def _replace_metadata(rewriter: Rewriter, op: ExtractStridedMetadataOp, buffer: Value, box: Box) -> bool:
    return rewriter.replace(op, [buffer, *(arith.as_value(rewriter, item) for items in box for item in items)])


@pattern(ExtractStridedMetadataOp)
def metadata_of_view(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """metadata(view(m)) -> arithmetic on metadata(m)"""
    view = op.source.op
    return isinstance(view, ComputedView) and _replace_metadata(rewriter, op, *view_metadata(rewriter, view))


@pattern(ExtractStridedMetadataOp)
def metadata_of_new_memory(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """metadata(alloc(sizes)) -> the sizes and their row-major strides, and likewise for a global."""
    source, type = op.source.op, op.source.memref_type
    if not isinstance(source, memref.Allocation | memref.GetGlobalOp) or not memref.has_identity_layout(type):
        return False
    sizes: Sequence[Mixed] = source.mixed_sizes if isinstance(source, memref.Allocation) else type.shape
    strides = [IndexMath(rewriter).product(sizes[dim + 1 :]) for dim in reversed(range(type.rank))][::-1]
    buffer = op.source
    if type is not op.base_buffer.type:
        buffer = rewriter(memref.ReinterpretCastOp.build(buffer, 0, [], [], op.base_buffer.type))
    return _replace_metadata(rewriter, op, buffer, Box([0], sizes, strides))


@pattern(ExtractStridedMetadataOp)
def metadata_of_reinterpret_cast(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """metadata(reinterpret_cast(m, box)) -> base_buffer(m), box"""
    cast = op.source.producer(memref.ReinterpretCastOp)
    if not cast or not STRIDED_MEMREF(cast.source.type):
        return False
    return _replace_metadata(rewriter, op, rewriter.insert(ExtractStridedMetadataOp(cast.source)).base_buffer, cast.box)


@pattern(ExtractStridedMetadataOp)
def metadata_of_same_memref(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """metadata(assume_alignment(m)) -> metadata(m), and likewise for a cast of the memory space."""
    view = op.source.op
    if not isinstance(view, memref.AssumeAlignmentOp | memref.MemorySpaceCastOp):
        return False
    buffer, *rest = rewriter.insert(ExtractStridedMetadataOp(view.view_source)).results
    if isinstance(view, memref.MemorySpaceCastOp):
        buffer = rewriter(memref.MemorySpaceCastOp(buffer, type=op.base_buffer.type))
    return rewriter.replace(op, [buffer, *rest])


@pattern(ExtractStridedMetadataOp)
def metadata_of_base_buffer(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """metadata(base_buffer(m)) -> base_buffer(m), 0"""
    is_buffer = isinstance(op.source.op, ExtractStridedMetadataOp)
    return is_buffer and _replace_metadata(rewriter, op, op.source, Box([0], [], []))


@pattern(memref.ExtractAlignedPointerAsIndexOp)
def pointer_of_view(op: memref.ExtractAlignedPointerAsIndexOp, rewriter: Rewriter) -> bool:
    """pointer(view(m)) -> pointer(m), for the views that move the offset and not the pointer."""
    view = op.source.op
    if not isinstance(view, memref.SubViewOp | memref.ReinterpretCastOp):
        return False
    op.source = view.source
    rewriter.modified(view)
    return True


RESOLVE_METADATA: list[Pattern] = [
    metadata_of_view,
    metadata_of_new_memory,
    metadata_of_reinterpret_cast,
    metadata_of_same_memref,
    metadata_of_base_buffer,
    pointer_of_view,
]
"""These answer questions about views, and leave the views themselves."""

PATTERNS = [view_as_reinterpret_cast, *RESOLVE_METADATA]


class ExpandStridedMetadata(Pass, name="expand-strided-metadata"):
    """Turn subviews and reshapes of memrefs into reinterpret_cast, with explicit offsets, sizes and strides."""

    def run(self, op: Operation) -> None:
        apply_greedily(op, PATTERNS, GreedyOptions(match_upstream=self.settings.match_upstream))
