"""The structured op that spells out its maps, iterators and body."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from pyopt.define import MAP_ATTR, STRING_ATTR, ArrayOf, Body, Enum, Operands, OptionalProperty, Property, Results
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.linalg.attributes import IteratorTypeAttr
from pyopt.dialects.linalg.forms import read_operands, spell_operands
from pyopt.dialects.linalg.operands import element_of
from pyopt.dialects.linalg.structured import StructuredOp, YieldOp, tensor_types
from pyopt.ir import AffineMap, ArrayAttr, Attribute, Block, Builder, DenseArray, DictAttr, Region, Value, i32
from pyopt.support.caching import remembered
from pyopt.syntax import Node, Parser, Printer

MAPS = ArrayOf(MAP_ATTR)
_ITERATORS, _ITERATOR_NAMES = ArrayOf(Enum(IteratorTypeAttr)), ArrayOf(STRING_ATTR)
_TRAITS = ("doc", "indexing_maps", "iterator_types", "library_call")

BodyBuilder = Callable[[Builder, Sequence[Value]], Value | Sequence[Value]]
"""Inserts the scalar ops for one element of each operand, and gives what to yield."""


def make_body(operands: Iterable[Value], compute: BodyBuilder) -> Block:
    block = Block([element_of(operand.type) for operand in operands])
    yielded = compute(Builder(block), block.args)
    block.insert(YieldOp.create([yielded] if isinstance(yielded, Value) else yielded))
    return block


class GenericOp(StructuredOp, name="linalg.generic"):
    """Any structured op."""

    inputs = Operands()
    outputs = Operands()
    result_tensors = Results()
    indexing_maps = Property(MAPS)
    iterator_types = Property(_ITERATORS)
    doc = OptionalProperty(STRING_ATTR)
    library_call = OptionalProperty(STRING_ATTR)
    body = Body()

    rule = "_linalg_generic"
    prints_by_signature = True

    @classmethod
    def build(
        cls,
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        maps: Iterable[AffineMap],
        iterators: Iterable[str],
        body: Block | Region | BodyBuilder | None = None,
    ) -> GenericOp:
        """`body` is a block or region that belongs to no op, or a `BodyBuilder`. Without one, the block is empty."""
        if body is None:
            body = Block([element_of(operand.type) for operand in (*inputs, *outputs)])
        elif not isinstance(body, Block | Region):
            body = make_body((*inputs, *outputs), body)
        attrs = {
            "indexing_maps": ArrayAttr(tuple(maps)),
            "iterator_types": _ITERATORS.wrap(iterators),
            SEGMENTS: DenseArray(i32, (len(inputs), len(outputs))),
        }
        region = Region(body) if isinstance(body, Block) else body
        return cls.create([*inputs, *outputs], tensor_types(outputs), attrs, [region])

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> GenericOp:
        traits = node.children[0]
        if not isinstance(traits, DictAttr):
            raise node.error("expected a dictionary of indexing_maps and iterator_types")
        attrs = traits.as_dict() | node.attrs
        iterators = _iterators_named(attrs.get("iterator_types"))
        if iterators is None:
            raise node.error('expected iterator_types, an array of "parallel" and "reduction"')
        inputs, outputs = read_operands(node, parser)
        attrs["iterator_types"], attrs[SEGMENTS] = iterators, DenseArray(i32, (len(inputs), len(outputs)))
        return cls.create(inputs + outputs, node["linalg_results"], attrs, node.regions)

    def print(self, printer: Printer) -> str:
        traits = {key: self.attrs[key] for key in _TRAITS if key in self.attrs}
        traits["iterator_types"] = _names_of(traits["iterator_types"])
        text = printer.entries(traits) + spell_operands(self, printer)
        if len(self.attrs) > len(traits) + 1:
            text += f" attrs = {printer.entries(self.discardable_attrs)}"
        return f"{text} {printer.region(self.regions[0])}{printer.arrow(self.result_types)}"


@remembered
def _iterators_named(names: Attribute | None) -> Attribute | None:
    """The custom form writes iterator types as strings."""
    if not (isinstance(names, ArrayAttr) and _ITERATOR_NAMES.accepts(names)):
        return names if names and _ITERATORS.accepts(names) else None
    kinds = _ITERATOR_NAMES.unwrap(names)
    return _ITERATORS.wrap(kinds) if set(kinds) <= set(IteratorTypeAttr.cases) else None


@remembered
def _names_of(iterators: ArrayAttr) -> Attribute:
    return _ITERATOR_NAMES.wrap(_ITERATORS.unwrap(iterators))
