"""Convolutions and `tosa.matmul`. With a zero point other than 0, they become linalg's quantized ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.conversion.tosa_common.elements import Scalars, is_unsigned
from pyopt.conversion.tosa_common.lowering import TosaBuilder
from pyopt.conversion.tosa_to_linalg.broadcasting import broadcast_map, stretch
from pyopt.conversion.tosa_to_linalg.lookups import reverse
from pyopt.conversion.tosa_to_linalg.tables import lowers_to_named
from pyopt.conversion.tosa_to_linalg.windows import Signed, as_scalar, pad_image, require_summable, window_count
from pyopt.dialects import arith, linalg, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.linalg.table import declare_op
from pyopt.ir import DYNAMIC, AffineMap, DenseElements, Mixed, Value, bit_width, i32
from pyopt.ir.dense import storage_bytes
from pyopt.ir.resources import dense_form


def _factors(op: Any, b: TosaBuilder) -> tuple[Signed, Signed]:
    """The first two operands, whose zero points are the last two."""
    require_summable(op, *op.operands[:-2])
    if isinstance(op, tosa.ConvolutionOp):
        taps = "DHW"[5 - op.rank :]
        op.named_sizes(
            input=f"N{taps.lower()}C", weight="HWCM" if isinstance(op, tosa.DepthwiseConv2DOp) else f"F{taps}C"
        )
    return Signed.of(b, op.operands[0], op.operands[-2]), Signed.of(b, op.operands[1], op.operands[-1])


def _zero_points(b: TosaBuilder, *factors: Signed) -> list[Value]:
    """As further inputs. There are none if both are 0."""
    if all(each.zero == 0 for each in factors):
        return []
    type = max(i32, *(each.values.tensor_type.element for each in factors), key=bit_width)
    return [as_scalar(Scalars(b), each.zero, type) for each in factors]


def _convolve(b: TosaBuilder, name: str, image: Signed, filter: Signed, init: Value, **steps: Sequence[int]) -> Value:
    zero_points = _zero_points(b, image, filter)
    kind = declare_op(f"linalg.{name}{'_q' * bool(zero_points)}")
    assert kind is not None
    return b(kind([image.values, filter.values, *zero_points], init, **steps))


@lowers_to_named(tosa.MatMulOp)
def matmul(op: tosa.MatMulOp, b: TosaBuilder, *operands: Value) -> Value:
    op.named_sizes(a="NHC", b="NCW", output="NHW")
    (lhs, rhs), type = _factors(op, b), b.type_of(op.result)
    sizes = b.open_sizes(type, lambda dim: b.dim(rhs.values if dim == 2 else lhs.values, dim))
    init = b.fill(b.constant(0, type.element), b.empty(type, sizes))
    zero_points = _zero_points(b, lhs, rhs)
    kind = linalg.QuantizedBatchMatmulOp if zero_points else linalg.BatchMatmulOp
    return b(kind([lhs.values, rhs.values, *zero_points], init))


def _image_sizes(op: Any, b: TosaBuilder, image: Value, filter: Value, first_tap: int) -> dict[int, Value]:
    """The result's open sizes but the channels. The window starts at dimension `first_tap` of the filter."""
    open_dims, sizes = op.result.tensor_type.dynamic_dims, {}
    for at, steps in enumerate(zip(op.stride, op.dilation)):
        if at + 1 in open_dims:
            size, taps = b.dim(image, at + 1), b.dim(filter, first_tap + at)
            sizes[at + 1] = window_count(b, size, op.pad[2 * at : 2 * at + 2], taps, *steps)
    return ({0: b.dim(image, 0)} if 0 in open_dims else {}) | sizes


def _bias_for(b: TosaBuilder, bias: Value, output: Value) -> tuple[Value, AffineMap]:
    """It has an element for each channel, or one for all."""
    shape = output.tensor_type.shape
    if bias.tensor_type.shape == (DYNAMIC,):
        bias = stretch(b, bias, 0, tensor.size_of(b, output, len(shape) - 1), b.index)
    return bias, broadcast_map(bias.tensor_type.shape, [DYNAMIC] * len(shape), len(shape) - 1)


def _start_from_bias(op: Any, b: TosaBuilder, output: Value) -> Value:
    bias, map = _bias_for(b, b.signless(op.bias), output)
    return b.map([bias], output, lambda f, x: f.convert(x, output.tensor_type.element, is_unsigned(op.bias)), [map])


def _finished(op: Any, b: TosaBuilder, sums: Value) -> Value:
    return b.cast_elements(sums, b.type_of(op.result).element)


