"""Ops that take vectors apart and put them together."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    DENSE_I64,
    I64_ARRAY,
    I64_ATTR,
    INDEX,
    VECTOR,
    InfersIntRange,
    IntRange,
    MovesElements,
    Operand,
    Operands,
    Property,
    Pure,
    Result,
    Results,
)
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, static_part, verify_mixed
from pyopt.dialects.vector.shapes import (
    FIXED_VECTOR,
    POISON_INDEX,
    RANKED_VECTOR,
    SCALABLE_VECTOR,
    dims_of,
    vector_or_scalar,
)
from pyopt.ir import DYNAMIC, Mixed, Type, Value, VectorType, element_type
from pyopt.syntax import Node, Parser, Printer

MAX_ELEMENTS = 1 << 20
"""The most results that `vector.to_elements` may have. Its text does not list their types."""


class Positioned(Pure):
    """Names a part of a vector by its leading indices."""

    static_position = Property(DENSE_I64)

    @property
    def mixed_position(self) -> list[Mixed]:
        return join_mixed(self.static_position, self.dynamic_operands)

    @property
    def dynamic_operands(self) -> Sequence[Value]:
        raise NotImplementedError

    @property
    def has_dynamic_position(self) -> bool:
        return DYNAMIC in self.static_position

    def verify_position(self, whole: VectorType) -> None:
        position = self.static_position
        verify_mixed(self, "position", position, self.dynamic_operands)
        if len(position) > whole.rank:
            raise self.error("expected position attribute of rank no greater than vector rank")
        for dim, (at, size) in enumerate(zip(position, whole.shape)):
            if not 0 <= at < size and at not in (DYNAMIC, POISON_INDEX):
                raise self.error(
                    f"expected position attribute #{dim + 1} to be a non-negative integer smaller than the "
                    "corresponding vector dimension, or poison (-1)"
                )


class ExtractOp(Positioned, MovesElements, name="vector.extract"):
    """The element or the lower-rank vector at a position. Out of bounds, it is poison."""

    source = Operand(VECTOR)
    dynamic_position = Operands(INDEX)
    result = Result()

    format = (
        "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict "
        "`:` type($result) `from` type($source)"
    )

    @classmethod
    def build(cls, source: Value, position: Sequence[Mixed] = ()) -> ExtractOp:
        whole = source.vector_type
        type = vector_or_scalar(whole.dims[len(position) :], whole.element)
        return cls(source, dynamic_part(position), static_position=static_part(position), type=type)

    @property
    def dynamic_operands(self) -> Sequence[Value]:
        return self.operands[1:]

    def verify_signature(self) -> None:
        whole = self.source.vector_type
        self.verify_position(whole)
        part = vector_or_scalar(whole.dims[len(self.static_position) :], whole.element)
        if self.result.type is not part:
            raise self.error(f"inferred type(s) '{part}' are incompatible with return type(s) '{self.result.type}'")


class InsertOp(Positioned, InfersIntRange, name="vector.insert"):
    """`dest` with an element or a lower-rank vector replaced. Out of bounds, the result is poison."""

    value_to_store = Operand()
    dest = Operand(VECTOR)
    dynamic_position = Operands(INDEX)
    result = Result(like="dest")

    format = (
        "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict "
        "`:` type($value_to_store) `into` type($dest)"
    )

    @classmethod
    def build(cls, value: Value, dest: Value, position: Sequence[Mixed] = ()) -> InsertOp:
        return cls(value, dest, dynamic_part(position), static_position=static_part(position), type=dest.type)

    @property
    def dynamic_operands(self) -> Sequence[Value]:
        return self.operands[2:]

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        return [operands[0].union(operands[1])]

    def verify_signature(self) -> None:
        whole = self.dest.vector_type
        self.verify_position(whole)
        part = vector_or_scalar(whole.dims[len(self.static_position) :], whole.element)
        if self.value_to_store.type is not part:
            raise self.error(f"expected a '{part}' to insert at this position, but got '{self.value_to_store.type}'")


class FromElementsOp(Pure, name="vector.from_elements"):
    """A vector of its operands, in row-major order."""

    elements = Operands(like="dest", via=element_type)
    dest = Result(FIXED_VECTOR)

    format = "$elements attr-dict `:` type($dest)"

    def verify_signature(self) -> None:
        if len(self.operands) != (count := self.dest.vector_type.count):
            raise self.error(f"expected {count} elements, but got {len(self.operands)}")


class ToElementsOp(Pure, name="vector.to_elements"):
    """Every element of a vector, in row-major order."""

    source = Operand(VECTOR)
    elements = Results()

    rule = 'VALUE dictionary? ":" type'

    def infer_types(self) -> Sequence[Type]:
        type = self.source.vector_type
        if type.count > MAX_ELEMENTS:
            raise self.error(f"cannot have more than {MAX_ELEMENTS} results")
        return [type.element] * type.count

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ToElementsOp:
        type = node.children[-1]
        if not isinstance(type, VectorType):
            raise node.error(f"expected a vector, but got '{type}'")
        return cls(parser.value(node.tokens[0], type), attrs=node.attrs, loc=node)

    def print(self, printer: Printer) -> str:
        return f" {printer.value(self.source)}{printer.dictionary(self)} : {printer.spell(self.source.type)}"


class StridedSlice(Pure):
    offsets = Property(I64_ARRAY)
    strides = Property(I64_ARRAY)

    def verify_signature(self) -> None:
        if any(stride != 1 for stride in self.strides):
            raise self.error("expected strides to be confined to [1, 2)")

    def verify_box(self, sizes: Sequence[int], whole: VectorType) -> None:
        for dim, (offset, size, extent) in enumerate(zip(self.offsets, sizes, whole.shape)):
            if offset < 0 or size < 1 or offset + size > extent:
                raise self.error(f"expected the slice to lie within [0, {extent}) in dimension {dim}")


class ExtractStridedSliceOp(StridedSlice, name="vector.extract_strided_slice"):
    """A box of a vector. Trailing dimensions that are not listed are taken whole."""

    source = Operand(RANKED_VECTOR)
    sizes = Property(I64_ARRAY)
    result = Result(RANKED_VECTOR)

    format = "$source attr-dict `:` type($source) `to` type($result)"

    @classmethod
    def build(cls, source: Value, offsets: Sequence[int], sizes: Sequence[int]) -> ExtractStridedSliceOp:
        return cls(source, offsets=offsets, sizes=sizes, strides=[1] * len(sizes))

    def infer_types(self) -> Sequence[Type]:
        whole = self.source.vector_type
        return [whole.with_shape([*self.sizes, *whole.shape[len(self.sizes) :]])]

    def verify_signature(self) -> None:
        whole = self.source.vector_type
        if not len(self.offsets) == len(self.sizes) == len(self.strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(self.offsets) > whole.rank:
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        self.verify_box(self.sizes, whole)
        if any(scalable and size != extent for size, (extent, scalable) in zip(self.sizes, whole.dims)):
            raise self.error("expected a scalable dimension to be taken whole")


class InsertStridedSliceOp(StridedSlice, name="vector.insert_strided_slice"):
    """`dest` with a box replaced. A value of lower rank fills the trailing dimensions."""

    value_to_store = Operand(RANKED_VECTOR)
    dest = Operand(RANKED_VECTOR)
    result = Result(like="dest")

    format = "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)"

    @classmethod
    def build(cls, value: Value, dest: Value, offsets: Sequence[int]) -> InsertStridedSliceOp:
        return cls(value, dest, offsets=offsets, strides=[1] * value.vector_type.rank)

    @property
    def box(self) -> tuple[int, ...]:
        """The size of what is replaced, in each dimension of `dest`."""
        shape = self.value_to_store.vector_type.shape
        return (1,) * (self.dest.vector_type.rank - len(shape)) + shape

    def verify_signature(self) -> None:
        part, whole = self.value_to_store.vector_type, self.dest.vector_type
        if part.element is not whole.element:
            raise self.error("requires the value and the destination to have the same element type")
        if len(self.offsets) != whole.rank:
            raise self.error("expected offsets of same size as destination vector rank")
        if len(self.strides) != part.rank:
            raise self.error("expected strides of same size as source vector rank")
        if part.rank > whole.rank:
            raise self.error("expected source rank to be no greater than destination rank")
        self.verify_box(self.box, whole)
        for inner, outer in zip(reversed(part.dims), reversed(whole.dims)):
            if inner != outer and (inner[1] or outer[1]):
                raise self.error("expected a scalable dimension to be the same in the source and the destination")


class ScalableSlice(Pure):
    pos = Property(I64_ATTR)

    def verify_part(self, part: Value, whole: Value) -> None:
        if part.vector_type.element is not whole.vector_type.element:
            raise self.error("requires both vectors to have the same element type")
        if self.pos % dims_of(part.type)[0][0]:
            raise self.error("requires the position to be a multiple of the subvector's length")


class ScalableInsertOp(ScalableSlice, name="vector.scalable.insert"):
    """A scalable vector with a run replaced. For a scalable run, `vscale` multiplies the position."""

    value_to_store = Operand(VECTOR.of_rank(1))
    dest = Operand(SCALABLE_VECTOR.of_rank(1))
    result = Result(like="dest")

    format = "$value_to_store `,` $dest `[` $pos `]` attr-dict `:` type($value_to_store) `into` type($dest)"

    def verify_signature(self) -> None:
        self.verify_part(self.value_to_store, self.dest)


class ScalableExtractOp(ScalableSlice, name="vector.scalable.extract"):
    """A run of a scalable vector. For a scalable run, `vscale` multiplies the position."""

    source = Operand(SCALABLE_VECTOR.of_rank(1))
    result = Result(VECTOR.of_rank(1))

    format = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"

    def verify_signature(self) -> None:
        self.verify_part(self.result, self.source)
