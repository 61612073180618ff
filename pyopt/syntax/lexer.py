"""Tokens, and the nodes that rules make of them."""

from __future__ import annotations

import re
from typing import Any

from pyopt.ir import Error, Region
from pyopt.ir.locations import Source, SourceOffset
from pyopt.syntax.grammar import read_file, terminals

_NAMED = ("VALUE", "NAME", "FLOAT", "INTEGER", "LONG_STRING", "STRING", "HASH_NAME", "BANG_NAME", "BLOCK", "SYMBOL")
KINDS = {name: kind for kind, name in enumerate(_NAMED, 1)}
VALUE, NAME, FLOAT, INTEGER, LONG_STRING, STRING, HASH_NAME, BANG_NAME, BLOCK, SYMBOL = KINDS.values()
PUNCTUATION, END = len(KINDS) + 1, len(KINDS) + 2

PATTERNS = terminals(read_file("core"))
_LONG_START = r'"0x[0-9a-fA-F]{8192}'
"""The grammar knows no `LONG_STRING`. It is the start of a `STRING` that may be a model's weights: see `LongString`."""
_PATTERNS = [*(PATTERNS.get(name, _LONG_START) for name in _NAMED), r"->|::|\.\.\.|\{-#|#-\}|[\s\S]", r"\Z"]
_SPACE = r"[ \t\r\n\0]*+(?>//[^\r\n]*+[ \t\r\n\0]*+)*+"
next_token = re.compile(f"{_SPACE}(?:{'|'.join(f'({pattern})' for pattern in _PATTERNS)})").match
"""Always matches. The number of the group that did is the token's kind."""


class Located(SourceOffset):
    __slots__ = ()

    @property
    def loc(self) -> SourceOffset:
        return SourceOffset(self.source, self.offset)

    def error(self, message: str) -> Error:
        return Error(message, self.loc)


class Token(Located):
    """What a named terminal such as `VALUE` matched. Literals leave no token."""

    __slots__ = ("text",)

    def __init__(self, source: Source, offset: int, text: str) -> None:
        self.source = source
        self.offset = offset
        self.text = text

    def integer(self) -> int:
        return parse_integer(self.text, self)

    def string(self) -> str:
        """The text that a string literal, name or `@symbol` stands for."""
        text = self.text.removeprefix("@")
        if not text.startswith('"'):
            return text
        if "\\" not in text:
            return text[1:-1]

        def unescape(escape: re.Match[bytes]) -> bytes:
            if len(escape[1]) == 2:
                return bytes([int(escape[1], 16)])
            if escape[1] not in _ESCAPES:
                raise self.error("unknown escape in string literal")
            return _ESCAPES[escape[1]]

        raw = re.sub(rb"\\([0-9a-fA-F]{2}|.)", unescape, text[1:-1].encode("utf-8", "surrogateescape"))
        return raw.decode("utf-8", "surrogateescape")


class LongString(Token):
    """A string that may have millions of characters. No pattern runs over it, and it is not copied unless asked for."""

    __slots__ = ("end",)

    def __init__(self, source: Source, offset: int) -> None:
        self.source, self.offset, text = source, offset, source.text
        self.end = text.find('"', offset + 1) + 1
        if not self.end or any(text.find(special, offset, self.end) >= 0 for special in "\\\n\v\f"):
            whole = re.compile(PATTERNS["STRING"]).match(text, offset)
            if whole is None:
                raise self.error("expected '\"' to end the string literal")
            self.end = whole.end()

    @property
    def text(self) -> str:  # type: ignore[override]
        return self.source.text[self.offset : self.end]


_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}


def parse_integer(text: str, at: Located) -> int:
    try:
        return int(text, 16) if "x" in text else int(text)
    except ValueError:
        raise at.error("integer literal has too many digits") from None


class Node(Located):
    """What a named rule matched. Its children are tokens, nodes, and the values of rules that have a reader."""

    __slots__ = ("children", "name")
    __iter__ = None  # Python would otherwise ask `__getitem__` for 0, 1, 2, ... for ever.

    def __init__(self, source: Source, offset: int, name: str, children: list[Any]) -> None:
        self.source = source
        self.offset = offset
        self.name = name
        self.children = children

    @property
    def text(self) -> str:
        """The first token, which tells the keywords of `"min" | "max"` apart."""
        token = next_token(self.source.text, self.offset)
        assert token and token.lastindex
        return token[token.lastindex]

    def all(self, name: str) -> list[Node]:
        return [child for child in self.children if type(child) is Node and child.name == name]

    def find(self, name: str) -> Node | None:
        for child in self.children:
            if type(child) is Node and child.name == name:
                return child
        return None

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def __getitem__(self, name: str) -> list[Any]:
        """The children of all the nodes of that name."""
        return [
            part for child in self.children if type(child) is Node and child.name == name for part in child.children
        ]

    def get(self, name: str, default: Any = None) -> Any:
        """The first child of the first node of that name."""
        child = self.find(name)
        return child.children[0] if child is not None and child.children else default

    @property
    def tokens(self) -> list[Token]:
        return [child for child in self.children if isinstance(child, Token)]

    @property
    def regions(self) -> list[Region]:
        return [child for child in self.children if type(child) is Region]

    @property
    def attrs(self) -> dict[str, Any]:
        """The entries of the dictionaries among the children, in a new dict."""
        return {key: attr for child in self.children if type(child) is dict for key, attr in child.items()}


def balanced_end(text: str, start: int, unclosed: set[int]) -> int | None:
    """The end of the brackets that open at `start`, as the body of an unknown type or attribute has them.

    `unclosed` gathers the offsets of brackets without an end, so that a reader that goes on seeks none twice.
    """
    if start in unclosed:
        return None
    opened: list[int] = []
    for piece in re.compile(r'->|[<(\[{>)\]}]|"(?>[^"\\\n]++|\\.)*+"|"').finditer(text, start):
        mark = piece[0]
        if mark in _CLOSERS:
            opened.append(piece.start())
        elif len(mark) == 1:
            if _CLOSERS[text[opened[-1]]] != mark:
                break
            opened.pop()
            if not opened:
                return piece.end()
    unclosed.update(opened)
    return None


_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
