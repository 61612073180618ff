"""Pads a tensor without a copy: it is computed in the interior of the padded one, and only the border is filled."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import static_part
from pyopt.ir import Builder, Mixed, Operation, Value
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.destinations import filled


class PadInPlace(TuningPass, name="schedule-pad-in-place"):
    """Compute a tensor that is padded with a constant right where it goes, and fill only the border."""

    def run(self, op: Operation) -> None:
        for pad in op.find(tensor.PadOp):
            if is_plain_pad(pad) and (first := _first_writer(pad.source)) and first.parent is pad.parent:
                _pad_in_place(pad, first)
        erase_dead_ops(op)


def is_plain_pad(pad: tensor.PadOp) -> bool:
    padding, source = pad.constant_padding, pad.source.tensor_type
    if padding is None or padding.constant is None or not all(op.is_constant or op.is_terminator for op in pad.body):
        return False
    if pad.low or pad.high or min((*pad.static_low, *pad.static_high), default=-1) < 0 or 0 in source.shape:
        return False
    # Any other user reads the interior, which costs a generic nothing.
    others = [user for user in pad.source.uses if user is not pad and not isinstance(user, tensor.DimOp)]
    if not all(isinstance(user, linalg.GenericOp) and pad.source not in user.outputs for user in others):
        return False
    shape = pad.padded_shape(source.shape, pad.static_low, pad.static_high)
    return source.encoding is None and pad.result.type is source.with_shape(shape)


def _first_writer(value: Value) -> linalg.GenericOp | None:
    """The start of a chain of generics that update an empty tensor into `value`, and serve nothing else."""
    while isinstance(op := value.op, linalg.GenericOp) and len(op.results) == 1:
        value = op.outputs[0]
        if isinstance(value.op, tensor.EmptyOp):
            return op
        if not value.has_one_use or value.block is not op.parent:
            break
    return None


def _pad_in_place(pad: tensor.PadOp, first: linalg.GenericOp) -> None:
    source, empty, low, high = pad.source, first.outputs[0].op, pad.static_low, pad.static_high
    assert source.op is not None and isinstance(empty, tensor.EmptyOp)
    builder, inner, steps = Builder(first), empty.mixed_sizes, [1] * len(low)
    outer = [index_math.add(builder, size, before + after) for size, before, after in zip(inner, low, high)]
    if static_part(outer) != pad.result.tensor_type.shape:
        return
    users = set(source.uses)
    whole = builder(tensor.EmptyOp.build(outer, source.tensor_type.element))
    first.outputs = [builder(tensor.ExtractSliceOp.build(whole, low, inner, steps))]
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
