"""Tables from a type or a name to an attribute."""

from __future__ import annotations

from typing import ClassVar, Self

from pyopt.define import DialectAttr
from pyopt.ir import Attribute, Speller, StringAttr, Type, TypeAttr
from pyopt.ir.attributes import quote
from pyopt.syntax import Node

Key = Type | str


def _key(attr: Attribute, node: Node) -> Key:
    if isinstance(attr, TypeAttr):
        return attr.type
    if isinstance(attr, StringAttr):
        return attr.text
    raise node.error(f"expected a type or a string as the key, but found '{attr}'")


def spell_key(key: Key, nested: Speller = str) -> str:
    return quote(key) if isinstance(key, str) else nested(key)


class DataLayoutEntryAttr(DialectAttr, name="dlti.dl_entry"):
    """A key and its value. In a table it is also written `key = value`."""

    key: Key
    value: Attribute

    rule = '"<" attribute "," attribute ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        key, value = node.children
        return cls(_key(key, node), value)

    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}<{spell_key(self.key, nested)}, {nested(self.value)}>"


class _Table(DialectAttr):
    entries: tuple[tuple[Key, Attribute], ...]

    rule = '"<" (dlti_entry ("," dlti_entry)*)? ">"'
    takes_types: ClassVar[bool] = True
    may_be_empty: ClassVar[bool] = False

    @classmethod
    def parse(cls, node: Node) -> Self:
        entries: dict[Key, Attribute] = {}
        for child in node.children:
            key, value = cls._read_entry(child)
            if key in entries:
                raise child.error(f"the key {spell_key(key)} is given twice")
            entries[key] = value
        if not entries and not cls.may_be_empty:
            raise node.error(f"'#{cls.attr_name}' needs at least one entry")
        return cls(tuple(entries.items()))

    @classmethod
    def _read_entry(cls, node: Node) -> tuple[Key, Attribute]:
        match node.children:
            case [DataLayoutEntryAttr() as entry]:
                key, value = entry.key, entry.value
            case [written, value]:
                key = _key(written, node)
            case _:
                raise node.error("expected 'key = value' or a '#dlti.dl_entry'")
        if key == "":
            raise node.error("a key cannot be empty")
        if isinstance(key, Type) and not cls.takes_types:
            raise node.error(f"the keys of '#{cls.attr_name}' are strings")
        return key, value

    def spell(self, nested: Speller) -> str:
        entries = ", ".join(f"{spell_key(key, nested)} = {nested(value)}" for key, value in self.entries)
        return f"#{self.attr_name}<{entries}>"


class MapAttr(_Table, name="dlti.map"):
    """Any facts."""

    may_be_empty = True


class DataLayoutSpecAttr(_Table, name="dlti.dl_spec"):
    """The sizes and alignments of types, the byte order, and the like."""

    may_be_empty = True


class TargetDeviceSpecAttr(_Table, name="dlti.target_device_spec"):
    """Facts about one device, such as the sizes of its caches."""

    takes_types = False


class TargetSystemSpecAttr(_Table, name="dlti.target_system_spec"):
    """A device spec for each device, by its name."""

    takes_types = False
    may_be_empty = True

    @classmethod
    def _read_entry(cls, node: Node) -> tuple[Key, Attribute]:
        key, value = super()._read_entry(node)
        if not isinstance(value, TargetDeviceSpecAttr):
            raise node.error(f"expected a '#dlti.target_device_spec' for {spell_key(key)}")
        return key, value


class FunctionPointerAlignmentAttr(DialectAttr, name="dlti.function_pointer_alignment"):
    """In bits. If it is `function_dependent`, it is also a multiple of the function's own alignment."""

    alignment: int
    function_dependent: bool

    rule = '"<" integer "," "function_dependent" "=" boolean ">"'

    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}<{self.alignment}, function_dependent = {str(self.function_dependent).lower()}>"
