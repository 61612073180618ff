"""Opens a file: its header, its sections, and the tables of strings, dialects and names of ops."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyopt.bytecode.cursor import Cursor
from pyopt.bytecode.format import Section, Version
from pyopt.ir.limits import MAX_ALIAS_TEXT
from pyopt.syntax.inputs import BYTECODE_MAGIC, Bytecode

OWN_RELEASE = 22
_MOST_PRODUCER = 4096
_REQUIRED = (Section.STRINGS, Section.DIALECTS, Section.ATTRIBUTES, Section.ATTRIBUTE_SIZES, Section.OPS)


class OpName(NamedTuple):
    dialect: str
    rest: str
    was_registered: bool
    """Whether the writer knew the op. If not, its properties are one attribute."""


class Container:
    def __init__(self, source: Bytecode) -> None:
        self.source = source
        file = Cursor(source, len(BYTECODE_MAGIC), len(source.data), "file")
        self.version = file.number()
        self.producer = _read_producer(file)
        if self.version > Version.LATEST:
            raise source.error(
                f"this is bytecode of version {self.version}, from {self.producer[:80]!a}, "
                f"and pyopt reads versions 0 to {Version.LATEST}"
            )
        release = re.search(r"MLIR ?([0-9]{2})\.", self.producer)
        self.release = int(release[1]) if release else OWN_RELEASE
        """That of the MLIR which wrote the file. The format's version does not tell which properties an op has."""
        self.is_own_release = self.release == OWN_RELEASE and "git" not in self.producer
        self.most_expansion = MAX_ALIAS_TEXT + 32 * len(source.data)
        self._expansion = 0
        self.sections = self._read_sections(file)
        self.strings = _read_strings(self.sections[Section.STRINGS])
        self.versioned_dialects: list[str] = []
        names = self.sections[Section.DIALECTS]
        self.dialects = [self._read_dialect(names) for _ in range(names.count())]
        self.op_names = list(self._read_op_names(names))

    def string(self, cursor: Cursor) -> str:
        return self.strings[cursor.index(len(self.strings), "string")]

    def dialect(self, cursor: Cursor) -> str:
        return self.dialects[cursor.index(len(self.dialects), "dialect")]

    def expand(self, size: int) -> None:
        """Accounts for one more use of something shared, so that a small file cannot make a huge text."""
        self._expansion += size
        self.require_room(self._expansion)

    def require_room(self, size: int) -> None:
        if size > self.most_expansion:
            raise self.source.error(f"the shared parts of bytecode may stand for at most {MAX_ALIAS_TEXT >> 20} MB")

    def _read_sections(self, file: Cursor) -> dict[Section, Cursor]:
        sections: dict[Section, Cursor] = {}
        while file.left:
            kind, contents = file.section()
            if sections.setdefault(kind, contents) is not contents:
                raise file.error(f"there is a second {kind.title}")
        required = [*_REQUIRED, *[Section.PROPERTIES] * (self.version >= Version.PROPERTIES)]
        if Section.RESOURCES in sections or Section.RESOURCE_SIZES in sections:
            required += Section.RESOURCES, Section.RESOURCE_SIZES
        for kind in required:
            if kind not in sections:
                raise self.source.error(f"the bytecode is cut short or damaged: it has no {kind.title}")
        return sections

    def _read_dialect(self, cursor: Cursor) -> str:
        if self.version < Version.DIALECT_VERSIONS:
            return self.string(cursor)
        name, has_version = self._flagged_string(cursor)
        if has_version:
            cursor.section(Section.DIALECT_VERSION)
            self.versioned_dialects.append(name)
        return name

    def _read_op_names(self, cursor: Cursor) -> Iterator[OpName]:
        if self.version >= Version.COUNTED_OP_NAMES:
            cursor.count()
        while cursor.left:
            dialect = self.dialect(cursor)
            for _ in range(cursor.count()):
                if self.version < Version.PROPERTIES:
                    yield OpName(dialect, self.string(cursor), False)
                else:
                    yield OpName(dialect, *self._flagged_string(cursor))

    def _flagged_string(self, cursor: Cursor) -> tuple[str, bool]:
        index, flag = cursor.flagged()
        return self.strings[cursor.within(index, len(self.strings), "string")], bool(flag)


def decode(data: memoryview) -> str:
    return str(data, "utf-8", "surrogateescape")


def _read_producer(file: Cursor) -> str:
    start = file.at
    while file.byte():
        if file.at - start > _MOST_PRODUCER:
            raise file.error("the name of the tool that wrote it has no end")
    return decode(file.data[start : file.at - 1])


def _read_strings(cursor: Cursor) -> list[str]:
    """The sizes come first, backwards. Each counts the zero that ends its string."""
    sizes = [cursor.number() for _ in range(cursor.count())]
    strings = [decode(cursor.take(size)[:-1]) for size in reversed(sizes)]
    cursor.finish()
    return strings
