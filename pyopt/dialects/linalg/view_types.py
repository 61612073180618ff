"""The types of linalg's original view layer. Its ops, in `views.py`, are declared when one is first named."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyopt.define import DialectType, Op, registry
from pyopt.dialects.linalg.operands import MemRefLike
from pyopt.ir import (
    DYNAMIC,
    Builder,
    ComplexType,
    FloatType,
    IntegerLikeType,
    MemRefType,
    Speller,
    StridedLayout,
    Type,
    Value,
    VectorType,
)
from pyopt.ir.types import spell_size
from pyopt.syntax import Node

VIEW_OPS = frozenset(
    f"linalg.{name}"
    for name in (
        "range", "buffer_alloc", "buffer_dealloc", "buffer_size", "view", "slice", "dim", "load", "store", "for",
        "terminator",
    )
)  # fmt: skip


def _read_shape(node: Node) -> tuple[list[str], Type]:
    dimensions, element = node.children
    if not isinstance(element, IntegerLikeType | FloatType | ComplexType | VectorType):
        raise node.error(f"expected a number or a vector as the element type, but got '{element}'")
    text = "".join(token.text for token in dimensions.tokens)
    return [size.strip() for size in text.split("x")[:-1]], element


def _op(name: str) -> type[Op]:
    kind = registry.find_op(name)
    assert kind is not None
    return kind


class RangeType(DialectType, name="linalg.range"):
    """A start, an end that is left out, and a positive step."""

    def spell(self, nested: Speller) -> str:
        return "!linalg.range"


class BufferType(DialectType, name="linalg.buffer"):
    """Elements side by side in memory. `<f32>` is short for `<?xf32>`."""

    element: Type
    size: int = DYNAMIC
    rule = '"<" dimensions type ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        sizes, element = _read_shape(node)
        if sizes in ([], ["?"]):
            return cls(element)
        if len(sizes) > 1 or not sizes[0].isdigit() or len(sizes[0]) > 18:
            raise node.error("expected a buffer to have one size, '?' or a number")
        return cls(element, int(sizes[0]))

    def as_memref(self) -> MemRefType:
        return MemRefType((self.size,), self.element)

    def spell(self, nested: Speller) -> str:
        return f"!linalg.buffer<{spell_size(self.size)}x{nested(self.element)}>"


class ViewType(MemRefLike, name="linalg.view"):
    """Evenly spaced elements of a buffer, under sizes that are known only at run time."""

    element: Type
    rank: int
    rule = '"<" dimensions type ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        sizes, element = _read_shape(node)
        if set(sizes) - {"?"}:
            raise node.error("expected each size of a view to be '?'")
        return cls(element, len(sizes))

    def spell(self, nested: Speller) -> str:
        return f"!linalg.view<{'?x' * self.rank}{nested(self.element)}>"

    def as_memref(self) -> MemRefType:
        unknown = (DYNAMIC,) * self.rank
        return MemRefType(unknown, self.element, StridedLayout(unknown, DYNAMIC))

    def size(self, builder: Builder, buffer: Value, dim: int) -> Value:
        return builder(_op("linalg.dim")(buffer, dimension=dim))

    def load(self, builder: Builder, buffer: Value, indices: Sequence[Value]) -> Value:
        return builder(_op("linalg.load")(buffer, indices))

    def store(self, builder: Builder, value: Value, buffer: Value, indices: Sequence[Value]) -> None:
        builder.insert(_op("linalg.store")(value, buffer, indices))
