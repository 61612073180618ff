"""Builds locations from what their rules matched."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pyopt.ir import UNKNOWN, Attribute, Origin
from pyopt.ir.locations import CallSiteLocation, FileLocation, Location, NameLocation, fuse
from pyopt.syntax.lexer import Node, Token
from pyopt.syntax.machine import reads

if TYPE_CHECKING:
    from pyopt.syntax.attribute_parser import AttributeParser


PLAIN_FILE_LOCATION = r'loc\("[^"\\\n\v\f]*":[0-9]{1,9}:[0-9]{1,9}\)'
PLAIN_LOCATION = rf"loc\(#[a-zA-Z_][a-zA-Z0-9_]*\)|{PLAIN_FILE_LOCATION}"
"""The two forms that MLIR prints after nearly every op, when it prints locations."""


class WrittenLocation(Origin):
    """A `loc(...)` that starts at `offset`."""

    __slots__ = ("meaning", "offset")

    def __init__(self, offset: int, meaning: Origin) -> None:
        self.offset, self.meaning = offset, meaning

    def resolve(self) -> Location:
        return self.meaning.resolve()


class LaterLocation(Origin):
    """`loc(#alias)`, whose alias may be defined further down the file."""

    __slots__ = ("aliases", "token")

    def __init__(self, token: Token, aliases: Mapping[str, Attribute]) -> None:
        self.token, self.aliases = token, aliases

    def resolve(self) -> Location:
        location = self.aliases.get(self.token.text)
        return location if isinstance(location, Location) else self.token.resolve()

    def require(self) -> Location:
        location = self.aliases.get(self.token.text)
        if location is None:
            raise self.token.error(f"location alias '{self.token.text}' was never defined")
        if not isinstance(location, Location):
            raise self.token.error(f"expected location, but found '{location}'")
        return location


def plain_file_location(text: str) -> FileLocation:
    """What the grammar gives for a `PLAIN_FILE_LOCATION`."""
    file, line, column = text[len("loc(") : -1].rsplit(":", 2)
    return FileLocation(file[1:-1], int(line), int(column), None)


def plain_location(text: str, offset: int, parser: AttributeParser) -> Origin:
    """What the grammar gives for a `PLAIN_LOCATION`."""
    if not text.startswith("loc(#"):
        return WrittenLocation(offset, plain_file_location(text))
    return WrittenLocation(offset, _later(Token(parser.source, offset + len("loc("), text[len("loc(") : -1]), parser))


def _later(alias: Token, parser: AttributeParser) -> Origin:
    later = LaterLocation(alias, parser.attribute_aliases)
    parser.later_locations.setdefault(alias.text, later)
    return later


def _now(origin: Origin, parser: AttributeParser) -> Location:
    if not isinstance(origin, LaterLocation):
        return origin.resolve()
    parser.count_alias(origin.token.text)
    return origin.require()


@reads("location_alias")
def _alias(node: Node, parser: AttributeParser) -> Origin:
    return _later(node.children[0], parser)


@reads("location")
def _location(node: Node, parser: AttributeParser) -> Origin:
    return WrittenLocation(node.offset, node.children[0])


@reads("location_attribute")
def _attribute(node: Node, parser: AttributeParser) -> Location:
    return _now(node.children[0].meaning, parser)


@reads("unknown_location")
def _unknown(node: Node, parser: AttributeParser) -> Location:
    return UNKNOWN


@reads("file_location")
def _file(node: Node, parser: AttributeParser) -> Location:
    file, line, *rest = node.children
    end = (line, *node["location_end"])[-2:] if "location_end" in node else None
    if any(not 0 <= number < 2**32 for number in (line, *rest[:1], *(end or ()))):
        raise node.error("expected line and column numbers in a file location")
    return FileLocation(file, line, rest[0] if rest else 0, end)


@reads("name_location")
def _name(node: Node, parser: AttributeParser) -> Location:
    name, *child = node.children
    return NameLocation(name, *(_now(each, parser) for each in child))


@reads("call_site_location")
def _call_site(node: Node, parser: AttributeParser) -> Location:
    return CallSiteLocation(*(_now(child, parser) for child in node.children))


@reads("fused_location")
def _fused(node: Node, parser: AttributeParser) -> Location:
    return fuse(
        [_now(child, parser) for child in node.children if not isinstance(child, Node)], node.get("fused_metadata")
    )
