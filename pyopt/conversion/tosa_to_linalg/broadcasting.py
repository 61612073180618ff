"""Applies a scalar body to operands of which any dimension may have size 1, perhaps only at run time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce

from pyopt.conversion.tosa_common.lowering import Body, TosaBuilder
from pyopt.dialects import arith, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import Const, Dim


def broadcast_map(shape: Sequence[int], result: Sequence[int], first_loop: int = 0) -> AffineMap:
    """Reads an operand whose dimensions go with the loops from `first_loop` on."""
    sizes = enumerate(shape, first_loop)
    subscripts = (Const(0) if size == 1 and tuple(result[at : at + 1]) != (1,) else Dim(at) for at, size in sizes)
    return AffineMap(len(result), 0, tuple(subscripts))


def pointwise(
    op: Operation, b: TosaBuilder, operands: Sequence[Value], body: Body, scalars: Sequence[Value] = ()
) -> Value:
    """`scalars` are tensors of one element, which the body gets after those of the operands."""
    type, index = b.type_of(op.result), cache(b.index)
    targets = [_target_size(b, operands, dim, index) for dim in range(type.rank)]
    sizes = [size for size, _ in targets]
    stretched = []
    for operand in operands:
        for dim, (size, sources) in enumerate(targets):
            if operand.tensor_type.shape[dim] == DYNAMIC and operand not in sources:
                operand = stretch(b, operand, dim, size, index)
        stretched.append(operand)
    inputs = [*stretched, *scalars]
    maps = [broadcast_map(each.tensor_type.shape, type.shape) for each in inputs]
    return b.map(inputs, b(tensor.EmptyOp.build(sizes, type.element)), body, maps)


def _target_size(
    b: TosaBuilder, operands: Sequence[Value], dim: int, index: Callable[[int], Value]
) -> tuple[Mixed, Sequence[Value]]:
    """A size of the result, and the operands that are sure to have it."""
    for operand in operands:
        if (size := operand.tensor_type.shape[dim]) > 1:
            return size, [each for each in operands if b.have_same_size([operand, each], dim)]
    unknown = [operand for operand in operands if operand.tensor_type.shape[dim] == DYNAMIC]
    if not unknown:
        return 1, ()
    if len(unknown) == 1 or b.have_same_size(unknown, dim):
        return b(tensor.DimOp(unknown[0], index(dim))), unknown
    sizes = (b(tensor.DimOp(operand, index(dim))) for operand in unknown)
    return reduce(lambda first, second: b(arith.MaxUIOp(first, second)), sizes), ()


def stretch(b: TosaBuilder, operand: Value, dim: int, size: Mixed, index: Callable[[int], Value]) -> Value:
    """Repeats an operand along a dimension if that turns out to have size 1."""
    type: TensorType = operand.tensor_type

    def repeated() -> list[Value]:
        sizes = [
            size if at == dim else b.dim(operand, at) if own == DYNAMIC else own for at, own in enumerate(type.shape)
        ]
        map = AffineMap(type.rank, 0, tuple(Const(0) if at == dim else Dim(at) for at in range(type.rank)))
        return [cast_to(b, b.copy(operand, b(tensor.EmptyOp.build(sizes, type.element)), map), type)]

    one = index(1)
    is_one = b(arith.CmpIOp(b(tensor.DimOp(operand, index(dim))), one, predicate="eq"))
    return building.choose(b, is_one, repeated, lambda: [operand])[0]
