"""Buffer code that the models of several dialects share."""

from __future__ import annotations

from pyopt.define import DestinationStyle
from pyopt.dialects import linalg, memref
from pyopt.ir import (
    Operation,
    Value,
    is_tensor,
)
from pyopt.transforms.bufferize.converter import Converter


def filled(b: Converter, buffer: Value, value: Value) -> Value:
    if linalg.container(value.type):
        with b.each_index(buffer) as indices:
            b.insert(memref.StoreOp(value, buffer, indices))
    else:
        b.insert(linalg.FillOp(value, buffer))
    return buffer


def convert_in_place(op: Operation, b: Converter) -> None:
    """For an op that takes buffers as it takes tensors."""
    b.convert_regions(op)
    operands = b.operands(op)
    for result, at in zip(op.results, op.init_span() if isinstance(op, DestinationStyle) else ()):
        b.buffers[result] = operands[at]
    op.set_operands(operands)
    if any(map(is_tensor, op.result_types)):
        op.set_result_types([])
