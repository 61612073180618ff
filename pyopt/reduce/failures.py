"""Runs the user's command on a text, and tells whether it ended as it did on the original."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from pyopt.ir import Error

MOST_OUTPUT = 1 << 26
"""The bytes of each stream that are looked at."""

# In order of how much they tell: an assertion, a diagnostic or internal error, and the last line of a traceback.
_TELLING_LINES = (r"(?:Assertion .*failed|UNREACHABLE).*", r"(?i)\b(?:error|fatal): .*", r"(?m)^[\w.]*Error\b.*")
_ALARM = re.compile(r"(pass '.*?' changes what).*")
_INCIDENTAL = re.compile(r"[%@^][\w.$-]+|0x[0-9a-fA-F]+|(?<![a-wyz\d])\d+")
"""Names of values, symbols and blocks, and numbers other than the widths of types."""


class Outcome(NamedTuple):
    status: int | None
    """Negative for a signal, and None if the time ran out."""
    output: str
    errors: str
    seconds: float

    @property
    def message(self) -> str:
        """The line that says what went wrong. Of an alarm of `--check-passes`, only which pass it blames."""
        found = next(filter(None, (re.search(pattern, self.errors) for pattern in _TELLING_LINES)), None)
        return _ALARM.sub(r"\1 a function does", found[0].strip()) if found else ""


def run(words: Sequence[str], timeout: float | None) -> Outcome:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.monotonic()
        try:
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, process_group=0)
        except OSError as fault:
            raise Error(f"cannot run '{words[0]}': {fault.strerror}") from None
        try:
            status: int | None = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # A script's children too.
            process.wait()
        return Outcome(status, _text_of(output), _text_of(errors), time.monotonic() - started)


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MOST_OUTPUT).decode(errors="surrogateescape")


def describe_status(status: int | None) -> str:
    if status is None:
        return "runs out of time"
    return f"dies of {signal.strsignal(-status)}".lower() if status < 0 else f"exits with {status}"


class Failure:
    """What an outcome must show to count. The user may state either part, and else both are those of the `original`."""

    def __init__(self, original: Outcome, status: int | None = None, pattern: re.Pattern[str] | None = None) -> None:
        self.original, self.status, self.pattern = original, status, pattern
        self.is_stated = status is not None or pattern is not None

    def is_shown_by(self, outcome: Outcome) -> bool:
        if not self.is_stated:
            return outcome.status != 0 and _essence(outcome) == _essence(self.original)
        if self.status is not None and outcome.status != self.status:
            return False
        return self.pattern is None or any(map(self.pattern.search, (outcome.errors, outcome.output)))

    def __str__(self) -> str:
        if not self.is_stated:
            message = self.original.message
            return describe_status(self.original.status) + (message and f" and says: {message[:300]}")
        parts = [describe_status(self.status)] if self.status is not None else []
        return " and ".join(parts + ([f"prints a match of '{self.pattern.pattern}'"] if self.pattern else []))


def _essence(outcome: Outcome) -> tuple[int | None, str]:
    return outcome.status, _INCIDENTAL.sub("_", outcome.message)
