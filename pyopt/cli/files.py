"""Reading the input, and writing the output so that a failed run loses nothing."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, Self

from pyopt.ir import Error
from pyopt.ir.locations import Source
from pyopt.syntax.inputs import Bytecode, read_input


def read_source(path: str) -> Source:
    name = "<stdin>" if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_input(file, name)
    except OSError as fault:
        raise Error(f"cannot open input file '{name}': {fault.strerror}") from None


def split_source(source: Source, marker: str) -> list[Source]:
    if isinstance(source, Bytecode):
        return [source]
    chunks, line = [], 1
    for text in source.text.split(marker):
        chunks.append(Source(text, source.name, line))
        line += text.count("\n")
    return chunks


def is_same_file(first: str, second: str) -> bool:
    """Whether writing one would replace the other."""
    return "-" not in (first, second) and os.path.realpath(first) == os.path.realpath(second)


def _descriptor_named(path: str) -> int | None:
    """The 1 of `/dev/stdout`. Such a name means the open stream, and not the file that it may lead to."""
    while True:
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            return None
        path = os.path.join(folder, os.readlink(path))


class Output:
    """A stream, or a file that is replaced only by `commit`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.draft: str | None = None
        self._stream: BinaryIO = sys.stdout.buffer

    @property
    def is_terminal(self) -> bool:
        return self._stream.isatty()

    @contextmanager
    def opened(self) -> Iterator[Self]:
        try:
            try:
                if self.path != "-":
                    self._stream = self._open()
                if self.draft and os.path.exists(self.path):
                    os.chmod(self.draft, stat.S_IMODE(os.stat(self.path).st_mode))
            except OSError as fault:
                raise Error(f"cannot open output file '{self.path}': {fault.strerror}") from None
            yield self
        finally:
            if self.draft is not None:
                with suppress(OSError):
                    os.unlink(self.draft)
            if self._stream is not sys.stdout.buffer:
                with suppress(OSError):
                    self._stream.close()

    def _open(self) -> BinaryIO:
        try:
            mode = os.stat(self.path).st_mode
        except FileNotFoundError:
            if os.path.basename(self.path) in ("", os.curdir, os.pardir):
                raise OSError(errno.EISDIR, "the name of a file must follow the folder's") from None
        else:
            if (descriptor := _descriptor_named(self.path)) is not None:
                return open(descriptor, "wb", closefd=False)
            if not stat.S_ISREG(mode):
                return open(self.path, "wb")  # A device or a pipe has nothing to lose.
            if not os.access(self.path, os.W_OK):  # Replacing it would need only the folder's permission.
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        folder = os.path.dirname(os.path.realpath(self.path))
        self.draft = os.path.join(folder, f".pyopt-{os.getpid()}-{os.urandom(4).hex()}")
        try:
            return open(self.draft, "xb")
        except OSError as fault:
            raise OSError(fault.errno, f"cannot make a file in '{folder}': {fault.strerror}") from None

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            if self.path != "-":
                fault.filename = f"cannot write output file '{self.path}'"
            raise

    def write(self, chunks: Iterable[bytes | bytearray | memoryview]) -> None:
        sys.stdout.flush()  # What a pass has printed comes first.
        with self._naming_faults():
            self._stream.writelines(chunks)
            self._stream.flush()

    def write_text(self, chunks: Iterable[str]) -> None:
        self.write(chunk.encode("utf-8", "surrogateescape") for chunk in chunks)

    def commit(self) -> None:
        if self.draft is not None:
            with self._naming_faults():
                self._stream.close()
                os.replace(self.draft, os.path.realpath(self.path))
            self.draft = None
