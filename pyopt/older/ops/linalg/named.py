"""Named structured ops that are gone, and the ways that their operands were written before `ins` and `outs`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyopt.define import Enum, Operands, Property, Regions, Results, registry
from pyopt.define.layout import SEGMENTS
from pyopt.dialects import linalg
from pyopt.dialects.linalg.attributes import PARALLEL, SIGNED, UNSIGNED, BinaryFnAttr, TypeFnAttr, UnaryFnAttr
from pyopt.dialects.linalg.forms import read_operands
from pyopt.dialects.linalg.matmuls import MatmulFamily
from pyopt.dialects.linalg.named import MEMOIZED_MAPS, pointwise_maps
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.subscripts import Subscripts
from pyopt.ir import AffineMap, ArrayAttr, Attribute, Builder, DenseElements, Operation, TensorType, Value, i64
from pyopt.older.catalog import OlderOp, repairs
from pyopt.older.properties import integers_in
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser


class Named(OlderOp):
    """Its body, which only the generic form shows, is made anew."""

    inputs = Operands()
    outputs = Operands()
    result_tensors = Results()
    bodies = Regions()

    dialect = "linalg"
    rule = "_linalg_named"
    arity = 2

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        attrs = node.get("linalg_properties", {}) | node.attrs
        return cls(*read_operands(node, parser), types=node["linalg_results"], attrs=attrs)

    def verify(self) -> None:
        if len(self.inputs) != self.arity or len(self.outputs) != 1:
            raise self.error(f"expects {self.arity} input(s) and 1 output")
        if linalg.container(self.outputs[0].type) is None:
            raise self.error("expected its output to be a ranked tensor or a memref")
        self.attrs.pop(MEMOIZED_MAPS, None)

    def rebuilt(self, name: str, inputs: Sequence[Value], **attrs: Attribute) -> Operation:
        kind = registry.find_op(f"linalg.{name}")
        assert kind is not None
        kept = {key: attr for key, attr in self.attrs.items() if key not in (SEGMENTS, "fun")}
        return kind(inputs, self.outputs, attrs=kept | attrs, loc=self.loc)

    def as_generic(self, maps: Sequence[AffineMap], function: str | None, cast: str = SIGNED) -> Operation:
        """Applies a function, or none, to the inputs once they are cast to the output's type."""
        op = linalg.GenericOp.build(self.inputs, self.outputs, maps, [PARALLEL] * maps[-1].num_dims)
        *elements, output = op.body.args
        scalars = ScalarBuilder(op.body, self.loc, cast == UNSIGNED)
        values = [scalars.cast(element, output.type) for element in elements]
        op.body.insert(linalg.YieldOp([scalars.apply(function, *values) if function else values[0]]))
        return op


_LAYOUTS = {
    "linalg.matmul_transpose_a": ("matmul", Subscripts("mnk", "km,kn->mn")),
    "linalg.matmul_transpose_b": ("matmul", Subscripts("mnk", "mk,nk->mn")),
    "linalg.batch_matmul_transpose_a": ("batch_matmul", Subscripts("bmnk", "bkm,bkn->bmn")),
    "linalg.batch_matmul_transpose_b": ("batch_matmul", Subscripts("bmnk", "bmk,bnk->bmn")),
}


class TransposedMatmul(Named, names=" ".join(_LAYOUTS)):
    def upgrade(self, builder: Builder) -> Operation:
        name, subscripts = _LAYOUTS[self.name]
        return self.rebuilt(name, self.inputs, indexing_maps=ArrayAttr(tuple(subscripts.maps())))


class ColumnMajorMatmul(Named, names="linalg.matmul_column_major"):
    def upgrade(self, builder: Builder) -> Operation:
        return self.rebuilt("matmul", self.inputs[::-1])


class UnsignedMatmul(Named, names="linalg.matmul_unsigned"):
    def upgrade(self, builder: Builder) -> Operation:
        return self.rebuilt("matmul", self.inputs, cast=TypeFnAttr(UNSIGNED))


class Elemwise(Named):
    """Cast its inputs, which could be scalars, to the output's type. `linalg.elementwise` casts nothing."""

    cast = Property(Enum(TypeFnAttr), default=SIGNED, stores_default=False)
    fun: Property[str]

    def upgrade(self, builder: Builder) -> Operation:
        maps = pointwise_maps(tuple(self.operand_types))
        if len(set(map(linalg.element_of, self.operand_types))) > 1:
            return self.as_generic(maps, self.fun, self.cast)
        attrs: dict[str, Attribute] = {"indexing_maps": ArrayAttr(maps)}
        return linalg.ElementwiseOp(self.inputs, self.outputs, kind=self.fun, attrs=attrs, loc=self.loc)


