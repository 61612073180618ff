"""Vector transfers that make a pad needless, since they mind the bounds of its source themselves."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.value_bounds import has_size
from pyopt.dialects import arith, tensor, vector
from pyopt.dialects.common.mixed import known
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.ir import Mixed, TensorType, Value, VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.vectorization import is_lane_type


def _high_pad(value: Value) -> tensor.PadOp | None:
    """The pad that gives a value, if it adds one value on the high side only."""
    pad = value.producer(tensor.PadOp)
    if pad is None or pad.constant_padding is None or any(known(low) != 0 for low in pad.mixed_low):
        return None
    return pad if all((known(high) or 0) >= 0 for high in pad.mixed_high) else None


def _has_sizes(value: Value, sizes: Sequence[Mixed]) -> bool:
    cast = value.producer(tensor.CastOp)
    views = [value, cast.source] if cast and isinstance(cast.source.type, TensorType) else [value]
    return all(any(has_size(view, dim, size) for view in views) for dim, size in enumerate(sizes))


@pattern(tensor.ExtractSliceOp)
def write_into_pad(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> bool:
    """extract_slice(transfer_write(v, pad(t))) -> transfer_write(v, t), when the slice cuts off just the border."""
    write = op.source.producer(vector.TransferWriteOp)
    pad = _high_pad(write.base) if write and op.source.has_one_use and write.in_bounds else None
    if not (write and pad and op.has_zero_offsets and op.has_unit_strides) or op.dropped_dims:
        return False
    # A write checks its bounds only along the dimensions that its vector runs along.
    along = write.permutation_map.dim_positions
    if any(known(high) != 0 and dim not in along for dim, high in enumerate(pad.mixed_high)):
        return False
    if not _has_sizes(pad.source, op.mixed_sizes):
        return False
    new = write.build(write.value_to_store, pad.source, write.indices, write.permutation_map, mask=write.mask)
    rewriter.move_to(write).insert(new)
    replace_with_casts(rewriter, op, new.results)
    return rewriter.erase(write)


@pattern(tensor.InsertSliceOp)
def insert_of_pad(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(pad(t, x), dest) -> transfer_write(transfer_read(t, padding = x), dest), for a static shape."""
    pad, type = _high_pad(op.source), op.source.tensor_type
    if not (pad and op.has_unit_strides and type.is_static and type.count and is_lane_type(type.element)):
        return False
    if list(map(known, op.mixed_sizes)) != [*[1] * (len(op.mixed_sizes) - type.rank), *type.shape]:
        return False
    origin, lanes = [arith.constant(rewriter, 0)] * type.rank, VectorType(type.shape, type.element)
    data = rewriter(vector.TransferReadOp.build(lanes, pad.source, origin, pad.padding_outside(rewriter)))
    offsets = [arith.as_value(rewriter, offset) for offset in op.mixed_offsets]
    return rewriter.replace(op, vector.TransferWriteOp.build(data, op.dest, offsets, in_bounds=[True] * type.rank))
