"""The custom form of the ops that have an enumeration among their properties."""

from __future__ import annotations

from typing import Any, Self

from pyopt.define import Enum
from pyopt.dialects.tosa.base import TosaOp
from pyopt.ir import UNIT, Attribute
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Node, Parser, Printer


class WithEnum(TosaOp):
    """Writes a property that is an enumeration as its bare case: `{nan_mode = IGNORE}`."""

    rule = "_tosa_with_enum"

    @classmethod
    def enums(cls) -> dict[str, Enum]:
        return {field.key: field.kind for field in cls.declaration.properties if isinstance(field.kind, Enum)}

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        attrs: dict[str, Attribute] = {}
        for entry in node.all("tosa_entry"):
            name, value, *_ = *entry.children, UNIT
            key = name.string() if name.text[0] == '"' else name.text
            if not key or key in attrs:
                raise name.error(f"duplicate key '{key}' in dictionary attribute" if key else "expected a name")
            attrs[key] = cls._read_case(key, value) if isinstance(value, Node) else value
        signature = node.children[-1]
        operands = parser.values(node.tokens, signature.inputs, node)
        return cls.create(operands, signature.results, cls.declaration.stored_defaults | attrs)

    @classmethod
    def _read_case(cls, key: str, word: Node) -> Attribute:
        kind = cls.enums().get(key)
        if kind is None:
            raise word.error(f"expected an attribute, as '{key}' is no enumeration of {cls.name}")
        if word.text not in kind.attr.cases:
            raise word.error(f"expected one of {', '.join(kind.attr.cases)}, but found '{word.text}'")
        return kind.wrap(word.text)

    def print(self, printer: Printer) -> str:
        enums, defaults = self.enums(), self.declaration.defaults
        attrs: dict[str, Any] = self.attrs
        entries = [
            f"{spell_name(key)} = {attr.case if key in enums else printer.spell(attr)}"
            for key, attr in sorted(attrs.items())
            if attr is not defaults.get(key)
        ]
        dictionary = f" {{{', '.join(entries)}}}" if entries else ""
        return f" {printer.values(self.operands)}{dictionary} : {printer.function_type(self.operands, self.results)}"
