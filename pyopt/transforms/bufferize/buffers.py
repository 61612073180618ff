"""The types of buffers, and a builder that allocates, copies and casts them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pyopt.dialects import arith, memref, scf
from pyopt.dialects.common.mixed import dynamic_part
from pyopt.dialects.common.shaped.layouts import forgets, row_major_strides
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.scf.building import enter_loops
from pyopt.ir import (
    DYNAMIC,
    Attribute,
    MemRefType,
    Mixed,
    ShapedType,
    StridedLayout,
    Type,
    UnrankedMemRefType,
    Value,
    element_type,
    index,
)
from pyopt.rewrite import Rewriter


def buffer_type(type: Type, is_row_major: bool = True, space: Attribute | None = None) -> Type:
    """The memref of a shaped type's shape and elements: row-major, or else with any strides."""
    if not isinstance(type, ShapedType):
        return UnrankedMemRefType(element_type(type), space)
    layout = None if is_row_major else StridedLayout((DYNAMIC,) * type.rank, DYNAMIC)
    return MemRefType(type.shape, type.element, layout, space)


def cast_type(buffer: Type, shaped: Type) -> Type:
    """The type of a buffer once it is cast to the shape of another type."""
    if not isinstance(buffer, MemRefType) or not isinstance(shaped, ShapedType) or buffer.rank != shaped.rank:
        return buffer_type(shaped, False, memory_space(buffer))
    return buffer.with_shape(shaped.shape)


def common_type(types: Sequence[Type]) -> Type:
    """The type that tells all that holds for each of some buffers of one shape."""
    first = types[0]
    if len(set(types)) == 1 or not isinstance(first, MemRefType):
        return first
    layouts = [memref.strides_and_offset(type) for type in types if isinstance(type, MemRefType)]
    columns = zip(*((offset, *strides) for strides, offset in layouts))
    offset, *strides = (column[0] if len(set(column)) == 1 else DYNAMIC for column in columns)
    return first.replace_fields(layout=StridedLayout(tuple(strides), offset))


def surely_has_layout(type: Type, wanted: Type) -> bool:
    """Whether a cast to `wanted` is right for every buffer of `type` that has the shape."""
    if not memref.can_cast(type, wanted):
        return type is wanted
    if not isinstance(type, MemRefType) or not isinstance(wanted, MemRefType) or type.layout is wanted.layout:
        return True
    (strides, offset), (wanted_strides, wanted_offset) = map(memref.strides_and_offset, (type, wanted))
    if wanted.layout is None and DYNAMIC in row_major_strides(wanted.shape):
        return False
    return not forgets((*wanted_strides, wanted_offset), (*strides, offset))


def without_casts(buffer: Value) -> Value:
    while isinstance(buffer.op, memref.CastOp):
        buffer = buffer.op.source
    return buffer


