"""Keeps the IR around each pass, with its time and the rules that fired in it."""

from __future__ import annotations

import sys
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from pyopt.ir import Operation
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import Source
from pyopt.ir.symbols import symbol_name
from pyopt.passes.base import Pass
from pyopt.passes.manager import PassInstrumentation
from pyopt.passes.pipeline import spell_option
from pyopt.plugins.faults import blame, describe
from pyopt.rewrite.listeners import RuleKind, listening
from pyopt.rewrite.rules import Rule
from pyopt.syntax.printer import PrintOptions, print_chunks, printable_options

_LARGEST_CONSTANT = 256
_INVALID = "// This IR does not verify. -mlir-print-op-generic shows what the custom forms leave out.\n"


class Snapshot(NamedTuple):
    packed: bytes
    """The text, compressed: a large model's many versions would otherwise fill the memory."""
    op_counts: Counter[str]

    @property
    def text(self) -> str:
        return zlib.decompress(self.packed).decode()


class Step:
    """A run of a pass, or a stage. The reading of the input has no IR `before` it, and LLVM's work none at all."""

    def __init__(self, title: str, detail: str, depth: int, before: Snapshot | None) -> None:
        self.title, self.detail, self.depth, self.before = title, detail, depth, before
        self.after: Snapshot | None = None
        self.seconds = 0.0
        self.rules: Counter[str] = Counter()
        self.error: str | None = None


class Recorder(PassInstrumentation):
    def __init__(self, options: PrintOptions, is_verified: bool) -> None:
        if options.elide_above is None:
            options = options.replace_fields(elide_above=_LARGEST_CONSTANT)
        self.options, self.is_verified = options, is_verified
        self.steps: list[Step] = []
        self._running: list[tuple[Step, Operation | None]] = []
        self._latest: tuple[Operation, Snapshot] | None = None
        self._own_seconds = 0.0

    @contextmanager
    def recording(self, source: Source) -> Iterator[None]:
        """Goes around all the work on one input, from before it is read."""
        first = len(self.steps)
        self.steps.append(Step("input", f"from line {source.first_line}" * (source.first_line > 1), 0, None))
        self.steps[first].seconds = -self._clock()
        try:
            with listening(self._fired):
                yield
        except BaseException as fault:
            while self._running:
                self._finish(fault)
            if self.steps[first].after is None:
                self.steps[first].seconds += self._clock()
            elif not any(step.error for step in self.steps[first:]):
                self.steps.append(Step("after the passes", "", 0, None))
            if not any(step.error for step in self.steps[first:]):
                self.steps[-1].error = _message(fault)
            raise

    def was_read(self, module: Operation) -> None:
        step = self.steps[-1]
        step.seconds += self._clock()
        step.after = self._snapshot(module, True)

    def before(self, step: Pass, op: Operation) -> None:
        options = [
            f"{key}={spell_option(step.values[option.name])}"
            for key, option in step.options.items()
            if option.name in step.values
        ]
        name = symbol_name(op)
        anchor = [] if op.parent is None else [f"on @{name}" if name else f"on {op.name}"]
        self._start(step.name, " ".join(options + anchor), op)

    @contextmanager
    def around_stage(self, title: str, op: Operation | None) -> Iterator[None]:
        self._start(title, "", op)
        try:
            yield
        except Exception as fault:
            self._finish(fault)
            raise
        self._finish(None)

    def _start(self, title: str, detail: str, op: Operation | None) -> None:
        # Only a running pass can have changed the IR since the last snapshot.
        before = self._latest[1] if self._latest and self._latest[0] is op and not self._running else None
        if op and not before:
            before = self._snapshot(op, self.is_verified and not self._running)
        self.steps.append(Step(title, detail, len(self._running), before))
        self._running.append((self.steps[-1], op))
        self.steps[-1].seconds = -self._clock()

    def after(self, step: Pass, op: Operation) -> None:
        self._finish(None)

    def failed(self, step: Pass, op: Operation) -> None:
        self._finish(sys.exception())

    def _finish(self, fault: BaseException | None) -> None:
        step, op = self._running.pop()
        step.seconds += self._clock()
        step.error = None if fault is None else _message(fault)
        step.after = self._snapshot(op, self.is_verified and fault is None) if op else None

    def _fired(self, kind: RuleKind, rule: Rule[Any], op: Operation) -> None:
        for step, _ in self._running:
            step.rules[f"{rule.name} on {op.name}"] += 1

    def _clock(self) -> float:
        """Stands still while a snapshot is made."""
        return time.perf_counter() - self._own_seconds

    def _snapshot(self, op: Operation, is_valid: bool) -> Snapshot:
        started = time.perf_counter()
        packed = zlib.compress(self._spell(op, is_valid).rstrip("\n").encode("utf-8", "replace"), 1)
        snapshot = Snapshot(packed, Counter(each.name for each in op.walk()))
        self._latest = op, snapshot
        self._own_seconds += time.perf_counter() - started
        return snapshot

    def _spell(self, op: Operation, is_valid: bool) -> str:
        """A pass that failed may have left anything. Custom forms are still tried first, to keep the diff small."""
        with suppress(Exception):
            warning = "" if is_valid or printable_options(op, self.options) == self.options else _INVALID
            return warning + "".join(print_chunks(op, self.options))
        try:
            return "".join(print_chunks(op, self.options.replace_fields(generic=True)))
        except Exception as fault:
            return f"// This IR cannot be printed: {describe(fault)}"


def _message(fault: BaseException) -> str:
    shown = fault if isinstance(fault, Diagnostic) else blame(fault)
    return str(shown) if shown else describe(fault)
