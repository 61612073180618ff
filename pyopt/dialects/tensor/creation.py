"""Ops that make a new tensor."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Self

from pyopt.define import (
    DENSE_I64,
    I64_ATTR,
    INDEX,
    RANKED_TENSOR,
    Body,
    Bounds,
    Flag,
    HasParent,
    HasValueBounds,
    InliningHost,
    KnowsResultSizes,
    Op,
    Operand,
    Operands,
    Property,
    Pure,
    Range,
    RecursiveEffects,
    Result,
    Terminator,
)
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, static_part, verify_mixed
from pyopt.dialects.common.shaped.layouts import may_equal, plus, refined
from pyopt.dialects.common.shaped.sizes import Named, computed, verify_dynamic_sizes, verify_same_element
from pyopt.dialects.tensor.casts import size_of
from pyopt.ir import DYNAMIC, Attribute, Block, Builder, Mixed, TensorType, Type, Value, affine, element_type, index
from pyopt.ir.affine import Dim, Symbol, as_expr
from pyopt.ir.affine_simplify import constant_bounds


class SizedByOperands(KnowsResultSizes, HasValueBounds):
    """Has one operand for each size that its result's type leaves open."""

    @property
    def size_operands(self) -> Sequence[Value]:
        return self.operands

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.result.tensor_type.shape, self.size_operands)

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        return self.mixed_sizes[dim]

    def verify_signature(self) -> None:
        verify_dynamic_sizes(self, self.result.tensor_type, self.size_operands)

    def stated_size(self, value: Value, dim: int) -> Mixed | None:
        return self.mixed_sizes[dim] if value.op is self else None


class EmptyOp(SizedByOperands, Pure, name="tensor.empty"):
    """A tensor of a given shape whose elements are unspecified."""

    dynamic_sizes = Operands(INDEX)
    result = Result(RANKED_TENSOR)

    format = "`(` $dynamic_sizes `)` attr-dict `:` type($result)"

    @classmethod
    def build(cls, sizes: Sequence[Mixed], element: Type, encoding: Attribute | None = None) -> Self:
        return cls(dynamic_part(sizes), type=TensorType(static_part(sizes), element, encoding))


class SplatOp(SizedByOperands, Pure, Named, name="tensor.splat"):
    """A tensor whose elements are all one value."""

    input = Operand(like="aggregate", via=element_type)
    dynamic_sizes = Operands(INDEX)
    aggregate = Result(RANKED_TENSOR)

    format = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)"
    result_name = "splat"

    @classmethod
    def build(cls, input: Value, sizes: Sequence[Mixed]) -> Self:
        return cls(input, dynamic_part(sizes), type=TensorType(static_part(sizes), input.type))

    @property
    def size_operands(self) -> Sequence[Value]:
        return self.dynamic_sizes


class FromElementsOp(Pure, Named, name="tensor.from_elements"):
    """A tensor of the given values, in row-major order."""

    elements = Operands(like="result", via=element_type)
    result = Result(RANKED_TENSOR.where("statically shaped tensor", lambda type: getattr(type, "is_static", False)))

    format = "$elements attr-dict `:` type($result)"
    result_name = "from_elements"

    def verify_signature(self) -> None:
        if len(self.operands) != (count := self.result.tensor_type.count):
            raise self.error(f"expected {count} elements, but got {len(self.operands)}")


class YieldOp(Terminator, HasParent, Pure, name="tensor.yield"):
    """Gives the element that a `tensor.generate` or `tensor.pad` asked its body for."""

    value = Operand()

    format = "$value attr-dict `:` type($value)"
    parents = ("tensor.generate", "tensor.pad")


def _verify_element_body(op: Op, body: Block) -> None:
    """The body takes the indices of an element, and yields it."""
    type = op.result.tensor_type
    if body.arg_types != [index] * type.rank:
        raise op.error(f"expected the body to have {type.rank} arguments of index type")
    if not isinstance(body.last, YieldOp) or body.last.value.type is not type.element:
        raise op.error(f"expected the body to end with a 'tensor.yield' of '{type.element}'")


class GenerateOp(SizedByOperands, RecursiveEffects, Named, InliningHost, name="tensor.generate"):
    """A tensor whose elements the body computes from their indices."""

    dynamic_extents = Operands(INDEX)
    result = Result(RANKED_TENSOR)
    body = Body()

    format = "$dynamic_extents $body attr-dict `:` type($result)"
    result_name = "generated"

    def verify_regions(self) -> None:
        _verify_element_body(self, self.body)


