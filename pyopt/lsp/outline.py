"""The symbols and aliases of a text, as a tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pyopt.define import CallableLike
from pyopt.lsp.names import Names
from pyopt.lsp.problems import clipped
from pyopt.syntax.tolerant.spans import Scope, Span, Statement

_DEEPEST = 50
"""Below this, entries are listed beside their parent. Editors refuse JSON that nests much further."""


class Entry(NamedTuple):
    name: str
    detail: str
    kind: Literal["Module", "Function", "Variable", "Constant", "TypeParameter"]
    whole: Span
    title: Span
    children: list[Entry]


def outline(names: Names, scope: Scope, depth: int = 0) -> Iterator[Entry]:
    for statement in scope.statements:
        entry = _op_entry(names, statement) if statement.name else _alias_entry(names, statement)
        inside = [each for region in statement.regions for each in outline(names, region, depth + bool(entry))]
        if entry and depth < _DEEPEST:
            yield entry._replace(children=inside)
        else:
            yield from filter(None, [entry, *inside])


def _op_entry(names: Names, statement: Statement) -> Entry | None:
    assert statement.name
    kind, mention = statement.kind, names.symbols.get(statement)
    is_table = kind is not None and kind.is_symbol_table
    if not (mention or is_table):
        return None
    written = clipped(names.text[statement.name.start : statement.name.end].strip('"'))
    is_function = issubclass(kind, CallableLike) if kind and kind.is_registered else bool(statement.regions)
    return Entry(
        clipped(f"@{statement.symbol}") if mention else written,
        written if mention else "",
        "Module" if is_table else "Function" if is_function else "Variable",
        Span(statement.start, statement.end),
        mention.span if mention else statement.name,
        [],
    )


def _alias_entry(names: Names, statement: Statement) -> Entry | None:
    """Those of locations are left out, as a file may have one for each op."""
    mention = names.mention_at(statement.start)
    if mention is None or mention.text[0] not in "#!" or names.definitions.get(mention) is not mention:
        return None
    value = names.text[mention.end : min(statement.end, mention.end + 100)].partition("=")[2].strip()
    if mention.start != statement.start or value.startswith("loc("):
        return None
    kind: Literal["Constant", "TypeParameter"] = "Constant" if mention.text[0] == "#" else "TypeParameter"
    return Entry(mention.text, value.partition("\n")[0], kind, Span(statement.start, statement.end), mention.span, [])
