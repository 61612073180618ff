"""A transfer as plain data, from which the lowerings derive simpler ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import arith, memref, tensor, vector
from pyopt.dialects.arith.index_math import advanced
from pyopt.dialects.common.mixed import known
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import AffineMap, Builder, MemRefType, Mixed, Operation, Value, VectorType, i1
from pyopt.ir.affine import Const, Dim
from pyopt.transforms.vector.building import (
    both,
    broadcast,
    extract,
    reshape,
    transpose,
    without_leading,
)


class Transfer(NamedTuple):
    base: Value
    indices: Sequence[Value]
    type: VectorType
    along: Sequence[int | None]
    """For each dimension of the vector, the dimension of the base that it runs along, or None if it repeats."""
    in_bounds: Sequence[bool]
    mask: Value | None
    """Its dimensions are in the order of the base's, and it has none for those that repeat."""
    data: Value
    """The padding of a read, or the vector of a write."""
    is_read: bool

    @classmethod
    def of(cls, op: vector.TransferOp) -> Transfer:
        is_read = isinstance(op, vector.TransferReadOp)
        data = op.padding if isinstance(op, vector.TransferReadOp) else op.operands[0]
        along = op.permutation_map.dim_positions
        return cls(op.base, op.indices, op.vector_type, along, op.in_bounds, op.mask, data, is_read)

    @property
    def map(self) -> AffineMap:
        return AffineMap(len(self.indices), 0, tuple(Const(0) if dim is None else Dim(dim) for dim in self.along))

    @property
    def base_dims(self) -> list[int]:
        """The dimensions of the base that the vector runs along, in order."""
        return sorted(dim for dim in self.along if dim is not None)

    @property
    def mask_type(self) -> VectorType:
        return vector.transfer_mask_type(self.type, self.map)

    @property
    def is_on_memref(self) -> bool:
        return isinstance(self.base.type, MemRefType)

    @property
    def has_vector_elements(self) -> bool:
        return isinstance(self.base.shaped_type.element, VectorType)

    @property
    def has_same_elements(self) -> bool:
        """Whether each lane is one element of the base."""
        return self.base.shaped_type.element is self.type.element

    @property
    def is_contiguous_row(self) -> bool:
        """Whether it moves one row, whose lanes are neighbours in memory."""
        if not self.is_on_memref or self.has_vector_elements or list(self.along) != [len(self.indices) - 1]:
            return False
        return memref.has_unit_inner_stride(self.base.memref_type)

    def build(self) -> Operation:
        layout = self.map, self.in_bounds, self.mask
        if self.is_read:
            return vector.TransferReadOp.build(self.type, self.base, self.indices, self.data, *layout)
        return vector.TransferWriteOp.build(self.data, self.base, self.indices, *layout)

    def emit(self, builder: Builder) -> Sequence[Value]:
        """Inserts the op, and gives its results."""
        return builder.insert(self.build()).results

    def emit_in_order(self, builder: Builder, order: Sequence[int]) -> Sequence[Value]:
        """The same, through a transfer whose dimension `i` is this one's dimension `order[i]`."""
        permuted = self._replace(
            type=VectorType.of_dims([self.type.dims[dim] for dim in order], self.type.element),
            along=[self.along[dim] for dim in order],
            in_bounds=[self.in_bounds[dim] for dim in order],
        )
        if self.is_read:
            return [transpose(builder, permuted.emit(builder)[0], [order.index(dim) for dim in range(len(order))])]
        return permuted._replace(data=transpose(builder, self.data, order)).emit(builder)

    def spread(self, builder: Builder, mask: Value) -> Value:
        """A mask of this transfer, as one with a lane for each of the vector's."""
        type = self.type.with_element(i1)
        if not self.base_dims:
            return broadcast(builder, extract(builder, mask, 0), type)
        ordered = transpose(builder, mask, [self.base_dims.index(dim) for dim in self.along if dim is not None])
        dims = [UNIT_DIM if dim is None else size for dim, size in zip(self.along, type.dims)]
        return broadcast(builder, reshape(builder, ordered, VectorType.of_dims(dims, i1)), type)

    def size(self, builder: Builder, dim: int) -> Mixed:
        """Of a dimension of the base."""
        return (memref.size_of if self.is_on_memref else tensor.size_of)(builder, self.base, dim)

    def room(self, builder: Builder, dim: int) -> Value:
        """How many elements a dimension of the base has from the start of the transfer on."""
        size, start = self.size(builder, dim), self.indices[dim]
        if isinstance(size, int) and (number := known(start)) is not None:
            return arith.constant(builder, size - number)
        return builder(arith.SubIOp(arith.as_value(builder, size), start))


class Slicer:
    """Cuts a transfer along its first `depth` dimensions."""

    def __init__(self, builder: Builder, whole: Transfer, depth: int) -> None:
        self.builder, self.whole, self.depth = builder, whole, depth
        outer = sorted((dim, at) for at, dim in enumerate(whole.along[:depth]) if dim is not None)
        self.moving = {at: dim for dim, at in outer}
        """The dimensions that are cut and do not repeat, each with the base's."""
        self.rooms = {at: whole.room(builder, dim) for at, dim in self.moving.items() if not whole.in_bounds[at]}
        self.masks = whole.mask
        if whole.mask and self.moving:
            dims = whole.base_dims
            order = sorted(range(len(dims)), key=lambda at: dims[at] not in self.moving.values())
            self.masks = transpose(builder, whole.mask, order)

    def is_inside(self, position: Sequence[Mixed]) -> Value | bool:
        """Whether the slice lies within the base."""
        condition = None
        for dim, room in self.rooms.items():
            at, limit = position[dim], room.constant_int
            if not isinstance(at, int) or limit is None:
                is_below = self.builder(arith.CmpIOp(arith.as_value(self.builder, at), room, predicate="slt"))
                condition = both(self.builder, condition, is_below)
            elif at >= limit:
                return False
        return condition or True

    def slice(self, position: Sequence[Mixed]) -> Transfer:
        """For a write, `data` is still the whole vector."""
        builder, whole, depth = self.builder, self.whole, self.depth
        indices = list(whole.indices)
        for at, dim in self.moving.items():
            indices[dim] = advanced(builder, indices[dim], position[at])
        type = without_leading(whole.type, depth)
        part = whole._replace(indices=indices, type=type, along=whole.along[depth:], in_bounds=whole.in_bounds[depth:])
        if self.masks is None or not self.moving:
            return part
        mask = extract(builder, self.masks, *(position[at] for at in self.moving))
        return part._replace(mask=broadcast(builder, mask, part.mask_type))
