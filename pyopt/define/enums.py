"""Enumerations and sets of flags, as attributes and as kinds of property. Python sees their names as strings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from pyopt.define.kinds import Kind
from pyopt.define.registry import DialectAttr
from pyopt.ir import Attribute, IntegerAttr, Speller, Type, i64

if TYPE_CHECKING:
    from pyopt.syntax import Node


def _known(word: str, cases: Iterable[str], node: Node) -> str:
    if word not in cases:
        raise node.error(f"expected one of {', '.join(cases)}, but found '{word}'")
    return word


class EnumAttr(DialectAttr):
    """One of `cases`, as in `#vector.kind<add>`."""

    case: str
    cases: ClassVar[Sequence[str]]
    rule = '"<" NAME ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        return cls(_known(node.children[0].text, cls.cases, node))

    def spell(self, nested: Speller) -> str:
        return f"#{self.attr_name}<{self.case}>"


class FlagsAttr(DialectAttr):
    """Any of `cases`, as in `#arith.fastmath<nnan,ninf>`."""

    flags: frozenset[str]
    cases: ClassVar[Sequence[str]]
    all_name: ClassVar[str | None] = None
    """A name for all of the flags together."""
    separator: ClassVar[str] = ", "
    rule = '"<" NAME ("," NAME)* ">"'

    @classmethod
    def parse(cls, node: Node) -> Self:
        names = ["none", *cls.cases, *filter(None, [cls.all_name])]
        words = {_known(token.text, names, node) for token in node.children}
        return cls(frozenset(cls.cases if cls.all_name in words else words - {"none"}))

    def spell(self, nested: Speller) -> str:
        if self.all_name and len(self.flags) == len(self.cases):
            return f"#{self.attr_name}<{self.all_name}>"
        return f"#{self.attr_name}<{self.separator.join(case for case in self.cases if case in self.flags) or 'none'}>"


class Enum(Kind[str]):
    """A property that holds an `EnumAttr`. A format writes it `<add>`, or `add` if it is `bare`."""

    def __init__(self, attr: type[EnumAttr], bare: bool = False) -> None:
        self.is_stripped = True
        self.attr, self.bare, self.description = attr, bare, f"#{attr.attr_name}"
        self.rule = " | ".join(f'"{case}"' for case in attr.cases) if bare else f"{attr.rule} | DIALECT_ATTRIBUTE"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.attr)

    def unwrap(self, attr: EnumAttr) -> str:
        return attr.case

    def wrap(self, value: str) -> Attribute:
        assert value in self.attr.cases, value
        return self.attr(value)

    def read(self, node: Node) -> Attribute:
        if self.bare:
            return self.attr(node.text)
        return node.children[0] if isinstance(node.children[0], Attribute) else self.attr.parse(node)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        assert isinstance(attr, EnumAttr)
        return attr.case if self.bare else f"<{attr.case}>"


class Flags(Kind[frozenset[str]]):
    """A property that holds a `FlagsAttr`. A format writes it `<nsw, nuw>`."""

    def __init__(self, attr: type[FlagsAttr]) -> None:
        self.attr, self.description, self.rule = attr, f"#{attr.attr_name}", f"{attr.rule} | DIALECT_ATTRIBUTE"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, self.attr)

    def unwrap(self, attr: FlagsAttr) -> frozenset[str]:
        return attr.flags

    def wrap(self, value: Iterable[str]) -> Attribute:
        return self.attr(frozenset(value))

    def read(self, node: Node) -> Attribute:
        return node.children[0] if isinstance(node.children[0], Attribute) else self.attr.parse(node)

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return str(attr).removeprefix(self.description)


class IntEnum(Kind[str]):
    """A property stored as an integer, such as a predicate. A format writes its name."""

    def __init__(self, cases: Sequence[str] | Mapping[str, int], type: Type = i64) -> None:
        numbers = cases if isinstance(cases, Mapping) else {case: number for number, case in enumerate(cases)}
        self.attrs = {case: IntegerAttr(number, type) for case, number in numbers.items()}
        self.cases: dict[Attribute, str] = {attr: case for case, attr in self.attrs.items()}
        self.description = f"{type} that stands for one of {', '.join(cases)}"
        self.rule = " | ".join([*(f'"{case}"' for case in cases if case.isidentifier()), "string"])

    def accepts(self, attr: Attribute) -> bool:
        return attr in self.cases

    def unwrap(self, attr: Attribute) -> str:
        return self.cases[attr]

    def wrap(self, value: str) -> Attribute:
        return self.attrs[value]

    def read(self, node: Node) -> Attribute:
        return self.attrs[_known(node.children[0] if node.children else node.text, self.attrs, node)]

    def spell(self, attr: Attribute, nested: Speller) -> str:
        case = self.cases[attr]
        return case if case.isidentifier() else f'"{case}"'
