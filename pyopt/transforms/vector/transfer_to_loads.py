"""Lowers transfers on memrefs to loads and stores, with masks for the lanes that are out of bounds."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref, vector
from pyopt.dialects.arith.index_math import advanced
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import DYNAMIC, Builder, MemRefType, Mixed, StridedLayout, Value, VectorType
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.vector.building import (
    both,
    broadcast,
    extract,
)
from pyopt.transforms.vector.transfer import Transfer

_MOST_SCALAR_ACCESSES = 64
"""A longer row whose lanes are apart in memory becomes a gather or a scatter."""


def _access(builder: Builder, transfer: Transfer, type: VectorType) -> Sequence[Value]:
    """A load or a store of `type` at the transfer's indices, under its mask."""
    base, indices, data, mask = transfer.base, transfer.indices, transfer.data, transfer.mask
    if not transfer.is_read:
        builder.insert(vector.MaskedStoreOp(base, indices, mask, data) if mask else vector.StoreOp(data, base, indices))
        return []
    if mask is None:
        return [builder(vector.LoadOp(base, indices, type=type))]
    return [builder(vector.MaskedLoadOp(base, indices, mask, broadcast(builder, data, type), type=type))]


def lower_transfer(max_rank: int = 1) -> list[Pattern]:
    @pattern(vector.TransferOp)
    def transfer_to_load_or_store(op: vector.TransferOp, rewriter: Rewriter) -> bool:
        """An in-bounds transfer along the last dimensions -> a load or a store, then a broadcast for those of 0."""
        transfer = Transfer.of(op)
        type, along, rank = transfer.type, transfer.along, len(transfer.indices)
        if op.is_masked or not transfer.is_on_memref or type.rank > max_rank:
            return False
        if op.has_out_of_bounds_dim or not memref.has_unit_inner_stride(op.base.memref_type) or len(along) > rank:
            return False
        if any(dim not in (None, minor) for minor, dim in enumerate(along, rank - len(along))):
            return False
        if (transfer.mask and (type.rank != 1 or None in along)) or (transfer.has_vector_elements and along):
            return False
        if op.base.memref_type.element not in (type, type.element):
            return False
        dims = [UNIT_DIM if dim is None else size for dim, size in zip(along, type.dims)]
        results = _access(rewriter, transfer, VectorType.of_dims(dims, type.element) if along else type)
        return rewriter.replace(op, [broadcast(rewriter, result, type) for result in results])

    return [transfer_to_load_or_store]


def _row(op: vector.TransferOp) -> Transfer | None:
    """The transfer, if it moves at most one row of scalars to or from a memref."""
    transfer = Transfer.of(op)
    if op.is_masked or not transfer.is_on_memref or transfer.type.rank > 1:
        return None
    return transfer if op.base.memref_type.element is transfer.type.element else None


def _lanes_to_move(builder: Builder, row: Transfer) -> Value | None:
    """The mask, without the lanes that are out of bounds. None for all lanes."""
    mask = None if row.mask is None or vector.uniform_mask(row.mask) else row.mask
    if not row.base_dims or row.in_bounds[0]:
        return mask
    room = row.room(builder, row.base_dims[0])
    if not row.type.is_scalable and (room.constant_int or 0) >= row.type.count:
        return mask
    return both(builder, mask, builder(vector.CreateMaskOp([room], type=row.mask_type)))


def _one_element(builder: Builder, row: Transfer) -> Sequence[Value]:
    """For a row of one lane, or of one element repeated."""
    single = VectorType((1,), row.type.element)
    if row.is_read:
        if row.mask:
            element = extract(builder, _access(builder, row, single)[0], 0)
        else:
            element = builder(memref.LoadOp(row.base, row.indices))
        return [broadcast(builder, element, row.type)]
    if row.mask:
        return _access(builder, row._replace(data=broadcast(builder, row.data, single)), single)
    builder.insert(memref.StoreOp(extract(builder, row.data, *[0] * row.type.rank), row.base, row.indices))
    return []


def _lane_by_lane(builder: Builder, row: Transfer) -> Sequence[Value]:
    (dim,), elements = row.base_dims, []
    for lane in range(row.type.count):
        indices = [advanced(builder, index, lane if at == dim else 0) for at, index in enumerate(row.indices)]
        if row.is_read:
            elements.append(builder(memref.LoadOp(row.base, indices)))
        else:
            builder.insert(memref.StoreOp(extract(builder, row.data, lane), row.base, indices))
    return [builder(vector.FromElementsOp(elements, type=row.type))] if row.is_read else []


def _through_strided_view(builder: Builder, row: Transfer, strides: Sequence[int]) -> Sequence[Value]:
    """A masked access of a 1-D view, which is a gather or a scatter for LLVM."""
    (dim,), type = row.base_dims, row.base.memref_type
    if dim != type.rank - 1:
        size = row.size(builder, dim)
        offsets: list[Mixed] = [0 if at == dim else index for at, index in enumerate(row.indices)]
        sizes = [size if at == dim else 1 for at in range(type.rank)]
        layout = StridedLayout((strides[dim],), DYNAMIC)
        line = MemRefType((type.shape[dim],), type.element, layout, type.memory_space)
        view = builder(memref.SubViewOp.build(row.base, offsets, sizes, [1] * type.rank, line))
        row = row._replace(base=view, indices=[row.indices[dim]])
    return _access(builder, row._replace(mask=row.mask or arith.constant(builder, 1, row.mask_type)), row.type)


@pattern(vector.TransferOp)
def row_to_load_or_store(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """Any transfer of one row -> the cheapest access that does it without a branch."""
    row = _row(op)
    layout = memref.find_strides(op.base.memref_type) if row else None
    if row is None or layout is None:
        return False
    row = row._replace(mask=_lanes_to_move(rewriter, row))
    if row.mask and vector.uniform_mask(row.mask) is False:
        return rewriter.replace(op, [broadcast(rewriter, row.data, row.type)] if row.is_read else [])
    if not row.base_dims or row.type.dims == [UNIT_DIM]:
        return rewriter.replace(op, _one_element(rewriter, row))
    if row.is_contiguous_row:
        return rewriter.replace(op, _access(rewriter, row, row.type))
    if row.mask is None and not row.type.is_scalable and row.type.count <= _MOST_SCALAR_ACCESSES:
        return rewriter.replace(op, _lane_by_lane(rewriter, row))
    return rewriter.replace(op, _through_strided_view(rewriter, row, layout[0]))


@pattern(vector.TransferOp)
def transfer_of_one_vector_element(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """A transfer of exactly one element of a memref of vectors -> memref.load or memref.store"""
    transfer = Transfer.of(op)
    if op.is_masked or not transfer.is_on_memref or op.base.memref_type.element is not transfer.type:
        return False
    if transfer.is_read:
        return rewriter.replace(op, memref.LoadOp(op.base, op.indices))
    return rewriter.replace(op, memref.StoreOp(transfer.data, op.base, op.indices))
