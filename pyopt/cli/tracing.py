"""`--trace-patterns`: a line for each fold and pattern that fires."""

from __future__ import annotations

from typing import Any, TextIO

from pyopt.cli.reporting import printable
from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.passes.manager import PassInstrumentation
from pyopt.rewrite.listeners import RuleKind
from pyopt.rewrite.rules import Rule


class Tracer(PassInstrumentation):
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.running: list[str] = []

    def before(self, step: Pass, op: Operation) -> None:
        self.running.append(step.name)

    def after(self, step: Pass, op: Operation) -> None:
        self.running.pop()

    failed = after

    def fired(self, kind: RuleKind, rule: Rule[Any], op: Operation) -> None:
        at = op.loc.resolve().file_location()
        place = f"{at.file}:{at.line}:{at.column}" if at else "<unknown>"
        parts = [place, *self.running[-1:], f"{kind} {rule.name} on {op.name}"]
        self.stream.write(printable(": ".join(parts)) + "\n")
