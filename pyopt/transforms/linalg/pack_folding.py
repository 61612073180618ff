"""Lets `linalg.pack` and `linalg.unpack` do the work of the pads, slices and transposes next to them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.value_bounds import has_size
from pyopt.dialects import linalg, tensor
from pyopt.dialects.common.mixed import known
from pyopt.dialects.linalg import PackOp, Relayout, StructuredOp, UnPackOp
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.linalg.layouts import Layout
from pyopt.transforms.linalg.operands import empty_like


def _permutation_of(op: Operation | None) -> Sequence[int] | None:
    """What a `linalg.transpose` in the place of an op would have, if the op does just that on tensors."""
    if not isinstance(op, StructuredOp) or len(op.operands) != 2 or len(op.results) != 1:
        return None
    source, target = op.indexing_maps
    if not (source.is_permutation and target.is_permutation and op.is_all_parallel and target.results):
        return None
    if len(op.body.ops) != 1 or op.yielded != [op.body.args[0]] or any(v.tensor_type.encoding for v in op.operands):
        return None
    permutation = [source.results.index(loop) for loop in target.results]
    shape, transposed = op.operand_shapes
    is_exact = transposed == tuple(shape[dim] for dim in permutation)
    return permutation if is_exact and (source is not target or isinstance(op, linalg.TransposeOp)) else None


def _is_plain(op: Relayout) -> bool:
    return op.keeps_element_type and not (op.source.tensor_type.encoding or op.dest.tensor_type.encoding)


@pattern(StructuredOp)
def transpose_of_pack(op: StructuredOp, rewriter: Rewriter) -> bool:
    """transpose(pack(x)) -> pack(x), unless it mixes outer dimensions with those of a tile."""
    permutation = _permutation_of(op)
    pack = op.operands[0].producer(PackOp) if permutation else None
    layout = Layout.of(pack).permuted(permutation) if pack and permutation and _is_plain(pack) else None
    if not (pack and layout):
        return False
    return replace_with_casts(rewriter, op, layout.pack(rewriter, pack.source, pack.padding_value).results)


@pattern(PackOp)
def pack_of_transpose(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(transpose(x)) -> pack(x)"""
    transpose = op.source.op
    permutation = _permutation_of(transpose)
    if not (transpose and permutation and _is_plain(op)):
        return False
    pack = Layout.of(op).renumbered(permutation).pack(rewriter, transpose.operands[0], op.padding_value)
    return replace_with_casts(rewriter, op, pack.results)


@pattern(StructuredOp)
def transpose_of_unpack(op: StructuredOp, rewriter: Rewriter) -> bool:
    """transpose(unpack(x)) -> unpack(x)"""
    permutation = _permutation_of(op)
    unpack = op.operands[0].producer(UnPackOp) if permutation else None
    if not (unpack and permutation and _is_plain(unpack)):
        return False
    layout = Layout.of(unpack).renumbered(inverse(permutation))
    return rewriter.replace(op, UnPackOp.build(unpack.source, op.outputs[0], *layout))


@pattern(UnPackOp)
def unpack_of_transpose(op: UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(transpose(x)) -> unpack(x), unless it mixes outer dimensions with those of a tile."""
    transpose = op.source.op
    permutation = _permutation_of(transpose)
    layout = Layout.of(op).permuted(inverse(permutation)) if permutation and _is_plain(op) else None
    if not (transpose and layout):
        return False
    return rewriter.replace(op, UnPackOp.build(transpose.operands[0], empty_like(rewriter, op.dest), *layout))


def _ends_in_last_tile(op: Relayout, dim: int, size: int) -> bool:
    """Whether a plain tensor of this size in a tiled dimension is known to need all of the op's tiles, and no more."""
    count = op.in_plain_order(op.packed.tensor_type.shape)[dim]
    tile = op.static_inner_tiles[op.inner_dims_pos.index(dim)]
    return DYNAMIC not in (size, count, tile) and -(-size // tile) == count


def _is_same_scalar(first: Value, second: Value) -> bool:
    return first is second or (first.constant is not None and first.constant is second.constant)


@pattern(PackOp)
def pack_of_pad(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(pad(x, c)) -> pack(x, padding_value = c), when the pad only fills up the last tiles."""
    pad = op.source.producer(tensor.PadOp)
    padding = pad.constant_padding if pad and not pad.nofold else None
    if not (pad and padding and _is_plain(op) and _is_same_scalar(padding, op.padding_value or padding)):
        return False
    for dim, (size, low, high) in enumerate(
        zip(op.source.tensor_type.shape, pad.mixed_low, map(known, pad.mixed_high))
    ):
        if known(low) != 0 or high is None or high < 0:
            return False
        if dim not in op.inner_dims_pos:
            if high:
                return False
        elif size == DYNAMIC or not _ends_in_last_tile(op, dim, size - high):
            return False
    op.source, op.padding_value = pad.source, pad.padding_outside(rewriter)
    rewriter.modified(pad)
    return True


@pattern(tensor.ExtractSliceOp)
def slice_of_unpack(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(unpack(x)) -> unpack(x) into an empty tensor, when the slice only trims the last tiles."""
    unpack = op.source.producer(UnPackOp)
    if not (unpack and _is_plain(unpack) and op.has_zero_offsets and op.has_unit_strides) or op.dropped_dims:
        return False
    for dim, (number, size) in enumerate(zip(op.static_sizes, op.mixed_sizes)):
        if not (
            _ends_in_last_tile(unpack, dim, number) if dim in unpack.inner_dims_pos else has_size(op.source, dim, size)
        ):
            return False
    dest = rewriter(tensor.EmptyOp.build(op.mixed_sizes, op.result.tensor_type.element))
    new = UnPackOp.build(unpack.source, dest, unpack.inner_dims_pos, unpack.mixed_tiles, unpack.outer_dims_perm)
    return replace_with_casts(rewriter, op, [rewriter(new)])


INTO_PACK_AND_UNPACK = [
    slice_of_unpack, pack_of_pad, transpose_of_pack, pack_of_transpose, transpose_of_unpack, unpack_of_transpose,
]  # fmt: skip


def empty_relayout_patterns(single_use_only: bool) -> list[Pattern]:
    @pattern(Relayout)
    def relayout_of_empty(op: Relayout, rewriter: Rewriter) -> bool:
        """pack(empty, dest) -> dest, unless it has a padding value to write. Likewise for unpack."""
        if not op.source.producer(tensor.EmptyOp) or (isinstance(op, PackOp) and op.padding_value):
            return False
        return (op.source.has_one_use or not single_use_only) and rewriter.replace(op, op.dest)

    return [relayout_of_empty]
