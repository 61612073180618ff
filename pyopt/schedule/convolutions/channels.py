"""Finds the tensors that are better off with their channels last, and which of their dimensions those are.

With channels last, a convolution is a matmul whose rows lie along the reduction and whose vectors run along the output
channels, whatever the window, stride and size of image. The search starts at the convolutions that gain from this, and
spreads both ways through every op that can work in either layout. Transposes are then needed only where it stops.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping

from pyopt.dialects import linalg, tensor
from pyopt.dialects.common.shaped.reshapes import Groups
from pyopt.dialects.linalg.loop_roles import ConvolutionDimensions, infer_convolution_dims
from pyopt.ir import Operation, TensorType, Value, bit_width
from pyopt.schedule.graph import arrays
from pyopt.schedule.spans import likely_sizes

Dims = frozenset[int]
Found = Iterable[tuple[Value, Dims]]

_LEAST_DEPTH = 32
"""A rule of thumb: the products for each element from which a lone convolution pays for transposing its result."""
_FEW_CHANNELS = 4
"""A rule of thumb: an image of no more channels, as a photo is, does not pay for being transposed."""


def last_order(rank: int, channels: Dims) -> list[int]:
    """Dimensions or loops with the channels at the end, and otherwise in their order."""
    return sorted(range(rank), key=channels.__contains__)


def convolution_of(op: Operation) -> ConvolutionDimensions | None:
    """The roles of the loops of a generic on tensors that sums products over a window. Pooling has no products."""
    is_product = isinstance(op, linalg.GenericOp) and op.results and linalg.match_product(op.body)
    return infer_convolution_dims(op) if isinstance(op, linalg.GenericOp) and is_product else None


def count_of(op: linalg.GenericOp, loops: Iterable[int]) -> int:
    return math.prod(likely_sizes(op)[loop] for loop in loops)


def lanes_of(op: linalg.GenericOp, vector_bits: int) -> int:
    return max(1, vector_bits // bit_width(op.results[0].tensor_type.element))


def choose_channels(root: Operation, vector_bits: int) -> dict[Value, Dims]:
    """For each tensor to be transposed, the dimensions that go last."""
    chosen: dict[Value, Dims] = {}
    seen: set[Value] = set()
    for op in root.find(linalg.GenericOp):
        if op.results and op.results[0] not in seen and _gains(op, vector_bits):
            region, meets_channels_last = _spread(_of_convolution(op), chosen)
            seen.update(region)
            if meets_channels_last or _repays_transposes(region, op):
                chosen.update(region)
    return chosen


def _gains(op: linalg.GenericOp, vector_bits: int) -> bool:
    """Whether the op has a window of several points, and channels that fill a vector or outnumber a row."""
    roles = convolution_of(op)
    if roles is None or count_of(op, roles.filter_loop) == 1:
        return False
    channels = count_of(op, (*roles.depth, *roles.output_channel))
    return channels >= min(lanes_of(op, vector_bits), count_of(op, roles.output_image[-1:]))


def _repays_transposes(region: Mapping[Value, Dims], start: linalg.GenericOp) -> bool:
    """Depthwise convolutions alone do too little with each element, and so does a single one with short sums."""
    generics = {start, *filter(None, (value.producer(linalg.GenericOp) for value in region))}
    convolutions = {op: roles for op in generics if (roles := convolution_of(op))}
    mixes = any(count_of(op, roles.input_channel) > 1 or not roles.depth for op, roles in convolutions.items())
    return mixes and (len(convolutions) > 1 or count_of(start, start.reduction_loops) >= _LEAST_DEPTH)


def _spread(start: Found, taken: Mapping[Value, Dims]) -> tuple[dict[Value, Dims], bool]:
    """Also tells whether the region borders on an image whose channels are last, where it would save a transpose."""
    region: dict[Value, Dims] = {}
    pending, meets_channels_last = list(start), False
    for value, channels in pending:
        if value in region or value in taken:
            continue
        if not _moves(value, channels):
            meets_channels_last |= _is_image(value, channels) and not _is_made_anew(value)
            continue
        region[value] = channels
        if not _is_made_anew(value):
            for op in filter(None, (value.op, *value.uses)):
                pending += _across(op, value, channels)
    return region, meets_channels_last


def _is_image(value: Value, channels: Dims) -> bool:
    """Whether it has channels, and other dimensions than a batch."""
    long = {dim for dim, size in enumerate(linalg.shape_of(value.type)) if size != 1}
    return bool(long & channels and long - channels - {0})


def _moves(value: Value, channels: Dims) -> bool:
    """Whether putting these dimensions last changes the order of the elements."""
    type = value.type
    if not isinstance(type, TensorType) or type.encoding is not None or 0 in type.shape:
        return False
    order = [dim for dim in last_order(type.rank, channels) if type.shape[dim] != 1]
    return order != sorted(order)


def _is_made_anew(value: Value) -> bool:
    """Whether each user can have the tensor in its own layout for nothing, so that it does not tie them together."""
    return isinstance(value.op, tensor.EmptyOp) or arrays.is_constant(value)


def _across(op: Operation, value: Value, channels: Dims) -> Found:
    """The channels of an op's other tensors, given those of one. None are found if the op ends the region."""
    if isinstance(op, linalg.GenericOp):
        return _across_generic(op, value, channels)
    if isinstance(op, tensor.ExtractOp):
        return _across_gather(op, channels)
    if isinstance(op, tensor.ExpandShapeOp):
        return _across_reshape(op.result, op.src, op.reassociation, value, channels)
    if isinstance(op, tensor.CollapseShapeOp):
        return _across_reshape(op.src, op.result, op.reassociation, value, channels)
    return [(each, channels) for each in tensors_of(op)] if keeps_dimensions(op) else ()


