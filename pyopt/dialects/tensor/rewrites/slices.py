"""Slices that undo each other, and slices whose types can be more static."""

from __future__ import annotations

from itertools import takewhile

from pyopt.dialects.common.mixed import simplified, static_part
from pyopt.dialects.common.shaped.casting import cast_to, replace_with_cast
from pyopt.dialects.common.shaped.slices import Box, without
from pyopt.dialects.tensor import (
    CastOp,
    ExtractSliceOp,
    InsertSliceOp,
    SliceInsertion,
    cast_can_fold_into_consumer,
    cast_can_fold_into_producer,
)
from pyopt.dialects.tensor.slices import TensorSlice
from pyopt.ir import DYNAMIC, TensorType, Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _more_static(value: Value) -> Value:
    """What a cast that only forgets sizes was given, or else the value itself."""
    return value.op.operands[0] if value.op and cast_can_fold_into_consumer(value.op) else value


def _part_type(op: TensorSlice, box: Box) -> TensorType:
    return op.part.tensor_type.with_shape(without(static_part(box.sizes), op.dropped_dims))


def _with_sizes_of(op: TensorSlice, shape: tuple[int, ...]) -> Box:
    """The op's box, with the static sizes of a new shape for its part, or for the start of it."""
    sizes = op.mixed_sizes
    for dim, size in zip(without(range(len(sizes)), op.dropped_dims), shape):
        if size != DYNAMIC:
            sizes[dim] = size
    return op.box._replace(sizes=sizes)


@folds(ExtractSliceOp, InsertSliceOp)
def slice_of_everything(op: ExtractSliceOp | InsertSliceOp) -> Folded:
    """extract_slice(t, all of t) -> t and insert_slice(t, d, all of d) -> t"""
    return op.part.type is op.whole.type and op.covers(op.whole.tensor_type.shape) and op.source


@folds(ExtractSliceOp)
def extract_of_insert(op: ExtractSliceOp) -> Folded:
    """extract_slice(insert_slice(t, d, box), box) -> t"""
    insert = op.source.producer(InsertSliceOp)
    return insert is not None and insert.source.type is op.result.type and insert.box == op.box and insert.source


@folds(InsertSliceOp)
def insert_over_insert(op: InsertSliceOp) -> Folded:
    """insert_slice(t, insert_slice(u, d, box), box) -> insert_slice(t, d, box)"""
    earlier = op.dest.producer(InsertSliceOp)
    if not earlier or earlier.source.type is not op.source.type or earlier.box != op.box:
        return False
    op.dest = earlier.dest
    return True


@folds(InsertSliceOp)
def insert_changes_nothing(op: InsertSliceOp) -> Folded:
    """insert_slice(extract_slice(d, box), d, box) -> d, and likewise for a box of no elements."""
    extract = op.source.producer(ExtractSliceOp)
    puts_back = extract is not None and extract.source is op.dest and extract.box == op.box
    return (puts_back or 0 in map(simplified, op.mixed_sizes)) and op.dest


@canonicalizes(ExtractSliceOp)
def extract_with_constants(op: ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(t, constants) -> cast(extract_slice(t, numbers))"""
    box = op.box.with_more_numbers(zero_strides=True)
    if box is None or box.overrun(op.source.tensor_type.shape):
        return False
    return replace_with_cast(rewriter, op, op.build(op.source, *box, _part_type(op, box)))


@canonicalizes(ExtractSliceOp)
def extract_of_cast(op: ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(cast(t)) -> extract_slice(t), when t is at least as static."""
    source = _more_static(op.source)
    if source is op.source or op.has_constant_operand or op.box.overrun(source.tensor_type.shape):
        return False
    return rewriter.replace(op, op.build(source, *op.box, op.result.type))


@canonicalizes(CastOp)
def cast_of_extract(op: CastOp, rewriter: Rewriter) -> bool:
    """cast(extract_slice(t, sizes = n)) : 4 -> extract_slice(t, sizes = 4)"""
    extract = op.source.producer(ExtractSliceOp)
    if not extract or not cast_can_fold_into_producer(op) or op.source.type is op.dest.type:
        return False
    box = _with_sizes_of(extract, op.dest.tensor_type.shape)
    if box.overrun(extract.source.tensor_type.shape):
        return False
    return rewriter.replace(op, extract.build(extract.source, *box, op.dest.type))


def _replace_insertion(rewriter: Rewriter, op: SliceInsertion, source: Value, dest: Value, box: Box) -> bool:
    new = op.build(source, dest, *box)
    return replace_with_cast(rewriter, op, new) if op.results else rewriter.replace(op, new)


@canonicalizes(SliceInsertion)
def insert_with_constants(op: SliceInsertion, rewriter: Rewriter) -> bool:
    """insert_slice(t, d, constants) -> insert_slice(cast(t), d, numbers)"""
    box = op.box.with_more_numbers()
    if box is None or box.overrun(op.dest.tensor_type.shape):
        return False
    # The region around a parallel insertion holds nothing else.
    with rewriter.at(op if op.results else op.parent_op):
        source = cast_to(rewriter, op.source, _part_type(op, box))
    return _replace_insertion(rewriter, op, source, op.dest, box)


@canonicalizes(SliceInsertion)
def insert_of_casts(op: SliceInsertion, rewriter: Rewriter) -> bool:
    """insert_slice(cast(t), cast(d)) -> cast(insert_slice(t, d)), when t and d are at least as static.

    The box takes over the sizes that t has statically. As in MLIR, it does so only up to t's first dynamic one.
    """
    source, dest = _more_static(op.source), _more_static(op.dest)
    if (source is op.source and dest is op.dest) or op.has_constant_operand:
        return False
    box = _with_sizes_of(op, tuple(takewhile(lambda size: size != DYNAMIC, source.tensor_type.shape)))
    if _part_type(op, box) is not source.type or box.overrun(dest.tensor_type.shape):
        return False
    return _replace_insertion(rewriter, op, source, dest, box)
