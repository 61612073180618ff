"""Observers that show what passes do: the IR around them, and the time they take."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TextIO

from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.passes.manager import PassInstrumentation


class IRDumper(PassInstrumentation):
    """`before` and `after` hold classes of passes; `Pass` itself stands for all."""

    def __init__(
        self,
        spell: Callable[[Operation], str],
        stream: TextIO,
        before: Collection[type[Pass]],
        after: Collection[type[Pass]],
        only_changes: bool,
        failures: bool,
    ) -> None:
        self.spell, self.stream, self.only_changes, self.failures = spell, stream, only_changes, failures
        self.dumps_before, self.dumps_after = tuple(before), tuple(after)
        self.earlier: list[str | None] = []

    def before(self, step: Pass, op: Operation) -> None:
        self.earlier.append(self.spell(op) if self.only_changes and isinstance(step, self.dumps_after) else None)
        if isinstance(step, self.dumps_before):
            self._dump(f"Before {type(step).__name__}", step, op, self.spell(op))

    def after(self, step: Pass, op: Operation) -> None:
        earlier = self.earlier.pop()
        if isinstance(step, self.dumps_after) and not self.failures and (text := self.spell(op)) != earlier:
            self._dump(f"After {type(step).__name__}", step, op, text)

    def failed(self, step: Pass, op: Operation) -> None:
        self.earlier.pop()
        if self.failures or isinstance(step, self.dumps_after):
            self._dump(f"After {type(step).__name__} Failed", step, op, self.spell(op))

    def _dump(self, title: str, step: Pass, op: Operation, text: str) -> None:
        end = "\n" if op.parent else "\n\n"
        self.stream.write(f"// -----// IR Dump {title} ({step.name}) //----- //\n{text}{end}")


class Timer(PassInstrumentation):
    """Adds up the time of each pass, under the pass that it is a step of."""

    examines_steps = False

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self.seconds: dict[tuple[str, ...], float] = {}
        self.path: tuple[str, ...] = ()

    def _enter(self, name: str) -> None:
        self.path += (name,)
        self.seconds[self.path] = self.seconds.get(self.path, 0.0) - time.perf_counter()

    def _leave(self) -> None:
        self.seconds[self.path] += time.perf_counter()
        self.path = self.path[:-1]

    def before(self, step: Pass, op: Operation) -> None:
        self._enter(type(step).__name__)

    def after(self, step: Pass, op: Operation) -> None:
        self._leave()

    failed = after

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._enter(name)
        try:
            yield
        finally:
            self._leave()

    def report(self) -> str:
        total = time.perf_counter() - self.started
        order = {path: at for at, path in enumerate(self.seconds)}
        paths = sorted(order, key=lambda path: [order[path[: n + 1]] for n in range(len(path))])
        rows = [("  " * (len(path) - 1) + path[-1], self.seconds[path]) for path in paths]
        rows += [("Rest", total - sum(self.seconds[path] for path in paths if len(path) == 1)), ("Total", total)]
        rule = f"==={'-' * 73}==="
        head = [rule, f"{'':25}... Execution time report ...", rule, f"  Total Execution Time: {total:.4f} seconds", ""]
        lines = [f"  {seconds:8.4f} ({100 * seconds / total:5.1f}%)  {name}" for name, seconds in rows]
        return "\n".join([*head, "  ----Wall Time----  ----Name----", *lines, ""])
