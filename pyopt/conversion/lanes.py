"""Replaces an elementwise op by what only scalars can do, such as a call."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from pyopt.dialects import arith, vector
from pyopt.ir import Builder, Operation, Type, Value, VectorType, element_type


def has_countable_lanes(type: Type) -> bool:
    return type is element_type(type) or (isinstance(type, VectorType) and not type.is_scalable)


def replace_each_lane(op: Operation, builder: Builder, compute: Callable[..., Value]) -> None:
    """`compute` takes one scalar of each operand."""
    type = op.result.type
    if isinstance(type, VectorType):
        result = arith.constant(builder, 0, type)
        for position in product(*map(range, type.shape)):
            lane = compute(*(builder(vector.ExtractOp.build(operand, position)) for operand in op.operands))
            result = builder(vector.InsertOp.build(lane, result, position))
    else:
        result = compute(*op.operands)
    op.result.replace_uses(result)
    op.erase()
