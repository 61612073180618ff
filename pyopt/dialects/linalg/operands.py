"""What a structured op needs to know of an operand: its shape, its element type, and its sizes at run time."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import DialectType
from pyopt.ir import DYNAMIC, Builder, MemRefType, Mixed, TensorType, Type, Value
from pyopt.support.caching import remembered


class MemRefLike(DialectType):
    """A buffer type that structured ops, generalization and loops take like the memref it stands for."""

    def as_memref(self) -> MemRefType:
        raise NotImplementedError

    def size(self, builder: Builder, buffer: Value, dim: int) -> Value:
        raise NotImplementedError

    def load(self, builder: Builder, buffer: Value, indices: Sequence[Value]) -> Value:
        raise NotImplementedError

    def store(self, builder: Builder, value: Value, buffer: Value, indices: Sequence[Value]) -> None:
        raise NotImplementedError


@remembered
def container(type: Type) -> TensorType | MemRefType | None:
    """The ranked tensor or memref that a type is or stands for. Anything else, a vector too, is one element."""
    if isinstance(type, MemRefLike):
        return type.as_memref()
    return type if isinstance(type, TensorType | MemRefType) else None


def shape_of(type: Type) -> tuple[int, ...]:
    shaped = container(type)
    return shaped.shape if shaped else ()


def element_of(type: Type) -> Type:
    shaped = container(type)
    return shaped.element if shaped else type


def is_buffer(type: Type) -> bool:
    return isinstance(container(type), MemRefType)


def size_of(builder: Builder, value: Value, dim: int) -> Mixed:
    """One size of a tensor or buffer."""
    if (size := shape_of(value.type)[dim]) != DYNAMIC:
        return size
    if isinstance(value.type, MemRefLike):
        return value.type.size(builder, value, dim)
    from pyopt.dialects import memref, tensor  # Late, because reading and printing do without them.

    return (tensor.size_of if isinstance(value.type, TensorType) else memref.size_of)(builder, value, dim)
