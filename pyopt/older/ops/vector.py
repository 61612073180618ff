"""Older ops of the vector dialect."""

from __future__ import annotations

from pyopt.define import (
    BOOL_ATTR,
    DENSE_I64,
    I64_ATTR,
    SIGNLESS_OR_INDEX,
    VECTOR,
    ArrayOf,
    Int,
    Kind,
    Operand,
    OptionalOperand,
    Property,
    Result,
)
from pyopt.dialects import arith, vector
from pyopt.dialects.arith.reductions import identity_attr
from pyopt.dialects.vector.attributes import CombiningKindAttr, verify_kind
from pyopt.dialects.vector.shapes import vector_or_scalar
from pyopt.ir import (
    AffineMap,
    ArrayAttr,
    Attribute,
    Builder,
    FloatType,
    IntegerLikeType,
    Mixed,
    Operation,
    StringAttr,
    Type,
    Value,
    VectorType,
    element_type,
    i32,
    index,
)
from pyopt.ir.affine import fits_index
from pyopt.older.catalog import OlderOp, OlderText, repairs
from pyopt.older.spellings import VECTOR_KINDS
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser, Token

_NUMBERS = VECTOR.where("vector of numbers", lambda type: isinstance(element_type(type), IntegerLikeType | FloatType))
_FLAT = _NUMBERS.of_rank(1)
_SIZE = Int(i32, minimum=1)

# Elements


class Splat(OlderOp, names="vector.splat"):
    input = Operand(like="result", via=element_type)
    result = Result(VECTOR)

    format = "$input attr-dict `:` type($result)"

    def upgrade(self, builder: Builder) -> Operation:
        return vector.BroadcastOp(self.input, type=self.result.type)


class ElementAccess(OlderOp):
    """Reaches one element of a vector of rank 0 or 1, at a position of any integer type."""

    whole: Operand
    position: OptionalOperand

    def verify(self) -> None:
        if self.whole.vector_type.rank != (self.position is not None):
            raise self.error("expects a position for a 1-D vector, and none for a 0-D one")

    def indices(self, builder: Builder) -> list[Value]:
        if self.position is None or self.position.type is index:
            return list(filter(None, [self.position]))
        return [builder(arith.IndexCastUIOp(self.position, type=index))]


_POSITION = "`[` ($position^ `:` type($position))? `]` attr-dict `:` type($whole)"


class ExtractElement(ElementAccess, names="vector.extractelement"):
    whole = Operand(VECTOR.of_rank(0, 1))
    position = OptionalOperand(SIGNLESS_OR_INDEX)
    result = Result(like="whole", via=element_type)

    format = f"$whole {_POSITION}"

    def upgrade(self, builder: Builder) -> Operation:
        return vector.ExtractOp.build(self.whole, self.indices(builder))


class InsertElement(ElementAccess, names="vector.insertelement"):
    element = Operand(like="whole", via=element_type)
    whole = Operand(VECTOR.of_rank(0, 1))
    position = OptionalOperand(SIGNLESS_OR_INDEX)
    result = Result(like="whole")

    format = f"$element `,` $whole {_POSITION}"

    def upgrade(self, builder: Builder) -> Operation:
        return vector.InsertOp.build(self.element, self.whole, self.indices(builder))


def _read_position(node: Node, parser: Parser, whole: Type) -> list[Mixed]:
    if not isinstance(whole, VectorType):
        raise node.error(f"expected a vector type, but got '{whole}'")
    items = [item for item in node["older_position"] if not isinstance(item, Type)]
    if len(items) > whole.rank or not all(
        isinstance(item, Token) or (fits_index(item) and item >= -1) for item in items
    ):
        raise node.error(f"expected a position within '{whole}'")
    return [parser.value(item, index) if isinstance(item, Token) else item for item in items]


class Extract(OlderText, names="vector.extract vector.extractelement"):
    """Only the vector's type was written, and each number of the position could have a type."""

    rule = 'VALUE older_position dictionary? ":" type'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        whole = node.children[-1]
        position = _read_position(node, parser, whole)
        op = vector.ExtractOp.build(parser.value(node.tokens[0], whole), position)
        op.attrs = node.attrs | op.attrs
        return op


