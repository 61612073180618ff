"""Conditionals and loops. A value that they hand on may change its type for a compatible one."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    Body,
    InliningHost,
    Operand,
    Operands,
    Pure,
    RecursiveEffects,
    RegionSuccessor,
    Results,
    RunsOneRegion,
    Terminator,
)
from pyopt.dialects.common.structured import (
    WhileLoop,
    arrow_types,
    spell_assignments,
)
from pyopt.dialects.tosa.base import Inferred, Shape, TosaOp, may_be_equal, shape_of
from pyopt.dialects.tosa.types import ANY_TENSOR, BOOLS
from pyopt.ir import DYNAMIC, Block, Region, Value, element_type
from pyopt.syntax import Node, Parser, Printer


def common_shape(first: Shape | None, second: Shape | None) -> Shape | None:
    """What is known of a tensor that may have either shape."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple(a if a == b else DYNAMIC for a, b in zip(first, second))


class YieldOp(TosaOp, Terminator, Pure, name="tosa.yield"):
    """Ends a region, and hands tensors to the op around it."""

    inputs = Operands(ANY_TENSOR)

    format = "$inputs attr-dict `:` type($inputs)"


class ControlFlowOp(TosaOp, RecursiveEffects, InliningHost):
    output_list = Results(ANY_TENSOR)

    implicit_terminator = YieldOp

    def require_flow(self, what: str, sent: Sequence[Value], other: str, received: Sequence[Value]) -> None:
        if len(sent) != len(received):
            raise self.error(f"has {len(sent)} {what}s for {len(received)} {other}s")
        for at, (a, b) in enumerate(zip(sent, received)):
            fits = ANY_TENSOR(b.type) and element_type(a.type) is element_type(b.type)
            if not (fits and may_be_equal(shape_of(a), shape_of(b))):
                raise self.error(f"{what} #{at} has type '{a.type}', but {other} #{at} has type '{b.type}'")

    def require_condition(self, condition: Value) -> None:
        shape = shape_of(condition) or ()
        if not BOOLS(condition.type) or (DYNAMIC not in shape and {*shape} - {1}):
            raise self.error(f"expects its condition to be a tensor of one boolean, not '{condition.type}'")


class IfOp(ControlFlowOp, RunsOneRegion, name="tosa.cond_if"):
    """Runs the first region on the inputs if the condition is true, and else the second."""

    condition = Operand(BOOLS)
    input_list = Operands(ANY_TENSOR)
    then_graph = Body()
    else_graph = Body()

    rule = "_tosa_if"

    def successor_inputs(self, target: RegionSuccessor) -> Sequence[Value]:
        """Values that change their type on the way count as made by the op."""
        received = super().successor_inputs(target)
        senders = [self.input_list] if target else [region.entry.terminator.operands for region in self.regions]
        return received if all(a.type is b.type for sent in senders for a, b in zip(sent, received)) else ()

    def infer_shapes(self) -> Inferred:
        pairs = zip(self.then_graph.terminator.operands, self.else_graph.terminator.operands)
        return [common_shape(shape_of(first), shape_of(second)) for first, second in pairs]

    def verify_regions(self) -> None:
        self.require_condition(self.condition)
        for block in self.then_graph, self.else_graph:
            self.require_flow("input", self.input_list, "block argument", block.args)
            self.require_flow("yielded value", block.terminator.operands, "result", self.results)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> IfOp:
        has_inputs, signature = "tosa_if_inputs" in node, node.get("tosa_if_types")
        if has_inputs != (signature is not None):
            raise node.error("expected both a list of inputs and a list of their types, or neither")
        condition = parser.value(node.children[0], node.children[1 + has_inputs])
        inputs = parser.values(node["tosa_if_inputs"][1::2], signature.inputs if signature else (), node)
        types = signature.results if signature else arrow_types(node)
        return cls.create([condition, *inputs], types, node.attrs, [*node.regions, Region()][:2])

    def print(self, printer: Printer) -> str:
        head, types = f" {printer.value(self.condition)}", printer.spell(self.condition.type)
        if self.input_list:
            head += f" {spell_assignments(printer, self.then_graph.args, self.input_list)}"
            types += f" ({printer.types_of(self.input_list)})"
        regions = f"{printer.region(self.then_graph)} else {printer.region(self.else_graph)}"
        return f"{head} : {types}{printer.arrow(self.result_types) or ' -> ()'} {regions}{printer.dictionary(self)}"


class WhileOp(ControlFlowOp, WhileLoop, name="tosa.while_loop"):
    """Runs its body on the values that it carries, for as long as the first region yields true for them."""

    input_list = Operands(ANY_TENSOR)
    cond_graph = Body()
    body_graph = Body()

    def loop_blocks(self) -> list[Block]:
        return [self.body_graph]

    def infer_shapes(self) -> Inferred:
        pairs = zip(self.input_list, self.body_graph.terminator.operands)
        return [common_shape(shape_of(first), shape_of(later)) for first, later in pairs]

    def verify_regions(self) -> None:
        self.require_flow("input", self.input_list, "result", self.results)
        for block in self.cond_graph, self.body_graph:
            self.require_flow("input", self.input_list, "block argument", block.args)
        self.require_flow("yielded value", self.body_graph.terminator.operands, "input", self.input_list)
        if len(conditions := self.cond_graph.terminator.operands) != 1:
            raise self.error(f"expects its first region to yield one condition, not {len(conditions)} values")
        self.require_condition(conditions[0])
