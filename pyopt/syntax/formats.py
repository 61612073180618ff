"""Compiles an op's format string, once, to a Lark rule, a builder and a printer."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pyopt.define import DialectType, Op
from pyopt.define.fields import MANY, ONE, Field, Operands, Results, Stored, Typed
from pyopt.define.layout import SEGMENTS, Layout
from pyopt.ir import DenseArray, Region, Type, i32
from pyopt.syntax import format_elements as elements
from pyopt.syntax.format_elements import Element, Parts, TypeVariable, Variable
from pyopt.syntax.grammar import Syntax
from pyopt.syntax.lexer import Node

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

_WORDS = re.compile(r"`[^`]*`|\$\w+|[\w-]+|\S")


def _whole(field: Field[Any]) -> Field[Any]:
    """A stand-in for all the operands or all the results, as `operands` and `results` name them."""
    field.name = field.group
    return field


_WHOLE = {"operands": _whole(Operands()), "results": _whole(Results())}
_VARIABLES = {
    "operands": elements.OperandVariable,
    "regions": elements.RegionVariable,
    "successors": elements.SuccessorVariable,
}


class _FormatReader:
    """Turns the format's text into elements."""

    def __init__(self, kind: type[Op]) -> None:
        self.kind = kind
        self.words = _WORDS.findall(kind.format or "")[::-1]
        self.shown = {SEGMENTS}
        self.anchor: Element | None = None

    def accept(self, word: str) -> bool:
        return bool(self.words and self.words[-1] == word and self.words.pop())

    def expect(self, *words: str) -> None:
        for word in words:
            if not self.accept(word):
                raise ValueError(f"expected '{word}' in the format of {self.kind.name}")

    def sequence(self) -> list[Element]:
        found = []
        while self.words and self.words[-1] != ")":
            found.append(self.element())
            if self.accept("^"):
                self.anchor = found[-1]
        return found

    def element(self) -> Element:
        if self.words[-1][0] == "`":
            return elements.Literal(self.words.pop()[1:-1])
        if self.words[-1].startswith("attr-dict"):
            return elements.Dictionary(self.words.pop().endswith("keyword"), self.shown)
        if self.accept("("):
            return self.group()
        if self.accept("custom"):
            return self.custom()
        if self.accept("functional-type"):
            self.expect("(")
            inputs = TypeVariable(self.field())
            self.expect(",")
            results = TypeVariable(self.field())
            self.expect(")")
            return elements.FunctionalType(inputs, results)
        if self.accept("qualified"):
            self.expect("(")
            variable = self.variable(is_qualified=True)
            self.expect(")")
            return variable
        return self.variable()

    def group(self) -> Element:
        outer, self.anchor = self.anchor, None
        present, absent = self.sequence(), []
        anchor, self.anchor = self.anchor, outer
        self.expect(")")
        if self.accept(":"):
            self.expect("(")
            absent = self.sequence()
            self.expect(")")
        self.expect("?")
        if anchor is None:
            raise ValueError(f"an optional group in the format of {self.kind.name} has no anchor")
        return elements.Group(present, anchor, absent)

    def custom(self) -> Element:
        self.expect("<")
        directive = elements.DIRECTIVES[self.words.pop()]
        self.expect(">", "(")
        arguments, outputs = [], []
        while not self.accept(")"):
            if self.accept("ref"):
                self.expect("(")
                arguments.append(self.variable())
                self.expect(")")
            else:
                arguments.append(self.variable())
                outputs.append(arguments[-1])
            self.accept(",")
        return elements.Custom(directive, arguments, outputs)

    def variable(self, is_qualified: bool = False) -> Variable:
        if self.accept("type"):
            self.expect("(")
            field = self.field()
            self.expect(")")
            kind = self.stripped_class(field)
            return elements.StrippedTypeVariable(field, kind, is_qualified) if kind else TypeVariable(field)
        field = self.field()
        if isinstance(field, Stored):
            self.shown.add(field.key)
            return elements.PropertyVariable(field, is_qualified)
        return _VARIABLES[field.group](field)

    def stripped_class(self, field: Field[Any]) -> type[DialectType] | None:
        """That of the field, or of the one whose type it has."""
        if not isinstance(field, Typed):
            return None
        source = self.kind.declaration.fields.get(field.like or "") if not field.via else None
        return field.stripped or (source.stripped if isinstance(source, Typed) else None)

    def field(self) -> Field[Any]:
        word = self.words.pop()
        field = self.kind.declaration.fields.get(word[1:]) if word[0] == "$" else _WHOLE.get(word)
        if field is None:
            raise ValueError(f"unknown '{word}' in the format of {self.kind.name}")
        return field


