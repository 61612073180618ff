"""Reads types, attributes and dictionaries, each distinct text only once, and keeps the file's aliases."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from pyopt.define import registry
from pyopt.ir import Attribute, OpaqueAttr, OpaqueType, Type
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.limits import MAX_NESTING
from pyopt.ir.locations import Source
from pyopt.syntax import read_affine, read_elements, read_types  # noqa: F401 (they register readers)
from pyopt.syntax.grammar import Syntax
from pyopt.syntax.lexer import Node, Token, balanced_end
from pyopt.syntax.machine import Machine, reads, start_state
from pyopt.syntax.read_attributes import dictionary_entries
from pyopt.syntax.read_locations import LaterLocation

# Guesses at where a construct ends. A text is remembered only once the grammar has agreed.
_TYPE_EXTENT = re.compile(r"[\w!.$-]++(?:<[^<>]*+(?:<[^<>]*+>[^<>]*+)*+>|(?!\s*+[</]))").match
_DICTIONARY_EXTENT = re.compile(r"\{[^{}]{0,2000}+\}").match


class AttributeParser(Machine):
    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.attribute_aliases: dict[str, Attribute] = {}
        self.type_aliases: dict[str, Type] = {}
        self.later_locations: dict[str, LaterLocation] = {}
        self._known: dict[str, Any] = {}
        self._nesting = 0

    def run_nested(self, syntax: Syntax) -> Node:
        self._nesting += 1
        try:
            if self._nesting > 2 * MAX_NESTING:
                raise self.too_deep()
            return self.run(start_state(syntax))
        finally:
            self._nesting -= 1

    def _remembered(self, rule: str, extent: re.Match[str] | None, build: Callable[[Node], Any]) -> Any:
        if extent and (known := self._known.get(extent[0])) is not None:
            self.advance(extent.end())
            return known
        value = build(self.run_nested(Syntax(rule)))
        if extent and self.consumed == extent.end():
            self._known[extent[0]] = value
        return value

    def read_type(self, before: object = None) -> Type:
        type: Type = self._remembered("type", _TYPE_EXTENT(self.text, self.start), _only_child)
        return type

    def read_plain_type(self, before: object = None) -> Type:
        type: Type = self._remembered("plain_type", _TYPE_EXTENT(self.text, self.start), _only_child)
        return type

    def read_attribute(self, before: object = None) -> Attribute:
        attr: Attribute = _only_child(self.run_nested(Syntax("attribute")))
        return attr

    def read_dictionary(self, before: object = None) -> dict[str, Attribute]:
        return dict(self._remembered("dictionary", _DICTIONARY_EXTENT(self.text, self.start), dictionary_entries))

    def read_dialect_type(self, before: object = None) -> Type:
        type: Type | str = self._read_named("type", self.type_aliases, registry.TYPES)
        return OpaqueType(type) if isinstance(type, str) else type

    def read_dialect_attribute(self, before: object = None) -> Attribute:
        attr: Attribute | str = self._read_named("attribute", self.attribute_aliases, registry.ATTRIBUTES)
        if not isinstance(attr, str):
            return attr
        if self.token != ":":
            return OpaqueAttr(attr)
        self.take()
        return OpaqueAttr(attr, self.read_type())

    def _read_named(self, what: str, aliases: Mapping[str, Any], classes: Mapping[str, Any]) -> Any:
        """What `!name` or `#name` starts: an alias's value, a declared type or attribute, or an unknown one's text."""
        token = self.take()
        name = token.text[1:]
        has_body = self.token == "<" and self.start == self.consumed
        if "." not in name and not has_body:
            if token.text not in aliases:
                raise token.error(f"undefined symbol alias id '{name}'{suggestion(token.text, aliases)}")
            return aliases[token.text]
        dialect = registry.dialect_of(name)
        if not registry.load_dialect(dialect):
            return self._read_opaque(what, token, has_body)
        is_wrapped = name == dialect  # as in #vector<kind<add>>
        if is_wrapped:
            self.take()
            name = f"{dialect}.{self.take().text}"
        if name not in classes:
            raise token.error(f"unknown {what} '{name}'{suggestion(name, classes)}")
        value = classes[name].parse(self.run_nested(Syntax(classes[name].rule, dialect)))
        if is_wrapped:
            if self.token != ">":
                raise self.unexpected(['">'])
            self.take()
        return value

    def _read_opaque(self, what: str, token: Token, has_body: bool) -> str:
        dialect, _, data = token.text.partition(".")
        if not self.allow_unregistered:
            raise token.error(f"{what} of unregistered dialect '{dialect[1:]}'; -allow-unregistered-dialect accepts it")
        if has_body:
            end = balanced_end(self.text, self.start)
            if end is None:
                raise self.error(f"unbalanced brackets in the body of this {what}")
            body = self.text[self.start : end]
            data = data + body if "." in token.text else body[1:-1]
            self.advance(end)
        is_simple = re.fullmatch(r"[a-zA-Z][a-zA-Z0-9._]*(<.*>)?", data, re.DOTALL)
        return f"{dialect}.{data}" if is_simple else f"{dialect}<{data}>"


def _only_child(node: Node) -> Any:
    return node.children[0]


@reads("attribute_alias")
@reads("type_alias")
def _define_alias(node: Node, parser: AttributeParser) -> None:
    token, value = node.children
    aliases: dict[str, Any] = parser.type_aliases if node.name == "type_alias" else parser.attribute_aliases
    if "." in token.text:
        raise token.error("names with a '.' are reserved for dialect-defined names")
    if token.text in aliases:
        raise token.error(f"redefinition of alias id '{token.text[1:]}'")
    aliases[token.text] = value
