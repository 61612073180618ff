"""Where an op came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence

from pyopt.ir.attributes import quote
from pyopt.ir.interned import Attribute, Speller, derived

_MARGIN = 1000
"""More characters than a message shows on either side of its place."""


class Source:
    """A piece of input text. `first_line` is above 1 for a later chunk of a split file."""

    def __init__(self, text: str, name: str = "<string>", first_line: int = 1) -> None:
        self.text, self.name, self.first_line = text, name, first_line
        self._gaps: list[tuple[int, int]] = []
        """The start and length of each part of the input that `text` no longer has."""

    @derived
    def line_starts(self) -> list[int]:
        starts = [0]
        while start := self.text.find("\n", starts[-1]) + 1:
            starts.append(start)
        return starts

    def forget(self, spans: Sequence[tuple[int, int]]) -> None:
        """Frees the middle of long stretches within lines, once the text is parsed. Places in it keep their meaning."""
        gaps = [(start + _MARGIN, end - _MARGIN) for start, end in spans if end - start > 2 * _MARGIN]
        if gaps and not self._gaps and self.line_starts:
            edges = [0, *(edge for gap in gaps for edge in gap), len(self.text)]
            self.text = "".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2]))
            self._gaps = [(start, end - start) for start, end in gaps]

    def locate(self, offset: int) -> FileLocation:
        line = bisect_right(self.line_starts, offset) - 1
        return FileLocation(self.name, line + self.first_line, offset - self.line_starts[line] + 1)

    def line(self, number: int) -> str | None:
        at = number - self.first_line
        if not 0 <= at < len(self.line_starts):
            return None
        start = self.line_starts[at]
        kept_start = start - sum(length for offset, length in self._gaps if offset < start)
        end = self.text.find("\n", kept_start)
        line = self.text[kept_start : end if end >= 0 else None]
        for offset, length in self._gaps:
            if 0 < (column := offset - start) < len(line):
                line = line[:column] + "." * length + line[column:]
        return line


class Origin:
    """What `op.loc` holds: a location, or a cheap promise of one."""

    __slots__ = ()

    def resolve(self) -> Location:
        raise NotImplementedError


class SourceOffset(Origin):
    """A place in the input. Lines are counted only if someone asks."""

    __slots__ = ("offset", "source")

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset

    def resolve(self) -> Location:
        return self.source.locate(self.offset)


class Location(Attribute, Origin):
    alias = "loc"

    def resolve(self) -> Location:
        return self

    def spell(self, nested: Speller) -> str:
        def inner(location: Location) -> str:
            text = nested(location)
            return text if text.startswith("#") else text[len("loc(") : -1]

        return f"loc({self.spell_body(inner, nested)})"

    def spell_body(self, inner: LocationSpeller, nested: Speller) -> str:
        raise NotImplementedError

    def spell_pretty(self, nested: Speller) -> str:
        """For people: it cannot be read back."""
        return self.spell_body(nested, nested)

    def file_location(self) -> FileLocation | None:
        """The file position that a diagnostic should show."""
        return None

    def given_name(self) -> str | None:
        """That of the first `NameLocation` in it."""
        return None


class UnknownLocation(Location):
    def spell_body(self, inner: LocationSpeller, nested: Speller) -> str:
        return "unknown"

    def spell_pretty(self, nested: Speller) -> str:
        return "[unknown]"


class FileLocation(Location):
    file: str
    line: int
    column: int = 0
    end: tuple[int, int] | None = None  # the line and column where a range ends

    def spell_body(self, inner: LocationSpeller, nested: Speller) -> str:
        text = f"{quote(self.file)}:{self.line}:{self.column}"
        if self.end in (None, (self.line, self.column)):
            return text
        assert self.end is not None
        return f"{text} to {'' if self.end[0] == self.line else self.end[0]}:{self.end[1]}"

    def spell_pretty(self, nested: Speller) -> str:
        text = self.spell_body(nested, nested)
        return self.file + text.removeprefix(quote(self.file)) if self.file.isprintable() else text

    def file_location(self) -> FileLocation | None:
        return self


UNKNOWN = UnknownLocation()


class NameLocation(Location):
    name: str
    child: Location = UNKNOWN

    def spell_body(self, inner: LocationSpeller, nested: Speller) -> str:
        return quote(self.name) + ("" if self.child is UNKNOWN else f"({inner(self.child)})")

    def file_location(self) -> FileLocation | None:
        return self.child.file_location()

    def given_name(self) -> str | None:
        return self.name


class CallSiteLocation(Location):
    callee: Location
    caller: Location

    def spell_body(self, inner: LocationSpeller, nested: Speller) -> str:
        return f"callsite({inner(self.callee)} at {inner(self.caller)})"

    def spell_pretty(self, nested: Speller) -> str:
        is_one_frame = isinstance(self.callee, NameLocation) and isinstance(self.caller, FileLocation)
        return nested(self.callee) + (" at " if is_one_frame else "\n at ") + nested(self.caller)

    def file_location(self) -> FileLocation | None:
        return self.callee.file_location() or self.caller.file_location()

    def given_name(self) -> str | None:
        return self.callee.given_name() or self.caller.given_name()


class FusedLocation(Location):
    parts: tuple[Location, ...]
    metadata: Attribute | None = None

    def spell_body(self, inner: LocationSpeller, nested: Speller) -> str:
        metadata = f"<{nested(self.metadata)}>" if self.metadata else ""
        return f"fused{metadata}[{', '.join(map(inner, self.parts))}]"

    def spell_pretty(self, nested: Speller) -> str:
        return self.spell_body(nested, nested).removeprefix("fused")

    def file_location(self) -> FileLocation | None:
        return next(filter(None, (part.file_location() for part in self.parts)), None)

    def given_name(self) -> str | None:
        return next(filter(None, (part.given_name() for part in self.parts)), None)


def fuse(locations: list[Location], metadata: Attribute | None = None) -> Location:
    """One location for several, without repeats, unknowns or needless nesting."""
    parts: dict[Location, None] = {}
    for location in locations:
        if isinstance(location, FusedLocation) and location.metadata is metadata:
            parts.update(dict.fromkeys(location.parts))
        elif location is not UNKNOWN:
            parts[location] = None
    if metadata is None and len(parts) <= 1:
        return next(iter(parts), UNKNOWN)
    return FusedLocation(tuple(parts) or (UNKNOWN,), metadata)


LocationSpeller = Callable[[Location], str]