class Format:
    def __init__(self, kind: type[Op]) -> None:
        self.kind = kind
        reader = _FormatReader(kind)
        self.sequence = sequence = reader.sequence()
        if reader.words:
            raise ValueError(f"unmatched ')' in the format of {kind.name}")
        self._labelled: dict[str, Element] = {}
        start = self._expression(sequence)
        rules = "".join(f"{label}: {element.rule}\n" for label, element in self._labelled.items())
        rules += "".join(dict.fromkeys(element.more_rules for element in self._labelled.values()))
        self.syntax = Syntax(start, kind.dialect, rules)
        self.print = elements.sequence_printer(sequence, elements.Spacing())

    def _expression(self, sequence: list[Element], anchor: Element | None = None) -> str:
        """The Lark expression for some elements. Each that carries data gets a rule of its own, as a label."""
        symbols: list[str] = []
        for element in sequence:
            if isinstance(element, elements.Literal):
                if element.text not in ("", " ", "\\n"):
                    symbols.append(f'"{element.text}"')
            elif isinstance(element, elements.Group):
                present, absent = self._expression(element.present, element.anchor), self._expression(element.absent)
                symbols.append(f"({present} | {absent})" if absent else f"({present})?")
            else:
                label = f"part{len(self._labelled)}"
                self._labelled[label] = element
                decides_group = anchor is not None and not symbols
                symbols.append(f"{label}?" if element.may_be_absent and not decides_group else label)
        return " ".join(symbols)

    def parse(self, node: Node, parser: Parser) -> Op:
        kind, declared = self.kind, self.kind.declaration
        parts = Parts(parser)
        for child in node.children:
            self._labelled[child.name].read(child, parts)
        items, types, attrs = parts.items, parts.types, declared.stored_defaults | parts.attrs
        if "operands" in items:
            items.update(_divide(items["operands"], declared.operands, node))
        counts = {field.name: len(items.setdefault(field.name, [])) for field in declared.operands.fields}
        if "operands" in types:
            types.update(_divide(types["operands"], declared.operands, node, counts))
        declared.infer(types, counts, attrs, node.loc)
        operands = [value for name in counts for value in parser.values(items[name], types.get(name, ()), node)]
        if declared.operands.has_segments:
            attrs[SEGMENTS] = DenseArray(i32, tuple(counts.values()))
        regions: list[Region] = []
        for field in declared.regions.fields:
            read = items.get(field.name, [])
            regions += map(kind.terminate, read) if kind.implicit_terminator else read
            if not read and field.arity == ONE:
                regions.append(Region())
        successors = [
            parser.block(token) for field in declared.successors.fields for token in items.get(field.name, ())
        ]
        op = kind.create(operands, (), attrs, regions, successors, node.loc)
        op.set_result_types(types["results"] if "results" in types else self._result_types(op, types))
        return op

    def _result_types(self, op: Op, types: dict[str, list[Type]]) -> list[Type]:
        declared = op.declaration
        if op.infers_types() and not all(field.name in types for field in declared.results.fields):
            declared.operands.check(op)
            declared.check_properties(op)
            declared.check_types(op, declared.operands)
            return list(op.infer_types())
        return [type for field in declared.results.fields for type in types.get(field.name, ())]


def _divide(items: list[Any], layout: Layout, node: Node, counts: dict[str, int] | None = None) -> dict[str, list[Any]]:
    """Shares out among the operand fields what was written for all of them together."""
    if counts is None:
        spare = max(0, len(items) - layout.fixed) // (layout.open or 1)
        counts = {
            field.name: 1 if field.arity == ONE else spare if field.arity == MANY else min(spare, 1)
            for field in layout.fields
        }
    if sum(counts.values()) != len(items):
        raise node.error(f"expected {sum(counts.values())} operands or their types, but found {len(items)}")
    rest = iter(items)
    return {name: [next(rest) for _ in range(count)] for name, count in counts.items()}


_FORMATS: dict[type[Op], Format] = {}


def compile_format(kind: type[Op]) -> Format:
    return _FORMATS.get(kind) or _FORMATS.setdefault(kind, Format(kind))
