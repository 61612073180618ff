"""A memref at run time. Its fields stay separate values, and make a struct only to cross a call or a branch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.conversion.to_llvm.builder import LLVMBuilder, Position
from pyopt.conversion.to_llvm.types import layout_of, llvm_type
from pyopt.ir import DYNAMIC, MemRefType, Mixed, Type, Value

ALLOCATED, ALIGNED, OFFSET, SIZES, STRIDES = range(5)


def field_positions(rank: int) -> list[Position]:
    """Where the fields lie in the struct, in the order in which a call passes them."""
    return [(ALLOCATED,), (ALIGNED,), (OFFSET,), *((group, dim) for group in (SIZES, STRIDES) for dim in range(rank))]


class Descriptor(NamedTuple):
    """Element `(i, j, ...)` is `offset + i * strides[0] + j * strides[1] + ...` elements after `aligned`.

    MLIR: MemRefDescriptor.
    """

    type: MemRefType
    allocated: Value
    """The pointer to give to `free`."""
    aligned: Value
    offset: Mixed
    sizes: tuple[Mixed, ...]
    strides: tuple[Mixed, ...]

    @classmethod
    def of(
        cls,
        type: MemRefType,
        allocated: Value,
        aligned: Value,
        offset: Mixed,
        sizes: Sequence[Mixed],
        strides: Sequence[Mixed],
    ) -> Descriptor:
        """Whatever the type knows is taken from there."""
        static_strides, static_offset = layout_of(type)
        return cls(
            type,
            allocated,
            aligned,
            _prefer_static(static_offset, offset),
            tuple(map(_prefer_static, type.shape, sizes)),
            tuple(map(_prefer_static, static_strides, strides)),
        )

    @classmethod
    def of_fields(cls, type: MemRefType, fields: Sequence[Value]) -> Descriptor:
        allocated, aligned, offset, *extents = fields
        return cls.of(type, allocated, aligned, offset, extents[: type.rank], extents[type.rank :])

    @classmethod
    def unpack(cls, builder: LLVMBuilder, type: MemRefType, struct: Value) -> Descriptor:
        return cls.of_fields(type, [builder.extract(struct, *position) for position in field_positions(type.rank)])

    @classmethod
    def row_major(
        cls, builder: LLVMBuilder, type: MemRefType, allocated: Value, aligned: Value, sizes: Sequence[Mixed]
    ) -> Descriptor:
        return cls.of(type, allocated, aligned, 0, sizes, row_major_strides(builder, sizes))

    def view(self, type: MemRefType, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> Descriptor:
        """Another look at the same memory."""
        return Descriptor.of(type, self.allocated, self.aligned, offset, sizes, strides)

    @property
    def element(self) -> Type:
        """The LLVM type of the elements."""
        return llvm_type(self.type.element)

    def fields(self, builder: LLVMBuilder) -> list[Value]:
        return [self.allocated, self.aligned, *map(builder.index, (self.offset, *self.sizes, *self.strides))]

    def pack(self, builder: LLVMBuilder) -> Value:
        def make() -> Value:
            parts = dict(zip(field_positions(self.type.rank), self.fields(builder)))
            return builder.aggregate(llvm_type(self.type), parts)

        return builder.shared(self, make)

    def displacement(self, builder: LLVMBuilder, indices: Sequence[Mixed]) -> tuple[Mixed, int]:
        """How many elements lie between the first and this one: a part that varies, and a number."""
        varying: Mixed = 0
        fixed = 0
        for index, stride in zip(indices, self.strides):
            term = builder.multiply(index, stride)
            if isinstance(term, int):
                fixed += term
            else:
                varying = builder.add(varying, term)
        return varying, fixed

    def address(self, builder: LLVMBuilder, indices: Sequence[Mixed] = (), in_bounds: bool = False) -> Value:
        """Of an element. Indices that are left out at the end are 0. Neighbours share all but the last step."""
        pointer, element = self.aligned, self.element
        for count in (self.offset, *self.displacement(builder, indices)):
            pointer = builder.offset(pointer, element, count, in_bounds)
        return pointer


def _prefer_static(static: int, computed: Mixed) -> Mixed:
    return computed if static == DYNAMIC else static


def row_major_strides(builder: LLVMBuilder, sizes: Sequence[Mixed]) -> list[Mixed]:
    strides: list[Mixed] = [1] * len(sizes)
    for dim in range(len(sizes) - 1, 0, -1):
        strides[dim - 1] = builder.multiply(strides[dim], sizes[dim])
    return strides
