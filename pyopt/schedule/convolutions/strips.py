"""Runs a convolution and the depthwise convolution or pooling after it on one strip of rows at a time.

The image between the two is often the largest of a network, and little is done with each element. A strip of it stays
in cache. The rows that neighbouring strips share are computed twice, each time in the same way.

Every strip has one size. Where its window reaches into the padding, the strip is moved inside the image and padded as
the whole image was, and the window is then a slice of that.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.linalg.loop_roles import infer_convolution_dims
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Mixed, Operation, Value, bit_width
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.convolutions.channels import convolution_of, count_of, lanes_of
from pyopt.schedule.costs import cost_of
from pyopt.schedule.graph.borders import is_plain_pad
from pyopt.schedule.graph.destinations import is_fill, new_init
from pyopt.transforms.linalg.tiling import box_in, slice_of, tile_of

_VECTOR_OPS_SAVED = 0.5
"""A rule of thumb: what an element's trip beyond L2 and back costs, in operations on whole vectors."""


class TileStrips(TuningPass, name="schedule-tile-strips"):
    """Tile a depthwise convolution or a pooling, with the convolutions around it, into strips that fit the cache."""

    def run(self, op: Operation) -> None:
        target = Target.of(self.settings)
        for window in op.find(linalg.GenericOp):
            before = _ops_before(window) if _is_light_window(window) else []
            if before and (rows := _rows_of_strip(window, before, target)):
                _tile([*before, window, *_ops_after(window)], rows)
        erase_dead_ops(op)


# What to tile


def _can_tile(op: Operation | None) -> bool:
    """Whether it gives a batch of images of static size, of which any box can be computed on its own."""
    if isinstance(op, tensor.PadOp):
        return is_plain_pad(op) and op.static_low[0] == op.static_high[0] == 0
    if not isinstance(op, linalg.GenericOp) or len(op.results) != 1 or not has_no_effects(op):
        return False
    output, shape = op.output_maps[0], op.result.tensor_type.shape
    is_image = len(shape) > 2 and min(shape[1:]) > 0 and shape[0] != 0
    is_sized = all(size > 0 or loop in output.dim_positions[:1] for loop, size in enumerate(op.known_loop_ranges))
    return is_image and is_sized and output.is_projected_permutation and output.unused_dims == set(op.reduction_loops)


def _is_light_window(op: linalg.GenericOp) -> bool:
    """Whether a window slides down the rows of each channel on its own, with the channels last."""
    roles = infer_convolution_dims(op) if _can_tile(op) else None
    if roles is None or roles.input_channel or roles.output_channel or min((*roles.strides, *roles.dilations)) < 1:
        return False
    written, read = op.output_maps[0].dim_positions, op.input_maps[0]
    is_channel_last = written[-1] not in roles.output_image
    slides_down = written[1] in roles.output_image and any(written[1] in expr.dims for expr in read.results[1:2])
    return is_channel_last and slides_down


def _is_elementwise(op: Operation | None) -> bool:
    return isinstance(op, linalg.GenericOp) and op.is_all_parallel and all(map.is_direct for map in op.indexing_maps)


def _sole_user(op: Operation) -> Operation | None:
    users = [user for user in op.results[0].uses if not isinstance(user, tensor.DimOp)]
    return users[0] if len(users) == 1 and users[0].parent is op.parent and _can_tile(users[0]) else None


def _ops_before(window: linalg.GenericOp) -> list[Operation]:
    """A convolution, and the elementwise ops and the padding that lead from it to the window. Or else nothing."""
    chain: list[Operation] = [window]
    while True:
        operands = [value for value in chain[0].operands if value.op and len(value.op.results) == 1]
        op = next((value.op for value in operands if value.op and _sole_user(value.op) is chain[0]), None)
        if (
            op is None
            or not _can_tile(op)
            or not (_is_elementwise(op) or isinstance(op, tensor.PadOp) or convolution_of(op))
        ):
            return []
        chain.insert(0, op)
        if convolution_of(op):
            return chain[:-1]


def _ops_after(window: linalg.GenericOp) -> list[Operation]:
    """The elementwise ops that follow, and a convolution without a window among them."""
    chain: list[Operation] = [window]
    while isinstance(op := _sole_user(chain[-1]), linalg.GenericOp):
        roles = convolution_of(op)
        is_pointwise = roles and count_of(op, roles.filter_loop) == 1 and not any(map(convolution_of, chain[1:]))
        has_same_rows = op.result.tensor_type.shape[:-1] == window.result.tensor_type.shape[:-1]
        if not has_same_rows or not (is_pointwise or _is_elementwise(op)):
            break
        chain.append(op)
    return chain[1:]


def _bytes_of_row(value: Value) -> int:
    return math.prod(value.tensor_type.shape[2:]) * bit_width(value.tensor_type.element) // 8