def tensors_of(op: Operation) -> list[Value]:
    return [value for value in (*op.operands, *op.results) if isinstance(value.type, TensorType)]


def keeps_dimensions(op: Operation) -> bool:
    """Whether the op only moves elements, between tensors whose dimensions correspond one to one."""
    if isinstance(op, tensor.PadOp):
        return op.constant_padding is not None and all(each.is_constant or each.is_terminator for each in op.body)
    if isinstance(op, tensor.ExtractSliceOp | tensor.InsertSliceOp):
        return op.part.tensor_type.rank == op.whole.tensor_type.rank
    if isinstance(op, tensor.CastOp):
        return len(tensors_of(op)) == 2
    return isinstance(op, tensor.ConcatOp)


def _with_loops(op: linalg.GenericOp, positions: Iterable[int], loops: Iterable[int | None]) -> Found:
    """Some of the op's operands, with the dimensions that these loops index. An output brings its result."""
    wanted = set(loops) - {None}
    for at in positions:
        dims = frozenset(dim for dim, loop in enumerate(op.indexing_maps[at].dim_positions) if loop in wanted)
        yield op.operands[at], dims
        if at >= len(op.inputs):
            yield op.results[at - len(op.inputs)], dims


def _of_convolution(op: linalg.GenericOp) -> Found:
    roles = convolution_of(op)
    assert roles is not None
    image = [0] if count_of(op, (*roles.depth, *roles.input_channel)) > _FEW_CHANNELS or roles.depth else []
    return _with_loops(op, [*image, 2], (*roles.depth, *roles.input_channel, *roles.output_channel))


def _across_generic(op: linalg.GenericOp, value: Value, channels: Dims) -> Found:
    if not op.results:
        return ()
    at = len(op.inputs) + value.index if value.op is op else op.operands.index(value)
    if convolution_of(op):
        return _of_convolution(op) if at != 1 else ()
    if (roles := linalg.match_contraction(op)) and roles.m and roles.n:
        return ()  # Packing reads any layout.
    loops = {op.indexing_maps[at].dim_positions[dim] for dim in channels}
    return [*_with_loops(op, range(len(op.operands)), loops), *_gathered(op, loops)]


def _loop_of(subscript: Value) -> int | None:
    return subscript.op.dim if isinstance(subscript.op, linalg.IndexOp) else None


def _gathered(op: linalg.GenericOp, loops: set[int | None]) -> Iterator[tuple[Value, Dims]]:
    """What the body reads with `tensor.extract`, as that of an upsampling does."""
    for each in op.body:
        if isinstance(each, tensor.ExtractOp):
            yield each.tensor, frozenset(dim for dim, at in enumerate(each.indices) if _loop_of(at) in loops - {None})


def _across_gather(op: tensor.ExtractOp, channels: Dims) -> Found:
    generic = op.parent_op
    if not isinstance(generic, linalg.GenericOp) or not generic.results:
        return ()
    return _with_loops(generic, generic.init_span(), [_loop_of(op.indices[dim]) for dim in channels])


def _across_reshape(expanded: Value, collapsed: Value, groups: Groups, value: Value, channels: Dims) -> Found:
    if value is collapsed:
        return [(expanded, frozenset(dim for at in channels for dim in groups[at]))]
    kinds = [{dim in channels for dim in group if expanded.tensor_type.shape[dim] != 1} for group in groups]
    is_mixed = any(len(each) > 1 for each in kinds)
    return () if is_mixed else [(collapsed, frozenset(at for at, each in enumerate(kinds) if True in each))]
