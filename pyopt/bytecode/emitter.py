"""Writes the format's numbers and sections."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.bytecode.format import IS_ALIGNED, PADDING, Section

Chunk = bytes | bytearray | memoryview

_LONG = 4096
"""Data of this length is referred to, and not copied."""


class Emitter:
    """Bytes in the making, as `Cursor` reads them. MLIR: EncodingEmitter."""

    __slots__ = ("_done", "_done_size", "_tail", "alignment")

    def __init__(self) -> None:
        self._done: list[Chunk] = []
        self._done_size = 0
        self._tail = bytearray()
        self.alignment = 1
        """What the padding takes for granted of the place where this starts."""

    @property
    def size(self) -> int:
        return self._done_size + len(self._tail)

    @property
    def chunks(self) -> list[Chunk]:
        return [*self._done, self._tail]

    def byte(self, value: int) -> None:
        self._tail.append(value)

    def raw(self, data: Chunk) -> None:
        if len(data) < _LONG:
            self._tail += data
        else:
            self._done_size = self.size + len(data)
            self._done += self._tail, data
            self._tail = bytearray()

    def extend(self, other: Emitter) -> None:
        for chunk in other.chunks:
            self.raw(chunk)

    def number(self, value: int) -> None:
        if value < 0x80:
            self._tail.append(value << 1 | 1)
        elif (size := (value.bit_length() + 6) // 7) <= 8:
            self._tail += ((value << 1 | 1) << (size - 1)).to_bytes(size, "little")
        else:
            self._tail += b"\0" + value.to_bytes(8, "little")

    def numbers(self, values: Iterable[int]) -> None:
        for value in values:
            self.number(value)

    def counted(self, values: Sequence[int]) -> None:
        self.number(len(values))
        self.numbers(values)

    def flagged(self, value: int, flag: bool) -> None:
        self.number(value << 1 | flag)

    def signed(self, value: int) -> None:
        self.flagged(~value if value < 0 else value, value < 0)

    def bits(self, value: int, width: int) -> None:
        """Takes the unsigned reading."""
        if width <= 8:
            return self.byte(value)
        words = max(1, (value.bit_length() + 63) // 64)
        if width > 64:
            self.number(words)
        data = value.to_bytes(8 * words, "little")
        for at in range(0, len(data), 8):
            self.signed(int.from_bytes(data[at : at + 8], "little", signed=True))
        return None

    def blob(self, data: Chunk) -> None:
        self.number(len(data))
        self.raw(data)

    def pad(self, alignment: int) -> None:
        self.raw(PADDING * (-self.size % alignment))
        self.alignment = max(self.alignment, alignment)

    def section(self, kind: Section, contents: Emitter) -> None:
        is_aligned = contents.alignment > 1
        self.byte(kind | IS_ALIGNED * is_aligned)
        self.number(contents.size)
        if is_aligned:
            self.number(contents.alignment)
            self.pad(contents.alignment)
        self.extend(contents)
