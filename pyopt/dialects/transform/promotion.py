"""Ops that give operands buffers of their own."""

from __future__ import annotations

from pyopt.define import (
    ANY_ATTR,
    BOOL_ATTR,
    I64_ARRAY,
    I64_ATTR,
    STRING_ATTR,
    ArrayOf,
    Flag,
    Operand,
    OptionalProperty,
    Property,
    Result,
    exactly,
)
from pyopt.dialects.transform.base import Replacing, Rewriting, TransformOp
from pyopt.dialects.transform.types import VALUES, AnyOpType, AnyValueType
from pyopt.ir import Attribute, Operation, Value
from pyopt.syntax.read_types import MemorySpace


def _verify_memory_space(op: Operation, space: Attribute | None) -> None:
    if space is not None and not isinstance(space, MemorySpace):
        raise op.error(f"expects a memory_space that a memref can have, but got {space}")


class PromoteOp(Replacing, name="transform.structured.promote"):
    """Makes each target work on dense copies of the subviews among its operands."""

    operands_to_promote = Property(I64_ARRAY, default=())
    use_full_tile_buffers = Property(ArrayOf(BOOL_ATTR), default=())
    use_full_tiles_by_default = Flag()
    use_original_subview_size = Flag()
    use_alloca = Flag()
    memory_space = OptionalProperty(ANY_ATTR)
    mapping = OptionalProperty(ANY_ATTR)
    alignment = OptionalProperty(I64_ATTR)

    def verify(self) -> None:
        _verify_memory_space(self, self.memory_space)
        if self.alignment is not None and (self.alignment < 0 or self.alignment.bit_count() != 1):
            raise self.error("expects alignment to be a power of two")


class PromoteTensorOp(TransformOp, name="transform.structured.promote_tensor"):
    """Moves each tensor to a `bufferization.alloc_tensor`, with a copy if its elements may be read."""

    tensor = Operand(VALUES)
    memory_space = OptionalProperty(ANY_ATTR)
    promoted = Result(VALUES, like="tensor")

    format = "(`to` $memory_space^)? $tensor attr-dict `:` type($tensor)"

    def verify(self) -> None:
        _verify_memory_space(self, self.memory_space)


class BufferizeToAllocationOp(Rewriting, name="transform.structured.bufferize_to_allocation"):
    """Bufferizes each target, or only its destination, into a new buffer. Gives the buffers and all new ops."""

    memory_space = OptionalProperty(ANY_ATTR)
    memcpy_op = Property(STRING_ATTR, default="bufferization.materialize_in_destination")
    alloc_op = Property(STRING_ATTR, default="memref.alloc")
    bufferize_destination_only = Flag()
    emit_dealloc = Flag()
    allocated_buffer = Result(exactly(AnyValueType()))
    new_ops = Result(exactly(AnyOpType()))

    format = "$target attr-dict `:` type($target)"

    def consumed_handles(self) -> list[Value]:
        return [] if self.bufferize_destination_only else [self.target]

    def verify(self) -> None:
        _verify_memory_space(self, self.memory_space)
        if self.memcpy_op not in ("bufferization.materialize_in_destination", "memref.copy", "linalg.copy"):
            raise self.error(
                "expects memcpy_op to be memref.copy, linalg.copy or bufferization.materialize_in_destination"
            )
        if self.alloc_op not in ("memref.alloc", "memref.alloca"):
            raise self.error("expects alloc_op to be memref.alloc or memref.alloca")
