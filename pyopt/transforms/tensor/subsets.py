"""Lets an op that works on a slice work on the whole tensor, so that no tensor is made for the slice."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, tensor, vector
from pyopt.dialects.common.shaped.slices import without
from pyopt.dialects.tensor.slices import TensorSlice
from pyopt.dialects.vector.transfers import extents
from pyopt.ir import AffineMap, Mixed, Operation, Value
from pyopt.ir.affine import Symbol
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


def _kept_dims(op: TensorSlice) -> list[int]:
    return without(range(op.whole.tensor_type.rank), op.dropped_dims)


def _indices_in_whole(part: TensorSlice, indices: Sequence[Mixed], rewriter: Rewriter) -> list[Mixed]:
    """Where an element of a slice of unit strides lies in the whole tensor."""
    found = part.mixed_offsets
    for dim, position in zip(_kept_dims(part), indices):
        found[dim] = affine.composed_apply(rewriter, Symbol(0) + Symbol(1), [found[dim], position])
    return found


@pattern(tensor.ExtractSliceOp)
def slice_of_slice(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(extract_slice(t)) -> extract_slice(t)"""
    outer = op.source.producer(tensor.ExtractSliceOp)
    if outer is None:
        return False
    offsets, sizes, strides = map(list, outer.box)
    for dim, offset, size, stride in zip(_kept_dims(outer), *op.box):
        operands = [offset, strides[dim], offsets[dim]]
        offsets[dim] = affine.composed_apply(rewriter, Symbol(0) * Symbol(1) + Symbol(2), operands)
        strides[dim] = affine.composed_apply(rewriter, Symbol(0) * Symbol(1), [stride, strides[dim]])
        sizes[dim] = size
    return rewriter.replace(op, op.build(outer.source, offsets, sizes, strides, op.result.type))


def _overwriting_insertion(op: tensor.SliceInsertion) -> tensor.InsertSliceOp | None:
    """The insertion that gives the source, if it leaves nothing of its own destination."""
    inner = op.source.producer(tensor.InsertSliceOp)
    if inner is None or not op.has_unit_strides or not inner.has_unit_strides:
        return None
    return inner if without(op.mixed_sizes, op.dropped_dims) == inner.mixed_sizes else None


@pattern(tensor.SliceInsertion)
def insertion_of_insertion(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """insert_slice(insert_slice(t, s), d) -> insert_slice(t, d), when t overwrites all of s."""
    inner = _overwriting_insertion(op)
    if inner is None:
        return False
    # The region around a parallel insertion holds nothing else.
    with rewriter.at(op if op.results else op.parent_op):
        box = op.box._replace(offsets=_indices_in_whole(op, inner.mixed_offsets, rewriter))
    if box.overrun(op.dest.tensor_type.shape):
        box = op.box  # All of s is overwritten, so its offsets can only be 0.
    return rewriter.replace(op, op.build(inner.source, op.dest, *box))


@pattern(tensor.SliceInsertion)
def insertion_of_static_insertion(op: tensor.SliceInsertion, rewriter: Rewriter) -> bool:
    """As `insertion_of_insertion`, when the types alone show it."""
    inner = _overwriting_insertion(op)
    if inner is None or not inner.dest.tensor_type.is_static:
        return False
    return rewriter.replace(op, op.build(inner.source, op.dest, *op.box))


def _can_skip(op: vector.TransferOp, part: TensorSlice) -> bool:
    return not op.has_out_of_bounds_dim and op.mask is None and part.has_unit_strides


def _place_in_whole(op: vector.TransferOp, part: TensorSlice, rewriter: Rewriter) -> tuple[list[Value], AffineMap]:
    """The indices and the map of a transfer of a slice, as one of the whole tensor."""
    indices = _indices_in_whole(part, op.indices, rewriter)
    map = op.permutation_map.compose(AffineMap.of_dims(len(indices), _kept_dims(part)))
    return [arith.as_value(rewriter, index) for index in indices], map


@pattern(vector.TransferReadOp)
def read_of_slice(op: vector.TransferReadOp, rewriter: Rewriter) -> bool:
    """transfer_read(extract_slice(t), i) -> transfer_read(t, offsets + i), when it stays within the slice."""
    part = op.base.producer(tensor.ExtractSliceOp)
    if part is None or not _can_skip(op, part):
        return False
    with rewriter.at(op.parent_op if op.is_masked else op):
        indices, map = _place_in_whole(op, part, rewriter)
    return rewriter.replace(op, op.build(op.vector_type, part.source, indices, op.padding, map, op.in_bounds))


@pattern(tensor.InsertSliceOp)
def insertion_of_write(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(transfer_write(v, s), t) -> transfer_write(v, t, offsets), when v overwrites all of s."""
    write = op.source.producer(vector.TransferWriteOp)
    if write is None or not _can_skip(write, op):
        return False
    if extents(write) != [(size, False) for size in op.source.tensor_type.shape]:
        return False
    indices, map = _place_in_whole(write, op, rewriter)
    return rewriter.replace(op, write.build(write.value_to_store, op.dest, indices, map, write.in_bounds))


CONSECUTIVE_SLICES = [slice_of_slice, insertion_of_static_insertion]
SLICES_INTO_TRANSFERS = [read_of_slice, insertion_of_write]
SUBSET_FOLDS = [*SLICES_INTO_TRANSFERS, insertion_of_insertion]


class FoldTensorSubsetOps(GreedyPass, name="fold-tensor-subset-ops"):
    """Fold slices into the vector transfers and the insertions that go through them."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, SUBSET_FOLDS)