class PadOp(KnowsResultSizes, Pure, Named, HasValueBounds, InliningHost, name="tensor.pad"):
    """A tensor with a border around it, whose elements the body computes from their indices."""

    source = Operand(RANKED_TENSOR)
    low = Operands(INDEX)
    high = Operands(INDEX)
    static_low = Property(DENSE_I64)
    static_high = Property(DENSE_I64)
    nofold = Flag()
    result = Result(RANKED_TENSOR)
    body = Body()

    format = (
        "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) "
        "`high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict `:` type($source) `to` type($result)"
    )
    result_name = "padded"

    @staticmethod
    def padded_shape(shape: Sequence[int], low: Sequence[int], high: Sequence[int]) -> tuple[int, ...]:
        return tuple(reduce(plus, sizes) for sizes in zip(shape, low, high))

    @classmethod
    def build(
        cls,
        source: Value,
        low: Sequence[Mixed],
        high: Sequence[Mixed],
        padding: Value | Block,
        type: Type | None = None,
        nofold: bool = False,
    ) -> Self:
        """`padding` is the one value of the whole border, or a body that is in no region."""
        inner, static_low, static_high = source.tensor_type, static_part(low), static_part(high)
        if isinstance(padding, Value):
            value, padding = padding, Block([index] * inner.rank)
            padding.insert(YieldOp(value))
        return cls(
            source,
            dynamic_part(low),
            dynamic_part(high),
            static_low=static_low,
            static_high=static_high,
            nofold=nofold,
            body=padding,
            type=type or TensorType(cls.padded_shape(inner.shape, static_low, static_high), inner.element),
        )

    @property
    def mixed_low(self) -> list[Mixed]:
        return join_mixed(self.static_low, self.low)

    @property
    def mixed_high(self) -> list[Mixed]:
        return join_mixed(self.static_high, self.high)

    @property
    def constant_padding(self) -> Value | None:
        """The one value of the whole border, if there is one. It may be a constant inside the body."""
        (value,) = self.body.terminator.operands
        return value if value.constant is not None or value.block is not self.body else None

    def padding_outside(self, builder: Builder) -> Value:
        """The `constant_padding`, which it must have, as a value that ops beside it can use."""
        padding = self.constant_padding
        assert padding is not None
        return builder(padding.op.clone()) if padding.op and self.defines(padding) else padding

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        if (size := self.result.tensor_type.shape[dim]) != DYNAMIC:
            return size
        parts = [size_of(builder, self.source, dim), self.mixed_low[dim], self.mixed_high[dim]]
        return computed(builder, Dim(0) + Dim(1) + Dim(2), parts)

    def verify_signature(self) -> None:
        source, result = self.source.tensor_type, self.result.tensor_type
        if not source.rank == result.rank == len(self.static_low) == len(self.static_high):
            raise self.error(f"expected a result of rank {source.rank}, and as many low and high paddings")
        verify_mixed(self, "low", self.static_low, self.low)
        verify_mixed(self, "high", self.static_high, self.high)
        shape = self.padded_shape(source.shape, self.static_low, self.static_high)
        if refined(shape, result.shape) != result.shape:
            raise self.error(f"specified type '{result}' does not match the inferred type '{source.with_shape(shape)}'")

    def verify_regions(self) -> None:
        _verify_element_body(self, self.body)

    def size_range(self, value: Value, dim: int, bounds: Bounds) -> Range:
        parts = [bounds.of(self.mixed_low[dim]), bounds.of_size(self.source, dim), bounds.of(self.mixed_high[dim])]
        return constant_bounds(affine.Dim(0) + affine.Dim(1) + affine.Dim(2), parts, [])


class ConcatOp(KnowsResultSizes, Pure, Named, name="tensor.concat"):
    """Tensors joined end to end along one dimension."""

    dim = Property(I64_ATTR)
    inputs = Operands(RANKED_TENSOR)
    result = Result(RANKED_TENSOR)

    format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
    result_name = "concat"

    @staticmethod
    def joined_type(dim: int, inputs: Sequence[Value]) -> TensorType:
        shapes = [input.tensor_type.shape for input in inputs]
        shape = list(reduce(refined, shapes))
        shape[dim] = reduce(plus, (each[dim] for each in shapes))
        return TensorType(tuple(shape), inputs[0].tensor_type.element)

    @classmethod
    def build(cls, dim: int, inputs: Sequence[Value]) -> Self:
        return cls(inputs, dim=dim, type=cls.joined_type(dim, inputs))

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        shape = refined(self.result.tensor_type.shape, self.joined_type(self.dim, self.inputs).shape)
        if shape[dim] != DYNAMIC:
            return shape[dim]
        if dim != self.dim:
            return size_of(builder, self.inputs[0], dim)
        sizes = [size_of(builder, input, dim) for input in self.inputs]
        return computed(builder, sum(map(Symbol, range(len(sizes))), as_expr(0)), sizes)

    def verify_signature(self) -> None:
        result = self.result.tensor_type
        if not self.inputs:
            raise self.error("requires at least one input")
        if not 0 <= self.dim < result.rank:
            raise self.error("concatenation dim must be less than the tensor rank")
        for input in self.inputs:
            verify_same_element(self, input, self.result)
            if input.tensor_type.rank != result.rank:
                raise self.error("rank of concatenated inputs must match result rank")
        joined = self.joined_type(self.dim, self.inputs)
        for input in self.inputs:
            for dim, (size, common) in enumerate(zip(input.tensor_type.shape, joined.shape)):
                if dim != self.dim and not may_equal(size, common):
                    raise self.error(f"static concatenation size mismatch along non-concatenated dimension {dim}")
        if not all(map(may_equal, result.shape, joined.shape)):
            raise self.error(f"result type '{result}' does not match inferred shape '{joined}'")
