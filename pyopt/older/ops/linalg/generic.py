"""Older forms of the structured ops that show their body."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyopt.define import MAP_ATTR, STRING_ATTR, AnyRegion, ArrayOf, Op, Operands, Property, Results
from pyopt.define.layout import SEGMENTS
from pyopt.dialects import affine, arith, cf, linalg, tensor, ub
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.forms import read_operands
from pyopt.dialects.linalg.structured import loop_sources
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    ArrayAttr,
    Block,
    Builder,
    DenseArray,
    DictAttr,
    IntegerAttr,
    Mixed,
    Operation,
    StringAttr,
    TensorType,
    Type,
    Value,
    i1,
    i32,
    index,
)
from pyopt.ir.affine import Dim
from pyopt.older.catalog import OlderOp, has_sound_fields, repairs, respells
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser

_MAPS = ArrayOf(MAP_ATTR)
_ITERATORS = {PARALLEL: PARALLEL, REDUCTION: REDUCTION, "window": REDUCTION}


def _unknown_size(builder: Builder) -> Value:
    """For a dynamic size that no operand tells. Such an op was valid and could be rewritten, but could never run."""
    message = "no operand tells the size of this result"
    builder.insert(cf.AssertOp(arith.constant(builder, 0, i1), msg=message))
    return builder(ub.PoisonOp(type=index))


def _fresh_outputs(op: Operation, builder: Builder, maps: Sequence[AffineMap], types: Sequence[Type]) -> list[Value]:
    """Empty tensors for the last results, which had no operand. The operands tell their sizes."""
    shapes = [linalg.shape_of(type) for type in (*op.operand_types, *types)]
    if [len(map.results) for map in maps] != [len(shape) for shape in shapes] or len(
        {map.num_dims for map in maps}
    ) > 1:
        raise op.error("expects one indexing map for each operand and result, with one expression for each dimension")
    sources = loop_sources(tuple(maps))
    if sources is None or any(map.num_symbols for map in maps):
        raise op.error("expects maps without symbols, in which each loop indexes some dimension on its own")

    def trip_count(loop: int) -> Mixed:
        at, dim = sources[loop]
        if at < len(op.operands):
            return linalg.size_of(builder, op.operands[at], dim)
        return _unknown_size(builder) if shapes[at][dim] == DYNAMIC else shapes[at][dim]

    def size(map: AffineMap, dim: int) -> Mixed:
        expr = map.results[dim]
        if isinstance(expr, Dim):
            return trip_count(expr.position)
        counts = [trip_count(loop) if loop in expr.dims else 1 for loop in range(map.num_dims)]
        return affine.composed_apply(builder, expr.replace([Dim(loop) - 1 for loop in range(map.num_dims)]) + 1, counts)

    outputs = []
    for map, type in zip(maps[len(op.operands) :], types):
        if not isinstance(type, TensorType):
            raise op.error(f"expects its results to be ranked tensors, but got '{type}'")
        sizes = [arith.as_value(builder, size(map, dim)) for dim in type.dynamic_dims]
        outputs.append(builder(tensor.EmptyOp(sizes, type=type)))
    return outputs


class Generic(OlderOp, names="linalg.generic linalg.indexed_generic"):
    """`args_in` counted the inputs, and a result needed no operand. The indexed form's body took the loops' indices."""

    values = Operands()
    result_tensors = Results()
    indexing_maps = Property(_MAPS)
    iterator_types = Property(ArrayOf(STRING_ATTR))
    region = AnyRegion(max_blocks=1)

    dialect = "linalg"
    rule = "_older_generic"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        traits = node.children[0]
        if not isinstance(traits, DictAttr):
            raise node.error("expected a dictionary of indexing_maps and iterator_types")
        attrs = traits.as_dict() | node.attrs
        values = parser.values(node.tokens, node["older_plain_types"], node)
        if not values:
            inputs, outputs = read_operands(node, parser)
            values = inputs + outputs + parser.typed_values(node.find("older_init"))
            attrs["args_in"] = IntegerAttr(len(inputs))
        types = node["older_results"] or node["linalg_results"]
        return cls(values, types=types, attrs=attrs, region=node.regions[0] if node.regions else None)

    def _count_inputs(self) -> int:
        count, outputs = self.attrs.pop("args_in", None), self.attrs.pop("args_out", None)
        if isinstance(views := self.attrs.pop("n_views", None), ArrayAttr) and len(views.items) == 2:
            count, outputs = views.items
        if not isinstance(count, IntegerAttr) or not 0 <= count.value <= len(self.values):
            raise self.error("expects 'args_in' to tell how many of its operands are inputs")
        if isinstance(outputs, IntegerAttr) and count.value + outputs.value != len(self.indexing_maps):
            raise self.error("expects 'args_in' and 'args_out' to add up to the number of indexing maps")
        return count.value

    def _take_body(self) -> Block:
        """Without the arguments for the loops' indices."""
        if not self.region.blocks:
            raise self.cannot_upgrade("give 'linalg.generic' a body, which may call the function that 'fun' names")
        body = self.region.remove(self.region.entry)
        if self.name == "linalg.indexed_generic":
            loops = len(self.iterator_types)
            if body.arg_types[:loops] != [index] * loops:
                raise self.error(f"expects its body to start with {loops} arguments of index type")
            builder = Builder(loc=self.loc).move_to_start(body)
            for loop, counter in enumerate(body.args[:loops]):
                if counter.uses:
                    counter.replace_uses(builder(linalg.IndexOp(dim=loop)))
            body.erase_arguments(range(loops))
        return body

    def upgrade(self, builder: Builder) -> Operation:
        if not set(self.iterator_types) <= _ITERATORS.keys():
            raise self.error('expects each iterator type to be "parallel", "reduction" or "window"')
        count, body = self._count_inputs(), self._take_body()
        inputs, outputs = list(self.values[:count]), list(self.values[count:])
        if fresh := self.result_types[len(linalg.tensor_types(outputs)) :]:
            outputs += _fresh_outputs(self, builder, self.indexing_maps, fresh)
            for type in fresh if len(body.args) == len(self.values) else ():
                body.add_argument(linalg.element_of(type), self.loc)
        iterators = [_ITERATORS[kind] for kind in self.iterator_types]
        return linalg.GenericOp.build(inputs, outputs, self.indexing_maps, iterators, body)


