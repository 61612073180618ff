"""Reading the input as people save it, and writing the output so that a failed run loses nothing."""

from __future__ import annotations

import codecs
import io
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

from pyopt.ir import Error
from pyopt.ir.locations import FileLocation, Source

_BYTECODE_MAGIC = b"ML\xefR"


def read_source(path: str) -> Source:
    name = "<stdin>" if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read()
    except OSError as fault:
        raise Error(f"cannot open input file '{name}': {fault.strerror}") from None
    if data.startswith(_BYTECODE_MAGIC):
        message = "this is MLIR bytecode, and pyopt reads text; `mlir-opt FILE -o FILE.mlir` turns it into text"
        raise Error(message, FileLocation(name, 1, 1))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8", "surrogateescape").removeprefix("\ufeff")
    return Source(text.replace("\r\n", "\n"), name)


def split_source(source: Source, marker: str) -> list[Source]:
    chunks, line = [], 1
    for text in source.text.split(marker):
        chunks.append(Source(text, source.name, line))
        line += text.count("\n")
    return chunks


class Output:
    """Standard output, or a file that is replaced only by `commit`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._draft: str | None = None
        self.stream: BinaryIO = sys.stdout.buffer
        if path != "-":
            try:
                self.stream = self._open()
            except OSError as fault:
                raise Error(f"cannot open output file '{path}': {fault.strerror}") from None

    def _open(self) -> BinaryIO:
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            return open(self.path, "wb")  # A device or a pipe has nothing to lose.
        folder = os.path.dirname(os.path.realpath(self.path))
        self._draft = os.path.join(folder, f".pyopt-{os.getpid()}-{os.urandom(4).hex()}")
        return open(self._draft, "xb")

    def write_text(self, chunks: Iterable[str]) -> None:
        text = io.TextIOWrapper(self.stream, "utf-8", "surrogateescape", newline="")
        try:
            text.writelines(chunks)
        finally:
            text.detach()

    def commit(self) -> None:
        self.stream.flush()
        if self._draft is not None:
            self.stream.close()
            target = os.path.realpath(self.path)
            with suppress(FileNotFoundError):
                os.chmod(self._draft, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(self._draft, target)
            self._draft = None

    def discard(self) -> None:
        """Does nothing after `commit`."""
        if self._draft is not None:
            with suppress(OSError):
                self.stream.close()
            os.unlink(self._draft)
