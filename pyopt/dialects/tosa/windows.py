"""Convolutions and poolings. Their tensors have the batch first and the channels last."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import BOOL_ATTR, Operand, Property, Pure, Result
from pyopt.dialects.tosa.attributes import ACCUMULATOR, Ints, nan_mode
from pyopt.dialects.tosa.base import Inferred, TosaOp, known_size, shape_of, sizes_of
from pyopt.dialects.tosa.constants import verify_zero_point
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.dialects.tosa.types import TENSOR_1D, TENSOR_4D, TENSOR_5D, ZERO_POINT, stored_element
from pyopt.ir import DYNAMIC, FloatType, IntegerType, Type, bf16, f16, f32, i32

_FLOAT_ACCUMULATORS: dict[Type, Sequence[Type]] = {f16: (f16, f32), bf16: (f32,), f32: (f32,)}
_INTEGER_ACCUMULATORS = {8: (i32,), 16: (IntegerType(48),)}
_EIGHT_BIT_FLOATS = FloatType("f8E5M2"), FloatType("f8E4M3FN")


class WindowOp(TosaOp, Pure):
    """Slides a window over the dimensions between the batch and the channels."""

    input = Operand(TENSOR_4D)
    stride = Property(Ints(2))
    output = Result(TENSOR_4D)

    @property
    def rank(self) -> int:
        return len(self.stride) + 2

    @property
    def window(self) -> Sequence[int]:
        """Its size in each of those dimensions."""
        raise NotImplementedError

    @property
    def padding(self) -> Sequence[int]:
        """What is added before and after each of them in turn."""
        raise NotImplementedError

    def output_size(self, dim: int, size: int, window: int) -> int:
        """For number `dim` of those dimensions."""
        return self.travel(dim, size, window) // self.stride[dim] + 1

    def travel(self, dim: int, size: int, window: int) -> int:
        """How far the window can move."""
        return size + sum(self.padding[2 * dim : 2 * dim + 2]) - window

    def output_channels(self) -> int:
        return sizes_of(self.input, self.rank)[-1]

    def infer_shapes(self) -> Inferred:
        batch, *sizes, _ = sizes_of(self.input, self.rank)
        pairs = enumerate(zip(sizes, self.window))
        sizes = [DYNAMIC if DYNAMIC in pair else self.output_size(dim, *pair) for dim, pair in pairs]
        return [(batch, *sizes, self.output_channels())]

    def require_at_least(self, least: int, *names: str) -> None:
        for name in names:
            if min(values := getattr(self, name)) < least:
                raise self.error(f"expects each '{name}' to be at least {least}, but has {list(values)}")

    def require_output_sizes(self, in_whole_strides: bool = True) -> None:
        given, wanted = sizes_of(self.input, self.rank), shape_of(self.output)
        for dim, (size, window, found) in enumerate(zip(given[1:], self.window, wanted[1:] if wanted else ())):
            if DYNAMIC in (size, window):
                continue
            if in_whole_strides and (travel := self.travel(dim, size, window)) % self.stride[dim]:
                raise self.error(
                    f"moves its window by {travel} along dimension {dim + 1}, "
                    f"which is no multiple of the stride {self.stride[dim]}"
                )
            if found not in (DYNAMIC, computed := self.output_size(dim, size, window)):
                raise self.error(f"expects dimension {dim + 1} of its result to have size {computed}, not {found}")

    def require_accumulator(self, found: Type, allowed: Sequence[Type] | None) -> None:
        if allowed and found not in allowed:
            wanted = " or ".join(map(str, allowed))
            raise self.error(f"expects an 'acc_type' of {wanted} for {stored_element(self.input.type)}, not {found}")


class PoolOp(WindowOp):
    kernel = Property(Ints(2))
    pad = Property(Ints(4))

    @property
    def window(self) -> Sequence[int]:
        return self.kernel

    @property
    def padding(self) -> Sequence[int]:
        return self.pad

    def verify_signature(self) -> None:
        self.require_at_least(1, "kernel", "stride")
        self.require_at_least(0, "pad")
        if any(pad >= self.kernel[at // 2] for at, pad in enumerate(self.pad)):
            raise self.error(f"has a 'pad' of {list(self.pad)}, which fills a whole window of {list(self.kernel)}")
        self.require_output_sizes()


class MaxPool2dOp(PoolOp, WithEnum, name="tosa.max_pool2d"):
    """The greatest element in each window. Padding does not count."""

    nan_mode = nan_mode()

    def verify_signature(self) -> None:
        self.require_same_elements(self.input, self.output, strictly=False)


class AvgPool2dOp(PoolOp, name="tosa.avg_pool2d"):
    """The mean of each window. Padding does not count."""

    input_zp = Operand(ZERO_POINT)
    output_zp = Operand(ZERO_POINT)
    acc_type = Property(ACCUMULATOR)

    def verify_signature(self) -> None:
        element = stored_element(self.input.type)
        allowed = (i32,) if isinstance(element, IntegerType) else _FLOAT_ACCUMULATORS.get(element)
        self.require_accumulator(self.acc_type, allowed)

    def verify(self) -> None:
        verify_zero_point(self, "input_zp", self.input)
        verify_zero_point(self, "output_zp", self.output)


class ConvolutionOp(WindowOp):
    """Sums the products of input and weight, each less its zero point, and adds a bias for each channel or all."""

    weight = Operand(TENSOR_4D)
    bias = Operand(TENSOR_1D)
    input_zp = Operand(ZERO_POINT)
    weight_zp = Operand(ZERO_POINT)
    acc_type = Property(ACCUMULATOR)
    local_bound = Property(BOOL_ATTR, default=False, stores_default=False)

    @property
    def window(self) -> Sequence[int]:
        return sizes_of(self.weight, self.rank)[1:-1]

    def weight_channels(self) -> int:
        """The number of output channels, as far as the weight tells."""
        return sizes_of(self.weight, self.rank)[0]

    def output_channels(self) -> int:
        (bias,) = sizes_of(self.bias, 1)
        return known_size(self.weight_channels(), DYNAMIC if bias == 1 else bias)

    def verify_signature(self) -> None:
        input, weight, bias, output = (stored_element(each.type) for each in (*self.operands[:3], self.output))
        if isinstance(bias, FloatType) and isinstance(output, FloatType):
            self.require_same_elements(self.bias, self.output)
        is_mixed = isinstance(input, FloatType) != isinstance(weight, FloatType)
        if is_mixed or (input is not weight and {input, weight} & {*_EIGHT_BIT_FLOATS}):
            raise self.error(f"cannot multiply an input of '{input}' by a weight of '{weight}'")
        if isinstance(input, IntegerType):
            self.require_accumulator(self.acc_type, _INTEGER_ACCUMULATORS.get(input.width))
        else:
            is_small = input in (FloatType("f8E5M2"), FloatType("f8E4M3"))
            self.require_accumulator(self.acc_type, (f16,) if is_small else _FLOAT_ACCUMULATORS.get(input))
        self.require_at_least(1, "stride")
        (biases,), channels = sizes_of(self.bias, 1), sizes_of(self.output, self.rank)[-1]
        if channels != DYNAMIC and biases not in (DYNAMIC, 1, channels):
            raise self.error(f"has {biases} biases for {channels} channels")

    def verify(self) -> None:
        verify_zero_point(self, "input_zp", self.input)
        verify_zero_point(self, "weight_zp", self.weight)


class ForwardConvolutionOp(ConvolutionOp):
    pad = Property(Ints(4))
    dilation = Property(Ints(2))

    @property
    def padding(self) -> Sequence[int]:
        return self.pad

    def travel(self, dim: int, size: int, window: int) -> int:
        return super().travel(dim, size, (window - 1) * self.dilation[dim] + 1)

    def verify_signature(self) -> None:
        self.require_at_least(1, "dilation")
        self.require_at_least(0, "pad")
        self.require_output_sizes()


class Conv2DOp(ForwardConvolutionOp, name="tosa.conv2d"):
    """A convolution of `[N, H, W, C]` with weights of `[F, KH, KW, C]`."""


class Conv3DOp(ForwardConvolutionOp, name="tosa.conv3d"):
    """A convolution of `[N, D, H, W, C]` with weights of `[F, KD, KH, KW, C]`."""

    input = Operand(TENSOR_5D)
    weight = Operand(TENSOR_5D)
    pad = Property(Ints(6))
    stride = Property(Ints(3))
    dilation = Property(Ints(3))
    output = Result(TENSOR_5D)


class DepthwiseConv2DOp(ForwardConvolutionOp, name="tosa.depthwise_conv2d"):
    """Convolves each channel of `[N, H, W, C]` on its own with `M` filters, in weights of `[KH, KW, C, M]`."""

    @property
    def window(self) -> Sequence[int]:
        return sizes_of(self.weight, 4)[:2]

    def weight_channels(self) -> int:
        *_, channels, multiplier = sizes_of(self.weight, 4)
        channels = known_size(sizes_of(self.input, 4)[3], channels)
        return DYNAMIC if DYNAMIC in (channels, multiplier) else channels * multiplier


class TransposeConv2DOp(ConvolutionOp, name="tosa.transpose_conv2d"):
    """Adds each input element, times weights of `[F, KH, KW, C]`, to a window of the result. `out_pad` may crop."""

    out_pad = Property(Ints(4))

    @property
    def padding(self) -> Sequence[int]:
        return self.out_pad

    def output_size(self, dim: int, size: int, window: int) -> int:
        return (size - 1) * self.stride[dim] + sum(self.out_pad[2 * dim : 2 * dim + 2]) + window

    def verify_signature(self) -> None:
        for at, pad in enumerate(self.out_pad):
            if (window := self.window[at // 2]) != DYNAMIC and pad <= -window:
                raise self.error(f"has an 'out_pad' of {pad}, which crops a whole window of {window}")
        self.require_output_sizes(in_whole_strides=False)