@respells("linalg.generic")
def window_iterators(node: Node) -> bool:
    """A window loop of a convolution is a reduction."""
    traits, window = node.children[0], StringAttr("window")
    iterators = traits.as_dict().get("iterator_types") if isinstance(traits, DictAttr) else None
    if not isinstance(iterators, ArrayAttr) or window not in iterators.items:
        return False
    kinds = ArrayAttr(tuple(StringAttr(REDUCTION) if kind is window else kind for kind in iterators.items))
    node.children[0] = DictAttr.of(traits.as_dict() | {"iterator_types": kinds})
    return True


@repairs("linalg.generic")
def counted_operands(op: Op, rewriter: Rewriter) -> bool:
    """In the generic form, too, `args_in` told the inputs from the outputs."""
    count = op.attrs.get("args_in")
    if SEGMENTS in op.attrs or not isinstance(count, IntegerAttr) or not 0 <= count.value <= len(op.operands):
        return False
    op.attrs[SEGMENTS] = DenseArray(i32, (count.value, len(op.operands) - count.value))
    del op.attrs["args_in"]
    op.attrs.pop("args_out", None)
    return True


@repairs("linalg.generic", doubtful=True)
def results_without_outputs(op: linalg.GenericOp, rewriter: Rewriter) -> bool:
    """generic ins(a) -> t becomes generic ins(a) outs(empty) -> t."""
    if not has_sound_fields(op) or op.outputs or not op.results or len(op.body.args) != len(op.inputs):
        return False
    op.outputs = _fresh_outputs(op, rewriter, op.indexing_maps, op.result_types)
    for output in op.outputs:
        op.body.add_argument(linalg.element_of(output.type), op.loc)
    return True


@repairs("linalg.map")
def body_without_init(op: linalg.MapOp, rewriter: Rewriter) -> bool:
    """The body took no argument for the output."""
    if not has_sound_fields(op) or len(op.body.args) != len(op.inputs):
        return False
    op.body.add_argument(linalg.element_of(op.init.type), op.loc)
    return True
