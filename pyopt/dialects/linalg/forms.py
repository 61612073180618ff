"""The `ins(...) outs(...)` that the custom forms of structured ops share."""

from __future__ import annotations

from pyopt.dialects.linalg.structured import StructuredOp
from pyopt.ir import Value
from pyopt.syntax import Node, Parser, Printer


def read_operands(node: Node, parser: Parser) -> tuple[list[Value], list[Value]]:
    return parser.typed_values(node.find("linalg_ins")), parser.typed_values(node.find("linalg_outs"))


def spell_operands(op: StructuredOp, printer: Printer) -> str:
    inputs, outputs = op.inputs, op.outputs
    ins = f" ins({printer.typed_values(inputs)})" if inputs else ""
    return f"{ins} outs({printer.typed_values(outputs)})" if outputs else ins
