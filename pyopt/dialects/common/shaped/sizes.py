"""Asking a tensor or a memref for its rank and sizes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Self

import pyopt.ir as ir
from pyopt.define import (
    INDEX,
    AsksShape,
    Bounds,
    Constraint,
    HasValueBounds,
    InfersIntRange,
    IntRange,
    Op,
    Operand,
    Pure,
    Range,
    Result,
)
from pyopt.dialects import arith
from pyopt.ir import DYNAMIC, AffineExpr, Builder, Mixed, Operation, ShapedType, Value
from pyopt.rewrite import Rewriter


class Named(Op):
    """Its result is printed under the name `result_name`."""

    result_name: ClassVar[str]

    def result_names(self) -> Sequence[str | None]:
        return [self.result_name]


def with_dimensions(kind: Constraint) -> Constraint:
    return kind.where(f"{kind.description} of rank above 0", lambda type: getattr(type, "shape", None) != ())


class Dim(Pure, Named, AsksShape, HasValueBounds, InfersIntRange):
    """The size of one dimension of `source`. MLIR: ShapedDimOpInterface."""

    source: Operand
    index: Operand

    result = Result(INDEX)

    format = "attr-dict $source `,` $index `:` type($source)"
    result_name = "dim"
    is_shaped_dim = True

    @classmethod
    def build(cls, builder: Builder, source: Value, dim: int) -> Self:
        """Inserts the constant for `dim`, but not the op."""
        return cls(source, arith.constant(builder, dim, ir.index))

    @classmethod
    def size_of(cls, builder: Builder, value: Value, dim: int) -> Mixed:
        size = value.type.shape[dim] if isinstance(value.type, ShapedType) else DYNAMIC
        return size if size != DYNAMIC else insert_folded(builder, cls.build(builder, value, dim))

    @classmethod
    def sizes_of(cls, builder: Builder, value: Value) -> list[Mixed]:
        return [cls.size_of(builder, value, dim) for dim in range(value.shaped_type.rank)]

    @property
    def known_dim(self) -> int | None:
        """The dimension, if it is a constant that the source is known to have."""
        dim, type = self.index.constant_int, self.source.type
        return dim if dim is not None and isinstance(type, ShapedType) and 0 <= dim < type.rank else None

    def is_speculatable(self) -> bool:
        return self.known_dim is not None

    def index_range(self, value: Value, bounds: Bounds) -> Range:
        return (0, None) if self.known_dim is None else bounds.of_size(self.source, self.known_dim)

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        """Any of the sizes that the index may name."""
        type, dims = self.source.type, operands[1]
        sizes = type.shape[max(dims.smin, 0) : max(dims.smax + 1, 0)] if isinstance(type, ShapedType) else ()
        if not sizes or DYNAMIC in sizes:
            return [IntRange.around((0, IntRange.full(dims.width).smax), dims.width, True)]
        return [IntRange.of_bits(sizes, dims.width)]


class Rank(Pure, AsksShape):
    """The number of dimensions of its operand."""

    result = Result(INDEX)


def insert_folded(builder: Builder, op: Operation) -> Value:
    """`Rewriter.folded`, for any builder."""
    if not isinstance(builder, Rewriter):
        builder = Rewriter(builder.before or builder.block, builder.loc)
    return builder.folded(op)


def computed(builder: Builder, expr: AffineExpr, operands: Sequence[Mixed]) -> Mixed:
    """`affine.composed_apply`. That dialect is loaded late, since reading and printing do without it."""
    from pyopt.dialects import affine

    return affine.composed_apply(builder, expr, operands)


def verify_dynamic_sizes(op: Op, type: ShapedType, sizes: Sequence[Value]) -> None:
    if len(sizes) != len(type.dynamic_dims):
        raise op.error(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {len(type.dynamic_dims)}")


def verify_indices(op: Op, shaped: Value, indices: Sequence[Value]) -> None:
    if len(indices) != shaped.shaped_type.rank:
        raise op.error(f"incorrect number of indices, expected {shaped.shaped_type.rank} but got {len(indices)}")


def verify_same_element(op: Op, first: Value, second: Value) -> None:
    if ir.element_type(first.type) is not ir.element_type(second.type):
        raise op.error(f"requires the same element type, but got '{first.type}' and '{second.type}'")


def may_have_same_shape(first: ir.Type, second: ir.Type) -> bool:
    """For two tensors or memrefs, ranked or not."""
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        return ir.compatible_shapes(first.shape, second.shape)
    return True


def verify_shape_operand(op: Op, shape: Value, result: Value) -> None:
    """For a reshape that reads the sizes of its result from `shape`."""
    if isinstance(result.type, ShapedType):
        (length,) = shape.shaped_type.shape
        if length == DYNAMIC:
            raise op.error("cannot use shape operand with dynamic length to reshape to a statically-ranked type")
        if length != result.type.rank:
            raise op.error("length of shape operand differs from the result's rank")
