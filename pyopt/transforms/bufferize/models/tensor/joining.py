"""The models of the ops that copy tensors into a larger one."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, memref, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Value, i1, is_tensor
from pyopt.ir.affine import Dim, Symbol, as_expr
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.buffers import buffer_type
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import filled
from pyopt.transforms.bufferize.models.tensor.creation import can_map, mapped_body, store_computed
from pyopt.transforms.bufferize.sharing import nothing_shared


def _copy_into(b: Converter, source: Value, target: Value, offsets: Sequence[Mixed], sizes: Sequence[Mixed]) -> None:
    if 0 not in source.memref_type.shape:  # An empty box may start past the end, which no subview may.
        b.copy(source, b(memref.SubViewOp.build(target, offsets, sizes, [1] * len(sizes))))


def _copy_to(b: Converter, source: Value, target: Value, offsets: Sequence[Mixed]) -> None:
    if 0 not in source.memref_type.shape:
        _copy_into(b, source, target, offsets, b.sizes_of(source))


def _sum(b: Converter, terms: Sequence[Mixed]) -> Mixed:
    return affine.composed_apply(b, sum(map(Symbol, range(len(terms))), as_expr(0)), terms)


def _infer_pad(op: tensor.PadOp, types: BufferTypes) -> None:
    types.visit_regions(op)
    types.define(op.result, buffer_type(op.result.type, True, memory_space(types.of(op.source))))


@bufferizes(tensor.PadOp, sharing=nothing_shared, infer=_infer_pad)
def convert_pad(op: tensor.PadOp, b: Converter) -> None:
    b.convert_regions(op)
    is_total = all(each.is_pure and each.is_speculatable() for inner in op.body.ops[:-1] for each in inner.walk())
    b.finish(op, _pad_by_map(op, b) if can_map(op, b) and is_total else _pad_by_loops(op, b))


def _size(b: Converter, tensor: Value, dim: int) -> Mixed:
    size = tensor.tensor_type.shape[dim]
    return size if size != DYNAMIC else b.size_of(b.buffer(tensor), dim)


def _pad_by_map(op: tensor.PadOp, b: Converter) -> Value:
    type, low, high = (
        op.result.tensor_type,
        *([simplified(item) for item in side] for side in (op.mixed_low, op.mixed_high)),
    )
    for dim in type.dynamic_dims:  # Nothing uses these sums, but MLIR's output has them.
        terms = [b(memref.DimOp.build(b, b.buffer(op.source), dim)), *index_math.values(b, [low[dim], high[dim]])]
        b.insert(affine.AffineApplyOp(terms, map=AffineMap(0, 3, (Symbol(0) + Symbol(1) + Symbol(2),))))
    sizes = [
        affine.composed_apply(b, Dim(0) + Dim(1) + Dim(2), [_size(b, op.source, dim), low[dim], high[dim]])
        for dim in type.dynamic_dims
    ]
    buffer = b.allocate(buffer_type(type), index_math.values(b, sizes), memory_space(b.types.of(op.source)))
    padded = mapped_body(b, buffer, type, op.body)
    buffer = b.buffer(padded) if is_tensor(padded.type) else padded
    sizes = [_size(b, op.source, dim) for dim in range(type.rank)]
    _copy_into(b, b.buffer(op.source), buffer, low, sizes)
    return buffer


def _pad_by_loops(op: tensor.PadOp, b: Converter) -> Value:
    source, type, low = b.buffer(op.source), op.result.tensor_type, op.mixed_low
    ends = [index_math.add(b, start, size) for start, size in zip(low, memref.sizes_of(b, source))]
    sizes = [index_math.add(b, end, high) for end, high in zip(ends, op.mixed_high)]
    space = None if b.options.whole_program else memory_space(source.type)
    buffer = b.allocate(buffer_type(type), index_math.values(b, [sizes[dim] for dim in type.dynamic_dims]), space)
    if op.constant_padding is not None:
        filled(b, buffer, op.padding_outside(b))
    else:
        _fill_border(op, b, buffer, ends)
    _copy_to(b, source, buffer, low)
    return buffer


def _fill_border(op: tensor.PadOp, b: Converter, buffer: Value, ends: Sequence[Mixed]) -> None:
    with b.each_index(buffer) as indices:
        # The body may be undefined for the elements that are not padding.
        is_border = arith.constant(b, 0, i1)
        for at, start, end in zip(indices, op.mixed_low, ends):
            for predicate, bound in (("slt", start), ("sge", end)):
                is_outside = b(arith.CmpIOp(at, arith.as_value(b, bound), predicate=predicate))
                is_border = b.folded(arith.OrIOp(is_border, is_outside))
        with building.when(b, is_border):
            store_computed(b, op.body, buffer, indices)


@bufferizes(tensor.ConcatOp, sharing=nothing_shared)
def convert_concat(op: tensor.ConcatOp, b: Converter) -> None:
    b.finish(op, (_concat_folded if b.options.whole_program else _concat_affine)(op, b))


def _concat_folded(op: tensor.ConcatOp, b: Converter) -> Value:
    parts = b.operands(op)
    starts: list[Mixed] = [0]
    for part in parts:
        starts.append(index_math.add(b, starts[-1], memref.size_of(b, part, op.dim)))
    sizes = memref.sizes_of(b, parts[0])
    sizes[op.dim] = starts[-1]
    buffer = b.allocate_sized(op.result.tensor_type, sizes)
    for part, start in zip(parts, starts):
        _copy_to(b, part, buffer, [start if dim == op.dim else 0 for dim in range(len(sizes))])
    return buffer


def _concat_affine(op: tensor.ConcatOp, b: Converter) -> Value:
    type = op.result.tensor_type
    others = {dim: _size(b, op.inputs[0], dim) for dim in type.dynamic_dims if dim != op.dim}
    if op.dim in type.dynamic_dims:
        others[op.dim] = _sum(b, [_size(b, part, op.dim) for part in op.inputs])
    buffer = b.allocate(type, index_math.values(b, [others[dim] for dim in type.dynamic_dims]))
    sizes = b.sizes_of(buffer)
    offsets: list[Mixed] = [0] * type.rank
    for part in map(b.buffer, op.inputs):
        sizes[op.dim] = b.size_of(part, op.dim)
        _copy_into(b, part, buffer, offsets, sizes)
        offsets[op.dim] = _sum(b, [offsets[op.dim], sizes[op.dim]])
    return buffer
