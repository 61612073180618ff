"""One line on the terminal that says what a long compile is doing."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import ClassVar, TextIO

from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.passes.manager import PassInstrumentation, default_observers

QUIET_SECONDS = 1.0


class Progress(PassInstrumentation):
    examines_steps = False
    shown: ClassVar[Progress | None] = None
    """The command's, which the back end's stages report to as well."""

    def __init__(self, terminal: TextIO) -> None:
        self.terminal, self.started = terminal, time.monotonic()
        self.stages: list[str] = []

    def enter(self, stage: str) -> None:
        self.stages.append(stage)
        self._show()

    def leave(self) -> None:
        self.stages.pop()
        self._show()

    def before(self, step: Pass, op: Operation) -> None:
        self.enter(step.name)

    def after(self, step: Pass, op: Operation) -> None:
        self.leave()

    failed = after

    def _show(self) -> None:
        """The cursor stays at the start of the line, so that a warning overwrites it."""
        if (seconds := time.monotonic() - self.started) >= QUIET_SECONDS:
            line = f"pyopt: {self.stages[-1]} ({seconds:.0f} s)" if self.stages else ""
            self.terminal.write(f"\x1b[K{line}\r")
            self.terminal.flush()


@contextmanager
def showing(stage: str, op: Operation | None = None) -> Iterator[None]:
    """For work that is no pass. `op` is what it changes."""
    progress = Progress.shown
    if progress:
        progress.enter(stage)
    try:
        with ExitStack() as watching:
            for observer in default_observers():
                watching.enter_context(observer.around_stage(stage, op))
            yield
    finally:
        if progress:
            progress.leave()
