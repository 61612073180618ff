"""Makes loads and stores go to the memref behind a view, with the view's arithmetic in their indices."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import Op
from pyopt.dialects import affine, arith, memref, vector
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.slices import Box, without
from pyopt.ir import AffineMap, Builder, Mixed, Operation, Value, VectorType
from pyopt.ir.affine import Dim, Symbol
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Pattern, Rewriter, apply_greedily, pattern
from pyopt.transforms.memref.accesses import (
    CONTIGUOUS,
    SCALAR,
    Access,
    ContiguousAccess,
    ScalarAccess,
    Transfer,
    accessed,
    set_place,
    statement,
)


def _redirect(rewriter: Rewriter, op: Access, view: Op, indices: Sequence[Mixed]) -> bool:
    """Makes the op access the source of `view`."""
    set_place(op, view.operands[0], [arith.as_value(rewriter, item) for item in indices])
    rewriter.modified(view)
    return True


def _spanned_dims(op: Access) -> list[int]:
    """The dimensions of the memref along which the op may reach more than one element, outermost first."""
    if isinstance(op, ScalarAccess):
        return []
    type = accessed(op).memref_type
    if isinstance(op, Transfer):
        dims = op.permutation_map.dim_positions
    elif isinstance(type.element, VectorType) or op.vector_type.rank > type.rank:
        return []
    else:
        dims = tuple(range(type.rank - op.vector_type.rank, type.rank))
    return [dim for dim, size in zip(dims, op.vector_type.dims) if dim is not None and size != (1, False)]


def _stays_contiguous(op: Access, source: Value, new_dims: Sequence[int]) -> bool:
    """Whether a vector load or store can go to `source`, where each old dimension is the one in `new_dims`."""
    if not isinstance(op, ContiguousAccess):
        return True
    type, spanned = source.memref_type, _spanned_dims(op)
    shift = type.rank - len(new_dims)
    if isinstance(op, vector.LoadOp | vector.StoreOp):
        needs_unit_stride = spanned or isinstance(type.element, VectorType)
        if op.vector_type.rank > type.rank and not isinstance(type.element, VectorType):
            return False
        if needs_unit_stride and not memref.has_unit_inner_stride(type):
            return False
    return all(new_dims[dim] == dim + shift for dim in spanned)


def subview_indices(builder: Builder, view: memref.SubViewOp, indices: Sequence[Mixed]) -> list[Mixed]:
    """The indices in a subview's source of the element that it has at `indices`."""
    given, dropped = iter(indices), view.dropped_dims
    position = Symbol(0) + Symbol(1) * Symbol(2)
    return [
        affine.composed_apply(builder, position, [offset, 0 if dim in dropped else next(given), stride])
        for dim, (offset, stride) in enumerate(zip(view.mixed_offsets, view.mixed_strides))
    ]


@pattern(*SCALAR, *CONTIGUOUS, vector.TransferReadOp, vector.TransferWriteOp)
def access_of_subview(op: Access, rewriter: Rewriter) -> bool:
    """load(subview(m, offsets, strides), i) -> load(m, offsets + i * strides)"""
    view = accessed(op).producer(memref.SubViewOp)
    if not view:
        return False
    rank = view.source.memref_type.rank
    kept = without(range(rank), view.dropped_dims)
    if any(simplified(view.mixed_strides[kept[dim]]) != 1 for dim in _spanned_dims(op)):
        return False
    if not _stays_contiguous(op, view.source, kept):
        return False
    if isinstance(op, Transfer):
        if op.has_out_of_bounds_dim or not view.has_unit_strides:
            return False
        op.permutation_map = op.permutation_map.replace([Dim(dim) for dim in kept], (), rank, 0)
    with rewriter.at(statement(op)):
        return _redirect(rewriter, op, view, subview_indices(rewriter, view, op.indices))


def expanded_indices(
    builder: Builder, view: memref.ExpandShapeOp, indices: Sequence[Value], in_bounds: bool
) -> list[Value]:
    sizes = view.mixed_output_shape
    return [
        builder(affine.AffineLinearizeIndexOp.build([indices[d] for d in group], [sizes[d] for d in group], in_bounds))
        if len(group) > 1
        else indices[group[0]]
        for group in view.reassociation
    ]