class BufferBuilder(Rewriter):
    def __init__(self, alignment: int | None) -> None:
        super().__init__()
        self.alignment = alignment
        self.owned: set[Value] = set()
        """The new buffers, which have yet to be freed."""

    def allocate(self, type: Type, sizes: Sequence[Mixed] = (), space: Attribute | None = None) -> Value:
        """A buffer of a ranked type's shape. The values among `sizes` are the sizes that the type leaves open."""
        buffer = self(
            memref.AllocOp(dynamic_part(sizes), alignment=self.alignment, type=buffer_type(type, True, space))
        )
        self.owned.add(buffer)
        return buffer

    def allocate_sized(self, type: ShapedType, sizes: Sequence[Mixed]) -> Value:
        """As `allocate`, given the size of every dimension."""
        return self.allocate(type, [arith.as_value(self, sizes[dim]) for dim in type.dynamic_dims])

    def sizes_of(self, buffer: Value) -> list[Mixed]:
        return memref.sizes_of(self, buffer)

    def allocate_like(self, buffer: Value, space: Attribute | None = None) -> Value:
        if isinstance(buffer.type, MemRefType):
            return self.allocate(buffer.type, self.sizes_of(buffer), space)
        if isinstance((ranked := without_casts(buffer)).type, MemRefType):
            return self.cast(self.allocate_like(ranked, space), buffer_type(buffer.type, True, space))
        rank = self(memref.RankOp(buffer))
        shape = self.allocate(MemRefType((DYNAMIC,), index), [rank])
        zero, one = arith.constant(self, 0), arith.constant(self, 1)
        loop = self.insert(scf.ForOp.build(zero, rank, one, [one]))
        with self.at(loop.body):
            size = self(memref.DimOp(buffer, loop.induction_variable))
            self.insert(memref.StoreOp(size, shape, [loop.induction_variable]))
            self.insert(scf.YieldOp([self(arith.MulIOp(loop.iter_args[0], size))]))
        flat = self.allocate(MemRefType((DYNAMIC,), element_type(buffer.type)), loop.results, space)
        return self(memref.ReshapeOp(flat, shape, type=buffer_type(buffer.type, True, space)))

    def copy(self, source: Value, target: Value) -> Value:
        self.insert(memref.CopyOp(source, target))
        return target

    def cast(self, buffer: Value, type: Type) -> Value:
        if buffer.type is type:
            return buffer
        source = without_casts(buffer)
        if source.type is type:
            return source
        return self(memref.CastOp(source if memref.can_cast(source.type, type) else buffer, type=type))

    def coerce(self, buffer: Value, type: Type) -> Value:
        """The buffer under a type of its shape, or a copy of it where its layout may not be that one."""
        return self.cast(buffer, type) if self.fits(buffer, type) else self.clone_as(buffer, type)

    def fits(self, buffer: Value, type: Type) -> bool:
        source = without_casts(buffer)
        is_known_better = isinstance(source.type, MemRefType) and surely_has_layout(source.type, type)
        return is_known_better or surely_has_layout(buffer.type, type)

    def row_major(self, buffer: Value) -> Value:
        return self.coerce(buffer, buffer_type(buffer.type, True, memory_space(buffer.type)))

    def clone_as(self, buffer: Value, type: Type) -> Value:
        """A copy in a new allocation, under a type of its shape that is row-major, strided or unranked."""
        space = memory_space(type)
        if not isinstance(type, MemRefType) or surely_has_layout(buffer_type(type, True, space), type):
            return self.cast(self.copy(buffer, self.allocate_like(buffer, space)), type)
        return self.copy(buffer, self._allocate_strided(type, memref.sizes_of(self, buffer)))

    def clone_buffer(self, buffer: Value, type: Type) -> Value:
        """As `clone_as`, but the copy is the only allocation that is left, and it does not join `owned`."""
        owned, self.owned = self.owned, set()
        clone = self.clone_as(buffer, type)
        self.owned = owned
        if isinstance(reshape := without_casts(clone).op, memref.ReshapeOp):
            self.insert(memref.DeallocOp(reshape.shape))
        return clone

    def _allocate_strided(self, type: MemRefType, sizes: Sequence[Mixed]) -> Value:
        """Each stride that the type leaves open steps over all that the other dimensions have reached."""
        given, offset = memref.strides_and_offset(type)
        strides: list[Mixed] = list(given)
        offset = 0 if offset == DYNAMIC else offset
        extent = arith.constant(self, 1)
        for dim in sorted(range(type.rank), key=lambda dim: (given[dim] == DYNAMIC, -dim)):
            strides[dim] = extent if given[dim] == DYNAMIC else given[dim]
            reach = self.folded(arith.MulIOp(arith.as_value(self, sizes[dim]), arith.as_value(self, strides[dim])))
            extent = self.folded(arith.AddIOp(extent, reach))
        length = self.folded(arith.AddIOp(extent, arith.constant(self, offset)))
        flat = self.allocate(MemRefType((DYNAMIC,), type.element), [length], type.memory_space)
        return self(memref.ReinterpretCastOp.build(flat, offset, sizes, strides, type))

    @contextmanager
    def each_index(self, buffer: Value) -> Iterator[list[Value]]:
        """Goes into a nest of loops over all of a buffer's elements."""
        with self.at():
            yield [loop.induction_variable for loop in enter_loops(self, memref.sizes_of(self, buffer))]
