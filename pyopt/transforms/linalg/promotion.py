"""Copies the subviews that a structured op works on to dense buffers, and gives a tensor an allocation of its own."""

from __future__ import annotations

from collections.abc import Collection
from math import prod
from typing import NamedTuple

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.dialects import arith, bufferization, complex, linalg, memref, tensor
from pyopt.dialects.common.shaped.slices import without
from pyopt.ir import (
    DYNAMIC,
    Attribute,
    Builder,
    ComplexType,
    FloatType,
    IntegerLikeType,
    MemRefType,
    Mixed,
    Type,
    Value,
    VectorType,
    i8,
)
from pyopt.ir.affine import Dim
from pyopt.ir.affine_simplify import constant_bounds
from pyopt.ir.dense import storage_bytes
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.padding import doubt_about_zeros
from pyopt.transforms.linalg.refusal import refuse

_MALLOC_ALIGNMENT = 16


class PromotionOptions(NamedTuple):
    operands: Collection[int]
    """Those that are no subviews stay as they are."""
    full_tiles: Collection[int] = ()
    """The operands for which the op gets all of the buffer, with zeros beyond the subview."""
    exact_sizes: bool = False
    """Whether a buffer has the sizes of its subview, and not their static bounds."""
    on_stack: bool = False
    alignment: int | None = None
    memory_space: Attribute | None = None


class _Buffer(NamedTuple):
    memory: Value
    tile: Value
    """All of the memory, with the rank and the elements of the subview."""
    part: Value
    """Of the sizes of the subview."""


def _allocated_bytes(element: Type) -> int | None:
    """The distance from one element to the next, which is a power of two."""
    lanes, scalar = 1, element
    if isinstance(element, VectorType) and not element.is_scalable:
        lanes, scalar = prod(_power_of_two(size) for size in element.shape), element.element
    if not isinstance(scalar, IntegerLikeType | FloatType | ComplexType):
        return None
    return lanes * _power_of_two(storage_bytes(scalar))


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _needs_elements(op: linalg.StructuredOp, at: int) -> bool:
    """MLIR asks only whether the body reads them, and so loses those of an output that is written in part."""
    return op.reads(at) or (at in op.init_span() and not op.indexing_maps[at].is_permutation)


