"""Ops that give another view of the same memory."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import reduce
from typing import Self

from pyopt.define import (
    ANY_MEMREF,
    INDEX,
    MAP_ATTR,
    MEMREF,
    SIGNLESS_OR_INDEX,
    Operand,
    Operands,
    Property,
    Pure,
    Result,
    ViewLike,
    exactly,
)
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.common.shaped.layouts import (
    Strided,
    find_strides,
    has_identity_layout,
    may_equal,
    plus,
    row_major_strides,
    strides_and_offset,
    times,
    with_strides,
)
from pyopt.dialects.common.shaped.reshapes import Collapse, Expand, Groups, collapsed_shape
from pyopt.dialects.common.shaped.sizes import Named, verify_dynamic_sizes, verify_same_element, verify_shape_operand
from pyopt.dialects.common.shaped.slices import BOX_FORMAT, Box, Slice, dropped_unit_dims, match_from_right, without
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.memref.queries import STRIDED_MEMREF
from pyopt.ir import DYNAMIC, READ, AffineMap, Effect, MemRefType, Mixed, Type, Value, element_type, i8
from pyopt.ir.types import spell_size
from pyopt.syntax import Directive, Node, Parser, Printer
from pyopt.syntax.machine import READERS


def underlying(view: Value) -> Value:
    """The memref that a chain of views and casts starts from."""
    while isinstance(view.op, ViewLike):
        view = view.op.view_source
    return view


class View(ViewLike):
    """Stays in the memory space of its source."""

    def verify_signature(self) -> None:
        if memory_space(self.view_source.type) is not memory_space(self.result.type):
            raise self.error(
                f"different memory spaces specified for '{self.view_source.type}' and '{self.result.type}'"
            )


def subview_type(source: MemRefType, box: Box, dropped: Collection[int] = ()) -> MemRefType:
    """The type of a box in `source`, without the dimensions `dropped`."""
    strides, offset = strides_and_offset(source)
    offset = reduce(plus, map(times, static_part(box.offsets), strides), offset)
    steps = map(times, static_part(box.strides), strides)
    return with_strides(source, without(static_part(box.sizes), dropped), without(steps, dropped), offset)


class SubViewOp(Slice, View, Pure, Named, name="memref.subview"):
    """A box of a memref's elements. Dimensions of size 1 may be left out of the result."""

    source = Operand(STRIDED_MEMREF)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(STRIDED_MEMREF)

    format = f"$source {BOX_FORMAT} attr-dict `:` type($source) `to` type($result)"
    result_name = "subview"

    @classmethod
    def build(
        cls,
        source: Value,
        offsets: Sequence[Mixed],
        sizes: Sequence[Mixed],
        strides: Sequence[Mixed],
        type: Type | None = None,
    ) -> Self:
        box = Box(offsets, sizes, strides)
        return cls(source, **box.fields, type=type or subview_type(source.memref_type, box))

    @staticmethod
    def reduced_type(shape: Sequence[int], source: MemRefType, box: Box) -> MemRefType:
        """The type of a box in `source`, without the last dimensions of size 1 that `shape` lacks."""
        sizes = static_part(box.sizes)
        dropped = dropped_unit_dims(sizes[::-1], shape[::-1])
        assert dropped is not None
        return subview_type(source, box, {len(sizes) - 1 - dim for dim in dropped})

    def _match_dims(self) -> frozenset[int] | None:
        full, result = subview_type(self.source.memref_type, self.box), self.result.memref_type
        dims = [list(zip(type.shape, strides_and_offset(type).strides)) for type in (full, result)]
        return match_from_right(dims[0], dims[1], lambda dim: full.shape[dim] == 1)

    @property
    def dropped_dims(self) -> frozenset[int]:
        """The dimensions of the source that the result lacks. Their strides tell those of size 1 apart."""
        dropped = self._match_dims()
        assert dropped is not None
        return dropped

    def verify_signature(self) -> None:
        source, result = self.source.memref_type, self.result.memref_type
        self.verify_part(source, result)
        full = subview_type(source, self.box)
        if strides_and_offset(full).offset != strides_and_offset(result).offset or self._match_dims() is None:
            raise self.error(f"expected result type to be '{full}' or a rank-reduced version, but got '{result}'")


