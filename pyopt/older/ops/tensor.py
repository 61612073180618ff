"""Older ops on tensors."""

from __future__ import annotations

from pyopt.define import RANKED_TENSOR, Operand, Operands, Result
from pyopt.dialects import tensor
from pyopt.ir import Builder, Operation, ShapedType, TensorType, element_type
from pyopt.older.catalog import OlderOp, repairs
from pyopt.older.ops.reshapes import ExpandShape
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser


class TensorExpandShape(ExpandShape, names="tensor.expand_shape"):
    src = Operand(RANKED_TENSOR)
    result = Result(RANKED_TENSOR)

    today, dim_op = tensor.ExpandShapeOp, tensor.DimOp


class FromElements(OlderOp, names="tensor.from_elements"):
    """The elements could stand in parentheses, and the type could be theirs."""

    elements = Operands()
    result = Result(RANKED_TENSOR)

    rule = '("(" _values? ")" | _values) dictionary? ":" type'
    is_doubtful = True

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> FromElements:
        type = node.children[-1]
        whole = type if isinstance(type, ShapedType) else TensorType((len(node.tokens),), type)
        return cls(parser.values(node.tokens, element_type(type), node), type=whole, attrs=node.attrs)

    def upgrade(self, builder: Builder) -> Operation:
        return tensor.FromElementsOp(self.elements, type=self.result.type)


@repairs("tensor.pad")
def yield_of_linalg(op: Operation, rewriter: Rewriter) -> bool:
    """The op came from linalg, and ended with that dialect's terminator."""
    last = op.regions[0].entry.last if op.regions and op.regions[0].blocks else None
    if last is None or last.name != "linalg.yield" or last.results:
        return False
    return rewriter.move_to(last).replace(last, tensor.YieldOp.create(last.operands))
