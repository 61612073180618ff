"""Rewrites special convolutions as simpler ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tosa
from pyopt.dialects.tosa.rewrites.matching import is_plain, is_static
from pyopt.ir import DYNAMIC, Builder, FloatType, Operation, Value, bit_width, element_type, i8
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


def _has_sound_shapes(op: tosa.ConvolutionOp, channel_dim: int) -> bool:
    """Whether all sizes but the batch are static, and agree in the ways that the verifier leaves open."""
    input, output = tosa.sizes_of(op.input, 4), tosa.sizes_of(op.output, 4)
    if DYNAMIC in input[1:] + output[1:] or not (is_static(op.weight) and is_static(op.bias)):
        return False
    has_one_batch = input[0] == output[0] or DYNAMIC in (input[0], output[0])
    return has_one_batch and (input[3], output[3]) == (op.weight.tensor_type.shape[channel_dim], op.weight_channels())


def _widens(op: tosa.ConvolutionOp) -> bool:
    """Whether the result's elements can hold those of the operands."""
    values = op.input, op.weight, op.bias, op.output
    if not all(map(is_plain, values)) or len({isinstance(element_type(each.type), FloatType) for each in values}) > 1:
        return False
    return all(bit_width(value.type) <= bit_width(op.output.type) for value in values)


def _replace_with_biased(op: tosa.ConvolutionOp, sums: Value, rewriter: Rewriter) -> bool:
    bias = tosa.with_rank(rewriter, tosa.converted(rewriter, op.bias, element_type(sums.type)), 4)
    return rewriter.replace(op, tosa.AddOp(sums, bias, type=op.output.type))


@pattern(tosa.DepthwiseConv2DOp)
def depthwise_of_one_pixel(op: tosa.DepthwiseConv2DOp, rewriter: Rewriter) -> bool:
    """With a window of 1x1 and no stride, each element is multiplied by its channel's weights."""
    if not (is_static(op.input) and _has_sound_shapes(op, 2) and _widens(op)):
        return False
    input_zp, weight_zp = tosa.constant_scalar(op.input_zp), tosa.constant_scalar(op.weight_zp)
    if {*op.window, *op.stride} != {1} or input_zp is None or weight_zp is None:
        return False
    element = element_type(op.output.type)

    def less(value: Value, zero_point: float) -> Value:
        if not zero_point:
            return value
        offset = rewriter(tosa.ConstOp.splat(zero_point, element, [1] * value.tensor_type.rank))
        return rewriter(tosa.SubOp(value, offset, type=value.type))

    input = tosa.converted(rewriter, tosa.reshaped(rewriter, op.input, [*op.input.tensor_type.shape, 1]), element)
    weight = tosa.converted(rewriter, op.weight, element)
    input, weight = less(input, input_zp), less(weight, weight_zp)
    if any(op.pad):
        input = tosa.padded(rewriter, input, [0, 0, *op.pad, 0, 0, 0, 0], rewriter(tosa.ConstOp.splat(0, element)))
    weight = tosa.with_rank(rewriter, weight, 5)
    products = tosa.inferred(rewriter, tosa.MulOp, element, input, weight, rewriter(tosa.ConstOp.splat(0, i8)))
    return _replace_with_biased(op, tosa.reshaped(rewriter, products, op.output.tensor_type.shape), rewriter)


def _mirrored(builder: Builder, weight: Value) -> Value:
    for axis in 1, 2:
        weight = builder(tosa.ReverseOp(weight, axis=axis, type=weight.type))
    return weight


def _plain(op: tosa.TransposeConv2DOp, input: Value, weight: Value, bias: Value, pad: Sequence[int]) -> tosa.Conv2DOp:
    """A convolution with the zero points, accumulator and result type of a transposed one."""
    operands = input, weight, bias, op.input_zp, op.weight_zp
    return tosa.Conv2DOp(*operands, pad=pad, stride=(1, 1), dilation=(1, 1), acc_type=op.acc_type, type=op.output.type)


