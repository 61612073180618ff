"""Ops that stand for several structured ops, which `-linalg-decompose` spells out."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    I64_ATTR,
    MEMREF,
    RANKED_TENSOR,
    DestinationStyle,
    IntEnum,
    KnowsResultSizes,
    Op,
    Operand,
    Property,
    Result,
    Results,
)
from pyopt.dialects.linalg.operands import is_buffer, size_of
from pyopt.ir import DYNAMIC, READ, WRITE, Builder, Effect, Mixed, compatible_shapes, i32


class SoftmaxOp(DestinationStyle, KnowsResultSizes, name="linalg.softmax"):
    """Along one dimension, the exponential of each element divided by the sum of the exponentials."""

    input = Operand(RANKED_TENSOR | MEMREF)
    output = Operand(RANKED_TENSOR | MEMREF)
    result_tensors = Results(RANKED_TENSOR)
    dimension = Property(I64_ATTR)

    format = (
        "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` "
        "`outs` `(` $output `:` type($output) `)` (`->` type($result_tensors)^)?"
    )

    def init_span(self) -> range:
        return range(1, 2)

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        return size_of(builder, self.input if self.output.shaped_type.shape[dim] == DYNAMIC else self.output, dim)

    def effects(self) -> Sequence[Effect]:
        touched = ((READ, self.input), (READ, self.output), (WRITE, self.output))
        return [Effect(kind, value) for kind, value in touched if is_buffer(value.type)]

    def verify_signature(self) -> None:
        self.verify_inits()
        input, output = self.input.shaped_type, self.output.shaped_type
        if input.element is not output.element:
            raise self.error("requires input and output to have the same element type")
        if not compatible_shapes(input.shape, output.shape):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension < input.rank:
            raise self.error("incorrect dimension specified")


def _winograd_format(source: str) -> str:
    return (
        f"attr-dict `fmr` `(` $fmr `)` `ins` `(` ${source} `:` type(${source}) `)` "
        "`outs` `(` $output `:` type($output) `)` `->` type($result)"
    )


class WinogradOp(Op):
    """One step of Winograd's convolution F(m, r), which gets `m` outputs of a filter of `r` from `m + r - 1` products.

    A direction in which the transformed tile has size 1 is left as it is.
    """

    fmr = Property(IntEnum(["F_2_3", "F_4_3", "F_2_5"], i32))

    @staticmethod
    def sizes_of(fmr: str) -> tuple[int, int]:
        """`F_4_3` -> (4, 3)"""
        return int(fmr[2]), int(fmr[4])

    @property
    def m(self) -> int:
        return self.sizes_of(self.fmr)[0]

    @property
    def r(self) -> int:
        return self.sizes_of(self.fmr)[1]

    @property
    def alpha(self) -> int:
        """The size of a transformed tile."""
        return self.m + self.r - 1

    def expected_shape(self, source: Sequence[int], output: Sequence[int]) -> list[int]:
        raise NotImplementedError

    def verify_signature(self) -> None:
        source, output = (value.tensor_type for value in self.operands)
        if source.element is not output.element:
            raise self.error("requires both operands to have the same element type")
        if not compatible_shapes(self.expected_shape(source.shape, output.shape), output.shape):
            raise self.error("the output shape is not expected")


class _Overwriting(WinogradOp, DestinationStyle):
    def init_span(self) -> range:
        return range(1, 2)

    def verify_signature(self) -> None:
        self.verify_inits()


class WinogradFilterTransformOp(_Overwriting, name="linalg.winograd_filter_transform"):
    """Takes filters (F, H, W, C) to transformed tiles (alpha, alpha, C, F)."""

    filter = Operand(RANKED_TENSOR.of_rank(4))
    output = Operand(RANKED_TENSOR.of_rank(4))
    result = Result(RANKED_TENSOR.of_rank(4))

    format = _winograd_format("filter")

    def expected_shape(self, source: Sequence[int], output: Sequence[int]) -> list[int]:
        filters, height, width, channels = source
        if not {height, width} <= {1, self.r} or height == width == 1:
            raise self.error("expect filter height and width to be r or 1, and one of them r")
        return [*(1 if size == 1 else self.alpha for size in (height, width)), channels, filters]


class WinogradInputTransformOp(_Overwriting, name="linalg.winograd_input_transform"):
    """Takes images (N, H, W, C) to transformed tiles (alpha, alpha, tiles down, tiles across, N, C)."""

    input = Operand(RANKED_TENSOR.of_rank(4))
    output = Operand(RANKED_TENSOR.of_rank(6))
    result = Result(RANKED_TENSOR.of_rank(6))

    format = _winograd_format("input")

    def expected_shape(self, source: Sequence[int], output: Sequence[int]) -> list[int]:
        batch, *sizes, channels = source
        tiles = [1 if tile == 1 and size != DYNAMIC else self.alpha for size, tile in zip(sizes, output)]
        counts = [
            size if size == DYNAMIC or tile == 1 else (size - self.r + 1) // self.m for size, tile in zip(sizes, tiles)
        ]
        return [*tiles, *counts, batch, channels]


class WinogradOutputTransformOp(_Overwriting, name="linalg.winograd_output_transform"):
    """Takes products (alpha, alpha, tiles down, tiles across, N, F) to images (N, H, W, F), added to the output."""

    value = Operand(RANKED_TENSOR.of_rank(6))
    output = Operand(RANKED_TENSOR.of_rank(4))
    result = Result(RANKED_TENSOR.of_rank(4))

    format = _winograd_format("value")

    def expected_shape(self, source: Sequence[int], output: Sequence[int]) -> list[int]:
        sizes = []
        for tile, count in zip(source[:2], source[2:4]):
            if DYNAMIC not in (tile, count) and tile not in (1, self.alpha):
                raise self.error("expect input height and width to equal the input tile size")
            sizes.append(DYNAMIC if DYNAMIC in (tile, count) else count if tile == 1 else count * self.m)
        return [source[4], *sizes, source[5]]
