"""Older ops on memrefs, and between memrefs and tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import (
    ANY_MEMREF,
    INDEX,
    MEMREF,
    TENSOR,
    Flag,
    Int,
    IntEnum,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
)
from pyopt.dialects import arith, bufferization, memref, tensor
from pyopt.dialects.memref.casts import can_cast
from pyopt.dialects.memref.queries import STRIDED_MEMREF
from pyopt.dialects.memref.views import subview_type
from pyopt.dialects.mixed import static_part, verify_mixed
from pyopt.dialects.shaped.casting import cast_to
from pyopt.dialects.shaped.layouts import may_equal, row_major_strides, strides_and_offset
from pyopt.dialects.shaped.slices import Box, dropped_unit_dims
from pyopt.ir import (
    DYNAMIC,
    Builder,
    FloatType,
    IntegerLikeType,
    MemRefType,
    Mixed,
    Operation,
    TensorType,
    Type,
    UnrankedTensorType,
    VectorType,
    bit_width,
    element_type,
    i64,
    is_tensor,
)
from pyopt.older.catalog import OlderOp, fails_only_own_rules, passes, repairs
from pyopt.older.names import FLOAT_EXTREMA
from pyopt.older.ops.reshapes import ExpandShape
from pyopt.rewrite import Rewriter


def _tensor_of(buffer: Any) -> Type:
    if isinstance(buffer, MemRefType):
        return TensorType(buffer.shape, buffer.element)
    return UnrankedTensorType(buffer.element)


class Dim(OlderOp, names="dim"):
    """The dimension was an attribute."""

    source = Operand(TENSOR | ANY_MEMREF)
    dimension = Property(Int(i64, minimum=0), "index")
    result = Result(INDEX)

    format = "$source `,` $dimension attr-dict `:` type($source)"

    def verify(self) -> None:
        if self.dimension >= getattr(self.source.type, "rank", self.dimension + 1):
            raise self.error(f"index {self.dimension} is out of range for '{self.source.type}'")

    def upgrade(self, builder: Builder) -> Operation:
        kind = tensor.DimOp if is_tensor(self.source.type) else memref.DimOp
        return kind(self.source, arith.constant(builder, self.dimension))


class View(OlderOp, names="view"):
    """The offset could be left out. A result with a layout had its offset counted in elements."""

    source = Operand(MEMREF)
    offset = OptionalOperand(INDEX)
    sizes = Operands(INDEX)
    result = Result(STRIDED_MEMREF)

    format = "$source `[` ($offset^)? `]` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"

    def upgrade(self, builder: Builder) -> Operation:
        type = self.result.memref_type
        if type.layout is None:
            return memref.ViewOp(self.source, self.offset or arith.constant(builder, 0), self.sizes, type=type)
        strides, offset = strides_and_offset(type)
        is_row_major = all(map(may_equal, strides, row_major_strides(type.shape)))
        size = _bytes_of(type.element)
        if offset not in (0, DYNAMIC) or not is_row_major or size is None:
            raise self.cannot_upgrade("use 'memref.view' and then 'memref.reinterpret_cast'")
        shift = arith.constant(builder, size if self.offset else 0)
        shift = builder(arith.MulIOp(self.offset, shift)) if self.offset else shift
        plain = builder(memref.ViewOp(self.source, shift, self.sizes, type=type.replace_fields(layout=None)))
        return memref.CastOp(plain, type=type)


def _bytes_of(element: Type) -> int | None:
    if not isinstance(element_type(element), IntegerLikeType | FloatType):
        return None
    bits = bit_width(element) * (element.count if isinstance(element, VectorType) else 1)
    return bits // 8 if bits >= 8 and not bits & (bits - 1) else None


class AtomicRMW(OlderOp, names="memref.atomic_rmw"):
    """`maximumf` and `minimumf` had shorter names."""

    kind = Property(IntEnum(list(FLOAT_EXTREMA)))
    value = Operand()
    buffer = Operand(MEMREF)
    indices = Operands(INDEX)
    result = Result()

    format = (
        "$kind $value `,` $buffer `[` $indices `]` attr-dict `:` `(` type($value) `,` type($buffer) `)` `->` "
        "type($result)"
    )

    def upgrade(self, builder: Builder) -> Operation:
        return memref.AtomicRMWOp(self.value, self.buffer, self.indices, kind=FLOAT_EXTREMA[self.kind])


class MemRefExpandShape(ExpandShape, names="memref.expand_shape"):
    src = Operand(STRIDED_MEMREF)
    result = Result(STRIDED_MEMREF)

    today, dim_op = memref.ExpandShapeOp, memref.DimOp


class ToTensor(OlderOp, names="bufferization.to_tensor"):
    """Only the buffer's type was written."""

    buffer = Operand(ANY_MEMREF)
    restrict = Flag()
    writable = Flag()
    result = Result(like="buffer", via=_tensor_of)

    format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer)"

    def upgrade(self, builder: Builder) -> Operation:
        return bufferization.ToTensorOp.create(self.operands, self.result_types, dict(self.attrs))


class ToBuffer(OlderOp, names="bufferization.to_buffer"):
    """Only the buffer's type was written."""

    source = Operand(like="buffer", via=_tensor_of)
    read_only = Flag()
    buffer = Result(ANY_MEMREF)

    format = "$source (`read_only` $read_only^)? attr-dict `:` type($buffer)"

    def upgrade(self, builder: Builder) -> Operation:
        return bufferization.ToBufferOp.create(self.operands, self.result_types, dict(self.attrs))


