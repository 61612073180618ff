"""Constants of vector and tensor type. Their elements stay bytes, and a splat stays one element."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from typing import Any

from pyopt.ir.attributes import ArrayAttr, TypedAttr, quote, raw_bits, scalar_attr, spell_scalar, wrap_integer
from pyopt.ir.interned import Attribute, Speller, Table, Type
from pyopt.ir.types import ComplexType, IntegerLikeType, ShapedType, bit_width

HEX_ABOVE = 100
"""More elements than this are printed as one hexadecimal string."""
NEVER_HEX = -1
LARGE_BYTES = 256
"""No cache keeps a constant of more bytes than this alive."""

_SAMPLES = 1021
_STRUCT_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


def scalar_part(element: Type) -> Type:
    return element.element if isinstance(element, ComplexType) else element


def storage_bytes(element: Type) -> int:
    """The bytes that one element takes in `DenseElements.data`."""
    if isinstance(element, ComplexType):
        return 2 * storage_bytes(element.element)
    return max(1, (bit_width(element) + 7) // 8)


def filled_bytes(size: int, fill: Callable[[memoryview], object]) -> bytes:
    """Zeros that `fill` writes over, keeping no view of them. Unlike `bytes(bytearray)`, this makes no copy."""
    stream = BytesIO(bytes(size))
    with stream.getbuffer() as view:
        fill(view)
    return stream.getvalue()


class ElementsAttr(TypedAttr):
    """A constant of a static shape."""

    type: ShapedType


class DenseElements(ElementsAttr):
    """Numbers in row-major order, little-endian, each in whole bytes (`i1` too). MLIR: DenseElementsAttr."""

    data: bytes

    @classmethod
    def normalize(cls, type: ShapedType, data: bytes) -> tuple[Any, ...]:
        size = storage_bytes(type.element)
        if 0 in type.shape:
            return type, b""
        if len(data) > size and data.startswith(memoryview(data)[size:]):
            return type, data[:size]
        return type, data

    @classmethod
    def of_raw(cls, type: Type, values: Iterable[int]) -> DenseElements:
        """From integers or floats' bit patterns (two to a complex number). One element makes a splat."""
        assert isinstance(type, ShapedType)
        part = scalar_part(type.element)
        size, mask = storage_bytes(part), (1 << bit_width(part)) - 1
        bits = [value & mask for value in values]
        if size in _STRUCT_CODES:
            return cls(type, struct.pack(f"<{len(bits)}{_STRUCT_CODES[size]}", *bits))
        return cls(type, b"".join(value.to_bytes(size, "little") for value in bits))

    @classmethod
    def of(cls, type: Type, elements: Iterable[Attribute]) -> DenseElements:
        """From integer or float attributes, or arrays of two for complex numbers. One element makes a splat."""
        elements = list(elements)
        if isinstance(type, ShapedType) and len(elements) != 1 and len(elements) != type.count:
            raise ValueError(f"{type} has {type.count} elements, not {len(elements)}")
        parts = (part for e in elements for part in (e.items if isinstance(e, ArrayAttr) else (e,)))
        return cls.of_raw(type, map(raw_bits, parts))

    @classmethod
    def of_bytes(cls, type: ShapedType, data: bytes) -> DenseElements | None:
        """From the data of all elements, or of one, as MLIR stores it. None if it has neither size."""
        size, width = storage_bytes(type.element), bit_width(part := scalar_part(type.element))
        if width == 0 and not data:
            return cls(type, bytes(size))
        if width == 1 and part is type.element:
            if data in (b"\x00", b"\xff"):
                return cls.of_raw(type, data)
            return cls(type, unpack_bits(data, type.count)) if len(data) == (type.count + 7) // 8 else None
        if len(data) not in (size, size * type.count):
            return None
        if width < 8:
            return cls(type, data.translate(bytes(byte % (1 << width) for byte in range(256))))
        dense = cls(type, data)
        return cls.of_raw(type, dense.stored()) if width % 8 else dense  # That clears the spare bits.

    def to_bytes(self) -> bytes:
        """As `of_bytes` takes it: elements of one bit are packed, and those of none take no room."""
        width = bit_width(part := scalar_part(self.type.element))
        if width == 1 and part is self.type.element and self.data:
            return bytes([0xFF * self.data[0]]) if self.is_splat else pack_bits(self.data)
        return self.data if width else b""

    @property
    def is_splat(self) -> bool:
        return len(self.data) == storage_bytes(self.type.element)

    @property
    def splat(self) -> Attribute | None:
        """The element, if all are the same."""
        return self.at(0) if self.is_splat else None

    def stored(self) -> Sequence[int]:
        """The unsigned bit patterns that are held: of one element, for a splat."""
        return _unpack(self.data, storage_bytes(scalar_part(self.type.element)))

    def raw(self) -> list[int]:
        """The bit pattern of every element. This expands a splat, so mind `type.count`."""
        return list(self.stored()) * (self.type.count if self.is_splat else 1)

    def integers(self) -> list[int]:
        """Every element, as `IntegerAttr.value` would give it."""
        element = self.type.element
        assert isinstance(element, IntegerLikeType)
        return [wrap_integer(bits, element) for bits in self.raw()]

    def at(self, position: int) -> Attribute:
        """The element at a row-major position."""
        element = self.type.element
        size, part = storage_bytes(element), scalar_part(element)
        start = 0 if self.is_splat else position * size
        parts = [scalar_attr(bits, part) for bits in _unpack(self.data[start : start + size], storage_bytes(part))]
        return parts[0] if part is element else ArrayAttr(tuple(parts))

    def elements(self) -> list[Attribute]:
        return [self.at(position) for position in range(self.type.count)]

    def reshaped(self, type: Type) -> DenseElements:
        """The same data under a type of as many elements, or of any number for a splat."""
        assert isinstance(type, ShapedType)
        return DenseElements(type, self.data)

    def spell(self, nested: Speller, hex_above: int = HEX_ABOVE) -> str:
        return f"dense<{self.spell_elements(hex_above)}> : {nested(self.type)}"

    def spell_elements(self, hex_above: int = NEVER_HEX) -> str:
        element = self.type.element
        if not self.is_splat and NEVER_HEX < hex_above < self.type.count:
            return f'"0x{self.to_bytes().hex().upper()}"'
        part = scalar_part(element)
        texts = [spell_scalar(bits, part) for bits in self.stored()]
        if part is not element:
            texts = [f"({real},{imaginary})" for real, imaginary in zip(texts[::2], texts[1::2])]
        return _bracket(texts, self.type.shape)


