"""Every table that the older parser can ask for, besides today's."""

from __future__ import annotations

from pyopt.older import catalog, spellings
from pyopt.older.parser import custom_syntax
from pyopt.syntax.grammar import Syntax


def older_syntaxes() -> list[Syntax]:
    catalog.SPELLINGS.load_all()
    ops = [custom_syntax(kind) for kinds in catalog.OLDER_OPS.values() for kind in kinds]
    others = [each.syntax for each in (*spellings.TYPES, *spellings.ATTRIBUTES, *spellings.DIALECT_ATTRIBUTES)]
    return list(dict.fromkeys([spellings.FILE, spellings.STATEMENT, *others, *filter(None, ops)]))
