"""The two sections of resources: the data behind `dense_resource`, and what other tools keep in a file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from pyopt.bytecode.container import Container
from pyopt.bytecode.cursor import Cursor
from pyopt.bytecode.emitter import Emitter
from pyopt.bytecode.encoder import Encoder
from pyopt.bytecode.format import ResourceKind, Section
from pyopt.ir import Error
from pyopt.ir.attributes import quote
from pyopt.ir.locations import Source
from pyopt.ir.resources import Resource
from pyopt.syntax import Token
from pyopt.syntax.resources import External, read_blob, spell_blob

_MOST_ALIGNMENT = 1 << 16
"""It is paid for in padding, and no reader has its input aligned to more than a page."""

_is_hexadecimal = re.compile(r'"0x(?>[0-9a-fA-F]{2})*+"').fullmatch


class _Stored(NamedTuple):
    key: str
    kind: int
    data: Cursor


def read_resources(file: Container) -> tuple[list[Resource], External]:
    """The builtin dialect's, in the order that attributes number them in, and those of other tools."""
    resources: dict[str, Resource] = {}
    external: External = {}
    if sizes := file.sections.get(Section.RESOURCE_SIZES):
        for _ in range(sizes.count()):
            owner = file.string(sizes)
            for stored in _read_group(file, sizes):
                if stored.data.left:
                    external.setdefault(owner, {})[stored.key] = _read_as_text(file, stored)
        while sizes.left:
            dialect = file.dialect(sizes)
            for stored in _read_group(file, sizes):
                if dialect != "builtin":
                    raise file.source.error(f"the bytecode has resources of the dialect {dialect[:80]!a}")
                if stored.key in resources:
                    raise sizes.error(f"two resources are named {stored.key[:80]!a}")
                resources[stored.key] = _read_blob(stored) if stored.data.left else Resource(stored.key)
    return list(resources.values()), external


def _read_group(file: Container, sizes: Cursor) -> Iterator[_Stored]:
    for _ in range(sizes.count()):
        key, size, kind = file.string(sizes), sizes.number(), sizes.byte()
        file.expand(len(key))
        yield _Stored(key, kind, file.sections[Section.RESOURCES].split(size, "resource"))


def _read_blob(stored: _Stored) -> Resource:
    """Its data is not touched, so none of it is read from the disk."""
    resource, cursor = Resource(stored.key), stored.data
    if stored.kind != ResourceKind.BLOB:
        raise cursor.error(f"expected the resource {stored.key[:80]!a} to be a blob")
    resource.alignment, size = cursor.alignment(), cursor.number()
    cursor.skip_padding(resource.alignment)
    cursor.take(size)
    cursor.finish()
    resource.lender = cursor.source.lend(cursor.at - size, cursor.at)
    return resource


def _read_as_text(file: Container, stored: _Stored) -> str:
    if stored.kind == ResourceKind.BOOL:
        return "true" if stored.data.byte() else "false"
    if stored.kind == ResourceKind.STRING:
        file.expand(len(text := file.string(stored.data)))
        return quote(text)
    return spell_blob(_read_blob(stored))


class ResourceWriter:
    def __init__(self, encoder: Encoder, elide_data: bool) -> None:
        self.encoder, self.elide_data = encoder, elide_data
        self.sizes, self.data = Emitter(), Emitter()

    def write(self, external: External) -> None:
        encoder = self.encoder
        self.sizes.number(len(external))
        for owner, entries in external.items():
            self.sizes.numbers([encoder.strings[owner], len(entries)])
            for key, text in entries.items():
                start = self.data.size
                self._list(key, self._write_text(key, text), start)
        if encoder.resources:
            self.sizes.numbers([encoder.dialects["builtin"], len(encoder.resources)])
            for resource, name in zip(encoder.resources, _distinct_names(encoder.resources)):
                start = self.data.size
                if not self.elide_data:
                    self._write_blob(resource)
                self._list(name, ResourceKind.BLOB, start)

    def _list(self, key: str, kind: int, start: int) -> None:
        self.sizes.numbers([self.encoder.strings[key], self.data.size - start])
        self.sizes.byte(kind)

    def _write_text(self, key: str, text: str) -> int:
        """Gives the kind that the text stands for."""
        if text in ("true", "false"):
            self.data.byte(text == "true")
            return ResourceKind.BOOL
        token = Token(Source(text), 0, text)
        if _is_hexadecimal(text) and read_blob(blob := Resource(key), token):
            self._write_blob(blob)
            return ResourceKind.BLOB
        self.data.number(self.encoder.strings[token.string()])
        return ResourceKind.STRING

    def _write_blob(self, resource: Resource) -> None:
        view, alignment = resource.view(), max(resource.alignment, 1)
        if view is not None:
            if alignment > _MOST_ALIGNMENT:
                raise Error(f"in bytecode, the resource '{resource.name}' can be aligned to at most {_MOST_ALIGNMENT}")
            self.data.numbers([alignment, len(view)])
            self.data.pad(alignment)
            self.data.raw(view)


def _distinct_names(resources: Iterable[Resource]) -> Iterator[str]:
    """Ops from several files may have different resources of one name."""
    names = [resource.name for resource in resources]
    taken, seen, suffixes = set(names), set(), count(1)
    for name in names:
        yield name if name not in seen else next(new for n in suffixes if (new := f"{name}_{n}") not in taken)
        seen.add(name)
