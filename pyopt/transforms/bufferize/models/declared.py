"""The model of the ops that are `Bufferizable`, and so describe themselves."""

from __future__ import annotations

from pyopt.define import Bufferizable
from pyopt.dialects import memref
from pyopt.ir import Builder, Operation, Value, is_memref, is_tensor
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.sharing import (
    Alias,
    Sharing,
    Use,
    tensor_uses,
)


def _sharing(op: Bufferizable, conventions: Conventions) -> Sharing:
    written = [use.at for use in tensor_uses(op) if op.writes_operand(use.at)]
    shared = {op.results[at]: op.shared_operand(at) for at in positions(op.results, is_tensor)}
    return Sharing(
        [Alias(Use(op, at), result, at in written) for result, at in shared.items() if at is not None], written
    )


@bufferizes(Bufferizable, sharing=_sharing, ignores=lambda op, at: not op.reads_operand(at))
def convert(op: Bufferizable, b: Converter) -> None:
    b.convert_regions(op)
    operands, before = b.operands(op), op.prev
    given = op.bufferize(Builder(op), *operands)
    values = [given] if isinstance(given, Value) else list(given or ())
    if len(values) != len(op.results) or not all(map(_can_stand_for, values, op.results)):
        raise TypeError("bufferize() must give a memref for each tensor result, and a value of its type for any other")
    made = op.prev
    while made is not None and made is not before:
        if _is_unfreed_allocation(made):
            b.owned.add(made.result)
        made = made.prev
    for result, value in zip(op.results, values):
        if is_tensor(result.type):
            b.define(result, value)
        else:
            b.replace_uses(result, value)
    b.erase(op)


def _can_stand_for(value: object, result: Value) -> bool:
    return isinstance(value, Value) and (is_memref(value.type) if is_tensor(result.type) else value.type is result.type)


def _is_unfreed_allocation(op: Operation) -> bool:
    return isinstance(op, memref.AllocOp) and not any(isinstance(user, memref.DeallocOp) for user in op.result.uses)
