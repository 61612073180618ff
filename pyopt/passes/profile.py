"""Adds up the time and the statistics of each pass, in a tree that mirrors the pipeline."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from pyopt.ir import Operation
from pyopt.passes.base import Pass, Statistic
from pyopt.passes.manager import PassInstrumentation
from pyopt.passes.pipeline import Nest


class Entry:
    """`subject` is a class of pass, a nest, or the name of a stage such as parsing."""

    def __init__(self, subject: type[Pass] | Nest | str) -> None:
        self.subject, self.seconds = subject, 0.0
        self.counts: dict[Statistic, int] = {}
        self.children: dict[object, Entry] = {}


class Profile(PassInstrumentation):
    """Each step that the user wrote has its own entry. Those that a pass runs are new each time, so they go by name."""

    examines_steps = False

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self._open = [Entry("root")]

    def finish(self) -> Entry:
        root = self._open[0]
        root.seconds = time.perf_counter() - self.started
        return root

    def _enter(self, key: object, subject: type[Pass] | Nest | str) -> None:
        self._open.append(entry := self._open[-1].children.setdefault(key, Entry(subject)))
        entry.seconds -= time.perf_counter()

    def _leave(self) -> None:
        self._open.pop().seconds += time.perf_counter()

    @property
    def _is_users(self) -> bool:
        return all(isinstance(entry.subject, Nest) for entry in self._open[1:])

    def before(self, step: Pass, op: Operation) -> None:
        self._enter(step if self._is_users else type(step), type(step))

    def after(self, step: Pass, op: Operation) -> None:
        self._leave()

    failed = after

    def entered(self, nest: Nest) -> None:
        self._enter(nest if self._is_users else nest.anchor, nest)

    def left(self, nest: Nest) -> None:
        self._leave()

    def counted(self, statistic: Statistic, amount: int) -> None:
        counts = self._open[-1].counts
        counts[statistic] = statistic.combine(counts.get(statistic, 0), amount)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._enter(name, name)
        try:
            yield
        finally:
            self._leave()
