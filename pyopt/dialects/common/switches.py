"""What `cf.switch` and `llvm.switch` share, which is all but their text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Self

from pyopt.define import (
    DENSE_I32,
    INTEGER,
    Attr,
    Branch,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Successor,
    Successors,
)
from pyopt.define.layout import SEGMENTS
from pyopt.ir import Attribute, Block, DenseArray, DenseElements, IntegerType, Value, VectorType
from pyopt.syntax import Node, Parser, Printer

Edge = tuple[Block, Sequence[Value]]


class Switch(Branch, Pure):
    """Its `rule` gives the flag, its type, the default edge, and a node for each case with its number and edge."""

    flag = Operand(INTEGER)
    default_operands = Operands()
    case_operands = Operands()
    case_values = OptionalProperty(Attr(DenseElements, "integer elements attribute"))
    case_operand_segments = Property(DENSE_I32)
    default_destination = Successor()
    case_destinations = Successors()

    @classmethod
    def build(cls, flag: Value, default: Edge, cases: Sequence[tuple[int, Edge]]) -> Self:
        numbers, edges = [number for number, _ in cases], [edge for _, edge in cases]
        return cls(
            flag,
            default[1],
            [value for _, values in edges for value in values],
            case_values=DenseElements.of_raw(VectorType((len(cases),), flag.type), numbers) if cases else None,
            case_operand_segments=[len(values) for _, values in edges],
            default_destination=default[0],
            case_destinations=[block for block, _ in edges],
        )

    def successor_span(self, at: int) -> range:
        default = self.operand_span("default_operands")
        if at == 0:
            return default
        starts = _running_totals(self.attrs["case_operand_segments"])
        return range(default.stop + starts[at - 1], default.stop + starts[at])

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        if at == 0:
            self.default_operands = values
            return
        sizes, passed = list(self.case_operand_segments), list(self.case_operands)
        start = sum(sizes[: at - 1])
        passed[start : start + sizes[at - 1]] = values
        sizes[at - 1] = len(values)
        self.case_operands, self.case_operand_segments = passed, sizes

    def verify(self) -> None:
        values, sizes, count = self.case_values, self.case_operand_segments, len(self.successors) - 1
        if values and values.type.element is not self.flag.type:
            raise self.error(f"'flag' type ({self.flag.type}) should match case value type ({values.type.element})")
        if (values.type.count if values else 0) != count:
            raise self.error(f"number of case values should match number of case destinations ({count})")
        if len(sizes) != count or min(sizes, default=0) < 0 or sum(sizes) != len(self.case_operands):
            raise self.error("'case_operand_segments' must divide the case operands among the cases")
        self.verify_edges()

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        def edge(written: Node) -> Edge:
            return parser.block(written.children[0]), parser.typed_values(written.find("typed_values"))

        flag, type, default, *rest = node.children
        if not isinstance(type, IntegerType):
            raise node.error(f"the flag must be an integer, but got '{type}'")
        cases = [(case.children[0], edge(case.children[1])) for case in rest if isinstance(case, Node)]
        op = cls.build(parser.value(flag, type), edge(default), cases)
        op.attrs = node.attrs | op.attrs
        return op

    def spell_edge(self, printer: Printer, at: int) -> str:
        values = self.successor_operands(at)
        return printer.block(self.successors[at]) + (f"({printer.typed_values(values)})" if values else "")

    def spell_dictionary(self, printer: Printer) -> str:
        return printer.dictionary(self, (SEGMENTS, "case_values", "case_operand_segments"))


@lru_cache(maxsize=8)
def _running_totals(sizes: Attribute) -> list[int]:
    """Cached, since callers ask for each of a switch's many successors in turn."""
    assert isinstance(sizes, DenseArray)
    return [0, *accumulate(sizes.values)]
