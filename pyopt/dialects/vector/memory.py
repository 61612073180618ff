"""Loads and stores of whole vectors: plain, masked, indexed and compressed."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    BOOL_ATTR,
    I1,
    I64_ATTR,
    INDEX,
    INTEGER,
    MEMREF,
    VECTOR,
    Op,
    Operand,
    Operands,
    OptionalProperty,
    OptionalResult,
    Property,
    Pure,
    Result,
    ViewLike,
)
from pyopt.dialects import memref
from pyopt.dialects.vector.masks import Maskable
from pyopt.dialects.vector.shapes import FIXED_VECTOR, MASK, RANKED_VECTOR, dims_of, mask_type
from pyopt.dialects.vector.transfers import MEMREF_OR_TENSOR
from pyopt.ir import READ, WRITE, Effect, MemRefType, Type, Value, VectorType, element_type, is_memref


class Access(Op):
    """Reads or writes a vector, starting at an element of `base`."""

    alignment = OptionalProperty(I64_ATTR)

    base: Operand

    @property
    def vector_type(self) -> VectorType:
        raise NotImplementedError

    def verify_access(self, start: Sequence[Value], *lanewise: Value) -> None:
        """`lanewise` are the operands with an element for each lane."""
        base, vector, alignment = self.base.shaped_type, self.vector_type, self.alignment
        if alignment is not None and (alignment <= 0 or alignment & (alignment - 1)):
            raise self.error("requires the alignment to be a positive power of two")
        if alignment is not None and not is_memref(base):
            raise self.error("supports an alignment only for a memref")
        if base.element is not vector.element and (lanewise or base.element is not vector):
            raise self.error("base and vector element types should match")
        if len(start) != base.rank:
            raise self.error(f"requires {base.rank} indices")
        if any(value.vector_type.shape != vector.shape for value in lanewise):
            raise self.error("expected the vector's shape to match that of the mask and of any index vector")

    def verify_contiguous(self) -> None:
        if fault := fault_of_contiguous_access(self.base.memref_type, self.vector_type):
            raise self.error(fault)


def fault_of_contiguous_access(base: MemRefType, vector: VectorType) -> str | None:
    """Why `vector.load` and `vector.store` cannot go between these types, if they cannot."""
    if base.rank < vector.rank:
        return "requires the memref's rank to be no lower than the vector's"
    if (vector.is_scalable or vector.count > 1) and not memref.has_unit_inner_stride(base):
        return "most minor memref dim must have unit stride"
    return None


class Reading(Access):
    @property
    def vector_type(self) -> VectorType:
        return self.result.vector_type

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.base)] if is_memref(self.base.type) else ()


class Writing(Access):
    value_to_store: Operand

    @property
    def vector_type(self) -> VectorType:
        return self.value_to_store.vector_type

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE, self.base)] if is_memref(self.base.type) else ()


class LoadOp(Reading, name="vector.load"):
    """Reads a slice that is contiguous in its last dimension."""

    base = Operand(MEMREF)
    indices = Operands(INDEX)
    nontemporal = Property(BOOL_ATTR, default=False, stores_default=False)
    result = Result(VECTOR)

    format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"

    def verify_signature(self) -> None:
        self.verify_access(self.indices)
        self.verify_contiguous()


class StoreOp(Writing, name="vector.store"):
    """Writes a slice that is contiguous in its last dimension."""

    value_to_store = Operand(VECTOR)
    base = Operand(MEMREF)
    indices = Operands(INDEX)
    nontemporal = Property(BOOL_ATTR, default=False, stores_default=False)

    format = "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)"

    def verify_signature(self) -> None:
        self.verify_access(self.indices)
        self.verify_contiguous()


class LoadWithMask(Reading):
    """Lanes that are masked off come from `pass_thru`."""

    base = Operand(MEMREF)
    indices = Operands(INDEX)
    mask = Operand(MASK)
    pass_thru = Operand(like="result")
    result = Result(RANKED_VECTOR)

    format = (
        "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict "
        "`:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)"
    )

    def verify_signature(self) -> None:
        self.verify_access(self.indices, self.mask)


class StoreWithMask(Writing):
    base = Operand(MEMREF)
    indices = Operands(INDEX)
    mask = Operand(MASK)
    value_to_store = Operand(RANKED_VECTOR)

    format = (
        "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict "
        "`:` type($base) `,` type($mask) `,` type($value_to_store)"
    )

    def verify_signature(self) -> None:
        self.verify_access(self.indices, self.mask)


class MaskedLoadOp(LoadWithMask, name="vector.maskedload"):
    """Reads the lanes that are set, each from its own place."""


class MaskedStoreOp(StoreWithMask, name="vector.maskedstore"):
    """Writes the lanes that are set, each to its own place."""


class ExpandLoadOp(LoadWithMask, name="vector.expandload"):
    """Reads consecutive elements into the lanes that are set."""

    mask = Operand(FIXED_VECTOR.of(I1))


class CompressStoreOp(StoreWithMask, name="vector.compressstore"):
    """Writes the lanes that are set to consecutive elements."""

    mask = Operand(FIXED_VECTOR.of(I1))


_INDEX_VECTOR = RANKED_VECTOR.of(INTEGER | INDEX)


class GatherOp(Reading, Maskable, name="vector.gather"):
    """Reads each lane that is set from `indices[lane]` elements past `base[offsets]`, and the rest from `pass_thru`."""

    base = Operand(MEMREF_OR_TENSOR)
    offsets = Operands(INDEX)
    indices = Operand(_INDEX_VECTOR)
    mask = Operand(MASK)
    pass_thru = Operand(like="result")
    result = Result(RANKED_VECTOR)

    format = (
        "$base `[` $offsets `]` ` ` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict "
        "`:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)"
    )

    def expected_mask_type(self) -> VectorType:
        return mask_type(self.indices.vector_type)

    def verify_signature(self) -> None:
        self.verify_access(self.offsets, self.indices, self.mask)


class ScatterOp(Writing, name="vector.scatter"):
    """Writes each lane that is set to `indices[lane]` elements past `base[offsets]`."""

    base = Operand(MEMREF_OR_TENSOR)
    offsets = Operands(INDEX)
    indices = Operand(_INDEX_VECTOR)
    mask = Operand(MASK)
    value_to_store = Operand(RANKED_VECTOR)
    outputs = OptionalResult()

    format = (
        "$base `[` $offsets `]` ` ` `[` $indices `]` `,` $mask `,` $value_to_store attr-dict "
        "`:` type($base) `,` type($indices) `,` type($mask) `,` type($value_to_store) (`->` type($outputs)^)?"
    )

    def verify_signature(self) -> None:
        self.verify_access(self.offsets, self.indices, self.mask)
        if self.results and (is_memref(self.base.type) or self.result.type is not self.base.type):
            raise self.error("expects a result only for a tensor, and of its type")


def _full_shape(type: MemRefType) -> list[int]:
    return [*type.shape, *(size for size, _ in dims_of(type.element))]


def _is_row_major(type: MemRefType) -> bool:
    plain = MemRefType(type.shape, type.element)
    return memref.find_strides(type) == memref.find_strides(plain)


def _is_static(type: Type) -> bool:
    return isinstance(type, MemRefType) and type.is_static


class TypeCastOp(ViewLike, Pure, name="vector.type_cast"):
    """Views a memref's trailing dimensions as those of a vector element."""

    memref = Operand(MEMREF.where("statically shaped memref", _is_static))
    result = Result(MEMREF)

    format = "$memref attr-dict `:` type($memref) `to` type($result)"

    def verify_signature(self) -> None:
        old, new = self.memref.memref_type, self.result.memref_type
        if not _is_row_major(old) or new.layout:
            raise self.error("expects the operand and the result to be memrefs with identity layout")
        if old.memory_space is not new.memory_space:
            raise self.error("expects result in same memory space")
        if element_type(old.element) is not element_type(new.element):
            raise self.error("expects result and operand with same underlying scalar type")
        if _full_shape(old) != _full_shape(new):
            raise self.error("expects concatenated result and operand shapes to be equal")
