"""Directives that ops of several dialects share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyopt.ir import DYNAMIC, Value
from pyopt.syntax.format_elements import Directive
from pyopt.syntax.lexer import Node, Token

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer


def read_mixed(children: Sequence[Any]) -> tuple[list[Token], list[int]]:
    """The names in what `_mixed_values` matched, and the numbers with `DYNAMIC` where a name stood."""
    tokens = [child for child in children if isinstance(child, Token)]
    return tokens, [DYNAMIC if isinstance(child, Token) else child for child in children]


def spell_mixed(printer: Printer, values: Sequence[Value], static: Sequence[int]) -> str:
    dynamic = iter(values)
    return ", ".join([printer.value(next(dynamic)) if number == DYNAMIC else str(number) for number in static])


class DynamicIndexList(Directive):
    """`[%i, 4]`, for a field of operands and a dense array that has `DYNAMIC` where each goes."""

    rule = '"[" _mixed_values? "]"'

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        return read_mixed(node.children)

    @staticmethod
    def print(printer: Printer, values: Sequence[Value], static: Sequence[int]) -> str:
        return f"[{spell_mixed(printer, values, static)}]"


class ParenthesizedIndexList(Directive):
    """As `DynamicIndexList`, written `(%i, 4)`."""

    rule = '"(" _mixed_values? ")"'
    read = DynamicIndexList.read

    @staticmethod
    def print(printer: Printer, values: Sequence[Value], static: Sequence[int]) -> str:
        return f"({spell_mixed(printer, values, static)})"
