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


class LaterLocation(Origin):
    """`loc(#alias)`, whose alias may be defined further down the file."""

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


def _now(origin: Origin, parser: AttributeParser) -> Location:
    if not isinstance(origin, LaterLocation):
        return origin.resolve()
    parser.count_alias(origin.token.text)
    return origin.require()


@reads("location_alias")
def _alias(node: Node, parser: AttributeParser) -> Origin:
    later = LaterLocation(node.children[0], parser.attribute_aliases)
    parser.later_locations.setdefault(later.token.text, later)
    return later


@reads("location")
def _location(node: Node, parser: AttributeParser) -> Origin:
    origin: Origin = node.children[0]
    return origin


@reads("location_attribute")
def _attribute(node: Node, parser: AttributeParser) -> Location:
    return _now(node.children[0], parser)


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
