"""Ops that change only a tensor's type, or ask about it."""

from __future__ import annotations

from pyopt.define import FLOAT, INDEX, INTEGER, TENSOR, Bounds, HasValueBounds, Operand, Pure, Range, Result
from pyopt.dialects.common.shaped.layouts import forgets
from pyopt.dialects.common.shaped.sizes import Dim, Named, Rank, may_have_same_shape, with_dimensions
from pyopt.ir import Operation, TensorType, Type, Value, bit_width, element_type


def can_cast(source: Type, target: Type) -> bool:
    """Whether one tensor could have both types."""
    return element_type(source) is element_type(target) and may_have_same_shape(source, target)


class CastOp(Pure, Named, HasValueBounds, name="tensor.cast"):
    """The same tensor under a type that tells more or less about its shape."""

    source = Operand(TENSOR)
    dest = Result(TENSOR)

    format = "$source attr-dict `:` type($source) `to` type($dest)"
    result_name = "cast"

    def verify_signature(self) -> None:
        if not can_cast(self.source.type, self.dest.type):
            raise self.error(
                f"operand type '{self.source.type}' and result type '{self.dest.type}' are cast incompatible"
            )

    def size_range(self, value: Value, dim: int, bounds: Bounds) -> Range:
        return bounds.of_size(self.source, dim)


def preserves_static_information(source: Type, target: Type) -> bool:
    """Whether `target` is a ranked tensor type that tells all that `source` does."""
    return (
        isinstance(source, TensorType)
        and isinstance(target, TensorType)
        and (source.element, source.rank, source.encoding) == (target.element, target.rank, target.encoding)
        and not forgets(source.shape, target.shape)
    )


def cast_can_fold_into_consumer(cast: Operation | None) -> bool:
    """Whether this is a cast whose source is at least as static as its result."""
    return isinstance(cast, CastOp) and preserves_static_information(cast.dest.type, cast.source.type)


def cast_can_fold_into_producer(cast: Operation | None) -> bool:
    """Whether this is a cast whose result is at least as static as its source."""
    return isinstance(cast, CastOp) and preserves_static_information(cast.source.type, cast.dest.type)


def fold_operand_casts(op: Operation) -> bool:
    """op(cast(t)) -> op(t) in place, for each t that is at least as static. Gives whether there was any."""
    changed = False
    for at, value in enumerate(op.operands):
        if value.op is not None and cast_can_fold_into_consumer(value.op):
            op.set_operand(at, value.op.operands[0])
            changed = True
    return changed


class BitcastOp(Pure, name="tensor.bitcast"):
    """The same bits as elements of another type of the same width."""

    source = Operand(TENSOR.of(INTEGER | FLOAT))
    dest = Result(TENSOR.of(INTEGER | FLOAT))

    format = "$source attr-dict `:` type($source) `to` type($dest)"

    def verify_signature(self) -> None:
        source, dest = self.source.type, self.dest.type
        if bit_width(source) != bit_width(dest) or not may_have_same_shape(source, dest):
            raise self.error(f"operand type '{source}' and result type '{dest}' are cast incompatible")


class DimOp(Dim, name="tensor.dim"):
    """The size of one dimension."""

    source = Operand(with_dimensions(TENSOR))
    index = Operand(INDEX)


size_of, sizes_of = DimOp.size_of, DimOp.sizes_of


class RankOp(Rank, Named, name="tensor.rank"):
    """The number of dimensions."""

    tensor = Operand(TENSOR)

    format = "$tensor attr-dict `:` type($tensor)"
    result_name = "rank"
