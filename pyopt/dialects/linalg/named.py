"""Named ops: structured ops whose name implies their maps, iterators and body."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any, ClassVar, Self

from pyopt.define import Body, Operands, Results
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.linalg.attributes import PARALLEL, UNSIGNED, TypeFnAttr
from pyopt.dialects.linalg.forms import read_operands, spell_operands
from pyopt.dialects.linalg.operands import container, element_of, shape_of
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.structured import Maps, StructuredOp, YieldOp, tensor_types
from pyopt.ir import AffineMap, Attribute, Block, Error, Type, Value
from pyopt.support.caching import remembered
from pyopt.syntax import Node, Parser, Printer

MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
"""MLIR keeps the maps of some named ops in this attribute, which only the generic form shows. Nothing here reads it."""


class NamedOp(StructuredOp):
    """A structured op whose custom form has no body. The constructor makes the body and the result types."""

    inputs = Operands()
    outputs = Operands()
    result_tensors = Results()
    body = Body()

    rule = "_linalg_named"
    prints_by_signature = True
    arity: ClassVar[int]
    """The number of inputs."""

    def __init__(self, inputs: Value | Sequence[Value], outputs: Value | Sequence[Value], **properties: Any) -> None:
        inputs, outputs = ([each] if isinstance(each, Value) else each for each in (inputs, outputs))
        properties.setdefault("types", tensor_types(outputs))
        super().__init__(inputs, outputs, **properties)
        try:
            self.complete()
        except Error:
            self.erase()  # So that its operands do not count it as a user.
            raise

    @classmethod
    def build(cls, inputs: Value | Sequence[Value], outputs: Value | Sequence[Value], **properties: Any) -> Self:
        return cls(inputs, outputs, **properties)

    @property
    def input_count(self) -> int:
        """The number of inputs that this op must have."""
        return self.arity

    def argument_names(self, block: Block) -> Sequence[str]:
        """The body is not printed, so it must not use up the names that `-mlir-print-unique-ssa-ids` gives others."""
        return ()

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        """The new element of the output, from one element of each operand."""
        raise NotImplementedError

    def complete(self) -> None:
        """Adds what a newly made op lacks."""
        self.declaration.check_properties(self)
        self.verify_form()
        if not self.regions[0].blocks:
            block = self.regions[0].insert(Block([element_of(type) for type in self.operand_types]))
            scalars = ScalarBuilder(block, self.loc, self.attrs.get("cast") is TypeFnAttr(UNSIGNED))
            block.insert(YieldOp.create([self.compute(scalars, block.args)], loc=self.loc))

    def verify_form(self) -> None:
        if len(self.inputs) != self.input_count or len(self.outputs) != 1:
            raise self.error(
                f"expects {self.input_count} input(s) and 1 output, but has {len(self.inputs)} and {len(self.outputs)}"
            )

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        attrs = node.get("linalg_properties", {}) | node.attrs | cls.leading_attrs(node)
        inputs, outputs = read_operands(node, parser)
        return cls(inputs, outputs, types=node["linalg_results"], attrs=attrs, loc=node.loc)

    @classmethod
    def leading_attrs(cls, node: Node) -> dict[str, Attribute]:
        """The properties that the custom form writes outside the dictionary."""
        labels = {"indexing_maps": "linalg_maps", "kind": "linalg_kind"}
        return {key: node.get(label) for key, label in labels.items() if label in node}

    def print(self, printer: Printer) -> str:
        return self.spell_rest(printer, (SEGMENTS, MEMOIZED_MAPS))

    def spell_rest(self, printer: Printer, hidden: Container[str]) -> str:
        shown = printer.entries({key: attr for key, attr in self.attrs.items() if key not in hidden})
        return shown + spell_operands(self, printer) + printer.arrow(self.result_types)


@remembered
def pointwise_maps(types: tuple[Type, ...]) -> Maps:
    """The identity for each operand of the output's rank, and no subscripts for those of rank 0."""
    rank = len(shape_of(types[-1]))
    return tuple(AffineMap.of_dims(rank, range(rank if shape_of(type) else 0)) for type in types)


class PointwiseOp(NamedOp):
    """A named op with one parallel loop for each dimension of its output."""

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return pointwise_maps(tuple(self.operand_types))

    @property
    def iterator_types(self) -> Sequence[str]:
        return (PARALLEL,) * len(shape_of(self.operands[-1].type))


class FillOp(PointwiseOp, name="linalg.fill"):
    """Sets every element to a scalar."""

    arity = 1

    @property
    def value(self) -> Value:
        return self.operands[0]

    @property
    def output(self) -> Value:
        return self.operands[1]

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        return args[0]

    def verify_form(self) -> None:
        super().verify_form()
        if container(self.value.type):
            raise self.error("expected op with scalar input")
        if self.value.type is not (element := element_of(self.output.type)):
            raise self.error(
                f"expected fill value type ('{self.value.type}') to match output element type ('{element}')"
            )