@lowers_to_named(tosa.Conv2DOp, tosa.Conv3DOp)
def convolution(op: Any, b: TosaBuilder, *operands: Value) -> Value:
    (image, filter), type = _factors(op, b), b.type_of(op.result).with_element(op.acc_type)
    sizes = _image_sizes(op, b, image.values, filter.values, 1)
    sizes_open = b.open_sizes(type, lambda dim: sizes.get(dim) or b.dim(filter.values, 0))
    image = image._replace(values=pad_image(b, image.values, op.pad, image.zero))
    name = "conv_3d_ndhwc_dhwcf" if type.rank == 5 else "conv_2d_nhwc_hwcf" if b.prefers_hwcf else "conv_2d_nhwc_fhwc"
    if name.endswith("f"):
        filter = filter._replace(values=_filters_last(b, filter.values))
    init = _start_from_bias(op, b, b.empty(type, sizes_open))
    return _finished(op, b, _convolve(b, name, image, filter, init, strides=op.stride, dilations=op.dilation))


def _filters_last(b: TosaBuilder, filter: Value) -> Value:
    type = filter.tensor_type
    turned = type.with_shape([*type.shape[1:], type.shape[0]])
    return b.step(tosa.TransposeOp(filter, perms=[*range(1, type.rank), 0], type=turned))


@lowers_to_named(tosa.DepthwiseConv2DOp)
def depthwise(op: tosa.DepthwiseConv2DOp, b: TosaBuilder, *operands: Value) -> Value:
    """Linalg keeps the channel and its multiplier apart, and the bias comes once they are merged."""
    (image, filter), type = _factors(op, b), b.type_of(op.result)
    known = _image_sizes(op, b, image.values, filter.values, 0)
    sizes: list[Mixed] = [known.get(dim, size) for dim, size in enumerate(type.shape[:3])]
    channels, multiplier = (tensor.size_of(b, filter.values, dim) for dim in (2, 3))
    merged = [*sizes, index_math.multiply(b, channels, multiplier)]
    image = image._replace(values=pad_image(b, image.values, op.pad, image.zero))
    init = b.fill(0, b(tensor.EmptyOp.build([*sizes, channels, multiplier], op.acc_type)))
    output = b(tensor.EmptyOp.build(merged, type.element))
    sums = _convolve(b, "depthwise_conv_2d_nhwc_hwcm", image, filter, init, strides=op.stride, dilations=op.dilation)
    sums = b(tensor.CollapseShapeOp.build(_finished(op, b, sums), [[0], [1], [2], [3, 4]]))
    bias, map = _bias_for(b, b.signless(op.bias), output)

    def add_bias(f: Scalars, bias: Value, sum: Value) -> Value:
        return f.add(f.convert(bias, sum.type, is_unsigned(op.bias)), sum)

    return b.map([bias, sums], output, add_bias, [map, AffineMap.identity(4)])


@lowers_to_named(tosa.TransposeConv2DOp)
def transposed_convolution(op: tosa.TransposeConv2DOp, b: TosaBuilder, *operands: Value) -> Value:
    """A plain convolution with the mirrored filter, over the image spread out among zeros.

    This is the form in which `-schedule-split-phases` skips those zeros.
    """
    image, filter = _factors(op, b)
    (batch, *extents, channels), (filters, *taps, _) = (tensor.sizes_of(b, each.values) for each in (image, filter))
    starts, spread, sizes = [], [], []
    for extent, count, stride, before, after in zip(extents, taps, op.stride, op.out_pad[::2], op.out_pad[1::2]):
        reach = index_math.multiply(b, index_math.subtract(b, extent, 1), stride)
        starts.append(index_math.add(b, count, before - 1))
        sizes.append(index_math.add(b, index_math.add(b, reach, count), before + after))
        spread.append(index_math.add(b, sizes[-1], index_math.subtract(b, count, 1)))
    zeros = b.fill(image.zero, b(tensor.EmptyOp.build([batch, *spread, channels], image.values.tensor_type.element)))
    box = [0, *starts, 0], [batch, *extents, channels], [1, *op.stride, 1]
    image = image._replace(values=b(tensor.InsertSliceOp.build(image.values, zeros, *box)))
    filter = filter._replace(values=_mirrored(b, filter.values))
    init = _start_from_bias(op, b, b(tensor.EmptyOp.build([batch, *sizes, filters], op.acc_type)))
    return _finished(op, b, _convolve(b, "conv_2d_nhwc_fhwc", image, filter, init, strides=(1, 1), dilations=(1, 1)))


def _mirrored(b: TosaBuilder, filter: Value) -> Value:
    """Reversed along the height and the width. A constant stays one, so that the schedule can pack it."""
    known = dense_form(filter.constant)
    if known is None or known.type is not filter.type:
        return reverse(b, reverse(b, filter, 1), 2)
    if known.is_splat:
        return filter
    _, height, width, channels = known.type.shape
    size, count = channels * storage_bytes(known.type.element), height * width
    taps = [known.data[at : at + size] for at in range(0, len(known.data), size)]
    data = b"".join(tap for first in range(0, len(taps), count) for tap in reversed(taps[first : first + count]))
    return arith.constant(b, DenseElements(known.type, data))
