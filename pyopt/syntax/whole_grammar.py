"""All the tables' grammars joined into one, which stock Lark can build: `Lark(text, parser="lalr", start="file")`."""

from __future__ import annotations

import re
from collections import defaultdict

from pyopt.define import registry
from pyopt.syntax.grammar import DISPATCHED, WORD, Syntax, definitions, read_file, terminals
from pyopt.syntax.lexer import KINDS
from pyopt.syntax.parser import op_syntax


def _opaque_body(depth: int) -> str:
    """Lark's terminals cannot count brackets, so they nest to a fixed depth."""
    inner = f"|{_opaque_body(depth - 1)}" if depth else ""
    return rf'<(?>->|"(?:[^"\\]|\\.)*"|[^<>"]{inner})*+>'


_ENDING = rf"""
OPAQUE_BODY: /{_opaque_body(4)}/
%ignore /[ \t\r\n]+/
%ignore /\/\/[^\n]*/
"""


class _Joiner:
    """Gives the rules of each dialect and of each format names of their own."""

    def __init__(self) -> None:
        shared = f"{read_file('core')}\n{read_file('common')}"
        self.terminals = terminals(shared)
        self.rules: dict[str, str] = {}
        self.scopes: dict[str, dict[str, str]] = {
            "": {name: name.lower() for name in DISPATCHED} | {"OPERATION": "operation_body"}
        }
        self.define(shared, self.scopes[""])

    def define(self, text: str, names: dict[str, str]) -> None:
        """Where an op's own rule and a shared one both match, the op's wins, as a literal does over a placeholder."""
        for name, (modifier, body) in definitions(text).items():
            self.rules[f"{modifier}{names[name]}.1" if name in names else modifier + name] = _renamed(body, names)

    def scope(self, dialect: str) -> dict[str, str]:
        if dialect not in self.scopes:
            text = read_file(dialect)
            self.terminals |= terminals(text)
            self.scopes[dialect] = self.scopes[""] | {name: f"{name}__{dialect}" for name in definitions(text)}
            self.define(text, self.scopes[dialect])
        return self.scopes[dialect]

    def alternatives(self, rule: str, spellings: dict[Syntax, list[str]]) -> list[str]:
        """One for each distinct syntax, which starts with any of the names that have it."""
        found = []
        for syntax, names in spellings.items():
            own = f"{rule}__{re.sub('[^a-z0-9]+', '_', names[0].lower()).strip('_')}"
            scope = self.scope(syntax.dialect) | {name: f"{own}__{name}" for name in definitions(syntax.rules)}
            self.define(syntax.rules, scope)
            self.rules[f"{own}__name"] = " | ".join(f'"{name}"' for name in names)
            self.rules[own] = f"{own}__name" + (f" ({_renamed(syntax.start, scope)})" if syntax.start.strip() else "")
            found.append(own)
        return found


def _renamed(body: str, names: dict[str, str]) -> str:
    return re.sub(WORD, lambda word: names.get(word[0], word[0]), body).strip()


def whole_grammar() -> str:
    ops = dict(sorted(registry.all_ops().items()))
    prefixes = {kind.default_dialect for kind in ops.values()}
    spellings: dict[str, dict[Syntax, list[str]]] = defaultdict(lambda: defaultdict(list))
    short_names: set[str] = set()
    for name, kind in ops.items():
        if syntax := op_syntax(kind):
            spellings["operation"][syntax].append(name)
            short = name.partition(".")[2]
            if kind.dialect in prefixes and "." not in short and short not in short_names:
                short_names.add(short)
                spellings["operation"][syntax].append(short)
    for name, type in sorted(registry.TYPES.items()):
        spellings["type"][Syntax(type.rule, registry.dialect_of(name))].append(f"!{name}")
    for name, attribute in sorted(registry.ATTRIBUTES.items()):
        spellings["attribute"][Syntax(attribute.rule, registry.dialect_of(name))].append(f"#{name}")

    joiner = _Joiner()
    for rule, what, other in (
        ("operation_body", "operation", "STRING generic_operation"),
        ("dialect_type", "type", "BANG_NAME OPAQUE_BODY?"),
        ("dialect_attribute", "attribute", 'HASH_NAME (OPAQUE_BODY (":" type)?)?'),
    ):
        joiner.rules[rule] = "\n    | ".join([other, *joiner.alternatives(what, spellings[what])])
    # A terminal that is tried only where it is expected must come before the ordinary token that it starts with.
    lines = [f"{name}: {body}" for name, body in joiner.rules.items()]
    lines += [f"{name}{'' if name in KINDS else '.1'}: /{pattern}/" for name, pattern in joiner.terminals.items()]
    return "\n".join(lines) + _ENDING
