"""An editor's text, and the way between its positions and offsets into a string."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from pyopt.ir.interned import derived
from pyopt.ir.locations import Source

_WIDE = {"utf-8": "[^\0-\x7f]", "utf-16": "[^\0-\uffff]"}
"""The characters that take more than one unit of each encoding. In UTF-32 there are none."""


class Text:
    """One version of a document. pygls's own also breaks lines at form feeds, and takes a step for each character."""

    def __init__(self, characters: str, encoding: str = "utf-16") -> None:
        self.characters, self.encoding = characters, encoding

    @derived
    def readable(self) -> str:
        """For the parser, with the same offsets: no byte order mark, lone carriage return or half a character."""
        text = self.characters
        if "\r" in text:
            text = re.sub(r"\r(?!\n)", "\n", text)
        if not text.isascii():
            text = re.sub("^\ufeff", " ", re.sub("[\ud800-\udfff]", "\ufffd", text))
        return text

    @derived
    def _line_starts(self) -> list[int]:
        return Source(self.readable).line_starts

    @derived
    def _wide(self) -> tuple[list[int], list[int]]:
        """The offset of each wide character, and how many extra units there are before it, and after the last."""
        text = self.characters
        if text.isascii() or self.encoding not in _WIDE:
            return [], [0]
        offsets = [found.start() for found in re.finditer(_WIDE[self.encoding], text)]
        extras = (
            len(text[at].encode("utf-8", "surrogatepass")) - 1 if self.encoding == "utf-8" else 1 for at in offsets
        )
        return offsets, [0, *accumulate(extras)]

    def _units_before(self, offset: int) -> int:
        offsets, extras = self._wide
        return offset + extras[bisect_left(offsets, offset)]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, from 0."""
        line = bisect_right(self._line_starts, offset) - 1
        return line, self._units_before(offset) - self._units_before(self._line_starts[line])

    def offset(self, line: int, column: int) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        starts = self._line_starts
        if line >= len(starts):
            return len(self.characters)
        start, end = starts[line], starts[line + 1] - 1 if line + 1 < len(starts) else len(self.characters)
        if end > start and self.readable[end - 1] == "\r":
            end -= 1
        return start + bisect_left(range(start, end), self._units_before(start) + column, key=self._units_before)

    def replaced(self, start: int, end: int, new: str) -> Text:
        return Text(self.characters[:start] + new + self.characters[max(start, end) :], self.encoding)
