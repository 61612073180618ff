"""Tells what a file or some bytes hold: text as people save it, or bytecode."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from pyopt.ir import Error
from pyopt.ir.locations import FileLocation, Source

if TYPE_CHECKING:
    from io import BufferedReader

BYTECODE_MAGIC = b"ML\xefR"

_LEAST_MAPPED = 1 << 20
"""A smaller file is read, since a mapping holds a file descriptor, and must not see its file change."""


class Bytecode(Source):
    """An input in MLIR's binary format. It has no text to quote."""

    def __init__(self, data: memoryview, name: str) -> None:
        super().__init__("", name)
        self.data, self.start = data, FileLocation(name, 0, 0)

    def line(self, number: int) -> None:
        return None

    def error(self, message: str) -> Error:
        return Error(message, self.start)

    def view(self, start: int, end: int) -> memoryview:
        return self.data[start:end]

    def copy(self, start: int, end: int) -> bytes:
        return bytes(self.data[start:end])

    def lend(self, start: int, end: int) -> Callable[[], memoryview]:
        """For bytes that may be asked for long after the file is read."""
        return lambda: self.view(start, end)


class _MappedBytecode(Bytecode):
    """The system reads each page when it is first touched. The file may be removed, or another renamed to it."""

    def __init__(self, file: BufferedReader, name: str) -> None:
        import mmap

        self._path, self._status = os.path.abspath(name), os.fstat(file.fileno())
        self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        super().__init__(memoryview(self._mapping), name)

    def view(self, start: int, end: int) -> memoryview:
        is_changed = self._mapping.size() != len(self.data)  # Touching a page that is gone would kill the process.
        with suppress(OSError):
            now = os.stat(self._path)
            is_changed |= os.path.samestat(now, self._status) and now.st_mtime_ns != self._status.st_mtime_ns
        if is_changed:
            raise self.error("the file was overwritten while its resources were still in use")
        self._pass_over(end - start)
        return self.data[start:end]

    def copy(self, start: int, end: int) -> bytes:
        data = super().copy(start, end)
        self._pass_over(end - start)
        return data

    def lend(self, start: int, end: int) -> Callable[[], memoryview]:
        self._pass_over(end - start)
        return super().lend(start, end)

    def _pass_over(self, size: int) -> None:
        """Hands back the pages that were touched. The system may map megabytes for one byte."""
        import mmap

        if size >= _LEAST_MAPPED:
            self._mapping.madvise(mmap.MADV_DONTNEED)


def read_input(file: BufferedReader, name: str) -> Source:
    """What is left of an open file. Raises `OSError`."""
    is_large = os.fstat(file.fileno()).st_size >= _LEAST_MAPPED and file.seekable() and not file.tell()
    if is_large and os.pread(file.fileno(), len(BYTECODE_MAGIC), 0) == BYTECODE_MAGIC:
        with suppress(OSError):  # Not every file system maps files.
            return _MappedBytecode(file, name)
    return input_of(file.read(), name)


def input_of(data: bytes, name: str) -> Source:
    if data.startswith(BYTECODE_MAGIC):
        return Bytecode(memoryview(data), name)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8", "surrogateescape").removeprefix("\ufeff")
    if text.startswith("ML") and not text[2:3].isascii() and text[3:4] == "R":  # As PowerShell's `>` leaves it.
        raise Error("this is bytecode that was saved as text, which has damaged it", FileLocation(name, 0, 0))
    del data  # It may be a network's weights.
    return Source(text.replace("\r\n", "\n") if "\r" in text else text, name)  # One character is found far sooner.
