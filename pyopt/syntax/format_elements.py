"""The pieces that an op's format is made of. Each knows its grammar rule, how to read it, and how to print it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pyopt.define import ANY_ATTR, DialectType, Op
from pyopt.define.fields import MANY, ONE, Body, Field, Flag, Stored
from pyopt.define.layout import as_list
from pyopt.ir import UNIT, Attribute, Region, Type
from pyopt.syntax.lexer import Node

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer

Print = Callable[[Any, "Printer"], str]


class Parts:
    """What has been read of one op, by field name."""

    __slots__ = ("attrs", "items", "parser", "types")

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.items: dict[str, list[Any]] = {}
        self.types: dict[str, list[Type]] = {}
        self.attrs: dict[str, Attribute] = {}


class Spacing:
    """Decides, as upstream's formats do, whether a space goes before each piece."""

    def __init__(self) -> None:
        self.wanted, self.after_punctuation = True, False

    def before_literal(self, text: str) -> str:
        is_mark = len(text) == 1 or text == "->"
        hugs = is_mark and text[0] in (">)}]," if self.after_punctuation else "<>(){}[],")
        space = " " if self.wanted and not hugs else ""
        self.wanted, self.after_punctuation = (
            text not in ("<", "(", "{", "["),
            not (text[0].isalpha() or text[0] == "_"),
        )
        return space

    def before_variable(self) -> str:
        space = " " if self.wanted or not self.after_punctuation else ""
        self.wanted, self.after_punctuation = True, False
        return space


class Element:
    rule: str = ""
    """A Lark expression for the piece where it is present."""
    more_rules = ""
    """The definitions of rules that only `rule` uses."""
    may_be_absent = False

    def read(self, node: Node, parts: Parts) -> None:
        raise NotImplementedError

    def print(self, op: Op, printer: Printer) -> str:
        raise NotImplementedError

    def is_present(self, op: Op) -> bool:
        """For the anchor of an optional group."""
        return True

    def printer(self, spacing: Spacing) -> str | Print:
        space, print = spacing.before_variable(), self.print
        return (lambda op, printer: space + print(op, printer)) if space else print


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text

    def printer(self, spacing: Spacing) -> str | Print:
        if self.text == "\\n":
            spacing.wanted, spacing.after_punctuation = False, True
            return lambda op, printer: printer.newline
        if not self.text.strip():
            spacing.wanted, spacing.after_punctuation = False, not self.text
            return self.text
        return spacing.before_literal(self.text) + self.text


class Variable(Element):
    """A piece that stands for a field, and so can be given to a directive."""

    def __init__(self, field: Field[Any]) -> None:
        self.field, self.name = field, field.name
        self.may_be_absent = field.arity != ONE

    def get(self, op: Op) -> Any:
        return getattr(op, self.name)

    def put(self, parts: Parts, value: Any) -> None:
        parts.items[self.name] = as_list(self.field, value)

    def items(self, op: Op) -> list[Any]:
        return as_list(self.field, getattr(op, self.name))

    def is_present(self, op: Op) -> bool:
        return bool(self.items(op))

    def read(self, node: Node, parts: Parts) -> None:
        parts.items[self.name] = node.children

    def list_of(self, symbol: str) -> str:
        return f'{symbol} ("," {symbol})*' if self.field.arity == MANY else symbol


class OperandVariable(Variable):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.rule = self.list_of("VALUE")

    def print(self, op: Op, printer: Printer) -> str:
        return printer.values(self.items(op))


class SuccessorVariable(Variable):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.rule = self.list_of("BLOCK")

    def print(self, op: Op, printer: Printer) -> str:
        return ", ".join(map(printer.block, self.items(op)))


class RegionVariable(Variable):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.rule = self.list_of("region")

    def regions(self, op: Op) -> list[Region]:
        return [item.parent if isinstance(self.field, Body) else item for item in self.items(op)]

    def is_present(self, op: Op) -> bool:
        return any(region.blocks for region in self.regions(op))

    def print(self, op: Op, printer: Printer) -> str:
        def shows_terminator(region: Region) -> bool:
            last = region.entry.last if region.blocks and op.implicit_terminator else None
            return last is None or bool(last.operands or last.attrs or last.results or last.regions)

        return ", ".join(printer.region(region, terminator=shows_terminator(region)) for region in self.regions(op))


class TypeVariable(Variable):
    """`type($field)`."""

    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.rule = self.list_of("type")

    def get(self, op: Op) -> Any:
        types = [value.type for value in self.items(op)]
        return types if self.field.arity == MANY else next(iter(types), None)

    def put(self, parts: Parts, value: Any) -> None:
        parts.types[self.name] = as_list(self.field, value)

    def read(self, node: Node, parts: Parts) -> None:
        parts.types[self.name] = node.children

    def print(self, op: Op, printer: Printer) -> str:
        return printer.types_of(self.items(op))


