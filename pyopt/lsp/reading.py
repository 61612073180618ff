"""Reads and verifies a file piece by piece. It runs no pass, and nothing that the file names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from pyopt.dialects.builtin import ModuleOp
from pyopt.ir import Attribute, Error
from pyopt.ir.diagnostics import Advice, handling_reports
from pyopt.ir.interned import derived
from pyopt.ir.locations import Source
from pyopt.lsp.names import Names
from pyopt.lsp.problems import Problems
from pyopt.older import spellings
from pyopt.older.parser import OlderParser
from pyopt.syntax.tolerant.parser import TolerantParser
from pyopt.syntax.tolerant.spans import Scope
from pyopt.syntax.tolerant.verifier import TolerantVerifier

_MARKER = re.compile(r"// -----(?=[ \t\r]*+$|//)", re.MULTILINE)
"""That of `-split-input-file`. The headings of `-mlir-print-ir-after` start with it too."""
_LARGE_CONSTANT = 20_000


class Context(NamedTuple):
    allow_unregistered: bool
    before_statement: Callable[[], None]
    """It raises to give up on a text that has changed meanwhile."""
    constants: Mapping[str, Attribute]
    """The large ones of the version before, by their text."""


class _Reader(TolerantParser):
    """Converts a long list of numbers only once, however often the text around it is edited."""

    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context.allow_unregistered)
        self.problems = Problems(source)
        self.on_fault, self.before_statement = self.problems.add, context.before_statement
        self.constants: dict[str, Attribute] = {}
        self._earlier_constants = context.constants

    def read_attribute(self, before: object = None) -> Attribute:
        start = self.start
        if self.token != "dense" or self.text.startswith('<"', self.end):
            return super().read_attribute(before)
        for text, attr in self._earlier_constants.items():
            if self.text.startswith(text, start):
                self.advance(start + len(text))
                self.constants[text] = attr
                return attr
        expansion = self.expansion
        attr = super().read_attribute(before)
        if self.consumed - start > _LARGE_CONSTANT and self.expansion == expansion:  # An alias may change.
            self.constants[self.text[start : self.consumed]] = attr
        return attr

    def read_and_verify(self) -> None:
        with handling_reports(self.problems.add):
            module = ModuleOp(body=self.read_file())
            self.upgrade(module)
            TolerantVerifier(self).verify(module)

    def upgrade(self, module: ModuleOp) -> None:
        pass


class _OlderReader(_Reader, OlderParser):
    top_level = spellings.STATEMENT

    def upgrade(self, module: ModuleOp) -> None:
        try:
            self.repair(module)
        except Exception as fault:
            if isinstance(fault, Error) or not self.problems.errors:  # A repair counts on whole ops.
                self.problems.add(fault)
        if first := self.first_upgrade:
            self.problems.add(Advice(f"older syntax, starting with {first.description}", first.loc, "warning"))


class _NoBetter(BaseException):
    pass


def _read_as_older(todays: _Reader, context: Context) -> _Reader | None:
    """The other reading of a text that has errors, if it has older syntax and is the better for it."""

    def before_statement() -> None:
        context.before_statement()
        if older.problems.errors >= todays.problems.errors and not older.problems.cannot_upgrade:
            raise _NoBetter

    older = _OlderReader(todays.source, Context(context.allow_unregistered, before_statement, todays.constants))
    try:
        older.read_and_verify()
        before_statement()
    except _NoBetter:
        return None
    return older if older.first_upgrade or older.problems.cannot_upgrade else None


class Piece:
    """All that is known of the text between two markers. Offsets count from its start."""

    def __init__(self, text: str, context: Context) -> None:
        reader = _Reader(Source(text), context)
        reader.read_and_verify()
        if reader.problems.errors:
            reader = _read_as_older(reader, context) or reader
        self.text, self.constants = text, reader.constants
        self.spans: Scope = reader.spans
        self.problems, self.errors = reader.problems.in_order(), reader.problems.errors

    @derived
    def names(self) -> Names:
        return Names(self.text, self.spans)


class File:
    """The pieces of one version of a text. Those that an earlier version has too are not read again."""

    def __init__(
        self, text: str, allow_unregistered: bool, before_statement: Callable[[], None], earlier: File | None = None
    ) -> None:
        self.allow_unregistered = allow_unregistered or "-allow-unregistered-dialect" in text
        is_comparable = earlier is not None and earlier.allow_unregistered == self.allow_unregistered
        known = {piece.text: piece for piece in earlier.pieces} if earlier and is_comparable else {}
        constants = {text: attr for piece in known.values() for text, attr in piece.constants.items()}
        context = Context(self.allow_unregistered, before_statement, constants)
        self.starts = [0, *(marker.start() for marker in _MARKER.finditer(text))]
        texts = (text[start:end] for start, end in pairwise([*self.starts, len(text)]))
        self.pieces: list[Piece] = [known.get(each) or Piece(each, context) for each in texts]

    def __iter__(self) -> Iterator[tuple[int, Piece]]:
        return zip(self.starts, self.pieces)

    def piece_at(self, offset: int) -> tuple[int, Piece]:
        number = bisect_right(self.starts, offset) - 1
        return self.starts[number], self.pieces[number]

    def read_variant(self, piece: Piece, text: str) -> Piece:
        """What a piece would be after an edit."""
        return Piece(text, Context(self.allow_unregistered, lambda: None, piece.constants))
