"""Products and reductions."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    BOOL_ATTR,
    DENSE_I64,
    FLOAT,
    I64_ATTR,
    MAP_ATTR,
    VECTOR,
    ArrayOf,
    Elementwise,
    Enum,
    Operand,
    OptionalOperand,
    Property,
    Pure,
    Result,
)
from pyopt.dialects import arith
from pyopt.dialects.vector.attributes import KIND, IteratorTypeAttr, verify_kind
from pyopt.dialects.vector.masks import Maskable
from pyopt.dialects.vector.shapes import RANKED_VECTOR, VectorDim, dims_of, mask_type, vector_or_scalar
from pyopt.ir import (
    AffineMap,
    ArrayAttr,
    Attribute,
    DictAttr,
    IntegerType,
    StringAttr,
    Type,
    Value,
    VectorType,
    element_type,
    i1,
)
from pyopt.syntax import Node, Parser, Printer


class FMAOp(Elementwise, Pure, name="vector.fma"):
    """`lhs * rhs + acc` for each element, rounded once."""

    lhs = Operand(VECTOR.of(FLOAT))
    rhs = Operand(like="lhs")
    acc = Operand(like="lhs")
    result = Result(like="lhs")

    format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"


class ReductionOp(Maskable, Pure, name="vector.reduction"):
    """Combines the elements of a 1-D vector, and `acc` if that is given."""

    kind = Property(KIND)
    vector = Operand(VECTOR.of_rank(0, 1))
    acc = OptionalOperand(like="dest")
    fastmath = Property(arith.FAST_MATH, default=arith.NO_FLAGS)
    dest = Result(like="vector", via=element_type)

    format = "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)"

    def expected_mask_type(self) -> VectorType:
        return mask_type(self.vector.vector_type)

    def verify_signature(self) -> None:
        verify_kind(self, self.kind, self.dest.type)


class MultiDimReductionOp(Maskable, Pure, name="vector.multi_reduction"):
    """Combines the elements along some dimensions, and then with `acc`."""

    kind = Property(KIND)
    source = Operand(RANKED_VECTOR)
    acc = Operand()
    reduction_dims = Property(DENSE_I64)
    dest = Result(like="acc")

    format = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)"

    def expected_mask_type(self) -> VectorType:
        return mask_type(self.source.vector_type)

    def verify_signature(self) -> None:
        source, reduced = self.source.vector_type, self.reduction_dims
        if not all(0 <= dim < source.rank for dim in reduced):
            raise self.error(f"expects reduction dimensions below the source's rank of {source.rank}")
        kept = [size for dim, size in enumerate(source.dims) if dim not in reduced]
        if self.dest.type is not vector_or_scalar(kept, source.element):
            raise self.error(f"destination type '{self.dest.type}' is incompatible with source type '{source}'")


class ScanOp(Pure, name="vector.scan"):
    """The running combination along a dimension, and its last value. An exclusive scan starts from `initial_value`."""

    kind = Property(KIND)
    source = Operand(RANKED_VECTOR)
    initial_value = Operand(VECTOR)
    reduction_dim = Property(I64_ATTR)
    inclusive = Property(BOOL_ATTR)
    dest = Result(like="source")
    accumulated_value = Result(like="initial_value")

    format = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"

    def result_names(self) -> Sequence[str]:
        return ["dest", "accumulated_value"]

    def verify_signature(self) -> None:
        source, initial, dim = self.source.vector_type, self.initial_value.vector_type, self.reduction_dim
        if not 0 <= dim < source.rank:
            raise self.error(f"reduction dimension {dim} has to be less than {source.rank}")
        if initial.shape != source.shape[:dim] + source.shape[dim + 1 :] or initial.element is not source.element:
            raise self.error("incompatible input/initial value shapes")
        verify_kind(self, self.kind, source.element)


class OuterProductOp(Maskable, Pure, name="vector.outerproduct"):
    """`lhs[i] * rhs[j]`, or `lhs[i] * rhs` for a scalar, combined with `acc` if that is given."""

    lhs = Operand(VECTOR.of_rank(1))
    rhs = Operand()
    acc = OptionalOperand(like="result")
    kind = Property(KIND, default="add")
    result = Result(RANKED_VECTOR)

    rule = "_vector_outerproduct"

    def infer_types(self) -> Sequence[Type]:
        return [_outer_type(self.lhs.vector_type, self.rhs.type)]

    def expected_mask_type(self) -> VectorType:
        return mask_type(self.result.vector_type)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> OuterProductOp:
        lhs, rhs = node.children[-2:]
        if not 2 <= len(node.tokens) <= 3:
            raise node.error("expected 2 or 3 operands")
        if not isinstance(lhs, VectorType):
            raise node.error("expected vector type for operand #1")
        type = _outer_type(lhs, rhs)
        return cls(*map(parser.value, node.tokens, (lhs, rhs, type)), type=type, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        attrs = printer.entries(self.attrs) if self.acc else printer.dictionary(self, ["kind"])
        return f" {printer.values(self.operands)}{attrs} : {printer.types_of(self.operands[:2])}"

    def verify_signature(self) -> None:
        lhs, rhs = self.lhs.vector_type, self.rhs.type
        if element_type(rhs) is not lhs.element or not (rhs is lhs.element or isinstance(rhs, VectorType)):
            raise self.error("requires both operands to have the same element type")
        if isinstance(rhs, VectorType):
            if rhs.rank != 1:
                raise self.error("expected 1-d vector for operand #2")
            if lhs.is_scalable and not rhs.is_scalable:
                raise self.error("expected either both or only #2 operand dim to be scalable")
        verify_kind(self, self.kind, lhs.element)


def _outer_type(lhs: VectorType, rhs: Type) -> VectorType:
    return VectorType.of_dims(lhs.dims + dims_of(rhs), lhs.element)


_TRAITS = ("indexing_maps", "iterator_types", "kind")


class ContractionOp(Maskable, Pure, name="vector.contract"):
    """Combines into `acc` the products of `lhs` and `rhs` over a nest of loops, as three maps index them."""

    lhs = Operand(RANKED_VECTOR)
    rhs = Operand(RANKED_VECTOR)
    acc = Operand()
    indexing_maps = Property(ArrayOf(MAP_ATTR))
    iterator_types = Property(ArrayOf(Enum(IteratorTypeAttr)))
    kind = Property(KIND, default="add")
    result = Result(like="acc")

    rule = "_vector_contract"

    @classmethod
    def build(
        cls, lhs: Value, rhs: Value, acc: Value, maps: Sequence[AffineMap], iterators: Sequence[str], kind: str = "add"
    ) -> ContractionOp:
        return cls(lhs, rhs, acc, indexing_maps=maps, iterator_types=iterators, kind=kind)

    @property
    def operand_loops(self) -> list[list[int]]:
        """For `lhs`, `rhs` and `acc`, the loop that indexes each dimension."""
        return [[loop for loop in map.dim_positions if loop is not None] for map in self.indexing_maps]

    @property
    def loop_dims(self) -> list[VectorDim]:
        """The extent of each loop."""
        dims = {
            loop: dim
            for loops, type in zip(self.operand_loops[:2], self.operand_types)
            for loop, dim in zip(loops, dims_of(type))
        }
        return [dims[loop] for loop in range(len(self.iterator_types))]

    def expected_mask_type(self) -> VectorType:
        return VectorType.of_dims(self.loop_dims, i1)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ContractionOp:
        traits = node.get("vector_traits")
        if not isinstance(traits, DictAttr):
            raise node.error("expected a dictionary with 'indexing_maps' and 'iterator_types'")
        attrs = traits.as_dict() | node.attrs
        iterators = attrs.get("iterator_types")
        if isinstance(iterators, ArrayAttr):
            attrs["iterator_types"] = ArrayAttr(tuple(map(_iterator_named, iterators.items)))
        types = [*node["vector_factor_types"][:2], node.children[-1]]  # MLIR ignores any further types, too.
        return cls(*map(parser.value, node.tokens, types), type=types[2], attrs=attrs)

    def print(self, printer: Printer) -> str:
        traits = {key: self.attrs[key] for key in _TRAITS if key in self.attrs}
        traits["iterator_types"] = ArrayAttr(tuple(map(StringAttr, self.iterator_types)))
        head = f"{printer.entries(traits)} {printer.values(self.operands)}{printer.dictionary(self, _TRAITS)}"
        return f"{head} : {printer.types_of(self.operands[:2])} into {printer.spell(self.acc.type)}"

    def verify_signature(self) -> None:
        if self.lhs.vector_type.element is not self.rhs.vector_type.element:
            raise self.error("requires lhs and rhs to have the same element type")
        if isinstance(element := self.lhs.vector_type.element, IntegerType) and element.signedness:
            raise self.error("only supports signless integer types")
        self._verify_maps()
        self._verify_loops()
        verify_kind(self, self.kind, self.acc.type.element if isinstance(self.acc.type, VectorType) else self.acc.type)

    def _verify_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        for at, (map, type) in enumerate(zip(self.indexing_maps, self.operand_types)):
            if map.num_symbols:
                raise self.error(f"expected indexing map {at} to have no symbols")
            if map.num_dims != len(self.iterator_types):
                raise self.error(f"expected indexing map {at} to have {len(self.iterator_types)} number of inputs")
            if len(map.results) != len(dims_of(type)):
                raise self.error(f"expected indexing map {at} to have {len(dims_of(type))} number of outputs")
            if not map.is_projected_permutation:
                raise self.error(f"expected indexing map {at} to be a projected permutation of its inputs")

    def _verify_loops(self) -> None:
        lhs, rhs, acc = self.operand_loops
        iterators = self.iterator_types
        if not any(iterators[loop] == "reduction" and loop in rhs for loop in lhs):
            raise self.error("expected at least one contracting dimension pair")
        if len({*lhs, *rhs}) != len(iterators):
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        contracts_all = set(lhs) == set(rhs) and "parallel" not in iterators
        if isinstance(self.acc.type, VectorType) == contracts_all:
            raise self.error("expected a scalar accumulator if, and only if, every dimension is contracted")
        extents = self.loop_dims
        for loops, type in zip((lhs, rhs, acc), self.operand_types):
            if [extents[loop][0] for loop in loops] != [size for size, _ in dims_of(type)]:
                raise self.error("expected the dimensions that one loop indexes to have the same size")


def _iterator_named(attr: Attribute) -> Attribute:
    """The custom form writes iterator types as strings."""
    known = isinstance(attr, StringAttr) and attr.text in IteratorTypeAttr.cases
    return IteratorTypeAttr(attr.text) if known and isinstance(attr, StringAttr) else attr
