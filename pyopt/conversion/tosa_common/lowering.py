"""The driver of tosa's lowerings, and the builder that they get.

A *lowering* is a function `(op, builder, *operands)` that gives a value for each result. Its tensors have signless
elements, and each shape is a list of sizes. The op keeps its own operands, whose types say what is unsigned. A result
may be more or less static than the op's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from pyopt.conversion.tosa_common.elements import Scalars, held_as
from pyopt.conversion.tosa_common.shapes import Shapes, is_shape
from pyopt.define import OpTable
from pyopt.dialects import arith, linalg, quant, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.sizes import insert_folded, may_have_same_shape
from pyopt.ir import (
    AffineMap,
    IntegerType,
    Mixed,
    Operation,
    TensorType,
    Type,
    UnrankedTensorType,
    Value,
    element_type,
    is_tensor,
)
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.conversion import ConversionRewriter, ConversionTarget, apply_partial_conversion, definitions_first
from pyopt.rewrite.type_converter import TypeConverter
from pyopt.transforms.checks.quantities import Quantities

Lowering = Callable[..., Value | Sequence[Value]]
Lowerings = OpTable[Lowering]
Checks = OpTable[Callable[..., None]]
"""Functions like lowerings, which only build what tests the operands at run time."""
Body = Callable[..., Value | Sequence[Value]]
"""Takes `Scalars` and an element of each operand, and gives what to yield."""


class TosaBuilder(ConversionRewriter):
    def __init__(
        self,
        tables: Iterable[Lowerings],
        is_tuned: bool = False,
        prefers_hwcf: bool = False,
        checks: Checks | None = None,
    ) -> None:
        super().__init__(TypeConverter(_signless), UnrealizedConversionCastOp)
        self.tables = list(tables)
        self.is_tuned = is_tuned
        """Whether to build what runs best, where that is not what MLIR builds."""
        self.prefers_hwcf, self.checks = prefers_hwcf, checks
        self.shapes = Shapes(self, self.signless)
        self.quantities = Quantities()

    # Conversion

    def lowering_of(self, op: Operation) -> Lowering | None:
        return next(filter(None, (table.find(type(op)) for table in self.tables)), None)

    def convert(self, root: Operation) -> None:
        target = ConversionTarget(lambda op: not self.lowering_of(op), lambda op: _lower)
        apply_partial_conversion(root, target, self)

    def signless(self, original: Value) -> Value:
        return self.remapped(original)[0]

    def type_of(self, original: Value) -> TensorType:
        type = original.tensor_type
        return type.with_element(held_as(type.element))

    def step(self, op: Operation) -> Value:
        """Inserts a tosa op that does a part of the work. It is lowered at once, if that is this pass's job."""
        if not self.lowering_of(op):
            return self(op)
        result = self(op) if self.is_tuned else self.folded(op)
        if op.parent is not None:
            self.apply(op, _lower)
        return self.signless(result)

    # Tensors

    def constant(self, number: float, type: Type) -> Value:
        return arith.constant(self, number, type)

    def index(self, size: Mixed) -> Value:
        return arith.as_value(self, size)

    def folded(self, op: Operation) -> Value:
        return insert_folded(self, op)

    def dim(self, value: Value, dim: int) -> Value:
        return self(tensor.DimOp.build(self, value, dim))

    def open_sizes(self, type: TensorType, size: Callable[[int], Mixed]) -> list[Value]:
        return [self.index(size(dim)) for dim in type.dynamic_dims]

    def sizes_like(self, type: TensorType, model: Value) -> list[Value]:
        return self.open_sizes(type, lambda dim: self.dim(model, dim))

    def empty(self, type: TensorType, open_sizes: Sequence[Value] = ()) -> Value:
        return self(tensor.EmptyOp(open_sizes, type=type))

    def empty_like(self, model: Value, element: Type) -> Value:
        return self(tensor.EmptyOp.build(tensor.sizes_of(self, model), element))

    def fill(self, value: Value | float, output: Value) -> Value:
        scalar = value if isinstance(value, Value) else self.constant(value, output.tensor_type.element)
        return self(linalg.FillOp(scalar, output))

    def only_element(self, value: Value) -> Value:
        """Of a tensor that has one."""
        return self.folded(tensor.ExtractOp(value, index_math.values(self, [0] * value.tensor_type.rank)))

    def structured(
        self, inputs: Sequence[Value], outputs: Sequence[Value], maps: Sequence[AffineMap], body: Body
    ) -> Sequence[Value]:
        """A generic, which reduces along the loops that its last map leaves out."""
        reduced = maps[-1].unused_dims
        loops = [linalg.REDUCTION if loop in reduced else linalg.PARALLEL for loop in range(maps[-1].num_dims)]
        op = linalg.GenericOp.build(inputs, outputs, maps, loops, lambda builder, args: body(Scalars(builder), *args))
        return self.insert(op).results

    def map(self, inputs: Sequence[Value], output: Value, body: Body, maps: Sequence[AffineMap] | None = None) -> Value:
        """Computes each element of `output` from one of each input, by default that at the same place."""
        identity = AffineMap.identity(output.tensor_type.rank)
        all_maps = [*([identity] * len(inputs) if maps is None else maps), identity]
        return self.structured(inputs, [output], all_maps, lambda scalars, *args: body(scalars, *args[:-1]))[0]

    def copy(self, input: Value, output: Value, map: AffineMap) -> Value:
        return self.map([input], output, lambda scalars, element: element, [map])

    def cast_elements(self, value: Value, element: Type) -> Value:
        type = value.tensor_type
        return value if type.element is element else self.step(tosa.CastOp(value, type=type.with_element(element)))

    def have_same_size(self, values: Sequence[Value], dim: int) -> bool:
        """Whether tuned code can count on it."""
        return self.is_tuned and len({self.quantities.size(value, dim) for value in values}) == 1


