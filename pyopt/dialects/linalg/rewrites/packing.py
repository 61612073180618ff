"""Simplifies `linalg.pack` and `linalg.unpack`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import DestinationStyle
from pyopt.dialects import tensor
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.linalg import PackOp, Relayout, UnPackOp, packed_shape
from pyopt.dialects.linalg.casting import before_cast, replace_with_casts
from pyopt.ir import DYNAMIC, DenseElements, Error, Mixed, Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _rebuilt(op: Relayout, source: Value, dest: Value, tiles: Sequence[Mixed]) -> Relayout:
    """A new op like `op`, in no block."""
    layout = op.inner_dims_pos, tiles, op.outer_dims_perm
    new: Relayout
    if isinstance(op, PackOp):
        new = PackOp.build(source, dest, *layout, op.padding_value)
    else:
        new = UnPackOp.build(source, dest, *layout)
    new.attrs |= op.discardable_attrs
    return new


def _same_layout(first: Relayout, second: Relayout) -> bool:
    def layout(op: Relayout) -> tuple[Sequence[Mixed], ...]:
        return op.inner_dims_pos, op.outer_order, list(map(simplified, op.mixed_tiles))

    return layout(first) == layout(second)


def _has_static_tiled_dims(op: Relayout) -> bool:
    return all(op.plain.tensor_type.shape[dim] != DYNAMIC for dim in op.inner_dims_pos)


@folds(Relayout)
def of_splat(op: Relayout) -> Folded:
    """pack(splat x) -> splat x, when any padding is x too. Likewise for unpack."""
    source, type = op.source.constant, op.result.tensor_type
    if not isinstance(source, DenseElements) or not (source.is_splat and type.is_static and op.keeps_element_type):
        return None
    padding = op.padding_value if isinstance(op, PackOp) else None
    return source.reshaped(type) if padding is None or padding.constant is source.splat else None


@canonicalizes(Relayout, benefit=2)
def of_casts(op: Relayout, rewriter: Rewriter) -> bool:
    """pack(cast(a), cast(b)) -> cast(pack(a, b)), for casts that forget sizes. Tiles become as static as the type."""
    source, dest = before_cast(op.source), before_cast(op.dest)
    if source is op.source and dest is op.dest:
        return False
    sizes = (dest if isinstance(op, PackOp) else source).tensor_type.shape[op.plain.tensor_type.rank :]
    new = _rebuilt(op, source, dest, [tile if size == DYNAMIC else size for tile, size in zip(op.mixed_tiles, sizes)])
    try:
        new.check()
    except Error:  # The casts hid sizes that do not fit together.
        new.erase()
        return False
    return replace_with_casts(rewriter, op, [rewriter(new)])


@canonicalizes(PackOp)
def pack_of_unpack(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(unpack(t)) -> t, when it adds no padding."""
    unpack = op.source.producer(UnPackOp)
    if unpack is None or op.padding_value or unpack.source.type is not op.dest.type:
        return False
    return _same_layout(op, unpack) and rewriter.replace(op, unpack.source)


@canonicalizes(PackOp)
def unused_padding(op: PackOp, rewriter: Rewriter) -> bool:
    """Drops the padding value where the tiles divide the source."""
    if op.padding_value is None or op.inner_tiles or not _has_static_tiled_dims(op) or op.has_partial_tiles:
        return False
    op.padding_value = None
    return True


@canonicalizes(UnPackOp)
def unpack_of_pack(op: UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(pack(t)) -> t, when it cuts nothing off."""
    pack = op.source.producer(PackOp)
    if pack is None or pack.padding_value or pack.source.type is not op.dest.type or not _same_layout(op, pack):
        return False
    # MLIR takes two dynamic sizes to be equal, though the destination may end inside the last tile.
    is_whole = _has_static_tiled_dims(op) or op.dest is pack.source or rewriter.match_upstream
    return is_whole and rewriter.replace(op, pack.source)


@canonicalizes(UnPackOp)
def unpack_over_result(op: UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(t, f(outs(d))) -> unpack(t, d), since it overwrites every element."""
    producer = op.dest.op
    if not isinstance(producer, DestinationStyle):
        return False
    op.dest = producer.tied_init(op.dest)
    rewriter.modified(producer)
    return True


@canonicalizes(UnPackOp)
def slice_of_unpack(op: UnPackOp, rewriter: Rewriter) -> bool:
    """extract_slice(unpack(t, d)) -> unpack(t, extract_slice(d)), when the slice only trims the last tiles."""
    user = op.result.users[0] if op.result.has_one_use else None
    if not isinstance(user, tensor.ExtractSliceOp) or user.dropped_dims:
        return False
    if not (user.has_zero_offsets and user.has_unit_strides and user.result.tensor_type.is_static):
        return False
    shape = packed_shape(user.static_sizes, op.inner_dims_pos, op.static_inner_tiles, op.outer_dims_perm)
    if op.inner_tiles or tuple(shape) != op.source.tensor_type.shape:
        return False
    rank = len(user.static_sizes)
    dest = rewriter(tensor.ExtractSliceOp.build(op.dest, [0] * rank, user.static_sizes, [1] * rank, user.result.type))
    rewriter.replace(user, _rebuilt(op, op.source, dest, op.mixed_tiles))
    return rewriter.erase(op)


@canonicalizes(Relayout)
def share_untiled_sizes(op: Relayout, rewriter: Rewriter) -> bool:
    """A dimension that is not tiled has one size on both sides, so casts the side on which it is dynamic."""
    plain, packed = list(op.plain.tensor_type.shape), list(op.packed.tensor_type.shape)
    for outer, dim in enumerate(op.outer_order):
        if dim not in op.inner_dims_pos:
            plain[dim] = packed[outer] = max(plain[dim], packed[outer])  # DYNAMIC is the least number.
    shapes = (plain, packed) if isinstance(op, PackOp) else (packed, plain)
    types = [value.tensor_type.with_shape(shape) for value, shape in zip(op.operands, shapes)]
    if types == op.operand_types[:2]:
        return False
    source, dest = (cast_to(rewriter, value, type) for value, type in zip(op.operands, types))
    return replace_with_casts(rewriter, op, [rewriter(_rebuilt(op, source, dest, op.mixed_tiles))])
