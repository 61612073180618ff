"""Every table that the parser can ask for."""

from __future__ import annotations

from pyopt.define import registry
from pyopt.syntax.grammar import LINKED_RULES, Syntax
from pyopt.syntax.parser import op_syntax
from pyopt.syntax.tolerant.parser import IN_FILE, IN_REGION


def all_syntaxes() -> list[Syntax]:
    ops = [op_syntax(kind) for kind in list(registry.all_ops().values())]
    named = [
        Syntax(kind.rule, registry.dialect_of(name))
        for table in (registry.TYPES, registry.ATTRIBUTES)
        for name, kind in table.items()
    ]
    core = map(Syntax, (*LINKED_RULES, "file", "generic_operation"))
    return list(dict.fromkeys([*core, IN_FILE, IN_REGION, *named, *filter(None, ops)]))
