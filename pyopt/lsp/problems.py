"""Turns what the parser and the verifier raise into messages about stretches of the text."""

from __future__ import annotations

import logging
import re
from typing import NamedTuple

from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import Source, SourceOffset
from pyopt.older.catalog import CannotUpgrade
from pyopt.plugins.faults import blame, describe
from pyopt.plugins.loading import PLUGIN_PACKAGES
from pyopt.syntax.lexer import next_token
from pyopt.syntax.tolerant.spans import Span

MOST_SHOWN = 200
"""In one piece of a file."""
_LONGEST = 2000


class Problem(NamedTuple):
    span: Span
    severity: str
    message: str
    notes: tuple[tuple[Span, str], ...] = ()


def clipped(text: str) -> str:
    """Fit to be shown: not too long, and without the stand-ins for bytes that are not UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text[:_LONGEST]) + "..." * (len(text) > _LONGEST)


class Problems:
    """Collects those of one text. It keeps no exception, as that would keep all of the IR."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.errors = 0
        self.cannot_upgrade = False
        self._found: list[Problem] = []

    def add(self, fault: BaseException, offset: int = 0) -> None:
        """`offset` is where to show a fault that has no place in the text."""
        self.errors += not isinstance(fault, Diagnostic) or fault.severity == "error"
        self.cannot_upgrade |= isinstance(fault, CannotUpgrade)
        if len(self._found) < MOST_SHOWN:
            self._found.append(self._problem(fault, offset))
        elif len(self._found) == MOST_SHOWN:
            self._found.append(Problem(self._span(offset), "remark", f"only {MOST_SHOWN} problems are shown"))

    def in_order(self) -> list[Problem]:
        return sorted(set(self._found))

    def _problem(self, fault: BaseException, offset: int) -> Problem:
        if not isinstance(fault, Diagnostic):
            logging.getLogger(__name__).info("while reading:", exc_info=fault)
            blamed = blame(fault) if PLUGIN_PACKAGES else None
            message = str(blamed).partition("\n")[0] if blamed else f"internal error: {describe(fault)}"
            return Problem(self._span(offset), "error", clipped(message))
        span = self._place(fault) or self._span(offset)
        notes = tuple((self._place(note) or span, clipped(note.message)) for note in fault.notes)
        return Problem(span, fault.severity, clipped(fault.message), notes)

    def _place(self, diagnostic: Diagnostic) -> Span | None:
        loc = diagnostic.loc
        return self._span(loc.offset) if isinstance(loc, SourceOffset) and loc.source is self.source else None

    def _span(self, offset: int) -> Span:
        """Of the token that starts there. It is empty where something is missing."""
        token = next_token(self.source.text, offset)
        assert token and token.lastindex
        return Span(offset, token.end() if token.start(token.lastindex) == offset else offset)
