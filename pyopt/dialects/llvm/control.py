"""Branches, and the ops that tell LLVM what cannot happen."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from pyopt.define import (
    DENSE_I32,
    I1,
    SIGNLESS,
    STRING_ATTR,
    ArrayOf,
    Attr,
    Branch,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Successor,
    Successors,
    Terminator,
)
from pyopt.dialects.llvm.intrinsics import IntrinsicOp
from pyopt.ir import Block, DenseArray, DenseElements, IntegerType, Type, Value, VectorType
from pyopt.ir.attributes import quote
from pyopt.syntax import Node, Parser, Printer


def _edge(name: str) -> str:
    return f"${name} (`(` ${name}_operands^ `:` type(${name}_operands) `)`)?"


class BrOp(Branch, Pure, name="llvm.br"):
    dest_operands = Operands()
    dest = Successor()

    format = f"{_edge('dest')} attr-dict"

    def successor_span(self, at: int) -> range:
        return range(len(self.operands))

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        self.dest_operands = values

    def verify_signature(self) -> None:
        self.verify_edges()


class CondBrOp(Branch, Pure, name="llvm.cond_br"):
    condition = Operand(I1)
    true_dest_operands = Operands()
    false_dest_operands = Operands()
    branch_weights = OptionalProperty(DENSE_I32)
    true_dest = Successor()
    false_dest = Successor()

    format = (
        f"$condition (`weights` `(` $branch_weights^ `)`)? `,` {_edge('true_dest')} `,` {_edge('false_dest')} attr-dict"
    )

    def successor_span(self, at: int) -> range:
        return self.operand_span("false_dest_operands" if at else "true_dest_operands")

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        setattr(self, "false_dest_operands" if at else "true_dest_operands", values)

    def verify_signature(self) -> None:
        self.verify_edges()
        if self.branch_weights is not None and len(self.branch_weights) != 2:
            raise self.error("expects a weight for each successor")


Edge = tuple[Block, Sequence[Value]]


class SwitchOp(Branch, Pure, name="llvm.switch"):
    """Goes to the destination of the case that equals `value`, or to the default one."""

    value = Operand(SIGNLESS)
    default_operands = Operands()
    case_operands = Operands()
    case_values = OptionalProperty(Attr(DenseElements, "dense integer elements"))
    case_operand_segments = Property(DENSE_I32)
    default_destination = Successor()
    case_destinations = Successors()

    rule = 'VALUE ":" type "," llvm_edge "[" (llvm_case ("," llvm_case)*)? "]" dictionary?'

    @classmethod
    def of(cls, value: Value, default: Edge, cases: Sequence[tuple[int, Edge]]) -> SwitchOp:
        numbers = [number for number, _ in cases]
        return cls(
            value,
            default[1],
            [operand for _, (_, operands) in cases for operand in operands],
            case_values=DenseElements.of_raw(VectorType((len(cases),), value.type), numbers) if cases else None,
            case_operand_segments=[len(operands) for _, (_, operands) in cases],
            default_destination=default[0],
            case_destinations=[block for _, (block, _) in cases],
        )

    @property
    def numbers(self) -> list[int]:
        return self.case_values.integers() if self.case_values else []

    def successor_span(self, at: int) -> range:
        bounds = _bounds(1 + len(self.default_operands), self.attrs["case_operand_segments"])
        return range(bounds[at - 1], bounds[at]) if at else range(1, bounds[0])

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        if at == 0:
            self.default_operands = values
            return
        span, sizes = self.successor_span(at), list(self.case_operand_segments)
        sizes[at - 1] = len(values)
        self.case_operands = [
            *self.operands[1 + len(self.default_operands) : span.start],
            *values,
            *self.operands[span.stop :],
        ]
        self.case_operand_segments = sizes

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> SwitchOp:
        def edge(node: Node) -> Edge:
            return parser.block(node.children[0]), parser.typed_values(node.find("typed_values"))

        token, type, default = node.children[:3]
        if not isinstance(type, IntegerType):
            raise node.error(f"expected an integer to switch on, but got '{type}'")
        cases = [(case.children[0], edge(case.children[1])) for case in node.all("llvm_case")]
        op = cls.of(parser.value(token, type), edge(default), cases)
        op.attrs = node.attrs | op.attrs
        return op

    def print(self, printer: Printer) -> str:
        def edge(at: int) -> str:
            operands = self.successor_operands(at)
            return printer.block(self.successors[at]) + (f"({printer.typed_values(operands)})" if operands else "")

        cases = ",".join(f"{printer.newline}  {number}: {edge(at)}" for at, number in enumerate(self.numbers, 1))
        attrs = printer.dictionary(self, ("operandSegmentSizes", "case_values", "case_operand_segments"))
        return f" {printer.typed_values([self.value])}, {edge(0)} [{cases}{printer.newline}]{attrs}"

    def verify_signature(self) -> None:
        values, sizes = self.case_values, self.case_operand_segments
        if values and values.type.element is not self.value.type:
            raise self.error("expects case value type to match condition value type")
        if not (values.type.count if values else 0) == len(sizes) == len(self.case_destinations):
            raise self.error("expects number of case values to match number of case destinations")
        if min(sizes, default=0) < 0 or sum(sizes) != len(self.case_operands):
            raise self.error("has case operands that do not divide as 'case_operand_segments' says")
        self.verify_edges()


@lru_cache(maxsize=16)
def _bounds(start: int, segments: DenseArray) -> list[int]:
    return list(accumulate(segments.values, initial=start))


class UnreachableOp(Terminator, name="llvm.unreachable"):
    format = "attr-dict"


class TrapOp(IntrinsicOp, name="llvm.intr.trap"):
    """Ends the program at once."""

    format = "attr-dict"


class DebugTrapOp(IntrinsicOp, name="llvm.intr.debugtrap"):
    """Stops in the debugger."""

    format = "attr-dict"


class AssumeOp(IntrinsicOp, name="llvm.intr.assume"):
    """Promises that `cond` holds, and what each bundle says, such as `"align"(%pointer, %bytes)`."""

    cond = Operand(I1)
    op_bundle_operands = Operands()
    op_bundle_sizes = Property(DENSE_I32, default=())
    op_bundle_tags = OptionalProperty(ArrayOf(STRING_ATTR))

    rule = 'VALUE ("[" (llvm_bundle ("," llvm_bundle)*)? "]")? ":" type dictionary?'

    @classmethod
    def of(cls, cond: Value, bundles: Sequence[tuple[str, Sequence[Value]]]) -> AssumeOp:
        operands = [value for _, values in bundles for value in values]
        sizes, tags = [len(values) for _, values in bundles], [tag for tag, _ in bundles]
        return cls(cond, operands, op_bundle_sizes=sizes, op_bundle_tags=tags or None)

    @property
    def bundles(self) -> list[tuple[str, Sequence[Value]]]:
        bounds = list(accumulate(self.op_bundle_sizes, initial=1))
        return [(tag, self.operands[bounds[at] : bounds[at + 1]]) for at, tag in enumerate(self.op_bundle_tags or ())]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> AssumeOp:
        type = next(child for child in node.children if isinstance(child, Type))
        bundles = [
            (each.children[0], parser.typed_values(each.find("typed_values"))) for each in node.all("llvm_bundle")
        ]
        op = cls.of(parser.value(node.children[0], type), bundles)
        op.attrs = node.attrs | op.attrs
        return op

    def print(self, printer: Printer) -> str:
        bundles = ", ".join(
            f"{quote(tag)}({printer.typed_values(values) if values else ''})" for tag, values in self.bundles
        )
        attrs = printer.dictionary(self, ("op_bundle_sizes", "op_bundle_tags"))
        return f" {printer.value(self.cond)}{f' [{bundles}]' if bundles else ''} : i1{attrs}"

    def verify_signature(self) -> None:
        sizes = self.op_bundle_sizes
        if (
            len(sizes) != len(self.op_bundle_tags or ())
            or min(sizes, default=0) < 0
            or sum(sizes) != len(self.op_bundle_operands)
        ):
            raise self.error("requires a tag and a size for each operand bundle")
