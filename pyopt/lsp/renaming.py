"""Renames a value, block, symbol or alias, unless that would change what the text means."""

from __future__ import annotations

import re

from pyopt.ir.attributes import quote, spell_name
from pyopt.lsp.names import Mention, Names
from pyopt.lsp.problems import clipped
from pyopt.lsp.reading import File, Piece
from pyopt.syntax.lexer import PATTERNS
from pyopt.syntax.tolerant.spans import Span

_KINDS = {
    "%": ("a value", "VALUE"),
    "^": ("a block", "BLOCK"),
    "@": ("a symbol", "SYMBOL"),
    "#": ("an alias", "HASH_NAME"),
    "!": ("an alias", "BANG_NAME"),
}


class Refusal(Exception):
    """Its text is for the user."""


def renamable(piece: Piece, offset: int) -> Mention:
    mention = piece.names.mention_at(offset)
    if mention is None:
        raise Refusal("only a value, a block, a symbol or an alias can be renamed")
    if mention not in piece.names.definitions:
        raise Refusal(f"'{clipped(mention.text)}' is not defined in this file")
    return mention


def rename(file: File, piece: Piece, offset: int, wanted: str) -> list[tuple[Span, str]]:
    """The edits. `wanted` may leave out the sigil."""
    definition = piece.names.definitions[renamable(piece, offset)]
    new = _checked_name(definition.text[0].replace('"', "@"), wanted)
    mentions = piece.names.mentions_of(definition)
    if new.symbol is None:
        edits = [(each.span, new.text) for each in mentions]
    else:
        as_string, as_symbol = quote(new.symbol), f"@{spell_name(new.symbol)}"
        edits = [(each.span, as_string if each.text[0] == '"' else as_symbol) for each in mentions]
    # Which names may be shared depends on regions and order. Reading the result settles that.
    after = file.read_variant(piece, applied(piece.text, edits))
    if after.errors > piece.errors or _bindings(after.names) != _bindings(piece.names):
        raise Refusal(f"'{clipped(new.text)}' is already in use here")
    return edits


def _checked_name(sigil: str, wanted: str) -> Mention:
    new = Mention(0, sigil + wanted.removeprefix(sigil))
    what, terminal = _KINDS[sigil]
    is_valid = (
        re.fullmatch(PATTERNS[terminal], new.text) and {"%": "#", "#": ".", "!": "."}.get(sigil, "\n") not in new.text
    )
    if not is_valid or (sigil == "@" and not new.symbol):
        advice = '; in quotes it may have any characters, as in @"a b"' * (sigil == "@")
        raise Refusal(f"'{clipped(wanted)}' is not a valid name for {what}{advice}")
    return new


def applied(text: str, edits: list[tuple[Span, str]]) -> str:
    parts, position = list[str](), 0
    for (start, end), new in edits:
        parts += text[position:start], new
        position = end
    return "".join([*parts, text[position:]])


def _bindings(names: Names) -> list[int | None]:
    """For each mention, which one is its definition."""
    numbers: dict[Mention | None, int] = {mention: number for number, mention in enumerate(names.mentions)}
    return [numbers.get(names.definitions.get(mention)) for mention in names.mentions]
