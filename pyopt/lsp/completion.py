"""What may be typed at the cursor: the name of an op, or of something that is in scope."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from inspect import cleandoc
from typing import NamedTuple

from pyopt.define import registry
from pyopt.ir.attributes import spell_name
from pyopt.lsp.hover import heading, typed_names
from pyopt.lsp.names import Names
from pyopt.lsp.problems import clipped
from pyopt.syntax.tolerant.skimming import INERT
from pyopt.syntax.tolerant.spans import Span

SIGILS = "%^@#!"
_WORD = re.compile(r"[\w$.-]*+", re.ASCII)
_BEFORE_OP = re.compile(r'(?:^|\{|^\s*\^[^"]*:)\s*(?:%[\w$.:-]++(?>\s*,\s*%[\w$.:-]++)*+\s*=\s*)?"?\Z')
_LOOK_BACK = 2000


class Choice(NamedTuple):
    text: str
    detail: str


def complete(text: str, offset: int, read_names: Callable[[], tuple[int, Names]]) -> tuple[Span, list[Choice]]:
    """The stretch to replace, and with what. Op names do not wait for the text to be read."""
    line = text[max(offset - _LOOK_BACK, 0) : offset].rpartition("\n")[2]
    word = _WORD.match(line[::-1])
    assert word
    before, start = line[: len(line) - word.end()], offset - word.end()
    if group := re.search(r"%[\w$.-]++#\Z", before):
        before, start = before[: group.start() + 1], start - len(group[0]) + 1
    inert = [found for found in re.finditer(INERT, before + " ") if found.end() > len(before)]
    if inert and inert[0][0] != '" ':  # In a comment or a string, but for the name of an op in generic form.
        return Span(offset, offset), []
    if before.endswith(tuple(SIGILS)):
        piece_start, names = read_names()
        return Span(start - 1, offset), list(_names(names, start - 1 - piece_start, before[-1]))
    return Span(start, offset), _ops() if _BEFORE_OP.search(before) else []


def _ops() -> list[Choice]:
    return [Choice(name, _summary(kind)) for name, kind in sorted(registry.all_ops().items())]


def _summary(kind: type) -> str:
    return " ".join(cleandoc(kind.__doc__ or "").partition("\n\n")[0].split())


def _names(names: Names, offset: int, sigil: str) -> Iterator[Choice]:
    for definition in names.visible_at(offset, sigil):
        if values := typed_names(names, definition):
            yield from (Choice(name, clipped(type)) for name, type in values)
        elif definition.start != offset:
            text = definition.text if definition.symbol is None else f"@{spell_name(definition.symbol)}"
            yield Choice(text, heading(names, definition).partition("\n")[0][:200])
    if sigil in "#!":
        registry.all_ops()
        yield from (
            Choice(sigil + name, "") for name in sorted(registry.ATTRIBUTES if sigil == "#" else registry.TYPES)
        )
