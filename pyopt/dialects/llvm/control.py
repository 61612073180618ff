"""Branches, and the ops that tell LLVM what cannot happen."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from pyopt.define import (
    DENSE_I32,
    I1,
    SIGNLESS,
    STRING_ATTR,
    ArrayOf,
    Branch,
    Carried,
    NeverReturns,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Successor,
)
from pyopt.dialects.common.switches import Switch
from pyopt.dialects.llvm.intrinsics import IntrinsicOp
from pyopt.ir import Type, Value
from pyopt.ir.attributes import quote
from pyopt.syntax import Node, Parser, Printer


def _edge(name: str) -> str:
    return f"${name} (`(` ${name}_operands^ `:` type(${name}_operands) `)`)?"


class BrOp(Branch, Pure, name="llvm.br"):
    dest_operands = Operands()
    _carried = Carried("loop_annotation")
    dest = Successor()

    format = f"{_edge('dest')} attr-dict"

    def successor_span(self, at: int) -> range:
        return range(len(self.operands))

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        self.dest_operands = values

    def verify(self) -> None:
        self.verify_edges()


class CondBrOp(Branch, Pure, name="llvm.cond_br"):
    condition = Operand(I1)
    true_dest_operands = Operands()
    false_dest_operands = Operands()
    branch_weights = OptionalProperty(DENSE_I32)
    _carried = Carried("loop_annotation")
    true_dest = Successor()
    false_dest = Successor()

    format = (
        f"$condition (`weights` `(` $branch_weights^ `)`)? `,` {_edge('true_dest')} `,` {_edge('false_dest')} attr-dict"
    )

    def successor_span(self, at: int) -> range:
        return self.operand_span("false_dest_operands" if at else "true_dest_operands")

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        setattr(self, "false_dest_operands" if at else "true_dest_operands", values)

    def verify(self) -> None:
        self.verify_edges()
        if self.branch_weights is not None and len(self.branch_weights) != 2:
            raise self.error("expects a weight for each successor")


class SwitchOp(Switch, name="llvm.switch"):
    """Goes to the destination of the case that equals `flag`, or to the default one."""

    flag = Operand(SIGNLESS)
    _carried = Carried("branch_weights")

    rule = 'VALUE ":" type "," llvm_edge "[" (llvm_case ("," llvm_case)*)? "]" dictionary?'

    @property
    def numbers(self) -> list[int]:
        return self.case_values.integers() if self.case_values else []

    def print(self, printer: Printer) -> str:
        default, *edges = (self.spell_edge(printer, at) for at in range(len(self.successors)))
        cases = ",".join(f"{printer.newline}  {number}: {edge}" for number, edge in zip(self.numbers, edges))
        attrs = self.spell_dictionary(printer)
        return f" {printer.typed_values([self.flag])}, {default} [{cases}{printer.newline}]{attrs}"


class UnreachableOp(NeverReturns, name="llvm.unreachable"):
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
    op_bundle_sizes = Property(DENSE_I32, default=()).encoded_as("required")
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

    def verify(self) -> None:
        sizes = self.op_bundle_sizes
        if (
            len(sizes) != len(self.op_bundle_tags or ())
            or min(sizes, default=0) < 0
            or sum(sizes) != len(self.op_bundle_operands)
        ):
            raise self.error("requires a tag and a size for each operand bundle")
