"""The tables of attributes and types. An entry is decoded when it is first asked for, within the parser's limits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from pyopt.bytecode import read_builtin
from pyopt.bytecode.container import Container, decode
from pyopt.bytecode.cursor import Cursor
from pyopt.bytecode.format import Section
from pyopt.define import registry
from pyopt.ir import Attribute, Error, Type
from pyopt.ir.interned import Spelled
from pyopt.ir.limits import MAX_NESTING
from pyopt.ir.locations import Source
from pyopt.ir.resources import Resource
from pyopt.syntax import Parser

T = TypeVar("T")

_MOST_DEPTH = MAX_NESTING + 4
"""An op's dictionary, and the strings in names, are levels here and none in text."""
_SPELLING = 12
"""About how much longer the text of an entry is than its bytes."""


class Entry(Cursor):
    """The bytes of an attribute or a type, or an op's properties. MLIR: DialectBytecodeReader.

    A dialect with an encoding of its own has a submodule `bytecode`, whose `read_attribute` or `read_type` gets one.
    """

    __slots__ = ("decoder", "depth", "size")

    def __init__(self, decoder: Decoder, at: int, end: int, part: str) -> None:
        Cursor.__init__(self, decoder.file.source, at, end, part)
        self.decoder = decoder
        self.size, self.depth = end - at + _SPELLING, 0
        """Those of the entry with all that it has referred to so far."""

    def attribute(self, kind: Any = Attribute) -> Any:
        return self.refer(self.decoder.attributes, self.number(), kind)

    def type(self, kind: Any = Type) -> Any:
        return self.refer(self.decoder.types, self.number(), kind)

    def refer(self, table: Table, index: int, kind: Any) -> Any:
        value = table.get(index, self)
        if not isinstance(value, kind):
            raise self.error(f"this {table.what} cannot stand here: {type(value).__name__}")
        self.depth = max(self.depth, table.depths[index])
        self.grow(table.sizes[index])
        return value

    def grow(self, size: int) -> None:
        self.size += size
        if self.size > self.decoder.file.most_expansion:
            self.decoder.file.require_room(self.size)

    def string(self) -> str:
        text = self.decoder.file.string(self)
        self.grow(len(text))
        return text

    def blob(self) -> memoryview:
        return self.take(self.number())

    def list_of(self, read: Callable[[], T]) -> tuple[T, ...]:
        return tuple([read() for _ in range(self.count())])

    def unknown(self, code: int, dialect: str = "builtin") -> Error:
        producer = self.decoder.file.producer[:80]
        return self.source.error(
            f"the {self.part} at byte {self.at - 1} is of the {dialect} dialect's kind #{code}, which pyopt does not "
            f"have; the bytecode is from {producer!a}"
        )


class Table:
    """MLIR: AttrTypeReader."""

    def __init__(self, decoder: Decoder, what: str, places: list[tuple[str, int, int, int]]) -> None:
        self.decoder, self.what = decoder, what
        self._places = places
        """Of each entry: its dialect, start and end, and whether it has an encoding other than its text."""
        self.values: list[Any] = [None] * len(places)
        self.sizes, self.depths = [0] * len(places), [0] * len(places)

    def get(self, index: int, user: Cursor) -> Any:
        value = self.values[user.within(index, len(self.values), self.what)]
        return self._decode(index) if value is None else value

    def _decode(self, index: int) -> Any:
        decoder = self.decoder
        dialect, start, end, is_encoded = self._places[index]
        entry = Entry(decoder, start, end, self.what)
        if self.depths[index]:
            raise entry.error(f"{self.what} #{index} contains itself")
        self.depths[index] = 1
        decoder.nesting += 1
        try:
            decoder.require_depth(decoder.nesting)
            value = decoder.decode(entry, dialect) if is_encoded else decoder.parse(entry)
        finally:
            decoder.nesting -= 1
            self.depths[index] = 0
        entry.finish()
        decoder.require_depth(entry.depth + 1)
        self.values[index], self.sizes[index], self.depths[index] = value, entry.size, entry.depth + 1
        return value


class Decoder:
    def __init__(self, file: Container, resources: list[Resource], allow_unregistered: bool) -> None:
        self.file, self.resources, self.allow_unregistered = file, resources, allow_unregistered
        self.named_resources = {resource.name: resource for resource in resources}
        self.nesting = 0
        sizes, data = file.sections[Section.ATTRIBUTE_SIZES], file.sections[Section.ATTRIBUTES]
        attributes, types = sizes.count(), sizes.count()
        self.attributes = Table(self, "attribute", self._read_places(attributes, sizes, data))
        self.types = Table(self, "type", self._read_places(types, sizes, data))
        sizes.finish()

    def _read_places(self, count: int, sizes: Cursor, data: Cursor) -> list[tuple[str, int, int, int]]:
        places: list[tuple[str, int, int, int]] = []
        while len(places) < count:
            dialect = self.file.dialect(sizes)
            for _ in range(sizes.within(sizes.count(), count - len(places) + 1, "entry")):
                size, start = sizes.number(), data.at
                data.at += size >> 1
                places.append((dialect, start, data.at, size & 1))
        if data.left < 0:
            raise sizes.error(f"the {data.part} is shorter than its entries")
        return places

    def require_depth(self, depth: int) -> None:
        if depth > _MOST_DEPTH:
            raise self.file.source.error(f"types and attributes may nest at most {MAX_NESTING} deep")

    def decode(self, entry: Entry, dialect: str) -> Any:
        """An entry in its dialect's own encoding."""
        if dialect == "builtin":
            return read_builtin.read_type(entry) if entry.part == "type" else read_builtin.read_attribute(entry)
        package = registry.DIALECTS[dialect].package if registry.load_dialect(dialect) else None
        if read := getattr(package and package.load_child("bytecode"), f"read_{entry.part}", None):
            return read(entry)
        raise self.file.source.error(
            f"the {entry.part} at byte {entry.at} is in an encoding of the dialect {dialect[:80]!a} that pyopt does "
            f"not have{registry.absence_of(dialect)}"
        )

    def parse(self, entry: Entry) -> Any:
        """An entry that is stored as its text."""
        text = decode(entry.take(entry.left))
        if text.find("\0") != len(text) - 1 or not text:
            raise entry.error(f"the text of this {entry.part} does not end where it should")
        return self.parse_text(text[:-1], entry.part == "type")

    def parse_text(self, text: str, is_type: bool) -> Spelled:
        parser = Parser(Source(text, self.file.source.name), self.allow_unregistered)
        parser.resources = self.named_resources
        try:
            return parser.read_whole(parser.read_type if is_type else parser.read_attribute)
        except Error as error:
            raise self.file.source.error(f"in {text[:200]!a}: {error.message}") from None
