"""Slices can drop and add dimensions of size 1 themselves, so an op beside one that only does that is needless."""

from __future__ import annotations

from pyopt.analysis.value_bounds import has_size, stated_size
from pyopt.dialects import tensor
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.common.shaped.slices import Box, dropped_unit_dims, without
from pyopt.ir import Mixed, Value
from pyopt.rewrite import Rewriter, pattern


def _lacks_only_unit_dims(reduced: Value, full: Value) -> bool:
    return dropped_unit_dims(full.tensor_type.shape, reduced.tensor_type.shape) is not None


def _extract_as(op: tensor.ExtractSliceOp, result: Value) -> tensor.ExtractSliceOp:
    return op.build(op.source, *op.box, result.type)


# Reshapes


@pattern(tensor.ExpandShapeOp)
def expand_of_extract(op: tensor.ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand_shape(extract_slice(t)) -> extract_slice(t), when it brings back all the dimensions that were dropped."""
    extract = op.src.producer(tensor.ExtractSliceOp)
    if extract is None or tensor.slice_type(extract.source.tensor_type, extract.mixed_sizes) is not op.result.type:
        return False
    return rewriter.replace(op, _extract_as(extract, op.result))


@pattern(tensor.CollapseShapeOp)
def collapse_of_extract(op: tensor.CollapseShapeOp, rewriter: Rewriter) -> bool:
    """collapse_shape(extract_slice(t)) -> extract_slice(t), when it only drops dimensions of size 1."""
    extract = op.src.producer(tensor.ExtractSliceOp)
    if extract is None or not op.src.has_one_use or not _lacks_only_unit_dims(op.result, op.src):
        return False
    return rewriter.replace(op, _extract_as(extract, op.result))


@pattern(tensor.SliceInsertion)
def insertion_of_collapse(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert_slice(collapse_shape(t), d) -> insert_slice(t, d), when t has the shape of the box."""
    collapse = op.source.producer(tensor.CollapseShapeOp)
    if collapse is None or collapse.src.tensor_type.shape != tuple(op.static_sizes):
        return False
    return rewriter.replace(op, op.build(collapse.src, op.dest, *op.box))


@pattern(tensor.SliceInsertion)
def insertion_of_expand(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert_slice(expand_shape(t), d) -> insert_slice(t, d), when it only adds dimensions of size 1."""
    expand = op.source.producer(tensor.ExpandShapeOp)
    if expand is None or not _lacks_only_unit_dims(expand.src, expand.result):
        return False
    return rewriter.replace(op, op.build(expand.src, op.dest, *op.box))


# Insertions that stand for reshapes


def _only_adds_unit_dims(op: tensor.InsertSliceOp) -> bool:
    """Whether the source replaces all of the destination. MLIR: isCastLikeInsertSliceOp."""
    kept = without(range(op.dest.tensor_type.rank), op.dropped_dims)

    def is_filled(dim: int, size: Mixed) -> bool:
        stated = stated_size(op.dest, dim)
        is_like_source = dim in kept and stated is not None and has_size(op.source, kept.index(dim), stated)
        return is_like_source or has_size(op.dest, dim, size)

    return op.has_unit_strides and all(is_filled(dim, size) for dim, size in enumerate(op.mixed_sizes))


@pattern(tensor.ExtractSliceOp)
def extract_of_rank_expansion(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(insert_slice(t, d)) -> extract_slice(t), when it drops again the dimensions that were added."""
    insert = op.source.producer(tensor.InsertSliceOp)
    if insert is None or not op.source.has_one_use or not op.dropped_dims or op.dropped_dims != insert.dropped_dims:
        return False
    box = Box(*(without(items, op.dropped_dims) for items in op.box))
    if not _only_adds_unit_dims(insert) or box.overrun(insert.source.tensor_type.shape):
        return False
    return rewriter.replace(op, op.build(insert.source, *box, op.result.type))


@pattern(tensor.InsertSliceOp)
def rank_expansion_of_extract(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(extract_slice(t), d) -> extract_slice(t), when it adds again dimensions that were dropped."""
    extract = op.source.producer(tensor.ExtractSliceOp)
    if extract is None or not op.source.has_one_use or not _only_adds_unit_dims(op):
        return False
    if dropped_unit_dims(extract.static_sizes, op.static_sizes) is None:
        return False
    type = op.result.tensor_type.with_shape(op.static_sizes)
    return replace_with_cast(rewriter, op, extract.build(extract.source, *extract.box, type))


RESHAPES_INTO_SLICES = [expand_of_extract, collapse_of_extract, insertion_of_collapse, insertion_of_expand]
REDUNDANT_RANK_EXPANSIONS = [extract_of_rank_expansion, rank_expansion_of_extract]
