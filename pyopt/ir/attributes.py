"""The builtin attributes, apart from locations, affine maps and shaped constants."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pyopt.ir.float_text import spell_float
from pyopt.ir.interned import Attribute, Speller, Type
from pyopt.ir.types import FloatType, IntegerLikeType, IntegerType, f64, i1, i64

_is_bare = re.compile(r"[a-zA-Z_][a-zA-Z0-9_$.]*").fullmatch
_needs_escape = re.compile(r"[^ !#-\[\]-~]+")


def quote(text: str) -> str:
    """A string literal. Text that came from bytes outside UTF-8 holds them as surrogates."""

    def escape(run: re.Match[str]) -> str:
        return "".join("\\\\" if b == 0x5C else f"\\{b:02X}" for b in run[0].encode("utf-8", "surrogateescape"))

    return f'"{_needs_escape.sub(escape, text)}"'


def spell_name(name: str) -> str:
    return name if _is_bare(name) else quote(name)


def spell_integer(value: int) -> str:
    """In decimal, but for numbers of thousands of digits, where that takes quadratic time."""
    return str(value) if value.bit_length() < 14_000 else hex(value)


def to_signed(value: int, width: int) -> int:
    """The two's-complement reading of `value`'s low bits."""
    value &= (1 << width) - 1
    return value - (1 << width) if width and value >> (width - 1) else value


def to_unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)


def wrap_integer(value: int, type: IntegerLikeType) -> int:
    """`value` as the type prints it: signed, but for unsigned types and `i1`."""
    unsigned = type is i1 or (isinstance(type, IntegerType) and type.signedness == "u")
    return to_unsigned(value, type.bits) if unsigned else to_signed(value, type.bits)


class TypedAttr(Attribute):
    """An attribute that can be the value of a constant. Each subclass has a field `type`."""

    @property
    def value_type(self) -> Type:
        type: Type = vars(self)["type"]
        return type


class IntegerAttr(TypedAttr):
    """An integer, wrapped to its type's width. `true` and `false` are the values 1 and 0 of `i1`."""

    value: int
    type: Type = i64

    @classmethod
    def normalize(cls, value: int, type: IntegerLikeType) -> tuple[Any, ...]:
        try:
            return wrap_integer(value, type), type
        except (TypeError, AttributeError):
            raise TypeError(f"IntegerAttr takes an int and an integer type, not {value!r} and {type!r}") from None

    @property
    def width(self) -> int:
        assert isinstance(self.type, IntegerLikeType)
        return self.type.bits

    @property
    def signed(self) -> int:
        return to_signed(self.value, self.width)

    @property
    def unsigned(self) -> int:
        return to_unsigned(self.value, self.width)

    def spell(self, nested: Speller) -> str:
        if self.type is i1:
            return "true" if self.value else "false"
        return f"{spell_integer(self.value)} : {self.type}"

    def spell_briefly(self, nested: Speller) -> str:
        return str(self.value) if self.type is i64 else nested(self)


class FloatAttr(TypedAttr):
    """A float, held as its bit pattern so that every format, NaN and signed zero stays exact."""

    bits: int
    type: FloatType

    def __new__(cls, bits: int, type: FloatType) -> Self:
        if isinstance(bits, float):  # Before the table is asked, where 1.0 would find the bit pattern 1.
            raise TypeError("FloatAttr takes a bit pattern; FloatAttr.of(number, type) takes a number")
        return super().__new__(cls, bits, type)

    @classmethod
    def of(cls, value: float, type: Type) -> FloatAttr:
        assert isinstance(type, FloatType)
        return cls(type.format.encode(value), type)

    @property
    def number(self) -> float:
        """The nearest Python float."""
        return self.type.format.decode(self.bits)

    def spell(self, nested: Speller) -> str:
        return f"{spell_float(self.type.format, self.bits)} : {self.type}"

    def spell_briefly(self, nested: Speller) -> str:
        text = nested(self)
        return text.removesuffix(" : f64") if self.type is f64 and not text.startswith("0x") else text


