"""Finds the fold or pattern behind a miscompile, by running the pass again and stopping it part of the way."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from pyopt.ir import Error, Operation, verify
from pyopt.ir.diagnostics import handling_reports
from pyopt.passes import Pass
from pyopt.passes.manager import PassManager
from pyopt.rewrite.listeners import RuleKind, listening
from pyopt.rewrite.rules import Rule


class Firing(NamedTuple):
    kind: RuleKind
    rule: Rule[Any]
    op: Operation


class _Stop(BaseException):
    """Not an `Exception`, which a pass might catch."""


def _rerun(step: Pass, original: Operation, count: int | None) -> tuple[Operation, list[Firing]]:
    """A copy of the op once `count` rules have fired on it, and those."""
    copy, firings = original.clone(), list[Firing]()

    def record(kind: RuleKind, rule: Rule[Any], op: Operation) -> None:
        firings.append(Firing(kind, rule, op))
        if len(firings) == count:
            raise _Stop

    manager, quiet = step.manager, PassManager(step.settings, verify_each=False)
    try:
        with suppress(_Stop), listening(record, alone=True), handling_reports(lambda _: None), quiet.as_default():
            quiet.run(copy, [step])
    finally:
        step.manager = manager
    return copy, firings


def blame(step: Pass, original: Operation, is_wrong: Callable[[Operation], bool]) -> Firing | None:
    """The rewrite that turns right IR into wrong IR. None if the pass goes wrong in some other way."""

    def is_wrong_after(count: int) -> bool:
        copy = _rerun(step, original, count)[0]
        try:
            verify(copy)
            return is_wrong(copy)
        except Error:  # A fold may fire in the middle of a pattern, when the IR is not whole.
            return False

    try:
        firings = _rerun(step, original, None)[1]
    except Error:
        return None
    if not firings or not is_wrong_after(len(firings)):
        return None
    return firings[bisect_left(range(1, len(firings)), True, key=is_wrong_after)]
