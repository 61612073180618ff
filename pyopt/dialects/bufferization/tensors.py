"""Ops that tie a tensor to a buffer."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    ANY_ATTR,
    ANY_MEMREF,
    INDEX,
    TENSOR,
    DestinationStyle,
    Flag,
    KnowsResultSizes,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    OptionalResult,
    Pure,
    Result,
)
from pyopt.dialects import tensor
from pyopt.dialects.common.mixed import join_mixed
from pyopt.dialects.common.shaped.sizes import may_have_same_shape, verify_dynamic_sizes, verify_same_element
from pyopt.ir import READ, WRITE, Builder, Effect, Mixed, ShapedType, TensorType, is_tensor


class AllocTensorOp(KnowsResultSizes, name="bufferization.alloc_tensor"):
    """A tensor in a buffer of its own, with the elements of `copy` or else unspecified ones."""

    dynamic_sizes = Operands(INDEX)
    copy = OptionalOperand(TENSOR, like="result")
    size_hint = OptionalOperand(INDEX)
    memory_space = OptionalProperty(ANY_ATTR)
    result = Result(TENSOR)

    format = (
        "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict "
        "`:` type($result)"
    )

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        if self.copy is not None:
            return tensor.size_of(builder, self.copy, dim)
        return join_mixed(self.result.tensor_type.shape, self.dynamic_sizes)[dim]

    def verify(self) -> None:
        if self.copy is not None:
            if self.dynamic_sizes:
                raise self.error("dynamic sizes not needed when copying a tensor")
        elif isinstance(self.result.type, TensorType):
            verify_dynamic_sizes(self, self.result.type, self.dynamic_sizes)
        else:
            raise self.error("needs a tensor to copy, since its result is unranked")


class DeallocTensorOp(Op, name="bufferization.dealloc_tensor"):
    """Frees the buffer that holds a tensor."""

    tensor = Operand(TENSOR)

    format = "$tensor attr-dict `:` type($tensor)"


class MaterializeInDestinationOp(DestinationStyle, KnowsResultSizes, name="bufferization.materialize_in_destination"):
    """Puts a tensor's elements in a given buffer, or in that of a given tensor."""

    source = Operand(TENSOR)
    dest = Operand(TENSOR | ANY_MEMREF)
    restrict = Flag()
    writable = Flag()
    updated = OptionalResult(TENSOR)

    format = (
        "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict "
        "`:` functional-type(operands, results)"
    )

    def init_span(self) -> range:
        return range(1, 2)

    def effects(self) -> Sequence[Effect]:
        return () if self.results else [Effect(WRITE, self.dest)]

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        return tensor.size_of(builder, self.dest, dim)

    def verify(self) -> None:
        self.verify_inits()
        source, dest = self.source.type, self.dest.type
        if self.restrict and is_tensor(dest):
            raise self.error("'restrict' is valid only for memref destinations")
        if self.writable == is_tensor(dest):
            raise self.error("'writable' must be specified if and only if the destination is of memref type")
        if isinstance(source, ShapedType) != isinstance(dest, ShapedType) or not may_have_same_shape(source, dest):
            raise self.error("source/destination shapes are incompatible")
        verify_same_element(self, self.source, self.dest)


class Seam(Op):
    """Its operand and its result are a tensor and a buffer of the same shape and elements."""

    def verify(self) -> None:
        (operand,) = self.operands
        if getattr(operand.type, "shape", None) != getattr(self.result.type, "shape", None):
            raise self.error(f"shapes of '{operand.type}' and '{self.result.type}' do not match")
        verify_same_element(self, operand, self.result)


class ToTensorOp(Seam, name="bufferization.to_tensor"):
    """A buffer's elements as a tensor. With `restrict`, no other tensor is made of that memory."""

    buffer = Operand(ANY_MEMREF)
    restrict = Flag()
    writable = Flag()
    result = Result(TENSOR)

    format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.buffer)]


class ToBufferOp(Seam, Pure, name="bufferization.to_buffer"):
    """The buffer that holds a tensor. With `read_only`, nothing writes to it."""

    tensor = Operand(TENSOR)
    read_only = Flag()
    buffer = Result(ANY_MEMREF)

    format = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"