class StringAttr(Attribute):
    text: str
    type: Type | None = None

    def spell(self, nested: Speller) -> str:
        return f"{quote(self.text)} : {nested(self.type)}" if self.type else quote(self.text)


class UnitAttr(Attribute):
    """A flag: it means something by being there."""

    def spell(self, nested: Speller) -> str:
        return "unit"


class TypeAttr(Attribute):
    type: Type

    def spell(self, nested: Speller) -> str:
        return nested(self.type)


class SymbolRef(Attribute):
    """`@root`, or `@root::@inner` for a symbol in a nested table. MLIR: SymbolRefAttr."""

    root: str
    path: tuple[str, ...] = ()

    def spell(self, nested: Speller) -> str:
        return "::".join(f"@{spell_name(name)}" for name in (self.root, *self.path))


class ArrayAttr(Attribute):
    items: tuple[Attribute, ...]

    def spell(self, nested: Speller) -> str:
        return f"[{', '.join([item.spell_briefly(nested) for item in self.items])}]"


class DictAttr(Attribute):
    """MLIR: DictionaryAttr."""

    entries: tuple[tuple[str, Attribute], ...]  # sorted by name

    @classmethod
    def of(cls, entries: Mapping[str, Attribute]) -> DictAttr:
        return cls(tuple(sorted(entries.items())))

    def as_dict(self) -> dict[str, Attribute]:
        return dict(self.entries)

    def spell(self, nested: Speller) -> str:
        return spell_entries(self.entries, nested)


def spell_entries(entries: Iterable[tuple[str, Attribute]], nested: Speller) -> str:
    texts = [spell_name(name) if value is UNIT else f"{spell_name(name)} = {nested(value)}" for name, value in entries]
    return f"{{{', '.join(texts)}}}"


class DenseArray(Attribute):
    """`array<i64: 1, 2>`. Floats are held as their bit patterns. MLIR: DenseArrayAttr."""

    element: Type
    values: tuple[int, ...]

    def spell(self, nested: Speller) -> str:
        values = ", ".join([spell_scalar(value, self.element) for value in self.values])
        return f"array<{self.element}: {values}>" if values else f"array<{self.element}>"


class DistinctAttr(Attribute):
    """Equal to no other attribute, whatever it refers to."""

    identity: object
    referenced: Attribute

    def alias_stem(self) -> str | None:
        return None if self.referenced is UNIT else "distinct"

    def spell(self, nested: Speller) -> str:
        return self.spell_numbered(0, nested)

    def spell_numbered(self, number: int, nested: Speller) -> str:
        return f"distinct[{number}]<{'' if self.referenced is UNIT else nested(self.referenced)}>"


class OpaqueAttr(Attribute):
    """An attribute of a dialect that is not registered, kept as its text."""

    text: str
    type: Type | None = None

    def spell(self, nested: Speller) -> str:
        return f"{self.text} : {nested(self.type)}" if self.type else self.text


def spell_scalar(raw: int, type: Type) -> str:
    """An integer or a float's bit pattern, without its type."""
    if isinstance(type, FloatType):
        return spell_float(type.format, raw)
    if type is i1:
        return "true" if raw else "false"
    assert isinstance(type, IntegerLikeType)
    return spell_integer(wrap_integer(raw, type))


def scalar_attr(raw: int, type: Type) -> IntegerAttr | FloatAttr:
    """The attribute for an integer or a float's bit pattern."""
    return FloatAttr(raw, type) if isinstance(type, FloatType) else IntegerAttr(raw, type)


def raw_bits(attr: Attribute) -> int:
    """The bit pattern of an integer or float attribute."""
    if isinstance(attr, FloatAttr):
        return attr.bits
    assert isinstance(attr, IntegerAttr)
    return attr.unsigned


UNIT = UnitAttr()
TRUE, FALSE = IntegerAttr(1, i1), IntegerAttr(0, i1)
