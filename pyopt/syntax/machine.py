"""Runs Lark's LALR tables over the text.

Each table reads one construct and stops at the first token that cannot go on with it. Where it expects a placeholder,
such as a type, it calls the method that reads one.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pyopt.ir import Error
from pyopt.ir.limits import MAX_NESTING
from pyopt.ir.locations import Source, SourceOffset
from pyopt.syntax import lexer
from pyopt.syntax.grammar import DISPATCHED, LINKED, LINKED_RULES, Syntax
from pyopt.syntax.lexer import LongString, Node, Token, next_token
from pyopt.syntax.table_store import load_table

ReaderT = TypeVar("ReaderT", bound=Callable[..., Any])

READERS: dict[str, Callable[[Node, Any], Any]] = {}


def reads(rule: str) -> Callable[[ReaderT], ReaderT]:
    """Registers `function(node, parser)` to give the value of a rule, in place of its node. None gives nothing."""

    def register(function: ReaderT) -> ReaderT:
        READERS[rule] = function
        return function

    return register


SKIP, KEEP, INLINE, REDUCE, LINK, MATCH, ACCEPT = range(7)
Action = tuple[Any, ...]
"""One of those codes and what it needs, as a plain tuple because the loop unpacks one for each token:

    SKIP or KEEP, next state                      take the token, and drop it or keep it
    MATCH, next state, pattern                    take the text that a terminal's pattern matches
    LINK, next state, method                      let a method of the parser read a placeholder
    INLINE or REDUCE, rule, length, name, inlines end a rule, and leave its parts or make a node of them
    ACCEPT                                        end the construct
"""

_PLACEHOLDERS = (*(rule.upper() for rule in LINKED_RULES), *DISPATCHED)
_NAMES = (lexer.VALUE, lexer.BLOCK)
_FIRST_KINDS = {
    "OPERATION": (lexer.NAME, lexer.STRING),
    "DIALECT_TYPE": (lexer.BANG_NAME,),
    "DIALECT_ATTRIBUTE": (lexer.HASH_NAME,),
}


class State:
    """A row of a table. It is turned into actions when the machine first comes to it, which for most is never."""

    __slots__ = ("actions", "expected", "gotos", "links", "otherwise", "patterns", "unread")

    def __init__(self, table: _Table, row: dict[str, int]) -> None:
        self.unread: tuple[_Table, dict[str, int]] | None = table, row
        self.actions: dict[str | int, Action] = {}
        """By a token's text or kind. What `links` and `otherwise` decide is remembered here too."""

    def read_row(self) -> State:
        if (unread := self.unread) is None:
            return self
        table, row = unread
        actions: dict[str | int, Action] = {}
        patterns: list[tuple[re.Pattern[str], Action]] = []
        links: list[tuple[str, Action]] = []
        gotos: dict[str, State] = {}
        otherwise: Action | None = None
        for symbol, target in row.items():
            if symbol[0] == '"':
                actions[symbol[1:]] = table.action(SKIP, target)
            elif symbol in lexer.KINDS:
                actions[lexer.KINDS[symbol]] = table.action(KEEP, target)
            elif symbol in _PLACEHOLDERS:
                links.append((symbol, table.action(LINK, target, f"read_{symbol.lower()}")))
            elif symbol in table.patterns:
                pattern = re.compile(table.patterns[symbol])
                patterns.append((pattern, table.action(MATCH, target, pattern)))
            elif symbol == "$END":
                otherwise = table.action(ACCEPT, target)
            else:
                gotos[symbol] = table[target]
        links.sort(key=lambda link: _PLACEHOLDERS.index(link[0]))
        self.patterns, self.links, self.gotos, self.otherwise = patterns, links, gotos, otherwise
        self.expected = [symbol for symbol in row if symbol != "$END" and symbol not in gotos]
        self.actions, self.unread = actions, None  # Last, so that another thread never sees half a state.
        return self

    def after(self, literal: str) -> State:
        """Where to go on from, for a caller that has read the first token itself."""
        state: State = self.actions[literal][1]
        return state


class _Table(dict[int, State]):
    def __init__(self, syntax: Syntax) -> None:
        self.start, self.rows, self.reductions, self.patterns = load_table(syntax)

    def __missing__(self, number: int) -> State:
        return self.setdefault(number, State(self, self.rows[number]))

    def action(self, shift: int, target: int, detail: object = None) -> Action:
        """A reduction for a negative `target`, and else the given kind of shift."""
        if target >= 0:
            return shift, self[target], detail
        rule, name, length, inlines = self.reductions[~target]
        return ACCEPT if rule == "start" else INLINE if name[0] == "_" else REDUCE, rule, length, name, inlines


@cache
def start_state(syntax: Syntax) -> State:
    table = _Table(syntax)
    return table[table.start].read_row()


