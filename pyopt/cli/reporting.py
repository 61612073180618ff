"""Shows diagnostics as compilers do: the place, the message, the line and a caret."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pyopt.ir.diagnostics import Diagnostic, InternalError
from pyopt.ir.locations import Source, SourceOffset
from pyopt.passes.base import UsageWarning
from pyopt.plugins.loading import PLUGIN_PACKAGES

_COLOURS = {"error": "red", "warning": "magenta", "remark": "blue", "note": "cyan"}
_WINDOW = 200
"""The characters of a long line that are shown on each side of the caret."""


def show(diagnostic: Diagnostic, source: Source | None = None) -> None:
    """Click drops the colours unless standard error is a terminal."""
    import click  # Late, because a run without diagnostics does without it.

    colour = False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
    for each in (diagnostic, *diagnostic.notes):
        click.echo(_render(each, source, click.style), err=True, color=colour)


@contextmanager
def showing_usage_warnings() -> Iterator[None]:
    """Shows each once, as a diagnostic, however Python's own warnings are set."""
    shown: set[str] = set()
    show_other = warnings.showwarning

    def show_warning(message: Warning | str, *rest: Any, **named: Any) -> None:
        if not isinstance(message, UsageWarning):
            show_other(message, *rest, **named)
        elif str(message) not in shown:
            shown.add(str(message))
            show(message.diagnostic)

    with warnings.catch_warnings(action="always", category=UsageWarning):
        warnings.showwarning = show_warning
        yield


def _render(diagnostic: Diagnostic, source: Source | None, style: Callable[..., str]) -> str:
    at = diagnostic.position
    if isinstance(diagnostic.loc, SourceOffset) and (source is None or diagnostic.loc.source.name != source.name):
        source = diagnostic.loc.source
    place = f"{at.file}:{at.line}:{at.column}" if at else f"{source.name}:0:0" if source else "pyopt"
    severity = style(f"{diagnostic.severity}: ", _COLOURS[diagnostic.severity], bold=True)
    message = diagnostic.message if len(diagnostic.message) < 4000 else f"{diagnostic.message[:4000]}..."
    head = style(f"{printable(place)}: ", bold=True) + severity + style(printable(message), bold=True)
    line = source.line(at.line) if at and source and at.file == source.name else None
    if at is None or line is None:
        return head
    column = max(at.column - 1, 0)
    start = max(column - _WINDOW, 0)
    before = "..." * (start > 0) + printable(line[start:column]).expandtabs()
    after = printable(line[column : column + _WINDOW]) + "..." * (len(line) > column + _WINDOW)
    return f"{head}\n{(before + after).expandtabs()}\n{' ' * len(before)}{style('^', 'green', bold=True)}"


def printable(text: str) -> str:
    """Control characters from the input must not reach the terminal."""
    return "".join(character if character.isprintable() or character in "\t\n" else "?" for character in text)


def show_plugin_fault(fault: Exception, with_traceback: bool, source: Source | None = None) -> bool:
    """Shows nothing, and gives False, unless a plugin is to blame."""
    if not PLUGIN_PACKAGES:
        return False
    from pyopt.plugins.faults import blame

    error = blame(fault)
    if error is not None:
        show(error, source)
        if with_traceback:
            show_traceback(fault)
    return error is not None


def show_traceback(fault: BaseException) -> None:
    import traceback

    traceback.print_exception(fault)


def show_internal_error(fault: Exception, with_traceback: bool) -> None:
    what = str(fault) if isinstance(fault, InternalError) else f"{type(fault).__name__}: {fault}"
    print(f"pyopt: internal error: {what}", file=sys.stderr)
    if with_traceback:
        show_traceback(fault)
    elif PLUGIN_PACKAGES:
        print("A plugin's rewrite may be the cause. --trace-patterns lists those that fired.", file=sys.stderr)
    else:
        print("This is not a fault of the input. --traceback shows where it happened.", file=sys.stderr)