@pattern(*SCALAR, *CONTIGUOUS, vector.TransferReadOp)
def access_of_expand(op: Access, rewriter: Rewriter) -> bool:
    """load(expand_shape(m), i, j) -> load(m, linearize_index(i, j))"""
    view = accessed(op).producer(memref.ExpandShapeOp)
    if not view:
        return False
    groups, rank = view.reassociation, view.src.memref_type.rank
    new_dims = [dim for dim, group in enumerate(groups) for _ in group]
    spanned, shape = _spanned_dims(op), view.result.memref_type.shape
    # A step along a dimension must remain a step of 1.
    if any(not groups or any(shape[inner] != 1 for inner in groups[new_dims[dim]] if inner > dim) for dim in spanned):
        return False
    if not _stays_contiguous(op, view.src, new_dims):
        return False
    if isinstance(op, Transfer):
        count = len(op.permutation_map.results)
        if not op.permutation_map.is_minor_identity or count > rank:
            return False
        if any(new_dims[dim] - rank != dim - len(shape) for dim in spanned):
            return False
        # Where a dimension ends decides what is padding.
        ends = zip(range(len(shape) - count, len(shape)), op.in_bounds)
        if any(not inside and (len(groups[new_dims[dim]]) > 1 or dim not in spanned) for dim, inside in ends):
            return False
        op.permutation_map = AffineMap.minor_identity(rank, count)
    with rewriter.at(statement(op)):
        return _redirect(rewriter, op, view, expanded_indices(rewriter, view, op.indices, isinstance(op, ScalarAccess)))


def collapsed_indices(
    builder: Builder, view: memref.CollapseShapeOp, given: Sequence[Value], sizes: Sequence[Mixed]
) -> list[Mixed]:
    """`sizes` are those of the view's source."""
    indices: list[Mixed] = [] if view.reassociation else [0] * len(sizes)
    for value, group in zip(given, view.reassociation):
        if len(group) == 1:
            indices.append(value)
        else:
            basis = [arith.constant(builder, 0) if sizes[dim] == 0 else sizes[dim] for dim in group]
            indices += builder.insert(affine.AffineDelinearizeIndexOp.build(value, basis)).results
    return indices


@pattern(*SCALAR, *CONTIGUOUS)
def access_of_collapse(op: Access, rewriter: Rewriter) -> bool:
    """load(collapse_shape(m), i) -> load(m, delinearize_index(i))"""
    view = accessed(op).producer(memref.CollapseShapeOp)
    if not view or not _stays_contiguous(op, view.src, [group[-1] for group in view.reassociation]):
        return False
    sizes = rewriter.insert(memref.ExtractStridedMetadataOp(view.src)).known_box.sizes
    return _redirect(rewriter, op, view, collapsed_indices(rewriter, view, op.indices, sizes))


@pattern(memref.SubViewOp)
def subview_of_subview(op: memref.SubViewOp, rewriter: Rewriter) -> bool:
    """subview(subview(m, a), b) -> subview(m, a + b), for strides of 1."""
    inner = op.source.producer(memref.SubViewOp)
    if not inner or not (op.has_unit_strides and inner.has_unit_strides):
        return False
    given, dropped = iter(op.mixed_sizes), inner.dropped_dims
    sizes = [size if dim in dropped else next(given) for dim, size in enumerate(inner.mixed_sizes)]
    kept = without(range(len(sizes)), dropped)
    box = Box(subview_indices(rewriter, inner, op.mixed_offsets), sizes, inner.mixed_strides)
    if box.overrun(inner.source.memref_type.shape) or any(isinstance(at, int) and at < 0 for at in box.offsets):
        box = box._replace(offsets=[arith.as_value(rewriter, offset) for offset in box.offsets])
    type = memref.subview_type(inner.source.memref_type, box, dropped | {kept[dim] for dim in op.dropped_dims})
    if memref.find_strides(type) == memref.find_strides(op.result.memref_type):
        type = op.result.memref_type
    return replace_with_cast(rewriter, op, memref.SubViewOp.build(inner.source, *box, type))


PATTERNS: list[Pattern] = [access_of_subview, access_of_expand, access_of_collapse, subview_of_subview]


class FoldMemRefAliasOps(Pass, name="fold-memref-alias-ops"):
    """Make loads and stores go straight to the memref behind a subview or reshape."""

    def run(self, op: Operation) -> None:
        apply_greedily(op, PATTERNS, GreedyOptions(match_upstream=self.settings.match_upstream))
