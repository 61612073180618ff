"""Ops that repeat, reorder or reinterpret the elements of vectors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import DENSE_I64, VECTOR, MovesElements, Operand, Property, Pure, Result
from pyopt.dialects.vector.shapes import FIXED_VECTOR, POISON_INDEX, RANKED_VECTOR, dims_of, is_broadcastable
from pyopt.ir import FloatType, IntegerLikeType, Type, Value, VectorType, bit_width


class BroadcastOp(Pure, MovesElements, name="vector.broadcast"):
    """Repeats a scalar or a vector along new leading dimensions, and along those of size 1."""

    source = Operand()
    vector = Result(VECTOR)

    format = "$source attr-dict `:` type($source) `to` type($vector)"

    @property
    def stretched_dims(self) -> list[int]:
        """The dimensions of the result that the source has too, but with size 1."""
        old, new = dims_of(self.source.type), self.vector.vector_type.dims
        return [dim for dim, size in enumerate(old, len(new) - len(old)) if size != new[dim]]

    def verify_signature(self) -> None:
        if not is_broadcastable(self.source.type, self.vector.vector_type):
            raise self.error(f"cannot broadcast '{self.source.type}' to '{self.vector.type}'")


class ShuffleOp(Pure, name="vector.shuffle"):
    """Picks along the leading dimension of two vectors laid end to end. -1 picks poison."""

    v1 = Operand(FIXED_VECTOR)
    v2 = Operand(FIXED_VECTOR)
    mask = Property(DENSE_I64)
    vector = Result(RANKED_VECTOR)

    format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)"

    def infer_types(self) -> Sequence[Type]:
        if not self.mask:
            raise self.error("invalid mask length")
        first = self.v1.vector_type
        return [VectorType((len(self.mask), *first.shape[1:]), first.element)]

    def verify_signature(self) -> None:
        first, second = self.v1.vector_type, self.v2.vector_type
        if first.element is not second.element:
            raise self.error("requires both operands to have the same element type")
        if first.rank != second.rank:
            raise self.error("rank mismatch")
        if first.shape[1:] != second.shape[1:]:
            raise self.error("dimension mismatch")
        count = first.shape[0] + second.shape[0] if first.rank else 2
        for number, at in enumerate(self.mask, 1):
            if not POISON_INDEX <= at < count:
                raise self.error(f"mask index #{number} out of range")


def _doubled(type: VectorType) -> Type:
    *outer, last = type.shape or (1,)
    return type.with_shape([*outer, last * 2])


def _halved(type: VectorType) -> Type:
    return type.with_shape([*type.shape[:-1], type.shape[-1] // 2])


class InterleaveOp(Pure, name="vector.interleave"):
    """Takes elements from two vectors in turn, along the last dimension."""

    lhs = Operand(VECTOR)
    rhs = Operand(VECTOR, like="lhs")
    result = Result(RANKED_VECTOR, like="lhs", via=_doubled)

    format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"


class DeinterleaveOp(Pure, name="vector.deinterleave"):
    """The even and the odd elements along the last dimension."""

    source = Operand(
        RANKED_VECTOR.where("vector whose last dimension is even", lambda type: dims_of(type)[-1][0] % 2 == 0)
    )
    res1 = Result(VECTOR, like="source", via=_halved)
    res2 = Result(VECTOR, like="source", via=_halved)

    format = "$source attr-dict `:` type($source) `->` type($res1)"

    def result_names(self) -> Sequence[str]:
        return ["res1", "res2"]


class ShapeCastOp(Pure, MovesElements, name="vector.shape_cast"):
    """The same elements in row-major order, under another shape."""

    source = Operand(VECTOR)
    result = Result(VECTOR)

    format = "$source attr-dict `:` type($source) `to` type($result)"

    def verify_signature(self) -> None:
        old, new = self.source.vector_type, self.result.vector_type
        if old.element is not new.element:
            raise self.error("has different source and result element types")
        if old.count != new.count:
            raise self.error(f"has different number of elements at source ({old.count}) and result ({new.count})")
        if sum(old.scalable) != sum(new.scalable):
            raise self.error("has different number of scalable dims at source and result")


class BitCastOp(Pure, name="vector.bitcast"):
    """The same bits as other elements. Only the last dimension changes its size."""

    source = Operand(VECTOR)
    result = Result(VECTOR)

    format = "$source attr-dict `:` type($source) `to` type($result)"

    def verify_signature(self) -> None:
        old, new = self.source.vector_type, self.result.vector_type
        if old.rank != new.rank:
            raise self.error("requires the source and the result to have the same rank")
        if old.shape[:-1] != new.shape[:-1]:
            raise self.error("dimension size mismatch")
        if row_bits(old) != row_bits(new):
            raise self.error("source/result bitwidth of the minor 1-D vectors must be equal")


def row_bits(type: Type) -> int:
    """The width of a vector's last dimension, or of a scalar. Any element but a number counts as a pointer."""
    if isinstance(type, VectorType):
        return row_bits(type.element) * (type.shape[-1] if type.rank else 1)
    return bit_width(type) if isinstance(type, IntegerLikeType | FloatType) else 64


class TransposeOp(Pure, MovesElements, name="vector.transpose"):
    """Dimension `i` of the result is dimension `permutation[i]` of the operand."""

    vector = Operand(VECTOR)
    permutation = Property(DENSE_I64)
    result = Result(VECTOR)

    format = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)"

    @classmethod
    def build(cls, vector: Value, permutation: Sequence[int]) -> TransposeOp:
        return cls(vector, permutation=permutation)

    def infer_types(self) -> Sequence[Type]:
        type = self.vector.vector_type
        dims = type.dims
        return [VectorType.of_dims([dims[dim] for dim in self.permutation], type.element)]

    def verify_signature(self) -> None:
        rank = self.vector.vector_type.rank
        if sorted(self.permutation) != list(range(rank)):
            raise self.error(f"expected a permutation of {rank} dimensions, but got {list(self.permutation)}")