def _signless(type: Type) -> Type | None:
    return held_as(type) if isinstance(type, IntegerType | quant.QuantizedType | tosa.MxInt8Type) else None


def refuse(op: Operation, reason: str) -> Exception:
    return op.error(f"cannot be lowered: {reason}")


def _lower(op: Operation, builder: TosaBuilder) -> Sequence[Value]:
    is_unranked = any(isinstance(type, UnrankedTensorType) for type in (*op.operand_types, *op.result_types))
    if is_unranked and not isinstance(op, tosa.IdentityOp | quant.StorageCastOp):
        raise refuse(op, "the rank of a tensor is unknown, and -tosa-infer-shapes finds it only from known ones")
    if isinstance(op, tosa.TosaOp) and not isinstance(op, tosa.ResizeOp | tosa.TileOp):  # Their types may say more.
        op.require_inferred_shapes()
    lowering = builder.lowering_of(op)
    assert lowering is not None
    operands: list[Any] = [
        builder.shapes.of(each) if is_shape(each) else builder.signless(each) for each in op.operands
    ]
    if builder.checks and (check := builder.checks.find(type(op))):
        check(op, builder, *operands)
    given = lowering(op, builder, *operands)
    results = [given] if isinstance(given, Value) else given
    return [_fitted(op, builder, value, result.type) for value, result in zip(results, op.results, strict=True)]


def _fitted(op: Operation, builder: TosaBuilder, value: Value, wanted: Type) -> Value:
    (signless,) = builder.types.convert(wanted)
    if value.type in (wanted, signless):
        return value
    if (
        not is_tensor(wanted)
        or element_type(value.type) is not element_type(signless)
        or not may_have_same_shape(value.type, signless)
    ):
        raise refuse(op, f"its operands give a '{value.type}', not a '{wanted}'")
    return cast_to(builder, value, signless)


class TosaConversion(Pass):
    """Lowers the ops in one table. As in MLIR, an op that folds is folded instead."""

    lowerings: ClassVar[Lowerings]
    folds_all_but: ClassVar[tuple[str, ...] | None] = None
    """The dialects that it leaves alone, if like MLIR's pass it folds the ops of all others on its way."""

    def builder(self) -> TosaBuilder:
        return TosaBuilder([self.lowerings])

    def run(self, op: Operation) -> None:
        builder = self.builder()
        for each in definitions_first(op):
            if builder.lowering_of(each) or (self.folds_all_but and each.dialect not in self.folds_all_but):
                Rewriter(each).fold(each)
        builder.convert(op)
