"""Errors, warnings and remarks about the input."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from pyopt.ir.locations import FileLocation, Origin
    from pyopt.ir.operation import Operation

D = TypeVar("D", bound="Diagnostic")


class Diagnostic(Exception):
    """A message about a place in the input, with notes about others."""

    def __init__(self, message: str, loc: Origin | None = None, severity: str = "error") -> None:
        super().__init__(message)
        self.message, self.loc, self.severity = message, loc, severity
        self.notes: list[Diagnostic] = []

    def note(self, message: str, loc: Origin | None = None) -> Self:
        self.notes.append(Diagnostic(message, loc or self.loc, "note"))
        return self

    @property
    def position(self) -> FileLocation | None:
        return self.loc.resolve().file_location() if self.loc else None

    def __str__(self) -> str:
        at = self.position
        place = f"{at.file}:{at.line}:{at.column}: " if at else ""
        return "\n".join([f"{place}{self.severity}: {self.message}", *map(str, self.notes)])


class Error(Diagnostic):
    """Raised for input that is wrong, or that pyopt cannot do what was asked with."""


class Advice(Diagnostic):
    """A warning or remark where mlir-opt says nothing. `-verify-diagnostics` does not ask that it be expected."""


class InternalError(Exception):
    """A fault of pyopt's own, or of a plugin. `__cause__` holds the original exception."""


_handler: ContextVar[Callable[[Diagnostic], None] | None] = ContextVar("diagnostic_handler", default=None)


op_speller: ContextVar[Callable[[Operation, Diagnostic], str] | None] = ContextVar("op_speller", default=None)
"""While it is set, a diagnostic about an op shows that op in a note. MLIR: printOpOnDiagnostic."""


def about(op: Operation, diagnostic: D) -> D:
    spell = op_speller.get()
    return diagnostic.note(f"see current operation: {spell(op, diagnostic)}") if spell else diagnostic


def report(message: str, loc: Origin | None, severity: str = "warning") -> None:
    """Emits a warning or remark. Errors are raised instead."""
    emit(Diagnostic(message, loc, severity))


def advise(message: str, loc: Origin | None, severity: str = "warning") -> None:
    emit(Advice(message, loc, severity))


def emit(diagnostic: Diagnostic) -> None:
    if handler := _handler.get():
        handler(diagnostic)
    else:
        print(diagnostic, file=sys.stderr)


@contextmanager
def handling_reports(handler: Callable[[Diagnostic], None]) -> Iterator[None]:
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)


def suggestion(word: str, known: Iterable[str]) -> str:
    """`; did you mean 'x'?` if something known is close to `word`."""
    from difflib import get_close_matches

    close = get_close_matches(word[:200], list(known), n=1, cutoff=0.7)
    return f"; did you mean '{close[0]}'?" if close else ""
