"""Where the statements, regions and definitions of a text are. They hold no op, so the IR need not be kept."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.ir import Operation, Type


class Span(NamedTuple):
    start: int
    end: int


class Definition(NamedTuple):
    """The name of a value, a block or an alias, where it is defined."""

    offset: int
    types: list[Type]
    """Of a value, or of each in a group such as `%x:2`. A broken statement gives none."""


class Statement:
    """An op with its results, a block's label, or the definition of an alias."""

    __slots__ = ("end", "is_broken", "kind", "name", "regions", "start", "symbol")

    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.is_broken = False
        self.name: Span | None = None
        """Of the op."""
        self.kind: type[Operation] | None = None
        self.symbol: str | None = None
        """The one that the op defines."""
        self.regions: list[Scope] = []


class Scope:
    """A region from its `{` to its `}`, or the whole text."""

    __slots__ = ("default_dialect", "definitions", "end", "owner", "parent", "start", "statements")

    def __init__(self, start: int, parent: Scope | None = None, owner: Statement | None = None) -> None:
        self.start = self.end = start
        self.parent, self.owner = parent, owner
        self.default_dialect = "builtin"
        self.statements: list[Statement] = []
        self.definitions: dict[str, Definition] = {}
