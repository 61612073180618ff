"""Structured ops whose maps follow from their operands' ranks and a list of dimensions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from pyopt.define import DENSE_I64, Body, Operand, Operands, Property, Results, registry
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.forms import read_operands, spell_operands
from pyopt.dialects.linalg.generic import BodyBuilder, make_body
from pyopt.dialects.linalg.operands import container, element_of, shape_of
from pyopt.dialects.linalg.structured import StructuredOp, YieldOp, tensor_types
from pyopt.ir import AffineMap, Attribute, Block, Operation, Region, Value
from pyopt.syntax import Argument, Node, Parser, Printer


def inverse(permutation: Sequence[int]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)


def is_permutation(numbers: Sequence[int]) -> bool:
    return sorted(numbers) == list(range(len(numbers)))


class Primitive(StructuredOp):
    """Has only tensors or only memrefs as operands, and does not write its result types."""

    output_name = "init"
    result_name: ClassVar[str]

    def result_names(self) -> Sequence[str]:
        return [self.result_name] if self.results else ()

    def verify_form(self) -> None:
        for at, type in enumerate(self.operand_types):
            if not container(type):
                raise self.error(f"operand #{at} must be a ranked tensor or memref, but got '{type}'")

    def verify_dimensions(self, dimensions: Sequence[int], rank: int) -> None:
        if not all(0 <= dim < rank for dim in dimensions):
            raise self.error(f"dimensions {list(dimensions)} should be in the range [0, {rank - 1}]")
        if len(set(dimensions)) != len(dimensions):
            raise self.error(f"dimensions {list(dimensions)} should be distinct")

    def verify_shape(self, value: Value, expected: Sequence[int]) -> None:
        shaped = container(value.type)
        assert shaped is not None
        if shaped.shape != tuple(expected):
            wanted = shaped.replace_fields(shape=tuple(expected), layout=None)
            raise self.error(
                f"expected operand #{self.operands.index(value)} to be shaped as '{wanted}', got '{shaped}'"
            )


class PayloadOp(Primitive):
    """Has a body, which the custom form shortens to the name of its one op where it can."""

    @staticmethod
    def payload_operands(args: Sequence[Value]) -> list[Value]:
        """The operands that the short form gives the op."""
        raise NotImplementedError

    @classmethod
    def region_arguments(cls, node: Node, index: int) -> Sequence[Argument]:
        return node["linalg_arguments"]

    @classmethod
    def read_body(cls, node: Node, parser: Parser, operands: Sequence[Value]) -> Region:
        payload = node.find("linalg_payload")
        if payload is None:
            return node.regions[0]
        name = payload.tokens[0]
        kind = registry.find_op(name.text)
        if kind is None:
            raise name.error(f"custom op '{name.text}' is unknown")
        block = Block([element_of(operand.type) for operand in operands], name.loc)
        attrs = kind.declaration.stored_defaults | payload.attrs
        op = kind.create(cls.payload_operands(block.args), [block.args[-1].type], attrs, loc=name.loc)
        block.insert(op)
        block.insert(YieldOp.create(op.results, loc=name.loc))
        return Region(block)

    @property
    def payload(self) -> Operation | None:
        """The body's one op, if the short form can stand for the body."""
        op, end = self.body.first, self.body.terminator
        if op is None or op.next is not end or op.regions or not op.is_registered or len(op.results) != 1:
            return None
        fits = op.operands and op.operands == self.payload_operands(self.body.args) and end.operands == [op.result]
        return op if fits else None

    def spell(self, printer: Printer, middle: str = "") -> str:
        text = spell_operands(self, printer) + middle + printer.entries(self.discardable_attrs)
        if payload := self.payload:
            return f" {{ {payload.name}{printer.entries(_shown_attrs(payload))} }}{text}"
        outer = printer.newline
        printer.newline += "  "
        arguments = ", ".join(map(printer.argument, self.body.args))
        text += f"{printer.newline}({arguments}) {printer.region(self.body, arguments=False)}"
        printer.newline = outer
        return text


def _shown_attrs(op: Operation) -> dict[str, Attribute]:
    return {key: attr for key, attr in op.attrs.items() if key != "fastmath" or getattr(attr, "flags", True)}


def _as_block(operands: Sequence[Value], body: Block | Region | BodyBuilder) -> Block | Region:
    return body if isinstance(body, Block | Region) else make_body(operands, body)


class MapOp(PayloadOp, name="linalg.map"):
    """Computes each element from the elements at the same place in inputs of the same shape."""

    inputs = Operands()
    init = Operand()
    result_tensors = Results()
    body = Body()

    rule = "_linalg_map"
    result_name = "mapped"

    @classmethod
    def build(cls, inputs: Sequence[Value], init: Value, body: Block | Region | BodyBuilder) -> MapOp:
        return cls(inputs, init, body=_as_block([*inputs, init], body), types=tensor_types([init]))

    @property
    def outputs(self) -> Sequence[Value]:
        return self.operands[-1:]

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return (AffineMap.identity(self.num_loops),) * len(self.operands)

    @property
    def iterator_types(self) -> Sequence[str]:
        return (PARALLEL,) * len(shape_of(self.operands[-1].type))

    @staticmethod
    def payload_operands(args: Sequence[Value]) -> list[Value]:
        return list(args[:-1])

    def verify_form(self) -> None:
        super().verify_form()
        for value in self.inputs:
            self.verify_shape(value, shape_of(self.init.type))

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> MapOp:
        inputs, outputs = read_operands(node, parser)
        if len(outputs) != 1:
            raise node.error("'linalg.map' op expects one output")
        operands = inputs + outputs
        return cls.create(operands, tensor_types(outputs), node.attrs, [cls.read_body(node, parser, operands)])

    def print(self, printer: Printer) -> str:
        return self.spell(printer)


