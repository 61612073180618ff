"""Spells out what tiling leaves of packs, unpacks and pads with slices, so that no reshape stands in the way."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.affine import composed_apply
from pyopt.dialects.common.mixed import known, simplified, static_part
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.linalg import PackOp, Relayout, UnPackOp
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import Builder, Mixed, Value
from pyopt.ir.affine import Symbol
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.rearranging import transposed


def _is_one_tile_deep(op: Relayout) -> bool:
    """Whether each dimension that is cut has a single tile."""
    counts = op.in_plain_order(op.packed.tensor_type.shape)
    has_encoding = op.source.tensor_type.encoding or op.dest.tensor_type.encoding
    return op.keeps_element_type and not has_encoding and all(counts[dim] == 1 for dim in op.inner_dims_pos)


def _corner(builder: Builder, whole: Value, sizes: Sequence[Mixed], kept: Sequence[Mixed]) -> Value:
    """The slice of `sizes` at the origin, with only the dimensions of the sizes `kept`."""
    rank, type = len(sizes), whole.tensor_type.with_shape(static_part(kept))
    return builder(tensor.ExtractSliceOp.build(whole, [0] * rank, sizes, [1] * rank, type))


def _insert_at_origin(part: Value, whole: Value, sizes: Sequence[Mixed]) -> tensor.InsertSliceOp:
    return tensor.InsertSliceOp.build(part, whole, [0] * len(sizes), sizes, [1] * len(sizes))


def _moves_whole_dims(op: PackOp) -> bool:
    """Whether the dimensions that are not cut change their order, other than among those of size 1."""
    shape = op.source.tensor_type.shape
    whole = [dim for dim in op.outer_order if dim not in op.inner_dims_pos]
    wide = [dim for dim in whole if shape[dim] != 1]
    return wide != sorted(wide) or any(a > b and (a in wide or b in wide) for a, b in pairwise(whole))


def _padded_to(rewriter: Rewriter, op: PackOp, sizes: Sequence[Mixed]) -> Value:
    source, type = op.source, op.source.tensor_type.with_shape(static_part(sizes))
    if op.padding_value:
        high: list[Mixed] = [0] * type.rank
        for dim in sorted(op.inner_dims_pos):
            high[dim] = composed_apply(
                rewriter, Symbol(0) - Symbol(1), [sizes[dim], tensor.size_of(rewriter, source, dim)]
            )
        source = rewriter(tensor.PadOp.build(source, [0] * type.rank, high, op.padding_value, type))
    return cast_to(rewriter, source, type)


@pattern(PackOp)
def pack_one_tile(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(x, dest) -> insert_slice(transpose(pad(x)), dest)"""
    if not _is_one_tile_deep(op) or _moves_whole_dims(op):
        return False
    tiles, dims = dict(zip(op.inner_dims_pos, map(simplified, op.mixed_tiles))), range(len(op.outer_order))
    sizes = [tiles[dim] if dim in tiles else tensor.size_of(rewriter, op.source, dim) for dim in dims]
    permutation = [*(dim for dim in dims if dim not in tiles), *tiles]
    tile = transposed(rewriter, _padded_to(rewriter, op, sizes), permutation, sizes)
    outer = [1 if dim in tiles else sizes[dim] for dim in op.outer_order]
    return rewriter.replace(op, _insert_at_origin(tile, op.dest, [*outer, *tiles.values()]))


@pattern(UnPackOp)
def unpack_one_tile(op: UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(x, dest) -> insert_slice(extract_slice(transpose(extract_slice(x))), dest)"""
    if not _is_one_tile_deep(op):
        return False
    shape, order = op.dest.tensor_type.shape, op.outer_order
    outer = [1 if shape[dim] == 1 else tensor.size_of(rewriter, op.source, at) for at, dim in enumerate(order)]
    # The dimensions of the tile, by their place in the plain tensor.
    sizes = {dim: size for dim, size in zip(order, outer) if size != 1} | dict(zip(op.inner_dims_pos, op.mixed_tiles))
    tile = _corner(rewriter, op.source, [*outer, *op.mixed_tiles], list(sizes.values()))
    tile = transposed(rewriter, tile, inverse(list(sizes)), list(sizes.values()))
    wanted = [tensor.size_of(rewriter, op.dest, dim) if dim in sizes else 1 for dim in range(len(order))]
    kept = [wanted[dim] for dim in sorted(sizes)]
    return rewriter.replace(op, _insert_at_origin(_corner(rewriter, tile, kept, kept), op.dest, wanted))


ONE_TILE_DECOMPOSITIONS = [pack_one_tile, unpack_one_tile]


def _padded_size(rewriter: Rewriter, op: tensor.PadOp, dim: int) -> Value:
    size = arith.as_value(rewriter, tensor.size_of(rewriter, op.source, dim))
    for amount in (op.mixed_low[dim], op.mixed_high[dim]):
        size = rewriter.folded(arith.AddIOp(size, arith.as_value(rewriter, amount)))
    return size


@pattern(tensor.PadOp)
def decompose_pad(op: tensor.PadOp, rewriter: Rewriter) -> bool:
    """pad(x, c) -> insert_slice(x, fill(c, empty)), or into a `tensor.generate` if the border is not one value."""
    if any((known(amount) or 0) < 0 for amount in (*op.mixed_low, *op.mixed_high)):
        return False
    type = op.result.tensor_type
    sizes = [_padded_size(rewriter, op, dim) for dim in type.dynamic_dims]
    if op.constant_padding:
        empty = rewriter(tensor.EmptyOp(sizes, type=type))
        border = rewriter(linalg.FillOp(op.padding_outside(rewriter), empty))
    else:
        border = rewriter(tensor.GenerateOp(sizes, type=type, body=op.regions[0].take()))
    offsets, inner = list(map(simplified, op.mixed_low)), tensor.sizes_of(rewriter, op.source)
    return rewriter.replace(op, tensor.InsertSliceOp.build(op.source, border, offsets, inner, [1] * type.rank))