class ElemwiseUnary(Elemwise, names="linalg.elemwise_unary"):
    fun = Property(Enum(UnaryFnAttr), default="exp")
    arity = 1


class ElemwiseBinary(Elemwise, names="linalg.elemwise_binary"):
    fun = Property(Enum(BinaryFnAttr), default="add")


class CastingFill(Named, names="linalg.fill"):
    """The value was cast to the output's element type."""

    arity = 1
    is_doubtful = True

    def upgrade(self, builder: Builder) -> Operation:
        assert builder.block is not None
        element = linalg.element_of(self.outputs[0].type)
        return self.rebuilt("fill", [ScalarBuilder(builder.block, self.loc).cast(self.inputs[0], element)])


class Positional(Named):
    """Listed its operands without `ins` and `outs`: the output came last."""

    rule = "_older_named"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        values = parser.values(node.tokens, node["older_plain_types"] or node["older_operand_types"], node)
        *inputs, output = cls.in_todays_order(values)
        return cls(inputs, [output], types=node["linalg_results"], attrs=node.attrs)

    @classmethod
    def in_todays_order(cls, values: list[Value]) -> list[Value]:
        return values

    def upgrade(self, builder: Builder) -> Operation:
        return self.rebuilt(self.name.removeprefix("linalg."), self.inputs)


_PRODUCTS = "linalg.dot linalg.matvec linalg.vecmat linalg.matmul linalg.batch_matmul"


class PositionalProduct(Positional, names=f"{_PRODUCTS} linalg.conv_1d linalg.conv_2d linalg.conv_3d"):
    pass


class ProductWithInit(PositionalProduct, names=_PRODUCTS):
    """On tensors, `outs` was called `init`."""

    rule = "_older_named_with_init"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        inputs, outputs = (parser.typed_values(node.find(label)) for label in ("linalg_ins", "older_init"))
        return cls(inputs, outputs, types=node["linalg_results"], attrs=node.attrs)


class PositionalFill(Positional, names="linalg.fill"):
    """The output came first until the middle of 2021."""

    arity = 1

    @classmethod
    def in_todays_order(cls, values: list[Value]) -> list[Value]:
        return values[::-1] if linalg.container(values[0].type) else values


class PositionalCopy(Positional, names="linalg.copy"):
    """Each side could have a permutation."""

    arity = 1

    def upgrade(self, builder: Builder) -> Operation:
        identity = AffineMap.identity(len(linalg.shape_of(self.outputs[0].type)))
        maps = [self.attrs.pop(key, identity) for key in ("inputPermutation", "outputPermutation")]
        permutations = [map for map in maps if isinstance(map, AffineMap) and map.is_permutation]
        if len(permutations) != 2:
            raise self.error("expects 'inputPermutation' and 'outputPermutation' to be permutation maps")
        return super().upgrade(builder) if maps == [identity] * 2 else self.as_generic(permutations, None)


_CONVOLUTIONS = {3: "conv_1d_nwc_wcf", 4: "conv_2d_nhwc_hwcf", 5: "conv_3d_ndhwc_dhwcf"}


class Convolution(Positional, names="linalg.conv"):
    """Took the filter first, and had any number of spatial dimensions."""

    def upgrade(self, builder: Builder) -> Operation:
        rank = len(linalg.shape_of(self.outputs[0].type))
        padding = self.attrs.pop("padding", None)
        if padding and set(integers_in(padding) or [1]) != {0}:
            raise self.cannot_upgrade("pad the input, and use 'linalg.conv_2d_nhwc_hwcf' or its like")
        if rank not in _CONVOLUTIONS:
            raise self.cannot_upgrade("use 'linalg.generic'")
        for key in ("strides", "dilations"):
            if numbers := integers_in(self.attrs.get(key)):
                self.attrs[key] = DenseElements.of_raw(TensorType((len(numbers),), i64), numbers)
        return self.rebuilt(_CONVOLUTIONS[rank], self.inputs[::-1])


@repairs("linalg.matmul linalg.batch_matmul linalg.batch_reduce_matmul")
def implied_maps(op: MatmulFamily, rewriter: Rewriter) -> bool:
    """The maps could not be chosen, so the generic form did not have them as a property."""
    if "indexing_maps" in op.attrs:
        return False
    op.attrs.pop(MEMOIZED_MAPS, None)
    op.indexing_maps = op.default_maps
    return True
