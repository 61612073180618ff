"""Turns an exception that a plugin caused into an error at the plugin's own line."""

from __future__ import annotations

import inspect
import linecache
import os
import traceback
from types import FrameType

from pyopt.ir import Error, Operation
from pyopt.ir.diagnostics import Diagnostic, InternalError
from pyopt.ir.locations import Source, SourceOffset
from pyopt.passes.base import UsageError
from pyopt.plugins.loading import PLUGIN_FOLDERS, PLUGIN_PACKAGES
from pyopt.rewrite.rules import Rule

_MESSENGERS = ("pyopt.ir.diagnostics", "pyopt.passes.base", "pyopt.cli.", __name__)
"""The modules that only hand a diagnostic on."""


class DeclarationError(TypeError):
    """An op, type, attribute or pass is not declared as it must be."""


def blame(fault: BaseException) -> Error | None:
    """The error to show for `fault`, unless no plugin had a part in it."""
    if isinstance(fault, Error) and isinstance(fault.loc, PluginLine):
        return fault
    if isinstance(fault, SyntaxError) and fault.filename and os.path.isfile(fault.filename):
        return Error(f"SyntaxError: {fault.msg}", PluginLine(fault.filename, fault.lineno or 1, fault.offset))
    if isinstance(fault, InternalError) and fault.__cause__ and not isinstance(fault.__cause__, Error):
        return blame(fault.__cause__)  # The pass manager wrapped it.
    frames = list(traceback.walk_tb(fault.__traceback__))[::-1]
    for frame, line in frames:
        if _is_plugin(frame.f_globals.get("__name__"), frame.f_code.co_filename):
            return _noting_op(Error(describe(fault), PluginLine(frame.f_code.co_filename, line)), frame)
    # Nothing of a plugin was running, but pyopt may have choked on what one gave it.
    at_hand = [(value, frame) for frame, _ in frames for value in frame.f_locals.values()]
    rewrites = [(value.function, frame) for value, frame in at_hand if isinstance(value, Rule)]
    lowerings = [(value, frame) for value, frame in at_hand if inspect.isfunction(value)]
    classes = [(value if isinstance(value, type) else type(value), frame) for value, frame in at_hand]
    for suspect, frame in [*rewrites, *lowerings, *classes]:
        if (place := line_of(suspect)) is not None:
            if isinstance(invalid := fault.__cause__, Error):  # The verifier's complaint after a pass.
                error = Error(describe(fault).removesuffix(f": {invalid}"), place).note(invalid.message, invalid.loc)
                error.notes += invalid.notes
                return error
            return _noting_op(Error(f"using {suspect.__name__}: {describe(fault)}", place), frame)
    return None


def comes_from_plugin(diagnostic: Diagnostic) -> bool:
    """Whether a plugin chose its words. Of one that was not raised, this must be asked while it is being emitted."""
    if diagnostic.__traceback__ is None:
        callers = (frame for frame, _ in traceback.walk_stack(None))
        authors = [next(frame for frame in callers if not str(frame.f_globals.get("__name__")).startswith(_MESSENGERS))]
    else:
        faults = filter(None, (diagnostic, diagnostic.__context__))
        authors = [frame for each in faults for frame, _ in list(traceback.walk_tb(each.__traceback__))[-1:]]
    return any(_is_plugin(frame.f_globals.get("__name__"), frame.f_code.co_filename) for frame in authors)


def describe(fault: BaseException) -> str:
    if isinstance(fault, Diagnostic):
        return fault.message
    if isinstance(fault, DeclarationError | InternalError | UsageError):
        return str(fault)
    return traceback.format_exception_only(fault)[0].strip()


class PluginLine(SourceOffset):
    """A place in a Python file: the start of a statement, unless a column is given."""

    __slots__ = ()

    def __init__(self, path: str, line: int, column: int | None = None) -> None:
        linecache.checkcache(path)
        text = linecache.getline(path, line).rstrip()
        shown = os.path.relpath(path) if path.startswith(os.getcwd() + os.sep) else path
        super().__init__(Source(text, shown, line), column - 1 if column else len(text) - len(text.lstrip()))


def line_of(declaration: object) -> PluginLine | None:
    """Where a class or function is declared, if that is in a plugin."""
    if not (inspect.isclass(declaration) or inspect.isfunction(declaration)):
        return None
    try:
        path = inspect.getfile(declaration)
        if not _is_plugin(declaration.__module__, path):
            return None
        return PluginLine(path, inspect.getsourcelines(declaration)[1])
    except (OSError, TypeError):
        return None


def _is_plugin(module: object, path: str) -> bool:
    return str(module).partition(".")[0] in PLUGIN_PACKAGES or os.path.dirname(path) in PLUGIN_FOLDERS


def _noting_op(error: Error, frame: FrameType) -> Error:
    for name in ("op", "self"):
        op = frame.f_locals.get(name)
        if isinstance(op, Operation) and hasattr(op, "loc") and op.name != "builtin.module":
            return error.note(f"while working on this '{op.name}'", op.loc)
    return error