class Insert(OlderText, names="vector.insert vector.insertelement"):
    """Each number of the position could have a type."""

    rule = 'VALUE "," VALUE older_position dictionary? ":" type "into" type'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        position = _read_position(node, parser, node.children[-1])
        value, dest = parser.values(node.tokens, node.children[-2:], node)
        op = vector.InsertOp.build(value, dest, position)
        op.attrs = node.attrs | op.attrs
        return op


class Interleave(OlderOp, names="vector.interleave"):
    """The result's type was not written."""

    lhs = Operand(VECTOR)
    rhs = Operand(like="lhs")
    result = Result(like="lhs", via=lambda type: type.with_shape([*type.shape[:-1], 2 * (type.shape or (1,))[-1]]))

    format = "$lhs `,` $rhs attr-dict `:` type($lhs)"

    def upgrade(self, builder: Builder) -> Operation:
        return vector.InterleaveOp(self.lhs, self.rhs, type=self.result.type)


# Matrices that lie in 1-D vectors, column by column


def _columns(old: OlderOp, builder: Builder, flat: Value, rows: int, columns: int) -> Value:
    """A 2-D vector with one row for each column of the matrix."""
    if flat.vector_type.shape != (rows * columns,) or flat.vector_type.is_scalable:
        raise old.error(f"expects {rows * columns} elements for a {rows}x{columns} matrix, but got '{flat.type}'")
    return builder(vector.ShapeCastOp(flat, type=VectorType((columns, rows), flat.vector_type.element)))


class MatrixMultiply(OlderOp, names="vector.matrix_multiply"):
    lhs = Operand(_FLAT)
    rhs = Operand(_FLAT)
    lhs_rows = Property(_SIZE)
    lhs_columns = Property(_SIZE)
    rhs_columns = Property(_SIZE)
    result = Result(_FLAT)

    format = "$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($result)"

    def upgrade(self, builder: Builder) -> Operation:
        rows, inner, columns, element = self.lhs_rows, self.lhs_columns, self.rhs_columns, self.lhs.vector_type.element
        lhs, rhs = _columns(self, builder, self.lhs, rows, inner), _columns(self, builder, self.rhs, inner, columns)
        zero = arith.constant(builder, 0, VectorType((columns, rows), element))
        # The transposed product is the product of the transposes, in the other order.
        maps = [AffineMap.of_dims(3, dims) for dims in ((0, 2), (2, 1), (0, 1))]
        product = builder(vector.ContractionOp.build(rhs, lhs, zero, maps, ("parallel", "parallel", "reduction")))
        return vector.ShapeCastOp(product, type=VectorType((rows * columns,), element))


class FlatTranspose(OlderOp, names="vector.flat_transpose"):
    matrix = Operand(_FLAT)
    rows = Property(_SIZE)
    columns = Property(_SIZE)
    result = Result(_FLAT)

    format = "$matrix attr-dict `:` type($matrix) `->` type($result)"

    def upgrade(self, builder: Builder) -> Operation:
        columns = _columns(self, builder, self.matrix, self.rows, self.columns)
        type = columns.vector_type.with_shape((self.rows, self.columns))
        transposed = builder(vector.TransposeOp(columns, permutation=(1, 0), type=type))
        return vector.ShapeCastOp(transposed, type=self.matrix.type)


# Reductions


class OlderKind(Kind[str]):
    """Any spelling of a kind of reduction."""

    description = "kind of reduction"
    rule = "older_kind"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, StringAttr | CombiningKindAttr)

    def unwrap(self, attr: StringAttr | CombiningKindAttr) -> str:
        return attr.text if isinstance(attr, StringAttr) else attr.case

    def read(self, node: Node) -> Attribute:
        (word,) = node["older_kind"]
        return word if isinstance(word, Attribute) else StringAttr(word.text if isinstance(word, Token) else word)


