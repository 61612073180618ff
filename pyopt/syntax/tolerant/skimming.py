"""Guesses at the shape of text that the grammar has refused, from its braces, line breaks and indentation."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from pyopt.ir.interned import derived
from pyopt.ir.locations import Source
from pyopt.syntax.lexer import PATTERNS

INERT = r'//[^\n]*+|"(?>[^"\\\n]++|\\.)*+"?'
"""A comment or a string. One that is not closed ends with its line."""

_VALUE, _NAME, _STRING = PATTERNS["VALUE"], f"(?>{PATTERNS['NAME']})", PATTERNS["STRING"]
_RESULT = rf"(?>({_VALUE}))(?: *: *[0-9]++)?"
_NEXT_STATEMENT = "|".join(
    [
        rf"{_RESULT}(?> *, *{_RESULT})*+ *=(?! *[%0-9(\[-])",  # but not the `%a = %b` of a loop's header
        rf"(?>{PATTERNS['BLOCK']}) *(?::|\((?>[^()\n]|\([^()\n]*+\))*+\) *:|\(\s*{_VALUE} *:[^)\n]*+$)",
        rf"(?>{PATTERNS['HASH_NAME']}|{PATTERNS['BANG_NAME']}) *=",
        rf"(?:(?=\w+\.){_NAME}|(?:return|call|module)\b)(?! *[=,])",
        rf"{_STRING}\(",
        r"\{-#",
    ]
)
_LANDMARKS = re.compile(rf"{INERT}|(?P<brace>[{{}}])|(?P<line>\n[ \t]*+)(?={_NEXT_STATEMENT})", re.MULTILINE)
_BRACES = re.compile(rf"{INERT}|([{{}}])")
_VALUES = re.compile(rf"{INERT}|({_VALUE})")
_RESULTS = re.compile(rf"{_RESULT}\s*+(,\s*+)?")
_REGION_START = re.compile(rf"\{{(?>\s++|//[^\n]*+)*+(?:[%^]|(?:{_NAME}|{_STRING})(?!\s*[=,}}]))")
_FIRST_LINE = re.compile(rf"[ \t]*+(?:\}}|{_NEXT_STATEMENT})", re.MULTILINE)
_MOST_LINES = 50
_BLANKS = re.compile(r"[ \t]*")


class Skimmer:
    def __init__(self, source: Source) -> None:
        self.source, self.text = source, source.text

    def indentation(self, offset: int) -> int:
        """Of the line that `offset` is on."""
        start = self._line_start(offset)
        blanks = _BLANKS.match(self.text, start)
        assert blanks
        return blanks.end() - start

    def starts_line(self, offset: int) -> bool:
        return self._line_start(offset) + self.indentation(offset) == offset

    def _margin(self, offset: int) -> int:
        """The indentation of the statement at `offset`, which may have started some lines above."""
        start = self._line_start(offset)
        for _ in range(_MOST_LINES):
            if start == 0 or _FIRST_LINE.match(self.text, start):
                return self.indentation(start)
            start = self._line_start(start - 1)
        return self.indentation(offset)

    def _line_start(self, offset: int) -> int:
        starts = self.source.line_starts
        return starts[bisect_right(starts, offset) - 1]

    @derived
    def closers(self) -> dict[int, int]:
        """For each `{` that is closed, where. If some are not, the indentation tells which."""
        braces = [found.start() for found in _BRACES.finditer(self.text) if found[1]]
        missing = sum(1 if self.text[at] == "{" else -1 for at in braces)
        closers: dict[int, int] = {}
        opened: list[tuple[int, int]] = []
        indentations = Counter[int]()
        for at in braces:
            indentation = self._margin(at) if missing > 0 else 0
            if self.text[at] == "{":
                opened.append((at, indentation))
                indentations[indentation] += 1
                continue
            lines_up = missing > 0 and indentations[indentation] and self.starts_line(at)
            while opened:
                opener, depth = opened.pop()
                indentations[depth] -= 1
                if not (lines_up and missing and depth > indentation):
                    closers[opener] = at
                    break
                missing -= 1
        return closers

    def landmark(self, position: int) -> int:
        """The next `{` of a region, or else where the next statement starts or the enclosing region ends."""
        while found := _LANDMARKS.search(self.text, position):
            position = found.end()
            if found["line"]:
                return position
            if found["brace"] == "}" or (found["brace"] and _REGION_START.match(self.text, found.start())):
                return found.start()
            if found["brace"]:
                position = self.closers.get(found.start(), found.start()) + 1
        return len(self.text)

    def results(self, start: int) -> Iterator[tuple[int, str]]:
        """The offset and name of each group of results at the start of a statement."""
        while found := _RESULTS.match(self.text, start):
            yield start, found[1]
            if not found[2]:
                return
            start = found.end()

    def values(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """The offset and name of each value that is mentioned, without any result number."""
        for found in _VALUES.finditer(self.text, start, end):
            if found[1]:
                yield found.start(), found[1].partition("#")[0]
