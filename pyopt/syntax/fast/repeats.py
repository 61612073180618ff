"""Real IR repeats itself: a statement often differs from an earlier one only in its *holes*, which are the names of
its values and blocks, and its plain locations.

What the grammar made of such a text is kept as a `Template`, and the later ones are built from that. Nothing here
reports an error: where no template fits, the grammar reads the statement as if there were none.
"""

from __future__ import annotations

import re
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from pyopt.ir import Block, Operation
from pyopt.ir.limits import MAX_REGION_DEPTH
from pyopt.syntax import lexer
from pyopt.syntax.fast.templates import Template, Unrepeatable, name_count
from pyopt.syntax.read_locations import PLAIN_LOCATION

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

_LONGEST_STATEMENT = 8_000
_EAGER_TEMPLATES = 1_000
"""Beyond this many the text seems to repeat little, so a statement gets a template only when it comes again."""

# A guess at a statement's extent: a line, and if that opens a region, all up to the `}` that is indented alike.
# The last group is as much of the next token as can decide whether the statement goes on. A `%` must start results.
_guess_statement = re.compile(
    r"([ \t]*+)([^\n]++(?>(?<=\{)(?>\n(?!\1\})[^\n]*+)*+\n[^\n]++)*+)\n"
    r'(?>[ \t]*+(?://[^\r\n]*+)?\n)*+(?=[ \t]*+(%(?=[^\s,=]++(?>, %[^\s,=]++)*+ ?=)|[\^}"]|[\w$.]++(?!\Z)))'
).match

# A result number, as in `%x#1`, is left in the text between the holes.
_NAME = "[%^]" + lexer.PATTERNS["BLOCK"].removeprefix(r"\^")

_Key = tuple[object, ...]
"""All that the grammar goes by: what is around a statement, the text between its holes, and which holes are alike."""


class NewStatement(NamedTuple):
    """A statement that has no template yet, and the parser's counts before it."""

    key: _Key
    parts: list[str]
    start: int
    end: int
    follower: int
    previous: Operation | None
    names_read: int
    names_defined: int
    expansion: int


def _has_locations(text: str) -> bool:
    """Only between the first `(` and the last, which are found at once even among weights."""
    span = max(text.find("(") - len("loc"), 0), text.rfind("(") + len("(#")
    return text.find("loc(#", *span) >= 0 or text.find('loc("', *span) >= 0


class Repeats:
    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self._templates: dict[_Key, Template] = {}
        self._seen_once: set[int] = set()
        has_locations = _has_locations(parser.text)  # Looking for them in each statement is slower.
        self._split_at_holes = re.compile(f"({_NAME}|{PLAIN_LOCATION})" if has_locations else f"({_NAME})").split

    def read(self) -> NewStatement | None:
        """Reads the statements from here on that have templates. Gives the first that has none."""
        parser = self.parser
        scope, text = parser.scope, parser.text
        line = text.rfind("\n", parser.consumed, parser.start) + 1
        if not line or parser.token == "}" or parser.kind == lexer.BLOCK or parser.awaits_values:
            return None
        new, end, room = None, 0, MAX_REGION_DEPTH - parser.depth
        block = scope.block or Block()
        while guess := _guess_statement(text, line, line + _LONGEST_STATEMENT):
            _, statement, follower = guess.groups()
            start = guess.start(2)
            parts = self._split_at_holes(statement)
            holes = parts[1::2]
            first_seen: dict[str, int] = {}
            key = (scope.default_dialect, follower, *parts[::2], *map(first_seen.setdefault, holes, count()))
            template = self._templates.get(key)
            if template is None:
                counts = parser.names_read, len(scope.names), parser.expansion
                new = NewStatement(key, parts, start, guess.end(2), guess.start(3), block.last, *counts)
                break
            if template.depth >= room or parser.expansion + template.expansion > parser.most_expansion:
                break
            if not template.build(start, parts, holes, block):
                break
            parser.expansion += template.expansion
            parser.names_read += template.name_count
            end, line = start + len(statement) - template.trailing, guess.end()
            if follower in ("}", "^"):
                break
        if end:
            scope.block = scope.block or scope.region.insert(block)
            parser.advance(end)
        return new

    def remember(self, statement: NewStatement, op: Operation, start: int) -> None:
        """Only if the grammar read just what was guessed, as one op, and took each name in it for one."""
        parser, key, parts = self.parser, statement.key, statement.parts
        if len(self._templates) > _EAGER_TEMPLATES and hash(key) not in self._seen_once:
            self._seen_once.add(hash(key))
            return
        if (start, parser.start, op.prev) != (statement.start, statement.follower, statement.previous):
            return
        if parser.awaits_values or parser.names_read - statement.names_read != name_count(parts):
            return
        try:
            template = Template(op, parser, start, parts, parser.scope.names[statement.names_defined :])
        except Unrepeatable:
            return
        template.expansion, template.trailing = parser.expansion - statement.expansion, statement.end - parser.consumed
        self._templates[key] = template