class StrippedTypeVariable(TypeVariable):
    """`type($field)`, where the types are of one class. Each is read with or without its name."""

    def __init__(self, field: Field[Any], kind: type[DialectType], is_qualified: bool) -> None:
        super().__init__(field)
        self.kind, self.prefix = kind, "" if is_qualified else f"!{kind.type_name}"
        body = f"body_of_{field.name.lower()}"
        self.rule, self.more_rules = self.list_of(f"(type | {body})"), f"{body}: {kind.rule}\n"

    def read(self, node: Node, parts: Parts) -> None:
        parts.types[self.name] = [each if isinstance(each, Type) else self.kind.parse(each) for each in node.children]

    def print(self, op: Op, printer: Printer) -> str:
        return ", ".join(printer.spell(value.type).removeprefix(self.prefix) for value in self.items(op))


class PropertyVariable(Variable):
    def __init__(self, field: Stored[Any], is_qualified: bool = False) -> None:
        super().__init__(field)
        self.stored, self.kind = field, ANY_ATTR if is_qualified and field.kind.is_stripped else field.kind
        self.rule = "" if isinstance(field, Flag) else self.kind.rule
        self.may_be_absent = not field.is_required and not isinstance(field, Flag)

    def put(self, parts: Parts, value: Any) -> None:
        if value is not None:
            self.stored.store(parts.attrs, value)

    def is_present(self, op: Op) -> bool:
        return op.attrs.get(self.stored.key) not in (None, self.stored.default)

    def read(self, node: Node, parts: Parts) -> None:
        parts.attrs[self.stored.key] = self.kind.read(node) if self.rule else UNIT

    def print(self, op: Op, printer: Printer) -> str:
        attr = op.attrs.get(self.stored.key, self.stored.default)
        return "" if attr is None else self.kind.spell(attr, printer.spell)

    def printer(self, spacing: Spacing) -> str | Print:
        return super().printer(spacing) if self.rule else ""


class Dictionary(Element):
    """`attr-dict`: the attributes that the rest of the format does not show."""

    may_be_absent = True

    def __init__(self, keyword: bool, shown: set[str]) -> None:
        self.keyword, self.shown = keyword, shown
        self.rule = '"attributes" dictionary' if keyword else "dictionary"

    def read(self, node: Node, parts: Parts) -> None:
        parts.attrs = node.children[0] | parts.attrs

    def printer(self, spacing: Spacing) -> str | Print:
        spacing.after_punctuation = False
        return lambda op, printer: printer.dictionary(op, self.shown, self.keyword)


class FunctionalType(Element):
    """`functional-type($inputs, $results)`."""

    rule = "function_type"

    def __init__(self, inputs: TypeVariable, results: TypeVariable) -> None:
        self.inputs, self.results = inputs, results

    def read(self, node: Node, parts: Parts) -> None:
        parts.types[self.inputs.name] = list(node.children[0].inputs)
        parts.types[self.results.name] = list(node.children[0].results)

    def print(self, op: Op, printer: Printer) -> str:
        return printer.function_type(self.inputs.items(op), self.results.items(op))


DIRECTIVES: dict[str, type[Directive]] = {}


class Directive:
    """A piece of syntax that formats call as `custom<ClassName>($field, type($field), ref($field), ...)`.

    `read` gives one value for each argument but the `ref` ones: tokens for operands and successors, types, regions,
    and for properties their Python values. `print` gets every argument as the op's field has it.
    """

    rule: ClassVar[str]
    """A Lark expression, which may use the rules of the op's dialect."""
    may_be_absent: ClassVar[bool] = False
    """If so, `read` is not called where `rule` does not match."""

    def __init_subclass__(cls) -> None:
        DIRECTIVES[cls.__name__] = cls

    read: ClassVar[Callable[..., Sequence[Any]]]
    """A static method `(node, parser)`."""
    print: ClassVar[Callable[..., str]]
    """A static method `(printer, *arguments)`."""


class Custom(Element):
    def __init__(self, directive: type[Directive], arguments: list[Variable], outputs: list[Variable]) -> None:
        self.directive, self.arguments, self.outputs = directive, arguments, outputs
        self.rule, self.may_be_absent = directive.rule, directive.may_be_absent

    def is_present(self, op: Op) -> bool:
        return any(argument.is_present(op) for argument in self.outputs)

    def read(self, node: Node, parts: Parts) -> None:
        for output, value in zip(self.outputs, self.directive.read(node, parts.parser), strict=True):
            output.put(parts, value)

    def print(self, op: Op, printer: Printer) -> str:
        return self.directive.print(printer, *[argument.get(op) for argument in self.arguments])


class Group(Element):
    """`(... $anchor^ ...)?`, or `(...) : (...)?` with something else to write where the anchor is absent."""

    def __init__(self, present: list[Element], anchor: Element, absent: list[Element]) -> None:
        self.present, self.anchor, self.absent = present, anchor, absent

    def printer(self, spacing: Spacing) -> str | Print:
        present, absent = sequence_printer(self.present, spacing), sequence_printer(self.absent, spacing)
        is_present = self.anchor.is_present
        return lambda op, printer: present(op, printer) if is_present(op) else absent(op, printer)


def sequence_printer(elements: list[Element], spacing: Spacing) -> Print:
    pieces = [element.printer(spacing) for element in elements]
    return lambda op, printer: "".join([piece if isinstance(piece, str) else piece(op, printer) for piece in pieces])
