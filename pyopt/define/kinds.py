"""Kinds of property: which attributes each allows, how Python sees them, and how a format writes them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pyopt.ir as ir
from pyopt.ir import ArrayAttr, Attribute, DenseArray, IntegerAttr, Speller, StringAttr, SymbolRef, Type, TypeAttr
from pyopt.ir.attributes import spell_name
from pyopt.support.caching import remembered

if TYPE_CHECKING:
    from pyopt.syntax import Node

T = TypeVar("T")
AttrT = TypeVar("AttrT", bound=Attribute)
TypeT = TypeVar("TypeT", bound=Type)


class Kind(Generic[T]):
    """Attributes that stand for a Python value of type `T`. MLIR: AttrConstraint."""

    description: str
    rule = "attribute"
    """The Lark expression that a format reads the property with."""
    is_stripped = False
    """Whether that leaves out the name of a dialect's attribute, unless the format says `qualified`."""

    def accepts(self, attr: Attribute) -> bool:
        raise NotImplementedError

    def unwrap(self, attr: Any) -> T:
        raise NotImplementedError

    def wrap(self, value: T) -> Attribute:
        raise NotImplementedError

    def read(self, node: Node) -> Attribute:
        """The attribute for what `rule` matched."""
        (child,) = node.children
        return child if isinstance(child, Attribute) else self.wrap(child)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return nested(attr)


class Attr(Kind[AttrT]):
    """Attributes of one class, seen as they are."""

    def __init__(self, kind: type[AttrT], description: str) -> None:
        self.kind, self.description = kind, description

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.kind)

    def unwrap(self, attr: AttrT) -> AttrT:
        return attr

    def wrap(self, value: AttrT) -> Attribute:
        return value


class Int(Kind[int]):
    rule = "integer"

    def __init__(self, type: Type, minimum: int | None = None, maximum: int | None = None) -> None:
        self.type, self.minimum, self.maximum = type, minimum, maximum
        bounds = [
            f"{word} {bound}" for word, bound in (("at least", minimum), ("at most", maximum)) if bound is not None
        ]
        self.description = ", ".join([f"{type} attribute", *bounds])

    def accepts(self, attr: Attribute) -> bool:
        return (
            isinstance(attr, IntegerAttr)
            and attr.type is self.type
            and (self.minimum is None or attr.value >= self.minimum)
            and (self.maximum is None or attr.value <= self.maximum)
        )

    def unwrap(self, attr: IntegerAttr) -> int:
        return attr.value

    def wrap(self, value: int) -> Attribute:
        return IntegerAttr(value, self.type)

    def read(self, node: Node) -> Attribute:
        return _fitting(node.children[0], self.type, node)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return str(attr).partition(" ")[0]


def _fitting(value: int, type: Type, node: Node) -> IntegerAttr:
    attr = IntegerAttr(value, type)
    if value not in (attr.signed, attr.unsigned):
        raise node.error(f"integer value too large for {type}")
    return attr


class Float(Kind[float]):
    """A format writes it without its type."""

    rule = "number"

    def __init__(self, type: ir.FloatType) -> None:
        self.type, self.description = type, f"{type} attribute"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, ir.FloatAttr) and attr.type is self.type

    def unwrap(self, attr: ir.FloatAttr) -> float:
        return attr.number

    def wrap(self, value: float) -> Attribute:
        return ir.FloatAttr.of(value, self.type)

    def read(self, node: Node) -> Attribute:
        (token,) = node.children
        if "x" not in token.text:
            return self.wrap(float(token.text))
        if token.text[0] == "-" or (bits := int(token.text, 16)) >> self.type.width:
            raise node.error(f"expected the bits of an {self.type}")
        return ir.FloatAttr(bits, self.type)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return str(attr).partition(" ")[0]


def spell_float(number: float) -> str:
    """As the rule `real` reads it back."""
    return F64_ATTR.spell(F64_ATTR.wrap(number), str)


