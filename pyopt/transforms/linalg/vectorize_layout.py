"""Vectorizes the ops that only move a tensor's elements: pack, unpack and insert_slice."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith, linalg, tensor, ub, vector
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.slices import without
from pyopt.dialects.linalg.packing import Relayout
from pyopt.dialects.linalg.primitives import inverse
from pyopt.dialects.vector.rewrites.masks import vscale_multiple
from pyopt.dialects.vector.shapes import VectorDim
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Value, VectorType
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.vectorization import (
    bounds_or_mask,
    is_lane_type,
    read_whole,
    require,
    vector_dims,
    write_whole,
)


def _is_size(tile: Mixed, dim: VectorDim) -> bool:
    size, is_scalable = dim
    if is_scalable:
        return isinstance(tile, Value) and vscale_multiple(tile) == size
    return known(tile) == size


def vectorize_relayout(op: Relayout, given: Sequence[VectorDim], is_exact: bool, rewriter: Rewriter) -> None:
    """pack(t) -> write(transpose(shape_cast(read(t)))), and the reverse for unpack. The sizes are the packed ones."""
    element, rank = op.source.tensor_type.element, op.plain.tensor_type.rank
    require(op, op.keeps_element_type and is_lane_type(element), "its elements are not numbers of one type")
    require(op, bool(given) or op.plain.tensor_type.is_static, "a dynamic shape needs vector sizes")
    dims = vector_dims(op, op.packed.tensor_type.shape, given)
    # Lanes beyond a tile would lie between the elements of the plain vector.
    has_tiles = all(
        _is_size(tile, dim) or (is_exact and known(tile) is None) for tile, dim in zip(op.mixed_tiles, dims[rank:])
    )
    require(op, has_tiles, "the vector sizes of the tiles are not known to be the tile sizes")
    inner = {dim: [rank + at] for at, dim in enumerate(op.inner_dims_pos)}
    groups = [[outer, *inner.get(dim, ())] for dim, outer in enumerate(inverse(op.outer_order))]
    require(
        op, all(sum(dims[at][1] for at in group) <= 1 for group in groups), "a tile and its count are both scalable"
    )
    order = [at for group in groups for at in group]
    split = VectorType.of_dims([dims[at] for at in order], element)
    merged = [(prod(dims[at][0] for at in group), any(dims[at][1] for at in group)) for group in groups]
    plain, packed = VectorType.of_dims(merged, element), VectorType.of_dims(dims, element)

    origin = arith.constant(rewriter, 0)
    padding = (op.padding_value if isinstance(op, linalg.PackOp) else None) or rewriter(ub.PoisonOp(type=element))
    type = plain if isinstance(op, linalg.PackOp) else packed
    data = read_whole(rewriter, op.source, type, origin, padding, *bounds_or_mask(op.source, type, bool(given)))
    if isinstance(op, linalg.PackOp):
        data = rewriter(vector.TransposeOp.build(rewriter(vector.ShapeCastOp(data, type=split)), inverse(order)))
    else:
        data = rewriter(vector.ShapeCastOp(rewriter(vector.TransposeOp.build(data, order)), type=plain))
    bounds = bounds_or_mask(op.dest, data.vector_type, bool(given))
    rewriter.replace(op, write_whole(rewriter, data, op.dest, arith.constant(rewriter, 0), *bounds))


def _filling(value: Value) -> Value | None:
    """The scalar that every element of a tensor is known to be."""
    maker, type = value.op, value.tensor_type
    if isinstance(maker, linalg.FillOp):
        return maker.value if maker.value.type is type.element else None
    if not isinstance(maker, vector.TransferWriteOp) or maker.has_any_mask or not maker.permutation_map.is_identity:
        return None
    broadcast = maker.value_to_store.producer(vector.BroadcastOp)
    is_whole = maker.vector_type.shape == type.shape and all(index.constant_int == 0 for index in maker.indices)
    return broadcast.source if broadcast and is_whole and broadcast.source.type is type.element else None


def vectorize_insert_slice(op: tensor.InsertSliceOp, given: Sequence[VectorDim], rewriter: Rewriter) -> None:
    """insert_slice(t, dest) -> write(read(t), dest). The sizes are those of t.

    Where t is dynamic and dest holds one value, the vector is as large as dest, and is padded with that value.
    """
    source, dest = op.source.tensor_type, op.dest.tensor_type
    along = without(range(dest.rank), op.dropped_dims)
    require(op, is_lane_type(source.element), "its elements are not numbers")
    is_dense = all(known(op.mixed_strides[dim]) == 1 or size == 1 for dim, size in zip(along, source.shape))
    require(op, is_dense, "the slice has a stride")
    filling, extents = _filling(op.dest), list(source.shape)
    if filling and not given:
        extents = [dest.shape[dim] if size == DYNAMIC else size for dim, size in zip(along, extents)]
    type = VectorType.of_dims(vector_dims(op, extents, given), source.element)

    padding, (fits, is_masked) = (
        filling or arith.constant(rewriter, 0, source.element),
        bounds_or_mask(op.source, type, bool(given)),
    )
    data = read_whole(rewriter, op.source, type, arith.constant(rewriter, 0), padding, fits, is_masked)
    in_bounds = [
        bool(given) or (dest.shape[dim] != DYNAMIC and (fit or known(op.mixed_offsets[dim]) == 0))
        for dim, fit in zip(along, fits)
    ]
    offsets = [arith.as_value(rewriter, offset) for offset in op.mixed_offsets]
    write = vector.TransferWriteOp.build(data, op.dest, offsets, AffineMap.of_dims(dest.rank, along), in_bounds)
    masking = data.producer(vector.MaskOp)
    rewriter.replace(op, vector.masked(rewriter, write, masking.mask if masking else None))
