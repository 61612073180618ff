"""The grammar files, and the part of them that one table needs."""

import os
import re
from functools import cache

from pyopt.ir.interned import Interned

LINKED_RULES = ("dictionary", "region", "type", "plain_type", "attribute")
"""Rules with tables of their own. Where one token could start several, the first listed wins."""
DISPATCHED = ("OPERATION", "DIALECT_TYPE", "DIALECT_ATTRIBUTE")
"""Placeholders whose first token says which table reads the rest."""
DECLARED = "__TOKEN"
"""Ends each terminal's name in a table's grammar, where Lark would take `SYMBOL` for the keyword `symbol` too."""

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_INSTALLED = os.path.join(_PACKAGE, "grammar")
FOLDER = _INSTALLED if os.path.isdir(_INSTALLED) else os.path.join(os.path.dirname(_PACKAGE), "grammar")

_TERMINAL = r"(?m)^([A-Z][A-Z_0-9]*): /(.*)/$"
_RULE = r"(?m)^(\??)([a-z_][a-z_0-9]*) *:(.*(?:\n[ \t]+\S.*)*)"
WORD = r'"(?:[^"\\]|\\.)*"|//.*|-> *\w+|[a-zA-Z_]\w*'


class Syntax(Interned):
    """What one table reads: `start`, a Lark expression over the shared rules, a dialect's file, and `rules`."""

    start: str
    dialect: str = ""
    rules: str = ""

    @property
    def scope(self) -> str:
        """All the Lark text that `start` can refer to."""
        return "\n".join([read_file("core"), read_file("common"), read_file(self.dialect), self.rules])


LINKED = {rule: Syntax(rule) for rule in LINKED_RULES}


@cache
def read_file(name: str) -> str:
    """The text of `grammar/NAME.lark`, or none where a dialect needs no rules of its own."""
    try:
        with open(os.path.join(FOLDER, f"{name}.lark"), encoding="utf-8") as file:
            return file.read()
    except FileNotFoundError:
        return ""


def terminals(text: str) -> dict[str, str]:
    """The regular expression of each named terminal."""
    return dict(re.findall(_TERMINAL, text))


def definitions(text: str) -> dict[str, tuple[str, str]]:
    """Each rule's modifier and right-hand side."""
    found: dict[str, tuple[str, str]] = {}
    for modifier, name, body in re.findall(_RULE, text):
        if name in found:
            raise ValueError(f"the grammar rule '{name}' is defined twice")
        found[name] = modifier, body
    return found


def standalone(syntax: Syntax) -> str:
    """A Lark grammar of just the rules that `syntax` reaches, with placeholders for the linked ones."""
    rules = definitions(syntax.scope)
    # The table of a linked rule starts with that rule's own definition.
    is_linked = syntax.start in LINKED_RULES and not syntax.dialect
    rules["start"] = "", rules[syntax.start][1] if is_linked else syntax.start
    reached, declared = ["start"], set()

    def refer(word: re.Match[str]) -> str:
        name = word[0].upper() if word[0] in LINKED_RULES else word[0]
        if name[0].isupper():
            name += DECLARED
            declared.add(name)
        elif name in rules and name not in reached:
            reached.append(name)
        return name

    lines = [f"{rules[name][0]}{name}: {re.sub(WORD, refer, rules[name][1])}" for name in reached]
    return "\n".join([*lines, *(f"%declare {name}" for name in sorted(declared)), ""])
