"""The builtin types."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

from pyopt.ir.affine_map import AffineMap
from pyopt.ir.floats import FORMATS, FloatFormat
from pyopt.ir.interned import Attribute, Spelled, Speller, Type

DYNAMIC = -(2**63)
"""A size, offset or stride that is known only at run time, written `?`."""


def spell_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def spell_list(items: Iterable[Spelled], nested: Speller) -> str:
    return ", ".join(map(nested, items))


class IntegerLikeType(Type):
    """An integer or `index`."""

    @property
    def bits(self) -> int:
        raise NotImplementedError


class IndexType(IntegerLikeType):
    """An integer for sizes and subscripts. Folds and code generation take it to have 64 bits."""

    @property
    def bits(self) -> int:
        return 64

    def spell(self, nested: Speller) -> str:
        return "index"


class IntegerType(IntegerLikeType):
    width: int
    signedness: str = ""  # "s", "u", or "" where each op decides how to read the bits

    @property
    def bits(self) -> int:
        return self.width

    def spell(self, nested: Speller) -> str:
        return f"{self.signedness}i{self.width}"


class FloatType(Type):
    name: str

    @property
    def format(self) -> FloatFormat:
        return FORMATS[self.name]

    @property
    def width(self) -> int:
        return FORMATS[self.name].width

    def spell(self, nested: Speller) -> str:
        return self.name


class ComplexType(Type):
    element: Type

    def spell(self, nested: Speller) -> str:
        return f"complex<{nested(self.element)}>"


class TupleType(Type):
    members: tuple[Type, ...]

    def alias_stem(self) -> str | None:
        return "tuple" if len(self.members) > 16 else None

    def spell(self, nested: Speller) -> str:
        return f"tuple<{spell_list(self.members, nested)}>"


class NoneType(Type):
    def spell(self, nested: Speller) -> str:
        return "none"


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def spell(self, nested: Speller) -> str:
        return f"({spell_list(self.inputs, nested)}) -> {spell_results(self.results, nested)}"


def spell_results(types: Sequence[Type], nested: Speller) -> str:
    """What follows `->`: one type stands bare, unless it has an arrow of its own."""
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return nested(types[0])
    return f"({spell_list(types, nested)})"


class OpaqueType(Type):
    """A type of a dialect that is not registered, kept as its text."""

    text: str

    def spell(self, nested: Speller) -> str:
        return self.text


class ShapedType(Type):
    """A vector, tensor or memref of known rank."""

    shape: tuple[int, ...]
    element: Type

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    @property
    def dynamic_dims(self) -> list[int]:
        return [dim for dim, size in enumerate(self.shape) if size == DYNAMIC]

    @property
    def count(self) -> int:
        """The number of elements of a static shape."""
        return math.prod(self.shape)

    def with_element(self, element: Type) -> Self:
        return self.replace_fields(element=element)

    def with_shape(self, shape: Iterable[int]) -> Self:
        return self.replace_fields(shape=tuple(shape))

    def spell_shape(self, nested: Speller) -> str:
        return "".join([f"{spell_size(size)}x" for size in self.shape]) + nested(self.element)


class VectorType(ShapedType):
    scalable: tuple[bool, ...] = ()  # one flag a dimension; () is short for none set

    @classmethod
    def normalize(cls, shape: tuple[int, ...], element: Type, scalable: tuple[bool, ...]) -> tuple[Any, ...]:
        return shape, element, scalable if any(scalable) else (False,) * len(shape)

    @classmethod
    def of_dims(cls, dims: Iterable[tuple[int, bool]], element: Type) -> VectorType:
        pairs = list(dims)
        return cls(tuple(size for size, _ in pairs), element, tuple(scalable for _, scalable in pairs))

    @property
    def dims(self) -> list[tuple[int, bool]]:
        """Each dimension's size, and whether `vscale` multiplies it."""
        return list(zip(self.shape, self.scalable))

    @property
    def is_scalable(self) -> bool:
        return True in self.scalable

    def spell(self, nested: Speller) -> str:
        sizes = "".join([f"[{size}]x" if scalable else f"{size}x" for size, scalable in self.dims])
        return f"vector<{sizes}{nested(self.element)}>"


