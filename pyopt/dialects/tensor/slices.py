"""Ops that read and replace a box of elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyopt.define import (
    INDEX,
    RANKED_TENSOR,
    DestinationStyle,
    HasParent,
    HasValueBounds,
    KnowsResultSizes,
    Operand,
    Operands,
    Pure,
    Result,
)
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.common.shaped.sizes import Named
from pyopt.dialects.common.shaped.slices import BOX_FORMAT, Box, Slice, dropped_unit_dims, first_unit_dims, without
from pyopt.dialects.tensor.casts import size_of
from pyopt.ir import Builder, Mixed, TensorType, Type, Value


def slice_type(whole: TensorType, sizes: Sequence[Mixed], rank: int | None = None) -> TensorType:
    """The type of a box in `whole`. To reach a lower `rank`, the first dimensions of size 1 go."""
    shape = static_part(sizes)
    return whole.with_shape(shape if rank is None else without(shape, first_unit_dims(shape, len(shape) - rank)))


class TensorSlice(Slice):
    """The box lies in the tensor `whole`, and its elements are the tensor `part`."""

    @property
    def whole(self) -> Value:
        raise NotImplementedError

    @property
    def part(self) -> Value:
        raise NotImplementedError

    @property
    def dropped_dims(self) -> frozenset[int]:
        """The dimensions of `whole` that `part` lacks."""
        dropped = dropped_unit_dims(self.static_sizes, self.part.tensor_type.shape)
        assert dropped is not None
        return dropped

    def verify_signature(self) -> None:
        self.verify_part(self.whole.tensor_type, self.part.tensor_type)


class ExtractSliceOp(TensorSlice, KnowsResultSizes, Pure, Named, HasValueBounds, name="tensor.extract_slice"):
    """A box of a tensor's elements. Dimensions of size 1 may be left out of the result."""

    source = Operand(RANKED_TENSOR)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(RANKED_TENSOR)

    format = f"$source {BOX_FORMAT} attr-dict `:` type($source) `to` type($result)"
    result_name = "extracted_slice"

    @classmethod
    def build(
        cls,
        source: Value,
        offsets: Sequence[Mixed],
        sizes: Sequence[Mixed],
        strides: Sequence[Mixed],
        type: Type | None = None,
    ) -> Self:
        return cls(source, **Box(offsets, sizes, strides).fields, type=type or slice_type(source.tensor_type, sizes))

    @property
    def whole(self) -> Value:
        return self.source

    @property
    def part(self) -> Value:
        return self.result

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        return without(self.mixed_sizes, self.dropped_dims)[dim]

    def stated_size(self, value: Value, dim: int) -> Mixed:
        return without(self.mixed_sizes, self.dropped_dims)[dim]


class SliceInsertion(TensorSlice):
    source = Operand(RANKED_TENSOR)
    dest = Operand(RANKED_TENSOR)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)

    format = f"$source `into` $dest {BOX_FORMAT} attr-dict `:` type($source) `into` type($dest)"

    @classmethod
    def build(
        cls, source: Value, dest: Value, offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
    ) -> Self:
        return cls(source, dest, **Box(offsets, sizes, strides).fields)

    @property
    def whole(self) -> Value:
        return self.dest

    @property
    def part(self) -> Value:
        return self.source


class InsertSliceOp(SliceInsertion, DestinationStyle, KnowsResultSizes, Pure, Named, name="tensor.insert_slice"):
    """A tensor with a box of its elements replaced by those of another."""

    result = Result(RANKED_TENSOR, like="dest")

    result_name = "inserted_slice"

    def init_span(self) -> range:
        return range(1, 2)

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        return size_of(builder, self.dest, dim)


class ParallelInsertSliceOp(SliceInsertion, HasParent, name="tensor.parallel_insert_slice"):
    """The box of a shared tensor that one iteration of an `scf.forall` replaces."""

    parents = ("scf.forall.in_parallel",)
