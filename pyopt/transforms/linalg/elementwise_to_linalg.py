"""Turns `arith` and `math` ops on tensors into `linalg.generic`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import Elementwise
from pyopt.dialects import tensor
from pyopt.dialects.linalg import PARALLEL, GenericOp, container, element_of, shape_of
from pyopt.ir import DYNAMIC, AffineMap, Builder, Operation, ShapedType, TensorType, UnrankedType, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_once, pattern


def _destination(builder: Builder, type: TensorType, tensors: Sequence[Value]) -> Value:
    """An operand of the result's type, or else a new tensor."""
    for operand in tensors:
        if operand.type is type:
            return operand
    sizes = [
        tensor.size_of(builder, tensors[0], dim) if size == DYNAMIC else size for dim, size in enumerate(type.shape)
    ]
    empty = builder(tensor.EmptyOp.build(sizes, type.element, type.encoding))
    return empty if empty.type is type else builder(tensor.CastOp(empty, type=type))


@pattern(Elementwise)
def elementwise_to_generic(op: Operation, rewriter: Rewriter) -> bool:
    """f(tensors, scalars) -> generic { f(elements, scalars) }"""
    tensors = [operand for operand in op.operands if isinstance(operand.type, TensorType)]
    others = [type for type in op.operand_types + op.result_types if not isinstance(type, TensorType)]
    if not tensors or any(isinstance(type, ShapedType | UnrankedType) for type in others):
        return False
    if rewriter.fold(op) and op.parent is None:
        return True
    rank = len(shape_of(tensors[0].type))
    outputs = [_destination(rewriter, result.tensor_type, tensors) for result in op.results]
    maps = [AffineMap.of_dims(rank, range(rank if container(value.type) else 0)) for value in op.operands + outputs]

    def compute(builder: Builder, args: Sequence[Value]) -> Sequence[Value]:
        types = [element_of(type) for type in op.result_types]
        return builder.insert(op.create(args[: len(op.operands)], types, dict(op.attrs), loc=op.loc)).results

    return rewriter.replace(op, GenericOp.build(op.operands, outputs, maps, [PARALLEL] * rank, compute))


class ConvertElementwiseToLinalg(Pass, name="convert-elementwise-to-linalg"):
    """Turn elementwise ops on ranked tensors into linalg.generic."""

    def run(self, op: Operation) -> None:
        apply_once(op, [elementwise_to_generic])
