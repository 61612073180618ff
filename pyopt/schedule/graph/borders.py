"""Pads and joins tensors without a copy: each is computed where it goes, and only a border is filled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeVar

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import static_part
from pyopt.ir import AffineMap, Builder, Mixed, Operation, Value
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.graph.destinations import filled
from pyopt.schedule.spans import likely

T = TypeVar("T")

_LEAST_COPIED = 1 << 14
"""A rule of thumb: with fewer elements, a tensor that has to be copied is as quickly laid over a whole fill."""


class PadInPlace(TuningPass, name="schedule-pad-in-place"):
    """Compute a tensor that is padded or concatenated right where it goes, and fill only the border."""

    def run(self, op: Operation) -> None:
        for concat in op.find(tensor.ConcatOp):
            _join_in_place(concat)
        for pad in op.find(tensor.PadOp):
            if not is_plain_pad(pad):
                continue
            if _origin(pad.source) is None and math.prod(likely(pad.source.tensor_type.shape)) >= _LEAST_COPIED:
                builder = Builder(pad)
                pad.source = copied(builder, pad.source, tensor.sizes_of(builder, pad.source))
            if (empty := _origin(pad.source)) and empty.parent is pad.parent:
                _pad_in_place(pad, empty)
        erase_dead_ops(op)


def _origin(value: Value) -> tensor.EmptyOp | None:
    """The empty tensor that a chain of updates turns into `value`, if the chain serves nothing else."""
    while isinstance(op := value.op, linalg.GenericOp | tensor.InsertSliceOp | scf.ForOp) and len(op.results) == 1:
        value = op.operands[1] if isinstance(op, tensor.InsertSliceOp) else op.operands[-1]
        readers = [user for user in value.uses if not isinstance(user, tensor.DimOp)]
        if readers != [op] or value.block is not op.parent:
            break
        if isinstance(value.op, tensor.EmptyOp):
            return value.op
    return None


def _join_in_place(concat: tensor.ConcatOp) -> None:
    """Inserts each part as soon as it exists. Bufferization then has its producer write there."""
    type, dim, parts = concat.result.tensor_type, concat.dim, concat.inputs
    widths = [part.tensor_type.shape[dim] for part in parts]
    if type.encoding or 0 in type.shape or min(widths) < 1 or sum(widths) != type.shape[dim]:
        return
    if any(part.type is not type.with_shape(_with(type.shape, dim, width)) for part, width in zip(parts, widths)):
        return
    local = {part: at for at, part in enumerate(parts) if part.block is concat.parent and _origin(part)}
    makers = {at: part.op for part, at in local.items() if part.op}
    early = sorted(makers, key=lambda at: concat.block.order_of(makers[at]))
    if not early or (first := _origin(parts[early[0]])) is None:
        return
    builder, sizes = Builder(first, concat.loc), first.mixed_sizes
    whole = builder(tensor.EmptyOp.build(_with(sizes, dim, sum(widths)), type.element))
    for at in [*early, *(at for at in range(len(parts)) if at not in makers)]:
        if at in makers:
            builder.move_after(makers[at])
        else:
            builder.move_to(concat)
        offsets = _with([0] * type.rank, dim, sum(widths[:at]))
        box = offsets, _with(sizes, dim, widths[at]), [1] * type.rank
        part = parts[at] if at in makers and parts[at].has_one_use else copied(builder, parts[at], box[1])
        whole = builder(tensor.InsertSliceOp.build(part, whole, *box))
    Rewriter(concat).replace(concat, whole)


def copied(builder: Builder, value: Value, sizes: Sequence[Mixed]) -> Value:
    """By a generic, which can write inside a padding and which threads can share, unlike bufferization's copy."""
    empty, maps = builder(tensor.EmptyOp.build(sizes, value.tensor_type.element)), [AffineMap.identity(len(sizes))] * 2
    return builder(linalg.GenericOp.build([value], [empty], maps, [linalg.PARALLEL] * len(sizes), lambda b, x: x[0]))


def _with(items: Sequence[T], dim: int, item: T) -> list[T]:
    return [*items[:dim], item, *items[dim + 1 :]]


def is_plain_pad(pad: tensor.PadOp) -> bool:
    padding, source = pad.constant_padding, pad.source.tensor_type
    if padding is None or padding.constant is None or not all(op.is_constant or op.is_terminator for op in pad.body):
        return False
    if pad.low or pad.high or min((*pad.static_low, *pad.static_high), default=-1) < 0 or 0 in source.shape:
        return False
    if not all(user is pad or _reads_any_view(user, pad.source) for user in pad.source.uses):
        return False
    shape = pad.padded_shape(source.shape, pad.static_low, pad.static_high)
    return source.encoding is None and pad.result.type is source.with_shape(shape)


def _reads_any_view(user: Operation, value: Value) -> bool:
    """Whether the op could read the interior of a larger tensor at no cost."""
    if isinstance(user, linalg.GenericOp | tensor.InsertSliceOp):
        return value not in (user.operands[at] for at in user.init_span())
    return isinstance(user, tensor.DimOp | tensor.ExtractOp | tensor.ExtractSliceOp)


def _pad_in_place(pad: tensor.PadOp, empty: tensor.EmptyOp) -> None:
    source, low, high = pad.source, pad.static_low, pad.static_high
    assert source.op is not None
    builder, inner, steps = Builder(empty), empty.mixed_sizes, [1] * len(low)
    outer = [index_math.add(builder, size, before + after) for size, before, after in zip(inner, low, high)]
    if static_part(outer) != pad.result.tensor_type.shape:
        return
    users = set(source.uses)
    whole = builder(tensor.EmptyOp.build(outer, source.tensor_type.element))
    empty.result.replace_uses(builder(tensor.ExtractSliceOp.build(whole, low, inner, steps)))
    builder.move_after(source.op)
    whole = builder(tensor.InsertSliceOp.build(source, whole, low, inner, steps))
    assert pad.constant_padding and pad.constant_padding.op
    padding = builder(pad.constant_padding.op.clone())
    for dim in range(len(low)):
        for start, size, step in _sides(builder, low[dim], inner[dim], high[dim]):
            # The corners belong to the sides of the outer dimensions, which then lie in one piece.
            offsets = [*low[:dim], start, *[0] * (len(low) - dim - 1)]
            sizes, strides = [*inner[:dim], size, *outer[dim + 1 :]], [*steps[:dim], step, *steps[dim + 1 :]]
            side = builder(tensor.ExtractSliceOp.build(whole, offsets, sizes, strides))
            whole = builder(tensor.InsertSliceOp.build(filled(builder, side, padding), whole, offsets, sizes, strides))
    source.replace_uses(builder(tensor.ExtractSliceOp.build(whole, low, inner, steps)), users.__contains__)
    Rewriter(pad).replace(pad, whole)


def _sides(builder: Builder, low: int, size: Mixed, high: int) -> Sequence[tuple[Mixed, int, int]]:
    """The offset, size and stride of each slice of the border in one dimension."""
    if low == high == 1 and isinstance(size, int):
        return [(0, 2, size + 1)]
    return [(start, width, 1) for start, width in ((0, low), (index_math.add(builder, low, size), high)) if width]