class TensorStore(OlderOp, names="tensor_store memref.tensor_store"):
    source = Operand(like="dest", via=_tensor_of)
    dest = Operand(ANY_MEMREF)

    format = "$source `,` $dest attr-dict `:` type($dest)"

    def upgrade(self, builder: Builder) -> Operation:
        return bufferization.MaterializeInDestinationOp(self.source, self.dest, writable=True, types=())


class CopyTensor(OlderOp, names="bufferization.copy_tensor"):
    source = Operand(TENSOR)
    dest = Operand(like="source")
    result = Result(like="source")

    format = "$source `,` $dest attr-dict `:` type($source)"

    def upgrade(self, builder: Builder) -> Operation:
        return bufferization.MaterializeInDestinationOp(self.source, self.dest, type=self.result.type)


class Materialize(CopyTensor, names="bufferization.materialize_in_destination"):
    """One type stood for all three."""

    format = "$source `in` $dest attr-dict `:` type($source)"


@repairs("memref.assume_alignment")
def assumption_without_result(op: Operation, rewriter: Rewriter) -> bool:
    if op.results or len(op.operands) != 1:
        return False
    op.set_result_types(op.operand_types)
    return True


@repairs("bufferization.alloc_tensor")
def escape_attribute(op: Operation, rewriter: Rewriter) -> bool:
    """Deallocation now finds out by itself which buffers escape."""
    return op.attrs.pop("bufferization.escape", None) is not None


# The layouts of views used to be checked loosely, and were written as maps.


def _cast_from(op: Operation, rewriter: Rewriter, exact: MemRefType | None) -> bool:
    """Gives `op` its exact result type, and its users the one that they had."""
    written = op.result.type
    if exact is None or not can_cast(exact, written):
        return False
    new = op.create(op.operands, [exact], dict(op.attrs), loc=op.loc)
    if not passes(new.check):
        new.erase()
        return False
    return rewriter.replace(op, cast_to(rewriter, rewriter(new), written))


@repairs("memref.subview", doubtful=True)
def subview_with_empty_lists(op: memref.SubViewOp, rewriter: Rewriter) -> bool:
    """subview %m[][][] took its numbers from the result's type."""
    if not fails_only_own_rules(op) or not passes(lambda: _verify_operand_counts(op)):
        return False
    source, result = op.source.memref_type, op.result.memref_type
    if source.rank != result.rank or all(op.box):
        return False
    outer, inner = strides_and_offset(source), strides_and_offset(result)
    offsets: Sequence[Mixed] | None = op.mixed_offsets or _offsets_for(inner.offset, outer.offset, outer.strides)
    sizes = op.mixed_sizes or result.shape
    steps = op.mixed_strides or [_step(new, old) for new, old in zip(inner.strides, outer.strides)]
    if offsets is None or DYNAMIC in (*sizes, *steps) or not len(offsets) == len(sizes) == len(steps) == source.rank:
        return False
    exact = subview_type(source, Box(offsets, sizes, steps))
    if not can_cast(exact, result):
        return False
    view = rewriter(memref.SubViewOp.build(op.source, offsets, sizes, steps))
    return rewriter.replace(op, cast_to(rewriter, view, result))


def _verify_operand_counts(op: memref.SubViewOp) -> None:
    for static, dynamic in (
        (op.static_offsets, op.offsets),
        (op.static_sizes, op.sizes),
        (op.static_strides, op.strides),
    ):
        verify_mixed(op, "box", static, dynamic)


def _step(stride: int, base: int) -> int:
    if DYNAMIC in (stride, base):
        return 1
    return stride // base if base and stride % base == 0 else DYNAMIC


def _offsets_for(offset: int, base: int, strides: Sequence[int]) -> list[int] | None:
    """The subscripts of the element at `offset`."""
    rest, offsets = 0 if DYNAMIC in (offset, base) else offset - base, []
    for stride in strides:
        offsets.append(rest // stride if stride > 0 else 0)
        rest -= offsets[-1] * max(stride, 0)
    return None if rest else offsets


@repairs("memref.subview", doubtful=True)
def loose_subview_type(op: memref.SubViewOp, rewriter: Rewriter) -> bool:
    if not fails_only_own_rules(op) or not passes(lambda: _verify_operand_counts(op)):
        return False
    source, shape, box = op.source.memref_type, op.result.memref_type.shape, op.box
    if any(len(each) != source.rank for each in box):
        return False
    if len(shape) == source.rank:
        return _cast_from(op, rewriter, subview_type(source, box))
    if dropped_unit_dims(static_part(box.sizes)[::-1], shape[::-1]) is None:
        return False
    return _cast_from(op, rewriter, op.reduced_type(shape, source, box))


@repairs("memref.collapse_shape memref.expand_shape", doubtful=True)
def loose_reshape_type(op: memref.CollapseShapeOp | memref.ExpandShapeOp, rewriter: Rewriter) -> bool:
    if not fails_only_own_rules(op):
        return False
    source, result = op.src.memref_type, op.result.memref_type
    if isinstance(op, memref.CollapseShapeOp):
        fits = passes(lambda: op.verify_groups(source, result))
        return fits and _cast_from(op, rewriter, op.collapsed_type(source, op.reassociation))
    fits = passes(lambda: op.verify_groups(result, source))
    return fits and _cast_from(op, rewriter, op.expanded_type(source, result.shape, op.reassociation))