class ReinterpretCastOp(Slice, View, Pure, Named, name="memref.reinterpret_cast"):
    """The buffer of a memref under a new offset, sizes and strides. The old ones play no part."""

    source = Operand(ANY_MEMREF)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(STRIDED_MEMREF)

    format = (
        "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) `` `,` "
        "`sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) `` `,` "
        "`strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) "
        "attr-dict `:` type($source) `to` type($result)"
    )
    result_name = "reinterpret_cast"

    @classmethod
    def build(
        cls, source: Value, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed], type: Type | None = None
    ) -> Self:
        if type is None:
            buffer = MemRefType((), element_type(source.type), None, memory_space(source.type))
            type = with_strides(buffer, static_part(sizes), static_part(strides), *static_part([offset]))
        return cls(source, **Box([offset], sizes, strides).fields, type=type)

    def verify_signature(self) -> None:
        type = self.result.memref_type
        self.verify_lists(1, type.rank)
        verify_same_element(self, self.source, self.result)
        strides, offset = strides_and_offset(type)
        for what, claimed, given in (
            ("size", type.shape, self.static_sizes),
            ("offset", [offset], self.static_offsets),
            ("stride", strides, self.static_strides),
        ):
            for in_type, in_op in zip(claimed, given):
                if in_type not in (DYNAMIC, in_op):
                    raise self.error(f"expected result type with {what} = {spell_size(in_op)} instead of {in_type}")


def _require_row_major(op: ViewLike) -> None:
    for type in (op.view_source.type, op.result.type):
        if isinstance(type, MemRefType) and not has_identity_layout(type):
            raise op.error(f"unsupported layout of '{type}': it must be row-major")


class ViewOp(View, Pure, Named, name="memref.view"):
    """A buffer of bytes, from `byte_shift` on, as a row-major memref of any shape and element type."""

    source = Operand(MEMREF.of(exactly(i8)).of_rank(1))
    byte_shift = Operand(INDEX)
    sizes = Operands(INDEX)
    result = Result(MEMREF)

    format = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"
    result_name = "view"

    def verify_signature(self) -> None:
        _require_row_major(self)
        verify_dynamic_sizes(self, self.result.memref_type, self.sizes)


class ReshapeOp(ViewLike, Named, name="memref.reshape"):
    """A row-major memref under the sizes that are stored in `shape`."""

    source = Operand(ANY_MEMREF)
    shape = Operand(MEMREF.of(SIGNLESS_OR_INDEX).of_rank(1))
    result = Result(ANY_MEMREF)

    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
    result_name = "reshape"

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.shape)]

    def verify_signature(self) -> None:
        verify_same_element(self, self.source, self.result)
        _require_row_major(self)
        verify_shape_operand(self, self.shape, self.result)


class Permutation(Directive):
    rule = "_memref_permutation"

    @staticmethod
    def read(node: Node, parser: Parser) -> list[AffineMap]:
        return [READERS["affine_map"](node, parser)]

    @staticmethod
    def print(printer: Printer, permutation: AffineMap) -> str:
        return permutation.body


def _layout_key(type: MemRefType) -> object:
    """The same for two ways to write one layout, as far as MLIR sees that."""
    found = strides_and_offset(type)
    is_row_major = DYNAMIC not in found.strides and found == Strided(row_major_strides(type.shape), 0)
    return None if type.layout is None or (is_row_major and type.rank != 1) else found


class TransposeOp(View, Pure, Named, name="memref.transpose"):
    """The same elements with the dimensions in another order. Only sizes and strides move."""

    value = Operand(STRIDED_MEMREF)
    permutation = Property(MAP_ATTR)
    result = Result(STRIDED_MEMREF)

    format = "$value custom<Permutation>($permutation) attr-dict `:` type($value) `to` type($result)"
    result_name = "transpose"

    @staticmethod
    def transposed_type(source: MemRefType, permutation: AffineMap) -> MemRefType:
        strides, offset = strides_and_offset(source)
        return with_strides(source, permutation.apply(source.shape), permutation.apply(strides), offset)

    @classmethod
    def build(cls, value: Value, permutation: AffineMap) -> Self:
        return cls(value, permutation=permutation, type=cls.transposed_type(value.memref_type, permutation))

    def verify_signature(self) -> None:
        source, result = self.value.memref_type, self.result.memref_type
        if not self.permutation.is_permutation or self.permutation.num_dims != source.rank:
            raise self.error("expected a permutation map of the same rank as the input")
        verify_same_element(self, self.value, self.result)
        expected = self.transposed_type(source, self.permutation)
        if result.shape != expected.shape or _layout_key(result) != _layout_key(expected):
            raise self.error(f"result type '{result}' is not equivalent to the transposed input type '{expected}'")


