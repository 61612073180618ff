"""The standard streams, made safe to use whatever the caller has connected them to."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Messages(io.FileIO):
    """Standard error. That nobody reads it any more is no reason to stop, or to forget a failure."""

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            return super().write(data)
        except OSError as fault:
            silence(self.fileno())
            if not isinstance(fault, BrokenPipeError):
                raise
            return super().write(data)


def prepare_streams() -> None:
    # A closed stream gets a stand-in, or the next file to be opened would take its number.
    # Those of input and output are open the wrong way round, so that using them still fails.
    for stream, mode in ((sys.stdin, os.O_WRONLY), (sys.stdout, os.O_RDONLY), (sys.stderr, os.O_WRONLY)):
        if stream is None:
            os.set_inheritable(os.open(os.devnull, mode), True)
    # With a buffer even under `python -u`, since a write without one may stop half way in silence.
    by_line = os.isatty(1) or getattr(sys.stdout, "write_through", False)
    sys.stdout = _as_text(io.FileIO(1, "w", closefd=False), by_line)
    sys.stderr = _as_text(_Messages(2, "w", closefd=False), by_line=True)


def _as_text(file: io.FileIO, by_line: bool) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(file), "utf-8", "backslashreplace", line_buffering=by_line)


def silence(descriptor: int) -> None:
    """For a stream that has failed. Python would try to write the rest once more on its way out."""
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, descriptor)
    os.close(null)
