"""Numbers the strings, attributes, types and resources of a file as they are first met, and encodes each once."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

from pyopt.bytecode import write_builtin
from pyopt.bytecode.emitter import Emitter
from pyopt.ir import Attribute, Error, Type
from pyopt.ir.interned import Spelled
from pyopt.ir.resources import Resource
from pyopt.syntax.aliases import Spellings
from pyopt.syntax.printer import PrintOptions

KeyT = TypeVar("KeyT")
T = TypeVar("T")

_dialect_in = re.compile(r"[#!]([^.<]+)").match


class Numbering(dict[KeyT, int]):
    """Gives a key that it has not seen the next number, once `on_new` has dealt with it."""

    def __init__(self, on_new: Callable[[KeyT], object] = id) -> None:
        self._on_new = on_new

    def __missing__(self, key: KeyT) -> int:
        self._on_new(key)
        number = self[key] = len(self)
        return number


class Encoder:
    """MLIR: IRNumberingState."""

    def __init__(self) -> None:
        self.strings = Numbering[str]()
        self.dialects = Numbering[str]()
        self.resources = Numbering[Resource]()
        self.attributes = Numbering[Attribute](self._add_attribute)
        self.types = Numbering[Type](self._add_type)
        self._attribute_entries: list[tuple[str, tuple[Emitter, bool]]] = []
        self._type_entries: list[tuple[str, tuple[Emitter, bool]]] = []

    def _add_attribute(self, attr: Attribute) -> None:
        out = Emitter()
        is_encoded = write_builtin.write_attribute(attr, out, self)
        self._attribute_entries.append(("builtin" if is_encoded else self._write_text(attr, out), (out, is_encoded)))

    def _add_type(self, type: Type) -> None:
        out = Emitter()
        is_encoded = write_builtin.write_type(type, out, self)
        self._type_entries.append(("builtin" if is_encoded else self._write_text(type, out), (out, is_encoded)))

    def _write_text(self, item: Spelled, out: Emitter) -> str:
        """Every reader takes the text, even where a dialect has an encoding of its own. Gives the dialect."""
        spellings = Spellings(False, PrintOptions(), {})
        text = spellings[item]
        if "\0" in text:
            raise Error(f"bytecode cannot hold the null character in {text[:200]!a}")
        for resource in spellings.resources:
            self.resources[resource]
        out.raw(encode(text) + b"\0")
        dialect = _dialect_in(text)
        return dialect[1] if dialect else "builtin"

    def write_groups(self, out: Emitter, items: Sequence[tuple[str, T]], write: Callable[[T], None]) -> None:
        """Items with their dialects: each run of one dialect, after its number and its length."""
        for dialect, run in groupby(items, lambda item: item[0]):
            members = [member for _, member in run]
            out.numbers((self.dialects[dialect], len(members)))
            for member in members:
                write(member)

    def entry_sections(self) -> tuple[Emitter, Emitter]:
        """The sizes of the attributes and types, and their data."""
        sizes, data = Emitter(), Emitter()

        def write(entry: tuple[Emitter, bool]) -> None:
            sizes.flagged(entry[0].size, entry[1])
            data.extend(entry[0])

        sizes.numbers((len(self.attributes), len(self.types)))
        self.write_groups(sizes, self._attribute_entries, write)
        self.write_groups(sizes, self._type_entries, write)
        return sizes, data

    def string_section(self) -> Emitter:
        out, strings = Emitter(), [encode(text) + b"\0" for text in self.strings]
        out.counted([len(each) for each in reversed(strings)])
        for each in strings:
            out.raw(each)
        return out


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