class TensorType(ShapedType):
    """MLIR: RankedTensorType."""

    encoding: Attribute | None = None

    def spell(self, nested: Speller) -> str:
        return f"tensor<{self.spell_shape(nested)}{f', {nested(self.encoding)}' if self.encoding else ''}>"


class StridedLayout(Attribute):
    """Element `(i, j, ...)` of a memref is at `offset + i * strides[0] + j * strides[1] + ...`.

    MLIR: StridedLayoutAttr.
    """

    strides: tuple[int, ...]
    offset: int = 0

    def spell(self, nested: Speller) -> str:
        offset = f", offset: {spell_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join(map(spell_size, self.strides))}]{offset}>"


class MemRefType(ShapedType):
    layout: Attribute | None = None  # None is row-major; otherwise a StridedLayout or an AffineMap
    memory_space: Attribute | None = None

    @classmethod
    def normalize(
        cls, shape: tuple[int, ...], element: Type, layout: Attribute | None, space: Attribute | None
    ) -> tuple[Any, ...]:
        is_row_major = isinstance(layout, AffineMap) and layout.is_identity
        return shape, element, None if is_row_major else layout, _explicit_space(space)

    def spell(self, nested: Speller) -> str:
        layout = f", {nested(self.layout)}" if self.layout else ""
        return f"memref<{self.spell_shape(nested)}{layout}{_spell_space(self.memory_space, nested)}>"


class UnrankedType(Type):
    """A tensor or memref whose rank is known only at run time."""

    element: Type

    def with_element(self, element: Type) -> Self:
        return self.replace_fields(element=element)


class UnrankedTensorType(UnrankedType):
    def spell(self, nested: Speller) -> str:
        return f"tensor<*x{nested(self.element)}>"


class UnrankedMemRefType(UnrankedType):
    memory_space: Attribute | None = None

    @classmethod
    def normalize(cls, element: Type, space: Attribute | None) -> tuple[Any, ...]:
        return element, _explicit_space(space)

    def spell(self, nested: Speller) -> str:
        return f"memref<*x{nested(self.element)}{_spell_space(self.memory_space, nested)}>"


def _explicit_space(space: Attribute | None) -> Attribute | None:
    """Memory space 0 is the default one."""
    return None if getattr(space, "value", None) == 0 else space


def _spell_space(space: Attribute | None, nested: Speller) -> str:
    return f", {space.spell_briefly(nested)}" if space else ""


index = IndexType()
i1, i8, i16, i32, i64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
f16, bf16, f32, f64 = (FloatType(name) for name in ("f16", "bf16", "f32", "f64"))


def element_type(type: Type) -> Type:
    """The element of a vector, tensor or memref; any other type is its own element."""
    return type.element if isinstance(type, ShapedType | UnrankedType) else type


def with_element(type: Type, element: Type) -> Type:
    """`element` in the same container as `type`, if that is one."""
    return type.with_element(element) if isinstance(type, ShapedType | UnrankedType) else element


def signless(type: Type) -> Type:
    """An integer type, or a shaped type of one, without its signedness."""
    element = element_type(type)
    return with_element(type, IntegerType(element.width)) if isinstance(element, IntegerType) else type


def bit_width(type: Type) -> int:
    """The width of an integer, index, float or complex number, or of such elements."""
    element = element_type(type)
    if isinstance(element, ComplexType):
        return 2 * bit_width(element.element)
    if isinstance(element, FloatType):
        return element.width
    assert isinstance(element, IntegerLikeType), f"{type} has no bit width"
    return element.bits


def is_tensor(type: Type) -> bool:
    return isinstance(type, TensorType | UnrankedTensorType)


def is_memref(type: Type) -> bool:
    return isinstance(type, MemRefType | UnrankedMemRefType)


def compatible_shapes(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether two shapes could be equal at run time."""
    return len(first) == len(second) and all(a == b or DYNAMIC in (a, b) for a, b in zip(first, second))
