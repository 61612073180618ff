"""Ties each mention of a value, block, symbol or alias to its definition.

The parser says where the regions and definitions are. The mentions are found in the text itself, so that those in a
broken statement, or in the body of an unknown attribute, count too.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from pyopt.ir import Error, Type
from pyopt.ir.locations import Source
from pyopt.syntax.lexer import PATTERNS, Token
from pyopt.syntax.tolerant.skimming import INERT
from pyopt.syntax.tolerant.spans import Scope, Span, Statement

_NAMES = "|".join(PATTERNS[kind] for kind in ("VALUE", "BLOCK", "SYMBOL", "HASH_NAME", "BANG_NAME"))
_MENTIONS = re.compile(rf'(?=[/"%^@#!s])(?:(?:sym_name|"sym_name")\s*=\s*({PATTERNS["STRING"]})|{INERT}|({_NAMES}))')
_NESTING = re.compile(r"\s*::\s*")
_START = attrgetter("start")


class Mention(NamedTuple):
    """A name in the text, with its sigil. A string stands for the `sym_name` of an op in generic form."""

    start: int
    text: str
    """Without a result number."""
    number: str = ""
    """The `#1` of `%x#1`."""

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.text))

    @property
    def end(self) -> int:
        return self.start + len(self.text) + len(self.number)

    @property
    def symbol(self) -> str | None:
        try:
            return Token(Source(""), 0, self.text).string() if self.text[0] in '@"' else None
        except Error:
            return None


def scopes_in(root: Scope) -> Iterator[Scope]:
    """In the order of the text, the outer before the inner."""
    pending = [root]
    while pending:
        yield (scope := pending.pop())
        pending += (inner for statement in reversed(scope.statements) for inner in reversed(statement.regions))


class Names:
    def __init__(self, text: str, root: Scope) -> None:
        self.text, self.root = text, root
        self.mentions = [_mention(found) for found in _MENTIONS.finditer(text) if found.lastindex]
        self.definitions: dict[Mention, Mention] = {}
        """For each mention that has one. A definition is its own."""
        self.types: dict[Mention, list[Type]] = {}
        """Of the values that each definition names."""
        self.symbols: dict[Statement, Mention] = {}
        self._defined: dict[Scope, dict[str, Mention]] = {}
        self._tables: dict[Scope, dict[str, Statement]] = defaultdict(dict)
        self._borders: list[tuple[int, Scope]] = []
        """Each offset from which on another scope is the innermost."""
        for scope in scopes_in(root):
            self._add_definitions(scope)
            self._borders += [(inner.end, scope) for statement in scope.statements for inner in statement.regions]
        self._borders.reverse()  # Of regions that end together, the outer comes last.
        self._borders += [(scope.start, scope) for scope in self._defined]
        self._borders.sort(key=lambda border: border[0])
        self._resolve_all()

    def mention_at(self, offset: int) -> Mention | None:
        """A cursor right after a name is still on it."""
        number = bisect_right(self.mentions, offset, key=_START) - 1
        return self.mentions[number] if number >= 0 and offset <= self.mentions[number].end else None

    def mentions_of(self, definition: Mention) -> list[Mention]:
        return [each for each in self.mentions if self.definitions.get(each) is definition]

    def scope_at(self, offset: int) -> Scope:
        return self._borders[bisect_right(self._borders, offset, key=lambda border: border[0]) - 1][1]

    def statement_at(self, offset: int) -> Statement | None:
        statements = self.scope_at(offset).statements
        number = bisect_right(statements, offset, key=_START) - 1
        return statements[number] if number >= 0 and offset <= statements[number].end else None

    def visible_at(self, offset: int, sigil: str) -> Iterator[Mention]:
        """The definitions that a name with this sigil may refer to there."""
        scope: Scope | None = self.scope_at(offset)
        if sigil == "@":
            yield from (self.symbols[each] for table in self._tables_around(offset) for each in table.values())
            return
        inner = self.statement_at(offset)
        while scope:
            limit = inner.start if inner else offset  # An op cannot use its own results.
            definitions = (each for each in self._defined[scope].values() if each.text[0] == sigil)
            yield from (each for each in definitions if sigil == "^" or each.start < limit)
            inner, kind = scope.owner, scope.owner and scope.owner.kind
            scope = None if sigil == "^" or (sigil == "%" and kind and kind.is_isolated) else scope.parent

    # Definitions

    def _add_definitions(self, scope: Scope) -> None:
        defined = self._defined[scope] = {}
        for name, (offset, types) in scope.definitions.items():
            if (mention := self.mention_at(offset)) and (mention.start, mention.text) == (offset, name):
                defined[name] = self.definitions[mention] = mention
                self.types[mention] = types
        for statement in scope.statements:
            if statement.symbol is not None and (mention := self._symbol_mention(statement)):
                self.symbols[statement] = mention
                self.definitions[mention] = self.symbols[self._tables[scope].setdefault(statement.symbol, statement)]

    def _symbol_mention(self, statement: Statement) -> Mention | None:
        edges = [
            statement.start,
            *(edge for each in statement.regions for edge in (each.start, each.end)),
            statement.end,
        ]
        numbers = [bisect_left(self.mentions, edge, key=_START) for edge in edges]
        own = [each for first, last in zip(numbers[::2], numbers[1::2]) for each in self.mentions[first:last]]
        alike = [each for each in own if each.symbol == statement.symbol]
        return min(alike, key=lambda each: each.text[0] != '"', default=None)

    # Uses

    def _resolve_all(self) -> None:
        symbol: Statement | None = None
        previous_end = 0
        for mention in self.mentions:
            if mention in self.definitions:
                symbol = None
            elif mention.text[0] == "@":
                is_nested = _NESTING.fullmatch(self.text, previous_end, mention.start)
                tables = self._tables_in(symbol) if is_nested else self._tables_around(mention.start)
                name = mention.symbol
                symbol = next((table[name] for table in tables if name in table), None)
                if symbol:
                    self.definitions[mention] = self.symbols[symbol]
            elif definition := self._look_up(mention):
                self.definitions[mention] = definition
            previous_end = mention.end

    def _look_up(self, mention: Mention) -> Mention | None:
        if mention.text[0] in "#!":
            is_dialect = self.text.startswith("<", mention.end)
            return None if is_dialect else self._defined[self.root].get(mention.text)
        scope: Scope | None = self.scope_at(mention.start)
        is_outside = False
        while scope:
            found = self._defined[scope].get(mention.text)
            if mention.text[0] == "^" or (found and not (is_outside and found.start > mention.start)):
                return found
            is_outside = is_outside or bool(scope.owner and scope.owner.kind and scope.owner.kind.is_isolated)
            scope = scope.parent
        return None

    def _tables_in(self, statement: Statement | None) -> Iterator[dict[str, Statement]]:
        return (self._tables[scope] for scope in (statement.regions if statement else ()))

    def _tables_around(self, offset: int) -> Iterator[dict[str, Statement]]:
        """Up to the nearest that is sure to be one, as any unknown op may be. A table's attributes see into it too."""
        scope: Scope | None = self.scope_at(offset)
        while scope:
            yield self._tables[scope]
            kind = scope.owner and scope.owner.kind
            scope = None if kind and kind.is_symbol_table else scope.parent
        statement = self.statement_at(offset)
        if statement and statement.kind and statement.kind.is_symbol_table:
            yield from self._tables_in(statement)


def _mention(found: re.Match[str]) -> Mention:
    assert found.lastindex
    start, text = found.start(found.lastindex), found[found.lastindex]
    name, mark, number = text.partition("#") if text[0] == "%" else (text, "", "")
    return Mention(start, name, mark + number)