class Promotion:
    """Making one checks that it can be done, and changes nothing. MLIR: promoteSubViews."""

    def __init__(self, op: linalg.StructuredOp, options: PromotionOptions) -> None:
        self.op, self.options = op, options
        views = {at: value.producer(memref.SubViewOp) for at, value in enumerate(op.operands) if at in options.operands}
        self.views = {at: view for at, view in views.items() if view}
        if not self.views or not op.has_buffer_semantics or op.results:
            raise refuse(op, "failed to promote: expected an op on buffers, and a memref.subview among the operands")
        for view in self.views.values():
            if _allocated_bytes(element := view.result.memref_type.element) is None:
                raise refuse(op, f"failed to promote: the size of '{element}' is not known")
        self.full = [at for at in self.views if at in options.full_tiles]
        self.doubt = self._doubt_about_full_tiles()
        """Why the op works on just the sizes of its subviews, although full tiles were asked for."""
        if self.doubt:
            self.full = []

    def _sizes(self, at: int) -> list[Mixed]:
        return without(self.views[at].mixed_sizes, self.views[at].dropped_dims)

    def _bound(self, size: Mixed) -> int | None:
        most = None if self.options.exact_sizes else ValueBounds().of(size)[1]
        return None if most is None else max(most, 0)

    def _grown(self, at: int, dim: int) -> int | None:
        """The size that the op is to see, if that may be more than it sees now."""
        if at not in self.full:
            return None
        size = self._sizes(at)[dim]
        return None if ValueBounds().of(size)[0] == (bound := self._bound(size)) else bound

    def _doubt_about_full_tiles(self) -> str | None:
        op = self.op
        if any(isinstance(self.views[at].result.memref_type.element, VectorType) for at in self.full):
            return "its elements are vectors"
        trips = [self._grown(*source) for source in op.loop_sources]
        ranges = [
            (0, None if (most := size or ValueBounds().of_size(op.operands[at], dim)[1]) is None else most - 1)
            for size, (at, dim) in zip(trips, op.loop_sources)
        ]
        for at, map in enumerate(op.indexing_maps):
            for dim, expr in enumerate(map.results):
                room, (first, last) = self._grown(at, dim), constant_bounds(expr, ranges)
                if isinstance(expr, Dim):
                    fits = room == trips[expr.position]
                else:
                    inside = first is not None and last is not None and room is not None and first >= 0 and last < room
                    fits = inside or not any(trips[loop] for loop in expr.dims)
                if not fits:
                    return "its operands would disagree on the trips of a loop"
        return doubt_about_zeros(op, [loop for loop, size in enumerate(trips) if size])

    def _allocate(self, at: int, builder: Rewriter) -> _Buffer:
        options, view = self.options, self.views[at].result
        element, full, partial = view.memref_type.element, list[Value](), list[Mixed]()
        for dim, size in enumerate(self._sizes(at)):
            bound = self._bound(size)
            full.append(arith.as_value(builder, size if bound is None else bound))
            partial.append(builder.folded(memref.DimOp.build(builder, view, dim)))
        zero, count = arith.constant(builder, 0), arith.constant(builder, 1)
        for size in full:
            count = builder.folded(arith.MulIOp(count, size))
        width = _allocated_bytes(element) or 0
        if count.constant_int is None:
            length: Mixed = builder.folded(arith.MulIOp(arith.constant(builder, width), count))
        else:
            length = width * count.constant_int
        kind = memref.AllocaOp if options.on_stack else memref.AllocOp
        alignment = options.alignment or (width if width > _MALLOC_ALIGNMENT else None)
        memory = builder(kind.build([length], i8, options.memory_space, alignment))
        type = MemRefType((DYNAMIC,) * len(full), element, None, options.memory_space)
        tile = builder(memref.ViewOp(memory, zero, full, type=type))
        part = builder.folded(memref.SubViewOp.build(tile, [0] * len(full), partial, [1] * len(full)))
        if at in self.full:
            builder.insert(linalg.FillOp(_zero(builder, element), tile))
        return _Buffer(memory, tile, part)

    def run(self, rewriter: Rewriter) -> None:
        op = self.op
        rewriter.move_to(op)
        buffers = {at: self._allocate(at, rewriter) for at in self.views}
        for at, buffer in buffers.items():
            if not isinstance(op, linalg.GenericOp) or _needs_elements(op, at):
                rewriter.insert(linalg.CopyOp(op.operands[at], buffer.part))
            op.set_operand(at, buffer.tile if at in self.full else buffer.part)
        rewriter.move_after(op)
        for at, buffer in buffers.items():
            if at in op.init_span():
                rewriter.insert(linalg.CopyOp(buffer.part, self.views[at].result))
        for buffer in () if self.options.on_stack else buffers.values():
            rewriter.insert(memref.DeallocOp(buffer.memory))


def _zero(builder: Builder, element: Type) -> Value:
    if isinstance(element, ComplexType):
        part = arith.constant(builder, 0, element.element)
        return builder(complex.CreateOp(part, part, type=element))
    return arith.constant(builder, 0, element)


def _may_be_read(value: Value) -> bool:
    return any(
        not isinstance(user, linalg.StructuredOp) or _needs_elements(user, at)
        for user in value.uses
        for at, operand in enumerate(user.operands)
        if operand is value
    )


def promote_tensor(value: Value, memory_space: Attribute | None, rewriter: Rewriter) -> Value:
    """Gives the users a tensor in an allocation of its own, with the elements only if they may be read."""
    users, is_read, type = set(value.uses), _may_be_read(value), value.tensor_type
    rewriter.move_after_definition(value)
    sizes = [rewriter(tensor.DimOp.build(rewriter, value, dim)) for dim in type.dynamic_dims]
    new = rewriter(bufferization.AllocTensorOp(sizes, memory_space=memory_space, type=type))
    if is_read:
        new = rewriter(bufferization.MaterializeInDestinationOp(value, new, type=type))
    rewriter.replace_uses(value, new, users.__contains__)
    return new
