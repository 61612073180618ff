"""Reads the format's numbers and sections, and never past the end of the part that it was given."""

from __future__ import annotations

from pyopt.bytecode.format import IS_ALIGNED, PADDING, Section
from pyopt.ir import Error
from pyopt.syntax.inputs import Bytecode


class Cursor:
    """A position in a file, up to `end`. `part` names that stretch in messages. MLIR: EncodingReader."""

    __slots__ = ("at", "data", "end", "part", "source")

    def __init__(self, source: Bytecode, at: int, end: int, part: str) -> None:
        self.source, self.data, self.at, self.end, self.part = source, source.data, at, end, part

    @property
    def left(self) -> int:
        return self.end - self.at

    def error(self, message: str) -> Error:
        return self.source.error(f"the bytecode is damaged at byte {self.at}: {message}")

    def _overrun(self, wanted: int) -> Error:
        if self.part == "file":
            return self.source.error(f"the bytecode is cut short: it has {self.end} of at least {wanted} bytes")
        return self.error(f"the {self.part} ends too soon")

    def finish(self) -> None:
        if self.at != self.end:
            raise self.error(f"the {self.part} is longer than its contents")

    def byte(self) -> int:
        at = self.at
        if at >= self.end:
            raise self._overrun(at + 1)
        self.at = at + 1
        return self.data[at]

    def take(self, size: int) -> memoryview:
        start = self.at
        if size > self.end - start:
            raise self._overrun(start + size)
        self.at = start + size
        return self.data[start : self.at]

    def split(self, size: int, part: str) -> Cursor:
        """A cursor for the next bytes, which this one skips."""
        self.take(size)
        return Cursor(self.source, self.at - size, self.at, part)

    def number(self) -> int:
        """Up to 64 bits. The low zeros of the first byte count the bytes that follow it. MLIR: VarInt."""
        at, data = self.at, self.data
        if at >= self.end:
            raise self._overrun(at + 1)
        first = data[at]
        if first & 1:
            self.at = at + 1
            return first >> 1
        if first & 2 and at + 1 < self.end:
            self.at = at + 2
            return first >> 2 | data[at + 1] << 6
        size = (first & -first).bit_length()
        return int.from_bytes(self.take(size or 9), "little") >> (size or 8)

    def flagged(self) -> tuple[int, int]:
        """A number, and the flag in its lowest bit."""
        return divmod(self.number(), 2)

    def signed(self) -> int:
        magnitude, is_negative = self.flagged()
        return ~magnitude if is_negative else magnitude

    def count(self) -> int:
        """The length of a list. Each item takes a byte at least, so a false claim never gets memory."""
        return self.possible(self.number())

    def possible(self, count: int) -> int:
        if count > self.end - self.at:
            raise self.error(f"a list claims {count} items, but the {self.part} has only {self.left} more bytes")
        return count

    def index(self, size: int, what: str) -> int:
        """A position in a table."""
        return self.within(self.number(), size, what)

    def within(self, index: int, size: int, what: str) -> int:
        if index >= size:
            raise self.error(f"it refers to {what} #{index}, but there are only {size}")
        return index

    def bits(self, width: int) -> int:
        """An integer, or the pattern of a float, whose width its type has told."""
        if width <= 8:
            value = self.byte()
        elif width <= 64:
            value = self.signed()
        else:
            words = [self.signed().to_bytes(8, "little", signed=True) for _ in range(self.count())]
            value = int.from_bytes(b"".join(words), "little")
        return value if value >= 0 and not value >> width else value & ((1 << width) - 1)

    def alignment(self) -> int:
        alignment = self.number()
        if not 0 < alignment < 2**32 or alignment & (alignment - 1):
            raise self.error(f"an alignment must be a power of 2 below 2^32, not {alignment}")
        return alignment

    def skip_padding(self, alignment: int) -> None:
        if bytes(self.take(-self.at % alignment)).strip(PADDING):
            raise self.error("expected padding")

    def section(self, expected: Section | None = None) -> tuple[Section, Cursor]:
        is_aligned, number = divmod(self.byte(), IS_ALIGNED)
        if number >= len(Section) or expected not in (None, number):
            raise self.error(f"expected a {'section' if expected is None else expected.title}, but found #{number}")
        kind, size = Section(number), self.number()
        if is_aligned:
            self.skip_padding(self.alignment())
        return kind, self.split(size, kind.title)
