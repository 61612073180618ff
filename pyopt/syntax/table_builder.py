"""Has Lark compile a piece of the grammar, and turns its LALR table into plain data."""

from __future__ import annotations

from typing import Any

from lark import Lark
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

from pyopt.syntax.grammar import DECLARED, Syntax, standalone, terminals


class _NoLexer(Lexer):
    """Lark wants a lexer, though only its table is used."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any) -> Any:
        raise NotImplementedError


def build_table(syntax: Syntax) -> tuple[Any, ...]:
    """`(start, states, reductions, patterns)`.

    A state maps a symbol to the next state, or to `~n` for reduction `n`. Literals are written `"text`.
    A reduction is its rule's name, its node's name, its length, and whether a lone child replaces the node.
    """
    lark = Lark(standalone(syntax), parser="lalr", lexer=_NoLexer, maybe_placeholders=False)
    table = lark.parser.parser._parse_table  # type: ignore[union-attr,unused-ignore]
    literals = {terminal.name: f'"{terminal.pattern.value}' for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    states = [
        {
            literals.get(symbol, str(symbol).removesuffix(DECLARED)): target if action is Shift else ~numbers[target]
            for symbol, (action, target) in sorted(table.states[state].items())
        }
        for state in range(len(table.states))
    ]
    reductions = [
        (str(rule.origin.name), str(rule.alias or rule.origin.name), len(rule.expansion), bool(rule.options.expand1))
        for rule in lark.rules
    ]
    used = {symbol for state in states for symbol in state}
    patterns = {name: pattern for name, pattern in terminals(syntax.scope).items() if name in used}
    return table.start_states["start"], states, reductions, patterns