def _rows_of_strip(window: linalg.GenericOp, before: Sequence[Operation], target: Target) -> int | None:
    """How many rows of the window's result to compute at a time. None if the whole image is better."""
    image, first, height = window.inputs[0], before[0], window.result.tensor_type.shape[1]
    batch, image_height, *rest = image.tensor_type.shape
    if DYNAMIC in (image_height, *rest) or max(batch, 1) * image_height * _bytes_of_row(image) <= 2 * target.l2_bytes:
        return None
    assert isinstance(first, linalg.GenericOp)
    work = count_of(first, first.reduction_loops)
    work += cost_of(each for op in before[1:] for each in op.regions[0].entry)
    subscript, loop = window.input_maps[0].results[1], window.output_maps[0].dim_positions[1]
    for rows in reversed([rows for rows in range(1, height + 1) if height % rows == 0]):
        last = [rows - 1 if at == loop else size - 1 for at, size in enumerate(window.known_loop_ranges)]
        needed = (subscript.evaluate(last) or 0) + 1
        if needed * _bytes_of_row(image) + rows * _bytes_of_row(window.result) <= target.l2_bytes * 3 // 4:
            again = needed * (height // rows) / image_height - 1
            is_cheap = again * work <= _VECTOR_OPS_SAVED * lanes_of(window, target.vector_bits)
            return rows if is_cheap and (rows < height or batch > 1) else None
    return None


# Tiling


def _tile(chain: Sequence[Operation], rows: int) -> None:
    last = chain[-1]
    rewriter = Rewriter(last)
    whole = new_init(rewriter, last.result)
    batch, height, *rest = tensor.sizes_of(rewriter, whole)
    sizes: list[Mixed] = [1, rows, *rest]

    def one_strip(position: list[Mixed], carried: Sequence[Value]) -> list[Value]:
        offsets: list[Mixed] = [position[0], index_math.multiply(rewriter, position[1], rows), *[0] * len(rest)]
        strip = _box_of(rewriter, last.result, offsets, sizes, chain)
        return [rewriter(tensor.InsertSliceOp.build(strip, carried[0], offsets, sizes, [1] * len(sizes)))]

    (result,) = building.repeat_nest(rewriter, [batch, index_math.divide(rewriter, height, rows)], [whole], one_strip)
    assert result.op is not None
    for loop in result.op.find(scf.ForOp):
        loop.attrs[scf.INDEPENDENT] = UNIT
    rewriter.replace(last, result)
    for op in reversed(chain[:-1]):
        if op.is_unused:
            op.erase()


def _box_of(
    rewriter: Rewriter, value: Value, offsets: Sequence[Mixed], sizes: Sequence[Mixed], chain: Sequence[Operation]
) -> Value:
    """Computes just this part of a tensor if it belongs to the chain, and otherwise takes a slice."""
    op = value.op
    if isinstance(op, tensor.EmptyOp):
        return rewriter(tensor.EmptyOp.build(sizes, value.tensor_type.element))
    if isinstance(op, tensor.PadOp) and op in chain:
        return _box_of_padded(rewriter, op, offsets, sizes, chain)
    if not isinstance(op, linalg.GenericOp) or not (op in chain or is_fill(op)):
        return slice_of(rewriter, value, offsets, sizes)
    starts: list[Mixed | None] = [None] * op.num_loops
    counts: list[Mixed] = list(op.known_loop_ranges)
    for loop, offset, size in zip(op.output_maps[0].dim_positions, offsets, sizes):
        if loop is not None and size != counts[loop]:
            starts[loop], counts[loop] = offset, size
    given = {
        at: _box_of(rewriter, operand, *box_in(rewriter, op, at, starts, counts), chain)
        for at, operand in enumerate(op.operands)
        if operand.op in chain or at in op.init_span()
    }
    return tile_of(rewriter, op, starts, counts, given).result


def _box_of_padded(
    rewriter: Rewriter, pad: tensor.PadOp, offsets: Sequence[Mixed], sizes: Sequence[Mixed], chain: Sequence[Operation]
) -> Value:
    starts, counts = list(offsets), list(sizes)
    within: list[Mixed] = [0] * len(sizes)
    for dim, (low, high, extent) in enumerate(zip(pad.static_low, pad.static_high, pad.source.tensor_type.shape)):
        if low or high:
            counts[dim] = index_math.minimum(rewriter, sizes[dim], extent)
            inside = index_math.maximum(rewriter, index_math.subtract(rewriter, offsets[dim], low), 0)
            starts[dim] = index_math.minimum(rewriter, inside, index_math.subtract(rewriter, extent, counts[dim]))
            within[dim] = index_math.subtract(rewriter, offsets[dim], starts[dim])
    source = _box_of(rewriter, pad.source, starts, counts, chain)
    padded = rewriter(tensor.PadOp.build(source, pad.static_low, pad.static_high, pad.padding_outside(rewriter)))
    return slice_of(rewriter, padded, within, sizes)
