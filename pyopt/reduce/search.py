"""Tries reductions, on many places at once and then on fewer, until none keeps the failure. This is delta debugging."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pyopt.ir import Error, Operation, verify
from pyopt.ir.diagnostics import handling_reports
from pyopt.ir.locations import Source
from pyopt.older.reading import ReadOptions, read_module
from pyopt.reduce import numbers, operands, ops
from pyopt.reduce.commands import CommandLine
from pyopt.reduce.failures import Failure, Outcome, run
from pyopt.reduce.reductions import Reduction
from pyopt.syntax.printer import PrintOptions, print_chunks

READ_OPTIONS = ReadOptions(allow_unregistered=True, older_syntax="quiet")

# Those that remove most for each run come first. A later group waits until the earlier ones find nothing more.
_GROUPS: Sequence[Sequence[Reduction]] = (
    (ops.SYMBOLS, *operands.SIGNATURES, *ops.OPS),
    (*ops.REGIONS, *operands.PARTS),
    (*numbers.CONSTANTS, numbers.SHAPES),
)
_FORMS = (PrintOptions(), PrintOptions(locations=True), PrintOptions(generic=True))


class Case(NamedTuple):
    """A module and a command that show the failure."""

    module: Operation
    text: bytes
    command: CommandLine

    @property
    def size(self) -> str:
        lines, passes = len(self.text.splitlines()), len(self.command.passes)
        return f"{lines} lines" + (f" and {passes} pass{'es' * (passes > 1)}" if passes else "")


class Search:
    """The command finds each candidate at `path`. `on_step(search, subject, is_better)` follows each run."""

    def __init__(
        self, failure: Failure, path: Path, timeout: float, on_step: Callable[[Search, str, bool], None]
    ) -> None:
        self.failure, self.path, self.timeout, self.on_step = failure, path, timeout, on_step
        self.best: Case | None = None
        self.runs = 0
        self._form = _FORMS[0]
        self._tried: set[tuple[bytes, tuple[str, ...]]] = set()

    def start(self, module: Operation, command: CommandLine) -> bool:
        """Whether the module still fails as pyopt prints it, in any form."""
        for form in _FORMS:
            self._form = form
            if self._accepts("the input", module, command):
                return True
        return False

    def finish(self) -> None:
        while self._drop_passes() or any(map(self._try_all, _GROUPS)) or self._run_ahead():
            pass

    @property
    def _case(self) -> Case:
        assert self.best is not None
        return self.best

    def _try_all(self, reductions: Sequence[Reduction]) -> bool:
        return any([self._reduce(each) for each in reductions])  # noqa: C419 (each has its turn)

    def _reduce(self, reduction: Reduction) -> bool:
        def attempt(chosen: range) -> bool:
            module = self._case.module.clone()
            reduction.apply(module, reduction.find(module)[chosen.start : chosen.stop])
            return self._accepts(reduction.subject, module, self._case.command)

        return _in_ever_smaller_runs(lambda: len(reduction.find(self._case.module)), attempt, reduction.combines)

    def _drop_passes(self) -> bool:
        return _in_ever_smaller_runs(
            lambda: len(self._case.command.passes),
            lambda chosen: self._accepts("passes", self._case.module, self._case.command.without(chosen)),
        )

    def _run_ahead(self) -> bool:
        """Has the command run its first passes for good, where they only prepare the ground for a later one."""
        _, text, command = self._case
        count = len(command.passes)
        for done in reversed(range(1, count)):
            outcome = self._run(text, command.without(range(done, count)))
            try:
                module = read_module(Source(outcome.output, self.path.name), READ_OPTIONS).module
            except Error:
                continue
            if outcome.status == 0 and self._accepts("passes", module, command.without(range(done))):
                return True
        return False

    def _accepts(self, subject: str, module: Operation, command: CommandLine) -> bool:
        """Makes this the best case if it verifies, is new, and shows the failure."""
        try:
            with handling_reports(lambda diagnostic: None):
                verify(module)
        except Error:
            return False
        text = "".join(print_chunks(module, self._form)).encode(errors="surrogateescape")
        if (key := (hashlib.sha256(text).digest(), command.words)) in self._tried:
            return False
        self._tried.add(key)
        is_better = self.failure.is_shown_by(self._run(text, command))
        if is_better:
            self.best = Case(module, text, command)
        self.on_step(self, subject, is_better)
        return is_better

    def _run(self, text: bytes, command: CommandLine) -> Outcome:
        self.runs += 1
        self.path.write_bytes(text)
        return run(command.on(str(self.path)), self.timeout)


def _in_ever_smaller_runs(count: Callable[[], int], attempt: Callable[[range], bool], combines: bool = True) -> bool:
    """Attempts all places, then each half, and so on down to each one. After a success, others have moved up."""
    has_succeeded, left = False, count()
    length = left if combines else 1
    while left:
        start = 0
        while start < left:
            if attempt(range(start, min(start + length, left))):
                has_succeeded, left = True, count()
            else:
                start += length
        if length == 1:
            break
        length = max((min(length, left) + 1) // 2, 1)
    return has_succeeded