def _require_type(op: Collapse | Expand, expected: MemRefType | None) -> None:
    if expected is None:
        raise op.error("invalid source layout map or collapsing non-contiguous dims")
    if op.result.type is not expected:
        raise op.error(f"expected result type to be '{expected}', but found '{op.result.type}'")


def _require_unit_sizes(op: Collapse | Expand, expanded: MemRefType) -> None:
    if not op.reassociation and any(size != 1 for size in expanded.shape):
        raise op.error("rank 0 memrefs can only be extended/collapsed with/from ones")


class ExpandShapeOp(Expand, ViewLike, name="memref.expand_shape"):
    """Splits dimensions into several, without a copy."""

    src = Operand(STRIDED_MEMREF)
    output_shape = Operands(INDEX)
    result = Result(STRIDED_MEMREF)

    result_name = "expand_shape"

    @classmethod
    def expanded_type(cls, source: MemRefType, shape: Sequence[int], groups: Groups) -> MemRefType | None:
        if has_identity_layout(source):
            return MemRefType(tuple(shape), source.element, None, source.memory_space)
        if (found := find_strides(source)) is None:
            return None
        strides = [1] * len(shape)
        for group, stride in zip(groups, found.strides):
            for dim in reversed(group):
                strides[dim], stride = stride, times(stride, shape[dim])
        return with_strides(source, shape, strides, found.offset)

    def verify_signature(self) -> None:
        result = self.result.memref_type
        _require_unit_sizes(self, result)
        _require_type(self, self.expanded_type(self.src.memref_type, result.shape, self.reassociation))
        for dim, (size, given) in enumerate(zip(result.shape, self.static_output_shape)):
            if size not in (DYNAMIC, given):
                raise self.error(f"invalid output shape provided at pos {dim}")


def _group_stride(shape: Sequence[int], strides: Sequence[int], group: Sequence[int], proven: bool) -> int | None:
    """The stride of some dimensions as one. None if they have gaps, or with `proven`, if they may have."""
    inner = next((dim for dim in reversed(group) if shape[dim] != 1), group[0])
    # A dynamic size may turn out to be 1, and then its stride says nothing.
    running = stride = strides[inner] if shape[inner] != DYNAMIC or inner == group[0] else DYNAMIC
    for dim in reversed(group[1:]):
        running = times(running, shape[dim])
        if shape[dim - 1] == 1:
            continue
        if (proven and DYNAMIC in (running, strides[dim - 1])) or not may_equal(running, strides[dim - 1]):
            return None
    return stride


class CollapseShapeOp(Collapse, ViewLike, name="memref.collapse_shape"):
    """Merges neighbouring dimensions that lie without gaps, without a copy."""

    src = Operand(STRIDED_MEMREF)
    result = Result(STRIDED_MEMREF)

    result_name = "collapse_shape"

    @classmethod
    def collapsed_type(cls, source: MemRefType, groups: Groups, proven: bool = False) -> MemRefType | None:
        shape = collapsed_shape(source.shape, groups)
        if has_identity_layout(source):
            return MemRefType(shape, source.element, None, source.memory_space)
        if (found := find_strides(source)) is None:
            return None
        strides = [_group_stride(source.shape, found.strides, group, proven) for group in groups]
        known = [stride for stride in strides if stride is not None]
        return with_strides(source, shape, known, found.offset) if len(known) == len(strides) else None

    def verify_signature(self) -> None:
        _require_unit_sizes(self, self.src.memref_type)
        _require_type(self, self.collapsed_type(self.src.memref_type, self.reassociation))
