"""A format may leave out the name of a type or attribute whose class is known: `<7>` for `!mod.int<7>`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.define.kinds import Attr
from pyopt.define.registry import DialectAttr
from pyopt.ir import Attribute, Speller

if TYPE_CHECKING:
    from pyopt.syntax import Node


def can_be_stripped(kind: type) -> bool:
    """Only a bracket cannot be taken for the start of something else."""
    return str(getattr(kind, "rule", "")).lstrip().startswith('"<"')


class StrippedAttr(Attr[DialectAttr]):
    """The kind of a property that is declared with the class of its attribute."""

    def __init__(self, kind: type[DialectAttr]) -> None:
        super().__init__(kind, f"#{kind.attr_name}")
        self.is_stripped = can_be_stripped(kind)
        if self.is_stripped:
            self.rule = f"({kind.rule}) | DIALECT_ATTRIBUTE"

    def read(self, node: Node) -> Attribute:
        return self.kind.parse(node) if node.text.startswith("<") else super().read(node)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return nested(attr).removeprefix(self.description if self.is_stripped else "")
