"""Lane numbers, the hardware's vector scale, and printing."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    FLOAT,
    INDEX,
    INTEGER,
    STRING_ATTR,
    VECTOR,
    Bounds,
    Enum,
    HasValueBounds,
    InfersIntRange,
    IntRange,
    Op,
    OptionalOperand,
    OptionalProperty,
    Property,
    Pure,
    Range,
    Result,
)
from pyopt.dialects.vector.attributes import PrintPunctuationAttr
from pyopt.ir import WRITE, Effect, Value, bit_width
from pyopt.ir.attributes import quote
from pyopt.syntax import Node, Parser, Printer

_PUNCTUATION = Enum(PrintPunctuationAttr)


class StepOp(Pure, InfersIntRange, name="vector.step"):
    """The vector 0, 1, 2, ..."""

    result = Result(VECTOR.of_rank(1).of(INDEX))

    format = "attr-dict `:` type($result)"

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        type = self.result.vector_type
        return None if type.is_scalable else [IntRange.of_bits((0, type.count - 1), bit_width(type))]


class VectorScaleOp(Pure, HasValueBounds, name="vector.vscale"):
    """The factor by which the machine multiplies each scalable dimension."""

    res = Result(INDEX)

    format = "attr-dict"

    def result_names(self) -> Sequence[str]:
        return ["vscale"]

    def index_range(self, value: Value, bounds: Bounds) -> Range:
        return 1, None


class PrintOp(Op, name="vector.print"):
    """Writes a scalar, a vector or a string to standard output."""

    source = OptionalOperand(VECTOR | INTEGER | INDEX | FLOAT)
    punctuation = Property(_PUNCTUATION, default="newline")
    string_literal = OptionalProperty(STRING_ATTR, key="stringLiteral")

    rule = "_vector_print"

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> PrintOp:
        source = parser.value(*node.children[:2]) if node.tokens else None
        mark = node.find("vector_punctuation")
        punctuation = _PUNCTUATION.read(mark) if mark else None
        return cls(source, punctuation=punctuation, string_literal=node.get("vector_text"), attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        text = f" {printer.typed_values(self.operands)}" if self.operands else ""
        if self.string_literal is not None:
            text += f" str {quote(self.string_literal)}"
        if self.punctuation != "newline":
            text += f" punctuation <{self.punctuation}>"
        return text + printer.dictionary(self, ("punctuation", "stringLiteral"))
