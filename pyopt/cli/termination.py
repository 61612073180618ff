"""Lets a run that is told to end remove its temporary files first."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Terminated(BaseException):
    """Unwinds the stack, as `KeyboardInterrupt` does."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """The process still dies of the signal, after the clean-up. One that is ignored, as under `nohup`, stays so."""
    endings = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    handled = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]
    received: list[int] = []
    owner = os.getpid()

    def stop(number: int, frame: FrameType | None) -> None:
        received.append(number)
        if os.getpid() != owner:  # A forked child must leave its parent's files alone.
            finish()
        elif len(received) == 1:  # Another signal must not cut the clean-up short.
            raise Terminated

    def finish() -> None:
        for each in handled:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])

    try:
        for each in handled:
            signal.signal(each, stop)
        yield
    finally:
        finish()