class Machine:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.token = ""
        self.kind = self.start = self.end = self.consumed = 0
        self.names_read = 0
        """How many names of values and blocks there have been."""
        self.long_strings: list[LongString] = []
        self.advance(0)

    def advance(self, position: int) -> None:
        """Makes the token at or after `position` the current one."""
        match: Any = next_token(self.text, position)
        self.consumed = position
        self.kind = kind = match.lastindex
        self.token = match[kind]
        self.start, self.end = match.span(kind)

    def read_long_string(self, before: object = None) -> Token:
        self.long_strings.append(token := LongString(self.source, self.start))
        self.advance(token.end)
        return token

    def take(self) -> Token:
        if self.kind == lexer.LONG_STRING:
            return self.read_long_string()
        token = Token(self.source, self.start, self.token)
        self.advance(self.end)
        return token

    def run(self, state: State) -> Node:
        """Reads one construct. Gives a node of its parts."""
        source, text = self.source, self.text
        values: list[Any] = []
        # For each symbol read: the state before it, how many values there were, and where it starts.
        stack: list[tuple[State, int, int]] = []
        first = self.start
        while True:
            actions = state.actions
            action = actions.get(self.token) or actions.get(self.kind) or self.decide(state)
            code = action[0]
            if code <= KEEP:
                stack.append((state, len(values), self.start))
                if code == KEEP:
                    values.append(Token(source, self.start, self.token))
                    self.names_read += self.kind in _NAMES
                # This is `advance`, without the cost of a call.
                self.consumed = self.end
                match: Any = next_token(text, self.end)
                self.kind = kind = match.lastindex
                self.token = match[kind]
                self.start, self.end = match.span(kind)
                state = action[1]
            elif code <= REDUCE:
                _, rule, length, name, inlines = action
                if length:
                    if len(stack) > 4 * MAX_NESTING:
                        raise self.too_deep()
                    state, height, start = stack[-length]
                    if length > 1:
                        del stack[1 - length :]
                else:
                    height, start = len(values), self.start
                    stack.append((state, height, start))
                state = state.gotos[rule]
                if code == REDUCE and not (inlines and len(values) == height + 1):
                    value: Any = Node(source, start, name, values[height:])
                    if reader := READERS.get(name):
                        value = reader(value, self)
                    values[height:] = () if value is None else (value,)
            elif code == LINK:
                stack.append((state, len(values), self.start))
                _, state, method = action
                values.append(getattr(self, method)(values))
            elif code == MATCH:
                stack.append((state, len(values), self.start))
                _, state, pattern = action
                match = pattern.match(text, self.start)
                values.append(Token(source, self.start, match[0]))
                self.names_read += self.kind in _NAMES
                self.advance(match.end())
            else:
                return Node(source, first, "start", values)

    def decide(self, state: State) -> Action:
        """The action for a token that the state does not name, or in a state that is new."""
        if self.kind == lexer.LONG_STRING:
            self.kind = lexer.STRING
            on_string = self.decide(state)
            self.kind = lexer.LONG_STRING
            return (LINK, on_string[1], "read_long_string") if on_string[0] == KEEP else on_string
        if known := state.read_row().actions.get(self.token) or state.actions.get(self.kind):
            return known
        for pattern, on_match in state.patterns:
            if pattern.match(self.text, self.start):
                return on_match
        action = next((action for name, action in state.links if self.can_start(name)), None) or state.otherwise
        if action is None:
            raise self.unexpected(state.expected)
        if not state.patterns:
            state.actions[self.token if self.kind in (lexer.NAME, lexer.PUNCTUATION) else self.kind] = action
        return action

    def can_start(self, placeholder: str) -> bool:
        if placeholder in _FIRST_KINDS:
            return self.kind in _FIRST_KINDS[placeholder]
        state = start_state(LINKED[placeholder.lower()])
        return (
            self.token in state.actions
            or self.kind in state.actions
            or any(pattern.match(self.text, self.start) for pattern, _ in state.patterns)
            or any(self.can_start(name) for name, _ in state.links)
        )

    def error(self, message: str, offset: int | None = None) -> Error:
        return Error(message, SourceOffset(self.source, self.start if offset is None else offset))

    def too_deep(self) -> Error:
        return self.error(f"brackets, types and attributes may nest at most {MAX_NESTING} deep")

    def unexpected(self, expected: list[str]) -> Error:
        if self.token == '"':
            return self.error("expected '\"' to end the string literal")
        words = sorted({f"'{symbol[1:]}'" if symbol[0] == '"' else _describe(symbol) for symbol in expected})
        wanted = " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
        if self.kind == lexer.END:
            return self.error(f"expected {wanted}, but the input ends", self.consumed)
        # What is missing at the end of a line is reported there, not on the next.
        offset = self.consumed if self.consumed and "\n" in self.text[self.consumed : self.start] else self.start
        return self.error(f"expected {wanted}, but found {self.token[:40]!a}", offset)


def _describe(symbol: str) -> str:
    return _DESCRIPTIONS.get(symbol) or symbol.lower().replace("_", " ")


_DESCRIPTIONS = {
    "VALUE": "an SSA value",
    "NAME": "a name",
    "INTEGER": "an integer",
    "FLOAT": "a float",
    "NUMBERS": "a number",
    "STRING": "a string",
    "BLOCK": "a block name",
    "SYMBOL": "a symbol name",
    "HASH_NAME": "an alias",
    "BANG_NAME": "an alias",
    "OPERATION": "an operation",
    "REGION": "a region",
    "DICTIONARY": "an attribute dictionary",
    **dict.fromkeys(("TYPE", "PLAIN_TYPE", "SCALAR_TYPE", "DIALECT_TYPE"), "a type"),
    **dict.fromkeys(("ATTRIBUTE", "DIALECT_ATTRIBUTE"), "an attribute"),
}
