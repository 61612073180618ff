"""Reads types, attributes and dictionaries, each distinct text only once, and keeps the file's aliases."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pyopt.define import registry
from pyopt.ir import UNIT, Attribute, NoneType, OpaqueAttr, OpaqueType, Type
from pyopt.ir.attributes import DistinctAttr
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.limits import MAX_ALIAS_TEXT, MAX_NESTING
from pyopt.ir.locations import FileLocation, Source
from pyopt.ir.resources import Resource
from pyopt.syntax import read_affine, read_types, resources  # noqa: F401 (they register readers)
from pyopt.syntax.grammar import LINKED, Syntax
from pyopt.syntax.lexer import END, Node, Token, balanced_end
from pyopt.syntax.machine import Machine, reads, start_state
from pyopt.syntax.read_attributes import dictionary_entries
from pyopt.syntax.read_locations import PLAIN_FILE_LOCATION, LaterLocation, plain_file_location

T = TypeVar("T")

# Guesses at where a construct ends. A text is remembered only once the grammar has agreed.
_TYPE_EXTENT = re.compile(r"[\w!.$-]++(?:<[^<>]*+(?><[^<>]*+>[^<>]*+)*+>|(?!\s*+[</]))").match
_DICTIONARY_EXTENT = re.compile(r"\{[^{}]{0,2000}+\}").match


class AttributeParser(Machine):
    templates_from = 8_000
    """The length of text from which templates save more time than they cost. They change only the speed."""
    opaque_dialects: Sequence[str] = ()
    """Registered dialects that this parser takes for unregistered ones."""

    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.uses_templates = len(self.text) >= self.templates_from
        self.attribute_aliases: dict[str, Attribute] = {}
        self.type_aliases: dict[str, Type] = {}
        self.later_locations: dict[str, LaterLocation] = {}
        self.external_resources: resources.External = {}
        self.distinct: dict[int, DistinctAttr] = {}
        self.resources: dict[str, Resource] = {}
        self._known: dict[str, tuple[Any, int, int]] = {}
        self._alias_costs: dict[str, tuple[int, int]] = {}
        self._unclosed: set[int] = set()
        self._nesting = self._deepest = self._alias_start = 0
        self.expansion = 0
        """How much text the aliases used so far stand for."""
        self.most_expansion = MAX_ALIAS_TEXT + 32 * len(self.text)

    def resource(self, name: str) -> Resource:
        return self.resources.setdefault(name, Resource(name))

    def finish(self) -> resources.External:
        """Lets go of the weights when all is read, and gives the resources of other tools."""
        external = self.external_resources
        self.source.forget(sorted({(token.offset, token.end) for token in self.long_strings}))
        vars(self).clear()  # The parser is part of a cycle, so it would outlive its last use.
        return external

    def read_whole(self, read: Callable[[], T]) -> T:
        """For a text that is one type or attribute."""
        value = read()
        if self.kind != END:
            raise self.error(f"expected the end of the text, but found {self.token[:40]!a}")
        return value

    def run_nested(self, syntax: Syntax) -> Node:
        self._nesting += 1
        try:
            self.count(0, 0)
            return self.run(start_state(syntax))
        finally:
            self._nesting -= 1

    def count(self, size: int, depth: int) -> None:
        """Accounts for text that an alias stands for here, so that a small file cannot make a huge or deep one."""
        self.expansion += size
        self._deepest = max(self._deepest, self._nesting + depth)
        if self._deepest > 2 * MAX_NESTING:  # One level of text takes up to two tables.
            raise self.too_deep()
        if self.expansion > self.most_expansion:
            raise self.error(f"aliases may stand for at most {MAX_ALIAS_TEXT >> 20} MB of text", self.consumed - 1)

    def count_alias(self, name: str) -> None:
        self.count(*self._alias_costs.get(name, (0, 0)))

    def _measured(self, rule: str, build: Callable[[Node], Any]) -> tuple[Any, int, int]:
        """What a rule reads, the text that the aliases in it stand for, and its depth."""
        expansion, deepest = self.expansion, self._deepest
        self._deepest = 0
        value = build(self.run_nested(LINKED[rule]))
        depth, self._deepest = self._deepest - self._nesting, max(deepest, self._deepest)
        return value, self.expansion - expansion, depth

    def _remembered(self, rule: str, extent: re.Match[str] | None, build: Callable[[Node], Any]) -> Any:
        if extent and (known := self._known.get(extent[0])):
            self.advance(extent.end())
            if known[1]:
                self.count(known[1], known[2])
            return known[0]
        known = self._measured(rule, build)
        if extent and self.consumed == extent.end():
            self._known[extent[0]] = known
        return known[0]

    def start_alias(self) -> None:
        self._alias_start, self._deepest = self.expansion, 0

    def define_alias(self, token: Token, value: Any) -> None:
        aliases: dict[str, Any] = self.type_aliases if token.text[0] == "!" else self.attribute_aliases
        if "." in token.text:
            raise token.error("names with a '.' are reserved for dialect-defined names")
        if token.text in aliases:
            raise token.error(f"redefinition of alias id '{token.text[1:]}'")
        aliases[token.text] = value
        self._alias_costs[token.text] = (
            self.expansion - self._alias_start + self.consumed - token.offset,
            self._deepest,
        )
        self.expansion = self._alias_start  # Only its uses count.

    def read_location_aliases(self) -> None:
        """Reads the `#loc1 = loc("file":1:2)` from here on, of which a file with locations has one for each op."""
        next_alias = re.compile(rf"(#[a-zA-Z_][a-zA-Z0-9_]*) = ({PLAIN_FILE_LOCATION})").match
        while alias := next_alias(self.text, self.start):
            self._alias_start, self._deepest = self.expansion, 1
            self.advance(alias.end())
            self.define_alias(Token(self.source, alias.start(), alias[1]), plain_file_location(alias[2]))

    def read_type(self, before: object = None) -> Type:
        type: Type = self._remembered("type", _TYPE_EXTENT(self.text, self.start), _only_child)
        return type

    def read_plain_type(self, before: object = None) -> Type:
        type: Type = self._remembered("plain_type", _TYPE_EXTENT(self.text, self.start), _only_child)
        return type

    def read_attribute(self, before: object = None) -> Attribute:
        attr: Attribute = _only_child(self.run_nested(LINKED["attribute"]))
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
        type = self.read_type()
        return OpaqueAttr(attr, None if isinstance(type, NoneType) else type)

    def _read_named(self, what: str, aliases: Mapping[str, Any], classes: Mapping[str, Any]) -> Any:
        """What `!name` or `#name` starts: an alias's value, a declared type or attribute, or an unknown one's text."""
        token = self.take()
        name = token.text[1:]
        has_body = self.token == "<" and self.start == self.consumed
        if "." not in name and not has_body:
            if token.text not in aliases:
                raise token.error(f"undefined symbol alias id '{name}'{suggestion(token.text, aliases)}")
            self.count_alias(token.text)
            return aliases[token.text]
        dialect = registry.dialect_of(name)
        if dialect in self.opaque_dialects or not registry.load_dialect(dialect):
            return self._read_opaque(what, token, has_body)
        is_wrapped = name == dialect  # as in #vector<kind<add>>
        if is_wrapped and (mnemonic := re.compile(r"<\s*([\w.$]*)").match(self.text, self.start)):
            name = f"{dialect}.{mnemonic[1]}"
        if name not in classes and self.takes_unknown_names(registry.DIALECTS[dialect]):
            return self._read_opaque(what, token, has_body)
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

    def takes_unknown_names(self, dialect: registry.Dialect) -> bool:
        return dialect.is_partial or (dialect.is_open and self.allow_unregistered)

    def _read_opaque(self, what: str, token: Token, has_body: bool) -> str:
        dialect, _, data = token.text.partition(".")
        if not self.allow_unregistered:
            absence = registry.absence_of(dialect[1:])
            raise token.error(
                f"{what} of unregistered dialect '{dialect[1:]}'{absence}; -allow-unregistered-dialect accepts it"
            )
        if has_body:
            end = balanced_end(self.text, self.start, self._unclosed)
            if end is None:
                raise self.error(f"unbalanced brackets in the body of this {what}")
            body = self.text[self.start : end]
            data = data + body if "." in token.text else body[1:-1]
            self.advance(end)
        is_simple = re.fullmatch(r"[a-zA-Z][a-zA-Z0-9._]*(<.*>)?", data, re.DOTALL)
        return f"{dialect}.{data}" if is_simple else f"{dialect}<{data}>"


def _only_child(node: Node) -> Any:
    return node.children[0]


@reads("attribute_alias_name")
@reads("type_alias_name")
def _alias_name(node: Node, parser: AttributeParser) -> Token:
    parser.start_alias()
    return node.tokens[0]


@reads("attribute_alias")
@reads("type_alias")
def _alias(node: Node, parser: AttributeParser) -> None:
    name, value = node.children
    parser.define_alias(name, value)
    if parser.uses_templates and isinstance(value, FileLocation):
        parser.read_location_aliases()


@reads("distinct_attribute")
def _distinct(node: Node, parser: AttributeParser) -> Attribute:
    number, referenced, *_ = *node.children, UNIT
    attr = parser.distinct.setdefault(number, DistinctAttr(object(), referenced))
    if attr.referenced is not referenced:
        raise node.error(f"referenced attribute does not match previous definition: {attr.referenced}")
    return attr