class ReduceOp(PayloadOp, name="linalg.reduce"):
    """Combines the inputs' elements along `dimensions` into the outputs."""

    inputs = Operands()
    inits = Operands()
    result_tensors = Results()
    dimensions = Property(DENSE_I64)
    body = Body()

    rule = "_linalg_reduce"
    result_name = "reduced"
    equal_segments = True

    @classmethod
    def build(
        cls,
        inputs: Sequence[Value],
        inits: Sequence[Value],
        dimensions: Sequence[int],
        body: Block | Region | BodyBuilder,
    ) -> ReduceOp:
        block = _as_block([*inputs, *inits], body)
        return cls(inputs, inits, dimensions=dimensions, body=block, types=tensor_types(inits))

    @property
    def outputs(self) -> Sequence[Value]:
        return self.inits

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        identity, count = AffineMap.identity(self.num_loops), len(self.inits)
        return (identity,) * count + (identity.drop_results(self.dimensions),) * count

    @property
    def iterator_types(self) -> Sequence[str]:
        rank = len(shape_of(self.operands[0].type))
        return [REDUCTION if dim in self.dimensions else PARALLEL for dim in range(rank)]

    @staticmethod
    def payload_operands(args: Sequence[Value]) -> list[Value]:
        return [args[-1], *args[:-1]]

    def verify_form(self) -> None:
        super().verify_form()
        if not self.operands:
            raise self.error("expects at least one input")
        shape = shape_of(self.operands[0].type)
        self.verify_dimensions(self.dimensions, len(shape))
        if list(self.dimensions) != sorted(self.dimensions):
            raise self.error("attribute 'dimensions' should be in increasing order")
        for value, init in zip(self.inputs, self.inits):
            self.verify_shape(value, shape)
            self.verify_shape(init, [size for dim, size in enumerate(shape) if dim not in self.dimensions])

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ReduceOp:
        inputs, inits = read_operands(node, parser)
        if len(inputs) != len(inits):
            raise node.error("'linalg.reduce' op expects as many inputs as outputs")
        attrs = node.attrs | {"dimensions": _read_list(node, "linalg_dimensions")}
        return cls.create(inputs + inits, tensor_types(inits), attrs, [cls.read_body(node, parser, inputs + inits)])

    def print(self, printer: Printer) -> str:
        return self.spell(printer, f" dimensions = {list(self.dimensions)} ")


def _read_list(node: Node, label: str) -> Attribute:
    numbers = node.find(label)
    assert numbers is not None
    return DENSE_I64.read(numbers)


class Rearrangement(Primitive):
    """Copies its input's elements to other places, which one list of dimensions describes."""

    input = Operand()
    init = Operand()
    result_tensors = Results()
    body = Body()

    key: ClassVar[str]
    """The name of that list."""

    def __init__(self, input: Value, init: Value, **properties: Any) -> None:
        properties.setdefault("types", tensor_types([init]))
        properties.setdefault("body", make_body([input, init], lambda _, args: args[0]))
        super().__init__(input, init, **properties)

    @classmethod
    def build(cls, input: Value, init: Value, dimensions: Sequence[int]) -> Self:
        return cls(input, init, **{cls.key: dimensions})

    @property
    def inputs(self) -> Sequence[Value]:
        return self.operands[:1]

    @property
    def outputs(self) -> Sequence[Value]:
        return self.operands[1:]

    @property
    def iterator_types(self) -> Sequence[str]:
        return (PARALLEL,) * len(shape_of(self.init.type))

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        inputs, outputs = read_operands(node, parser)
        if len(inputs) != 1 or len(outputs) != 1:
            raise node.error(f"'{cls.name}' op expects one input and one output")
        op = cls(*inputs, *outputs, attrs=node.attrs | {cls.key: _read_list(node, f"linalg_{cls.key}")})
        op.body.terminator.loc = node.loc
        return op

    def print(self, printer: Printer) -> str:
        listed = f" {self.key} = {list(getattr(self, self.key))} "
        return spell_operands(self, printer) + listed + printer.entries(self.discardable_attrs)


class TransposeOp(Rearrangement, name="linalg.transpose"):
    """Dimension `i` of the output is dimension `permutation[i]` of the input."""

    permutation = Property(DENSE_I64)

    rule = "_linalg_transpose"
    result_name = "transposed"
    key = "permutation"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        rank = len(self.permutation)
        return AffineMap.of_dims(rank, inverse(self.permutation)), AffineMap.identity(rank)

    def verify_form(self) -> None:
        super().verify_form()
        shape = shape_of(self.input.type)
        if not is_permutation(self.permutation):
            raise self.error("permutation is not valid")
        if len(self.permutation) != len(shape):
            raise self.error(
                f"size of permutation {len(self.permutation)} does not match the argument rank {len(shape)}"
            )
        self.verify_shape(self.init, [shape[dim] for dim in self.permutation])


class BroadcastOp(Rearrangement, name="linalg.broadcast"):
    """Repeats the input along the output's `dimensions`."""

    dimensions = Property(DENSE_I64)

    rule = "_linalg_broadcast"
    result_name = "broadcasted"
    key = "dimensions"

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        identity = AffineMap.identity(self.num_loops)
        return identity.drop_results(self.dimensions), identity

    def verify_form(self) -> None:
        super().verify_form()
        shape = shape_of(self.init.type)
        self.verify_dimensions(self.dimensions, len(shape))
        self.verify_shape(self.input, [size for dim, size in enumerate(shape) if dim not in self.dimensions])