@pattern(tosa.TransposeConv2DOp)
def transposed_without_stride(op: tosa.TransposeConv2DOp, rewriter: Rewriter) -> bool:
    """It is a plain convolution with mirrored weights, padded so that every window that meets the input counts."""
    if max(op.stride) > 1 or not _has_sound_shapes(op, 3):
        return False
    pad = [op.window[at // 2] - 1 + amount for at, amount in enumerate(op.out_pad)]
    return rewriter.replace(op, _plain(op, op.input, _mirrored(rewriter, op.weight), op.bias, pad))


def _weights_by_phase(builder: Builder, op: tosa.TransposeConv2DOp) -> Value:
    """`[F, KH, KW, C]` as `[SY * SX * F, KH / SY, KW / SX, C]`, rounded up and mirrored."""
    (filters, height, width, channels), (down, across) = op.weight.tensor_type.shape, op.stride
    rows, columns = -(-height // down), -(-width // across)
    weight = tosa.padded(builder, op.weight, [0, 0, 0, -height % down, 0, -width % across, 0, 0], op.weight_zp)
    weight = tosa.reshaped(builder, weight, [filters, rows, down, columns, across, channels])
    weight = tosa.transposed(builder, weight, [2, 4, 0, 1, 3, 5])
    return _mirrored(builder, tosa.reshaped(builder, weight, [down * across * filters, rows, columns, channels]))


def _fitted(builder: Builder, image: Value, op: tosa.TransposeConv2DOp) -> Value:
    """Crops and pads the height and width as `out_pad` says."""
    starts, sizes, padding = [0] * 4, list(image.tensor_type.shape), [0] * 8
    for dim, before in (1, op.out_pad[0]), (2, op.out_pad[2]):
        wanted = op.output.tensor_type.shape[dim]
        starts[dim], padding[2 * dim] = max(-before, 0), max(before, 0)
        sizes[dim] = min(sizes[dim] - starts[dim], wanted - padding[2 * dim])
        padding[2 * dim + 1] = wanted - padding[2 * dim] - sizes[dim]
    element = element_type(image.type)
    box = tosa.const_shape(builder, starts), tosa.const_shape(builder, sizes)
    cropped = tosa.inferred(builder, tosa.SliceOp, element, image, *box)
    return tosa.padded(builder, cropped, padding, builder(tosa.ConstOp.splat(0, element)))


@pattern(tosa.TransposeConv2DOp)
def transposed_with_stride(op: tosa.TransposeConv2DOp, rewriter: Rewriter) -> bool:
    """Each place within a stride has its own weights. One convolution computes them all as channels, to interleave."""
    if max(op.stride) == 1 or not (_has_sound_shapes(op, 3) and _widens(op)):
        return False
    weight = _weights_by_phase(rewriter, op)
    phases, rows, columns, _ = weight.tensor_type.shape
    input = tosa.padded(rewriter, op.input, [0, 0, rows - 1, rows - 1, columns - 1, columns - 1, 0, 0], op.input_zp)
    batch, height, width, _ = input.tensor_type.shape
    height, width, (down, across) = height - rows + 1, width - columns + 1, op.stride
    no_bias = rewriter(tosa.ConstOp.splat(0, element_type(op.bias.type), [phases]))
    sums = rewriter(_plain(op, input, weight, no_bias, (0, 0, 0, 0)))
    sums.type = op.output.tensor_type.with_shape([batch, height, width, phases])
    filters = op.weight_channels()
    sums = tosa.reshaped(rewriter, sums, [batch, height, width, down, across, filters])
    sums = tosa.transposed(rewriter, sums, [0, 1, 3, 2, 4, 5])
    sums = tosa.reshaped(rewriter, sums, [batch, height * down, width * across, filters])
    return _replace_with_biased(op, _fitted(rewriter, sums, op), rewriter)


DECOMPOSITIONS = [depthwise_of_one_pixel, transposed_without_stride, transposed_with_stride]


class OptionalDecompositions(GreedyPass, name="tosa-optional-decompositions"):
    """Rewrite transposed convolutions as plain ones, and depthwise ones of 1x1 as products."""

    rounds_differently = True

    def run(self, op: Operation) -> None:
        self.rewrite(op, DECOMPOSITIONS)
