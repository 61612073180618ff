"""The model of the ops that are `Bufferizable`, and so describe themselves."""

from __future__ import annotations

from pyopt.define import Bufferizable
from pyopt.dialects import memref
from pyopt.ir import Builder, Operation, Value, is_memref, is_tensor
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import positions
from pyopt.transforms.bufferize.model import bufferizes


def _place(op: Bufferizable, analysis: Analysis) -> None:
    written = {at: analysis.write(op, at) for at in positions(op.operands, is_tensor) if op.writes_operand(at)}
    for result in (op.results[at] for at in positions(op.results, is_tensor)):
        at = op.shared_operand(result.index)
        if at is None:
            analysis.define(result, analysis.fresh())
        else:
            analysis.define(result, written.get(at) or analysis.place_of(op.operands[at]).view(result))


@bufferizes(Bufferizable, place=_place, ignores=lambda op, at: not op.reads_operand(at))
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
