"""Ops that read a memref's description, not its elements."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import ANY_MEMREF, INDEX, MEMREF, Operand, Pure, Result, Results, ViewLike
from pyopt.dialects.common.shaped.layouts import is_strided, strides_and_offset
from pyopt.dialects.common.shaped.sizes import Dim, Named, Rank, with_dimensions
from pyopt.dialects.common.shaped.slices import Box, known_or
from pyopt.ir import MemRefType, Type, Value, index

STRIDED_MEMREF = MEMREF.where("strided memref", lambda type: isinstance(type, MemRefType) and is_strided(type))


class DimOp(Dim, name="memref.dim"):
    """The size of one dimension."""

    source = Operand(with_dimensions(ANY_MEMREF))
    index = Operand(INDEX)


size_of, sizes_of = DimOp.size_of, DimOp.sizes_of


class RankOp(Rank, name="memref.rank"):
    """The number of dimensions."""

    memref = Operand(ANY_MEMREF)

    format = "$memref attr-dict `:` type($memref)"


class ExtractAlignedPointerAsIndexOp(Pure, Named, name="memref.extract_aligned_pointer_as_index"):
    """The address that a memref's offset counts from."""

    source = Operand(ANY_MEMREF)
    aligned_pointer = Result(INDEX)

    format = "$source `:` type($source) `->` type(results) attr-dict"
    result_name = "intptr"


class ExtractStridedMetadataOp(Pure, ViewLike, name="memref.extract_strided_metadata"):
    """Takes a memref apart into its buffer, offset, sizes and strides."""

    source = Operand(STRIDED_MEMREF)
    base_buffer = Result(MEMREF.of_rank(0))
    offset = Result(INDEX)
    sizes_and_strides = Results(INDEX)

    format = "$source `:` type($source) `->` type(results) attr-dict"

    @property
    def sizes(self) -> Sequence[Value]:
        return self.sizes_and_strides[: self.source.memref_type.rank]

    @property
    def strides(self) -> Sequence[Value]:
        return self.sizes_and_strides[self.source.memref_type.rank :]

    @property
    def known_box(self) -> Box:
        """The offset, sizes and strides: as numbers where the type has them, and else as this op's results."""
        type = self.source.memref_type
        strides, offset = strides_and_offset(type)
        return Box(*map(known_or, ([offset], type.shape, strides), ([self.offset], self.sizes, self.strides)))

    def infer_types(self) -> Sequence[Type]:
        type = self.source.memref_type
        return [MemRefType((), type.element, None, type.memory_space), *[index] * (1 + 2 * type.rank)]

    def result_names(self) -> Sequence[str | None]:
        rank = len(self.sizes)
        return ["base_buffer", "offset", *(["sizes", *[None] * (rank - 1), "strides"] if rank else [])]
