"""Splits a transfer that may be out of bounds into a fast path, and a slow one through a buffer of one whole tile."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import affine, arith, linalg, memref, scf, vector
from pyopt.dialects.arith.index_math import both, compare, values
from pyopt.dialects.common.shaped.layouts import with_strides
from pyopt.dialects.scf.building import choose, when
from pyopt.dialects.vector.rearrange import row_bits
from pyopt.ir import DYNAMIC, AffineMap, Builder, MemRefType, Mixed, Value, i1
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.vector.scratch import scratch
from pyopt.transforms.vector.transfer import Transfer

_LEAST_ALIGNMENT = 32


def _fits(builder: Builder, whole: Transfer) -> Value | None:
    """Whether all of the vector lies within the memref. None if that is certain."""
    condition = None
    for dim, (start, size) in enumerate(zip(whole.indices, whole.type.shape)):
        if not whole.in_bounds[dim]:
            end, limit = affine.composed_apply(builder, Dim(0) + size, [start]), whole.size(builder, dim)
            if not (isinstance(end, int) and isinstance(limit, int) and end <= limit):
                condition = both(builder, condition, compare(builder, "sle", end, limit))
    return condition


def _common_type(base: MemRefType, tile: MemRefType) -> MemRefType:
    """What both can be cast to."""
    if memref.can_cast(base, tile):
        return base

    def shared(first: Sequence[int], second: Sequence[int]) -> list[int]:
        return [a if a == b else DYNAMIC for a, b in zip(first, second)]

    (strides, offset), dense = memref.strides_and_offset(base), memref.strides_and_offset(tile).strides
    return with_strides(tile, shared(base.shape, tile.shape), shared(strides, dense), DYNAMIC if offset else 0)


def _cast(builder: Builder, value: Value, type: MemRefType) -> Value:
    old = value.memref_type
    if old.memory_space is not type.memory_space:
        moved = MemRefType(old.shape, old.element, old.layout, type.memory_space)
        value = builder(memref.MemorySpaceCastOp(value, type=moved))
    return value if value.type is type else builder(memref.CastOp(value, type=type))


def _dense_row_bytes(whole: Transfer) -> int | None:
    """The size of a row, if a vector in memory has the layout of its elements: LLVM pads rows to a power of two."""
    bits = row_bits(whole.type)
    return bits // 8 if row_bits(whole.type.element) % 8 == 0 and bits.bit_count() == 1 else None


def _in_bounds(whole: Transfer, base: Value, indices: Sequence[Value]) -> Transfer:
    return whole._replace(base=base, indices=indices, in_bounds=[True] * whole.type.rank)


def _move_by_vector(builder: Builder, whole: Transfer, tile: Value) -> None:
    """Fills the tile for a read, or empties it for a write, with the transfer itself."""
    on_tile = _in_bounds(whole, tile, values(builder, [0] * whole.type.rank))

    def as_vector() -> Value:
        return builder(vector.TypeCastOp(tile, type=MemRefType((), whole.type)))

    is_dense = _dense_row_bytes(whole) is not None
    if whole.is_read and is_dense:
        builder.insert(memref.StoreOp(whole.emit(builder)[0], as_vector(), []))
    elif whole.is_read:
        on_tile._replace(data=whole.emit(builder)[0], is_read=False).emit(builder)
    else:
        load = memref.LoadOp(as_vector(), []) if is_dense else vector.LoadOp(tile, on_tile.indices, type=whole.type)
        whole._replace(data=builder(load)).emit(builder)


def _move_by_copy(builder: Builder, whole: Transfer, tile: Value) -> None:
    """The same with a copy of the box that lies in both memrefs. There is none if the transfer starts outside."""
    if whole.is_read:
        builder.insert(linalg.FillOp.build([whole.data], [tile]))
    sizes: list[Mixed] = []
    for dim, (start, size) in enumerate(zip(whole.indices, whole.type.shape)):
        limit, extent = values(builder, [whole.size(builder, dim), size])
        sizes.append(
            builder(affine.AffineMinOp([limit, start, extent], map=AffineMap(3, 0, (Dim(0) - Dim(1), Const(size)))))
        )
    overlaps = None
    for each in sizes:
        overlaps = both(builder, overlaps, compare(builder, "sgt", each, 0))
    with when(builder, overlaps):
        outside, inside = (
            builder(memref.SubViewOp.build(base, offsets, sizes, [1] * len(sizes)))
            for base, offsets in ((whole.base, whole.indices), (tile, [0] * len(sizes)))
        )
        builder.insert(memref.CopyOp(outside, inside) if whole.is_read else memref.CopyOp(inside, outside))


def _split(op: vector.TransferOp, rewriter: Rewriter, move: Callable[[Builder, Transfer, Value], None]) -> bool:
    whole, type = Transfer.of(op), op.vector_type
    if op.is_on_tensor or op.has_any_mask or type.is_scalable or not whole.has_same_elements:
        return False
    base = op.base.memref_type
    if base.rank != type.rank or 0 in base.shape or not memref.is_strided(base):
        return False
    fits = _fits(rewriter, whole)
    if fits is None:
        return False
    tile = scratch(rewriter, MemRefType(type.shape, type.element), max(_LEAST_ALIGNMENT, _dense_row_bytes(whole) or 0))
    common = _common_type(base, tile.memref_type)

    def slow_path() -> Sequence[Value]:
        if whole.is_read:
            move(rewriter, whole, tile)
        return [_cast(rewriter, tile, common), *values(rewriter, [0] * type.rank)]

    view, *indices = choose(rewriter, fits, lambda: [_cast(rewriter, op.base, common), *op.indices], slow_path)
    results = _in_bounds(whole, view, indices).emit(rewriter)
    if not whole.is_read:
        with when(rewriter, rewriter(arith.XOrIOp(fits, arith.constant(rewriter, 1, i1)))):
            move(rewriter, whole, tile)
    return rewriter.replace(op, results)


def split_transfers(strategy: str) -> list[Pattern]:
    """`force-in-bounds` makes no slow path: it is the caller's promise that none is needed."""

    @pattern(vector.TransferOp)
    def split_full_and_partial(op: vector.TransferOp, rewriter: Rewriter) -> bool:
        # A slow path stands in an `scf.if`, so it is not split again.
        if (
            not op.has_out_of_bounds_dim
            or not op.permutation_map.is_minor_identity
            or isinstance(op.parent_op, scf.IfOp)
        ):
            return False
        if strategy == "force-in-bounds":
            op.in_bounds = [True] * len(op.in_bounds)
            return True
        return _split(op, rewriter, _move_by_copy if strategy == "linalg-copy" else _move_by_vector)

    return [] if strategy == "none" else [split_full_and_partial]
