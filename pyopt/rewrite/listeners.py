"""Lets a tool follow the folds and patterns that fire, in any pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from pyopt.ir import Operation
from pyopt.rewrite.rules import Rule

RuleKind = Literal["fold", "pattern"]

Listener = Callable[[RuleKind, Rule[Any], Operation], None]
"""Is called once a rule has changed the IR, with the op that it was tried on, which may be erased by then."""

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("rule_listeners", default=())


@contextmanager
def listening(listener: Listener, alone: bool = False) -> Iterator[None]:
    """Adds a listener for a while. With `alone`, the others hear nothing meanwhile."""
    token = _listeners.set((listener,) if alone else (*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def fired(kind: RuleKind, rule: Rule[Any], op: Operation) -> bool:
    """For a driver to call after each rule that applied. Gives True."""
    for listener in _listeners.get():
        listener(kind, rule, op)
    return True