class _Sampled:
    """Much data as a key. Hashing all of it would take longer than most things that are done to weights."""

    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.fields = fields

    def __hash__(self) -> int:
        type, data = self.fields
        return hash((type, data[:: len(data) // _SAMPLES | 1]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Sampled) and self.fields == other.fields


def _key(fields: tuple[Any, ...]) -> object:
    return _Sampled(fields) if len(fields) == 2 and len(fields[1]) > 64 * _SAMPLES else fields


class _ElementsTable(Table):
    def get(self, fields: Any, default: Any = None, /) -> Any:
        return super().get(_key(fields), default)

    def store(self, fields: Any, new: Any) -> Any:
        return super().store(_key(fields), new)

    def is_heavy(self, fields: Any) -> bool:
        return isinstance(fields, _Sampled) or len(fields[1]) > LARGE_BYTES


DenseElements._instances = _ElementsTable()


class DenseStrings(ElementsAttr):
    """Elements of a type that is not a number, each a string."""

    strings: tuple[str, ...]

    @classmethod
    def normalize(cls, type: ShapedType, strings: tuple[str, ...]) -> tuple[Any, ...]:
        return type, strings[:1] if len(set(strings)) == 1 else strings

    @property
    def is_splat(self) -> bool:
        return len(self.strings) == 1

    def spell(self, nested: Speller) -> str:
        return f"dense<{self.spell_elements()}> : {nested(self.type)}"

    def spell_elements(self, hex_above: int = NEVER_HEX) -> str:
        return _bracket([quote(text) for text in self.strings], self.type.shape)


def _unpack(data: bytes, size: int) -> Sequence[int]:
    if size in _STRUCT_CODES:
        return struct.unpack(f"<{len(data) // size}{_STRUCT_CODES[size]}", data)
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def _bracket(texts: list[str], shape: Sequence[int]) -> str:
    if len(texts) <= 1:
        return "".join(texts)
    for size in reversed(shape):
        texts = [f"[{', '.join(texts[at : at + size])}]" for at in range(0, len(texts), size)]
    return texts[0]


def pack_bits(flags: bytes) -> bytes:
    """Eight booleans to a byte, lowest bit first, as hexadecimal text has them."""
    digits = flags[::-1].translate(bytes.maketrans(b"\0\1", b"01"))
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")


def unpack_bits(packed: bytes, count: int) -> bytes:
    digits = f"{int.from_bytes(packed, 'little'):0{count}b}".encode()
    return digits[::-1][:count].translate(bytes.maketrans(b"01", b"\0\1"))
