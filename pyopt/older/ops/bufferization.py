"""Older ops between memrefs and tensors."""

from __future__ import annotations

from typing import Any

from pyopt.define import (
    ANY_MEMREF,
    TENSOR,
    Flag,
    Operand,
    Result,
)
from pyopt.dialects import bufferization
from pyopt.ir import (
    Builder,
    MemRefType,
    Operation,
    TensorType,
    Type,
    UnrankedTensorType,
)
from pyopt.older.catalog import OlderOp, repairs
from pyopt.rewrite import Rewriter


def _tensor_of(buffer: Any) -> Type:
    if isinstance(buffer, MemRefType):
        return TensorType(buffer.shape, buffer.element)
    return UnrankedTensorType(buffer.element)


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


@repairs("bufferization.alloc_tensor")
def escape_attribute(op: Operation, rewriter: Rewriter) -> bool:
    """Deallocation now finds out by itself which buffers escape."""
    return op.attrs.pop("bufferization.escape", None) is not None