class Combining(OlderOp):
    kind = Property(OlderKind())
    source = Operand(_NUMBERS)

    @property
    def kind_today(self) -> str:
        element, kind = self.source.vector_type.element, self.kind
        if kind in ("min", "max"):
            kind += "f" if isinstance(element, FloatType) else "si"
        return VECTOR_KINDS.get(kind, kind)

    def verify(self) -> None:
        if self.kind_today not in CombiningKindAttr.cases:
            raise self.error(f"has an unknown kind '{self.kind}'")
        verify_kind(self, self.kind_today, self.source.vector_type.element)


class Reduction(Combining, names="vector.reduction"):
    acc = OptionalOperand(like="result")
    fastmath = Property(arith.FAST_MATH, default=arith.NO_FLAGS)
    result = Result()

    format = (
        "$kind `,` $source (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($source) `into` type($result)"
    )

    def upgrade(self, builder: Builder) -> Operation:
        return vector.ReductionOp(self.source, self.acc, kind=self.kind_today, fastmath=self.fastmath)


class MultiReduction(Combining, names="vector.multi_reduction"):
    acc = Operand(like="result")
    reduction_dims = Property(DENSE_I64)
    result = Result()

    format = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)"

    def upgrade(self, builder: Builder) -> Operation:
        return vector.MultiDimReductionOp(
            self.source, self.acc, kind=self.kind_today, reduction_dims=self.reduction_dims
        )


_ARITH_KINDS = {
    "minui": "minu", "minsi": "mins", "maxui": "maxu", "maxsi": "maxs", "and": "andi", "or": "ori", "xor": "xori",
}  # fmt: skip


class MultiReductionWithoutAccumulator(Combining, names="vector.multi_reduction"):
    reduction_dims = Property(DENSE_I64)
    result = Result()

    format = "$kind `,` $source attr-dict $reduction_dims `:` type($source) `to` type($result)"
    is_doubtful = True

    def upgrade(self, builder: Builder) -> Operation:
        source, kind = self.source.vector_type, self.kind_today
        kept = [size for dim, size in enumerate(source.dims) if dim not in self.reduction_dims]
        type = vector_or_scalar(kept, source.element)
        suffix = ("f" if isinstance(source.element, FloatType) else "i") if kind in ("add", "mul") else ""
        neutral = arith.constant(builder, identity_attr(_ARITH_KINDS.get(kind, kind + suffix), type), type)
        return vector.MultiDimReductionOp(self.source, neutral, kind=kind, reduction_dims=self.reduction_dims)


class Scan(Combining, names="vector.scan"):
    initial_value = Operand(VECTOR)
    reduction_dim = Property(I64_ATTR)
    inclusive = Property(BOOL_ATTR)
    dest = Result(like="source")
    accumulated_value = Result(like="initial_value")

    format = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"

    def upgrade(self, builder: Builder) -> Operation:
        return vector.ScanOp.create(
            self.operands, self.result_types, self.attrs | {"kind": CombiningKindAttr(self.kind_today)}
        )


# Transfers

_FLAGS = ArrayOf(BOOL_ATTR)


@repairs("vector.transfer_read vector.transfer_write", doubtful=True)
def masked_attribute(op: Operation, rewriter: Rewriter) -> bool:
    """masked = [false] -> in_bounds = [true]"""
    masked = op.attrs.get("masked")
    if not (isinstance(masked, ArrayAttr) and _FLAGS.accepts(masked)):
        return False
    del op.attrs["masked"]
    op.attrs["in_bounds"] = _FLAGS.wrap(not flag for flag in _FLAGS.unwrap(masked))
    return True


@repairs("vector.transfer_read vector.transfer_write", doubtful=True)
def missing_in_bounds(op: Operation, rewriter: Rewriter) -> bool:
    """The generic form could leave the attribute out."""
    map = op.attrs.get("permutation_map")
    if "in_bounds" in op.attrs or not isinstance(map, AffineMap):
        return False
    op.attrs["in_bounds"] = _FLAGS.wrap([False] * len(map.results))
    return True
