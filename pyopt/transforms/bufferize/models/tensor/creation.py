"""The models of the ops that make a new tensor."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import (
    Block,
    Mixed,
    Value,
    i1,
)
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import filled
from pyopt.transforms.bufferize.placements import (
    in_new_buffers,
)


@bufferizes(tensor.EmptyOp, place=in_new_buffers, is_blank=lambda op: True)
def convert_empty(op: tensor.EmptyOp, b: Converter) -> None:
    b.postpone(op.result, lambda: b.allocate(op.result.type, op.dynamic_sizes))


@bufferizes(tensor.SplatOp, place=in_new_buffers)
def convert_splat(op: tensor.SplatOp, b: Converter) -> None:
    b.finish(op, filled(b, b.allocate(op.result.type, op.dynamic_sizes), op.input))


@bufferizes(tensor.FromElementsOp, place=in_new_buffers)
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


def _store_computed(b: Converter, body: Block, buffer: Value, indices: Sequence[Value]) -> None:
    (element,) = b.move_body(body, indices)
    b.insert(memref.StoreOp(element, buffer, indices))


@bufferizes(tensor.GenerateOp, place=in_new_buffers)
def convert_generate(op: tensor.GenerateOp, b: Converter) -> None:
    b.convert_regions(op)
    buffer = b.allocate(op.result.type, op.dynamic_extents)
    with b.each_index(buffer) as indices:
        _store_computed(b, op.body, buffer, indices)
    b.finish(op, buffer)


def _copy_to(b: Converter, source: Value, target: Value, offsets: Sequence[Mixed]) -> None:
    if 0 not in source.memref_type.shape:
        sizes = memref.sizes_of(b, source)
        b.copy(source, b(memref.SubViewOp.build(target, offsets, sizes, [1] * len(sizes))))


@bufferizes(tensor.PadOp, place=in_new_buffers)
def convert_pad(op: tensor.PadOp, b: Converter) -> None:
    b.convert_regions(op)
    source, low = b.buffer(op.source), op.mixed_low
    ends = [index_math.add(b, start, size) for start, size in zip(low, memref.sizes_of(b, source))]
    buffer = b.allocate_sized(
        op.result.tensor_type, [index_math.add(b, end, high) for end, high in zip(ends, op.mixed_high)]
    )
    if op.constant_padding is not None:
        filled(b, buffer, op.padding_outside(b))
    else:
        with b.each_index(buffer) as indices:
            # The body may be undefined for the elements that are not padding.
            is_border = arith.constant(b, 0, i1)
            for at, start, end in zip(indices, low, ends):
                for predicate, bound in (("slt", start), ("sge", end)):
                    is_outside = b(arith.CmpIOp(at, arith.as_value(b, bound), predicate=predicate))
                    is_border = b.folded(arith.OrIOp(is_border, is_outside))
            with building.when(b, is_border):
                _store_computed(b, op.body, buffer, indices)
    _copy_to(b, source, buffer, low)
    b.finish(op, buffer)


@bufferizes(tensor.ConcatOp, place=in_new_buffers)
def convert_concat(op: tensor.ConcatOp, b: Converter) -> None:
    parts = b.operands(op)
    starts: list[Mixed] = [0]
    for part in parts:
        starts.append(index_math.add(b, starts[-1], memref.size_of(b, part, op.dim)))
    sizes = memref.sizes_of(b, parts[0])
    sizes[op.dim] = starts[-1]
    buffer = b.allocate_sized(op.result.tensor_type, sizes)
    for part, start in zip(parts, starts):
        _copy_to(b, part, buffer, [start if dim == op.dim else 0 for dim in range(len(sizes))])
    b.finish(op, buffer)