class Bool(Kind[bool]):
    description = "bool attribute"
    rule = "boolean"

    def accepts(self, attr: Attribute) -> bool:
        return attr is ir.TRUE or attr is ir.FALSE

    def unwrap(self, attr: Attribute) -> bool:
        return attr is ir.TRUE

    def wrap(self, value: bool) -> Attribute:
        return ir.TRUE if value else ir.FALSE


class String(Kind[str]):
    description = "string attribute"
    rule = "string"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, StringAttr)

    def unwrap(self, attr: StringAttr) -> str:
        return attr.text

    def wrap(self, value: str) -> Attribute:
        return StringAttr(value)


class SymbolName(String):
    """The name that a symbol gives itself: a string, written `@name`."""

    rule = "symbol"

    def spell(self, attr: Attribute, nested: Speller) -> str:
        assert isinstance(attr, StringAttr)
        return f"@{spell_name(attr.text)}"


class FlatSymbol(Kind[str]):
    description = "flat symbol reference attribute"
    rule = "symbol"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, SymbolRef) and not attr.path

    def unwrap(self, attr: SymbolRef) -> str:
        return attr.root

    def wrap(self, value: str) -> Attribute:
        return SymbolRef(value)


class TypeOf(Kind[TypeT]):
    rule = "type"

    def __init__(self, kind: type[TypeT], description: str) -> None:
        self.kind, self.description = kind, f"type attribute of {description}"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, TypeAttr) and isinstance(attr.type, self.kind)

    def unwrap(self, attr: Any) -> TypeT:
        type: TypeT = attr.type
        return type

    def wrap(self, value: TypeT) -> Attribute:
        return TypeAttr(value)


class DenseInts(Kind[Sequence[int]]):
    """`array<i64: 1, 2>`, which a format writes `[1, 2]`. Python sees a tuple."""

    rule = '"[" _integers? "]"'

    def __init__(self, element: Type) -> None:
        self.element, self.description = element, f"{element} dense array attribute"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseArray) and attr.element is self.element

    def unwrap(self, attr: DenseArray) -> Sequence[int]:
        return attr.values

    def wrap(self, value: Iterable[int]) -> Attribute:
        return DenseArray(self.element, tuple(value))

    def read(self, node: Node) -> Attribute:
        return self.wrap(_fitting(value, self.element, node).value for value in node.children)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        assert isinstance(attr, DenseArray)
        return str(list(attr.values))


class ArrayOf(Kind[Sequence[T]]):
    """`[a, b]`. Python sees a tuple."""

    def __init__(self, item: Kind[T]) -> None:
        self.item, self.description = item, f"array of {item.description}"
        self._unwrapped: Callable[[ArrayAttr], tuple[T, ...]] = remembered(
            lambda attr: tuple(map(item.unwrap, attr.items))
        )

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, ArrayAttr) and all(map(self.item.accepts, attr.items))

    def unwrap(self, attr: ArrayAttr) -> Sequence[T]:
        return self._unwrapped(attr)

    def wrap(self, value: Iterable[T]) -> Attribute:
        return ArrayAttr(tuple(map(self.item.wrap, value)))


ANY_ATTR = Attr(Attribute, "any attribute")
TYPED_ATTR = Attr(ir.TypedAttr, "typed attribute")
UNIT_ATTR = Attr(ir.UnitAttr, "unit attribute")
DICT_ATTR = Attr(ir.DictAttr, "dictionary attribute")
MAP_ATTR = Attr(ir.AffineMap, "affine map attribute")
SET_ATTR = Attr(ir.IntegerSet, "integer set attribute")
SYMBOL_REF = Attr(SymbolRef, "symbol reference attribute")
TYPE_ATTR = TypeOf(Type, "any type")
I32_ATTR, I64_ATTR, INDEX_ATTR = Int(ir.i32), Int(ir.i64), Int(ir.index)
F32_ATTR, F64_ATTR = Float(ir.f32), Float(ir.f64)
BOOL_ATTR, STRING_ATTR, SYMBOL_NAME, FLAT_SYMBOL = Bool(), String(), SymbolName(), FlatSymbol()
DENSE_I32, DENSE_I64 = DenseInts(ir.i32), DenseInts(ir.i64)
I64_ARRAY = ArrayOf(I64_ATTR)
