"""LLVM, and the programs of `--run`, work in child processes."""

import signal
from collections.abc import Callable
from typing import TypeVar

from pyopt.ir.diagnostics import Error
from pyopt.support.isolation import CannotIsolate, Outcome, isolated

T = TypeVar("T")


def in_child(work: Callable[[], T], *, capture_errors: bool = True) -> Outcome[T]:
    try:
        return isolated(work, capture_errors=capture_errors)
    except CannotIsolate as reason:
        raise Error(str(reason)) from None


def describe_end(status: int) -> str:
    """How a child process ended, as the rest of a sentence."""
    if status >= 0:
        return f"exited with status {status}" if status else "ended without a result"
    return f"was ended by {signal.Signals(-status).name} ({(signal.strsignal(-status) or '').lower()})"
