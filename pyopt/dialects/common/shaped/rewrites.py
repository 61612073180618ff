"""The folds and canonicalizations that hold for tensors and memrefs alike."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from pyopt.dialects import arith
from pyopt.dialects.common.mixed import dynamic_part, simplified
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.layouts import has_identity_layout
from pyopt.dialects.common.shaped.reshapes import (
    Collapse,
    Expand,
    Groups,
    Reassociation,
    collapsed_shape,
    compose_groups,
    groups_for_collapse,
    groups_of_lengths,
)
from pyopt.dialects.common.shaped.sizes import Dim, Rank
from pyopt.ir import DYNAMIC, Builder, IntegerAttr, MemRefType, Mixed, ShapedType, Value, index
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(Dim)
def static_size(op: Dim) -> Folded:
    """dim(x : 4x?, 0) -> 4"""
    dim = op.known_dim
    size = DYNAMIC if dim is None else op.source.shaped_type.shape[dim]
    return size != DYNAMIC and IntegerAttr(size, index)


@folds(Rank)
def static_rank(op: Rank) -> Folded:
    """rank(x : 4x?) -> 2"""
    (type,) = op.operand_types
    return isinstance(type, ShapedType) and IntegerAttr(type.rank, index)


@folds(Reassociation)
def reshape_to_same_type(op: Reassociation) -> Folded:
    """reshape(x) -> x, when each group is one dimension."""
    return op.src.type is op.result.type and op.src


@folds(Reassociation)
def reshape_and_back(op: Reassociation) -> Folded:
    """collapse(expand(x)) -> x and expand(collapse(x)) -> x, when the types leave only the old sizes possible."""
    inner = op.src.producer(Reassociation)
    if not inner or isinstance(inner, Expand) == isinstance(op, Expand) or inner.src.type is not op.result.type:
        return None
    shape = inner.src.shaped_type.shape
    if shape.count(DYNAMIC) < 2:
        return inner.src
    if inner.reassociation != op.reassociation:
        return None
    unknown = ([shape[dim] for dim in group].count(DYNAMIC) for group in op.reassociation)
    return (isinstance(op, Collapse) or all(count < 2 for count in unknown)) and inner.src


def _row_major(inner: Reassociation, outer: Reassociation) -> bool:
    types = (inner.src.type, outer.src.type, outer.result.type)
    return all(has_identity_layout(type) for type in types if isinstance(type, MemRefType))


@canonicalizes(Collapse)
def collapse_of_collapse(op: Collapse, rewriter: Rewriter) -> bool:
    """collapse(collapse(x)) -> collapse(x)"""
    inner = op.src.producer(Collapse)
    if not inner or not _row_major(inner, op):
        return False
    return rewriter.replace(
        op, op.build(inner.src, compose_groups(op.reassociation, inner.reassociation), op.result.type)
    )


@canonicalizes(Expand)
def expand_of_expand(op: Expand, rewriter: Rewriter) -> bool:
    """expand(expand(x)) -> expand(x)"""
    inner = op.src.producer(Expand)
    if not inner or not _row_major(inner, op):
        return False
    groups = compose_groups(inner.reassociation, op.reassociation)
    return rewriter.replace(op, op.build(inner.src, groups, op.mixed_output_shape, op.result.type))


def _regrouped(fine: Groups, coarse: Groups) -> Groups | None:
    """Which groups of `fine` make up each of `coarse`. None if one lies across a border."""
    ends = {group[-1]: count for count, group in enumerate(fine, 1)}
    if any(group[-1] not in ends for group in coarse):
        return None
    counts = [0, *(ends[group[-1]] for group in coarse)]
    return groups_of_lengths(end - start for start, end in pairwise(counts))


def _multiplied(builder: Builder, sizes: Sequence[Mixed]) -> Mixed:
    sizes = [simplified(size) for size in sizes]
    values, factor = dynamic_part(sizes), math.prod(size for size in sizes if isinstance(size, int))
    if not values:
        return factor
    total: Value = reduce(lambda a, b: builder(arith.MulIOp(a, b)), values)
    return total if factor == 1 else builder(arith.MulIOp(total, arith.constant(builder, factor)))


@canonicalizes(Collapse)
def collapse_of_expand(op: Collapse, rewriter: Rewriter) -> bool:
    """collapse(expand(x)) -> collapse(x), expand(x) or cast(x), when the groups of one nest in those of the other."""
    inner = op.src.producer(Expand)
    if not inner or not _row_major(inner, op) or inner.src.type is op.result.type:
        return False
    source, result = inner.src.shaped_type, op.result.shaped_type
    fine, coarse = (inner, op) if source.rank > result.rank else (op, inner)
    groups = _regrouped(fine.reassociation, coarse.reassociation)
    if groups is None:
        return False
    if source.rank == result.rank:
        return replace_with_cast(rewriter, op, inner.src)
    if source.rank > result.rank:
        return rewriter.replace(op, op.build(inner.src, groups, result))
    given = inner.mixed_output_shape
    sizes = [
        _multiplied(rewriter, [given[dim] for dim in group]) if size == DYNAMIC else size
        for size, group in zip(result.shape, op.reassociation)
    ]
    return rewriter.replace(op, inner.build(inner.src, groups, sizes, result))


def _direct_groups(
    fine: Sequence[int], fine_groups: Groups, coarse: Sequence[int], coarse_groups: Groups
) -> Groups | None:
    """The reassociation between two shapes that collapse to the same one."""
    if not fine_groups:
        return groups_for_collapse(fine, coarse)
    lengths: list[int] = []
    for fine_group, coarse_group in zip(fine_groups, coarse_groups):
        many, few = [fine[dim] for dim in fine_group], [coarse[dim] for dim in coarse_group]
        if min(many.count(DYNAMIC), few.count(DYNAMIC)) > 1:
            return None
        groups = groups_of_lengths([1] * len(few)) if many == few else groups_for_collapse(many, few)
        if groups is None:
            return None
        lengths += map(len, groups)
    groups = groups_of_lengths(lengths)
    return groups if collapsed_shape(fine, groups) == tuple(coarse) else None


@canonicalizes(Expand)
def expand_of_collapse(op: Expand, rewriter: Rewriter) -> bool:
    """expand(collapse(x)) -> collapse(x) or expand(x), when the shapes show how."""
    inner = op.src.producer(Collapse)
    if not inner or not _row_major(inner, op):
        return False
    source, result = inner.src.shaped_type, op.result.shaped_type
    if source.rank > result.rank:
        groups = _direct_groups(source.shape, inner.reassociation, result.shape, op.reassociation)
        return groups is not None and rewriter.replace(op, inner.build(inner.src, groups, result))
    if source.rank < result.rank:
        groups = _direct_groups(result.shape, op.reassociation, source.shape, inner.reassociation)
        return groups is not None and rewriter.replace(op, op.build(inner.src, groups, op.mixed_output_shape, result))
    return False
