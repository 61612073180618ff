"""The models of the ops that make a new tensor."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, bufferization, linalg, memref, tensor
from pyopt.ir import (
    Block,
    Operation,
    Type,
    Value,
    is_tensor,
)
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import filled
from pyopt.transforms.bufferize.sharing import (
    nothing_shared,
)


@bufferizes(tensor.EmptyOp, sharing=nothing_shared, is_blank=lambda op: True)
def convert_empty(op: tensor.EmptyOp, b: Converter) -> None:
    b.postpone(op.result, lambda: b.allocate(op.result.type, op.dynamic_sizes))


def can_map(op: Operation, b: Converter) -> bool:
    """Whether to compute its elements with a `linalg.map`, as MLIR does."""
    return not b.options.whole_program and not linalg.container(op.result.tensor_type.element)


def mapped(b: Converter, buffer: Value, type: Type, element: Callable[[], Value]) -> Value:
    """The buffer with each element computed, or a tensor of it if linalg is to stay on tensors."""
    init = buffer if b.options.allows("linalg") else b(bufferization.ToTensorOp(buffer, type=type))
    body = Block([buffer.memref_type.element])
    op = b.insert(linalg.MapOp.build([], init, body))
    with b.at(body):
        b.insert(linalg.YieldOp([element()]))
    return op.results[0] if op.results else buffer


def mapped_body(b: Converter, buffer: Value, type: Type, body: Block) -> Value:
    def element() -> Value:
        return b.move_body(body, [b(linalg.IndexOp(dim=dim)) for dim in range(len(body.args))])[0]

    return mapped(b, buffer, type, element)


def finish_mapped(op: Operation, b: Converter, value: Value) -> None:
    b.replace(op, value) if is_tensor(value.type) else b.finish(op, value)


@bufferizes(tensor.SplatOp, sharing=nothing_shared)
def convert_splat(op: tensor.SplatOp, b: Converter) -> None:
    buffer = b.allocate(op.result.type, op.dynamic_sizes)
    if can_map(op, b):
        finish_mapped(op, b, mapped(b, buffer, op.result.type, lambda: op.input))
    else:
        b.finish(op, filled(b, buffer, op.input))


@bufferizes(tensor.FromElementsOp, sharing=nothing_shared)
def convert_from_elements(op: tensor.FromElementsOp, b: Converter) -> None:
    shape = op.result.tensor_type.shape
    buffer = b.allocate(op.result.type)
    numbers = [arith.constant(b, number) for number in range(max(shape, default=0) if op.elements else 0)]
    for position, element in enumerate(op.elements):
        indices: list[Value] = []
        for size in reversed(shape):
            position, number = divmod(position, size)
            indices.insert(0, numbers[number])
        b.insert(memref.StoreOp(element, buffer, indices))
    b.finish(op, buffer)


def store_computed(b: Converter, body: Block, buffer: Value, indices: Sequence[Value]) -> None:
    (element,) = b.move_body(body, indices)
    b.insert(memref.StoreOp(element, buffer, indices))


@bufferizes(tensor.GenerateOp, sharing=nothing_shared)
def convert_generate(op: tensor.GenerateOp, b: Converter) -> None:
    b.convert_regions(op)
    buffer = b.allocate(op.result.type, op.dynamic_extents)
    if can_map(op, b):
        finish_mapped(op, b, mapped_body(b, buffer, op.result.type, op.body))
        return
    with b.each_index(buffer) as indices:
        store_computed(b, op.body, buffer, indices)
    b.finish(op, buffer)
